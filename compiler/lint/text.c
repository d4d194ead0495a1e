/* Rules about single values: how YAML read them, and what `${}` will make of them. */
#include <ctype.h>
#include <strings.h>

#include "base/script/script.h"
#include "base/template.h"
#include "base/text.h"
#include "compiler/lint/lint.h"
#include "compiler/syntax.h"
#include "compiler/validate.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static void lint_coercion(struct rt_linter *l, const struct rt_value *value) {
    bool is_typed = l->command && rt_equal(l->command->info->name, "inputText");
    if (!(value->field->flags & RT_FIELD_REPRINTED) || value->field->flags & RT_FIELD_NUMERIC ||
        rt_equal(value->field->name, "condition") ||
        (is_typed ? strcmp : strcasecmp)(value->text, value->node->text) == 0)
        return;
    const char *written = rt_brief(l->arena, value->node->text);
    rt_report(l->input, RT_PROBLEM_COERCED, value->node->span,
              "YAML reads `%s` as %s, so this %s `%s`", written, rt_yaml_kind_name(value->node),
              is_typed ? "types" : "looks for", rt_brief(l->arena, value->text));
    rt_advise(l->input, "write \"%s\"", written);
}

static void lint_unquoted(struct rt_linter *l, const struct rt_yaml *node) {
    size_t size = strlen(node->text);
    if (size > 3 && rt_starts_with_smart_quote(node->text) &&
        rt_starts_with_smart_quote(node->text + size - 3)) {
        rt_report(l->input, RT_PROBLEM_SMART_QUOTES, node->span,
                  "these are smart quotes, so they are part of the text");
        rt_advise(l->input, "use straight quotes: \" or '");
    }
    if (node->span.line > l->lines.count)
        return;
    const char *line = l->lines.items[node->span.line - 1];
    /* Far into a long line, the look would cost more than the rule is worth. */
    size_t end = node->span.column - 1 + node->span.length;
    const char *rest = end < 1000 ? line + rt_utf8_prefix(line, end) : "";
    if (rt_starts_with(rest, " #") && isdigit((unsigned char)rest[2])) {
        rt_report(l->input, RT_PROBLEM_CUT_BY_COMMENT, node->span,
                  "`%s` is a comment, so the text is only `%s`", rt_brief(l->arena, rest + 1),
                  rt_brief(l->arena, node->text));
        rt_advise(l->input, "put the whole text in quotes");
    }
}

/* Prose has such spaces too, so the word before the colon must be a key. */
void rt_lint_shorthand(struct rt_linter *l, const struct rt_yaml *node,
                       const struct rt_shape *shape) {
    const char *colon = node->is_plain ? strstr(node->text, ":\u00a0") : NULL;
    const char *key =
        colon ? rt_arena_copy(l->arena, node->text, (size_t)(colon - node->text)) : NULL;
    if (!key || !rt_shape_field(shape, key))
        return;
    rt_report(l->input, RT_PROBLEM_NO_BREAK_SPACE, node->span,
              "a no-break space follows `%s:`, so all this is one text and `%s` is no key", key,
              key);
    rt_advise(l->input, "put `%s:` on a line of its own, with an ordinary space after it", key);
}

static void lint_number(struct rt_linter *l, const struct rt_value *value) {
    const char *name = value->field->name, *text = rt_trimmed(l->arena, value->text);
    bool is_point = rt_equal(name, "point");
    double number;
    if (rt_template_has_expression(text) || rt_equal(name, "times"))
        return;
    if (rt_equal(name, "timeout"))
        text = rt_without_underscores(l->arena, text);
    if (is_point ? rt_is_point(text) : rt_parse_double(text, &number))
        return;
    rt_report(l->input, RT_PROBLEM_NOT_A_NUMBER, value->node->span, "`%s` is no valid `%s`",
              rt_brief(l->arena, value->text), name);
    rt_advise(l->input, is_point ? "write two whole numbers; percentages go up to 100"
                        : rt_equal(name, "timeout")
                            ? "write milliseconds without a unit, as in 5000"
                            : "write a plain number");
}

static void lint_truth(struct rt_linter *l, const struct rt_value *condition) {
    bool is_trimmed = rt_equal(condition->field->name, "true");
    const char *text = is_trimmed ? rt_trimmed(l->arena, condition->text) : condition->text;
    struct rt_pieces pieces = rt_template_parse(l->arena, text);
    bool has_words = false, has_newline = false;
    for (size_t i = 0; i < pieces.count; i++) {
        const struct rt_piece *piece = &pieces.items[i];
        if (piece->is_expression)
            continue;
        has_words |= piece->text[strspn(piece->text, " \n0123456789.")] != '\0';
        has_newline |= strchr(piece->text, '\n') != NULL;
    }
    if (!rt_is_true(text) || strcasecmp(text, "true") == 0 || (!has_words && !has_newline))
        return;
    rt_report(l->input, RT_PROBLEM_CONSTANT_CONDITION, condition->node->span,
              has_words ? "this is always true: text outside `${}` is never evaluated"
                        : "this passes even for `false`, since a line break follows the value");
    rt_advise(l->input, has_words ? "put the whole expression inside one `${...}`"
                                  : "write it on one line, or start the block with `|-`");
}

/* Whether it is like `output.user.name`, which needs no engine to be known as sound. */
static bool is_member_chain(struct rt_arena *arena, const char *expression) {
    struct rt_strings names = rt_split(arena, expression, '.');
    for (size_t i = 0; i < names.count; i++)
        if (!rt_is_variable_name(names.items[i]))
            return false;
    return true;
}

static void learn_declaration(struct rt_linter *l, const char *expression) {
    static const char *const keywords[] = {"var ", "let ", "const "};
    for (size_t i = 0; i < RT_COUNT(keywords); i++) {
        const char *name = rt_after(expression, keywords[i]);
        if (name)
            RT_PUSH(l->arena, l->facts->declares,
                    rt_arena_copy(l->arena, name, strspn(name, NAME_CHARACTERS)));
    }
}

static void lint_expression(struct rt_linter *l, const char *expression, const struct rt_yaml *node,
                            bool is_shown) {
    expression = rt_trimmed(l->arena, expression);
    learn_declaration(l, expression);
    if (is_shown && rt_is_variable_name(expression) &&
        rt_lint_first(l, rt_arena_printf(l->arena, "read %s", expression)))
        RT_PUSH(l->arena, l->facts->reads, (struct rt_use){expression, node->span});
    struct rt_error err;
    int line;
    if (!*expression || is_member_chain(l->arena, expression) ||
        rt_script_parses(expression, &line, &err) || err.code != RT_SCRIPT)
        return;
    rt_report(l->input, RT_PROBLEM_SCRIPT_SYNTAX, node->span, "`%s` is not JavaScript: %s",
              rt_brief(l->arena, expression), err.message);
    if (strchr(expression, '}'))
        rt_advise(l->input, "an expression runs to the last `}` before the next `$`");
}

static size_t count_openings(const char *text) {
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, "${")); at++)
        count += at == text || at[-1] != '\\';
    return count;
}

/* `$NAME`, as a shell would have it, where this file sets NAME. */
static void lint_missing_braces(struct rt_linter *l, const char *text, const struct rt_yaml *node) {
    const char *name = rt_arena_copy(l->arena, text + 1, strspn(text + 1, NAME_CHARACTERS));
    if (!rt_index_get(&l->flow->env, name) || text[1 + strlen(name)])
        return;
    rt_report(l->input, RT_PROBLEM_UNEXPANDED, node->span, "`$%s` stays as it is written", name);
    rt_advise(l->input, "write `${%s}`", name);
}

void rt_lint_template(struct rt_linter *l, const char *text, const struct rt_yaml *node,
                      bool is_shown) {
    if (!strchr(text, '$'))
        return;
    if (*text == '$')
        lint_missing_braces(l, text, node);
    struct rt_pieces pieces = rt_template_parse(l->arena, text);
    size_t expressions = 0;
    for (size_t i = 0; i < pieces.count; i++)
        expressions += pieces.items[i].is_expression;
    if (expressions < count_openings(text)) {
        rt_report(l->input, RT_PROBLEM_UNEXPANDED, node->span,
                  "a `${` here has no `}` before the next `$`, so it is left as text");
        rt_advise(l->input, "an expression cannot contain `$`; move it to a `runScript` file");
        return;
    }
    for (size_t i = 0; i < pieces.count; i++)
        if (pieces.items[i].is_expression)
            lint_expression(l, pieces.items[i].text, node, is_shown);
}

void rt_lint_text(struct rt_linter *l, const struct rt_value *value) {
    const struct rt_field *field = value->field;
    bool is_truth = rt_equal(field->name, "true") || rt_equal(field->name, "condition");
    if (field->type == RT_TYPE_TEXT)
        lint_coercion(l, value);
    if (value->node->is_plain)
        lint_unquoted(l, value->node);
    if (field->flags & RT_FIELD_NUMERIC || rt_equal(field->name, "point"))
        lint_number(l, value);
    if (is_truth)
        lint_truth(l, value);
    /* An unset flag in a condition is an idiom, and an unset app fails at once and plainly. */
    bool is_shown = !rt_equal(field->name, "true") && !rt_equal(field->name, "appId") &&
                    !rt_equal(field->name, "label");
    if (field->flags & RT_FIELD_EXPANDED)
        rt_lint_template(l, value->text, value->node, is_shown);
}

void rt_lint_script(struct rt_input *input) {
    struct rt_error err;
    int line = 1;
    if (*input->text && !rt_script_parses(input->text, &line, &err) && err.code == RT_SCRIPT)
        rt_report(input, RT_PROBLEM_SCRIPT_SYNTAX,
                  (struct rt_span){0, (uint32_t)RT_MAX(line, 1), 1, 1},
                  "this script does not parse: %s", err.message);
}
