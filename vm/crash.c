/* The one place that decides what a crash means: a failure, a warning, or what was asked for. */
#include <stdio.h>
#include <stdlib.h>

#include "base/cancel.h"
#include "screen/pattern.h"
#include "vm/machine.h"

enum {
    FRAMES_TOLD = 6,
    LOG_POLL = 50
};

static void mask_in_place(struct rt_machine *vm, char *text, size_t size) {
    const char *masked = rt_vm_masked(vm, text);
    if (masked != text)
        snprintf(text, size, "%.*s", (int)rt_utf8_valid(masked, RT_MIN(strlen(masked), size - 1)),
                 masked);
}

static const char *headline(struct rt_machine *vm, const struct rt_crash *crash) {
    return rt_arena_printf(&vm->scratch, "%s %s: %s", *crash->process ? crash->process : "the app",
                           rt_crash_words(crash->kind), crash->cause);
}

/* Takes `crash` over. */
static bool raise_crash(struct rt_machine *vm, struct rt_crash *crash) {
    free(vm->crash);
    vm->crash = crash;
    rt_buf_resize(&vm->story, 0);
    struct rt_strings frames = rt_split(&vm->scratch, crash->trace, '\n');
    for (size_t i = 0; i < frames.count && i < FRAMES_TOLD; i++) {
        if (*frames.items[i])
            rt_buf_printf(&vm->story, "%s\n", rt_trimmed(&vm->scratch, frames.items[i]));
    }
    if (vm->acting_step != RT_NONE) {
        const struct rt_step *step = &vm->program->steps.items[vm->acting_step];
        rt_buf_printf(&vm->story, "last action: %s (line %u), %.1fs earlier\n", step->words,
                      step->span.line, (double)(rt_vm_now(vm) - vm->history.action.at) / 1000);
    }
    return rt_fail(&vm->err, RT_APP_CRASHED, "%s", headline(vm, crash));
}

/* A crash that nobody asked for. Takes it over. */
static bool suffer(struct rt_machine *vm, struct rt_crash *crash) {
    if (!vm->options.allow_crash)
        return raise_crash(vm, crash);
    rt_vm_warn(vm, "%s", headline(vm, crash));
    free(crash);
    return true;
}

bool rt_vm_check(struct rt_machine *vm) {
    struct rt_crash taken;
    if (rt_cancelled())
        return rt_fail(&vm->err, RT_INTERRUPTED, "interrupted");
    while (vm->device->ops->take_crash(vm->device, &taken)) {
        struct rt_crash *crash = rt_alloc(sizeof *crash);
        bool held = vm->expects_crash && !vm->held_crash;
        *crash = taken;
        mask_in_place(vm, crash->cause, sizeof crash->cause);
        mask_in_place(vm, crash->trace, sizeof crash->trace);
        rt_vm_emit(vm, (struct rt_event){.kind = RT_EVENT_CRASH,
                                         .crash = {crash, held || vm->options.allow_crash}});
        if (held)
            vm->held_crash = crash;
        else if (!suffer(vm, crash))
            return false;
    }
    return true;
}

bool rt_vm_check_log(struct rt_machine *vm) {
    return rt_vm_log_barrier(vm) && rt_vm_check(vm);
}

static struct rt_crash *stop_expecting(struct rt_machine *vm) {
    struct rt_crash *crash = vm->held_crash;
    vm->held_crash = NULL;
    vm->expects_crash = false;
    return crash;
}

bool rt_vm_release_crash(struct rt_machine *vm) {
    struct rt_crash *crash = stop_expecting(vm);
    return !crash || suffer(vm, crash);
}

bool rt_op_expect_crash(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    bool ok = rt_vm_check(vm); /* an earlier crash is not the expected one */
    vm->expects_crash = ok;
    return ok;
}

static bool report_matches(struct rt_machine *vm, const struct rt_crash *crash,
                           const char *wanted) {
    const char *report = rt_arena_printf(&vm->scratch, "%s\n%s", headline(vm, crash), crash->trace);
    struct rt_pattern *pattern =
        rt_pattern_new(rt_arena_printf(&vm->scratch, ".*(?:%s).*", wanted));
    bool matches = strstr(report, wanted) || rt_pattern_match(pattern, report) == RT_MATCH_YES;
    rt_pattern_free(pattern);
    return matches;
}

static bool await_crash(struct rt_machine *vm) {
    bool ok = rt_vm_check(vm);
    while (ok && !vm->held_crash && rt_vm_now(vm) < vm->lookup.deadline)
        ok = rt_vm_sleep(vm, LOG_POLL, &vm->profile.app);
    return ok && (vm->held_crash || rt_vm_check_log(vm));
}

bool rt_op_assert_crash(struct rt_machine *vm, const int32_t *arg) {
    vm->expects_crash = true;
    const char *wanted = rt_vm_expand(vm, arg[0], "");
    bool ok = wanted && await_crash(vm);
    struct rt_crash *crash = stop_expecting(vm);
    if (ok && !crash)
        return rt_vm_soft(vm, "the app did not crash within %.1fs",
                          (double)(rt_vm_now(vm) - vm->lookup.began) / 1000);
    if (ok && !report_matches(vm, crash, rt_vm_masked(vm, wanted))) {
        raise_crash(vm, crash);
        return rt_hint(&vm->err, "`assertCrash` expected a report that matches %s",
                       rt_vm_quoted(vm, wanted));
    }
    free(crash);
    return ok;
}
