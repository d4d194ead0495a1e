#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/template.h"
#include "base/text.h"
#include "cli/saved.h"
#include "cli/terminal.h"
#include "recorder/target.h"
#include "session/recording.h"
#include "session/target.h"

enum {
    MOST_CHOICES = 20,
    LONGEST_CHOICE = 70,    /* characters */
    LONGEST_UNSAVED = 1500, /* ms, under fingers that never pause */
    CTRL_D = 4,
};

#define KEYS \
    "keys: a assert, s make the last input secret, u undo, p pause, l list the steps, q finish\n"

struct recorder {
    const struct rt_args *args;
    const char *path;
    struct rt_recording recording;
    struct rt_arena arena; /* of `saved` and `steps` */
    struct rt_saved saved;
    struct rt_strings steps; /* as printed, each with the comments above it */
    rt_ms written;           /* when; 0 if never */
    bool has_keys, is_finished;
    struct rt_strings choices; /* while an assertion is being chosen */
    struct rt_buf answer;
};

static struct rt_strings steps_of(struct rt_arena *arena, const char *yaml) {
    struct rt_strings steps = {0}, lines = rt_split(arena, strstr(yaml, "\n---\n") + 5, '\n');
    struct rt_buf step = {0};
    for (size_t i = 0; i + 1 < lines.count; i++) {
        if (*lines.items[i] != ' ' && step.size > 0)
            RT_PUSH(arena, steps, rt_buf_finish(&step, arena));
        rt_buf_printf(&step, "%s\n", lines.items[i]);
    }
    if (step.size > 0)
        RT_PUSH(arena, steps, rt_buf_finish(&step, arena));
    return steps;
}

/* Prints the steps from the first that differs: a later touch can change what earlier ones were. */
static void print_steps(struct rt_strings old, struct rt_strings steps) {
    size_t same = 0;
    while (same < old.count && same < steps.count && rt_equal(old.items[same], steps.items[same]))
        same++;
    int number = 0;
    for (size_t i = 0; i < steps.count; i++) {
        bool is_step = *steps.items[i] == '-';
        number += is_step;
        if (i < same)
            continue;
        fprintf(stderr, is_step ? "%3d " : "    ", number);
        for (const char *at = steps.items[i]; *at; at++)
            fprintf(stderr, *at == '\n' && at[1] ? "%c    " : "%c", *at);
    }
    if (same == steps.count && same < old.count)
        fprintf(stderr, "    the flow now ends after step %d\n", number);
}

/* Nothing is written until the person has done something, so a false start replaces no file. */
static bool write_flow(struct recorder *recorder, struct rt_error *err) {
    struct rt_take *take = &recorder->recording.take;
    if (!take->changed || (take->own_acts == 0 && !recorder->written))
        return true;
    take->changed = false;
    struct rt_arena arena = {0};
    struct rt_saved saved = {0};
    if (take->acts.count == 0) {
        unlink(recorder->path);
        unlink(rt_reference_tape(&arena, recorder->path));
    } else if (!rt_take_write(take, recorder->path, &arena, &saved, err)) {
        rt_arena_destroy(&arena);
        return false;
    }
    struct rt_strings steps = saved.yaml ? steps_of(&arena, saved.yaml) : (struct rt_strings){0};
    print_steps(recorder->steps, steps);
    rt_arena_destroy(&recorder->arena);
    recorder->arena = arena;
    recorder->saved = saved;
    recorder->steps = steps;
    recorder->written = rt_now();
    return true;
}

static void offer_texts(struct recorder *recorder) {
    struct rt_strings texts = rt_take_texts(&recorder->recording.take, recorder->args->arena);
    for (size_t i = 0; i < RT_MIN(texts.count, MOST_CHOICES); i++) {
        struct rt_buf line = {0};
        rt_put_printable(&line, texts.items[i]);
        fprintf(stderr, "    %2zu) %.*s\n", i + 1, (int)rt_utf8_prefix(line.data, LONGEST_CHOICE),
                line.data);
        rt_buf_free(&line);
    }
    fputs(texts.count > 0 ? "assert which text? Its number or a part of it; nothing cancels: "
                          : "the screen shows no text\n",
          stderr);
    recorder->choices = texts;
}

/* By number, else by the whole text, else by a part of it. */
static const char *chosen_text(struct rt_strings texts, const char *answer) {
    int64_t number;
    if (rt_parse_int(answer, &number) && number >= 1 &&
        number <= (int64_t)RT_MIN(texts.count, MOST_CHOICES))
        return texts.items[number - 1];
    for (size_t i = 0; i < texts.count; i++)
        if (strcasecmp(texts.items[i], answer) == 0)
            return texts.items[i];
    for (size_t i = 0; i < texts.count; i++)
        for (const char *at = texts.items[i]; *at; at++)
            if (strncasecmp(at, answer, strlen(answer)) == 0)
                return texts.items[i];
    return NULL;
}

static void take_answer(struct recorder *recorder) {
    const char *answer = rt_buf_finish(&recorder->answer, recorder->args->arena);
    const char *text = *answer ? chosen_text(recorder->choices, answer) : NULL;
    if (text)
        rt_take_assert(&recorder->recording.take, text);
    else if (*answer)
        fputs("the screen shows no such text\n", stderr);
    recorder->choices = (struct rt_strings){0};
}

static bool obey(struct recorder *recorder, int key, struct rt_error *err) {
    struct rt_take *take = &recorder->recording.take;
    if (key != CTRL_D && !(isalpha(key) && strchr("asuplq", key))) {
        fputs(isspace(key) ? "" : KEYS, stderr);
        return true;
    }
    if (!rt_recording_catch_up(&recorder->recording, err))
        return false;
    if (key == 'a') {
        offer_texts(recorder);
    } else if (key == 's') {
        if (!rt_take_mark_secret(take))
            fputs("there is no input to make secret; a password is one already\n", stderr);
    } else if (key == 'u') {
        fputs(rt_take_undo(take) ? "undone; to go back on the phone unrecorded, pause with p\n"
                                 : "there is nothing to undo\n",
              stderr);
    } else if (key == 'p') {
        rt_take_pause(take, !take->is_paused);
        fputs(take->is_paused ? "paused; p resumes\n" : "recording again\n", stderr);
    } else if (key == 'l') {
        if (!write_flow(recorder, err))
            return false;
        print_steps((struct rt_strings){0}, recorder->steps);
        fprintf(stderr, "%d steps so far\n", recorder->saved.steps);
    } else {
        recorder->is_finished = true;
    }
    return true;
}

static bool read_keys(struct recorder *recorder, struct rt_error *err) {
    for (int key;
         recorder->has_keys && !recorder->is_finished && (key = rt_terminal_key(0)) != RT_NO_KEY;) {
        recorder->has_keys = key != RT_END_OF_KEYS;
        if (recorder->choices.count > 0) {
            if (rt_terminal_edit(&recorder->answer, key, true))
                take_answer(recorder);
        } else if (recorder->has_keys && !obey(recorder, key, err)) {
            return false;
        }
    }
    return true;
}

static bool follow(struct recorder *recorder, struct rt_error *err) {
    struct rt_recording *recording = &recorder->recording;
    while (!recorder->is_finished) {
        if (!rt_recording_turn(recording, recorder->has_keys ? STDIN_FILENO : -1, err) ||
            !read_keys(recorder, err))
            return false;
        if (recording->take.crash) /* the touch that caused it may still be on its way */
            return rt_recording_catch_up(recording, err);
        bool is_due =
            rt_recording_is_quiet(recording) || rt_now() - recorder->written > LONGEST_UNSAVED;
        if (is_due && recorder->choices.count == 0 && !write_flow(recorder, err))
            return false;
    }
    return true;
}

/* All that could stop the files from being written is found before the person starts. */
static bool prepare(struct recorder *recorder, struct rt_error *err) {
    const struct rt_args *args = recorder->args;
    struct rt_recording *recording = &recorder->recording;
    const char *path = recorder->path, *tape = rt_reference_tape(args->arena, path);
    const char *folder = rt_path_folder(args->arena, path);
    recording->app = rt_args_value(args, "app");
    recording->keep_state = rt_args_has(args, "keep-state");
    recording->options.warn = rt_cli_warn;
    return rt_check_flow_path(args->arena, path, err) && rt_cli_may_write(args, path, err) &&
           rt_cli_may_write(args, tape, err) &&
           rt_cli_read_secrets(args, &recording->take.mask, err) &&
           rt_target_options(args, &recording->options, err) && rt_make_folders(folder, err) &&
           (access(folder, W_OK) == 0 ||
            rt_fail(err, RT_BAD_FILE, "%s: cannot write in this folder", folder));
}

static bool record(struct recorder *recorder, struct rt_error *err) {
    struct rt_recording *recording = &recorder->recording;
    bool ok = rt_recording_start(recording, err);
    if (ok) {
        if (!recording->app || recording->keep_state)
            rt_cli_warn(NULL, "the app was not cleared, so the flow depends on its present state; "
                              "`--app ID` starts from a cleared app");
        rt_terminal_keys(true);
        fprintf(stderr, KEYS "recording on %s: use the app\n", recording->device->name);
        ok = follow(recorder, err);
        rt_terminal_keys(false);
    }
    rt_recording_stop(recording);
    /* What stopped the recording matters less than a flow that could not be written. */
    return write_flow(recorder, err) && ok;
}

static int conclude(struct recorder *recorder, bool ok, struct rt_error *err) {
    const struct rt_take *take = &recorder->recording.take;
    if (recorder->saved.steps > 0)
        rt_cli_report_saved(recorder->path, &recorder->saved);
    else if (ok && !take->crash)
        ok = rt_fail(err, RT_FAILED, "no step was recorded") ||
             rt_hint(err, "only the phone's own touchscreen is heard; `retap view` takes a mouse");
    if (!ok)
        return rt_cli_fail(err);
    if (rt_args_has(recorder->args, "verify") && recorder->saved.steps > 0)
        return rt_cli_verify(recorder->args, recorder->path, &recorder->saved, &take->mask);
    if (!take->crash)
        return 0;
    rt_fail(err, RT_APP_CRASHED, "the app %s: %s", rt_crash_words(take->crash->kind),
            rt_mask_apply(&take->mask, recorder->args->arena, take->crash->cause));
    return rt_cli_fail(err);
}

static int run(const struct rt_args *args) {
    struct recorder recorder = {.args = args, .path = args->words.items[0], .has_keys = true};
    struct rt_error err;
    rt_cancel_on_signals();
    int status = conclude(&recorder, prepare(&recorder, &err) && record(&recorder, &err), &err);
    rt_take_free(&recorder.recording.take);
    rt_buf_free(&recorder.answer);
    rt_arena_destroy(&recorder.arena);
    return status;
}

const struct rt_cli_command rt_cli_record = {
    .name = "record",
    .usage = "FLOW",
    .summary = "Write a flow from what a finger does on the phone",
    .flags =
        (const struct rt_flag[]){{"app", 0, "ID", "Clear this app's data and launch it first"},
                                 {"keep-state", 0, NULL, "Launch that app without clearing it"},
                                 RT_SAVED_FLAGS,
                                 {"device", 's', "SERIAL", "The device, if adb sees several"},
                                 {0}},
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
