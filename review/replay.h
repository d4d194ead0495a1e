/* Playing a flow that may be a stranger's against a tape. It reaches no device, network or file,
 * sees nothing of the process's environment, and always ends. */
#ifndef RT_REVIEW_REPLAY_H
#define RT_REVIEW_REPLAY_H

#include "vm/vm.h"

enum rt_fit {
    RT_FIT_YES,
    RT_FIT_NO,
    RT_FIT_UNKNOWN,
};

struct rt_tape_trial {
    const char *tape;
    struct rt_pairs env;
    bool runs_scripts;    /* their requests are still answered by the tape */
    struct rt_sink *sink; /* or NULL */
};

struct rt_verdict {
    enum rt_fit fit;
    const char *why;          /* unless it fits; masked */
    struct rt_span span;      /* of the step at which it stopped; line 0 if there is none */
    struct rt_screen *screen; /* the last one, or NULL; the caller releases it */
};

/* Uses SIGALRM, and the process's cancellation. */
struct rt_verdict rt_replay(struct rt_arena *arena, const struct rt_program *program,
                            struct rt_tape_trial replay);

#endif
