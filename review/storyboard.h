/* A flow as a strip of the screens that it meets on a tape. */
#ifndef RT_REVIEW_STORYBOARD_H
#define RT_REVIEW_STORYBOARD_H

#include "review/replay.h"

/* Appends a self-contained SVG document. If the flow does not get to its end, the strip stops there
 * and says why, as does `verdict`, whose screen is NULL. Fails only if the tape cannot be read. */
bool rt_storyboard(struct rt_arena *arena, const struct rt_program *program,
                   struct rt_tape_trial replay, struct rt_buf *out, struct rt_verdict *verdict,
                   struct rt_error *err);

#endif
