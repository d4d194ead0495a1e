/* Variables, conditions and scripts. */
#include <stddef.h>

#include "base/file.h"
#include "vm/wait.h"

/* Otherwise a forgotten `-e` shows only as a refused sign-in, some steps later. */
static void warn_of_unset_secrets(struct rt_machine *vm, const char *text) {
    const struct rt_strings *secrets = &vm->program->config.secrets;
    for (size_t i = 0; i < secrets->count; i++) {
        const char *name = secrets->items[i];
        if (!rt_script_get(vm->script, name) &&
            strstr(text, rt_arena_printf(&vm->scratch, "${%s}", name)))
            rt_vm_warn(vm, "the secret %s is not set, so it reads \"undefined\"; give -e %s=...",
                       name, name);
    }
}

const char *rt_vm_expand_text(struct rt_machine *vm, const char *text) {
    warn_of_unset_secrets(vm, text);
    return rt_script_expand(vm->script, text, &vm->scratch, &vm->err);
}

const char *rt_vm_expand(struct rt_machine *vm, int32_t operand, const char *fallback) {
    const char *text = rt_vm_string(vm, operand);
    return text ? rt_vm_expand_text(vm, text) : fallback;
}

void rt_vm_mask_if_secret(struct rt_machine *vm, const char *name, const char *value) {
    const struct rt_strings *secrets = &vm->program->config.secrets;
    for (size_t i = 0; i < secrets->count; i++) {
        if (rt_equal(secrets->items[i], name))
            rt_mask_add(vm->options.mask, name, value);
    }
}

void rt_vm_set(struct rt_machine *vm, const char *name, const char *value) {
    rt_vm_mask_if_secret(vm, name, value);
    rt_script_set(vm->script, name, value);
}

bool rt_vm_milliseconds(struct rt_machine *vm, int32_t operand, rt_ms *out) {
    if (operand == RT_NONE)
        return true;
    const char *text = rt_vm_expand(vm, operand, NULL);
    if (!text)
        return false;
    char *digits = rt_trimmed(&vm->scratch, text), *end = digits;
    for (const char *at = digits; *at; at++) {
        if (*at != '_')
            *end++ = *at;
    }
    *end = '\0';
    int64_t value;
    if (!rt_parse_int(digits, &value))
        return rt_vm_hard(vm, "`timeout` must be a whole number of milliseconds, not %s",
                          rt_vm_quoted(vm, text));
    *out = RT_CLAMP(value, -1, INT32_MAX);
    return true;
}

static void hear_script(void *context, const char *line) {
    rt_vm_emit(context, (struct rt_event){.kind = RT_EVENT_LOG, .text = line});
}

/* A request may look behind the app's back, so the app first gets the time to do its part. */
static bool send_request(struct rt_http *http, const struct rt_http_request *request,
                         struct rt_arena *arena, struct rt_http_response *response,
                         struct rt_error *err) {
    struct rt_machine *vm = (void *)((char *)http - offsetof(struct rt_machine, http));
    if (vm->interruption.code || !rt_vm_linger(vm)) {
        /* The script sees only an exception, and may even catch that. */
        if (!vm->interruption.code)
            vm->interruption = vm->err;
        return rt_fail(err, RT_SCRIPT, "%s", vm->interruption.message);
    }
    rt_ms began = rt_vm_now(vm);
    bool ok = vm->options.http->send(vm->options.http, request, arena, response, err);
    rt_vm_emit(vm, (struct rt_event){.kind = RT_EVENT_HTTP,
                                     .began = began,
                                     .http = {request, ok ? response : NULL}});
    return ok;
}

void rt_vm_start_scripts(struct rt_machine *vm) {
    vm->http.send = send_request;
    vm->script = rt_script_new(&(struct rt_script_host){.http = &vm->http,
                                                        .random = &vm->random,
                                                        .log = hear_script,
                                                        .context = vm,
                                                        .no_engine = vm->options.no_scripts});
    for (size_t i = 0; i < vm->options.env.count; i++)
        rt_vm_set(vm, vm->options.env.items[i].name, vm->options.env.items[i].value);
}

bool rt_op_bind(struct rt_machine *vm, const int32_t *arg) {
    const struct rt_map *map = &vm->program->maps.items[arg[0]];
    const char **values = RT_NEW_ARRAY(&vm->scratch, const char *, map->count);
    for (size_t i = 0; i < map->count; i++) {
        values[i] = rt_script_expand(vm->script, map->items[i].value, &vm->scratch, &vm->err);
        if (!values[i])
            return false;
        rt_vm_mask_if_secret(vm, map->items[i].name, values[i]);
    }
    for (size_t i = 0; i < map->count; i++)
        rt_script_set(vm->script, map->items[i].name, values[i]);
    return true;
}

/* A condition may well ask whether a secret is set. */
bool rt_op_test_true(struct rt_machine *vm, const int32_t *arg) {
    const char *text = rt_vm_string(vm, arg[0]);
    text = text ? rt_script_expand(vm->script, text, &vm->scratch, &vm->err) : "";
    vm->flag = text && rt_is_true(text);
    return text != NULL;
}

bool rt_op_test_platform(struct rt_machine *vm, const int32_t *arg) {
    vm->flag = rt_equal(rt_vm_string(vm, arg[0]), "android");
    return true;
}

bool rt_op_assert_true(struct rt_machine *vm, const int32_t *arg) {
    const char *text = rt_vm_expand(vm, arg[0], "");
    if (!text || rt_is_true(text))
        return text != NULL;
    return rt_vm_soft(vm, "the condition %s came out as %s",
                      rt_vm_quoted(vm, rt_vm_string(vm, arg[0])), rt_vm_quoted(vm, text));
}

bool rt_op_evaluate(struct rt_machine *vm, const int32_t *arg) {
    return rt_vm_expand(vm, arg[0], "") != NULL;
}

bool rt_op_script(struct rt_machine *vm, const int32_t *arg) {
    const char *path = rt_program_source_path(vm->program, (uint32_t)arg[0], &vm->scratch);
    return rt_script_run(vm->script, vm->program->sources.items[arg[0]].text, path, &vm->err);
}
