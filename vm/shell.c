/* The `shell` step. */
#include "base/template.h"
#include "screen/pattern.h"
#include "vm/machine.h"

/* Which quote is open after `text`, if `quote` was before it; 0 for none. */
static char quote_after(const char *text, char quote) {
    for (; *text; text++) {
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
    }
    return quote;
}

/* Each `${}` value is assigned to a shell variable, and the command only names that. So the shell
 * never parses a value, whatever quotes the command puts around it. */
static const char *command_of(struct rt_machine *vm, const char *template) {
    struct rt_pieces pieces = rt_template_parse(&vm->scratch, template);
    struct rt_buf line = {0}, command = {0};
    char quote = 0;
    bool ok = true;
    for (size_t i = 0; i < pieces.count && ok; i++) {
        const char *text = pieces.items[i].text;
        if (!pieces.items[i].is_expression) {
            rt_buf_puts(&command, text);
            quote = quote_after(text, quote);
            continue;
        }
        const char *value = rt_vm_expand_text(vm, rt_arena_printf(&vm->scratch, "${%s}", text));
        const char *open = quote == '\'' ? "'\"" : quote ? "" : "\"";
        const char *close = quote == '\'' ? "\"'" : open;
        ok = value != NULL;
        rt_buf_printf(&line, "retap_%zu=", i);
        rt_put_shell_word(&line, ok ? value : "");
        rt_buf_puts(&line, "; ");
        rt_buf_printf(&command, "%s${retap_%zu}%s", open, i, close);
    }
    rt_buf_puts(&line, rt_buf_text(&command));
    rt_buf_free(&command);
    const char *whole = rt_buf_finish(&line, &vm->scratch);
    return ok ? whole : NULL;
}

/* The variable that this step will store the output in, or NULL. It may be a secret. */
static const char *output_variable(const struct rt_machine *vm) {
    const struct rt_instruction *op = rt_vm_coming(vm, RT_OP_STORE_OUTPUT);
    return op ? rt_vm_string(vm, op->arg[0]) : NULL;
}

bool rt_op_shell(struct rt_machine *vm, const int32_t *arg) {
    const char *command = command_of(vm, rt_vm_string(vm, arg[0]));
    rt_output_free(&vm->result);
    vm->result = (struct rt_output){0};
    if (!command || !rt_vm_shell(vm, command, output_variable(vm), &vm->result))
        return false;
    rt_vm_acted(vm, (struct rt_action){.kind = RT_ACTION_INDIRECT});
    return true;
}

static const char *text_of(struct rt_machine *vm, const struct rt_buf *output) {
    return rt_trimmed(&vm->scratch,
                      rt_utf8_repair(&vm->scratch, rt_buf_text(output), output->size));
}

static void tell_output(struct rt_machine *vm, const char *name, const struct rt_buf *output) {
    if (output->size)
        rt_buf_printf(&vm->story, "%s: %s\n", name, rt_vm_quoted(vm, text_of(vm, output)));
}

bool rt_op_assert_exit(struct rt_machine *vm, const int32_t *arg) {
    if (vm->result.status == arg[0])
        return true;
    tell_output(vm, "stdout", &vm->result.out);
    tell_output(vm, "stderr", &vm->result.err);
    return rt_vm_soft(vm, "the command exited with %d, not %d", vm->result.status, arg[0]);
}

bool rt_op_assert_output(struct rt_machine *vm, const int32_t *arg) {
    const char *wanted = rt_vm_expand(vm, arg[0], ""), *output = text_of(vm, &vm->result.out);
    if (!wanted)
        return false;
    char *one_line = rt_arena_strdup(&vm->scratch, output);
    for (char *at = strchr(one_line, '\n'); at; at = strchr(at, '\n'))
        *at = ' ';
    struct rt_pattern *pattern = rt_pattern_new(wanted);
    bool matches = rt_equal(output, wanted) || rt_equal(one_line, wanted) ||
                   rt_pattern_match(pattern, output) == RT_MATCH_YES ||
                   rt_pattern_match(pattern, one_line) == RT_MATCH_YES;
    rt_pattern_free(pattern);
    if (matches)
        return true;
    tell_output(vm, "stderr", &vm->result.err);
    rt_vm_soft(vm, "the output %s does not match %s", rt_vm_quoted(vm, output),
               rt_vm_quoted(vm, wanted));
    return rt_hint(&vm->err, "`stdout` must match all of it: put `.*` around a part");
}

bool rt_op_store_output(struct rt_machine *vm, const int32_t *arg) {
    rt_vm_set(vm, rt_vm_string(vm, arg[0]), text_of(vm, &vm->result.out));
    return true;
}
