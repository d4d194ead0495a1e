/* Single actions of a tape as steps of a flow. */
#ifndef RT_RECORDER_STEPS_H
#define RT_RECORDER_STEPS_H

#include "recorder/chooser.h"
#include "recorder/save.h"

/* A flow being written. */
struct rt_draft {
    struct rt_arena *arena;
    struct rt_buf body;
    struct rt_saved saved;
    const char *app;        /* the flow's appId */
    RT_LIST(size_t) starts; /* of each step in `body` */
    bool is_noted;          /* a comment came last */
};

/* Adds a step; the format gives what follows `- `. */
void rt_draft_step(struct rt_draft *draft, const char *format, ...) RT_PRINTF(2, 3);
/* Adds a comment, and gives it as it was written. */
const char *rt_draft_comment(struct rt_draft *draft, const char *text);
/* Adds a comment, which is also a warning. */
void rt_draft_note(struct rt_draft *draft, const char *format, ...) RT_PRINTF(2, 3);
/* Declares the secrets of a record. */
void rt_draft_secrets(struct rt_draft *draft, const struct rt_tape_record *record);

/* Any gesture but typing. `screen` is what it was aimed on, or NULL. */
void rt_draft_gesture(struct rt_draft *draft, const struct rt_gesture *gesture,
                      const struct rt_screen *screen);
/* The typing of `record`, with `text` in place of its own. */
void rt_draft_typing(struct rt_draft *draft, const struct rt_tape_record *record, const char *text,
                     const struct rt_screen *screen);
/* The controls of one step, which for a launch are several. */
void rt_draft_controls(struct rt_draft *draft, const struct rt_tape_record *const *controls,
                       size_t count);
void rt_draft_shell(struct rt_draft *draft, const struct rt_tape_record *record);

#endif
