#include "base/random.h"
#include "base/text.h"
#include "compiler/compiler.h"
#include "tests/compiler/flows.h"

static const struct {
    const char *flow, *place, *words;
} cases[] = {
    {"", "missing-header@1:1", "empty"},
    {"- back", "missing-header@1:1", "appId"},
    {"name: a\n---\n- back", "missing-header@1:1", "no `appId`"},
    {"appId: a\n- back", "missing-separator@2:1", "`---`"},
    {"appId: a\ntags:\n- x\n- back", "missing-separator@4:3", "`---`"},
    {HEADER, "missing-commands@2:1", "`[]`"},
    {HEADER "tapOn: A", "missing-commands@3:1", "`- `"},
    {HEADER "- tapOn:\n\tid: a", "tab@4:1", "spaces"},
    {"```yaml\n" HEADER "- back\n```", "syntax@1:1", "Markdown fence"},
    {"name:\u00a0a\n" HEADER "- back", "syntax@1:6", "no-break space"},
    {"appId:\u00a0a\n---\n- back", "syntax@1:7", "no-break space"},
    {HEADER "- tapOn:\u00a0Go", "syntax@3:9", "no-break space"},
    {HEADER "-\u00a0back", "syntax@3:2", "no-break space"},
    {HEADER "- tapOn: {id:\u00a0go}", "syntax@3:14", "no-break space"},
    {HEADER "- swipe:\n    direction:\u00a0UP", "syntax@4:15", "ordinary space"},
    {"appId: a\nenv:\n  A:\u00a0b\n---\n[]", "syntax@3:5", "ordinary space"},
    {"appId: a\ntags:\n  -\u00a0b\n---\n[]", "syntax@3:4", "ordinary space"},
    {HEADER "- tapOn: “Note: a”", "syntax@3:10", "smart quote"},
    {HEADER "- tapOn: \"A\n- back", "syntax@3:10", "never closed"},
    {HEADER "- tapOn: \"\\d\"", "syntax@3:", "single quotes"},
    {HEADER "- tapOn: Note: a", "syntax@3:14", "in quotes"},
    {HEADER "- tapOn: \"a\\0\"", "bad-value@3:10", "NUL"},
    {HEADER "- tapon: A", "unknown-command@3:3", "did you mean `tapOn`?"},
    {HEADER "- tapOn:A", "unknown-command@3:3", "a space"},
    {HEADER "- openBrowser: a", "unknown-command@3:3", "`openLink`"},
    {HEADER "-\n- back", "unknown-command@3:", "not a command"},
    {HEADER "- launchApp:", "missing-key@3:3", "without the colon"},
    {HEADER "- tapOn", "missing-key@3:3", "needs a value"},
    {HEADER "- tapOn:\n    id: é\n    timout: 5", "unknown-key@5:5", "`timeout`"},
    {HEADER "- tapOn:\n  id: a", "unknown-key@4:3", "indent it"},
    {HEADER "- tapOn: {text: 日本, when: x}", "unknown-key@3:21", "`runFlow`"},
    {HEADER "- swipe: {from: A, direction: UP, speed: 1}", "unknown-key@3:35", "speed"},
    {HEADER "- swipe: UP", "bad-value@3:10", "a map"},
    {HEADER "- swipe: {direction: UP, start: '1,1'}", "conflicting-keys@3:26", "not both"},
    {HEADER "- swipe: {start: '1,1', end: '5%,5%'}", "conflicting-keys@3:30", "units"},
    {HEADER "- swipe: {start: '1%,101%', end: '5%,5%'}", "bad-value@3:18", "100"},
    {HEADER "- swipe: {start: '1%x,1%', end: '5%,5%'}", "bad-value@3:18", "`x,y`"},
    {HEADER "- pressKey: Entr", "bad-value@3:13", "`Enter`"},
    {HEADER "- pressKey: “Enter”", "bad-value@3:13", "smart quotes"},
    {HEADER "- eraseText: ${N}", "bad-value@3:14", "does not work"},
    {HEADER "- eraseText: 9999999999", "bad-value@3:14", "smaller"},
    {HEADER "- inputText: {text: 12}", "bad-value@3:21", "quotes"},
    {HEADER "- takeScreenshot: 12", "bad-value@3:19", "quotes"},
    {HEADER "- travel: {points: [x]}", "bad-value@3:21", "latitude"},
    {HEADER "- extendedWaitUntil: {timeout: 1}", "missing-key@3:3", "`visible`"},
    {HEADER "- repeat: {times: 1}", "missing-key@3:3", "`commands`"},
    {HEADER "- runFlow: {when: x, commands: []}", "bad-value@3:19", "`true:`"},
    {HEADER "- runFlow: flow.yaml", "cycle@3:12", "flow.yaml -> flow.yaml"},
    {HEADER "- runFlow: ${A}.yaml", "missing-file@3:12", "does not work"},
    {HEADER "- runFlow: {when: {true: false}, file: no.yaml}", "missing-file@3:40", "no.yaml"},
    {"appId: a\ntags: x\n---\n[]", "bad-value@2:7", "a list"},
    {"appId: a\nenv:\n  A:\n---\n[]", "missing-key@3:3", "no value"},
};

Test(errors, name_the_place_and_the_cause) {
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        const char *findings = findings_of(cases[i].flow);
        cr_expect(rt_starts_with(findings, cases[i].place) && strstr(findings, cases[i].words),
                  "%s\ngave %s", cases[i].flow, findings);
    }
}

Test(errors, are_all_found_in_one_pass) {
    test_file("sub.yaml", HEADER "- bak");
    const char *findings =
        findings_of(HEADER "- tapp: A\n- runFlow: sub.yaml\n- retry:\n"
                           "    commands:\n      - tapOn: {idd: a, enabled: 1.5}");
    static const char *const expected[] = {"unknown-command@3:3 there is no command `tapp`",
                                           "bad-subflow@4:12", "unknown-key@7:17", "bad-value@7:34",
                                           "`bak`"};
    for (size_t i = 0; i < RT_COUNT(expected); i++)
        assert_contains(findings, expected[i]);
}

Test(errors, show_an_excerpt_with_carets_under_wide_text) {
    struct rt_diagnostics diagnostics = {0};
    struct rt_buf out = {0};
    cr_assert_null(rt_compile_text("a.yaml", HEADER "- tapOn: {id: 日本, timout: 5}", test_arena(),
                                   &diagnostics));
    rt_diagnostics_render(&diagnostics, &out);
    cr_assert_str_eq(rt_buf_finish(&out, test_arena()),
                     "error[unknown-key]: `tapOn` has no key `timout`\n"
                     " --> a.yaml:3:19\n"
                     "3 | - tapOn: {id: 日本, timout: 5}\n"
                     "  |                     ^^^^^^\n"
                     "hint: did you mean `timeout`?\n");
}

static const char *rendered_errors(const char *name, const char *text) {
    struct rt_diagnostics diagnostics = {0};
    struct rt_buf out = {0};
    cr_assert_null(rt_load_program(test_file(name, text), test_arena(), &diagnostics));
    rt_diagnostics_render(&diagnostics, &out);
    return rt_buf_finish(&out, test_arena());
}

Test(errors, quote_only_a_file_that_is_named_as_a_source) {
    assert_contains(rendered_errors("a.YML", "KEY=hunter2"), "hunter2");
    const char *errors = rendered_errors(".env", "KEY=hunter2");
    assert_contains(errors, ".env:1:1");
    cr_assert_null(strstr(errors, "hunter2"), "%s", errors);
}

Test(errors, tell_letter_case_from_a_missing_file) {
    test_file("Common/Login.yaml", HEADER "[]");
    if (*findings_of(HEADER "- runFlow: common/login.yaml") == '\0')
        cr_skip_test("this file system ignores case");
    assert_contains(findings_at(test_path("flow.yaml"), false),
                    "the letter case differs: the file is `Common/Login.yaml`");
    assert_contains(findings_of(HEADER "- runFlow: Common/Logn.yaml"),
                    "did you mean `Common/Login.yaml`?");
}

Test(errors, end_long_cycles_and_chains) {
    for (int i = 0; i < 70; i++)
        test_file(rt_arena_printf(test_arena(), "%d.yaml", i),
                  rt_arena_printf(test_arena(), HEADER "- runFlow: %d.yaml", i == 69 ? 67 : i + 1));
    assert_contains(findings_at(test_path("67.yaml"), false),
                    "67.yaml -> 68.yaml -> 69.yaml -> 67.yaml");
    assert_contains(findings_at(test_path("0.yaml"), false), "limit@3:12");
}

static const char *nested(const char *before, const char *open, const char *close, int depth) {
    struct rt_buf text = {0};
    rt_buf_puts(&text, before);
    for (int i = 0; i < 2 * depth; i++)
        rt_buf_printf(&text, "%s%s", i == depth ? "back" : "", i < depth ? open : close);
    return rt_buf_finish(&text, test_arena());
}

Test(errors, end_deep_nesting) {
    assert_contains(findings_of(nested(HEADER, "[", "]", 100000)), "limit@3:129");
    assert_contains(findings_of(nested(HEADER "- tapOn: ", "{below: ", "}", 40)), "limit@3:");
    cr_assert_str_eq(findings_of(nested(HEADER "- tapOn: ", "{id: a, below: ", "}", 31)), "");
    assert_contains(ops_of(nested(HEADER "- ", "{retry: {commands: [", "]}}", 40)), "key 4");
}

Test(errors, end_an_alias_bomb) {
    struct rt_buf text = {0};
    rt_buf_puts(&text, "appId: a\na0: &a0 [x, x]\n");
    for (int i = 1; i < 60; i++)
        rt_buf_printf(&text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_contains(findings_of(rt_buf_finish(&text, test_arena())), "aliases expand past");
}

Test(errors, never_crash_on_a_mangled_flow) {
    static const char flow[] =
        "appId: a\nenv: &e {A: '${B}', PASSWORD: abcd1}\nonFlowStart: [back]\n---\n"
        "- launchApp: {permissions: {camera: deny}, arguments: {a: [1]}}\n"
        "- tapOn: {id: .*(a).*, point: '1,2', containsDescendants: [a, {traits: text}]}\n"
        "- retry: {maxRetries: 9, env: {<<: *e}, commands: [{inputText: 012}]} # retap: ignore x\n"
        "- swipe: {start: '1,1', end: '2,2'}\n- travel: {points: ['1,2', '3,4']}\n"
        "- repeat:\n    while: {notVisible: a}\n    commands:\n      - pinch: {scale: 2}\n";
    static const char noise[] = " \n:-{}[],&*'\"#~1a|";
    struct rt_random random = {1};
    size_t refused = 0;
    for (int round = 0; round < 400; round++) {
        char *text = rt_arena_strdup(test_arena(), flow);
        text[rt_random_below(&random, sizeof flow - 1)] =
            noise[rt_random_below(&random, sizeof noise - 1)];
        struct rt_diagnostics diagnostics = {0};
        struct rt_program *program = rt_compile_text("a.yaml", text, test_arena(), &diagnostics);
        cr_assert_eq(!program, diagnostics.count > 0, "%s", text);
        refused += !program;
        rt_program_free(program);
        if (round % 4 == 0)
            findings_of(text);
    }
    cr_assert(refused > 100 && refused < 400);
}
