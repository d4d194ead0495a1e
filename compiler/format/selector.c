#include "compiler/format/selector.h"

#include "base/text.h"
#include "compiler/table.h"
#include "screen/describe.h"

const char *rt_selector_block(struct rt_arena *arena, const struct rt_selector *selector,
                              int indent) {
    const char *line = rt_selector_yaml(arena, selector);
    if (*line == '"' || rt_equal(line, "{}"))
        return rt_arena_printf(arena, " %s", line);
    struct rt_buf out = {0};
    RT_FOR_FIELDS(field, &rt_selector_shape) {
        const struct rt_selector_key *key = rt_selector_key_named(field->name);
        if (!key || !rt_selector_has(selector, key))
            continue;
        rt_buf_printf(&out, "\n%*s%s:", indent, "", key->name);
        if (key->kind == RT_SELECTOR_NESTED) {
            const struct rt_selector *inner =
                RT_KEY_VALUE(const struct rt_selector *, selector, key);
            rt_buf_puts(&out, rt_selector_block(arena, inner, indent + 2));
        } else {
            rt_buf_putc(&out, ' ');
            rt_put_selector_value(&out, selector, key);
        }
    }
    return rt_buf_finish(&out, arena);
}
