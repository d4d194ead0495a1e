/* A flow as the table understands it: commands, whose keys have checked values. */
#ifndef RT_COMPILER_FLOW_H
#define RT_COMPILER_FLOW_H

#include "base/index.h"
#include "compiler/document.h"
#include "compiler/table.h"

/* A map of some shape, or the shorthand for one. */
struct rt_record {
    const struct rt_shape *shape;
    struct rt_value *items; /* the keys that were given; each once, and none empty */
    size_t count, capacity;
};

struct rt_command {
    const struct rt_command_info *info;
    struct rt_span span; /* of its name */
    struct rt_record keys;
};

struct rt_command_list {
    struct rt_command *items;
    size_t count, capacity;
};

/* The field's type says which members are set. */
struct rt_value {
    const struct rt_field *field;
    const struct rt_yaml *key; /* NULL in a shorthand */
    const struct rt_yaml *node;
    const char *text;
    int32_t number; /* also a boolean, a choice's value or a set of traits */
    union {
        struct rt_strings texts;
        struct rt_map map;
        struct rt_record record;
        RT_LIST(struct rt_record) records;
        struct rt_command_list commands;
        size_t reference; /* which of the flow's references a flow or script path is */
    };
};

/* A file that a flow names. */
struct rt_reference {
    enum rt_type type;
    const char *path; /* as written */
    struct rt_span span;
    struct rt_unit *unit; /* set by the library; NULL for media, or if it is missing */
};

struct rt_flow {
    struct rt_record header;
    struct rt_command_list body;
    const char *app_id;  /* the header's `url` or `appId` */
    struct rt_index env; /* the header's entries, by name */
    RT_LIST(struct rt_reference) references;
    size_t weight; /* of its YAML */
};

/* These report every error to `input`, and keep what is sound. */
void rt_parse_flow(struct rt_input *input, struct rt_flow *flow);
/* A list of commands with no header; set `flow->app_id` first. */
void rt_parse_steps(struct rt_input *input, struct rt_flow *flow);
void rt_parse_workspace(struct rt_input *input, struct rt_record *config);
void rt_parse_selector(struct rt_input *input, struct rt_record *selector);

/* NULL if the key was not given. */
const struct rt_value *rt_get(const struct rt_record *record, const char *key);
/* These fall back on the table's default, and then on NULL, 0 or nothing. */
const char *rt_get_text(const struct rt_record *record, const char *key);
int32_t rt_get_number(const struct rt_record *record, const char *key);
const struct rt_record *rt_get_record(const struct rt_record *record, const char *key);
struct rt_strings rt_get_texts(const struct rt_record *record, const char *key);
struct rt_map rt_get_map(const struct rt_record *record, const char *key);
struct rt_command_list rt_get_commands(const struct rt_record *record, const char *key);

/* A map's entries by name. */
struct rt_index rt_index_map(struct rt_arena *arena, struct rt_map map);
/* Where the key is, or else the value. */
struct rt_span rt_key_span(const struct rt_value *value);
/* The app that a command acts on: its own or the flow's. NULL if there is neither. */
const char *rt_command_app(const struct rt_command *command, const struct rt_flow *flow);
/* Also true if the selector that the command waits for is optional. */
bool rt_command_is_optional(const struct rt_command *command);
/* A selector's record as the engine's data, without its `point`. It shares the strings. */
struct rt_selector *rt_record_selector(struct rt_arena *arena, const struct rt_record *record);
/* The step in plain words. */
const char *rt_command_words(struct rt_arena *arena, const struct rt_command *command,
                             const struct rt_flow *flow);

#endif
