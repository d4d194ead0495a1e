/* Made-up data for `faker` and the inputRandom commands. */
#ifndef RT_BASE_FAKE_H
#define RT_BASE_FAKE_H

#include "base/arena.h"
#include "base/random.h"

/* A value of the kind that Datafaker calls `kind`: "name.firstName", "name.fullName",
 * "internet.emailAddress", "address.cityName", "address.country", "color.name" and others.
 * Case and underscores are ignored. NULL if there is no such kind. */
const char *rt_fake(struct rt_random *random, struct rt_arena *arena, const char *kind);
const char *rt_fake_letters(struct rt_random *random, struct rt_arena *arena, size_t count);
/* The first is not 0. */
const char *rt_fake_digits(struct rt_random *random, struct rt_arena *arena, size_t count);

#endif
