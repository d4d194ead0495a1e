/* A failure, told for a person. */
#ifndef RT_REPORT_FAILURE_H
#define RT_REPORT_FAILURE_H

#include "base/mask.h"
#include "vm/events.h"

/* Appends each line of `text` after `indent`. The app may have written it, so
 * controls are escaped. */
void rt_put_lines(struct rt_buf *out, const char *indent, const char *text);

/* Appends the line `error: CODE message | hint: text`. */
void rt_put_error(struct rt_buf *out, const struct rt_error *err);

/* Appends the message, the source line, the story and the hint. */
void rt_put_failure(struct rt_buf *out, const struct rt_program *program,
                    const struct rt_fault *fault, const struct rt_mask *mask);

#endif
