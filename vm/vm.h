/* Runs one program on one device. */
#ifndef RT_VM_VM_H
#define RT_VM_VM_H

#include "base/mask.h"
#include "vm/events.h"

enum rt_question {
    RT_QUESTION_ASSERTION, /* is `text` true of the screen? */
    RT_QUESTION_DEFECTS,   /* is the screen free of defects? */
    RT_QUESTION_TEXT,      /* what does the screen say to `text`? */
};

struct rt_reply {
    bool yes;
    const char *text; /* the reason, or the answer to RT_QUESTION_TEXT; in the caller's arena */
};

/* What the AI commands ask. `text` is masked. */
struct rt_model {
    bool (*ask)(struct rt_model *model, enum rt_question question, const char *text,
                const struct rt_buf *png, struct rt_arena *arena, struct rt_reply *reply,
                struct rt_error *err);
};

/* What takeScreenshot took; masked. */
struct rt_shot {
    const char *name;
    const struct rt_buf *display, *crop; /* PNGs; the crop is NULL without `cropOn` */
    const struct rt_screen *tree;        /* or NULL */
};

/* The caller's part in a visual run. A failure of any call is a hard failure of the flow. */
struct rt_stagehand {
    /* Before the first step, once the flow's app is known; that may be NULL. */
    bool (*prepare)(struct rt_stagehand *stagehand, const char *app, struct rt_error *err);
    bool (*keep)(struct rt_stagehand *stagehand, const struct rt_shot *shot, struct rt_error *err);
    /* As each step ends or fails: whether what was prepared is still so. */
    bool (*check)(struct rt_stagehand *stagehand, struct rt_error *err);
};

/* `{0}` gives the defaults. Whatever is pointed to outlives the run. */
struct rt_run_options {
    /* Bound in order before the flow's own env: MAESTRO_* of the process, -e, MAESTRO_FILENAME and
     * the like are all the caller's to add. */
    struct rt_pairs env;
    /* Gains the flow's declared secrets as they are bound and passwords as they are typed, so that
     * the caller can mask the log and the sources afterwards. NULL for a private one. */
    struct rt_mask *mask;
    struct rt_http *http;   /* NULL for rt_system_http() */
    struct rt_model *model; /* NULL: the AI commands fail softly, which by default is a warning */
    struct rt_stagehand *stagehand; /* or NULL */
    uint64_t seed;
    RT_LIST(struct rt_sink *) sinks;
    const char *output_folder; /* of screenshots, diffs and recordings; NULL for "." */

    bool maestro_pace;    /* also if the flow says so */
    bool allow_crash;     /* likewise */
    rt_ms lookup_timeout; /* 0 for 17 s */
    /* In place of 7 s, if `has_absence_timeout`. The flow's own `absenceTimeout` wins. */
    rt_ms absence_timeout;
    bool has_absence_timeout;
    rt_ms window, long_window; /* the reaction windows; 0 for 500 and 1500 */
    rt_rule_set rules_off;
    bool no_scripts; /* a step that needs JavaScript fails with RT_UNAVAILABLE */
    bool no_files;   /* steps that would read or write a file of this computer do nothing */

    /* Set for a live verb: what the last run left here (or nothing) tells this one of the last
     * action, and is replaced at its end. It holds no secret, so it may be kept in a file; damaged
     * or outdated bytes are ignored. A live run does not reset the crash watch, and its barrier
     * only catches up with the log: the next verb does the waiting. */
    struct rt_buf *memory;
    /* With `memory`: the barrier also waits for the reaction, for a verb that shows its result. */
    bool settle_at_end;
    /* A target with several matches is RT_AMBIGUOUS, where a flow would take the first. */
    bool refuse_several;
    /* Each read adds what OCR finds; also if the program has an `ocr` selector. */
    bool ocr;
};

/* Masked, like events. */
struct rt_outcome {
    /* `fault.kind` is RT_FAILURE_NONE if the flow passed. A soft or hard failure has RT_FAILED,
     * RT_SCRIPT or RT_UNAVAILABLE; in a live run a lookup keeps RT_NOT_FOUND or RT_AMBIGUOUS. */
    struct rt_fault fault;
    const struct rt_crash *crash; /* the one that failed the flow, or NULL */
    struct rt_screen *screen;     /* the last one read before the failure or the end, or NULL */
    struct rt_buf screenshot;     /* a PNG from when the flow failed, before its hooks; or empty */
    rt_ms duration;
    int steps, warnings;       /* executed steps; warned steps and warnings */
    struct rt_profile profile; /* of the whole run, the barrier included */
    struct rt_arena arena;
};

/* Whether the flow passed. `outcome` is filled either way, and needs rt_outcome_free. */
bool rt_run(const struct rt_program *program, struct rt_device *device,
            const struct rt_run_options *options, struct rt_outcome *outcome);
void rt_outcome_free(struct rt_outcome *outcome);

/* Fails as the device if that is a lock screen. `screen` may be NULL. */
bool rt_check_unlocked(const struct rt_screen *screen, struct rt_error *err);

#endif
