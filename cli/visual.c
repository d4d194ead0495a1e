#include "cli/visual.h"

#include "base/confine.h"
#include "base/file.h"
#include "base/text.h"
#include "report/visual/listing.h"
#include "report/visual/video.h"
#include "session/config.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#define BAR_SHARE 0.04

/* glibc would hand each frame's memory back to the kernel, which would zero it for the next. */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

static bool is_apart(const char *out, const char *compared, struct rt_error *err) {
    if (!out || !rt_leads_into(compared, out))
        return true;
    rt_fail(err, RT_USAGE, "--out is inside %s, where its pictures would pass for frames",
            compared);
    return rt_hint(err, "give a folder outside both");
}

static bool frames_of_words(const struct rt_args *args, struct rt_frames *frames,
                            struct rt_error *err) {
    const char *const *paths = args->words.items;
    const char *key = rt_path_stem(args->arena, paths[RT_AFTER]);
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++)
        if (!rt_is_file(paths[side]) && !rt_is_folder(paths[side]))
            return rt_fail(err, RT_BAD_FILE, "there is no file or folder %s", paths[side]);
    if (rt_is_file(paths[RT_BEFORE]) != rt_is_file(paths[RT_AFTER]))
        return rt_fail(err, RT_USAGE, "give two PNG files or two folders, not one of each");
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++) {
        if (!is_apart(rt_args_value(args, "out"), paths[side], err))
            return false;
        if (rt_is_file(paths[side]))
            RT_PUSH(args->arena, *frames, (struct rt_frame){paths[side], "", side, key});
        else if (!rt_folder_frames(args->arena, paths[side], "", side, frames, err))
            return false;
    }
    return frames->count || rt_fail(err, RT_BAD_FILE, "there is no PNG file in %s or %s",
                                    paths[RT_BEFORE], paths[RT_AFTER]);
}

static bool sheets_of_videos(struct rt_arena *arena, struct rt_cli_visual *visual,
                             struct rt_error *err) {
    const char *folder = rt_path_join(arena, visual->run, RT_VIDEOS);
    return !rt_is_folder(folder) || rt_visual_frames(arena, folder, &visual->sheets, err);
}

static bool frames_of_run(const struct rt_args *args, bool for_board, struct rt_cli_visual *visual,
                          struct rt_frames *frames, struct rt_error *err) {
    const char *name = args->words.count ? args->words.items[0] : rt_args_value(args, "run");
    if (name && rt_is_file(name)) {
        rt_fail(err, RT_USAGE, "%s is a file, not a visual run", name);
        return rt_hint(err, "name two files, before and after");
    }
    visual->run =
        args->words.count && rt_is_folder(name)
            ? name
            : rt_visual_run(args->arena, rt_project_folder(args->arena), name, RT_VISUAL_READ, err);
    if (!visual->run || !rt_visual_frames(args->arena, visual->run, frames, err) ||
        (for_board && !sheets_of_videos(args->arena, visual, err)))
        return false;
    if (frames->count || visual->sheets.count)
        return true;
    rt_fail(err, RT_BAD_FILE, "%s holds no frame", visual->run);
    return rt_hint(err,
                   "a run keeps them in DEVICE/before and DEVICE/after; `retap shot` takes one");
}

bool rt_cli_compare(const struct rt_args *args, bool for_board, struct rt_cli_visual *visual,
                    struct rt_error *err) {
    struct rt_frames frames = {0};
    *visual = (struct rt_cli_visual){.out = rt_args_value(args, "out")};
    if (args->words.count && rt_args_has(args, "run"))
        return rt_fail(err, RT_USAGE, "give --run or paths, not both");
    if (!(args->words.count == 2 ? frames_of_words(args, &frames, err)
                                 : frames_of_run(args, for_board, visual, &frames, err)))
        return false;
    visual->out = visual->out ? visual->out : visual->run;
    struct rt_compare_options options = {rt_args_number(args, "mask-top", BAR_SHARE),
                                         rt_args_number(args, "noise", 0), visual->out != NULL,
                                         for_board};
    keep_freed_memory();
    return rt_compare_frames(frames, options, &visual->comparison, err) &&
           (!visual->out || rt_comparison_write(&visual->comparison, visual->out, err));
}
