/* What the user sees while the agent works. All of it is masked and made printable. */
#ifndef RT_AGENT_GOAL_PROGRESS_H
#define RT_AGENT_GOAL_PROGRESS_H

#include "agent/goal/goal.h"

/* Prints one line. */
void rt_agent_say(const struct rt_agent *agent, const char *format, ...) RT_PRINTF(2, 3);

/* The thinking of one reply, printed as it comes. Starts as `{agent}`. */
struct rt_thinking {
    const struct rt_agent *agent;
    struct rt_buf channels[2];
    size_t shown; /* bytes, once masked */
};

/* For rt_chat_request.on_piece, with the thinking as its context. */
void rt_thinking_hear(void *context, enum rt_chat_channel channel, const char *piece);
/* Prints what is left, or all if nothing was streamed, and frees it. `reply` is NULL
 * if none came. */
void rt_thinking_end(struct rt_thinking *thinking, const struct rt_chat_reply *reply);

#endif
