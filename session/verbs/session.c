/* Verbs that list, change and save what has been recorded. */
#include "session/verbs/session.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/spare.h"
#include "recorder/edit.h"
#include "recorder/target.h"

/* The session's tape, which has been closed; NULL on failure. */
static const char *session_tape(struct rt_call *c) {
    const char *path =
        rt_live_hold(c->live, c->err) ? rt_live_path(c->live, RT_SESSION_TAPE, c->err) : NULL;
    if (!path || rt_is_file(path))
        return path;
    rt_fail(c->err, RT_USAGE, "nothing has been recorded on %s", rt_call_adb(c)->serial);
    rt_hint(c->err, "drive the app with `retap launch`, `tap` and `type`");
    return NULL;
}

static bool draft(struct rt_call *c, const char *path, struct rt_saved *saved) {
    struct rt_tape *tape = rt_tape_open(path, c->err);
    *saved = (struct rt_saved){0};
    bool ok = tape && (rt_save(c->args->arena, tape, saved, c->err) || !rt_has_steps(tape));
    rt_tape_close(tape);
    return ok;
}

/* A step's YAML on one line, then its comments. */
static const char *on_one_line(struct rt_arena *arena, const char *yaml) {
    struct rt_buf text = {0};
    struct rt_founds lines = rt_regex_all(arena, yaml, "^(?:- | +)(.+)");
    struct rt_founds notes = rt_regex_all(arena, yaml, "^# .+");
    for (size_t i = 0; i < lines.count; i++)
        rt_buf_printf(&text, "%s%s", i ? " " : "", lines.items[i].group[1]);
    for (size_t i = 0; i < notes.count; i++)
        rt_buf_printf(&text, " %s", notes.items[i].group[0]);
    return rt_buf_finish(&text, arena);
}

static bool list_steps(struct rt_call *c) {
    struct rt_saved saved = {0};
    const char *path = rt_live_path(c->live, RT_SESSION_TAPE, c->err);
    if (!path || (rt_is_file(path) && !draft(c, path, &saved)))
        return false;
    rt_call_say(c, "session %s steps=%zu", c->live->name ? c->live->name : "(unnamed)",
                saved.parts.count);
    for (size_t i = 0; i < saved.parts.count; i++)
        rt_call_say(c, "%zu %s", i + 1, on_one_line(c->args->arena, saved.parts.items[i].yaml));
    return true;
}

static bool name_session(struct rt_call *c) {
    const char *name = rt_args_value(c->args, "what");
    if (rt_is_empty(name))
        return rt_call_misused(c, "the name is missing", "session name checkout");
    c->live->name = rt_arena_strdup(&c->live->arena, name);
    return true;
}

static bool start(struct rt_call *c) {
    rt_live_restart(c->live);
    return rt_is_empty(rt_args_value(c->args, "what")) || name_session(c);
}

/* `N`, `N-M`, or by default the last action or check that holds `command`. */
static bool chosen_steps(struct rt_call *c, const char *path, const char *given,
                         const char *command, int range[2]) {
    struct rt_saved saved;
    if (!draft(c, path, &saved))
        return false;
    size_t last = saved.parts.count;
    while (last && (saved.parts.items[last - 1].is_landmark ||
                    !strstr(saved.parts.items[last - 1].yaml, command)))
        last--;
    if (given && !rt_regex_test(given, "\\A\\d{1,9}(?:-\\d{1,9})?\\z"))
        return rt_call_misused(c, "a step is its number in `retap session`", "session drop 4-5");
    if (!given && !last)
        return rt_call_misused(c, "the session has no such step", "session");
    range[0] = given ? (int)rt_regex_number(given, "^\\d+", 0) : (int)last;
    range[1] = given ? (int)rt_regex_number(given, "\\d+$", 0) : (int)last;
    return true;
}

static bool drop(struct rt_call *c) {
    const char *path = session_tape(c);
    int range[2] = {0};
    return path && chosen_steps(c, path, rt_args_value(c->args, "what"), "", range) &&
           rt_drop_steps(path, range[0], range[1], c->err);
}

static bool name_value(struct rt_call *c, bool is_secret) {
    const char *name = rt_args_value(c->args, "what");
    if (!name)
        return rt_call_misused(c, "the variable's name is missing", "session secret TOKEN 4");
    const char *path = rt_call_is_variable(c, name) ? session_tape(c) : NULL;
    int range[2] = {0};
    if (!path || !chosen_steps(c, path, rt_args_value(c->args, "step"), "- inputText", range))
        return false;
    const char *value = rt_name_value(c->args->arena, path, range[0], name, is_secret, c->err);
    if (value && is_secret)
        rt_live_add_secret(c->live, name, value);
    return value != NULL;
}

static bool secret(struct rt_call *c) {
    return name_value(c, true);
}

static bool parameter(struct rt_call *c) {
    return name_value(c, false);
}

static bool session(struct rt_call *c) {
    static const struct {
        const char *name;
        bool (*change)(struct rt_call *);
    } actions[] = {{"start", start},
                   {"name", name_session},
                   {"drop", drop},
                   {"secret", secret},
                   {"param", parameter}};
    const char *action = rt_args_value(c->args, "action");
    if (rt_args_has(c->args, "step") && !(action && rt_regex_test(action, "(?i)secret|param")))
        return rt_call_misused(c, "too many arguments", "session drop 4-5");
    if (!rt_live_hold(c->live, c->err))
        return false;
    for (size_t i = 0; action && i < RT_COUNT(actions); i++)
        if (strcasecmp(action, actions[i].name) == 0 && !actions[i].change(c))
            return false;
    return list_steps(c);
}

const struct rt_cli_command rt_verb_session = {
    .name = "session",
    .usage = "[start [NAME] | name NAME | drop [N[-M]] | secret VAR [N] | param VAR [N]]",
    .summary = "List the recorded steps; begin anew, drop steps, or make a typed value a variable",
    .flags = RT_FLAGS({"action", 0, "ACTION", "What to do before listing", RT_OPTIONAL_WORD,
                       RT_CHOICES("steps", "start", "name", "drop", "secret", "param")},
                      {"what", 0, "NAME|N-M|VAR",
                       "The session's name, the steps to drop (the last), or the variable",
                       RT_OPTIONAL_WORD},
                      {"step", 0, "N", "The step that typed the value (the last that typed)",
                       RT_OPTIONAL_WORD, RT_INT(1, 1e9)},
                      RT_DEVICE_FLAGS),
    .perform = session,
    .traits = RT_DESTRUCTIVE,
};

static bool may_write(struct rt_call *c, const char *path) {
    if (access(path, F_OK) != 0 || rt_args_has(c->args, "force"))
        return true;
    rt_fail(c->err, RT_USAGE, "%s exists already", path);
    return rt_hint(c->err, "add --force to replace it");
}

static const char *flow_path(struct rt_call *c) {
    const char *path = rt_args_value(c->args, "flow");
    if (!path && c->live->name)
        path =
            rt_arena_printf(c->args->arena, "%s.yaml", rt_safe_name(c->args->arena, c->live->name));
    if (!path)
        rt_call_misused(c, "`save` needs a file, or a session with a name", "save login.yaml");
    return path && may_write(c, path) ? path : NULL;
}

static const char *with_name(struct rt_arena *arena, const char *yaml, const char *name) {
    struct rt_buf flow = {0};
    size_t first_line = strcspn(yaml, "\n");
    rt_buf_add(&flow, yaml, first_line);
    if (name)
        rt_buf_printf(&flow, "\nname: %s", rt_yaml_literal(arena, name));
    rt_buf_puts(&flow, yaml + first_line);
    return rt_buf_finish(&flow, arena);
}

static void warn_of_state(struct rt_call *c, struct rt_saved *saved) {
    if (!rt_regex_test(saved->yaml, "(?m)^(?:- | +)clearState\\b"))
        RT_PUSH(c->args->arena, saved->warnings,
                "the app was not cleared, so the flow depends on its present state; "
                "begin with `retap launch PACKAGE --clear` to start from a cleared app");
}

const char *rt_call_save(struct rt_call *c, struct rt_saved *saved) {
    const char *given = rt_args_value(c->args, "tape");
    const char *source = given ? given : session_tape(c);
    const char *path = source ? flow_path(c) : NULL;
    if (!path)
        return NULL;
    /* A session's tape becomes the flow's reference. A given one is already the user's to keep. */
    const char *reference = given ? NULL : rt_reference_tape(c->args->arena, path);
    if (!rt_check_flow_path(c->args->arena, path, c->err) || !rt_spares_input(path, given, c->err))
        return NULL;
    struct rt_tape *tape =
        !reference || may_write(c, reference) ? rt_tape_open(source, c->err) : NULL;
    bool ok = tape && rt_save(c->args->arena, tape, saved, c->err);
    rt_tape_close(tape);
    const char *yaml =
        ok ? with_name(c->args->arena, saved->yaml, given ? NULL : c->live->name) : NULL;
    if (!yaml || !rt_file_write(path, yaml, strlen(yaml), c->err) ||
        (reference && !rt_tape_duplicate(source, reference, c->err)))
        return NULL;
    if (!given)
        warn_of_state(c, saved);
    for (size_t i = 0; c->live->options.warn && i < saved->warnings.count; i++)
        c->live->options.warn(c->live->options.warn_context, saved->warnings.items[i]);
    rt_call_say(c, "%s", rt_saved_words(c->args->arena, saved, path));
    if (reference)
        rt_call_say(c, "kept its screens in %s, for `retap heal`", reference);
    if (!given && !rt_args_has(c->args, "keep"))
        rt_live_restart(c->live);
    return path;
}

static bool save(struct rt_call *c) {
    return rt_call_save(c, &(struct rt_saved){0}) != NULL;
}

const struct rt_cli_command rt_verb_save = {
    .name = "save",
    .usage = "[FLOW]",
    .summary = "Write the session as a flow that replays without a model",
    .flags = RT_FLAGS({"force", 'f', NULL, "Replace FLOW if it exists"}, RT_SAVE_FLAGS),
    .perform = save,
    .traits = RT_DESTRUCTIVE,
};
