#include "report/visual/listing.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "screen/json.h"

enum {
    FORMAT_VERSION = 1,
    BRIEF_SHIFTS = 3
};

const char *rt_percent_words(struct rt_arena *arena, double percent) {
    if (percent > 0 && percent < 0.01)
        return "<0.01%";
    return rt_arena_printf(arena, "%.*f%%", percent > 0 && percent < 1 ? 2 : 1, percent);
}

const char *rt_change_words(struct rt_arena *arena, const struct rt_change *change,
                            size_t most_shifts) {
    const struct rt_pixel_change *pixels = &change->pixels;
    if (change->status != RT_CHANGE_CHANGED)
        return rt_arena_printf(arena, "%s%s%s", rt_change_statuses[change->status],
                               change->remark ? ", " : "", change->remark ? change->remark : "");
    struct rt_buf out = {0};
    if (pixels->count)
        rt_buf_printf(&out, "%s @%d,%d-%d,%d", rt_percent_words(arena, pixels->percent),
                      pixels->area.left, pixels->area.top, pixels->area.right, pixels->area.bottom);
    if (pixels->bar_changed)
        rt_buf_printf(&out, "%sstatus bar %s", out.size ? " · " : "",
                      rt_percent_words(arena, pixels->bar_percent));
    rt_buf_puts(&out, out.size ? "" : "the same pixels");
    for (size_t i = 0; i < change->shifts.count && i < most_shifts; i++)
        rt_buf_printf(&out, " · %s", change->shifts.items[i].words);
    if (most_shifts && change->shifts.count > most_shifts)
        rt_buf_printf(&out, " · %zu more", change->shifts.count - most_shifts);
    return rt_buf_finish(&out, arena);
}

const char *rt_comparison_words(struct rt_arena *arena, const struct rt_comparison *comparison) {
    const size_t *totals = comparison->totals;
    struct rt_buf out = {0};
    if (!comparison->count) {
        rt_buf_puts(&out, "no frames");
    } else if (totals[RT_CHANGE_ALONE]) {
        rt_buf_printf(&out, "%zu frame%s of one build", totals[RT_CHANGE_ALONE],
                      totals[RT_CHANGE_ALONE] == 1 ? "" : "s");
    } else {
        rt_buf_printf(&out, "%zu changed, %zu unchanged", totals[RT_CHANGE_CHANGED],
                      totals[RT_CHANGE_UNCHANGED]);
    }
    for (int status = RT_CHANGE_RESIZED; status <= RT_CHANGE_FAILED; status++)
        if (totals[status])
            rt_buf_printf(&out, ", %zu %s", totals[status], rt_change_statuses[status]);
    return rt_buf_finish(&out, arena);
}

static void put_change(struct rt_buf *out, struct rt_arena *arena,
                       const struct rt_comparison *comparison, const struct rt_change *change,
                       bool full) {
    rt_buf_printf(out, "%s: %s\n", change->name,
                  rt_change_words(arena, change, full ? SIZE_MAX : BRIEF_SHIFTS));
    for (const struct rt_change *alike = change;
         !full && (alike = rt_change_next_alike(comparison, change, alike));) {
        rt_buf_puts(out, "  ≈ ");
        rt_put_printable(out, rt_frame_decoded(arena, alike->device));
        rt_buf_puts(out, ": the same change\n");
    }
}

void rt_put_comparison(struct rt_buf *out, const struct rt_comparison *comparison,
                       struct rt_listing_style style) {
    struct rt_arena arena = {0};
    size_t changes = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct rt_change *change = &comparison->items[i];
        bool is_listed = style.all || change->remark;
        if (change->status == RT_CHANGE_CHANGED)
            is_listed =
                (style.full || !change->same_as) && (++changes <= style.limit || !style.limit);
        if (is_listed)
            put_change(out, &arena, comparison, change, style.full);
    }
    if (style.limit && changes > style.limit)
        rt_buf_printf(out, "%zu more changes: see --limit\n", changes - style.limit);
    rt_buf_printf(out, "%s\n", rt_comparison_words(&arena, comparison));
    rt_arena_destroy(&arena);
}

static const char *picture_path(struct rt_arena *arena, const char *folder,
                                const struct rt_change *change, enum rt_change_picture which) {
    return rt_arena_printf(arena, "%s/diff/%s%s%s.%s.png", folder, change->device,
                           *change->device ? "/" : "", rt_frame_short_key(arena, change->key),
                           which == RT_PICTURE_CROP ? "crop" : "overlay");
}

static json_t *rect_json(struct rt_rect r) {
    return rt_rect_is_empty(r) ? json_null() : rt_rect_json(r);
}

static json_t *frame_json(const struct rt_change *change, enum rt_side side) {
    if (!change->paths[side])
        return json_null();
    return json_pack("{so si si}", "path", rt_json_text(change->paths[side]), "width",
                     change->sizes[side].x, "height", change->sizes[side].y);
}

static json_t *shifts_json(struct rt_shifts shifts) {
    json_t *list = json_array();
    for (size_t i = 0; i < shifts.count; i++) {
        const struct rt_shift *shift = &shifts.items[i];
        json_array_append_new(
            list, json_pack("{ss so so so so}", "kind", rt_shift_kinds[shift->kind], "label",
                            rt_json_text(shift->label), "before", rect_json(shift->before), "after",
                            rect_json(shift->after), "words", rt_json_text(shift->words)));
    }
    return list;
}

static json_t *change_json(const struct rt_change *change, const char *folder) {
    struct rt_arena arena = {0};
    const struct rt_pixel_change *pixels = &change->pixels;
    bool is_drawn = folder && change->pictures[RT_PICTURE_OVERLAY].size;
    json_t *json =
        json_pack("{so so ss so so so}", "name", rt_json_text(change->name), "device",
                  rt_json_text(rt_frame_decoded(&arena, change->device)), "status",
                  rt_change_statuses[change->status], "remark", rt_json_text(change->remark),
                  "before", frame_json(change, RT_BEFORE), "after", frame_json(change, RT_AFTER));
    if (change->status <= RT_CHANGE_CHANGED)
        json_object_update_new(
            json,
            json_pack("{sI sf so s{sb sf} so so so so}", "pixels", (json_int_t)pixels->count,
                      "percent", pixels->percent, "area", rect_json(pixels->area), "status_bar",
                      "changed", pixels->bar_changed, "percent", pixels->bar_percent, "elements",
                      shifts_json(change->shifts), "same_as",
                      rt_json_text(change->same_as ? change->same_as->name : NULL), "overlay",
                      rt_json_text(is_drawn
                                       ? picture_path(&arena, folder, change, RT_PICTURE_OVERLAY)
                                       : NULL),
                      "crop",
                      rt_json_text(is_drawn ? picture_path(&arena, folder, change, RT_PICTURE_CROP)
                                            : NULL)));
    rt_arena_destroy(&arena);
    return json;
}

json_t *rt_comparison_json(const struct rt_comparison *comparison, const char *folder) {
    json_t *totals = json_object(), *pairs = json_array();
    for (int status = 0; status < RT_CHANGE_STATUSES; status++)
        json_object_set_new(totals, rt_change_statuses[status],
                            json_integer((json_int_t)comparison->totals[status]));
    for (size_t i = 0; i < comparison->count; i++)
        json_array_append_new(pairs, change_json(&comparison->items[i], folder));
    return json_pack("{si so so}", "version", FORMAT_VERSION, "totals", totals, "pairs", pairs);
}

static void remove_old_pictures(struct rt_arena *arena, const char *folder) {
    struct rt_frames old = {0};
    rt_folder_frames(arena, rt_path_join(arena, folder, "diff"), "", RT_AFTER, &old, NULL);
    for (size_t i = 0; i < old.count; i++)
        if (rt_ends_with(old.items[i].key, ".overlay") || rt_ends_with(old.items[i].key, ".crop"))
            unlink(old.items[i].path);
}

bool rt_comparison_write(const struct rt_comparison *comparison, const char *folder,
                         struct rt_error *err) {
    struct rt_arena arena = {0};
    struct rt_buf text = {0};
    json_t *json = rt_comparison_json(comparison, folder);
    rt_put_json_line(&text, json);
    json_decref(json);
    remove_old_pictures(&arena, folder);
    bool ok = rt_file_write(rt_path_join(&arena, folder, "diff.json"), text.data, text.size, err);
    for (size_t i = 0; i < comparison->count; i++) {
        for (int which = RT_PICTURE_OVERLAY; ok && which <= RT_PICTURE_CROP; which++) {
            const struct rt_buf *png = &comparison->items[i].pictures[which];
            ok = !png->size ||
                 rt_file_write(picture_path(&arena, folder, &comparison->items[i], which),
                               png->data, png->size, err);
        }
    }
    rt_buf_free(&text);
    rt_arena_destroy(&arena);
    return ok;
}
