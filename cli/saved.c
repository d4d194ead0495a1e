#include "cli/saved.h"

#include <stdio.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/template.h"
#include "base/text.h"
#include "cli/run_flags.h"
#include "cli/terminal.h"
#include "report/console.h"

#define KEY_WAIT_MS 200

bool rt_cli_may_write(const struct rt_args *args, const char *path, struct rt_error *err) {
    if (access(path, F_OK) != 0 || rt_args_has(args, "force"))
        return true;
    rt_fail(err, RT_USAGE, "%s exists already", path);
    return rt_hint(err, "add --force to replace it");
}

bool rt_cli_read_secrets(const struct rt_args *args, struct rt_mask *mask, struct rt_error *err) {
    struct rt_strings given = rt_args_values(args, "env");
    for (size_t i = 0; i < given.count; i++) {
        const char *pair = given.items[i];
        size_t size = strcspn(pair, "=");
        const char *name = rt_arena_copy(args->arena, pair, size);
        if (!pair[size] || !rt_is_variable_name(name))
            return rt_fail(err, RT_USAGE, "-e takes NAME=VALUE");
        rt_mask_add(mask, name, pair + size + 1);
    }
    return true;
}

void rt_cli_report_saved(const char *path, const struct rt_saved *saved) {
    struct rt_arena arena = {0};
    puts(rt_saved_words(&arena, saved, path));
    rt_arena_destroy(&arena);
    fflush(stdout);
}

static const char *ask_for(struct rt_arena *arena, const char *name) {
    struct rt_buf line = {0};
    rt_terminal_keys(true);
    fprintf(stderr, "%s, for the replay (not shown, not saved): ", name);
    while (!rt_cancelled() && !rt_terminal_edit(&line, rt_terminal_key(KEY_WAIT_MS), false))
        continue;
    rt_terminal_keys(false);
    return rt_buf_finish(&line, arena);
}

static bool bind_secrets(struct rt_arena *arena, const struct rt_saved *saved,
                         const struct rt_mask *known, struct rt_pairs *env, struct rt_error *err) {
    for (size_t i = 0; i < saved->secrets.count; i++) {
        const char *name = saved->secrets.items[i], *value = rt_pairs_get(*env, name);
        if (!value && known)
            value = rt_mask_value(known, name);
        if (!value && isatty(STDIN_FILENO))
            value = ask_for(arena, name);
        if (!value) {
            rt_fail(err, RT_USAGE, "the flow is saved, but replaying it takes the value of %s",
                    name);
            return rt_hint(err, "give it to `retap run` or to --verify with -e %s=...", name);
        }
        RT_PUSH(arena, *env, (struct rt_pair){name, value});
    }
    return true;
}

struct verdict {
    const struct rt_saved *saved;
    bool misses_crash;
};

/* A message may hold an address or a time, so only what comes before it is compared. */
static bool is_same_cause(const char *a, const char *b) {
    size_t size = strcspn(a, ":,");
    return size == strcspn(b, ":,") && strncmp(a, b, size) == 0;
}

static void begin_flow(void *context, const struct rt_program *program) {
    (void)context;
    (void)program;
    fputs("replaying it\n", stderr);
}

static void end_flow(void *context, const struct rt_flow_result *result) {
    struct verdict *verdict = context;
    const struct rt_outcome *outcome = result->outcome;
    const char *recorded = verdict->saved->crash;
    if (!outcome)
        return;
    bool passed = outcome->fault.kind == RT_FAILURE_NONE;
    if (!passed)
        fprintf(stderr, "%sevidence: %s\n", result->told, result->folder);
    verdict->misses_crash = passed && recorded;
    if (outcome->crash && recorded && is_same_cause(outcome->crash->cause, recorded))
        puts("verified: the replay reproduced the crash");
    else if (passed && !recorded)
        puts("verified: the replay passed");
    else if (passed)
        puts("not verified: the replay did not reproduce the crash");
    else if (outcome->crash)
        puts("not verified: the replay crashed in a way that the recording did not");
    else
        puts("not verified: the replay failed");
}

int rt_cli_verify(const struct rt_args *args, const char *path, const struct rt_saved *saved,
                  const struct rt_mask *known) {
    struct rt_args run = {.arena = args->arena};
    RT_PUSH(run.arena, run.words, path);
    for (size_t i = 0; i < args->flags.count; i++)
        if (!rt_equal(args->flags.items[i].name, "tape")) /* to `save`, that is the source */
            RT_PUSH(run.arena, run.flags, args->flags.items[i]);
    struct verdict verdict = {.saved = saved};
    struct rt_suite suite = {
        .phone.warn = rt_cli_warn, .begin = begin_flow, .end = end_flow, .context = &verdict};
    struct rt_workspace_request request;
    struct rt_workspace workspace = {0};
    struct rt_diagnostics diagnostics = {0};
    struct rt_console console = rt_console_on(stderr);
    struct rt_error err;
    rt_cancel_on_signals();
    bool ok = rt_read_run_flags(&run, &request, &suite, &err) &&
              bind_secrets(run.arena, saved, known, &suite.options.env, &err) &&
              (rt_workspace_plan(&request, run.arena, &workspace, &diagnostics) ||
               rt_diagnostics_fail(&diagnostics, &err));
    RT_PUSH(run.arena, suite.options.sinks, &console.sink);
    int status = ok ? rt_suite_run(&suite, &workspace, &err) : rt_code_exit(err.code);
    if (err.code != RT_OK)
        rt_cli_fail(&err);
    rt_workspace_free(&workspace);
    return verdict.misses_crash ? rt_code_exit(RT_FAILED) : status;
}
