/* What a touch was, by Android's own thresholds. */
#ifndef RT_RECORDER_FINGER_RECOGNISE_H
#define RT_RECORDER_FINGER_RECOGNISE_H

#include "device/device.h"
#include "recorder/finger/decoder.h"

struct rt_display {
    int width, height; /* as it is turned now */
    int rotation;      /* quarter turns */
    int density;       /* dots an inch; 160 makes a dp a pixel */
    rt_ms long_press;
    bool edge_gestures; /* the system takes swipes from the edges, for back and home */
};

/* A position of `touch` in the display's pixels. A panel of unknown range is taken
 * to count them. */
struct rt_point rt_touch_point(const struct rt_touch *touch, struct rt_point raw,
                               const struct rt_display *display);

/* Fills `gesture` and returns NULL; or returns what the touch was, if no flow can say it:
 * "a touch with three or more fingers". The touch is no key and has no fault. */
const char *rt_recognise(const struct rt_touch *touch, const struct rt_display *display,
                         struct rt_gesture *gesture);

/* Whether `next`, which came `pause` after `first` ended, makes a double tap of it. */
bool rt_is_second_tap(const struct rt_gesture *first, const struct rt_gesture *next, rt_ms pause,
                      const struct rt_display *display);

#endif
