/* The structure of a flow: header, commands and their keys. It goes on after an error, so that one
 * pass finds them all, and leaves out of the flow any command that is wrong. */
#include "base/text.h"
#include "compiler/parser.h"
#include "compiler/syntax.h"

/* What people expect to find, where no name is near enough to suggest itself. */
static const struct rt_pair other_names[] = {
    {"click", "tapOn"},
    {"tap", "tapOn"},
    {"type", "inputText"},
    {"input", "inputText"},
    {"launch", "launchApp"},
    {"wait", "extendedWaitUntil"},
    {"waitFor", "extendedWaitUntil"},
    {"waitUntil", "extendedWaitUntil"},
    {"sleep", "extendedWaitUntil"},
    {"screenshot", "takeScreenshot"},
    {"openBrowser", "openLink"},
    {"clearText", "eraseText"},
    {"goBack", "back"},
};

static struct rt_strings key_names(struct rt_arena *arena, const struct rt_shape *shape) {
    struct rt_strings names = {0};
    RT_FOR_FIELDS(field, shape) {
        RT_PUSH(arena, names, field->name);
    }
    return names;
}

static void advise_key(struct rt_input *input, const char *key, const struct rt_shape *shape) {
    if (input->dropped_last)
        return;
    struct rt_strings names = key_names(input->arena, shape);
    if (rt_equal(key, "when") && shape != &rt_header_shape)
        rt_advise(input, "only `runFlow` and `runScript` take `when`; put this in a `runFlow`");
    else if (shape == &rt_workspace_shape && rt_shape_field(&rt_header_shape, key))
        rt_advise(input, "it only works in the header of each flow");
    else if (rt_advise_nearest(input, key, names))
        return;
    else if (rt_command_named(key))
        rt_advise(input, "to start a command, write `- %s` in line with the others", key);
    else
        rt_advise(input, "it takes %s", rt_join_names(input->arena, names));
}

/* A header or config may hold anything, such as anchors or another tool's settings. Only a likely
 * slip is worth a word: a misspelling, or a header's key in a config. */
static bool is_likely_slip(struct rt_arena *arena, const char *key, const struct rt_shape *shape) {
    if (rt_shape_field(&rt_header_shape, key))
        return !rt_equal(key, "appId"); /* harmless, since no flow compiles without its own */
    struct rt_strings names = key_names(arena, shape);
    const char *nearest = rt_suggest(key, names.items, names.count);
    return nearest && rt_edit_distance(key, nearest) <= 1 + strlen(nearest) / 8;
}

static bool unknown_key(struct rt_input *input, const char *name, const struct rt_yaml *key,
                        const struct rt_shape *shape, bool is_lax) {
    if ((shape == &rt_header_shape || shape == &rt_workspace_shape) &&
        !is_likely_slip(input->arena, key->text, shape))
        return true;
    if (!is_lax && rt_report_pasted_space(input, key))
        return false;
    const char *word = rt_brief(input->arena, key->text);
    if (is_lax)
        rt_report(input, RT_PROBLEM_IGNORED_KEY, key->span, "`%s` has no key `%s`, and ignores it",
                  name, word);
    else
        rt_report(input, RT_PROBLEM_UNKNOWN_KEY, key->span, "`%s` has no key `%s`", name, word);
    advise_key(input, key->text, shape);
    return is_lax;
}

static void set_value(struct rt_input *input, struct rt_record *record, struct rt_value value) {
    for (size_t i = 0; i < record->count; i++) {
        struct rt_value *earlier = &record->items[i];
        if (earlier->field != value.field)
            continue;
        if (!earlier->node->text || !rt_equal(earlier->node->text, value.node->text)) {
            rt_report(input, RT_PROBLEM_DUPLICATE_KEY, value.key->span,
                      "`%s` is also on line %u, and only this one counts", value.field->name,
                      earlier->key->span.line);
            rt_advise(input, "remove one of them");
        }
        *earlier = value;
        return;
    }
    RT_PUSH(input->arena, *record, value);
}

bool rt_parse_record(struct rt_parser *parser, const char *name, const struct rt_yaml *map,
                     const struct rt_shape *shape, struct rt_record *record) {
    struct rt_input *input = parser->input;
    /* Maestro's `swipe` is lax in every form but the one with `from`. */
    bool is_lax = shape->is_lax && !(rt_shape_field(shape, "from") && rt_yaml_get(map, "from"));
    bool ok = true;
    *record = (struct rt_record){.shape = shape, .capacity = map->children.count / 2};
    record->items = RT_NEW_ARRAY(input->arena, struct rt_value, record->capacity);
    for (size_t i = 0; i < map->children.count; i += 2) {
        struct rt_value value = {.key = map->children.items[i], .node = map->children.items[i + 1]};
        value.field = rt_shape_field(shape, value.key->text);
        if (!value.field)
            ok &= unknown_key(input, name, value.key, shape, is_lax);
        else if (value.node->kind == RT_YAML_NULL)
            continue;
        else if (rt_parse_value(parser, value.field->name, &value))
            set_value(input, record, value);
        else
            ok = false;
    }
    return ok;
}

static bool needs_value(struct rt_input *input, const struct rt_command *command) {
    const struct rt_command_info *info = command->info;
    rt_report(input, RT_PROBLEM_MISSING_KEY, command->span, "`%s` needs a value", info->name);
    if (info->flags & RT_COMMAND_BARE)
        return rt_advise(input, "write `- %s` without the colon", info->name);
    if (info->shorthand && !strchr(info->example, '\n'))
        return rt_advise(input, "for example `- %s`; a text that starts with `#` needs quotes",
                         info->example);
    return rt_advise(input, "give it %s, indented further than its name",
                     rt_join_names(input->arena, key_names(input->arena, &info->shape)));
}

static bool find_command(struct rt_input *input, const struct rt_yaml *name,
                         struct rt_command *command) {
    const char *word = rt_equal(name->text, "hide keyboard") ? "hideKeyboard" : name->text;
    *command = (struct rt_command){.info = rt_command_named(word), .span = name->span};
    if (command->info) {
        command->keys.shape = &command->info->shape;
        return true;
    }
    if (rt_report_pasted_space(input, name))
        return false;
    rt_report(input, RT_PROBLEM_UNKNOWN_COMMAND, name->span, "there is no command `%s`",
              rt_brief(input->arena, word));
    if (input->dropped_last)
        return false;
    for (size_t i = 0; i < RT_COUNT(other_names); i++)
        if (rt_equal(other_names[i].name, word))
            return rt_advise(input, "did you mean `%s`?", other_names[i].value);
    const char *head = rt_arena_copy(input->arena, word, strcspn(word, ": "));
    if (rt_command_named(head))
        return rt_advise(input, "write `%s: `, with a colon and a space before the value", head);
    if (rt_starts_with_smart_quote(word))
        return rt_advise(input, "smart quotes are part of the name; remove them");
    struct rt_strings names = {0};
    for (size_t i = 0; i < rt_command_count; i++)
        RT_PUSH(input->arena, names, rt_commands[i].name);
    if (!rt_advise_nearest(input, word, names))
        rt_advise(input, "docs/commands.md lists the commands");
    return false;
}

static bool parse_action(struct rt_input *input, const struct rt_yaml *name,
                         struct rt_command *command) {
    struct rt_strings names = {0};
    for (const char *const *action = rt_action_names; *action; action++) {
        if (rt_equal(*action, name->text))
            return find_command(input, name, command);
        RT_PUSH(input->arena, names, *action);
    }
    return rt_report_mismatch(input, "action", rt_join_names(input->arena, names), name);
}

static bool parse_keys(struct rt_parser *p, const struct rt_yaml *node,
                       struct rt_command *command) {
    const struct rt_command_info *info = command->info;
    if (node->kind == RT_YAML_NULL)
        return needs_value(p->input, command);
    if (node->kind == RT_YAML_MAP)
        return rt_parse_record(p, info->name, node, &info->shape, &command->keys);
    if (!info->shorthand) {
        struct rt_arena *arena = p->input->arena;
        const char *keys = rt_join_names(arena, key_names(arena, &info->shape));
        return rt_report_no_collection(p->input, info->name, "a map", node,
                                       rt_arena_printf(arena, "its keys are %s", keys));
    }
    struct rt_value value = {.field = rt_shape_field(&info->shape, info->shorthand), .node = node};
    if (!rt_parse_value(p, info->name, &value))
        return false;
    command->keys.items = RT_NEW(p->input->arena, struct rt_value);
    command->keys.items[0] = value;
    command->keys.count = command->keys.capacity = 1;
    return true;
}

static bool is_complete(struct rt_parser *p, const struct rt_command *command) {
    const struct rt_command_info *info = command->info;
    size_t errors = p->input->errors;
    RT_FOR_FIELDS(field, &info->shape) {
        if (field->flags & RT_FIELD_REQUIRED && !rt_get(&command->keys, field->name)) {
            rt_report(p->input, RT_PROBLEM_MISSING_KEY, command->span, "`%s` needs `%s`",
                      info->name, field->name);
            rt_advise(p->input, "add `%s:` under it", field->name);
        }
    }
    if (info->check && errors == p->input->errors)
        info->check(p->input, command);
    return errors == p->input->errors;
}

/* The usual cause is a key that is indented no further than the command's name. */
static bool report_second_key(struct rt_input *input, const struct rt_yaml *item) {
    const struct rt_yaml *first = item->children.items[0], *second = item->children.items[2];
    const struct rt_command_info *info = rt_command_named(first->text);
    const char *word = rt_brief(input->arena, second->text);
    rt_report(input, RT_PROBLEM_UNKNOWN_KEY, second->span, "`%s` stands beside `%s`, not inside it",
              word, rt_brief(input->arena, first->text));
    bool belongs = info && rt_shape_field(&info->shape, second->text);
    if (!belongs && rt_command_named(second->text))
        return rt_advise(input, "start the next command with `- `");
    if (info && info->shorthand && item->children.items[1]->kind != RT_YAML_NULL &&
        rt_yaml_is_scalar(item->children.items[1]))
        return rt_advise(input, "move the value to `%s:` on the next line, and indent both further",
                         info->shorthand);
    return rt_advise(input, "indent it further than the command's name");
}

static bool parse_command(struct rt_parser *p, const struct rt_yaml *item,
                          struct rt_command *command) {
    p->selector_parts = 0;
    if (rt_yaml_is_scalar(item) && item->kind != RT_YAML_NULL)
        return find_command(p->input, item, command) &&
               (command->info->flags & RT_COMMAND_BARE || needs_value(p->input, command));
    if (item->kind != RT_YAML_MAP || !item->children.count) {
        rt_report(p->input, RT_PROBLEM_UNKNOWN_COMMAND, item->span, "this item is not a command");
        return rt_advise(p->input, "write `- name` or `- name: value`, or remove the dash");
    }
    if (item->children.count > 2)
        return report_second_key(p->input, item);
    const struct rt_yaml *name = item->children.items[0], *value = item->children.items[1];
    if (rt_equal(name->text, "action"))
        return parse_action(p->input, value, command);
    return find_command(p->input, name, command) && parse_keys(p, value, command) &&
           is_complete(p, command);
}

struct rt_command_list rt_parse_commands(struct rt_parser *parser, const struct rt_yaml *list) {
    struct rt_command_list commands = {.capacity = list->children.count};
    commands.items = RT_NEW_ARRAY(parser->input->arena, struct rt_command, commands.capacity);
    for (size_t i = 0; i < list->children.count; i++)
        commands.count +=
            parse_command(parser, list->children.items[i], &commands.items[commands.count]);
    return commands;
}

static void parse_body(struct rt_parser *p, const struct rt_yaml *body, struct rt_span start) {
    if (body && body->kind == RT_YAML_LIST) {
        p->flow->body = rt_parse_commands(p, body);
    } else if (body && body->kind != RT_YAML_NULL) {
        if (rt_report_pasted_space(p->input, body))
            return;
        rt_report(p->input, RT_PROBLEM_NO_COMMANDS, body->span,
                  "the commands must be a list, not %s", rt_yaml_kind_name(body));
        rt_advise(p->input, "start each command with `- `");
    } else {
        rt_report(p->input, RT_PROBLEM_NO_COMMANDS, start, "the flow has no commands");
        rt_advise(p->input, "list them after `---`, or write `[]` for none");
    }
}

static void parse_header(struct rt_parser *p, const struct rt_yaml *header) {
    struct rt_flow *flow = p->flow;
    bool ok = rt_parse_record(p, "header", header, &rt_header_shape, &flow->header);
    flow->env = rt_index_map(p->input->arena, rt_get_map(&flow->header, "env"));
    const char *url = rt_get_text(&flow->header, "url");
    flow->app_id = url ? url : rt_get_text(&flow->header, "appId");
    if (ok && !flow->app_id) {
        rt_report(p->input, RT_PROBLEM_NO_HEADER, header->span, "the header has no `appId`");
        rt_advise(p->input, "add `appId: com.example.app`; a subflow needs one too");
    }
}

/* Without the `---`, YAML may take the commands for the last items of a list such as `tags`. */
static void report_no_separator(struct rt_input *input, const struct rt_yaml *header) {
    struct rt_span span = header->span;
    const struct rt_yaml *last =
        header->children.count ? header->children.items[header->children.count - 1] : NULL;
    if (last)
        span = last->children.count ? last->children.items[last->children.count - 1]->span
                                    : last->span;
    rt_report(input, RT_PROBLEM_NO_SEPARATOR, span,
              "the header is not followed by `---` and commands");
    rt_advise(input, "put a line with `---` between the header and the commands");
}

void rt_parse_flow(struct rt_input *input, struct rt_flow *flow) {
    struct rt_parser parser = {.input = input, .flow = flow};
    struct rt_documents documents;
    if (!rt_yaml_read(input, &documents))
        return;
    const struct rt_yaml *header = documents.first;
    flow->weight =
        (header ? header->weight : 0) + (documents.second ? documents.second->weight : 0);
    if (header && header->kind == RT_YAML_MAP) {
        parse_header(&parser, header);
        if (documents.second)
            parse_body(&parser, documents.second, documents.separator);
        else
            report_no_separator(input, header);
        return;
    }
    if (header && rt_report_pasted_space(input, header))
        return;
    rt_report(input, RT_PROBLEM_NO_HEADER, header ? header->span : (struct rt_span){0},
              header ? "the flow has no header" : "the file is empty");
    rt_advise(input, "start it with `appId: com.example.app` and a line with `---`");
    const struct rt_yaml *body = documents.second ? documents.second : header;
    if (body && body->kind == RT_YAML_LIST)
        flow->body = rt_parse_commands(&parser, body);
}

void rt_parse_steps(struct rt_input *input, struct rt_flow *flow) {
    struct rt_parser parser = {.input = input, .flow = flow};
    struct rt_documents documents;
    if (rt_yaml_read(input, &documents))
        parse_body(&parser, documents.first, (struct rt_span){0});
}

void rt_parse_workspace(struct rt_input *input, struct rt_record *config) {
    struct rt_parser parser = {.input = input};
    struct rt_documents documents;
    *config = (struct rt_record){.shape = &rt_workspace_shape};
    if (!rt_yaml_read(input, &documents) || !documents.first ||
        documents.first->kind == RT_YAML_NULL)
        return;
    if (documents.first->kind == RT_YAML_MAP)
        rt_parse_record(&parser, "config", documents.first, &rt_workspace_shape, config);
    else
        rt_report_mismatch(input, "config", "a map", documents.first);
}

void rt_parse_selector(struct rt_input *input, struct rt_record *selector) {
    static const struct rt_field field = {"selector", RT_TYPE_SELECTOR};
    struct rt_parser parser = {.input = input};
    struct rt_documents documents;
    if (!rt_yaml_read(input, &documents))
        return;
    struct rt_value value = {.field = &field, .node = documents.first};
    if (!value.node)
        rt_report(input, RT_PROBLEM_BAD_VALUE, (struct rt_span){0}, "the selector is empty");
    else if (rt_parse_value(&parser, field.name, &value))
        *selector = value.record;
}
