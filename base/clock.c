#include "base/clock.h"

#include <poll.h>
#include <time.h>

#include "base/arena.h"
#include "base/cancel.h"

static int64_t microseconds(clockid_t source) {
    struct timespec time;
    clock_gettime(source, &time);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

int64_t rt_now_us(void) {
    return microseconds(CLOCK_MONOTONIC);
}

rt_ms rt_now(void) {
    return rt_now_us() / 1000;
}

rt_ms rt_wall_time(void) {
    return microseconds(CLOCK_REALTIME) / 1000;
}

static rt_ms system_now(struct rt_clock *clock) {
    (void)clock;
    return rt_now();
}

static void system_sleep(struct rt_clock *clock, rt_ms duration) {
    (void)clock;
    rt_ms end = rt_now() + duration;
    for (rt_ms left = duration; left > 0 && !rt_cancelled(); left = end - rt_now())
        poll(&(struct pollfd){.fd = rt_cancel_fd(), .events = POLLIN}, 1, (int)RT_MIN(left, 60000));
}

struct rt_clock *rt_system_clock(void) {
    static struct rt_clock clock = {system_now, system_sleep};
    return &clock;
}
