/* A process that drives one device: it runs the attempts that it is sent, one at a time.
 *
 * It answers in JSON, an object a line, with one of these members:
 *   ready    the device is open
 *   step     the words of a step that has begun, if those were asked for
 *   entry    an attempt's entry of the results; with `steps` and `warned`, its counts
 *   trouble  an error that ends the worker, with its `code` as a number
 *
 * When its parent hangs up or dies, it cancels what it is doing, puts the device back as it was,
 * and exits. It has a process group of its own, so that a terminal's Ctrl-C reaches it only so. */
#ifndef RT_SESSION_FLEET_WORKER_H
#define RT_SESSION_FLEET_WORKER_H

#include <sys/types.h>

#include "base/pipe.h"
#include "session/fleet/fleet.h"

#define RT_WORKER_GRACE_MS 30000 /* from the hang-up to its end, at most */

struct rt_worker_setup {
    const struct rt_fleet *fleet;
    const struct rt_workspace *workspace;
    const struct rt_member *device;
    const char *folder; /* the run's */
    int shard_id;
};

/* `{0}` is none. */
struct rt_worker {
    pid_t pid;
    int link, log;         /* its messages, and its stderr; reading neither blocks */
    struct rt_inbox inbox; /* of `link` */
};

/* What tells a flow's runs in a matrix apart: "api35 theme=dark". */
const char *rt_variant(const struct rt_fleet *fleet, const struct rt_member *device, size_t cell,
                       struct rt_arena *arena);

/* Forks. `siblings` are the parent's other workers, whose ends the new one must not hold open. */
bool rt_worker_start(struct rt_worker *worker, const struct rt_worker_setup *setup,
                     const struct rt_worker *siblings, size_t sibling_count, struct rt_error *err);
void rt_worker_send(const struct rt_worker *worker, size_t flow, size_t cell);
/* Appends what it has printed since the last call. */
void rt_worker_read_log(const struct rt_worker *worker, struct rt_buf *out);
void rt_worker_hang_up(const struct rt_worker *worker);
/* Kills it unless it has ended, and leaves `{0}`. `how` gets the manner of its end.
 * False unless that was an orderly one. */
bool rt_worker_reap(struct rt_worker *worker, struct rt_error *how);

#endif
