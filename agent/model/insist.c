#include "agent/model/insist.h"

#include "agent/model/extract.h"
#include "base/text.h"

enum {
    LONGEST_ECHO = 2000 /* characters */
};

void rt_object_to(struct rt_arena *arena, const char *reply, const char *fault,
                  struct rt_chat_turn turns[2]) {
    turns[0] = (struct rt_chat_turn){RT_CHAT_ASSISTANT,
                                     rt_utf8_cut(arena, rt_trimmed(arena, reply), LONGEST_ECHO)};
    turns[1] = (struct rt_chat_turn){
        RT_CHAT_USER, rt_arena_printf(arena,
                                      "That cannot be used, so nothing was done: %s. Answer again, "
                                      "with one short JSON object.",
                                      fault)};
}

enum rt_insisted rt_insist(struct rt_chat *chat, struct rt_chat_request request,
                           struct rt_insistence how, struct rt_arena *arena, struct rt_error *err) {
    struct rt_chat_turn turns[3] = {request.turns[0]};
    struct rt_chat_reply reply;
    struct rt_error fault;
    request.turns = turns;
    for (int asked = 1; chat->send(chat, &request, arena, &reply, err); asked++) {
        json_t *object;
        bool is_read = rt_extract_reply(&reply, &object, &fault) &&
                       how.read(how.context, object, arena, &fault);
        json_decref(object);
        if (is_read)
            return RT_INSISTED_READ;
        if (asked == how.most_askings || reply.stop == RT_CHAT_REFUSED) {
            *err = fault;
            return RT_INSISTED_IN_VAIN;
        }
        rt_object_to(arena, reply.text, fault.message, &turns[1]);
        request.turn_count = RT_COUNT(turns);
    }
    return RT_INSISTED_FAILED;
}
