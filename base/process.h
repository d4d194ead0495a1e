/* Other programs of this computer. No shell is involved, and their input is empty. */
#ifndef RT_BASE_PROCESS_H
#define RT_BASE_PROCESS_H

#include <sys/types.h>

#include "base/buf.h"
#include "base/clock.h"

#define RT_ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Appends the words of a line as a shell would cut them, with no expansion. False if a quote stays
 * open, which then runs to the end. */
bool rt_split_words(struct rt_arena *arena, const char *at, struct rt_strings *words);

/* The program's path on $PATH, or NULL. */
const char *rt_program_path(struct rt_arena *arena, const char *name);

/* Starts `argv[0]`, a path, in a process group of its own, with stdout and stderr to `output`.
 * -1, with RT_UNAVAILABLE, if it cannot be run. */
pid_t rt_process_start(const char *const *argv, int output, struct rt_error *err);
/* Whether it has ended, without waiting. A death by signal N is the status 128 + N. */
bool rt_process_ended(pid_t pid, int *status);
/* Runs it to its end, and gives all that it printed; any status is a success. NULL with RT_TIMEOUT
 * or RT_INTERRUPTED, after ending its process group. */
const char *rt_process_run(struct rt_arena *arena, const char *const *argv, rt_ms deadline,
                           int *status, struct rt_error *err);
/* The same for a program whose stdout is data, which is appended to `out` as it is. A status other
 * than 0 is RT_FAILED, with the first line of its stderr. */
bool rt_process_output(const char *const *argv, rt_ms deadline, struct rt_buf *out,
                       struct rt_error *err);

/* For this process and its children. rt_default_variable keeps a value that is there. */
void rt_set_variable(const char *name, const char *value);
void rt_default_variable(const char *name, const char *value);

#endif
