#include "review/replay.h"

#include <signal.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/text.h"
#include "tape/tape.h"

enum {
    MOST_STEPS = 20000,
    MOST_SECONDS = 20
};

static void count_step(struct rt_sink *sink, const struct rt_event *event) {
    (void)sink;
    if (event->step && event->step->number > MOST_STEPS)
        rt_cancel();
}

static void give_up(int number) {
    (void)number;
    rt_cancel();
}

/* A tape takes any value for a secret, and puts it back on its screens. */
static struct rt_pairs variables(struct rt_arena *arena, const struct rt_program *program,
                                 struct rt_pairs given) {
    struct rt_pairs env = {0};
    for (size_t i = 0; i < program->config.secrets.count; i++)
        RT_PUSH(arena, env,
                (struct rt_pair){program->config.secrets.items[i],
                                 rt_arena_printf(arena, "stand-in-%zu-secret", i)});
    for (size_t i = 0; i < given.count; i++)
        RT_PUSH(arena, env, given.items[i]);
    return env;
}

static struct rt_verdict judge(struct rt_arena *arena, const struct rt_outcome *outcome) {
    const struct rt_fault *fault = &outcome->fault;
    struct rt_verdict verdict = {RT_FIT_UNKNOWN, rt_arena_strdup(arena, fault->error.message),
                                 fault->span, rt_screen_retain(outcome->screen)};
    if (fault->kind == RT_FAILURE_NONE)
        verdict.fit = RT_FIT_YES;
    else if (fault->kind == RT_FAILURE_CANCELLED)
        verdict.why =
            rt_arena_printf(arena, "it takes more than %d steps or %d s", MOST_STEPS, MOST_SECONDS);
    else if (strstr(verdict.why, "undefined"))
        verdict.why = rt_arena_printf(arena, "a variable may need -e: %s", verdict.why);
    else if (fault->error.code != RT_UNAVAILABLE)
        verdict.fit = RT_FIT_NO;
    return verdict;
}

struct rt_verdict rt_replay(struct rt_arena *arena, const struct rt_program *program,
                            struct rt_tape_trial replay) {
    if (program->config.is_web)
        return (struct rt_verdict){RT_FIT_UNKNOWN, "it is a web flow"};
    struct rt_mask mask = {0};
    struct rt_error err;
    struct rt_device *device = rt_tape_play(replay.tape, &mask, &err);
    if (!device)
        return (struct rt_verdict){RT_FIT_NO, rt_arena_strdup(arena, err.message)};
    struct rt_sink counter = {count_step};
    struct rt_run_options options = {.env = variables(arena, program, replay.env),
                                     .mask = &mask,
                                     .http = rt_tape_http(device),
                                     .model = rt_tape_model(device),
                                     .seed = rt_tape_seed(device),
                                     .no_scripts = !replay.runs_scripts,
                                     .no_files = true};
    RT_PUSH(arena, options.sinks, &counter);
    if (replay.sink)
        RT_PUSH(arena, options.sinks, replay.sink);

    struct rt_outcome outcome;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    alarm(MOST_SECONDS);
    rt_run(program, device, &options, &outcome);
    alarm(0);
    rt_cancel_reset();

    struct rt_verdict verdict = judge(arena, &outcome);
    rt_outcome_free(&outcome);
    device->ops->close(device);
    rt_mask_destroy(&mask);
    return verdict;
}
