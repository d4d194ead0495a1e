#include "review/git.h"

#include <stdlib.h>

#include "base/confine.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "compiler/discretion.h"

enum {
    TIME_LIMIT = 120000,
    IS_BEFORE = 1 << RT_BASE,
    IS_AFTER = 1 << RT_WORK_TREE,
    IS_CHANGED = 1 << 2,
};

/* A repository's own settings can name programs to run. Filters are seen to below. */
static const char *const precautions[] = {
    "--no-optional-locks",
    "--no-replace-objects",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "safe.bareRepository=explicit",
};

static bool run(const struct rt_git *git, const char *const *words, struct rt_buf *out,
                struct rt_error *err) {
    struct rt_strings argv = {0};
    RT_PUSH(git->arena, argv, git->program);
    RT_PUSH(git->arena, argv, "-C");
    RT_PUSH(git->arena, argv, git->root);
    for (size_t i = 0; i < git->options.count; i++)
        RT_PUSH(git->arena, argv, git->options.items[i]);
    do
        RT_PUSH(git->arena, argv, *words);
    while (*words++);
    return rt_process_output(argv.items, rt_now() + TIME_LIMIT, out, err);
}

static const char *ask(const struct rt_git *git, const char *const *words, struct rt_error *err) {
    struct rt_buf out = {0};
    bool ok = run(git, words, &out, err);
    rt_buf_resize(&out, out.size - rt_ends_with(rt_buf_text(&out), "\n"));
    const char *line = rt_buf_finish(&out, git->arena);
    return ok ? line : NULL;
}

/* Gives `flag` to each path that the command prints. */
static bool mark(struct rt_git *git, const char *const *words, unsigned flag,
                 struct rt_error *err) {
    struct rt_buf out = {0};
    bool ok = run(git, words, &out, err);
    size_t size = out.size;
    const char *paths = rt_buf_finish(&out, git->arena);
    for (const char *path = paths; ok && path < paths + size; path += strlen(path) + 1) {
        unsigned *flags = rt_index_get(&git->files, path);
        if (!flags) {
            flags = RT_NEW(git->arena, unsigned);
            rt_index_put(git->arena, &git->files, path, flags);
            RT_PUSH(git->arena, git->paths, path);
        }
        *flags |= flag;
    }
    return ok;
}

static bool find_commit(struct rt_git *git, const char *base, struct rt_error *err) {
    const char *peeled = rt_arena_printf(git->arena, "%s^{commit}", base);
    const char *commit =
        *base == '-' ? NULL : ask(git, RT_ARGV("rev-parse", "--verify", "--quiet", peeled), err);
    if (!commit || *commit == '^') {
        rt_fail(err, RT_USAGE, "`%s` is no commit of this repository", base);
        return strstr(base, "..")
                   ? rt_hint(err, "give only the base; it is compared with the work tree")
                   : rt_hint(err, "a shallow clone may lack it; fetch it first");
    }
    const char *fork = ask(git, RT_ARGV("merge-base", commit, "HEAD"), NULL);
    git->commit = fork ? fork : commit;
    return true;
}

/* `git diff` puts files through their filters. The user's own, such as LFS, stay. `--config-env`
 * takes any name, where `-c` would cut one at its first `=`. */
static bool switch_off_filters(struct rt_git *git, struct rt_error *err) {
    struct rt_buf out = {0};
    bool ok = run(git, RT_ARGV("config", "-z", "--list", "--name-only", "--show-scope"), &out, err);
    size_t size = out.size;
    const char *list = rt_buf_finish(&out, git->arena);
    for (const char *scope = list, *name; ok && scope < list + size;
         scope = name + strlen(name) + 1) {
        name = RT_MIN(scope + strlen(scope) + 1, list + size);
        if (rt_starts_with(name, "filter.") && !rt_equal(scope, "global") &&
            !rt_equal(scope, "system"))
            RT_PUSH(git->arena, git->options,
                    rt_arena_printf(git->arena, "--config-env=%s=RETAP_NOTHING", name));
    }
    return ok;
}

/* `core.worktree` could make any folder's files the repository's. */
static bool is_own_tree(const struct rt_git *git, struct rt_error *err) {
    const char *own = rt_work_tree_of(git->arena, "file");
    return getenv("GIT_DIR") || rt_equal(own, git->root) ||
           rt_fail(err, RT_USAGE, "git's settings move this work tree to %s", git->root);
}

bool rt_git_open(struct rt_git *git, struct rt_arena *arena, const char *base,
                 struct rt_error *err) {
    *git = (struct rt_git){.arena = arena, .program = rt_program_path(arena, "git"), .root = "."};
    if (!git->program)
        return rt_fail(err, RT_UNAVAILABLE, "git is not on the PATH");
    for (size_t i = 0; i < RT_COUNT(precautions); i++)
        RT_PUSH(arena, git->options, precautions[i]);
    /* A partial clone fetches what it lacks, and its settings win over `protocol.allow`. */
    rt_set_variable("GIT_ALLOW_PROTOCOL", "none");
    rt_set_variable("RETAP_NOTHING", "");
    const char *root = ask(git, RT_ARGV("rev-parse", "--show-toplevel"), err);
    git->root = root ? rt_real_path(arena, root) : NULL;
    if (!git->root)
        return rt_fail(err, RT_USAGE, "this folder is not in a git work tree (%s)",
                       root ? root : err->message);
    bool ok = is_own_tree(git, err) && switch_off_filters(git, err) &&
              find_commit(git, base, err) &&
              mark(git, RT_ARGV("ls-tree", "-rz", "--name-only", git->commit), IS_BEFORE, err) &&
              mark(git, RT_ARGV("ls-files", "-zco", "--exclude-standard"), IS_AFTER, err) &&
              mark(git,
                   RT_ARGV("diff", "-z", "--name-only", "--no-renames", "--ignore-submodules",
                           git->commit, "--"),
                   IS_CHANGED, err);
    rt_strings_sort(git->paths);
    return ok;
}

static const char *from_root(const struct rt_git *git, const char *absolute) {
    const char *rest = rt_after(absolute, rt_equal(git->root, "/") ? "" : git->root);
    return !rest || !*rest ? rest : rt_after(rest, "/");
}

const char *rt_git_path(const struct rt_git *git, const char *path) {
    const char *real = rt_real_path(git->arena, path), *here = rt_real_path(git->arena, ".");
    return from_root(git, real ? real : rt_path_join(git->arena, here ? here : "/", path));
}

bool rt_git_within(const char *path, const char *place) {
    const char *rest = rt_after(path, place);
    return rest && (!*place || !*rest || *rest == '/');
}

static unsigned flags_of(const struct rt_git *git, const char *path) {
    const unsigned *flags = path ? rt_index_get(&git->files, path) : NULL;
    return flags ? *flags : 0;
}

bool rt_git_has(const struct rt_git *git, enum rt_git_side side, const char *path) {
    /* The index goes on listing a deleted file. */
    return flags_of(git, path) & (1U << side) &&
           (side == RT_BASE || rt_is_file(rt_path_join(git->arena, git->root, path)));
}

bool rt_git_changed(const struct rt_git *git, const char *path) {
    return flags_of(git, path) & IS_CHANGED || flags_of(git, path) == IS_AFTER;
}

const char *rt_git_locate(const struct rt_git *git, const char *path, struct rt_error *err) {
    const char *real = rt_git_has(git, RT_WORK_TREE, path)
                           ? rt_real_path(git->arena, rt_path_join(git->arena, git->root, path))
                           : NULL;
    if (real && rt_git_has(git, RT_WORK_TREE, from_root(git, real)))
        return real;
    rt_fail(err, RT_BAD_FILE, "%s is not a file of the repository, or links out of it", path);
    return NULL;
}

static const char *committed_text(const struct rt_git *git, const char *path, size_t limit,
                                  struct rt_error *err) {
    struct rt_buf out = {0};
    const char *object = rt_arena_printf(git->arena, "%s:%s", git->commit, path);
    bool ok = run(git, RT_ARGV("cat-file", "blob", object), &out, err) &&
              (out.size <= limit || rt_fail(err, RT_BAD_FILE, "%s is too large", path));
    const char *text = ok ? rt_decode_text(git->arena, rt_buf_text(&out), out.size, err) : NULL;
    rt_buf_free(&out);
    return text;
}

/* What has not changed is read from the disk, which spares a process for each file. */
const char *rt_git_text(const struct rt_git *git, enum rt_git_side side, const char *path,
                        size_t limit, struct rt_error *err) {
    if (side == RT_BASE && rt_git_changed(git, path))
        return committed_text(git, path, limit, err);
    const char *real = rt_git_locate(git, path, err);
    if (real && side == RT_BASE && rt_git_changed(git, from_root(git, real)))
        return committed_text(git, from_root(git, real), limit, err);
    return real ? rt_file_read_text(git->arena, real, limit, err) : NULL;
}
