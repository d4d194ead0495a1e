#include "compiler/format/format.h"
#include "recorder/save.h"
#include "tests/tape/recording.h"

static const char *page(const char *title, const char *button) {
    return rt_arena_printf(test_arena(),
                           "<node text='%s' bounds='[0,0][1000,100]'/>"
                           "<node scrollable='true' bounds='[0,100][1000,2000]'>"
                           "<node text='%s' clickable='true' bounds='[0,100][1000,200]'/></node>",
                           title, button);
}

/* A session as `retap launch` begins one. */
static struct recording launched(void) {
    struct recording session = record_from(0, (struct rt_tape_options){0});
    record_control(&session, (struct rt_control){.kind = RT_CONTROL_LAUNCH, .app = "com.shop"});
    record_step_end(&session);
    record_screen(&session, 1, page("Cart", "Pay"));
    return session;
}

/* What follows the launch and its assertion, in a flow that `fmt` must leave as it is. */
static const char *saved_steps(struct recording *session) {
    struct rt_error err;
    struct rt_saved saved;
    struct rt_tape *tape = rt_tape_open(record_end(session), &err);
    cr_assert(tape && rt_save(test_arena(), tape, &saved, &err), "%s", err.message);
    rt_tape_close(tape);
    struct rt_diagnostics diagnostics = {0};
    cr_assert_str_eq(rt_format_flow("a.yaml", saved.yaml, test_arena(), &diagnostics), saved.yaml);
    const char *steps =
        rt_after(saved.yaml, "appId: com.shop\n---\n"
                             "- launchApp:\n    stopApp: false\n    permissions: {}\n"
                             "- assertVisible: \"Cart\"\n");
    cr_assert_not_null(steps, "%s", saved.yaml);
    return steps;
}

Test(save, keeps_a_crash_and_asserts_nothing_of_its_aftermath) {
    struct recording session = launched();
    record_tap(&session, 5, 150);
    record_screen(&session, 1, page("Shop keeps stopping", "Close app"));
    record_crash(&session, 1);
    record_tap(&session, 5, 150);
    cr_assert_str_eq(saved_steps(&session),
                     "- tapOn: \"Pay\"\n# The app crashed here in the recording, and later "
                     "actions are left out: java.lang.Error: boom\n");
}

Test(save, keeps_a_failed_check_only_if_it_closes_the_session) {
    struct recording session = launched();
    rt_tape_add_check(session.writer, "- assertVisible: Basket", false);
    record_tap(&session, 5, 150);
    record_screen(&session, 1, page("Something went wrong", "Retry"));
    rt_tape_add_check(session.writer, "- assertVisible: Thanks", false);
    cr_assert_str_eq(saved_steps(&session), "- tapOn: \"Pay\"\n"
                                            "# This check failed in the recording.\n"
                                            "- assertVisible: Thanks\n");
}

Test(save, turns_the_swipes_that_found_a_row_into_a_search) {
    struct recording session = launched();
    struct rt_gesture up = {RT_GESTURE_SWIPE, {500, 1000}, {500, 200}, .duration = 400};
    const char *rows[] = {"Fig", "Pear"};
    for (size_t i = 0; i < RT_COUNT(rows); i++) {
        record_gesture(&session, up);
        record_screen(&session, 1, page("Cart", rows[i]));
    }
    record_tap(&session, 5, 150);
    record_gesture(&session, up);
    record_tap(&session, 5, 150);
    cr_assert_str_eq(saved_steps(&session),
                     "- scrollUntilVisible:\n    element: \"Pear\"\n- tapOn: \"Pear\"\n"
                     "- swipe:\n    start: \"50%,50%\"\n    end: \"50%,10%\"\n- tapOn: \"Pear\"\n");
}

Test(save, writes_every_kind_of_action_and_keeps_text_as_text) {
    struct recording session = launched();
    static const struct rt_gesture gestures[] = {
        {.at = {5, 150}, .hold = 800},
        {.at = {5, 150}, .count = 3},
        {RT_GESTURE_TEXT, .text = "0123 ${HOME}"},
        {RT_GESTURE_ERASE, .count = 4},
        {RT_GESTURE_KEY, .key = 4},
        {RT_GESTURE_KEY, .key = 187},
        {RT_GESTURE_DRAG, {5, 150}, {500, 1000}, .hold = 600},
        {RT_GESTURE_PINCH, {500, 1000}, .span_from = 100, .span_to = 200},
    };
    static const struct rt_control controls[] = {
        {RT_CONTROL_OPEN_LINK, .text = "shop://a#b"},
        {RT_CONTROL_ORIENTATION, .rotation = 1},
        {RT_CONTROL_GET_KEYBOARD},
        {RT_CONTROL_DARK_MODE, .on = true},
        {RT_CONTROL_LOCATION, .latitude = 1.5, .longitude = -2},
        {RT_CONTROL_STOP, .app = "com.mail"},
    };
    for (size_t i = 0; i < RT_COUNT(gestures); i++)
        record_gesture(&session, gestures[i]);
    for (size_t i = 0; i < RT_COUNT(controls); i++) {
        record_control(&session, controls[i]);
        record_step_end(&session);
    }
    record_event(&session, (struct rt_event){RT_EVENT_SHELL, .shell = {"ls x", "", "", 1}});
    cr_assert_str_eq(saved_steps(&session),
                     "- longPressOn: \"Pay\"\n"
                     "- tapOn:\n    text: \"Pay\"\n    repeat: 3\n"
                     "- inputText: \"0123 \\\\${HOME}\"\n"
                     "- eraseText: 4\n"
                     "- back\n"
                     "- pressKey: 187\n"
                     "- drag:\n    from: \"Pay\"\n    to:\n      point: \"50%,50%\"\n"
                     "- pinch:\n    element:\n      point: \"50%,50%\"\n    scale: 2.00\n"
                     "- openLink: \"shop://a#b\"\n"
                     "- setOrientation: LANDSCAPE_LEFT\n"
                     "- setDarkMode: enabled\n"
                     "- setLocation:\n    latitude: \"1.5000000\"\n    longitude: \"-2.0000000\"\n"
                     "- stopApp: \"com.mail\"\n"
                     "- shell:\n    run: \"ls x\"\n    exitCode: 1\n");
}

Test(save, keeps_a_pinch_within_the_scales_that_compile) {
    struct recording session = launched();
    record_gesture(&session,
                   (struct rt_gesture){RT_GESTURE_PINCH, .span_from = 900, .span_to = 20});
    record_gesture(&session,
                   (struct rt_gesture){RT_GESTURE_PINCH, .span_from = 20, .span_to = 900});
    const char *steps = saved_steps(&session);
    cr_assert(strstr(steps, "scale: 0.05\n") && strstr(steps, "scale: 20.00\n"), "%s", steps);
}

Test(save, notes_what_no_step_can_say) {
    struct recording session = launched();
    record_control(&session, (struct rt_control){RT_CONTROL_ADD_MEDIA, .text = ""});
    const char *steps = saved_steps(&session);
    cr_assert(rt_starts_with(steps, "# Left out: `") && rt_ends_with(steps, "`\n"), "%s", steps);
}

Test(save, leaves_a_secret_in_a_command_as_one_variable) {
    struct rt_mask mask = {0};
    rt_mask_add(&mask, "TOKEN", "a b");
    struct recording session = record_from(0, (struct rt_tape_options){.mask = &mask});
    record_event(&session,
                 (struct rt_event){RT_EVENT_SHELL, .shell = {"login '${TOKEN}' ${HOME}", "", ""}});
    struct rt_tape *tape = rt_tape_open(record_end(&session), NULL);
    struct rt_saved saved;
    cr_assert(rt_save(test_arena(), tape, &saved, NULL));
    cr_assert(strstr(saved.yaml, "secrets: [TOKEN]"), "%s", saved.yaml);
    cr_assert(rt_ends_with(saved.yaml, "- shell: \"login ${TOKEN} \\\\${HOME}\"\n"), "%s",
              saved.yaml);
    rt_tape_close(tape);
    rt_mask_destroy(&mask);
}
