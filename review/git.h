/* A repository's work tree and one earlier commit. Git is run without a shell, and may not fetch.
 * Paths are from the repository's root. */
#ifndef RT_REVIEW_GIT_H
#define RT_REVIEW_GIT_H

#include "base/buf.h"
#include "base/index.h"

enum rt_git_side {
    RT_BASE,      /* the commit */
    RT_WORK_TREE, /* the work tree, less what git ignores */
};

struct rt_git {
    struct rt_arena *arena;
    const char *program, *root, *commit;
    struct rt_strings paths;   /* of either side, sorted */
    struct rt_strings options; /* of every command */
    struct rt_index files;
};

/* Opens the repository of the working folder, at the commit where HEAD parted from `base`; at
 * `base` itself if they share no history, as in a shallow clone. */
bool rt_git_open(struct rt_git *git, struct rt_arena *arena, const char *base,
                 struct rt_error *err);

/* `path`, which is absolute or from the working folder, as a path from the root; "" for the root
 * and NULL for a place outside. */
const char *rt_git_path(const struct rt_git *git, const char *path);

/* Whether `path` is `place` or lies in it. */
bool rt_git_within(const char *path, const char *place);

bool rt_git_has(const struct rt_git *git, enum rt_git_side side, const char *path);
bool rt_git_changed(const struct rt_git *git, const char *path);

/* Where a file of the work tree really lies. NULL unless git lists both it and what it links to, so
 * that a pull request cannot have any other file of this computer read and quoted. */
const char *rt_git_locate(const struct rt_git *git, const char *path, struct rt_error *err);
/* The file as rt_file_read_text gives it. */
const char *rt_git_text(const struct rt_git *git, enum rt_git_side side, const char *path,
                        size_t limit, struct rt_error *err);

#endif
