#include "agent/goal/turn.h"
#include "tests/goal/pages.h"

static const char *apps[] = {"a.b", "c.d"};
static struct rt_agent confined = {.apps = {apps, 2}}, unconfined;

static bool admits(struct rt_agent *agent, const struct rt_screen *screen,
                   struct rt_gesture gesture) {
    return rt_guard_gesture(agent, screen, &gesture, NULL);
}

static struct rt_gesture key(int code) {
    return (struct rt_gesture){RT_GESTURE_KEY, .key = code};
}

Test(guard, outside_its_apps_only_back_is_sent) {
    struct rt_screen *inside = PAGE("c.d", "text='a'"), *outside = PAGE("a.bc", "text='a'");
    for (enum rt_gesture_kind kind = 0; kind <= RT_GESTURE_ERASE; kind++) {
        struct rt_gesture gesture = {kind, .at = {5, 5}, .key = 66};
        cr_assert(admits(&confined, inside, gesture));
        cr_assert(!admits(&confined, outside, gesture) && !admits(&confined, NULL, gesture));
        cr_assert(admits(&unconfined, outside, gesture));
    }
    cr_assert(admits(&confined, outside, key(4)));
    /* Home, call, power, camera, browser, mail, notifications, settings, recents, assistant. */
    const int leaving[] = {3, 5, 26, 27, 64, 65, 83, 176, 187, 219};
    for (size_t i = 0; i < RT_COUNT(leaving); i++)
        cr_assert(!admits(&confined, inside, key(leaving[i])), "%d", leaving[i]);
    rt_screen_release(inside);
    rt_screen_release(outside);
}

Test(guard, another_package_drawn_over_the_app_is_not_touched) {
    const struct rt_window windows[] = {
        {RT_WINDOW_APP, .focused = true, .bounds = {0, 0, 100, 300}, .package = "a.b"},
        {RT_WINDOW_SYSTEM, .layer = 1, .bounds = {0, 0, 100, 100}, .package = "system.ui"},
        {RT_WINDOW_KEYBOARD, .layer = 1, .bounds = {0, 200, 100, 300}, .package = "keys"},
    };
    struct rt_screen_builder builder;
    rt_screen_begin(&builder, "file", 100, 300, 0);
    for (size_t i = 0; i < RT_COUNT(windows); i++) {
        rt_screen_add_window(&builder, &windows[i]);
        rt_screen_add_node(
            &builder, &(struct rt_node){.bounds = windows[i].bounds, .flags = RT_NODE_VISIBLE});
    }
    struct rt_screen *screen = rt_screen_finish(&builder, NULL);
    for (int y = 50; y < 300; y += 100)
        cr_assert_eq(admits(&confined, screen, (struct rt_gesture){.at = {50, y}}), y > 100);
    rt_screen_release(screen);
}

/* The app, under a banner of the system's, or under its shade if that has the focus. */
static struct rt_screen *with_notification(bool has_focus) {
    const struct rt_window windows[] = {
        {RT_WINDOW_APP, .focused = !has_focus, .bounds = {0, 0, 100, 300}, .package = "a.b"},
        {RT_WINDOW_SYSTEM, .layer = 1, .focused = has_focus, .bounds = {0, 0, 100, 100},
         .package = "system.ui"},
    };
    struct rt_screen_builder builder;
    rt_screen_begin(&builder, "file", 100, 300, 0);
    for (size_t i = 0; i < RT_COUNT(windows); i++) {
        rt_screen_add_window(&builder, &windows[i]);
        rt_screen_add_node(&builder, &(struct rt_node){.text = i ? "Code 1234" : "Shop",
                                                       .bounds = windows[i].bounds,
                                                       .flags = RT_NODE_VISIBLE});
    }
    return rt_screen_finish(&builder, NULL);
}

Test(guard, another_package_drawn_over_the_app_is_not_read) {
    struct rt_screen *screen = with_notification(false);
    for (size_t is_free = 0; is_free < 2; is_free++) {
        const struct rt_agent *agent = is_free ? &unconfined : &confined;
        struct rt_goal_scene scene = rt_goal_scene_of(test_arena(), screen, "", 40);
        struct rt_buf out = {0};
        rt_guard_scene(agent, &scene);
        rt_goal_scene_put(&out, &scene);
        const char *told = rt_buf_finish(&out, test_arena());
        cr_assert(strstr(told, "Shop") && !strstr(told, "1234") == !is_free, "%s", told);
        cr_assert_eq(rt_guard_view(agent, test_arena(), screen).count, 1 + is_free);
        cr_assert_eq(rt_guard_display(agent, screen, NULL), is_free);
    }
    rt_screen_release(screen);
}

Test(guard, nothing_is_typed_into_a_window_of_the_system) {
    for (int has_focus = 0; has_focus < 2; has_focus++) {
        struct rt_screen *screen = with_notification(has_focus);
        cr_assert_eq(admits(&confined, screen, (struct rt_gesture){RT_GESTURE_TEXT}), !has_focus);
        cr_assert_eq(admits(&confined, screen, key(66)), !has_focus);
        cr_assert(admits(&confined, screen, key(4)));
        rt_screen_release(screen);
    }
}

Test(guard, only_the_notifications_of_its_apps_are_read) {
    const char *dump = "  Notification List:\n"
                       "    NotificationRecord(0x1: pkg=e.f user=UserHandle{0} id=1)\n"
                       "        android.title=String (Bank)\n"
                       "        android.text=String (Code 1234)\n"
                       "    NotificationRecord(0x2: pkg=a.b user=UserHandle{0} id=2)\n"
                       "        android.title=SpannableString (Ада (work))\n"
                       "        android.subText=null\n"
                       "        android.text=String (two\nlines)\n"
                       "    NotificationRecord(0x3: pkg=a.b user=UserHandle{0} id=3)\n"
                       "        android.title=null\n";
    struct rt_buf out = {0};
    rt_put_notifications(&out, &confined, dump);
    cr_assert_str_eq(rt_buf_finish(&out, test_arena()), "Ада (work): two\nlines (a.b)\n");
    rt_put_notifications(&out, &unconfined, dump);
    cr_assert(rt_starts_with(rt_buf_finish(&out, test_arena()), "Bank: Code 1234 (e.f)\n"));
}
