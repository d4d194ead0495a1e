/* Rules that span several keys of a command: the `check` column of the table. */
#ifndef RT_COMPILER_VALIDATE_H
#define RT_COMPILER_VALIDATE_H

#include "compiler/flow.h"

/* The `scale` that a pinch may have. */
#define RT_LEAST_SCALE 0.05
#define RT_MOST_SCALE 20.0

typedef void rt_validator(struct rt_input *input, const struct rt_command *command);
rt_validator rt_validate_swipe, rt_validate_pinch, rt_validate_wait, rt_validate_travel,
    rt_validate_body;

/* Whether `text` is two integers, as pixels or as percentages from 0 to 100. */
bool rt_is_point(const char *text);

#endif
