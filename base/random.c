#include "base/random.h"

uint64_t rt_random_next(struct rt_random *random) {
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

uint64_t rt_random_below(struct rt_random *random, uint64_t bound) {
    return bound ? rt_random_next(random) % bound : 0;
}
