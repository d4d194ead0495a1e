/* From an op's error to a failure, and from there to its handler. */
#include <stdlib.h>

#include "vm/machine.h"

static bool fail(struct rt_machine *vm, const char *format, va_list args) RT_PRINTF(2, 0);
static bool fail(struct rt_machine *vm, const char *format, va_list args) {
    struct rt_buf message = {0};
    rt_buf_vprintf(&message, format, args);
    rt_fail(&vm->err, RT_FAILED, "%s", rt_vm_masked(vm, rt_buf_text(&message)));
    rt_buf_free(&message);
    return false;
}

bool rt_vm_soft(struct rt_machine *vm, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fail(vm, format, args);
    va_end(args);
    vm->is_soft = true;
    return false;
}

bool rt_vm_hard(struct rt_machine *vm, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fail(vm, format, args);
    va_end(args);
    vm->is_soft = false;
    return false;
}

void rt_raised_free(struct rt_raised *raised) {
    if (!raised)
        return;
    rt_screen_release(raised->screen);
    rt_buf_free(&raised->screenshot);
    rt_arena_destroy(&raised->arena);
    free(raised);
}

static enum rt_failure kind_of(const struct rt_machine *vm) {
    switch (vm->err.code) {
    case RT_INTERRUPTED:
        return RT_FAILURE_CANCELLED;
    case RT_APP_CRASHED:
        return RT_FAILURE_CRASH;
    case RT_NOT_FOUND:
    case RT_AMBIGUOUS:
        return RT_FAILURE_SOFT;
    case RT_NO_DEVICE:
    case RT_DEVICE_OFFLINE:
    case RT_UNAUTHORIZED:
    case RT_LEASED:
    case RT_ADB_FAILED:
    case RT_DEVICE_LOST:
    case RT_HELPER_FAILED:
        return RT_FAILURE_DEVICE;
    default:
        return vm->is_soft ? RT_FAILURE_SOFT : RT_FAILURE_HARD;
    }
}

/* Inside a flow, a missing element or file is just a failed flow. */
static enum rt_code code_of(const struct rt_machine *vm) {
    enum rt_code code = vm->err.code;
    bool of_a_verb = code == RT_NOT_FOUND || code == RT_AMBIGUOUS || code == RT_TIMEOUT ||
                     code == RT_SECURE_SCREEN || code == RT_EMPTY_SCREEN;
    return code == RT_BAD_FILE || (of_a_verb && !vm->options.memory) ? RT_FAILED : code;
}

/* A crash that comes to light between steps, or after the last, belongs to the one before. */
static struct rt_step_run culprit(const struct rt_machine *vm, enum rt_failure kind) {
    bool between =
        !vm->step || (vm->step->run.is_block && vm->last_step_number > vm->step->run.number);
    if (kind != RT_FAILURE_CRASH || !between || vm->last_step == RT_NONE)
        return vm->step ? vm->step->run : (struct rt_step_run){.index = RT_NONE};
    const struct rt_step *written = &vm->program->steps.items[vm->last_step];
    return (struct rt_step_run){.index = vm->last_step,
                                .number = vm->last_step_number,
                                .command = written->command,
                                .words = written->words,
                                .span = written->span};
}

static const char *mask_string(void *vm, const char *text) {
    return rt_vm_masked(vm, text);
}

static void note_missing(struct rt_machine *vm, struct rt_raised *raised) {
    const struct rt_compiled *compiled = vm->lookup.compiled;
    if (vm->lookup.has_missed && raised->fault.kind == RT_FAILURE_SOFT) {
        raised->fault.missing =
            rt_selector_map(&raised->arena, compiled->selector, mask_string, vm);
        raised->fault.missing_as_written = vm->program->selectors.items[compiled - vm->selectors];
    }
    vm->lookup.has_missed = false;
}

static struct rt_raised *from_error(struct rt_machine *vm) {
    struct rt_raised *raised = rt_alloc(sizeof *raised);
    struct rt_fault *fault = &raised->fault;
    fault->kind = kind_of(vm);
    rt_fail(&fault->error, code_of(vm), "%s", rt_vm_masked(vm, vm->err.message));
    rt_hint(&fault->error, "%s", rt_vm_masked(vm, vm->err.hint));
    fault->step = culprit(vm, fault->kind);
    fault->step.words = rt_arena_strdup(&raised->arena, rt_vm_masked(vm, fault->step.words));
    if (fault->step.number)
        fault->span = fault->step.span;
    else
        fault->span = vm->program->code.items[RT_MAX(vm->next - 1, 0)].span;
    fault->story = rt_arena_strdup(&raised->arena, rt_vm_masked(vm, rt_buf_text(&vm->story)));
    note_missing(vm, raised);
    if (vm->crash) {
        raised->crash = RT_NEW(&raised->arena, struct rt_crash);
        *raised->crash = *vm->crash;
    }
    raised->screen = rt_screen_retain(rt_vm_screen(vm));
    rt_buf_resize(&vm->story, 0);
    free(vm->crash);
    vm->crash = NULL;
    vm->is_soft = false;
    return raised;
}

bool rt_check_unlocked(const struct rt_screen *screen, struct rt_error *err) {
    static const char *const signs[] = {"keyguard_status_view",
                                        "keyguard_header",
                                        "keyguard_indication_area",
                                        "keyguard_indication_text",
                                        "keyguard_indication_text_bottom",
                                        "keyguard_pin_view",
                                        "keyguard_password_view"};
    for (int i = 0; screen && i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        const char *id = node->listed ? rt_after(node->id, "com.android.systemui:id/") : NULL;
        for (size_t j = 0; id && j < RT_COUNT(signs); j++) {
            if (!rt_equal(id, signs[j]))
                continue;
            rt_fail(err, RT_DEVICE_OFFLINE, "the device's screen is locked");
            return rt_hint(err, "unlock it, and turn on \"Stay awake\" in Developer options");
        }
    }
    return true;
}

bool rt_vm_check_unlocked(struct rt_machine *vm) {
    return vm->has_locked || rt_check_unlocked(rt_vm_screen(vm), &vm->err);
}

static int find_handler(const struct rt_machine *vm, enum rt_failure kind) {
    for (int i = vm->depth - 1; i >= 0 && kind < RT_FAILURE_DEVICE; i--) {
        const struct rt_vm_frame *frame = &vm->frames[i];
        if (frame->kind == RT_FRAME_HANDLER &&
            (frame->handler.catches == RT_CATCH_ALL || kind == RT_FAILURE_SOFT))
            return i;
    }
    return -1;
}

/* A failure that no `optional` or `retry` is about to catch gets a last look, before any hook
 * changes the screen. A crash in the log, a lock screen or lost settings are then the reason. */
static struct rt_raised *examine(struct rt_machine *vm, struct rt_raised *raised) {
    if (raised->pictured || raised->fault.kind >= RT_FAILURE_DEVICE ||
        raised->fault.error.code == RT_BAD_FLOW)
        return raised;
    struct rt_stagehand *stagehand = vm->options.stagehand;
    if (raised->fault.kind != RT_FAILURE_CRASH &&
        ((!rt_vm_check_log(vm) && vm->crash) ||
         (raised->fault.missing && !rt_vm_check_unlocked(vm)) ||
         (stagehand && !stagehand->check(stagehand, &vm->err)))) {
        rt_raised_free(raised);
        raised = from_error(vm);
    }
    raised->pictured = true;
    if (vm->options.memory)
        return raised;
    struct rt_buf *png = &raised->screenshot;
    rt_ms began = rt_vm_now(vm);
    if (!vm->device->ops->screenshot(vm->device, began + RT_BUSY_MS, png, &vm->err))
        rt_buf_free(png);
    vm->profile.reads += rt_vm_now(vm) - began;
    return raised;
}

struct rt_raised *rt_vm_raise(struct rt_machine *vm) {
    struct rt_raised *raised = vm->rethrown ? vm->rethrown : from_error(vm);
    vm->rethrown = NULL;
    int handler = find_handler(vm, raised->fault.kind);
    if (handler < 0 || vm->frames[handler].handler.catches == RT_CATCH_ALL) {
        raised = examine(vm, raised);
        handler = find_handler(vm, raised->fault.kind);
    }
    if (handler >= 0)
        vm->next = vm->frames[handler].handler.address;
    while (vm->depth > RT_MAX(handler, 0))
        rt_vm_pop(vm, raised);
    if (handler < 0)
        return raised;
    rt_vm_push(vm, RT_FRAME_FAILURE)->failure = raised;
    return NULL;
}
