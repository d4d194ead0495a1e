/* What a command line asks of a visual run: the settings to try, the devices, and
 * where frames go. */
#ifndef RT_SESSION_MATRIX_MATRIX_H
#define RT_SESSION_MATRIX_MATRIX_H

#include "base/args.h"
#include "compiler/workspace.h"
#include "device/control/settings.h"
#include "report/visual/folder.h"

#define RT_MOST_CELLS 256

/* clang-format off */
#define RT_API_FLAG {"api", 0, "LEVEL,...|all", "One device of each of these API levels"}
#define RT_SIDE_FLAG \
    {"as", 0, "before|after", "Which build this is (as last installed, else after)", \
     .choices = rt_side_names}
#define RT_RUN_FLAGS \
    {"run", 0, "NAME|DIR/", "The visual run (the project's current one)"}, \
    {"new", 0, NULL, "Begin a new visual run"}
#define RT_GROUP_FLAG {"group", 0, "NAME", "A folder for these frames"}
#define RT_MATRIX_FLAGS \
    {"matrix", 0, "AXIS=VALUE,...", "Run under each mix of theme, nav, font and locale", \
     .repeats = true}, \
    RT_API_FLAG, RT_SIDE_FLAG, RT_GROUP_FLAG, RT_RUN_FLAGS
/* clang-format on */

/* One value of each axis that was named. */
struct rt_matrix_cell {
    struct rt_look look;      /* with no app */
    struct rt_strings values; /* in the order in which the axes were named */
    const char *name;         /* "theme=dark font=1.3"; "" with no axes */
};

/* All of it is in the arena of the arguments. */
struct rt_matrix {
    bool is_visual;                       /* if not, only `paths` and `cells` matter */
    struct rt_strings paths;              /* the command's words, less those that are axes */
    RT_LIST(struct rt_matrix_cell) cells; /* one at least */
    struct rt_strings group;              /* --group, cut at its slashes */

    /* After rt_matrix_begin. */
    const char *run;
    enum rt_side side;
    int min_sdk; /* of the build that was installed as `side`; 0 if no device refused it */
};

/* Reads RT_MATRIX_FLAGS, and touches no file or device. RT_USAGE for a bad axis or value, or for
 * more than RT_MOST_CELLS cells. */
bool rt_matrix_read(const struct rt_args *args, struct rt_matrix *matrix, struct rt_error *err);
/* Finds or makes the visual run; once, before any worker starts. `workspace`, or NULL, is checked
 * for flows whose frames would meet. Does nothing unless `is_visual`. */
bool rt_matrix_begin(const struct rt_args *args, const struct rt_workspace *workspace,
                     struct rt_matrix *matrix, struct rt_error *err);

/* Checks a value of an axis, and gives its one spelling; NULL with RT_USAGE. */
const char *rt_axis_value(struct rt_arena *arena, enum rt_axis axis, const char *text,
                          struct rt_error *err);
const char *rt_axis_name(enum rt_axis axis);
/* Notes in the run which build is installed now. */
bool rt_matrix_note_build(const struct rt_matrix *matrix, struct rt_error *err);

struct rt_matrix_device {
    const char *serial;
    int api;
    const char *label; /* its folder in the run: "api35"; "api35-SERIAL" for a further one */
};
struct rt_matrix_devices {
    struct rt_matrix_device *items;
    size_t count, capacity;
};

/* With --api, the first ready device of each level, among `serials` if there are any; RT_NO_DEVICE
 * if a level has none. Without it, the devices of `serials`, else the usual one. */
bool rt_matrix_devices(const struct rt_args *args, struct rt_strings serials,
                       struct rt_matrix_devices *devices, struct rt_error *err);

/* Why that device cannot run the cell, or NULL. */
const char *rt_matrix_skip(struct rt_arena *arena, const struct rt_matrix *matrix,
                           const struct rt_matrix_cell *cell, int api);

#endif
