/* Takes every command and value of a flow to the rules. */
#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "compiler/lint/lint.h"

bool rt_lint_first(struct rt_linter *l, const char *topic) {
    if (rt_index_get(&l->said, topic))
        return false;
    rt_index_put(l->arena, &l->said, topic, l);
    return true;
}

bool rt_mentions(const char *text, const char *const *words) {
    for (; text && *text; text++)
        for (const char *const *word = words; *word; word++)
            if (tolower((unsigned char)*text) == **word &&
                strncasecmp(text, *word, strlen(*word)) == 0)
                return true;
    return false;
}

static void walk_record(struct rt_linter *l, const struct rt_record *record, bool is_selector);

static void walk_commands(struct rt_linter *l, struct rt_command_list commands) {
    const struct rt_command *outer = l->command, *before = l->previous;
    bool was_elsewhere = l->is_elsewhere;
    for (size_t i = 0; i < commands.count; i++) {
        const struct rt_command *command = &commands.items[i];
        const struct rt_record *when = rt_get_record(&command->keys, "when");
        const char *platform = when ? rt_get_text(when, "platform") : NULL;
        bool is_selector = command->info->flags & RT_COMMAND_SELECTOR;
        l->command = command;
        l->previous = i ? command - 1 : NULL;
        l->is_elsewhere = was_elsewhere || (platform && !rt_equal(platform, "Android"));
        rt_lint_command(l, command);
        rt_note_command(l, command);
        if (is_selector)
            rt_lint_selector(l, &command->keys, NULL, false);
        walk_record(l, &command->keys, is_selector);
    }
    l->command = outer;
    l->previous = before;
    l->is_elsewhere = was_elsewhere;
}

static void walk_map(struct rt_linter *l, const struct rt_value *value) {
    bool is_env = rt_equal(value->field->name, "env");
    if (is_env)
        rt_lint_env(l, value);
    for (size_t i = 1; i < value->node->children.count; i += 2) {
        const struct rt_yaml *node = value->node->children.items[i];
        if (node->text && value->field->flags & RT_FIELD_EXPANDED)
            rt_lint_template(l, node->text, node, is_env);
    }
}

static void walk_selector(struct rt_linter *l, const struct rt_record *selector,
                          const struct rt_value *holder, bool is_nested) {
    rt_lint_selector(l, selector, holder, is_nested);
    walk_record(l, selector, true);
}

static void walk_record(struct rt_linter *l, const struct rt_record *record, bool is_selector) {
    for (size_t i = 0; i < record->count; i++) {
        const struct rt_value *value = &record->items[i];
        enum rt_type type = value->field->type;
        rt_note_value(l, value);
        if (!value->key)
            rt_lint_shorthand(l, value->node, record->shape);
        if (type == RT_TYPE_TEXT || type == RT_TYPE_CHOICE)
            rt_lint_text(l, value);
        else if (type == RT_TYPE_MAP || type == RT_TYPE_ARGUMENTS)
            walk_map(l, value);
        else if (type == RT_TYPE_RECORD)
            walk_record(l, &value->record, false);
        else if (type == RT_TYPE_SELECTOR)
            walk_selector(l, &value->record, value, is_selector);
        else if (type == RT_TYPE_COMMANDS)
            walk_commands(l, value->commands);
        for (size_t k = 0; type == RT_TYPE_SELECTORS && k < value->records.count; k++)
            walk_selector(l, &value->records.items[k], value, true);
    }
}

static void lint_header(struct rt_linter *l, const struct rt_record *header) {
    const struct rt_value *engine = rt_get(header, "jsEngine");
    if (engine && rt_equal(engine->text, "rhino")) {
        rt_report(l->input, RT_PROBLEM_WILL_FAIL, engine->node->span,
                  "there is no Rhino engine, so this fails unless it runs as a subflow");
        rt_advise(l->input, "remove `jsEngine`");
    }
    struct rt_strings secrets = rt_get_texts(header, "secrets");
    for (size_t i = 0; i < secrets.count; i++)
        RT_PUSH(l->arena, l->facts->sets, secrets.items[i]);
}

struct rt_facts *rt_lint_unit(struct rt_unit *unit) {
    struct rt_arena *arena = unit->input.arena;
    struct rt_linter l = {&unit->input, arena, &unit->flow, RT_NEW(arena, struct rt_facts)};
    if (unit->input.text && unit->type == RT_TYPE_SCRIPT)
        rt_lint_script(&unit->input);
    if (!unit->input.text || unit->type == RT_TYPE_SCRIPT)
        return l.facts;
    l.lines = rt_split(arena, unit->input.text, '\n');
    l.is_elsewhere = rt_get(&unit->flow.header, "url") != NULL;
    lint_header(&l, &unit->flow.header);
    walk_record(&l, &unit->flow.header, false);
    walk_commands(&l, unit->flow.body);
    return l.facts;
}
