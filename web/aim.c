#include "web/aim.h"

#include "base/text.h"
#include "screen/json.h"
#include "screen/pattern.h"
#include "screen/touch.h"
#include "screen/view.h"

#define MOST_ROWS 300

bool rt_aim_is_allowed(const struct rt_screen *screen, struct rt_point point,
                       struct rt_error *err) {
    if (!rt_rect_contains(rt_screen_bounds(screen), point))
        return rt_fail(err, RT_USAGE, "%d,%d is outside the display", point.x, point.y);
    const struct rt_window *window = rt_window_at(screen, point);
    if (!window || window->type != RT_WINDOW_KEYBOARD)
        return true;
    rt_fail(err, RT_USAGE, "touches on the phone's keyboard are not recorded");
    return rt_hint(err, "type on your own keyboard");
}

/* The last in the tree is the deepest, and as a rule the foremost. */
static const struct rt_node *text_at(const struct rt_screen *screen, struct rt_point point) {
    const struct rt_window *window = rt_window_at(screen, point);
    for (int i = window ? window->end : 0; window && i-- > window->first;) {
        const struct rt_node *node = &screen->nodes[i];
        if (node->listed && *node->text && rt_rect_contains(node->bounds, point) &&
            !rt_touch_cover(screen, node, point))
            return node;
    }
    return NULL;
}

const struct rt_selector *rt_aim_assertion(struct rt_arena *arena, const struct rt_mirror *mirror,
                                           const struct rt_screen *screen, struct rt_point point,
                                           bool by_text) {
    const struct rt_node *node = by_text ? text_at(screen, point) : NULL;
    struct rt_selector *selector = RT_NEW(arena, struct rt_selector);
    if (node && !rt_mirror_covers(mirror, node)) {
        selector->text = rt_pattern_escape(arena, node->text);
        if (rt_select(screen, selector, arena).count > 0)
            return selector;
    }
    *selector = *rt_choose(arena, screen, point).selector;
    selector->point = NULL;
    return rt_selector_names_element(selector) ? selector : NULL;
}

json_t *rt_aim_rows(struct rt_arena *arena, const struct rt_screen *screen) {
    struct rt_view view = rt_view_of(arena, screen);
    json_t *rows = json_array();
    for (size_t i = 0; i < RT_MIN(view.count, MOST_ROWS); i++) {
        const struct rt_row *row = &view.items[i];
        struct rt_point at;
        if (!rt_touch_open_point(screen, row->node, &at) || !rt_aim_is_allowed(screen, at, NULL))
            continue;
        const char *label = row->labelled.count ? rt_view_label(arena, row->labelled.items[0]) : "";
        json_array_append_new(rows, json_pack("{si si so so}", "x", at.x, "y", at.y, "bounds",
                                              rt_rect_json(row->node->bounds), "label",
                                              rt_json_text(label)));
    }
    return rows;
}
