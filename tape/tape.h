/* A tape: one SQLite file that holds a session. It is written as a sink of the VM's events, read as
 * a list of records, and played as a device. docs/tapes.md gives the format. */
#ifndef RT_TAPE_TAPE_H
#define RT_TAPE_TAPE_H

#include "vm/events.h"

#define RT_RECORD_KINDS(X) \
    X(FLOW_BEGIN, "flow-begin") /* text: the device; name: its driver; seed; flags */ \
    X(FLOW_END, "flow-end")     /* status: an rt_failure; text: the message */ \
    X(STEP, "step")             /* at its end. name: the command; text; status; detail: why */ \
    X(SCREEN, "screen")         /* screen */ \
    X(GESTURE, "gesture")       /* gesture; screen: what it was aimed on; secrets; flags; \
                                   name: the parameter that its text stands for */ \
    X(CONTROL, "control")       /* status: an rt_control_kind; name: the app; text; number: the \
                                   rotation; pairs: permissions; extras; flags; code, detail */ \
    X(SHELL, "shell")           /* text: the command; output; detail: its stderr; status */ \
    X(HTTP, "http")             /* name: the method; text: the URL; status; pairs; output */ \
    X(CRASH, "crash")           /* status: its kind; name; number: pid; text; detail: trace */ \
    X(SCREENSHOT, "screenshot") /* screen: the number of the picture */ \
    X(WARNING, "warning")       /* text */ \
    X(LOG, "log")               /* text */ \
    X(CHECK, "check")           /* text: a step in YAML; flags */ \
    X(ANSWER, "answer") /* status: an rt_question; text; output: the reply or error; flags; code \
                         */

enum rt_record_kind {
#define X(name, word) RT_RECORD_##name,
    RT_RECORD_KINDS(X)
#undef X
};

enum rt_record_flag {
    RT_RECORD_CHEAP_READS = 1 << 0,
    RT_RECORD_IMPORTED = 1 << 1,
    RT_RECORD_PASSWORD = 1 << 2, /* the text went into a password field, and is not stored */
    RT_RECORD_ON = 1 << 3,       /* of a control, or of its answer; a model's yes */
    RT_RECORD_CLEAR = 1 << 4,
    RT_RECORD_STOP = 1 << 5,
    RT_RECORD_FAILED = 1 << 6, /* a check that failed; a request with no answer */
    RT_RECORD_EXPECTED = 1 << 7,
    RT_RECORD_UNASSERTED = 1 << 8, /* an action whose page gets no assertion in a saved flow */
};

/* One event. The list above says what each kind uses; its other texts are "". */
struct rt_tape_record {
    enum rt_record_kind kind;
    /* On a clock that starts at 0 and stands still between flows, as between two live verbs. */
    rt_ms began, time;
    int step;       /* the number of the running step in its flow, or 0 */
    int64_t screen; /* for rt_tape_screen or rt_tape_picture, or 0 */
    int status, number, code, flags;
    int64_t seed;
    const char *name, *text, *output, *detail;
    struct rt_pairs pairs;
    struct rt_pairs extras;  /* with their values as YAML */
    struct rt_pairs secrets; /* the names of the secrets that show as `${NAME}` in the text */
    struct rt_gesture gesture;
};

/* Whether a control only asks, and so is no action. */
static inline bool rt_control_is_question(enum rt_control_kind kind) {
    return kind == RT_CONTROL_GET_AIRPLANE || kind == RT_CONTROL_GET_DARK_MODE ||
           kind == RT_CONTROL_GET_KEYBOARD;
}

static inline bool rt_record_is_action(const struct rt_tape_record *record) {
    return record->kind == RT_RECORD_GESTURE || record->kind == RT_RECORD_SHELL ||
           (record->kind == RT_RECORD_CONTROL && !rt_control_is_question(record->status));
}

/* Writing. */

struct rt_tape_options {
    bool append;                /* to the tape that is there, if one is; else it is replaced */
    const struct rt_mask *mask; /* the run's, or NULL; tells `${NAME}` from the same text typed */
    size_t full_at;             /* the size from which screens are thinned out; 0 for 50 MB */
};

struct rt_tape_writer;

/* Makes missing folders. NULL with RT_BAD_FILE. `options` may be NULL. */
struct rt_tape_writer *rt_tape_create(const char *path, const struct rt_tape_options *options,
                                      struct rt_error *err);
/* For rt_run_options.sinks. The file is whole after each step, even if the process is killed. */
struct rt_sink *rt_tape_sink(struct rt_tape_writer *writer);
/* Notes a live verb's check, for rt_save to write as it stands: `- assertVisible: "Cart"`. Call it
 * after the run, with any secret masked. A line that starts with `# ` becomes a comment. */
void rt_tape_add_check(struct rt_tape_writer *writer, const char *step, bool passed);
/* Frees the writer, which may be NULL. False if any write failed; a run goes on regardless. */
bool rt_tape_finish(struct rt_tape_writer *writer, struct rt_error *err);

/* Writes a tape from a folder of `NN.xml` and `actions.tsv`, and counts its screens. Nothing is
 * written unless all of them can be read. */
bool rt_tape_import(const char *folder, const char *path, int *screens, struct rt_error *err);

/* Replaces `to`, at once or not at all, with a tape that no writer is in the middle of. */
bool rt_tape_duplicate(const char *from, const char *to, struct rt_error *err);

/* Reading. */

struct rt_tape {
    const char *path;
    RT_LIST(struct rt_tape_record) records;
    struct rt_arena arena;
    struct sqlite3 *database;
    struct rt_error unread; /* of the first read that failed; all later ones fail with it */
};

/* Checks the whole file. NULL, with RT_BAD_FILE, if it is no tape, is damaged, or is newer. */
struct rt_tape *rt_tape_open(const char *path, struct rt_error *err);
void rt_tape_close(struct rt_tape *tape);
/* The caller releases it. */
struct rt_screen *rt_tape_screen(struct rt_tape *tape, int64_t number, struct rt_error *err);
/* Appends a PNG. */
bool rt_tape_picture(struct rt_tape *tape, int64_t number, struct rt_buf *png,
                     struct rt_error *err);

/* Adds a record of `tape`, changed or not, to another tape, with its screen or picture. The
 * secrets of the writer's mask, if it has one, go from its texts and its screen. */
bool rt_tape_copy(struct rt_tape_writer *writer, struct rt_tape *tape, struct rt_tape_record record,
                  struct rt_error *err);

/* Playing. */

/* The tape as a device on a virtual clock; close it with `ops->close`. `watch(device, NULL)`
 * rewinds it. `mask` is the run's, or NULL, and outlives the device: the secrets that it holds or
 * gains are put back where the tape has `${NAME}`. */
struct rt_device *rt_tape_play(const char *path, const struct rt_mask *mask, struct rt_error *err);
/* For the rt_run_options of a run on that device. */
struct rt_http *rt_tape_http(struct rt_device *device);
struct rt_model *rt_tape_model(struct rt_device *device);
uint64_t rt_tape_seed(const struct rt_device *device);

#endif
