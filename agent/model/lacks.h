/* No provider says beforehand what a model can do, so it is learnt from refusals. */
#ifndef RT_AGENT_MODEL_LACKS_H
#define RT_AGENT_MODEL_LACKS_H

#include "agent/model/wire.h"

/* The request without what the model lacks. */
struct rt_wire_call rt_call_without(struct rt_arena *arena, const struct rt_chat_request *request,
                                    const char *model, unsigned lacks);

struct rt_shortfall {
    enum rt_lack lack;
    const char *notice; /* follows the model's name */
    const char *signs;  /* a pattern that the error matches */
};

/* The part of `call` that an error objects to, or NULL. */
const struct rt_shortfall *rt_shortfall_of(const struct rt_wire_call *call, int status,
                                           const char *problem);

#endif
