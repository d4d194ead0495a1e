#include "base/json.h"

#include "base/markup.h"
#include "base/text.h"

json_t *rt_json_parse(const char *path, const char *text, size_t flags, struct rt_error *err) {
    json_error_t fault;
    json_t *value = json_loads(text, flags, &fault);
    if (value)
        return value;
    char *excerpt = strstr(fault.text, " near '");
    if (excerpt)
        *excerpt = '\0';
    rt_fail(err, RT_BAD_FILE, "%s:%d:%d: this is not JSON: %s", path, fault.line,
            RT_MAX(fault.column, 1), fault.text);
    return NULL;
}

json_t *rt_json_text(const char *bytes) {
    if (!bytes)
        return json_null();
    struct rt_arena arena = {0};
    json_t *string = json_string(rt_utf8_repair(&arena, bytes, strlen(bytes)));
    rt_arena_destroy(&arena);
    return string;
}

json_t *rt_json_base64(const void *bytes, size_t size) {
    struct rt_buf text = {0};
    rt_put_base64(&text, bytes, size);
    json_t *string = json_string(rt_buf_text(&text));
    rt_buf_free(&text);
    return string;
}

json_t *rt_json_error(const struct rt_error *error) {
    return json_pack("{ss so so}", "code", rt_code_name(error->code), "message",
                     rt_json_text(error->message), "hint", rt_json_text(error->hint));
}

static int append(const char *bytes, size_t size, void *out) {
    rt_buf_add(out, bytes, size);
    return 0;
}

void rt_put_json_line(struct rt_buf *out, const json_t *value) {
    json_dump_callback(value, append, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    rt_buf_putc(out, '\n');
}
