#include "agent/model/retry.h"

#include <time.h>

#include "base/random.h"
#include "base/text.h"

enum {
    FIRST_WAIT = 500,
    MOST_DOUBLINGS = 4
};

bool rt_retry_is_due(const struct rt_http_response *response) {
    const char *advice = rt_http_header(response, "x-should-retry");
    if (rt_equal(advice, "true") || rt_equal(advice, "false"))
        return rt_equal(advice, "true");
    int status = response->status;
    return !status || status == 408 || status == 409 || status == 429 || status >= 500;
}

/* In milliseconds; not above 0 if the headers do not say. */
static double asked_wait(const struct rt_http_response *response, rt_ms wall_time) {
    static const struct {
        const char *name;
        double unit;
    } headers[] = {{"retry-after-ms", 1}, {"retry-after", 1000}, {"x-amz-retry-after", 1}};
    for (size_t i = 0; i < RT_COUNT(headers); i++) {
        const char *text = rt_http_header(response, headers[i].name);
        double number;
        struct tm date = {0};
        if (text && rt_parse_double(text, &number) && number > 0)
            return number * headers[i].unit;
        if (text && strptime(text, "%a, %d %b %Y %H:%M:%S GMT", &date))
            return (double)timegm(&date) * 1000 - (double)wall_time;
    }
    return 0;
}

rt_ms rt_retry_wait(const struct rt_http_response *response, int retries, rt_ms wall_time,
                    struct rt_random *random) {
    double asked = asked_wait(response, wall_time);
    if (asked > 0)
        return (rt_ms)RT_CLAMP(asked, 1, 1e12);
    rt_ms wait = (rt_ms)FIRST_WAIT << RT_MIN(retries, MOST_DOUBLINGS);
    return wait - (rt_ms)rt_random_below(random, (uint64_t)wait / 4 + 1);
}
