/* One reading of a device's screen: its windows and their accessibility trees.
 *
 * A screen is immutable, counted and in its own arena. Its nodes are one array in pre-order, window
 * after window, so a subtree is the range [index, node.end) and no walk needs recursion. */
#ifndef RT_SCREEN_SCREEN_H
#define RT_SCREEN_SCREEN_H

#include "base/buf.h"
#include "base/mask.h"

#define RT_SCREEN_MAX_NODES 100000
#define RT_SCREEN_MAX_DEPTH 1000
#define RT_SCREEN_MAX_WINDOWS 256
/* Coordinates are clamped to this distance from 0, so that their sums fit an int. */
#define RT_COORDINATE_LIMIT (1 << 28)

struct rt_point {
    int x, y;
};

/* Right and bottom are exclusive. Real dumps hold empty and upside-down rectangles. */
struct rt_rect {
    int left, top, right, bottom;
};

static inline int rt_rect_width(struct rt_rect r) {
    return r.right - r.left;
}
static inline int rt_rect_height(struct rt_rect r) {
    return r.bottom - r.top;
}
static inline bool rt_rect_is_empty(struct rt_rect r) {
    return r.right <= r.left || r.bottom <= r.top;
}
static inline int64_t rt_rect_area(struct rt_rect r) {
    return rt_rect_is_empty(r) ? 0 : (int64_t)rt_rect_width(r) * rt_rect_height(r);
}
static inline bool rt_rect_equal(struct rt_rect a, struct rt_rect b) {
    return a.left == b.left && a.top == b.top && a.right == b.right && a.bottom == b.bottom;
}
static inline bool rt_rect_contains(struct rt_rect r, struct rt_point p) {
    return p.x >= r.left && p.x < r.right && p.y >= r.top && p.y < r.bottom;
}
/* Empty if they do not meet. */
static inline struct rt_rect rt_rect_intersect(struct rt_rect a, struct rt_rect b) {
    return (struct rt_rect){RT_MAX(a.left, b.left), RT_MAX(a.top, b.top), RT_MIN(a.right, b.right),
                            RT_MIN(a.bottom, b.bottom)};
}
/* Where Maestro taps. */
static inline struct rt_point rt_rect_center(struct rt_rect r) {
    return (struct rt_point){r.left + rt_rect_width(r) / 2, r.top + rt_rect_height(r) / 2};
}

enum rt_window_type {
    RT_WINDOW_APP,
    RT_WINDOW_KEYBOARD,
    RT_WINDOW_SYSTEM,
    RT_WINDOW_OVERLAY
};

struct rt_window {
    enum rt_window_type type;
    int id;    /* Android's; 0 if unknown */
    int layer; /* a greater one is in front; between equals, the later window */
    bool focused, active;
    bool opening;                /* it may not take touches yet */
    struct rt_rect bounds;       /* where it takes touches; if empty, the builder uses its root's */
    const char *package, *title; /* never NULL; if empty, the builder uses its root's package */
    int first, end;              /* set by the builder: its nodes are [first, end) */
};

enum rt_node_flag {
    RT_NODE_VISIBLE = 1 << 0, /* isVisibleToUser: set it where the source does not say */
    RT_NODE_ENABLED = 1 << 1,
    RT_NODE_CLICKABLE = 1 << 2,
    RT_NODE_LONG_CLICKABLE = 1 << 3,
    RT_NODE_CHECKABLE = 1 << 4,
    RT_NODE_CHECKED = 1 << 5,
    RT_NODE_FOCUSABLE = 1 << 6,
    RT_NODE_FOCUSED = 1 << 7,
    RT_NODE_SELECTED = 1 << 8,
    RT_NODE_SCROLLABLE = 1 << 9,
    RT_NODE_PASSWORD = 1 << 10,
    RT_NODE_EDITABLE = 1 << 11,
    RT_NODE_IMPORTANT = 1 << 12,    /* for accessibility */
    RT_NODE_SHOWING_HINT = 1 << 13, /* the field is empty, and its text is its hint */
    RT_NODE_SCROLLS_FORWARD = 1 << 14,
    RT_NODE_SCROLLS_BACKWARD = 1 << 15,
    RT_NODE_HAS_RANGE = 1 << 16, /* a slider, or a progress bar that knows how far it is */
    RT_NODE_TOAST = 1 << 17,     /* stands for a toast: it has empty bounds, and is still listed */
    RT_NODE_OCR = 1 << 24,       /* read from the pixels: see screen/ocr.h */
};

struct rt_node {
    /* UTF-8, never NULL in a screen. */
    const char *text, *description, *hint, *id, *class_name, *package, *error;
    struct rt_rect bounds;
    uint32_t flags;
    int depth;                          /* 0 for a window's root */
    int drawing_order;                  /* among siblings, greater is in front; 0 if unknown */
    int selection_start, selection_end; /* in UTF-16 units; -1 if there is no cursor */
    int max_length;                     /* of a field's text; 0 if it has no limit */
    /* The same for the same view from read to read, and never for another view or window; 0 where
     * the source cannot tell. */
    uint64_t identity;

    /* Set by the builder. */
    int parent; /* an index; -1 for a root */
    int end;    /* the index after its last descendant */
    int window; /* an index */
    /* In the tree as Maestro sees it, and so open to selectors: visible (or in a WebView), and a
     * tenth or more on the display or the parent of a listed node. */
    bool listed;
    uint64_t hash; /* of the strings and flags; not of bounds, identity, cursor or children */
};

struct rt_screen {
    const char *source; /* "helper", "stock", "tape", "file" */
    int width, height;  /* of the display, as it is turned now */
    int rotation;       /* quarter turns, 0 to 3 */
    const struct rt_window *windows;
    int window_count;
    const struct rt_node *nodes;
    int node_count;
    uint64_t hash; /* of all that rt_screen_equal compares */

    struct rt_arena arena;
    int references;
};

/* Nodes of one screen, which they do not outlive. */
struct rt_nodes {
    const struct rt_node **items;
    size_t count, capacity;
};

/* Both take NULL. A new screen has one reference. */
struct rt_screen *rt_screen_retain(struct rt_screen *screen);
void rt_screen_release(struct rt_screen *screen);

/* Whether size, rotation, windows, tree shape, node content and bounds are all the same. Source,
 * identities, cursors and `opening` do not count. Takes constant time. */
bool rt_screen_equal(const struct rt_screen *a, const struct rt_screen *b);

static inline bool rt_node_is(const struct rt_node *node, uint32_t any_of_flags) {
    return (node->flags & any_of_flags) != 0;
}
static inline int rt_node_index(const struct rt_screen *screen, const struct rt_node *node) {
    return (int)(node - screen->nodes);
}
static inline const struct rt_node *rt_node_parent(const struct rt_screen *screen,
                                                   const struct rt_node *node) {
    return node->parent < 0 ? NULL : &screen->nodes[node->parent];
}
/* Whether `inner` is `outer` or one of its descendants. */
static inline bool rt_node_holds(const struct rt_screen *screen, const struct rt_node *outer,
                                 const struct rt_node *inner) {
    return inner >= outer && rt_node_index(screen, inner) < outer->end;
}
static inline struct rt_rect rt_screen_bounds(const struct rt_screen *screen) {
    return (struct rt_rect){0, 0, screen->width, screen->height};
}

/* As strcmp: by top edge, then by left edge, then in the tree's order. */
int rt_node_order(const struct rt_node *a, const struct rt_node *b);

/* Its text, else its description, else its hint; "" if it has none. */
const char *rt_node_label(const struct rt_node *node);
/* Its id after the last `/`, and its class after the last `.`. */
const char *rt_node_short_id(const struct rt_node *node);
const char *rt_node_short_class(const struct rt_node *node);

/* Each of these three gives NULL if there is none. */
const struct rt_window *rt_screen_keyboard(const struct rt_screen *screen);
/* The focused app window, else the foremost one. */
const struct rt_window *rt_screen_front(const struct rt_screen *screen);
/* The editable node that has the input focus. */
const struct rt_node *rt_screen_focused_field(const struct rt_screen *screen);

/* Builds a screen: begin, then each window followed by its nodes in pre-order, then finish or
 * abandon. Strings are copied, and NULL is "". Nodes before any window go into an app window. */
struct rt_screen_builder {
    struct rt_screen *screen;
    struct rt_buf windows, nodes;
    int last_depth;
    const char *fault;
};

/* A width or height of 0 means the roots' furthest edges. */
void rt_screen_begin(struct rt_screen_builder *builder, const char *source, int width, int height,
                     int rotation);
void rt_screen_add_window(struct rt_screen_builder *builder, const struct rt_window *window);
/* `node->depth` places it: it is at most one more than that of the node before. */
void rt_screen_add_node(struct rt_screen_builder *builder, const struct rt_node *node);
/* Ends the builder. NULL, with RT_BAD_FILE, if a depth was wrong or a limit above was passed. */
struct rt_screen *rt_screen_finish(struct rt_screen_builder *builder, struct rt_error *err);
void rt_screen_abandon(struct rt_screen_builder *builder);

/* A compact form of all but the source. Equal screens with equal identities give equal bytes. */
void rt_screen_pack(const struct rt_screen *screen, struct rt_buf *out);
/* The bytes are not trusted: NULL, with RT_BAD_FILE, if they are damaged. */
struct rt_screen *rt_screen_unpack(struct rt_reader *in, const char *source, struct rt_error *err);

/* A new reference to `screen` with secrets masked, the text of password fields turned into dots,
 * and the keyboard's keys and suggestions left out while a password field has the focus. It is
 * `screen` itself if that changes nothing. `mask` may be NULL. */
struct rt_screen *rt_screen_masked(struct rt_screen *screen, const struct rt_mask *mask);
/* The reverse, for playing a tape: the secrets of `mask` are put back for their `${NAME}`. */
struct rt_screen *rt_screen_unmasked(struct rt_screen *screen, const struct rt_mask *mask);
/* The same for one text: `text` itself, or a copy in `arena`. */
const char *rt_unmasked(const struct rt_mask *mask, struct rt_arena *arena, const char *text);

#endif
