/* The stages of a workflow, one after the other, and the flow that they give. */
#include <unistd.h>

#include "agent/keep/session.h"
#include "base/cancel.h"
#include "base/file.h"
#include "base/text.h"
#include "session/verbs/verb.h"

void rt_keep_bind_forms(struct rt_keep *keep) {
    for (size_t stage = 0; stage < keep->workflow.stages.count; stage++) {
        struct rt_form form = keep->workflow.stages.items[stage].form;
        for (struct rt_form_entry *entry = form.items; form.count-- > 0; entry++) {
            const char *secret = rt_pairs_get(keep->agent->secrets, entry->variable);
            const char *given = secret ? secret : rt_pairs_get(keep->parameters, entry->variable);
            entry->value = given ? given : entry->value;
            entry->is_secret = (entry->is_secret || secret) && *entry->value;
            if (entry->is_secret && !secret)
                rt_agent_add_secret(keep->agent, entry->variable, entry->value);
            else if (!given)
                RT_PUSH(keep->arena, keep->parameters,
                        (struct rt_pair){entry->variable, entry->value});
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < keep->parameters.count; i++)
        if (!rt_pairs_get(keep->agent->secrets, keep->parameters.items[i].name))
            keep->parameters.items[kept++] = keep->parameters.items[i];
    keep->parameters.count = kept;
}

static bool is_first_use(const struct rt_workflow *workflow,
                         const struct rt_workflow_stage *stage) {
    for (const struct rt_workflow_stage *earlier = workflow->stages.items; earlier < stage;
         earlier++)
        if (rt_equal(earlier->app, stage->app))
            return false;
    return true;
}

/* A flow that is to replay must not depend on the page at which the app was left. */
static bool open_app(struct rt_keep *keep, const struct rt_workflow_stage *stage,
                     struct rt_error *err) {
    struct rt_live *live = keep->agent->live;
    bool is_first = stage == keep->workflow.stages.items, clears = is_first && keep->clears;
    if (!stage->app)
        return !keep->will_save || (rt_live_look(live, err) && rt_keep_mark(keep, &(size_t){0}));
    if (!clears && (!keep->will_save || keep->continues || !is_first_use(&keep->workflow, stage)))
        return rt_agent_launch(keep->agent, stage->app, err);
    live->app = rt_arena_strdup(&live->arena, stage->app);
    const char *yaml =
        rt_arena_printf(keep->arena, "- launchApp: {appId: %s, clearState: %s, permissions: {}}",
                        rt_yaml_literal(keep->arena, stage->app), clears ? "true" : "false");
    return rt_live_run(live, (struct rt_live_steps){.yaml = yaml, .settle = true}, err);
}

static bool pursue_stage(struct rt_keep *keep, const struct rt_workflow_stage *stage) {
    struct rt_goal goal = {rt_stage_brief(keep->arena, stage), stage->most_steps,
                           .parameters = keep->parameters};
    *keep->result = (struct rt_goal_result){.reason = ""};
    if (!open_app(keep, stage, &keep->result->error))
        return rt_keep_failed(keep);
    if (!rt_goal_pursue(keep->agent, &goal, keep->result))
        return false;
    struct rt_leg leg = {stage->goal, keep->result->evidence,
                         keep->legs.count > 0 ? keep->legs.items[keep->legs.count - 1].end : 0};
    if (keep->will_save && !rt_keep_mark(keep, &leg.end))
        return false;
    RT_PUSH(keep->arena, keep->legs, leg);
    return true;
}

static void announce(const struct rt_keep *keep, size_t index) {
    FILE *progress = keep->agent->progress;
    if (progress && keep->workflow.stages.count > 1)
        fprintf(progress, "=== Goal %zu/%zu: %s\n", index + 1, keep->workflow.stages.count,
                rt_goal_line(keep->arena, &keep->agent->live->mask,
                             keep->workflow.stages.items[index].goal));
}

/* No later goal can be reached without the device, the model or tokens. */
static bool halts(const struct rt_goal_result *result) {
    int status = rt_code_exit(result->error.code);
    return result->outcome == RT_GOAL_TOKEN_LIMIT ||
           (result->outcome == RT_GOAL_ERROR && status != rt_code_exit(RT_FAILED) &&
            status != rt_code_exit(RT_NOT_FOUND));
}

bool rt_keep_pursue(struct rt_keep *keep) {
    struct rt_goal_result worst = {RT_GOAL_REACHED};
    for (size_t i = 0; i < keep->workflow.stages.count; i++) {
        announce(keep, i);
        bool is_reached = pursue_stage(keep, &keep->workflow.stages.items[i]);
        RT_PUSH(keep->arena, keep->results, *keep->result);
        bool is_last = !is_reached && halts(keep->result);
        if (worst.outcome == RT_GOAL_REACHED || keep->result->outcome == RT_GOAL_CRASHED ||
            (is_last && (worst.outcome != RT_GOAL_CRASHED || rt_cancelled())))
            worst = *keep->result;
        if (is_last)
            break;
    }
    *keep->result = worst;
    return worst.outcome == RT_GOAL_REACHED;
}

static const char *with_name(struct rt_keep *keep, const char *yaml) {
    if (rt_is_empty(keep->workflow.name))
        return yaml;
    struct rt_buf flow = {0};
    size_t first_line = strcspn(yaml, "\n");
    rt_buf_printf(&flow, "%.*s\nname: ", (int)first_line, yaml);
    rt_put_quoted(&flow, rt_mask_apply(&keep->agent->live->mask, keep->arena, keep->workflow.name));
    rt_buf_puts(&flow, yaml + first_line);
    return rt_buf_finish(&flow, keep->arena);
}

static void warn_of_untyped(struct rt_keep *keep, struct rt_saved *saved) {
    for (size_t i = 0; i < keep->parameters.count; i++) {
        const char *name = keep->parameters.items[i].name;
        if (!rt_pairs_get(saved->parameters, name))
            RT_PUSH(keep->arena, saved->warnings,
                    rt_arena_printf(
                        keep->arena,
                        "%s is no parameter of the flow, since no step typed exactly its value",
                        name));
    }
}

/* A flow ends at a crash, which the session may have had before it was continued. */
static bool is_whole(const struct rt_saved *saved, struct rt_error *err) {
    if (!saved->crash)
        return true;
    rt_fail(err, RT_APP_CRASHED,
            "the app crashed on the way to the goal, so no flow gets there: %s", saved->crash);
    return rt_hint(err, "`retap save FLOW` writes the steps that led to the crash");
}

bool rt_keep_save(struct rt_keep *keep, const char *path, struct rt_saved *saved) {
    struct rt_error *err = &keep->result->error;
    const char *copy;
    /* Only now are all secrets known: the goal may hold one that was typed as a password. */
    for (size_t i = 0; i < keep->legs.count; i++)
        keep->legs.items[i].goal =
            rt_goal_line(keep->arena, &keep->agent->live->mask, keep->legs.items[i].goal);
    if (!rt_keep_compose(
            keep, (struct rt_composition){keep->legs, keep->parameters, .clears = keep->clears},
            &copy, saved))
        return false;
    saved->yaml = with_name(keep, saved->yaml);
    warn_of_untyped(keep, saved);
    bool ok = is_whole(saved, err) && rt_file_write(path, saved->yaml, strlen(saved->yaml), err) &&
              rt_tape_duplicate(copy, rt_reference_tape(keep->arena, path), err);
    unlink(copy);
    return ok || rt_keep_failed(keep);
}
