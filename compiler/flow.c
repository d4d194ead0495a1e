#include "compiler/flow.h"

#include <stdlib.h>

#include "base/text.h"
#include "screen/keys.h"

const struct rt_value *rt_get(const struct rt_record *record, const char *key) {
    for (size_t i = 0; i < record->count; i++)
        if (*record->items[i].field->name == *key && strcmp(record->items[i].field->name, key) == 0)
            return &record->items[i];
    return NULL;
}

static const struct rt_field *field_of(const struct rt_record *record, const char *key) {
    return record->shape ? rt_shape_field(record->shape, key) : NULL;
}

const char *rt_get_text(const struct rt_record *record, const char *key) {
    const struct rt_value *value = rt_get(record, key);
    if (value)
        return value->text;
    const struct rt_field *field = field_of(record, key);
    return field ? field->fallback : NULL;
}

int32_t rt_get_number(const struct rt_record *record, const char *key) {
    const struct rt_value *value = rt_get(record, key);
    if (value)
        return value->number;
    const struct rt_field *field = field_of(record, key);
    if (!field || !field->fallback)
        return 0;
    if (field->choices)
        return rt_choice_named(field->choices, field->fallback)->value;
    return rt_equal(field->fallback, "true") ? 1 : (int32_t)strtol(field->fallback, NULL, 10);
}

const struct rt_record *rt_get_record(const struct rt_record *record, const char *key) {
    const struct rt_value *value = rt_get(record, key);
    return value ? &value->record : NULL;
}

struct rt_strings rt_get_texts(const struct rt_record *record, const char *key) {
    const struct rt_value *value = rt_get(record, key);
    return value ? value->texts : (struct rt_strings){0};
}

struct rt_map rt_get_map(const struct rt_record *record, const char *key) {
    const struct rt_value *value = rt_get(record, key);
    return value ? value->map : (struct rt_map){0};
}

struct rt_command_list rt_get_commands(const struct rt_record *record, const char *key) {
    const struct rt_value *value = rt_get(record, key);
    return value ? value->commands : (struct rt_command_list){0};
}

struct rt_index rt_index_map(struct rt_arena *arena, struct rt_map map) {
    struct rt_index index = {0};
    for (size_t i = 0; i < map.count; i++)
        rt_index_put(arena, &index, map.items[i].name, &map.items[i]);
    return index;
}

struct rt_span rt_key_span(const struct rt_value *value) {
    return value->key ? value->key->span : value->node->span;
}

const char *rt_command_app(const struct rt_command *command, const struct rt_flow *flow) {
    const char *app = rt_get_text(&command->keys, "appId");
    app = app ? app : rt_get_text(&command->keys, "url");
    return app ? app : flow->app_id;
}

bool rt_command_is_optional(const struct rt_command *command) {
    static const char *const targets[] = {"from", "element", "visible", "notVisible"};
    if (rt_get_number(&command->keys, "optional"))
        return true;
    for (size_t i = 0; i < RT_COUNT(targets); i++) {
        const struct rt_record *selector = rt_get_record(&command->keys, targets[i]);
        if (selector)
            return rt_get_number(selector, "optional");
    }
    return false;
}

static void set_key(struct rt_arena *arena, struct rt_selector *selector,
                    const struct rt_selector_key *key, const struct rt_value *value) {
    switch (key->kind) {
    case RT_SELECTOR_STRING:
        RT_KEY_VALUE(const char *, selector, key) = value->text;
        break;
    case RT_SELECTOR_NUMBER:
        RT_KEY_VALUE(struct rt_maybe_int, selector, key) =
            (struct rt_maybe_int){true, value->number};
        break;
    case RT_SELECTOR_STATE:
        RT_KEY_VALUE(enum rt_wanted, selector, key) = value->number ? RT_WANT_TRUE : RT_WANT_FALSE;
        break;
    case RT_SELECTOR_TRAITS:
        selector->traits = (unsigned)value->number;
        break;
    case RT_SELECTOR_NESTED:
        RT_KEY_VALUE(const struct rt_selector *, selector, key) =
            rt_record_selector(arena, &value->record);
        break;
    case RT_SELECTOR_LIST:
        for (size_t i = 0; i < value->records.count; i++)
            RT_PUSH(arena, selector->contains_descendants,
                    rt_record_selector(arena, &value->records.items[i]));
        break;
    }
}

struct rt_selector *rt_record_selector(struct rt_arena *arena, const struct rt_record *record) {
    struct rt_selector *selector = RT_NEW(arena, struct rt_selector);
    for (size_t i = 0; i < record->count; i++) {
        const struct rt_selector_key *key = rt_selector_key_named(record->items[i].field->name);
        if (key)
            set_key(arena, selector, key, &record->items[i]);
    }
    selector->point = NULL;
    return selector;
}
