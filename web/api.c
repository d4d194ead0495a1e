#include "web/api.h"

#include <limits.h>

#include "base/confine.h"
#include "base/text.h"
#include "compiler/format/selector.h"
#include "screen/describe.h"
#include "screen/json.h"
#include "web/aim.h"
#include "web/studio.h"

enum {
    STATUS_BAD_REQUEST = 400,
    STATUS_NOT_FOUND = 404,
    /* The element was on the page a moment ago, so this need only outlast a reaction. */
    LOOKUP_MS = 5000,
    LONGEST_GESTURE_MS = 10000,
    MOST_ERASED = 10000,
    SHELL_MS = 10000,
};

struct call {
    struct rt_studio *studio;
    const json_t *arguments;
    struct rt_arena *arena;
    json_t *answer;
    struct rt_error *err;
};

static bool number(const struct call *c, const char *name, int least, int most, int *value) {
    const json_t *given = json_object_get(c->arguments, name);
    json_int_t found = json_integer_value(given);
    *value = (int)RT_CLAMP(found, least, most);
    return (json_is_integer(given) && found == *value) ||
           rt_fail(c->err, RT_USAGE, "`%s` must be a number from %d to %d", name, least, most);
}

static const char *text(const struct call *c, const char *name) {
    const char *value = rt_json_member(c->arguments, name);
    if (!rt_is_empty(value))
        return value;
    rt_fail(c->err, RT_USAGE, "the %s is missing", name);
    return NULL;
}

static bool flag(const struct call *c, const char *name) {
    return json_is_true(json_object_get(c->arguments, name));
}

/* Leaves out a NULL. */
static void put_text(json_t *object, const char *name, const char *value) {
    if (value)
        rt_json_set_text(object, name, value);
}

/* The screen that the page was showing, and the point on it. */
static const struct rt_screen *aim(const struct call *c, struct rt_point *at) {
    int shown;
    if (!number(c, "screen", 1, INT_MAX, &shown) || !number(c, "x", 0, INT_MAX, &at->x) ||
        !number(c, "y", 0, INT_MAX, &at->y))
        return NULL;
    const struct rt_screen *screen = rt_mirror_screen(&c->studio->mirror, shown);
    if (!screen)
        rt_fail(c->err, RT_NOT_FOUND, "the screen has changed since then");
    return screen && rt_aim_is_allowed(screen, *at, c->err) ? screen : NULL;
}

/* The selector's members and its closing brace. */
static const char *members(const struct call *c, const struct rt_selector *selector) {
    return rt_selector_json(c->arena, selector) + 1;
}

static bool watch(const struct call *c) {
    return rt_studio_watch(c->studio, c->err);
}

static bool pick(const struct call *c) {
    struct rt_point at;
    const struct rt_screen *screen = aim(c, &at);
    if (!screen)
        return false;
    struct rt_chosen chosen = rt_choose(c->arena, screen, at);
    const struct rt_selector *check =
        rt_aim_assertion(c->arena, &c->studio->mirror, screen, at, true);
    put_text(c->answer, "selector", rt_selector_yaml(c->arena, chosen.selector));
    put_text(c->answer, "weakness", chosen.weakness);
    put_text(c->answer, "assertion", check ? rt_selector_yaml(c->arena, check) : NULL);
    if (chosen.element) {
        put_text(c->answer, "element", rt_node_words(c->arena, screen, chosen.element));
        json_object_set_new(c->answer, "bounds", rt_rect_json(chosen.element->bounds));
    }
    return true;
}

static bool tap(const struct call *c) {
    struct rt_point at;
    const struct rt_screen *screen = aim(c, &at);
    if (!screen)
        return false;
    const char *command = flag(c, "long")    ? "longPressOn"
                          : flag(c, "twice") ? "doubleTapOn"
                                             : "tapOn";
    const char *target = members(c, rt_choose(c->arena, screen, at).selector);
    return rt_studio_act(
        c->studio, rt_arena_printf(c->arena, "- %s: {timeout: %d, %s", command, LOOKUP_MS, target),
        c->err);
}

static bool swipe(const struct call *c) {
    struct rt_point at, to;
    int duration;
    const struct rt_screen *screen = aim(c, &at);
    if (!screen || !number(c, "toX", 0, screen->width - 1, &to.x) ||
        !number(c, "toY", 0, screen->height - 1, &to.y) ||
        !number(c, "duration", 1, LONGEST_GESTURE_MS, &duration))
        return false;
    const char *start = rt_arena_printf(c->arena, "\"%d,%d\"", at.x, at.y);
    const char *end = rt_arena_printf(c->arena, "\"%d,%d\"", to.x, to.y);
    const char *yaml =
        flag(c, "held")
            ? rt_arena_printf(c->arena, "- drag: {from: {point: %s}, to: {point: %s}}", start, end)
            : rt_arena_printf(c->arena, "- swipe: {start: %s, end: %s, duration: %d}", start, end,
                              duration);
    return rt_studio_act(c->studio, yaml, c->err);
}

static bool check(const struct call *c) {
    struct rt_point at;
    const struct rt_screen *screen = aim(c, &at);
    if (!screen)
        return false;
    const struct rt_selector *selector =
        rt_aim_assertion(c->arena, &c->studio->mirror, screen, at, !flag(c, "element"));
    if (!selector) {
        rt_fail(c->err, RT_NOT_FOUND, "nothing there has a name to assert");
        return rt_hint(c->err, "point at a text or a button");
    }
    const char *trial =
        rt_arena_printf(c->arena, "- extendedWaitUntil: {timeout: %d, visible: {%s}", LOOKUP_MS,
                        members(c, selector));
    const char *block = rt_selector_block(c->arena, selector, 4);
    return rt_studio_check(c->studio, trial, rt_arena_printf(c->arena, "- assertVisible:%s", block),
                           c->err);
}

static bool type(const struct call *c) {
    const char *typed = text(c, "text");
    return typed && rt_studio_type(c->studio, typed, flag(c, "secret"), c->err);
}

static bool erase(const struct call *c) {
    int count;
    return number(c, "count", 1, MOST_ERASED, &count) &&
           rt_studio_act(c->studio, rt_arena_printf(c->arena, "- eraseText: %d", count), c->err);
}

static bool press(const struct call *c) {
    int code;
    return number(c, "code", 1, SHRT_MAX, &code) &&
           rt_studio_act(c->studio, rt_arena_printf(c->arena, "- pressKey: %d", code), c->err);
}

static bool launch(const struct call *c) {
    const char *app = text(c, "app");
    return app && rt_studio_launch(c->studio, app, flag(c, "clear"), c->err);
}

/* Those that the user installed, as `pm` lists them. */
static bool list_apps(const struct call *c) {
    struct rt_device *device = rt_studio_device(c->studio, c->err);
    if (!device)
        return false;
    struct rt_output output = {0};
    bool ok =
        device->ops->shell(device, "pm list packages -3 || pm list packages -3 --user current",
                           rt_now() + SHELL_MS, &output, c->err);
    put_text(c->answer, "packages",
             rt_utf8_repair(c->arena, rt_buf_text(&output.out), output.out.size));
    rt_output_free(&output);
    return ok;
}

/* A number means a step only in the flow that the page was showing. */
static bool step_number(const struct call *c, int *step) {
    int revision;
    return number(c, "revision", 0, INT_MAX, &revision) && number(c, "step", 1, INT_MAX, step) &&
           (revision == c->studio->revision ||
            rt_fail(c->err, RT_USAGE, "the flow has changed since then"));
}

static bool drop(const struct call *c) {
    int step;
    return step_number(c, &step) && rt_studio_drop(c->studio, step, c->err);
}

static bool rerun(const struct call *c) {
    int step;
    return number(c, "step", 1, INT_MAX, &step) && rt_studio_rerun(c->studio, step, c->err);
}

static bool clear(const struct call *c) {
    return rt_studio_clear(c->studio, c->err);
}

/* The page may name a flow only under the folder that retap was started in. */
static bool save(const struct call *c) {
    const char *path = text(c, "path");
    if (!path)
        return false;
    bool is_inside = *path != '/' && rt_leads_into(".", path);
    bool is_yaml = rt_ends_with(path, ".yaml") || rt_ends_with(path, ".yml");
    if (rt_equal(path, c->studio->path) || (is_inside && is_yaml))
        return rt_studio_save(c->studio, path, c->err);
    rt_fail(c->err, RT_USAGE, "the page saves only .yaml files under the folder it was started in");
    return rt_hint(c->err, "give any other path as `retap view FLOW`");
}

/* NULL if the page has been sent none yet. */
static json_t *screen_json(struct rt_arena *arena, const struct rt_mirror *mirror) {
    const struct rt_screen *screen = rt_mirror_screen(mirror, mirror->screen_number);
    if (!screen)
        return NULL;
    const struct rt_window *front = rt_screen_front(screen);
    const struct rt_node *field = rt_screen_focused_field(screen);
    json_t *json = json_pack("{si si si si so}", "number", mirror->screen_number, "picture",
                             mirror->png.size ? mirror->picture_number : 0, "width", screen->width,
                             "height", screen->height, "rows", rt_aim_rows(arena, screen));
    put_text(json, "app", front ? front->package : NULL);
    if (field) {
        bool is_secret = rt_node_is(field, RT_NODE_PASSWORD) ||
                         rt_field_is_among(mirror->hidden, rt_field_key(field));
        put_text(json, "field", *field->hint ? field->hint : rt_node_short_id(field));
        json_object_set_new(json, "secret", json_boolean(is_secret));
    }
    return json;
}

static json_t *flow_json(const struct rt_studio *studio) {
    json_t *steps = json_array();
    for (int i = 0; i < studio->flow.steps; i++)
        json_array_append_new(steps, rt_json_text(studio->flow.parts.items[i].yaml));
    json_t *json =
        json_pack("{sb sb sb si so}", "saved", studio->is_saved, "recovered", studio->is_recovered,
                  "settled", !studio->look_at, "revision", studio->revision, "steps", steps);
    put_text(json, "path", studio->path);
    put_text(json, "yaml", studio->flow.yaml);
    return json;
}

static void put_state(const struct call *c) {
    json_t *screen = screen_json(c->arena, &c->studio->mirror);
    if (screen)
        json_object_set_new(c->answer, "screen", screen);
    put_text(c->answer, "device", c->studio->live.options.serial);
    json_object_set_new(c->answer, "flow", flow_json(c->studio));
}

static const struct endpoint {
    const char *name;
    bool (*perform)(const struct call *);
    bool tells_state;
} endpoints[] = {
    {"watch", watch, true}, {"pick", pick},           {"apps", list_apps},
    {"tap", tap, true},     {"swipe", swipe, true},   {"check", check, true},
    {"type", type, true},   {"erase", erase, true},   {"press", press, true},
    {"drop", drop, true},   {"launch", launch, true}, {"rerun", rerun, true},
    {"clear", clear, true}, {"save", save, true},
};

static void perform(const struct endpoint *endpoint, const struct call *c) {
    bool ok = endpoint->perform(c);
    if (endpoint->tells_state)
        put_state(c);
    if (!ok) {
        const struct rt_mask *mask = &c->studio->live.mask;
        put_text(c->answer, "code", rt_code_name(c->err->code));
        put_text(c->answer, "error", rt_mask_apply(mask, c->arena, c->err->message));
        put_text(c->answer, "hint", rt_mask_apply(mask, c->arena, c->err->hint));
    }
    json_object_set_new(c->answer, "ok", json_boolean(ok));
}

void rt_web_api(void *studio, const char *name, const struct rt_buf *body,
                struct rt_web_reply *reply) {
    if (rt_equal(name, "picture")) {
        const struct rt_buf *png = &((struct rt_studio *)studio)->mirror.png;
        reply->type = "image/png";
        rt_buf_add(&reply->body, rt_buf_text(png), png->size);
        return;
    }
    const struct endpoint *endpoint = endpoints, *end = endpoints + RT_COUNT(endpoints);
    while (endpoint < end && !rt_equal(endpoint->name, name))
        endpoint++;
    json_t *arguments = json_loadb(rt_buf_text(body), body->size, 0, NULL);
    struct rt_arena arena = {0};
    if (endpoint == end || !json_is_object(arguments)) {
        reply->status = endpoint == end ? STATUS_NOT_FOUND : STATUS_BAD_REQUEST;
        rt_buf_puts(&reply->body, endpoint == end ? "There is no such call.\n" : "Send JSON.\n");
    } else {
        reply->type = "application/json";
        json_t *answer = json_object();
        perform(endpoint, &(struct call){studio, arguments, &arena, answer, &(struct rt_error){0}});
        rt_put_json_line(&reply->body, answer);
        json_decref(answer);
    }
    rt_arena_destroy(&arena);
    json_decref(arguments);
}
