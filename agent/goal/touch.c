/* Actions that touch, type and press keys. */
#include "screen/touch.h"
#include "agent/goal/turn.h"
#include "recorder/scrub.h"
#include "screen/keycodes.h"

static bool says_the_same(const struct rt_node *a, const struct rt_node *b) {
    return a && b ? rt_equal(a->id, b->id) && rt_equal(a->class_name, b->class_name) &&
                        rt_equal(a->package, b->package) &&
                        rt_equal(rt_node_label(a), rt_node_label(b))
                  : a == b;
}

/* The model may have thought for seconds. A number is checked by the verb, and a point here. */
static bool is_still_there(struct rt_turn *turn, struct rt_point point) {
    struct rt_live *live = turn->agent->live;
    return rt_live_glance(live, &turn->err) &&
           (says_the_same(rt_touch_target(turn->scene->view.screen, point),
                          rt_touch_target(live->screen, point)) ||
            rt_fail(&turn->err, RT_NOT_FOUND, "something else has come to %d,%d", point.x,
                    point.y));
}

static bool touch(struct rt_turn *turn, const char *hold, bool hurries) {
    const struct rt_decision *decision = turn->decision;
    const char *target = decision->element ? rt_arena_printf(turn->arena, "%zu", decision->element)
                                           : rt_arena_printf(turn->arena, "%d,%d",
                                                             decision->point.x, decision->point.y);
    return (decision->element || is_still_there(turn, decision->point)) &&
           rt_turn_verb(turn, "tap", RT_VERB_ARGS({"target", target}, {"long", hold}), hurries);
}

bool rt_do_tap(struct rt_turn *turn) {
    return touch(turn, NULL, false);
}

bool rt_do_longpress(struct rt_turn *turn) {
    return touch(turn, "", false);
}

/* The field that the decision names, else the focused one, on the screen that the model saw. */
static const struct rt_node *field_of(const struct rt_turn *turn) {
    const struct rt_decision *decision = turn->decision;
    const struct rt_view *view = &turn->scene->view;
    if (decision->element)
        return view->items[decision->element - 1].node;
    return decision->given & RT_ARG(COORDINATES) ? rt_touch_target(view->screen, decision->point)
                                                 : rt_screen_focused_field(view->screen);
}

/* Typing waits for the focus by itself, so a tap on a field need not settle. */
static bool focus(struct rt_turn *turn, bool must_settle) {
    const struct rt_node *field = field_of(turn);
    return !(turn->decision->given & RT_ARG_PLACE) ||
           touch(turn, NULL, !must_settle && field && rt_node_is(field, RT_NODE_EDITABLE));
}

static void add_password(struct rt_turn *turn, const struct rt_node *field, const char *text) {
    const char *stem = rt_secret_name(turn->arena, field), *name = stem;
    for (int i = 2; rt_pairs_get(turn->agent->secrets, name); i++)
        name = rt_arena_printf(turn->arena, "%s_%d", stem, i);
    rt_agent_add_secret(turn->agent, name, text);
}

/* A password that the model knew, from the goal say, is a secret from here on. The tap comes
 * first, since hiding the password changes a screen that shows it. */
static bool type(struct rt_turn *turn, const char *text) {
    const struct rt_node *field = field_of(turn);
    bool is_new_password = field && rt_node_is(field, RT_NODE_PASSWORD) &&
                           rt_mask_apply(&turn->agent->live->mask, turn->arena, text) == text;
    bool has_focus = focus(turn, is_new_password);
    if (is_new_password)
        add_password(turn, field, text);
    if (!field)
        rt_buf_puts(&turn->out, "warning: no field had the focus\n");
    return has_focus && rt_turn_verb(turn, "type", RT_VERB_ARGS({"text", text}), false);
}

bool rt_do_type(struct rt_turn *turn) {
    return type(turn, rt_turn_typed_text(turn));
}

bool rt_do_clear(struct rt_turn *turn) {
    return focus(turn, false) && rt_turn_verb(turn, "clear-field", NULL, false);
}

static bool press(struct rt_turn *turn, const char *key) {
    return rt_turn_verb(turn, "key", RT_VERB_ARGS({"key", key}), false);
}

bool rt_do_enter(struct rt_turn *turn) {
    return press(turn, "enter");
}

bool rt_do_back(struct rt_turn *turn) {
    return press(turn, "back");
}

bool rt_do_home(struct rt_turn *turn) {
    return press(turn, "home");
}

bool rt_do_keyevent(struct rt_turn *turn) {
    if (turn->decision->code == RT_KEYCODE_PASTE)
        return rt_do_paste(turn);
    return press(turn, rt_arena_printf(turn->arena, "%d", turn->decision->code));
}

static bool swipe(struct rt_turn *turn, const char *direction) {
    return rt_turn_verb(turn, "swipe", RT_VERB_ARGS({"from", direction ? direction : "up"}), false);
}

bool rt_do_swipe(struct rt_turn *turn) {
    return swipe(turn, turn->decision->texts[RT_ARG_DIRECTION]);
}

bool rt_do_scroll(struct rt_turn *turn) {
    static const struct rt_pair fingers[] = {{"up", "down"}, {"left", "right"}, {"right", "left"}};
    for (size_t i = 0; i < RT_COUNT(fingers); i++)
        if (rt_equal(turn->decision->texts[RT_ARG_DIRECTION], fingers[i].name))
            return swipe(turn, fingers[i].value);
    return swipe(turn, "up");
}

/* The clipboard. A tape has none, so there the agent's memory of it stands in. */

bool rt_turn_copy(struct rt_turn *turn, const char *text) {
    struct rt_agent *agent = turn->agent;
    if (!agent->live->played &&
        !rt_turn_verb(turn, "clipboard", RT_VERB_ARGS({"text", text}), false))
        return false;
    agent->copied = rt_arena_strdup(&agent->live->arena, text);
    return true;
}

static const char *clipboard_text(struct rt_turn *turn) {
    if (turn->agent->live->played)
        return turn->agent->copied ? turn->agent->copied : "";
    const char *quoted = rt_turn_verb(turn, "clipboard", NULL, false);
    json_t *text = quoted ? json_loads(quoted, JSON_DECODE_ANY, NULL) : NULL;
    const char *held = text ? rt_arena_strdup(turn->arena, json_string_value(text)) : quoted;
    json_decref(text);
    return held;
}

bool rt_do_clipboard_set(struct rt_turn *turn) {
    return rt_turn_copy(turn, rt_turn_text(turn, RT_ARG_TEXT));
}

bool rt_do_clipboard_get(struct rt_turn *turn) {
    const char *text = clipboard_text(turn);
    if (text)
        rt_buf_puts(&turn->out, *text ? text : "the clipboard is empty");
    return text != NULL;
}

/* A flow cannot set the device's clipboard, so what the agent put there is typed. A line break or a
 * tab would be typed as a key, which may send a message, so such text is really pasted. */
bool rt_do_paste(struct rt_turn *turn) {
    const char *copied = turn->agent->copied;
    bool is_ours = copied && rt_equal(clipboard_text(turn), copied);
    if (is_ours && !strpbrk(copied, "\n\t"))
        return type(turn, copied);
    const char *note = "Left out: setting the clipboard to several lines, for this paste.";
    return focus(turn, false) && (!is_ours || rt_turn_comment(turn, note)) && press(turn, "paste");
}
