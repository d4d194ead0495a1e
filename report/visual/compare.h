/* Pairs the frames of two builds and says of each pair what has changed. */
#ifndef RT_REPORT_VISUAL_COMPARE_H
#define RT_REPORT_VISUAL_COMPARE_H

#include "report/visual/elements.h"
#include "report/visual/folder.h"
#include "report/visual/pixels.h"

enum rt_change_status {
    RT_CHANGE_UNCHANGED,
    RT_CHANGE_CHANGED,
    /* These four could not be compared. */
    RT_CHANGE_RESIZED,
    RT_CHANGE_MISSING,
    RT_CHANGE_DAMAGED,
    RT_CHANGE_FAILED,
    RT_CHANGE_ALONE, /* a frame of a board with one build */
    RT_CHANGE_STATUSES
};
extern const char *const rt_change_statuses[];

enum rt_change_picture {
    RT_PICTURE_BEFORE = RT_BEFORE,
    RT_PICTURE_AFTER = RT_AFTER,
    RT_PICTURE_OVERLAY,
    RT_PICTURE_CROP,
    RT_CHANGE_PICTURES
};

/* One pair of frames. Arrays of two are by side. */
struct rt_change {
    const char *device, *key; /* as in its frames */
    const char *title;        /* "dark/cart", on one line */
    const char *name;         /* "api35/dark/cart" */
    const char *paths[2];     /* NULL where there is no frame */
    struct rt_point sizes[2]; /* 0 where there is none to read */
    uint32_t fingerprint;     /* of both files */

    enum rt_change_status status;
    const char *remark; /* why it could not be compared, or what was passed over; or NULL */
    struct rt_pixel_change pixels;
    struct rt_shifts shifts;
    const struct rt_change *same_as; /* the first device's with the same change, or NULL */
    struct rt_buf pictures[RT_CHANGE_PICTURES]; /* small PNG files; any may be empty */
};

struct rt_comparison {
    struct rt_change *items; /* by key, then device */
    size_t count, capacity;
    size_t totals[RT_CHANGE_STATUSES];
    struct rt_arena arena;
};

struct rt_compare_options {
    double bar_share;     /* of the height */
    double noise_percent; /* a change of pixels alone that is smaller is passed over */
    bool draws_changes;   /* the overlay and the crop */
    bool draws_frames;    /* small copies; also lets a single build stand alone */
};

/* Reads every frame. A damaged one is a status, so only RT_INTERRUPTED and a fault of this computer
 * (RT_UNAVAILABLE) fail it. The frames' texts must outlive the comparison; free that either way. */
bool rt_compare_frames(struct rt_frames frames, struct rt_compare_options options,
                       struct rt_comparison *comparison, struct rt_error *err);
void rt_comparison_free(struct rt_comparison *comparison);

static inline bool rt_change_is_trouble(const struct rt_change *change) {
    return change->status >= RT_CHANGE_RESIZED && change->status <= RT_CHANGE_FAILED;
}
/* The next pair after `last` that has the same change as `first`; NULL at the end. */
const struct rt_change *rt_change_next_alike(const struct rt_comparison *comparison,
                                             const struct rt_change *first,
                                             const struct rt_change *last);

#endif
