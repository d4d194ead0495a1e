/* What the compiler has to say about a file. */
#ifndef RT_COMPILER_DIAGNOSTIC_H
#define RT_COMPILER_DIAGNOSTIC_H

#include "bytecode/program.h"

enum rt_severity {
    RT_SEVERITY_ERROR,
    RT_SEVERITY_WARNING,
    RT_SEVERITY_NOTE
};

struct rt_diagnostic {
    enum rt_severity severity;
    const char *code; /* stable, such as "unknown-key" */
    const char *message;
    const char *hint;    /* or NULL */
    const char *path;    /* of the file that it is in, which may be one that the flow calls */
    const char *text;    /* that file's content; NULL if it is unread or not to be quoted */
    struct rt_span span; /* its `source` means nothing */
};

struct rt_diagnostics {
    struct rt_diagnostic *items;
    size_t count, capacity;
};

const char *rt_severity_name(enum rt_severity severity);
size_t rt_diagnostics_count(const struct rt_diagnostics *list, enum rt_severity severity);

/* Appends each with its excerpt, carets and hint. */
void rt_diagnostic_render(const struct rt_diagnostic *diagnostic, struct rt_buf *out);
void rt_diagnostics_render(const struct rt_diagnostics *list, struct rt_buf *out);

/* The first error as one line, with RT_BAD_FLOW. Returns false. */
bool rt_diagnostics_fail(const struct rt_diagnostics *list, struct rt_error *err);

#endif
