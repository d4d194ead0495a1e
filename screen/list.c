#include "screen/list.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/regex.h"
#include "base/text.h"
#include "screen/view.h"

enum {
    FEWEST_ITEMS = 3,
    LEAST_HEIGHT = 16,
    HEIGHT_SLACK = 8,
};

/* A price and a time of day are no counters, and the `m` of "5 min" is no million. */
#define COUNTER \
    "(?<![\\p{Sc}\\d.,:A-Za-z])(\\d{1,3}(?:,\\d{3})+|\\d+)(\\.\\d+)?" \
    "(?: ?([kKmMwW](?!\\p{Latin})|万|亿))?\\+? ?(\\p{L}+)"

const struct rt_counter *rt_counter_named(const struct rt_counters *counters, const char *key) {
    for (size_t i = 0; i < counters->count; i++)
        if (strcasecmp(counters->items[i].key, key) == 0)
            return &counters->items[i];
    return NULL;
}

static struct rt_counter counter_of(struct rt_arena *arena, const struct rt_found *found) {
    static const struct {
        const char *sign;
        double factor;
    } multipliers[] = {{"k", 1e3}, {"w", 1e4}, {"万", 1e4}, {"m", 1e6}, {"亿", 1e8}};
    char *key = rt_arena_strdup(arena, found->group[4]);
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    struct rt_counter counter = {key, strtod(found->group[2], NULL), *found->group[3] != '\0'};
    double whole = 0;
    for (const char *at = found->group[1]; *at; at++)
        whole = *at == ',' ? whole : whole * 10 + (*at - '0');
    counter.value += whole;
    for (size_t i = 0; i < RT_COUNT(multipliers); i++)
        if (strcasecmp(found->group[3], multipliers[i].sign) == 0)
            counter.value *= multipliers[i].factor;
    return counter;
}

struct rt_counters rt_counters_in(struct rt_arena *arena, const char *label) {
    struct rt_counters counters = {0};
    struct rt_founds founds = rt_regex_all(arena, label, COUNTER);
    for (size_t i = 0; i < founds.count; i++) {
        struct rt_counter counter = counter_of(arena, &founds.items[i]);
        const struct rt_counter *known = rt_counter_named(&counters, counter.key);
        if (known)
            counters.items[known - counters.items] = counter;
        else
            RT_PUSH(arena, counters, counter);
    }
    return counters;
}

static const char *label_within(struct rt_arena *arena, const struct rt_screen *screen,
                                const struct rt_node *item) {
    struct rt_strings seen = {0};

    for (const struct rt_node *node = item; node < screen->nodes + item->end; node++) {
        const char *texts[] = {node->text, node->description};
        for (size_t i = 0; i < RT_COUNT(texts); i++) {
            const char *text = rt_view_label(
                arena, &(struct rt_node){.text = texts[i], .description = "", .hint = ""});
            if (*text && !rt_strings_have(seen, text))
                RT_PUSH(arena, seen, text);
        }
    }
    return rt_joined(arena, seen, " ");
}

static int by_class_and_height(const void *left, const void *right) {
    const struct rt_node *a = *(const struct rt_node *const *)left;
    const struct rt_node *b = *(const struct rt_node *const *)right;
    int order = strcmp(a->class_name, b->class_name);
    return order ? order : rt_rect_height(a->bounds) - rt_rect_height(b->bounds);
}

static bool are_alike(const struct rt_node *shorter, const struct rt_node *taller) {
    int height = rt_rect_height(shorter->bounds);
    return rt_equal(shorter->class_name, taller->class_name) &&
           rt_rect_height(taller->bounds) - height <= RT_MAX(HEIGHT_SLACK, height * .15);
}

/* Sets `is_item` for those children of `parent` that are items. */
static void mark_children(struct rt_arena *arena, const struct rt_screen *screen, int parent,
                          bool *is_item) {
    struct rt_nodes children = {0};
    for (int i = parent + 1; i < screen->nodes[parent].end; i = screen->nodes[i].end) {
        int height = rt_rect_height(screen->nodes[i].bounds);
        if (height >= LEAST_HEIGHT && height <= screen->height * .9)
            RT_PUSH(arena, children, &screen->nodes[i]);
    }
    if (children.count < FEWEST_ITEMS)
        return;
    qsort((void *)children.items, children.count, sizeof(const struct rt_node *),
          by_class_and_height);
    for (size_t first = 0, end = 1; first < children.count; first = end++) {
        while (end < children.count && are_alike(children.items[end - 1], children.items[end]))
            end++;
        bool is_list = false;
        for (size_t i = first; i < end && end - first >= FEWEST_ITEMS && !is_list; i++)
            is_list = *label_within(arena, screen, children.items[i]);
        for (size_t i = first; i < end; i++)
            is_item[rt_node_index(screen, children.items[i])] = is_list;
    }
}

static int by_place(const void *left, const void *right) {
    return rt_node_order(((const struct rt_item *)left)->node,
                         ((const struct rt_item *)right)->node);
}

struct rt_items rt_items_of(struct rt_arena *arena, const struct rt_screen *screen) {
    struct rt_items items = {0};
    bool *is_item = RT_NEW_ARRAY(arena, bool, screen->node_count);
    for (int i = 0; i < screen->node_count; i = is_item[i] ? screen->nodes[i].end : i + 1) {
        const struct rt_node *node = &screen->nodes[i];
        if (!is_item[i]) {
            if (rt_view_shows(screen, node))
                mark_children(arena, screen, i, is_item);
        } else if (rt_view_shows(screen, node)) {
            const char *label = label_within(arena, screen, node);
            RT_PUSH(arena, items, (struct rt_item){node, label, rt_counters_in(arena, label)});
        } else {
            items.off_screen++;
        }
    }
    if (items.count)
        qsort(items.items, items.count, sizeof *items.items, by_place);
    return items;
}
