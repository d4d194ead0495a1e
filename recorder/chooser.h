/* The one selector chooser, for fingers, mice and agents. It prefers what a reviewer can read and
 * what survives change, and tries every choice with the real engine. See docs/selectors.md. */
#ifndef RT_RECORDER_CHOOSER_H
#define RT_RECORDER_CHOOSER_H

#include "screen/selector.h"

/* From best to worst. Up to RT_BY_NEIGHBOUR, every node that matches leads to the element. */
enum rt_basis {
    RT_BY_ID,
    RT_BY_LABEL,
    RT_BY_SCOPE,
    RT_BY_NEIGHBOUR,
    RT_BY_POSITION, /* position keys alone */
    RT_BY_INDEX,
    RT_BY_POINT,
};

struct rt_chosen {
    const struct rt_selector *selector; /* never NULL; it holds no `${}`, and may have a `point` */
    const struct rt_node *element;      /* what the touch reaches, or NULL */
    enum rt_basis basis;
    const char *weakness; /* why it may not last, for a comment; or NULL */
};

/* The selector whose tap reaches what a touch at `point` reaches. It lives in `arena`. */
struct rt_chosen rt_choose(struct rt_arena *arena, const struct rt_screen *screen,
                           struct rt_point point);
/* "id", "label", "scope", "neighbour", "position", "index" or "point". */
const char *rt_basis_name(enum rt_basis basis);
/* `point` as "x%,y%" of the display, if that reaches the same element; else as "x,y". */
const char *rt_point_text(struct rt_arena *arena, const struct rt_screen *screen,
                          struct rt_point point);

/* landmark.c. A selector that shows that `screen` has come and that finds nothing on `before`,
 * which may be NULL. NULL if this is still the same page, or if nothing on it is stable enough. */
const struct rt_selector *rt_choose_landmark(struct rt_arena *arena, const struct rt_screen *screen,
                                             const struct rt_screen *before);

#endif
