/* The flows and scripts of one side of a review. Units are named by their paths from the root. */
#ifndef RT_REVIEW_SNAPSHOT_H
#define RT_REVIEW_SNAPSHOT_H

#include "compiler/library.h"
#include "review/git.h"

struct rt_snapshot {
    struct rt_library library; /* sealed: it sees only what git lists */
    struct rt_index flows;     /* by path */
};

/* Parses every flow, sound or not, and finds what each calls. Other YAML is left out. */
void rt_snapshot_load(struct rt_snapshot *snapshot, const struct rt_git *git,
                      enum rt_git_side side);

bool rt_is_yaml_name(const char *path);
bool rt_looks_like_flow(const char *text);

#endif
