#include <jansson.h>
#include <strings.h>

#include "screen/describe.h"
#include "screen/keys.h"
#include "tests/screen/screens.h"

#define SELECTOR(...) (&(const struct rt_selector){__VA_ARGS__})

static unsigned traits_in(const char *words) {
    struct rt_strings names = rt_split(test_arena(), words, ' ');
    unsigned traits = 0;
    for (size_t i = 0; i < names.count; i++)
        traits |= strcasecmp(names.items[i], "text") == 0     ? RT_TRAIT_TEXT
                  : strcasecmp(names.items[i], "square") == 0 ? RT_TRAIT_SQUARE
                                                              : RT_TRAIT_LONG_TEXT;
    return traits;
}

static const char *text_of(json_t *value) {
    return json_is_string(value)
               ? rt_arena_strdup(test_arena(), json_string_value(value))
               : rt_arena_printf(test_arena(), "%d", (int)json_integer_value(value));
}

static const struct rt_selector *from_json(json_t *map) {
    struct rt_selector *selector = RT_NEW(test_arena(), struct rt_selector);
    if (!json_is_object(map))
        selector->text = text_of(map);
    for (size_t k = 0; k < rt_selector_key_count; k++) {
        const struct rt_selector_key *key = &rt_selector_keys[k];
        json_t *value = json_object_get(map, key->name);
        if (!value)
            continue;
        if (key->kind == RT_SELECTOR_STRING)
            RT_KEY_VALUE(const char *, selector, key) = text_of(value);
        else if (key->kind == RT_SELECTOR_NUMBER)
            RT_KEY_VALUE(struct rt_maybe_int, selector, key) =
                (struct rt_maybe_int){true, (int)json_integer_value(value)};
        else if (key->kind == RT_SELECTOR_STATE)
            RT_KEY_VALUE(enum rt_wanted, selector, key) =
                json_is_true(value) ? RT_WANT_TRUE : RT_WANT_FALSE;
        else if (key->kind == RT_SELECTOR_TRAITS)
            selector->traits = traits_in(json_string_value(value));
        else if (key->kind == RT_SELECTOR_NESTED)
            RT_KEY_VALUE(const struct rt_selector *, selector, key) = from_json(value);
        for (size_t i = 0; i < json_array_size(value); i++)
            RT_PUSH(test_arena(), selector->contains_descendants,
                    from_json(json_array_get(value, i)));
    }
    return selector;
}

static const struct rt_selector *parsed(const char *json) {
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    cr_assert_not_null(value, "%s", json);
    const struct rt_selector *selector = from_json(value);
    json_decref(value);
    return selector;
}

static int item(json_t *object, const char *key, size_t index) {
    return (int)json_integer_value(json_array_get(json_object_get(object, key), index));
}

/* Through bytes, a copy and JSON, as a selector goes on its way to the engine. */
static const struct rt_selector *round_trip(const struct rt_selector *selector) {
    struct rt_buf bytes = {0};
    rt_selector_pack(selector, &bytes);
    struct rt_reader in = rt_reader_of(bytes.data, bytes.size);
    selector = rt_selector_unpack(&in, test_arena());
    cr_assert(selector && in.at == in.end);
    rt_buf_free(&bytes);
    return parsed(
        rt_selector_json(test_arena(), rt_selector_map(test_arena(), selector, NULL, NULL)));
}

static void check_case(const struct rt_screen *screen, json_t *row, const char *line) {
    struct rt_nodes found =
        rt_select(screen, round_trip(from_json(json_object_get(row, "selector"))), test_arena());
    bool expected = json_is_array(json_object_get(row, "bounds"));
    cr_expect_eq(found.count > 0, expected, "%s", line);
    if (found.count == 0 || !expected)
        return;
    struct rt_rect bounds = {item(row, "bounds", 0), item(row, "bounds", 1), item(row, "bounds", 2),
                             item(row, "bounds", 3)};
    struct rt_point point = rt_rect_center(found.items[0]->bounds);
    cr_expect(rt_rect_equal(found.items[0]->bounds, bounds) && point.x == item(row, "point", 0) &&
                  point.y == item(row, "point", 1),
              "%s", line);
}

Test(selector, agrees_with_maestro_on_every_oracle_case) {
    struct rt_error err;
    const char *text =
        rt_file_read_text(test_arena(), test_shared("oracle/selectors.jsonl"), 1 << 24, &err);
    cr_assert_not_null(text, "%s", err.message);
    struct rt_strings lines = rt_split(test_arena(), rt_trimmed(test_arena(), text), '\n');
    cr_assert_geq(lines.count, 1500);
    struct rt_screen *screen = NULL;
    const char *loaded = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        json_t *row = json_loads(lines.items[i], 0, NULL);
        const char *name = text_of(json_object_get(row, "screen"));
        if (!rt_equal(name, loaded)) {
            rt_screen_release(screen);
            screen = rt_dump_read(rt_path_join(test_arena(), test_shared("captures"), name),
                                  item(row, "size", 0), item(row, "size", 1), &err);
            cr_assert_not_null(screen, "%s", err.message);
            loaded = name;
        }
        check_case(screen, row, lines.items[i]);
        json_decref(row);
    }
    rt_screen_release(screen);
}

static const char shop[] =
    "<node resource-id='s:id/title' text='Buy' bounds='[0,0][500,100]'/>"
    "<node resource-id='s:id/pear' clickable='true' bounds='[0,400][1000,600]'>"
    " <node resource-id='s:id/pear_name' text='Pear&#10;(ripe)' bounds='[0,400][500,500]'/>"
    " <node resource-id='s:id/buy_pear' text='Buy' clickable='true' bounds='[800,400][900,500]'/>"
    "</node>"
    "<node resource-id='s:id/fig' content-desc='Fig' clickable='true' bounds='[0,200][1000,400]'>"
    " <node resource-id='s:id/fig_name' text='Fig' bounds='[0,200][500,300]'/>"
    " <node resource-id='s:id/buy_fig' hint='Buy' checked='true' bounds='[800,200][990,300]'/>"
    "</node>"
    "<node resource-id='s:id/twin' text='Twin' bounds='[0,700][90,800]'/>"
    "<node resource-id='s:id/twin' text='Twin' bounds='[0,700][90,800]'/>"
    "<node text='Sliver' bounds='[0,1995][100,2100]'/>"
    "<node visible-to-user='false' bounds='[0,900][90,999]'>"
    " <node text='Hidden' bounds='[0,900][90,999]'/></node>";

Test(selector, picks_the_winner) {
    static const struct rt_pair cases[] = {
        {"\"buy\"", "buy_pear"},
        {"{\"text\": \"Buy\", \"index\": 1}", "buy_fig"},
        {"{\"text\": \"Buy\", \"index\": \"-3.9\"}", "title"},
        {"{\"text\": \"Buy\", \"index\": 3}", NULL},
        {"\"Fig\"", "fig_name"},
        {"\"Pear (ripe)\"", "pear_name"},
        {"\"pear (ripe)\"", NULL},
        {"\"Bu\"", NULL},
        {"{\"id\": \"s:id/buy_.*\", \"checked\": true}", "buy_fig"},
        {"{\"text\": \"Buy\", \"childOf\": {\"id\": \"fig\"}}", "buy_fig"},
        {"{\"text\": \"Buy\", \"childOf\": \"Plum\"}", NULL},
        {"{\"text\": \"Buy\", \"above\": \"Fig\"}", "title"},
        {"{\"text\": \"Buy\", \"below\": {\"id\": \"title\"}}", "buy_pear"},
        {"{\"containsChild\": \"Fig\"}", "fig"},
        {"{\"containsDescendants\": [\"Fig\", \"Buy\"]}", "fig"},
        {"{\"containsDescendants\": [\"Twin\"]}", NULL},
        {"{\"containsDescendants\": [{\"text\": \"Buy\", \"below\": \"Fig\"}]}", NULL},
        {"{\"text\": \"Twin\", \"index\": 1}", NULL},
        {"{\"width\": 188, \"tolerance\": 2}", "buy_fig"},
        {"{\"traits\": \"square\"}", "buy_pear"},
        {"{\"css\": \"a\"}", NULL},
        {"\"Sliver\"", NULL},
        {"\"Hidden\"", NULL},
    };
    struct rt_screen *screen = test_screen(shop);
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        struct rt_nodes found = rt_select(screen, parsed(cases[i].name), test_arena());
        const char *id = found.count > 0 ? rt_node_short_id(found.items[0]) : NULL;
        cr_expect(rt_equal(id, cases[i].value), "%s found %s", cases[i].name, id ? id : "nothing");
    }
    rt_screen_release(screen);
}

Test(selector, refuses_an_index_that_is_no_number) {
    struct rt_error err;
    cr_assert_null(rt_matcher_new(SELECTOR(.text = "a", .below = SELECTOR(.index = "x")), &err));
    cr_assert_str_eq(err.message, "`index` must be a number, not \"x\"");
}

Test(selector, says_when_it_gave_up_on_a_pattern) {
    struct rt_screen *screen =
        test_screen("<node text='aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!' bounds='[0,0][9,9]'/>");
    struct rt_error err;
    struct rt_matcher *matcher = rt_matcher_new(SELECTOR(.below = SELECTOR(.text = "(a+)+")), &err);
    cr_assert_null(rt_resolve_first(screen, matcher));
    cr_assert_not(rt_matcher_check(matcher, &err));
    cr_assert(strstr(err.message, "(a+)+"));
    rt_matcher_free(matcher);
    rt_screen_release(screen);
}

Test(selector, refuses_cut_or_endless_bytes) {
    struct rt_buf bytes = {0};
    rt_selector_pack(parsed("{\"id\": \"a\", \"containsDescendants\": [\"b\"], \"width\": 3}"),
                     &bytes);
    for (size_t size = 0; size < bytes.size; size++) {
        struct rt_reader in = rt_reader_of(bytes.data, size);
        cr_assert_null(rt_selector_unpack(&in, test_arena()));
    }
    struct rt_selector chain[2 * RT_SELECTOR_MAX_DEPTH] = {0};
    for (size_t i = 1; i < RT_COUNT(chain); i++)
        chain[i - 1].below = &chain[i];
    rt_buf_resize(&bytes, 0);
    rt_selector_pack(chain, &bytes);
    struct rt_reader in = rt_reader_of(bytes.data, bytes.size);
    cr_assert_null(rt_selector_unpack(&in, test_arena()));
    rt_buf_free(&bytes);
}

Test(selector, resolves_points) {
    struct rt_screen *screen = test_screen("<node bounds='[100,100][300,200]'/>");
    struct rt_point point;
    struct rt_error err;
    cr_assert(rt_point_resolve("50%, 25", screen, NULL, &point, &err));
    cr_assert(point.x == 500 && point.y == 500);
    cr_assert(rt_point_resolve("10,20", screen, &screen->nodes[1], &point, &err));
    cr_assert(point.x == 110 && point.y == 120);
    cr_assert_not(rt_point_resolve("201,0", screen, &screen->nodes[1], &point, &err));
    cr_assert_eq(err.code, RT_NOT_FOUND);
    cr_assert_not(rt_point_resolve("1.5,2", screen, NULL, &point, &err));
    cr_assert_eq(err.code, RT_FAILED);
    rt_screen_release(screen);
}

Test(describe, writes_words_and_yaml) {
    const struct rt_selector *selector = parsed(
        "{\"id\": \"row\", \"enabled\": false, \"below\": {\"text\": \"A\\nB\", \"index\": 1}}");
    cr_assert_str_eq(rt_selector_words(test_arena(), selector),
                     "the element with id \"row\" (not enabled) below (\"A\\nB\" at index 1)");
    cr_assert_str_eq(rt_selector_yaml(test_arena(), selector),
                     "{id: \"row\", enabled: false, below: {text: \"A\\nB\", index: 1}}");
}

Test(describe, explains_misses_and_wins) {
    struct rt_screen *screen = test_screen(shop);
    static const struct rt_pair cases[] = {
        {"\"Twim\"", "View \"Twin\" id=twin (similar text)"},
        {"{\"id\": \"by_fig\"}", "View \"Buy\" id=buy_fig (similar id)"},
        {"{\"text\": \"Twin\", \"checked\": true}", "View \"Twin\" id=twin (fails checked)"},
        {"\"Hidden\"", "View \"Hidden\" (not visible)"},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        struct rt_strings lines =
            rt_selector_near_misses(test_arena(), screen, parsed(cases[i].name), 3);
        cr_assert_gt(lines.count, 0);
        cr_expect_str_eq(lines.items[0], cases[i].value);
    }
    cr_assert_eq(rt_selector_near_misses(test_arena(), screen, parsed("\"Quokka\""), 3).count, 0);
    const struct rt_selector *buy = SELECTOR(.text = "Buy");
    cr_assert_str_eq(rt_selector_reason(test_arena(), buy, rt_select(screen, buy, test_arena())),
                     "it is the only clickable one of 3 matches");
    rt_screen_release(screen);
}

Test(selector, like_takes_the_whole_label_then_the_shortest_then_a_hint_then_an_id) {
    static const char *const nodes[] = {
        "<node resource-id='shop:id/c++ send' bounds='[0,0][9,9]'/>", /* nothing to read or touch */
        "<node resource-id='shop:id/c++ send' clickable='true' bounds='[0,100][99,199]'/>",
        "<node hint='C++ send to' class='android.widget.EditText' bounds='[0,200][99,299]'/>",
        "<node text='Please c++ send it' clickable='true' bounds='[0,300][99,399]'/>",
        "<node content-desc='C++ sending' bounds='[0,400][99,499]'/>",
        "<node text='C++ SEND' bounds='[0,500][99,599]'/>",
    };
    const char *all = "<node text='cc send' clickable='true' bounds='[0,900][99,999]'/>";
    for (size_t i = 0; i < RT_COUNT(nodes); i++) {
        all = rt_arena_printf(test_arena(), "%s%s", all, nodes[i]);
        struct rt_screen *screen = test_screen(all);
        struct rt_nodes found = rt_select(screen, SELECTOR(.like = "c++ send"), test_arena());
        cr_assert_eq(found.count, i > 0, "%s", nodes[i]);
        cr_assert(i == 0 || found.items[0]->bounds.top == (int)i * 100, "%s", nodes[i]);
        rt_screen_release(screen);
    }
}
