/* Showing and writing repaired sources. */
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "recorder/repair.h"

#define CONTEXT 3
#define NO_NEWLINE "\\ No newline at end of file\n"

struct patching {
    struct rt_arena arena;
    struct rt_strings lines;
    bool is_cut;     /* the last line has no newline */
    ptrdiff_t shift; /* lines that the hunks so far have added */
};

static struct patching patching_of(const char *text) {
    struct patching p = {.is_cut = !rt_ends_with(text, "\n")};
    p.lines = rt_split(&p.arena, text, '\n');
    p.lines.count -= !p.is_cut;
    return p;
}

static void put_old(struct rt_buf *out, const struct patching *p, char mark, size_t first,
                    size_t end) {
    for (size_t line = first; line < end; line++) {
        rt_buf_printf(out, "%c%s\n", mark, p->lines.items[line]);
        if (p->is_cut && line + 1 == p->lines.count)
            rt_buf_puts(out, NO_NEWLINE);
    }
}

/* Counts the lines. */
static size_t put_new(struct rt_buf *out, const char *text) {
    size_t count = 0;
    for (; *text; count++) {
        size_t size = strcspn(text, "\n");
        rt_buf_printf(out, "+%.*s\n%s", (int)size, text, text[size] ? "" : NO_NEWLINE);
        text += size + (text[size] != '\0');
    }
    return count;
}

/* Writes the hunk that starts with the splice `first`, and gives the splice after it. */
static size_t put_hunk(struct rt_buf *out, struct patching *p, struct rt_splices splices,
                       size_t first) {
    size_t start = splices.items[first].first - RT_MIN(splices.items[first].first, CONTEXT);
    size_t line = start, next = first;
    ptrdiff_t growth = 0;
    struct rt_buf body = {0};
    do {
        const struct rt_splice *splice = &splices.items[next++];
        put_old(&body, p, ' ', line, splice->first);
        put_old(&body, p, '-', splice->first, splice->end);
        growth +=
            (ptrdiff_t)put_new(&body, splice->text) - (ptrdiff_t)(splice->end - splice->first);
        line = splice->end;
    } while (next < splices.count && splices.items[next].first <= line + 2 * (size_t)CONTEXT);
    size_t end = RT_MIN(line + CONTEXT, p->lines.count);
    put_old(&body, p, ' ', line, end);
    rt_buf_printf(out, "@@ -%zu,%zu +%td,%td @@\n%s", start + 1, end - start,
                  (ptrdiff_t)start + 1 + p->shift, (ptrdiff_t)(end - start) + growth,
                  rt_buf_text(&body));
    p->shift += growth;
    rt_buf_free(&body);
    return next;
}

/* `text` with the line ends and any BOM of `file`; as it is if that is in UTF-16. */
static const char *as_saved(struct rt_arena *arena, const struct rt_buf *file, const char *text) {
    if (memchr(rt_buf_text(file), '\0', file->size))
        return text;
    struct rt_buf bytes = {0};
    rt_encode_like(&bytes, file, text);
    return rt_buf_finish(&bytes, arena);
}

static void put_diff(struct rt_buf *out, const char *path, const char *before,
                     struct rt_splices splices) {
    struct patching p = patching_of(before);
    const char *end = strchr(path, ' ') ? "\t" : ""; /* else patch(1) ends the name at the space */
    if (splices.count > 0)
        rt_buf_printf(out, "--- %s%s\n+++ %s%s\n", path, end, path, end);
    for (size_t next = 0; next < splices.count;)
        next = put_hunk(out, &p, splices, next);
    rt_arena_destroy(&p.arena);
}

void rt_put_splices(struct rt_buf *out, const char *path, const char *before,
                    struct rt_splices splices) {
    struct rt_arena arena = {0};
    struct rt_splices saved = {0};
    struct rt_buf file = {0};
    rt_file_read(path, RT_YAML_MAX_SIZE, &file, NULL);
    size_t bom = strlen(as_saved(&arena, &file, ""));
    for (size_t i = 0; i < splices.count; i++) {
        struct rt_splice splice = splices.items[i];
        bool replaces_bom = splice.first == 0 && splice.end > 0 && *splice.text;
        splice.text = as_saved(&arena, &file, splice.text) + (replaces_bom ? 0 : bom);
        RT_PUSH(&arena, saved, splice);
    }
    put_diff(out, path, as_saved(&arena, &file, before), saved);
    rt_buf_free(&file);
    rt_arena_destroy(&arena);
}

const char *rt_spliced(struct rt_arena *arena, const char *before, struct rt_splices splices) {
    struct patching p = patching_of(before);
    struct rt_buf out = {0};
    for (size_t line = 0, next = 0; line < p.lines.count || next < splices.count;) {
        if (next < splices.count && splices.items[next].first <= line) {
            rt_buf_puts(&out, splices.items[next].text);
            line = splices.items[next++].end;
        } else {
            rt_buf_puts(&out, p.lines.items[line++]);
            rt_buf_puts(&out, p.is_cut && line == p.lines.count ? "" : "\n");
        }
    }
    rt_arena_destroy(&p.arena);
    return rt_buf_finish(&out, arena);
}

void rt_put_patch(struct rt_buf *out, const char *path, const char *before, const char *after) {
    struct patching p = patching_of(before);
    struct rt_strings lines = rt_split(&p.arena, after, '\n');
    struct rt_splices splices = {0};
    for (size_t line = 0; line < RT_MIN(p.lines.count, lines.count); line++) {
        const char *ending = p.is_cut && line + 1 == p.lines.count ? "" : "\n";
        if (!rt_equal(p.lines.items[line], lines.items[line]))
            RT_PUSH(
                &p.arena, splices,
                (struct rt_splice){line, line + 1,
                                   rt_arena_printf(&p.arena, "%s%s", lines.items[line], ending)});
    }
    rt_put_splices(out, path, before, splices);
    rt_arena_destroy(&p.arena);
}

bool rt_rewrite_source(const char *path, const char *before, const char *text,
                       struct rt_error *err) {
    struct rt_arena arena = {0};
    struct rt_buf old = {0}, new = {0};
    bool ok = rt_file_read(path, RT_YAML_MAX_SIZE, &old, err) &&
              (rt_equal(rt_decode_text(&arena, rt_buf_text(&old), old.size, NULL), before) ||
               rt_fail(err, RT_BAD_FILE, "%s changed while it was being repaired", path));
    if (ok) {
        rt_encode_like(&new, &old, text);
        ok = rt_file_write(path, new.data, new.size, err);
    }
    rt_buf_free(&old);
    rt_buf_free(&new);
    rt_arena_destroy(&arena);
    return ok;
}
