/* The JSON object in a model's reply. */
#ifndef RT_AGENT_MODEL_EXTRACT_H
#define RT_AGENT_MODEL_EXTRACT_H

#include "agent/model/chat.h"
#include "base/json.h"

enum rt_extraction {
    RT_EXTRACTED,
    RT_EXTRACT_NONE,
    RT_EXTRACT_CUT_OFF, /* it is never completed, and no object inside it is taken for it */
    RT_EXTRACT_MALFORMED,
    RT_EXTRACT_SEVERAL, /* that differ, so that taking one would be a guess */
};

/* Finds it among fences, chat and `<think>` blocks. Only what has one reading is repaired: raw line
 * breaks in strings, and trailing commas. The caller releases `*object`. Otherwise that is NULL and
 * `err` has RT_FAILED, with a message fit to send back to the model. */
enum rt_extraction rt_extract_object(const char *text, json_t **object, struct rt_error *err);

/* The same for a whole reply, which must not have been refused or cut off: a whole object in such
 * a one may be only a first thought. */
bool rt_extract_reply(const struct rt_chat_reply *reply, json_t **object, struct rt_error *err);

#endif
