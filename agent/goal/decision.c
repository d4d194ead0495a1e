#include "agent/goal/decision.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/json.h"
#include "base/regex.h"
#include "base/text.h"

enum {
    LONGEST_TEXT = 10000, /* bytes */
    MOST_PLAN_STEPS = 12,
};

/* One argument being read. */
struct reading {
    struct rt_arena *arena;
    const struct rt_goal_scene *scene;
    struct rt_decision *decision;
    enum rt_argument which;
    const json_t *value;
    struct rt_error *err;
};

static const json_t *action_of(const json_t *reply) {
    const json_t *inner = json_object_get(reply, RT_REPLY_ACTION);
    return json_is_object(inner) ? inner : reply;
}

static const char *thought(struct rt_arena *arena, const json_t *reply, const char *name) {
    const char *text = rt_json_member(action_of(reply), name);
    text = text ? text : rt_json_member(reply, name);
    return text ? rt_trimmed(arena, text) : "";
}

bool rt_decision_begin(struct rt_arena *arena, const json_t *reply, struct rt_decision *decision,
                       struct rt_error *err) {
    *decision = (struct rt_decision){.think = thought(arena, reply, "think"),
                                     .progress = thought(arena, reply, "planProgress"),
                                     .reason = thought(arena, reply, "reason")};
    const json_t *plan = json_object_get(reply, "plan");
    for (size_t i = 0; i < RT_MIN(json_array_size(plan), MOST_PLAN_STEPS); i++)
        if (json_is_string(json_array_get(plan, i)))
            RT_PUSH(arena, decision->plan,
                    rt_trimmed(arena, json_string_value(json_array_get(plan, i))));
    if (action_of(reply) != reply && json_is_string(json_object_get(reply, "action")))
        return rt_fail(err, RT_FAILED, "the reply has two actions");
    const char *name = thought(arena, reply, "action");
    if (!*name)
        return rt_fail(err, RT_FAILED, "the reply names no `action`");
    decision->action = rt_agent_action_named(name);
    return decision->action || rt_fail(err, RT_FAILED, "its `action` is none of those listed");
}

static bool wrong(const struct reading *r, const char *rule) {
    return rt_fail(r->err, RT_FAILED, "`%s` must be %s", rt_argument_names[r->which], rule);
}

/* A number, or a text that is one. */
static bool number_in(const json_t *value, double *number) {
    const char *text = json_string_value(value);
    *number = text ? strtod(text, NULL) : json_number_value(value);
    return fabs(*number) < 1e9 &&
           (text ? rt_regex_test(text, "\\A *-?\\d+(?:\\.\\d+)? *\\z") : json_is_number(value));
}

static bool whole_number_in(const json_t *value, int64_t *whole) {
    double number;
    bool is_whole = number_in(value, &number) && number == floor(number);
    *whole = is_whole ? (int64_t)number : 0;
    return is_whole;
}

static bool read_choice(const struct reading *r, const char *text) {
    struct rt_buf all = {0};
    const char *const *choice = rt_argument_rules[r->which].choices;
    for (; *choice && strcasecmp(*choice, text) != 0; choice++)
        rt_buf_printf(&all, "%s%s", all.size ? ", " : "one of ", *choice);
    const char *rule = rt_buf_finish(&all, r->arena);
    r->decision->texts[r->which] = *choice;
    return *choice || wrong(r, rule);
}

static bool read_text(const struct reading *r) {
    const struct rt_argument_rule *rule = &rt_argument_rules[r->which];
    const char *text = json_is_integer(r->value)
                           ? rt_arena_printf(r->arena, "%lld", json_integer_value(r->value))
                           : rt_arena_strdup(r->arena, json_string_value(r->value));
    if (!text || strlen(text) > LONGEST_TEXT)
        return wrong(r, rt_arena_printf(r->arena, "a string of at most %d bytes", LONGEST_TEXT));
    text = r->which == RT_ARG_TEXT ? text : rt_trimmed(r->arena, text);
    if (rule->choices)
        return read_choice(r, text);
    if (!*text)
        return wrong(r, "more than spaces");
    r->decision->texts[r->which] = text;
    return !rule->pattern || rt_regex_test(text, rule->pattern) ||
           wrong(r, rt_arena_printf(r->arena, "like %s", rule->like));
}

static bool read_element(const struct reading *r) {
    const char *text = json_string_value(r->value);
    int64_t number = text ? rt_regex_number(text, "\\A#(\\d{1,9})\\z", 0) : 0;
    if ((!number && !whole_number_in(r->value, &number)) || !rt_goal_scene_lists(r->scene, number))
        return wrong(r, "the number of an element that is listed for this screen");
    r->decision->element = (size_t)number;
    return true;
}

/* 5401200 for 540,1200, but only if just one way to cut it gives the centre of an element. */
static bool split_digits(const struct reading *r, int64_t digits, double pair[2]) {
    int found = 0;
    for (int64_t power = 10; power < digits; power *= 10) {
        struct rt_point point = {(int)(digits / power), (int)(digits % power)};
        if (point.y >= power / 10 && rt_goal_scene_number_at(r->scene, point)) {
            found++;
            pair[0] = point.x;
            pair[1] = point.y;
        }
    }
    return found == 1;
}

static bool pair_in(const struct reading *r, const json_t *value, double pair[2]) {
    int64_t digits;
    if (json_array_size(value) == 1)
        value = json_array_get(value, 0);
    if (json_array_size(value) == 2)
        return number_in(json_array_get(value, 0), &pair[0]) &&
               number_in(json_array_get(value, 1), &pair[1]);
    if (json_object_size(value) == 2)
        return number_in(json_object_get(value, "x"), &pair[0]) &&
               number_in(json_object_get(value, "y"), &pair[1]);
    if (whole_number_in(value, &digits))
        return split_digits(r, digits, pair);
    struct rt_founds both =
        rt_regex_all(r->arena, json_is_string(value) ? json_string_value(value) : "",
                     "\\A *[\\[(@]? *(\\d{1,6})(?: *, *| +)(\\d{1,6}) *[\\])]? *\\z");
    for (size_t i = 0; both.count && i < 2; i++)
        pair[i] = strtod(both.items[0].group[i + 1], NULL);
    return both.count > 0;
}

static bool read_point(const struct reading *r) {
    const struct rt_screen *screen = r->scene->view.screen;
    struct rt_decision *decision = r->decision;
    double pair[2] = {0};
    /* Two numbers up to 1 may be shares of the display, or a model's filler. */
    if (!pair_in(r, r->value, pair) || RT_MAX(pair[0], pair[1]) <= 1)
        return wrong(r, "[x, y] in pixels");
    decision->point = (struct rt_point){(int)lround(pair[0]), (int)lround(pair[1])};
    if (!rt_rect_contains(rt_screen_bounds(screen), decision->point))
        return wrong(
            r, rt_arena_printf(r->arena, "on the %dx%d display", screen->width, screen->height));
    if (decision->element)
        return rt_rect_contains(r->scene->view.items[decision->element - 1].node->bounds,
                                decision->point) ||
               wrong(r, "inside `element`, or left out");
    decision->element = rt_goal_scene_number_at(r->scene, decision->point);
    return true;
}

static bool read_key_code(const struct reading *r) {
    int64_t code;
    if (!whole_number_in(r->value, &code) || code < 1 || code > RT_LAST_KEY_CODE)
        return wrong(r, "the number of an Android key code");
    r->decision->code = (int)code;
    return true;
}

static bool read_map(const struct reading *r) {
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)r->value, name, value) {
        if (!json_is_string(value))
            return wrong(r, "an object of strings");
        RT_PUSH(r->arena, r->decision->extras,
                (struct rt_pair){rt_arena_strdup(r->arena, name),
                                 rt_arena_strdup(r->arena, json_string_value(value))});
    }
    return json_is_object(r->value) || wrong(r, "an object of strings");
}

static bool is_absent(const json_t *value) {
    return !value || json_is_null(value) || rt_equal(json_string_value(value), "") ||
           (json_is_array(value) && !json_array_size(value));
}

bool rt_decision_finish(struct rt_arena *arena, const json_t *reply,
                        const struct rt_goal_scene *scene, struct rt_decision *decision,
                        struct rt_error *err) {
    static bool (*const readers[])(const struct reading *) = {[RT_TAKES_TEXT] = read_text,
                                                              [RT_TAKES_ELEMENT] = read_element,
                                                              [RT_TAKES_POINT] = read_point,
                                                              [RT_TAKES_KEY_CODE] = read_key_code,
                                                              [RT_TAKES_MAP] = read_map};
    const struct rt_agent_action *action = decision->action;
    for (enum rt_argument i = 0; i < RT_ARG_COUNT; i++) {
        struct reading r = {
            arena, scene, decision, i, json_object_get(action_of(reply), rt_argument_names[i]),
            err};
        if (!((action->needs | action->takes) & (1u << i)) || is_absent(r.value) ||
            i == RT_ARG_REASON)
            continue;
        if (!readers[rt_argument_rules[i].type](&r))
            return false;
        decision->given |= 1u << i;
    }
    unsigned missing = action->needs & ~decision->given;
    if (decision->given & RT_ARG_PLACE)
        missing &= ~RT_ARG_PLACE;
    for (enum rt_argument i = 0; i < RT_ARG_COUNT; i++)
        if (missing & (1u << i))
            return rt_fail(err, RT_FAILED, "`%s` needs `%s`%s", action->name, rt_argument_names[i],
                           i == RT_ARG_ELEMENT ? " or `coordinates`" : "");
    return true;
}

const char *rt_decision_words(struct rt_arena *arena, const struct rt_decision *decision,
                              const struct rt_goal_scene *scene) {
    struct rt_buf words = {0};
    rt_buf_puts(&words, decision->action->name);
    for (enum rt_argument i = 0; i < RT_ARG_COUNT; i++) {
        if (decision->texts[i]) {
            rt_buf_putc(&words, ' ');
            rt_put_quoted(&words, decision->texts[i]);
        }
    }
    if (decision->code)
        rt_buf_printf(&words, " %d", decision->code);
    if (decision->element) {
        const struct rt_row *row = &scene->view.items[decision->element - 1];
        const char *label = rt_row_label(arena, row, false);
        rt_buf_printf(&words, " %s%s ", decision->texts[RT_ARG_TEXT] ? "into " : "",
                      rt_view_type(row->node));
        rt_put_quoted(&words, *label ? label : rt_node_short_id(row->node));
    } else if (decision->given & RT_ARG(COORDINATES)) {
        rt_buf_printf(&words, " at %d,%d", decision->point.x, decision->point.y);
    }
    return rt_buf_finish(&words, arena);
}
