/* Time, randomness and cancellation. */
#ifndef RT_BASE_CLOCK_H
#define RT_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

typedef int64_t rt_ms;

/* Passed in, so that tests and tapes run on a virtual one. */
struct rt_clock {
    rt_ms (*now)(struct rt_clock *clock); /* monotonic */
    void (*sleep)(struct rt_clock *clock, rt_ms duration);
};

/* Its sleep ends early on cancellation. */
struct rt_clock *rt_system_clock(void);
rt_ms rt_now(void);       /* the system clock's time */
int64_t rt_now_us(void);  /* the same in microseconds */
rt_ms rt_wall_time(void); /* since 1970 */

/* SplitMix64: the same seed gives the same numbers everywhere. */
struct rt_random {
    uint64_t state;
};
uint64_t rt_random_next(struct rt_random *random);
uint64_t rt_random_below(struct rt_random *random, uint64_t bound);

/* Turns SIGINT, SIGTERM and SIGHUP into cancellation (a second one kills), and ignores SIGPIPE. */
void rt_cancel_on_signals(void);
/* The same in a forked child, whose cancellation is from then on its own. */
void rt_cancel_apart(void);
bool rt_cancelled(void);
/* Readable once cancelled, for poll(); -1 before rt_cancel_on_signals. */
int rt_cancel_fd(void);
void rt_cancel(void);
/* Forgets a cancellation, so that cleaning up can use blocking calls. */
void rt_cancel_reset(void);

#endif
