/* The results of a suite as JSON. Every report is made from this document and the flows' folders
 * alone, so the process that writes one need not have run them. docs/running.md lists the fields.
 */
#ifndef RT_REPORT_RESULTS_H
#define RT_REPORT_RESULTS_H

#include "report/fields.h"
#include "vm/vm.h"

#define RT_RESULTS_VERSION 1
#define RT_MOST_SHARDS 1000

/* How one attempt at a flow ended. It lasts for the call. */
struct rt_flow_result {
    const struct rt_program *program;
    const struct rt_outcome *outcome; /* NULL if it did not run */
    const char *folder;
    const char *told; /* the failure for a person, or "" */
    bool on_tape;
    const struct rt_mask *mask; /* the flow's secrets */
    const char *log;            /* the device's, masked; or NULL */
    size_t index;               /* its place in the workspace, whatever the shard */
    bool will_retry;
};

struct rt_results {
    struct rt_sink sink;
    size_t most_steps; /* of a flow, only about so many of the last are kept; 0 for all */
    json_t *flows;

    /* Of the flow that is running. */
    json_t *attempts, *steps, *warnings, *crashes;
    json_t *notes; /* fields for the step that ends next */
    size_t steps_left_out;
    const struct rt_program *program;
    const struct rt_device *device;
    rt_ms started, began; /* since 1970, and on the device's clock */
};

struct rt_results rt_results_new(void);
/* Closes an attempt, and returns its entry, which belongs to `results`. */
const json_t *rt_results_add(struct rt_results *results, const struct rt_flow_result *result);
/* The document, for json_decref; frees the rest. `error`, or NULL, is what failed
 * besides a flow. */
json_t *rt_results_finish(struct rt_results *results, int status, const struct rt_error *error);

/* Of two exit statuses, the one that a suite returns. */
int rt_worse_status(int a, int b);

#endif
