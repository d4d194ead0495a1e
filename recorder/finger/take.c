/* Which screen each touch was aimed on, and which act it becomes. */
#include "base/text.h"
#include "compiler/format/selector.h"
#include "recorder/chooser.h"
#include "recorder/finger/acts.h"
#include "screen/pattern.h"
#include "screen/touch.h"
#include "tape/gesture.h"

enum {
    KEPT_MS = 5000, /* a touch may be heard of this long after it began */
    MOST_SIGHTINGS = 1024,
    STILL_MS = 300,
    MOVING_MS = 100,     /* a list that was elsewhere this shortly before a touch is in a fling */
    UNTOUCHED_MS = 3000, /* a change this long after a touch is hardly its effect */
};

static void hold(struct rt_screen **slot, struct rt_screen *screen) {
    rt_screen_retain(screen);
    rt_screen_release(*slot);
    *slot = screen;
}

static struct rt_seen_screen *newest(struct rt_take *take) {
    return take->sightings.count > 0 ? &take->sightings.items[take->sightings.count - 1] : NULL;
}

struct rt_act *rt_take_last(struct rt_take *take) {
    return take->acts.count > 0 ? &take->acts.items[take->acts.count - 1] : NULL;
}

static void set_effect(struct rt_take *take, struct rt_screen *screen) {
    struct rt_act *last = rt_take_last(take);
    if (last && !last->is_closed && screen && last->after != screen) {
        hold(&last->after, screen);
        take->changed = true;
    }
}

struct rt_act *rt_take_add(struct rt_take *take, struct rt_act act) {
    set_effect(take, act.before);
    rt_screen_retain(act.before);
    RT_PUSH(&take->arena, take->acts, act);
    take->own_acts += act.kind != RT_ACT_CONTROL;
    take->changed = true;
    return rt_take_last(take);
}

void rt_take_control(struct rt_take *take, struct rt_control control) {
    rt_take_add(take, (struct rt_act){.kind = RT_ACT_CONTROL, .control = control});
}

void rt_take_report(struct rt_take *take, const char *what) {
    const char *line = rt_arena_printf(&take->arena, "# Left out: %s.", what);
    const struct rt_act *last = rt_take_last(take);
    /* One loss can damage a touch in several places. */
    if (!last || !rt_equal(last->line, line) || !strstr(what, "lost"))
        rt_take_add(take, (struct rt_act){.kind = RT_ACT_LINE, .line = line});
}

void rt_take_see(struct rt_take *take, struct rt_reading reading) {
    struct rt_seen_screen *last = newest(take);
    if (last && rt_screen_equal(last->screen, reading.screen)) {
        last->last = reading.began;
        return;
    }
    for (int i = 0; i < reading.screen->node_count; i++)
        if (rt_node_is(&reading.screen->nodes[i], RT_NODE_PASSWORD))
            rt_take_hide_field(take, rt_field_key(&reading.screen->nodes[i]));
    /* Under a finger that never lifts, the screen that it landed on is the one to keep. */
    if (last && take->sightings.count == MOST_SIGHTINGS) {
        rt_screen_release(last->screen);
        take->sightings.count--;
    }
    RT_PUSH(&take->arena, take->sightings,
            (struct rt_seen_screen){rt_screen_retain(reading.screen), reading.began, reading.ended,
                                    reading.began});
}

/* The last screen that cannot show the touch's effect. Android acts on a tap as the finger lifts,
 * so a read that was under way as it landed still counts. */
static const struct rt_seen_screen *aimed_on(struct rt_take *take, const struct rt_touch *touch) {
    const struct rt_seen_screen *seen = newest(take);
    rt_ms effect = RT_MIN(touch->up, touch->down + MOVING_MS);
    while (seen > take->sightings.items && (seen->began > touch->down || seen->ended > effect))
        seen--;
    return seen;
}

static int navigation_key(const struct rt_node *node) {
    static const struct {
        const char *id;
        int key;
    } buttons[] = {
        {"back", RT_KEYCODE_BACK}, {"home", RT_KEYCODE_HOME}, {"recent_apps", RT_KEYCODE_RECENTS}};
    if (!node || (!rt_equal(node->package, "com.android.systemui") &&
                  !strstr(node->package, "launcher"))) /* the launcher draws a tablet's */
        return 0;
    for (size_t i = 0; i < RT_COUNT(buttons); i++)
        if (rt_equal(rt_node_short_id(node), buttons[i].id))
            return buttons[i].key;
    return 0;
}

/* A tap on a list in a fling stops it, and reaches no row. */
static bool stops_a_fling(struct rt_take *take, const struct rt_seen_screen *seen,
                          const struct rt_touch *touch, const struct rt_node *target) {
    const struct rt_act *last = rt_take_last(take);
    if (!target || !target->identity || seen == take->sightings.items || !last ||
        last->gesture.kind != RT_GESTURE_SWIPE || seen[-1].last < touch->down - MOVING_MS)
        return false;
    const struct rt_node *list = target;
    while (list && !rt_node_is(list, RT_NODE_SCROLLABLE))
        list = rt_node_parent(seen->screen, list);
    const struct rt_node *earlier = rt_touch_target(
        seen[-1].screen, rt_touch_point(touch, touch->frames[0].at[0], &take->display));
    return list && earlier && !rt_rect_equal(earlier->bounds, target->bounds);
}

static bool repeats_tap(struct rt_take *take, const struct rt_act *tap, rt_ms down) {
    struct rt_act *last = rt_take_last(take);
    if (!last || last->kind != RT_ACT_GESTURE || last->is_closed ||
        !rt_is_second_tap(&last->gesture, &tap->gesture, down - last->ended, &take->display))
        return false;
    struct rt_gesture single = {.at = last->gesture.at};
    if (!rt_gestures_agree(&single, last->before, &tap->gesture, tap->before))
        return false;
    last->gesture.count = RT_MAX(last->gesture.count, 1) + 1;
    last->ended = tap->ended;
    take->changed = true;
    return true;
}

static void follow_rotation(struct rt_take *take, struct rt_screen *screen) {
    if (screen->rotation == take->rotation || screen->window_count == 0)
        return;
    take->rotation = screen->rotation;
    rt_take_add(take, (struct rt_act){
                          .kind = RT_ACT_CONTROL,
                          .control = {.kind = RT_CONTROL_ORIENTATION, .rotation = screen->rotation},
                          .before = screen});
}

static void add_gesture(struct rt_take *take, const struct rt_seen_screen *seen,
                        const struct rt_touch *touch, struct rt_gesture gesture) {
    struct rt_act act = {
        .kind = RT_ACT_GESTURE, .gesture = gesture, .before = seen->screen, .ended = touch->up};
    rt_typing_end(take, seen);
    follow_rotation(take, seen->screen);
    if (gesture.kind == RT_GESTURE_TAP && !gesture.hold) {
        const struct rt_node *target = rt_touch_target(seen->screen, gesture.at);
        int key = navigation_key(target);
        if (key)
            act.gesture = (struct rt_gesture){.kind = RT_GESTURE_KEY, .key = key};
        else if (stops_a_fling(take, seen, touch, target) || repeats_tap(take, &act, touch->down))
            return;
    }
    rt_take_add(take, act);
}

static void press(struct rt_take *take, const struct rt_seen_screen *seen,
                  const struct rt_touch *touch, int key) {
    bool moves_cursor = take->typing.before && (key == RT_KEYCODE_LEFT || key == RT_KEYCODE_RIGHT);
    if (key == RT_KEY_TYPES || moves_cursor)
        rt_typing_key(take, seen);
    else if (key == RT_KEY_UNKNOWN)
        rt_take_report(take, "a hardware key that retap does not know");
    else
        add_gesture(take, seen, touch, (struct rt_gesture){.kind = RT_GESTURE_KEY, .key = key});
}

/* A quick typist may reach the keyboard before a read has. So while a field may have the focus,
 * the next screen is asked too. A touch that also meets a button is a tap on that, unless the field
 * holds a password, whose keys must never be taken for taps. */
static bool hits_unseen_keyboard(struct rt_take *take, const struct rt_seen_screen *seen,
                                 struct rt_point point) {
    const struct rt_act *last = rt_take_last(take);
    const struct rt_node *field = rt_screen_focused_field(seen->screen);
    if (last && last->kind == RT_ACT_GESTURE && last->gesture.kind == RT_GESTURE_TAP &&
        (!field || last->before == seen->screen))
        field = rt_touch_target(last->before, last->gesture.at);
    if (seen == newest(take) || !field || !rt_node_is(field, RT_NODE_PASSWORD | RT_NODE_EDITABLE))
        return false;
    uint32_t wins =
        RT_NODE_EDITABLE | (rt_node_is(field, RT_NODE_PASSWORD) ? 0 : RT_NODE_CLICKABLE);
    const struct rt_node *target = rt_touch_target(seen->screen, point);
    const struct rt_window *keyboard = rt_screen_keyboard(seen[1].screen);
    return keyboard && rt_rect_contains(keyboard->bounds, point) &&
           !(target && rt_node_is(target, wins));
}

void rt_take_touch(struct rt_take *take, const struct rt_touch *touch) {
    take->touched = touch->up;
    take->has_warned = false;
    if (take->is_paused)
        return;
    const struct rt_seen_screen *seen = aimed_on(take, touch);
    if (touch->is_key) {
        press(take, seen, touch, touch->key);
        return;
    }
    if (seen->screen->width > 0 && seen->screen->height > 0) {
        take->display.width = seen->screen->width;
        take->display.height = seen->screen->height;
        take->display.rotation = seen->screen->rotation;
    }
    struct rt_gesture gesture = {0};
    const char *refusal = touch->fault
                              ? rt_arena_printf(&take->arena, "a touch, since %s", touch->fault)
                              : rt_recognise(touch, &take->display, &gesture);
    if (touch->count > 0 && (refusal || gesture.kind != RT_GESTURE_KEY)) {
        struct rt_point start = rt_touch_point(touch, touch->frames[0].at[0], &take->display);
        int key = RT_KEY_TYPES;
        bool types = rt_typing_hit(seen->screen, start, &key);
        if (types || hits_unseen_keyboard(take, seen, start)) {
            bool is_tap = !refusal && gesture.kind == RT_GESTURE_TAP;
            press(take, types ? seen : seen + 1, touch, is_tap ? key : RT_KEY_TYPES);
            if (!types &&
                take->typing.before == seen[1].screen) /* which may show this key already */
                hold(&take->typing.before, seen->screen);
            return;
        }
    }
    if (refusal) {
        rt_typing_end(take, seen);
        set_effect(take, seen->screen);
        rt_take_report(take, refusal);
    } else {
        add_gesture(take, seen, touch, gesture);
    }
}

/* Whether the page has turned, or a field has been typed in. */
static bool is_driven(const struct rt_screen *before, const struct rt_screen *now) {
    const struct rt_node *was = rt_screen_focused_field(before),
                         *field = rt_screen_focused_field(now);
    if (was && field && !rt_equal(rt_field_text(was), rt_field_text(field)))
        return true;
    struct rt_arena scratch = {0};
    bool has_turned = rt_choose_landmark(&scratch, now, before) != NULL;
    rt_arena_destroy(&scratch);
    return has_turned;
}

static void notice_change(struct rt_take *take, const struct rt_seen_screen *seen) {
    bool is_untouched = !take->touched || seen->began > take->touched + UNTOUCHED_MS;
    if (is_untouched && take->settled && !take->has_warned && !take->is_paused &&
        is_driven(take->settled, seen->screen)) {
        take->has_warned = true;
        take->warn(take->warn_context,
                   "the screen changed with no touch. Input from scrcpy, a mirrored window or adb "
                   "does not pass through the touchscreen, and is not recorded; to record with a "
                   "mouse, use `retap view`");
    }
    hold(&take->settled, seen->screen);
}

void rt_take_rest(struct rt_take *take) {
    const struct rt_seen_screen *seen = newest(take);
    if (!take->settled)
        hold(&take->settled, seen->screen);
    if (seen->last - RT_MAX(seen->began, take->touched) >= STILL_MS && seen->screen->node_count) {
        rt_typing_check(take, seen);
        if (!take->typing.before)
            set_effect(take, seen->screen);
        if (seen->screen != take->settled)
            notice_change(take, seen);
    }
    size_t old = 0;
    struct rt_seen_screen *items = take->sightings.items;
    while (&items[old] < seen && items[old + 1].ended < seen->last - KEPT_MS)
        rt_screen_release(items[old++].screen);
    take->sightings.count -= old;
    memmove(items, items + old, take->sightings.count * sizeof *items);
}

void rt_take_settle(struct rt_take *take) {
    const struct rt_seen_screen *seen = newest(take);
    if (!seen)
        return;
    rt_typing_end(take, seen);
    set_effect(take, seen->screen);
}

static void close_last(struct rt_take *take) {
    if (rt_take_last(take))
        rt_take_last(take)->is_closed = true;
}

static void drop_last(struct rt_take *take) {
    struct rt_act *last = &take->acts.items[--take->acts.count];
    rt_screen_release(last->before);
    rt_screen_release(last->after);
}

void rt_take_pause(struct rt_take *take, bool is_paused) {
    rt_take_settle(take);
    close_last(take);
    take->is_paused = is_paused;
}

bool rt_take_undo(struct rt_take *take) {
    rt_take_settle(take);
    if (take->own_acts == 0)
        return false;
    /* A turn of the display is noted with the gesture that follows it, and goes with it. */
    drop_last(take);
    if (rt_take_last(take) && rt_take_last(take)->control.kind == RT_CONTROL_ORIENTATION)
        drop_last(take);
    take->rotation = 0;
    for (size_t i = 0; i < take->acts.count; i++)
        if (take->acts.items[i].control.kind == RT_CONTROL_ORIENTATION)
            take->rotation = take->acts.items[i].control.rotation;
    close_last(take);
    take->own_acts--;
    take->changed = true;
    return true;
}

static struct rt_strings texts_of(const struct rt_take *take, const struct rt_screen *raw,
                                  struct rt_arena *arena) {
    struct rt_strings texts = {0};
    struct rt_screen *screen = rt_take_scrubbed(take, raw);
    for (int i = 0; screen && i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        const char *label = rt_node_label(node);
        bool is_apps =
            screen->windows[node->window].type == RT_WINDOW_APP || rt_node_is(node, RT_NODE_TOAST);
        if (node->listed && is_apps && *label && !strstr(label, "${") &&
            !rt_take_hides(take, rt_field_key(node)) && !rt_strings_have(texts, label))
            RT_PUSH(arena, texts, rt_arena_strdup(arena, label));
    }
    rt_screen_release(screen);
    return texts;
}

struct rt_strings rt_take_texts(struct rt_take *take, struct rt_arena *arena) {
    rt_take_settle(take);
    const struct rt_act *last = rt_take_last(take);
    struct rt_strings now = texts_of(take, newest(take)->screen, arena), ordered = {0};
    struct rt_strings old = texts_of(take, last ? last->before : NULL, arena);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < now.count; i++)
            if (rt_strings_have(old, now.items[i]) == (pass == 1))
                RT_PUSH(arena, ordered, now.items[i]);
    return ordered;
}

void rt_take_assert(struct rt_take *take, const char *text) {
    struct rt_arena *arena = &take->arena;
    struct rt_selector selector = {.text = rt_pattern_escape(arena, text)};
    rt_take_settle(take);
    rt_take_add(take,
                (struct rt_act){.kind = RT_ACT_LINE,
                                .line = rt_arena_printf(arena, "- assertVisible:%s",
                                                        rt_selector_block(arena, &selector, 4)),
                                .before = newest(take)->screen,
                                .is_closed = true});
}

void rt_take_free(struct rt_take *take) {
    while (take->acts.count > 0)
        drop_last(take);
    for (size_t i = 0; i < take->sightings.count; i++)
        rt_screen_release(take->sightings.items[i].screen);
    rt_screen_release(take->settled);
    rt_screen_release(take->typing.before);
    rt_mask_destroy(&take->mask);
    rt_arena_destroy(&take->arena);
    *take = (struct rt_take){0};
}
