#include "agent/model/schema.h"

#include "base/json.h"
#include "base/text.h"

#define IS_AMONG(key, keys) rt_is_among(key, keys, RT_COUNT(keys))

/* The keywords that hold further schemas. */
static const char *const maps[] = {"properties", "$defs"};
static const char *const lists[] = {"anyOf", "oneOf", "allOf"};

static bool is_object_schema(const json_t *schema) {
    return json_object_get(schema, "properties") ||
           rt_equal(rt_json_member(schema, "type"), "object");
}

bool rt_schema_is_strict(const json_t *schema) {
    bool strict = !is_object_schema(schema) ||
                  (json_is_false(json_object_get(schema, "additionalProperties")) &&
                   json_array_size(json_object_get(schema, "required")) ==
                       json_object_size(json_object_get(schema, "properties")));
    const char *key, *name;
    json_t *value, *inner;
    json_object_foreach ((json_t *)schema, key, value) {
        if (rt_equal(key, "items"))
            strict = strict && rt_schema_is_strict(value);
        for (size_t i = 0; IS_AMONG(key, lists) && i < json_array_size(value); i++)
            strict = strict && rt_schema_is_strict(json_array_get(value, i));
        json_object_foreach (IS_AMONG(key, maps) ? value : NULL, name, inner)
            strict = strict && rt_schema_is_strict(inner);
    }
    return strict;
}

/* NULL if the keyword cannot stay. */
static json_t *narrowed_value(const char *key, json_t *value) {
    static const char *const kept[] = {"type",  "enum",        "const", "required",
                                       "title", "description", "$ref"};
    if (rt_equal(key, "items"))
        return rt_schema_narrowed(value);
    if (IS_AMONG(key, lists)) {
        json_t *list = json_array();
        for (size_t i = 0; i < json_array_size(value); i++)
            json_array_append_new(list, rt_schema_narrowed(json_array_get(value, i)));
        return list;
    }
    if (IS_AMONG(key, maps)) {
        json_t *map = json_object(), *inner;
        const char *name;
        json_object_foreach (value, name, inner)
            json_object_set_new(map, name, rt_schema_narrowed(inner));
        return map;
    }
    bool stays =
        IS_AMONG(key, kept) || (rt_equal(key, "minItems") && json_integer_value(value) <= 1);
    return stays ? json_deep_copy(value) : NULL;
}

static void put_keyword(struct rt_buf *out, const char *key, const json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    rt_buf_printf(out, "%s%s: %s", out->size ? ", " : "", key,
                  json_is_string(value) ? json_string_value(value) : text);
    free(text);
}

json_t *rt_schema_narrowed(const json_t *schema) {
    json_t *copy = json_object(), *value;
    struct rt_buf moved = {0};
    const char *key;
    json_object_foreach ((json_t *)schema, key, value) {
        json_t *narrowed = narrowed_value(key, value);
        if (narrowed)
            json_object_set_new(copy, rt_equal(key, "oneOf") ? "anyOf" : key, narrowed);
        else if (!rt_equal(key, "additionalProperties"))
            put_keyword(&moved, key, value);
    }
    if (json_object_get(copy, "enum") || json_object_get(copy, "const"))
        json_object_del(copy, "type");
    if (is_object_schema(schema))
        json_object_set_new(copy, "additionalProperties", json_false());
    const char *said = rt_json_member(schema, "description");
    if (moved.size)
        json_object_set_new(
            copy, "description",
            json_sprintf("%s%s{%s}", said ? said : "", said ? "\n\n" : "", rt_buf_text(&moved)));
    rt_buf_free(&moved);
    return copy;
}
