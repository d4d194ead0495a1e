/* The flow language as data. The parser, the lowering, the schema, the command reference and the
 * formatter all read these tables; row order is key order. */
#ifndef RT_COMPILER_TABLE_H
#define RT_COMPILER_TABLE_H

#include "base/arena.h"

enum rt_type {
    RT_TYPE_TEXT,
    RT_TYPE_INT,
    RT_TYPE_FLOAT,
    RT_TYPE_BOOL,
    RT_TYPE_CHOICE, /* one of `choices`, in any case */
    RT_TYPE_TRAITS, /* several of `choices`, with spaces between */
    RT_TYPE_TEXTS,
    RT_TYPE_MAP,       /* of texts */
    RT_TYPE_ARGUMENTS, /* a map whose values keep their YAML type */
    RT_TYPE_RECORD,    /* a map of `shape` */
    RT_TYPE_SELECTOR,
    RT_TYPE_SELECTORS,
    RT_TYPE_COMMANDS,
    RT_TYPE_FLOW, /* these three are paths from the file that holds them */
    RT_TYPE_SCRIPT,
    RT_TYPE_MEDIA,
    RT_TYPE_ANY,
};

enum rt_field_flag {
    RT_FIELD_REQUIRED = 1 << 0,
    RT_FIELD_EXPANDED = 1 << 1,  /* `${}` works in it */
    RT_FIELD_REPRINTED = 1 << 2, /* an unquoted number or boolean is printed again: 0123 is 83 */
    RT_FIELD_STRICT = 1 << 3,    /* in a map, an unquoted number or boolean is an error */
    RT_FIELD_NUMERIC = 1 << 4,   /* text that must expand to a number */
    RT_FIELD_LONE = 1 << 5,      /* a list that may be written as its only item */
    RT_FIELD_ADDITION = 1 << 6,  /* Maestro does not have it */
    RT_FIELD_UNUSED = 1 << 7,    /* accepted, and does nothing on Android */
    RT_FIELD_CODED = 1 << 8,     /* a choice that may be given by value; Maestro has only names */
};

struct rt_choice {
    const char *name; /* NULL ends a list */
    int value;
};

struct rt_field {
    const char *name; /* NULL ends a group */
    enum rt_type type;
    unsigned flags;
    const char *fallback; /* the default, as it would be written; or NULL */
    const char *doc;
    const struct rt_choice *choices;
    const struct rt_shape *shape;
};

/* The keys of a map, in groups so that commands can share some. */
struct rt_shape {
    const struct rt_field *groups[4];
    bool is_lax; /* an unknown key is no error */
};

enum rt_command_flag {
    RT_COMMAND_BARE = 1 << 0,      /* `- back` */
    RT_COMMAND_SELECTOR = 1 << 1,  /* its value is a selector, whose map holds its other keys */
    RT_COMMAND_PASSIVE = 1 << 2,   /* no interaction: it does not restart the lookup clock */
    RT_COMMAND_BLOCK = 1 << 3,     /* it holds other commands */
    RT_COMMAND_ASSERTION = 1 << 4, /* it checks the app */
    RT_COMMAND_ADDITION = 1 << 5,  /* Maestro does not have it */
};

struct rt_command;
struct rt_emitter;
struct rt_input;

struct rt_command_info {
    const char *name;
    unsigned flags;
    const char *shorthand; /* the key that `name: value` fills, or NULL */
    struct rt_shape shape;
    void (*lower)(struct rt_emitter *emitter, const struct rt_command *command);
    int variant; /* tells apart the commands that share `lower` */
    /* The step in plain words. `{key}` is a value, `{}` the keys as a selector and `{?}` as a
     * condition. A part in square brackets is left out unless its keys are given and its booleans
     * are true. */
    const char *words;
    const char *doc, *example;
    /* Reports what the keys cannot say one by one. May be NULL. */
    void (*check)(struct rt_input *input, const struct rt_command *command);
};

extern const struct rt_command_info rt_commands[];
extern const size_t rt_command_count;
/* NULL if there is none. */
const struct rt_command_info *rt_command_named(const char *name);
/* What `action:` may name, ending with NULL. */
extern const char *const rt_action_names[];

extern const struct rt_field rt_match_fields[], rt_touch_fields[], rt_common_fields[];
extern const struct rt_field rt_model_fields[];
extern const struct rt_shape rt_selector_shape, rt_condition_shape;
extern const struct rt_shape rt_header_shape, rt_workspace_shape;
extern const struct rt_choice rt_orientations[];

/* Visits a shape's fields in order: `RT_FOR_FIELDS(field, shape) { ... }`. Leave with `return`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `field` is a name being declared. */
#define RT_FOR_FIELDS(field, shape) \
    for (const struct rt_field *const *field##_group = (shape)->groups; \
         field##_group < (shape)->groups + RT_COUNT((shape)->groups); field##_group++) \
        for (const struct rt_field *field = *field##_group; field && field->name; field++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL if the shape has no such key. */
const struct rt_field *rt_shape_field(const struct rt_shape *shape, const char *name);
/* Ignores case and underscores. NULL if there is none. */
const struct rt_choice *rt_choice_named(const struct rt_choice *choices, const char *name);

#endif
