#include "agent/keep/session.h"

#include "agent/model/judge.h"
#include "base/template.h"
#include "base/text.h"
#include "report/console.h"
#include "report/failure.h"
#include "session/suite.h"
#include "session/verbs/verb.h"

bool rt_keep_failed(struct rt_keep *keep) {
    keep->result->outcome =
        keep->result->error.code == RT_APP_CRASHED ? RT_GOAL_CRASHED : RT_GOAL_ERROR;
    return false;
}

static const char *closed_tape(struct rt_keep *keep) {
    struct rt_live *live = keep->agent->live;
    struct rt_error *err = &keep->result->error;
    return rt_live_hold(live, err) ? rt_live_path(live, RT_SESSION_TAPE, err) : NULL;
}

struct rt_tape *rt_keep_tape(struct rt_keep *keep) {
    const char *path = closed_tape(keep);
    return path ? rt_tape_open(path, &keep->result->error) : NULL;
}

/* A look that no action precedes is not on the tape, though the model has judged by it. */
static bool add_screen(struct rt_keep *keep) {
    struct rt_error *err = &keep->result->error;
    struct rt_screen *screen = keep->agent->live->screen;
    if (!screen)
        return true;
    const char *path = closed_tape(keep);
    struct rt_tape_writer *writer =
        path ? rt_tape_create(path, &(struct rt_tape_options){.append = true}, err) : NULL;
    if (!writer)
        return false;
    struct rt_sink *sink = rt_tape_sink(writer);
    sink->hear(sink, &(struct rt_event){RT_EVENT_SCREEN, .screen = screen});
    return rt_tape_finish(writer, err);
}

bool rt_keep_mark(struct rt_keep *keep, size_t *mark) {
    struct rt_tape *tape = add_screen(keep) ? rt_keep_tape(keep) : NULL;
    if (!tape)
        return rt_keep_failed(keep);
    *mark = tape->records.count;
    rt_tape_close(tape);
    return true;
}

bool rt_keep_compose(struct rt_keep *keep, struct rt_composition plan, const char **copy,
                     struct rt_saved *saved) {
    struct rt_error *err = &keep->result->error;
    struct rt_tape *tape = rt_keep_tape(keep);
    plan.mask = &keep->agent->live->mask;
    plan.keeps_course = keep->agent->live->played != NULL;
    *copy = tape ? rt_live_path(keep->agent->live, "kept.tape", err) : NULL;
    bool ok = *copy && rt_compose(keep->arena, tape, &plan, *copy, saved, err);
    rt_tape_close(tape);
    return ok || rt_keep_failed(keep);
}

/* The variables of a replay: the parameters and the secrets. */
static struct rt_pairs replay_env(struct rt_keep *keep) {
    struct rt_pairs env = keep->parameters;
    env.capacity = env.count; /* so that a push copies */
    for (size_t i = 0; i < keep->agent->secrets.count; i++)
        RT_PUSH(keep->arena, env, keep->agent->secrets.items[i]);
    return env;
}

bool rt_keep_has_secrets(struct rt_keep *keep, const struct rt_program *program) {
    struct rt_error *err = &keep->result->error;
    for (size_t i = 0; i < program->config.secrets.count; i++) {
        const char *name = program->config.secrets.items[i];
        if (!rt_pairs_get(replay_env(keep), name)) {
            rt_fail(err, RT_USAGE, "replaying %s takes the value of %s", program->path, name);
            rt_hint(err, "give it with --secret %s, or with -e %s=...", name, name);
            return rt_keep_failed(keep);
        }
    }
    return true;
}

/* A flow that stays on the home screen has that as its app, whose data is the user's layout. */
static bool has_data_to_clear(const struct rt_keep *keep, const char *app) {
    return app && (!rt_is_home(app) || rt_strings_have(keep->agent->apps, app));
}

/* Opens the device and the tape. */
static bool prepare(struct rt_keep *keep, struct rt_replay replay, struct rt_error *err) {
    struct rt_live *live = keep->agent->live;
    const char *app = replay.program->config.app_id, *yaml = "[]";
    if (app && rt_template_has_expression(app))
        app = keep->agent->apps.count ? keep->agent->apps.items[0] : NULL;
    bool clears = keep->clears && !replay.resumes;
    if (clears && !app) {
        rt_fail(err, RT_USAGE, "%s does not name its app, so that cannot be cleared",
                replay.program->path);
        return rt_hint(err, "name it with --app PACKAGE");
    }
    if (clears && has_data_to_clear(keep, app))
        yaml = rt_arena_printf(keep->arena, "- clearState: %s", rt_yaml_literal(keep->arena, app));
    if (app)
        live->app = rt_arena_strdup(&live->arena, app);
    return rt_live_run(live, (struct rt_live_steps){.yaml = yaml}, err);
}

/* Those of `retap run`, once the device is open. */
static struct rt_run_options options_for(struct rt_keep *keep, struct rt_replay replay,
                                         const char *folder) {
    struct rt_live *live = keep->agent->live;
    struct rt_device *device = live->device;
    return (struct rt_run_options){
        .env = rt_flow_variables(keep->arena, replay.program, device, 1, replay_env(keep),
                                 &live->mask),
        .mask = &live->mask,
        .http = live->played ? rt_tape_http(device) : NULL,
        .model = live->played ? rt_tape_model(device) : rt_configured_judge(),
        .seed = live->played ? rt_tape_seed(device) : (uint64_t)rt_now_us(),
        .output_folder = folder,
        .lookup_timeout = keep->lookup_timeout,
        .memory = replay.resumes ? &live->memory : NULL,
        .settle_at_end = replay.resumes};
}

bool rt_keep_run(struct rt_keep *keep, struct rt_replay replay, struct rt_outcome *outcome) {
    struct rt_live *live = keep->agent->live;
    struct rt_error *err = &keep->result->error;
    FILE *progress = keep->agent->progress;
    const char *folder = rt_agent_folder(keep->agent, err);
    *outcome = (struct rt_outcome){0};
    if (!folder || !rt_keep_has_secrets(keep, replay.program) || !prepare(keep, replay, err))
        return rt_keep_failed(keep);
    struct rt_run_options options = options_for(keep, replay, folder);
    struct rt_console console = progress ? rt_console_on(progress) : (struct rt_console){0};
    struct rt_sink *sinks[] = {rt_tape_sink(live->tape), replay.sink,
                               progress ? &console.sink : NULL};
    for (size_t i = 0; i < RT_COUNT(sinks); i++)
        if (sinks[i])
            RT_PUSH(keep->arena, options.sinks, sinks[i]);
    bool passed = rt_run(replay.program, live->device, &options, outcome);
    rt_buf_resize(&live->memory, 0); /* the last action's effect has been waited for */
    if (passed) {
        *keep->result =
            (struct rt_goal_result){RT_GOAL_REACHED, .reason = "", .log = keep->result->log};
        return true;
    }
    *err = outcome->fault.error;
    if (outcome->fault.kind == RT_FAILURE_SOFT)
        err->code = RT_FAILED; /* as in any flow, where a verb has a code for each kind of miss */
    struct rt_buf told = {0};
    rt_put_failure(&told, replay.program, &outcome->fault, &live->mask);
    if (progress)
        fputs(rt_buf_text(&told), progress);
    rt_buf_free(&told);
    return rt_keep_failed(keep);
}

bool rt_keep_replay(struct rt_keep *keep, const struct rt_program *program) {
    struct rt_outcome outcome;
    bool passed = rt_keep_run(keep, (struct rt_replay){program}, &outcome);
    rt_outcome_free(&outcome);
    return passed;
}
