#include "agent/goal/guard.h"

#include "base/text.h"
#include "screen/keycodes.h"
#include "screen/touch.h"

bool rt_guard_permit(const struct rt_agent *agent, enum rt_permit permit, const char *what,
                     struct rt_error *err) {
    const char *flag = permit == RT_PERMIT_SHELL   ? "shell"
                       : permit == RT_PERMIT_FILES ? "files"
                                                   : "uninstall";
    return (agent->permits & permit) == permit ||
           rt_fail(err, RT_FAILED, "refused: %s needs --allow-%s", what, flag);
}

bool rt_guard_action(const struct rt_agent *agent, const struct rt_agent_action *action,
                     struct rt_error *err) {
    if (agent->apps.count && (action->traits & RT_ACTION_LEAVES))
        return rt_fail(err, RT_FAILED, "refused: %s would leave the apps of --app", action->name);
    return (!action->app || rt_guard_package(agent, action->app, err)) &&
           rt_guard_permit(agent, action->permit, action->name, err);
}

bool rt_guard_package(const struct rt_agent *agent, const char *package, struct rt_error *err) {
    return !agent->apps.count || rt_strings_have(agent->apps, package) ||
           rt_fail(err, RT_FAILED, "refused: %s is not among the apps of --app",
                   *package ? package : "a window with no package");
}

bool rt_guard_screen(const struct rt_agent *agent, const struct rt_screen *screen,
                     struct rt_error *err) {
    return rt_guard_package(agent, rt_front_package(screen), err);
}

/* A toast is drawn by the system, and words that OCR finds outside any window have no package. */
static bool may_read(const struct rt_agent *agent, const struct rt_screen *screen,
                     const struct rt_node *node) {
    const char *package = screen->windows[node->window].package;
    return rt_guard_screen(agent, screen, NULL) &&
           (!*package || rt_node_is(node, RT_NODE_TOAST) || rt_guard_package(agent, package, NULL));
}

struct rt_view rt_guard_view(const struct rt_agent *agent, struct rt_arena *arena,
                             const struct rt_screen *screen) {
    struct rt_view view = rt_view_of(arena, screen);
    size_t kept = 0;
    for (size_t i = 0; i < view.count; i++)
        if (may_read(agent, screen, view.items[i].node))
            view.items[kept++] = view.items[i];
    view.count = kept;
    return view;
}

void rt_guard_scene(const struct rt_agent *agent, struct rt_goal_scene *scene) {
    for (size_t i = 0; i < scene->view.count; i++) {
        if (may_read(agent, scene->view.screen, scene->view.items[i].node))
            continue;
        scene->count -= scene->listed[i];
        scene->listed[i] = false;
        scene->withheld++;
    }
}

bool rt_guard_display(const struct rt_agent *agent, const struct rt_screen *screen,
                      struct rt_error *err) {
    bool ok = rt_guard_screen(agent, screen, err);
    struct rt_arena arena = {0};
    struct rt_view view =
        ok && agent->apps.count ? rt_view_of(&arena, screen) : (struct rt_view){0};
    for (size_t i = 0; ok && i < view.count; i++)
        ok = may_read(agent, screen, view.items[i].node) ||
             rt_guard_package(agent, screen->windows[view.items[i].node->window].package, err);
    rt_arena_destroy(&arena);
    return ok;
}

/* Keys go to the window with the focus, which may be the system's, such as an open shade. */
static bool may_type(const struct rt_agent *agent, const struct rt_screen *screen,
                     struct rt_error *err) {
    for (int i = 0; i < screen->window_count; i++) {
        const struct rt_window *window = &screen->windows[i];
        if (window->focused && window->type != RT_WINDOW_KEYBOARD &&
            !rt_guard_package(agent, window->package, err))
            return false;
    }
    return true;
}

/* The system takes most other keys, and many of those start an app. */
static bool stays_in_app(int key) {
    static const struct {
        int first, last;
    } ranges[] = {
        {7, 23},    /* digits, star, pound and the pad of arrows */
        {29, 56},   /* letters, comma and period */
        {61, 62},   /* tab and space */
        {66, 77},   /* enter, delete and punctuation */
        {81, 82},   /* plus and menu */
        {92, 93},   /* page up and down */
        {111, 112}, /* escape and forward delete */
        {122, 123}, /* to the start and the end of a line */
        {277, 279}, /* cut, copy and paste */
    };
    for (size_t i = 0; i < RT_COUNT(ranges); i++)
        if (key >= ranges[i].first && key <= ranges[i].last)
            return true;
    return false;
}

bool rt_guard_gesture(void *context, const struct rt_screen *screen,
                      const struct rt_gesture *gesture, struct rt_error *err) {
    const struct rt_agent *agent = context;
    bool is_key = gesture->kind == RT_GESTURE_KEY;
    if (!agent->apps.count || (is_key && gesture->key == RT_KEYCODE_BACK))
        return true;
    if (!rt_guard_screen(agent, screen, err))
        return false;
    if (is_key && !stays_in_app(gesture->key))
        return rt_fail(err, RT_FAILED, "refused: key %d may leave the apps of --app", gesture->key);
    if (is_key || gesture->kind == RT_GESTURE_TEXT || gesture->kind == RT_GESTURE_ERASE)
        return may_type(agent, screen, err);
    const struct rt_window *window = rt_window_at(screen, gesture->at);
    return !window || window->type == RT_WINDOW_KEYBOARD ||
           rt_guard_package(agent, window->package, err);
}
