/* Keeps an output that the user names from replacing work that cannot be made again. */
#ifndef RT_BASE_SPARE_H
#define RT_BASE_SPARE_H

#include "base/error.h"

/* Refuses an output that is named like a flow, a script or a tape, as when the flag's value was
 * forgotten. `extension` is the output's usual one, which is allowed. `path` may be NULL. */
bool rt_spares_sources(const char *path, const char *extension, struct rt_error *err);
/* Refuses an output that is the input, under any name. Either may be NULL. */
bool rt_spares_input(const char *output, const char *input, struct rt_error *err);
bool rt_is_same_file(const char *a, const char *b);

#endif
