#include <math.h>

#include "base/template.h"
#include "base/text.h"
#include "compiler/lower.h"
#include "screen/selector.h"

enum {
    DEFAULT_DELAY = 100,
    LONGEST_SETTLE = 30000,
    SCROLL_DURATION = 400
};

/* Maestro's swipes across the screen, by the finger's direction. */
static const char *const screen_swipes[][2] = {
    [RT_UP] = {"50%,50%", "50%,10%"},
    [RT_DOWN] = {"50%,20%", "50%,90%"},
    [RT_LEFT] = {"90%,50%", "10%,50%"},
    [RT_RIGHT] = {"10%,50%", "90%,50%"},
};

static int32_t duration(const struct rt_record *keys, const char *key) {
    return RT_MAX(rt_get_number(keys, key), 0);
}

static int32_t timeout_of(struct rt_emitter *e, const struct rt_record *selector, int32_t other) {
    return rt_get(selector, "timeout") ? rt_pool_given(e, selector, "timeout") : other;
}

static void look(struct rt_emitter *e, const struct rt_record *selector, enum rt_need need) {
    rt_emit(e, RT_OP_RESOLVE, rt_pool_selector(e, selector));
    rt_emit(e, RT_OP_WAIT, (int32_t)need);
}

void rt_lower_lookup(struct rt_emitter *e, const struct rt_record *selector, enum rt_budget budget,
                     int32_t timeout, enum rt_need need) {
    rt_emit(e, RT_OP_DEADLINE, (int32_t)budget, timeout_of(e, selector, timeout));
    look(e, selector, need);
}

/* Finds the element that a command acts on. */
static void find(struct rt_emitter *e, const struct rt_command *command,
                 const struct rt_record *selector, enum rt_need need) {
    rt_lower_lookup(e, selector,
                    rt_command_is_optional(command) ? RT_BUDGET_ABSENCE : RT_BUDGET_LOOKUP, RT_NONE,
                    need);
    rt_emit(e, RT_OP_REQUIRE);
}

static void aim_screen(struct rt_emitter *e, const char *point) {
    rt_emit(e, RT_OP_AIM_SCREEN, rt_pool_string(e, point));
}

/* With no element to wait for, the whole screen must rest. */
static void aim_at_rest(struct rt_emitter *e, const char *point) {
    rt_emit(e, RT_OP_SETTLE, RT_QUIET_REST);
    aim_screen(e, point);
}

/* Sets the point from a selector, or from a `point` that stands alone. */
static void aim(struct rt_emitter *e, const struct rt_command *command,
                const struct rt_record *target, enum rt_need need) {
    const char *point = rt_get_text(target, "point");
    if (point && !rt_selector_names_element(rt_record_selector(&e->scratch, target))) {
        aim_at_rest(e, point);
        return;
    }
    find(e, command, target, need);
    /* Maestro does not expand a tap's point within an element. */
    if (point && command->info->lower == rt_lower_tap)
        point = rt_template_escape(&e->scratch, point);
    rt_emit(e, RT_OP_AIM, rt_pool_string(e, point));
}

static void limit_settle(struct rt_emitter *e, const struct rt_record *keys) {
    if (rt_get(keys, "waitToSettleTimeoutMs"))
        rt_emit(e, RT_OP_LIMIT_SETTLE,
                RT_MIN(duration(keys, "waitToSettleTimeoutMs"), LONGEST_SETTLE));
}

static void touch(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *keys = &command->keys;
    int32_t delay = rt_get_number(keys, "delay");
    if (command->info->variant == RT_TAP_LONG)
        rt_emit(e, RT_OP_LONG_PRESS, duration(keys, "duration"));
    else
        rt_emit(e, RT_OP_TAP,
                command->info->variant == RT_TAP_DOUBLE ? 2
                                                        : RT_MAX(rt_get_number(keys, "repeat"), 1),
                delay < 0 ? DEFAULT_DELAY : delay);
}

void rt_lower_tap(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *keys = &command->keys;
    aim(e, command, keys,
        rt_get_number(keys, "waitUntilVisible") ? RT_NEED_UNCOVERED : RT_NEED_TOUCHABLE);
    limit_settle(e, keys);
    touch(e, command);
    if (!rt_get_number(keys, "retryTapIfNoChange"))
        return;
    struct rt_label done = {0};
    rt_emit(e, RT_OP_TEST_CHANGED);
    rt_emit_jump(e, RT_OP_JUMP_IF, &done);
    touch(e, command);
    rt_place(e, &done);
}

static void aim_line(struct rt_emitter *e, const char *start, const char *end) {
    aim_at_rest(e, start);
    rt_emit(e, RT_OP_MARK);
    aim_screen(e, end);
}

void rt_lower_scroll(struct rt_emitter *e, const struct rt_command *command) {
    (void)command;
    aim_line(e, screen_swipes[RT_UP][0], screen_swipes[RT_UP][1]);
    rt_emit(e, RT_OP_SWIPE, SCROLL_DURATION);
}

void rt_lower_swipe(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *keys = &command->keys, *from = rt_get_record(keys, "from");
    int32_t direction = rt_get_number(keys, "direction");
    if (rt_get(keys, "start")) {
        aim_line(e, rt_get_text(keys, "start"), rt_get_text(keys, "end"));
    } else if (from) {
        aim(e, command, from, RT_NEED_TOUCHABLE);
        rt_emit(e, RT_OP_MARK);
        rt_emit(e, RT_OP_AIM_EDGE, direction);
    } else {
        aim_line(e, screen_swipes[direction][0], screen_swipes[direction][1]);
    }
    limit_settle(e, keys);
    rt_emit(e, RT_OP_SWIPE, duration(keys, "duration"));
}

void rt_lower_scroll_until(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *keys = &command->keys, *element = rt_get_record(keys, "element");
    int32_t direction = rt_get_number(keys, "direction");
    int32_t percent = rt_get_number(keys, "visibilityPercentage");
    struct rt_label again = {0}, found = {0};
    rt_emit(e, RT_OP_DEADLINE, RT_BUDGET_SCROLL,
            timeout_of(e, element, rt_pool_given(e, keys, "timeout")));
    rt_emit(e, RT_OP_RESOLVE, rt_pool_selector(e, element));
    limit_settle(e, keys);
    rt_place(e, &again);
    rt_emit(e, RT_OP_SIGHT, direction, RT_CLAMP(percent, 0, 100),
            rt_get_number(keys, "centerElement"));
    rt_emit_jump(e, RT_OP_JUMP_IF, &found);
    rt_emit(e, RT_OP_SCROLL_ON, direction, rt_pool_given(e, keys, "speed"));
    rt_emit_jump(e, RT_OP_JUMP_IF, &again);
    rt_emit(e, RT_OP_REQUIRE);
    rt_place(e, &found);
}

void rt_lower_drag(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *keys = &command->keys;
    aim(e, command, rt_get_record(keys, "from"), RT_NEED_TOUCHABLE);
    rt_emit(e, RT_OP_MARK);
    aim(e, command, rt_get_record(keys, "to"), RT_NEED_STABLE);
    rt_emit(e, RT_OP_DRAG, duration(keys, "hold"), duration(keys, "duration"));
}

void rt_lower_pinch(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *keys = &command->keys, *element = rt_get_record(keys, "element");
    if (element) {
        aim(e, command, element, RT_NEED_TOUCHABLE);
    } else {
        aim_at_rest(e, "50%,50%");
    }
    double scale = 1;
    rt_parse_double(rt_get_text(keys, "scale"), &scale);
    rt_emit(e, RT_OP_PINCH, (int32_t)lround(scale * 100), duration(keys, "duration"));
}

void rt_lower_copy(struct rt_emitter *e, const struct rt_command *command) {
    find(e, command, &command->keys, RT_NEED_STABLE);
    rt_emit(e, RT_OP_COPY);
}

/* An assertion keeps the full budget even if it is optional, as in Maestro. */
void rt_lower_assert(struct rt_emitter *e, const struct rt_command *command) {
    rt_lower_lookup(e, &command->keys, RT_BUDGET_LOOKUP, RT_NONE,
                    (enum rt_need)command->info->variant);
    rt_emit(e, RT_OP_REQUIRE);
}

void rt_lower_wait(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *visible = rt_get_record(&command->keys, "visible");
    const struct rt_record *absent = rt_get_record(&command->keys, "notVisible");
    rt_lower_lookup(e, visible ? visible : absent, RT_BUDGET_LOOKUP,
                    rt_pool_given(e, &command->keys, "timeout"),
                    visible ? RT_NEED_VISIBLE : RT_NEED_ABSENT);
    rt_emit(e, RT_OP_REQUIRE);
    if (visible && absent) {
        look(e, absent, RT_NEED_ABSENT);
        rt_emit(e, RT_OP_REQUIRE);
    }
}

void rt_lower_screenshot(struct rt_emitter *e, const struct rt_command *command) {
    const struct rt_record *keys = &command->keys, *crop = rt_get_record(keys, "cropOn");
    rt_emit(e, RT_OP_SETTLE, RT_QUIET_REST);
    if (crop) {
        find(e, command, crop, RT_NEED_STABLE);
        rt_emit(e, RT_OP_CROP);
    }
    int32_t path = rt_pool_given(e, keys, "path");
    if (command->info->variant == RT_OP_SCREENSHOT)
        rt_emit(e, RT_OP_SCREENSHOT, path);
    else
        rt_emit(e, RT_OP_ASSERT_SCREENSHOT, path, rt_pool_given(e, keys, "thresholdPercentage"));
}
