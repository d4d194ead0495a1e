/* What happens when memory runs out, in retap or in a library that it links. A library that carried
 * on would hand back a document with a part missing, or call a sound file damaged. */
#include <jansson.h>
#include <libxml/xmlmemory.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

void rt_out_of_memory(void) {
    fputs("error: E_INTERNAL out of memory | hint: close other programs, or raise the memory limit "
          "of this shell or container\n",
          stderr);
    _Exit(rt_code_exit(RT_INTERNAL));
}

void *rt_allocated(void *memory) {
    if (!memory)
        rt_out_of_memory();
    return memory;
}

static void *resize(void *old, size_t size) {
    return rt_realloc(old, size, 1);
}

static void *allocate(size_t size) {
    return resize(NULL, size);
}

static sqlite3_mem_methods sqlite_own;

static void *sqlite_allocate(int size) {
    return rt_allocated(sqlite_own.xMalloc(size));
}

static void *sqlite_resize(void *old, int size) {
    return rt_allocated(sqlite_own.xRealloc(old, size));
}

/* Some systems' headers discourage xmlMemSetup, and libxml2 has no other way to do this. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* libyaml, PCRE2, zlib and libpng have no setting for a whole process: their callers check. */
__attribute__((constructor)) static void guard_libraries(void) {
    json_set_alloc_funcs(allocate, free);
    xmlMemSetup(free, allocate, resize, rt_strdup);
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_own) != SQLITE_OK)
        return;
    sqlite3_mem_methods methods = sqlite_own;
    methods.xMalloc = sqlite_allocate;
    methods.xRealloc = sqlite_resize;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
}

#ifdef __GLIBC__
/* GLib, which JavaScriptCore uses, has no such setting either. Its complaint about a failed
 * allocation needs memory and locks itself, so version 2.74 hangs in it or fills the stack. But it
 * is first formatted by this call of glibc's, whose place the function below takes. */
int rt_format_or_end(char **text, int flag, const char *format,
                     va_list arguments) __asm__("__vasprintf_chk");

int rt_format_or_end(char **text, int flag, const char *format, va_list arguments) {
    (void)flag;
    if (strstr(format, ": failed to allocate "))
        rt_out_of_memory();
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (size < 0)
        return size;
    *text = allocate((size_t)size + 1);
    return vsnprintf(*text, (size_t)size + 1, format, arguments);
}
#endif
