#include "tests/fuzz/fuzz.h"

#include <libxml/parser.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cancel.h"
#include "tests/fuzz/sandbox.h"

static const struct fuzz_target targets[] = {
#define X(name) {#name, fuzz_##name},
    FUZZ_TARGETS(X)
#undef X
};

const struct fuzz_target *fuzz_target_named(const char *name) {
    for (size_t i = 0; i < RT_COUNT(targets); i++)
        if (rt_equal(targets[i].name, name))
            return &targets[i];
    return NULL;
}

bool fuzz_feed(const struct fuzz_target *target, const void *data, size_t size) {
    struct rt_arena arena = {0};
    sandbox_enter(&arena);
    bool accepted = target->feed(&arena, (struct fuzz_bytes){data, size});
    sandbox_leave();
    rt_cancel_reset();
    rt_arena_destroy(&arena);
    return accepted;
}

void fuzz_broken(const char *promise, const char *file, int line) {
    sandbox_leave();
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

struct fuzz_bytes fuzz_take_part(struct rt_arena *arena, struct fuzz_bytes *rest) {
    static const char rule[4] = "\n%%\n";
    size_t size = 0;
    while (size < rest->size && (rest->data[size] != '\n' || rest->size - size < sizeof rule ||
                                 memcmp(rest->data + size, rule, sizeof rule) != 0))
        size++;
    char *copy = rt_arena_alloc(arena, size, 1);
    if (size) {
        memcpy(copy, rest->data, size);
    }
    size_t used = RT_MIN(rest->size, size + sizeof rule);
    if (used)
        *rest = (struct fuzz_bytes){rest->data + used, rest->size - used};
    return (struct fuzz_bytes){copy, size};
}

const char *fuzz_text(struct rt_arena *arena, struct fuzz_bytes bytes) {
    return rt_utf8_repair(arena, bytes.data, bytes.size);
}

bool fuzz_is_xml(const struct rt_buf *text) {
    xmlDoc *document = xmlReadMemory(text->data, (int)text->size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    bool is_xml = document;
    xmlFreeDoc(document);
    return is_xml;
}
