#include "report/visual/compare.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/text.h"
#include "screen/dump.h"

/* How near two changes must be to count as one: in points of their share, and in parts of the
 * frame for the size of their areas and for their places, which system bars move. */
#define SAME_PERCENT 0.3
#define SAME_SIZE 0.02
#define SAME_PLACE 0.05

#define CURSOR "a text cursor"

enum {
    LARGEST_FRAME = 256 << 20,
    LARGEST_FAILURE = 1 << 20,
    SLACK = 4 /* pixels */
};

const char *const rt_change_statuses[] = {"unchanged", "changed", "resized", "missing",
                                          "damaged",   "failed",  "alone"};

/* One pair while it is compared. */
struct job {
    struct rt_change *change;
    struct rt_compare_options options;
    struct rt_arena *arena;
    struct rt_buf files[2];
    struct rt_image frames[2];
    struct rt_screen *trees[2];
    struct rt_error fault; /* of this computer, which says nothing of the frames */
};

static void give_up(struct job *job, enum rt_change_status status, const char *why) {
    struct rt_change *change = job->change;
    change->status = status;
    change->remark = change->remark ? rt_arena_printf(job->arena, "%s; %s", change->remark,
                                                      rt_printable(job->arena, why))
                                    : rt_printable(job->arena, why);
}

static void damaged(struct job *job, enum rt_side side, const struct rt_error *err) {
    if (err->code == RT_UNAVAILABLE)
        job->fault = *err;
    give_up(job, RT_CHANGE_DAMAGED,
            rt_arena_printf(job->arena, "%s: %s", rt_side_names[side], err->message));
}

static bool read_file(const char *path, struct rt_buf *file, struct rt_error *err) {
    if (access(path, F_OK) == 0 && !rt_is_file(path))
        return rt_fail(err, RT_BAD_FILE, "%s is not a plain file", path);
    return rt_file_read(path, LARGEST_FRAME, file, err) &&
           (file->size || rt_fail(err, RT_BAD_FILE, "the file is empty"));
}

/* Equal files are checked once, and decoded only for a copy. */
static void read_frames(struct job *job) {
    struct rt_change *change = job->change;
    struct rt_buf *files = job->files;
    struct rt_error errors[2] = {0};
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++)
        if (change->paths[side])
            read_file(change->paths[side], &files[side], &errors[side]);
    bool equal = files[0].size && files[0].size == files[1].size &&
                 memcmp(files[0].data, files[1].data, files[0].size) == 0;
    for (enum rt_side side = equal; side <= RT_AFTER; side++) {
        struct rt_image *frame = &job->frames[side];
        if (!change->paths[side] || errors[side].code)
            continue;
        if (equal && !job->options.draws_frames)
            rt_png_check(files[side].data, files[side].size, &frame->width, &frame->height,
                         &errors[side]);
        else
            rt_image_decode(files[side].data, files[side].size, frame, &errors[side]);
        change->sizes[side] = (struct rt_point){frame->width, frame->height};
    }
    if (equal) {
        change->sizes[RT_BEFORE] = change->sizes[RT_AFTER];
        errors[RT_BEFORE] = errors[RT_AFTER];
    }
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++)
        if (errors[side].code)
            damaged(job, side, &errors[side]);
}

/* False unless both frames have one. */
static bool read_trees(struct job *job) {
    const char *paths[2];
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++)
        if (!rt_is_file(paths[side] = rt_frame_tree_path(job->arena, job->change->paths[side])))
            return false;
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++) {
        struct rt_error err;
        struct rt_point size = job->change->sizes[side];
        if (!(job->trees[side] = rt_dump_read(paths[side], size.x, size.y, &err)))
            damaged(job, side, &err);
    }
    return job->trees[RT_BEFORE] && job->trees[RT_AFTER];
}

/* A cursor blinks and a scroll bar fades, so two frames of one screen may differ by one thin
 * upright bar. Gives what it is, or NULL. Without trees, only a cursor's shape is enough. */
static const char *passing_bar(const struct job *job) {
    const struct rt_pixel_change *pixels = &job->change->pixels;
    const struct rt_screen *tree = job->trees[RT_AFTER];
    struct rt_point size = job->change->sizes[RT_AFTER];
    struct rt_rect area = pixels->area;
    int side = RT_MIN(size.x, size.y);
    if (!pixels->count || rt_rect_width(area) > side / 80)
        return NULL;
    if (4 * pixels->count <= 3 * rt_rect_area(area))
        area = rt_pixels_solid_change(&job->frames[RT_BEFORE], &job->frames[RT_AFTER],
                                      (int)(size.y * job->options.bar_share));
    struct rt_point middle = rt_rect_center(area);
    int width = rt_rect_width(area), height = rt_rect_height(area);
    if (width == 0 || width > side / 80 || height < 3 * width)
        return NULL;
    bool fits_cursor = width <= side / 150 && height >= 5 * width && height <= side / 8;
    for (int i = 0; tree && i < tree->node_count; i++) {
        const struct rt_node *node = &tree->nodes[i];
        if (!rt_rect_contains(node->bounds, middle))
            continue;
        if (fits_cursor && rt_node_is(node, RT_NODE_EDITABLE))
            return CURSOR;
        if (rt_node_is(node, RT_NODE_SCROLLABLE) &&
            RT_MIN(middle.x - node->bounds.left, node->bounds.right - middle.x) <= side / 20)
            return "a scroll bar";
    }
    return fits_cursor && !tree ? CURSOR : NULL;
}

static void weigh(struct job *job) {
    struct rt_change *change = job->change;
    const struct rt_image *frames = job->frames;
    if (frames[RT_BEFORE].pixels)
        change->pixels = rt_pixels_compare(&frames[RT_BEFORE], &frames[RT_AFTER],
                                           (int)(frames->height * job->options.bar_share));
    if (read_trees(job))
        change->shifts = rt_elements_compare(job->arena, job->trees, frames);
    if (change->status == RT_CHANGE_DAMAGED)
        return;
    const char *excuse =
        change->pixels.percent < job->options.noise_percent ? "noise" : passing_bar(job);
    if (change->shifts.count || change->pixels.bar_changed || (change->pixels.count && !excuse))
        change->status = RT_CHANGE_CHANGED;
    else if (change->pixels.count)
        change->remark = rt_arena_printf(job->arena, "but for %s (%lld pixels)", excuse,
                                         (long long)change->pixels.count);
}

static void keep_picture(struct job *job, enum rt_change_picture which, struct rt_image image) {
    struct rt_buf png = {0};
    if (rt_image_encode(&image, &png, NULL)) /* which reserves room for the worst case */
        rt_buf_add(&job->change->pictures[which], png.data, png.size);
    rt_buf_free(&png);
    rt_image_free(&image);
}

static void draw(struct job *job) {
    const struct rt_image *before = &job->frames[RT_BEFORE], *after = &job->frames[RT_AFTER];
    const struct rt_pixel_change *pixels = &job->change->pixels;
    enum rt_change_status status = job->change->status;
    if (job->options.draws_frames && before->pixels && status != RT_CHANGE_UNCHANGED)
        keep_picture(job, RT_PICTURE_BEFORE, rt_pixels_small(before));
    if (job->options.draws_frames && after->pixels)
        keep_picture(job, RT_PICTURE_AFTER, rt_pixels_small(after));
    if (job->options.draws_changes && status == RT_CHANGE_CHANGED &&
        (pixels->count || pixels->bar_changed)) {
        keep_picture(job, RT_PICTURE_OVERLAY, rt_pixels_overlay(before, after, pixels));
        keep_picture(
            job, RT_PICTURE_CROP,
            rt_pixels_crop(before, after, pixels->count ? pixels->area : pixels->bar_area));
    }
}

static void compare_pair(struct job *job, bool is_one_build) {
    struct rt_change *change = job->change;
    const struct rt_point *sizes = change->sizes;
    read_frames(job);
    bool is_whole = change->paths[RT_BEFORE] && change->paths[RT_AFTER];
    if (change->status == RT_CHANGE_DAMAGED)
        ;
    else if (is_one_build)
        change->status = RT_CHANGE_ALONE;
    else if (!is_whole)
        give_up(job, RT_CHANGE_MISSING,
                change->paths[RT_BEFORE] ? "there is no frame after" : "there is no frame before");
    else if (sizes[0].x != sizes[1].x || sizes[0].y != sizes[1].y)
        give_up(job, RT_CHANGE_RESIZED,
                rt_arena_printf(job->arena, "%dx%d before, %dx%d after", sizes[0].x, sizes[0].y,
                                sizes[1].x, sizes[1].y));
    else
        weigh(job);
    draw(job);
    uint64_t hash = RT_HASH_SEED;
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++) {
        if (job->options.draws_frames)
            hash = rt_hash(hash, job->files[side].data, job->files[side].size);
        rt_buf_free(&job->files[side]);
        rt_image_free(&job->frames[side]);
        rt_screen_release(job->trees[side]);
    }
    change->fingerprint = (uint32_t)(hash >> 32);
}

static void tell_failure(struct job *job) {
    for (enum rt_side side = RT_BEFORE; side <= RT_AFTER; side++) {
        const char *path = job->change->paths[side];
        const char *why = path && rt_is_file(path)
                              ? rt_file_read_text(job->arena, path, LARGEST_FAILURE, NULL)
                              : NULL;
        why = rt_trimmed(job->arena, why ? why : "");
        if (path)
            give_up(job, RT_CHANGE_FAILED,
                    rt_arena_printf(job->arena, "%s: %.*s", rt_side_names[side],
                                    (int)strcspn(why, "\n"), why));
    }
}

static int by_name(const void *left, const void *right) {
    const struct rt_frame *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    order = order ? order : strcmp(a->device, b->device);
    return order ? order : (int)a->side - (int)b->side;
}

static struct rt_change change_of(struct rt_arena *arena, const struct rt_frame *frame) {
    const char *key = frame->is_failure ? rt_path_join(arena, "", frame->key) : frame->key;
    const char *title = rt_printable(arena, rt_frame_decoded(arena, key));
    const char *device = rt_printable(arena, rt_frame_decoded(arena, frame->device));
    bool is_bare = frame->is_failure && !*frame->key && *device;
    return (struct rt_change){frame->device, frame->key, is_bare ? "" : title,
                              is_bare   ? device
                              : *device ? rt_arena_printf(arena, "%s/%s", device, title)
                                        : title};
}

/* Whether `a` of a frame's `side_a` is `b` of `side_b`, give or take that part of it. */
static bool is_near(int a, int side_a, int b, int side_b, double part) {
    return fabs(a - (double)b * side_a / side_b) <= part * side_a + SLACK;
}

static bool are_alike(const struct rt_change *a, const struct rt_change *b) {
    struct rt_rect p = a->pixels.area, q = b->pixels.area;
    struct rt_point s = a->sizes[RT_AFTER], t = b->sizes[RT_AFTER];
    bool alike = fabs(a->pixels.percent - b->pixels.percent) <= SAME_PERCENT &&
                 a->pixels.bar_changed == b->pixels.bar_changed &&
                 a->shifts.count == b->shifts.count &&
                 is_near(rt_rect_width(p), s.x, rt_rect_width(q), t.x, SAME_SIZE) &&
                 is_near(rt_rect_height(p), s.y, rt_rect_height(q), t.y, SAME_SIZE) &&
                 is_near(p.left, s.x, q.left, t.x, SAME_PLACE) &&
                 is_near(p.top, s.y, q.top, t.y, SAME_PLACE);
    for (size_t i = 0; alike && i < a->shifts.count; i++) {
        const struct rt_shift *u = &a->shifts.items[i], *v = &b->shifts.items[i];
        alike = u->kind == v->kind && rt_equal(u->label, v->label);
        if (alike && u->kind == RT_SHIFT_MOVED)
            alike =
                is_near(u->after.left - u->before.left, s.x, v->after.left - v->before.left, t.x,
                        0) &&
                is_near(u->after.top - u->before.top, s.x, v->after.top - v->before.top, t.x, 0);
        else if (u->kind == RT_SHIFT_RELABELLED || u->kind == RT_SHIFT_SWITCHED)
            alike = alike && rt_equal(u->words, v->words);
    }
    return alike;
}

static void group(struct rt_comparison *comparison) {
    const struct rt_change *first = comparison->items; /* of those with this key */
    for (size_t i = 0; i < comparison->count; i++) {
        struct rt_change *change = &comparison->items[i];
        first = rt_equal(first->key, change->key) ? first : change;
        for (const struct rt_change *other = first; other < change && !change->same_as; other++)
            if (change->status == RT_CHANGE_CHANGED && other->status == RT_CHANGE_CHANGED &&
                !other->same_as && are_alike(other, change))
                change->same_as = other;
    }
}

bool rt_compare_frames(struct rt_frames frames, struct rt_compare_options options,
                       struct rt_comparison *comparison, struct rt_error *err) {
    struct rt_arena *arena = &comparison->arena;
    *comparison = (struct rt_comparison){0};
    bool is_one_build = options.draws_frames;
    for (size_t i = 0; i < frames.count; i++)
        is_one_build &= frames.items[i].side == frames.items->side;
    if (frames.count)
        qsort(frames.items, frames.count, sizeof *frames.items, by_name);
    for (size_t i = 0; i < frames.count && !rt_cancelled(); i++) {
        const struct rt_frame *frame = &frames.items[i], *next = frame + 1;
        struct rt_change change = change_of(arena, frame);
        struct job job = {&change, options, arena};
        change.paths[frame->side] = frame->path;
        if (i + 1 < frames.count && next->side != frame->side && rt_equal(next->key, frame->key) &&
            rt_equal(next->device, frame->device))
            change.paths[next->side] = frames.items[++i].path;
        if (frame->is_failure)
            tell_failure(&job);
        else
            compare_pair(&job, is_one_build);
        comparison->totals[change.status]++;
        RT_PUSH(arena, *comparison, change);
        if (job.fault.code) {
            *err = job.fault;
            return false;
        }
    }
    group(comparison);
    return !rt_cancelled() || rt_fail(err, RT_INTERRUPTED, "interrupted");
}

const struct rt_change *rt_change_next_alike(const struct rt_comparison *comparison,
                                             const struct rt_change *first,
                                             const struct rt_change *last) {
    while (++last < comparison->items + comparison->count && rt_equal(last->key, first->key))
        if (last->same_as == first)
            return last;
    return NULL;
}

void rt_comparison_free(struct rt_comparison *comparison) {
    for (size_t i = 0; i < comparison->count; i++)
        for (int which = 0; which < RT_CHANGE_PICTURES; which++)
            rt_buf_free(&comparison->items[i].pictures[which]);
    rt_arena_destroy(&comparison->arena);
    *comparison = (struct rt_comparison){0};
}
