#include "compiler/diagnostic.h"

#include "base/text.h"
#include "compiler/codes.h"

const struct rt_problem_info rt_problems[RT_PROBLEM_COUNT] = {
#define X(NAME, code, severity, doc) {code, RT_SEVERITY_##severity, doc},
    RT_PROBLEMS(X)
#undef X
};

const struct rt_problem_info *rt_problem_named(const char *code) {
    for (size_t i = 0; i < RT_PROBLEM_COUNT; i++)
        if (rt_equal(rt_problems[i].code, code))
            return &rt_problems[i];
    return NULL;
}

const char *rt_severity_name(enum rt_severity severity) {
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}

size_t rt_diagnostics_count(const struct rt_diagnostics *list, enum rt_severity severity) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->items[i].severity == severity;
    return count;
}

void rt_diagnostic_render(const struct rt_diagnostic *diagnostic, struct rt_buf *out) {
    rt_buf_printf(out, "%s[%s]: ", rt_severity_name(diagnostic->severity), diagnostic->code);
    rt_put_printable(out, diagnostic->message);
    rt_buf_putc(out, '\n');
    rt_put_excerpt(out, diagnostic->path, diagnostic->text, diagnostic->span, NULL);
    if (diagnostic->hint)
        rt_put_line(out, "hint: ", diagnostic->hint);
}

void rt_diagnostics_render(const struct rt_diagnostics *list, struct rt_buf *out) {
    for (size_t i = 0; i < list->count; i++) {
        rt_buf_puts(out, i ? "\n" : "");
        rt_diagnostic_render(&list->items[i], out);
    }
}

bool rt_diagnostics_fail(const struct rt_diagnostics *list, struct rt_error *err) {
    for (size_t i = 0; i < list->count; i++) {
        const struct rt_diagnostic *first = &list->items[i];
        if (first->severity != RT_SEVERITY_ERROR)
            continue;
        rt_fail(err, RT_BAD_FLOW, "%s:%u:%u: %s", first->path, first->span.line, first->span.column,
                first->message);
        return first->hint ? rt_hint(err, "%s", first->hint) : false;
    }
    return rt_fail(err, RT_BAD_FLOW, "the flow does not compile");
}
