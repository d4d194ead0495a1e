/* Time, real or virtual. */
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

#endif
