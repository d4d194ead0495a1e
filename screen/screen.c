#include "screen/screen.h"

#include <stdlib.h>

#include "base/text.h"

struct rt_screen *rt_screen_retain(struct rt_screen *screen) {
    if (screen)
        screen->references++;
    return screen;
}

void rt_screen_release(struct rt_screen *screen) {
    if (!screen || --screen->references > 0)
        return;
    free((void *)screen->windows);
    free((void *)screen->nodes);
    rt_arena_destroy(&screen->arena);
    free(screen);
}

bool rt_screen_equal(const struct rt_screen *a, const struct rt_screen *b) {
    return a->hash == b->hash && a->node_count == b->node_count;
}

int rt_node_order(const struct rt_node *a, const struct rt_node *b) {
    if (a->bounds.top != b->bounds.top)
        return a->bounds.top - b->bounds.top;
    return a->bounds.left != b->bounds.left ? a->bounds.left - b->bounds.left : (int)(a - b);
}

const char *rt_node_label(const struct rt_node *node) {
    if (*node->text)
        return node->text;
    return *node->description ? node->description : node->hint;
}

static const char *after_last(const char *text, char separator) {
    const char *last = strrchr(text, separator);
    return last ? last + 1 : text;
}

const char *rt_node_short_id(const struct rt_node *node) {
    return after_last(node->id, '/');
}

const char *rt_node_short_class(const struct rt_node *node) {
    return after_last(node->class_name, '.');
}

const struct rt_window *rt_screen_keyboard(const struct rt_screen *screen) {
    for (int i = 0; i < screen->window_count; i++)
        if (screen->windows[i].type == RT_WINDOW_KEYBOARD)
            return &screen->windows[i];
    return NULL;
}

const struct rt_window *rt_screen_front(const struct rt_screen *screen) {
    const struct rt_window *front = NULL;
    for (int i = 0; i < screen->window_count; i++) {
        const struct rt_window *window = &screen->windows[i];
        if (window->type != RT_WINDOW_APP)
            continue;
        if (window->focused)
            return window;
        if (!front || window->layer >= front->layer)
            front = window;
    }
    return front;
}

const struct rt_node *rt_screen_focused_field(const struct rt_screen *screen) {
    const struct rt_node *field = NULL;
    for (int i = 0; i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        if (!rt_node_is(node, RT_NODE_FOCUSED) || !rt_node_is(node, RT_NODE_EDITABLE))
            continue;
        /* A field behind a dialog keeps its flag, but keys go to the focused window. */
        if (screen->windows[node->window].focused)
            return node;
        if (!field)
            field = node;
    }
    return field;
}
