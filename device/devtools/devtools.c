#include "device/devtools/devtools.h"

#include <jansson.h>

#include "base/text.h"
#include "device/devtools/web.h"

#define SOCKET_PREFIX "webview_devtools_remote_"

extern const unsigned char rt_page_js[];

/* The columns of a row of page.js. The flags follow the bounds. */
enum {
    DEPTH,
    TEXT,
    ID,
    LEFT,
    TOP,
    RIGHT,
    BOTTOM,
    FIRST_FLAG
};
static const uint32_t flag_columns[] = {RT_NODE_SELECTED, RT_NODE_EDITABLE, RT_NODE_FOCUSED,
                                        RT_NODE_PASSWORD, RT_NODE_SHOWING_HINT};

struct visit {
    const struct rt_adb *adb;
    const char *service;
    rt_ms deadline;
    struct rt_arena *arena;
    struct rt_pages *pages;
    struct rt_error *err;
};

static int int_of(const json_t *value) {
    return (int)RT_CLAMP(json_number_value(value), -RT_COORDINATE_LIMIT, RT_COORDINATE_LIMIT);
}

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static struct rt_node node_of(struct rt_arena *arena, const json_t *row) {
    struct rt_node node = {
        .depth = int_of(json_array_get(row, DEPTH)),
        .text = rt_arena_strdup(arena, text_of(json_array_get(row, TEXT))),
        .id = rt_arena_strdup(arena, text_of(json_array_get(row, ID))),
        .bounds = {int_of(json_array_get(row, LEFT)), int_of(json_array_get(row, TOP)),
                   int_of(json_array_get(row, RIGHT)), int_of(json_array_get(row, BOTTOM))},
        .flags = RT_NODE_VISIBLE | RT_NODE_ENABLED,
        .selection_start = -1,
        .selection_end = -1,
    };
    for (size_t i = 0; i < RT_COUNT(flag_columns); i++)
        if (json_is_true(json_array_get(row, FIRST_FLAG + i)))
            node.flags |= flag_columns[i];
    return node;
}

static bool add_page(const struct visit *visit, struct rt_rect bounds, const char *reply) {
    json_t *answer = json_loads(reply, 0, NULL);
    const json_t *result = json_object_get(json_object_get(answer, "result"), "result");
    json_t *rows = json_loads(text_of(json_object_get(result, "value")), 0, NULL);
    bool ok = json_is_array(rows) ||
              rt_fail(visit->err, RT_FAILED, "the page gave no elements: %.200s", reply);
    struct rt_page page = {.bounds = bounds};
    for (size_t i = 0; i < json_array_size(rows); i++)
        RT_PUSH(visit->arena, page.nodes, node_of(visit->arena, json_array_get(rows, i)));
    if (ok)
        RT_PUSH(visit->arena, *visit->pages, page);
    json_decref(rows);
    json_decref(answer);
    return ok;
}

static bool read_page(const struct visit *visit, const char *path, struct rt_rect bounds) {
    struct rt_buf request = {0}, reply = {0};
    rt_buf_puts(&request, "{\"id\":1,\"method\":\"Runtime.evaluate\",\"params\":{\"expression\":");
    rt_put_quoted(&request, rt_arena_printf(visit->arena, "%s(%d,%d,%d,%d)",
                                            (const char *)rt_page_js, bounds.left, bounds.top,
                                            rt_rect_width(bounds), rt_rect_height(bounds)));
    rt_buf_puts(&request, "}}");
    struct rt_stream stream;
    bool ok = rt_adb_open(visit->adb, visit->service, visit->deadline, &stream, visit->err) &&
              rt_web_upgrade(&stream, path, visit->deadline, visit->err) &&
              rt_web_send(&stream, request.data, visit->deadline, visit->err) &&
              rt_web_receive(&stream, visit->deadline, &reply, visit->err) &&
              add_page(visit, bounds, rt_buf_text(&reply));
    rt_stream_close(&stream);
    rt_buf_free(&request);
    rt_buf_free(&reply);
    return ok;
}

/* A WebView describes itself in JSON inside the JSON. Workers have no description. */
static bool read_target(const struct visit *visit, const json_t *target) {
    json_t *view = json_loads(text_of(json_object_get(target, "description")), 0, NULL);
    bool shown = json_is_true(json_object_get(view, "visible")) &&
                 json_is_true(json_object_get(view, "attached")) &&
                 !json_is_true(json_object_get(view, "empty"));
    struct rt_rect bounds = {.left = int_of(json_object_get(view, "screenX")),
                             .top = int_of(json_object_get(view, "screenY"))};
    bounds.right = bounds.left + int_of(json_object_get(view, "width"));
    bounds.bottom = bounds.top + int_of(json_object_get(view, "height"));
    json_decref(view);
    /* Only the path is used: the page is reached through the same socket, whatever
     * host it names. */
    const char *address =
        rt_after(text_of(json_object_get(target, "webSocketDebuggerUrl")), "ws://");
    const char *path = address ? strchr(address, '/') : NULL;
    return !shown || !path || read_page(visit, path, bounds);
}

static bool read_socket(const struct visit *visit) {
    struct rt_stream stream;
    struct rt_buf body = {0};
    bool ok = rt_adb_open(visit->adb, visit->service, visit->deadline, &stream, visit->err) &&
              rt_web_get(&stream, "/json", visit->deadline, &body, visit->err);
    rt_stream_close(&stream);
    json_t *targets = json_loads(rt_buf_text(&body), 0, NULL);
    rt_buf_free(&body);
    if (ok && !json_is_array(targets))
        ok = rt_fail(visit->err, RT_FAILED, "DevTools gave no list of pages");
    for (size_t i = 0; ok && i < json_array_size(targets); i++)
        ok = read_target(visit, json_array_get(targets, i));
    json_decref(targets);
    return ok;
}

/* A name is listed once for its listener and once more for each connection. */
static struct rt_strings sockets_in(struct rt_arena *arena, const char *table) {
    struct rt_strings names = {0};
    for (const char *at = table; (at = strstr(at, "@" SOCKET_PREFIX));) {
        at++;
        const char *name = rt_arena_copy(arena, at, strcspn(at, " \r\n"));
        if (!rt_strings_have(names, name))
            RT_PUSH(arena, names, name);
    }
    return names;
}

bool rt_devtools_read(const struct rt_adb *adb, rt_ms deadline, struct rt_arena *arena,
                      struct rt_pages *pages, struct rt_error *err) {
    struct rt_output output = {0};
    bool ok = rt_adb_shell(adb, "cat /proc/net/unix | grep " SOCKET_PREFIX, deadline, &output, err);
    struct rt_strings sockets = sockets_in(arena, rt_buf_text(&output.out));
    rt_output_free(&output);
    if (!ok)
        return false;
    if (sockets.count == 0)
        return rt_fail(err, RT_NOT_FOUND,
                       "no app has called WebView.setWebContentsDebuggingEnabled(true)");
    /* One app's trouble does not hide another's pages. */
    for (size_t i = 0; i < sockets.count; i++) {
        const char *service = rt_arena_printf(arena, "localabstract:%s", sockets.items[i]);
        if (read_socket(&(struct visit){adb, service, deadline, arena, pages, err}))
            continue;
        ok = false;
        if (err->code == RT_APP_CRASHED || err->code == RT_INTERRUPTED)
            break;
    }
    return ok;
}
