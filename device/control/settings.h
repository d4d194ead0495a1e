/* The settings that decide how a screen looks, changed so that they can always be put back.
 *
 * Before a setting first changes, the command that undoes the change goes into a record on the
 * device. So the record lasts exactly as long as the settings do, and any computer can play it. */
#ifndef RT_DEVICE_CONTROL_SETTINGS_H
#define RT_DEVICE_CONTROL_SETTINGS_H

#include "device/adb/adb.h"

enum rt_axis {
    RT_AXIS_THEME,  /* light, dark */
    RT_AXIS_NAV,    /* threebutton, twobutton, gestural */
    RT_AXIS_FONT,   /* a scale */
    RT_AXIS_LOCALE, /* a language tag, for one app */
    RT_AXIS_COUNT
};

struct rt_look {
    const char *values[RT_AXIS_COUNT]; /* NULL leaves that one alone */
    const char *app;                   /* whose locale it is; "" as the locale is the system's */
    /* Animations run and the status bar is live, as on a new device. Nothing is recorded. */
    bool is_stock;
};

/* Why no device of that API level can have `look`; NULL if one can. */
const char *rt_look_obstacle(struct rt_arena *arena, const struct rt_look *look, int api);

/* Set the first three members and zero the rest. */
struct rt_phone_settings {
    const struct rt_adb *adb;
    int api;
    /* A run's changes end with its process: a shell on the device undoes them when the connection
     * closes. The others last until rt_settings_restore. */
    bool of_run;

    struct rt_stream guard;
    bool has_applied;
};

/* Gives the device `look`, turns animations off and freezes the status bar, then reads it all back.
 * Sets `*changed` if the screen will be drawn anew. RT_FAILED if a setting did not take. */
bool rt_settings_apply(struct rt_phone_settings *settings, const struct rt_look *look,
                       bool *changed, struct rt_error *err);
/* RT_DEVICE_LOST if a run's guard has lost its connection, and so is undoing the changes. */
bool rt_settings_check(struct rt_phone_settings *settings, struct rt_error *err);
/* Undoes what a run changed and, unless `of_run`, all else too. Appends the name of each setting to
 * `names`. What fails stays in the record, for another try. */
bool rt_settings_restore(struct rt_phone_settings *settings, struct rt_arena *arena,
                         struct rt_strings *names, struct rt_error *err);
/* Finishes for a run whose guard could not, as after a reboot. Costs nothing unless the device's
 * state folder says that there was one. Call it with the lease held. */
bool rt_settings_recover(const struct rt_adb *adb, const char *state_folder, struct rt_error *err);

/* A line of script for after `pm clear`, which also clears the app's locale: it sets ours again. */
const char *rt_locale_keeper(struct rt_arena *arena, const char *app);

#endif
