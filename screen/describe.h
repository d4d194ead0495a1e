/* Selectors and nodes put into words. Each result is one printable line in `arena`. Long texts are
 * cut short, so pass screens and selectors whose secrets are masked already. */
#ifndef RT_SCREEN_DESCRIBE_H
#define RT_SCREEN_DESCRIBE_H

#include "screen/keys.h"

/* `"Sign in"`, or `the element with id "row" below "Cart"`. Never cut short. */
const char *rt_selector_words(struct rt_arena *arena, const struct rt_selector *selector);
/* `"Sign in"`, or `{id: "row", below: "Cart"}`: what follows `tapOn: `. Never cut short. */
const char *rt_selector_yaml(struct rt_arena *arena, const struct rt_selector *selector);
/* `{"id": "row", "below": {"text": "Cart"}}`: always an object. Never cut short. */
const char *rt_selector_json(struct rt_arena *arena, const struct rt_selector *selector);
/* Appends the value of one key, which the selector has, as rt_selector_yaml writes it. */
void rt_put_selector_value(struct rt_buf *out, const struct rt_selector *selector,
                           const struct rt_selector_key *key);

/* `Button "Sign in" id=sign_in`. A node with no label borrows its first descendant's. */
const char *rt_node_words(struct rt_arena *arena, const struct rt_screen *screen,
                          const struct rt_node *node);

/* Up to `limit` lines on the nodes that came closest to a selector that found none, best first:
 * `Button "Sign In!" id=sign_in (similar text)`, `Switch "Wi-Fi" (fails checked)`. */
struct rt_strings rt_selector_near_misses(struct rt_arena *arena, const struct rt_screen *screen,
                                          const struct rt_selector *selector, size_t limit);
/* Why the first of `found`, a result of rt_resolve that is not empty, won. */
const char *rt_selector_reason(struct rt_arena *arena, const struct rt_selector *selector,
                               struct rt_nodes found);

#endif
