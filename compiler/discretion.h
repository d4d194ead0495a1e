/* Keeps a pull request's flow from having `check` quote a file that is not its to show. */
#ifndef RT_COMPILER_DISCRETION_H
#define RT_COMPILER_DISCRETION_H

#include "compiler/input.h"

/* The git work tree in which the folder of `path` lies, as it is written; NULL if there is none. */
const char *rt_work_tree_of(struct rt_arena *arena, const char *path);

/* Unless `input` is a flow or script of `tree`, which may be NULL, replaces all that was said of it
 * with one error that quotes nothing, or with nothing if it had no error. */
void rt_withhold(struct rt_input *input, const char *tree, bool was_asked_for);

#endif
