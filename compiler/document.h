/* YAML as a tree, with scalars typed as Maestro types them and aliases expanded. */
#ifndef RT_COMPILER_DOCUMENT_H
#define RT_COMPILER_DOCUMENT_H

#include "compiler/input.h"

#define RT_YAML_MAX_SIZE ((size_t)8 << 20)
enum {
    RT_YAML_MAX_DEPTH = 128,
    RT_YAML_MAX_NODES = 1000000,
    RT_YAML_MAX_ALIAS_BYTES = 4 << 20, /* what all aliases stand for, at 32 for each node */
};

enum rt_yaml_kind {
    RT_YAML_NULL,
    RT_YAML_BOOL,
    RT_YAML_INT,
    RT_YAML_FLOAT,
    RT_YAML_STRING,
    RT_YAML_LIST,
    RT_YAML_MAP,
};

/* An alias shares its anchor's node. */
struct rt_yaml {
    enum rt_yaml_kind kind;
    bool is_plain;    /* a scalar without quotes */
    const char *text; /* a scalar's; NULL otherwise */
    struct rt_span span;
    RT_LIST(struct rt_yaml *) children; /* a map's keys, always scalars, alternate with values */
    size_t weight;                      /* bytes, with aliases expanded */
    int height;
};

static inline bool rt_yaml_is_scalar(const struct rt_yaml *node) {
    return node->kind < RT_YAML_LIST;
}

struct rt_documents {
    const struct rt_yaml *first, *second; /* NULL if there are fewer */
    struct rt_span separator;             /* where the second starts */
};

/* Sets `input->text` from the file at `input->path`; reports and fails if it cannot. */
bool rt_input_read(struct rt_input *input);
/* Reports a file or folder that could not be read, and returns false. */
bool rt_report_unreadable(struct rt_input *input, const struct rt_error *err);

/* Reads the first two documents of `input->text`; reports and fails on bad YAML. */
bool rt_yaml_read(struct rt_input *input, struct rt_documents *documents);

/* The value of a map's key, or NULL. */
const struct rt_yaml *rt_yaml_get(const struct rt_yaml *map, const char *key);
/* "a list", "a number" and so on. */
const char *rt_yaml_kind_name(const struct rt_yaml *node);

/* scalar.c. The type of an unquoted scalar. */
enum rt_yaml_kind rt_scalar_kind(const char *text);
/* A scalar's value as Java prints it: `Yes` is "true", `0123` is "83" and `1e3` is "1000.0". */
const char *rt_scalar_reprint(struct rt_arena *arena, const struct rt_yaml *scalar);
/* A copy without the `_` that may group a number's digits. */
char *rt_without_underscores(struct rt_arena *arena, const char *text);

#endif
