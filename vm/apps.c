/* Apps, links and the device's settings. */
#include <ctype.h>
#include <math.h>

#include "base/file.h"
#include "vm/wait.h"

enum {
    TRAVEL_STEPS = 50,
    LARGEST_MEDIA = 1 << 30,
};

static bool perform(struct rt_machine *vm, struct rt_control request, enum rt_action_kind kind) {
    if (!rt_vm_check(vm) || !rt_vm_control(vm, &request, NULL))
        return false;
    struct rt_action action = {.kind = kind, .app = request.app ? rt_app_key(request.app) : 0};
    struct rt_action *last = &vm->history.action;
    /* With no read in between, the action before this one has yet to be answered for. */
    if (kind == RT_ACTION_INDIRECT && !vm->history.reads_since_action &&
        last->kind != RT_ACTION_NONE)
        last->at = rt_vm_now(vm);
    else
        rt_vm_acted(vm, action);
    return true;
}

static bool add_extras(struct rt_machine *vm, int32_t operand, struct rt_control *request) {
    static const enum rt_extra_type types[] = {[RT_ENTRY_STRING] = RT_EXTRA_STRING,
                                               [RT_ENTRY_BOOL] = RT_EXTRA_BOOL,
                                               [RT_ENTRY_INT] = RT_EXTRA_INT,
                                               [RT_ENTRY_LONG] = RT_EXTRA_LONG,
                                               [RT_ENTRY_DOUBLE] = RT_EXTRA_DOUBLE};
    for (size_t i = 0; operand != RT_NONE && i < vm->program->maps.items[operand].count; i++) {
        const struct rt_entry *entry = &vm->program->maps.items[operand].items[i];
        struct rt_extra extra = {types[entry->type], rt_vm_expand_text(vm, entry->name), NULL};
        extra.value = extra.name ? rt_vm_expand_text(vm, entry->value) : NULL;
        if (!extra.value)
            return false;
        RT_PUSH(&vm->scratch, request->extras, extra);
    }
    return true;
}

static bool add_permissions(struct rt_machine *vm, int32_t operand, struct rt_control *request) {
    const struct rt_map *map = &vm->program->maps.items[operand];
    for (size_t i = 0; i < map->count; i++) {
        struct rt_pair permission = {map->items[i].name,
                                     rt_vm_expand_text(vm, map->items[i].value)};
        if (!permission.value)
            return false;
        RT_PUSH(&vm->scratch, request->permissions, permission);
    }
    return true;
}

/* The LAUNCH that the running op prepares for or is, or NULL. */
static const struct rt_instruction *coming_launch(const struct rt_machine *vm) {
    static const enum rt_op order[] = {RT_OP_CLEAR, RT_OP_PERMIT, RT_OP_STOP};
    const struct rt_instruction *first = &vm->program->code.items[vm->next - 1], *at = first;
    for (size_t i = 0; i < RT_COUNT(order); i++)
        at += at->op == order[i] && at->arg[0] == first->arg[0];
    return at->op == RT_OP_LAUNCH && at->arg[0] == first->arg[0] ? at : NULL;
}

/* Runs the ops from the running one to their LAUNCH as one request, which saves round trips. */
bool rt_op_launch(struct rt_machine *vm, const int32_t *arg) {
    const struct rt_instruction *code = vm->program->code.items, *launch = coming_launch(vm);
    struct rt_control request = {.kind = RT_CONTROL_LAUNCH, .app = rt_vm_expand(vm, arg[0], "")};
    bool ok = request.app && add_extras(vm, launch->arg[1], &request);
    for (const struct rt_instruction *at = &code[vm->next - 1]; ok && at < launch; at++) {
        request.clear |= at->op == RT_OP_CLEAR;
        request.stop |= at->op == RT_OP_STOP;
        ok = at->op != RT_OP_PERMIT || add_permissions(vm, at->arg[1], &request);
    }
    if (!ok)
        return false;
    vm->next = (int32_t)(launch - code) + 1;
    vm->device->ops->watch(vm->device, request.app);
    return perform(vm, request, RT_ACTION_LAUNCH);
}

static bool end_app(struct rt_machine *vm, enum rt_control_kind kind, const int32_t *arg) {
    if (coming_launch(vm))
        return rt_op_launch(vm, arg);
    struct rt_control request = {.kind = kind, .app = rt_vm_expand(vm, arg[0], "")};
    return request.app && perform(vm, request, RT_ACTION_STOP);
}

bool rt_op_stop(struct rt_machine *vm, const int32_t *arg) {
    return end_app(vm, RT_CONTROL_STOP, arg);
}

bool rt_op_kill(struct rt_machine *vm, const int32_t *arg) {
    return end_app(vm, RT_CONTROL_KILL, arg);
}

bool rt_op_clear(struct rt_machine *vm, const int32_t *arg) {
    return end_app(vm, RT_CONTROL_CLEAR, arg);
}

bool rt_op_permit(struct rt_machine *vm, const int32_t *arg) {
    if (coming_launch(vm))
        return rt_op_launch(vm, arg);
    struct rt_control request = {.kind = RT_CONTROL_PERMISSIONS,
                                 .app = rt_vm_expand(vm, arg[0], "")};
    return request.app && add_permissions(vm, arg[1], &request) &&
           perform(vm, request, RT_ACTION_INDIRECT);
}

static const struct rt_node *node_with_id(const struct rt_screen *screen, const char *id) {
    for (int i = 0; i < screen->node_count; i++) {
        if (screen->nodes[i].listed && rt_equal(screen->nodes[i].id, id))
            return &screen->nodes[i];
    }
    return NULL;
}

/* The app chooser's "Just once", and Chrome's first-run pages. */
static bool accept_dialogs(struct rt_machine *vm) {
    static const char *const buttons[] = {"android:id/button_once",
                                          "com.android.chrome:id/terms_accept",
                                          "com.android.chrome:id/negative_button"};
    for (size_t i = 0; i < RT_COUNT(buttons); i++) {
        if (!rt_vm_linger(vm) || !rt_vm_look(vm))
            return false;
        const struct rt_node *button = node_with_id(rt_vm_screen(vm), buttons[i]);
        if (button &&
            !rt_vm_tap(vm, (struct rt_gesture){.at = rt_rect_center(button->bounds)}, button))
            return false;
    }
    return true;
}

bool rt_op_open_link(struct rt_machine *vm, const int32_t *arg) {
    struct rt_control request = {
        .kind = RT_CONTROL_OPEN_LINK, .text = rt_vm_expand(vm, arg[0], ""), .on = arg[1]};
    return request.text && perform(vm, request, RT_ACTION_KEY) && (!arg[2] || accept_dialogs(vm));
}

static bool number_of(struct rt_machine *vm, const char *text, const char *name, double *number) {
    if (!text)
        return false;
    if (rt_parse_double(rt_trimmed(&vm->scratch, text), number) && isfinite(*number))
        return true;
    return rt_vm_hard(vm, "the %s must be a number, not %s", name, rt_vm_quoted(vm, text));
}

static bool locate(struct rt_machine *vm, double latitude, double longitude) {
    vm->latitude = latitude;
    vm->longitude = longitude;
    struct rt_control request = {
        .kind = RT_CONTROL_LOCATION, .latitude = latitude, .longitude = longitude};
    return perform(vm, request, RT_ACTION_INDIRECT);
}

bool rt_op_locate(struct rt_machine *vm, const int32_t *arg) {
    double latitude = 0, longitude = 0;
    return number_of(vm, rt_vm_expand(vm, arg[0], ""), "latitude", &latitude) &&
           number_of(vm, rt_vm_expand(vm, arg[1], ""), "longitude", &longitude) &&
           locate(vm, latitude, longitude);
}

/* The haversine as Maestro has it, converting to radians twice. Legs come out some 57 times too
 * short, but flows were written to that pace and would run for many minutes at the true one. */
static double maestro_metres(double from_latitude, double from_longitude, double to_latitude,
                             double to_longitude) {
    const double radians = M_PI / 180, earth_radius = 6371000;
    double north = sin((to_latitude - from_latitude) * radians * radians / 2);
    double east = sin((to_longitude - from_longitude) * radians * radians / 2);
    double chord = north * north + cos(from_latitude * radians * radians) *
                                       cos(to_latitude * radians * radians) * east * east;
    return 2 * earth_radius * asin(sqrt(RT_CLAMP(chord, 0, 1)));
}

bool rt_op_travel(struct rt_machine *vm, const int32_t *arg) {
    double from_latitude = vm->latitude, from_longitude = vm->longitude;
    double latitude = 0, longitude = 0, speed = 0;
    if (!number_of(vm, rt_vm_string(vm, arg[0]), "latitude", &latitude) ||
        !number_of(vm, rt_vm_string(vm, arg[1]), "longitude", &longitude) ||
        !number_of(vm, rt_vm_string(vm, arg[2]), "speed", &speed))
        return false;
    if (speed <= 0)
        return rt_vm_hard(vm, "the speed must be more than 0");
    double time = 1000 * maestro_metres(from_latitude, from_longitude, latitude, longitude) / speed;
    rt_ms began = rt_vm_now(vm);
    for (int step = 1; step <= TRAVEL_STEPS; step++) {
        double part = (double)step / TRAVEL_STEPS;
        rt_ms due = began + (rt_ms)(RT_MIN(time, INT32_MAX) * part);
        if (!locate(vm, from_latitude + (latitude - from_latitude) * part,
                    from_longitude + (longitude - from_longitude) * part) ||
            !rt_vm_sleep(vm, due - rt_vm_now(vm), &vm->profile.control))
            return false;
    }
    return true;
}

bool rt_op_orient(struct rt_machine *vm, const int32_t *arg) {
    static const char *const turns[] = {"portrait", "landscapeleft", "upsidedown",
                                        "landscaperight"};
    const char *text = rt_vm_expand(vm, arg[0], "");
    if (!text)
        return false;
    char *name = rt_arena_strdup(&vm->scratch, text), *end = name;
    for (const char *at = text; *at; at++) {
        if (*at != '_')
            *end++ = (char)tolower((unsigned char)*at);
    }
    *end = '\0';
    for (int turn = 0; turn < (int)RT_COUNT(turns); turn++) {
        bool stays = rt_vm_screen(vm) && rt_vm_screen(vm)->rotation == turn;
        if (rt_equal(name, turns[turn]))
            return perform(vm,
                           (struct rt_control){.kind = RT_CONTROL_ORIENTATION, .rotation = turn},
                           stays ? RT_ACTION_INDIRECT : RT_ACTION_KEY);
    }
    rt_vm_hard(vm, "%s is no orientation", rt_vm_quoted(vm, text));
    return rt_hint(&vm->err, "use PORTRAIT, LANDSCAPE_LEFT, LANDSCAPE_RIGHT or UPSIDE_DOWN");
}

static bool ask(struct rt_machine *vm, enum rt_control_kind kind, bool *on) {
    struct rt_answer answer = {0};
    bool ok = rt_vm_control(vm, &(struct rt_control){.kind = kind}, &answer);
    *on = answer.on;
    rt_buf_free(&answer.data);
    return ok;
}

bool rt_op_switch(struct rt_machine *vm, const int32_t *arg) {
    bool is_dark = arg[0] == RT_SETTING_DARK, was_on = arg[1] == RT_SWITCH_OFF;
    if (arg[1] == RT_SWITCH_TOGGLE &&
        !ask(vm, is_dark ? RT_CONTROL_GET_DARK_MODE : RT_CONTROL_GET_AIRPLANE, &was_on))
        return false;
    struct rt_control request = {.kind = is_dark ? RT_CONTROL_DARK_MODE : RT_CONTROL_AIRPLANE,
                                 .on = !was_on};
    return perform(vm, request, RT_ACTION_INDIRECT);
}

bool rt_op_assert_dark(struct rt_machine *vm, const int32_t *arg) {
    bool on;
    return ask(vm, RT_CONTROL_GET_DARK_MODE, &on) &&
           (on == (arg[0] != 0) || rt_vm_soft(vm, "dark mode is %s", on ? "on" : "off"));
}

bool rt_op_add_media(struct rt_machine *vm, const int32_t *arg) {
    const char *path = rt_path_join(&vm->scratch, vm->program->folder, rt_vm_string(vm, arg[0]));
    struct rt_buf file = {0};
    bool ok = rt_file_read(path, LARGEST_MEDIA, &file, &vm->err) &&
              perform(vm,
                      (struct rt_control){.kind = RT_CONTROL_ADD_MEDIA,
                                          .text = rt_path_name(path),
                                          .bytes = rt_buf_text(&file),
                                          .size = file.size},
                      RT_ACTION_INDIRECT);
    rt_buf_free(&file);
    return ok;
}
