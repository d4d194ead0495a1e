/* A screen as the model is told it: the best of its rows, under their numbers in the view. */
#ifndef RT_AGENT_GOAL_SCENE_H
#define RT_AGENT_GOAL_SCENE_H

#include "screen/view.h"

struct rt_goal_scene {
    struct rt_view view;
    const char *app; /* in front; "" if there is no tree */
    bool *listed;    /* for each row of the view */
    size_t count;    /* of those that are */
    size_t withheld; /* rows of apps that the agent may not read */
    bool is_hidden;  /* the agent may not be here, so none is */
};

/* It does not outlive the screen. `most` rows are listed; a word shared with `goal`
 * counts for one. */
struct rt_goal_scene rt_goal_scene_of(struct rt_arena *arena, const struct rt_screen *screen,
                                      const char *goal, size_t most);
bool rt_goal_scene_lists(const struct rt_goal_scene *scene, int64_t number);
/* The listed element whose centre is `point` and which a touch there reaches, or 0. */
size_t rt_goal_scene_number_at(const struct rt_goal_scene *scene, struct rt_point point);
void rt_goal_scene_put(struct rt_buf *out, const struct rt_goal_scene *scene);

/* A hash of all that the rows of a screen say, and of where they are. */
uint64_t rt_rows_signature(const struct rt_screen *screen);
/* The package of the window in front, or "". */
const char *rt_front_package(const struct rt_screen *screen);

#endif
