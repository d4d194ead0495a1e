#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/spare.h"
#include "base/text.h"
#include "cli/load.h"
#include "cli/reports.h"
#include "cli/run_flags.h"
#include "cli/run_progress.h"
#include "compiler/revise.h"
#include "report/merge.h"

enum {
    WATCH_MS = 200,
    STEPS_KEPT = 100, /* unless results are asked for, so that a long run takes no more memory */
    LARGEST_WATCHED = 64 << 20
};

struct printer {
    struct rt_console console;
    struct rt_results results;
    struct rt_progress progress;
    struct rt_arena *arena;
    const char *folder; /* the run's, once a flow has run */
    const char *frames; /* the folder of a visual run, or NULL */
};

static void begin_flow(void *context, const struct rt_program *program) {
    (void)context;
    rt_cli_note("", program->path);
}

static void end_flow(void *context, const struct rt_flow_result *result) {
    struct printer *printer = context;
    const struct rt_outcome *outcome = result->outcome;
    if (outcome && !printer->folder)
        printer->folder = rt_path_folder(printer->arena, result->folder);
    rt_progress_end(&printer->progress,
                    &(struct rt_news){RT_NEWS_END,
                                      .entry = rt_results_add(&printer->results, result),
                                      .steps = outcome ? outcome->steps : -1,
                                      .warned = outcome ? outcome->warnings : 0,
                                      .will_retry = result->will_retry});
}

static struct rt_console console_for(const struct rt_args *args) {
    struct rt_console console = rt_console_on(stderr);
    bool plain = rt_args_has(args, "no-color") || rt_args_has(args, "no-ansi");
    console.live = !plain && isatty(STDERR_FILENO) && !rt_equal(getenv("TERM"), "dumb");
    console.colour = (console.live && rt_is_empty(getenv("NO_COLOR"))) ||
                     rt_args_has(args, "color") || rt_args_has(args, "ansi");
    console.profile = rt_args_has(args, "profile");
    console.verbose = rt_args_has(args, "verbose");
    return console;
}

static void print_summary(const json_t *results, bool json, struct rt_arena *arena) {
    struct rt_buf out = {0};
    struct rt_totals totals = rt_totals_of(results, arena);
    if (json) {
        rt_put_json_line(&out, results);
    } else if (totals.flows > 1 || json_object_get(results, "shard")) {
        rt_put_totals(&out, &totals);
        rt_buf_putc(&out, '\n');
    }
    rt_cli_print(&out);
    fflush(stdout);
}

/* `suite` lets a merge tell that its shards were cut from the same list of flows. */
static json_t *shard_json(struct rt_shard shard, const struct rt_workspace *workspace,
                          struct rt_arena *arena) {
    uint64_t hash = RT_HASH_SEED;
    for (size_t i = 0; workspace && i < workspace->flows.count; i++) {
        const char *name = workspace->flows.items[i]->config.name;
        hash = rt_hash(hash, name, strlen(name) + 1);
    }
    return json_pack("{si si ss*}", "index", shard.index, "count", shard.count, "suite",
                     workspace ? rt_arena_printf(arena, "%016" PRIx64, hash) : NULL);
}

/* Into the run's folder and the history. Like other evidence, it leaves the verdict alone. */
static void keep_results(const json_t *results, const char *folder, struct rt_arena *arena) {
    struct rt_error err;
    struct rt_buf text = {0};
    rt_put_json_line(&text, results);
    if (folder &&
        !rt_file_write(rt_path_join(arena, folder, RT_RESULTS_FILE), text.data, text.size, &err))
        rt_cli_warn(NULL, err.message);
    rt_buf_free(&text);
    if (!json_array_size(json_object_get(results, "flows")))
        return;
    struct rt_history_place history = rt_own_history(arena, &err);
    if (!history.file || !rt_history_record(&history, results, &err))
        rt_cli_warn(NULL, err.message);
}

static int run_here(struct printer *printer, struct rt_suite suite,
                    const struct rt_workspace *workspace, struct rt_error *err) {
    RT_PUSH(printer->arena, suite.options.sinks, &printer->console.sink);
    RT_PUSH(printer->arena, suite.options.sinks, &printer->results.sink);
    suite.begin = begin_flow;
    suite.end = end_flow;
    suite.context = printer;
    return rt_suite_run(&suite, workspace, err);
}

/* A history that cannot be read is told of when the run is added to it. */
static int run_on_fleet(struct printer *printer, struct rt_run_request request,
                        const struct rt_workspace *workspace, struct rt_error *err) {
    struct rt_history_place history = rt_own_history(printer->arena, err);
    json_t *durations = history.file ? rt_history_durations(&history, err) : NULL;
    printer->console.live = false;
    RT_PUSH(printer->arena, request.suite.options.sinks, &printer->console.sink);
    struct rt_fleet *fleet = &request.fleet;
    fleet->suite = &request.suite;
    fleet->durations = durations;
    fleet->most_steps = printer->results.most_steps;
    fleet->wants_steps = printer->progress.style.live;
    fleet->hear = rt_progress_hear;
    fleet->context = &printer->progress;
    int status = rt_fleet_run(fleet, workspace, printer->results.flows, printer->arena,
                              &printer->folder, err);
    rt_progress_close(&printer->progress);
    json_decref(durations);
    return status;
}

/* Where none was chosen among several, a matrix takes all that are ready. */
static bool choose_for_matrix(const struct rt_args *args, struct rt_fleet *fleet,
                              struct rt_error *err) {
    struct rt_strings *serials = &fleet->devices.serials;
    bool takes_all = fleet->count > 1 && !serials->count;
    if (!takes_all && !rt_matrix_devices(args, *serials, &fleet->in_matrix, err)) {
        if (err->code != RT_MULTIPLE_DEVICES)
            return false;
        takes_all = true;
    }
    struct rt_adb_devices listed = {0};
    if (takes_all && !rt_phone_list(args->arena, &listed, err))
        return false;
    for (size_t i = 0; i < listed.count; i++)
        if (rt_equal(listed.items[i].state, "device"))
            RT_PUSH(args->arena, *serials, listed.items[i].serial);
    if (takes_all && !rt_matrix_devices(args, *serials, &fleet->in_matrix, err))
        return false;
    *serials = (struct rt_strings){0};
    for (size_t i = 0; i < fleet->in_matrix.count; i++)
        RT_PUSH(args->arena, *serials, fleet->in_matrix.items[i].serial);
    return true;
}

static int run_matrix(struct printer *printer, const struct rt_args *args,
                      struct rt_run_request request, const struct rt_workspace *workspace,
                      struct rt_error *err) {
    if (!rt_suite_can_run(&request.suite, workspace, err) ||
        !choose_for_matrix(args, &request.fleet, err) ||
        !rt_matrix_begin(args, workspace, &request.matrix, err))
        return rt_code_exit(err->code);
    request.fleet.matrix = &request.matrix;
    printer->frames = request.matrix.run;
    return run_on_fleet(printer, request, workspace, err);
}

static int run_flows(struct printer *printer, const struct rt_args *args,
                     const struct rt_run_request *request, const struct rt_workspace *workspace,
                     struct rt_error *err) {
    if (request->reach == RT_ON_MATRIX)
        return run_matrix(printer, args, *request, workspace, err);
    if (request->reach != RT_ON_FLEET) {
        int status = run_here(printer, request->suite, workspace, err);
        if (request->reach == RT_ON_ONE || err->code != RT_MULTIPLE_DEVICES)
            return status;
    }
    return run_on_fleet(printer, *request, workspace, err);
}

static int run_workspace(const struct rt_args *args, const struct rt_run_request *request,
                         const struct rt_workspace *workspace,
                         const struct rt_diagnostics *diagnostics, struct rt_arena *arena) {
    struct rt_shard shard = request->suite.shard;
    struct rt_reports reports;
    struct rt_error err;
    if (!rt_read_report_flags(args, &reports, &err))
        return rt_cli_fail(&err);
    struct rt_console console = console_for(args);
    struct printer printer = {console, rt_results_new(), {console, reports.json}, arena};
    bool asked = reports.json || reports.wanted.count || shard.count;
    printer.results.most_steps = asked ? 0 : STEPS_KEPT;
    int status = rt_code_exit(RT_BAD_FLOW);
    if (workspace) {
        status = run_flows(&printer, args, request, workspace, &err);
        if (err.code != RT_OK)
            rt_cli_fail(&err);
    } else {
        rt_cli_report(diagnostics);
        rt_diagnostics_fail(diagnostics, &err);
    }
    json_t *results = rt_results_finish(&printer.results, status, err.code == RT_OK ? NULL : &err);
    if (printer.frames) {
        json_object_set_new(results, "visual_run", rt_json_text(printer.frames));
        fprintf(stderr, "frames: %s\n", printer.frames);
    }
    if (shard.count)
        json_object_set_new(results, "shard", shard_json(shard, workspace, arena));
    /* A shard that ran nothing still owes the merge its results. */
    if (!printer.folder && shard.count)
        printer.folder = rt_suite_folder(&request->suite, workspace, arena, NULL);
    status = rt_worse_status(status, rt_write_reports(&reports, results));
    keep_results(results, printer.folder, arena);
    print_summary(results, reports.json, arena);
    json_decref(results);
    return status;
}

/* The files whose change calls for another run: the flow's sources, or those that are at fault. */
static struct rt_strings files_of(const struct rt_args *args, const struct rt_workspace *workspace,
                                  const struct rt_diagnostics *diagnostics,
                                  struct rt_arena *arena) {
    struct rt_strings files = {0};
    RT_PUSH(arena, files, args->words.items[0]);
    for (size_t i = 0; i < diagnostics->count; i++)
        if (diagnostics->items[i].path)
            RT_PUSH(arena, files, diagnostics->items[i].path);
    const struct rt_program *program = workspace->flows.count ? workspace->flows.items[0] : NULL;
    for (uint32_t i = 1; program && i < program->sources.count; i++)
        RT_PUSH(arena, files, rt_program_source_path(program, i, arena));
    return files;
}

static uint64_t fingerprint(struct rt_strings files) {
    struct rt_buf bytes = {0};
    for (size_t i = 0; i < files.count; i++)
        rt_buf_putc(&bytes, (char)rt_file_read(files.items[i], LARGEST_WATCHED, &bytes, NULL));
    uint64_t hash = rt_hash(RT_HASH_SEED, bytes.data, bytes.size);
    rt_buf_free(&bytes);
    return hash;
}

static bool skip_steps(const struct rt_args *args, struct rt_workspace *workspace,
                       struct rt_arena *arena, struct rt_error *err) {
    struct rt_revision revision = {0};
    if (!rt_args_has(args, "from-step"))
        return true;
    if (!rt_args_int(args, "from-step", 1, INT_MAX, &revision.from_step, err))
        return false;
    if (workspace->flows.count != 1 || rt_args_has(args, "tape"))
        return rt_fail(err, RT_USAGE, "--from-step resumes one flow on a device");
    struct rt_program *rest = rt_revise(workspace->flows.items[0], revision, arena, NULL, err);
    if (rest) {
        rt_program_free(workspace->flows.items[0]);
        workspace->flows.items[0] = rest;
    }
    return rest != NULL;
}

static int run_once(const struct rt_args *args, const struct rt_run_request *request,
                    bool then_watch) {
    struct rt_arena arena = {0};
    struct rt_workspace workspace = {0};
    struct rt_diagnostics diagnostics = {0};
    bool planned = rt_workspace_plan(&request->flows, &arena, &workspace, &diagnostics);
    struct rt_strings files =
        then_watch ? files_of(args, &workspace, &diagnostics, &arena) : (struct rt_strings){0};
    uint64_t before = fingerprint(files);
    struct rt_error err;
    int status =
        planned && !skip_steps(args, &workspace, &arena, &err)
            ? rt_cli_fail(&err)
            : run_workspace(args, request, planned ? &workspace : NULL, &diagnostics, &arena);
    if (then_watch && !rt_cancelled())
        fputs("waiting for a change; Ctrl-C ends\n", stderr);
    while (then_watch && !rt_cancelled() && fingerprint(files) == before)
        rt_system_clock()->sleep(rt_system_clock(), WATCH_MS);
    rt_workspace_free(&workspace);
    rt_arena_destroy(&arena);
    return status;
}

static int run(const struct rt_args *args) {
    struct rt_run_request request = {.suite.phone.warn = rt_cli_warn};
    struct rt_error err;
    if (!rt_read_run_request(args, &request, &err) ||
        !rt_spares_sources(request.suite.save_tape, ".tape", &err) ||
        !rt_spares_input(request.suite.save_tape, request.suite.tape, &err))
        return rt_cli_fail(&err);
    rt_cancel_on_signals();
    if (!rt_args_has(args, "continuous"))
        return run_once(args, &request, false);
    if (args->words.count > 1 || !rt_is_file(args->words.items[0])) {
        rt_fail(&err, RT_USAGE, "--continuous takes one flow file");
        return rt_cli_fail(&err);
    }
    while (!rt_cancelled())
        run_once(args, &request, true);
    return rt_code_exit(RT_INTERRUPTED);
}

const struct rt_cli_command rt_cli_run = {
    .name = "run",
    .alias = "test",
    .usage = "PATH...",
    .summary = "Replay flows, folders of flows or bytecode",
    .flags = rt_run_flags,
    .least_words = 1,
    .most_words = -1,
    .run = run,
};
