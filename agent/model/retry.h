/* When a request is sent again, by the rules that the providers' SDKs share. */
#ifndef RT_AGENT_MODEL_RETRY_H
#define RT_AGENT_MODEL_RETRY_H

#include "base/http.h"
#include "base/random.h"

#define RT_LONGEST_RETRY_WAIT ((rt_ms)120000)

/* The status is 0 if there was no answer. */
bool rt_retry_is_due(const struct rt_http_response *response);
/* What the headers ask for, which may exceed the longest wait. Else 0.5 s, doubled for each retry
 * so far up to 8 s, less up to a quarter. */
rt_ms rt_retry_wait(const struct rt_http_response *response, int retries, rt_ms wall_time,
                    struct rt_random *random);

#endif
