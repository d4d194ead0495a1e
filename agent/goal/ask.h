/* Getting one usable decision from the model. */
#ifndef RT_AGENT_GOAL_ASK_H
#define RT_AGENT_GOAL_ASK_H

#include "agent/goal/prompt.h"

enum rt_asked {
    RT_ASKED_DECIDED,
    RT_ASKED_REFUSED,  /* a guard does not allow the action, whose arguments have not been read */
    RT_ASKED_IN_VAIN,  /* no reply could be used */
    RT_ASKED_TOO_MUCH, /* the tokens are spent */
    RT_ASKED_FAILED,
};

/* Asks again, saying what was wrong, as often as the limits allow. Shows the model's thinking, and
 * adds to the agent's usage. `err` is filled unless it is decided. */
enum rt_asked rt_goal_ask(struct rt_agent *agent, const struct rt_situation *situation,
                          struct rt_arena *arena, struct rt_decision *decision,
                          struct rt_error *err);

#endif
