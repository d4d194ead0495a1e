#include "session/heal.h"

#include <stdio.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/load.h"
#include "cli/run_flags.h"
#include "recorder/save.h"
#include "session/target.h"

/* Each broken step costs one lookup that runs out, so this is shorter than a run's. */
#define LOOKUP_TIMEOUT 5000

static void say(const struct rt_program *program, const struct rt_repair *repair,
                const char *what) {
    struct rt_arena arena = {0};
    fprintf(stderr, "%s:%u: %s: %s\n", rt_program_source_path(program, repair->span.source, &arena),
            repair->span.line, what, repair->words);
    rt_arena_destroy(&arena);
}

static void trying(const struct rt_program *program, const struct rt_repair *repair) {
    say(program, repair, "trying");
}

/* Prints the patch, and with `write` applies it. */
static bool patch(const struct rt_program *program, const struct rt_healing *healing, bool write,
                  struct rt_error *err) {
    for (uint32_t i = 0; i < program->sources.count; i++) {
        const char *path = rt_program_source_path(program, i, healing->arena);
        const char *before = program->sources.items[i].text, *after = healing->texts[i];
        if (rt_equal(before, after))
            continue;
        struct rt_buf out = {0};
        rt_put_patch(&out, path, before, after);
        rt_cli_print(&out);
        if (write && !rt_rewrite_source(path, before, after, err))
            return false;
    }
    fflush(stdout);
    return true;
}

static void summarise(const struct rt_program *program, const struct rt_healing *healing,
                      bool write) {
    size_t repaired = 0;
    fputs(healing->told, stderr);
    for (const struct rt_repair *repair = healing->repairs.items;
         repair && repair < healing->repairs.items + healing->repairs.count; repair++) {
        if (repair->kind == RT_REPAIR_ADVICE)
            say(program, repair, "an assertion is left for you to judge");
        else
            repaired++;
    }
    if (healing->obstacle.words)
        say(program, &healing->obstacle, "no repair");
    const char *steps = repaired == 1 ? "step" : "steps";
    if (!healing->passes && repaired == 0)
        fputs("nothing was repaired, and the flow still fails\n", stderr);
    else if (!healing->passes)
        fprintf(stderr, "the patch repairs %zu %s, but the flow still fails%s\n", repaired, steps,
                write ? ", so nothing was written" : "");
    else if (repaired == 0)
        fputs("the flow passes as it is\n", stderr);
    else
        fprintf(stderr, "repaired %zu %s, and the flow passes; %s\n", repaired, steps,
                write ? "renew its reference with `retap run --save-tape`"
                      : "--write applies the patch");
}

static struct rt_tape *open_reference(const struct rt_args *args, struct rt_error *err) {
    const char *flow = args->words.items[0], *path = rt_args_value(args, "reference");
    path = path ? path : rt_reference_tape(args->arena, flow);
    if (rt_is_bytecode_file(flow)) {
        rt_fail(err, RT_USAGE, "%s is bytecode; heal the flow that it was compiled from", flow);
        return NULL;
    }
    struct rt_tape *tape = rt_tape_open(path, err);
    if (!rt_is_file(path))
        rt_hint(err, "on a build where the flow passes, run `retap run %s --save-tape %s`", flow,
                path);
    return tape;
}

static int heal(const struct rt_args *args, const struct rt_suite *suite,
                const struct rt_program *program) {
    struct rt_error err;
    struct rt_healing healing = {args->arena, open_reference(args, &err), trying};
    if (!healing.reference)
        return rt_cli_fail(&err);
    rt_cancel_on_signals();
    int status = rt_heal(&healing, suite, program, &err);
    rt_tape_close(healing.reference);
    if (err.code != RT_OK)
        return rt_cli_fail(&err);
    if (status == rt_code_exit(RT_INTERRUPTED))
        return status;
    bool write = rt_args_has(args, "write");
    if (!patch(program, &healing, write && healing.passes, &err))
        return rt_cli_fail(&err);
    summarise(program, &healing, write);
    return status;
}

static int run(const struct rt_args *args) {
    struct rt_workspace_request request;
    struct rt_suite suite = {.phone.warn = rt_cli_warn};
    struct rt_error err;
    if (!rt_read_run_flags(args, &request, &suite, &err))
        return rt_cli_fail(&err);
    if (suite.options.lookup_timeout == 0)
        suite.options.lookup_timeout = LOOKUP_TIMEOUT;
    struct rt_program *program = rt_cli_load(args->words.items[0], args->arena);
    int status = program ? heal(args, &suite, program) : rt_code_exit(RT_BAD_FLOW);
    rt_program_free(program);
    return status;
}

static const struct rt_flag flags[] = {
    {"write", 0, NULL, "Apply the patch, if the flow then passes"},
    {"reference", 0, "FILE", "The tape of the flow when it passed (FLOW.tape)"},
    {"env", 'e', "NAME=VALUE", "Set a variable; may be repeated"},
    {"lookup-timeout", 0, "MS", "How long to look for an element (5000)"},
    {"tape", 0, "FILE", "Replay on this tape of the new build, in place of a device"},
    RT_DEVICE_FLAGS,
    {0},
};

const struct rt_cli_command rt_cli_heal = {
    .name = "heal",
    .usage = "FLOW",
    .summary = "Print a patch for the steps whose elements were renamed",
    .flags = flags,
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
