/* What the mouse points at. Results live in `arena`, and their selectors hold no `${}`. */
#ifndef RT_WEB_AIM_H
#define RT_WEB_AIM_H

#include "base/json.h"
#include "recorder/chooser.h"
#include "web/mirror.h"

/* Fails on the keyboard, whose keys are never recorded, and outside the display. */
bool rt_aim_is_allowed(const struct rt_screen *screen, struct rt_point point, struct rt_error *err);

/* What to assert for a right click: the text at `point` as it reads now; else, or if `by_text` is
 * false, the element there. NULL if nothing there has a name. */
const struct rt_selector *rt_aim_assertion(struct rt_arena *arena, const struct rt_mirror *mirror,
                                           const struct rt_screen *screen, struct rt_point point,
                                           bool by_text);

/* A new array with the bounds of each thing to read or touch, and a point on it. */
json_t *rt_aim_rows(struct rt_arena *arena, const struct rt_screen *screen);

#endif
