/* A workflow: goals in a row, in DroidClaw's JSON. See docs/agent.md. */
#ifndef RT_AGENT_WORKFLOW_WORKFLOW_H
#define RT_AGENT_WORKFLOW_WORKFLOW_H

#include "base/arena.h"

/* One entry of `formData`. */
struct rt_form_entry {
    const char *label, *value;
    const char *variable; /* its name in a saved flow; the same only for the same label and value */
    bool is_secret;
};
struct rt_form {
    struct rt_form_entry *items;
    size_t count, capacity;
};

struct rt_workflow_stage {
    const char *goal;
    const char *app; /* to launch first, or NULL */
    int most_steps;  /* 0 leaves it to the loop */
    struct rt_form form;
};

struct rt_workflow {
    const char *name; /* or NULL */
    RT_LIST(struct rt_workflow_stage) stages;
    struct rt_strings warnings;
};

/* It lives in `arena`. Fails with RT_BAD_FILE, naming the place and never a value. */
bool rt_workflow_load(const char *path, struct rt_arena *arena, struct rt_workflow *workflow,
                      struct rt_error *err);

/* Whether a form's label or a variable's name speaks of a password, a PIN, a key or the like. */
bool rt_names_secret(struct rt_arena *arena, const char *name);

/* The goal and its form, as the model is told them: a secret is `${VARIABLE}`. */
const char *rt_stage_brief(struct rt_arena *arena, const struct rt_workflow_stage *stage);

#endif
