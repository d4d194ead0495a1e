/* Which records of a tape become steps, and where assertions go. */
#include "recorder/save.h"

#include "base/file.h"
#include "base/text.h"
#include "compiler/compiler.h"
#include "compiler/format/selector.h"
#include "recorder/steps.h"
#include "tape/gesture.h"

/* An action or a check, and what was seen before the next. */
struct move {
    const struct rt_tape_record *record;
    size_t run;    /* moves of one step of one flow have the same */
    int64_t after; /* the last screen read since, or 0 */
    const struct rt_tape_record *crash;
};

struct saving {
    struct rt_draft draft;
    struct rt_tape *tape;
    RT_LIST(struct move) moves;
    int64_t first_screen;
    bool is_goal;
    struct rt_error fault;
};

static bool is_check(const struct move *move) {
    return move->record->kind == RT_RECORD_CHECK;
}

static bool is_gesture(const struct move *move, enum rt_gesture_kind kind) {
    return move->record->kind == RT_RECORD_GESTURE && move->record->gesture.kind == kind;
}

static bool is_control(const struct move *move, enum rt_control_kind kind) {
    return move->record->kind == RT_RECORD_CONTROL && move->record->status == (int)kind;
}

static bool is_opening(const struct move *move) {
    return is_control(move, RT_CONTROL_LAUNCH) || is_control(move, RT_CONTROL_OPEN_LINK);
}

static bool is_swipe(const struct move *move) {
    return is_gesture(move, RT_GESTURE_SWIPE) ||
           (is_gesture(move, RT_GESTURE_DRAG) && move->record->gesture.hold < RT_LONG_PRESS_MS);
}

static bool is_move(const struct rt_tape_record *record) {
    if (record->kind != RT_RECORD_CONTROL)
        return record->kind == RT_RECORD_GESTURE || record->kind == RT_RECORD_SHELL ||
               record->kind == RT_RECORD_CHECK;
    enum rt_control_kind kind = (enum rt_control_kind)record->status;
    return record->code == RT_OK && !rt_control_is_question(kind) && kind != RT_CONTROL_DEVTOOLS &&
           kind != RT_CONTROL_START_RECORDING && kind != RT_CONTROL_STOP_RECORDING;
}

bool rt_has_steps(const struct rt_tape *tape) {
    for (size_t i = 0; i < tape->records.count; i++)
        if (is_move(&tape->records.items[i]))
            return true;
    return false;
}

/* A command whose exit status ended its verb was a failed try. */
static bool is_failed_try(const struct rt_tape *tape, size_t index) {
    const struct rt_tape_record *records = tape->records.items;
    if (records[index].kind != RT_RECORD_SHELL || records[index].status == 0)
        return false;
    while (++index < tape->records.count && !is_move(&records[index]))
        if (records[index].kind == RT_RECORD_FLOW_END)
            return records[index].status != RT_FAILURE_NONE &&
                   records[index].status != RT_FAILURE_CRASH;
    return false;
}

/* A check that failed was a wrong guess if the session went on, and is the bug if it ended there.
 * Nothing after a crash but its checks is kept, since on a fixed build none of it would happen. */
static void gather(struct saving *s) {
    size_t run = 0;
    int step = 0;
    bool crashed = false;
    for (size_t i = 0; i < s->tape->records.count; i++) {
        const struct rt_tape_record *record = &s->tape->records.items[i];
        struct move *last = s->moves.count > 0 ? &s->moves.items[s->moves.count - 1] : NULL;
        run += record->kind == RT_RECORD_FLOW_BEGIN || record->step != step;
        step = record->step;
        if (record->kind == RT_RECORD_SCREEN && !crashed)
            *(last ? &last->after : &s->first_screen) = record->screen;
        if (record->kind == RT_RECORD_CRASH && last && !crashed &&
            !(record->flags & RT_RECORD_EXPECTED)) {
            last->crash = record;
            s->draft.saved.crash = rt_arena_strdup(s->draft.arena, record->text);
            crashed = true;
        }
        if (!is_move(record) || is_failed_try(s->tape, i))
            continue;
        if (crashed && (record->kind != RT_RECORD_CHECK || !(record->flags & RT_RECORD_FAILED)))
            break;
        struct move move = {record, run};
        if (last && is_check(last) && (last->record->flags & RT_RECORD_FAILED) && !last->crash) {
            int64_t *after = s->moves.count > 1 ? &last[-1].after : &s->first_screen;
            *after = last->after ? last->after : *after;
            s->moves.count--;
        }
        RT_PUSH(s->draft.arena, s->moves, move);
    }
}

/* NULL for 0. The caller releases it. */
static struct rt_screen *load(struct saving *s, int64_t number) {
    return number ? rt_tape_screen(s->tape, number, &s->fault) : NULL;
}

static int64_t screen_before(const struct saving *s, size_t index) {
    while (index-- > 0)
        if (s->moves.items[index].after)
            return s->moves.items[index].after;
    return s->first_screen;
}

bool rt_is_launcher(const char *package) {
    return strstr(package, "launcher") || rt_ends_with(package, ".home");
}

bool rt_is_home(const char *package) {
    return rt_is_launcher(package) || rt_equal(package, "com.android.systemui") ||
           rt_equal(package, "android") || strstr(package, "permissioncontroller");
}

/* The app that was launched first, else the first one seen that is not the home screen. */
static const char *find_app(struct saving *s) {
    for (size_t i = 0; i < s->moves.count; i++)
        if (is_control(&s->moves.items[i], RT_CONTROL_LAUNCH))
            return s->moves.items[i].record->name;
    const char *app = NULL;
    for (size_t i = 0; i <= s->moves.count && (!app || rt_is_home(app)); i++) {
        struct rt_screen *screen = load(s, screen_before(s, i));
        const struct rt_window *front = screen ? rt_screen_front(screen) : NULL;
        if (front && *front->package && (!app || !rt_is_home(front->package)))
            app = rt_arena_strdup(s->draft.arena, front->package);
        rt_screen_release(screen);
    }
    return app ? app : "android";
}

/* Whether the session brings the app up itself, before it touches anything. */
static bool opens_app(const struct saving *s) {
    for (size_t i = 0; i < s->moves.count && s->moves.items[i].record->kind != RT_RECORD_GESTURE;
         i++)
        if (is_opening(&s->moves.items[i]))
            return true;
    return false;
}

bool rt_scrolls_middle(const struct rt_screen *screen, struct rt_point start) {
    const struct rt_node *list = NULL;
    for (int i = 0; i < screen->node_count; i++)
        if (rt_node_is(&screen->nodes[i], RT_NODE_SCROLLABLE) &&
            rt_rect_contains(screen->nodes[i].bounds, start))
            list = &screen->nodes[i];
    return list && rt_rect_contains(list->bounds, rt_rect_center(rt_screen_bounds(screen)));
}

/* Whether each of the swipes was needed to bring the element into sight. */
static bool is_search(struct saving *s, const struct move *first, const struct move *tap,
                      const struct rt_selector *element) {
    bool needed = true;
    for (const struct rt_tape_record *record = first->record; needed && record <= tap[-1].record;
         record++) {
        if (record->kind != RT_RECORD_GESTURE && record->kind != RT_RECORD_SCREEN)
            continue;
        struct rt_screen *screen = load(s, record->screen);
        needed =
            screen && rt_select(screen, element, s->draft.arena).count == 0 &&
            (record->kind == RT_RECORD_SCREEN || rt_scrolls_middle(screen, record->gesture.at));
        rt_screen_release(screen);
    }
    return needed;
}

/* What the move taps, if that is well named; else NULL. */
static const struct rt_selector *tapped_element(struct saving *s, const struct move *tap) {
    struct rt_screen *screen =
        is_gesture(tap, RT_GESTURE_TAP) ? load(s, tap->record->screen) : NULL;
    if (!screen)
        return NULL;
    struct rt_chosen chosen = rt_choose(s->draft.arena, screen, tap->record->gesture.at);
    rt_screen_release(screen);
    return chosen.basis > RT_BY_SCOPE ? NULL : chosen.selector;
}

/* What the move asserts to be visible, or NULL. */
static const struct rt_selector *asserted_element(struct saving *s, const struct move *check) {
    const char *keys = is_check(check) && !(check->record->flags & RT_RECORD_FAILED)
                           ? rt_after(check->record->text, "- assertVisible:")
                           : NULL;
    struct rt_target target = {0};
    return keys && rt_parse_target(keys, s->draft.arena, &target, NULL) ? target.selector : NULL;
}

/* Writes the swipes from `index` on as one search for what is tapped next, and counts them. A goal
 * may also be to find something further down. */
static size_t draft_search(struct saving *s, size_t index) {
    static const char *const against_finger[] = {"DOWN", "UP", "RIGHT", "LEFT"};
    const struct move *first = &s->moves.items[index], *tap = first;
    const struct move *end = s->moves.items + s->moves.count;
    enum rt_heading heading = rt_gesture_heading(&first->record->gesture);
    while (tap < end && is_swipe(tap) && rt_gesture_heading(&tap->record->gesture) == heading)
        tap++;
    const struct rt_selector *element = tap < end ? tapped_element(s, tap) : NULL;
    if (!element && tap < end && s->is_goal && heading == RT_HEADING_UP)
        element = asserted_element(s, tap);
    if (!element || !is_search(s, first, tap, element))
        return 0;
    rt_draft_step(&s->draft, "scrollUntilVisible:\n    element:%s",
                  rt_selector_block(s->draft.arena, element, 6));
    if (heading != RT_HEADING_UP)
        rt_buf_printf(&s->draft.body, "    direction: %s\n", against_finger[heading]);
    return (size_t)(tap - first);
}

/* How many moves from `index` on are of one kind and from one step. */
static size_t count_alike(const struct saving *s, size_t index) {
    const struct move *first = &s->moves.items[index];
    size_t count = 1;
    while (index + count < s->moves.count && first[count].run == first->run &&
           first[count].record->kind == first->record->kind &&
           first[count].record->gesture.kind == first->record->gesture.kind)
        count++;
    return count;
}

/* A step may type in several gestures. If its text is secret, each of them stands for all of it. */
static const char *typed_text(struct saving *s, const struct move *first, size_t count) {
    struct rt_buf text = {0};
    for (size_t i = 0; i < (first->record->secrets.count > 0 ? 1 : count); i++)
        rt_buf_puts(&text, first[i].record->gesture.text);
    return rt_buf_finish(&text, s->draft.arena);
}

static void draft_check(struct saving *s, const struct rt_tape_record *check) {
    if (check->flags & RT_RECORD_FAILED)
        rt_draft_note(&s->draft, "This check failed in the recording.");
    rt_draft_secrets(&s->draft, check);
    const char *step = rt_trimmed(s->draft.arena, check->text);
    if (rt_starts_with(step, RT_GOAL_COMMENT))
        rt_draft_comment(&s->draft, step + 2);
    else if (rt_starts_with(step, "# "))
        rt_draft_note(&s->draft, "%s", step + 2);
    else
        rt_draft_step(&s->draft, "%s", rt_starts_with(step, "- ") ? step + 2 : step);
}

/* Writes the step that starts with this move, and says how many moves it stands for. */
static size_t draft_move(struct saving *s, size_t index) {
    const struct move *move = &s->moves.items[index];
    const struct rt_tape_record *record = move->record;
    size_t count = is_swipe(move) ? draft_search(s, index) : 0;
    if (count > 0)
        return count;
    count = 1;
    struct rt_screen *screen = load(s, record->screen);
    if (record->kind == RT_RECORD_CHECK) {
        draft_check(s, record);
    } else if (record->kind == RT_RECORD_SHELL) {
        rt_draft_shell(&s->draft, record);
    } else if (record->kind == RT_RECORD_CONTROL) {
        count = count_alike(s, index);
        const struct rt_tape_record **controls =
            RT_NEW_ARRAY(s->draft.arena, const struct rt_tape_record *, count);
        for (size_t i = 0; i < count; i++)
            controls[i] = move[i].record;
        rt_draft_controls(&s->draft, controls, count);
    } else if (record->gesture.kind == RT_GESTURE_TEXT) {
        count = count_alike(s, index);
        rt_draft_typing(&s->draft, record, typed_text(s, move, count), screen);
    } else {
        rt_draft_gesture(&s->draft, &record->gesture, screen);
    }
    rt_screen_release(screen);
    return count;
}

/* A page that a check follows gets no assertion: the check says more, and if it failed, the page
 * may be the wrong one. */
static void draft_assertion(struct saving *s, size_t first, size_t last) {
    const struct move *move = &s->moves.items[last];
    bool is_launch = is_control(move, RT_CONTROL_LAUNCH);
    bool may_turn_page = is_opening(move) || is_gesture(move, RT_GESTURE_TAP) ||
                         is_gesture(move, RT_GESTURE_KEY) ||
                         strchr(move->record->gesture.text, '\n');
    if (!may_turn_page || move->crash || (move->record->flags & RT_RECORD_UNASSERTED) ||
        (last + 1 < s->moves.count && is_check(move + 1)))
        return;
    struct rt_screen *after = load(s, move->after);
    struct rt_screen *before = after && !is_launch ? load(s, screen_before(s, first)) : NULL;
    const struct rt_window *front = after ? rt_screen_front(after) : NULL;
    bool is_page =
        front && (is_launch ? rt_equal(front->package, move->record->name)
                            : !rt_is_home(front->package) || strstr(front->package, "permission"));
    const struct rt_selector *landmark =
        is_page ? rt_choose_landmark(s->draft.arena, after, before) : NULL;
    if (landmark)
        rt_draft_step(&s->draft, "assertVisible:%s",
                      rt_selector_block(s->draft.arena, landmark, 4));
    rt_screen_release(before);
    rt_screen_release(after);
}

/* The steps that have no part yet come from these moves. */
static void add_parts(struct saving *s, size_t first, size_t last, bool is_landmark) {
    const struct rt_tape_record *records = s->tape->records.items;
    struct rt_saved_part part = {.first = (size_t)(s->moves.items[first].record - records),
                                 .end = last + 1 < s->moves.count
                                            ? (size_t)(s->moves.items[last + 1].record - records)
                                            : s->tape->records.count,
                                 .is_landmark = is_landmark};
    while (s->draft.saved.parts.count < (size_t)s->draft.saved.steps)
        RT_PUSH(s->draft.arena, s->draft.saved.parts, part);
}

static void cut_parts(struct rt_draft *draft) {
    for (size_t i = 0, count = draft->saved.parts.count; i < count; i++) {
        size_t start = draft->starts.items[i];
        size_t end = i + 1 < count ? draft->starts.items[i + 1] : draft->body.size;
        draft->saved.parts.items[i].yaml =
            rt_arena_copy(draft->arena, draft->body.data + start, end - start);
    }
}

static void draft_moves(struct saving *s) {
    for (size_t index = 0; index < s->moves.count && s->fault.code == RT_OK;) {
        size_t last = index + draft_move(s, index) - 1;
        for (size_t i = index; i <= last; i++)
            if (s->moves.items[i].crash)
                rt_draft_note(
                    &s->draft,
                    "The app %s here in the recording, and later actions are left out: %s",
                    rt_crash_words(s->moves.items[i].crash->status), s->moves.items[i].crash->text);
        add_parts(s, index, last, false);
        draft_assertion(s, index, last);
        add_parts(s, last, last, true);
        index = last + 1;
    }
}

/* A flow's own `env` would win over `-e`, so each default gives way to a value from outside. */
static void put_parameters(struct rt_buf *flow, const struct rt_pairs *parameters) {
    for (size_t i = 0; i < parameters->count; i++) {
        const struct rt_pair *parameter = &parameters->items[i];
        struct rt_buf script = {0};
        rt_buf_printf(&script, "${%s || '", parameter->name);
        for (const char *at = parameter->value; *at; at++) {
            if ((unsigned char)*at < ' ' || strchr("'\\${}", *at))
                rt_buf_printf(&script, "\\x%02x", *at);
            else
                rt_buf_putc(&script, *at);
        }
        rt_buf_puts(&script, "'}");
        rt_buf_printf(flow, "%s\n  %s: ", i ? "" : "\nenv:", parameter->name);
        rt_put_quoted(flow, script.data);
        rt_buf_free(&script);
    }
}

static const char *with_header(struct saving *s) {
    const struct rt_strings *secrets = &s->draft.saved.secrets;
    struct rt_buf flow = {0};
    rt_buf_puts(&flow, "appId: ");
    bool is_plain =
        strchr(s->draft.app, '.') &&
        !s->draft.app[strspn(s->draft.app,
                             "._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")];
    (is_plain ? rt_buf_puts : rt_put_quoted)(&flow, s->draft.app);
    put_parameters(&flow, &s->draft.saved.parameters);
    for (size_t i = 0; i < secrets->count; i++)
        rt_buf_printf(&flow, "%s%s", i == 0 ? "\nsecrets: [" : ", ", secrets->items[i]);
    rt_buf_printf(&flow, "%s\n---\n%s", secrets->count > 0 ? "]" : "", rt_buf_text(&s->draft.body));
    return rt_buf_finish(&flow, s->draft.arena);
}

static bool compiles(struct rt_arena *arena, const char *yaml, const char *tape,
                     struct rt_error *err) {
    struct rt_diagnostics diagnostics = {0};
    struct rt_program *program = rt_compile_text("flow", yaml, arena, &diagnostics);
    if (program) {
        rt_program_free(program);
        return true;
    }
    struct rt_error fault;
    rt_diagnostics_fail(&diagnostics, &fault);
    return rt_fail(err, RT_BAD_FILE, "%s: the tape gives no valid flow: %s", tape, fault.message);
}

static bool save(struct rt_arena *arena, struct rt_tape *tape, bool is_goal, const char *app,
                 struct rt_saved *saved, struct rt_error *err) {
    struct saving s = {.draft.arena = arena, .tape = tape, .is_goal = is_goal};
    gather(&s);
    if (s.moves.count == 0) {
        rt_fail(err, RT_BAD_FILE, "%s: there is no action or check to save", tape->path);
        return rt_hint(err, "drive the app with `retap launch`, `tap` and `type` first");
    }
    s.draft.app = app ? app : find_app(&s);
    if (!is_goal && !opens_app(&s))
        rt_draft_note(
            &s.draft,
            "The recording did not launch the app, so the flow needs the same first screen.");
    draft_moves(&s);
    cut_parts(&s.draft);
    s.draft.saved.app = rt_arena_strdup(arena, s.draft.app);
    s.draft.saved.yaml = with_header(&s);
    *saved = s.draft.saved;
    rt_buf_free(&s.draft.body);
    if (s.fault.code != RT_OK) {
        rt_fail(err, s.fault.code, "%s", s.fault.message);
        return rt_hint(err, "%s", s.fault.hint);
    }
    return saved->steps == 0 || compiles(arena, saved->yaml, tape->path, err);
}

bool rt_save(struct rt_arena *arena, struct rt_tape *tape, struct rt_saved *saved,
             struct rt_error *err) {
    return save(arena, tape, false, NULL, saved, err);
}

bool rt_save_goal(struct rt_arena *arena, struct rt_tape *tape, struct rt_saved *saved,
                  struct rt_error *err) {
    return save(arena, tape, true, NULL, saved, err);
}

bool rt_save_part(struct rt_arena *arena, struct rt_tape *tape, const char *app,
                  struct rt_saved *saved, struct rt_error *err) {
    return save(arena, tape, true, app, saved, err);
}

const char *rt_reference_tape(struct rt_arena *arena, const char *flow) {
    const char *name = rt_path_name(flow), *dot = strrchr(name, '.');
    size_t stem = dot && dot > name ? (size_t)(dot - flow) : strlen(flow);
    return rt_arena_printf(arena, "%.*s.tape", (int)stem, flow);
}

const char *rt_saved_words(struct rt_arena *arena, const struct rt_saved *saved, const char *path) {
    struct rt_buf words = {0};
    rt_buf_printf(&words, "saved %d step%s to %s", saved->steps, saved->steps == 1 ? "" : "s",
                  path);
    for (size_t i = 0; i < saved->secrets.count; i++)
        rt_buf_printf(&words, "%s -e %s=...", i == 0 ? "; run it with" : "",
                      saved->secrets.items[i]);
    return rt_buf_finish(&words, arena);
}
