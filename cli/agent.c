/* `retap agent`: from a goal in plain words to a flow. */
#include <limits.h>
#include <unistd.h>

#include "agent/goal/goal.h"
#include "base/cancel.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/keep.h"
#include "report/failure.h"
#include "session/verbs/verb.h"

enum {
    LONGEST_GOAL = 16384 /* bytes */
};

/* Nothing is asked for or kept beyond the longest goal. */
static const char *goal_from_stdin(struct rt_arena *arena, struct rt_error *err) {
    struct rt_buf bytes = {0};
    bool is_asked = isatty(STDIN_FILENO);
    if (is_asked)
        fputs("Goal: ", stderr);
    for (int byte; bytes.size <= 2 * (size_t)LONGEST_GOAL && (byte = getchar()) != EOF &&
                   !(is_asked && byte == '\n');)
        rt_buf_putc(&bytes, (char)byte);
    const char *text = bytes.size > 2 * (size_t)LONGEST_GOAL
                           ? rt_utf8_repair(arena, bytes.data, bytes.size)
                           : rt_decode_text(arena, rt_buf_text(&bytes), bytes.size, err);
    rt_buf_free(&bytes);
    if (!text)
        rt_fail(err, RT_USAGE, "the goal on stdin is not text: %s", err->message);
    return text;
}

static bool read_goal(const struct rt_cli_keep *keep, struct rt_goal *goal, struct rt_error *err) {
    const struct rt_args *args = keep->args;
    if (!keep->words.count && keep->has_goals)
        return true;
    const char *words = rt_joined(args->arena, keep->words, " ");
    const char *text = keep->words.count ? rt_utf8_repair(args->arena, words, strlen(words))
                                         : goal_from_stdin(args->arena, err);
    if (!text)
        return false;
    goal->text = rt_trimmed(args->arena, text);
    if (strlen(goal->text) > LONGEST_GOAL)
        return rt_fail(err, RT_USAGE, "the goal is longer than %d bytes", LONGEST_GOAL);
    if (*goal->text)
        return true;
    rt_fail(err, RT_USAGE, "there is no goal");
    return rt_hint(err, "as in: retap agent \"add two lamps to the cart\" --save cart.yaml");
}

static bool is_variable(const struct rt_args *args, const char *name, struct rt_error *err) {
    return rt_call_is_variable(&(struct rt_call){.args = args, .err = err}, name);
}

/* An error repeats no name, which may be a value that was given by mistake. */
static bool read_values(const struct rt_args *args, const struct rt_settings *settings,
                        struct rt_pairs *parameters, struct rt_pairs *secrets,
                        struct rt_error *err) {
    struct rt_pairs env = {0};
    struct rt_strings declared = rt_args_values(args, "secret");
    if (!rt_args_pairs(args, "env", &env, err))
        return false;
    for (size_t i = 0; i < declared.count; i++) {
        const char *given = declared.items[i], *value = strchr(given, '=');
        const char *name = rt_arena_copy(args->arena, given, strcspn(given, "="));
        value = value ? value + 1 : rt_pairs_get(env, name);
        value = value ? value : rt_setting(settings, name);
        if (!is_variable(args, name, err))
            return false;
        if (rt_is_empty(value)) {
            rt_fail(err, RT_USAGE, "--secret number %zu names a variable with no value", i + 1);
            return rt_hint(err, "set it in the environment or in .env, or give NAME=VALUE");
        }
        RT_PUSH(args->arena, *secrets, (struct rt_pair){name, value});
    }
    for (size_t i = 0; i < env.count; i++) {
        struct rt_pair pair = env.items[i];
        if (!is_variable(args, pair.name, err))
            return false;
        if (rt_pairs_get(*secrets, pair.name) || rt_pairs_get(env, pair.name) != pair.value)
            continue;
        struct rt_pairs *kind =
            *pair.value && rt_names_secret(args->arena, pair.name) ? secrets : parameters;
        RT_PUSH(args->arena, *kind, pair);
    }
    return true;
}

static bool read_agent(const struct rt_args *args, struct rt_agent *agent, struct rt_error *err) {
    struct rt_agent_limits *limits = &agent->limits;
    if (!rt_agent_limits_read(agent->settings, limits, err))
        return false;
    int vision = (int)limits->vision;
    limits->steps = (int)rt_args_number(args, "max-steps", limits->steps);
    limits->tokens = (int)rt_args_number(args, "max-tokens", limits->tokens);
    bool ok = rt_args_choice(args, "vision", rt_vision_names, &vision, err);
    limits->vision = (enum rt_vision)vision;
    agent->provider = rt_args_value(args, "provider");
    agent->model = rt_args_value(args, "model");
    agent->permits = (rt_args_has(args, "allow-shell") ? RT_PERMIT_SHELL : 0) |
                     (rt_args_has(args, "allow-files") ? RT_PERMIT_FILES : 0) |
                     (rt_args_has(args, "allow-uninstall") ? RT_PERMIT_UNINSTALL : 0);
    agent->apps = rt_args_list(args, "app");
    /* An empty --app, as from an unset variable, must not mean any app. */
    bool names_apps = agent->apps.count || !rt_args_has(args, "app");
    for (size_t i = 0; i < agent->apps.count; i++)
        names_apps &= rt_regex_test(agent->apps.items[i], RT_PACKAGE_PATTERN);
    if (!names_apps) {
        rt_fail(err, RT_USAGE, "--app takes whole package names");
        return rt_hint(err, "as in --app com.example.shop; `retap list apps` shows them");
    }
    const char *adb = rt_setting(agent->settings, "ADB_PATH");
    if (adb)
        rt_default_variable("LLMADB_ADB", adb);
    agent->live->played = rt_args_value(args, "tape");
    return ok && rt_target_options(args, &agent->live->options, err);
}

static bool begin_session(const struct rt_args *args, struct rt_agent *agent,
                          struct rt_pairs secrets, struct rt_error *err) {
    if (!rt_live_hold(agent->live, err) || !rt_live_path(agent->live, RT_SESSION_TAPE, err))
        return false;
    agent->live->is_fresh = !rt_args_has(args, "continue");
    if (agent->live->is_fresh)
        rt_live_restart(agent->live);
    for (size_t i = 0; i < secrets.count; i++)
        rt_agent_add_secret(agent, secrets.items[i].name, secrets.items[i].value);
    return true;
}

static void put_json(struct rt_buf *out, const struct rt_agent *agent,
                     const struct rt_goal_result *result, json_t *more) {
    const struct rt_agent_usage *usage = &agent->usage;
    json_t *summary = json_pack(
        "{ss so so si si sI sI sI sb sI sI so so so so so}", "outcome",
        rt_goal_outcome_name(result->outcome), "evidence", rt_json_text(result->evidence), "reason",
        rt_json_text(result->reason), "steps", usage->steps, "model_calls", usage->calls, "tokens",
        (json_int_t)rt_tokens_of(usage), "input_tokens", (json_int_t)usage->input_tokens,
        "output_tokens", (json_int_t)usage->output_tokens, "tokens_estimated", usage->estimated,
        "time_ms", (json_int_t)usage->time, "model_ms", (json_int_t)usage->model_time, "provider",
        rt_json_text(agent->chat ? agent->chat->provider : NULL), "model",
        rt_json_text(agent->chat ? agent->chat->model : NULL), "tape",
        rt_json_text(agent->live->played), "log", rt_json_text(result->log), "error",
        result->error.code ? rt_json_error(&result->error) : json_null());
    json_object_update(summary, more);
    rt_put_json_line(out, summary);
    json_decref(summary);
}

static void put_summary(struct rt_buf *out, const struct rt_agent *agent,
                        const struct rt_goal_result *result) {
    const struct rt_agent_usage *usage = &agent->usage;
    bool is_reached = result->outcome == RT_GOAL_REACHED;
    if (result->evidence)
        rt_put_line(out, "evidence: ", result->evidence);
    if (result->log)
        rt_buf_printf(out, "log: %s\n", result->log);
    rt_buf_printf(
        out, "goal %s%s: %d step%s, %d model call%s, %s%lld tokens (%lld in, %lld out), %.1f s\n",
        is_reached ? "reached" : "not reached",
        agent->live->played ? " on a tape, not on today's app" : "", usage->steps,
        usage->steps == 1 ? "" : "s", usage->calls, usage->calls == 1 ? "" : "s",
        usage->estimated ? "about " : "", (long long)rt_tokens_of(usage),
        (long long)usage->input_tokens, (long long)usage->output_tokens,
        (double)usage->time / 1000);
}

/* `json` is what the JSON has besides, or NULL for words. Returns the exit status. */
static int report(const struct rt_args *args, const struct rt_agent *agent,
                  const struct rt_goal_result *result, json_t *json) {
    struct rt_buf out = {0};
    int status = result->error.code ? rt_cli_fail(&result->error) : 0;
    if (result->error.code == RT_APP_CRASHED && agent->live->story)
        rt_put_lines(&out, "  ", agent->live->story);
    if (status && agent->usage.steps && !agent->live->played)
        rt_buf_puts(&out,
                    "the session is kept: `retap save FLOW` writes it, and --continue goes on\n");
    fputs(rt_buf_finish(&out, args->arena), stderr);
    if (json)
        put_json(&out, agent, result, json);
    else if (result->log || !status)
        put_summary(&out, agent, result);
    rt_cli_print(&out);
    return status;
}

static int run(const struct rt_args *args) {
    struct rt_settings settings = {0};
    struct rt_live live = {.options.warn = rt_cli_warn};
    struct rt_agent agent = {.live = &live, .settings = &settings, .progress = stderr};
    struct rt_goal goal = {0};
    struct rt_pairs secrets = {0};
    struct rt_goal_result result = {RT_GOAL_ERROR};
    struct rt_error *err = &result.error;
    struct rt_cli_keep keep = {0};
    json_t *json = rt_args_has(args, "json") ? json_object() : NULL;
    bool ok = rt_cli_keep_read(&keep, args, err) &&
              rt_settings_load(&settings, rt_args_value(args, "env-file"), err) &&
              read_agent(args, &agent, err) &&
              read_values(args, &settings, &goal.parameters, &secrets, err) &&
              read_goal(&keep, &goal, err) && (!keep.needs_model || rt_agent_connect(&agent, err));
    rt_ms began = rt_now();
    rt_cancel_on_signals();
    if (ok && begin_session(args, &agent, secrets, err))
        rt_cli_keep_pursue(&keep, &agent, &goal, &result, json);
    agent.usage.time = rt_now() - began;
    int status = report(args, &agent, &result, json);
    json_decref(json);
    rt_cli_keep_free(&keep);
    rt_agent_disconnect(&agent);
    if (!rt_live_close(&live, err))
        rt_cli_warn(NULL, err->message);
    rt_settings_free(&settings);
    return status;
}

const struct rt_cli_command rt_cli_agent = {
    .name = "agent",
    .usage = "[GOAL]",
    .summary = "Let a model reach a goal in plain words, and keep the way as a flow",
    .flags = RT_FLAGS(
        RT_KEEP_FLAGS,
        {"app", 0, "PACKAGE", "Launch this app and stay inside it; repeat it to allow others"},
        {"env", 'e', "NAME=VALUE", "A value for the goal; a secret if named like PASSWORD"},
        {"secret", 0, "NAME[=VALUE]", "A variable that the model knows only as ${NAME}"},
        {"allow-shell", 0, NULL, "Let the model run any command on the device"},
        {"allow-files", 0, NULL, "Let it copy files to and from the device"},
        {"allow-uninstall", 0, NULL, "Let it remove apps"},
        {"max-steps", 0, "N", "Fail after so many steps (MAX_STEPS, 30)",
         RT_INT(1, RT_MOST_GOAL_STEPS)},
        {"max-tokens", 0, "N", "Fail once so many are spent (MAX_TOTAL_TOKENS, no limit)",
         RT_INT(1, INT_MAX)},
        {"vision", 0, "off|fallback|always", "When to send screenshots (VISION_MODE, fallback)"},
        {"provider", 0, "NAME", "In place of LLM_PROVIDER"},
        {"model", 0, "NAME", "In place of the provider's model"},
        {"env-file", 0, "FILE", "Read variables from this file (.env)"},
        {"continue", 0, NULL, "Add to the device's session, in place of beginning a new one"},
        {"tape", 0, "FILE", "Read this tape in place of a phone"},
        {"json", 0, NULL, "Print the result as JSON"}, RT_DEVICE_FLAGS),
    .most_words = -1,
    .run = run,
};
