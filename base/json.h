/* Small additions to Jansson. */
#ifndef RT_BASE_JSON_H
#define RT_BASE_JSON_H

#include <jansson.h>

#include "base/buf.h"

/* The member `key` if `object` has one that is a string, else NULL. */
static inline const char *rt_json_member(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* The value in `text`, which is what the file at `path` holds. NULL with RT_BAD_FILE, the place and
 * the reason, which quotes nothing: the file may hold a password. */
json_t *rt_json_parse(const char *path, const char *text, size_t flags, struct rt_error *err);

/* A string, repaired if it is not UTF-8, as a path may be; null for NULL. */
json_t *rt_json_text(const char *bytes);
static inline void rt_json_set_text(json_t *object, const char *key, const char *bytes) {
    json_object_set_new(object, key, rt_json_text(bytes));
}
/* A string of the bytes in Base64. */
json_t *rt_json_base64(const void *bytes, size_t size);
/* Its `code`, `message` and `hint`. */
json_t *rt_json_error(const struct rt_error *error);
/* Appends `value` as one compact line. */
void rt_put_json_line(struct rt_buf *out, const json_t *value);

#endif
