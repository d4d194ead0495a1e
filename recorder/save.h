/* A tape, written as the flow that a person would have written. See docs/tapes.md. */
#ifndef RT_RECORDER_SAVE_H
#define RT_RECORDER_SAVE_H

#include "tape/tape.h"

/* Begins the comment above the steps of a goal. It is the one comment that is no warning. */
#define RT_GOAL_COMMENT "# Goal: "

/* One step of the flow, and where on the tape it comes from. */
struct rt_saved_part {
    const char *yaml;  /* its lines, with the comments on it */
    size_t first, end; /* the records from its action or check up to the next */
    bool is_landmark;  /* an assertion on the page that the action at `first` brought up */
};

/* All of it lives in the caller's arena. */
struct rt_saved {
    const char *yaml;
    const char *app;
    int steps;
    RT_LIST(struct rt_saved_part) parts; /* one for each step */
    struct rt_strings secrets;           /* the variables that a run of the flow needs */
    struct rt_strings warnings;          /* weak selectors, and what a flow cannot say */
    const char *crash;          /* the cause of the crash that ended the recording, or NULL */
    struct rt_pairs parameters; /* variables with a default */
};

/* Whether the tape holds an action or a check. */
bool rt_has_steps(const struct rt_tape *tape);
/* The flow has been compiled once. Fails with RT_BAD_FILE if the tape holds no action or check. */
bool rt_save(struct rt_arena *arena, struct rt_tape *tape, struct rt_saved *saved,
             struct rt_error *err);
/* The same for the tape of a goal, whose start has been seen to and which ends in its evidence. */
bool rt_save_goal(struct rt_arena *arena, struct rt_tape *tape, struct rt_saved *saved,
                  struct rt_error *err);
/* The same for steps that go into a flow whose appId is `app`. */
bool rt_save_part(struct rt_arena *arena, struct rt_tape *tape, const char *app,
                  struct rt_saved *saved, struct rt_error *err);

/* "saved 5 steps to PATH", and the variables that a run needs. */
const char *rt_saved_words(struct rt_arena *arena, const struct rt_saved *saved, const char *path);

/* The reference recording of a flow: `login.tape` for `login.yaml`. */
const char *rt_reference_tape(struct rt_arena *arena, const char *flow);

/* Whether a package is a home screen's; and whether it is that or the system's, and so no app. */
bool rt_is_launcher(const char *package);
bool rt_is_home(const char *package);

/* Whether a swipe from `start` moves the list that scrollUntilVisible would, which swipes from the
 * middle of the display. */
bool rt_scrolls_middle(const struct rt_screen *screen, struct rt_point start);

#endif
