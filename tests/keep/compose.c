/* Sessions of a model, and the flows that are kept of them. */
#include "agent/keep/compose.h"

#include "base/regex.h"
#include "tests/tape/recording.h"

/* A page is its views with `|` between them, each on a line of its own, 100 pixels high. The first
 * is the title. `*` marks a button, `+` and `-` a switch, and `_` a field. */
static const char *page(const char *views) {
    struct rt_strings labels = rt_split(test_arena(), views, '|');
    struct rt_buf xml = {0};
    for (size_t i = 0; i < labels.count; i++) {
        char mark = *labels.items[i];
        const char *kind = mark == '*'   ? "class='android.widget.Button' clickable='true'"
                           : mark == '+' ? "checkable='true' clickable='true' checked='true'"
                           : mark == '-' ? "checkable='true' clickable='true'"
                           : mark == '_' ? "class='android.widget.EditText' clickable='true' "
                                           "focused='true' resource-id='shop:id/search'"
                                         : "class='android.widget.TextView'";
        rt_buf_printf(&xml, "<node %s %s text='%s' bounds='[0,%zu][1000,%zu]'/>", kind,
                      i ? "" : "resource-id='shop:id/title'",
                      labels.items[i] + (strchr("*+-_", mark) != NULL), i * 100, i * 100 + 100);
    }
    return rt_arena_printf(test_arena(),
                           "<node scrollable='true' bounds='[0,0][1000,2000]'>%s</node>",
                           rt_buf_finish(&xml, test_arena()));
}

static void act(struct recording *recording, const char *deed) {
    int64_t line;
    if (rt_parse_int(deed, &line))
        record_tap(recording, 500, (int)line * 100 + 50);
    else if (rt_equal(deed, "back"))
        record_gesture(recording, (struct rt_gesture){RT_GESTURE_KEY, .key = 4});
    else if (rt_equal(deed, "up") || rt_equal(deed, "left"))
        record_gesture(recording,
                       (struct rt_gesture){RT_GESTURE_SWIPE,
                                           {900, 1500},
                                           {*deed == 'u' ? 900 : 100, *deed == 'u' ? 500 : 1500}});
    else
        record_gesture(recording, (struct rt_gesture){RT_GESTURE_TEXT, .text = deed});
}

/* Pages alternate with what is done on them: a line to tap, `back`, `up`, `left`, or a text. */
static const char *kept(const char *goal, const char *claimed, const char *const *session) {
    struct recording recording = record_from(0, (struct rt_tape_options){0});
    for (size_t i = 0; session[i]; i++) {
        if (i % 2)
            act(&recording, session[i]);
        else
            record_screen(&recording, 100, page(session[i]));
    }
    struct rt_error err;
    struct rt_tape *tape = rt_tape_open(record_end(&recording), &err);
    struct rt_leg leg = {goal, claimed, 0, tape->records.count};
    struct rt_pair parameter = {"ITEM", "Teal (big)"};
    struct rt_saved saved;
    cr_assert(rt_compose(test_arena(), tape, &(struct rt_composition){{&leg, 1}, {&parameter, 1}},
                         test_path("kept.tape"), &saved, &err),
              "%s", err.message);
    rt_tape_close(tape);
    return saved.yaml;
}
#define KEPT(goal, claimed, ...) kept(goal, claimed, (const char *const[]){__VA_ARGS__, NULL})

static size_t actions_in(const char *flow) {
    return rt_regex_all(test_arena(), flow, "^- (?:tapOn|back|swipe|inputText)").count;
}

static void expect_end(const char *flow, const char *end) {
    cr_expect(rt_ends_with(flow, end), "%s", flow);
}

#define LIST "Products|*Lamp|*Help|*Reorder|Prices in euros"
#define LAMP "Lamp|*Add to cart|*In den Warenkorb|-Favourite|*Back"
#define HELP "Help centre|*Lamp|*Products"

static const char *lamp_with(const char *views) {
    return rt_arena_printf(test_arena(), "%s|%s", LAMP, views);
}

Test(compose, starts_cold_and_ends_with_the_models_evidence) {
    cr_expect_str_eq(KEPT("add a lamp", "1 IN CART", LIST, "1", LAMP, "1", lamp_with("1 in cart")),
                     "appId: com.shop\n---\n# Goal: add a lamp\n"
                     "# The goal began inside the app, so the flow needs it to open on that page.\n"
                     "- launchApp:\n    permissions: {}\n"
                     "- assertVisible: \"Products\"\n- tapOn: \"Lamp\"\n"
                     "- assertVisible:\n    id: \"title\"\n    text: \"Lamp\"\n"
                     "- tapOn: \"Add to cart\"\n- assertVisible: \"1 IN CART\"\n");
}

Test(compose, drops_detours_that_only_looked) {
    const char *flows[] = {
        KEPT("lamp", NULL, LIST, "2", HELP, "back", LIST, "1", LAMP),
        KEPT("lamp", NULL, LIST, "2", HELP, "1", LAMP, "4", HELP, "back", LIST, "1", LAMP),
        KEPT("lamp", NULL, LIST, "up", LIST, "4", LIST, "1", LAMP),
    };
    for (size_t i = 0; i < RT_COUNT(flows); i++)
        cr_expect_eq(actions_in(flows[i]), 1, "%s", flows[i]);
}

Test(compose, keeps_whatever_may_have_had_an_effect) {
    const char *flows[] = {
        KEPT("shown on its page", NULL, LIST, "1", LAMP, "1", lamp_with("1 in cart"), "back", LIST),
        KEPT("not shown at all", NULL, LIST, "1", LAMP, "2", LAMP, "back", LIST),
        KEPT("a switch", NULL, LIST, "1", LAMP, "3",
             "Lamp|*Add to cart|*In den Warenkorb|+Favourite|*Back", "back", LIST),
        KEPT("it turns the page", NULL, LAMP, "2", "Warenkorb|Lamp", "back", LAMP, "2", LAMP),
        KEPT("its page repeats it", NULL, LAMP, "1", "Add to cart: done|Thanks", "back", LAMP, "2",
             LAMP),
        KEPT("another page than it names", NULL, LIST, "3", "Thank you", "back", LIST, "1", LAMP),
        KEPT("forward in a circle", NULL, LIST, "2", HELP, "2", LIST, "1", LAMP),
        KEPT("sideways", NULL, LIST, "left", LIST, "left", LIST, "1", LAMP),
    };
    for (size_t i = 0; i < RT_COUNT(flows); i++)
        cr_expect_eq(actions_in(flows[i]), 3, "%s", flows[i]);
}

Test(compose, picks_evidence_that_is_new_relevant_and_stable) {
    expect_end(
        KEPT("add two lamps to the cart", NULL, LIST, "1", LAMP, "1",
             lamp_with("12:30|2 in your cart")),
        "cart\"\n- assertVisible: \"2 in your cart\"\n- assertVisible:\n    id: \"title\"\n    "
        "text: \"Lamp\"\n");
    expect_end(
        KEPT("place an order", "not there", LIST, "3", "Thanks|Order 77 is on its way|*Order more"),
        "Reorder\"\n- assertVisible: \"Order \\\\d+ is on its way\"\n");
    expect_end(
        KEPT("mark it", NULL, LAMP, "3", "Lamp|*Add to cart|*In den Warenkorb|+Favourite|*Back"),
        "- assertVisible:\n    text: \"Favourite\"\n    checked: true\n");
    expect_end(KEPT("like it", NULL, "Post|*Like|3 likes", "1", "Post|*Like|4 likes"),
               "- assertVisible: \"4 likes\"\n");
    expect_end(KEPT("打开购物车", NULL, LIST, "3", "优惠|推荐商品|购物车"),
               "- assertVisible: \"购物车\"\n");
}

Test(compose, does_not_rest_on_a_claim_that_held_from_the_start) {
    expect_end(KEPT("add", "Favourite", LAMP, "1", lamp_with("Added")),
               "- assertVisible: \"Favourite\"\n- assertVisible: \"Added\"\n");
    expect_end(KEPT("order", "order 1001", LIST, "3", "Thanks|Order 1001 is on its way"),
               "- assertVisible: \"(.*\\\\W)?order \\\\d+(\\\\W.*)?\"\n");
    cr_expect(strstr(KEPT("add", NULL, LAMP, "1", LAMP), "# Weak evidence"));
}

Test(compose, has_evidence_of_the_last_action) {
    const char *title = "- assertVisible:\n    id: \"title\"\n    text: \"Lamp\"\n";
    expect_end(KEPT("open the lamp", NULL, "Welcome|*Enter", "1", LIST, "1", LAMP), title);
    expect_end(KEPT("open the lamp", "Lamp", "Welcome|*Enter", "1", LIST, "1", LAMP), title);
}

Test(compose, scrolls_until_the_evidence_shows) {
    expect_end(KEPT("find the rug", NULL, LIST, "up", "Products|Mug", "up", "Products|Rug|Vase"),
               "- scrollUntilVisible:\n    element: \"Rug\"\n- assertVisible: \"Rug\"\n");
}

Test(compose, makes_selectors_and_evidence_follow_a_parameter) {
    const char *flow = KEPT("find it", "Bought Teal (big)", "Shop|_Search", "Teal (big)",
                            "Shop|_x|*Teal (big)", "2", "Thanks|Bought Teal (big)");
    cr_expect(strstr(flow, "ITEM: \"${ITEM || 'Teal (big)'}\""), "%s", flow);
    expect_end(flow, "- inputText: ${ITEM}\n- tapOn: \"${ITEM}\"\n- assertVisible: \"Bought "
                     "\\\\Q${ITEM}\\\\E\"\n");
}
