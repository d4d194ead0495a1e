#include "agent/goal/log.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/goal/progress.h"
#include "base/calendar.h"
#include "base/file.h"
#include "base/text.h"

static json_t *time_now(void) {
    struct rt_arena arena = {0};
    json_t *text = json_string(rt_utc_text(&arena, "%Y-%m-%dT%H:%M:%SZ", rt_wall_time() / 1000));
    rt_arena_destroy(&arena);
    return text;
}

/* At every write, since a password is known to be one only once it is typed. */
static void mask_texts(json_t *value, const struct rt_mask *mask, struct rt_arena *arena) {
    const char *name;
    json_t *inner;
    size_t index;
    if (json_is_string(value))
        json_string_set(
            value, rt_arena_strdup(arena, rt_mask_apply(mask, arena, json_string_value(value))));
    json_object_foreach (value, name, inner)
        mask_texts(inner, mask, arena);
    json_array_foreach (value, index, inner)
        mask_texts(inner, mask, arena);
}

static bool write_log(struct rt_goal_log *log, struct rt_error *err) {
    struct rt_arena arena = {0};
    json_object_set_new(log->root, "endTime", time_now());
    mask_texts(log->root, &log->agent->live->mask, &arena);
    char *dump = json_dumps(log->root, JSON_INDENT(2));
    const char *text = rt_arena_printf(&arena, "%s\n", dump ? dump : "{}");
    bool ok = rt_file_write(log->path, text, strlen(text), err);
    free(dump);
    rt_arena_destroy(&arena);
    return ok;
}

/* Actions have been taken by now, so a log that cannot be written does not end the goal. */
static void rewrite(struct rt_goal_log *log) {
    struct rt_error err;
    if (!write_log(log, &err) && !log->has_failed) {
        rt_agent_say(log->agent, "warning: %s", err.message);
        log->has_failed = true;
    }
}

bool rt_goal_log_begin(struct rt_goal_log *log, const struct rt_agent *agent, const char *goal,
                       struct rt_error *err) {
    struct rt_arena *arena = &agent->live->arena;
    const char *folder = rt_agent_folder(agent, err);
    *log = (struct rt_goal_log){agent};
    if (!folder)
        return false;
    const char *id = rt_arena_printf(arena, "%lld-%d-%d", (long long)rt_wall_time(), (int)getpid(),
                                     agent->usage.steps);
    log->stem = rt_path_join(arena, folder, id);
    log->path = rt_arena_printf(arena, "%s.json", log->stem);
    log->root =
        json_pack("{ss so so so so sn si si si sb s[]}", "sessionId", id, "goal",
                  rt_json_text(goal), "provider", rt_json_text(agent->chat->provider), "model",
                  rt_json_text(agent->chat->model), "startTime", time_now(), "endTime",
                  "totalSteps", 0, "successCount", 0, "failCount", 0, "completed", false, "steps");
    return write_log(log, err);
}

static void put_text(json_t *object, const char *name, const char *text) {
    if (!rt_is_empty(text))
        rt_json_set_text(object, name, text);
}

static json_t *decision_json(const struct rt_decision *decision) {
    json_t *object = json_pack("{ss}", "action", decision->action->name), *plan = json_array();
    if (decision->element)
        json_object_set_new(object, "element", json_integer((json_int_t)decision->element));
    if (decision->given & RT_ARG(COORDINATES))
        json_object_set_new(object, "coordinates",
                            json_pack("[ii]", decision->point.x, decision->point.y));
    if (decision->code)
        json_object_set_new(object, "code", json_integer(decision->code));
    for (enum rt_argument i = 0; i < RT_ARG_COUNT; i++)
        put_text(object, rt_argument_names[i], decision->texts[i]);
    put_text(object, "reason", decision->reason);
    put_text(object, "think", decision->think);
    put_text(object, "planProgress", decision->progress);
    for (size_t i = 0; i < decision->plan.count; i++)
        json_array_append_new(plan, rt_json_text(decision->plan.items[i]));
    if (decision->plan.count)
        json_object_set(object, "plan", plan);
    json_decref(plan);
    return object;
}

static void count(json_t *root, const char *name) {
    json_t *number = json_object_get(root, name);
    json_integer_set(number, json_integer_value(number) + 1);
}

void rt_goal_log_step(struct rt_goal_log *log, const struct rt_goal_step *step,
                      const struct rt_decision *decision, const struct rt_goal_scene *scene,
                      const struct rt_agent_usage *cost) {
    json_array_append_new(json_object_get(log->root, "steps"),
                          json_pack("{si so so sI sb so s{sb so} sI sI si sI sI}", "step",
                                    step->number, "timestamp", time_now(), "foregroundApp",
                                    rt_json_text(*scene->app ? scene->app : NULL), "elementCount",
                                    (json_int_t)scene->view.count, "screenChanged", step->changed,
                                    "llmDecision", decision_json(decision), "actionResult",
                                    "success", step->ok, "message", rt_json_text(step->result),
                                    "llmLatencyMs", (json_int_t)cost->model_time, "actionLatencyMs",
                                    (json_int_t)(cost->time - cost->model_time), "modelCalls",
                                    cost->calls, "inputTokens", (json_int_t)cost->input_tokens,
                                    "outputTokens", (json_int_t)cost->output_tokens));
    count(log->root, "totalSteps");
    count(log->root, step->ok ? "successCount" : "failCount");
    rewrite(log);
}

void rt_goal_log_end(struct rt_goal_log *log, const struct rt_goal_result *result) {
    json_object_set_new(log->root, "completed", json_boolean(result->outcome == RT_GOAL_REACHED));
    put_text(log->root, "outcome", rt_goal_outcome_name(result->outcome));
    put_text(log->root, "evidence", result->evidence);
    if (result->error.code)
        json_object_set_new(log->root, "error", rt_json_error(&result->error));
    rewrite(log);
}

void rt_goal_log_free(struct rt_goal_log *log) {
    json_decref(log->root);
    log->root = NULL;
}
