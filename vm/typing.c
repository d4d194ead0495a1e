/* Typing, erasing, the keyboard and the flow's clipboard. Text is never typed twice: a field that
 * reads back differently may simply have reformatted it. */
#include "base/fake.h"
#include "base/random.h"
#include "base/template.h"
#include "screen/keycodes.h"
#include "vm/wait.h"

enum {
    MAESTRO_KEY_MS = 75,
    REFORMAT_MS = 100, /* a field that holds something else for so long has had its say */
    FEWEST_CODE_BOXES = 3,
    KEYBOARD_POLL_MS = 100,
    MOST_RANDOM_CHARACTERS = 100000,
};

static const char *content_of(const struct rt_node *field) {
    bool is_hint = rt_node_is(field, RT_NODE_SHOWING_HINT) || rt_equal(field->text, field->hint);
    return is_hint ? "" : field->text;
}

/* Whether the last action is known to have put the focus on `field`, or to have kept it there. */
static bool has_fresh_focus(const struct rt_history *history, const struct rt_node *field) {
    const struct rt_node *old = rt_history_before(history, field);
    if (!old)
        return rt_history_is_new(history, field);
    return !rt_node_is(old, RT_NODE_FOCUSED) ||
           (history->action.touched && rt_rect_contains(old->bounds, history->action.point));
}

static bool judge_focus(struct rt_machine *vm, void *context, struct rt_hold *hold) {
    (void)context;
    const struct rt_history *history = &vm->history;
    const struct rt_screen *screen = rt_vm_screen(vm);
    const struct rt_node *field = rt_screen_focused_field(screen);
    bool has_acted = history->action.kind != RT_ACTION_NONE;
    if (field && (!has_acted || (has_fresh_focus(history, field) && !vm->options.maestro_pace))) {
        if (screen->windows[field->window].opening)
            rt_hold_until(vm, hold, RT_RULE_OPENING,
                          RT_MIN(history->at + RT_FRAME_MS, vm->waiting_since + RT_PATIENCE_MS),
                          NULL);
        return true;
    }
    const struct rt_node *touched = rt_scene_find(&history->now, history->action.touched);
    bool is_coming =
        !field || (touched && touched != field && rt_node_is(touched, RT_NODE_EDITABLE));
    rt_ms from = has_acted ? history->action.at : vm->waiting_since;
    if (is_coming && rt_hold_until(vm, hold, RT_RULE_FOCUS, from + vm->options.long_window, NULL))
        return true;
    if (rt_vm_obeys(vm, RT_RULE_FOCUS) && !rt_hold_for_reaction(vm, hold))
        rt_hold_for_shape(vm, hold);
    return true;
}

bool rt_vm_await_focus(struct rt_machine *vm) {
    return vm->device->is_imported ? rt_vm_look(vm) : rt_vm_wait(vm, judge_focus, NULL);
}

/* One burst of text, or of backspaces, and the field that it went into. */
struct burst {
    uint64_t field;
    const char *was;
    const char *text; /* NULL for backspaces */
    size_t erased;
    bool fills_box; /* so the focus is expected to move on */
    bool has_landed;
};

static bool has_landed(const struct burst *burst, const struct rt_node *field) {
    const char *now = content_of(field);
    size_t length = rt_utf8_length(now), before = rt_utf8_length(burst->was);
    if (!burst->text)
        return length <= before - RT_MIN(before, burst->erased);
    size_t typed = rt_utf8_length(burst->text);
    if (rt_node_is(field, RT_NODE_PASSWORD))
        return length == before + typed || (length == typed && length != before);
    return strstr(now, burst->text) && (!rt_equal(now, burst->was) || rt_equal(now, burst->text));
}

/* Whether the field shows a beginning of the text, and has room for more. */
static bool is_catching_up(const struct burst *burst, const struct rt_node *field) {
    const char *now = content_of(field), *added = rt_after(now, burst->was);
    if (field->max_length && rt_utf8_length(now) >= (size_t)field->max_length)
        return false;
    if (!burst->text || !added)
        return rt_equal(now, burst->was);
    if (rt_node_is(field, RT_NODE_PASSWORD))
        return rt_utf8_length(added) < rt_utf8_length(burst->text);
    return rt_starts_with(burst->text, added);
}

static bool judge_burst(struct rt_machine *vm, void *context, struct rt_hold *hold) {
    struct burst *burst = context;
    const struct rt_history *history = &vm->history;
    const struct rt_node *field = rt_scene_find(&history->now, burst->field);
    rt_ms patience = vm->waiting_since + RT_PATIENCE_MS;
    if (!field) { /* the last character may have sent the form */
        burst->has_landed = true;
        if (history->is_blank)
            rt_hold_until(vm, hold, RT_RULE_READ_BACK, patience, NULL);
        return true;
    }
    burst->has_landed = has_landed(burst, field);
    rt_ms due = RT_LONG_AGO;
    if (burst->fills_box && rt_node_is(field, RT_NODE_FOCUSED))
        due = vm->waiting_since + vm->options.long_window;
    else if (!burst->has_landed && is_catching_up(burst, field) &&
             rt_node_is(field, RT_NODE_FOCUSED))
        due = patience;
    else if (!burst->has_landed)
        due = RT_MIN(rt_life_of(history, field)->valued_at + REFORMAT_MS, patience);
    rt_hold_until(vm, hold, RT_RULE_READ_BACK, due, NULL);
    return true;
}

static void warn_of_difference(struct rt_machine *vm, const struct burst *burst, bool is_secret) {
    const struct rt_node *field = rt_scene_find(&vm->history.now, burst->field);
    is_secret = is_secret || rt_node_is(field, RT_NODE_PASSWORD);
    if (is_secret && vm->device->is_tape)
        return; /* a recording keeps not even its length */
    if (is_secret)
        rt_vm_warn(vm, "the field holds %zu characters after %zu were typed",
                   rt_utf8_length(content_of(field)), rt_utf8_length(burst->text));
    else
        rt_vm_warn(vm, "the field reads %s after %s was typed", rt_vm_quoted(vm, content_of(field)),
                   rt_vm_quoted(vm, burst->text));
}

static bool send_text(struct rt_machine *vm, const char *text, const struct rt_node *field,
                      const char *shown) {
    struct rt_gesture gesture = {.kind = RT_GESTURE_TEXT, .text = text};
    if (!vm->options.maestro_pace || vm->device->is_tape)
        return rt_vm_send(vm, &gesture, field, shown);
    gesture.interval = MAESTRO_KEY_MS;
    rt_ms end = rt_vm_now(vm) + MAESTRO_KEY_MS * (rt_ms)rt_utf8_length(text);
    return rt_vm_send(vm, &gesture, field, shown) &&
           rt_vm_sleep(vm, end - rt_vm_now(vm), &vm->profile.gesture);
}

static struct burst burst_into(struct rt_machine *vm, const struct rt_node *field) {
    if (!field || vm->device->is_imported || !rt_vm_obeys(vm, RT_RULE_READ_BACK))
        return (struct burst){0};
    return (struct burst){.field = rt_life_of(&vm->history, field)->key,
                          .was = rt_arena_strdup(&vm->scratch, content_of(field))};
}

static bool read_back(struct rt_machine *vm, struct burst *burst) {
    if (!rt_vm_wait(vm, judge_burst, burst))
        return false;
    /* A field that stalled reacts only from when the text came. */
    const struct rt_node *field = rt_scene_find(&vm->history.now, burst->field);
    if (field && vm->history.reads_since_action > 1)
        vm->history.action.at =
            RT_MAX(vm->history.action.at, rt_life_of(&vm->history, field)->changed_at);
    return true;
}

/* How many characters `field` takes before the focus has to move to another; 0 if there is no
 * telling. Apps move it a moment after the last one, and what is typed meanwhile is lost. */
static size_t room_in(const struct rt_screen *screen, const struct rt_node *field) {
    int others = 0, in_row = 0;
    for (int i = 0; i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        if (!node->listed || !rt_node_is(node, RT_NODE_EDITABLE))
            continue;
        others += node > field;
        in_row +=
            node->bounds.top == field->bounds.top && node->bounds.bottom == field->bounds.bottom;
    }
    size_t length = rt_utf8_length(content_of(field)), limit = (size_t)RT_MAX(field->max_length, 0);
    if (!others)
        return 0;
    if (limit)
        return limit - RT_MIN(length, limit);
    return in_row >= FEWEST_CODE_BOXES && !length;
}

/* `name` is what the text is called from now on if it turns out to be a password. */
static bool type(struct rt_machine *vm, const char *text, const char *name) {
    if (!rt_vm_look(vm))
        return false;
    const struct rt_node *field = rt_screen_focused_field(rt_vm_screen(vm));
    if (field && rt_node_is(field, RT_NODE_PASSWORD) && rt_vm_masked(vm, text) == text)
        rt_mask_add(vm->options.mask, name, text);
    rt_vm_announce(vm);
    if (!field && !rt_vm_check_unlocked(vm)) /* the keys would count as a wrong PIN */
        return false;
    if (!field && *text && !vm->device->is_imported)
        rt_vm_warn(vm, "no text field has the focus, so the text may go nowhere");
    const char *masked = rt_vm_masked(vm, text), *shown = masked == text ? NULL : masked;
    for (bool by_boxes = true; *text;) {
        struct burst burst = burst_into(vm, field);
        size_t room = burst.field && by_boxes ? room_in(rt_vm_screen(vm), field) : 0;
        size_t size = room ? rt_utf8_prefix(text, room) : strlen(text);
        burst.text = rt_arena_copy(&vm->scratch, text, size);
        text += size;
        burst.fills_box = *text != '\0';
        bool has_keys = strpbrk(burst.text, "\n\t") != NULL;
        if (!send_text(vm, burst.text, field, shown))
            return false;
        rt_vm_acted(vm, (struct rt_action){.kind = has_keys ? RT_ACTION_KEY : RT_ACTION_TYPE});
        if (!burst.field || (has_keys && !burst.fills_box))
            continue;
        if (!read_back(vm, &burst))
            return false;
        if (!burst.has_landed)
            warn_of_difference(vm, &burst, shown != NULL);
        field = rt_screen_focused_field(rt_vm_screen(vm));
        by_boxes = field && rt_life_of(&vm->history, field)->key != burst.field;
    }
    return true;
}

bool rt_op_type(struct rt_machine *vm, const int32_t *arg) {
    const char *text = rt_vm_expand(vm, arg[0], "");
    struct rt_pieces pieces = rt_template_parse(&vm->scratch, rt_vm_string(vm, arg[0]));
    bool is_variable = pieces.count == 1 && pieces.items[0].is_expression &&
                       rt_is_variable_name(pieces.items[0].text);
    return text && type(vm, text, is_variable ? pieces.items[0].text : "PASSWORD");
}

static const char *make_up(struct rt_machine *vm, enum rt_random_kind kind, size_t length) {
    static const char *const kinds[] = {[RT_RANDOM_EMAIL] = "internet.emailAddress",
                                        [RT_RANDOM_CITY] = "address.cityName",
                                        [RT_RANDOM_COUNTRY] = "address.country",
                                        [RT_RANDOM_COLOR] = "color.name"};
    if (kind == RT_RANDOM_TEXT)
        return rt_fake_letters(&vm->random, &vm->scratch, length);
    if (kind == RT_RANDOM_NUMBER)
        return rt_fake_digits(&vm->random, &vm->scratch, length);
    if (kind != RT_RANDOM_PERSON)
        return rt_fake(&vm->random, &vm->scratch, kinds[kind]);
    const char *first = rt_fake(&vm->random, &vm->scratch, "name.firstName");
    return rt_arena_printf(&vm->scratch, "%s %s", first,
                           rt_fake(&vm->random, &vm->scratch, "name.lastName"));
}

bool rt_op_type_random(struct rt_machine *vm, const int32_t *arg) {
    if (arg[1] > MOST_RANDOM_CHARACTERS)
        return rt_vm_hard(vm, "%d characters are too many to type; the limit is %d", arg[1],
                          MOST_RANDOM_CHARACTERS);
    return type(vm, make_up(vm, (enum rt_random_kind)arg[0], (size_t)arg[1]), "PASSWORD");
}

bool rt_op_erase(struct rt_machine *vm, const int32_t *arg) {
    if (!arg[0])
        return true;
    if (!rt_vm_look(vm))
        return false;
    const struct rt_node *field = rt_screen_focused_field(rt_vm_screen(vm));
    struct burst burst = burst_into(vm, field);
    /* Backspaces take only what lies before the cursor. */
    burst.erased =
        (size_t)(field && field->selection_end >= 0 ? RT_MIN(arg[0], field->selection_end)
                                                    : arg[0]);
    if (!rt_vm_send(vm, &(struct rt_gesture){.kind = RT_GESTURE_ERASE, .count = arg[0]}, field,
                    NULL))
        return false;
    /* In an empty field it does nothing, so the action before it still is the last. */
    if (burst.field && !*burst.was && !room_in(rt_vm_screen(vm), field))
        return true;
    rt_vm_acted(vm, (struct rt_action){.kind = RT_ACTION_TYPE});
    return !burst.field || read_back(vm, &burst);
}

bool rt_op_copy(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    const struct rt_node *node = vm->lookup.element;
    rt_script_set_copied(vm->script, *node->text   ? node->text
                                     : *node->hint ? node->hint
                                                   : node->description);
    return true;
}

bool rt_op_set_clipboard(struct rt_machine *vm, const int32_t *arg) {
    const char *text = rt_vm_expand(vm, arg[0], "");
    if (text)
        rt_script_set_copied(vm->script, text);
    return text != NULL;
}

bool rt_op_paste(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    const char *text = rt_script_copied(vm->script);
    return !text || type(vm, text, "PASSWORD");
}

/* A keyboard that was up before a touch may be about to close, and Back would then leave the page.
 * One that a newly focused field calls for may be yet to come. */
static bool judge_keyboard(struct rt_machine *vm, void *context, struct rt_hold *hold) {
    (void)context;
    const struct rt_history *history = &vm->history;
    const struct rt_window *keyboard = rt_screen_keyboard(rt_vm_screen(vm));
    bool stays = history->action.kind == RT_ACTION_TYPE ||
                 (history->before.screen && !rt_screen_keyboard(history->before.screen));
    if (!(keyboard && !keyboard->opening && stays) && !rt_hold_for_reaction(vm, hold))
        rt_hold_for_rest(vm, hold);
    return true;
}

bool rt_vm_await_keyboard(struct rt_machine *vm) {
    return rt_vm_wait(vm, judge_keyboard, NULL);
}

static bool keyboard_is_up(struct rt_machine *vm, bool *is_up) {
    struct rt_answer answer = {.on = rt_screen_keyboard(rt_vm_screen(vm)) != NULL};
    bool ok = vm->device->cheap_reads || answer.on ||
              rt_vm_control(vm, &(struct rt_control){.kind = RT_CONTROL_GET_KEYBOARD}, &answer);
    *is_up = answer.on;
    rt_buf_free(&answer.data);
    return ok;
}

static bool judge_keyboard_gone(struct rt_machine *vm, void *context, struct rt_hold *hold) {
    bool *is_up = context;
    if (!keyboard_is_up(vm, is_up))
        return false;
    if (*is_up && rt_hold_for_app(vm, hold, vm->waiting_since + RT_PATIENCE_MS))
        hold->due = RT_MIN(hold->due, vm->history.at + KEYBOARD_POLL_MS);
    return true;
}

/* Its one effect is waited for here, so it starts no reaction window: the next step still answers
 * to the action before it. */
bool rt_op_hide_keyboard(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    bool is_up;
    if (!rt_vm_look(vm) || !keyboard_is_up(vm, &is_up))
        return false;
    if (!is_up)
        return true;
    if (!rt_vm_send(vm, &(struct rt_gesture){.kind = RT_GESTURE_KEY, .key = RT_KEYCODE_BACK}, NULL,
                    NULL) ||
        !rt_vm_wait(vm, judge_keyboard_gone, &is_up))
        return false;
    if (!is_up)
        return true;
    rt_vm_soft(vm, "the keyboard is still up after Back was pressed");
    return rt_hint(&vm->err, "tap on a part of the screen that does nothing, or press Enter");
}
