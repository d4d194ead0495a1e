/* What a model did, as a flow. The session's tape is copied without its dead ends and with a start,
 * parameters and evidence; the copy is then saved like any recording. */
#ifndef RT_AGENT_KEEP_COMPOSE_H
#define RT_AGENT_KEEP_COMPOSE_H

#include "recorder/save.h"

/* The records of one goal. */
struct rt_leg {
    const char *goal;    /* masked, on one line */
    const char *claimed; /* the model's evidence, or NULL */
    size_t first, end;
};
struct rt_legs {
    struct rt_leg *items;
    size_t count, capacity;
};

struct rt_composition {
    struct rt_legs legs; /* one or more, each starting where the one before it ends */
    struct rt_pairs parameters;
    const struct rt_mask *mask; /* all secrets, some of which the session learnt of late; or NULL */
    const char *app;            /* of the flow that a part goes into */
    bool is_part;      /* of a flow that is there: it gets no start and no comment on its goal */
    bool is_open;      /* a part after which that flow goes on, so that it gets no evidence */
    bool clears;       /* its start clears the app's data */
    bool keeps_course; /* it was done on a tape, which follows no other actions than its own */
};

/* Writes the copy to `path`. `saved` lives in `arena`, and may have no steps if it `is_open`. */
bool rt_compose(struct rt_arena *arena, struct rt_tape *session, const struct rt_composition *plan,
                const char *path, struct rt_saved *saved, struct rt_error *err);

/* A goal as its comment gives it. */
const char *rt_goal_line(struct rt_arena *arena, const struct rt_mask *mask, const char *goal);

#endif
