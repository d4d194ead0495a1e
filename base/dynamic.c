#include "base/dynamic.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/process.h"

static void on_crash(int number) {
    static const char words[] =
        "error: E_INTERNAL retap or a library that it loaded has crashed | hint: libraries do so "
        "when memory or open files run out, or a disk fails; otherwise please report it\n";
    ssize_t written = write(STDERR_FILENO, words, sizeof words - 1);
    (void)number, (void)written;
    _exit(rt_code_exit(RT_INTERNAL));
}

/* JavaScriptCore, GLib and C++ answer a failed allocation or read with one of these signals. A
 * handler that is there already, such as a sanitiser's, stays. */
static void catch_crashes(void) {
    static const int fatal[] = {SIGABRT, SIGTRAP, SIGILL, SIGSEGV, SIGBUS};
    /* So that the handler can run when the stack is full, or has no memory to grow into. */
    static char spare[1 << 17];
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
#ifdef __linux__
    /* For either of these, JavaScriptCore sets a handler that cannot run on a full stack. */
    rt_default_variable("JSC_usePollingTraps", "1");
    rt_default_variable("JSC_useWasmFaultSignalHandler", "0");
#endif
    for (size_t i = 0; i < RT_COUNT(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(fatal[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK},
                      NULL);
    }
}

static void *open_library(const char *file) {
    errno = 0;
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    const char *why = handle ? NULL : dlerror();
    if (!handle && (errno == ENOMEM || !why || strstr(why, "memory")))
        rt_out_of_memory();
    return handle;
}

bool rt_dynamic_load(struct rt_dynamic *library, struct rt_error *err) {
    if (library->loaded)
        return true;
    catch_crashes();
    void *handle = NULL;
    for (const char *const *file = library->files; *file && !handle; file++)
        handle = open_library(*file);
    if (!handle) {
        rt_fail(err, RT_UNAVAILABLE, "this needs %s, which could not be loaded", library->name);
        return rt_hint(err, "install it (on Debian and Ubuntu: apt install %s)",
                       library->debian_package);
    }
    for (size_t i = 0; i < library->symbol_count; i++) {
        void *address = dlsym(handle, library->symbols[i].name);
        if (!address) {
            rt_fail(err, RT_UNAVAILABLE, "the installed %s has no %s", library->name,
                    library->symbols[i].name);
            return rt_hint(err, "upgrade %s", library->debian_package);
        }
        memcpy(library->symbols[i].pointer, (const void *)&address, sizeof address);
    }
    library->loaded = true;
    return true;
}
