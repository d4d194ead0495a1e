/* Selectors as data: copying, packing, and their `point`. */
#include "screen/selector.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"
#include "screen/keys.h"

#define AT(member) offsetof(struct rt_selector, member)

const struct rt_selector_key rt_selector_keys[] = {
    {"text", "with text", RT_SELECTOR_STRING, AT(text)},
    {"id", "with id", RT_SELECTOR_STRING, AT(id)},
    {"css", "with CSS", RT_SELECTOR_STRING, AT(css)},
    {"ocr", "that reads", RT_SELECTOR_STRING, AT(ocr)},
    {"width", "of width", RT_SELECTOR_NUMBER, AT(width)},
    {"height", "of height", RT_SELECTOR_NUMBER, AT(height)},
    {"tolerance", "give or take", RT_SELECTOR_NUMBER, AT(tolerance)},
    {"enabled", "enabled", RT_SELECTOR_STATE, AT(enabled)},
    {"selected", "selected", RT_SELECTOR_STATE, AT(selected)},
    {"checked", "checked", RT_SELECTOR_STATE, AT(checked)},
    {"focused", "focused", RT_SELECTOR_STATE, AT(focused)},
    {"traits", "with traits", RT_SELECTOR_TRAITS, AT(traits)},
    {"below", "below", RT_SELECTOR_NESTED, AT(below)},
    {"above", "above", RT_SELECTOR_NESTED, AT(above)},
    {"leftOf", "left of", RT_SELECTOR_NESTED, AT(left_of)},
    {"rightOf", "right of", RT_SELECTOR_NESTED, AT(right_of)},
    {"containsChild", "with the child", RT_SELECTOR_NESTED, AT(contains_child)},
    {"containsDescendants", "containing", RT_SELECTOR_LIST, AT(contains_descendants)},
    {"childOf", "inside", RT_SELECTOR_NESTED, AT(child_of)},
    {"index", "at index", RT_SELECTOR_STRING, AT(index)},
    {"point", "at point", RT_SELECTOR_STRING, AT(point)},
    {"like", "named like", RT_SELECTOR_STRING, AT(like)},
};
const size_t rt_selector_key_count = RT_COUNT(rt_selector_keys);

#define KEYS_END (rt_selector_keys + RT_COUNT(rt_selector_keys))

const struct rt_selector_key *rt_selector_key_named(const char *name) {
    for (const struct rt_selector_key *key = rt_selector_keys; key < KEYS_END; key++)
        if (*key->name == *name && rt_equal(key->name, name))
            return key;
    return NULL;
}

bool rt_selector_has(const struct rt_selector *selector, const struct rt_selector_key *key) {
    switch (key->kind) {
    case RT_SELECTOR_STRING:
        return RT_KEY_VALUE(const char *, selector, key) != NULL;
    case RT_SELECTOR_NUMBER:
        return RT_KEY_VALUE(struct rt_maybe_int, selector, key).given;
    case RT_SELECTOR_STATE:
        return RT_KEY_VALUE(enum rt_wanted, selector, key) != RT_WANT_ANY;
    case RT_SELECTOR_TRAITS:
        return selector->traits != 0;
    case RT_SELECTOR_NESTED:
        return RT_KEY_VALUE(const struct rt_selector *, selector, key) != NULL;
    case RT_SELECTOR_LIST:
        return selector->contains_descendants.count > 0;
    }
    return false;
}

void rt_selector_drop(struct rt_selector *selector, const struct rt_selector_key *key) {
    static const size_t sizes[] = {
        [RT_SELECTOR_STRING] = sizeof selector->text,
        [RT_SELECTOR_NUMBER] = sizeof selector->width,
        [RT_SELECTOR_STATE] = sizeof selector->enabled,
        [RT_SELECTOR_TRAITS] = sizeof selector->traits,
        [RT_SELECTOR_NESTED] = sizeof(void *),
        [RT_SELECTOR_LIST] = sizeof selector->contains_descendants,
    };
    memset((char *)selector + key->offset, 0, sizes[key->kind]);
}

bool rt_selector_names_element(const struct rt_selector *selector) {
    for (const struct rt_selector_key *key = rt_selector_keys; key < KEYS_END; key++) {
        if (key->offset != AT(point) && rt_selector_has(selector, key))
            return true;
    }
    return false;
}

struct rt_selector *rt_selector_map(struct rt_arena *arena, const struct rt_selector *selector,
                                    rt_string_map *map, void *context) {
    struct rt_selector *copy = RT_NEW(arena, struct rt_selector);
    *copy = *selector;
    for (const struct rt_selector_key *key = rt_selector_keys; key < KEYS_END; key++) {
        if (!rt_selector_has(selector, key))
            continue;
        if (key->kind == RT_SELECTOR_STRING) {
            const char **text = &RT_KEY_VALUE(const char *, copy, key);
            *text = rt_arena_strdup(arena, map ? map(context, *text) : *text);
        } else if (key->kind == RT_SELECTOR_NESTED) {
            const struct rt_selector **inner = &RT_KEY_VALUE(const struct rt_selector *, copy, key);
            *inner = rt_selector_map(arena, *inner, map, context);
        }
        if (!rt_selector_has(copy, key))
            return NULL;
    }
    memset(&copy->contains_descendants, 0, sizeof copy->contains_descendants);
    for (size_t i = 0; i < selector->contains_descendants.count; i++) {
        const struct rt_selector *inner =
            rt_selector_map(arena, selector->contains_descendants.items[i], map, context);
        if (!inner)
            return NULL;
        RT_PUSH(arena, copy->contains_descendants, inner);
    }
    return copy;
}

static void pack_value(const struct rt_selector *selector, const struct rt_selector_key *key,
                       struct rt_buf *out) {
    switch (key->kind) {
    case RT_SELECTOR_STRING:
        rt_buf_string(out, RT_KEY_VALUE(const char *, selector, key));
        break;
    case RT_SELECTOR_NUMBER:
        rt_buf_signed(out, RT_KEY_VALUE(struct rt_maybe_int, selector, key).value);
        break;
    case RT_SELECTOR_STATE:
        rt_buf_varint(out, RT_KEY_VALUE(enum rt_wanted, selector, key) == RT_WANT_TRUE);
        break;
    case RT_SELECTOR_TRAITS:
        rt_buf_varint(out, selector->traits);
        break;
    case RT_SELECTOR_NESTED:
        rt_selector_pack(RT_KEY_VALUE(const struct rt_selector *, selector, key), out);
        break;
    case RT_SELECTOR_LIST:
        rt_buf_varint(out, selector->contains_descendants.count);
        for (size_t i = 0; i < selector->contains_descendants.count; i++)
            rt_selector_pack(selector->contains_descendants.items[i], out);
        break;
    }
}

/* A bit for each key that is there, then their values. */
void rt_selector_pack(const struct rt_selector *selector, struct rt_buf *out) {
    uint64_t present = 0;
    for (const struct rt_selector_key *key = rt_selector_keys; key < KEYS_END; key++) {
        present |= (uint64_t)rt_selector_has(selector, key) << (key - rt_selector_keys);
    }
    rt_buf_varint(out, present);
    for (const struct rt_selector_key *key = rt_selector_keys; key < KEYS_END; key++) {
        if (rt_selector_has(selector, key))
            pack_value(selector, key, out);
    }
}

struct unpacking {
    struct rt_reader *in;
    struct rt_arena *arena;
    int depth, parts;
};

static struct rt_selector *unpack(struct unpacking *from);

static void unpack_value(struct unpacking *from, struct rt_selector *selector,
                         const struct rt_selector_key *key) {
    struct rt_reader *in = from->in;
    switch (key->kind) {
    case RT_SELECTOR_STRING:
        RT_KEY_VALUE(const char *, selector, key) = rt_read_string(in, from->arena);
        break;
    case RT_SELECTOR_NUMBER: {
        int64_t value = rt_read_signed(in);
        RT_KEY_VALUE(struct rt_maybe_int, selector, key) =
            (struct rt_maybe_int){value >= INT_MIN && value <= INT_MAX, (int)value};
        break;
    }
    case RT_SELECTOR_STATE:
        RT_KEY_VALUE(enum rt_wanted, selector, key) =
            rt_read_varint(in) ? RT_WANT_TRUE : RT_WANT_FALSE;
        break;
    case RT_SELECTOR_TRAITS:
        selector->traits = (unsigned)rt_read_varint(in);
        break;
    case RT_SELECTOR_NESTED:
        RT_KEY_VALUE(const struct rt_selector *, selector, key) = unpack(from);
        break;
    case RT_SELECTOR_LIST:
        for (size_t left = rt_read_count(in); left > 0 && !in->failed; left--)
            RT_PUSH(from->arena, selector->contains_descendants, unpack(from));
        break;
    }
    if (!rt_selector_has(selector, key))
        in->failed = true;
}

static struct rt_selector *unpack(struct unpacking *from) {
    uint64_t present = rt_read_varint(from->in);
    if (present >> rt_selector_key_count || from->depth > RT_SELECTOR_MAX_DEPTH ||
        from->parts++ > RT_SELECTOR_MAX_PARTS)
        from->in->failed = true;
    struct rt_selector *selector = RT_NEW(from->arena, struct rt_selector);
    from->depth++;
    for (const struct rt_selector_key *key = rt_selector_keys; key < KEYS_END; key++) {
        if (!from->in->failed && (present >> (key - rt_selector_keys) & 1))
            unpack_value(from, selector, key);
    }
    from->depth--;
    return from->in->failed ? NULL : selector;
}

struct rt_selector *rt_selector_unpack(struct rt_reader *in, struct rt_arena *arena) {
    return unpack(&(struct unpacking){.in = in, .arena = arena});
}

/* Reads one coordinate and its `%`, up to the character `end`. */
static bool read_coordinate(const char **at, char end, int *value) {
    char *after;
    long long number = strtoll(*at, &after, 10);
    if (after == *at || number < INT_MIN || number > INT_MAX)
        return false;
    while (*after == '%' || isspace((unsigned char)*after))
        after++;
    *value = (int)number;
    *at = after + 1;
    return *after == end;
}

bool rt_point_resolve(const char *point, const struct rt_screen *screen,
                      const struct rt_node *element, struct rt_point *out, struct rt_error *err) {
    const char *at = point;
    int x, y;
    if (!read_coordinate(&at, ',', &x) || !read_coordinate(&at, '\0', &y)) {
        rt_fail(err, RT_FAILED, "the point \"%s\" is not two whole numbers", point);
        return rt_hint(err, "write it as \"540,1200\" or \"50%%,80%%\"");
    }
    struct rt_rect area = element ? element->bounds : rt_screen_bounds(screen);
    int width = rt_rect_width(area), height = rt_rect_height(area);
    if (strchr(point, '%')) {
        if (x < 0 || x > 100 || y < 0 || y > 100)
            return rt_fail(err, RT_NOT_FOUND, "the point \"%s\" is outside 0%% to 100%%", point);
        x = (int)((int64_t)width * x / 100);
        y = (int)((int64_t)height * y / 100);
    } else if (element && (x < 0 || x >= width || y < 0 || y >= height)) {
        return rt_fail(err, RT_NOT_FOUND, "the point \"%s\" is outside the element, which is %dx%d",
                       point, width, height);
    }
    *out = (struct rt_point){area.left + x, area.top + y};
    return true;
}
