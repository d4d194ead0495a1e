/* `screen`: a small picture with a grid and numbered boxes; and the folder that keeps those. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/draw.h"
#include "base/file.h"
#include "base/spare.h"
#include "session/pick.h"
#include "session/verbs/verb.h"

enum {
    LONGEST_EDGE = 960,
    GRID = 100,
    CLOSEST_LINES = 12, /* in the picture's pixels */
    TAG_SPACING = 34,
    MOST_KEPT = 20,
    KEPT_SECONDS = 3600,
    SHOT_MS = 30000,
    LARGEST_PNG = 256 << 20,
};

#define LINE_COLOUR 0x00b8d480
#define AXIS_COLOUR 0x00303cd0
#define BOX_COLOUR 0xe91e63ff
#define OVERLAY_COLOUR 0xffb300ff

/* A part of the display, and the picture of it. */
struct shot {
    struct rt_image image;
    struct rt_rect region;
    double scale;
};

static int scaled(const struct shot *shot, int pixels) {
    return (int)lround(pixels * shot->scale);
}

/* Lines are labelled in the display's pixels, also in a crop, since `tap` takes those. */
static void draw_grid(struct shot *shot, int step, struct rt_arena *arena) {
    struct rt_image *image = &shot->image;
    while (step * shot->scale < CLOSEST_LINES)
        step *= 2;
    int labelled = step * (int)ceil(TAG_SPACING / (step * shot->scale));
    for (int x = (shot->region.left / step + 1) * step; x < shot->region.right; x += step) {
        int at = scaled(shot, x - shot->region.left);
        rt_draw_fill(image, at, 0, 1, image->height, LINE_COLOUR);
        const char *label = rt_arena_printf(arena, "%d", x);
        for (int edge = 0; x % labelled == 0 && edge < 2; edge++)
            rt_draw_tag(image, at - rt_tag_width(label) / 2, edge * (image->height - RT_TAG_HEIGHT),
                        label, AXIS_COLOUR);
    }
    for (int y = (shot->region.top / step + 1) * step; y < shot->region.bottom; y += step) {
        int at = scaled(shot, y - shot->region.top);
        rt_draw_fill(image, 0, at, image->width, 1, LINE_COLOUR);
        const char *label = rt_arena_printf(arena, "%d", y);
        for (int edge = 0; edge < 2; edge++)
            rt_draw_tag(image, edge * (image->width - rt_tag_width(label)), at - RT_TAG_HEIGHT / 2,
                        label, AXIS_COLOUR);
    }
}

/* Gives the box in the picture, which is empty if it lies outside. */
static struct rt_rect draw_box(struct shot *shot, struct rt_rect bounds, uint32_t colour) {
    struct rt_rect r = rt_rect_intersect(bounds, shot->region);
    if (rt_rect_is_empty(r))
        return (struct rt_rect){0};
    r = (struct rt_rect){
        scaled(shot, r.left - shot->region.left), scaled(shot, r.top - shot->region.top),
        scaled(shot, r.right - shot->region.left), scaled(shot, r.bottom - shot->region.top)};
    rt_draw_frame(&shot->image, r.left, r.top, rt_rect_width(r), rt_rect_height(r), colour);
    return r;
}

/* The grid's labels go over the boxes, and the numbers over both. `step` may be 0. */
static void draw(struct shot *shot, const struct rt_view *view, int step, struct rt_arena *arena) {
    struct rt_rect *tags = RT_NEW_ARRAY(arena, struct rt_rect, view->count);
    for (size_t i = 0; i < view->count; i++)
        tags[i] = draw_box(shot, view->items[i].node->bounds, BOX_COLOUR);
    for (size_t i = 0; i < view->overlays.count; i++)
        draw_box(shot, view->overlays.items[i].bounds, OVERLAY_COLOUR);
    if (step)
        draw_grid(shot, step, arena);
    for (size_t i = 0; i < view->count; i++) {
        if (rt_rect_is_empty(tags[i]))
            continue;
        const char *number = rt_arena_printf(arena, "%zu", i + 1);
        struct rt_rect *tag = &tags[i];
        tag->right = tag->left + rt_tag_width(number);
        tag->bottom = tag->top + RT_TAG_HEIGHT;
        for (size_t j = 0; j < i; j++) { /* nested boxes share a corner, so their tags line up */
            if (!rt_rect_is_empty(rt_rect_intersect(*tag, tags[j]))) {
                tag->left = tags[j].right + 1;
                tag->right = tag->left + rt_tag_width(number);
            }
        }
        rt_draw_tag(&shot->image, tag->left, tag->top, number, BOX_COLOUR);
    }
}

static bool is_black(const struct rt_image *image) {
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height * 4; i++)
        if (i % 4 != 3 && image->pixels[i])
            return false;
    return true;
}

static bool capture(struct rt_call *c, struct rt_image *image) {
    const char *file = rt_args_value(c->args, "image");
    struct rt_buf png = {0};
    bool ok = file ? rt_file_read(file, LARGEST_PNG, &png, c->err)
                   : rt_live_look(c->live, c->err) &&
                         c->live->device->ops->screenshot(c->live->device, rt_now() + SHOT_MS, &png,
                                                          c->err);
    ok = ok && rt_image_decode(png.data, png.size, image, c->err);
    rt_buf_free(&png);
    if (ok && !file && is_black(image) && !rt_view_of(c->args->arena, c->live->screen).count) {
        rt_fail(c->err, RT_SECURE_SCREEN, "the screen is black and has no tree");
        return rt_hint(c->err, "it may be secure or off; `retap key wake` turns it on");
    }
    return ok;
}

static bool choose_region(struct rt_call *c, struct shot *shot) {
    struct rt_arena *arena = c->args->arena;
    const char *given = rt_args_value(c->args, "region");
    struct rt_rect whole = {0, 0, shot->image.width, shot->image.height}, region = whole;
    if (given) {
        struct rt_founds edges =
            rt_regex_all(arena, given, "\\A(\\d{1,6}), *(\\d{1,6}), *(\\d{1,6}), *(\\d{1,6})\\z");
        int *sides[] = {&region.left, &region.top, &region.right, &region.bottom};
        for (size_t i = 0; i < RT_COUNT(sides); i++)
            *sides[i] = edges.count ? (int)strtol(edges.items[0].group[i + 1], NULL, 10) : 0;
    } else if (rt_args_has(c->args, "element")) {
        if (!c->live->screen)
            return rt_call_misused(c, "a file has no elements",
                                   "screen --image a.png --region 0,0,500,500");
        const struct rt_node *node =
            rt_pick_by_number(arena, c->live->screen, c->live->snapshot,
                              (int64_t)rt_args_number(c->args, "element", 0), c->err);
        if (!node)
            return false;
        region = node->bounds;
    }
    shot->region = rt_rect_intersect(region, whole);
    return !rt_rect_is_empty(shot->region) ||
           rt_call_misused(c, "the region holds nothing of the picture",
                           "screen --region 0,200,540,800");
}

static void replace_image(struct rt_image *image, struct rt_image next) {
    rt_image_free(image);
    *image = next;
}

static void crop_and_shrink(struct shot *shot, int longest) {
    struct rt_rect r = shot->region;
    int edge = RT_MAX(rt_rect_width(r), rt_rect_height(r));
    replace_image(&shot->image, rt_image_crop(&shot->image, r.left, r.top, r.right, r.bottom));
    shot->scale = longest && edge > longest ? (double)longest / edge : 1;
    if (shot->scale < 1)
        replace_image(&shot->image,
                      rt_draw_shrunk(&shot->image, RT_MAX(1, scaled(shot, rt_rect_width(r))),
                                     RT_MAX(1, scaled(shot, rt_rect_height(r)))));
}

/* Returns the number of elements. Only a picture that shows numbers makes them the current ones. */
static size_t annotate(struct rt_call *c, struct shot *shot) {
    const struct rt_args *args = c->args;
    bool is_plain = rt_args_has(args, "raw") || rt_args_has(args, "element") || !c->live->screen;
    int step =
        (int)rt_args_number(args, "grid", is_plain || rt_args_has(args, "no-grid") ? 0 : GRID);
    struct rt_view view = {0}, none = {0};
    if (c->live->screen && !rt_args_has(args, "no-ui"))
        view = rt_view_of(args->arena, c->live->screen);
    if (view.screen && !is_plain)
        rt_live_snapshot(c->live);
    draw(shot, is_plain ? &none : &view, step, args->arena);
    return view.count;
}

struct swept {
    size_t files;
    double bytes;
};

/* Removes all but the last `kept` by name, which is by time, and any that is an hour old. */
static void sweep(struct rt_arena *arena, const char *folder, size_t kept, struct swept *swept) {
    struct rt_strings names = {0};
    rt_list_folder(arena, folder, &names, NULL);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = rt_path_join(arena, folder, names.items[i]);
        struct stat file;
        if (rt_ends_with(path, ".png") && lstat(path, &file) == 0 &&
            (names.count - i > kept || time(NULL) - file.st_mtime > KEPT_SECONDS) &&
            unlink(path) == 0) {
            swept->files++;
            swept->bytes += (double)file.st_size;
        }
    }
}

/* One folder for every device, so that `clear-cache` needs none. */
static const char *cache_folder(struct rt_call *c) {
    const char *cache = getenv("XDG_CACHE_HOME");
    return rt_is_empty(cache) || getenv("RETAP_HOME")
               ? rt_state_folder(c->args->arena, "screens", c->err)
               : rt_path_join(c->args->arena, cache, "retap/screens");
}

static const char *picture_path(struct rt_call *c) {
    struct rt_arena *arena = c->args->arena;
    const char *chosen = getenv("LLMADB_SCREENSHOT_OUTDIR");
    if (rt_args_has(c->args, "output"))
        return rt_args_value(c->args, "output");
    const char *folder = rt_is_empty(chosen) ? cache_folder(c) : chosen;
    if (folder && folder != chosen)
        sweep(arena, folder, MOST_KEPT - 1, &(struct swept){0});
    return folder ? rt_arena_printf(arena, "%s/%lld-%d.png", folder, (long long)rt_wall_time(),
                                    (int)getpid())
                  : NULL;
}

static bool screen(struct rt_call *c) {
    struct shot shot = {0};
    struct rt_buf png = {0};
    const char *output = rt_args_value(c->args, "output");
    bool ok = rt_spares_sources(output, ".png", c->err) &&
              rt_spares_input(output, rt_args_value(c->args, "image"), c->err) &&
              capture(c, &shot.image) && choose_region(c, &shot);
    size_t elements = 0;
    if (ok) {
        crop_and_shrink(&shot, (int)rt_args_number(c->args, "max-edge", LONGEST_EDGE));
        elements = annotate(c, &shot);
    }
    const char *path = ok ? picture_path(c) : NULL;
    ok = path && rt_image_encode(&shot.image, &png, c->err) &&
         rt_file_write(path, png.data, png.size, c->err);
    if (ok) {
        c->picture = path;
        rt_call_say(c, "path=%s size=%dx%d device=%dx%d scale=%.*f snap=%d elements=%zu", path,
                    shot.image.width, shot.image.height, rt_rect_width(shot.region),
                    rt_rect_height(shot.region), shot.scale < 1 ? 2 : 1, shot.scale, c->live->snap,
                    elements);
    }
    rt_buf_free(&png);
    rt_image_free(&shot.image);
    return ok;
}

const struct rt_cli_command rt_verb_screen = {
    .name = "screen",
    .summary = "Take a small screenshot with a grid and the elements' numbers",
    .flags = RT_FLAGS(
        {"grid", 0, "PIXELS", "Between the grid's lines (100)", RT_INT(0, 100000), .group = 1},
        {"no-grid", 0, NULL, "Only the numbered boxes", .group = 1},
        {"no-ui", 0, NULL, "Only the grid"}, {"raw", 0, NULL, "Draw nothing on it"}, RT_OCR_FLAG,
        {"max-edge", 0, "PIXELS", "The longer side (960); 0 for full size", RT_INT(0, 100000)},
        {"element", 0, "N", "Crop to this element of the last view", RT_INT(1, INT_MAX),
         .group = 2},
        {"region", 0, "X1,Y1,X2,Y2", "Crop to this part, in the display's pixels", .group = 2},
        {"output", 'o', "FILE", "Write it here", .cli_only = true},
        {"image", 0, "FILE", "Read this PNG in place of the device", .cli_only = true},
        RT_DEVICE_FLAGS),
    .perform = screen,
    .traits = RT_READ_ONLY,
};

static bool clear_cache(struct rt_call *c) {
    const char *folder = cache_folder(c);
    struct swept swept = {0};
    if (!folder)
        return false;
    sweep(c->args->arena, folder, 0, &swept);
    if (rt_args_has(c->args, "all") && rt_live_hold(c->live, c->err)) {
        swept.files +=
            (unlink(rt_live_path(c->live, RT_LOG_MARK, NULL)) == 0) + (c->live->snapshot != NULL);
        rt_screen_release(c->live->snapshot);
        c->live->snapshot = NULL;
    } else if (rt_args_has(c->args, "all") && c->err->code == RT_LEASED) {
        return false;
    }
    if (swept.bytes < 1024)
        rt_call_say(c, "cleared %zu files (%.0f B)", swept.files, swept.bytes);
    else if (swept.bytes < 1 << 20)
        rt_call_say(c, "cleared %zu files (%.1f KB)", swept.files, swept.bytes / 1024);
    else
        rt_call_say(c, "cleared %zu files (%.1f MB)", swept.files, swept.bytes / (1 << 20));
    return true;
}

const struct rt_cli_command rt_verb_clear_cache = {
    .name = "clear-cache",
    .summary = "Delete the pictures that `screen` has left",
    .flags = RT_FLAGS({"all", 0, NULL, "Also the device's snapshot and log mark"}, RT_DEVICE_FLAGS),
    .perform = clear_cache,
    .traits = RT_DESTRUCTIVE | RT_IDEMPOTENT | RT_CLI_ONLY,
};
