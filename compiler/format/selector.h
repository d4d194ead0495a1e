/* A selector written for a flow file, in the layout and the order of keys that
 * `retap fmt` gives. */
#ifndef RT_COMPILER_FORMAT_SELECTOR_H
#define RT_COMPILER_FORMAT_SELECTOR_H

#include "screen/selector.h"

/* What follows `tapOn:`: a space and the text, or a line for each key, indented by `indent` spaces.
 * It has no final newline. */
const char *rt_selector_block(struct rt_arena *arena, const struct rt_selector *selector,
                              int indent);

#endif
