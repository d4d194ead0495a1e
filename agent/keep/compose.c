#include "agent/keep/compose.h"

#include "agent/keep/evidence.h"
#include "agent/keep/moves.h"
#include "base/regex.h"
#include "base/text.h"
#include "compiler/format/selector.h"
#include "recorder/chooser.h"
#include "screen/keycodes.h"
#include "screen/pattern.h"

enum {
    SHORTEST_PARAMETER = 3, /* in a selector; a shorter value is as likely to be something else */
};

struct composer {
    struct rt_arena *arena;
    struct rt_tape *tape;
    const struct rt_composition *plan;
    /* The flow's, which is the one that its start stops; NULL if the first will do. */
    const char *app;
    RT_LIST(struct rt_tape_record) records; /* of the copy */
    struct rt_pairs typed;                  /* the parameters that a step types */
};

const char *rt_goal_line(struct rt_arena *arena, const struct rt_mask *mask, const char *goal) {
    struct rt_founds words =
        rt_regex_all(arena, rt_mask_apply(mask, arena, goal), "[^\\p{Z}\\p{C}]+");
    struct rt_buf line = {0};
    for (size_t i = 0; i < words.count; i++)
        rt_buf_printf(&line, "%s%s", i ? " " : "", words.items[i].group[0]);
    return rt_buf_finish(&line, arena);
}

/* Adds a record of retap's own, at the time of the last. */
static void add(struct composer *c, struct rt_tape_record record) {
    record.began = record.time =
        c->records.count > 0 ? c->records.items[c->records.count - 1].time : 0;
    RT_PUSH(c->arena, c->records, record);
}

static void add_check(struct composer *c, const char *text) {
    add(c, (struct rt_tape_record){RT_RECORD_CHECK, .text = text});
}

static void copy(struct composer *c, size_t first, size_t end, bool is_dropped) {
    for (size_t i = first; i < end; i++) /* the clock starts anew at each FLOW_BEGIN */
        if (!is_dropped || c->tape->records.items[i].kind == RT_RECORD_FLOW_BEGIN)
            RT_PUSH(c->arena, c->records, c->tape->records.items[i]);
}

/* The start. */

static const char *package_on(struct composer *c, int64_t number) {
    struct rt_screen *screen = rt_move_screen(c->tape, number);
    const struct rt_window *front = screen ? rt_screen_front(screen) : NULL;
    const char *package = rt_arena_strdup(c->arena, front ? front->package : "");
    rt_screen_release(screen);
    return package;
}

static bool is_app(const char *package) {
    return *package && !rt_is_home(package);
}

static struct rt_tape_record cold_start(struct composer *c, const char *app) {
    struct rt_tape_record start = {RT_RECORD_CONTROL, .status = RT_CONTROL_LAUNCH, .name = app,
                                   .flags =
                                       RT_RECORD_STOP | (c->plan->clears ? RT_RECORD_CLEAR : 0)};
    /* Clearing takes the permissions away, and the recording met no prompt for those it had. */
    if (c->plan->clears)
        RT_PUSH(c->arena, start.pairs, (struct rt_pair){"all", "allow"});
    return start;
}

/* The move that opened the first app, if nothing but the home screen was touched before it. */
static struct rt_move *find_entry(struct composer *c, struct rt_moves moves) {
    for (struct rt_move *move = moves.items; move && move < moves.items + moves.count; move++) {
        if (move->is_dropped)
            continue;
        if (rt_move_is_control(move, RT_CONTROL_LAUNCH) ||
            rt_move_is_control(move, RT_CONTROL_OPEN_LINK))
            return move;
        bool goes_home = rt_move_is_gesture(move, RT_GESTURE_KEY) &&
                         move->record->gesture.key == RT_KEYCODE_HOME;
        if (c->plan->keeps_course || move->record->kind != RT_RECORD_GESTURE ||
            !(goes_home || rt_is_launcher(package_on(c, move->before))))
            return NULL;
        if (is_app(package_on(c, move->after)))
            return move;
    }
    return NULL;
}

/* For an app that no launch opens, but a link, an intent or a notification. */
static void add_stop(struct composer *c, struct rt_moves moves, const struct rt_move *from) {
    for (const struct rt_move *move = from; move && move < moves.items + moves.count; move++) {
        const char *app = move->is_dropped ? "" : package_on(c, move->after);
        if (is_app(app)) {
            c->app = app;
            add(c, (struct rt_tape_record){RT_RECORD_CONTROL, .name = app,
                                           .status = c->plan->clears ? RT_CONTROL_CLEAR
                                                                     : RT_CONTROL_STOP});
            return;
        }
    }
}

/* Turns a launch, or a tap on the home screen that opened `app`, into a cold start. */
static void make_cold(struct composer *c, struct rt_tape_record *start, const char *app) {
    struct rt_tape_record was = *start;
    *start = cold_start(c, was.kind == RT_RECORD_CONTROL ? was.name : app);
    start->flags |= was.flags & RT_RECORD_CLEAR;
    start->pairs = was.flags & RT_RECORD_CLEAR || was.pairs.count > 0 ? was.pairs : start->pairs;
    start->extras = was.extras;
    start->began = was.began;
    start->time = was.time;
    start->step = was.step;
}

/* For a goal that began on `first_screen` without opening an app. */
static void start_where_it_began(struct composer *c, struct rt_moves moves, int64_t first_screen) {
    const char *app = package_on(c, first_screen);
    if (is_app(app)) {
        if (!c->plan->keeps_course)
            add_check(
                c, "# The goal began inside the app, so the flow needs it to open on that page.");
        add(c, cold_start(c, app));
        add(c, (struct rt_tape_record){RT_RECORD_SCREEN, .screen = first_screen});
    } else if (!c->plan->keeps_course) {
        add_stop(c, moves, moves.items);
        add(c, (struct rt_tape_record){RT_RECORD_GESTURE,
                                       .gesture = {RT_GESTURE_KEY, .key = RT_KEYCODE_HOME}});
    }
}

/* Makes the flow independent of what is on the screen when it begins. */
static void add_start(struct composer *c, struct rt_moves moves, int64_t first_screen) {
    struct rt_move *entry = find_entry(c, moves);
    if (!entry) {
        start_where_it_began(c, moves, first_screen);
        return;
    }
    for (struct rt_move *move = moves.items; move < entry; move++)
        move->is_dropped = true;
    if (rt_move_is_control(entry, RT_CONTROL_OPEN_LINK))
        add_stop(c, moves, entry);
    else if (!(entry->record->flags & RT_RECORD_STOP))
        make_cold(c, entry->record, package_on(c, entry->after));
}

/* Parameters. */

static const struct rt_pair *parameter_with(struct rt_pairs parameters, const char *value) {
    for (size_t i = 0; i < parameters.count; i++)
        if (rt_equal(parameters.items[i].value, value))
            return &parameters.items[i];
    return NULL;
}

/* Of two parameters with one value, as "Email" and "Repeat email", each is typed once. */
static void name_typing(struct composer *c, struct rt_tape_record *record, const char *text) {
    const struct rt_pair *chosen = parameter_with(c->plan->parameters, text);
    size_t earlier = 0;
    for (size_t i = 0; i < c->typed.count; i++)
        earlier += rt_equal(c->typed.items[i].value, text);
    for (size_t i = 0, same = 0; i < c->plan->parameters.count; i++)
        if (rt_equal(c->plan->parameters.items[i].value, text) && same++ == earlier)
            chosen = &c->plan->parameters.items[i];
    if (!chosen || record->secrets.count > 0 || (record->flags & RT_RECORD_PASSWORD) ||
        rt_mask_apply(c->plan->mask, c->arena, text) != text)
        return;
    record->name = chosen->name;
    RT_PUSH(c->arena, c->typed, *chosen);
}

static bool is_same_step(const struct rt_move *a, const struct rt_move *b) {
    for (const struct rt_tape_record *record = a->record; record < b->record; record++)
        if (record->kind == RT_RECORD_STEP)
            return false;
    return true;
}

/* A step may type in several gestures. */
static void name_parameters(struct composer *c, struct rt_moves moves) {
    for (size_t first = 0, end; first < moves.count; first = RT_MAX(end, first + 1)) {
        struct rt_buf text = {0};
        for (end = first;
             end < moves.count && rt_move_is_gesture(&moves.items[end], RT_GESTURE_TEXT) &&
             is_same_step(&moves.items[first], &moves.items[end]);
             end++)
            rt_buf_puts(&text, moves.items[end].record->gesture.text);
        if (text.size > 0 && !moves.items[first].is_dropped)
            name_typing(c, moves.items[first].record, text.data);
        rt_buf_free(&text);
    }
}

static const char *replaced(struct rt_arena *arena, const char *text, const char *old,
                            const char *new) {
    struct rt_buf out = {0};
    for (const char *at; (at = strstr(text, old)) != NULL; text = at + strlen(old))
        rt_buf_printf(&out, "%.*s%s", (int)(at - text), text, new);
    rt_buf_puts(&out, text);
    return rt_buf_finish(&out, arena);
}

/* Evidence that repeats what was typed must follow the parameter. */
static const char *with_parameters(void *context, const char *pattern) {
    struct composer *c = context;
    for (size_t i = 0; i < c->typed.count; i++) {
        const struct rt_pair *typed = &c->typed.items[i];
        const char *spelt = rt_pattern_escape(c->arena, typed->value);
        if (rt_utf8_length(typed->value) >= SHORTEST_PARAMETER && !strstr(pattern, "${"))
            pattern = replaced(c->arena, pattern, spelt,
                               rt_arena_printf(c->arena,
                                               rt_equal(spelt, pattern) ? "${%s}" : "\\Q${%s}\\E",
                                               typed->name));
    }
    return pattern;
}

/* So must a selector that is the very text, as when a search's result is tapped. */
static const char *selectors_with_parameters(struct composer *c, const char *yaml) {
    static const char *const keys[] = {"On", "assertVisible", " text", " element"};
    for (size_t i = 0; i < c->typed.count; i++) {
        const struct rt_pair *typed = &c->typed.items[i];
        const char *quoted = rt_quoted(c->arena, typed->value);
        for (size_t key = 0;
             key < RT_COUNT(keys) && rt_utf8_length(typed->value) >= SHORTEST_PARAMETER; key++)
            yaml =
                replaced(c->arena, yaml, rt_arena_printf(c->arena, "%s: %s\n", keys[key], quoted),
                         rt_arena_printf(c->arena, "%s: \"${%s}\"\n", keys[key], typed->name));
    }
    return yaml;
}

/* The evidence. */

/* The first screen that is of the same page as `last`; the caller releases it. */
static struct rt_screen *find_arrival(struct composer *c, struct rt_moves moves,
                                      const struct rt_screen *last) {
    for (size_t i = 0; i < moves.count; i++) {
        struct rt_screen *screen = rt_move_screen(c->tape, moves.items[i].before);
        if (screen && !rt_choose_landmark(c->arena, last, screen) &&
            !rt_choose_landmark(c->arena, screen, last))
            return screen;
        rt_screen_release(screen);
    }
    return NULL;
}

static void add_evidence(struct composer *c, const struct rt_leg *leg, struct rt_moves moves,
                         int64_t first_screen, const struct rt_move *closing) {
    struct rt_screen *previous = closing && closing->record->kind == RT_RECORD_GESTURE
                                     ? rt_move_screen(c->tape, closing->before)
                                     : NULL;
    struct rt_screen *last = rt_move_screen(c->tape, rt_screen_until(c->tape, leg->end));
    struct rt_screen *first = rt_move_screen(c->tape, first_screen);
    struct rt_screen *arrival = last ? find_arrival(c, moves, last) : NULL;
    const char *goal = leg->goal;
    for (size_t i = 0; i < c->typed.count; i++)
        goal = rt_arena_printf(c->arena, "%s %s", goal, c->typed.items[i].value);
    struct rt_evidence evidence = {0};
    if (last)
        evidence = rt_choose_evidence(
            c->arena, &(struct rt_ending){goal, leg->claimed, last, first, arrival, previous});
    if (evidence.selectors.count == 0 || (!evidence.is_new && !c->plan->is_part))
        add_check(c, evidence.selectors.count > 0
                         ? "# Weak evidence: the goal began on a screen that showed this too."
                         : "# No evidence: the last screen has no lasting text to assert.");
    if (evidence.selectors.count == 0 && !closing) /* a flow must have a step */
        add_check(c, "- waitForAnimationToEnd");
    for (size_t i = 0; i < evidence.selectors.count; i++) {
        struct rt_selector selector = *evidence.selectors.items[i];
        selector.text = selector.text ? with_parameters(c, selector.text) : NULL;
        add_check(c, rt_arena_printf(c->arena, "- assertVisible:%s",
                                     rt_selector_block(c->arena, &selector, 4)));
    }
    rt_screen_release(previous);
    rt_screen_release(arrival);
    rt_screen_release(first);
    rt_screen_release(last);
}

/* The whole. */

static void add_leg(struct composer *c, const struct rt_leg *leg) {
    struct rt_moves moves = rt_moves_of(c->tape, leg->first, leg->end);
    size_t prelude = moves.count > 0 ? moves.items[0].first : leg->end;
    int64_t first_screen = rt_screen_until(c->tape, prelude);
    if (!c->plan->keeps_course)
        rt_drop_dead_ends(c->tape, moves);
    copy(c, leg->first, prelude, false);
    if (!c->plan->is_part)
        add_check(c, rt_arena_printf(c->arena, RT_GOAL_COMMENT "%s", leg->goal));
    if (!c->plan->is_part && leg == c->plan->legs.items)
        add_start(c, moves, first_screen);
    name_parameters(c, moves);
    struct rt_move *opening = NULL, *closing = NULL;
    for (struct rt_move *move = moves.items; move && move < moves.items + moves.count; move++) {
        opening = opening || move->is_dropped ? opening : move;
        closing = move->is_dropped ? closing : move;
    }
    if (closing && c->plan->is_open)
        closing->record->flags |= RT_RECORD_UNASSERTED;
    for (size_t i = 0; i < moves.count; i++)
        copy(c, moves.items[i].first, moves.items[i].end, moves.items[i].is_dropped);
    /* What the app shows on opening proves nothing, unless opening it was all there was to do. */
    if (opening != closing && rt_move_is_control(opening, RT_CONTROL_LAUNCH))
        first_screen = opening->after;
    if (!c->plan->is_open)
        add_evidence(c, leg, moves, first_screen, closing);
}

static bool write_copy(struct composer *c, const char *path, struct rt_error *err) {
    struct rt_tape_writer *writer =
        rt_tape_create(path, &(struct rt_tape_options){.mask = c->plan->mask}, err);
    bool ok = writer != NULL;
    for (size_t i = 0; ok && i < c->records.count; i++)
        ok = rt_tape_copy(writer, c->tape, c->records.items[i], err);
    return rt_tape_finish(writer, ok ? err : NULL) && ok;
}

bool rt_compose(struct rt_arena *arena, struct rt_tape *session, const struct rt_composition *plan,
                const char *path, struct rt_saved *saved, struct rt_error *err) {
    struct composer c = {arena, session, plan, plan->app};
    for (size_t i = 0; i < plan->legs.count; i++)
        add_leg(&c, &plan->legs.items[i]);
    struct rt_tape *tape = write_copy(&c, path, err) ? rt_tape_open(path, err) : NULL;
    *saved = (struct rt_saved){.yaml = ""};
    bool ok = tape && (!rt_has_steps(tape) || (c.app ? rt_save_part(arena, tape, c.app, saved, err)
                                                     : rt_save_goal(arena, tape, saved, err)));
    rt_tape_close(tape);
    if (ok)
        saved->yaml = selectors_with_parameters(&c, saved->yaml);
    return ok;
}
