#include "base/script/script.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/fake.h"
#include "base/file.h"
#include "base/random.h"
#include "base/script/engine.h"
#include "base/script/request.h"
#include "base/template.h"
#include "base/text.h"

enum {
    BUCKETS = 1024,
    LONGEST_FAKE = 1 << 16,
    LONGEST_UNTRUSTED = 1 << 20,
    MOST_TEXT = 64 << 20 /* in all variables, with the text that is being expanded */
};

/* A binding, or with no name the start of a scope. */
struct binding {
    struct binding *older, *older_in_bucket;
    int scope;
    char *name, *value;
};

struct rt_script {
    struct rt_script_host host;
    struct binding *newest, *buckets[BUCKETS]; /* those by the hash of their names */
    int scope;
    size_t bound; /* bytes, in all values */
    char *copied;
    const char *folder; /* of the script that is running */
    struct rt_engine *engine;
};

struct rt_script *rt_script_new(const struct rt_script_host *host) {
    struct rt_script *script = rt_alloc(sizeof *script);
    script->host = *host;
    if (!host->time_limit)
        script->host.time_limit = RT_SCRIPT_TIME_LIMIT;
    return script;
}

void rt_script_free(struct rt_script *script) {
    if (!script)
        return;
    while (script->newest)
        rt_script_leave(script);
    rt_engine_free(script->engine);
    free(script->copied);
    free(script);
}

static size_t bucket_of(const char *name) {
    return rt_hash(RT_HASH_SEED, name, strlen(name)) % BUCKETS;
}

static struct binding *push(struct rt_script *script) {
    struct binding *binding = rt_alloc(sizeof *binding);
    *binding = (struct binding){.older = script->newest, .scope = script->scope};
    return script->newest = binding;
}

static struct binding *find(const struct rt_script *script, const char *name) {
    struct binding *binding = script->buckets[bucket_of(name)];
    while (binding && !rt_equal(binding->name, name))
        binding = binding->older_in_bucket;
    return binding;
}

void rt_script_enter(struct rt_script *script) {
    push(script);
    script->scope++;
}

void rt_script_leave(struct rt_script *script) {
    for (bool inside = true; inside && script->newest;) {
        struct binding *binding = script->newest;
        script->newest = binding->older;
        script->scope = binding->scope;
        inside = binding->name != NULL;
        if (inside) {
            script->buckets[bucket_of(binding->name)] = binding->older_in_bucket;
            script->bound -= strlen(binding->value);
        }
        free(binding->name);
        free(binding->value);
        free(binding);
    }
}

void rt_script_set(struct rt_script *script, const char *name, const char *value) {
    struct binding *binding = find(script, name);
    if (!binding || binding->scope != script->scope) {
        binding = push(script);
        binding->name = rt_strdup(name);
        binding->older_in_bucket = script->buckets[bucket_of(name)];
        script->buckets[bucket_of(name)] = binding;
    }
    char *copy = rt_strdup(value);
    script->bound += strlen(copy) - (binding->value ? strlen(binding->value) : 0);
    free(binding->value);
    binding->value = copy;
}

const char *rt_script_get(const struct rt_script *script, const char *name) {
    const struct binding *binding = name ? find(script, name) : NULL;
    return binding ? binding->value : NULL;
}

void rt_script_set_copied(struct rt_script *script, const char *text) {
    char *copy = text ? rt_strdup(text) : NULL;
    free(script->copied);
    script->copied = copy;
}

const char *rt_script_copied(const struct rt_script *script) {
    return script->copied;
}

static size_t fake_size(const char *text) {
    int64_t size = 0;
    rt_parse_int(text, &size);
    return RT_CLAMP(size, 0, LONGEST_FAKE);
}

static const char *answer(void *context, const char *request, const char *argument,
                          struct rt_arena *arena) {
    struct rt_script *script = context;
    struct rt_random *random = script->host.random;
    if (rt_equal(request, "variable"))
        return rt_script_get(script, argument);
    if (rt_equal(request, "copied"))
        return script->copied;
    if (rt_equal(request, "http"))
        return rt_script_request(script->host.http, argument, script->folder, arena);
    if (rt_equal(request, "random"))
        return rt_arena_printf(arena, "%.17g", (double)(rt_random_next(random) >> 11) * 0x1p-53);
    if (rt_equal(request, "fake"))
        return rt_fake(random, arena, argument);
    if (rt_equal(request, "digits"))
        return rt_fake_digits(random, arena, fake_size(argument));
    if (rt_equal(request, "letters"))
        return rt_fake_letters(random, arena, fake_size(argument));
    if (rt_equal(request, "copy"))
        rt_script_set_copied(script, argument);
    else if (rt_equal(request, "log") && script->host.log)
        script->host.log(script->host.context, argument);
    return NULL;
}

static const char *evaluate(struct rt_script *script, const char *code, const char *place,
                            const char *folder, struct rt_arena *arena, struct rt_error *err) {
    if (script->host.no_engine) {
        rt_fail(err, RT_UNAVAILABLE, "it needs JavaScript, which is not run here");
        return NULL;
    }
    if (!script->engine)
        script->engine = rt_engine_new(answer, script, err);
    if (!script->engine)
        return NULL;
    script->folder = folder;
    return rt_engine_evaluate(script->engine, code, place, script->host.time_limit, arena, err);
}

/* The value of an expression that needs no engine, or NULL. */
static const char *plain_value(const struct rt_script *script, const char *code) {
    static const char *const fixed[] = {"output", "maestro", "json", "relativePoint",
                                        "faker",  "http",    "JSON"};
    if (!*code)
        return "";
    if (!rt_is_variable_name(code))
        return NULL;
    for (size_t i = 0; i < RT_COUNT(fixed); i++)
        if (rt_equal(code, fixed[i]))
            return NULL;
    const char *value = rt_script_get(script, code);
    /* JSON aside, every global of JavaScript's has a small letter in its name. */
    bool could_be_global = strpbrk(code, "abcdefghijklmnopqrstuvwxyz") != NULL;
    return value || could_be_global ? value : "undefined";
}

const char *rt_script_expand(struct rt_script *script, const char *text, struct rt_arena *arena,
                             struct rt_error *err) {
    if (!text || !strstr(text, "${"))
        return text;
    struct rt_arena scratch = {0};
    struct rt_pieces pieces = rt_template_parse(&scratch, text);
    struct rt_buf out = {0};
    const char *value = "";
    for (size_t i = 0; i < pieces.count && value; i++) {
        const char *code = value = pieces.items[i].text;
        if (pieces.items[i].is_expression)
            value = plain_value(script, rt_trimmed(&scratch, code));
        if (!value)
            value = evaluate(script, code, "the expression", ".", &scratch, err);
        if (value)
            rt_buf_puts(&out, value);
        if (script->host.no_engine && out.size > LONGEST_UNTRUSTED) {
            rt_fail(err, RT_UNAVAILABLE, "its variables make a text of more than 1 MiB");
            value = NULL;
        } else if (script->bound + out.size > MOST_TEXT) {
            rt_fail(err, RT_SCRIPT, "the variables and this text pass the limit of %d MiB",
                    MOST_TEXT >> 20);
            value = NULL;
        }
    }
    rt_arena_destroy(&scratch);
    const char *expanded = rt_buf_finish(&out, arena);
    return value ? expanded : NULL;
}

bool rt_script_run(struct rt_script *script, const char *source, const char *path,
                   struct rt_error *err) {
    struct rt_arena arena = {0};
    bool ok = evaluate(script, source, path, rt_path_folder(&arena, path), &arena, err) != NULL;
    rt_arena_destroy(&arena);
    return ok;
}

/* Java's Double.parseDouble allows white space around a number, and a type letter after it. */
static bool is_zero(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    char *end;
    if (strtod(text, &end) != 0 || end == text)
        return false;
    if (*end && strchr("fFdD", *end))
        end++;
    return !end[strspn(end, " \t\r\n")] && !strpbrk(text, "xX");
}

bool rt_is_true(const char *text) {
    return text[strspn(text, " \t\r\n\f\v")] && strcasecmp(text, "false") != 0 &&
           !rt_equal(text, "undefined") && !rt_equal(text, "null") && !is_zero(text);
}
