/* A flow's variables and its JavaScript. The engine is loaded at the first expression that is more
 * than a variable's name. Scripts that throw or overrun fail with RT_SCRIPT, a missing engine with
 * RT_UNAVAILABLE. */
#ifndef RT_BASE_SCRIPT_SCRIPT_H
#define RT_BASE_SCRIPT_SCRIPT_H

#include "base/http.h"
#include "base/random.h"

enum {
    RT_SCRIPT_TIME_LIMIT = 10000
};

struct rt_script_host {
    struct rt_http *http;
    struct rt_random *random;                     /* behind `faker` and Math.random */
    void (*log)(void *context, const char *line); /* console.log; not yet masked */
    void *context;
    rt_ms time_limit; /* processor time for one evaluation; 0 means RT_SCRIPT_TIME_LIMIT */
    /* For text that is not trusted: all but plain variables is RT_UNAVAILABLE, and so is a text
     * that they swell past 1 MiB. */
    bool no_engine;
};

/* One for each root flow. It copies `host`. */
struct rt_script *rt_script_new(const struct rt_script_host *host);
void rt_script_free(struct rt_script *script);

/* Variables are strings in nested scopes. `set` binds in the innermost; `leave` undoes every
 * binding since its `enter`. What `get` returns lasts until the next `set` or `leave`. */
void rt_script_enter(struct rt_script *script);
void rt_script_leave(struct rt_script *script);
void rt_script_set(struct rt_script *script, const char *name, const char *value);
const char *rt_script_get(const struct rt_script *script, const char *name);

/* `maestro.copiedText`; NULL until it is set. */
void rt_script_set_copied(struct rt_script *script, const char *text);
const char *rt_script_copied(const struct rt_script *script);

/* `text` with each `${}` evaluated: `text` itself if it has none, else in `arena`.
 * NULL on failure. */
const char *rt_script_expand(struct rt_script *script, const char *text, struct rt_arena *arena,
                             struct rt_error *err);

/* Runs a script. `path` names it in errors, and uploads are sought beside it. */
bool rt_script_run(struct rt_script *script, const char *source, const char *path,
                   struct rt_error *err);

/* Parses without running anything. A syntax error is RT_SCRIPT with `*line`, from 1. */
bool rt_script_parses(const char *source, int *line, struct rt_error *err);

/* Maestro's truth of an expanded condition: all but blank, false, undefined, null and zero. */
bool rt_is_true(const char *text);

#endif
