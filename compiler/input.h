/* Reporting problems in one text. */
#ifndef RT_COMPILER_INPUT_H
#define RT_COMPILER_INPUT_H

#include "compiler/codes.h"

enum {
    RT_MOST_REPORTS = 1000 /* of each severity, for one input */
};

/* A text being compiled, and what has been said about it. */
struct rt_input {
    struct rt_arena *arena;
    const char *path, *text;
    struct rt_diagnostics diagnostics;
    size_t errors, warnings, notes; /* those past the limit count too */
    bool dropped_last;              /* the last report was past it, so a hint would be wasted */
};

/* Whether it ends in `.yaml`, `.yml` or `.js`, in any case. */
bool rt_is_source_name(const char *path);

/* Adds a diagnostic and returns false. It has no excerpt if the file is not named as a source,
 * since the line may be a password of an `.env`. Past the limit, it is only counted. */
bool rt_report(struct rt_input *input, enum rt_problem rule, struct rt_span span,
               const char *format, ...) RT_PRINTF(4, 5);
/* Gives the last diagnostic a hint, and returns false. */
bool rt_advise(struct rt_input *input, const char *format, ...) RT_PRINTF(2, 3);
/* Hints at the name nearest to `word`; false if none is near. */
bool rt_advise_nearest(struct rt_input *input, const char *word, struct rt_strings names);
/* Orders the diagnostics by place, and drops repeats, which aliases cause. */
void rt_input_sort(struct rt_input *input);
/* Appends its errors, in order, to a list in the same arena. */
void rt_input_add_errors(struct rt_input *input, struct rt_diagnostics *diagnostics);
/* `text` cut to a length that suits a message. */
const char *rt_brief(struct rt_arena *arena, const char *text);

#endif
