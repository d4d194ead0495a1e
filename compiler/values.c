/* One value of each type in the table, read with Maestro's coercions. */
#include <math.h>
#include <strings.h>

#include "base/index.h"
#include "base/template.h"
#include "base/text.h"
#include "compiler/parser.h"
#include "compiler/syntax.h"
#include "screen/selector.h"

enum {
    MOST_NAMES_LISTED = 12
};

const char *rt_join_names(struct rt_arena *arena, struct rt_strings names) {
    struct rt_buf out = {0};
    size_t shown = RT_MIN(names.count, MOST_NAMES_LISTED);
    for (size_t i = 0; i < shown; i++)
        rt_buf_printf(&out, "%s`%s`",
                      !i                     ? ""
                      : i + 1 == names.count ? " or "
                                             : ", ",
                      names.items[i]);
    rt_buf_puts(&out, shown < names.count ? " and more" : "");
    return rt_buf_finish(&out, arena);
}

static bool is_present_scalar(const struct rt_yaml *node) {
    return rt_yaml_is_scalar(node) && node->kind != RT_YAML_NULL;
}

bool rt_report_mismatch(struct rt_input *input, const char *name, const char *expected,
                        const struct rt_yaml *node) {
    bool has_text = is_present_scalar(node);
    const char *found =
        has_text ? rt_arena_printf(input->arena, "`%s`", rt_brief(input->arena, node->text))
                 : rt_yaml_kind_name(node);
    rt_report(input, RT_PROBLEM_BAD_VALUE, node->span, "`%s` takes %s, not %s", name, expected,
              found);
    if (has_text && rt_starts_with_smart_quote(node->text))
        rt_advise(input, "smart quotes are part of the value; use a straight \" or none");
    else if (has_text && strstr(node->text, "${"))
        rt_advise(input, "`${}` does not work in this key");
    else if (!has_text && rt_equal(expected, "text"))
        rt_advise(input, "put a text with `: `, or that starts with `[` or `{`, in quotes");
    else
        rt_advise(input, "write %s here", expected);
    return false;
}

bool rt_report_no_collection(struct rt_input *input, const char *name, const char *expected,
                             const struct rt_yaml *node, const char *hint) {
    if (rt_report_pasted_space(input, node))
        return false;
    rt_report_mismatch(input, name, expected, node);
    return rt_advise(input, "%s", hint);
}

static bool mismatch(struct rt_parser *p, const char *name, const char *expected,
                     const struct rt_yaml *node) {
    return rt_report_mismatch(p->input, name, expected, node);
}

static bool parse_text(struct rt_parser *p, const char *name, struct rt_value *value) {
    const struct rt_yaml *node = value->node;
    unsigned flags = value->field->flags;
    if (!rt_yaml_is_scalar(node))
        return mismatch(p, name, "text", node);
    bool needs_string = value->key ? flags & RT_FIELD_STRICT : !(flags & RT_FIELD_REPRINTED);
    if (needs_string && node->kind != RT_YAML_STRING) {
        rt_report(p->input, RT_PROBLEM_BAD_VALUE, node->span,
                  "`%s` takes text, and YAML reads `%s` as %s", name,
                  rt_brief(p->input->arena, node->text), rt_yaml_kind_name(node));
        return rt_advise(p->input, "put it in quotes");
    }
    value->text =
        flags & RT_FIELD_REPRINTED ? rt_scalar_reprint(p->input->arena, node) : node->text;
    return true;
}

static bool parse_int(struct rt_parser *p, const char *name, struct rt_value *value) {
    const struct rt_yaml *node = value->node;
    double number = 0;
    int64_t whole = 0;
    bool ok = node->kind == RT_YAML_INT || node->kind == RT_YAML_FLOAT
                  ? rt_parse_double(rt_scalar_reprint(p->input->arena, node), &number)
                  : node->kind == RT_YAML_STRING &&
                        rt_parse_int(rt_trimmed(p->input->arena, node->text), &whole);
    number += (double)whole;
    if (!ok || !(fabs(number) <= INT32_MAX))
        return mismatch(p, name, ok ? "a smaller number" : "a whole number", node);
    value->number = (int32_t)number;
    return true;
}

static bool parse_float(struct rt_parser *p, const char *name, struct rt_value *value) {
    double number;
    if (rt_yaml_is_scalar(value->node))
        value->text = rt_scalar_reprint(p->input->arena, value->node);
    return (value->text && rt_parse_double(value->text, &number) && isfinite(number)) ||
           mismatch(p, name, "a number", value->node);
}

static bool parse_bool(struct rt_parser *p, const char *name, struct rt_value *value) {
    const struct rt_yaml *node = value->node;
    const char *text = rt_yaml_is_scalar(node) ? rt_scalar_reprint(p->input->arena, node) : "";
    if (node->kind == RT_YAML_INT)
        text = rt_equal(text, "0") ? "false" : "true";
    value->number = strcasecmp(text, "true") == 0;
    return value->number || strcasecmp(text, "false") == 0 ||
           mismatch(p, name, "`true` or `false`", node);
}

static const struct rt_choice *choose(struct rt_parser *p, const char *name,
                                      const struct rt_value *value, const char *word) {
    const struct rt_choice *choice = rt_choice_named(value->field->choices, word);
    if (choice)
        return choice;
    struct rt_strings names = {0};
    for (choice = value->field->choices; choice->name; choice++)
        RT_PUSH(p->input->arena, names, choice->name);
    rt_report(p->input, RT_PROBLEM_BAD_VALUE, value->node->span, "`%s` cannot be `%s`", name,
              rt_brief(p->input->arena, word));
    if (rt_starts_with_smart_quote(word))
        rt_advise(p->input, "smart quotes are part of the value; use a straight \" or none");
    else if (!rt_advise_nearest(p->input, word, names))
        rt_advise(p->input, "it can be %s", rt_join_names(p->input->arena, names));
    return NULL;
}

static bool parse_choice(struct rt_parser *p, const char *name, struct rt_value *value) {
    if (!rt_yaml_is_scalar(value->node))
        return mismatch(p, name, "a name", value->node);
    value->text = value->node->text;
    if (value->field->flags & RT_FIELD_EXPANDED && rt_template_has_expression(value->text))
        return true;
    if (value->field->flags & RT_FIELD_CODED && value->node->kind == RT_YAML_INT)
        return parse_int(p, name, value) &&
               (value->number > 0 || mismatch(p, name, "a name or a code above 0", value->node));
    const struct rt_choice *choice = choose(p, name, value, value->text);
    if (choice) {
        value->text = choice->name;
        value->number = choice->value;
    }
    return choice != NULL;
}

static bool parse_traits(struct rt_parser *p, const char *name, struct rt_value *value) {
    if (!rt_yaml_is_scalar(value->node))
        return mismatch(p, name, "names with spaces between", value->node);
    struct rt_strings words = rt_split(p->input->arena, value->node->text, ' ');
    for (size_t i = 0; i < words.count; i++) {
        const char *word = strcasecmp(words.items[i], "long_text") ? words.items[i] : "long-text";
        const struct rt_choice *trait = choose(p, name, value, word);
        if (!trait)
            return false;
        value->number |= trait->value;
    }
    return true;
}

static bool parse_texts(struct rt_parser *p, const char *name, struct rt_value *value) {
    const struct rt_yaml *node = value->node;
    if (value->field->flags & RT_FIELD_LONE && rt_yaml_is_scalar(node)) {
        RT_PUSH(p->input->arena, value->texts, node->text);
        return true;
    }
    if (node->kind != RT_YAML_LIST)
        return rt_report_no_collection(p->input, name, "a list", node,
                                       "write each item on a line of its own, after `- `");
    bool ok = true;
    for (size_t i = 0; i < node->children.count; i++) {
        const struct rt_yaml *item = node->children.items[i];
        if (is_present_scalar(item))
            RT_PUSH(p->input->arena, value->texts, item->text);
        else
            ok = mismatch(p, name, "text", item);
    }
    return ok;
}

static struct rt_entry typed_entry(struct rt_arena *arena, const char *name,
                                   const struct rt_yaml *node) {
    struct rt_entry entry = {name, rt_scalar_reprint(arena, node), RT_ENTRY_STRING};
    int64_t number;
    if (node->kind == RT_YAML_BOOL)
        entry.type = RT_ENTRY_BOOL;
    else if (node->kind == RT_YAML_FLOAT)
        entry.type = RT_ENTRY_DOUBLE;
    else if (node->kind == RT_YAML_INT && rt_parse_int(entry.value, &number))
        entry.type = number < INT32_MIN || number > INT32_MAX ? RT_ENTRY_LONG : RT_ENTRY_INT;
    return entry;
}

/* A list or map as Java prints one, which is what such a launch argument becomes. */
static void put_collection(struct rt_arena *arena, struct rt_buf *out, const struct rt_yaml *node) {
    if (rt_yaml_is_scalar(node)) {
        rt_buf_puts(out, node->kind == RT_YAML_NULL ? "null" : rt_scalar_reprint(arena, node));
        return;
    }
    bool is_map = node->kind == RT_YAML_MAP;
    rt_buf_putc(out, is_map ? '{' : '[');
    for (size_t i = 0; i < node->children.count; i++) {
        rt_buf_puts(out, !i ? "" : is_map && i % 2 ? "=" : ", ");
        put_collection(arena, out, node->children.items[i]);
    }
    rt_buf_putc(out, is_map ? '}' : ']');
}

static bool parse_entry(struct rt_parser *p, bool is_typed, struct rt_yaml *const *pair,
                        struct rt_entry *entry) {
    struct rt_arena *arena = p->input->arena;
    *entry = (struct rt_entry){pair[0]->text, pair[1]->text, RT_ENTRY_STRING};
    if (pair[1]->kind == RT_YAML_NULL) {
        rt_report(p->input, RT_PROBLEM_MISSING_KEY, pair[0]->span, "`%s` has no value",
                  rt_brief(arena, entry->name));
        return rt_advise(p->input, "write \"\" for empty text");
    }
    if (!is_typed)
        return rt_yaml_is_scalar(pair[1]) || mismatch(p, entry->name, "text", pair[1]);
    if (rt_yaml_is_scalar(pair[1])) {
        *entry = typed_entry(arena, entry->name, pair[1]);
    } else {
        struct rt_buf text = {0};
        put_collection(arena, &text, pair[1]);
        entry->value = rt_buf_finish(&text, arena);
    }
    return true;
}

static bool parse_map(struct rt_parser *p, const char *name, struct rt_value *value) {
    const struct rt_yaml *node = value->node;
    if (node->kind != RT_YAML_MAP)
        return rt_report_no_collection(p->input, name, "a map", node,
                                       "write each entry as `NAME: value`, without a dash");
    struct rt_map *map = &value->map;
    map->capacity = node->children.count / 2;
    map->items = RT_NEW_ARRAY(p->input->arena, struct rt_entry, map->capacity);
    struct rt_index seen = {0};
    bool ok = true;
    for (size_t i = 0; i < node->children.count; i += 2) {
        struct rt_entry entry;
        if (!parse_entry(p, value->field->type == RT_TYPE_ARGUMENTS, &node->children.items[i],
                         &entry)) {
            ok = false;
            continue;
        }
        struct rt_entry *slot = rt_index_get(&seen, entry.name);
        if (slot && !rt_equal(slot->value, entry.value)) {
            rt_report(p->input, RT_PROBLEM_DUPLICATE_KEY, node->children.items[i]->span,
                      "`%s` is set twice, and only this value counts", entry.name);
            rt_advise(p->input, "remove one of them");
        }
        slot = slot ? slot : &map->items[map->count++];
        *slot = entry;
        rt_index_put(p->input->arena, &seen, entry.name, slot);
    }
    return ok;
}

static bool parse_record(struct rt_parser *p, const char *name, struct rt_value *value) {
    if (value->node->kind == RT_YAML_MAP)
        return rt_parse_record(p, name, value->node, value->field->shape, &value->record);
    return rt_report_no_collection(
        p->input, name, "a map", value->node,
        value->field->shape == &rt_condition_shape
            ? "put it under `true:`, `visible:`, `notVisible:` or `platform:`"
            : "write each entry as `key: value`");
}

static bool parse_one_selector(struct rt_parser *p, const char *name, const struct rt_yaml *node,
                               struct rt_record *record) {
    if (node->kind == RT_YAML_LIST || node->kind == RT_YAML_NULL)
        return mismatch(p, name, "a text or a map of selector keys", node);
    /* The outermost selector may be a command's own map, so it is counted in advance. */
    if (++p->selector_parts >= RT_SELECTOR_MAX_PARTS ||
        p->selector_depth + 1 >= RT_SELECTOR_MAX_DEPTH)
        return rt_report(p->input, RT_PROBLEM_LIMIT, node->span,
                         "this selector passes the limit of %d levels or %d parts",
                         RT_SELECTOR_MAX_DEPTH - 1, RT_SELECTOR_MAX_PARTS - 1);
    if (rt_yaml_is_scalar(node)) {
        struct rt_value text = {.field = rt_shape_field(&rt_selector_shape, "text"), .node = node};
        parse_text(p, name, &text);
        *record = (struct rt_record){.shape = &rt_selector_shape};
        RT_PUSH(p->input->arena, *record, text);
        return true;
    }
    p->selector_depth++;
    bool ok = rt_parse_record(p, name, node, &rt_selector_shape, record);
    p->selector_depth--;
    return ok;
}

static bool parse_selector(struct rt_parser *p, const char *name, struct rt_value *value) {
    return parse_one_selector(p, name, value->node, &value->record);
}

static bool parse_selectors(struct rt_parser *p, const char *name, struct rt_value *value) {
    if (value->node->kind != RT_YAML_LIST)
        return mismatch(p, name, "a list of selectors", value->node);
    for (size_t i = 0; i < value->node->children.count; i++) {
        struct rt_record record;
        if (!parse_one_selector(p, name, value->node->children.items[i], &record))
            return false;
        RT_PUSH(p->input->arena, value->records, record);
    }
    return true;
}

static bool parse_commands(struct rt_parser *p, const char *name, struct rt_value *value) {
    if (value->node->kind != RT_YAML_LIST)
        return rt_report_no_collection(p->input, name, "a list of commands", value->node,
                                       "start each command with `- `");
    value->commands = rt_parse_commands(p, value->node);
    return true;
}

static size_t refer(struct rt_parser *p, enum rt_type type, const struct rt_yaml *path) {
    struct rt_reference reference = {.type = type, .path = path->text, .span = path->span};
    RT_PUSH(p->input->arena, p->flow->references, reference);
    return p->flow->references.count - 1;
}

static bool parse_path(struct rt_parser *p, const char *name, struct rt_value *value) {
    if (!parse_text(p, name, value))
        return false;
    value->reference = refer(p, value->field->type, value->node);
    return true;
}

static bool parse_media(struct rt_parser *p, const char *name, struct rt_value *value) {
    if (!parse_texts(p, name, value))
        return false;
    for (size_t i = 0; i < value->node->children.count; i++)
        refer(p, RT_TYPE_MEDIA, value->node->children.items[i]);
    return true;
}

static bool parse_any(struct rt_parser *p, const char *name, struct rt_value *value) {
    (void)p;
    (void)name;
    value->text = value->node->text;
    return true;
}

bool rt_parse_value(struct rt_parser *parser, const char *name, struct rt_value *value) {
    static bool (*const parsers[])(struct rt_parser *, const char *, struct rt_value *) = {
        [RT_TYPE_TEXT] = parse_text,         [RT_TYPE_INT] = parse_int,
        [RT_TYPE_FLOAT] = parse_float,       [RT_TYPE_BOOL] = parse_bool,
        [RT_TYPE_CHOICE] = parse_choice,     [RT_TYPE_TRAITS] = parse_traits,
        [RT_TYPE_TEXTS] = parse_texts,       [RT_TYPE_MAP] = parse_map,
        [RT_TYPE_ARGUMENTS] = parse_map,     [RT_TYPE_RECORD] = parse_record,
        [RT_TYPE_SELECTOR] = parse_selector, [RT_TYPE_SELECTORS] = parse_selectors,
        [RT_TYPE_COMMANDS] = parse_commands, [RT_TYPE_FLOW] = parse_path,
        [RT_TYPE_SCRIPT] = parse_path,       [RT_TYPE_MEDIA] = parse_media,
        [RT_TYPE_ANY] = parse_any,
    };
    return parsers[value->field->type](parser, name, value);
}
