#include "cli/args.h"

#include <stdio.h>

#include "base/regex.h"
#include "base/text.h"
#include "report/failure.h"

int rt_cli_fail(const struct rt_error *err) {
    struct rt_buf line = {0};
    rt_put_error(&line, err);
    fputs(rt_buf_text(&line), stderr);
    rt_buf_free(&line);
    return rt_code_exit(err->code);
}

void rt_cli_print(struct rt_buf *out) {
    fwrite(rt_buf_text(out), 1, out->size, stdout);
    rt_buf_free(out);
}

void rt_cli_note(const char *label, const char *text) {
    struct rt_buf line = {0};
    rt_put_line(&line, label, text);
    fputs(rt_buf_text(&line), stderr);
    rt_buf_free(&line);
}

void rt_cli_warn(void *context, const char *message) {
    (void)context;
    rt_cli_note("warning: ", message);
}

void rt_cli_print_json(json_t *value) {
    json_dumpf(value, stdout, 0);
    putchar('\n');
    json_decref(value);
}

struct rt_strings rt_cli_choices(struct rt_arena *arena, const char *value,
                                 const char *const *choices) {
    struct rt_strings words = {0};
    for (size_t i = 0; choices && choices[i]; i++)
        RT_PUSH(arena, words, choices[i]);
    bool is_spelled = !choices && value && rt_regex_test(value, "\\A[a-z-]+(?:\\|[a-z-]+)+\\z");
    return is_spelled ? rt_split(arena, value, '|') : words;
}
