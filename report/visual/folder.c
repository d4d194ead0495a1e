#include "report/visual/folder.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/calendar.h"
#include "base/file.h"
#include "base/text.h"
#include "screen/dump.h"

#define FAILURE "failed.txt"
#define STAMP "2000-01-01_000000"

enum {
    LONGEST_PART = 180, /* bytes; file systems take 255 */
    LONGEST_STEM = 240,
    LONGEST_PATH = 4096,
    DEEPEST = 32,
    MOST_FRAMES = 100000,
};

const char *const rt_side_names[] = {"before", "after", NULL};

/* A long text is cut, and ends with a hash of the whole. */
static const char *encoded(struct rt_arena *arena, const char *text) {
    struct rt_buf out = {0};
    const char *at = text;
    while (*at && out.size < LONGEST_PART) {
        const char *from = at;
        uint32_t character = rt_utf8_next(&at);
        if (character < ' ' || character == 0x7f || character == 0xfffd ||
            strchr("%/\\:*?\"<>|", *from) || (from == text && character == '.'))
            for (; from < at; from++)
                rt_buf_printf(&out, "%%%02X", (unsigned char)*from);
        else
            rt_buf_add(&out, from, (size_t)(at - from));
    }
    if (*at)
        rt_buf_printf(&out, "~%016" PRIx64, rt_hash(RT_HASH_SEED, text, strlen(text)));
    rt_buf_puts(&out, *text ? "" : "%");
    return rt_buf_finish(&out, arena);
}

const char *rt_frame_short_key(struct rt_arena *arena, const char *key) {
    const char *name = rt_path_name(key);
    return strlen(name) <= LONGEST_STEM
               ? key
               : rt_arena_printf(arena, "%.*s%s", (int)(name - key), key, encoded(arena, name));
}

const char *rt_frame_decoded(struct rt_arena *arena, const char *text) {
    struct rt_buf out = {0};
    for (const char *at = text; *at; at++) {
        bool escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        rt_buf_putc(&out, (char)(escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at));
        at += escape ? 2 : 0;
    }
    const char *name = rt_utf8_repair(arena, rt_buf_text(&out), out.size);
    rt_buf_free(&out);
    return name;
}

static const char *home_of(struct rt_arena *arena, const char *project, struct rt_error *err) {
    uint64_t hash = rt_hash(RT_HASH_SEED, project, strlen(project));
    return rt_state_folder(arena, rt_arena_printf(arena, "visual/%016" PRIx64, hash), err);
}

bool rt_visual_runs(struct rt_arena *arena, const char *project, struct rt_strings *runs,
                    struct rt_error *err) {
    const char *home = home_of(arena, project, err);
    struct rt_strings names;
    *runs = (struct rt_strings){0};
    if (!home || !rt_list_folder(arena, home, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (rt_starts_with(names.items[i], "20") && strlen(names.items[i]) >= strlen(STAMP))
            RT_PUSH(arena, *runs, rt_path_join(arena, home, names.items[i]));
    return true;
}

/* By its name, or by its folder's. */
static const char *newest_named(struct rt_arena *arena, struct rt_strings runs, const char *name) {
    const char *tail = rt_arena_printf(arena, "-%s", encoded(arena, name));
    for (size_t i = runs.count; i-- > 0;) {
        const char *folder = rt_path_name(runs.items[i]);
        if (rt_equal(folder, name) || rt_equal(folder + strlen(STAMP), tail))
            return runs.items[i];
    }
    return NULL;
}

/* A second that is taken gives way to the next, so that the names sort by age. */
static const char *fresh_run(struct rt_arena *arena, const char *home, const char *name,
                             struct rt_error *err) {
    for (time_t when = time(NULL);; when++) {
        const char *stamp = rt_local_text(arena, RT_FOLDER_TIME, when);
        const char *path = rt_arena_printf(arena, "%s/%s%s%s", home, stamp, name ? "-" : "",
                                           name ? encoded(arena, name) : "");
        if (mkdir(path, 0777) == 0)
            return path;
        if (errno != EEXIST) {
            rt_fail_system(err, errno, RT_BAD_FILE, "cannot make the folder %s", path);
            return NULL;
        }
    }
}

static const char *no_run(const char *name, struct rt_error *err) {
    if (name)
        rt_fail(err, RT_BAD_FILE, "there is no visual run `%s`", name);
    else
        rt_fail(err, RT_BAD_FILE, "this project has no visual run");
    rt_hint(err, "take frames with `retap shot NAME --as before` or `retap run FLOW --as before`");
    return NULL;
}

static bool make_current(const char *pointer, const char *run, struct rt_error *err) {
    struct rt_arena arena = {0};
    const char *real = rt_path_resolve(&arena, run), *target = real ? real : run;
    bool ok = rt_file_write(pointer, target, strlen(target), err);
    rt_arena_destroy(&arena);
    return ok;
}

static const char *without_end_slashes(struct rt_arena *arena, const char *path) {
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    return rt_arena_copy(arena, path, size);
}

const char *rt_visual_run(struct rt_arena *arena, const char *project, const char *name,
                          enum rt_visual_use use, struct rt_error *err) {
    bool is_path = name && (strchr(name, '/') || rt_equal(name, "."));
    name = is_path ? without_end_slashes(arena, name) : name;
    if (is_path && use == RT_VISUAL_READ)
        return rt_is_folder(name) ? name : no_run(name, err);
    struct rt_strings runs;
    if (!rt_visual_runs(arena, project, &runs, err))
        return NULL;
    const char *home = home_of(arena, project, err), *run = NULL;
    const char *pointer = rt_path_join(arena, home, "current");
    if (is_path && !rt_make_folders(name, err))
        return NULL;
    if (is_path)
        run = name;
    else if (use != RT_VISUAL_NEW)
        run = name ? newest_named(arena, runs, name)
                   : rt_file_read_text(arena, pointer, LONGEST_PATH, NULL);
    if (use == RT_VISUAL_READ)
        return run && rt_is_folder(run) ? run : no_run(name, err);
    if (!run || !rt_is_folder(run))
        run = fresh_run(arena, home, name, err);
    return run && make_current(pointer, run, err) ? run : NULL;
}

static const char *cell_folder(struct rt_arena *arena, const struct rt_cell *cell) {
    const char *path = rt_arena_printf(arena, "%s/%s/%s", cell->run, encoded(arena, cell->device),
                                       rt_side_names[cell->side]);
    for (size_t i = 0; i < cell->values.count; i++)
        path = rt_path_join(arena, path, encoded(arena, cell->values.items[i]));
    return path;
}

const char *rt_cell_path(struct rt_arena *arena, const struct rt_cell *cell, const char *name,
                         const char *extension) {
    return rt_arena_printf(arena, "%s/%s%s", cell_folder(arena, cell), encoded(arena, name),
                           extension);
}

static bool is_picture(const char *name) {
    size_t size = strlen(name);
    return size > strlen(".png") && strcasecmp(name + size - strlen(".png"), ".png") == 0;
}

const char *rt_frame_tree_path(struct rt_arena *arena, const char *path) {
    size_t size = strlen(path) - (is_picture(path) ? strlen(".png") : 0);
    return rt_arena_printf(arena, "%.*s.xml", (int)size, path);
}

static bool removed(const char *path, struct rt_error *err) {
    return unlink(path) == 0 || errno == ENOENT ||
           rt_fail_system(err, errno, RT_BAD_FILE, "cannot remove %s", path);
}

const char *rt_cell_save(struct rt_arena *arena, const struct rt_cell *cell, const char *name,
                         const struct rt_buf *png, const struct rt_screen *tree,
                         struct rt_error *err) {
    const char *path = rt_cell_path(arena, cell, name, ".png");
    const char *tree_path = rt_frame_tree_path(arena, path);
    struct rt_buf xml = {0};
    if (tree)
        rt_dump_write(tree, &xml);
    bool ok = removed(tree_path, err) && rt_file_write(path, png->data, png->size, err) &&
              (!tree || rt_file_write(tree_path, xml.data, xml.size, err));
    rt_buf_free(&xml);
    return ok ? path : NULL;
}

bool rt_cell_clear(const struct rt_cell *cell, struct rt_error *err) {
    struct rt_arena arena = {0};
    const char *folder = cell_folder(&arena, cell);
    struct rt_strings names = {0};
    bool ok = !rt_is_folder(folder) || rt_list_folder(&arena, folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *path = rt_path_join(&arena, folder, names.items[i]);
        if (rt_is_file(path) && (is_picture(path) || rt_equal(names.items[i], FAILURE)))
            ok = removed(path, err) && removed(rt_frame_tree_path(&arena, path), err);
    }
    rt_arena_destroy(&arena);
    return ok;
}

bool rt_cell_failed(const struct rt_cell *cell, const char *why, struct rt_error *err) {
    struct rt_arena arena = {0};
    bool ok = rt_file_write(rt_path_join(&arena, cell_folder(&arena, cell), FAILURE), why,
                            strlen(why), err);
    rt_arena_destroy(&arena);
    return ok;
}

/* `at` is a folder, and its key ends with a slash unless it is empty. */
static bool gather(struct rt_arena *arena, struct rt_frame at, int depth, struct rt_frames *frames,
                   struct rt_error *err) {
    struct rt_strings names;
    if (depth > DEEPEST || frames->count > MOST_FRAMES)
        return rt_fail(err, RT_BAD_FILE, "%s is past the limit of %d frames, %d folders deep",
                       at.path, MOST_FRAMES, DEEPEST);
    if (!rt_list_folder(arena, at.path, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        struct rt_frame frame = at;
        struct stat info;
        frame.path = rt_arena_printf(arena, "%s/%s", at.path, name);
        frame.is_failure = rt_equal(name, FAILURE);
        if (*name == '.' || lstat(frame.path, &info) != 0)
            continue;
        if (S_ISDIR(info.st_mode)) {
            frame.key = rt_arena_printf(arena, "%s%s/", at.key, name);
            if (!gather(arena, frame, depth + 1, frames, err))
                return false;
        } else if (frame.is_failure || is_picture(name)) {
            frame.key = rt_arena_printf(arena, "%s%s", at.key,
                                        frame.is_failure ? "" : rt_path_stem(arena, name));
            RT_PUSH(arena, *frames, frame);
        }
    }
    return true;
}

bool rt_folder_frames(struct rt_arena *arena, const char *folder, const char *device,
                      enum rt_side side, struct rt_frames *frames, struct rt_error *err) {
    return gather(arena, (struct rt_frame){folder, device, side, ""}, 0, frames, err);
}

bool rt_visual_frames(struct rt_arena *arena, const char *run, struct rt_frames *frames,
                      struct rt_error *err) {
    struct rt_strings devices;
    if (!rt_list_folder(arena, run, &devices, err))
        return false;
    for (size_t i = 0; i < devices.count; i++) {
        for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++) {
            const char *folder = rt_arena_printf(arena, "%s/%s/%s", without_end_slashes(arena, run),
                                                 devices.items[i], rt_side_names[side]);
            if (!rt_equal(devices.items[i], "diff") && rt_is_folder(folder) &&
                !rt_folder_frames(arena, folder, devices.items[i], side, frames, err))
                return false;
        }
    }
    return true;
}
