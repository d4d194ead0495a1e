#include "screen/describe.h"

#include <stdlib.h>

#include "base/text.h"

#define LABEL_LENGTH 60 /* characters */

enum style {
    WORDS,
    YAML,
    JSON
};

static void put_selector(struct rt_buf *out, const struct rt_selector *selector, enum style style);

static size_t count_keys(const struct rt_selector *selector) {
    size_t count = 0;
    for (size_t i = 0; i < rt_selector_key_count; i++)
        count += rt_selector_has(selector, &rt_selector_keys[i]);
    return count;
}

static void put_traits(struct rt_buf *out, unsigned traits) {
    static const char *const names[] = {"text", "long-text", "square"};
    const char *before = "\"";
    for (size_t i = 0; i < RT_COUNT(names); i++) {
        if (traits >> i & 1) {
            rt_buf_printf(out, "%s%s", before, names[i]);
            before = " ";
        }
    }
    rt_buf_putc(out, '"');
}

/* In a sentence, brackets keep a nested selector's keys from reading as the outer one's. */
static void put_nested(struct rt_buf *out, const struct rt_selector *selector, enum style style) {
    bool bracketed = style == WORDS && count_keys(selector) > 1;
    rt_buf_puts(out, bracketed ? "(" : "");
    put_selector(out, selector, style);
    rt_buf_puts(out, bracketed ? ")" : "");
}

static void put_list(struct rt_buf *out, const struct rt_selector *selector, enum style style) {
    rt_buf_puts(out, style == WORDS ? "" : "[");
    for (size_t i = 0; i < selector->contains_descendants.count; i++) {
        if (i > 0)
            rt_buf_puts(out, style == WORDS ? " and " : ", ");
        put_nested(out, selector->contains_descendants.items[i], style);
    }
    rt_buf_puts(out, style == WORDS ? "" : "]");
}

static void put_value(struct rt_buf *out, const struct rt_selector *selector,
                      const struct rt_selector_key *key, enum style style) {
    int64_t index;
    switch (key->kind) {
    case RT_SELECTOR_STRING:
        if (rt_equal(key->name, "index") && rt_parse_int(selector->index, &index))
            rt_buf_printf(out, "%lld", (long long)index);
        else
            rt_put_quoted(out, RT_KEY_VALUE(const char *, selector, key));
        break;
    case RT_SELECTOR_NUMBER:
        rt_buf_printf(out, "%d", RT_KEY_VALUE(struct rt_maybe_int, selector, key).value);
        break;
    case RT_SELECTOR_STATE:
        rt_buf_puts(out,
                    RT_KEY_VALUE(enum rt_wanted, selector, key) == RT_WANT_TRUE ? "true" : "false");
        break;
    case RT_SELECTOR_TRAITS:
        put_traits(out, selector->traits);
        break;
    case RT_SELECTOR_NESTED:
        put_nested(out, RT_KEY_VALUE(const struct rt_selector *, selector, key), style);
        break;
    case RT_SELECTOR_LIST:
        put_list(out, selector, style);
        break;
    }
}

static void put_words(struct rt_buf *out, const struct rt_selector *selector) {
    if (selector->text)
        rt_put_quoted(out, selector->text);
    else
        rt_buf_puts(out,
                    selector->point && count_keys(selector) == 1 ? "the screen" : "the element");
    for (size_t i = 0; i < rt_selector_key_count; i++) {
        const struct rt_selector_key *key = &rt_selector_keys[i];
        if (!rt_selector_has(selector, key) || rt_equal(key->name, "text"))
            continue;
        if (key->kind == RT_SELECTOR_STATE) {
            bool wanted = RT_KEY_VALUE(enum rt_wanted, selector, key) == RT_WANT_TRUE;
            rt_buf_printf(out, " (%s%s)", wanted ? "" : "not ", key->words);
        } else {
            rt_buf_printf(out, " %s ", key->words);
            put_value(out, selector, key, WORDS);
        }
    }
}

static void put_selector(struct rt_buf *out, const struct rt_selector *selector, enum style style) {
    if (style == WORDS || (style == YAML && selector->text && count_keys(selector) == 1)) {
        put_words(out, selector);
        return;
    }
    const char *before = "";
    rt_buf_putc(out, '{');
    for (size_t i = 0; i < rt_selector_key_count; i++) {
        const struct rt_selector_key *key = &rt_selector_keys[i];
        if (!rt_selector_has(selector, key))
            continue;
        rt_buf_printf(out, style == JSON ? "%s\"%s\": " : "%s%s: ", before, key->name);
        put_value(out, selector, key, style);
        before = ", ";
    }
    rt_buf_putc(out, '}');
}

static const char *described(struct rt_arena *arena, const struct rt_selector *selector,
                             enum style style) {
    struct rt_buf out = {0};
    put_selector(&out, selector, style);
    return rt_buf_finish(&out, arena);
}

const char *rt_selector_words(struct rt_arena *arena, const struct rt_selector *selector) {
    return described(arena, selector, WORDS);
}

const char *rt_selector_yaml(struct rt_arena *arena, const struct rt_selector *selector) {
    return described(arena, selector, YAML);
}

const char *rt_selector_json(struct rt_arena *arena, const struct rt_selector *selector) {
    return described(arena, selector, JSON);
}

void rt_put_selector_value(struct rt_buf *out, const struct rt_selector *selector,
                           const struct rt_selector_key *key) {
    put_value(out, selector, key, YAML);
}

const char *rt_node_words(struct rt_arena *arena, const struct rt_screen *screen,
                          const struct rt_node *node) {
    struct rt_buf out = {0};
    bool is_keyboard = node->parent < 0 && screen->windows[node->window].type == RT_WINDOW_KEYBOARD;
    if (is_keyboard)
        return "the keyboard";
    rt_put_printable(&out, *node->class_name ? rt_node_short_class(node) : "View");
    const char *label = "";
    for (int i = rt_node_index(screen, node); i < node->end && !*label; i++)
        label = rt_node_label(&screen->nodes[i]);
    if (*label) {
        size_t size = rt_utf8_prefix(label, LABEL_LENGTH);
        rt_buf_putc(&out, ' ');
        rt_put_quoted(&out,
                      rt_arena_printf(arena, "%.*s%s", (int)size, label, label[size] ? "..." : ""));
    }
    if (*node->id) {
        rt_buf_puts(&out, " id=");
        rt_put_printable(&out, rt_node_short_id(node));
    }
    return rt_buf_finish(&out, arena);
}

const char *rt_selector_reason(struct rt_arena *arena, const struct rt_selector *selector,
                               struct rt_nodes found) {
    if (selector->index)
        return rt_arena_printf(arena, "it has index %s among the matches, from top to bottom",
                               selector->index);
    if (found.count == 1)
        return "it is the only match";
    size_t clickable = 0;
    for (size_t i = 0; i < found.count; i++)
        clickable += rt_node_is(found.items[i], RT_NODE_CLICKABLE);
    if (clickable == 0)
        return rt_arena_printf(arena, "it is the first in the tree of %zu matches, none clickable",
                               found.count);
    return rt_arena_printf(arena, "it is the %s clickable one of %zu matches",
                           clickable == 1 ? "only" : "first", found.count);
}
