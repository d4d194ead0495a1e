/* What a change does to a repository's flows. All of it lives in the repository's arena. */
#ifndef RT_REVIEW_REVIEW_H
#define RT_REVIEW_REVIEW_H

#include "review/git.h"
#include "review/replay.h"

/* Something that a reviewer should look at. Only `reason` is in retap's own words. */
struct rt_concern {
    const char *path;
    uint32_t line;        /* or 0 */
    const char *subject;  /* the step; or NULL */
    const char *reason;   /* "was dropped" */
    const char *evidence; /* or NULL */
    const char *flow;     /* for which it holds, if the step is in a subflow; or NULL */
};
struct rt_concerns {
    struct rt_concern *items;
    size_t count, capacity;
};

/* A flow, script or config whose meaning has changed. */
struct rt_changed_file {
    const char *path;
    const char *old_path;      /* if it was renamed */
    const char *what;          /* "added", "removed", "changed" or "renamed" */
    struct rt_strings lines;   /* each starts with `+`, `-`, `!` or a space */
    struct rt_strings callers; /* the flows that reach it, through others too */
};

struct rt_tape_check {
    const char *path; /* of the flow */
    enum rt_fit fit;
    bool tape_changed;
    const char *place, *why, *screen; /* each may be NULL */
};

struct rt_review {
    const char *commit;
    struct rt_concerns weakened, errors;
    RT_LIST(struct rt_changed_file) changes;
    RT_LIST(struct rt_tape_check) tapes;
    struct rt_mask mask; /* the secrets that flows spell out; not yet applied */
};

/* `paths` are files and folders from the root; none means all. The callers of what changed in them
 * are found and replayed wherever they lie. Destroy `review->mask` afterwards. */
void rt_review(const struct rt_git *git, struct rt_strings paths, struct rt_pairs env,
               struct rt_review *review);

/* How many flows were found not to fit their tapes. */
size_t rt_review_misfits(const struct rt_review *review);
/* Appends nothing if nothing changed. */
void rt_review_markdown(const struct rt_review *review, struct rt_buf *out);

#endif
