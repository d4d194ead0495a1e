/* The ops that steer: steps, jumps, calls, handlers, scopes and counters. The verifier has proved
 * that each finds the frames it needs. */
#include <math.h>
#include <stdlib.h>

#include "vm/machine.h"

enum {
    MOST_RETRIES = 3
};

static struct rt_vm_frame *top(struct rt_machine *vm) {
    return &vm->frames[vm->depth - 1];
}

struct rt_vm_frame *rt_vm_push(struct rt_machine *vm, enum rt_frame_kind kind) {
    vm->frames[vm->depth++] = (struct rt_vm_frame){.kind = kind};
    return top(vm);
}

const struct rt_instruction *rt_vm_coming(const struct rt_machine *vm, enum rt_op op) {
    const struct rt_instruction *code = vm->program->code.items;
    for (size_t at = (size_t)vm->next; at < vm->program->code.count && code[at].op != RT_OP_END;
         at++) {
        if (code[at].op == op)
            return &code[at];
    }
    return NULL;
}

void rt_vm_announce(struct rt_machine *vm) {
    if (!vm->step || vm->step->announced)
        return;
    vm->step->announced = true;
    rt_vm_emit(vm, (struct rt_event){.kind = RT_EVENT_STEP_BEGIN});
}

static struct rt_profile profile_of(const struct rt_machine *vm, const struct rt_step_frame *step) {
    const struct rt_profile *now = &vm->profile, *then = &step->profile;
    rt_ms total = rt_vm_now(vm) - step->began;
    if (step->run.is_block)
        return (struct rt_profile){.total = total};
    struct rt_profile profile = {.app = now->app - then->app,
                                 .reads = now->reads - then->reads,
                                 .gesture = now->gesture - then->gesture,
                                 .control = now->control - then->control,
                                 .read_count = now->read_count - then->read_count};
    for (int rule = 0; rule < RT_RULE_COUNT; rule++)
        profile.rules[rule] = now->rules[rule] - then->rules[rule];
    rt_profile_close(&profile, total);
    return profile;
}

static void end_step(struct rt_machine *vm, const struct rt_raised *failure) {
    struct rt_step_frame *step = vm->step;
    const struct rt_raised *reason = failure ? failure : step->warning;
    enum rt_step_status status = failure ? RT_STEP_FAILED : step->status;
    struct rt_profile profile = profile_of(vm, step);
    rt_vm_announce(vm);
    rt_vm_emit(vm,
               (struct rt_event){.kind = RT_EVENT_STEP_END,
                                 .step_end = {status, reason ? &reason->fault : NULL, &profile}});
    if (status == RT_STEP_COMPLETED && !step->run.is_block &&
        vm->program->steps.items[step->run.index].is_interaction)
        vm->interacted_at = rt_vm_now(vm);
    if (step->run.number > vm->last_step_number) {
        vm->last_step = step->run.index;
        vm->last_step_number = step->run.number;
    }
    vm->warnings += status == RT_STEP_WARNED;
    vm->step = step->outer;
    rt_raised_free(step->warning);
    free(step->label);
}

void rt_vm_pop(struct rt_machine *vm, const struct rt_raised *failure) {
    struct rt_vm_frame *frame = top(vm);
    if (frame->kind == RT_FRAME_STEP)
        end_step(vm, failure);
    else if (frame->kind == RT_FRAME_SCOPE)
        rt_script_leave(vm->script);
    else if (frame->kind == RT_FRAME_FAILURE)
        rt_raised_free(frame->failure);
    vm->depth--;
}

static bool pop(struct rt_machine *vm) {
    rt_vm_pop(vm, NULL);
    return true;
}

/* The flow's `appId` may use the flow's own variables, which are bound by the first step. */
static bool meet_own_app(struct rt_machine *vm) {
    const char *app = vm->program->config.app_id;
    app = app ? rt_script_expand(vm->script, app, &vm->scratch, &vm->err) : NULL;
    if (!rt_is_empty(app))
        vm->device->ops->watch(vm->device, app);
    struct rt_stagehand *stagehand = vm->options.stagehand;
    return !stagehand || stagehand->prepare(stagehand, app, &vm->err);
}

bool rt_op_begin(struct rt_machine *vm, const int32_t *arg) {
    const struct rt_step *written = &vm->program->steps.items[arg[0]];
    if (!vm->steps && !meet_own_app(vm))
        return false;
    if (!rt_vm_check(vm))
        return false;
    struct rt_step_frame step = {.began = rt_vm_now(vm), .profile = vm->profile, .outer = vm->step};
    if (written->label) {
        const char *label = rt_script_expand(vm->script, written->label, &vm->scratch, &vm->err);
        step.label = rt_strdup(label ? label : written->label);
    }
    step.run = (struct rt_step_run){.index = arg[0],
                                    .number = ++vm->steps,
                                    .depth = vm->step ? vm->step->run.depth + 1 : 0,
                                    .command = written->command,
                                    .words = step.label ? step.label : written->words,
                                    .span = written->span,
                                    .is_block = written->is_block};
    vm->step = &rt_vm_push(vm, RT_FRAME_STEP)->step;
    *vm->step = step;
    vm->has_crop = vm->aims_at_element = false;
    vm->rest_limit = -1;
    /* Its words may hold a password, which only the field that has the focus can reveal. */
    if (!rt_equal(written->command, "inputText"))
        rt_vm_announce(vm);
    return true;
}

bool rt_op_end(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    struct rt_stagehand *stagehand = vm->options.stagehand;
    return (!stagehand || stagehand->check(stagehand, &vm->err)) && pop(vm);
}

bool rt_op_skip(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    if (vm->step)
        vm->step->status = RT_STEP_SKIPPED;
    return true;
}

bool rt_op_jump(struct rt_machine *vm, const int32_t *arg) {
    vm->next = arg[0];
    return rt_vm_check(vm); /* even a loop with nothing in it can be interrupted */
}

bool rt_op_jump_if(struct rt_machine *vm, const int32_t *arg) {
    return !vm->flag || rt_op_jump(vm, arg);
}

bool rt_op_jump_unless(struct rt_machine *vm, const int32_t *arg) {
    return vm->flag || rt_op_jump(vm, arg);
}

bool rt_op_call(struct rt_machine *vm, const int32_t *arg) {
    rt_vm_push(vm, RT_FRAME_CALL)->return_address = vm->next;
    vm->next = (int32_t)vm->program->procedures.items[arg[0]].start;
    return true;
}

bool rt_op_return(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    vm->finished = vm->depth == 0;
    if (vm->finished)
        return true;
    vm->next = top(vm)->return_address;
    return pop(vm);
}

bool rt_op_try(struct rt_machine *vm, const int32_t *arg) {
    struct rt_vm_frame *frame = rt_vm_push(vm, RT_FRAME_HANDLER);
    frame->handler.catches = (enum rt_catch)arg[0];
    frame->handler.address = arg[1];
    return true;
}

bool rt_op_end_try(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    return pop(vm);
}

static struct rt_raised *take_failure(struct rt_machine *vm) {
    return vm->frames[--vm->depth].failure;
}

bool rt_op_warn(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    struct rt_raised *failure = take_failure(vm);
    rt_raised_free(vm->step->warning);
    vm->step->warning = failure;
    vm->step->status = RT_STEP_WARNED;
    return true;
}

bool rt_op_rethrow(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    vm->rethrown = take_failure(vm);
    return false;
}

bool rt_op_merge(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    struct rt_raised *later = take_failure(vm), **first = &top(vm)->failure;
    bool replaces = (*first)->fault.kind == RT_FAILURE_SOFT && later->fault.kind != RT_FAILURE_SOFT;
    rt_raised_free(replaces ? *first : later);
    if (replaces)
        *first = later;
    return true;
}

bool rt_op_fail(struct rt_machine *vm, const int32_t *arg) {
    return rt_vm_hard(vm, "%s", rt_vm_string(vm, arg[0]));
}

bool rt_op_open_scope(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    rt_vm_push(vm, RT_FRAME_SCOPE);
    rt_script_enter(vm->script);
    return true;
}

bool rt_op_close_scope(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    return pop(vm);
}

bool rt_op_times(struct rt_machine *vm, const int32_t *arg) {
    const char *text = rt_vm_expand(vm, arg[0], "");
    double times;
    if (!text)
        return false;
    if (!rt_parse_double(rt_trimmed(&vm->scratch, text), &times))
        times = INFINITY;
    rt_vm_push(vm, RT_FRAME_COUNTER)->counter.left =
        isnan(times) ? 0 : (int64_t)RT_CLAMP(times, 0, 1e18);
    return true;
}

bool rt_op_attempts(struct rt_machine *vm, const int32_t *arg) {
    const char *text = rt_vm_expand(vm, arg[0], "");
    int64_t retries;
    if (!text)
        return false;
    if (!rt_parse_int(text, &retries))
        retries = 1;
    rt_vm_push(vm, RT_FRAME_COUNTER)->counter.left = 1 + RT_CLAMP(retries, -1, MOST_RETRIES);
    return true;
}

static bool take_pass(struct rt_vm_frame *frame) {
    if (frame->counter.left == 0)
        return false;
    frame->counter.left--;
    frame->counter.used = true;
    return true;
}

bool rt_op_next(struct rt_machine *vm, const int32_t *arg) {
    if (!take_pass(top(vm)))
        vm->next = arg[0];
    return true;
}

bool rt_op_retry(struct rt_machine *vm, const int32_t *arg) {
    if (!take_pass(top(vm) - 1))
        return rt_op_rethrow(vm, arg);
    vm->next = arg[0];
    return pop(vm);
}

bool rt_op_end_loop(struct rt_machine *vm, const int32_t *arg) {
    if (!top(vm)->counter.used)
        rt_op_skip(vm, arg);
    return pop(vm);
}
