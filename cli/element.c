#include "cli/element.h"

#include "base/text.h"
#include "screen/describe.h"
#include "screen/json.h"

json_t *rt_cli_element_json(const struct rt_node *node, struct rt_point point) {
    json_t *json = json_pack("{sn s[ii]}", "bounds", "point", point.x, point.y);
    if (!node)
        return json;
    json_object_update_new(
        json, json_pack("{so so so so so so sb}", "bounds", rt_rect_json(node->bounds), "text",
                        rt_json_text(node->text), "description", rt_json_text(node->description),
                        "hint", rt_json_text(node->hint), "id", rt_json_text(node->id), "class",
                        rt_json_text(node->class_name), "clickable",
                        rt_node_is(node, RT_NODE_CLICKABLE)));
    return json;
}

void rt_cli_put_element(struct rt_buf *out, struct rt_arena *arena, const struct rt_screen *screen,
                        const struct rt_node *node) {
    rt_buf_printf(out, "%s [%d,%d][%d,%d]", rt_node_words(arena, screen, node), node->bounds.left,
                  node->bounds.top, node->bounds.right, node->bounds.bottom);
}
