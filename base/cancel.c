#include "base/cancel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"

/* `timeout` and some CI systems signal a process and then its group; that is one request. */
enum {
    SAME_REQUEST_MS = 500
};

static volatile sig_atomic_t cancelled;
static int cancel_pipe[2] = {-1, -1};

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
