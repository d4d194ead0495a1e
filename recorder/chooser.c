/* Candidates are made in rounds, from plain names to an index. Each has a cost, and is put to the
 * engine only if it is cheaper than the best so far. */
#include "recorder/chooser.h"

#include <limits.h>
#include <stdlib.h>

#include "base/index.h"
#include "base/text.h"
#include "recorder/labels.h"
#include "screen/describe.h"
#include "screen/touch.h"

/* What each device adds to the cost of the names in it. */
enum {
    ON_DESCENDANT = 30,
    ID_OF_ROW = 150, /* every row of a list has it, even if this one is alone today */
    ID_OF_DESCENDANT = 120,
    TWO_KEYS = 150,
    SCOPE = 250,
    NEIGHBOUR = 450,
    STATE_AS_NAME = 900,
    UNNAMED = 1500,
    POSITION_ALONE = 10000,
    INDEX = 20000,
};
/* How many names, scopes and neighbours are tried. */
enum {
    MOST_NAMES = 24,
    MOST_BASES = 6,
    MOST_SCOPES = 24,
    MOST_NEIGHBOURS = 10
};
/* A probe asks where a tap on one node lands, which takes a pass over the screen. So that time
 * stays linear, a round of the search may visit this many nodes, or make these few probes. No
 * screen of up to 4,096 nodes can use that up. */
enum {
    MOST_VISITS = 4096 * 4096,
    FEWEST_PROBES = 256
};

struct candidate {
    struct rt_selector selector;
    int cost;
    const char *weakness;
    const struct rt_node *node; /* that it was made from */
};

struct candidates {
    struct candidate *items;
    size_t count, capacity;
};

enum verdict {
    UNTRIED,
    LEADS,
    STRAYS
};

struct chooser {
    struct rt_arena arena;
    const struct rt_screen *screen;
    const struct rt_node *target;
    uint8_t *verdicts; /* by node: whether a tap on it reaches the target */
    int probes_left;
    struct rt_index sole_matches; /* by a selector's JSON: the one node that it finds, or NULL */
    struct candidate best;
    enum rt_basis basis;
};

static void allow_probes(struct chooser *c) {
    c->probes_left = RT_MAX(MOST_VISITS / c->screen->node_count, FEWEST_PROBES);
}

/* False too if no probe is left to tell. */
static bool leads_to_target(struct chooser *c, const struct rt_node *node) {
    uint8_t *verdict = &c->verdicts[rt_node_index(c->screen, node)];
    struct rt_point center = rt_rect_center(node->bounds);
    if (*verdict == UNTRIED && c->probes_left > 0 && rt_rect_contains(c->target->bounds, center)) {
        c->probes_left--;
        bool leads = rt_touch_target(c->screen, center) == c->target &&
                     !rt_touch_cover(c->screen, node, center);
        *verdict = leads ? LEADS : STRAYS;
    }
    return *verdict == LEADS;
}

/* Whether it has matches, and all lead to the target. The winner alone rules out most selectors,
 * and costs less than the list. */
static bool finds_only_target(struct chooser *c, const struct rt_selector *selector) {
    struct rt_arena scratch = {0};
    struct rt_matcher *matcher = rt_matcher_new(selector, NULL);
    const struct rt_node *winner = rt_resolve_first(c->screen, matcher);
    bool leads = winner && leads_to_target(c, winner);
    struct rt_nodes found = leads ? rt_resolve(c->screen, matcher, &scratch) : (struct rt_nodes){0};
    for (size_t i = 1; leads && i < found.count; i++)
        leads = leads_to_target(c, found.items[i]);
    rt_matcher_free(matcher);
    rt_arena_destroy(&scratch);
    return leads;
}

static void consider(struct chooser *c, struct candidate candidate, enum rt_basis basis) {
    if (candidate.cost < c->best.cost && finds_only_target(c, &candidate.selector)) {
        c->best = candidate;
        c->basis = basis;
    }
}

/* `candidate` with a part of another in it. Gives the selector to hang on one of its keys. */
static const struct rt_selector *absorb(struct chooser *c, struct candidate *candidate,
                                        const struct candidate *part, int cost) {
    struct rt_selector *copy = RT_NEW(&c->arena, struct rt_selector);
    *copy = part->selector;
    candidate->cost += cost + part->cost;
    candidate->weakness = candidate->weakness ? candidate->weakness : part->weakness;
    return copy;
}

static int cheapest_first(const void *first, const void *second) {
    const struct candidate *a = first, *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    int by_id = strcmp(a->selector.id ? a->selector.id : "", b->selector.id ? b->selector.id : "");
    return by_id ? by_id
                 : strcmp(a->selector.text ? a->selector.text : "",
                          b->selector.text ? b->selector.text : "");
}

static void keep_cheapest(struct candidates *list, size_t most) {
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, cheapest_first);
    list->count = RT_MIN(list->count, most);
}

/* Names. */

static void add_labels(struct chooser *c, struct candidates *list, const struct rt_node *node,
                       int cost) {
    const char *labels[] = {node->text, node->hint, node->description};
    for (size_t i = 0; i < RT_COUNT(labels); i++) {
        bool is_state = i == 0 && rt_text_is_state(node);
        if ((i > 0 && rt_equal(labels[i], node->text) && !rt_text_is_state(node)) ||
            (is_state && rt_node_is(node, RT_NODE_PASSWORD) && strstr(node->text, "\u2022")))
            continue;
        struct rt_wordings wordings = rt_label_wordings(&c->arena, labels[i]);
        for (const struct rt_wording *w = wordings.items; w < wordings.items + wordings.count; w++)
            RT_PUSH(&c->arena, *list,
                    (struct candidate){
                        rt_node_is(node, RT_NODE_OCR) ? (struct rt_selector){.ocr = w->pattern}
                                                      : (struct rt_selector){.text = w->pattern},
                        cost + w->cost + (is_state ? STATE_AS_NAME : 0),
                        is_state ? "the text is what the element holds now" : w->weakness, node});
    }
}

static void add_ids(struct chooser *c, struct candidates *list, const struct rt_node *node,
                    int cost) {
    struct rt_wordings wordings = rt_id_wordings(&c->arena, node);
    for (const struct rt_wording *w = wordings.items; w < wordings.items + wordings.count; w++)
        RT_PUSH(&c->arena, *list,
                (struct candidate){{.id = w->pattern}, cost + w->cost, w->weakness, node});
}

static bool is_row(const struct rt_screen *screen, const struct rt_node *node) {
    const struct rt_node *parent = rt_node_parent(screen, node);
    return parent && rt_is_list(parent);
}

/* The ids and labels of the nodes whose tap reaches the target. Earlier ones are cheaper, since a
 * row's title comes before its details. */
static struct candidates names_of_target(struct chooser *c) {
    struct candidates names = {0};
    int row = is_row(c->screen, c->target) ? ID_OF_ROW : 0, later = 0;
    const struct rt_node *first = c->target, *end = c->screen->nodes + c->target->end;
    for (const struct rt_node *node = first; node < end && names.count < 4 * (size_t)MOST_NAMES;
         node++) {
        if (!node->listed || (!*node->id && !*rt_node_label(node)) || !leads_to_target(c, node))
            continue;
        add_ids(c, &names, node, row + (node == first ? 0 : ID_OF_DESCENDANT + later));
        add_labels(c, &names, node, node == first ? 0 : ON_DESCENDANT + later);
        later += *rt_node_label(node) ? 40 : 0;
    }
    /* A label may lie over its control, or a wrapper around it, without being part of it. */
    const struct rt_window *window = &c->screen->windows[c->target->window];
    int64_t largest = 2 * rt_rect_area(c->target->bounds);
    if (!rt_node_is(c->target, RT_NODE_CLICKABLE)) /* such as the icon of the selected tab */
        largest = RT_MAX(largest, rt_rect_area(rt_screen_bounds(c->screen)) / 16);
    for (int i = window->first; i < window->end && names.count < 8 * (size_t)MOST_NAMES; i++) {
        const struct rt_node *node = &c->screen->nodes[i];
        if (node->listed && (node < first || node >= end) &&
            rt_rect_area(node->bounds) <= largest && (*node->id || *rt_node_label(node)) &&
            leads_to_target(c, node)) {
            add_ids(c, &names, node, row + SCOPE);
            add_labels(c, &names, node, SCOPE);
        }
    }
    keep_cheapest(&names, MOST_NAMES);
    return names;
}

static void try_names(struct chooser *c, const struct candidates *names) {
    for (size_t i = 0; i < names->count; i++) {
        const struct candidate *a = &names->items[i];
        consider(c, *a, a->selector.id ? RT_BY_ID : RT_BY_LABEL);
        for (size_t k = 0; k < names->count; k++) {
            const struct candidate *b = &names->items[k];
            if (a->node != b->node || !a->selector.id || !b->selector.text)
                continue;
            struct candidate both = *a;
            both.selector.text = absorb(c, &both, b, 0)->text;
            both.cost = RT_MAX(a->cost, b->cost) + TWO_KEYS;
            consider(c, both, RT_BY_LABEL);
        }
    }
}

/* Scopes. */

/* Rows share their ids and the patterns of their labels, so each is put to the engine only once. */
static bool is_unique(struct chooser *c, const struct candidate *name) {
    const char *key = rt_selector_json(&c->arena, &name->selector);
    const struct rt_node **sole = rt_index_get(&c->sole_matches, key);
    if (!sole) {
        struct rt_arena scratch = {0};
        struct rt_nodes found = rt_select(c->screen, &name->selector, &scratch);
        sole = RT_NEW(&c->arena, const struct rt_node *);
        *sole = found.count == 1 ? found.items[0] : NULL;
        rt_index_put(&c->arena, &c->sole_matches, key, (void *)sole);
        rt_arena_destroy(&scratch);
    }
    return *sole == name->node;
}

/* A few of the names inside `node` that nothing else on the screen has. */
static struct candidates unique_names_in(struct chooser *c, const struct rt_node *node) {
    struct candidates all = {0}, unique = {0};
    const struct rt_node *end = c->screen->nodes + node->end;
    for (const struct rt_node *inner = node + 1; inner < end && all.count < MOST_NAMES; inner++) {
        int later = 10 * (int)all.count;
        if (inner->listed) {
            add_labels(c, &all, inner, later);
            add_ids(c, &all, inner, later + ID_OF_DESCENDANT);
        }
    }
    keep_cheapest(&all, MOST_NAMES);
    for (size_t i = 0; i < all.count && unique.count < 3; i++)
        if (is_unique(c, &all.items[i]))
            RT_PUSH(&c->arena, unique, all.items[i]);
    return unique;
}

/* `base`, narrowed to the nodes that hold `inner` as `holder` does. */
static struct candidate holding(struct chooser *c, struct candidate base,
                                const struct rt_node *holder, const struct candidate *inner) {
    const struct rt_selector *part = absorb(c, &base, inner, SCOPE / 2);
    if (rt_node_parent(c->screen, inner->node) == holder)
        base.selector.contains_child = part;
    else
        RT_PUSH(&c->arena, base.selector.contains_descendants, part);
    base.node = holder;
    return base;
}

/* Adds the selectors that find `node` and nothing else: by its own names, or by what it holds. */
static void add_unique_selectors(struct chooser *c, struct candidates *list,
                                 const struct rt_node *node, int cost) {
    struct candidates own = {0}, all = {0}, inner = unique_names_in(c, node);
    add_ids(c, &own, node, cost + (is_row(c->screen, node) ? ID_OF_ROW : 0));
    add_labels(c, &own, node, cost);
    keep_cheapest(&own, 2);
    for (size_t i = 0; i < own.count; i++)
        RT_PUSH(&c->arena, all, own.items[i]);
    for (size_t i = 0; i < inner.count; i++) {
        const struct candidate *name = &inner.items[i];
        struct candidate held = *name;
        for (int steps = 0; steps < 3 && held.node != node; steps++)
            held = holding(c, (struct candidate){0}, rt_node_parent(c->screen, held.node), &held);
        held.cost += cost;
        if (held.node == node)
            RT_PUSH(&c->arena, all, held);
        if (own.count > 0)
            RT_PUSH(&c->arena, all, holding(c, own.items[0], node, name));
    }
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].cost < c->best.cost && is_unique(c, &all.items[i]))
            RT_PUSH(&c->arena, *list, all.items[i]);
}

/* Selectors for the target's ancestors; nearer ones are cheaper. */
static struct candidates scopes_of_target(struct chooser *c) {
    struct candidates scopes = {0};
    int distance = 0;
    for (const struct rt_node *node = rt_node_parent(c->screen, c->target);
         node && scopes.count < MOST_SCOPES && distance < 400;
         node = rt_node_parent(c->screen, node), distance += 20)
        add_unique_selectors(c, &scopes, node, distance);
    keep_cheapest(&scopes, MOST_SCOPES);
    return scopes;
}

static struct candidate inside(struct chooser *c, struct candidate base,
                               const struct candidate *scope) {
    base.selector.child_of = absorb(c, &base, scope, SCOPE);
    return base;
}

/* For an element with no name. With any basic key, only the innermost nodes of a scope match. */
#define NO_NAME "the element has no id or label of its own"
static const struct candidate unnamed[] = {
    {{.enabled = RT_WANT_TRUE}, UNNAMED, NO_NAME},
    {{.traits = RT_TRAIT_SQUARE}, UNNAMED + 50, NO_NAME},
};

static void try_scopes(struct chooser *c, const struct candidates *bases,
                       const struct candidates *scopes) {
    struct candidates by_content = {0};
    add_unique_selectors(c, &by_content, c->target, SCOPE);
    for (size_t i = 0; i < by_content.count; i++)
        consider(c, by_content.items[i], RT_BY_SCOPE);
    for (size_t s = 0; s < scopes->count; s++) {
        for (size_t b = 0; b < bases->count; b++)
            consider(c, inside(c, bases->items[b], &scopes->items[s]), RT_BY_SCOPE);
        for (size_t u = 0; u < RT_COUNT(unnamed); u++)
            consider(c, inside(c, unnamed[u], &scopes->items[s]), RT_BY_SCOPE);
    }
}

/* Neighbours. */

enum side {
    BELOW,
    RIGHT_OF,
    ABOVE,
    LEFT_OF,
    SIDES
};

/* How far `node` is on that side of `anchor`, by the edges that Maestro compares. */
static int lead_over(const struct rt_node *node, const struct rt_node *anchor, enum side side) {
    int down = node->bounds.top - anchor->bounds.top,
        right = node->bounds.left - anchor->bounds.left;
    return side == BELOW ? down : side == ABOVE ? -down : side == RIGHT_OF ? right : -right;
}

/* The nearest uniquely named nodes of which the target lies on that side. */
static struct candidates anchors_on(struct chooser *c, enum side side) {
    const size_t most_near = 4 * (size_t)MOST_NEIGHBOURS;
    struct candidates near = {0}, anchors = {0};
    const struct rt_window *window = &c->screen->windows[c->target->window];
    for (int i = window->first; i < window->end; i++) {
        const struct rt_node *node = &c->screen->nodes[i];
        int lead = lead_over(c->target, node, side);
        int aside = abs(lead_over(c->target, node, (side + 1) % SIDES));
        if (node->listed && lead > 0 && (*node->id || *rt_node_label(node)) &&
            !rt_node_holds(c->screen, node, c->target))
            RT_PUSH(&c->arena, near, (struct candidate){.cost = lead + aside / 4, .node = node});
        if (near.count == 2 * most_near)
            keep_cheapest(&near, most_near);
    }
    keep_cheapest(&near, most_near);
    for (size_t i = 0; i < near.count && anchors.count < MOST_NEIGHBOURS / 2; i++) {
        struct candidates names = {0};
        add_labels(c, &names, near.items[i].node, 15 * (int)anchors.count + 10 * (int)side);
        add_ids(c, &names, near.items[i].node, 15 * (int)anchors.count + ID_OF_DESCENDANT);
        keep_cheapest(&names, 3);
        size_t n = 0;
        while (n < names.count && !is_unique(c, &names.items[n]))
            n++;
        if (n < names.count)
            RT_PUSH(&c->arena, anchors, names.items[n]);
    }
    return anchors;
}

static struct candidate beside(struct chooser *c, struct candidate base, enum side side,
                               const struct candidate *anchor) {
    const struct rt_selector **keys[SIDES] = {&base.selector.below, &base.selector.right_of,
                                              &base.selector.above, &base.selector.left_of};
    const struct rt_selector *part = absorb(c, &base, anchor, NEIGHBOUR);
    *keys[side] = part;
    return base;
}

/* Whether the anchor rules out a node that `base` wrongly finds. */
static bool narrows(struct chooser *c, struct rt_nodes found, const struct rt_node *anchor,
                    enum side side) {
    for (size_t i = 0; i < found.count; i++)
        if (lead_over(found.items[i], anchor, side) <= 0 && !leads_to_target(c, found.items[i]))
            return true;
    return false;
}

/* Adds a neighbour on each side from `from` on, as long as that helps. Past the first, only the
 * two nearest are tried. */
static void try_neighbours(struct chooser *c, struct candidate base,
                           const struct candidates anchors[SIDES], enum side from,
                           enum rt_basis basis) {
    if (base.cost + NEIGHBOUR >= c->best.cost || from == SIDES)
        return;
    struct rt_arena scratch = {0};
    struct rt_nodes found = rt_select(c->screen, &base.selector, &scratch);
    for (enum side side = from; side < SIDES; side++) {
        for (size_t i = 0; i < anchors[side].count; i++) {
            if (!narrows(c, found, anchors[side].items[i].node, side))
                continue;
            struct candidate narrower = beside(c, base, side, &anchors[side].items[i]);
            consider(c, narrower, basis);
            if (i < 2)
                try_neighbours(c, narrower, anchors, side + 1, basis);
        }
    }
    rt_arena_destroy(&scratch);
}

/* The last resorts. */

static int highest_first(const void *first, const void *second) {
    return rt_node_order(*(const struct rt_node *const *)first,
                         *(const struct rt_node *const *)second);
}

static void try_index(struct chooser *c, struct candidate base) {
    if (base.cost + INDEX >= c->best.cost)
        return;
    struct rt_arena scratch = {0};
    struct rt_nodes found = rt_select(c->screen, &base.selector, &scratch);
    if (found.count > 0)
        qsort(found.items, found.count, sizeof(const struct rt_node *), highest_first);
    size_t index = 0;
    while (index < found.count && !leads_to_target(c, found.items[index]))
        index++;
    rt_arena_destroy(&scratch);
    base.selector.index = rt_arena_printf(&c->arena, "%zu", index);
    base.cost += INDEX + 20 * (int)index;
    base.weakness = "the index counts on the order of the matches";
    if (index < found.count)
        consider(c, base, RT_BY_INDEX);
}

static void search(struct chooser *c) {
    allow_probes(c);
    struct candidates bases = names_of_target(c);
    allow_probes(c);
    try_names(c, &bases);
    if (c->best.cost < RT_FRAGILE_COST)
        return;
    bases.count = RT_MIN(bases.count, MOST_BASES);
    struct candidates scopes = scopes_of_target(c), anchors[SIDES];
    try_scopes(c, &bases, &scopes);
    if (c->best.cost < RT_FRAGILE_COST + NEIGHBOUR)
        return;
    for (enum side side = 0; side < SIDES; side++)
        anchors[side] = anchors_on(c, side);
    for (size_t b = 0; b < bases.count; b++)
        try_neighbours(c, bases.items[b], anchors, 0, RT_BY_NEIGHBOUR);
    for (size_t s = 0; s < RT_MIN(scopes.count, 2); s++)
        try_neighbours(c,
                       inside(c, bases.count > 0 ? bases.items[0] : unnamed[0], &scopes.items[s]),
                       anchors, 0, RT_BY_NEIGHBOUR);
    struct candidate nameless = {.cost = POSITION_ALONE, .weakness = NO_NAME};
    try_neighbours(c, nameless, anchors, 0, RT_BY_POSITION);
    nameless.cost = 2 * RT_FRAGILE_COST;
    for (size_t b = 0; b < bases.count; b++)
        try_index(c, bases.items[b]);
    for (size_t s = 0; s < scopes.count; s++) {
        for (size_t b = 0; b < RT_MIN(bases.count, 2); b++)
            try_index(c, inside(c, bases.items[b], &scopes.items[s]));
        if (scopes.items[s].node->end - rt_node_index(c->screen, scopes.items[s].node) <=
            MOST_NAMES)
            try_index(c, inside(c, nameless, &scopes.items[s]));
    }
}

static int percent_of(int part, int whole) {
    return whole > 0 ? (int)RT_CLAMP(((int64_t)part * 100 + whole / 2) / whole, 0, 99) : 0;
}

/* `point` in percent of `element` or of the display; NULL if that reaches something else. */
static const char *in_percent(struct rt_arena *arena, const struct rt_screen *screen,
                              const struct rt_node *element, struct rt_point point) {
    struct rt_rect area = element ? element->bounds : rt_screen_bounds(screen);
    const char *text =
        rt_arena_printf(arena, "%d%%,%d%%", percent_of(point.x - area.left, rt_rect_width(area)),
                        percent_of(point.y - area.top, rt_rect_height(area)));
    struct rt_point rounded;
    return !rt_rect_is_empty(area) && rt_point_resolve(text, screen, element, &rounded, NULL) &&
                   rt_touch_target(screen, rounded) == rt_touch_target(screen, point)
               ? text
               : NULL;
}

const char *rt_point_text(struct rt_arena *arena, const struct rt_screen *screen,
                          struct rt_point point) {
    const char *text = in_percent(arena, screen, NULL, point);
    return text ? text : rt_arena_printf(arena, "%d,%d", point.x, point.y);
}

/* On a slider, a map or a canvas, where the finger lands is the whole meaning of a touch. */
static bool place_matters(const struct rt_screen *screen, const struct rt_node *node,
                          struct rt_point point) {
    struct rt_point center = rt_rect_center(node->bounds);
    bool is_slider = rt_ends_with(node->class_name, "SeekBar") ||
                     rt_ends_with(node->class_name, "RatingBar") ||
                     rt_node_is(node, RT_NODE_HAS_RANGE);
    bool is_surface = node->end == rt_node_index(screen, node) + 1 && !*node->text &&
                      !rt_node_is(node, RT_NODE_EDITABLE) &&
                      rt_rect_area(node->bounds) * 4 > rt_rect_area(rt_screen_bounds(screen));
    bool off_center = abs(point.x - center.x) > rt_rect_width(node->bounds) / 50 ||
                      (!is_slider && abs(point.y - center.y) > rt_rect_height(node->bounds) / 50);
    return (is_slider || is_surface) && off_center;
}

/* A point inside the target if that has a selector of its own, else a point of the display. */
static void fall_back_on_point(struct chooser *c, struct rt_point point) {
    struct candidates own = {0};
    const char *inner = c->target ? in_percent(&c->arena, c->screen, c->target, point) : NULL;
    c->best = (struct candidate){.cost = INT_MAX};
    if (inner)
        add_unique_selectors(c, &own, c->target, 0);
    keep_cheapest(&own, 1);
    if (own.count > 0)
        c->best = own.items[0];
    c->best.selector.point = own.count > 0 ? inner : rt_point_text(&c->arena, c->screen, point);
    if (own.count == 0)
        c->best.weakness = "nothing names this place, so it depends on the layout";
    c->basis = RT_BY_POINT;
}

struct rt_chosen rt_choose(struct rt_arena *arena, const struct rt_screen *screen,
                           struct rt_point point) {
    struct chooser c = {
        .screen = screen, .target = rt_touch_target(screen, point), .best.cost = INT_MAX};
    c.verdicts = RT_NEW_ARRAY(&c.arena, uint8_t, (size_t)screen->node_count + 1);
    if (c.target && !place_matters(screen, c.target, point))
        search(&c);
    if (c.best.cost == INT_MAX)
        fall_back_on_point(&c, point);
    struct rt_chosen chosen = {rt_selector_map(arena, &c.best.selector, NULL, NULL), c.target,
                               c.basis, c.best.weakness};
    rt_arena_destroy(&c.arena);
    return chosen;
}

const char *rt_basis_name(enum rt_basis basis) {
    static const char *const names[] = {"id",       "label", "scope", "neighbour",
                                        "position", "index", "point"};
    return names[basis];
}
