#include "base/index.h"

#include "base/text.h"

struct rt_index_slot {
    const char *key;
    void *value;
};

static struct rt_index_slot *slot_for(const struct rt_index *index, const char *key) {
    uint64_t hash = rt_hash(RT_HASH_SEED, key, strlen(key));
    for (size_t at = (size_t)(hash ^ hash >> 32);; at++) {
        struct rt_index_slot *slot = &index->slots[at & (index->capacity - 1)];
        if (!slot->key || strcmp(slot->key, key) == 0)
            return slot;
    }
}

void *rt_index_get(const struct rt_index *index, const char *key) {
    return index->count ? slot_for(index, key)->value : NULL;
}

void rt_index_put(struct rt_arena *arena, struct rt_index *index, const char *key, void *value) {
    if (index->count * 2 >= index->capacity) {
        struct rt_index old = *index;
        index->capacity = old.capacity ? old.capacity * 2 : 8;
        index->slots = RT_NEW_ARRAY(arena, struct rt_index_slot, index->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key)
                *slot_for(index, old.slots[i].key) = old.slots[i];
    }
    struct rt_index_slot *slot = slot_for(index, key);
    index->count += !slot->key;
    *slot = (struct rt_index_slot){key, value};
}
