#include "base/confine.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

const char *rt_real_path(struct rt_arena *arena, const char *path) {
    const char *whole = rt_path_resolve(arena, path);
    struct stat link;
    if (whole)
        return whole;
    const char *folder = rt_path_folder(arena, path), *name = rt_path_name(path);
    /* Once the missing folder is made, a `..` after it could lead on through a link. */
    if (strlen(path) >= PATH_MAX || lstat(path, &link) == 0 || rt_equal(folder, path) ||
        rt_equal(name, ".."))
        return NULL;
    folder = rt_real_path(arena, folder);
    return folder ? rt_path_join(arena, folder, name) : NULL;
}

bool rt_leads_into(const char *folder, const char *path) {
    struct rt_arena arena = {0};
    const char *outer = rt_real_path(&arena, folder), *inner = rt_real_path(&arena, path);
    const char *rest = outer && inner ? rt_after(inner, outer) : NULL;
    bool is_inside = rest && (!*rest || *rest == '/' || rt_equal(outer, "/"));
    rt_arena_destroy(&arena);
    return is_inside;
}
