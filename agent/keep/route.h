/* A saved flow as a row of steps, and where a model that left it can get back on. */
#ifndef RT_AGENT_KEEP_ROUTE_H
#define RT_AGENT_KEEP_ROUTE_H

#include "agent/keep/moves.h"
#include "compiler/library.h"
#include "screen/selector.h"

enum rt_stop_kind {
    RT_STOP_ACTION, /* any but the next */
    RT_STOP_TAP,
    RT_STOP_TYPING,
    RT_STOP_CHECK,
    RT_STOP_AID, /* it only brings something into reach */
};

/* One of the flow's own commands. */
struct rt_stop {
    enum rt_stop_kind kind;
    const char *words;
    const struct rt_selector
        *selector;               /* what it taps or sees; NULL if nothing that is known here */
    size_t first_line, end_line; /* from 0, without the comments around it */
    struct rt_span span;
    const char *goal; /* that the comment above it begins, or NULL */
};

struct rt_route {
    struct rt_stop *items;
    size_t count, capacity;
};

/* `env` fills in the variables of selectors. */
struct rt_route rt_route_of(struct rt_arena *arena, const struct rt_unit *flow,
                            struct rt_pairs env);
/* The step after the last of the goal that step `index` belongs to. */
size_t rt_route_goal_end(struct rt_route route, size_t index);

struct rt_stretch {
    size_t first, end;
};
/* The assertions that close that goal: its last ones, if no tap or typing follows them. None is
 * before step `index`. If there are none, both ends are the goal's. */
struct rt_stretch rt_route_evidence(struct rt_route route, size_t index);

/* What a model did after the step `failed` did. */
struct rt_detour {
    size_t failed;
    const struct rt_screen *then, *now;
    struct rt_tape *tape;
    struct rt_moves moves; /* with their dead ends marked */
};

/* The first step that can run now, and before which the model has done as much as the flow would
 * have. It is never past an assertion that closes the goal. False if there is none. */
bool rt_route_rejoin(struct rt_route route, const struct rt_detour *detour, size_t *index);

#endif
