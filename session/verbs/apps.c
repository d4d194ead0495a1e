/* Verbs that list, describe, start and stop apps. */
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "device/dumpsys/facts.h"
#include "session/verbs/state.h"

enum {
    MOST_LISTED = 12
};

#define PACKAGE_WORD \
    { "package", 0, "PACKAGE", "The app", RT_WORD }

/* Names and APK paths, sorted. Every device has packages, so a list is never empty by failing.
 * Android 13 and 14 list every user's, and throw at one that is closed to the shell, such as
 * Samsung's Secure Folder; Android 7 does not know `current`. */
static bool list_packages(struct rt_call *c, const char *options, struct rt_pairs *packages) {
    const char *text = rt_call_shell(c,
                                     "pm list packages -f %s 2>/dev/null || "
                                     "pm list packages -f %s --user current 2>&1 && echo listed",
                                     options, options);
    if (!text)
        return false;
    struct rt_founds lines = rt_regex_all(c->args->arena, text, "^package:(.*)=([^=\\s]+)");
    *packages = (struct rt_pairs){0};
    if (!rt_regex_test(text, "^listed") ||
        (!lines.count && (!*options || !rt_starts_with(text, "listed")))) {
        rt_fail(
            c->err, RT_ADB_FAILED, "the device did not list its apps: %s",
            rt_regex_first(c->args->arena, text, "^(?!package:|listed).+", "it gave no answer"));
        return rt_hint(c->err, "it may still be booting; try again");
    }
    for (size_t i = 0; i < lines.count; i++)
        RT_PUSH(c->args->arena, *packages,
                (struct rt_pair){lines.items[i].group[2], lines.items[i].group[1]});
    if (packages->count)
        qsort(packages->items, packages->count, sizeof *packages->items, rt_pair_order);
    return true;
}

static const char *scope_of(const struct rt_pair *package, struct rt_pairs system) {
    if (rt_regex_test(package->value, "^/(?:vendor|odm)/"))
        return "vendor";
    if (rt_starts_with(package->value, "/product/"))
        return "product";
    return system.count &&
                   bsearch(package, system.items, system.count, sizeof *package, rt_pair_order)
               ? "system"
               : "user";
}

static void put_scope(struct rt_call *c, const char *scope, bool with_heading,
                      struct rt_pairs packages, struct rt_pairs system) {
    const char *part = rt_args_value(c->args, "grep");
    for (size_t i = 0; i < packages.count; i++) {
        const struct rt_pair *package = &packages.items[i];
        if (!rt_equal(scope_of(package, system), scope) ||
            (part && !rt_holds_in_any_case(package->name, part)))
            continue;
        if (with_heading)
            rt_buf_printf(c->out, "%s[%s]\n", c->out->size ? "\n" : "", scope);
        with_heading = false;
        rt_put_printable(c->out, package->name);
        bool updated = rt_equal(scope, "system") && rt_starts_with(package->value, "/data/app");
        rt_buf_puts(c->out, updated ? "\tsystem*\n" : "\n");
    }
}

static bool list(struct rt_call *c) {
    static const char *const scopes[] = {"user", "system", "vendor", "product"};
    const char *wanted = "user";
    struct rt_strings words = rt_args_values(c->args, "scope");
    for (size_t i = 0; i < words.count; i++)
        wanted = strcasecmp(words.items[i], "apps") == 0 ? wanted : words.items[i];
    const char *state = rt_args_has(c->args, "disabled")  ? "-d"
                        : rt_args_has(c->args, "enabled") ? "-e"
                                                          : "";
    struct rt_pairs packages, system;
    if (!list_packages(c, state, &packages) || !list_packages(c, "-s", &system))
        return false;
    bool all = strcasecmp(wanted, "all") == 0;
    for (size_t i = 0; i < RT_COUNT(scopes); i++)
        if (all || strcasecmp(wanted, scopes[i]) == 0)
            put_scope(c, scopes[i], all, packages, system);
    return true;
}

const struct rt_cli_command rt_verb_list = {
    .name = "list",
    .usage = "apps [user | system | vendor | product | all]",
    .summary = "List the installed apps",
    .flags =
        RT_FLAGS({"scope", 0, "SCOPE", "Which of them (user)", RT_OPTIONAL_WORD, .repeats = true,
                  RT_CHOICES("user", "system", "vendor", "product", "all", "apps")},
                 {"grep", 0, "TEXT", "Only names that hold this"},
                 {"disabled", 0, NULL, "Only disabled apps", .group = 1},
                 {"enabled", 0, NULL, "Only enabled apps", .group = 1}, RT_DEVICE_FLAGS),
    .perform = list,
    .traits = RT_READ_ONLY | RT_IDEMPOTENT,
};

static const char *or_else(const char *text, const char *otherwise) {
    return *text && !rt_equal(text, "null") ? text : otherwise;
}

static bool not_installed(struct rt_call *c, const char *name) {
    rt_fail(c->err, RT_NOT_FOUND, "no app `%s` is installed", name);
    return rt_hint(c->err, "`retap list apps all --grep TEXT` finds a package's name");
}

static bool info(struct rt_call *c) {
    struct rt_arena *arena = c->args->arena;
    const char *name = rt_args_value(c->args, "package"), *word = rt_call_word(c, name);
    const char *text = rt_call_shell(
        c,
        "echo pids=$(pidof %s); echo launcher=$(cmd package resolve-activity --brief -a "
        "android.intent.action.MAIN -c android.intent.category.LAUNCHER %s | tail -n 1); dumpsys "
        "package %s",
        word, word, word);
    struct rt_package app;
    if (!text)
        return false;
    if (!rt_package_of(arena, text, name, &app))
        return not_installed(c, name);
    const char *pids = rt_joined(
        arena, rt_split(arena, rt_regex_first(arena, text, "^pids=([\\d ]+)", ""), ' '), ",");
    rt_call_say(c, "package: %s", name);
    rt_call_say(c, "version: %s (%s)", app.version_name, app.version_code);
    rt_call_say(c, "sdk: min=%s target=%s", or_else(app.min_sdk, "?"),
                or_else(app.target_sdk, "?"));
    rt_call_say(c, "state: %s running=%s%s debuggable=%s", app.state, *pids ? "pid=" : "stopped",
                pids, app.debuggable ? "yes" : "no");
    rt_call_say(c, "installer: %s", or_else(app.installer, "none"));
    rt_call_say(c, "installed: %s | updated: %s", app.installed, app.updated);
    rt_call_say(c, "launcher: %s", rt_regex_first(arena, text, "^launcher=(\\S+/\\S+)$", "none"));
    rt_call_say(c, "granted: %s", or_else(rt_joined(arena, app.granted, ", "), "none"));
    rt_call_say(c, "denied: %s", or_else(rt_joined(arena, app.denied, ", "), "none"));
    if (rt_args_has(c->args, "paths"))
        rt_call_say(c, "code: %s | data: %s", or_else(app.path, "?"), or_else(app.data_path, "?"));
    return true;
}

const struct rt_cli_command rt_verb_info = {
    .name = "info",
    .usage = "PACKAGE",
    .summary = "Show an app's version, state, launcher and permissions",
    .flags = RT_FLAGS(PACKAGE_WORD, {"paths", 0, NULL, "Also where its code and data are"},
                      RT_DEVICE_FLAGS),
    .perform = info,
    .traits = RT_READ_ONLY | RT_IDEMPOTENT,
};

/* The package with that name; else the one whose name ends in it; else the one that holds it. */
static const char *package_named(struct rt_call *c, const char *name) {
    struct rt_pairs packages;
    if (!list_packages(c, "", &packages))
        return NULL;
    struct rt_strings ends = {0}, holds = {0};
    for (size_t i = 0; *name && i < packages.count; i++) {
        const char *package = packages.items[i].name, *dot = strrchr(package, '.');
        if (rt_equal(package, name))
            return package;
        if (dot && strcasecmp(dot + 1, name) == 0)
            RT_PUSH(c->args->arena, ends, package);
        if (rt_holds_in_any_case(package, name))
            RT_PUSH(c->args->arena, holds, package);
    }
    if (ends.count == 1)
        return ends.items[0];
    if (holds.count == 1)
        return holds.items[0];
    size_t count = holds.count;
    holds.count = RT_MIN(count, MOST_LISTED);
    if (!count)
        not_installed(c, name);
    else if (!rt_fail(c->err, RT_AMBIGUOUS, "%zu apps have `%s` in their name: %s", count, name,
                      rt_joined(c->args->arena, holds, ", ")))
        rt_hint(c->err, "give the whole package name");
    return NULL;
}

/* A flow can start a given activity only through the shell. */
static const char *activity_steps(struct rt_call *c, const char *app, const char *activity) {
    struct rt_arena *arena = c->args->arena;
    const char *first = rt_args_has(c->args, "clear")  ? "clearState"
                        : rt_args_has(c->args, "stop") ? "stopApp"
                                                       : NULL;
    const char *start =
        rt_arena_printf(arena, "am start -W -n %s 2>&1 | grep -q '^Status: ok'",
                        rt_call_word(c, rt_arena_printf(arena, "%s%s", app, activity)));
    return rt_arena_printf(
        arena, "%s- shell: %s",
        first ? rt_arena_printf(arena, "- %s: %s\n", first, rt_yaml_literal(arena, app)) : "",
        rt_yaml_literal(arena, start));
}

static bool launch(struct rt_call *c) {
    struct rt_arena *arena = c->args->arena;
    const char *given = rt_args_value(c->args, "package"), *activity = strchr(given, '/');
    const char *app = package_named(c, rt_arena_copy(arena, given, strcspn(given, "/")));
    if (!app || !rt_live_hold(c->live, c->err))
        return false;
    c->live->app = rt_arena_strdup(&c->live->arena, app);
    const char *yaml =
        activity
            ? activity_steps(c, app, activity)
            : rt_arena_printf(
                  arena, "- launchApp: {appId: %s, stopApp: %s, clearState: %s, permissions: {}}",
                  rt_yaml_literal(arena, app), rt_args_has(c->args, "stop") ? "true" : "false",
                  rt_args_has(c->args, "clear") ? "true" : "false");
    return rt_live_run(c->live, (struct rt_live_steps){.yaml = yaml, .settle = true}, c->err) &&
           (rt_args_has(c->args, "ui") ? rt_call_show(c) : rt_call_current(c));
}

const struct rt_cli_command rt_verb_launch = {
    .name = "launch",
    .usage = "PACKAGE",
    .summary = "Bring an app to the front, without stopping it or granting permissions",
    .flags = RT_FLAGS(
        {"package", 0, "PACKAGE", "The app's package, or a part of that name", RT_WORD},
        {"clear", 0, NULL, "Clear its data first"}, {"stop", 0, NULL, "Stop it first"},
        {"ui", 0, NULL, "Show the screen, in place of the activity's name"}, RT_VIEW_FLAGS),
    .perform = launch,
    .traits = RT_DESTRUCTIVE,
};

static bool control(struct rt_call *c, const char *command, const char *done) {
    const char *app = rt_args_value(c->args, "package");
    const char *yaml =
        rt_arena_printf(c->args->arena, "- %s: %s", command, rt_yaml_literal(c->args->arena, app));
    if (!*app)
        return rt_call_misused(c, "the package has no name", "stop com.example.shop");
    if (!rt_live_run(c->live, (struct rt_live_steps){.yaml = yaml}, c->err)) {
        c->err->code = c->err->code == RT_FAILED ? RT_ADB_FAILED : c->err->code;
        return false;
    }
    rt_call_say(c, "%s %s", done, app);
    return true;
}

/* A flow's stopApp and clearState pass over an app that is not there. */
static bool find_app(struct rt_call *c, const char *app, bool *is_there) {
    const char *path = rt_call_shell(c, "pm path %s", rt_call_word(c, app));
    *is_there = path && strstr(path, "package:");
    return path != NULL;
}

/* A missing app is no failure, as llm-adb has it, and another user of the device may have it. */
static bool stop(struct rt_call *c) {
    bool is_there;
    return find_app(c, rt_args_value(c->args, "package"), &is_there) &&
           control(c, "stopApp", is_there ? "stopped" : "no installed app has the name");
}

const struct rt_cli_command rt_verb_stop = {
    .name = "stop",
    .usage = "PACKAGE",
    .summary = "Force an app to stop",
    .flags = RT_FLAGS(PACKAGE_WORD, RT_DEVICE_FLAGS),
    .perform = stop,
    .traits = RT_DESTRUCTIVE | RT_IDEMPOTENT,
};

static bool clear(struct rt_call *c) {
    const char *app = rt_args_value(c->args, "package");
    bool is_there;
    if (!find_app(c, app, &is_there))
        return false;
    if (is_there)
        return control(c, "clearState", "cleared");
    not_installed(c, app);
    c->err->code = RT_ADB_FAILED; /* as llm-adb has it */
    return false;
}

const struct rt_cli_command rt_verb_clear = {
    .name = "clear",
    .usage = "PACKAGE",
    .summary = "Delete an app's data",
    .flags = RT_FLAGS(PACKAGE_WORD, RT_DEVICE_FLAGS),
    .perform = clear,
    .traits = RT_DESTRUCTIVE | RT_IDEMPOTENT,
};
