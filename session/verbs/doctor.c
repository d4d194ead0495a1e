/* Checks what retap needs of this computer and its devices. It changes nothing on a device. */
#include <stdlib.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/qr.h"
#include "base/script/script.h"
#include "device/emulator.h"
#include "device/sdk.h"
#include "session/config.h"
#include "session/setup.h"
#include "session/verbs/selftest.h"

enum {
    ANSWER_MS = 15000,
    OLDEST_API = 24
};

/* Each check says what it found, or gives NULL and an error. */
static const char *check_config(struct rt_arena *arena, struct rt_error *err) {
    struct rt_config config;
    return rt_config_load(arena, &config, err) ? rt_project_folder(arena) : NULL;
}

static const char *check_state(struct rt_arena *arena, struct rt_error *err) {
    const char *runs = rt_state_folder(arena, "runs", err);
    return runs ? rt_path_folder(arena, runs) : NULL;
}

static const char *check_adb(struct rt_arena *arena, struct rt_error *err) {
    return rt_adb_program(arena, err);
}

static const char *check_server(struct rt_arena *arena, struct rt_error *err) {
    struct rt_adb adb;
    const char *version = rt_adb_init(&adb, err)
                              ? rt_adb_ask(&adb, arena, "version", rt_now() + ANSWER_MS, err)
                              : NULL;
    return version ? rt_arena_printf(arena, "version %ld at %s:%s", strtol(version, NULL, 16),
                                     adb.host, adb.port)
                   : NULL;
}

static const char *describe(struct rt_adb adb, const struct rt_adb_device *device,
                            struct rt_arena *arena, struct rt_error *err) {
    rt_ms deadline = rt_now() + ANSWER_MS;
    const char *level = rt_adb_choose(&adb, device->serial, deadline, err)
                            ? rt_adb_text(&adb, arena, "getprop ro.build.version.sdk",
                                          "read the API level", deadline, err)
                            : NULL;
    long api = level ? strtol(level, NULL, 10) : 0;
    if (api >= OLDEST_API)
        return rt_arena_printf(arena, "%s (API %ld)", device->serial, api);
    if (level)
        rt_fail(err, RT_FAILED, "%s has API level %ld, and retap needs %d", device->serial, api,
                OLDEST_API);
    return NULL;
}

static const char *check_devices(struct rt_arena *arena, struct rt_error *err) {
    struct rt_adb adb;
    struct rt_adb_devices devices;
    if (!rt_adb_init(&adb, err) || !rt_adb_list(&adb, arena, rt_now() + ANSWER_MS, &devices, err))
        return NULL;
    const char *all = NULL;
    rt_fail(err, RT_NO_DEVICE, "no device is attached");
    rt_hint(err, "plug in a phone, or use `retap pair` or `retap emulator start`");
    for (size_t i = 0; i < devices.count; i++) {
        const char *one = describe(adb, &devices.items[i], arena, err);
        if (!one)
            return NULL;
        all = all ? rt_arena_printf(arena, "%s, %s", all, one) : one;
    }
    return all;
}

static const char *check_mdns(struct rt_arena *arena, struct rt_error *err) {
    struct rt_adb adb;
    if (!rt_adb_init(&adb, err))
        return NULL;
    const char *said = rt_adb_ask(&adb, arena, "mdns:check", rt_now() + ANSWER_MS, err);
    if (said && !rt_starts_with(said, "ERROR"))
        return rt_trimmed(arena, said);
    if (said)
        rt_fail(err, RT_UNAVAILABLE, "%s", rt_trimmed(arena, said));
    rt_hint(err, "`pair` needs an adb server of platform-tools 30 or later");
    return NULL;
}

static const char *check_emulator(struct rt_arena *arena, struct rt_error *err) {
    struct rt_adb adb;
    struct rt_avds avds;
    return rt_adb_init(&adb, err) && rt_avds_list(&adb, arena, &avds, err)
               ? rt_arena_printf(arena, "AVDs: %zu", avds.count)
               : NULL;
}

static const char *check_script(struct rt_arena *arena, struct rt_error *err) {
    (void)arena;
    return rt_script_parses("0", &(int){0}, err) ? "JavaScriptCore loads" : NULL;
}

static const char *check_qr(struct rt_arena *arena, struct rt_error *err) {
    (void)arena;
    return rt_qr_load(err) ? "libqrencode loads" : NULL;
}

static const char *check_agent(struct rt_arena *arena, struct rt_error *err) {
    for (int part = 0; part < RT_SETUP_PARTS; part++) {
        struct rt_setup_change change;
        if (!rt_setup_plan(arena, part, false, &change, err))
            return NULL;
        if (change.text) {
            rt_fail(err, RT_NOT_FOUND, "this project lacks %s", change.what);
            rt_hint(err, "see `retap setup`");
            return NULL;
        }
    }
    return "the skill, the MCP entry and the guard are in place";
}

static bool check_computer(struct rt_call *c) {
    static const struct {
        const char *name;
        const char *(*run)(struct rt_arena *arena, struct rt_error *err);
        bool needed;
    } checks[] = {
        {"config", check_config, true},
        {"state", check_state, true},
        {"adb", check_adb, false},
        {"adb server", check_server, true},
        {"devices", check_devices, false},
        {"wireless", check_mdns, false},
        {"qr", check_qr, false},
        {"emulator", check_emulator, false},
        {"javascript", check_script, false},
        {"agent", check_agent, false},
    };
    int failures = 0;
    for (size_t i = 0; i < RT_COUNT(checks); i++) {
        struct rt_error fault = {0};
        const char *found = checks[i].run(c->args->arena, &fault);
        if (rt_cancelled())
            return rt_fail(c->err, RT_INTERRUPTED, "interrupted");
        if (found)
            rt_call_say(c, "ok   %s: %s", checks[i].name, found);
        else
            rt_call_say(c, "%s %s: %s%s%s", checks[i].needed ? "FAIL" : "warn", checks[i].name,
                        fault.message, *fault.hint ? " | hint: " : "", fault.hint);
        failures += !found && checks[i].needed;
    }
    return failures == 0 || rt_fail(c->err, RT_FAILED, "%d of the checks failed", failures);
}

/* A serial that follows --device after a space arrives as a word, unless it is a number. */
static bool doctor(struct rt_call *c) {
    const char *device = rt_args_value(c->args, "device"), *word = rt_args_value(c->args, "serial");
    if (word && !rt_equal(device, ""))
        return rt_call_misused(c, "one serial goes after --device", "doctor --device SERIAL");
    if (!device)
        return check_computer(c);
    struct rt_args chosen = {.arena = c->args->arena};
    if (word || *device)
        RT_PUSH(chosen.arena, chosen.flags, (struct rt_pair){"device", word ? word : device});
    struct rt_phone_options options = {0};
    return rt_target_options(&chosen, &options, c->err) && rt_call_selftest(c, options.serial);
}

const struct rt_cli_command rt_verb_doctor = {
    .name = "doctor",
    .usage = "[--device [SERIAL]]",
    .summary = "Check adb, devices, the emulator, libraries and settings",
    .flags = RT_FLAGS({"device", 's', "[SERIAL]", "Test one device, and print a report for a bug",
                       .cli_only = true},
                      {"serial", 0, "SERIAL", NULL, RT_OPTIONAL_WORD}),
    .perform = doctor,
    .traits = RT_READ_ONLY | RT_IDEMPOTENT,
};
