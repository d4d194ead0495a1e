#include "agent/goal/turn.h"

#include <stddef.h>

#include "session/verbs/table.h"
#include "tape/tape.h"

/* The model should hear the VM's warnings, and what a command printed. */
static void overhear(struct rt_sink *sink, const struct rt_event *event) {
    struct rt_turn *turn =
        (struct rt_turn *)(void *)((char *)sink - offsetof(struct rt_turn, sink));
    struct rt_sink *next =
        turn->next_sink ? turn->next_sink : rt_tape_sink(turn->agent->live->tape);
    next->hear(next, event);
    if (event->kind == RT_EVENT_WARNING)
        rt_buf_printf(&turn->out, "warning: %s\n", event->text);
    turn->is_in_doubt |= event->kind == RT_EVENT_GESTURE && event->gesture.delivery == RT_UNKNOWN;
    if (event->kind == RT_EVENT_SHELL && turn->hears_shell)
        rt_buf_printf(&turn->out, "%s%s", event->shell.out, event->shell.err);
}

bool rt_turn_perform(struct rt_turn *turn) {
    struct rt_live *live = turn->agent->live;
    turn->sink.hear = overhear;
    turn->next_sink = live->sink;
    live->sink = &turn->sink;
    live->admits = rt_guard_gesture;
    live->admits_context = turn->agent;
    bool ok = turn->decision->action->perform(turn);
    live->admits = NULL;
    live->sink = turn->next_sink;
    return ok;
}

const char *rt_turn_verb(struct rt_turn *turn, const char *name, const struct rt_pair *arguments,
                         bool hurries) {
    struct rt_live *live = turn->agent->live;
    const struct rt_cli_command *verb = rt_verb_named(name);
    struct rt_args args = {.arena = turn->arena};
    for (; arguments && arguments->name; arguments++)
        if (arguments->value)
            RT_PUSH(turn->arena, args.flags, *arguments);
    bool is_action = false;
    for (const struct rt_flag *flag = verb->flags; flag->name; flag++)
        is_action |= rt_equal(flag->name, "settle-timeout");
    if (is_action)
        RT_PUSH(turn->arena, args.flags, (struct rt_pair){"no-ui", ""});
    struct rt_buf said = {0};
    struct rt_call call = {
        .live = live, .args = &args, .out = &said, .err = &turn->err, .in_batch = hurries};
    /* The device has been chosen, and the loop keeps its own count of tokens. */
    bool ok = rt_args_check(verb, &args, &turn->err) && verb->perform(&call);
    turn->has_settled = ok && is_action && !hurries;
    const char *text = rt_buf_finish(&said, turn->arena);
    return ok ? text : NULL;
}

bool rt_turn_run(struct rt_turn *turn, const char *yaml) {
    turn->has_settled = rt_live_run(
        turn->agent->live, (struct rt_live_steps){.yaml = yaml, .settle = true}, &turn->err);
    return turn->has_settled;
}

bool rt_turn_look(struct rt_turn *turn) {
    turn->has_settled = rt_live_look(turn->agent->live, &turn->err);
    return turn->has_settled;
}

bool rt_turn_shell(struct rt_turn *turn, const char *command) {
    turn->hears_shell = true;
    return rt_turn_run(
        turn, rt_arena_printf(turn->arena, "- shell: %s", rt_yaml_literal(turn->arena, command)));
}

bool rt_turn_comment(struct rt_turn *turn, const char *comment) {
    struct rt_live *live = turn->agent->live;
    if (!live->tape && !rt_turn_look(turn)) /* a goal's hook may have closed it */
        return false;
    struct rt_buf line = {0};
    rt_buf_puts(&line, "# ");
    rt_put_printable(&line, rt_mask_apply(&live->mask, turn->arena, comment));
    rt_tape_add_check(live->tape, line.data, true);
    rt_buf_free(&line);
    return true;
}

/* The value of the `${NAME}` at `*at`, which moves past it; NULL if it is none of these. */
static const char *take_value(struct rt_pairs variables, const char **at) {
    const char *name = rt_after(*at, "${");
    for (size_t i = variables.count; name && i-- > 0;) {
        const char *end = rt_after(name, variables.items[i].name);
        if (end && *end == '}') {
            *at = end + 1;
            return variables.items[i].value;
        }
    }
    return NULL;
}

static const char *expanded(struct rt_turn *turn, const char *text, struct rt_pairs secrets) {
    if (!text)
        return NULL;
    struct rt_buf out = {0};
    while (*text) {
        const char *value = take_value(secrets, &text);
        value = value ? value : take_value(turn->goal->parameters, &text);
        if (value)
            rt_buf_puts(&out, value);
        else
            rt_buf_putc(&out, *text++);
    }
    return rt_buf_finish(&out, turn->arena);
}

const char *rt_turn_filled(struct rt_turn *turn, const char *text) {
    return rt_mask_apply(&turn->agent->live->mask, turn->arena,
                         expanded(turn, text, (struct rt_pairs){0}));
}

const char *rt_turn_text(struct rt_turn *turn, enum rt_argument which) {
    return rt_turn_filled(turn, turn->decision->texts[which]);
}

bool rt_turn_names_value(struct rt_turn *turn, const char *text) {
    return !rt_equal(expanded(turn, text, turn->agent->secrets), text);
}

const char *rt_turn_typed_text(struct rt_turn *turn) {
    return expanded(turn, turn->decision->texts[RT_ARG_TEXT], turn->agent->secrets);
}
