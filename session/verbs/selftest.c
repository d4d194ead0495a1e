#include "session/verbs/selftest.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/image.h"
#include "base/process.h"
#include "device/dumpsys/facts.h"
#include "device/emulator.h"
#include "device/helper/helper.h"
#include "device/sdk.h"
#include "device/state.h"
#include "recorder/finger/getevent.h"

#define PROBE_FILE "/data/local/tmp/retap-doctor"
#define HELPER_FILES RT_HELPER_STEM "[-.]*"
#define PRETENDER "dev.retap.doctor"
#define TOOLS \
    "am app_process cmd dumpsys getevent input log logcat md5sum nohup pm screencap settings " \
    "uiautomator wm"

enum {
    CHECK_MS = 60000,
    WINDOWS_MS = 2000, /* Android's list of windows is empty just after connecting */
    POLL_MS = 100,
    PROBE_BYTES = 200000, /* several messages of the sync protocol */
    MOST_FRAMES = 16,
    KEYCODE_UNKNOWN = 0, /* delivered as any key is, and means nothing */
};

/* What later checks build on. */
enum part {
    NOTHING,
    SERVER,
    DEVICE,
    SHELL,
    LEASE,
    LOG,
    HELPER,
    STOCK,
    PARTS
};

struct trial {
    struct rt_call *call;
    struct rt_arena *arena;
    const char *serial;
    struct rt_adb adb;
    bool has[PARTS];
    int lease;
    struct rt_log log;
    struct rt_driver *driver; /* the helper, and later stock commands */
    bool had_files;           /* the helper's were there before */
    int failures;
    enum rt_code code; /* of the whole, if there are any */
    /* Of the check under way. */
    rt_ms deadline;
    struct rt_error err;
};

/* Each check says what it found, or gives NULL and an error. */
static const char *fail(struct trial *t, const char *message) {
    rt_fail(&t->err, RT_FAILED, "%s", message);
    return NULL;
}

static const char *ask(struct trial *t, const char *command, const char *what) {
    return rt_adb_text(&t->adb, t->arena, command, what, t->deadline, &t->err);
}

static const char *check_retap(struct trial *t) {
    struct utsname host;
    return uname(&host) == 0
               ? rt_arena_printf(t->arena, RT_VERSION " on %s %s", host.sysname, host.machine)
               : RT_VERSION;
}

static const char *check_server(struct trial *t) {
    if (!rt_adb_init(&t->adb, &t->err))
        return NULL;
    if (!rt_equal(t->adb.host, "127.0.0.1"))
        rt_mask_add(&t->call->live->mask, "HOST", t->adb.host);
    const char *version = rt_adb_ask(&t->adb, t->arena, "version", t->deadline, &t->err);
    const char *adb = version ? rt_adb_program(t->arena, NULL) : NULL;
    const char *said =
        adb ? rt_process_run(t->arena, RT_ARGV(adb, "version"), t->deadline, &(int){0}, &t->err)
            : NULL;
    const char *release = rt_regex_first(t->arena, said ? said : "", "^Version (\\S+)", "unknown");
    return version ? rt_arena_printf(t->arena, "server version %ld, platform-tools %s",
                                     strtol(version, NULL, 16), release)
                   : NULL;
}

static void hide_serial(struct trial *t, const char *serial) {
    rt_mask_add(&t->call->live->mask, "SERIAL", serial);
    rt_mask_add(&t->call->live->mask, "SERIAL", rt_safe_name(t->arena, serial));
}

static const char *check_device(struct trial *t) {
    struct rt_adb_devices devices;
    const char *wanted = rt_is_empty(t->serial) ? getenv("ANDROID_SERIAL") : t->serial;
    if (!rt_is_empty(wanted))
        hide_serial(t, wanted);
    if (!rt_adb_list(&t->adb, t->arena, t->deadline, &devices, &t->err))
        return NULL;
    for (size_t i = 0; i < devices.count; i++)
        hide_serial(t, devices.items[i].serial);
    if (!rt_adb_choose(&t->adb, wanted, t->deadline, &t->err))
        return NULL;
    return rt_is_emulator(t->adb.serial)                    ? "an emulator"
           : rt_regex_test(t->adb.serial, ":\\d+$|\\._tcp") ? "over the network"
                                                            : "over USB";
}

static const char *check_shell(struct trial *t) {
    struct rt_output output = {0};
    bool ran = rt_adb_shell(&t->adb, "printf 'a\\nb'; printf c >&2; exit 7", t->deadline, &output,
                            &t->err);
    bool whole = rt_equal(rt_buf_text(&output.out), "a\nb") &&
                 rt_equal(rt_buf_text(&output.err), "c") && output.status == 7;
    rt_output_free(&output);
    if (ran && !whole)
        return fail(t, "output or the exit status comes back changed");
    return ran ? "protocol 2 keeps stdout, stderr and the status apart" : NULL;
}

static const char *check_model(struct trial *t) {
    const char *text = ask(t, rt_hardware_command, "read the properties");
    if (!text)
        return NULL;
    json_t *facts = rt_hardware_of(t->arena, text);
    const char *maker, *model, *release, *size, *found = NULL;
    int api, dpi;
    if (json_unpack(facts, "{ss ss ss si s{ss si}}", "manufacturer", &maker, "model", &model,
                    "android_version", &release, "sdk", &api, "resolution", "effective", &size,
                    "dpi", &dpi) == 0 &&
        api > 0 && *size)
        found = rt_arena_printf(t->arena, "%s %s, Android %s (API %d), %s at %d dpi", maker, model,
                                release, api, size, dpi);
    json_decref(facts);
    return found ? found : fail(t, "the device does not tell its API level and display");
}

static const char *check_commands(struct trial *t) {
    const char *missing = ask(t,
                              "for c in " TOOLS "; do command -v $c >/dev/null || echo -n \" $c\"; "
                              "done; [ -n \"$EPOCHREALTIME\" ] || echo -n ' EPOCHREALTIME'",
                              "look for commands");
    if (missing && *missing)
        return fail(t, rt_arena_printf(t->arena, "the shell lacks%s", missing));
    return missing ? "all are there" : NULL;
}

static const char *check_awake(struct trial *t) {
    const char *text = ask(t, "dumpsys power | grep mWakefulness=", "read the power state");
    if (text && !strstr(text, "mWakefulness=Awake"))
        return fail(t, "the screen is off, so reading it will fail");
    return text ? "the screen is on" : NULL;
}

static const char *check_lease(struct trial *t) {
    struct rt_helper_status helper;
    const char *folder = rt_phone_state_folder(t->arena, &t->adb, &t->err);
    if (!folder || (t->lease = rt_lease_take(folder, t->adb.serial, &t->err)) < 0)
        return NULL;
    if (rt_helper_query(&t->adb, t->deadline, &helper, NULL) && helper.running &&
        (helper.leased || helper.clients > 0))
        return fail(t, "another retap is using the device's helper");
    const char *files = ask(t, "ls " HELPER_FILES " 2>/dev/null; :", "list the helper's files");
    t->had_files = !rt_is_empty(files);
    return files ? "no other retap is driving it" : NULL;
}

static const char *check_push(struct trial *t) {
    unsigned char *bytes = rt_arena_alloc(t->arena, PROBE_BYTES, 1);
    for (size_t i = 0; i < PROBE_BYTES; i++)
        bytes[i] = (unsigned char)(i + i / 251);
    struct rt_buf back = {0};
    bool copied =
        rt_adb_push(&t->adb, bytes, PROBE_BYTES, PROBE_FILE, 0444, t->deadline, &t->err) &&
        rt_adb_pull(&t->adb, PROBE_FILE, t->deadline, &back, &t->err);
    bool same = back.size == PROBE_BYTES && memcmp(back.data, bytes, PROBE_BYTES) == 0;
    rt_buf_free(&back);
    if (copied && !same)
        return fail(t, "a file comes back changed");
    return copied ? rt_arena_printf(t->arena, "%d KB there and back", PROBE_BYTES / 1000) : NULL;
}

static const char *check_log(struct trial *t) {
    if (!rt_log_open(&t->log, &t->adb, NULL, t->deadline, &t->err) ||
        !rt_log_barrier(&t->log, t->deadline, &t->err))
        return NULL;
    return t->log.deaf ? fail(t, "a line that was logged did not come back")
                       : "a line that was logged came back";
}

/* Only words: a real crash would leave a report on the phone. */
static const char *check_crash_watch(struct trial *t) {
    rt_log_watch(&t->log, PRETENDER);
    if (!ask(t,
             "log -p e -t AndroidRuntime 'FATAL EXCEPTION: main\nProcess: " PRETENDER
             ", PID: 0\nNothing has crashed: retap doctor is testing the log'",
             "write to the log") ||
        !rt_log_barrier(&t->log, t->deadline, &t->err))
        return NULL;
    const struct rt_report *report = rt_crashes_pending(&t->log.crashes);
    return report && strstr(report->crash.cause, "retap doctor")
               ? "a made-up crash report was recognised"
               : fail(t, "a made-up crash report went unnoticed");
}

static const char *check_getevent(struct trial *t) {
    const char *text = ask(t, "getevent -p; :", "list the input devices");
    if (!text)
        return NULL;
    struct rt_input_devices devices = rt_getevent_devices(t->arena, text);
    for (size_t i = 0; i < devices.count; i++) {
        const struct rt_input_device *panel = &devices.items[i];
        if (panel->is_panel)
            return rt_arena_printf(t->arena, "a touchscreen with axes to %d,%d, %s slots",
                                   panel->x.max, panel->y.max,
                                   panel->slot.exists ? "with" : "without");
    }
    return fail(
        t, rt_arena_printf(t->arena, "none of %zu input devices is a touchscreen", devices.count));
}

/* A warm helper would prove nothing about starting one. */
static const char *check_helper(struct trial *t) {
    if (rt_helper_stop(&t->adb, t->deadline, &t->err))
        t->driver = rt_helper_open(&t->adb, false, t->deadline, &t->err);
    if (!t->driver && strstr(t->err.hint, RT_HELPER_STEM))
        *t->err.hint = '\0'; /* its log is about to go */
    return t->driver ? "started, and connected to UiAutomation" : NULL;
}

/* The first screen with `least` windows, or else the last one read. */
static struct rt_screen *read_screen(struct trial *t, int least) {
    for (rt_ms until = rt_now() + WINDOWS_MS;;) {
        struct rt_reading reading;
        if (!t->driver->ops->read(t->driver, (struct rt_read){0}, t->deadline, &reading, &t->err))
            return NULL;
        if (reading.screen->window_count >= least || reading.began >= until)
            return reading.screen;
        rt_screen_release(reading.screen);
        if (!rt_watch_sleep(NULL, rt_now() + POLL_MS, &t->err))
            return NULL;
    }
}

static const char *check_tree(struct trial *t) {
    struct rt_screen *screen = read_screen(t, 1);
    if (!screen)
        return NULL;
    const char *found =
        screen->node_count == 0
            ? fail(t, "the screen has no nodes")
            : rt_arena_printf(t->arena, "%d nodes on %dx%d, rotation %d", screen->node_count,
                              screen->width, screen->height, screen->rotation);
    rt_screen_release(screen);
    return found;
}

static const char *check_windows(struct trial *t) {
    struct rt_screen *screen = read_screen(t, 2);
    if (!screen)
        return NULL;
    int all = screen->window_count, apps = 0;
    for (int i = 0; i < all; i++)
        apps += screen->windows[i].type == RT_WINDOW_APP;
    rt_screen_release(screen);
    return all > apps ? rt_arena_printf(t->arena, "%d of apps, and %d others", apps, all - apps)
                      : fail(t, "no status bar, navigation bar or keyboard is listed");
}

static const char *check_screenshot(struct trial *t) {
    struct rt_buf png = {0};
    int width, height;
    bool ok = t->driver->ops->screenshot(t->driver, t->deadline, &png, &t->err) &&
              rt_png_check(png.data, png.size, &width, &height, &t->err) &&
              t->driver->ops->fingerprint(t->driver, t->deadline, &(uint64_t){0}, &t->err);
    rt_buf_free(&png);
    return ok ? rt_arena_printf(t->arena, "%dx%d, not kept", width, height) : NULL;
}

static const char *check_input(struct trial *t) {
    const struct rt_gesture key = {RT_GESTURE_KEY, .key = KEYCODE_UNKNOWN};
    return t->driver->ops->act(t->driver, &key, t->deadline, &t->err) == RT_SENT
               ? "a key that means nothing was taken"
               : NULL;
}

static void close_driver(struct trial *t) {
    if (t->driver)
        t->driver->ops->close(t->driver, false);
    t->driver = NULL;
}

static const char *check_fallback(struct trial *t) {
    close_driver(t);
    if (!rt_helper_stop(&t->adb, t->deadline, &t->err))
        return NULL;
    t->driver = rt_stock_open(&t->adb);
    return "the helper is out of the way of stock commands";
}

static const char *tidy(struct trial *t) {
    close_driver(t);
    const char *command = t->had_files ? "rm -f " PROBE_FILE : "rm -f " PROBE_FILE " " HELPER_FILES;
    return rt_helper_stop(&t->adb, t->deadline, &t->err) && ask(t, command, "remove the files")
               ? "no file or process of this test is left"
               : NULL;
}

#define REPORT_IT "please report this, with these lines"
#define UNLOCK "unlock the phone, go to its home screen, and try again"
#define STOCK_ONLY "only the fallback needs this; " UNLOCK

static const struct check {
    const char *name;
    const char *(*run)(struct trial *t);
    enum part needs, gives;
    bool is_needed;
    const char *hint; /* for an error that brings none */
} checks[] = {
    {"retap", check_retap},
    {"adb", check_server, NOTHING, SERVER, true, "run `adb kill-server`, then try again"},
    {"device", check_device, SERVER, DEVICE, true, "see what `adb devices` lists"},
    {"shell", check_shell, DEVICE, SHELL, true, "retap needs Android 7 or later"},
    {"model", check_model, SHELL, NOTHING, true, "it may still be booting; try again"},
    {"commands", check_commands, SHELL, NOTHING, false, REPORT_IT},
    {"awake", check_awake, SHELL, NOTHING, false, UNLOCK},
    {"getevent", check_getevent, SHELL, NOTHING, false,
     "only `retap record` needs one; `retap view` records with a mouse"},
    {"lease", check_lease, SHELL, LEASE, true, "wait for it to end, or run `retap helper stop`"},
    {"push", check_push, LEASE, NOTHING, true, "free some storage, or try another cable"},
    {"log", check_log, LEASE, LOG, true, "check \"Logger buffer sizes\" in Developer options"},
    {"crash watch", check_crash_watch, LOG, NOTHING, true, REPORT_IT},
    {"helper", check_helper, LEASE, HELPER, true, "use `--driver stock`, and " REPORT_IT},
    {"tree", check_tree, HELPER, NOTHING, true, UNLOCK},
    {"windows", check_windows, HELPER, NOTHING, false, UNLOCK},
    {"screenshot", check_screenshot, HELPER, NOTHING, true, UNLOCK},
    {"input", check_input, HELPER, NOTHING, true, UNLOCK},
    {"fallback", check_fallback, LEASE, STOCK, true, REPORT_IT},
    {"stock tree", check_tree, STOCK, NOTHING, false, STOCK_ONLY},
    {"stock screenshot", check_screenshot, STOCK, NOTHING, false, STOCK_ONLY},
    {"stock input", check_input, STOCK, NOTHING, false, STOCK_ONLY},
};
static const struct check tidying = {
    "tidy",  tidy, LEASE,
    NOTHING, true, "run `retap helper stop` and `adb shell 'rm /data/local/tmp/retap-*'`"};

/* Class names and frames only: an exception's message could quote the screen. */
static void say_trace(struct trial *t) {
    const char *log = ask(t, "cat " RT_HELPER_LOG, "read the helper's log");
    struct rt_founds lines = rt_regex_all(
        t->arena, log ? log : "", "^\\tat .*|^(?:Caused by: )?[\\w.$]+(?:Exception|Error)\\b");
    for (size_t i = 0; i < RT_MIN(lines.count, MOST_FRAMES); i++)
        rt_call_say(t->call, "       %s", rt_trimmed(t->arena, lines.items[i].group[0]));
}

static const char *giver_of(enum part part) {
    const struct check *check = checks;
    while (check->gives != part)
        check++;
    return check->name;
}

static void run(struct trial *t, const struct check *check) {
    rt_ms began = rt_now();
    t->deadline = began + CHECK_MS;
    t->err = (struct rt_error){0};
    if (check->needs && !t->has[check->needs]) {
        rt_call_say(t->call, "skip %s: needs %s", check->name, giver_of(check->needs));
        return;
    }
    const char *found = check->run(t);
    long long time = rt_now() - began;
    if (found) {
        t->has[check->gives] = true;
        rt_call_say(t->call, "ok   %s (%lld ms): %s", check->name, time, found);
    } else if (!rt_cancelled()) {
        rt_call_say(t->call, "%s %s (%lld ms): %s | hint: %s", check->is_needed ? "FAIL" : "warn",
                    check->name, time, t->err.message, *t->err.hint ? t->err.hint : check->hint);
        if (check->is_needed && t->failures++ == 0)
            t->code = t->has[DEVICE] ? RT_FAILED : t->err.code;
        if (t->err.code == RT_HELPER_FAILED)
            say_trace(t);
    }
    if (t->call->flush)
        t->call->flush(t->call->out);
}

bool rt_call_selftest(struct rt_call *call, const char *serial) {
    struct trial t = {call, call->args->arena, serial, .lease = -1};
    const char *home = getenv("HOME");
    if (home && strlen(home) > 1)
        rt_mask_add(&call->live->mask, "HOME", home);
    for (size_t i = 0; i < RT_COUNT(checks) && !rt_cancelled(); i++)
        run(&t, &checks[i]);
    bool cancelled = rt_cancelled();
    rt_cancel_reset();
    run(&t, &tidying);
    rt_log_close(&t.log);
    if (t.lease >= 0)
        close(t.lease);
    if (cancelled || rt_cancelled())
        return rt_fail(call->err, RT_INTERRUPTED, "interrupted");
    return t.failures == 0 || rt_fail(call->err, t.code, "%d of the checks failed", t.failures);
}
