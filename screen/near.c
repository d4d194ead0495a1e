/* Which nodes came closest to a selector that found none. */
#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "screen/describe.h"
#include "screen/keys.h"

#define COMPARED_LENGTH 80 /* characters; keeps the edit distance cheap */
#define LEAST_LIKENESS 0.45

struct miss {
    const struct rt_node *node;
    double likeness; /* 1 for a node that fails a single key */
    const char *why;
};

struct search {
    struct rt_arena arena;
    const struct rt_screen *screen;
    RT_LIST(struct miss) misses;
};

/* The start of `text` in lower case, and of a pattern without its wildcards and backslashes. */
static const char *simplified(struct rt_arena *arena, const char *text, bool is_pattern) {
    char *copy = rt_utf8_cut(arena, text, COMPARED_LENGTH);
    char *to = copy;
    for (const char *at = copy; *at; at++) {
        if (is_pattern && *at == '.' && (at[1] == '*' || at[1] == '+'))
            at++;
        else if (!is_pattern || *at != '\\')
            *to++ = (char)tolower((unsigned char)*at);
    }
    *to = '\0';
    return copy;
}

static double likeness(struct rt_arena *arena, const char *wanted, const char *value) {
    if (!*wanted || !*value)
        return 0;
    value = simplified(arena, value, false);
    double a = (double)rt_utf8_length(wanted), b = (double)rt_utf8_length(value);
    double share = RT_MIN(a, b) / RT_MAX(a, b);
    if ((a > 1 && strstr(value, wanted)) || (b > 2 && strstr(wanted, value)))
        return 0.6 + 0.39 * share;
    if (share < LEAST_LIKENESS)
        return 0;
    return 0.99 - (double)rt_edit_distance(wanted, value) / RT_MAX(a, b);
}

static void add_similar(struct search *search, const char *pattern, bool is_id) {
    const char *slash = is_id ? strrchr(pattern, '/') : NULL;
    const char *wanted = simplified(&search->arena, slash ? slash + 1 : pattern, true);
    for (int i = 0; i < search->screen->node_count; i++) {
        const struct rt_node *node = &search->screen->nodes[i];
        const char *values[] = {rt_node_short_id(node), node->text, node->description, node->hint};
        double best = 0;
        for (size_t v = is_id ? 0 : 1; v < (is_id ? 1 : RT_COUNT(values)); v++) {
            double alike = likeness(&search->arena, wanted, values[v]);
            best = RT_MAX(best, alike);
        }
        const char *why = !node->listed ? "not visible" : is_id ? "similar id" : "similar text";
        if (best >= LEAST_LIKENESS)
            RT_PUSH(&search->arena, search->misses, (struct miss){node, best, why});
    }
}

/* The nodes that would be found but for one key. */
static void add_almost(struct search *search, const struct rt_selector *selector, size_t limit) {
    for (size_t k = rt_selector_key_count; k-- > 0;) {
        const struct rt_selector_key *key = &rt_selector_keys[k];
        struct rt_selector rest = *selector;
        rt_selector_drop(&rest, key);
        if (!rt_selector_has(selector, key) || (!rest.text && !rest.id))
            continue;
        struct rt_nodes found = rt_select(search->screen, &rest, &search->arena);
        const char *why = rt_arena_printf(&search->arena, "fails %s", key->name);
        for (size_t i = 0; i < RT_MIN(found.count, limit); i++)
            RT_PUSH(&search->arena, search->misses,
                    (struct miss){found.items[i], found.count <= limit ? 1 : LEAST_LIKENESS, why});
    }
}

static int closest_first(const void *first, const void *second) {
    const struct miss *a = first, *b = second;
    if (a->likeness != b->likeness)
        return a->likeness > b->likeness ? -1 : 1;
    return a->node != b->node ? (a->node < b->node ? -1 : 1) : strcmp(a->why, b->why);
}

struct rt_strings rt_selector_near_misses(struct rt_arena *arena, const struct rt_screen *screen,
                                          const struct rt_selector *selector, size_t limit) {
    struct search search = {.screen = screen};
    add_almost(&search, selector, limit);
    if (selector->text)
        add_similar(&search, selector->text, false);
    if (selector->like)
        add_similar(&search, selector->like, false);
    if (selector->id)
        add_similar(&search, selector->id, true);
    if (search.misses.count > 0)
        qsort(search.misses.items, search.misses.count, sizeof(struct miss), closest_first);

    struct rt_strings lines = {0}, named = {0};
    for (size_t i = 0; i < search.misses.count && lines.count < limit; i++) {
        const struct miss *miss = &search.misses.items[i];
        const char *words = rt_node_words(&search.arena, screen, miss->node);
        if (rt_strings_have(named, words))
            continue;
        RT_PUSH(&search.arena, named, words);
        RT_PUSH(arena, lines, rt_arena_printf(arena, "%s (%s)", words, miss->why));
    }
    rt_arena_destroy(&search.arena);
    return lines;
}
