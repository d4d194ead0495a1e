/* Goals that are paid for once: pursuing a workflow, saving the way as a flow, proving that by a
 * replay, and reusing it. docs/agent.md is the manual. Everything here works on the agent's
 * live session, and tells of a failure in `result`, as rt_goal_pursue does. */
#ifndef RT_AGENT_KEEP_KEEP_H
#define RT_AGENT_KEEP_KEEP_H

#include "agent/goal/goal.h"
#include "agent/keep/compose.h"
#include "agent/workflow/workflow.h"
#include "recorder/repair.h"

struct rt_keep {
    struct rt_arena *arena;
    struct rt_agent *agent;
    struct rt_goal_result *result;
    struct rt_workflow workflow; /* a lone goal is one stage */
    struct rt_pairs parameters;  /* the values that are no secrets */
    bool will_save;              /* so each app is stopped before its first launch */
    bool clears;                 /* the first app's data */
    bool continues;              /* the session's earlier steps belong to the first goal */
    rt_ms lookup_timeout;        /* of replays; 0 for a run's */

    /* Set by rt_keep_pursue, for each stage that it began. */
    struct rt_legs legs;
    RT_LIST(struct rt_goal_result) results;
};

/* Gives the agent the forms' secrets, and adds their other values to `parameters`. A value that
 * the user has given wins over the form's. */
void rt_keep_bind_forms(struct rt_keep *keep);
/* Pursues each stage, also after one that was not reached. True if all were. */
bool rt_keep_pursue(struct rt_keep *keep);
/* After that: writes the flow, and its reference tape beside it. */
bool rt_keep_save(struct rt_keep *keep, const char *path, struct rt_saved *saved);

/* Runs a flow as `retap run` does. With `clears`, its app's data is cleared first. */
bool rt_keep_replay(struct rt_keep *keep, const struct rt_program *program);

/* What it took to reach the goals of a saved flow. */
struct rt_reuse {
    struct rt_splices splices; /* on the flow's text; none if it passed as it is */
    struct rt_strings warnings;
    bool was_helped;     /* a step failed, though what the model did about it may need no patch */
    bool weakens;        /* the patch takes out an assertion that did not hold */
    bool lacks_evidence; /* one that closed a goal */
};
/* Replays the flow. Where a step fails, the model goes on until the flow can take over again. */
bool rt_keep_reuse(struct rt_keep *keep, const struct rt_program *program, struct rt_reuse *reuse);

#endif
