/* The goal loop: look, ask a model, act, until the model says that the goal is reached. Every
 * action is a step on the live session, and so on its tape. docs/agent.md is the manual. */
#ifndef RT_AGENT_GOAL_GOAL_H
#define RT_AGENT_GOAL_GOAL_H

#include <stdio.h>

#include "agent/model/chat.h"
#include "agent/terms.h"
#include "session/live.h"

enum rt_vision {
    RT_VISION_OFF,
    RT_VISION_FALLBACK, /* on a screen with no tree, and when stuck */
    RT_VISION_ALWAYS
};
/* In that order, then NULL. */
extern const char *const rt_vision_names[];

/* What the model may do only if the user says so. */
enum rt_permit {
    RT_PERMIT_SHELL = 1 << 0,
    RT_PERMIT_FILES = 1 << 1,
    RT_PERMIT_UNINSTALL = 1 << 2,
};

struct rt_agent_limits {
    int steps;    /* of one goal */
    int tokens;   /* of all goals together; 0 for any number */
    int elements; /* listed for one screen */
    int history;  /* earlier steps that the model is told of */
    int stuck;    /* steps without a change, after which a new plan is demanded */
    int retries;  /* of a reply that cannot be used */
    rt_ms delay;  /* after each step */
    enum rt_vision vision;
    bool streams;
    const char *log_folder;
};
/* The defaults, then MAX_STEPS and the other variables. `settings` outlives the limits. */
bool rt_agent_limits_read(const struct rt_settings *settings, struct rt_agent_limits *limits,
                          struct rt_error *err);

struct rt_agent_usage {
    int steps, calls; /* a reply that is asked for again is one more call */
    int64_t input_tokens, output_tokens;
    bool estimated; /* a provider gave no count */
    rt_ms time, model_time;
};
static inline int64_t rt_tokens_of(const struct rt_agent_usage *usage) {
    return usage->input_tokens + usage->output_tokens;
}

/* What the goals of one session share. The caller fills in the first part. */
struct rt_agent {
    struct rt_live *live; /* `live->played` is set if a tape stands for the phone */
    struct rt_chat *chat; /* or NULL, for the first goal to open by the next two */
    const struct rt_settings *settings;
    const char *provider, *model; /* in place of those of the settings; or NULL */
    struct rt_agent_limits limits;
    unsigned permits;
    struct rt_strings apps; /* it stays inside these packages; none for any */
    FILE *progress;         /* or NULL */

    struct rt_agent_usage usage; /* of all goals so far */
    struct rt_pairs secrets;     /* those that the model may type, as `${NAME}` */
    const char *copied;          /* what it last put on the clipboard, or NULL */
    struct rt_mask keys;
};

/* Opens the chat if there is none, and hides its keys in the session. That sends nothing. */
bool rt_agent_connect(struct rt_agent *agent, struct rt_error *err);
/* Closes a chat that was opened so. */
void rt_agent_disconnect(struct rt_agent *agent);
/* Where logs and screenshots go. It lasts as long as the live session; NULL on failure. */
const char *rt_agent_folder(const struct rt_agent *agent, struct rt_error *err);
/* From now on the model, the logs and the tape see `${name}` in place of `value`. */
void rt_agent_add_secret(struct rt_agent *agent, const char *name, const char *value);
/* Brings an app to the front without asking the model, and waits for it. */
bool rt_agent_launch(struct rt_agent *agent, const char *package, struct rt_error *err);

/* A step that has been taken. All of it is masked. */
struct rt_goal_step {
    int number;         /* from 1 */
    const char *action; /* "tap" */
    const char *result; /* what the model is told */
    bool ok, changed;   /* whether it was done, and whether the screen is another for it */
};

struct rt_goal {
    const char *text;
    int most_steps;      /* 0 for the agent's limit */
    const char *context; /* more for the prompt, such as what has been done so far; or NULL */
    /* The model sees these, and may write a value or its `${NAME}`. The tape gets the value. */
    struct rt_pairs parameters;
    /* Or NULL. Called after each step but the one that ends the goal, with the settled screen in
     * `live->screen`. It may run steps on the session. Returning false stops the loop. */
    bool (*after_step)(void *context, const struct rt_goal_step *step);
    void *hook_context;
};

#define RT_GOAL_OUTCOMES(X) \
    X(REACHED, "reached") \
    X(STOPPED, "stopped") /* by the hook */ \
    X(GAVE_UP, "gave-up") \
    X(STEP_LIMIT, "step-limit") \
    X(TOKEN_LIMIT, "token-limit") \
    X(BAD_REPLIES, "bad-replies") \
    X(CRASHED, "crashed") \
    X(ERROR, "error") /* of the device or the provider, or an interruption */

enum rt_goal_outcome {
#define X(name, word) RT_GOAL_##name,
    RT_GOAL_OUTCOMES(X)
#undef X
};
const char *rt_goal_outcome_name(enum rt_goal_outcome outcome);

/* Its texts are masked, and last as long as the live session. */
struct rt_goal_result {
    enum rt_goal_outcome outcome;
    /* What `done` named, or NULL. A label of `live->screen` holds it, in any case. The loop puts no
     * assertion on the tape. */
    const char *evidence;
    const char *reason; /* the model's last words, or "" */
    const char *log;    /* the path of the session log, or NULL */
    struct rt_agent_usage usage;
    struct rt_error error; /* unless it was reached or stopped; the code gives the exit status */
};

/* Goes on from whatever the device shows, appending to the session's tape. True if the goal was
 * reached or the hook stopped it; the last screen is then in `live->screen`. */
bool rt_goal_pursue(struct rt_agent *agent, const struct rt_goal *goal,
                    struct rt_goal_result *result);

#endif
