/* libyaml's errors, put in terms of the slip that usually causes them. */
#ifndef RT_COMPILER_SYNTAX_H
#define RT_COMPILER_SYNTAX_H

#include "compiler/document.h"

/* Reports what libyaml said about `span` in words that name the likely cause. Returns false. */
bool rt_report_syntax(struct rt_input *input, const char *problem, struct rt_span span,
                      struct rt_span context);
/* For text where a map, list or command should be: reports a no-break space that made it so, and
 * says whether there was one. */
bool rt_report_pasted_space(struct rt_input *input, const struct rt_yaml *node);
/* Whether `text` starts with a typographic quotation mark. */
bool rt_starts_with_smart_quote(const char *text);

#endif
