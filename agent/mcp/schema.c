#include "agent/mcp/schema.h"

#include <limits.h>
#include <math.h>

#include "base/text.h"

static bool is_offered(const struct rt_flag *flag) {
    return flag->help && !flag->cli_only;
}

static const char *type_of(const struct rt_flag *flag) {
    static const char *const types[] = {
        [RT_FLAG_TEXT] = "string", [RT_FLAG_INT] = "integer", [RT_FLAG_NUMBER] = "number"};
    return flag->value ? types[flag->type] : "boolean";
}

static json_t *bound(double value) {
    return value == floor(value) && fabs(value) <= INT_MAX ? json_integer((json_int_t)value)
                                                           : json_real(value);
}

static bool is_described(const struct rt_flag *flag, enum rt_mcp_detail detail) {
    static const char *const shared[] = {"device", "brief", "diff", "no-ui", "ocr"};
    if (rt_is_among(flag->name, shared, RT_COUNT(shared)))
        return detail == RT_DESCRIBE_ALL;
    bool is_free_text = flag->value && flag->type == RT_FLAG_TEXT && !flag->choices;
    return detail <= (is_free_text ? RT_DESCRIBE_TEXTS : RT_DESCRIBE_OWN);
}

static json_t *parameter_schema(const struct rt_flag *flag, enum rt_mcp_detail detail) {
    json_t *schema = json_pack("{ss}", "type", type_of(flag));
    if (flag->type != RT_FLAG_TEXT)
        json_object_update_new(schema, json_pack("{so so}", "minimum", bound(flag->least),
                                                 "maximum", bound(flag->most)));
    if (flag->choices)
        json_object_set_new(schema, "enum", json_array());
    for (const char *const *choice = flag->choices; choice && *choice; choice++)
        json_array_append_new(json_object_get(schema, "enum"), json_string(*choice));
    if (flag->repeats)
        schema = json_pack("{ss so}", "type", "array", "items", schema);
    if (is_described(flag, detail))
        json_object_set_new(schema, "description", json_string(flag->help));
    return schema;
}

/* The rule for the group that `first` opens; NULL if it opens none, or is alone in it. */
static json_t *group_rule(const struct rt_cli_command *verb, const struct rt_flag *first) {
    json_t *each = json_array();
    for (const struct rt_flag *flag = verb->flags; first->group && flag->name; flag++) {
        if (flag->group != first->group || !is_offered(flag))
            continue;
        if (flag < first)
            break;
        json_array_append_new(each, json_pack("{s[s]}", "required", flag->name));
    }
    if (json_array_size(each) < (first->required ? 1U : 2U)) {
        json_decref(each);
        return NULL;
    }
    if (!first->required)
        json_array_append_new(each, json_pack("{s{so}}", "not", "anyOf", json_copy(each)));
    return json_pack("{so}", "oneOf", each);
}

json_t *rt_mcp_schema(const struct rt_cli_command *verb, enum rt_mcp_detail detail) {
    json_t *properties = json_object(), *required = json_array(), *rules = json_array();
    for (const struct rt_flag *flag = verb->flags; flag && flag->name; flag++) {
        if (!is_offered(flag))
            continue;
        json_object_set_new(properties, flag->name, parameter_schema(flag, detail));
        if (flag->required && !flag->group)
            json_array_append_new(required, json_string(flag->name));
        json_t *rule = group_rule(verb, flag);
        if (rule)
            json_array_append_new(rules, rule);
    }
    json_t *schema = json_pack("{ss so sO*}", "type", "object", "properties", properties,
                               "required", json_array_size(required) ? required : NULL);
    /* Model APIs refuse a tool whose schema has oneOf or allOf at its top, so they go under a
     * condition that always holds. */
    if (json_array_size(rules) == 1)
        json_object_update_new(schema,
                               json_pack("{s{} sO}", "if", "then", json_array_get(rules, 0)));
    else if (json_array_size(rules) > 1)
        json_object_update_new(schema, json_pack("{s{} s{sO}}", "if", "then", "allOf", rules));
    json_decref(required);
    json_decref(rules);
    return schema;
}

const struct rt_flag *rt_mcp_parameter(const struct rt_cli_command *verb, const char *name) {
    for (const struct rt_flag *flag = verb->flags; flag && flag->name; flag++)
        if (is_offered(flag) && rt_equal(flag->name, name))
            return flag;
    return NULL;
}

static bool unknown_parameter(const struct rt_cli_command *verb, const char *name,
                              struct rt_arena *arena, struct rt_error *err) {
    struct rt_strings all = {0};
    for (const struct rt_flag *flag = verb->flags; flag && flag->name; flag++)
        if (is_offered(flag))
            RT_PUSH(arena, all, flag->name);
    rt_fail(err, RT_USAGE, "`%s` has no parameter `%.100s`", verb->name, name);
    return rt_hint(err, "it takes %s", all.count ? rt_joined(arena, all, ", ") : "none");
}

/* The value as a command line would have it, or NULL if it is of the wrong type. A whole number
 * passes for a text, since models write the row to tap either way. */
static const char *spelled(const struct rt_flag *flag, const json_t *value,
                           struct rt_arena *arena) {
    if (json_is_true(value))
        return !flag->value || *flag->value == '[' ? "" : NULL;
    if (!flag->value)
        return NULL;
    if (json_is_integer(value))
        return rt_arena_printf(arena, "%lld", (long long)json_integer_value(value));
    if (json_is_real(value) && flag->type != RT_FLAG_TEXT)
        return rt_arena_printf(arena, "%.15g", json_real_value(value));
    return json_is_string(value) ? rt_arena_strdup(arena, json_string_value(value)) : NULL;
}

static bool take_value(const struct rt_flag *flag, const json_t *value, struct rt_args *args,
                       struct rt_error *err) {
    const char *text = spelled(flag, value, args->arena);
    if (!text) {
        rt_fail(err, RT_USAGE, "`%s` has the wrong type", flag->name);
        return rt_hint(err, "its type is %s%s", flag->repeats ? "array of " : "", type_of(flag));
    }
    if (json_is_string(value) && json_string_length(value) != strlen(text))
        return rt_fail(err, RT_USAGE, "`%s` holds a NUL character", flag->name) ||
               rt_hint(err, "leave \\u0000 out");
    RT_PUSH(args->arena, args->flags, (struct rt_pair){flag->name, text});
    if (flag->is_word)
        RT_PUSH(args->arena, args->words, text);
    return true;
}

bool rt_mcp_arguments(const struct rt_cli_command *verb, json_t *object, struct rt_args *args,
                      struct rt_error *err) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!rt_mcp_parameter(verb, json_object_iter_key(at)))
            return unknown_parameter(verb, json_object_iter_key(at), args->arena, err);
    for (const struct rt_flag *flag = verb->flags; flag && flag->name; flag++) {
        const json_t *value = json_object_get(object, flag->name);
        if (!value || json_is_null(value) || (json_is_false(value) && !flag->value))
            continue;
        bool is_list = flag->repeats && json_is_array(value);
        for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++)
            if (!take_value(flag, is_list ? json_array_get(value, i) : value, args, err))
                return false;
    }
    return true;
}
