/* The records of changed settings, on the device. A line is `COMMAND # KEY`: what undoes one. */
#ifndef RT_DEVICE_CONTROL_RECORD_H
#define RT_DEVICE_CONTROL_RECORD_H

#include "device/adb/adb.h"

#define RT_DEVICE_FILES "/data/local/tmp/retap-"
#define RT_PREP_RECORD RT_DEVICE_FILES "undo-prep"
#define RT_RUN_RECORD RT_DEVICE_FILES "undo-run"

/* The stdout of a script; NULL, with RT_FAILED and "cannot <what>", if its status is not 0. A
 * device that refuses a setting is still there, so this is no failure of adb. */
const char *rt_settings_script(const struct rt_adb *adb, struct rt_arena *arena, const char *script,
                               const char *what, struct rt_error *err);

/* Starts the shell that plays the run's record when `guard` closes, whether retap was killed or the
 * cable pulled. */
bool rt_record_guard(const struct rt_adb *adb, struct rt_stream *guard, struct rt_error *err);
/* Dismisses any guard, then plays and removes the run's record, and with `both` the other too.
 * Appends each key that `keys` lacks. */
bool rt_record_play(const struct rt_adb *adb, bool both, struct rt_arena *arena,
                    struct rt_strings *keys, struct rt_error *err);
/* Makes the failure of a script that writes the record, or for it, the device's. Returns false. */
bool rt_record_unwritten(struct rt_error *err);

#endif
