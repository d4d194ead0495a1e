#include "agent/goal/decision.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/goal/pages.h"

static struct rt_screen *screen;
static struct rt_goal_scene scene;
static struct rt_decision decision;
static struct rt_error err;

static void show(void) {
    screen =
        PAGE("a.b", "text='Title'", "text='Yes' clickable='true'", "text='No' clickable='true'");
    scene = rt_goal_scene_of(test_arena(), screen, "", 40);
}

static void hide(void) {
    rt_screen_release(screen);
}

TestSuite(decision, .init = show, .fini = hide);

/* The deed in words, or NULL. Single quotes stand for double ones. */
static const char *read_reply(const char *reply) {
    char *text = rt_arena_strdup(test_arena(), reply);
    for (char *at = text; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    json_t *object = json_loads(text, 0, NULL);
    cr_assert(object, "%s", text);
    bool ok = rt_decision_begin(test_arena(), object, &decision, &err) &&
              rt_decision_finish(test_arena(), object, &scene, &decision, &err);
    json_decref(object);
    return ok ? rt_decision_words(test_arena(), &decision, &scene) : NULL;
}

Test(decision, every_action_and_skill_of_droidclaw_is_known) {
    struct rt_strings names = rt_split(
        test_arena(),
        "tap longpress type paste swipe scroll enter back home clear wait done launch switch_app "
        "open_url keyevent shell open_settings clipboard_get clipboard_set screenshot "
        "notifications "
        "pull_file push_file read_screen submit_message copy_visible_text wait_for_content "
        "find_and_tap compose_email",
        ' ');
    cr_assert_eq(names.count, 30);
    for (size_t i = 0; i < names.count; i++) {
        const struct rt_agent_action *action = rt_agent_action_named(names.items[i]);
        cr_assert(action && rt_equal(action->name, names.items[i]), "%s", names.items[i]);
    }
}

Test(decision, what_has_one_reading_is_repaired) {
    const char *const places[] = {
        "'element': 2",
        "'element': '2'",
        "'element': '#2'",
        "'element': 2.0, 'coordinates': null, 'text': 7",
        "'element': 2, 'coordinates': [10, 210]",
        "'coordinates': [500, 250]",
        "'coordinates': ['500', '250']",
        "'coordinates': [499.6, 250.2]",
        "'coordinates': '500, 250'",
        "'coordinates': '[500 250]'",
        "'coordinates': [[500, 250]]",
        "'coordinates': {'x': 500, 'y': 250}",
        "'coordinates': [500250]",
        "'coordinates': 500250",
    };
    for (size_t i = 0; i < RT_COUNT(places); i++) {
        const char *reply = rt_arena_printf(test_arena(), "{'action': 'tap', %s}", places[i]);
        cr_assert(read_reply(reply), "%s: %s", reply, err.message);
        cr_assert_eq(decision.element, 2, "%s", reply);
    }
    cr_assert_str_eq(read_reply("{'action': 'Long_Press', 'coordinates': [7, 1900]}"),
                     "longpress at 7,1900");
    cr_assert_str_eq(read_reply("{'do': {'action': 'scroll', 'direction': ' UP'}}"),
                     "scroll \"up\"");
    cr_assert_str_eq(read_reply("{'action': 'type', 'text': 1234}"), "type \"1234\"");
    cr_assert_str_eq(read_reply("{'action': 'keyevent', 'code': '66'}"), "keyevent 66");
}

Test(decision, nothing_else_becomes_a_deed) {
    const char *const replies[] = {
        "{}",
        "{'action': 7}",
        "{'action': '_'}",
        "{'action': 'back', 'do': {'action': 'home'}}",
        "{'action': 'tap'}",
        "{'action': 'tap', 'text': 'Yes'}",
        "{'action': 'tap', 'element': 0}",
        "{'action': 'tap', 'element': 4}",
        "{'action': 'tap', 'element': -1}",
        "{'action': 'tap', 'element': 1.5}",
        "{'action': 'tap', 'element': 1e300}",
        "{'action': 'tap', 'element': true}",
        "{'action': 'tap', 'element': '2 or 3'}",
        "{'action': 'tap', 'element': 2, 'coordinates': [500, 350]}",
        "{'action': 'tap', 'coordinates': [0, 0]}",
        "{'action': 'tap', 'coordinates': [0.5, 0.5]}",
        "{'action': 'tap', 'coordinates': [1000, 250]}",
        "{'action': 'tap', 'coordinates': [-3, 250]}",
        "{'action': 'tap', 'coordinates': [4294967796, 250]}",
        "{'action': 'tap', 'coordinates': [500]}",
        "{'action': 'tap', 'coordinates': [400250]}",
        "{'action': 'tap', 'coordinates': [0, 200, 1000, 300]}",
        "{'action': 'tap', 'coordinates': ['50%', '10%']}",
        "{'action': 'type', 'text': ''}",
        "{'action': 'type', 'text': ['a']}",
        "{'action': 'type', 'text': 'a', 'coordinates': [500, 9000]}",
        "{'action': 'swipe', 'direction': 'sideways'}",
        "{'action': 'keyevent', 'code': 100000}",
        "{'action': 'launch', 'package': 'a.b; id'}",
        "{'action': 'launch', 'package': 'a.b', 'activity': 'c.d/.Main'}",
        "{'action': 'launch', 'package': 'a.b', 'extras': 'a=b'}",
        "{'action': 'open_url', 'url': '-n a.b'}",
        "{'action': 'open_settings', 'setting': 'reset'}",
        "{'action': 'push_file', 'source': 'a'}",
    };
    for (size_t i = 0; i < RT_COUNT(replies); i++) {
        cr_assert_null(read_reply(replies[i]), "%s", replies[i]);
        cr_assert_eq(err.code, RT_FAILED);
    }
}

Test(decision, any_mix_of_arguments_is_refused_or_whole) {
    const char *const values[] = {"null", "0",    "2",     "-7",         "1e18",   "2.5",
                                  "''",   "'up'", "'a.b'", "'x:y'",      "[]",     "[3, 4]",
                                  "{}",   "true", "[9e8]", "{'a': 'b'}", "500350", "[500, 2000]"};
    struct rt_random random = {1};
    size_t actions = 0;
    int accepted = 0;
    while (rt_agent_actions[actions].name)
        actions++;
    for (int round = 0; round < 2000; round++) {
        const struct rt_agent_action *action = &rt_agent_actions[rt_random_below(&random, actions)];
        struct rt_buf reply = {0};
        rt_buf_printf(&reply, "{'action': '%s'", action->name);
        for (size_t i = 0; i < RT_ARG_COUNT; i++)
            rt_buf_printf(&reply, ", '%s': %s", rt_argument_names[i],
                          values[rt_random_below(&random, RT_COUNT(values))]);
        rt_buf_putc(&reply, '}');
        if (!read_reply(rt_buf_finish(&reply, test_arena())))
            continue;
        accepted++;
        cr_assert(!(action->needs & ~RT_ARG_PLACE & ~decision.given));
        cr_assert(!(action->needs & RT_ARG_PLACE) || (decision.given & RT_ARG_PLACE));
        cr_assert(decision.element <= scene.view.count);
        cr_assert(rt_rect_contains(rt_screen_bounds(screen), decision.point));
    }
    cr_assert_gt(accepted, 100);
}
