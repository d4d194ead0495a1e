/* Two versions of one file, as lines for rt_changed_file. There are none if they mean the same. */
#ifndef RT_REVIEW_CHANGES_H
#define RT_REVIEW_CHANGES_H

#include "review/outline.h"

void rt_list_settings(struct rt_arena *arena, struct rt_pairs before, struct rt_pairs after,
                      struct rt_strings *lines);
/* The outlines have been aligned. */
void rt_list_steps(struct rt_arena *arena, struct rt_outline before, struct rt_outline after,
                   struct rt_strings *lines);

#endif
