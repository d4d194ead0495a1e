/* Runs a workspace's flows in order on one device, each with its own folder and tape. */
#ifndef RT_SESSION_SUITE_H
#define RT_SESSION_SUITE_H

#include "compiler/workspace.h"
#include "device/phone.h"
#include "session/run_folder.h"

/* One of `count` parts of a workspace, from 1. `{0}` is all of it. */
struct rt_shard {
    int index, count;
};

struct rt_suite {
    struct rt_phone_options phone; /* its `warn` also hears of evidence that could not be kept */
    const char *tape;              /* read in place of a phone, or NULL */
    const char *save_tape;         /* or NULL */
    struct rt_run_place place;
    struct rt_shard shard;
    int retries;                   /* further attempts at a flow that fails; `end` hears of each */
    struct rt_run_options options; /* `env` holds only what the user gave */
    void (*begin)(void *context, const struct rt_program *program); /* or NULL */
    void (*end)(void *context, const struct rt_flow_result *result);
    void *context;
};

/* Returns the exit status of the flows. `err` is RT_OK unless something besides a flow failed, such
 * as opening the device; that counts in the status too. */
int rt_suite_run(const struct rt_suite *suite, const struct rt_workspace *workspace,
                 struct rt_error *err);

/* The parts of that, for a caller that hands out the flows itself. */

bool rt_is_in_shard(struct rt_shard shard, const struct rt_workspace *workspace, size_t index);
bool rt_shard_has_work(struct rt_shard shard, const struct rt_workspace *workspace);
/* Refuses what no device could run. */
bool rt_suite_can_run(const struct rt_suite *suite, const struct rt_workspace *workspace,
                      struct rt_error *err);
/* Makes the run's folder. */
const char *rt_suite_folder(const struct rt_suite *suite, const struct rt_workspace *workspace,
                            struct rt_arena *arena, struct rt_error *err);

/* What a flow starts with: MAESTRO_* of the process, then `given`, then Maestro's built-in
 * variables. `shard` counts from 1, and `mask` gains Maestro's key. */
struct rt_pairs rt_flow_variables(struct rt_arena *arena, const struct rt_program *program,
                                  const struct rt_device *device, int shard, struct rt_pairs given,
                                  struct rt_mask *mask);

struct rt_stage;
struct rt_matrix_cell;

struct rt_attempt {
    const struct rt_program *program;
    size_t index;              /* in the workspace */
    const char *parent, *name; /* of the folder to make for it */
    int shard_id;              /* from 1 */
    struct rt_stage *stage;    /* in a visual run, with the cell to apply; else NULL */
    const struct rt_matrix_cell *cell;
};

/* Runs a flow once on a phone, and tells `end` of it. False if something besides
 * the flow failed. */
bool rt_suite_attempt(const struct rt_suite *suite, struct rt_device *device,
                      const struct rt_attempt *attempt, struct rt_error *err);

#endif
