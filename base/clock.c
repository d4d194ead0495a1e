#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/arena.h"

/* `timeout` and some CI systems signal a process and then its group; that is one request. */
enum {
    SAME_REQUEST_MS = 500
};

static volatile sig_atomic_t cancelled;
static int cancel_pipe[2] = {-1, -1};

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
    for (rt_ms left = duration; left > 0 && !cancelled; left = end - rt_now())
        poll(&(struct pollfd){.fd = cancel_pipe[0], .events = POLLIN}, 1, (int)RT_MIN(left, 60000));
}

struct rt_clock *rt_system_clock(void) {
    static struct rt_clock clock = {system_now, system_sleep};
    return &clock;
}

uint64_t rt_random_next(struct rt_random *random) {
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

uint64_t rt_random_below(struct rt_random *random, uint64_t bound) {
    return bound ? rt_random_next(random) % bound : 0;
}

void rt_cancel(void) {
    cancelled = 1;
    ssize_t written = write(cancel_pipe[1], "", 1);
    (void)written; /* a full pipe is readable already */
}

static void on_signal(int number) {
    static rt_ms first;
    int saved = errno;
    if (!first)
        first = rt_now();
    if (rt_now() - first > SAME_REQUEST_MS) {
        signal(number, SIG_DFL);
        raise(number);
    }
    rt_cancel();
    errno = saved;
}

void rt_cancel_on_signals(void) {
    if (cancel_pipe[0] < 0 && pipe(cancel_pipe) == 0) {
        for (int i = 0; i < 2; i++) {
            fcntl(cancel_pipe[i], F_SETFL, O_NONBLOCK);
            fcntl(cancel_pipe[i], F_SETFD, FD_CLOEXEC);
        }
    }
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

void rt_cancel_apart(void) {
    for (int i = 0; i < 2; i++) {
        int shared = cancel_pipe[i];
        cancel_pipe[i] = -1;
        close(shared);
    }
    rt_cancel_on_signals();
    if (cancelled)
        rt_cancel();
}

bool rt_cancelled(void) {
    return cancelled;
}

int rt_cancel_fd(void) {
    return cancel_pipe[0];
}

void rt_cancel_reset(void) {
    char bytes[64];
    while (read(cancel_pipe[0], bytes, sizeof bytes) > 0)
        continue;
    cancelled = 0;
}
