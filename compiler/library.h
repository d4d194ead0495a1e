/* The files of a compilation. Each is read and parsed once, however many flows call it. */
#ifndef RT_COMPILER_LIBRARY_H
#define RT_COMPILER_LIBRARY_H

#include "base/index.h"
#include "compiler/flow.h"

enum {
    RT_MAX_CALL_DEPTH = 64,
    RT_MAX_PROGRAM_FILES = 4096,
    RT_MAX_PROGRAM_WEIGHT = 16 << 20 /* past it, a flow may call no further file */
};

/* A flow or a script. */
struct rt_unit {
    struct rt_input input;
    enum rt_type type; /* RT_TYPE_FLOW or RT_TYPE_SCRIPT */
    struct rt_flow flow;
    bool is_loaded;
    bool is_called; /* some flow in the library names it */
    bool is_reported;

    /* What the last rt_library_link that reached it found. */
    size_t visit;
    bool is_open;
    const char *name; /* its path from the root's folder */
    int32_t source, procedure;
};

struct rt_units {
    struct rt_unit **items;
    size_t count, capacity;
};

/* Set `arena`, and leave the rest zero. */
struct rt_library {
    struct rt_arena *arena;
    struct rt_index flows, scripts; /* by absolute path */
    struct rt_index texts;          /* files that are in memory, likewise */
    bool is_sealed;                 /* nothing is read from the disk */
    const char *working_folder;
    size_t visits;
};

/* Has `path` read as `text`, which is not copied. */
void rt_library_provide(struct rt_library *library, const char *path, const char *text);
/* The flow at `path`, not yet read. */
struct rt_unit *rt_library_flow(struct rt_library *library, const char *path);
/* Finds the files that a parsed flow names, and reports those that are missing. */
void rt_library_resolve(struct rt_library *library, struct rt_unit *unit);

/* Loads `root` and all that it reaches. Gives them with each caller before what it calls, and
 * returns whether they are all free of errors. */
bool rt_library_link(struct rt_library *library, struct rt_unit *root, struct rt_units *units);

/* lower_program.c. Lowers linked units to a verified program; NULL, with an error in the first,
 * past a limit. */
struct rt_program *rt_lower_program(struct rt_units units, bool barrier);

/* compiler.c. Compiles a flow or loads bytecode. Adds the errors of units that are not yet
 * `is_reported`. */
struct rt_program *rt_library_load(struct rt_library *library, const char *path,
                                   struct rt_diagnostics *diagnostics);
/* Whether the file starts like bytecode, or is named `.rtb`. */
bool rt_is_bytecode_file(const char *path);

#endif
