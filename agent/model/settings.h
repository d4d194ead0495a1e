/* Variables from the environment and from a `.env` file. The environment wins. */
#ifndef RT_AGENT_MODEL_SETTINGS_H
#define RT_AGENT_MODEL_SETTINGS_H

#include "base/buf.h"

/* `{0}` has no variable at all. */
struct rt_settings {
    struct rt_pairs process, file; /* in each, the last of a name counts */
    const char *path;
    struct rt_arena arena;
};

/* Reads the environment and the file at `path`; for NULL, `.env` if there is one. A bad line is
 * RT_BAD_FILE, with its number and never its value. Free the settings either way. */
bool rt_settings_load(struct rt_settings *settings, const char *path, struct rt_error *err);
/* Adds the lines of such a file. */
bool rt_settings_parse(struct rt_settings *settings, const char *path, const char *text,
                       struct rt_error *err);
void rt_settings_free(struct rt_settings *settings);

/* NULL if it is unset or empty. */
const char *rt_setting(const struct rt_settings *settings, const char *name);
/* The same, without the file. */
const char *rt_setting_of_process(const struct rt_settings *settings, const char *name);

/* These leave `*value` alone if the variable is unset. A bad one is RT_USAGE, with its place and
 * never its value. */
bool rt_setting_int(const struct rt_settings *settings, const char *name, int low, int high,
                    int *value, struct rt_error *err);
bool rt_setting_bool(const struct rt_settings *settings, const char *name, bool *value,
                     struct rt_error *err);
/* `*value` is the position among `words`, which end with NULL. Case is ignored. */
bool rt_setting_choice(const struct rt_settings *settings, const char *name,
                       const char *const *words, int *value, struct rt_error *err);

#endif
