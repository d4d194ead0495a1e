#include "agent/goal/ask.h"

#include "agent/goal/guard.h"
#include "agent/goal/progress.h"
#include "agent/model/extract.h"
#include "agent/model/insist.h"

static void hear_notice(void *context, const char *notice) {
    rt_agent_say(((struct rt_thinking *)context)->agent, "Note: %s", notice);
}

static bool call(struct rt_agent *agent, struct rt_chat_request request, struct rt_arena *arena,
                 struct rt_chat_reply *reply, struct rt_error *err) {
    struct rt_thinking thinking = {agent};
    request.on_piece = agent->limits.streams ? rt_thinking_hear : NULL;
    request.on_notice = hear_notice;
    request.context = &thinking;
    rt_ms began = rt_now();
    bool ok = agent->chat->send(agent->chat, &request, arena, reply, err);
    agent->usage.model_time += rt_now() - began;
    if (ok) {
        agent->usage.calls++;
        agent->usage.input_tokens += reply->input_tokens;
        agent->usage.output_tokens += reply->output_tokens;
        agent->usage.estimated |= reply->tokens_estimated;
    }
    rt_thinking_end(&thinking, ok ? reply : NULL);
    return ok;
}

static enum rt_asked decide(const struct rt_situation *s, const struct rt_chat_reply *reply,
                            struct rt_arena *arena, struct rt_decision *decision,
                            struct rt_error *err) {
    json_t *object;
    if (!rt_extract_reply(reply, &object, err))
        return RT_ASKED_IN_VAIN;
    enum rt_asked asked = RT_ASKED_IN_VAIN;
    if (rt_decision_begin(arena, object, decision, err)) {
        if (!rt_guard_action(s->agent, decision->action, err) ||
            (!(decision->action->traits & RT_ACTION_ANYWHERE) &&
             !rt_guard_screen(s->agent, s->scene->view.screen, err)))
            asked = RT_ASKED_REFUSED;
        else if (rt_decision_finish(arena, object, s->scene, decision, err))
            asked = RT_ASKED_DECIDED;
    }
    json_decref(object);
    return asked;
}

static bool has_tokens(const struct rt_agent *agent, struct rt_error *err) {
    int64_t spent = rt_tokens_of(&agent->usage);
    if (!agent->limits.tokens || spent < agent->limits.tokens)
        return true;
    rt_fail(err, RT_FAILED, "the goal was not reached within %d tokens", agent->limits.tokens);
    return rt_hint(err, "raise --max-tokens");
}

enum rt_asked rt_goal_ask(struct rt_agent *agent, const struct rt_situation *situation,
                          struct rt_arena *arena, struct rt_decision *decision,
                          struct rt_error *err) {
    const struct rt_mask *mask = &agent->live->mask;
    json_t *schema = rt_prompt_schema(situation);
    struct rt_chat_turn turns[3] = {{RT_CHAT_USER, rt_prompt_step(arena, situation),
                                     situation->picture, situation->picture ? 1 : 0}};
    struct rt_chat_request request = {.system = rt_prompt_system(arena, agent),
                                      .turns = turns,
                                      .turn_count = 1,
                                      .schema = schema,
                                      .pictures_optional = true};
    enum rt_asked asked = RT_ASKED_IN_VAIN;
    for (int tries = 0; asked == RT_ASKED_IN_VAIN && tries <= agent->limits.retries; tries++) {
        struct rt_chat_reply reply;
        if (!has_tokens(agent, err)) {
            asked = RT_ASKED_TOO_MUCH;
        } else if (!call(agent, request, arena, &reply, err)) {
            asked = RT_ASKED_FAILED;
        } else if ((asked = decide(situation, &reply, arena, decision, err)) == RT_ASKED_IN_VAIN) {
            rt_agent_say(agent, "Unusable reply: %s", err->message);
            rt_object_to(arena, rt_mask_apply(mask, arena, reply.text),
                         rt_mask_apply(mask, arena, err->message), &turns[1]);
            request.turn_count = RT_COUNT(turns);
        }
    }
    json_decref(schema);
    if (asked == RT_ASKED_IN_VAIN) {
        rt_fail(err, RT_FAILED, "no usable reply came in %d tries; of the last: %s",
                agent->limits.retries + 1, err->message);
        rt_hint(err, "try a stronger model, or raise MAX_RETRIES");
    }
    return asked;
}
