#include "compiler/format/format.h"
#include "base/random.h"
#include "base/text.h"
#include "compiler/compiler.h"
#include "compiler/format/selector.h"
#include "screen/describe.h"
#include "tests/compiler/flows.h"

static const char *formatted(const char *text) {
    struct rt_diagnostics diagnostics = {0};
    const char *result = rt_format_flow("a.yaml", text, test_arena(), &diagnostics);
    cr_assert_eq(!result, diagnostics.count > 0);
    return result;
}

static const struct rt_pair cases[] = {
    {"\n\nappId:   a  \ntags:\n- x\n\n---\n-   back\n\n\n\n- tapOn:\n\n       id:  'a'",
     "appId: a\ntags:\n  - x\n---\n- back\n\n- tapOn:\n    id: 'a'\n"},
    {HEADER "- tapOn:\n    # why\n    optional: true   # may be gone\n    id: a\n    # index: 1\n# "
            "next\n- back",
     HEADER "- tapOn:\n    id: a\n    # why\n    optional: true # may be gone\n    # index: 1\n# "
            "next\n- back\n"},
    {HEADER
     "- runFlow:\n   commands:\n   - inputText: |\n          a # b\n\n           c\n\n\n   when:\n"
     "      true: x\n",
     HEADER "- runFlow:\n    when:\n      true: x\n    commands:\n      - inputText: |\n          "
            "a # b\n\n"
            "           c\n"},
    {HEADER "-    inputText: |2\n         a\n", HEADER "- inputText: |2\n      a\n"},
    {HEADER "- inputText: |+\n    a\n\n\n- back\n", NULL},
    {HEADER "- inputText: |\n    no last line break", NULL},
    {HEADER "- inputText:\n    label: b\n    text: |\n      a", NULL},
    {HEADER
     "- tapOn:\n    label: &l a\n    id: *l\n- &t\n  tapOn: {id: a,  text: \"\\ud83d\\ude00\"}\n",
     NULL},
    {"# top\n\nappId: a\n# end of header\n--- # here\n\n# first\n- back\n\n# last\n", NULL},
    {HEADER "-\n  # inside\n  tapOn:\n    A\n", HEADER "# inside\n- tapOn: A\n"},
    {HEADER "[]\n", NULL},
    {"# only a comment\n", NULL},
    {"", NULL},
};

Test(format, gives_the_canonical_layout) {
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        const char *expected = cases[i].value ? cases[i].value : cases[i].name;
        const char *once = formatted(cases[i].name);
        cr_expect(rt_equal(once, expected), "case %zu gave:\n%s", i, once ? once : "an error");
        cr_expect(rt_equal(formatted(expected), expected), "case %zu is not stable", i);
    }
}

Test(format, leaves_a_written_selector_as_it_is) {
    struct rt_target target;
    cr_assert(rt_parse_target(
        "{text: a, id: b, css: c, ocr: d, width: 1, height: 2, tolerance: 3, enabled: true, "
        "selected: false, checked: true, focused: false, traits: square, below: {text: e, index: "
        "1}, above: f, leftOf: g, rightOf: h, containsChild: {}, containsDescendants: [i, {id: "
        "j}], childOf: {width: 4, traits: text, like: k}, index: 0, point: '1,2', like: l}",
        test_arena(), &target, NULL));
    for (size_t i = 0; i < rt_selector_key_count; i++)
        cr_assert(rt_selector_has(target.selector, &rt_selector_keys[i]), "%s",
                  rt_selector_keys[i].name);
    const char *block = rt_selector_block(test_arena(), target.selector, 4);
    const char *flow = rt_arena_printf(test_arena(), HEADER "- tapOn:%s\n", block);
    cr_assert_str_eq(formatted(flow), flow);
    assert_contains(block, "\n    below:\n      text: \"e\"\n      index: 1\n    above: \"f\"\n");
    struct rt_target again;
    cr_assert(rt_parse_target(block, test_arena(), &again, NULL));
    cr_assert_str_eq(rt_selector_json(test_arena(), again.selector),
                     rt_selector_json(test_arena(), target.selector));
}

Test(format, refuses_what_is_not_yaml) {
    cr_assert_null(formatted(HEADER "- tapOn:\n\tid: a"));
    cr_assert_null(formatted(HEADER "- back\n---\n[oops"));
}

Test(format, is_stable_on_mangled_flows) {
    static const char noise[] = "  \n\n:-#|{}";
    struct rt_random random = {3};
    size_t accepted = 0;
    for (int round = 0; round < 3000; round++) {
        char *text = rt_arena_strdup(test_arena(),
                                     cases[rt_random_below(&random, RT_COUNT(cases) - 1)].name);
        size_t at = rt_random_below(&random, strlen(text));
        text[at] = noise[rt_random_below(&random, sizeof noise - 1)];
        const char *once = formatted(text);
        accepted += once != NULL;
        cr_assert(!once || rt_equal(formatted(once), once), "%s\ngave\n%s\nthen\n%s", text, once,
                  formatted(once));
    }
    cr_assert_gt(accepted, 1000);
}
