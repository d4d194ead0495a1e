/* A hash table from strings to pointers, in an arena. */
#ifndef RT_BASE_INDEX_H
#define RT_BASE_INDEX_H

#include "base/arena.h"

/* `{0}` is empty. The keys are not copied. */
struct rt_index {
    struct rt_index_slot *slots;
    size_t count, capacity;
};

/* NULL if the key is absent. */
void *rt_index_get(const struct rt_index *index, const char *key);
/* Adds or replaces. */
void rt_index_put(struct rt_arena *arena, struct rt_index *index, const char *key, void *value);

#endif
