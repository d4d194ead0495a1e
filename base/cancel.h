/* A request to stop, from a signal or from retap itself. */
#ifndef RT_BASE_CANCEL_H
#define RT_BASE_CANCEL_H

#include <stdbool.h>

/* Turns SIGINT, SIGTERM and SIGHUP into cancellation (a second one kills), and ignores SIGPIPE. */
void rt_cancel_on_signals(void);
/* The same in a forked child, whose cancellation is from then on its own. */
void rt_cancel_apart(void);
bool rt_cancelled(void);
/* Readable once cancelled, for poll(); -1 before rt_cancel_on_signals. */
int rt_cancel_fd(void);
void rt_cancel(void);
/* Forgets a cancellation, so that cleaning up can use blocking calls. */
void rt_cancel_reset(void);

#endif
