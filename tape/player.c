/* A tape as a device.
 *
 * Actions (gestures, controls and shell commands) cut the records into stretches. The player is in
 * one stretch at a time, where screens and crashes come due as long after the action as they did
 * when it was recorded. Only the action that ends a stretch leads to the next. */
#include <stdio.h>
#include <stdlib.h>

#include "base/cancel.h"
#include "base/text.h"
#include "screen/keycodes.h"
#include "tape/gesture.h"
#include "tape/sketch.h"
#include "tape/tape.h"
#include "vm/vm.h"

#define FRAME_MS 16

struct player {
    struct rt_device device; /* first, so that the device is the player */
    struct rt_clock clock;
    struct rt_http http;
    struct rt_model model;
    struct rt_tape *tape;
    const struct rt_mask *mask;
    uint64_t seed;

    rt_ms now;
    rt_ms shift;       /* from the tape's clock to `now`, in this stretch */
    size_t start, end; /* the stretch; record `end` is the next action */
    size_t next_screen, next_crash, next_picture, next_request, next_answer;
    size_t typed;  /* how many bytes of the next action's text have come */
    int64_t shown; /* the number of the screen that shows; 0 before the first */

    struct rt_screen *screen; /* that screen, unmasked with `secrets` secrets */
    int64_t loaded;
    size_t secrets;
    struct rt_error unread;  /* of a screen that a gesture was to be compared on */
    struct rt_arena scratch; /* for one call */
};

#define PLAYER(pointer, member) \
    ((struct player *)(void *)((char *)(pointer)-offsetof(struct player, member)))

/* NULL past the end. */
static const struct rt_tape_record *record_at(const struct player *player, size_t index) {
    return index < player->tape->records.count ? &player->tape->records.items[index] : NULL;
}

/* The first record of that kind in the stretch, from `*from` on, which moves to it; or NULL. */
static const struct rt_tape_record *find_next(const struct player *player, size_t *from,
                                              enum rt_record_kind kind) {
    while (*from < player->end && record_at(player, *from)->kind != kind)
        ++*from;
    return *from < player->end ? record_at(player, *from) : NULL;
}

static void enter_stretch(struct player *player, size_t start) {
    player->start = player->end = player->next_screen = player->next_picture = start;
    player->next_answer = start;
    player->typed = 0;
    player->shift = player->now - (start > 0 ? record_at(player, start - 1)->time : 0);
    while (record_at(player, player->end) && !rt_record_is_action(record_at(player, player->end)))
        player->end++;
}

/* Does the action that ends the stretch, taking as long as it did. */
static void advance(struct player *player) {
    const struct rt_tape_record *action = record_at(player, player->end);
    for (const struct rt_tape_record *screen;
         (screen = find_next(player, &player->next_screen, RT_RECORD_SCREEN)) != NULL;
         player->next_screen++)
        player->shown = screen->screen;
    player->now += action->time - action->began;
    enter_stretch(player, player->end + 1);
}

/* Crashes. */

/* When the next crash comes due; one from an earlier stretch is due already. */
static rt_ms crash_time(struct player *player) {
    const struct rt_tape_record *crash = find_next(player, &player->next_crash, RT_RECORD_CRASH);
    if (!crash)
        return INT64_MAX;
    return player->next_crash < player->start ? player->now : crash->time + player->shift;
}

static void pass_time(struct player *player, rt_ms until) {
    rt_ms crash = crash_time(player);
    player->now = RT_MAX(player->now, RT_MIN(until, crash));
}

static bool is_running(struct player *player, struct rt_error *err) {
    rt_arena_destroy(&player->scratch);
    return !rt_cancelled() || rt_fail(err, RT_INTERRUPTED, "interrupted");
}

static bool take_crash(struct rt_device *device, struct rt_crash *crash) {
    struct player *player = PLAYER(device, device);
    if (crash_time(player) > player->now)
        return false;
    const struct rt_tape_record *record = record_at(player, player->next_crash++);
    *crash = (struct rt_crash){.kind = (enum rt_crash_kind)record->status, .pid = record->number};
    snprintf(crash->process, sizeof crash->process, "%s", record->name);
    snprintf(crash->cause, sizeof crash->cause, "%s", record->text);
    snprintf(crash->trace, sizeof crash->trace, "%s", record->detail);
    return true;
}

static bool log_barrier(struct rt_device *device, rt_ms deadline, struct rt_error *err) {
    (void)deadline;
    struct player *player = PLAYER(device, device);
    if (crash_time(player) != INT64_MAX)
        pass_time(player, INT64_MAX);
    return is_running(player, err);
}

/* Screens. */

/* The screen that shows, which the player owns; one with no windows if the tape has none yet. */
static struct rt_screen *current_screen(struct player *player, struct rt_error *err) {
    size_t secrets = player->mask ? player->mask->secrets.count : 0;
    if (player->screen && player->loaded == player->shown && player->secrets == secrets)
        return player->screen;
    struct rt_screen *stored;
    if (player->shown != 0) {
        stored = rt_tape_screen(player->tape, player->shown, err);
    } else {
        struct rt_screen_builder builder;
        rt_screen_begin(&builder, "tape", 0, 0, 0);
        stored = rt_screen_finish(&builder, err);
    }
    rt_screen_release(player->screen);
    player->screen = stored ? rt_screen_unmasked(stored, player->mask) : NULL;
    player->loaded = player->shown;
    player->secrets = secrets;
    rt_screen_release(stored);
    return player->screen;
}

static const struct rt_tape_record *next_screen(struct player *player) {
    return find_next(player, &player->next_screen, RT_RECORD_SCREEN);
}

/* A flow starts at the first screen, even if it leaves out the launch that led there. */
static void reach_first_screen(struct player *player) {
    while (player->shown == 0 && !next_screen(player) && record_at(player, player->end) &&
           record_at(player, player->end)->kind == RT_RECORD_CONTROL)
        advance(player);
    if (player->shown == 0 && next_screen(player))
        pass_time(player, next_screen(player)->began + player->shift);
}

static bool read_screen(struct rt_device *device, struct rt_read request, rt_ms deadline,
                        struct rt_reading *reading, struct rt_error *err) {
    (void)deadline;
    struct player *player = PLAYER(device, device);
    if (!is_running(player, err))
        return false;
    reach_first_screen(player);
    const struct rt_tape_record *next = next_screen(player);
    if (request.differs_from && player->screen && player->loaded == player->shown &&
        rt_screen_equal(request.differs_from, player->screen))
        pass_time(player,
                  next ? RT_MIN(request.until, next->began + player->shift) : request.until);
    reading->began = player->now;
    /* One screen a read, so that a replay sees all that the recording saw, in the same order. */
    if (next && next->began + player->shift <= player->now) {
        player->next_screen++;
        player->shown = next->screen;
        pass_time(player, next->time + player->shift);
    }
    if (crash_time(player) <= player->now)
        return rt_fail(err, RT_APP_CRASHED, "the app crashed");
    reading->ended = player->now;
    reading->screen = rt_screen_retain(current_screen(player, err));
    return reading->screen != NULL;
}

static bool screenshot(struct rt_device *device, rt_ms deadline, struct rt_buf *png,
                       struct rt_error *err) {
    (void)deadline;
    struct player *player = PLAYER(device, device);
    const struct rt_tape_record *picture =
        find_next(player, &player->next_picture, RT_RECORD_SCREENSHOT);
    if (picture) {
        size_t later = player->next_picture + 1;
        if (find_next(player, &later, RT_RECORD_SCREENSHOT))
            player->next_picture = later;
        return rt_tape_picture(player->tape, picture->screen, png, err);
    }
    reach_first_screen(player);
    if (player->shown == 0 && next_screen(player))
        player->shown = next_screen(player)->screen;
    const struct rt_screen *screen = current_screen(player, err);
    return screen && rt_sketch(screen, png, err);
}

static bool fingerprint(struct rt_device *device, rt_ms deadline, uint64_t *hash,
                        struct rt_error *err) {
    (void)deadline;
    struct player *player = PLAYER(device, device);
    player->now += FRAME_MS;
    *hash = (uint64_t)player->shown;
    for (size_t at = player->next_screen; find_next(player, &at, RT_RECORD_SCREEN); at++)
        if (record_at(player, at)->began + player->shift <= player->now)
            *hash = (uint64_t)record_at(player, at)->screen;
    return is_running(player, err);
}

/* Actions. */

/* The secrets of this run may differ from those that were recorded. */
static bool is_same_text(struct player *player, const char *given, const char *recorded) {
    given = given ? given : "";
    return rt_equal(given, rt_unmasked(player->mask, &player->scratch, recorded)) ||
           rt_equal(rt_mask_apply(player->mask, &player->scratch, given), recorded);
}

static const char *next_action_words(struct player *player) {
    const struct rt_tape_record *action = record_at(player, player->end);
    if (!action)
        return "no more actions";
    if (action->kind == RT_RECORD_SHELL)
        return rt_arena_printf(&player->scratch, "the command `%s`", action->text);
    if (action->kind == RT_RECORD_CONTROL)
        return rt_arena_printf(&player->scratch, "`%s` %s", rt_control_name(action->status),
                               *action->name ? action->name : action->text);
    struct rt_screen *screen =
        action->screen ? rt_tape_screen(player->tape, action->screen, NULL) : NULL;
    const char *words = rt_gesture_summary(&player->scratch, &action->gesture, screen);
    rt_screen_release(screen);
    return words;
}

static bool diverge(struct player *player, const char *deed, struct rt_error *err) {
    if (player->unread.code != RT_OK) {
        *err = player->unread;
        return false;
    }
    rt_fail(err, RT_FAILED, "the flow left the tape: it has %s, where the tape has %s",
            rt_mask_apply(player->mask, &player->scratch, deed), next_action_words(player));
    return rt_hint(err,
                   "a tape follows only the recorded path; if the flow is right, record again");
}

/* Moves on to the next action of that kind and status (-1 for any), if only controls after which
 * nothing was seen lie between. A launch, say, may have been recorded with or without a stop. */
static const struct rt_tape_record *reach_action(struct player *player, enum rt_record_kind kind,
                                                 int status) {
    for (size_t at = player->end; record_at(player, at); at++) {
        const struct rt_tape_record *record = record_at(player, at);
        if (record->kind == kind && (status < 0 || record->status == status)) {
            while (player->end < at)
                advance(player);
            return record;
        }
        if ((rt_record_is_action(record) && record->kind != RT_RECORD_CONTROL) ||
            (record->kind == RT_RECORD_SCREEN && record->screen != player->shown))
            break;
    }
    return NULL;
}

/* Typing may be cut into gestures at other places than it was in the recording. */
static bool follow_text(struct player *player, const char *text) {
    do {
        const struct rt_tape_record *action = reach_action(player, RT_RECORD_GESTURE, -1);
        if (!action)
            return false;
        const struct rt_gesture *recorded = &action->gesture;
        bool is_enter = recorded->kind == RT_GESTURE_KEY && recorded->key == RT_KEYCODE_ENTER;
        if (recorded->kind != RT_GESTURE_TEXT && !is_enter)
            return false;
        const char *whole =
            is_enter ? "\n" : rt_unmasked(player->mask, &player->scratch, recorded->text);
        const char *left = whole + strnlen(whole, player->typed);
        /* A secret's value is not on the tape, and nor is where its typing was cut. */
        bool is_unknown =
            (action->flags & RT_RECORD_PASSWORD) ||
            (action->secrets.count > 0 && (rt_equal(whole, recorded->text) || strstr(whole, text)));
        if (!is_unknown && strlen(text) < strlen(left) && rt_starts_with(left, text)) {
            player->typed += strlen(text);
            return true;
        }
        text = is_unknown ? "" : rt_after(text, left);
        if (!text)
            return false;
        advance(player);
    } while (*text);
    return true;
}

static bool follow_gesture(struct player *player, const struct rt_gesture *gesture,
                           const struct rt_screen *screen) {
    const struct rt_tape_record *action = reach_action(player, RT_RECORD_GESTURE, -1);
    if (!action)
        return false;
    struct rt_screen *stored =
        action->screen ? rt_tape_screen(player->tape, action->screen, &player->unread) : NULL;
    struct rt_screen *aimed = stored ? rt_screen_unmasked(stored, player->mask) : NULL;
    bool agree = rt_gestures_agree(gesture, screen, &action->gesture, aimed);
    rt_screen_release(aimed);
    rt_screen_release(stored);
    if (agree)
        advance(player);
    return agree;
}

/* What was to go into a password field is not known for a secret until it has been sent. */
static const char *deed_of(struct player *player, struct rt_gesture gesture) {
    struct rt_screen *screen = rt_screen_masked(player->screen, player->mask);
    const struct rt_node *field = rt_screen_focused_field(screen);
    gesture.text = field && rt_node_is(field, RT_NODE_PASSWORD)
                       ? NULL
                       : rt_mask_apply(player->mask, &player->scratch, gesture.text);
    const char *words = rt_gesture_summary(&player->scratch, &gesture, screen);
    rt_screen_release(screen);
    return words;
}

static enum rt_delivery act(struct rt_device *device, const struct rt_gesture *gesture,
                            rt_ms deadline, struct rt_error *err) {
    (void)deadline;
    struct player *player = PLAYER(device, device);
    const struct rt_screen *screen = is_running(player, err) ? current_screen(player, err) : NULL;
    if (!screen)
        return RT_UNSENT;
    if (gesture->kind == RT_GESTURE_TEXT ? follow_text(player, gesture->text)
                                         : follow_gesture(player, gesture, screen))
        return RT_SENT;
    diverge(player, deed_of(player, *gesture), err);
    return RT_UNSENT;
}

/* The first answer in this stretch, else the last before it. */
static bool recorded_answer(struct player *player, enum rt_control_kind question) {
    bool on = false;
    for (size_t at = 0; at < player->end; at++) {
        const struct rt_tape_record *record = record_at(player, at);
        if (record->kind != RT_RECORD_CONTROL || record->status != (int)question)
            continue;
        on = record->flags & RT_RECORD_ON;
        if (at >= player->start)
            return on;
    }
    if (question == RT_CONTROL_GET_KEYBOARD)
        return player->screen && rt_screen_keyboard(player->screen);
    return on;
}

static bool needs_no_record(enum rt_control_kind kind) {
    return kind == RT_CONTROL_LAUNCH || kind == RT_CONTROL_STOP || kind == RT_CONTROL_KILL ||
           kind == RT_CONTROL_CLEAR || kind == RT_CONTROL_PERMISSIONS ||
           kind == RT_CONTROL_START_RECORDING || kind == RT_CONTROL_STOP_RECORDING ||
           kind == RT_CONTROL_DEVTOOLS;
}

static bool control(struct rt_device *device, const struct rt_control *request, rt_ms deadline,
                    struct rt_answer *answer, struct rt_error *err) {
    (void)deadline;
    struct player *player = PLAYER(device, device);
    if (!is_running(player, err))
        return false;
    if (rt_control_is_question(request->kind)) {
        if (answer)
            answer->on = recorded_answer(player, request->kind);
        return true;
    }
    const struct rt_tape_record *action =
        reach_action(player, RT_RECORD_CONTROL, (int)request->kind);
    bool agrees =
        action && action->number == request->rotation &&
        ((action->flags & RT_RECORD_ON) != 0) == request->on &&
        (request->kind == RT_CONTROL_LOCATION || is_same_text(player, request->text, action->text));
    if (!agrees)
        return needs_no_record(request->kind) ||
               diverge(player,
                       rt_arena_printf(&player->scratch, "`%s`%s%s", rt_control_name(request->kind),
                                       request->text ? " " : "",
                                       request->text ? request->text : ""),
                       err);
    advance(player);
    return action->code == RT_OK || rt_fail(err, (enum rt_code)action->code, "%s", action->detail);
}

static bool shell(struct rt_device *device, const char *command, rt_ms deadline,
                  struct rt_output *output, struct rt_error *err) {
    (void)deadline;
    struct player *player = PLAYER(device, device);
    if (!is_running(player, err))
        return false;
    const struct rt_tape_record *action = reach_action(player, RT_RECORD_SHELL, -1);
    if (!action || !is_same_text(player, command, action->text))
        return diverge(player, rt_arena_printf(&player->scratch, "the command `%s`", command), err);
    advance(player);
    output->status = action->status;
    rt_buf_puts(&output->out, rt_unmasked(player->mask, &player->scratch, action->output));
    rt_buf_puts(&output->err, rt_unmasked(player->mask, &player->scratch, action->detail));
    return true;
}

static bool send_request(struct rt_http *http, const struct rt_http_request *request,
                         struct rt_arena *arena, struct rt_http_response *response,
                         struct rt_error *err) {
    struct player *player = PLAYER(http, http);
    for (size_t at = player->next_request; record_at(player, at); at++) {
        const struct rt_tape_record *record = record_at(player, at);
        if (record->kind != RT_RECORD_HTTP || !rt_equal(record->name, request->method) ||
            !is_same_text(player, request->url, record->text))
            continue;
        player->next_request = at + 1;
        player->now += record->time - record->began;
        if (record->flags & RT_RECORD_FAILED)
            return rt_fail(err, RT_SCRIPT, "%s %s got no answer when the tape was recorded",
                           record->name, record->text);
        *response = (struct rt_http_response){record->status, record->pairs,
                                              rt_unmasked(player->mask, arena, record->output)};
        return true;
    }
    return rt_fail(err, RT_SCRIPT, "the flow left the tape, which has no answer to %s %s",
                   request->method, rt_mask_apply(player->mask, arena, request->url));
}

/* An answer is about the screens of its stretch, and counts in no other. */
static bool ask(struct rt_model *model, enum rt_question question, const char *text,
                const struct rt_buf *png, struct rt_arena *arena, struct rt_reply *reply,
                struct rt_error *err) {
    (void)png;
    struct player *player = PLAYER(model, model);
    const struct rt_tape_record *record;
    for (size_t at = player->next_answer; (record = find_next(player, &at, RT_RECORD_ANSWER));
         at++) {
        if (record->status != (int)question || !is_same_text(player, text, record->text))
            continue;
        player->next_answer = at + 1;
        pass_time(player, player->now + record->time - record->began);
        if (record->code != RT_OK)
            return rt_fail(err, record->code == RT_FAILED ? RT_FAILED : RT_UNAVAILABLE,
                           "when the tape was recorded, %s", record->output);
        *reply = (struct rt_reply){record->flags & RT_RECORD_ON,
                                   rt_unmasked(player->mask, arena, record->output)};
        return true;
    }
    rt_fail(err, RT_FAILED, "the tape has no model's answer to this here, so nothing was checked");
    return rt_hint(err, "record the tape with this flow, on a device and with a model set up");
}

/* The rest of a device. */

static void watch(struct rt_device *device, const char *app) {
    struct player *player = PLAYER(device, device);
    if (app)
        return;
    player->shown = 0;
    player->next_crash = player->next_request = 0;
    enter_stretch(player, 0);
}

/* A tape keeps crashes, but not the log around them. */
static void put_log(struct rt_device *device, struct rt_buf *out) {
    (void)device, (void)out;
}

static void close_player(struct rt_device *device) {
    struct player *player = PLAYER(device, device);
    rt_screen_release(player->screen);
    rt_arena_destroy(&player->scratch);
    rt_tape_close(player->tape);
    free(player);
}

static rt_ms clock_now(struct rt_clock *clock) {
    return PLAYER(clock, clock)->now;
}

static void clock_sleep(struct rt_clock *clock, rt_ms duration) {
    struct player *player = PLAYER(clock, clock);
    pass_time(player, player->now + duration);
}

struct rt_device *rt_tape_play(const char *path, const struct rt_mask *mask, struct rt_error *err) {
    static const struct rt_device_ops ops = {.read = read_screen,
                                             .act = act,
                                             .control = control,
                                             .shell = shell,
                                             .screenshot = screenshot,
                                             .fingerprint = fingerprint,
                                             .watch = watch,
                                             .take_crash = take_crash,
                                             .log_barrier = log_barrier,
                                             .log = put_log,
                                             .close = close_player};
    struct rt_tape *tape = rt_tape_open(path, err);
    if (!tape)
        return NULL;
    struct player *player = rt_alloc(sizeof *player);
    struct rt_tape_record first =
        tape->records.count ? tape->records.items[0] : (struct rt_tape_record){0};
    *player = (struct player){.device = {.ops = &ops,
                                         .clock = &player->clock,
                                         .name = tape->path,
                                         .driver = "tape",
                                         .cheap_reads = first.flags & RT_RECORD_CHEAP_READS,
                                         .is_tape = true,
                                         .is_imported = first.flags & RT_RECORD_IMPORTED},
                              .clock = {clock_now, clock_sleep},
                              .http = {send_request},
                              .model = {ask},
                              .tape = tape,
                              .mask = mask,
                              .seed = (uint64_t)first.seed};
    enter_stretch(player, 0);
    return &player->device;
}

struct rt_http *rt_tape_http(struct rt_device *device) {
    return &PLAYER(device, device)->http;
}

struct rt_model *rt_tape_model(struct rt_device *device) {
    return &PLAYER(device, device)->model;
}

uint64_t rt_tape_seed(const struct rt_device *device) {
    return ((const struct player *)device)->seed;
}
