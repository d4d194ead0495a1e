/* Telling a new page from a changed one, and choosing what to assert on it. */
#include <ctype.h>
#include <limits.h>
#include <strings.h>

#include "base/index.h"
#include "base/text.h"
#include "recorder/chooser.h"
#include "recorder/labels.h"
#include "screen/describe.h"

static bool is_named(const struct rt_node *node) {
    return node->listed && (*node->id || *rt_node_label(node));
}

/* Only an id counts where there is one, so that new rows in the same list make no new page. */
static bool has_counterpart(const struct rt_screen *screen, const struct rt_window *window,
                            const struct rt_node *node) {
    bool by_id = *node->id && !rt_starts_with(node->id, "android:id/");
    for (int i = window->first; i < window->end; i++) {
        const struct rt_node *other = &screen->nodes[i];
        if (other->listed && rt_equal(other->id, node->id) &&
            (by_id || rt_equal(rt_node_label(other), rt_node_label(node))))
            return true;
    }
    return false;
}

/* Whether a third or more of the names in `window` are missing from `other`. */
static bool differs_much(const struct rt_screen *screen, const struct rt_window *window,
                         const struct rt_screen *other_screen, const struct rt_window *other) {
    int named = 0, fresh = 0, stride = 1 + (window->end - window->first) / 1000;
    for (int i = window->first; i < window->end; i += stride) {
        if (is_named(&screen->nodes[i])) {
            named++;
            fresh += !has_counterpart(other_screen, other, &screen->nodes[i]);
        }
    }
    return fresh > 0 && fresh * 3 >= named;
}

static bool says(const char *text, const char *lower_word) {
    for (; *text; text++) {
        size_t same = 0;
        while (lower_word[same] && tolower((unsigned char)text[same]) == lower_word[same])
            same++;
        if (!lower_word[same])
            return true;
    }
    return false;
}

static bool is_in_list(const struct rt_screen *screen, const struct rt_node *node) {
    for (; node; node = rt_node_parent(screen, node))
        if (rt_ends_with(node->class_name, "RecyclerView") ||
            rt_ends_with(node->class_name, "ListView") || rt_ends_with(node->class_name, "WebView"))
            return true;
    return false;
}

static bool is_title(const struct rt_screen *screen, const struct rt_node *node) {
    const struct rt_node *parent = rt_node_parent(screen, node);
    const char *id = rt_node_short_id(node);
    return *rt_node_label(node) && !rt_node_is(node, RT_NODE_CLICKABLE) &&
           !is_in_list(screen, node) &&
           (says(id, "title") || says(id, "heading") || says(id, "toolbar") ||
            (parent && *node->text && says(rt_node_short_id(parent), "toolbar")));
}

static bool is_everywhere(const char *label) {
    static const char *const labels[] = {"back",         "cancel",      "clear", "close", "done",
                                         "more options", "navigate up", "next",  "ok"};
    for (size_t i = 0; i < RT_COUNT(labels); i++)
        if (strcasecmp(label, labels[i]) == 0)
            return true;
    return false;
}

/* A page is best known by its title, then by a text near its top. A list's rows are only data. */
static int cost_of_place(const struct rt_screen *screen, const struct rt_node *node) {
    if (is_title(screen, node))
        return 0;
    int64_t depth = (int64_t)RT_MAX(node->bounds.top, 0) * 100 / RT_MAX(screen->height, 1);
    return 60 + (int)RT_MIN(depth, 100) + (*node->text ? 0 : 90) +
           (is_everywhere(rt_node_label(node)) ? 400 : 0) + (is_in_list(screen, node) ? 200 : 0);
}

struct landmark {
    struct rt_arena arena;
    const struct rt_screen *screen, *before;
    struct rt_index old; /* by their JSON, selectors that are known to match on `before` */
    struct rt_selector selector;
    const struct rt_node *node;
    int cost;
};

static void note_old(struct landmark *best, struct rt_selector selector) {
    rt_index_put(&best->arena, &best->old, rt_selector_json(&best->arena, &selector), best);
}

static const char *name_of(const struct rt_node *node) {
    return rt_text_is_state(node) ? node->hint : rt_node_label(node);
}

/* Most of a page is as it was. This spares a search of both screens for each of those nodes. */
static void note_old_names(struct landmark *best) {
    for (int i = 0; i < best->before->node_count; i++) {
        const struct rt_node *node = &best->before->nodes[i];
        if (!node->listed || rt_node_is(node, RT_NODE_OCR))
            continue;
        struct rt_wordings labels = rt_label_wordings(&best->arena, name_of(node));
        struct rt_wordings ids = rt_id_wordings(&best->arena, node);
        const char *text = labels.count > 0 ? labels.items[0].pattern : NULL;
        const char *id = ids.count > 0 ? ids.items[0].pattern : NULL;
        note_old(best, (struct rt_selector){.text = text});
        note_old(best, (struct rt_selector){.id = id});
        note_old(best, (struct rt_selector){.text = text, .id = id});
    }
}

static void consider(struct landmark *best, const struct rt_node *node, struct rt_selector selector,
                     const struct rt_wording *wording, int extra) {
    int cost = wording->cost + extra + cost_of_place(best->screen, node);
    if (wording->weakness || cost >= best->cost ||
        rt_index_get(&best->old, rt_selector_json(&best->arena, &selector)) ||
        rt_select(best->screen, &selector, &best->arena).count == 0 ||
        (best->before && rt_select(best->before, &selector, &best->arena).count > 0))
        return;
    best->selector = selector;
    best->node = node;
    best->cost = cost;
}

static void consider_node(struct landmark *best, const struct rt_node *node) {
    const char *label = name_of(node);
    struct rt_wordings labels = rt_label_wordings(&best->arena, label);
    struct rt_wordings ids = rt_id_wordings(&best->arena, node);
    if (labels.count > 0 && strlen(label) > 2)
        consider(best, node, (struct rt_selector){.text = labels.items[0].pattern}, labels.items,
                 0);
    /* A title often repeats the row that led to it, and then needs its id as well. */
    if (labels.count > 0 && ids.count > 0 && !ids.items[0].weakness && is_title(best->screen, node))
        consider(best, node,
                 (struct rt_selector){.text = labels.items[0].pattern, .id = ids.items[0].pattern},
                 labels.items, 50);
    if (ids.count > 0)
        consider(best, node, (struct rt_selector){.id = ids.items[0].pattern}, ids.items, 220);
}

const struct rt_selector *rt_choose_landmark(struct rt_arena *arena, const struct rt_screen *screen,
                                             const struct rt_screen *before) {
    const struct rt_window *window = rt_screen_front(screen);
    const struct rt_window *earlier = before ? rt_screen_front(before) : NULL;
    if (!window)
        return NULL;
    struct landmark best = {.screen = screen, .before = before, .cost = INT_MAX};
    if (before)
        note_old_names(&best);
    for (int i = window->first; i < window->end; i++)
        if (is_named(&screen->nodes[i]) && !rt_rect_is_empty(screen->nodes[i].bounds))
            consider_node(&best, &screen->nodes[i]);
    bool is_new = best.node && (!earlier || is_title(screen, best.node) ||
                                !rt_equal(window->package, earlier->package) ||
                                differs_much(screen, window, before, earlier));
    const struct rt_selector *chosen =
        is_new ? rt_selector_map(arena, &best.selector, NULL, NULL) : NULL;
    rt_arena_destroy(&best.arena);
    return chosen;
}
