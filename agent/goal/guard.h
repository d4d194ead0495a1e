/* What the agent may do, whatever the model says. What fails does so with RT_FAILED. */
#ifndef RT_AGENT_GOAL_GUARD_H
#define RT_AGENT_GOAL_GUARD_H

#include "agent/goal/actions.h"
#include "agent/goal/scene.h"

/* Whether the action can ever be allowed, and so is offered to the model. */
bool rt_guard_action(const struct rt_agent *agent, const struct rt_agent_action *action,
                     struct rt_error *err);
bool rt_guard_permit(const struct rt_agent *agent, enum rt_permit permit, const char *what,
                     struct rt_error *err);
bool rt_guard_package(const struct rt_agent *agent, const char *package, struct rt_error *err);
/* Whether the agent may read and touch the app that is in front. */
bool rt_guard_screen(const struct rt_agent *agent, const struct rt_screen *screen,
                     struct rt_error *err);
/* The same for all that is shown, such as a banner over the app or another app beside it. */
bool rt_guard_display(const struct rt_agent *agent, const struct rt_screen *screen,
                      struct rt_error *err);
/* The rows that the agent may read. They do not keep their numbers. */
struct rt_view rt_guard_view(const struct rt_agent *agent, struct rt_arena *arena,
                             const struct rt_screen *screen);
/* Takes the other rows off the scene's list. */
void rt_guard_scene(const struct rt_agent *agent, struct rt_goal_scene *scene);
/* For rt_live.admits, with the agent as its context. */
bool rt_guard_gesture(void *agent, const struct rt_screen *screen, const struct rt_gesture *gesture,
                      struct rt_error *err);

#endif
