/* The state of a run, and what the files of vm/ share. Nothing outside vm/ includes this.
 *
 * A function that returns false has filled `vm->err`; vm/failure.c turns that into a failure. */
#ifndef RT_VM_MACHINE_H
#define RT_VM_MACHINE_H

#include "base/random.h"
#include "base/script/script.h"
#include "base/text.h"
#include "screen/keycodes.h"
#include "screen/selector.h"
#include "vm/history.h"
#include "vm/story.h"
#include "vm/vm.h"

/* Milliseconds. docs/waiting.md gives the reason for each. */
enum {
    RT_FRAME_MS = 16,
    RT_PATIENCE_MS = 2000, /* with a target that is not ready, or a screen that does not rest */
    RT_BUSY_MS = 5000,     /* with a progress indicator or an empty tree */
};

/* A failure on its way to a handler. */
struct rt_raised {
    struct rt_fault fault;
    struct rt_crash *crash;
    struct rt_screen *screen;
    struct rt_buf screenshot;
    bool pictured;
    struct rt_arena arena;
};

enum rt_frame_kind {
    RT_FRAME_STEP,
    RT_FRAME_HANDLER,
    RT_FRAME_FAILURE,
    RT_FRAME_SCOPE,
    RT_FRAME_COUNTER,
    RT_FRAME_CALL,
};

struct rt_step_frame {
    struct rt_step_run run;
    char *label; /* expanded, on the heap; or NULL */
    bool announced;
    enum rt_step_status status;
    struct rt_raised *warning;
    rt_ms began;
    struct rt_profile profile; /* the run's, when it began */
    struct rt_step_frame *outer;
};

struct rt_vm_frame {
    enum rt_frame_kind kind;
    union {
        struct rt_step_frame step;
        struct {
            enum rt_catch catches;
            int32_t address;
        } handler;
        struct rt_raised *failure;
        struct {
            int64_t left;
            bool used;
        } counter;
        int32_t return_address;
    };
};

/* A selector of the program, compiled; again only when its variables give other text. */
struct rt_compiled {
    struct rt_arena arena;
    const struct rt_selector *selector;
    struct rt_matcher *matcher;
    struct rt_buf packed;
    bool is_constant;
};

struct rt_scrolling {
    bool active, has_ended;
    bool is_resuming; /* the screen changed after the list seemed to have ended */
    int swipes, idle_swipes, swipes_back, nudges;
    int nudge;             /* pixels that would bring the element in, or 0 */
    uint64_t landmarks[8]; /* hashes of labels that the last drag should have left in view */
    size_t landmark_count;
};

/* The registers of one lookup. */
struct rt_lookup {
    rt_ms began, deadline;
    bool has_own_timeout;
    struct rt_compiled *compiled;
    enum rt_need need;
    struct rt_story story;
    struct rt_screen *screen; /* of the element */
    const struct rt_node *element;
    struct rt_point open_point; /* where a touch reaches the element */
    struct rt_scrolling scroll;
    bool has_missed; /* the failure being raised is that nothing matched */
};

struct rt_machine {
    const struct rt_program *program;
    struct rt_device *device;
    struct rt_run_options options; /* with the defaults filled in */
    struct rt_http http;           /* what scripts call */
    struct rt_script *script;
    struct rt_random random;
    struct rt_arena scratch; /* emptied after each op */

    int32_t next; /* the address after the running op */
    bool finished;
    struct rt_vm_frame *frames;
    int depth;
    struct rt_step_frame *step;     /* the innermost, or NULL */
    int32_t last_step, acting_step; /* the last to end and to act; RT_NONE if none has */
    int last_step_number, steps, warnings;

    struct rt_error err;
    struct rt_error interruption; /* what ended a wait inside a script; it outranks `err` */
    bool is_soft;
    bool has_locked; /* the flow has pressed a key that locks the screen */
    struct rt_buf story;
    struct rt_raised *rethrown; /* raised in place of `err` */
    struct rt_crash *crash;     /* the one that `err` tells of */
    struct rt_crash *held_crash;
    bool expects_crash;

    bool flag;
    struct rt_lookup lookup;
    struct rt_compiled *selectors;
    struct rt_point point, start;
    bool aims_at_element, has_crop;
    struct rt_rect crop;
    struct rt_output result;
    rt_ms rest_limit;

    struct rt_history history;
    int reuses; /* of the last read, by waits that needed no other */
    rt_ms waiting_since, interacted_at;
    struct rt_profile profile;
    char *recording; /* where it will go, or NULL */
    double latitude, longitude;
};

#define X(NAME, name, operands, doc) bool rt_op_##name(struct rt_machine *vm, const int32_t *arg);
RT_OPS(X)
#undef X

static inline rt_ms rt_vm_now(const struct rt_machine *vm) {
    return vm->device->clock->now(vm->device->clock);
}
static inline bool rt_vm_obeys(const struct rt_machine *vm, enum rt_rule rule) {
    return !(vm->options.rules_off & (1U << rule));
}
static inline struct rt_screen *rt_vm_screen(const struct rt_machine *vm) {
    return vm->history.now.screen;
}
static inline const char *rt_vm_string(const struct rt_machine *vm, int32_t operand) {
    return rt_program_string(vm->program, operand);
}

/* vm/frames.c */
struct rt_vm_frame *rt_vm_push(struct rt_machine *vm, enum rt_frame_kind kind);
/* Pops the top frame, whatever it is. A step fails with `failure` if that is given. */
void rt_vm_pop(struct rt_machine *vm, const struct rt_raised *failure);
/* The next instruction with `op` in the running step, or NULL. */
const struct rt_instruction *rt_vm_coming(const struct rt_machine *vm, enum rt_op op);
/* Emits the running step's beginning, if that was put off. */
void rt_vm_announce(struct rt_machine *vm);

/* vm/failure.c */
/* Fails softly; the message is masked before it is cut. Returns false. */
bool rt_vm_soft(struct rt_machine *vm, const char *format, ...) RT_PRINTF(2, 3);
bool rt_vm_hard(struct rt_machine *vm, const char *format, ...) RT_PRINTF(2, 3);
/* Fails as the device, if the last read shows a lock screen that the flow did not bring up. */
bool rt_vm_check_unlocked(struct rt_machine *vm);
/* Hands the failure of the op just run to its handler. Returns it if there is none. */
struct rt_raised *rt_vm_raise(struct rt_machine *vm);
void rt_raised_free(struct rt_raised *raised);

/* vm/crash.c: false if the run must stop for a crash or a cancellation. */
bool rt_vm_check(struct rt_machine *vm);
/* The same, after catching up with the log. */
bool rt_vm_check_log(struct rt_machine *vm);
/* Ends the effect of EXPECT_CRASH; a crash that was held back counts after all. */
bool rt_vm_release_crash(struct rt_machine *vm);

/* vm/emit.c */
/* Fills in the time and the step, masks the event and gives it to each sink. */
void rt_vm_emit(struct rt_machine *vm, struct rt_event event);
void rt_vm_warn(struct rt_machine *vm, const char *format, ...) RT_PRINTF(2, 3);
/* Sets the total, and bills the host for what nothing else was billed for. */
void rt_profile_close(struct rt_profile *profile, rt_ms total);
/* The result may be in the scratch arena. */
const char *rt_vm_masked(struct rt_machine *vm, const char *text);
/* `text`, masked, in quotes, and cut short if it is long; in the scratch arena. */
const char *rt_vm_quoted(struct rt_machine *vm, const char *text);

/* vm/variables.c */
/* In the scratch arena. Warns of a declared secret that is not set. */
const char *rt_vm_expand_text(struct rt_machine *vm, const char *text);
/* A template operand, expanded in the scratch arena; `fallback` if it is absent. */
const char *rt_vm_expand(struct rt_machine *vm, int32_t operand, const char *fallback);
void rt_vm_mask_if_secret(struct rt_machine *vm, const char *name, const char *value);
/* Sets a variable, and masks its value if it is a secret. */
void rt_vm_set(struct rt_machine *vm, const char *name, const char *value);
/* A timeout operand; `*out` stays if it is absent. */
bool rt_vm_milliseconds(struct rt_machine *vm, int32_t operand, rt_ms *out);
void rt_vm_start_scripts(struct rt_machine *vm);

/* vm/calls.c: each call to the device, with its event, its bill and its crash check. */
bool rt_vm_read(struct rt_machine *vm, struct rt_read request);
/* Bills `account`, one of the profile's. */
bool rt_vm_sleep(struct rt_machine *vm, rt_ms duration, rt_ms *account);
/* `shown` is what the event says in place of the text, or NULL. */
bool rt_vm_send(struct rt_machine *vm, const struct rt_gesture *gesture,
                const struct rt_node *target, const char *shown);
/* Starts a reaction window; `at` and `rest_limit` are filled in. */
void rt_vm_acted(struct rt_machine *vm, struct rt_action action);
bool rt_vm_control(struct rt_machine *vm, const struct rt_control *request,
                   struct rt_answer *answer);
/* `variable` is the one that will hold the output, or NULL. */
bool rt_vm_shell(struct rt_machine *vm, const char *command, const char *variable,
                 struct rt_output *output);
bool rt_vm_screenshot(struct rt_machine *vm, struct rt_buf *png);
bool rt_vm_fingerprint(struct rt_machine *vm, uint64_t *hash);
bool rt_vm_log_barrier(struct rt_machine *vm);

/* vm/gestures.c */
bool rt_vm_tap(struct rt_machine *vm, struct rt_gesture tap, const struct rt_node *target);
bool rt_vm_swipe(struct rt_machine *vm, struct rt_gesture swipe, enum rt_action_kind kind);
/* `from`, moved towards `direction` until a tenth of the screen is left. */
struct rt_point rt_edge_point(const struct rt_screen *screen, struct rt_point from,
                              enum rt_direction direction);

/* vm/lookup.c */
void rt_vm_free_lookups(struct rt_machine *vm);

#endif
