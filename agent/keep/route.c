#include "agent/keep/route.h"

#include "base/regex.h"
#include "base/template.h"
#include "base/text.h"
#include "recorder/save.h"
#include "screen/keycodes.h"
#include "screen/touch.h"

static const struct {
    const char *command;
    enum rt_stop_kind kind;
} kinds[] = {
    {"tapOn", RT_STOP_TAP},        {"doubleTapOn", RT_STOP_TAP},
    {"longPressOn", RT_STOP_TAP},  {"inputText", RT_STOP_TYPING},
    {"pasteText", RT_STOP_TYPING}, {"extendedWaitUntil", RT_STOP_CHECK},
    {"scroll", RT_STOP_AID},       {"scrollUntilVisible", RT_STOP_AID},
    {"swipe", RT_STOP_AID},        {"eraseText", RT_STOP_AID},
    {"hideKeyboard", RT_STOP_AID}, {"waitForAnimationToEnd", RT_STOP_AID},
};

static enum rt_stop_kind kind_of(const struct rt_command *command) {
    for (size_t i = 0; i < RT_COUNT(kinds); i++)
        if (rt_equal(kinds[i].command, command->info->name))
            return kinds[i].kind;
    if (rt_equal(command->info->name, "pressKey") &&
        rt_get_number(&command->keys, "key") == RT_KEYCODE_MOVE_END)
        return RT_STOP_AID;
    return rt_starts_with(command->info->name, "assert") ? RT_STOP_CHECK : RT_STOP_ACTION;
}

struct expansion {
    struct rt_arena *arena;
    struct rt_pairs env;
};

/* NULL for an expression that is more than a known variable. */
static const char *expanded(void *context, const char *text) {
    struct expansion *e = context;
    struct rt_pieces pieces = rt_template_parse(e->arena, text);
    const char *whole = "";
    for (size_t i = 0; whole && i < pieces.count; i++) {
        const char *piece = pieces.items[i].text;
        const char *value = pieces.items[i].is_expression ? rt_pairs_get(e->env, piece) : piece;
        whole = value ? rt_arena_printf(e->arena, "%s%s", whole, value) : NULL;
    }
    return whole;
}

static const struct rt_selector *selector_of(struct expansion *e,
                                             const struct rt_command *command) {
    const char *name = command->info->name;
    const struct rt_record *keys =
        kind_of(command) == RT_STOP_TAP || rt_equal(name, "assertVisible") ? &command->keys
        : rt_equal(name, "extendedWaitUntil") ? rt_get_record(&command->keys, "visible")
                                              : NULL;
    const struct rt_selector *selector = keys ? rt_record_selector(e->arena, keys) : NULL;
    return selector && rt_selector_names_element(selector)
               ? rt_selector_map(e->arena, selector, expanded, e)
               : NULL;
}

static bool is_aside(const char *line) {
    line += strspn(line, " \t");
    return !*line || *line == '#';
}

struct rt_route rt_route_of(struct rt_arena *arena, const struct rt_unit *flow,
                            struct rt_pairs env) {
    struct rt_strings lines = rt_split(arena, flow->input.text, '\n');
    struct rt_command_list commands = flow->flow.body;
    struct rt_route route = {0};
    for (size_t i = 0; i < commands.count; i++) {
        const struct rt_command *command = &commands.items[i];
        struct rt_stop stop = {kind_of(command), rt_command_words(arena, command, &flow->flow),
                               selector_of(&(struct expansion){arena, env}, command),
                               .span = command->span};
        stop.first_line = RT_MIN(command->span.line - 1, lines.count);
        stop.end_line =
            i + 1 < commands.count ? RT_MIN(command[1].span.line - 1, lines.count) : lines.count;
        while (stop.end_line > stop.first_line && is_aside(lines.items[stop.end_line - 1]))
            stop.end_line--;
        for (size_t line = stop.first_line;
             line-- > 0 && is_aside(lines.items[line]) && !stop.goal;)
            stop.goal = rt_after(rt_trimmed(arena, lines.items[line]), RT_GOAL_COMMENT);
        RT_PUSH(arena, route, stop);
    }
    return route;
}

size_t rt_route_goal_end(struct rt_route route, size_t index) {
    do
        index++;
    while (index < route.count && !route.items[index].goal);
    return index;
}

struct rt_stretch rt_route_evidence(struct rt_route route, size_t index) {
    size_t goal_end = rt_route_goal_end(route, index), end = goal_end;
    while (end > index && (route.items[end - 1].kind == RT_STOP_ACTION ||
                           route.items[end - 1].kind == RT_STOP_AID))
        end--;
    size_t first = end;
    while (first > index && route.items[first - 1].kind == RT_STOP_CHECK)
        first--;
    return first < end ? (struct rt_stretch){first, end} : (struct rt_stretch){goal_end, goal_end};
}

/* Rejoining. */

struct tally {
    int actions, typings;
    int dismissals; /* taps that closed a dialog, which the flow may or may not have met */
};

static bool is_dialog(const struct rt_screen *screen) {
    const struct rt_window *front = screen ? rt_screen_front(screen) : NULL;
    return front && rt_rect_area(front->bounds) * 4 < rt_rect_area(rt_screen_bounds(screen)) * 3;
}

static void count_move(struct rt_tape *tape, const struct rt_move *move, struct tally *tally) {
    struct rt_screen *before = rt_move_screen(tape, move->before);
    int key = rt_move_is_gesture(move, RT_GESTURE_KEY) ? move->record->gesture.key : 0;
    bool is_aid = key == RT_KEYCODE_MOVE_END ||
                  (key == RT_KEYCODE_BACK && before && rt_screen_keyboard(before));
    if (rt_move_is_gesture(move, RT_GESTURE_TAP) || (key && !is_aid))
        ++*(is_dialog(before) ? &tally->dismissals : &tally->actions);
    else
        tally->actions +=
            move->record->kind == RT_RECORD_CONTROL || move->record->kind == RT_RECORD_SHELL;
    rt_screen_release(before);
}

static struct tally tally_of(const struct rt_detour *detour) {
    struct tally tally = {0};
    bool was_typing = false;
    for (size_t i = 0; i < detour->moves.count; i++) {
        const struct rt_move *move = &detour->moves.items[i];
        bool is_typing = rt_move_is_gesture(move, RT_GESTURE_TEXT);
        if (!move->is_dropped)
            count_move(detour->tape, move, &tally);
        tally.typings += is_typing && !was_typing;
        was_typing = is_typing;
    }
    return tally;
}

static const struct rt_node *winner(struct rt_arena *arena, const struct rt_screen *screen,
                                    const struct rt_selector *selector) {
    struct rt_nodes found = screen ? rt_select(screen, selector, arena) : (struct rt_nodes){0};
    return found.count > 0 ? found.items[0] : NULL;
}

/* To tap it again would add a second lamp. */
static bool has_tapped(struct rt_arena *arena, const struct rt_detour *detour,
                       const struct rt_selector *selector) {
    bool tapped = false;
    for (size_t i = 0; i < detour->moves.count && !tapped; i++) {
        const struct rt_move *move = &detour->moves.items[i];
        struct rt_screen *screen = rt_move_is_gesture(move, RT_GESTURE_TAP) && !move->is_dropped
                                       ? rt_move_screen(detour->tape, move->before)
                                       : NULL;
        const struct rt_node *node = winner(arena, screen, selector);
        tapped = node && rt_touch_target(screen, rt_rect_center(node->bounds)) ==
                             rt_touch_target(screen, move->record->gesture.at);
        rt_screen_release(screen);
    }
    return tapped;
}

/* That a step's element is there proves little: it may have been there all along. So the model must
 * also have acted as often as the steps that are skipped would have. Only a page that has newly
 * come may make up for a step, since the app may have lost one. */
static bool can_run(struct rt_arena *arena, const struct rt_stop *stop,
                    const struct rt_detour *detour, struct tally done, struct tally skipped) {
    if (!stop->selector)
        return done.actions + done.typings > 0 && skipped.actions == done.actions &&
               skipped.typings == done.typings && stop->kind != RT_STOP_CHECK &&
               (stop->kind != RT_STOP_TYPING || rt_screen_focused_field(detour->now));
    if (!winner(arena, detour->now, stop->selector) || skipped.typings > done.typings)
        return false;
    if (stop->kind == RT_STOP_TAP)
        return skipped.actions <= done.actions && !has_tapped(arena, detour, stop->selector);
    int acted = done.actions + done.dismissals;
    bool has_come = acted > 0 && !winner(arena, detour->then, stop->selector);
    return skipped.actions <= (has_come ? acted + 1 : done.actions);
}

bool rt_route_rejoin(struct rt_route route, const struct rt_detour *detour, size_t *index) {
    struct rt_arena arena = {0};
    struct tally done = tally_of(detour), skipped = {0};
    struct rt_stretch evidence = rt_route_evidence(route, detour->failed);
    size_t end = RT_MIN(evidence.first + 1, evidence.end), next = detour->failed;
    for (; next < end && !can_run(&arena, &route.items[next], detour, done, skipped); next++) {
        enum rt_stop_kind kind = route.items[next].kind;
        skipped.actions += kind == RT_STOP_ACTION || kind == RT_STOP_TAP;
        skipped.typings += kind == RT_STOP_TYPING;
    }
    rt_arena_destroy(&arena);
    *index = next;
    return next < end;
}
