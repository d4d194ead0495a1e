/* The fuzz targets, each a function of untrusted bytes. docs/fuzzing.md says how they are run. */
#ifndef RT_TESTS_FUZZ_FUZZ_H
#define RT_TESTS_FUZZ_FUZZ_H

#include "base/text.h"
#include "screen/screen.h"

#define FUZZ_TARGETS(X) \
    X(flow) \
    X(bytecode) \
    X(wire) \
    X(adb) \
    X(dump) \
    X(tape) \
    X(results) \
    X(touch) \
    X(log) \
    X(dumpsys) \
    X(mcp) \
    X(view) \
    X(devtools) \
    X(model) \
    X(decision) \
    X(workflow)

struct fuzz_bytes {
    const char *data;
    size_t size;
};

/* `arena` is emptied after the call. Each returns whether the parser accepted the input, which a
 * seed must achieve unless its name starts with `bad-`. */
#define X(name) bool fuzz_##name(struct rt_arena *arena, struct fuzz_bytes input);
FUZZ_TARGETS(X)
#undef X

struct fuzz_target {
    const char *name;
    bool (*feed)(struct rt_arena *arena, struct fuzz_bytes input);
};

/* NULL if there is none. */
const struct fuzz_target *fuzz_target_named(const char *name);
/* Feeds the target inside the sandbox. */
bool fuzz_feed(const struct fuzz_target *target, const void *data, size_t size);

/* A promise that the sanitizers cannot check. */
#define FUZZ_REQUIRE(condition) \
    ((condition) ? (void)0 : fuzz_broken(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_broken(const char *promise, const char *file, int line);

/* Takes the bytes up to the next line of `%%`, as a copy of their exact size. */
struct fuzz_bytes fuzz_take_part(struct rt_arena *arena, struct fuzz_bytes *rest);
/* The bytes as the product's parsers get text from a device: in UTF-8, with no NUL. */
const char *fuzz_text(struct rt_arena *arena, struct fuzz_bytes bytes);

/* Whether libxml2 takes it for a document. */
bool fuzz_is_xml(const struct rt_buf *text);

/* Does with a screen what the verbs, the recorder and a tape do. */
void fuzz_use_screen(struct rt_arena *arena, struct rt_screen *screen);
/* A device that answers at random, and cancels a long run. There is only one. */
struct rt_device *fuzz_device(uint64_t seed);
/* Changes one thing in bytecode that verifies, and returns the new size; 0 for any other bytes. */
size_t fuzz_mutate_program(uint8_t *data, size_t size, size_t room, uint64_t seed);

#endif
