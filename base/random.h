/* Seeded random numbers. */
#ifndef RT_BASE_RANDOM_H
#define RT_BASE_RANDOM_H

#include <stdint.h>

/* SplitMix64: the same seed gives the same numbers everywhere. */
struct rt_random {
    uint64_t state;
};
uint64_t rt_random_next(struct rt_random *random);
uint64_t rt_random_below(struct rt_random *random, uint64_t bound);

#endif
