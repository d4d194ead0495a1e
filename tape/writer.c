/* Events to a file. Writes gather in a transaction that ends with each step. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "tape/record.h"
#include "tape/store.h"

#define FULL_AT 50000000

enum statement {
    ADD_EVENT,
    FIND_BLOB,
    ADD_BLOB,
    STATEMENTS
};

#define FILE_SIZE "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"

static const char *const queries[STATEMENTS] = {
    [ADD_EVENT] = "INSERT INTO events VALUES (?, ?, ?, ?)",
    [FIND_BLOB] = "SELECT id FROM blobs WHERE digest = ?",
    [ADD_BLOB] = "INSERT INTO blobs (digest, size, checksum, data) VALUES (?, ?, ?, ?)",
};

struct rt_tape_writer {
    struct rt_sink sink; /* first, so that the sink is the writer */
    char *path;
    struct rt_tape_options options;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENTS];
    struct rt_error fault; /* the first; nothing is written after it */
    int64_t events;
    size_t size;
    rt_ms time; /* of the last event */

    struct rt_screen *screen;   /* the last one read */
    struct rt_tape_record held; /* its record, if `holding` it back from a full tape */
    bool holding, step_has_screen;
    struct rt_screen *stored; /* the last one stored, and its number */
    int64_t stored_number;

    z_stream deflater;
    struct rt_buf bytes, compressed;
    struct rt_arena scratch; /* for one event */
};

static bool check(struct rt_tape_writer *writer, int result) {
    if (result != SQLITE_OK && result != SQLITE_DONE && result != SQLITE_ROW &&
        writer->fault.code == RT_OK)
        rt_store_unwritten(writer->database, writer->path, &writer->fault);
    return writer->fault.code == RT_OK;
}

/* Runs a statement in the open transaction, and gives the first column of its row, or 0. */
static int64_t execute(struct rt_tape_writer *writer, sqlite3_stmt *statement) {
    if (writer->fault.code == RT_OK && sqlite3_get_autocommit(writer->database))
        check(writer, sqlite3_exec(writer->database, "BEGIN IMMEDIATE", NULL, NULL, NULL));
    int result = writer->fault.code == RT_OK ? sqlite3_step(statement) : SQLITE_DONE;
    int64_t value = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    check(writer, result);
    sqlite3_reset(statement);
    return value;
}

static void commit(struct rt_tape_writer *writer) {
    if (writer->fault.code == RT_OK && !sqlite3_get_autocommit(writer->database))
        check(writer, sqlite3_exec(writer->database, "COMMIT", NULL, NULL, NULL));
}

static void add_record(struct rt_tape_writer *writer, const struct rt_tape_record *record) {
    const char *kind = rt_record_kind_name(record->kind);
    rt_buf_resize(&writer->bytes, 0);
    rt_record_encode(record, &writer->bytes);
    sqlite3_stmt *add = writer->statements[ADD_EVENT];
    sqlite3_bind_int64(add, 1, ++writer->events);
    sqlite3_bind_text(add, 2, kind, -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 3, writer->bytes.data, -1, SQLITE_STATIC);
    sqlite3_bind_int64(add, 4, rt_record_checksum(writer->events, kind, writer->bytes.data));
    execute(writer, add);
    writer->size += writer->bytes.size;
}

static void compress_bytes(struct rt_tape_writer *writer, const void *bytes, size_t size) {
    z_stream *stream = &writer->deflater;
    deflateReset(stream);
    uLong room = deflateBound(stream, size);
    rt_buf_resize(&writer->compressed, 0);
    stream->next_in = (Bytef *)bytes;
    stream->avail_in = (uInt)size;
    stream->next_out = (Bytef *)rt_buf_reserve(&writer->compressed, room);
    stream->avail_out = (uInt)room;
    deflate(stream, Z_FINISH); /* it allocates nothing, and has room for all */
    rt_buf_resize(&writer->compressed, stream->total_out);
}

/* The number of a blob with these bytes, which is added unless the tape has it. */
static int64_t add_blob(struct rt_tape_writer *writer, const void *bytes, size_t size) {
    int64_t digest = (int64_t)rt_hash(RT_HASH_SEED, bytes, size);
    sqlite3_bind_int64(writer->statements[FIND_BLOB], 1, digest);
    int64_t number = execute(writer, writer->statements[FIND_BLOB]);
    if (number != 0)
        return number;
    compress_bytes(writer, bytes, size);
    const struct rt_buf *data = &writer->compressed;
    sqlite3_stmt *add = writer->statements[ADD_BLOB];
    sqlite3_bind_int64(add, 1, digest);
    sqlite3_bind_int64(add, 2, (int64_t)size);
    sqlite3_bind_int64(add, 3, (int64_t)crc32((uInt)size, (Bytef *)data->data, (uInt)data->size));
    sqlite3_bind_blob(add, 4, data->data, (int)data->size, SQLITE_STATIC);
    execute(writer, add);
    writer->size += data->size;
    return sqlite3_last_insert_rowid(writer->database);
}

static void replace_screen(struct rt_screen **slot, struct rt_screen *screen) {
    rt_screen_retain(screen);
    rt_screen_release(*slot);
    *slot = screen;
}

static int64_t add_screen(struct rt_tape_writer *writer, struct rt_screen *screen) {
    if (screen != writer->stored) {
        rt_buf_resize(&writer->bytes, 0);
        rt_screen_pack(screen, &writer->bytes);
        writer->stored_number = add_blob(writer, writer->bytes.data, writer->bytes.size);
        replace_screen(&writer->stored, screen);
    }
    return writer->stored_number;
}

static void add_held_screen(struct rt_tape_writer *writer) {
    if (!writer->holding)
        return;
    writer->holding = false;
    writer->held.screen = add_screen(writer, writer->screen);
    add_record(writer, &writer->held);
}

/* One function for each kind of event: it fills the record, or says that there is none. */

static bool of_flow_begin(struct rt_tape_writer *writer, const struct rt_event *event,
                          struct rt_tape_record *record) {
    (void)writer;
    const struct rt_device *device = event->flow_begin.device;
    record->text = device->name;
    record->name = device->driver;
    record->seed = (int64_t)event->flow_begin.seed;
    record->flags = (device->cheap_reads ? RT_RECORD_CHEAP_READS : 0) |
                    (device->is_imported ? RT_RECORD_IMPORTED : 0);
    return true;
}

static bool of_flow_end(struct rt_tape_writer *writer, const struct rt_event *event,
                        struct rt_tape_record *record) {
    (void)writer;
    const struct rt_fault *fault = event->flow_end.fault;
    record->status = (int)(fault ? fault->kind : RT_FAILURE_NONE);
    record->text = fault ? fault->error.message : NULL;
    return true;
}

/* Its words are stored only now: a literal password is not known for one until it is typed. */
static bool of_step_end(struct rt_tape_writer *writer, const struct rt_event *event,
                        struct rt_tape_record *record) {
    writer->step_has_screen = false;
    if (!event->step)
        return false;
    record->name = event->step->command;
    record->text = rt_mask_apply(writer->options.mask, &writer->scratch, event->step->words);
    record->status = (int)event->step_end.status;
    record->number = event->step->depth;
    record->detail = event->step_end.fault ? event->step_end.fault->error.message : NULL;
    if (event->step_end.profile)
        record->began = event->time - event->step_end.profile->total;
    return true;
}

static bool of_screen(struct rt_tape_writer *writer, const struct rt_event *event,
                      struct rt_tape_record *record) {
    replace_screen(&writer->screen, event->screen);
    writer->held = *record;
    writer->holding = true;
    if (writer->size < writer->options.full_at || !writer->step_has_screen)
        add_held_screen(writer);
    writer->step_has_screen = true;
    return false;
}

static void note_secrets(struct rt_tape_writer *writer, const char *text,
                         struct rt_tape_record *record) {
    const struct rt_mask *mask = writer->options.mask;
    for (size_t i = 0; text && mask && i < mask->secrets.count; i++) {
        const char *placeholder = mask->secrets.items[i].name;
        bool is_spelling = i > 0 && rt_equal(placeholder, mask->secrets.items[i - 1].name);
        if (!is_spelling && strstr(text, placeholder))
            RT_PUSH(
                &writer->scratch, record->secrets,
                (struct rt_pair){
                    rt_arena_copy(&writer->scratch, placeholder + 2, strlen(placeholder) - 3), ""});
    }
}

static bool of_gesture(struct rt_tape_writer *writer, const struct rt_event *event,
                       struct rt_tape_record *record) {
    if (event->gesture.delivery == RT_UNSENT)
        return false;
    struct rt_screen *screen = event->gesture.screen ? event->gesture.screen : writer->screen;
    record->screen = screen ? add_screen(writer, screen) : 0;
    record->gesture = *event->gesture.gesture;
    if (record->gesture.kind != RT_GESTURE_TEXT)
        record->gesture.text = NULL;
    note_secrets(writer, record->gesture.text, record);
    if (event->gesture.secret) {
        record->flags = RT_RECORD_PASSWORD;
        record->gesture.text = NULL;
    }
    return true;
}

static bool of_control(struct rt_tape_writer *writer, const struct rt_event *event,
                       struct rt_tape_record *record) {
    const struct rt_control *request = event->control.request;
    bool on = request->on || (event->control.answer && event->control.answer->on);
    record->status = (int)request->kind;
    record->name = request->app;
    record->text =
        request->kind != RT_CONTROL_LOCATION
            ? request->text
            : rt_arena_printf(&writer->scratch, "%.7f,%.7f", request->latitude, request->longitude);
    record->number = request->rotation;
    record->pairs = request->permissions;
    record->flags = (on ? RT_RECORD_ON : 0) | (request->clear ? RT_RECORD_CLEAR : 0) |
                    (request->stop ? RT_RECORD_STOP : 0);
    note_secrets(writer, record->text, record);
    for (size_t i = 0; i < request->extras.count; i++) {
        const struct rt_extra *extra = &request->extras.items[i];
        struct rt_buf value = {0};
        (extra->type == RT_EXTRA_STRING ? rt_put_quoted : rt_buf_puts)(&value, extra->value);
        RT_PUSH(&writer->scratch, record->extras,
                (struct rt_pair){extra->name, rt_buf_finish(&value, &writer->scratch)});
    }
    if (event->control.error) {
        record->code = (int)event->control.error->code;
        record->detail = event->control.error->message;
    }
    return true;
}

static bool of_shell(struct rt_tape_writer *writer, const struct rt_event *event,
                     struct rt_tape_record *record) {
    record->text = event->shell.command;
    record->output = event->shell.out;
    record->detail = event->shell.err;
    record->status = event->shell.status;
    note_secrets(writer, record->text, record);
    return true;
}

static bool of_http(struct rt_tape_writer *writer, const struct rt_event *event,
                    struct rt_tape_record *record) {
    const struct rt_http_response *response = event->http.response;
    record->name = event->http.request->method;
    record->text = event->http.request->url;
    note_secrets(writer, record->text, record);
    record->flags = response ? 0 : RT_RECORD_FAILED;
    if (response) {
        record->status = response->status;
        record->pairs = response->headers;
        record->output = response->body;
    }
    return true;
}

static bool of_answer(struct rt_tape_writer *writer, const struct rt_event *event,
                      struct rt_tape_record *record) {
    (void)writer;
    record->status = event->answer.question;
    record->text = event->answer.asked;
    record->output = event->answer.said;
    record->flags = event->answer.yes ? RT_RECORD_ON : 0;
    record->code = (int)event->answer.code;
    return true;
}

static bool of_text(struct rt_tape_writer *writer, const struct rt_event *event,
                    struct rt_tape_record *record) {
    (void)writer;
    record->text = event->text;
    return true;
}

/* Pixels cannot be masked. A password's last character shows while its field has the focus. */
static bool shows_secret(const struct rt_screen *screen) {
    for (int i = 0; screen && i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        if (strstr(node->text, "${") || strstr(node->description, "${") ||
            (rt_node_is(node, RT_NODE_PASSWORD) && rt_node_is(node, RT_NODE_FOCUSED) &&
             *node->text && !rt_node_is(node, RT_NODE_SHOWING_HINT)))
            return true;
    }
    return false;
}

static bool of_screenshot(struct rt_tape_writer *writer, const struct rt_event *event,
                          struct rt_tape_record *record) {
    if (writer->size >= writer->options.full_at || shows_secret(writer->screen))
        return false;
    record->screen = add_blob(writer, event->screenshot.png, event->screenshot.size);
    return true;
}

static bool of_crash(struct rt_tape_writer *writer, const struct rt_event *event,
                     struct rt_tape_record *record) {
    (void)writer;
    const struct rt_crash *crash = event->crash.crash;
    record->status = (int)crash->kind;
    record->number = crash->pid;
    record->name = crash->process;
    record->text = crash->cause;
    record->detail = crash->trace;
    record->flags = event->crash.expected ? RT_RECORD_EXPECTED : 0;
    return true;
}

static const struct {
    enum rt_record_kind kind;
    bool (*fill)(struct rt_tape_writer *, const struct rt_event *, struct rt_tape_record *);
    bool commits;
} handlers[] = {
    [RT_EVENT_FLOW_BEGIN] = {RT_RECORD_FLOW_BEGIN, of_flow_begin},
    [RT_EVENT_FLOW_END] = {RT_RECORD_FLOW_END, of_flow_end, true},
    [RT_EVENT_STEP_END] = {RT_RECORD_STEP, of_step_end, true},
    [RT_EVENT_SCREEN] = {RT_RECORD_SCREEN, of_screen},
    [RT_EVENT_GESTURE] = {RT_RECORD_GESTURE, of_gesture},
    [RT_EVENT_CONTROL] = {RT_RECORD_CONTROL, of_control},
    [RT_EVENT_SHELL] = {RT_RECORD_SHELL, of_shell},
    [RT_EVENT_ANSWER] = {RT_RECORD_ANSWER, of_answer},
    [RT_EVENT_HTTP] = {RT_RECORD_HTTP, of_http},
    [RT_EVENT_WARNING] = {RT_RECORD_WARNING, of_text},
    [RT_EVENT_LOG] = {RT_RECORD_LOG, of_text},
    [RT_EVENT_SCREENSHOT] = {RT_RECORD_SCREENSHOT, of_screenshot},
    [RT_EVENT_CRASH] = {RT_RECORD_CRASH, of_crash, true},
};

static void hear(struct rt_sink *sink, const struct rt_event *event) {
    struct rt_tape_writer *writer = (struct rt_tape_writer *)sink;
    if (writer->fault.code != RT_OK || (size_t)event->kind >= RT_COUNT(handlers) ||
        !handlers[event->kind].fill)
        return;
    if (event->kind != RT_EVENT_SCREEN)
        add_held_screen(writer);
    writer->time = event->time;
    struct rt_tape_record record = {.kind = handlers[event->kind].kind,
                                    .began = event->began,
                                    .time = event->time,
                                    .step = event->step ? event->step->number : 0};
    if (handlers[event->kind].fill(writer, event, &record))
        add_record(writer, &record);
    if (handlers[event->kind].commits)
        commit(writer);
    rt_arena_destroy(&writer->scratch);
}

static bool prepare(struct rt_tape_writer *writer, struct rt_error *err) {
    const char *path = writer->path;
    if (!rt_make_folders(rt_path_folder(&writer->scratch, path), err))
        return false;
    if (!rt_is_file(path) && access(path, F_OK) == 0)
        return rt_fail(err, RT_BAD_FILE, "%s: a tape must be an ordinary file", path);
    if (!writer->options.append && rt_is_file(path) && unlink(path) != 0)
        return rt_fail_system(err, errno, RT_BAD_FILE, "%s: cannot replace the file", path);
    writer->database = rt_store_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    if (!writer->database)
        return false;
    for (int i = 0; i < STATEMENTS; i++)
        if (sqlite3_prepare_v2(writer->database, queries[i], -1, &writer->statements[i], NULL))
            return rt_store_unread(writer->database, path, sqlite3_errmsg(writer->database), err);
    writer->events = rt_store_number(writer->database, "SELECT max(id) FROM events");
    int64_t size = writer->events < 0 ? -1 : rt_store_number(writer->database, FILE_SIZE);
    if (size < 0)
        return rt_store_unread(writer->database, path, sqlite3_errmsg(writer->database), err);
    writer->size = (size_t)size;
    if (deflateInit(&writer->deflater, Z_BEST_SPEED) != Z_OK)
        rt_out_of_memory();
    return true;
}

struct rt_tape_writer *rt_tape_create(const char *path, const struct rt_tape_options *options,
                                      struct rt_error *err) {
    struct rt_tape_writer *writer = rt_alloc(sizeof *writer);
    writer->sink.hear = hear;
    writer->path = rt_strdup(path);
    if (options)
        writer->options = *options;
    if (writer->options.full_at == 0)
        writer->options.full_at = FULL_AT;
    if (prepare(writer, err))
        return writer;
    rt_tape_finish(writer, NULL);
    return NULL;
}

struct rt_sink *rt_tape_sink(struct rt_tape_writer *writer) {
    return &writer->sink;
}

void rt_tape_add_check(struct rt_tape_writer *writer, const char *step, bool passed) {
    struct rt_tape_record record = {.kind = RT_RECORD_CHECK,
                                    .began = writer->time,
                                    .time = writer->time,
                                    .text = step,
                                    .flags = passed ? 0 : RT_RECORD_FAILED};
    note_secrets(writer, step, &record);
    add_held_screen(writer);
    add_record(writer, &record);
    commit(writer);
}

bool rt_tape_copy(struct rt_tape_writer *writer, struct rt_tape *tape, struct rt_tape_record record,
                  struct rt_error *err) {
    const struct rt_mask *mask = writer->options.mask;
    const char **texts[] = {&record.text, &record.output, &record.detail, &record.gesture.text};
    for (size_t i = 0; i < RT_COUNT(texts); i++) {
        const char *masked = rt_mask_apply(mask, &writer->scratch, *texts[i]);
        if (masked != *texts[i])
            note_secrets(writer, masked, &record);
        *texts[i] = masked;
    }
    if (record.screen && mask && record.kind != RT_RECORD_SCREENSHOT) {
        struct rt_screen *screen = rt_tape_screen(tape, record.screen, err);
        if (!screen)
            return false;
        struct rt_screen *masked = rt_screen_masked(screen, mask);
        record.screen = add_screen(writer, masked);
        rt_screen_release(masked);
        rt_screen_release(screen);
    } else if (record.screen) {
        rt_buf_resize(&writer->bytes, 0);
        if (!rt_tape_picture(tape, record.screen, &writer->bytes, err)) /* any blob, as stored */
            return false;
        record.screen = add_blob(writer, writer->bytes.data, writer->bytes.size);
    }
    add_record(writer, &record);
    return true;
}

bool rt_tape_finish(struct rt_tape_writer *writer, struct rt_error *err) {
    if (!writer)
        return true;
    if (writer->database) {
        add_held_screen(writer);
        commit(writer);
    }
    bool ok = writer->fault.code == RT_OK;
    if (!ok && err)
        *err = writer->fault;
    for (int i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(writer->statements[i]);
    sqlite3_close(writer->database);
    deflateEnd(&writer->deflater);
    rt_screen_release(writer->screen);
    rt_screen_release(writer->stored);
    rt_buf_free(&writer->bytes);
    rt_buf_free(&writer->compressed);
    rt_arena_destroy(&writer->scratch);
    free(writer->path);
    free(writer);
    return ok;
}
