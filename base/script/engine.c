#include "base/script/engine.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "base/cancel.h"
#include "base/dynamic.h"
#include "base/script/script.h"
#include "base/text.h"

/* How often a running script is held against its limits. */
enum {
    SLICE_MS = 100,
    GRACE_MS = 3000, /* for the engine to stop a script by itself */
    MEMORY_LIMIT_MB = 512
};

extern const unsigned char rt_prelude_js[];

/* The few calls of JavaScriptCore's C API that retap makes. They are declared here so that a build
 * needs no WebKit headers; the time limit's is exported but in no public header anyway. */
typedef const struct opaque *ref;
typedef ref native_function(ref context, ref function, ref self, size_t count, const ref *arguments,
                            ref *exception);
#define JSC_CALLS(X) \
    X(ref, JSGlobalContextCreate, (ref)) \
    X(void, JSGlobalContextRelease, (ref)) \
    X(ref, JSContextGetGroup, (ref)) \
    X(void, JSContextGroupSetExecutionTimeLimit, (ref, double, bool (*)(ref, void *), void *)) \
    X(ref, JSStringCreateWithUTF8CString, (const char *)) \
    X(size_t, JSStringGetMaximumUTF8CStringSize, (ref)) \
    X(size_t, JSStringGetUTF8CString, (ref, char *, size_t)) \
    X(void, JSStringRelease, (ref)) \
    X(ref, JSValueMakeString, (ref, ref)) \
    X(ref, JSValueMakeUndefined, (ref)) \
    X(ref, JSValueToStringCopy, (ref, ref, ref *)) \
    X(void, JSValueProtect, (ref, ref)) \
    X(ref, JSEvaluateScript, (ref, ref, ref, ref, int, ref *)) \
    X(bool, JSCheckScriptSyntax, (ref, ref, ref, int, ref *)) \
    X(ref, JSObjectGetProperty, (ref, ref, ref, ref *)) \
    X(ref, JSObjectMakeFunctionWithCallback, (ref, ref, native_function *)) \
    X(ref, JSObjectCallAsFunction, (ref, ref, ref, size_t, const ref *, ref *))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration */
#define X(result, name, parameters) static result(*name) parameters;
JSC_CALLS(X)
#undef X

static const struct rt_symbol symbols[] = {
#define X(result, name, parameters) {#name, (void *)&(name)},
    JSC_CALLS(X)
#undef X
};

static struct rt_dynamic library = {
    .name = "JavaScriptCore",
    .debian_package = "libjavascriptcoregtk-4.1-0",
    .files =
        (const char *const[]){"libjavascriptcoregtk-4.1.so.0", "libjavascriptcoregtk-6.0.so.1",
                              "libjavascriptcoregtk-4.0.so.18",
                              "/System/Library/Frameworks/JavaScriptCore.framework/JavaScriptCore",
                              NULL},
    .symbols = symbols,
    .symbol_count = RT_COUNT(symbols),
};

struct rt_engine {
    ref js, evaluate;
    rt_engine_host *host;
    void *context;
    rt_ms time_left;
    long memory_at_start;
};

/* A native function is given no pointer of ours. One script runs at a time. */
static struct rt_engine *running;

/* The engine's own limit starts afresh with each promise job, so it never stops `for (;;) await 0`,
 * nor a built-in function. Then a signal leaves it where it is, and this process never calls it
 * again, since it may hold any of its locks. */
static struct {
    sigjmp_buf exit;
    pthread_t thread;
    volatile sig_atomic_t slices_left, is_in_engine, was_used;
} backstop;

static ref to_js(ref js, const char *text) {
    if (!text)
        return JSValueMakeUndefined(js);
    struct rt_arena scratch = {0};
    ref string = JSStringCreateWithUTF8CString(rt_utf8_repair(&scratch, text, strlen(text)));
    ref value = JSValueMakeString(js, string);
    JSStringRelease(string);
    rt_arena_destroy(&scratch);
    return value;
}

static const char *from_js(ref js, ref value, struct rt_arena *arena) {
    ref string = value ? JSValueToStringCopy(js, value, NULL) : NULL;
    if (!string)
        return "";
    size_t room = JSStringGetMaximumUTF8CStringSize(string);
    char *text = RT_NEW_ARRAY(arena, char, room);
    JSStringGetUTF8CString(string, text, room);
    JSStringRelease(string);
    return text;
}

static ref call_host(ref js, ref function, ref self, size_t count, const ref *arguments,
                     ref *exception) {
    (void)function, (void)self, (void)exception;
    struct rt_arena arena = {0};
    backstop.is_in_engine = false;
    const char *request = from_js(js, count > 0 ? arguments[0] : NULL, &arena);
    const char *argument = from_js(js, count > 1 ? arguments[1] : NULL, &arena);
    ref answer = to_js(js, running->host(running->context, request, argument, &arena));
    rt_arena_destroy(&arena);
    backstop.is_in_engine = true;
    return answer;
}

static long peak_memory_mb(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return usage.ru_maxrss >> 20;
#else
    return usage.ru_maxrss >> 10;
#endif
}

static bool over_memory(const struct rt_engine *engine) {
    return peak_memory_mb() - engine->memory_at_start > MEMORY_LIMIT_MB;
}

static bool should_stop(ref js, void *context) {
    struct rt_engine *engine = context;
    engine->time_left -= SLICE_MS;
    if (engine->time_left <= 0 || rt_cancelled() || over_memory(engine))
        return true;
    JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(js), SLICE_MS / 1000.0, should_stop,
                                        engine);
    return false;
}

static void count_slice(int number) {
    if (!pthread_equal(pthread_self(), backstop.thread)) {
        pthread_kill(backstop.thread, number);
        return;
    }
    if (rt_cancelled())
        backstop.slices_left = RT_MIN(backstop.slices_left, GRACE_MS / SLICE_MS);
    bool is_hopeless = --backstop.slices_left < 0 ||
                       peak_memory_mb() - running->memory_at_start > MEMORY_LIMIT_MB * 3 / 2;
    if (is_hopeless && backstop.is_in_engine)
        siglongjmp(backstop.exit, 1);
}

static void tick_every(int ms) {
    struct timeval period = {.tv_usec = ms * 1000};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

static void stop_ticking(void) {
    backstop.is_in_engine = false;
    tick_every(0);
    signal(SIGVTALRM, SIG_IGN);
}

/* NULL if the engine was stopped, by itself or by the backstop. */
static ref call_guarded(struct rt_engine *engine, ref argument) {
    backstop.thread = pthread_self();
    backstop.slices_left = (sig_atomic_t)((2 * engine->time_left + GRACE_MS) / SLICE_MS);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = count_slice, .sa_flags = SA_RESTART},
              NULL);
    if (sigsetjmp(backstop.exit, true)) {
        backstop.was_used = true;
        stop_ticking();
        return NULL;
    }
    ref exception = NULL;
    tick_every(SLICE_MS);
    backstop.is_in_engine = true;
    ref value =
        JSObjectCallAsFunction(engine->js, engine->evaluate, NULL, 1, &argument, &exception);
    stop_ticking();
    return exception ? NULL : value;
}

static bool load(struct rt_error *err) {
    if (!backstop.was_used)
        return rt_dynamic_load(&library, err);
    rt_fail(err, RT_UNAVAILABLE, "JavaScript is off, since an earlier script would not stop");
    return rt_hint(err, "mend that script, or run this flow without it");
}

struct rt_engine *rt_engine_new(rt_engine_host *host, void *context, struct rt_error *err) {
    if (!load(err))
        return NULL;
    struct rt_engine *engine = rt_alloc(sizeof *engine);
    ref js = JSGlobalContextCreate(NULL);
    *engine = (struct rt_engine){
        .js = js, .host = host, .context = context, .memory_at_start = peak_memory_mb()};
    ref source = JSStringCreateWithUTF8CString((const char *)rt_prelude_js);
    ref name = JSStringCreateWithUTF8CString("prelude");
    ref prelude = JSEvaluateScript(js, source, NULL, name, 1, NULL);
    ref native = JSObjectMakeFunctionWithCallback(js, name, call_host);
    JSStringRelease(source);
    JSStringRelease(name);
    engine->evaluate = prelude ? JSObjectCallAsFunction(js, prelude, NULL, 1, &native, NULL) : NULL;
    if (!engine->evaluate) {
        rt_engine_free(engine);
        rt_fail(err, RT_UNAVAILABLE, "the installed JavaScriptCore is too old");
        return NULL;
    }
    JSValueProtect(js, engine->evaluate);
    return engine;
}

void rt_engine_free(struct rt_engine *engine) {
    if (engine && !backstop.was_used)
        JSGlobalContextRelease(engine->js);
    free(engine);
}

const char *rt_engine_evaluate(struct rt_engine *engine, const char *code, const char *place,
                               rt_ms time_limit, struct rt_arena *arena, struct rt_error *err) {
    if (!load(err))
        return NULL;
    running = engine;
    engine->time_left = time_limit;
    JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(engine->js), SLICE_MS / 1000.0,
                                        should_stop, engine);
    ref value = call_guarded(engine, to_js(engine->js, code));
    /* The prelude answers "=" and a value, or "!" and what was thrown. */
    const char *answer = from_js(engine->js, value, arena);
    if (*answer == '=')
        return answer + 1;
    if (rt_cancelled())
        rt_fail(err, RT_INTERRUPTED, "interrupted");
    else if (*answer == '!')
        rt_fail(err, RT_SCRIPT, "%s%s", place, answer + 1);
    else if (over_memory(engine))
        rt_fail(err, RT_SCRIPT, "%s used more than the limit of %d MB", place, MEMORY_LIMIT_MB);
    else
        rt_fail(err, RT_SCRIPT, "%s ran past the limit of %g s", place, (double)time_limit / 1000);
    return NULL;
}

bool rt_script_parses(const char *source, int *line, struct rt_error *err) {
    static ref js; /* kept, since a workspace has many scripts */
    if (!load(err))
        return false;
    js = js ? js : JSGlobalContextCreate(NULL);
    struct rt_arena arena = {0};
    ref text = JSStringCreateWithUTF8CString(rt_arena_printf(&arena, "'use strict';%s", source));
    ref exception = NULL;
    bool ok = JSCheckScriptSyntax(js, text, NULL, 1, &exception);
    JSStringRelease(text);
    if (!ok) {
        ref key = JSStringCreateWithUTF8CString("line");
        int64_t number = 1;
        rt_parse_int(from_js(js, JSObjectGetProperty(js, exception, key, NULL), &arena), &number);
        JSStringRelease(key);
        *line = (int)number;
        rt_fail(err, RT_SCRIPT, "%s", from_js(js, exception, &arena));
    }
    rt_arena_destroy(&arena);
    return ok;
}
