/* One failed lookup, repaired in the text of its flow. Only the values of a selector change, each
 * within its line, so comments and layout stay as they are. */
#ifndef RT_RECORDER_REPAIR_H
#define RT_RECORDER_REPAIR_H

#include "compiler/library.h"
#include "tape/tape.h"

enum rt_repair_kind {
    RT_REPAIR_SOUND,
    RT_REPAIR_GUESS,  /* by place alone: it stands only if the flow's later lookups bear it out */
    RT_REPAIR_ADVICE, /* it changes what an assertion says, which only the author may do */
};

/* Replaces a span of a source. */
struct rt_edit {
    struct rt_span span;
    const char *text;
};

/* All of it lives in the caller's arena. */
struct rt_repair {
    enum rt_repair_kind kind;
    struct rt_span span; /* of the step */
    const char *words;   /* what became of the element, or why there is no repair */
    RT_LIST(struct rt_edit) edits;
};

/* `units` are the parsed sources of the program that had `fault`, with `now` on the screen. False
 * if there is no repair. */
bool rt_repair_lookup(struct rt_arena *arena, struct rt_tape *reference, struct rt_units units,
                      const struct rt_fault *fault, const struct rt_screen *now,
                      struct rt_repair *repair);

/* `text`, the source of the repair's step, with its edits made. */
const char *rt_repair_apply(struct rt_arena *arena, const struct rt_repair *repair,
                            const char *text);

/* patch.c: showing and writing changed sources. */

/* Whole lines in place of a text's lines from `first` up to `end`, which count from 0. */
struct rt_splice {
    size_t first, end;
    const char *text;
};
/* In the order of the text, with none overlapping. */
struct rt_splices {
    struct rt_splice *items;
    size_t count, capacity;
};
const char *rt_spliced(struct rt_arena *arena, const char *before, struct rt_splices splices);
/* Appends them as a unified diff. patch(1) compares bytes, so its lines keep the BOM and CRLF of
 * the file at `path`; a UTF-16 file, which patch(1) cannot read, gets plain UTF-8. */
void rt_put_splices(struct rt_buf *out, const char *path, const char *before,
                    struct rt_splices splices);

/* The same for two texts with the same number of lines; nothing if they are equal. */
void rt_put_patch(struct rt_buf *out, const char *path, const char *before, const char *after);

/* Writes `text` over a file in that file's own encoding and line ends. Fails if the file no longer
 * reads as `before`. */
bool rt_rewrite_source(const char *path, const char *before, const char *text,
                       struct rt_error *err);

#endif
