#include "agent/keep/evidence.h"

#include <ctype.h>
#include <strings.h>

#include "base/regex.h"
#include "base/text.h"
#include "recorder/chooser.h"
#include "recorder/labels.h"
#include "screen/pattern.h"
#include "screen/view.h"

enum {
    MOST_TERMS = 64,
    MOST_CANDIDATES = 300,
    MOST_SELECTORS = 3,
    LONG_LABEL = 60, /* characters */
};

/* What speaks for a label, and against it. */
enum {
    NEW = 1000,
    BROUGHT_ABOUT =
        80,      /* it came while its page was up, so an action's effect is the likely cause */
    LATEST = 20, /* the last action brought it */
    TITLE = 25,
    EACH_TERM = 30,
    CONTROL = -70, /* a button offers the deed, and does not show that it was done */
    FIELD = -40,
    NO_WORDS = -10,
};

#define FILLERS \
    "(?i)\\A(?:the|and|then|for|from|with|into|that|this|its|their|open|tap|app|page|screen)\\z"
#define FLEETING "\\d{4,}|\\d{1,2}:\\d\\d|\\d[/.-]\\d+[/.-]\\d"

struct candidate {
    struct rt_selector selector;
    uint64_t terms; /* a bit for each of the goal's that it has */
    int score;
    bool is_new, is_latest, is_control;
};

struct chooser {
    struct rt_arena *arena;
    const struct rt_ending *ending;
    struct rt_strings terms; /* stems of the goal's words, and its numbers as digits */
    RT_LIST(struct candidate) candidates;
};

static const char *term_for(struct rt_arena *arena, const char *word) {
    static const char *const numbers[] = {"zero", "one",   "two",   "three", "four", "five",
                                          "six",  "seven", "eight", "nine",  "ten"};
    for (size_t i = 0; i < RT_COUNT(numbers); i++)
        if (strcasecmp(word, numbers[i]) == 0)
            return rt_arena_printf(arena, "%zu", i);
    if (isdigit((unsigned char)*word))
        return word;
    if (strlen(word) < 3 || rt_regex_test(word, FILLERS))
        return NULL;
    return rt_regex_first(arena, word, "(?i)\\A(.{3,}?)(?:e?s|ed|ing)?\\z", word);
}

static void find_terms(struct chooser *c) {
    struct rt_founds words =
        rt_regex_all(c->arena, c->ending->goal, "[0-9]+|\\p{L}[\\p{L}\\p{M}]*");
    for (size_t i = 0; i < words.count && c->terms.count < MOST_TERMS; i++) {
        const char *term = term_for(c->arena, words.items[i].group[0]);
        for (size_t known = 0; term && known < c->terms.count; known++)
            term = strcasecmp(term, c->terms.items[known]) == 0 ? NULL : term;
        if (term)
            RT_PUSH(c->arena, c->terms, term);
    }
}

/* A script without spaces makes one term of a whole phrase, which may hold the label. */
static bool has_term(struct rt_arena *arena, const char *label, const char *term) {
    if (isdigit((unsigned char)*term))
        return rt_regex_test(label, rt_arena_printf(arena, "(?<![0-9])%s(?![0-9])", term));
    return rt_holds_in_any_case(label, term) ||
           ((*label & 0x80) && strlen(label) > 3 && strstr(term, label));
}

static uint64_t terms_in(const struct chooser *c, const char *label) {
    uint64_t terms = 0;
    for (size_t i = 0; i < c->terms.count; i++)
        terms |= (uint64_t)has_term(c->arena, label, c->terms.items[i]) << i;
    return terms;
}

/* A pattern for `text`. Where `loosely`, a number that the goal does not name may be any. */
static const char *pattern_for(const struct chooser *c, const char *text, bool loosely) {
    struct rt_founds pieces =
        rt_regex_all(c->arena, rt_pattern_escape(c->arena, text), "[0-9]+|[^0-9]+");
    struct rt_buf pattern = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        const char *piece = pieces.items[i].group[0];
        bool is_any = loosely && isdigit((unsigned char)*piece) && !terms_in(c, piece);
        rt_buf_puts(&pattern, is_any ? "\\d+" : piece);
    }
    return rt_buf_finish(&pattern, c->arena);
}

static const char *label_pattern(const struct chooser *c, const char *label, bool loosely) {
    size_t size = RT_MIN(strcspn(label, "\n"), rt_line_size(label, LONG_LABEL));
    const char *start = pattern_for(c, rt_arena_copy(c->arena, label, size), loosely);
    return label[size] ? rt_arena_printf(c->arena, "%s.*", start) : start;
}

static bool is_on(const struct chooser *c, const struct rt_screen *screen,
                  const struct rt_selector *selector) {
    return screen && rt_select(screen, selector, c->arena).count > 0;
}

/* A toast is gone in a moment, and a secret's placeholder would become part of a pattern. */
static bool may_show(const struct rt_screen *screen, const struct rt_node *node) {
    return node->listed && rt_view_shows(screen, node) && !strstr(rt_node_label(node), "${") &&
           !rt_node_is(node, RT_NODE_TOAST | RT_NODE_PASSWORD);
}

static struct rt_selector by_text(const struct rt_node *node, const char *pattern) {
    return rt_node_is(node, RT_NODE_OCR) ? (struct rt_selector){.ocr = pattern}
                                         : (struct rt_selector){.text = pattern};
}

static const char *lasting_id(struct rt_arena *arena, const struct rt_node *node) {
    struct rt_wordings ids = rt_id_wordings(arena, node);
    return ids.count > 0 && !ids.items[0].weakness ? ids.items[0].pattern : NULL;
}

static int score_of(const struct chooser *c, const struct rt_node *node,
                    const struct candidate *candidate) {
    const struct rt_screen *arrival = c->ending->arrival;
    bool brought = arrival && !is_on(c, arrival, &candidate->selector);
    return (candidate->is_new ? NEW : 0) + (candidate->is_latest ? LATEST : 0) +
           (brought ? BROUGHT_ABOUT : 0) + EACH_TERM * __builtin_popcountll(candidate->terms) +
           (rt_holds_in_any_case(rt_node_short_id(node), "title") ? TITLE : 0) +
           (rt_node_is(node, RT_NODE_EDITABLE)  ? FIELD
            : candidate->is_control && !brought ? CONTROL
                                                : 0) +
           (rt_regex_test(rt_node_label(node), "\\p{L}") ? 0 : NO_WORDS);
}

/* Keeps the best of the ways to name the node, and between equals the loosest. */
static void consider(struct chooser *c, const struct rt_node *node) {
    const char *label = rt_node_label(node), *id = lasting_id(c->arena, node);
    bool has_words = rt_regex_test(label, "\\p{L}"), is_fleeting = rt_regex_test(label, FLEETING);
    bool is_switch = rt_node_is(node, RT_NODE_CHECKABLE);
    struct candidate best = {.score = INT32_MIN};
    for (int way = 0; way < 4 && (*label || is_switch); way++) {
        bool loosely = !(way & 2), with_id = way & 1;
        struct candidate next = {
            *label ? by_text(node, label_pattern(c, label, loosely)) : (struct rt_selector){0},
            terms_in(c, label), .is_control = rt_node_is(node, RT_NODE_CLICKABLE)};
        next.selector.id = with_id ? id : NULL;
        if (is_switch)
            next.selector.checked =
                rt_node_is(node, RT_NODE_CHECKED) ? RT_WANT_TRUE : RT_WANT_FALSE;
        if ((with_id ? !id : !has_words) ||
            (is_fleeting && (!loosely || (!has_words && !next.terms))) ||
            !is_on(c, c->ending->last, &next.selector))
            continue;
        next.is_new = !is_on(c, c->ending->first, &next.selector);
        next.is_latest = c->ending->previous && !is_on(c, c->ending->previous, &next.selector);
        next.score = score_of(c, node, &next);
        best = next.score > best.score ? next : best;
    }
    if (best.score > INT32_MIN)
        RT_PUSH(c->arena, c->candidates, best);
}

/* After the first, one must be new and tell of a part of the goal that none has told of. */
static const struct candidate *best_of(const struct chooser *c, uint64_t told, bool is_first) {
    const struct candidate *best = NULL;
    for (size_t i = 0; i < c->candidates.count; i++) {
        const struct candidate *next = &c->candidates.items[i];
        if ((is_first || (next->is_new && !next->is_control && (next->terms & ~told))) &&
            (!best || next->score > best->score))
            best = next;
    }
    return best;
}

static void add(const struct chooser *c, struct rt_evidence *evidence,
                const struct rt_selector *selector) {
    RT_PUSH(c->arena, evidence->selectors, rt_selector_map(c->arena, selector, NULL, NULL));
    evidence->is_new |= !is_on(c, c->ending->first, selector);
}

/* Its numbers stand, unless they are such as an order's or a time. Within a label it must be whole
 * words, or "12 items" would pass for "2 items". */
static void add_claim(const struct chooser *c, struct rt_evidence *evidence) {
    const struct rt_screen *last = c->ending->last;
    const char *claim = rt_trimmed(c->arena, c->ending->claimed ? c->ending->claimed : "");
    const char *whole = pattern_for(c, claim, rt_regex_test(claim, FLEETING));
    const char *patterns[] = {whole, rt_arena_printf(c->arena, "(.*\\W)?%s(\\W.*)?", whole)};
    for (size_t i = 0; *claim && i < RT_COUNT(patterns); i++) {
        const struct rt_selector ways[] = {{.text = patterns[i]}, {.ocr = patterns[i]}};
        for (size_t way = 0; way < RT_COUNT(ways); way++) {
            struct rt_nodes found = rt_select(last, &ways[way], c->arena);
            for (size_t n = 0; n < found.count; n++) {
                if (may_show(last, found.items[n]) && !strstr(claim, "${")) {
                    add(c, evidence, &ways[way]);
                    return;
                }
            }
        }
    }
}

static void find_candidates(struct chooser *c) {
    const struct rt_screen *last = c->ending->last;
    const struct rt_window *front = rt_screen_front(last);
    for (int i = 0; i < last->node_count && c->candidates.count < MOST_CANDIDATES; i++) {
        const struct rt_node *node = &last->nodes[i];
        const struct rt_window *window = &last->windows[node->window];
        bool is_behind = window->type == RT_WINDOW_APP && window != front;
        if (may_show(last, node) && (!is_behind || rt_node_is(node, RT_NODE_OCR)))
            consider(c, node);
    }
}

static void add_own(const struct chooser *c, struct rt_evidence *evidence) {
    const struct candidate *next = best_of(c, 0, true);
    if (next && !next->is_new && evidence->selectors.count > 0)
        return;
    for (uint64_t told = 0; next && evidence->selectors.count < MOST_SELECTORS;
         next = best_of(c, told, false)) {
        add(c, evidence, &next->selector);
        told |= next->terms;
    }
}

/* If all of the evidence was there before the last action, the flow would pass without it. */
static void cover_last_action(const struct chooser *c, struct rt_evidence *evidence) {
    const struct candidate *best = NULL;
    for (size_t i = 0; i < evidence->selectors.count; i++)
        if (!is_on(c, c->ending->previous, evidence->selectors.items[i]))
            return;
    for (size_t i = 0; i < c->candidates.count; i++) {
        const struct candidate *next = &c->candidates.items[i];
        best = next->is_latest && (!best || next->score > best->score) ? next : best;
    }
    if (best)
        add(c, evidence, &best->selector);
}

struct rt_evidence rt_choose_evidence(struct rt_arena *arena, const struct rt_ending *ending) {
    struct chooser c = {arena, ending};
    struct rt_evidence evidence = {0};
    find_terms(&c);
    find_candidates(&c);
    add_claim(&c, &evidence);
    if (!evidence.is_new)
        add_own(&c, &evidence);
    cover_last_action(&c, &evidence);
    return evidence;
}
