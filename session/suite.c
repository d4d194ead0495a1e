#include "session/suite.h"

#include "base/cancel.h"
#include "base/file.h"
#include "base/spare.h"
#include "base/text.h"
#include "recorder/save.h"
#include "recorder/successor.h"
#include "report/failure.h"
#include "session/matrix/stage.h"
#include "tape/tape.h"

#define SHORTEST_KEY 8

extern char **environ;

struct run {
    const struct rt_suite *suite;
    struct rt_device *device;
    struct rt_attempt attempt;
    struct rt_arena arena; /* this and the mask are of the flow that is running */
    struct rt_mask mask;
    struct rt_error *err;
    int retries_left;
    bool again;  /* the flow that has just ended gets another attempt */
    bool halted; /* no further flow can run */
};

struct rt_pairs rt_flow_variables(struct rt_arena *arena, const struct rt_program *program,
                                  const struct rt_device *device, int shard, struct rt_pairs given,
                                  struct rt_mask *mask) {
    struct rt_pairs env = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (rt_starts_with(*entry, "MAESTRO_") && equals && equals[1])
            RT_PUSH(arena, env,
                    (struct rt_pair){rt_arena_copy(arena, *entry, equals - *entry), equals + 1});
        /* A dummy key is short, and masking it would garble other text. */
        const char *key = rt_after(*entry, "MAESTRO_CLI_AI_KEY=");
        if (key && strlen(key) >= SHORTEST_KEY)
            rt_mask_add(mask, "MAESTRO_CLI_AI_KEY", key);
    }
    for (size_t i = 0; i < given.count; i++)
        RT_PUSH(arena, env, given.items[i]);
    const struct rt_pair built_in[] = {
        {"MAESTRO_FILENAME", rt_path_stem(arena, program->sources.items[0].path)},
        {"MAESTRO_DEVICE_UDID", device->name},
        {"MAESTRO_SHARD_ID", rt_arena_printf(arena, "%d", shard)},
        {"MAESTRO_SHARD_INDEX", rt_arena_printf(arena, "%d", shard - 1)},
    };
    for (size_t i = 0; i < RT_COUNT(built_in); i++)
        RT_PUSH(arena, env, built_in[i]);
    return env;
}

static void warn(const struct run *run, const struct rt_error *err) {
    run->suite->phone.warn(run->suite->phone.warn_context, err->message);
}

/* A flow's reference is of a time when it passed, and `heal` needs it just when the flow fails. */
static const char *tape_to_save(struct run *run, const struct rt_outcome *outcome) {
    const char *wanted = run->suite->save_tape;
    if (outcome->fault.kind == RT_FAILURE_NONE ||
        !rt_is_same_file(wanted, rt_reference_tape(&run->arena, run->attempt.program->path)))
        return wanted;
    struct rt_error why;
    rt_fail(&why, RT_FAILED, "the flow did not pass, so its reference %s is left as it was",
            wanted);
    warn(run, &why);
    return NULL;
}

/* Evidence that cannot be kept leaves the verdict alone, unless the user asked for a `copy`. */
static void finish_tape(struct run *run, struct rt_tape_writer *writer, const char *path,
                        const char *copy) {
    struct rt_error err;
    bool whole = rt_tape_finish(writer, &err);
    if (copy && !(whole && rt_tape_duplicate(path, copy, &err)))
        *run->err = err;
    else if (!whole)
        warn(run, &err);
}

static const char *masked_log(struct run *run) {
    struct rt_buf text = {0};
    run->device->ops->log(run->device, &text);
    const char *log = rt_utf8_repair(&run->arena, text.data, text.size);
    rt_buf_free(&text);
    return rt_mask_apply(&run->mask, &run->arena, log);
}

static void skip(const struct run *run, const struct rt_program *program) {
    run->suite->end(run->suite->context,
                    &(struct rt_flow_result){.program = program, .index = run->attempt.index});
}

static int report(struct run *run, struct rt_flow_result result) {
    const struct rt_mask *mask = &run->mask;
    const struct rt_fault *fault = &result.outcome->fault;
    struct rt_buf told = {0};
    if (fault->kind != RT_FAILURE_NONE)
        rt_put_failure(&told, result.program, fault, mask);
    result.told = rt_buf_finish(&told, &run->arena);
    result.mask = mask;
    result.log = masked_log(run);
    result.index = run->attempt.index;
    run->halted = fault->kind == RT_FAILURE_DEVICE || fault->kind == RT_FAILURE_CANCELLED;
    run->again = result.will_retry =
        fault->kind != RT_FAILURE_NONE && !run->halted && !rt_cancelled() && run->retries_left > 0;
    struct rt_error err;
    if (!rt_keep_evidence(&result, &err))
        warn(run, &err);
    run->suite->end(run->suite->context, &result);
    return fault->kind == RT_FAILURE_NONE ? 0 : rt_code_exit(fault->error.code);
}

/* The flow's reference tape, if it has one, knows what a missing element was like. */
static void name_successor(struct run *run, const struct rt_program *program,
                           struct rt_outcome *outcome) {
    struct rt_fault *fault = &outcome->fault;
    const char *more =
        rt_successor_story(&run->arena, rt_reference_tape(&run->arena, program->path),
                           fault->missing, outcome->screen);
    fault->story = rt_arena_printf(&run->arena, "%s%s", fault->story, more);
}

static int run_flow(struct run *run) {
    const struct rt_attempt *attempt = &run->attempt;
    const struct rt_program *program = attempt->program;
    const struct rt_suite *suite = run->suite;
    const char *folder = rt_fresh_folder(attempt->parent, attempt->name, &run->arena, run->err);
    const char *tape = folder ? rt_path_join(&run->arena, folder, "run.tape") : NULL;
    struct rt_tape_writer *writer =
        tape ? rt_tape_create(tape, &(struct rt_tape_options){.mask = &run->mask}, run->err) : NULL;
    if (!writer) {
        skip(run, program);
        run->halted = true;
        return 0;
    }

    struct rt_run_options options = suite->options;
    options.env = rt_flow_variables(&run->arena, program, run->device, attempt->shard_id,
                                    suite->options.env, &run->mask);
    options.mask = &run->mask;
    options.output_folder = folder;
    options.sinks.capacity = options.sinks.count; /* so that the push copies the suite's list */
    RT_PUSH(&run->arena, options.sinks, rt_tape_sink(writer));
    if (suite->tape) {
        options.http = rt_tape_http(run->device);
        options.model = rt_tape_model(run->device);
        options.seed = rt_tape_seed(run->device);
    }
    if (suite->begin)
        suite->begin(suite->context, program);
    struct rt_outcome outcome;
    rt_stage_run(attempt->stage, attempt->cell, program, run->device, &options, &outcome);
    name_successor(run, program, &outcome);
    finish_tape(run, writer, tape, tape_to_save(run, &outcome));
    int status =
        report(run, (struct rt_flow_result){program, &outcome, folder, "", suite->tape != NULL});
    rt_outcome_free(&outcome);
    rt_mask_destroy(&run->mask);
    return status;
}

bool rt_suite_attempt(const struct rt_suite *suite, struct rt_device *device,
                      const struct rt_attempt *attempt, struct rt_error *err) {
    struct run run = {suite, device, *attempt, .err = err};
    *err = (struct rt_error){0};
    run_flow(&run);
    rt_arena_destroy(&run.arena);
    return err->code == RT_OK;
}

const char *rt_suite_folder(const struct rt_suite *suite, const struct rt_workspace *workspace,
                            struct rt_arena *arena, struct rt_error *err) {
    struct rt_run_place place = suite->place;
    if (workspace && !place.output_folder)
        place.output_folder = workspace->output_folder;
    return rt_run_folder(&place, arena, err);
}

bool rt_suite_can_run(const struct rt_suite *suite, const struct rt_workspace *workspace,
                      struct rt_error *err) {
    for (size_t i = 0; i < workspace->flows.count; i++) {
        const struct rt_program *program = workspace->flows.items[i];
        if (program->config.is_web) {
            rt_fail(err, RT_BAD_FLOW, "%s has a `url`, so it is a web flow; retap drives Android",
                    program->path);
            return rt_hint(err, "leave it out with a tag, or give it an `appId` in place of `url`");
        }
    }
    if (suite->save_tape && workspace->flows.count > 1) {
        rt_fail(err, RT_USAGE, "--save-tape takes one flow, not %zu", workspace->flows.count);
        return rt_hint(err, "each flow's tape is run.tape in its folder; see --test-output-dir");
    }
    return true;
}

/* The status is the last attempt's. */
static int run_attempts(struct run *run) {
    for (run->retries_left = run->suite->retries;; run->retries_left--) {
        run->again = false;
        int status = run_flow(run);
        rt_arena_destroy(&run->arena);
        if (!run->again)
            return status;
    }
}

/* Flows are dealt in turn, and a `flowsOrder` as one card, since its flows build on each other. */
bool rt_is_in_shard(struct rt_shard shard, const struct rt_workspace *workspace, size_t index) {
    size_t last = workspace->sequence ? workspace->sequence - 1 : 0;
    return !shard.count || (int)((RT_MAX(index, last) - last) % shard.count) == shard.index - 1;
}

bool rt_shard_has_work(struct rt_shard shard, const struct rt_workspace *workspace) {
    for (size_t i = 0; i < workspace->flows.count; i++)
        if (rt_is_in_shard(shard, workspace, i))
            return true;
    return false;
}

static int run_flows(struct run *run, const struct rt_workspace *workspace) {
    int status = 0;
    for (size_t i = 0; i < workspace->flows.count; i++) {
        const struct rt_program *program = workspace->flows.items[i];
        bool dropped = status && i < workspace->sequence && !workspace->continue_on_failure;
        run->attempt.program = program;
        run->attempt.index = i;
        run->attempt.name = program->config.name;
        if (!rt_is_in_shard(run->suite->shard, workspace, i))
            continue;
        if (run->halted || dropped || rt_cancelled())
            skip(run, program);
        else
            status = rt_worse_status(status, run_attempts(run));
    }
    return rt_worse_status(status, rt_cancelled() ? rt_code_exit(RT_INTERRUPTED) : 0);
}

int rt_suite_run(const struct rt_suite *suite, const struct rt_workspace *workspace,
                 struct rt_error *err) {
    *err = (struct rt_error){0};
    struct run run = {
        .suite = suite, .attempt.shard_id = RT_MAX(suite->shard.index, 1), .err = err};
    struct rt_error why;
    if (!rt_shard_has_work(suite->shard, workspace))
        return 0;
    if (rt_suite_can_run(suite, workspace, &why))
        run.device = suite->tape ? rt_tape_play(suite->tape, &run.mask, &why)
                                 : rt_phone_open(&suite->phone, &why);
    if (!run.device) {
        *err = why;
        return rt_code_exit(err->code);
    }
    struct rt_arena arena = {0};
    run.attempt.parent = rt_suite_folder(suite, workspace, &arena, err);
    int status = run.attempt.parent ? run_flows(&run, workspace) : 0;
    run.device->ops->close(run.device);
    rt_arena_destroy(&arena);
    return rt_worse_status(status, rt_code_exit(err->code));
}
