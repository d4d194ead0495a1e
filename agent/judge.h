/* A vision model's opinion of the changed pairs of a board. */
#ifndef RT_AGENT_JUDGE_H
#define RT_AGENT_JUDGE_H

#include "agent/model/chat.h"
#include "report/visual/notes.h"

struct rt_judging {
    struct rt_chat *chat;
    const char *intent; /* what the change was meant to be; may be "" */
    size_t most_pairs;  /* that are sent; the rest get REVIEW */
    /* Hears of each pair before it is sent, and of the provider's waits; or NULL. */
    void (*on_notice)(void *context, const char *notice);
};

/* Gives a verdict to each pair that has changed or has another size, and to no other. A reply that
 * cannot be used is asked for again once, and then is REVIEW, as a refusal is. If the provider
 * fails, the verdicts so far stand. `verdicts` has room for every pair, and the comparison has its
 * pictures. */
bool rt_judge_changes(const struct rt_judging *judging, const struct rt_comparison *comparison,
                      struct rt_arena *arena, struct rt_note *verdicts, struct rt_error *err);

#endif
