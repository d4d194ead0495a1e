#include "compiler/document.h"

#include "base/file.h"
#include "base/index.h"
#include "base/text.h"
#include "compiler/marks.h"
#include "compiler/syntax.h"

enum {
    NODE_WEIGHT = 32
};

struct reader {
    struct rt_input *input;
    yaml_parser_t parser;
    yaml_event_t event; /* the one being looked at */
    struct rt_index anchors;
    size_t nodes, alias_bytes;
};

static struct rt_span span_between(yaml_mark_t start, yaml_mark_t end) {
    size_t length = start.line == end.line ? end.column - start.column : 1;
    return (struct rt_span){0, (uint32_t)start.line + 1, (uint32_t)start.column + 1,
                            (uint32_t)length};
}

static struct rt_span event_span(const struct reader *r) {
    return span_between(r->event.start_mark, r->event.end_mark);
}

static struct rt_span span_at_offset(const char *text, size_t offset) {
    struct rt_span span = {0, 1, 1, 1};
    for (const char *at = text; *at && at < text + offset; span.column++)
        if (rt_utf8_next(&at) == '\n')
            span = (struct rt_span){0, span.line + 1, 0, 1};
    return span;
}

static bool pull(struct reader *r) {
    return rt_yaml_next(&r->parser, &r->event);
}

static bool advance(struct reader *r) {
    if (pull(r))
        return true;
    const yaml_parser_t *parser = &r->parser;
    struct rt_span span = parser->error == YAML_READER_ERROR
                              ? span_at_offset(r->input->text, parser->problem_offset)
                              : span_between(parser->problem_mark, parser->problem_mark);
    struct rt_span context =
        parser->context ? span_between(parser->context_mark, parser->context_mark) : span;
    return rt_report_syntax(r->input, parser->problem, span, context);
}

static bool too_deep(struct reader *r) {
    return rt_report(r->input, RT_PROBLEM_LIMIT, event_span(r),
                     "this nests deeper than the limit of %d levels", RT_YAML_MAX_DEPTH);
}

static struct rt_yaml *new_node(struct reader *r, enum rt_yaml_kind kind) {
    struct rt_yaml *node = RT_NEW(r->input->arena, struct rt_yaml);
    *node = (struct rt_yaml){.kind = kind, .span = event_span(r), .weight = NODE_WEIGHT};
    return node;
}

static struct rt_yaml *read_scalar(struct reader *r) {
    struct rt_yaml *node = new_node(r, RT_YAML_STRING);
    const char *tag = (const char *)r->event.data.scalar.tag;
    size_t size = r->event.data.scalar.length;
    node->text = rt_arena_copy(r->input->arena, r->event.data.scalar.value, size);
    node->weight += size;
    node->is_plain = r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (strlen(node->text) != size) {
        rt_report(r->input, RT_PROBLEM_BAD_VALUE, node->span, "text cannot hold a NUL character");
        return NULL;
    }
    bool is_typed = tag ? rt_equal(tag, YAML_INT_TAG) || rt_equal(tag, YAML_BOOL_TAG) ||
                              rt_equal(tag, YAML_FLOAT_TAG) || rt_equal(tag, YAML_NULL_TAG)
                        : node->is_plain;
    if (is_typed)
        node->kind = rt_scalar_kind(node->text);
    return node;
}

static struct rt_yaml *read_alias(struct reader *r, int depth) {
    const char *name = rt_arena_strdup(r->input->arena, (const char *)r->event.data.alias.anchor);
    struct rt_yaml *node = rt_index_get(&r->anchors, name);
    if (!node) {
        /* Maestro reads every alias as its name, and a flow may lean on that. */
        node = new_node(r, RT_YAML_STRING);
        node->text = name;
        rt_report(r->input, RT_PROBLEM_UNKNOWN_ALIAS, node->span,
                  "no anchor `&%s` ends before this, so it is the text `%s`", name, name);
        rt_advise(r->input, "put a text that starts with `*` in quotes");
        return node;
    }
    r->alias_bytes += node->weight;
    if (r->alias_bytes > RT_YAML_MAX_ALIAS_BYTES) {
        rt_report(r->input, RT_PROBLEM_LIMIT, event_span(r),
                  "aliases expand past the limit of %d MiB", RT_YAML_MAX_ALIAS_BYTES >> 20);
        rt_advise(r->input, "move repeated commands to a subflow");
        return NULL;
    }
    if (depth + node->height > RT_YAML_MAX_DEPTH) {
        too_deep(r);
        return NULL;
    }
    rt_report(r->input, RT_PROBLEM_DIFFERS, event_span(r),
              "retap expands this alias; Maestro reads it as the text `%s`", name);
    return node;
}

/* The maps that a `<<` entry brings in; none if the entry is an ordinary one. */
static size_t merged_maps(struct rt_yaml **entry, struct rt_yaml ***maps) {
    if (!entry[0]->is_plain || !rt_equal(entry[0]->text, "<<"))
        return 0;
    bool is_list = entry[1]->kind == RT_YAML_LIST;
    size_t count = is_list ? entry[1]->children.count : 1;
    *maps = is_list ? entry[1]->children.items : &entry[1];
    for (size_t i = 0; i < count; i++)
        if ((*maps)[i]->kind != RT_YAML_MAP)
            return 0;
    return count;
}

static void push_entry(struct rt_arena *arena, struct rt_yaml *map, struct rt_yaml **entry) {
    RT_PUSH(arena, map->children, entry[0]);
    RT_PUSH(arena, map->children, entry[1]);
}

/* Replaces `<<` entries by those of their maps' entries that the map does not have itself. */
static void apply_merges(struct rt_arena *arena, struct rt_yaml *map) {
    struct rt_yaml **own = map->children.items, **maps = NULL;
    struct rt_yaml merged = {0};
    struct rt_index present = {0};
    for (size_t i = 0; i < map->children.count; i += 2)
        rt_index_put(arena, &present, own[i]->text, own[i]);
    for (size_t i = 0; i < map->children.count; i += 2) {
        size_t count = merged_maps(&own[i], &maps);
        if (!count)
            push_entry(arena, &merged, &own[i]);
        for (size_t m = 0; m < count; m++)
            for (size_t k = 0; k < maps[m]->children.count; k += 2) {
                struct rt_yaml **entry = &maps[m]->children.items[k];
                if (rt_index_get(&present, entry[0]->text))
                    continue;
                rt_index_put(arena, &present, entry[0]->text, entry[0]);
                push_entry(arena, &merged, entry);
            }
    }
    map->children = merged.children;
}

static struct rt_yaml *read_node(struct reader *r, int depth);

static struct rt_yaml *read_collection(struct reader *r, enum rt_yaml_kind kind, int depth) {
    struct rt_yaml *node = new_node(r, kind);
    if (depth >= RT_YAML_MAX_DEPTH) {
        too_deep(r);
        return NULL;
    }
    while (advance(r)) {
        if (r->event.type == YAML_SEQUENCE_END_EVENT || r->event.type == YAML_MAPPING_END_EVENT) {
            if (rt_yaml_get(node, "<<"))
                apply_merges(r->input->arena, node);
            return node;
        }
        struct rt_yaml *child = read_node(r, depth + 1);
        if (!child)
            return NULL;
        if (kind == RT_YAML_MAP && node->children.count % 2 == 0 && !rt_yaml_is_scalar(child)) {
            rt_report(r->input, RT_PROBLEM_SYNTAX, child->span, "a key must be text, not %s",
                      rt_yaml_kind_name(child));
            rt_advise(r->input, "put a text that starts with `{` or `[` in quotes");
            return NULL;
        }
        RT_PUSH(r->input->arena, node->children, child);
        node->weight += child->weight;
        node->height = RT_MAX(node->height, child->height + 1);
    }
    return NULL;
}

static struct rt_yaml *read_node(struct reader *r, int depth) {
    const yaml_event_t *event = &r->event;
    if (++r->nodes > RT_YAML_MAX_NODES) {
        rt_report(r->input, RT_PROBLEM_LIMIT, event_span(r), "the file has more than %d YAML nodes",
                  RT_YAML_MAX_NODES);
        return NULL;
    }
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(r, depth);
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *name = is_scalar ? event->data.scalar.anchor
                              : is_list ? event->data.sequence_start.anchor
                                        : event->data.mapping_start.anchor;
    const char *anchor = rt_arena_strdup(r->input->arena, (const char *)name);
    struct rt_yaml *node = is_scalar
                               ? read_scalar(r)
                               : read_collection(r, is_list ? RT_YAML_LIST : RT_YAML_MAP, depth);
    if (node && anchor)
        rt_index_put(r->input->arena, &r->anchors, anchor, node);
    return node;
}

/* Leaves `*root` alone at the end of the stream. */
static bool read_document(struct reader *r, const struct rt_yaml **root, struct rt_span *start) {
    if (!advance(r))
        return false;
    if (r->event.type != YAML_DOCUMENT_START_EVENT)
        return true;
    *start = event_span(r);
    return advance(r) && (*root = read_node(r, 0)) != NULL && advance(r);
}

/* Maestro never reads this far, so nothing here is an error. */
static void warn_of_later_documents(struct reader *r) {
    while (pull(r) && r->event.type == YAML_DOCUMENT_START_EVENT) {
        struct rt_span separator = event_span(r);
        if (!pull(r) || r->event.type != YAML_SCALAR_EVENT || r->event.data.scalar.length) {
            rt_report(r->input, RT_PROBLEM_IGNORED_DOCUMENT, separator,
                      "nothing after this `---` is ever read");
            rt_advise(r->input, "remove it, or move the rest to a file of its own");
            return;
        }
        if (!pull(r))
            return;
    }
}

bool rt_report_unreadable(struct rt_input *input, const struct rt_error *err) {
    rt_report(input, RT_PROBLEM_UNREADABLE, (struct rt_span){0}, "%s", err->message);
    return *err->hint && rt_advise(input, "%s", err->hint);
}

bool rt_input_read(struct rt_input *input) {
    struct rt_error err = {0};
    input->text = rt_file_read_text(input->arena, input->path, RT_YAML_MAX_SIZE, &err);
    return input->text || rt_report_unreadable(input, &err);
}

bool rt_yaml_read(struct rt_input *input, struct rt_documents *documents) {
    struct reader r = {.input = input};
    *documents = (struct rt_documents){0};
    rt_yaml_open(&r.parser, rt_join_surrogates(input->arena, input->text));
    struct rt_span start;
    bool ok = advance(&r) && read_document(&r, &documents->first, &start) &&
              (!documents->first || read_document(&r, &documents->second, &documents->separator));
    if (ok && documents->second)
        warn_of_later_documents(&r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return ok;
}

const struct rt_yaml *rt_yaml_get(const struct rt_yaml *map, const char *key) {
    for (size_t i = map->kind == RT_YAML_MAP ? map->children.count : 0; i > 0; i -= 2)
        if (rt_equal(map->children.items[i - 2]->text, key))
            return map->children.items[i - 1];
    return NULL;
}

const char *rt_yaml_kind_name(const struct rt_yaml *node) {
    static const char *const names[] = {"nothing", "a boolean", "a number", "a number",
                                        "text",    "a list",    "a map"};
    return names[node->kind];
}
