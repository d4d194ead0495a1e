/* Builds an app with Gradle, installs it and starts it. */
#include <strings.h>

#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "device/install.h"
#include "session/verbs/verb.h"

enum {
    BUILD_SECONDS = 1800,
    INSTALL_MS = 600000,
    DEEPEST_FOLDER = 4,
    SHOWN_LINES = 40
};

/* What the Android Gradle plugin says, in output-metadata.json, that it built. */
struct output {
    const char *app, *apk; /* `apk` is NULL if none fits the device */
};

struct build {
    struct rt_call *call;
    struct rt_arena *arena;
    const char *root, *variant;
    struct rt_strings abis; /* the device's, best first */
    RT_LIST(struct output) outputs;
};

static bool has(struct build *b, const char *folder, const char *name) {
    return rt_is_file(rt_path_join(b->arena, folder, name));
}

static bool find_root(struct build *b, const char *given) {
    const char *at = rt_path_resolve(b->arena, given);
    for (; at && strlen(at) > 1; at = rt_path_folder(b->arena, at)) {
        b->root = at;
        if (has(b, at, "settings.gradle") || has(b, at, "settings.gradle.kts"))
            return true;
    }
    rt_fail(b->call->err, RT_BAD_FILE, "%s is not in a Gradle project", given);
    return rt_hint(b->call->err, "name the folder that holds settings.gradle");
}

/* The compilers' errors come first, and Gradle's own account of the failure last. */
static void say_failure(struct build *b, const char *log) {
    struct rt_strings lines = rt_split(b->arena, rt_trimmed(b->arena, log), '\n');
    bool has_account = strstr(log, "* What went wrong:") != NULL, in_account = false;
    size_t first = has_account || lines.count < SHOWN_LINES ? 0 : lines.count - SHOWN_LINES;
    for (size_t i = first, errors = 0, told = 0; i < lines.count; i++) {
        const char *line = rt_trimmed(b->arena, lines.items[i]);
        if (rt_starts_with(line, "* "))
            in_account = rt_starts_with(line, "* What went wrong:");
        bool is_error = rt_starts_with(line, "e: ") || strstr(line, " error: ");
        if (*line && (in_account || !has_account ? told++ < SHOWN_LINES
                                                 : is_error && errors++ < SHOWN_LINES))
            rt_call_say(b->call, "  %s", line);
    }
}

static bool assemble(struct build *b, const char *module) {
    struct rt_call *c = b->call;
    const char *gradle = has(b, b->root, "gradlew") ? rt_path_join(b->arena, b->root, "gradlew")
                                                    : rt_program_path(b->arena, "gradle");
    if (!gradle)
        return rt_fail(c->err, RT_UNAVAILABLE, "%s has no gradlew, and gradle is not installed",
                       b->root);
    const char *task = rt_arena_printf(
        b->arena, "%sassemble%c%s", module ? rt_arena_printf(b->arena, ":%s:", module) : "",
        *b->variant >= 'a' && *b->variant <= 'z' ? *b->variant - 'a' + 'A' : *b->variant,
        b->variant + 1);
    rt_ms deadline = rt_now() + (rt_ms)(1000 * rt_args_number(c->args, "timeout", BUILD_SECONDS));
    int status;
    const char *log =
        rt_process_run(b->arena, RT_ARGV(gradle, "-p", b->root, "--console=plain", task), deadline,
                       &status, c->err);
    if (!log)
        return false;
    if (status != 0) {
        say_failure(b, log);
        return rt_fail(c->err, RT_FAILED, "Gradle's %s failed with status %d", task, status);
    }
    rt_call_say(c, "built %s", task);
    return true;
}

/* The APK for the device's best ABI, else the one for every device. */
static const char *fitting_file(struct build *b, const json_t *elements) {
    for (size_t rank = 0; rank <= b->abis.count; rank++) {
        for (size_t i = 0; i < json_array_size(elements); i++) {
            const json_t *element = json_array_get(elements, i);
            const json_t *filters = json_object_get(element, "filters");
            if (rank == b->abis.count
                    ? json_array_size(filters) == 0
                    : json_array_size(filters) == 1 &&
                          rt_equal(rt_json_member(json_array_get(filters, 0), "value"),
                                   b->abis.items[rank]))
                return rt_json_member(element, "outputFile");
        }
    }
    return NULL;
}

static void read_metadata(struct build *b, const char *folder) {
    json_t *root = json_load_file(rt_path_join(b->arena, folder, "output-metadata.json"), 0, NULL);
    const char *variant = rt_json_member(root, "variantName"),
               *app = rt_json_member(root, "applicationId");
    if (variant && app && strcasecmp(variant, b->variant) == 0) {
        const char *file = fitting_file(b, json_object_get(root, "elements"));
        RT_PUSH(b->arena, b->outputs,
                (struct output){rt_arena_strdup(b->arena, app),
                                file ? rt_path_join(b->arena, folder, file) : NULL});
    }
    json_decref(root);
}

/* Through the modules under `folder`, or with `in_outputs` through one's build/outputs/apk. */
static void search(struct build *b, const char *folder, int depth, bool in_outputs) {
    struct rt_strings names;
    if (depth > DEEPEST_FOLDER || !rt_list_folder(b->arena, folder, &names, NULL))
        return;
    if (in_outputs)
        read_metadata(b, folder);
    else
        search(b, rt_path_join(b->arena, folder, "build/outputs/apk"), 0, true);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (*name != '.' && !rt_equal(name, "build") && !rt_equal(name, "src") &&
            !rt_equal(name, "node_modules"))
            search(b, rt_path_join(b->arena, folder, name), depth + 1, in_outputs);
    }
}

static const struct output *find_output(struct build *b, const char *module) {
    struct rt_error *err = b->call->err;
    char *below = rt_arena_strdup(b->arena, module ? module : ".");
    for (char *at = below; (at = strchr(at, ':')) != NULL;)
        *at = '/';
    const char *folder = rt_path_join(b->arena, b->root, below);
    search(b, folder, 0, false);
    if (b->outputs.count == 0) {
        rt_fail(err, RT_NOT_FOUND, "no output-metadata.json under %s is of the variant %s", folder,
                b->variant);
        rt_hint(err, "with flavours, name the whole variant, as in --variant freeDebug");
    } else if (b->outputs.count > 1) {
        rt_fail(err, RT_AMBIGUOUS, "the project has %zu apps, such as %s and %s", b->outputs.count,
                b->outputs.items[0].app, b->outputs.items[1].app);
        rt_hint(err, "choose one with --module");
    } else if (!b->outputs.items->apk) {
        rt_fail(err, RT_NOT_FOUND, "no APK of %s fits the device's ABIs", b->outputs.items->app);
    } else {
        return b->outputs.items;
    }
    return NULL;
}

static bool build_and_run(struct rt_call *c) {
    struct rt_arena *arena = c->args->arena;
    const char *project = rt_args_value(c->args, "project");
    const char *module = rt_args_value(c->args, "module");
    const char *variant = rt_args_value(c->args, "variant");
    struct build b = {
        .call = c, .arena = arena, .variant = rt_is_empty(variant) ? "debug" : variant};
    module = module ? module + (*module == ':') : NULL;
    /* The device is asked first, so that a missing one is not found only after a long build. */
    const char *abis = find_root(&b, project ? project : ".")
                           ? rt_call_checked(c, "read the ABIs", "getprop ro.product.cpu.abilist")
                           : NULL;
    if (!abis || !assemble(&b, module))
        return false;
    b.abis = rt_split(arena, rt_trimmed(arena, abis), ',');
    const struct output *output = find_output(&b, module);
    if (!output)
        return false;
    struct rt_install request = {0};
    RT_PUSH(arena, request.files, output->apk);
    if (!rt_install(rt_call_adb(c), &request, rt_now() + INSTALL_MS, c->err))
        return false;
    rt_call_say(c, "installed %s from %s", output->app, output->apk);
    if (rt_args_has(c->args, "no-launch"))
        return true;
    const char *yaml = rt_arena_printf(arena, "- launchApp: {appId: %s, permissions: {}}",
                                       rt_yaml_literal(arena, output->app));
    if (!rt_live_hold(c->live, c->err))
        return false;
    c->live->app = rt_arena_strdup(&c->live->arena, output->app);
    return rt_live_run(c->live, (struct rt_live_steps){.yaml = yaml, .settle = true}, c->err) &&
           rt_call_show(c);
}

const struct rt_cli_command rt_verb_build = {
    .name = "build",
    .usage = "[PROJECT]",
    .summary = "Build an app with Gradle, install it and start it afresh",
    .flags = RT_FLAGS({"project", 0, "PROJECT", "A folder of the project (.)", RT_OPTIONAL_WORD},
                      {"module", 0, "NAME", "The app's module, if there are several"},
                      {"variant", 0, "NAME", "The build variant (debug)"},
                      {"no-launch", 0, NULL, "Only build and install"},
                      {"timeout", 0, "S", "Seconds for the build (1800)", RT_NUMBER(0, 86400)},
                      RT_VIEW_FLAGS),
    .perform = build_and_run,
    .traits = RT_DESTRUCTIVE,
};
