/* The keys of each command, for the rows of commands.c. */
#ifndef RT_COMPILER_FIELDS_H
#define RT_COMPILER_FIELDS_H

#include "base/random.h"
#include "compiler/table.h"

extern const struct rt_field rt_long_press_fields[], rt_swipe_fields[], rt_scroll_until_fields[],
    rt_drag_fields[], rt_pinch_fields[], rt_input_fields[], rt_random_fields[], rt_erase_fields[],
    rt_clipboard_fields[], rt_key_fields[], rt_wait_fields[], rt_assert_true_fields[],
    rt_animation_fields[], rt_assert_screenshot_fields[], rt_assert_crash_fields[],
    rt_assert_ai_fields[], rt_extract_fields[], rt_launch_fields[], rt_app_fields[],
    rt_permission_fields[], rt_link_fields[], rt_location_fields[], rt_travel_fields[],
    rt_orientation_fields[], rt_switch_fields[], rt_media_fields[], rt_screenshot_fields[],
    rt_recording_fields[], rt_shell_fields[], rt_run_flow_fields[], rt_repeat_fields[],
    rt_retry_fields[], rt_run_script_fields[], rt_eval_fields[];

#endif
