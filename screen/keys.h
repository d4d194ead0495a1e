/* The keys of a selector, in the order in which they are packed and put into words. */
#ifndef RT_SCREEN_KEYS_H
#define RT_SCREEN_KEYS_H

#include "screen/selector.h"

enum rt_key_kind {
    RT_SELECTOR_STRING,
    RT_SELECTOR_NUMBER,
    RT_SELECTOR_STATE,
    RT_SELECTOR_TRAITS,
    RT_SELECTOR_NESTED,
    RT_SELECTOR_LIST
};

struct rt_selector_key {
    const char *name;  /* in YAML */
    const char *words; /* in a sentence, before its value */
    enum rt_key_kind kind;
    size_t offset;
};

/* Packed selectors number their keys by this table, so add to its end. */
extern const struct rt_selector_key rt_selector_keys[];
extern const size_t rt_selector_key_count;

#define RT_KEY_VALUE(type, selector, key) (*(type *)(void *)((char *)(selector) + (key)->offset))

/* NULL if there is none. */
const struct rt_selector_key *rt_selector_key_named(const char *name);
bool rt_selector_has(const struct rt_selector *selector, const struct rt_selector_key *key);
void rt_selector_drop(struct rt_selector *selector, const struct rt_selector_key *key);

#endif
