/* The view as text: rows, warnings, differences, and the whole tree. */
#include "base/regex.h"
#include "base/text.h"
#include "screen/view.h"

enum {
    LEAST_WEB_VIEW = 200,
    DEEPEST_INDENT = 40,
    TREE_NOTE_BYTES = 100,
};

static void put_word(struct rt_buf *out, const char *word) {
    bool plain = true;
    for (const char *at = word; *at; at++)
        plain = plain && (unsigned char)*at > ' ' && *at != '"' && (unsigned char)*at < 0x7f;
    (plain ? rt_buf_puts : rt_put_quoted)(out, word);
}

static const char *app_of(const struct rt_screen *screen) {
    const struct rt_window *front = rt_screen_front(screen);
    return front ? front->package : "";
}

static void put_id(struct rt_buf *out, const struct rt_screen *screen, const struct rt_node *node) {
    const char *rest = rt_after(node->id, app_of(screen));
    rest = rest ? rt_after(rest, ":id/") : NULL;
    if (*node->id) {
        rt_buf_puts(out, " id=");
        put_word(out, rest ? rest : node->id);
    }
}

static void put_flags(struct rt_buf *out, const struct rt_node *node) {
    const char *type = rt_view_type(node);
    bool is_control = rt_equal(type, "button") || rt_equal(type, "input") ||
                      rt_equal(type, "switch") || rt_equal(type, "check") ||
                      rt_equal(type, "radio");
    const struct {
        bool holds;
        const char *word;
    } flags[] = {
        {!rt_node_is(node, RT_NODE_ENABLED), "-enabled"},
        {rt_node_is(node, RT_NODE_CHECKED), "checked"},
        {rt_node_is(node, RT_NODE_SELECTED), "selected"},
        {rt_node_is(node, RT_NODE_FOCUSED), "focused"},
        {rt_node_is(node, RT_NODE_PASSWORD), "password"},
        {rt_node_is(node, RT_NODE_SCROLLABLE) && !rt_equal(type, "scroll"), "scroll"},
        {!rt_node_is(node, RT_NODE_CLICKABLE) && is_control, "!clickable"},
    };
    bool any = false;
    for (size_t i = 0; i < RT_COUNT(flags); i++) {
        if (flags[i].holds)
            rt_buf_printf(out, "%s%s", any ? " " : " [", flags[i].word);
        any = any || flags[i].holds;
    }
    rt_buf_puts(out, any ? "]" : "");
}

static void put_bounds(struct rt_buf *out, const char *before, struct rt_rect r) {
    rt_buf_printf(out, "%s[%d,%d][%d,%d]", before, r.left, r.top, r.right, r.bottom);
}

static void put_centre(struct rt_buf *out, struct rt_rect r) {
    rt_buf_printf(out, " @%d,%d", rt_rect_center(r).x, rt_rect_center(r).y);
}

void rt_row_put(struct rt_buf *out, const struct rt_screen *screen, const struct rt_row *row,
                struct rt_view_style style) {
    struct rt_arena arena = {0};
    const char *label = rt_row_label(&arena, row, style.whole);
    rt_buf_printf(out, "%s ", rt_view_type(row->node));
    rt_put_quoted(out, label);
    if (!style.brief || !*label)
        put_id(out, screen, row->node);
    put_flags(out, row->node);
    bool has_place = !rt_node_is(row->node, RT_NODE_TOAST);
    if (has_place && style.bounds)
        put_bounds(out, " ", row->node->bounds);
    else if (has_place && (!style.brief || (!*label && !*row->node->id)))
        put_centre(out, row->node->bounds);
    rt_buf_putc(out, '\n');
    rt_arena_destroy(&arena);
}

static void put_warnings(struct rt_buf *out, const struct rt_view *view, struct rt_arena *arena) {
    const struct rt_screen *screen = view->screen;
    if (!screen->node_count)
        rt_buf_puts(out,
                    "! ui busy/animating or hidden: there is no tree; `retap screen` shows it\n");
    for (int i = 0; i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        if (node->end == i + 1 && rt_ends_with(node->class_name, "WebView") &&
            rt_view_shows(screen, node) &&
            RT_MIN(rt_rect_width(node->bounds), rt_rect_height(node->bounds)) >= LEAST_WEB_VIEW) {
            rt_buf_puts(out, "! webview ");
            rt_put_quoted(out, rt_view_label(arena, node));
            put_bounds(out, " ", node->bounds);
            rt_buf_puts(out, " its page is not in the tree; `retap screen` shows it\n");
        }
    }
    for (size_t i = 0; i < view->overlays.count; i++) {
        rt_buf_puts(out, "! overlay window=");
        rt_put_quoted(out, view->overlays.items[i].name);
        put_bounds(out, " bounds=", view->overlays.items[i].bounds);
        put_centre(out, view->overlays.items[i].bounds);
        rt_buf_puts(out, " (it takes the touches there)\n");
    }
}

static void put_numbered(struct rt_buf *out, const char *sign, const struct rt_view *view,
                         size_t index, struct rt_view_style style) {
    rt_buf_printf(out, "%s%zu ", sign, index + 1);
    rt_row_put(out, view->screen, &view->items[index], style);
}

/* A hash of all that each row says, so that a flipped switch is another row. */
static uint64_t *signatures(struct rt_arena *arena, const struct rt_view *view) {
    uint64_t *hashes = RT_NEW_ARRAY(arena, uint64_t, view->count);
    struct rt_buf text = {0};
    for (size_t i = 0; i < view->count; i++) {
        rt_buf_resize(&text, 0);
        rt_row_put(&text, view->screen, &view->items[i],
                   (struct rt_view_style){.bounds = true, .whole = true});
        hashes[i] = rt_hash(RT_HASH_SEED, text.data, text.size);
    }
    rt_buf_free(&text);
    return hashes;
}

/* The reader still has the old numbers of the rows that stayed, and must not tap by them. */
static void put_renumbered(struct rt_buf *out, const size_t *now, size_t count) {
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        if (!now[first] || now[first] == first + 1)
            continue;
        while (last + 1 < count && now[last + 1] == now[last] + 1)
            last++;
        if (last == first)
            rt_buf_printf(out, "~ %zu is now %zu\n", first + 1, now[first]);
        else
            rt_buf_printf(out, "~ %zu-%zu are now %zu-%zu\n", first + 1, last + 1, now[first],
                          now[last]);
    }
}

static void put_difference(struct rt_buf *out, const struct rt_view *view,
                           struct rt_view_style style, struct rt_arena *arena) {
    const struct rt_view *before = style.before;
    const uint64_t *old = signatures(arena, before), *fresh = signatures(arena, view);
    size_t *now = RT_NEW_ARRAY(arena, size_t, before->count), start = out->size;
    bool *stayed = RT_NEW_ARRAY(arena, bool, view->count);
    for (size_t i = 0; i < before->count; i++) {
        size_t j = 0;
        while (j < view->count && (stayed[j] || fresh[j] != old[i]))
            j++;
        if (j < view->count) {
            stayed[j] = true;
            now[i] = j + 1;
        } else {
            put_numbered(out, "- ", before, i, style);
        }
    }
    for (size_t j = 0; j < view->count; j++)
        if (!stayed[j])
            put_numbered(out, "+ ", view, j, style);
    put_renumbered(out, now, before->count);
    if (out->size == start)
        rt_buf_puts(out, "  (no changes)\n");
}

static void put_rows(struct rt_buf *out, const struct rt_view *view, struct rt_view_style style,
                     struct rt_arena *arena) {
    size_t count = 0;
    for (size_t i = 0; i < view->count; i++) {
        const struct rt_row *row = &view->items[i];
        if (style.find && !rt_holds_in_any_case(rt_row_label(arena, row, true), style.find) &&
            !rt_holds_in_any_case(rt_node_short_id(row->node), style.find))
            continue;
        if (++count <= style.limit || !style.limit)
            put_numbered(out, "", view, i, style);
    }
    if (style.limit && count > style.limit)
        rt_buf_printf(out, "[truncated: %zu more lines]\n", count - style.limit);
    if (style.find && !count)
        rt_buf_puts(out, "  (no matches)\n");
}

void rt_view_put(struct rt_buf *out, const struct rt_view *view, struct rt_view_style style) {
    const struct rt_screen *screen = view->screen;
    struct rt_arena arena = {0};
    rt_buf_printf(out, "screen %dx%d app=", screen->width, screen->height);
    put_word(out, app_of(screen));
    rt_buf_printf(out, " rot=%d snap=%d\n", screen->rotation, style.snap);
    put_warnings(out, view, &arena);
    (style.before ? put_difference : put_rows)(out, view, style, &arena);
    rt_arena_destroy(&arena);
}

static void put_node(struct rt_buf *out, const struct rt_screen *screen,
                     const struct rt_node *node) {
    const struct rt_pair texts[] = {
        {" ", node->text}, {" desc=", node->description}, {" hint=", node->hint}};
    rt_buf_printf(out, "%*s", RT_MIN(node->depth, DEEPEST_INDENT), "");
    put_word(out, *node->class_name ? rt_node_short_class(node) : "View");
    for (size_t i = 0; i < RT_COUNT(texts); i++) {
        if (*texts[i].value) {
            rt_buf_puts(out, texts[i].name);
            rt_put_quoted(out, texts[i].value);
        }
    }
    put_id(out, screen, node);
    rt_buf_puts(out, rt_node_is(node, RT_NODE_CLICKABLE) ? " clickable" : "");
    put_flags(out, node);
    put_bounds(out, " ", node->bounds);
    rt_buf_putc(out, '\n');
}

void rt_tree_put(struct rt_buf *out, const struct rt_screen *screen, const char *filter,
                 int most_depth, size_t most_bytes) {
    struct rt_arena arena = {0};
    bool *wanted = RT_NEW_ARRAY(&arena, bool, screen->node_count);
    size_t *level_bytes = RT_NEW_ARRAY(&arena, size_t, RT_SCREEN_MAX_DEPTH + 2);
    struct rt_buf line = {0};
    for (int i = screen->node_count; i-- > 0;) {
        const struct rt_node *node = &screen->nodes[i];
        wanted[i] = wanted[i] || !filter ||
                    rt_holds_in_any_case(rt_arena_printf(&arena, "%s\n%s\n%s\n%s\n%s", node->text,
                                                         node->description, node->hint, node->id,
                                                         node->class_name),
                                         filter);
        if (!wanted[i])
            continue;
        if (node->parent >= 0)
            wanted[node->parent] = true;
        rt_buf_resize(&line, 0);
        put_node(&line, screen, node);
        level_bytes[node->depth] += line.size;
    }
    int levels = 0, cut = 0;
    for (size_t size = TREE_NOTE_BYTES; levels <= RT_MIN(most_depth, RT_SCREEN_MAX_DEPTH) &&
                                        (size += level_bytes[levels]) <= most_bytes;)
        levels++;
    for (int i = 0; i < screen->node_count; i++) {
        if (wanted[i] && screen->nodes[i].depth < levels)
            put_node(out, screen, &screen->nodes[i]);
        else
            cut += wanted[i];
    }
    if (cut)
        rt_buf_printf(out, "[truncated: %d nodes at depth %d or more; --filter narrows the tree]\n",
                      cut, levels);
    else if (!level_bytes[0])
        rt_buf_puts(out, "  (no matches)\n");
    rt_buf_free(&line);
    rt_arena_destroy(&arena);
}
