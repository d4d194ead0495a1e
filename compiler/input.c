#include "compiler/input.h"

#include <stdlib.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"

enum {
    BRIEF_LENGTH = 60
};

bool rt_is_source_name(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0 ||
                   strcasecmp(dot, ".js") == 0);
}

bool rt_report(struct rt_input *input, enum rt_problem rule, struct rt_span span,
               const char *format, ...) {
    const struct rt_problem_info *info = &rt_problems[rule];
    size_t *counts[] = {[RT_SEVERITY_ERROR] = &input->errors,
                        [RT_SEVERITY_WARNING] = &input->warnings,
                        [RT_SEVERITY_NOTE] = &input->notes};
    input->dropped_last = ++*counts[info->severity] > RT_MOST_REPORTS;
    if (input->dropped_last)
        return false;
    struct rt_buf message = {0};
    va_list args;
    va_start(args, format);
    rt_buf_vprintf(&message, format, args);
    va_end(args);
    span.line = RT_MAX(span.line, 1);
    span.column = RT_MAX(span.column, 1);
    bool may_quote = rt_is_source_name(input->path) || !rt_is_file(input->path);
    struct rt_diagnostic diagnostic = {.severity = info->severity,
                                       .code = info->code,
                                       .message = rt_buf_finish(&message, input->arena),
                                       .path = input->path,
                                       .text = may_quote ? input->text : NULL,
                                       .span = span};
    RT_PUSH(input->arena, input->diagnostics, diagnostic);
    return false;
}

bool rt_advise(struct rt_input *input, const char *format, ...) {
    if (input->dropped_last)
        return false;
    struct rt_buf hint = {0};
    va_list args;
    va_start(args, format);
    rt_buf_vprintf(&hint, format, args);
    va_end(args);
    input->diagnostics.items[input->diagnostics.count - 1].hint =
        rt_buf_finish(&hint, input->arena);
    return false;
}

bool rt_advise_nearest(struct rt_input *input, const char *word, struct rt_strings names) {
    const char *nearest = input->dropped_last ? NULL : rt_suggest(word, names.items, names.count);
    if (nearest)
        rt_advise(input, "did you mean `%s`?", nearest);
    return nearest != NULL;
}

static int compare(const void *left, const void *right) {
    const struct rt_diagnostic *a = left, *b = right;
    if (a->span.line != b->span.line)
        return a->span.line < b->span.line ? -1 : 1;
    if (a->span.column != b->span.column)
        return a->span.column < b->span.column ? -1 : 1;
    if (a->severity != b->severity)
        return a->severity < b->severity ? -1 : 1;
    return strcmp(a->message, b->message);
}

void rt_input_sort(struct rt_input *input) {
    struct rt_diagnostics *list = &input->diagnostics;
    if (list->count < 2)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (compare(&list->items[kept - 1], &list->items[i]) != 0)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

void rt_input_add_errors(struct rt_input *input, struct rt_diagnostics *diagnostics) {
    rt_input_sort(input);
    for (size_t i = 0; i < input->diagnostics.count; i++)
        if (input->diagnostics.items[i].severity == RT_SEVERITY_ERROR)
            RT_PUSH(input->arena, *diagnostics, input->diagnostics.items[i]);
}

const char *rt_brief(struct rt_arena *arena, const char *text) {
    size_t size = rt_utf8_prefix(text, BRIEF_LENGTH);
    return text[size] ? rt_arena_printf(arena, "%.*s…", (int)size, text) : text;
}
