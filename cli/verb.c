#include "cli/verb.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "base/cancel.h"
#include "report/failure.h"
#include "session/verbs/table.h"

static volatile sig_atomic_t is_late;

static void on_alarm(int signal_number) {
    (void)signal_number;
    is_late = 1;
    raise(SIGTERM); /* which cancels */
}

static void set_alarm(double seconds) {
    struct sigaction action = {.sa_handler = on_alarm};
    sigaction(SIGALRM, &action, NULL);
    int64_t micros = (int64_t)(seconds * 1e6);
    struct itimerval timer = {
        .it_value = {(time_t)(micros / 1000000), (suseconds_t)(micros % 1000000)}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

static double time_asked_for(const struct rt_cli_command *verb, const struct rt_args *args) {
    bool waits = rt_equal(verb->name, "wait-for") || rt_args_has(args, "follow");
    return rt_args_number(args, "timeout", rt_args_number(args, "follow", waits ? 10 : 0)) +
           rt_args_number(args, "wait", 0);
}

static void keep_lines(struct rt_buf *out, int64_t most) {
    size_t kept = 0;
    int64_t lines = 0;
    for (size_t i = 0; most >= 0 && i < out->size; i++)
        if (out->data[i] == '\n' && ++lines <= most)
            kept = i + 1;
    if (most >= 0 && lines > most) {
        rt_buf_resize(out, kept);
        rt_buf_printf(out, "[truncated: %lld more lines]\n", (long long)(lines - most));
    }
}

static void print_now(struct rt_buf *out) {
    rt_cli_print(out);
    fflush(stdout);
}

int rt_cli_perform(const struct rt_cli_command *verb, const struct rt_args *args,
                   struct rt_cli_limits limits) {
    struct rt_live live = {.options.warn = rt_cli_warn};
    struct rt_buf out = {0};
    struct rt_error err;
    struct rt_call call = {.live = &live,
                           .args = args,
                           .out = &out,
                           .err = &err,
                           .flush = limits.lines < 0 ? print_now : NULL};
    rt_cancel_on_signals();
    if (limits.seconds > 0)
        set_alarm(limits.seconds + time_asked_for(verb, args));
    bool ok = rt_verb_perform(verb, &call);
    set_alarm(0);
    if (!ok && is_late && err.code == RT_INTERRUPTED) {
        rt_fail(&err, RT_TIMEOUT, "`%s` did not end within %gs", verb->name, limits.seconds);
        rt_hint(&err,
                "raise --timeout; an action may have been sent, so look before you repeat it");
    }
    keep_lines(&out, limits.lines);
    print_now(&out);
    int status = ok ? 0 : rt_cli_fail(&err);
    if (!ok && err.code == RT_APP_CRASHED && live.story) {
        rt_put_lines(&out, "  ", live.story);
        fputs(rt_buf_finish(&out, args->arena), stderr);
    }
    /* The action has happened, so a session that cannot be stored must not invite a second try. */
    if (!rt_live_close(&live, &err))
        rt_cli_warn(NULL, err.message);
    return status;
}
