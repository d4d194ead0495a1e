#include "cli/keep.h"

#include <stdio.h>
#include <unistd.h>

#include "agent/goal/guard.h"
#include "agent/workflow/convert.h"
#include "base/file.h"
#include "base/regex.h"
#include "base/text.h"
#include "cli/load.h"
#include "cli/saved.h"
#include "compiler/compiler.h"
#include "recorder/target.h"

/* Before anything is spent. */

static bool has_needed_flags(const struct rt_cli_keep *k, struct rt_error *err) {
    const struct rt_args *args = k->args;
    static const char *const on_flows[] = {"reuse", "verify", "force"};
    for (size_t i = 0; i < RT_COUNT(on_flows) && !k->path; i++) {
        if (rt_args_has(args, on_flows[i])) {
            rt_fail(err, RT_USAGE, "--%s needs a flow", on_flows[i]);
            return rt_hint(err, "name it with --save FLOW");
        }
    }
    if (rt_args_has(args, "write") && !rt_args_has(args, "reuse"))
        return rt_fail(err, RT_USAGE, "--write goes with --reuse");
    if (rt_args_has(args, "flow") && k->path) {
        rt_fail(err, RT_USAGE, "--flow needs no model, so there is nothing to save or reuse");
        return rt_hint(err, "`retap convert` writes it as one of retap's flows");
    }
    if (k->words.count > 0 && (rt_args_has(args, "flow") || rt_args_has(args, "workflow")))
        return rt_fail(err, RT_USAGE, "give a goal or a file, not both");
    if (k->keep.continues && (k->keep.clears || rt_args_has(args, "reuse")))
        return rt_fail(err, RT_USAGE,
                       "--continue cannot go with --clear, --verify or --reuse, which begin anew");
    return true;
}

/* A model would be paid to pursue a file's name. */
static bool is_no_file(struct rt_strings words, struct rt_error *err) {
    if (words.count != 1 || !rt_regex_test(words.items[0], "\\A\\S+\\.(?:json|ya?ml)\\z"))
        return true;
    rt_fail(err, RT_USAGE, "%s is a file's name, not a goal", words.items[0]);
    return rt_hint(err,
                   rt_ends_with(words.items[0], ".json")
                       ? "put --workflow before it"
                       : "put --reuse before a saved flow, or --flow before one of DroidClaw's");
}

static bool may_save(const struct rt_cli_keep *k, struct rt_error *err) {
    const struct rt_args *args = k->args;
    const char *reference = rt_reference_tape(args->arena, k->path);
    return rt_check_flow_path(args->arena, k->path, err) && rt_cli_may_write(args, k->path, err) &&
           rt_cli_may_write(args, reference, err) &&
           rt_make_folders(rt_path_folder(args->arena, k->path), err);
}

static bool load_flow(struct rt_cli_keep *k, const char *path, bool converts,
                      struct rt_error *err) {
    struct rt_arena *arena = k->args->arena;
    struct rt_diagnostics diagnostics = {0};
    const char *text = converts ? rt_convert_flow(path, arena, &diagnostics)
                                : rt_file_read_text(arena, path, RT_YAML_MAX_SIZE, err);
    if (text)
        k->flow = rt_compile_text(converts ? rt_arena_printf(arena, "%s (converted)", path) : path,
                                  text, arena, &diagnostics);
    rt_cli_report(&diagnostics);
    return k->flow || (diagnostics.count > 0 && rt_fail(err, RT_BAD_FLOW, "%s has errors", path));
}

static bool load_workflow(struct rt_cli_keep *k, const char *path, struct rt_error *err) {
    struct rt_workflow *workflow = &k->keep.workflow;
    if (!rt_workflow_load(path, k->args->arena, workflow, err))
        return false;
    for (size_t i = 0; i < workflow->warnings.count; i++)
        rt_cli_warn(NULL, workflow->warnings.items[i]);
    for (size_t i = 0; i < workflow->stages.count && rt_args_has(k->args, "max-steps"); i++)
        workflow->stages.items[i].most_steps = 0;
    return true;
}

bool rt_cli_keep_read(struct rt_cli_keep *k, const struct rt_args *args, struct rt_error *err) {
    const char *workflow = rt_args_value(args, "workflow"), *foreign = rt_args_value(args, "flow");
    *k = (struct rt_cli_keep){
        args, args->words, .path = rt_args_value(args, "save"),
        .keep = {args->arena, .clears = rt_args_has(args, "clear") || rt_args_has(args, "verify"),
                 .continues = rt_args_has(args, "continue"),
                 .lookup_timeout = (rt_ms)rt_args_number(args, "lookup-timeout", 0)}};
    for (size_t i = 0; !k->path && rt_args_has(args, "reuse") && i < args->words.count; i++) {
        if (!rt_regex_test(args->words.items[i], "\\.ya?ml\\z"))
            continue;
        k->path = args->words.items[i];
        k->words = (struct rt_strings){0};
        for (size_t other = 0; other < args->words.count; other++)
            if (other != i)
                RT_PUSH(args->arena, k->words, args->words.items[other]);
    }
    if (!has_needed_flags(k, err) || !is_no_file(k->words, err) ||
        (workflow && !load_workflow(k, workflow, err)))
        return false;
    bool reuses = k->path && rt_args_has(args, "reuse") && rt_is_file(k->path);
    if (rt_args_has(args, "reuse") && !reuses && !workflow && k->words.count == 0 &&
        !rt_args_has(args, "save")) {
        rt_fail(err, RT_BAD_FILE, "there is no flow %s", k->path);
        return rt_hint(err, "give the GOAL too, and the flow is saved there");
    }
    k->has_goals = workflow || foreign || (reuses && k->words.count == 0);
    k->needs_model = !foreign && !reuses;
    k->keep.will_save = k->path && !reuses;
    if (foreign || reuses)
        return load_flow(k, foreign ? foreign : k->path, foreign != NULL, err);
    return !k->path || may_save(k, err);
}

void rt_cli_keep_free(struct rt_cli_keep *k) {
    rt_program_free(k->flow);
}

/* Telling what came of it. */

struct run {
    struct rt_cli_keep *k;
    struct rt_keep *keep;
    json_t *summary;
};

/* `value` goes into the JSON, or else `line`, which may be NULL, to stdout. */
static void tell(const struct run *run, const char *key, json_t *value, const char *line) {
    if (run->summary) {
        json_object_set_new(run->summary, key, value);
        return;
    }
    json_decref(value);
    if (line)
        printf("%s\n", line);
    fflush(stdout);
}

static void warn_of(struct rt_strings warnings) {
    for (size_t i = 0; i < warnings.count; i++)
        rt_cli_warn(NULL, warnings.items[i]);
}

static void tell_goals(const struct run *run) {
    struct rt_keep *keep = run->keep;
    json_t *goals = json_array();
    struct rt_buf lines = {0};
    for (size_t i = 0; i < keep->workflow.stages.count; i++) {
        const struct rt_goal_result *result =
            i < keep->results.count ? &keep->results.items[i] : NULL;
        const char *outcome = result ? rt_goal_outcome_name(result->outcome) : "skipped";
        const char *goal = rt_goal_line(keep->arena, &keep->agent->live->mask,
                                        keep->workflow.stages.items[i].goal);
        int steps = result ? result->usage.steps : 0;
        json_array_append_new(
            goals,
            json_pack("{so ss si so}", "goal", rt_json_text(goal), "outcome", outcome, "steps",
                      steps, "error",
                      result && result->error.code ? rt_json_error(&result->error) : json_null()));
        rt_buf_printf(&lines, "%s%zu. %s (%d step%s): %s", i ? "\n" : "", i + 1, outcome, steps,
                      steps == 1 ? "" : "s", goal);
    }
    tell(run, "goals", goals, rt_buf_finish(&lines, keep->arena));
}

/* Doing it. */

static bool refused(struct rt_keep *keep) {
    keep->result->outcome = RT_GOAL_ERROR;
    return false;
}

/* A script has said so by its flag; a person at a terminal may not have read what that does. */
static bool may_clear(const struct run *run, const char *app) {
    if (!isatty(STDIN_FILENO) || rt_args_has(run->k->args, "clear") ||
        run->keep->agent->live->played)
        return true;
    char answer[16] = "";
    fprintf(stderr, "--verify clears all data of %s, its sign-in too. Go on? [y/N] ", app);
    if (fgets(answer, sizeof answer, stdin) && (*answer == 'y' || *answer == 'Y'))
        return true;
    rt_fail(&run->keep->result->error, RT_USAGE,
            "the data of %s was not cleared, so nothing was verified", app);
    return refused(run->keep);
}

static bool verify(const struct run *run, const char *text) {
    struct rt_keep *keep = run->keep;
    struct rt_diagnostics diagnostics = {0};
    struct rt_goal_result reached = *keep->result;
    struct rt_program *program = rt_compile_text(run->k->path, text, keep->arena, &diagnostics);
    fputs("replaying it from a clean state\n", stderr);
    bool passed = program
                      ? rt_keep_replay(keep, program)
                      : rt_diagnostics_fail(&diagnostics, &keep->result->error) || refused(keep);
    rt_program_free(program);
    if (passed)
        *keep->result = reached;
    tell(run, "verified", json_boolean(passed),
         passed ? "verified: the replay passed" : "not verified: the replay failed");
    return passed;
}

static bool pursue_and_save(const struct run *run) {
    struct rt_keep *keep = run->keep;
    const char *path = run->k->path, *app = keep->workflow.stages.items[0].app;
    bool verifies = rt_args_has(run->k->args, "verify");
    if (!app && rt_args_has(run->k->args, "clear")) {
        rt_fail(&keep->result->error, RT_USAGE, "--clear needs to know the app");
        rt_hint(&keep->result->error, "name it with --app PACKAGE");
        return refused(keep);
    }
    if (app && verifies && !may_clear(run, app))
        return false;
    bool is_reached = rt_keep_pursue(keep);
    if (rt_args_has(run->k->args, "workflow"))
        tell_goals(run);
    struct rt_saved saved;
    if (!is_reached || !path || !rt_keep_save(keep, path, &saved))
        return is_reached && !path;
    warn_of(saved.warnings);
    tell(run, "saved", rt_json_text(path), rt_saved_words(keep->arena, &saved, path));
    if (!verifies)
        return true;
    keep->clears = false; /* the flow's own start does that */
    return (app || may_clear(run, saved.app)) && verify(run, saved.yaml);
}

static void tell_patch(const struct run *run, const char *before, struct rt_splices splices) {
    struct rt_buf patch = {0};
    rt_put_splices(&patch, run->k->path, before, splices);
    tell(run, "patch", rt_json_text(patch.data),
         patch.size > 0 ? rt_arena_copy(run->keep->arena, patch.data, patch.size - 1) : NULL);
    rt_buf_free(&patch);
}

static bool write_patch(const struct run *run, const char *before, const char *after,
                        bool weakens) {
    const char *path = run->k->path;
    bool writes = rt_args_has(run->k->args, "write") && !weakens;
    if (writes && !rt_rewrite_source(path, before, after, &run->keep->result->error))
        return refused(run->keep);
    tell(run, "written", json_boolean(writes), NULL);
    fprintf(stderr, "%s %s\n", path,
            writes    ? "has been patched"
            : weakens ? "is unchanged; a patch that takes out an assertion is yours to "
                        "apply, with `patch -p0`"
                      : "is unchanged; --write applies the patch");
    return true;
}

static bool reuse(const struct run *run) {
    struct rt_keep *keep = run->keep;
    const struct rt_program *flow = run->k->flow;
    const char *before = flow->sources.items[0].text;
    bool verifies = rt_args_has(run->k->args, "verify");
    struct rt_reuse outcome = {0};
    bool ok =
        (!verifies || may_clear(run, flow->config.app_id)) && rt_keep_reuse(keep, flow, &outcome);
    bool has_passed = ok && !outcome.was_helped;
    warn_of(outcome.warnings);
    tell(run, "reused", json_boolean(has_passed),
         has_passed ? rt_arena_printf(keep->arena, "%s passed as it is", run->k->path) : NULL);
    tell_patch(run, before, outcome.splices);
    if (has_passed && verifies)
        tell(run, "verified", json_true(), NULL);
    if (!ok || has_passed)
        return ok;
    const char *after = rt_spliced(keep->arena, before, outcome.splices);
    if (outcome.splices.count == 0)
        rt_cli_warn(
            NULL,
            "a step failed and then passed, with nothing to patch; it may need a longer timeout");
    return (!verifies || verify(run, after)) &&
           (outcome.splices.count == 0 || write_patch(run, before, after, outcome.weakens));
}

static bool plan_stages(struct rt_keep *keep, const struct rt_goal *goal) {
    struct rt_agent *agent = keep->agent;
    if (keep->workflow.stages.count == 0 && !rt_is_empty(goal->text))
        RT_PUSH(keep->arena, keep->workflow.stages,
                (struct rt_workflow_stage){goal->text, .most_steps = goal->most_steps});
    for (size_t i = 0; i < keep->workflow.stages.count; i++) {
        struct rt_workflow_stage *stage = &keep->workflow.stages.items[i];
        if (i == 0 && !stage->app && agent->apps.count > 0 && !keep->continues)
            stage->app = agent->apps.items[0];
        if (stage->app && !rt_guard_package(agent, stage->app, NULL)) {
            rt_fail(&keep->result->error, RT_USAGE,
                    "step %zu of the workflow needs %s, which --app leaves out", i + 1, stage->app);
            return refused(keep);
        }
    }
    return true;
}

bool rt_cli_keep_pursue(struct rt_cli_keep *k, struct rt_agent *agent, const struct rt_goal *goal,
                        struct rt_goal_result *result, json_t *summary) {
    struct run run = {k, &k->keep, summary};
    k->keep.agent = agent;
    k->keep.result = result;
    k->keep.parameters = goal->parameters;
    if (!plan_stages(&k->keep, goal))
        return false;
    rt_keep_bind_forms(&k->keep);
    bool ok = rt_args_has(k->args, "flow") ? rt_keep_replay(&k->keep, k->flow)
              : k->flow                    ? reuse(&run)
                                           : pursue_and_save(&run);
    /* What is in a file is done with, as after `retap save`. */
    if (ok && (k->path || k->flow) && !agent->live->played && rt_live_hold(agent->live, NULL))
        rt_live_restart(agent->live);
    return ok;
}
