/* Replaying a saved flow, with a model for the steps that fail. */
#include <unistd.h>

#include "agent/keep/route.h"
#include "agent/keep/session.h"
#include "base/regex.h"
#include "base/text.h"
#include "compiler/revise.h"

#define STEPS_TOLD 8 /* before the one that failed, and after it */
#define SETS_VALUES \
    "\\b(?:evalScript|runScript|copyTextFrom|setClipboard|extractTextWithAI|outputVariable)\\b"

struct reuser {
    struct rt_sink sink; /* first, so that the sink is the reuser */
    struct rt_keep *keep;
    struct rt_reuse *reuse;
    const struct rt_program *program;
    struct rt_strings lines;
    struct rt_route route;
    size_t next; /* the step that is running, or is to run next */
    bool has_failed_step;

    /* While the model is at work. */
    size_t mark;
    struct rt_screen *then;
    bool has_rejoined;
    size_t rejoined;
};

static void hear(struct rt_sink *sink, const struct rt_event *event) {
    struct reuser *r = (struct reuser *)sink;
    if (event->kind != RT_EVENT_STEP_END || !event->step || event->step->span.source != 0 ||
        event->step_end.status != RT_STEP_FAILED)
        return;
    for (size_t i = r->next; i < r->route.count && !r->has_failed_step; i++) {
        struct rt_span span = r->route.items[i].span;
        r->has_failed_step =
            span.line == event->step->span.line && span.column == event->step->span.column;
        r->next = r->has_failed_step ? i : r->next;
    }
}

/* Runs the flow from `next`. On a failure that a model may get round, `then` is its screen. */
static bool replay(struct reuser *r, bool resumes) {
    struct rt_keep *keep = r->keep;
    struct rt_program *rest =
        rt_revise(r->program, (struct rt_revision){.from_step = (int)r->next + 1}, keep->arena,
                  NULL, &keep->result->error);
    if (!rest)
        return rt_keep_failed(keep);
    struct rt_outcome outcome;
    r->has_failed_step = false;
    bool passed = rt_keep_run(keep, (struct rt_replay){rest, resumes, &r->sink}, &outcome);
    if (outcome.fault.kind == RT_FAILURE_SOFT && r->has_failed_step)
        r->then = rt_screen_retain(outcome.screen);
    rt_outcome_free(&outcome);
    rt_program_free(rest);
    return passed;
}

/* The model's turn. */

static bool after_step(void *context, const struct rt_goal_step *step) {
    struct reuser *r = context;
    struct rt_live *live = r->keep->agent->live;
    struct rt_tape *tape = step->ok && live->screen ? rt_keep_tape(r->keep) : NULL;
    if (!tape)
        return true;
    struct rt_detour detour = {r->next, r->then, live->screen, tape,
                               rt_moves_of(tape, r->mark, tape->records.count)};
    rt_drop_dead_ends(tape, detour.moves);
    r->has_rejoined = rt_route_rejoin(r->route, &detour, &r->rejoined);
    rt_tape_close(tape);
    return !r->has_rejoined;
}

static const char *situation(const struct reuser *r, size_t end) {
    struct rt_buf text = {0};
    rt_buf_puts(&text,
                "A saved flow for this goal got as far as this screen, and then a step failed. "
                "Do what that step was meant to do: the app may have renamed, moved or removed its "
                "element. "
                "Do not repeat what is done. The flow takes over again as soon as it can.");
    for (size_t i = r->next - RT_MIN(r->next, STEPS_TOLD);
         i < RT_MIN(end, r->next + STEPS_TOLD + 1); i++)
        rt_buf_printf(&text, "\n%s: %s",
                      i < r->next    ? "done"
                      : i == r->next ? "FAILED"
                                     : "to come",
                      r->route.items[i].words);
    return rt_mask_apply(&r->keep->agent->live->mask, r->keep->arena,
                         rt_buf_finish(&text, r->keep->arena));
}

/* The stage that the failed step belongs to. A flow that names no goals has the user's. */
static struct rt_workflow_stage stage_at(const struct reuser *r) {
    const struct rt_workflow *workflow = &r->keep->workflow;
    struct rt_workflow_stage stage = {0};
    size_t goals = 0;
    for (size_t i = 0; i <= r->next; i++) {
        goals += r->route.items[i].goal != NULL;
        stage.goal = r->route.items[i].goal ? r->route.items[i].goal : stage.goal;
    }
    return RT_MAX(goals, 1) <= workflow->stages.count ? workflow->stages.items[RT_MAX(goals, 1) - 1]
                                                      : stage;
}

/* The patch. */

static bool holds(const struct reuser *r, struct rt_stretch evidence) {
    const struct rt_screen *screen = r->keep->agent->live->screen;
    for (size_t i = evidence.first; i < evidence.end; i++)
        if (r->route.items[i].selector &&
            rt_select(screen, r->route.items[i].selector, r->keep->arena).count == 0)
            return false;
    return evidence.first < evidence.end;
}

static void warn(struct reuser *r, size_t index, const char *what) {
    RT_PUSH(r->keep->arena, r->reuse->warnings,
            rt_arena_printf(r->keep->arena, "%s:%u: %s", r->program->path,
                            r->route.items[index].span.line, what));
}

/* Only a variable that the flow has may stand for what the model typed. */
static struct rt_pairs known_parameters(const struct reuser *r) {
    struct rt_pairs known = {0}, all = r->keep->parameters;
    for (size_t i = 0; i < all.count; i++)
        if (strstr(r->program->sources.items[0].text,
                   rt_arena_printf(r->keep->arena, "${%s}", all.items[i].name)))
            RT_PUSH(r->keep->arena, known, all.items[i]);
    return known;
}

/* The steps of `saved`, indented like the one that they replace. */
static const char *as_lines(const struct reuser *r, const struct rt_saved *saved) {
    const char *body = strstr(saved->yaml, "\n---\n"),
               *model = r->lines.items[r->route.items[r->next].first_line];
    struct rt_strings lines = rt_split(r->keep->arena, body ? body + strlen("\n---\n") : "", '\n');
    struct rt_buf text = {0};
    for (size_t i = 0; i + 1 < lines.count; i++)
        rt_buf_printf(&text, "%.*s%s\n", (int)strspn(model, " "), model, lines.items[i]);
    return rt_buf_finish(&text, r->keep->arena);
}

static void note_losses(struct reuser *r, size_t end, const struct rt_saved *saved) {
    for (size_t i = r->next; i < end; i++) {
        if (r->route.items[i].kind == RT_STOP_CHECK) {
            warn(r, i, "the patch takes out this assertion, which is left for you to judge");
            r->reuse->weakens = true;
        }
    }
    for (size_t i = 0; i < saved->secrets.count; i++) {
        if (!rt_strings_have(r->program->config.secrets, saved->secrets.items[i]))
            warn(r, r->next,
                 rt_arena_printf(r->keep->arena, "add %s to the flow's `secrets`",
                                 saved->secrets.items[i]));
    }
}

/* Puts what the model did in place of the steps from `next` up to `end`. */
static bool replace_steps(struct reuser *r, size_t end, const char *goal, bool with_evidence) {
    struct rt_keep *keep = r->keep;
    struct rt_leg leg = {goal, keep->result->evidence, r->mark};
    struct rt_saved saved;
    const char *copy;
    if (!rt_keep_mark(keep, &leg.end) ||
        !rt_keep_compose(keep,
                         (struct rt_composition){{&leg, 1},
                                                 known_parameters(r),
                                                 .app = r->program->config.app_id,
                                                 .is_part = true,
                                                 .is_open = !with_evidence},
                         &copy, &saved))
        return false;
    unlink(copy);
    note_losses(r, end, &saved);
    struct rt_splice splice = {r->route.items[r->next].first_line, .text = as_lines(r, &saved)};
    splice.end = end > r->next ? r->route.items[end - 1].end_line : splice.first;
    if (end > r->next && splice.first > 0 &&
        rt_regex_test(r->lines.items[splice.first - 1], "^ *# Weak selector"))
        splice.first--;
    struct rt_splices *splices = &r->reuse->splices;
    if (splices->count > 0)
        splice.first = RT_MAX(splice.first, splices->items[splices->count - 1].end);
    if (splice.end > splice.first || *splice.text)
        RT_PUSH(keep->arena, *splices, splice);
    r->next = end;
    return true;
}

/* Lets the model go on from the failed step, and moves `next` to where the flow does. */
static bool get_round(struct reuser *r) {
    struct rt_keep *keep = r->keep;
    struct rt_workflow_stage stage = stage_at(r);
    if (!stage.goal)
        return rt_hint(&keep->result->error,
                       "give the GOAL too, so that a model can go on from here");
    struct rt_stretch evidence = rt_route_evidence(r->route, r->next);
    struct rt_goal goal = {.text = rt_stage_brief(keep->arena, &stage),
                           .most_steps = stage.most_steps,
                           .context = situation(r, rt_route_goal_end(r->route, r->next)),
                           .parameters = keep->parameters,
                           .after_step = after_step,
                           .hook_context = r};
    r->has_rejoined = false;
    r->reuse->was_helped = true;
    if (!rt_keep_mark(keep, &r->mark) || !rt_goal_pursue(keep->agent, &goal, keep->result))
        return false;
    if (r->has_rejoined || holds(r, evidence))
        return replace_steps(r, r->has_rejoined ? r->rejoined : evidence.first, stage.goal, false);
    r->reuse->lacks_evidence |= evidence.first < evidence.end;
    return replace_steps(r, evidence.end, stage.goal, true);
}

/* The whole. */

/* A hook has run after the failure, and steps that share lines cannot be replaced one by one. */
static const char *obstacle(const struct reuser *r, const struct rt_flow *flow) {
    if (rt_get(&flow->header, "onFlowComplete") || rt_get(&flow->header, "onFlowFailure"))
        return "a model cannot go on after the flow's closing hook";
    for (size_t i = 0; i < r->route.count; i++) {
        const struct rt_stop *stop = &r->route.items[i];
        if (stop->end_line <= stop->first_line ||
            !rt_regex_test(r->lines.items[stop->first_line], "^ *- "))
            return "only a flow whose steps each start a line with `- ` can be patched";
    }
    return NULL;
}

/* The rest of a flow runs as a program of its own, in which such a value would be undefined. */
static bool has_set_values(const struct reuser *r) {
    struct rt_strings before = {r->lines.items, r->route.items[r->next].first_line};
    bool has_set = rt_regex_test(rt_joined(r->keep->arena, before, "\n"), SETS_VALUES);
    for (size_t i = 1; i < r->program->sources.count; i++)
        has_set = has_set || rt_regex_test(r->program->sources.items[i].text, SETS_VALUES);
    return has_set;
}

/* After a step has failed. */
static bool may_get_round(struct reuser *r, const struct rt_flow *flow, int steps_taken) {
    struct rt_keep *keep = r->keep;
    const char *why_not = obstacle(r, flow);
    if (!why_not && has_set_values(r))
        why_not = "a model cannot go on, since what scripts and copies have set would be lost";
    if (steps_taken >= keep->agent->limits.steps * (int)RT_MAX(keep->workflow.stages.count, 1))
        why_not = "the model has used up its steps";
    return !why_not || rt_hint(&keep->result->error, "%s", why_not);
}

static void warn_of_unused(struct reuser *r) {
    struct rt_pairs all = r->keep->parameters;
    for (size_t i = 0; i < all.count; i++) {
        bool is_used = false;
        for (size_t j = 0; j < r->program->sources.count; j++)
            is_used = is_used || strstr(r->program->sources.items[j].text, all.items[i].name);
        if (!is_used)
            RT_PUSH(r->keep->arena, r->reuse->warnings,
                    rt_arena_printf(r->keep->arena,
                                    "%s does not use %s, so its replay says nothing of that value",
                                    r->program->path, all.items[i].name));
    }
}

/* A flow that passes says nothing of another goal than its own. */
static bool has_same_goals(const struct reuser *r) {
    struct rt_keep *keep = r->keep;
    size_t count = 0, given = keep->workflow.stages.count;
    const char *other = NULL;
    for (size_t i = 0; i < r->route.count && given > 0; i++) {
        const char *goal = r->route.items[i].goal;
        if (goal && !other &&
            (count >= given ||
             !rt_equal(goal, rt_goal_line(keep->arena, &keep->agent->live->mask,
                                          keep->workflow.stages.items[count].goal))))
            other = goal;
        count += goal != NULL;
    }
    if (other)
        rt_fail(&keep->result->error, RT_USAGE, "%s was saved for another goal: %s",
                r->program->path, other);
    else if (RT_MAX(count, 1) < given)
        rt_fail(&keep->result->error, RT_USAGE, "%s has fewer goals than the workflow",
                r->program->path);
    else
        return true;
    rt_hint(&keep->result->error,
            "save it anew with --force in place of --reuse, or reword its `# Goal:` line");
    return rt_keep_failed(keep);
}

bool rt_keep_reuse(struct rt_keep *keep, const struct rt_program *program, struct rt_reuse *reuse) {
    struct reuser r = {.sink.hear = hear,
                       keep,
                       reuse,
                       program,
                       rt_split(keep->arena, program->sources.items[0].text, '\n')};
    struct rt_units units;
    *reuse = (struct rt_reuse){0};
    struct rt_program *parsed =
        rt_revise(program, (struct rt_revision){0}, keep->arena, &units, &keep->result->error);
    if (!parsed)
        return rt_keep_failed(keep);
    rt_program_free(parsed);
    r.route = rt_route_of(keep->arena, units.items[0], keep->parameters);
    warn_of_unused(&r);
    bool ok = rt_keep_has_secrets(keep, program) && has_same_goals(&r);
    int steps_before = keep->agent->usage.steps;
    for (bool resumes = false; ok && r.next < r.route.count && !replay(&r, resumes);
         resumes = true) {
        ok = r.then &&
             may_get_round(&r, &units.items[0]->flow, keep->agent->usage.steps - steps_before) &&
             get_round(&r);
        rt_screen_release(r.then);
        r.then = NULL;
    }
    if (!ok || !reuse->lacks_evidence)
        return ok;
    rt_fail(&keep->result->error, RT_FAILED,
            "the model says that the goal is reached, but the evidence in %s is not there",
            program->path);
    rt_hint(&keep->result->error,
            "if the new evidence in the patch is right, apply it with `patch -p0`");
    return rt_keep_failed(keep);
}
