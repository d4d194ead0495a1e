/* Asking a model again, until its reply can be used. */
#ifndef RT_AGENT_MODEL_INSIST_H
#define RT_AGENT_MODEL_INSIST_H

#include "agent/model/chat.h"

/* Fills the two turns that follow a question to ask it again: the reply, and what was wrong. */
void rt_object_to(struct rt_arena *arena, const char *reply, const char *fault,
                  struct rt_chat_turn turns[2]);

struct rt_insistence {
    int most_askings;
    /* Takes the reply's object, or fails with a message fit to send back to the model. */
    bool (*read)(void *context, const json_t *object, struct rt_arena *arena,
                 struct rt_error *fault);
    void *context;
};

enum rt_insisted {
    RT_INSISTED_READ,
    RT_INSISTED_IN_VAIN, /* `err` says what was wrong with the last reply */
    RT_INSISTED_FAILED,  /* `err` is the chat's */
};

/* `request` has one turn. A refusal is not asked for again. */
enum rt_insisted rt_insist(struct rt_chat *chat, struct rt_chat_request request,
                           struct rt_insistence how, struct rt_arena *arena, struct rt_error *err);

#endif
