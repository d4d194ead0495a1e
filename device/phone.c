#include "device/phone.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/text.h"
#include "device/control/control.h"
#include "device/control/settings.h"
#include "device/devtools/devtools.h"
#include "device/driver.h"
#include "device/helper/helper.h"
#include "device/state.h"

#define OPEN_TIME 60000
#define PROBE_TIME 10000
#define CLOSE_TIME 5000
#define PAGE_TIME 10000
#define PAGE_PAUSE 20

const char *const rt_driver_names[] = {"auto", "helper", "stock", NULL};

struct phone {
    struct rt_device device;
    struct rt_clock clock;
    struct rt_phone_options options;
    struct rt_arena arena;
    struct rt_adb adb;
    const char *folder;
    int lease;
    struct rt_log log;
    struct rt_controls controls;
    struct rt_driver *driver;
    bool on_helper, devtools;
    bool warned_deaf, warned_devtools;
};

static struct phone *phone_of(struct rt_device *device) {
    return (struct phone *)device;
}

static void warn(const struct phone *phone, const char *message) {
    if (phone->device.warn)
        phone->device.warn(phone->device.warn_context, message);
}

/* A closed stream may be a dead helper or a pulled cable: a trivial command tells which. Says
 * whether the device still answers, and leaves in `err` what the caller should hear. */
static bool diagnose(struct phone *phone, struct rt_error *err) {
    struct rt_adb adb = phone->adb;
    adb.watch = NULL;
    struct rt_output output = {0};
    struct rt_error probe;
    bool answers = rt_adb_shell(&adb, "true", rt_now() + PROBE_TIME, &output, &probe);
    rt_output_free(&output);
    if (answers) {
        if (err->code == RT_TIMEOUT || err->code == RT_DEVICE_LOST)
            err->code = RT_ADB_FAILED;
    } else if (probe.code != RT_TIMEOUT) {
        *err = probe;
    } else {
        rt_fail(err, RT_DEVICE_LOST, "device %s has stopped answering", adb.serial);
        rt_hint(err, "check the cable, and that `adb devices` still lists it");
    }
    return answers;
}

static bool is_transport_fault(enum rt_code code) {
    return code == RT_TIMEOUT || code == RT_DEVICE_LOST || code == RT_ADB_FAILED ||
           code == RT_HELPER_FAILED || code == RT_INTERNAL || code == RT_BAD_FILE;
}

static bool failed(struct phone *phone, struct rt_error *err) {
    if (is_transport_fault(err->code))
        diagnose(phone, err);
    return false;
}

static void use(struct phone *phone, struct rt_driver *driver, bool is_helper) {
    phone->driver = driver;
    phone->on_helper = phone->device.cheap_reads = is_helper;
    phone->device.driver = driver->name;
}

/* After a failure of the driver: true if stock commands have now taken the helper's place. */
static bool fall_back(struct phone *phone, struct rt_error *err) {
    if (!is_transport_fault(err->code) || !diagnose(phone, err) || !phone->on_helper)
        return false;
    if (phone->options.driver == RT_DRIVER_HELPER) {
        err->code = RT_HELPER_FAILED;
        if (!err->hint[0])
            rt_hint(err, "`--driver stock` works without the helper");
        return false;
    }
    bool interrupts = phone->log.interrupts;
    phone->log.interrupts = false;
    if (phone->driver)
        phone->driver->ops->close(phone->driver, true);
    else
        rt_helper_stop(&phone->adb, rt_now() + CLOSE_TIME, NULL);
    phone->log.interrupts = interrupts;
    use(phone, rt_stock_open(&phone->adb), false);
    warn(phone,
         rt_arena_printf(&phone->arena, "the helper failed, so slower stock commands take over: %s",
                         err->message));
    return true;
}

/* The time that the helper wasted is not held against the second try. */
static rt_ms renewed(rt_ms began, rt_ms deadline) {
    return deadline + (rt_now() - began);
}

static bool tend_log(struct phone *phone, rt_ms deadline, struct rt_error *err) {
    if (!rt_log_refresh(&phone->log, deadline, err))
        return failed(phone, err);
    if (phone->log.deaf && !phone->warned_deaf) {
        phone->warned_deaf = true;
        warn(phone, "the device's log cannot be read, so a crash may go unnoticed; check "
                    "\"Logger buffer sizes\" in Developer options");
    }
    return true;
}

/* A page that cannot be read leaves the native tree, as in Maestro. */
static bool add_pages(struct phone *phone, rt_ms deadline, struct rt_reading *reading,
                      struct rt_error *err) {
    struct rt_arena scratch = {0};
    struct rt_pages pages = {0};
    bool whole = rt_devtools_read(&phone->adb, RT_MIN(deadline, rt_now() + PAGE_TIME), &scratch,
                                  &pages, err);
    bool ok = whole || (err->code != RT_APP_CRASHED && err->code != RT_INTERRUPTED);
    struct rt_screen *merged = ok ? rt_devtools_merge(reading->screen, pages, err) : NULL;
    if (ok && !(whole && merged) && !phone->warned_devtools) {
        phone->warned_devtools = true;
        warn(phone, rt_arena_printf(&scratch, "cannot read a WebView's page: %s", err->message));
    }
    if (merged || !ok) {
        rt_screen_release(reading->screen);
        reading->screen = merged;
    }
    reading->ended = rt_now();
    rt_arena_destroy(&scratch);
    return ok;
}

static bool read_screen(struct phone *phone, struct rt_read request, rt_ms deadline,
                        struct rt_reading *reading, struct rt_error *err) {
    /* The driver cannot see a page change, so the waiting is done here. */
    if (phone->devtools && rt_screen_has_web_view(request.differs_from)) {
        if (!rt_watch_sleep(phone->adb.watch, RT_MIN(request.until, rt_now() + PAGE_PAUSE), err))
            return false;
        request = (struct rt_read){0};
    }
    rt_ms began = rt_now();
    while (!phone->driver->ops->read(phone->driver, request, deadline, reading, err)) {
        if (!fall_back(phone, err))
            return false;
        deadline = renewed(began, deadline);
    }
    return !phone->devtools || !rt_screen_has_web_view(reading->screen) ||
           add_pages(phone, deadline, reading, err);
}

static bool phone_read(struct rt_device *device, struct rt_read request, rt_ms deadline,
                       struct rt_reading *reading, struct rt_error *err) {
    struct phone *phone = phone_of(device);
    *reading = (struct rt_reading){0};
    if (!rt_controls_tick(&phone->controls, deadline, err))
        return failed(phone, err);
    if (!tend_log(phone, deadline, err) || !rt_log_check(&phone->log, err))
        return false;
    phone->log.interrupts = true;
    bool ok = read_screen(phone, request, deadline, reading, err);
    phone->log.interrupts = false;
    return ok;
}

static enum rt_delivery phone_act(struct rt_device *device, const struct rt_gesture *gesture,
                                  rt_ms deadline, struct rt_error *err) {
    struct phone *phone = phone_of(device);
    rt_ms began = rt_now();
    if (rt_cancelled()) {
        rt_fail(err, RT_INTERRUPTED, "interrupted");
        return RT_UNSENT;
    }
    for (;;) {
        enum rt_delivery delivery = phone->driver->ops->act(phone->driver, gesture, deadline, err);
        if (delivery == RT_SENT || !fall_back(phone, err) || delivery == RT_UNKNOWN)
            return delivery;
        deadline = renewed(began, deadline);
    }
}

static bool phone_screenshot(struct rt_device *device, rt_ms deadline, struct rt_buf *png,
                             struct rt_error *err) {
    struct phone *phone = phone_of(device);
    rt_ms began = rt_now();
    while (!phone->driver->ops->screenshot(phone->driver, deadline, png, err)) {
        if (!fall_back(phone, err))
            return false;
        deadline = renewed(began, deadline);
    }
    return true;
}

static bool phone_fingerprint(struct rt_device *device, rt_ms deadline, uint64_t *hash,
                              struct rt_error *err) {
    struct phone *phone = phone_of(device);
    rt_ms began = rt_now();
    while (!phone->driver->ops->fingerprint(phone->driver, deadline, hash, err)) {
        if (!fall_back(phone, err))
            return false;
        deadline = renewed(began, deadline);
    }
    return true;
}

static bool phone_control(struct rt_device *device, const struct rt_control *request,
                          rt_ms deadline, struct rt_answer *answer, struct rt_error *err) {
    struct phone *phone = phone_of(device);
    if (request->kind == RT_CONTROL_DEVTOOLS) {
        phone->devtools = request->on;
        return true;
    }
    return rt_controls_run(&phone->controls, request, deadline, answer, err) || failed(phone, err);
}

static bool phone_shell(struct rt_device *device, const char *command, rt_ms deadline,
                        struct rt_output *output, struct rt_error *err) {
    struct phone *phone = phone_of(device);
    if (!tend_log(phone, deadline, err) ||
        (!device->shell_outlasts_crash && !rt_log_check(&phone->log, err)))
        return false;
    phone->log.interrupts = !device->shell_outlasts_crash;
    bool ok = rt_adb_shell(&phone->adb, command, deadline, output, err);
    phone->log.interrupts = false;
    if (ok)
        return true;
    if (err->code != RT_TIMEOUT)
        return failed(phone, err);
    if (diagnose(phone, err))
        rt_fail(err, RT_TIMEOUT, "the command did not end in time");
    return false;
}

static void phone_watch(struct rt_device *device, const char *app) {
    struct phone *phone = phone_of(device);
    if (!app)
        phone->devtools = false;
    rt_log_watch(&phone->log, app);
}

static bool phone_take_crash(struct rt_device *device, struct rt_crash *crash) {
    return rt_log_take_crash(&phone_of(device)->log, crash);
}

static bool phone_log_barrier(struct rt_device *device, rt_ms deadline, struct rt_error *err) {
    struct phone *phone = phone_of(device);
    return rt_log_barrier(&phone->log, deadline, err) ? tend_log(phone, deadline, err)
                                                      : failed(phone, err);
}

static void phone_log(struct rt_device *device, struct rt_buf *out) {
    const struct rt_buf *text = &phone_of(device)->log.text;
    rt_buf_add(out, rt_buf_text(text), text->size);
}

static rt_ms phone_log_time(const struct rt_device *device) {
    return ((const struct phone *)device)->log.latest;
}

static void phone_close(struct rt_device *device) {
    struct phone *phone = phone_of(device);
    /* The phone is put back as it was, also after Ctrl-C. */
    bool cancelled = rt_cancelled();
    rt_cancel_reset();
    rt_controls_close(&phone->controls, rt_now() + CLOSE_TIME);
    if (phone->driver)
        phone->driver->ops->close(phone->driver, false);
    if (cancelled)
        rt_cancel();

    if (phone->log.latest)
        rt_cursor_save(phone->folder, rt_log_cursor(&phone->log));
    rt_log_close(&phone->log);
    if (phone->lease >= 0)
        close(phone->lease);
    rt_arena_destroy(&phone->arena);
    free(phone);
}

static rt_ms clock_now(struct rt_clock *clock) {
    (void)clock;
    return rt_now();
}

static void clock_sleep(struct rt_clock *clock, rt_ms duration) {
    struct phone *phone = (struct phone *)((char *)clock - offsetof(struct phone, clock));
    phone->log.interrupts = true;
    if (rt_log_check(&phone->log, NULL))
        rt_watch_sleep(phone->adb.watch, rt_now() + duration, NULL);
    phone->log.interrupts = false;
}

static bool take_charge(struct phone *phone, rt_ms deadline, struct rt_error *err) {
    phone->lease = rt_lease_take(phone->folder, phone->adb.serial, err);
    if (phone->lease < 0)
        return false;
    struct rt_error why;
    if (!rt_settings_recover(&phone->adb, phone->folder, &why) && why.code == RT_FAILED)
        warn(phone, why.message);
    struct rt_log_cursor cursor;
    bool resume = phone->options.resume_log && rt_cursor_load(phone->folder, &cursor);
    if (!rt_log_open(&phone->log, &phone->adb, resume ? &cursor : NULL, deadline, err))
        return failed(phone, err);
    phone->adb.watch = &phone->log.watch;
    return true;
}

static bool open_driver(struct phone *phone, rt_ms deadline, struct rt_error *err) {
    if (phone->options.driver == RT_DRIVER_STOCK) {
        use(phone, rt_stock_open(&phone->adb), false);
        return rt_helper_stop(&phone->adb, deadline, err) || failed(phone, err);
    }
    phone->on_helper = true;
    struct rt_driver *helper = rt_helper_open(&phone->adb, phone->options.look_only, deadline, err);
    if (helper)
        use(phone, helper, true);
    return helper || fall_back(phone, err);
}

struct rt_device *rt_phone_open(const struct rt_phone_options *options, struct rt_error *err) {
    static const struct rt_device_ops ops = {
        .read = phone_read,
        .act = phone_act,
        .control = phone_control,
        .shell = phone_shell,
        .screenshot = phone_screenshot,
        .fingerprint = phone_fingerprint,
        .watch = phone_watch,
        .take_crash = phone_take_crash,
        .log_barrier = phone_log_barrier,
        .log = phone_log,
        .log_time = phone_log_time,
        .close = phone_close,
    };
    struct phone *phone = rt_alloc(sizeof *phone);
    phone->device = (struct rt_device){.ops = &ops,
                                       .clock = &phone->clock,
                                       .name = phone->adb.serial,
                                       .warn = options->warn,
                                       .warn_context = options->warn_context};
    phone->clock = (struct rt_clock){clock_now, clock_sleep};
    phone->options = *options;
    phone->controls = (struct rt_controls){
        .adb = &phone->adb, .log = &phone->log, .holds_location = phone->options.hold_location};
    phone->lease = -1;

    rt_ms deadline = rt_now() + OPEN_TIME;
    if (rt_adb_init(&phone->adb, err) &&
        rt_adb_choose(&phone->adb, options->serial, deadline, err) &&
        (phone->folder = rt_phone_state_folder(&phone->arena, &phone->adb, err)) &&
        (options->look_only || take_charge(phone, deadline, err)) &&
        open_driver(phone, deadline, err))
        return &phone->device;
    phone_close(&phone->device);
    return NULL;
}

bool rt_phone_list(struct rt_arena *arena, struct rt_adb_devices *devices, struct rt_error *err) {
    struct rt_adb adb;
    return rt_adb_init(&adb, err) && rt_adb_list(&adb, arena, rt_now() + OPEN_TIME, devices, err);
}

const struct rt_adb *rt_phone_adb(const struct rt_device *device) {
    return &((const struct phone *)device)->adb;
}

const char *rt_phone_state(const struct rt_device *device) {
    return ((const struct phone *)device)->folder;
}
