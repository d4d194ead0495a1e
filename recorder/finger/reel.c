/* A take as a tape, and through rt_save as a flow. The tape has one screen an act, no keys of the
 * keyboard and no pictures, which keeps it small enough to commit. */
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "compiler/format/selector.h"
#include "recorder/chooser.h"
#include "recorder/finger/acts.h"
#include "screen/touch.h"
#include "tape/gesture.h"

#define ACT_MS 100 /* on the tape's clock, between one event and the next */

struct reel {
    struct rt_take *take;
    struct rt_arena *arena;
    struct rt_tape_writer *writer;
    struct rt_mask mask; /* the take's, and the names of passwords */
    struct rt_step_run step;
    rt_ms time;
    const struct rt_screen *shown;
    const struct rt_node *searched; /* the list of the last search, or NULL */
};

struct rt_screen *rt_take_scrubbed(const struct rt_take *take, const struct rt_screen *screen) {
    return rt_scrubbed(screen, &take->mask, take->hidden_fields);
}

static void emit(struct reel *reel, struct rt_event event) {
    struct rt_sink *sink = rt_tape_sink(reel->writer);
    event.began = event.time = reel->time += ACT_MS;
    event.step = &reel->step;
    sink->hear(sink, &event);
}

static void show(struct reel *reel, const struct rt_screen *screen) {
    if (!screen || screen == reel->shown)
        return;
    reel->shown = screen;
    struct rt_screen *scrubbed = rt_take_scrubbed(reel->take, screen);
    emit(reel, (struct rt_event){.kind = RT_EVENT_SCREEN, .screen = scrubbed});
    rt_screen_release(scrubbed);
}

/* The writer takes the screen shown last for the one that the gesture was aimed on. */
static void put_gesture(struct reel *reel, struct rt_gesture gesture, bool is_password) {
    emit(reel, (struct rt_event){.kind = RT_EVENT_GESTURE,
                                 .gesture = {.gesture = &gesture, .secret = is_password}});
}

static void put_input(struct reel *reel, const struct rt_act *input) {
    struct rt_gesture typing = input->gesture;
    if (input->erased)
        put_gesture(reel, (struct rt_gesture){.kind = RT_GESTURE_ERASE, .count = input->erased},
                    false);
    if (input->secret) {
        /* The tape takes `${NAME}` for a variable only if the mask knows the name. */
        typing.text = rt_arena_printf(reel->arena, "${%s}", input->secret);
        rt_mask_add(&reel->mask, input->secret, typing.text);
    }
    typing.text = rt_mask_apply(&reel->mask, reel->arena, typing.text);
    if (*typing.text || input->is_password)
        put_gesture(reel, typing, input->is_password);
}

static void put_act(struct reel *reel, const struct rt_act *act) {
    show(reel, act->before);
    reel->step.number++;
    if (act->kind == RT_ACT_LINE)
        rt_tape_add_check(reel->writer, rt_mask_apply(&reel->mask, reel->arena, act->line), true);
    else if (act->kind == RT_ACT_CONTROL)
        emit(reel, (struct rt_event){.kind = RT_EVENT_CONTROL, .control.request = &act->control});
    else if (act->gesture.kind == RT_GESTURE_TEXT)
        put_input(reel, act);
    else
        put_gesture(reel, act->gesture, false);
    show(reel, act->after);
}

static bool scrolls(const struct rt_act *act) {
    const struct rt_gesture *swipe = &act->gesture;
    return (swipe->kind == RT_GESTURE_SWIPE || (swipe->kind == RT_GESTURE_DRAG && !swipe->hold)) &&
           rt_gesture_heading(swipe) <= RT_HEADING_DOWN &&
           rt_scrolls_middle(act->before, swipe->at);
}

/* The swipe that stands for all of them: the first in the direction that they go as a whole. */
static const struct rt_act *leading_swipe(const struct rt_act *first, const struct rt_act *end) {
    int64_t travel = 0;
    for (const struct rt_act *swipe = first; swipe < end; swipe++)
        travel += swipe->gesture.to.y - swipe->gesture.at.y;
    for (const struct rt_act *swipe = first; swipe < end; swipe++)
        if ((swipe->gesture.to.y < swipe->gesture.at.y) == (travel < 0))
            return swipe;
    return first;
}

static const struct rt_node *list_at(const struct rt_act *tap) {
    const struct rt_node *node = rt_touch_target(tap->before, tap->gesture.at);
    while (node && !rt_node_is(node, RT_NODE_SCROLLABLE))
        node = rt_node_parent(tap->before, node);
    return node;
}

static struct rt_act search_line(struct reel *reel, const struct rt_selector *row,
                                 bool is_upwards) {
    return (struct rt_act){.kind = RT_ACT_LINE,
                           .line = rt_arena_printf(reel->arena,
                                                   "- scrollUntilVisible:\n    element:%s%s",
                                                   rt_selector_block(reel->arena, row, 6),
                                                   is_upwards ? "\n    direction: UP" : "")};
}

/* A search leaves a list elsewhere than the person did. If theirs has since gone back to its top,
 * as when a mistyped filter emptied it, the replay's has not, and must look upwards for the row. */
static void put_return_to_top(struct reel *reel, const struct rt_act *tap) {
    bool is_tap = tap->kind == RT_ACT_GESTURE && tap->gesture.kind == RT_GESTURE_TAP;
    const struct rt_node *list = reel->searched && is_tap ? list_at(tap) : NULL;
    if (!list || !list->identity || list->identity != reel->searched->identity ||
        rt_node_is(list, RT_NODE_SCROLLS_BACKWARD) || !rt_node_is(list, RT_NODE_SCROLLS_FORWARD))
        return;
    struct rt_screen *screen = rt_take_scrubbed(reel->take, tap->before);
    struct rt_chosen chosen = rt_choose(reel->arena, screen, tap->gesture.at);
    rt_screen_release(screen);
    if (chosen.basis > RT_BY_SCOPE)
        return;
    struct rt_act search = search_line(reel, chosen.selector, true);
    search.before = tap->before;
    put_act(reel, &search);
}

/* A person scrolls past a row and back, or scrolls to one that was in sight; a replay only looks
 * for it. So the swipes before a tap are put on the tape as the search that a replay will make.
 * Returns how many acts that stands for, the tap included; 0 if these are no such acts. */
static size_t put_search(struct reel *reel, const struct rt_act *first, const struct rt_act *end) {
    const struct rt_act *tap = first;
    while (tap < end && scrolls(tap))
        tap++;
    if (tap == first || tap == end || tap->kind != RT_ACT_GESTURE ||
        tap->gesture.kind != RT_GESTURE_TAP)
        return 0;
    struct rt_screen *start = rt_take_scrubbed(reel->take, first->before);
    struct rt_screen *goal = rt_take_scrubbed(reel->take, tap->before);
    struct rt_chosen chosen = rt_choose(reel->arena, goal, tap->gesture.at);
    struct rt_nodes was = rt_select(start, chosen.selector, reel->arena);
    struct rt_nodes now = rt_select(goal, chosen.selector, reel->arena);
    struct rt_act search = *leading_swipe(first, tap), touch = *tap;
    search.before = first->before;
    search.after = tap->before;
    bool is_search = chosen.basis <= RT_BY_SCOPE && now.count > 0;
    if (is_search && was.count > 0) {
        /* If it has not moved, the swipes went there and back, or else did something other than
         * scroll, such as refresh the list. */
        bool came_back =
            rt_gesture_heading(&first->gesture) != rt_gesture_heading(&tap[-1].gesture);
        is_search = (came_back || was.items[0]->bounds.top != now.items[0]->bounds.top) &&
                    rt_touch_open_point(start, was.items[0], &touch.gesture.at);
        bool is_upwards = was.items[0]->bounds.top < now.items[0]->bounds.top;
        touch.before = first->before;
        search = search_line(reel, chosen.selector, is_upwards);
    }
    rt_screen_release(start);
    rt_screen_release(goal);
    if (!is_search)
        return 0;
    put_act(reel, &search);
    put_act(reel, &touch);
    reel->searched = list_at(tap);
    return (size_t)(tap - first) + 1;
}

static void put_crash(struct reel *reel, struct rt_crash crash) {
    snprintf(crash.cause, sizeof crash.cause, "%s",
             rt_mask_apply(&reel->mask, reel->arena, reel->take->crash->cause));
    snprintf(crash.trace, sizeof crash.trace, "%s",
             rt_mask_apply(&reel->mask, reel->arena, reel->take->crash->trace));
    emit(reel, (struct rt_event){.kind = RT_EVENT_CRASH, .crash.crash = &crash});
}

static bool write_tape(struct rt_take *take, const char *path, struct rt_arena *arena,
                       struct rt_error *err) {
    struct reel reel = {.take = take, .arena = arena};
    reel.writer = rt_tape_create(path, &(struct rt_tape_options){.mask = &reel.mask}, err);
    if (!reel.writer)
        return false;
    for (size_t i = 0; i < take->mask.secrets.count; i++)
        RT_PUSH(&reel.mask.arena, reel.mask.secrets, take->mask.secrets.items[i]);
    struct rt_device finger = {.name = "finger", .driver = "helper", .cheap_reads = true};
    emit(&reel, (struct rt_event){.kind = RT_EVENT_FLOW_BEGIN, .flow_begin.device = &finger});
    const struct rt_act *end = take->acts.items + take->acts.count;
    for (const struct rt_act *act = take->acts.items; act < end;) {
        size_t count = put_search(&reel, act, end);
        if (count == 0) {
            put_return_to_top(&reel, act);
            put_act(&reel, act);
        }
        act += RT_MAX(count, 1);
    }
    if (take->crash)
        put_crash(&reel, *take->crash);
    bool ok = rt_tape_finish(reel.writer, err);
    rt_mask_destroy(&reel.mask);
    return ok;
}

bool rt_take_write(struct rt_take *take, const char *path, struct rt_arena *arena,
                   struct rt_saved *saved, struct rt_error *err) {
    const char *reference = rt_reference_tape(arena, path);
    const char *draft = rt_draft_path(arena, reference);
    struct rt_tape *tape = write_tape(take, draft, arena, err) ? rt_tape_open(draft, err) : NULL;
    bool ok = tape && rt_save(arena, tape, saved, err);
    rt_tape_close(tape);
    ok = ok && rt_file_write(path, saved->yaml, strlen(saved->yaml), err);
    return rt_draft_finish(draft, ok, reference, err);
}
