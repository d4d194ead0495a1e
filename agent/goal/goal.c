#include "agent/goal/goal.h"

#include <unistd.h>

#include "agent/goal/ask.h"
#include "agent/goal/log.h"
#include "agent/goal/picture.h"
#include "agent/goal/progress.h"
#include "agent/goal/turn.h"
#include "base/file.h"
#include "screen/ocr.h"

enum {
    PICTURE_AFTER = 2, /* steps without a change */
    LARGEST_PICTURE = 32 << 20,
    READ_MS = 30000,
    TAPE_QUIET_MS = 60000, /* of a tape's virtual time */
    LONGEST_SAID = 300,    /* characters of a result on the console */
};

struct pursuit {
    struct rt_agent *agent;
    const struct rt_goal *goal;
    struct rt_goal_result *result;
    int most_steps;
    struct rt_trail trail;
    struct rt_goal_log log;
    uint64_t signature; /* of the screen that the last step left */
    bool wants_picture;
    struct rt_error strayed; /* how the last action left a tape, if it did */
    struct rt_arena arena;   /* for one step */
};

const char *rt_goal_outcome_name(enum rt_goal_outcome outcome) {
    static const char *const names[] = {
#define X(name, word) word,
        RT_GOAL_OUTCOMES(X)
#undef X
    };
    return names[outcome];
}

static struct rt_agent_usage usage_since(const struct rt_agent *agent, struct rt_agent_usage before,
                                         rt_ms began) {
    const struct rt_agent_usage *now = &agent->usage;
    return (struct rt_agent_usage){.steps = now->steps - before.steps,
                                   .calls = now->calls - before.calls,
                                   .input_tokens = now->input_tokens - before.input_tokens,
                                   .output_tokens = now->output_tokens - before.output_tokens,
                                   .estimated = now->estimated,
                                   .time = rt_now() - began,
                                   .model_time = now->model_time - before.model_time};
}

/* These end the goal, and return false for the loop's sake. */

static bool end(struct pursuit *p, enum rt_goal_outcome outcome, const struct rt_error *err) {
    p->result->outcome = outcome;
    if (err)
        p->result->error = *err;
    return false;
}

static bool break_off(struct pursuit *p, const struct rt_error *err) {
    return end(p, err->code == RT_APP_CRASHED ? RT_GOAL_CRASHED : RT_GOAL_ERROR, err);
}

/* Any other failure is the model's to mend. If the device is at fault, the next look says so. */
static bool is_fatal(const struct rt_error *err) {
    return err->code == RT_APP_CRASHED || err->code == RT_INTERRUPTED ||
           err->code == RT_DEVICE_LOST || err->code == RT_UNAUTHORIZED;
}

/* Looking. */

/* A tape's clock stands still while the model thinks, so all that it holds before its next action
 * is let come now. */
static bool run_tape_on(struct rt_live *live, struct rt_error *err) {
    uint64_t before;
    do {
        before = live->screen->hash;
        if (!rt_live_await_change(live, rt_live_now(live) + TAPE_QUIET_MS, err))
            return false;
    } while (live->screen->hash != before);
    return rt_live_look(live, err);
}

static bool look(struct rt_live *live, bool has_settled, struct rt_error *err) {
    if ((!has_settled || !live->screen) && !rt_live_look(live, err))
        return false;
    if (live->played)
        return run_tape_on(live, err);
    if (!live->ocr || rt_screen_is_bare(live->screen))
        return true;
    live->ocr = false; /* a bare screen turned it on, and it slows every read */
    return rt_live_look(live, err);
}

/* Of a screen with no tree, only the pixels can tell a change. */
static uint64_t signature_of(struct rt_live *live) {
    uint64_t hash = 0;
    if (rt_screen_is_bare(live->screen))
        live->device->ops->fingerprint(live->device, rt_live_now(live) + READ_MS, &hash,
                                       &(struct rt_error){0});
    return hash ^ rt_rows_signature(live->screen);
}

static bool needs_picture(const struct pursuit *p) {
    enum rt_vision vision = p->agent->limits.vision;
    return vision == RT_VISION_ALWAYS ||
           (vision == RT_VISION_FALLBACK &&
            (p->wants_picture || rt_screen_is_bare(p->agent->live->screen) ||
             rt_trail_unchanged(&p->trail) >= PICTURE_AFTER));
}

/* Leaves `png` empty if there is none to be had. */
static bool take_picture(struct pursuit *p, struct rt_buf *png, struct rt_error *err) {
    const char *path = rt_live_path(p->agent->live, "goal.png", err);
    if (!path)
        return false;
    bool taken = rt_goal_picture(p->agent, path, false, err) &&
                 rt_file_read(path, LARGEST_PICTURE, png, err);
    unlink(path);
    if (!taken && !is_fatal(err))
        rt_agent_say(p->agent, "Note: %s", err->message);
    return taken || (!is_fatal(err) && look(p->agent->live, true, err));
}

/* Acting. */

/* A lookup that fails names the labels that it found instead. */
static bool may_quote_others(const struct pursuit *p, const struct rt_turn *turn) {
    return (turn->err.code == RT_NOT_FOUND || turn->err.code == RT_AMBIGUOUS) &&
           !(turn->decision->action->traits & RT_ACTION_ANYWHERE) &&
           !rt_guard_display(p->agent, p->agent->live->screen, NULL);
}

static const char *told_of(struct pursuit *p, struct rt_turn *turn, bool ok) {
    const char *said = rt_trimmed(&p->arena, rt_buf_finish(&turn->out, &p->arena));
    if (!ok && may_quote_others(p, turn))
        return "it was not done; why is withheld, since an app that is off limits is on the screen";
    if (!ok) {
        /* Other hints speak of the command line. */
        const char *near = rt_starts_with(turn->err.hint, "nearest") ? turn->err.hint : "";
        said = rt_arena_printf(&p->arena, "%s%s%s%s%s", turn->err.message, *near ? "; " : "", near,
                               *said ? "\n" : "", said);
    }
    return rt_mask_apply(&p->agent->live->mask, &p->arena, said);
}

static void say_step(struct pursuit *p, const struct rt_decision *decision,
                     const struct rt_trail_step *step, const struct rt_agent_usage *cost) {
    if (decision->plan.count)
        rt_agent_say(p->agent, "Plan: %s", rt_joined(&p->arena, decision->plan, " -> "));
    rt_agent_say(p->agent, "Decision: %s%s%s (model %lld ms, device %lld ms)", step->words,
                 *decision->reason ? " — " : "", decision->reason, (long long)cost->model_time,
                 (long long)(cost->time - cost->model_time));
    int size = (int)rt_utf8_prefix(step->result, LONGEST_SAID);
    if (size)
        rt_agent_say(p->agent, "%s: %.*s%s", step->ok ? "Result" : "Failed", size, step->result,
                     step->result[size] ? "..." : "");
}

static const char *kept(struct pursuit *p, const char *text) {
    struct rt_live *live = p->agent->live;
    return rt_arena_strdup(&live->arena, rt_mask_apply(&live->mask, &p->arena, text));
}

/* A tape cannot say what an action that it lacks would have done, so that is no way to the goal. */
static bool conclude(struct pursuit *p, const struct rt_turn *turn) {
    const struct rt_decision *decision = turn->decision;
    p->result->reason = kept(p, *decision->reason ? decision->reason : decision->think);
    p->result->evidence = kept(p, turn->evidence);
    if (turn->gave_up) {
        rt_fail(&p->result->error, RT_FAILED, "the model gave up%s%s",
                *p->result->reason ? ": " : "", p->result->reason);
        return end(p, RT_GOAL_GAVE_UP, NULL);
    }
    return p->strayed.code ? end(p, RT_GOAL_ERROR, &p->strayed) : end(p, RT_GOAL_REACHED, NULL);
}

static void note_straying(struct pursuit *p, const struct rt_turn *turn, bool ok, bool changed) {
    if (!ok && p->agent->live->played && strstr(turn->err.message, "left the tape"))
        p->strayed = turn->err;
    else if (changed)
        p->strayed.code = RT_OK;
}

/* `ok` says whether the turn has been performed. Returns whether to go on. */
static bool follow_up(struct pursuit *p, struct rt_turn *turn, bool ok,
                      struct rt_agent_usage before, rt_ms began) {
    struct rt_agent *agent = p->agent;
    const struct rt_decision *decision = turn->decision;
    struct rt_error err = turn->err;
    bool goes_on = ok || !(is_fatal(&err) || turn->is_in_doubt); /* the model would repeat it */
    if (goes_on && !turn->ends) {
        if (agent->limits.delay)
            agent->live->device->clock->sleep(agent->live->device->clock, agent->limits.delay);
        goes_on = look(agent->live, turn->has_settled && !agent->limits.delay, &err);
    }
    uint64_t signature = goes_on && !turn->ends ? signature_of(agent->live) : p->signature;
    struct rt_trail_step taken = {decision->action,
                                  rt_decision_words(&p->arena, decision, turn->scene),
                                  told_of(p, turn, ok), ok, signature != p->signature};
    struct rt_goal_step step = {(int)p->trail.steps.count + 1, decision->action->name, taken.result,
                                ok, taken.changed};
    struct rt_agent_usage cost = usage_since(agent, before, began);
    p->signature = signature;
    p->wants_picture = turn->wants_picture;
    note_straying(p, turn, ok, taken.changed);
    rt_trail_plan(&p->trail, decision->plan);
    rt_trail_add(&p->trail, taken);
    say_step(p, decision, &taken, &cost);
    rt_goal_log_step(&p->log, &step, decision, turn->scene, &cost);
    if (!goes_on)
        return break_off(p, &err);
    if (turn->ends)
        return conclude(p, turn);
    if (p->goal->after_step && !p->goal->after_step(p->goal->hook_context, &step))
        return end(p, RT_GOAL_STOPPED, NULL);
    return agent->live->screen || look(agent->live, false, &err) || break_off(p, &err);
}

static bool decide_and_act(struct pursuit *p, const struct rt_buf *png, rt_ms began) {
    static const enum rt_goal_outcome outcomes[] = {[RT_ASKED_IN_VAIN] = RT_GOAL_BAD_REPLIES,
                                                    [RT_ASKED_TOO_MUCH] = RT_GOAL_TOKEN_LIMIT,
                                                    [RT_ASKED_FAILED] = RT_GOAL_ERROR};
    struct rt_agent *agent = p->agent;
    const struct rt_screen *screen = agent->live->screen;
    struct rt_agent_usage before = agent->usage;
    size_t listed = rt_guard_screen(agent, screen, NULL) ? (size_t)agent->limits.elements : 0;
    struct rt_goal_scene scene = rt_goal_scene_of(&p->arena, screen, p->goal->text, listed);
    rt_guard_scene(agent, &scene);
    struct rt_situation situation = {agent,
                                     p->goal,
                                     &p->trail,
                                     &scene,
                                     rt_trail_warnings(&p->arena, &p->trail, agent->limits.stuck),
                                     png->size ? png : NULL,
                                     p->most_steps - (int)p->trail.steps.count};
    for (size_t i = 0; i < situation.warnings.count; i++)
        rt_agent_say(agent, "%.*s", (int)strcspn(situation.warnings.items[i], ".") + 1,
                     situation.warnings.items[i]);
    struct rt_decision decision;
    struct rt_turn turn = {agent, p->goal, &scene, &decision, p->log.stem, &p->arena};
    enum rt_asked asked = rt_goal_ask(agent, &situation, &p->arena, &decision, &turn.err);
    if (asked != RT_ASKED_DECIDED && asked != RT_ASKED_REFUSED)
        return end(p, outcomes[asked], &turn.err);
    agent->usage.steps++;
    return follow_up(p, &turn, asked == RT_ASKED_DECIDED && rt_turn_perform(&turn), before, began);
}

static bool take_step(struct pursuit *p) {
    struct rt_live *live = p->agent->live;
    struct rt_error err;
    struct rt_buf png = {0};
    rt_ms began = rt_now();
    if ((int)p->trail.steps.count == p->most_steps) {
        rt_fail(&err, RT_FAILED, "the goal was not reached within %d step%s", p->most_steps,
                p->most_steps == 1 ? "" : "s");
        rt_hint(&err, "raise --max-steps");
        return end(p, RT_GOAL_STEP_LIMIT, &err);
    }
    rt_agent_say(p->agent, "--- Step %zu/%d ---", p->trail.steps.count + 1, p->most_steps);
    bool goes_on = !needs_picture(p) || take_picture(p, &png, &err) || break_off(p, &err);
    if (goes_on) {
        rt_live_snapshot(live);
        struct rt_screen *seen = rt_screen_retain(live->screen);
        goes_on = decide_and_act(p, &png, began);
        rt_screen_release(seen);
    }
    rt_buf_free(&png);
    rt_arena_destroy(&p->arena);
    return goes_on;
}

bool rt_goal_pursue(struct rt_agent *agent, const struct rt_goal *goal,
                    struct rt_goal_result *result) {
    struct pursuit p = {agent, goal, result,
                        goal->most_steps ? goal->most_steps : agent->limits.steps};
    struct rt_agent_usage before = agent->usage;
    rt_ms began = rt_now();
    struct rt_error err;
    *result = (struct rt_goal_result){.reason = ""};
    bool goes_on = (rt_agent_connect(agent, &err) && look(agent->live, false, &err) &&
                    rt_goal_log_begin(&p.log, agent, goal->text, &err)) ||
                   break_off(&p, &err);
    if (goes_on) {
        result->log = p.log.path;
        p.signature = signature_of(agent->live);
    }
    while (goes_on)
        goes_on = take_step(&p);
    if (result->error.code == RT_FAILED && !rt_check_unlocked(agent->live->screen, &err))
        break_off(&p, &err);
    result->usage = usage_since(agent, before, began);
    agent->usage.time += result->usage.time;
    if (result->log)
        rt_goal_log_end(&p.log, result);
    rt_goal_log_free(&p.log);
    rt_arena_destroy(&p.trail.arena);
    return result->outcome == RT_GOAL_REACHED || result->outcome == RT_GOAL_STOPPED;
}
