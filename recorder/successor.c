/* When an element goes, its neighbour slides into its place and looks much like it. So a successor
 * must also be more like the old element than like anything else that was on the old screen. */
#include "recorder/successor.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/index.h"
#include "base/text.h"
#include "recorder/chooser.h"
#include "recorder/labels.h"
#include "recorder/likeness.h"
#include "screen/describe.h"
#include "screen/touch.h"

#define SAME_NAME 0.6    /* an id or a label that is unchanged */
#define SIMILAR_NAME 0.5 /* times its likeness */
#define SAME_CLASS 0.1
#define SAME_SLOT 0.15
#define SAME_SIZE 0.1
#define ENOUGH_NAME 0.3
#define MARGIN 0.08
#define SAME_ROW 0.65 /* how alike the labels of a list's row must stay */
#define SAME_PAGE 0.35
#define MOST_COMPARED 400 /* named nodes of a page */

/* A node, and what its screen says of it. */
struct placed {
    const struct rt_node *node;
    bool has_own_id; /* an id that rows share, or that Android gave, is no name of one element */
    bool is_in_list, takes_touches;
    int before, after; /* how many of its listed siblings of the same class */
};

struct score {
    double names, total;
    bool same_id, same_label, same_place;
};

static const char *name_of(const struct rt_node *node) {
    if (!rt_text_is_state(node))
        return *node->description ? node->description : rt_node_label(node);
    return *node->hint ? node->hint : node->description;
}

static bool is_named(const struct rt_node *node) {
    return node->listed && !rt_rect_is_empty(node->bounds) && (*node->id || *name_of(node));
}

static int *counter(struct rt_arena *arena, struct rt_index *counters, const char *key) {
    int *count = rt_index_get(counters, key);
    if (!count) {
        count = RT_NEW(arena, int);
        rt_index_put(arena, counters, key, count);
    }
    return count;
}

/* One for each node. */
static struct placed *survey(struct rt_arena *arena, const struct rt_screen *screen) {
    struct placed *all = RT_NEW_ARRAY(arena, struct placed, screen->node_count);
    int **kin = RT_NEW_ARRAY(arena, int *, screen->node_count);
    struct rt_index ids = {0}, kinds = {0};
    for (int i = 0; i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        ++*counter(arena, &ids, node->id);
        kin[i] =
            counter(arena, &kinds, rt_arena_printf(arena, "%d %s", node->parent, node->class_name));
        all[i] = (struct placed){
            node, .takes_touches = rt_node_is(node, RT_NODE_CLICKABLE | RT_NODE_LONG_CLICKABLE)};
        if (node->parent < 0)
            continue;
        all[i].is_in_list =
            all[node->parent].is_in_list || rt_is_list(&screen->nodes[node->parent]);
        all[i].takes_touches |= all[node->parent].takes_touches;
        all[i].before = *kin[i];
        *kin[i] += node->listed;
    }
    for (int i = 0; i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        all[i].has_own_id = *node->id && !rt_starts_with(node->id, "android:id/") &&
                            *counter(arena, &ids, node->id) == 1;
        all[i].after = node->parent < 0 ? 0 : *kin[i] - all[i].before - node->listed;
    }
    return all;
}

static bool is_near(int a, int b) {
    return abs(a - b) <= RT_MAX(a, b) / 10;
}

static struct score compare(struct placed old, struct placed new) {
    const struct rt_node *a = old.node, *b = new.node;
    struct score score = {0};
    if (((a->flags ^ b->flags) & (RT_NODE_EDITABLE | RT_NODE_PASSWORD)) ||
        old.takes_touches != new.takes_touches)
        return score;
    const char *id_a = rt_node_short_id(a), *id_b = rt_node_short_id(b);
    double labels = rt_names_likeness(name_of(a), name_of(b));
    score.same_label = *name_of(a) && rt_equal(name_of(a), name_of(b));
    score.same_id = rt_equal(id_a, id_b) && old.has_own_id && new.has_own_id && !old.is_in_list;
    score.names = score.same_label ? SAME_NAME : SIMILAR_NAME * labels;
    if (score.same_id)
        score.names += SAME_NAME;
    else if (!rt_equal(id_a, id_b))
        score.names += SIMILAR_NAME * rt_names_likeness(id_a, id_b);

    bool same_class = rt_equal(a->class_name, b->class_name);
    bool same_neighbours = (old.before == new.before) && (old.after == new.after);
    bool same_slot = same_class && a->depth == b->depth && same_neighbours;
    bool same_size = is_near(rt_rect_width(a->bounds), rt_rect_width(b->bounds)) &&
                     is_near(rt_rect_height(a->bounds), rt_rect_height(b->bounds));
    score.same_place = same_slot && same_size;
    score.total =
        score.names + SAME_CLASS * same_class + SAME_SLOT * same_slot + SAME_SIZE * same_size;
    /* Another row of a list is other data, however alike the two are. */
    if (old.is_in_list && !score.same_label && labels < SAME_ROW)
        score = (struct score){0};
    return score;
}

/* Whether a node of the old screen other than `old` is as much like `new`. Most often it is the one
 * that stood where `new` stands, so the search goes outwards from there. */
static bool is_claimed(const struct placed *then, int count, const struct rt_node *old,
                       struct placed new, int near, double total) {
    for (int step = 0; step < 2 * count; step++) {
        int i = RT_MIN(near, count - 1) + (step % 2 ? -(step + 1) / 2 : step / 2);
        if (i >= 0 && i < count && then[i].node != old && is_named(then[i].node) &&
            compare(then[i], new).total >= total)
            return true;
    }
    return false;
}

static const char *reason_for(struct score score) {
    if (score.same_id || score.same_label)
        return score.same_id ? "it has the same id" : "it has the same label";
    return score.names >= ENOUGH_NAME ? "it has a similar name" : "it is in the same place";
}

struct rt_successor rt_successor_of(const struct rt_screen *then, const struct rt_node *old,
                                    const struct rt_screen *now) {
    struct rt_arena arena = {0};
    const struct placed *olds = survey(&arena, then), *news = survey(&arena, now);
    struct placed from = olds[rt_node_index(then, old)], best = {0};
    struct score score = {0};
    double second = 0;
    for (int i = 0; i < now->node_count; i++) {
        struct placed candidate = news[i];
        if (!is_named(candidate.node) ||
            now->windows[candidate.node->window].type != then->windows[old->window].type)
            continue;
        struct score other = compare(from, candidate);
        if ((other.names < ENOUGH_NAME && !other.same_place) || other.total <= second ||
            is_claimed(olds, then->node_count, old, candidate, i, other.total))
            continue;
        second = RT_MIN(score.total, other.total);
        if (other.total > score.total) {
            score = other;
            best = candidate;
        }
    }
    rt_arena_destroy(&arena);
    if (!best.node || score.total - second < MARGIN ||
        (*name_of(old) && *name_of(best.node) &&
         rt_names_conflict(name_of(old), name_of(best.node))))
        return (struct rt_successor){0};
    return (struct rt_successor){best.node, score.names < ENOUGH_NAME, reason_for(score)};
}

/* 1 if `screen` has a node with the same id or label, and a half if only one in the same place. */
static double presence(const struct rt_node *node, const struct rt_screen *screen) {
    double best = 0;
    for (const struct rt_node *other = screen->nodes; other < screen->nodes + screen->node_count;
         other++) {
        if ((*node->id && rt_equal(node->id, other->id)) ||
            (*name_of(node) && rt_equal(name_of(node), name_of(other))))
            return 1;
        if (rt_rect_equal(node->bounds, other->bounds) &&
            rt_equal(node->class_name, other->class_name))
            best = 0.5;
    }
    return best;
}

/* The share of the front window's labels and controls that are still there. */
static double page_likeness(const struct rt_screen *then, const struct rt_screen *now) {
    const struct rt_window *window = rt_screen_front(then);
    double present = 0;
    int named = 0;
    for (int i = window ? window->first : 0; window && i < window->end && named < MOST_COMPARED;
         i++) {
        const struct rt_node *node = &then->nodes[i];
        if (is_named(node) && (*name_of(node) || rt_node_is(node, RT_NODE_CLICKABLE))) {
            named++;
            present += presence(node, now);
        }
    }
    return named > 0 ? present / named : 0;
}

/* Whether the last screen before the next action is another page. */
static bool turns_page(struct rt_tape *tape, size_t gesture, const struct rt_screen *before) {
    int64_t last = 0;
    for (size_t i = gesture + 1; i < tape->records.count; i++) {
        const struct rt_tape_record *record = &tape->records.items[i];
        if (record->kind == RT_RECORD_GESTURE ||
            (record->kind == RT_RECORD_CONTROL && !rt_control_is_question(record->status)))
            break;
        last = record->kind == RT_RECORD_SCREEN ? record->screen : last;
    }
    struct rt_arena arena = {0};
    struct rt_screen *after = last ? rt_tape_screen(tape, last, NULL) : NULL;
    bool turns = after && rt_choose_landmark(&arena, after, before);
    rt_screen_release(after);
    rt_arena_destroy(&arena);
    return turns;
}

struct rt_memory rt_recall(struct rt_tape *reference, const struct rt_selector *selector,
                           const struct rt_screen *now) {
    struct rt_memory best = {0};
    double best_rank = 0;
    struct rt_matcher *matcher = rt_matcher_new(selector, NULL);
    for (size_t i = 0; matcher && i < reference->records.count; i++) {
        const struct rt_tape_record *record = &reference->records.items[i];
        bool is_gesture = record->kind == RT_RECORD_GESTURE;
        struct rt_screen *screen =
            record->screen && (is_gesture || record->kind == RT_RECORD_SCREEN)
                ? rt_tape_screen(reference, record->screen, NULL)
                : NULL;
        const struct rt_node *node = screen ? rt_resolve_first(screen, matcher) : NULL;
        double likeness = node ? page_likeness(screen, now) : 0;
        bool touched = node && is_gesture && record->gesture.kind == RT_GESTURE_TAP &&
                       rt_touch_target(screen, record->gesture.at) ==
                           rt_touch_target(screen, rt_rect_center(node->bounds));
        /* Between equals the later wins, since a page's first frames are still moving. */
        double rank = likeness + (touched ? 0.1 : 0);
        if (node && likeness >= SAME_PAGE && rank >= best_rank) {
            rt_screen_release(best.screen);
            best = (struct rt_memory){rt_screen_retain(screen), node,
                                      touched && turns_page(reference, i, screen)};
            best_rank = rank;
        }
        rt_screen_release(screen);
    }
    rt_matcher_free(matcher);
    return best;
}

const char *rt_successor_story(struct rt_arena *arena, const char *reference,
                               const struct rt_selector *missing, const struct rt_screen *now) {
    if (!missing || !now || !rt_is_file(reference))
        return "";
    struct rt_error err;
    struct rt_tape *tape = rt_tape_open(reference, &err);
    if (!tape)
        return rt_arena_printf(arena, "%s\n", err.message);
    struct rt_memory memory = rt_recall(tape, missing, now);
    const char *story = "";
    if (memory.screen && memory.node) {
        struct rt_successor successor = rt_successor_of(memory.screen, memory.node, now);
        const char *was = rt_node_words(arena, memory.screen, memory.node);
        story =
            !successor.node
                ? rt_arena_printf(arena, "in %s it was %s; nothing here is like it\n", reference,
                                  was)
                : rt_arena_printf(
                      arena, "in %s it was %s\nlikeliest successor: %s (%s); see `retap heal`\n",
                      reference, was, rt_node_words(arena, now, successor.node), successor.why);
    }
    rt_screen_release(memory.screen);
    rt_tape_close(tape);
    return story;
}
