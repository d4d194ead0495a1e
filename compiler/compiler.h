/* Flows to programs. Nothing here runs a script or touches a device.
 *
 * Each function returns NULL if there is an error, having added every error that it found to
 * `diagnostics`, which grows in `arena`. A program owns its data: see rt_program_free. */
#ifndef RT_COMPILER_COMPILER_H
#define RT_COMPILER_COMPILER_H

#include "compiler/diagnostic.h"

/* A flow, or a bytecode file, which is known by its content or by `.rtb`. Bytecode of an older
 * format is compiled again from the sources that it carries. */
struct rt_program *rt_load_program(const char *path, struct rt_arena *arena,
                                   struct rt_diagnostics *diagnostics);

/* A whole flow in memory. `path` names it in messages, and the files that it calls are read from
 * that folder. */
struct rt_program *rt_compile_text(const char *path, const char *text, struct rt_arena *arena,
                                   struct rt_diagnostics *diagnostics);

/* A list of commands with no header, such as `- tapOn: OK`, for live verbs. `app_id` may be NULL;
 * a command that needs it is then an error. No BARRIER follows the last step unless `barrier`. */
struct rt_program *rt_compile_steps(const char *steps, const char *app_id, bool barrier,
                                    struct rt_arena *arena, struct rt_diagnostics *diagnostics);

/* What follows `tapOn:`, as one line of YAML or JSON. The result lives in `arena`. */
struct rt_target {
    const struct rt_selector *selector; /* NULL if there is only a point */
    const char *point;                  /* or NULL */
};
bool rt_parse_target(const char *text, struct rt_arena *arena, struct rt_target *target,
                     struct rt_error *err);

#endif
