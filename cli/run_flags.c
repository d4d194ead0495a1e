#include "cli/run_flags.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "agent/model/judge.h"
#include "base/file.h"
#include "base/process.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/reports.h"
#include "session/target.h"

const struct rt_flag rt_run_flags[] = {
    {"env", 'e', "NAME=VALUE", "Set a variable; may be repeated"},
    {"config", 0, "FILE", "The workspace's config (config.yaml)"},
    {"include-tags", 0, "TAG,...", "Run only flows with one of these tags"},
    {"exclude-tags", 0, "TAG,...", "Leave out flows with one of these tags"},
    {"device", 0, "SERIAL,...", "The devices (all that are attached; also --udid)"},
    {"shard-split", 0, "N", "Share the flows among N devices (also -s, --shards)"},
    {"shard-all", 0, "N", "Run every flow on each of N devices"},
    RT_MATRIX_FLAGS,
    RT_DRIVER_FLAG,
    {"tape", 0, "FILE", "Run against a tape in place of a device"},
    {"save-tape", 0, "FILE", "Also write the run's tape here"},
    {"continuous", 'c', NULL, "Run one flow again whenever its files change"},
    {"from-step", 0, "N", "Resume one flow at this step, as `explain` numbers them"},
    {"allow-crash", 0, NULL, "A crash of the app is a warning"},
    {"pace", 0, "fast|maestro", "maestro keeps Maestro's pauses (fast; also app)"},
    {"lookup-timeout", 0, "MS", "How long to look for an element (17000)"},
    {"absence-timeout", 0, "MS", "The same for a condition or an optional step (7000)"},
    {"window", 0, "MS", "The reaction window (500)"},
    {"long-window", 0, "MS", "The window while an action shows no effect (1500)"},
    {"without-rule", 0, "RULE,...", "Switch waiting rules off, to find out why a step waits"},
    {"seed", 0, "N", "Of random input, faker and Math.random"},
    {"test-output-dir", 0, "DIR", "Keep evidence in DIR/TIME"},
    {"debug-output", 0, "DIR", "Keep evidence in DIR/.maestro/tests/TIME"},
    {"flatten-debug-output", 0, NULL, "Keep evidence in that DIR itself"},
    RT_REPORT_FLAGS,
    {"retries", 0, "N", "Try a failing flow up to N more times; a late pass is flaky"},
    {"shard", 0, "I/N", "Run the Ith of N parts of the flows; `merge` joins them"},
    {"profile", 0, NULL, "Show where each step's time went"},
    {"verbose", 0, NULL, "Also show each gesture and request"},
    {"json", 0, NULL, "Print the results as JSON"},
    {"color", 0, NULL, "Colour, also outside a terminal (also --ansi)"},
    {"no-color", 0, NULL, "No colour (also --no-ansi)"},
    {"host", 0, "HOST", "The adb server's address"},
    {"port", 0, "PORT", "The adb server's port"},
    {"server", 0, "HOST:PORT,...", "Use the devices of these adb servers"},
    {"shards", 's', "N", NULL},
    {"udid", 0, "SERIAL", NULL},
    {"ansi", 0, NULL, NULL},
    {"no-ansi", 0, NULL, NULL},
    {"platform", 'p', "android", NULL},
    /* These ask for nothing here: the helper is pushed whenever the phone's differs, and the rest
     * are for iOS, the web and Maestro's own driver. */
    {"reinstall-driver", 0, NULL, NULL},
    {"no-reinstall-driver", 0, NULL, NULL},
    {"headless", 0, NULL, NULL},
    {"screen-size", 0, "WxH", NULL},
    {"apple-team-id", 0, "ID", NULL},
    {"driver-host-port", 0, "PORT", NULL},
    /* Refused below. */
    {"analyze", 0, NULL, NULL},
    {"api-url", 0, "URL", NULL},
    {"api-key", 0, "KEY", NULL},
    {0},
};

static bool refuse_unsupported(const struct rt_args *args, struct rt_error *err) {
    static const char cloud[] = "retap does not use Maestro's cloud";
    static const struct {
        const char *flag, *allowed, *why;
    } refused[] = {
        {"analyze", NULL, cloud},
        {"api-url", NULL, cloud},
        {"api-key", NULL, cloud},
        {"platform", "android", "retap drives only Android"},
    };
    for (size_t i = 0; i < RT_COUNT(refused); i++) {
        const char *value = rt_args_value(args, refused[i].flag), *allowed = refused[i].allowed;
        if (value && !(allowed && strcasecmp(value, allowed) == 0)) {
            rt_fail(err, RT_USAGE, "--%s%s%s is not supported", refused[i].flag, allowed ? " " : "",
                    allowed ? value : "");
            return rt_hint(err, "%s", refused[i].why);
        }
    }
    return true;
}

static bool read_waiting(const struct rt_args *args, struct rt_run_options *options,
                         struct rt_error *err) {
    static const char *const paces[] = {"fast", "maestro", "app", NULL};
    const struct {
        const char *flag;
        int least;
        rt_ms *value;
    } times[] = {
        {"lookup-timeout", 1, &options->lookup_timeout},
        {"absence-timeout", 0, &options->absence_timeout},
        {"window", 1, &options->window},
        {"long-window", 1, &options->long_window},
    };
    for (size_t i = 0; i < RT_COUNT(times); i++) {
        int value = 0;
        if (!rt_args_int(args, times[i].flag, times[i].least, INT_MAX, &value, err))
            return false;
        *times[i].value = value;
    }
    options->has_absence_timeout = rt_args_has(args, "absence-timeout");
    struct rt_strings rules = rt_args_list(args, "without-rule");
    for (size_t i = 0; i < rules.count; i++)
        if (!rt_rules_parse(rules.items[i], &options->rules_off, err))
            return false;
    int pace = 0;
    bool ok = rt_args_choice(args, "pace", paces, &pace, err);
    options->maestro_pace = pace == 1;
    return ok;
}

static bool read_servers(const struct rt_args *args, struct rt_strings *servers,
                         struct rt_error *err) {
    *servers = rt_args_list(args, "server");
    if (rt_args_has(args, "server") &&
        (!servers->count || rt_args_has(args, "host") || rt_args_has(args, "port")))
        return rt_fail(err, RT_USAGE, "--server takes HOST:PORT, in place of --host and --port");
    for (size_t i = 0; i < servers->count; i++)
        if (!rt_use_server(servers->items[i], err))
            return false;
    /* The adb client takes the server from the variables that adb itself reads. */
    static const struct rt_pair server[] = {{"host", "ANDROID_ADB_SERVER_ADDRESS"},
                                            {"port", "ANDROID_ADB_SERVER_PORT"}};
    for (size_t i = 0; i < RT_COUNT(server); i++) {
        const char *value = rt_args_value(args, server[i].name);
        if (value) {
            unsetenv("ADB_SERVER_SOCKET");
            rt_set_variable(server[i].value, value);
        }
    }
    return true;
}

static bool read_device_count(const struct rt_args *args, struct rt_fleet *fleet,
                              struct rt_error *err) {
    static const char *const flags[] = {"shards", "shard-split", "shard-all"};
    fleet->each = rt_args_has(args, "shard-all");
    if (fleet->each && (rt_args_has(args, "shards") || rt_args_has(args, "shard-split")))
        return rt_fail(err, RT_USAGE, "--shard-split and --shard-all cannot go together");
    for (size_t i = 0; i < RT_COUNT(flags); i++)
        if (!rt_args_int(args, flags[i], 1, RT_MOST_SHARDS, &fleet->count, err))
            return rt_hint(err, "give a number of devices, from 1 to %d; --device takes a serial",
                           RT_MOST_SHARDS);
    return true;
}

/* The first flag given that makes sense on one device only, or NULL. */
static const char *flag_for_one(const struct rt_args *args) {
    static const char *const flags[] = {"tape", "save-tape", "continuous", "from-step"};
    for (size_t i = 0; i < RT_COUNT(flags); i++)
        if (rt_args_has(args, flags[i]))
            return flags[i];
    return NULL;
}

static bool read_devices(const struct rt_args *args, struct rt_run_request *request,
                         struct rt_error *err) {
    struct rt_phone_options *phone = &request->suite.phone;
    struct rt_fleet *fleet = &request->fleet;
    struct rt_strings *serials = &fleet->devices.serials;
    if (!rt_target_options(args, phone, err) || !read_device_count(args, fleet, err) ||
        !read_servers(args, &fleet->devices.servers, err))
        return false;
    *serials = rt_args_list(args, rt_args_has(args, "device") ? "device" : "udid");
    if (request->suite.tape && (serials->count || rt_args_has(args, "driver")))
        return rt_fail(err, RT_USAGE,
                       "--tape runs without a device, so --device and --driver "
                       "cannot go with it");
    if (serials->count)
        phone->serial = serials->items[0];
    bool several = serials->count > 1 || fleet->count > 1 || fleet->devices.servers.count > 1;
    if (several && flag_for_one(args))
        return rt_fail(err, RT_USAGE, "--%s takes one device", flag_for_one(args));
    bool chosen = !rt_is_empty(phone->serial) || !rt_is_empty(getenv("ANDROID_SERIAL"));
    /* A lone flow has nothing to share out, and one of the devices may be somebody's own phone. */
    bool is_lone = !fleet->count && args->words.count == 1 && !rt_is_folder(args->words.items[0]);
    request->reach = several                                   ? RT_ON_FLEET
                     : chosen || is_lone || flag_for_one(args) ? RT_ON_ONE
                                                               : RT_ON_ATTACHED;
    return true;
}

static bool read_matrix(const struct rt_args *args, struct rt_run_request *request,
                        struct rt_error *err) {
    struct rt_fleet *fleet = &request->fleet;
    if (!rt_matrix_read(args, &request->matrix, err))
        return false;
    request->flows.paths = request->matrix.paths;
    fleet->needs_all = fleet->count || fleet->devices.serials.count || rt_args_has(args, "api");
    if (!request->matrix.is_visual && !rt_args_has(args, "api"))
        return true;
    const char *clash = flag_for_one(args)                         ? flag_for_one(args)
                        : fleet->count && !fleet->each             ? "shard-split"
                        : fleet->count && rt_args_has(args, "api") ? "shard-all"
                                                                   : NULL;
    if (clash)
        return rt_fail(err, RT_USAGE, "--%s cannot go with --matrix, --api and their flags", clash);
    if (fleet->devices.servers.count > 1)
        return rt_fail(err, RT_USAGE, "a matrix takes the devices of one adb server");
    fleet->each = true;
    request->reach = RT_ON_MATRIX;
    return true;
}

static bool read_shard(const struct rt_args *args, struct rt_shard *shard, struct rt_error *err) {
    const char *text = rt_args_value(args, "shard");
    if (!text)
        return true;
    struct rt_strings parts = rt_split(args->arena, text, '/');
    int64_t index, count;
    if (parts.count != 2 || !rt_parse_int(parts.items[0], &index) ||
        !rt_parse_int(parts.items[1], &count) || index < 1 || index > count ||
        count > RT_MOST_SHARDS) {
        rt_fail(err, RT_USAGE, "--shard takes I/N, not `%s`", text);
        return rt_hint(err, "I counts from 1 to N, and N is at most %d: --shard 2/3",
                       RT_MOST_SHARDS);
    }
    *shard = (struct rt_shard){(int)index, (int)count};
    return true;
}

bool rt_read_run_request(const struct rt_args *args, struct rt_run_request *request,
                         struct rt_error *err) {
    struct rt_suite *suite = &request->suite;
    *request =
        (struct rt_run_request){.flows = {.paths = args->words,
                                          .config = rt_args_value(args, "config"),
                                          .include_tags = rt_args_list(args, "include-tags"),
                                          .exclude_tags = rt_args_list(args, "exclude-tags")},
                                .suite = request->suite};
    suite->tape = rt_args_value(args, "tape");
    suite->save_tape = rt_args_value(args, "save-tape");
    suite->place = (struct rt_run_place){.output_folder = rt_args_value(args, "test-output-dir"),
                                         .debug_folder = rt_args_value(args, "debug-output"),
                                         .flatten = rt_args_has(args, "flatten-debug-output")};
    suite->options.model = rt_configured_judge();
    suite->options.allow_crash = rt_args_has(args, "allow-crash");
    struct rt_random fresh = {(uint64_t)rt_wall_time() << 20 ^ (uint64_t)getpid()};
    int seed = (int)rt_random_below(&fresh, INT_MAX);
    bool ok = refuse_unsupported(args, err) &&
              rt_args_pairs(args, "env", &suite->options.env, err) &&
              read_waiting(args, &suite->options, err) && read_devices(args, request, err) &&
              read_matrix(args, request, err) && read_shard(args, &suite->shard, err) &&
              rt_args_int(args, "retries", 0, 100, &suite->retries, err) &&
              rt_args_int(args, "seed", 0, INT_MAX, &seed, err);
    suite->options.seed = seed;
    return ok;
}

bool rt_read_run_flags(const struct rt_args *args, struct rt_workspace_request *flows,
                       struct rt_suite *suite, struct rt_error *err) {
    struct rt_run_request request = {.suite = *suite};
    bool ok = rt_read_run_request(args, &request, err);
    *flows = request.flows;
    *suite = request.suite;
    bool on_one = request.reach == RT_ON_ONE || request.reach == RT_ON_ATTACHED;
    return ok && (on_one || rt_fail(err, RT_USAGE, "--device takes one serial"));
}
