/* Judging ids and labels: which will last, and how to write one as a pattern. */
#ifndef RT_RECORDER_LABELS_H
#define RT_RECORDER_LABELS_H

#include "screen/screen.h"

/* A way to write an id or a label. A lower cost reads better and lasts longer. */
struct rt_wording {
    const char *pattern;
    int cost;
    const char *weakness; /* or NULL */
};

struct rt_wordings {
    struct rt_wording items[3];
    int count;
};

/* Wordings at this cost or more hold something that changes, or that nobody named. */
#define RT_FRAGILE_COST 500

/* None if there is no id or label to use. */
struct rt_wordings rt_id_wordings(struct rt_arena *arena, const struct rt_node *node);
struct rt_wordings rt_label_wordings(struct rt_arena *arena, const char *label);

/* Whether the node's text is what it holds now, such as typed input or ON, and not its name. */
bool rt_text_is_state(const struct rt_node *node);
/* Whether the node's children are rows, which share their ids and hold data. */
bool rt_is_list(const struct rt_node *node);

#endif
