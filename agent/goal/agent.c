/* Setting an agent up: its limits, under the names of DroidClaw's variables; its model; secrets. */
#include <limits.h>

#include "agent/goal/goal.h"
#include "base/file.h"
#include "base/text.h"

enum {
    LONGEST_DELAY_S = 600,
    SHORTEST_KEY = 16, /* a shorter one is a stand-in, and hiding it would garble the screen */
};

const char *const rt_vision_names[] = {"off", "fallback", "always", NULL};

static bool read_delay(const struct rt_settings *settings, rt_ms *delay, struct rt_error *err) {
    const char *text = rt_setting(settings, "STEP_DELAY");
    double seconds = 0;
    if (text && !(rt_parse_double(text, &seconds) && seconds >= 0 && seconds <= LONGEST_DELAY_S)) {
        rt_fail(err, RT_USAGE, "STEP_DELAY must be from 0 to %d seconds", LONGEST_DELAY_S);
        return rt_hint(err, "leave it out: each step already waits for the screen");
    }
    *delay = (rt_ms)(seconds * 1000);
    return true;
}

bool rt_agent_limits_read(const struct rt_settings *settings, struct rt_agent_limits *limits,
                          struct rt_error *err) {
    const struct {
        const char *name;
        int *value, otherwise, least, most;
    } numbers[] = {
        {"MAX_STEPS", &limits->steps, 30, 1, RT_MOST_GOAL_STEPS},
        {"MAX_TOTAL_TOKENS", &limits->tokens, 0, 0, INT_MAX},
        {"MAX_ELEMENTS", &limits->elements, 40, 1, 200},
        {"MAX_HISTORY_STEPS", &limits->history, 10, 0, 1000},
        {"STUCK_THRESHOLD", &limits->stuck, 3, 1, 1000},
        {"MAX_RETRIES", &limits->retries, 3, 0, 10},
    };
    *limits =
        (struct rt_agent_limits){.streams = true, .log_folder = rt_setting(settings, "LOG_DIR")};
    for (size_t i = 0; i < RT_COUNT(numbers); i++) {
        *numbers[i].value = numbers[i].otherwise;
        if (!rt_setting_int(settings, numbers[i].name, numbers[i].least, numbers[i].most,
                            numbers[i].value, err))
            return false;
    }
    bool sees = true;
    if (!rt_setting_bool(settings, "VISION_ENABLED", &sees, err))
        return false;
    int vision = sees ? RT_VISION_FALLBACK : RT_VISION_OFF;
    bool ok = rt_setting_choice(settings, "VISION_MODE", rt_vision_names, &vision, err) &&
              rt_setting_bool(settings, "STREAMING_ENABLED", &limits->streams, err) &&
              read_delay(settings, &limits->delay, err);
    limits->vision = (enum rt_vision)vision;
    return ok;
}

bool rt_agent_connect(struct rt_agent *agent, struct rt_error *err) {
    if (agent->chat)
        return true;
    struct rt_chat_options options = {agent->provider, agent->model, .mask = &agent->keys};
    agent->chat = rt_chat_open(agent->settings, &options, err);
    for (size_t i = 0; i < agent->keys.secrets.count; i++)
        if (strlen(agent->keys.secrets.items[i].value) >= SHORTEST_KEY)
            rt_mask_add(&agent->live->mask, "API_KEY", agent->keys.secrets.items[i].value);
    return agent->chat != NULL;
}

void rt_agent_disconnect(struct rt_agent *agent) {
    rt_chat_close(agent->chat);
    agent->chat = NULL;
    rt_mask_destroy(&agent->keys);
}

const char *rt_agent_folder(const struct rt_agent *agent, struct rt_error *err) {
    const char *given = agent->limits.log_folder;
    return given ? given : rt_state_folder(&agent->live->arena, "goals", err);
}

void rt_agent_add_secret(struct rt_agent *agent, const char *name, const char *value) {
    struct rt_arena *arena = &agent->live->arena;
    rt_live_add_secret(agent->live, name, value);
    RT_PUSH(arena, agent->secrets,
            (struct rt_pair){rt_arena_strdup(arena, name), rt_arena_strdup(arena, value)});
}
