/* Parts of a screen as JSON. */
#ifndef RT_SCREEN_JSON_H
#define RT_SCREEN_JSON_H

#include "base/json.h"
#include "screen/screen.h"

static inline json_t *rt_rect_json(struct rt_rect rect) {
    return json_pack("[iiii]", rect.left, rect.top, rect.right, rect.bottom);
}

#endif
