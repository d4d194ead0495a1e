/* A clock whose sleep only adds. */
#ifndef RT_TESTS_CLOCK_H
#define RT_TESTS_CLOCK_H

#include "base/arena.h"
#include "base/clock.h"

struct test_clock {
    struct rt_clock clock;
    rt_ms time;
};

static inline rt_ms test_clock_now(struct rt_clock *clock) {
    return ((struct test_clock *)clock)->time;
}

static inline void test_clock_sleep(struct rt_clock *clock, rt_ms duration) {
    ((struct test_clock *)clock)->time += RT_MAX(duration, 0);
}

static inline struct test_clock test_clock_at(rt_ms time) {
    return (struct test_clock){{test_clock_now, test_clock_sleep}, time};
}

#endif
