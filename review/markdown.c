/* A review as Markdown. Whatever comes from a file or a screen goes into a code span or a fence. */
#include "base/markup.h"
#include "base/text.h"
#include "review/review.h"

enum {
    LONGEST_TEXT = 300, /* in characters */
    MOST_LINES = 200,   /* of one file's steps */
    MOST_CALLERS = 30,
};

struct page {
    struct rt_buf *out;
    const struct rt_mask *mask;
    struct rt_arena arena;
};

static const char *shown(struct page *p, const char *text) {
    text = rt_mask_apply(p->mask, &p->arena, text);
    size_t size = rt_utf8_prefix(text, LONGEST_TEXT);
    return text[size] ? rt_arena_printf(&p->arena, "%.*s…", (int)size, text) : text;
}

static void put_code(struct page *p, const char *before, const char *text) {
    if (!text)
        return;
    rt_buf_puts(p->out, before);
    rt_put_markdown_code(p->out, shown(p, text));
}

static void put_count(struct page *p, size_t count, const char *one, const char *many) {
    if (count)
        rt_buf_printf(p->out, " **%zu %s.**", count, count == 1 ? one : many);
}

static void put_concerns(struct page *p, const char *title, struct rt_concerns concerns) {
    if (concerns.count)
        rt_buf_printf(p->out, "\n### %s\n\n", title);
    for (size_t i = 0; i < concerns.count; i++) {
        const struct rt_concern *c = &concerns.items[i];
        put_code(p, "- ",
                 c->line ? rt_arena_printf(&p->arena, "%s:%u", c->path, c->line) : c->path);
        put_code(p, ", as called from ", c->flow);
        put_code(p, ": ", c->subject);
        rt_buf_printf(p->out, " **%s**", c->reason);
        put_code(p, " ", c->evidence);
        rt_buf_putc(p->out, '\n');
    }
}

static void put_steps(struct page *p, struct rt_strings lines) {
    struct rt_buf text = {0};
    for (size_t i = 0; i < RT_MIN(lines.count, MOST_LINES); i++) {
        rt_put_printable(&text, shown(p, lines.items[i]));
        rt_buf_putc(&text, '\n');
    }
    if (lines.count > MOST_LINES)
        rt_buf_printf(&text, "       and %zu more lines\n", lines.count - MOST_LINES);
    rt_buf_putc(p->out, '\n');
    rt_put_markdown_block(p->out, "diff", rt_buf_finish(&text, &p->arena));
}

static void put_change(struct page *p, const struct rt_changed_file *change) {
    put_code(p, "\n### ", change->path);
    rt_buf_printf(p->out, " %s", change->what);
    put_code(p, " from ", change->old_path);
    rt_buf_putc(p->out, '\n');
    if (change->lines.count)
        put_steps(p, change->lines);
    size_t count = change->callers.count;
    if (!count)
        return;
    rt_buf_printf(p->out, "\nIt touches %zu flow%s:", count, count == 1 ? "" : "s");
    for (size_t i = 0; i < RT_MIN(count, MOST_CALLERS); i++)
        put_code(p, i ? ", " : " ", change->callers.items[i]);
    rt_buf_puts(p->out, count > MOST_CALLERS ? " and others.\n" : ".\n");
}

static void put_tape(struct page *p, const struct rt_tape_check *check) {
    static const char *const verdicts[] = {[RT_FIT_YES] = "fits its tape",
                                           [RT_FIT_NO] = "**does not fit its tape**",
                                           [RT_FIT_UNKNOWN] = "was not checked against its tape"};
    put_code(p, "- ", check->path);
    rt_buf_printf(p->out, " %s%s", verdicts[check->fit],
                  check->tape_changed && check->fit != RT_FIT_UNKNOWN ? " (a new one)" : "");
    put_code(p, " at ", check->place);
    put_code(p, ": ", check->why);
    rt_buf_putc(p->out, '\n');
}

static void put_tapes(struct page *p, const struct rt_review *review) {
    if (review->tapes.count)
        rt_buf_puts(p->out, "\n### Reference tapes\n\n");
    for (size_t i = 0; i < review->tapes.count; i++)
        put_tape(p, &review->tapes.items[i]);
    for (size_t i = 0; i < review->tapes.count; i++) {
        const struct rt_tape_check *check = &review->tapes.items[i];
        if (!check->screen)
            continue;
        put_code(p, "\nThe screen on which ", check->path);
        rt_buf_puts(p->out, " stopped:\n\n");
        rt_put_markdown_block(p->out, "text", rt_mask_apply(p->mask, &p->arena, check->screen));
    }
}

void rt_review_markdown(const struct rt_review *review, struct rt_buf *out) {
    size_t files = review->changes.count;
    if (!files && !review->tapes.count && !review->errors.count && !review->weakened.count)
        return;
    struct page p = {out, &review->mask};
    rt_buf_printf(out, "## Flow review\n\n%zu file%s changed in meaning since `%.10s`.", files,
                  files == 1 ? "" : "s", review->commit);
    put_count(&p, review->weakened.count, "way in which less is checked",
              "ways in which less is checked");
    put_count(&p, review->errors.count, "error", "errors");
    put_count(&p, rt_review_misfits(review), "flow does not fit its tape",
              "flows do not fit their tapes");
    rt_buf_putc(out, '\n');
    put_concerns(&p, "Assertions dropped or weakened", review->weakened);
    put_concerns(&p, "Errors", review->errors);
    for (size_t i = 0; i < files; i++)
        put_change(&p, &review->changes.items[i]);
    put_tapes(&p, review);
    rt_arena_destroy(&p.arena);
}
