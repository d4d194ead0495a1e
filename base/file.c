#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
    CHUNK = 1 << 14,
    LONGEST_NAME = 50
};

static bool cannot(const char *verb, const char *path, struct rt_error *err) {
    return rt_fail_system(err, errno, RT_BAD_FILE, "cannot %s %s", verb, path);
}

static bool read_all(int fd, const char *path, size_t limit, struct rt_buf *out,
                     struct rt_error *err) {
    for (size_t total = 0; total <= limit;) {
        ssize_t got = read(fd, rt_buf_reserve(out, CHUNK), CHUNK);
        if (got < 0)
            return cannot("read", path, err);
        if (got == 0)
            return true;
        rt_buf_resize(out, out->size + got);
        total += got;
    }
    return rt_fail(err, RT_BAD_FILE, "%s is larger than the limit of %zu bytes", path, limit);
}

bool rt_file_read(const char *path, size_t limit, struct rt_buf *out, struct rt_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cannot("open", path, err);
    bool ok = read_all(fd, path, limit, out, err);
    close(fd);
    return ok;
}

static bool write_and_close(int fd, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(fd, bytes, size);
        if (written < 0 && errno != EINTR)
            break;
        bytes += RT_MAX(written, 0);
        size -= RT_MAX(written, 0);
    }
    return close(fd) == 0 && size == 0;
}

const char *rt_draft_path(struct rt_arena *arena, const char *path) {
    return rt_arena_printf(arena, "%s.%ld.part", path, (long)getpid());
}

bool rt_draft_finish(const char *draft, bool is_whole, const char *path, struct rt_error *err) {
    struct stat old;
    if (is_whole && stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        is_whole = rt_fail(err, RT_BAD_FILE, "cannot replace %s: it is no ordinary file", path);
    if (is_whole && (rename(draft, path) == 0 || cannot("write", path, err)))
        return true;
    char journal[PATH_MAX]; /* which SQLite leaves if it could not roll back */
    snprintf(journal, sizeof journal, "%s-journal", draft);
    unlink(journal);
    unlink(draft);
    return false;
}

static bool replace(struct rt_arena *arena, const char *path, const void *bytes, size_t size,
                    struct rt_error *err) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { /* /dev/stdout, a pipe */
        int fd = open(path, O_WRONLY | O_CLOEXEC);
        return (fd >= 0 && write_and_close(fd, bytes, size)) || cannot("write", path, err);
    }
    const char *real = rt_path_resolve(arena, path);
    const char *target = real ? real : path; /* a link stays a link */
    if (!rt_make_folders(rt_path_folder(arena, target), err))
        return false;
    const char *draft =
        rt_arena_printf(arena, "%s/.retap-%ld.tmp", rt_path_folder(arena, target), (long)getpid());
    unlink(draft);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0 && exists)
        fchmod(fd, old.st_mode & 0777);
    bool is_whole = (fd >= 0 && write_and_close(fd, bytes, size)) || cannot("write", path, err);
    return rt_draft_finish(draft, is_whole, target, err);
}

bool rt_file_write(const char *path, const void *bytes, size_t size, struct rt_error *err) {
    struct rt_arena arena = {0};
    bool ok = replace(&arena, path, bytes, size, err);
    rt_arena_destroy(&arena);
    return ok;
}

static bool make_folders(const char *path, mode_t mode, struct rt_error *err) {
    if (rt_is_folder(path))
        return true;
    struct rt_arena arena = {0};
    const char *parent = rt_path_folder(&arena, path);
    bool ok = rt_equal(parent, path) || make_folders(parent, mode, err);
    rt_arena_destroy(&arena);
    if (ok && mkdir(path, mode) != 0 && (errno != EEXIST || !rt_is_folder(path)))
        return cannot("make the folder", path, err);
    return ok;
}

bool rt_make_folders(const char *path, struct rt_error *err) {
    return make_folders(path, 0777, err);
}

bool rt_list_folder(struct rt_arena *arena, const char *path, struct rt_strings *names,
                    struct rt_error *err) {
    *names = (struct rt_strings){0};
    DIR *folder = opendir(path);
    if (!folder)
        return cannot("list", path, err);
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
        if (!rt_equal(entry->d_name, ".") && !rt_equal(entry->d_name, ".."))
            RT_PUSH(arena, *names, rt_arena_strdup(arena, entry->d_name));
    bool is_whole = errno == 0 || cannot("list", path, err);
    closedir(folder);
    rt_strings_sort(*names);
    return is_whole;
}

bool rt_is_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool rt_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

char *rt_path_join(struct rt_arena *arena, const char *folder, const char *path) {
    struct rt_arena scratch = {0};
    if (*path != '/' && *folder)
        path = rt_arena_printf(&scratch, "%s/%s", folder, path);
    struct rt_strings parts = rt_split(&scratch, path, '/');
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i];
        if (rt_equal(part, "..") && kept && !rt_equal(parts.items[kept - 1], ".."))
            kept--;
        else if (*part && !rt_equal(part, "."))
            parts.items[kept++] = part;
    }
    struct rt_buf out = {0};
    rt_buf_puts(&out, *path == '/' ? "/" : kept ? "" : ".");
    for (size_t i = 0; i < kept; i++)
        rt_buf_printf(&out, "%s%s", i ? "/" : "", parts.items[i]);
    rt_arena_destroy(&scratch);
    return rt_buf_finish(&out, arena);
}

char *rt_path_folder(struct rt_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return rt_arena_strdup(arena, ".");
    return rt_arena_copy(arena, path, slash == path ? 1 : slash - path);
}

const char *rt_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *rt_path_stem(struct rt_arena *arena, const char *path) {
    const char *name = rt_path_name(path), *dot = strrchr(name, '.');
    return rt_arena_copy(arena, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

char *rt_safe_name(struct rt_arena *arena, const char *text) {
    char *name = rt_utf8_repair(arena, text, rt_utf8_prefix(text, LONGEST_NAME));
    for (char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("/\\:*?\"<>|", *at) || (at == name && *at == '.'))
            *at = '_';
    return *name ? name : rt_arena_strdup(arena, "_");
}

char *rt_state_folder(struct rt_arena *arena, const char *name, struct rt_error *err) {
    static const struct rt_pair places[] = {
        {"RETAP_HOME", "."}, {"XDG_STATE_HOME", "retap"}, {"HOME", ".local/state/retap"}};
    for (size_t i = 0; i < RT_COUNT(places); i++) {
        const char *root = getenv(places[i].name);
        if (rt_is_empty(root))
            continue;
        char *path = rt_path_join(arena, rt_path_join(arena, root, places[i].value), name);
        if (make_folders(path, 0700, err))
            return path;
        if (err && err->code == RT_UNAVAILABLE)
            return NULL;
        break;
    }
    rt_fail(err, RT_BAD_FILE, "there is no folder for retap's state that can be written");
    rt_hint(err, "set RETAP_HOME to one");
    return NULL;
}

const char *rt_path_resolve(struct rt_arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real))
        return rt_arena_strdup(arena, real);
    if (errno == ENOMEM)
        rt_out_of_memory();
    return NULL;
}
