/* The folder of one visual check: frames of two builds, on any devices and under any settings.
 *
 *     RUN/api35/before/dark/gestural/cart.png    with cart.xml, its tree
 *     RUN/api35/after/dark/gestural/cart.png
 *     RUN/api35/after/light/gestural/failed.txt  why that cell's frames are not all there
 *
 * Each part of a path is percent-encoded, so any text is a safe name and no two names meet. */
#ifndef RT_REPORT_VISUAL_FOLDER_H
#define RT_REPORT_VISUAL_FOLDER_H

#include "screen/screen.h"

enum rt_side {
    RT_BEFORE,
    RT_AFTER,
};
/* "before" and "after", then NULL: the choices of `--as`. */
extern const char *const rt_side_names[];

enum rt_visual_use {
    RT_VISUAL_READ,  /* it must exist */
    RT_VISUAL_WRITE, /* it is made if need be, and becomes the project's current run */
    RT_VISUAL_NEW,   /* the same, but a named run is started afresh */
};

/* The run that `--run` names: with a `/` in it, that folder; else the project's newest run of that
 * name, in retap's state; if NULL, the project's current run. */
const char *rt_visual_run(struct rt_arena *arena, const char *project, const char *name,
                          enum rt_visual_use use, struct rt_error *err);
/* The project's runs in retap's state, oldest first. */
bool rt_visual_runs(struct rt_arena *arena, const char *project, struct rt_strings *runs,
                    struct rt_error *err);

/* One build on one device under one set of settings. */
struct rt_cell {
    const char *run;
    const char *device; /* "api35" */
    enum rt_side side;
    struct rt_strings values; /* of the axes, or a group; there may be none */
};

/* Where the cell keeps `name` with that extension (".png"). Makes nothing. */
const char *rt_cell_path(struct rt_arena *arena, const struct rt_cell *cell, const char *name,
                         const char *extension);
/* Saves a frame, replacing one of that name, and gives the picture's path. `tree` may be NULL, and
 * is written as it is: mask it first. */
const char *rt_cell_save(struct rt_arena *arena, const struct rt_cell *cell, const char *name,
                         const struct rt_buf *png, const struct rt_screen *tree,
                         struct rt_error *err);
/* Removes its frames and its failure, so that none of an earlier try passes for the next one's. */
bool rt_cell_clear(const struct rt_cell *cell, struct rt_error *err);
/* Records why it was cut short. `diff` and `board` list the first line. */
bool rt_cell_failed(const struct rt_cell *cell, const char *why, struct rt_error *err);

/* A picture, or a cell's failure. */
struct rt_frame {
    const char *path;
    const char *device; /* "" in a plain folder */
    enum rt_side side;
    const char *key; /* its path under the side's folder, still encoded, without the extension */
    bool is_failure;
};
struct rt_frames {
    struct rt_frame *items;
    size_t count, capacity;
};

/* Appends all the frames of a run. */
bool rt_visual_frames(struct rt_arena *arena, const char *run, struct rt_frames *frames,
                      struct rt_error *err);
/* Appends those in and under any folder. Hidden files and links to folders are passed over. */
bool rt_folder_frames(struct rt_arena *arena, const char *folder, const char *device,
                      enum rt_side side, struct rt_frames *frames, struct rt_error *err);
/* Where the tree of the picture at `path` is, if it has one. */
const char *rt_frame_tree_path(struct rt_arena *arena, const char *path);
/* The key, with its last part cut if a file name could not hold that and an extension. */
const char *rt_frame_short_key(struct rt_arena *arena, const char *key);
/* An encoded name as it was given. */
const char *rt_frame_decoded(struct rt_arena *arena, const char *text);

#endif
