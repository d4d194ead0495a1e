/* What parse.c, which reads structure, and values.c, which reads single values, share. */
#ifndef RT_COMPILER_PARSER_H
#define RT_COMPILER_PARSER_H

#include "compiler/flow.h"

struct rt_parser {
    struct rt_input *input;
    struct rt_flow *flow;
    size_t selector_depth, selector_parts;
};

/* Fills `value` from its `node`, as its field's type says; `name` is what messages call it.
 * False, with an error reported, if it does not fit. */
bool rt_parse_value(struct rt_parser *parser, const char *name, struct rt_value *value);

/* `name` is the command or key that holds the map. */
bool rt_parse_record(struct rt_parser *parser, const char *name, const struct rt_yaml *map,
                     const struct rt_shape *shape, struct rt_record *record);
struct rt_command_list rt_parse_commands(struct rt_parser *parser, const struct rt_yaml *list);

/* Reports that `name` takes `expected` and not `node`. Returns false. */
bool rt_report_mismatch(struct rt_input *input, const char *name, const char *expected,
                        const struct rt_yaml *node);
/* The same where a map or a list is expected, with `hint` unless a pasted space is to blame. */
bool rt_report_no_collection(struct rt_input *input, const char *name, const char *expected,
                             const struct rt_yaml *node, const char *hint);
/* `names` as "`a`, `b` or `c`". */
const char *rt_join_names(struct rt_arena *arena, struct rt_strings names);

#endif
