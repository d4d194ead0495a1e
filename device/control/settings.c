#include "device/control/settings.h"

#include <unistd.h>

#include "base/file.h"
#include "base/regex.h"
#include "base/text.h"
#include "device/control/knobs.h"
#include "device/control/record.h"
#include "device/phone.h"

enum {
    TAKE_MS = 20000, /* for a setting to read back as it was set */
    POLL_MS = 200,
};

/* In the device's state folder while a run's record may be on the device. */
#define REMINDER "settings-to-restore"
#define SEPARATOR '\036'

struct change {
    struct rt_phone_settings *settings;
    struct rt_error *err;
    struct rt_arena arena;
    struct rt_knobs knobs;
    struct rt_strings printed; /* by each knob's `read`; then the record of prep, and the run's */
};

static const char *run_script(struct change *change, struct rt_buf *script, const char *what) {
    return rt_settings_script(change->settings->adb, &change->arena,
                              rt_buf_finish(script, &change->arena), what, change->err);
}

static bool read_knobs(struct change *change) {
    struct rt_buf script = {0};
    for (size_t i = 0; i < change->knobs.count; i++)
        rt_buf_printf(&script, "{ %s; } 2>&1; echo %c\n", change->knobs.items[i].read, SEPARATOR);
    rt_buf_printf(&script, "cat " RT_PREP_RECORD "; echo %c; cat " RT_RUN_RECORD "; :", SEPARATOR);
    const char *text = run_script(change, &script, "read the settings");
    if (!text)
        return false;
    change->printed = rt_split(&change->arena, text, SEPARATOR);
    for (size_t i = 0; i < change->printed.count; i++)
        change->printed.items[i] = rt_trimmed(&change->arena, change->printed.items[i]);
    return change->printed.count == change->knobs.count + 2 ||
           rt_fail(change->err, RT_FAILED, "cannot make sense of the device's settings");
}

static bool holds(const struct change *change, size_t index) {
    return rt_regex_test(change->printed.items[index], change->knobs.items[index].holds);
}

static bool is_recorded(struct change *change, bool of_run, const char *key) {
    return rt_regex_test(change->printed.items[change->knobs.count + of_run],
                         rt_arena_printf(&change->arena, " # \\Q%s\\E$", key));
}

static bool refuse(struct change *change, size_t index, const char *verb) {
    const char *key = change->knobs.items[index].key, *printed = change->printed.items[index];
    const char *last = strrchr(printed, '\n');
    rt_fail(change->err, RT_FAILED, "cannot %s the %s: the device says `%s`", verb, key,
            last ? last + 1 : printed);
    return rt_hint(change->err, rt_starts_with(printed, "Unknown package")
                                    ? "install the app first"
                                    : "some vendors need a developer option for this, or lack it");
}

/* Also a setting that is already as wanted, since a flow may change it. */
static bool record(struct change *change) {
    bool of_run = change->settings->of_run;
    struct rt_buf script = {0};
    for (size_t i = 0; i < change->knobs.count; i++) {
        const struct rt_knob *knob = &change->knobs.items[i];
        if (is_recorded(change, of_run, knob->key))
            continue;
        const char *undo = knob->undo(&change->arena, knob, change->printed.items[i],
                                      is_recorded(change, false, knob->key));
        if (!undo) {
            rt_buf_free(&script);
            return refuse(change, i, "read");
        }
        rt_buf_puts(&script, "echo ");
        rt_put_shell_word(&script, rt_arena_printf(&change->arena, "%s # %s", undo, knob->key));
        rt_buf_printf(&script, " >>%s || exit\n", of_run ? RT_RUN_RECORD : RT_PREP_RECORD);
    }
    return script.size == 0 || run_script(change, &script, "record the settings") ||
           rt_record_unwritten(change->err);
}

static bool await_knob(struct change *change, size_t index) {
    for (rt_ms until = rt_now() + TAKE_MS; read_knobs(change);) {
        if (holds(change, index))
            return true;
        if (rt_now() > until)
            return refuse(change, index, "set");
        if (!rt_watch_sleep(change->settings->adb->watch, rt_now() + POLL_MS, change->err))
            return false;
    }
    return false;
}

/* The status bar comes last, once the settings that make it anew have been seen to take. */
static bool write_knobs(struct change *change, size_t from, size_t to, bool *changed) {
    struct rt_buf script = {0};
    for (size_t i = from; i < to; i++) {
        const struct rt_knob *knob = &change->knobs.items[i];
        *changed |= knob->redraws && !holds(change, i);
        if (!holds(change, i) || (knob->unseen && (*changed || !change->settings->has_applied)))
            rt_buf_printf(&script, "{ %s; } >/dev/null || exit\n", knob->write);
    }
    if (script.size == 0)
        return true;
    bool ok = run_script(change, &script, "change the settings") && read_knobs(change);
    for (size_t i = from; ok && i < to; i++)
        ok = holds(change, i) || await_knob(change, i);
    return ok;
}

static const char *reminder_of(struct rt_arena *arena, const struct rt_adb *adb,
                               struct rt_error *err) {
    const char *folder = rt_phone_state_folder(arena, adb, err);
    return folder ? rt_path_join(arena, folder, REMINDER) : NULL;
}

bool rt_settings_check(struct rt_phone_settings *settings, struct rt_error *err) {
    while (rt_stream_poll(&settings->guard))
        continue;
    if (!settings->guard.open || !settings->guard.ended)
        return true;
    rt_fail(err, RT_DEVICE_LOST, "the connection was lost, so the device put its settings back");
    return rt_hint(err, "check the cable, and that nothing has restarted the adb server");
}

/* What an earlier run has left is undone first, so that it is not taken for the user's. */
static bool take_over(struct change *change) {
    struct rt_phone_settings *settings = change->settings;
    if (settings->guard.open && rt_settings_check(settings, NULL))
        return true;
    rt_stream_close(&settings->guard);
    settings->has_applied = false;
    if (!rt_record_play(settings->adb, false, &change->arena, &(struct rt_strings){0}, change->err))
        return false;
    if (!settings->of_run)
        return true;
    const char *reminder = reminder_of(&change->arena, settings->adb, change->err);
    return reminder && rt_file_write(reminder, "", 0, change->err) &&
           rt_record_guard(settings->adb, &settings->guard, change->err);
}

static bool check_look(const struct rt_look *look, struct rt_error *err) {
    if (!look->values[RT_AXIS_LOCALE] ||
        (look->app && rt_regex_test(look->app, "\\A[A-Za-z][A-Za-z0-9_.]{0,222}\\z")))
        return true;
    rt_fail(err, RT_FAILED, "a locale is set for one app, and `%s` is not an app id",
            look->app ? look->app : "");
    return rt_hint(err, "give the app's package name, such as com.example.shop");
}

bool rt_settings_apply(struct rt_phone_settings *settings, const struct rt_look *look,
                       bool *changed, struct rt_error *err) {
    *changed = false;
    if (!check_look(look, err))
        return false;
    struct change change = {settings, err};
    change.knobs = rt_knobs_of(&change.arena, look, settings->api);
    size_t last = change.knobs.count - 1;
    bool ok = take_over(&change) && read_knobs(&change) && (look->is_stock || record(&change)) &&
              write_knobs(&change, 0, last, changed) &&
              write_knobs(&change, last, last + 1, changed);
    settings->has_applied = ok;
    rt_arena_destroy(&change.arena);
    return ok;
}

bool rt_settings_restore(struct rt_phone_settings *settings, struct rt_arena *arena,
                         struct rt_strings *names, struct rt_error *err) {
    const char *reminder = reminder_of(arena, settings->adb, err);
    bool ok = reminder && rt_record_play(settings->adb, !settings->of_run, arena, names, err);
    if (ok)
        unlink(reminder);
    rt_stream_close(&settings->guard);
    return ok;
}

bool rt_settings_recover(const struct rt_adb *adb, const char *state_folder, struct rt_error *err) {
    struct rt_arena arena = {0};
    struct rt_phone_settings settings = {.adb = adb, .of_run = true};
    bool ok = !rt_is_file(rt_path_join(&arena, state_folder, REMINDER)) ||
              rt_settings_restore(&settings, &arena, &(struct rt_strings){0}, err);
    rt_arena_destroy(&arena);
    return ok;
}
