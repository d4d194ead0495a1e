/* A file to records. SQLite checks its own structure but not what it holds, so each row has a
 * checksum, and all are verified before a tape is used. */
#include <stdlib.h>
#include <zlib.h>

#include "base/file.h"
#include "tape/record.h"
#include "tape/store.h"

struct loading {
    struct rt_tape *tape;
    int64_t blobs;
    rt_ms shift, latest; /* from a flow's clock to the tape's, and the tape's time so far */
};

static bool check_blob(struct loading *loading, sqlite3_stmt *row) {
    int64_t size = sqlite3_column_int64(row, 1);
    const Bytef *data = sqlite3_column_blob(row, 3);
    return sqlite3_column_int64(row, 0) == ++loading->blobs && size > 0 &&
           size <= RT_TAPE_MAX_BLOB && data &&
           sqlite3_column_int64(row, 2) ==
               (int64_t)crc32((uInt)size, data, (uInt)sqlite3_column_bytes(row, 3));
}

static void retime(struct loading *loading, struct rt_tape_record *record) {
    if (record->kind == RT_RECORD_FLOW_BEGIN || loading->tape->records.count == 0)
        loading->shift = loading->latest - record->time;
    if (record->kind != RT_RECORD_CHECK)
        loading->latest = RT_MAX(loading->latest, record->time + loading->shift);
    record->began = RT_CLAMP(record->began + loading->shift, 0, loading->latest);
    record->time = loading->latest;
}

static bool load_event(struct loading *loading, sqlite3_stmt *row) {
    struct rt_tape *tape = loading->tape;
    const char *kind = (const char *)sqlite3_column_text(row, 0);
    const char *json = (const char *)sqlite3_column_text(row, 1);
    struct rt_tape_record record;
    if (!kind || !json ||
        sqlite3_column_int64(row, 2) !=
            rt_record_checksum((int64_t)tape->records.count + 1, kind, json) ||
        !rt_record_decode(kind, json, &tape->arena, &record))
        return false;
    bool needs_blob = record.kind == RT_RECORD_SCREEN || record.kind == RT_RECORD_SCREENSHOT;
    if (record.screen < (needs_blob ? 1 : 0) || record.screen > loading->blobs)
        return false;
    retime(loading, &record);
    RT_PUSH(&tape->arena, tape->records, record);
    return true;
}

static bool each_row(struct loading *loading, const char *query,
                     bool (*visit)(struct loading *, sqlite3_stmt *), const char *fault,
                     struct rt_error *err) {
    sqlite3 *database = loading->tape->database;
    sqlite3_stmt *row = NULL;
    int result = sqlite3_prepare_v2(database, query, -1, &row, NULL);
    while (result == SQLITE_OK && (result = sqlite3_step(row)) == SQLITE_ROW && visit(loading, row))
        result = SQLITE_OK;
    if (result != SQLITE_DONE)
        rt_store_unread(database, loading->tape->path,
                        result == SQLITE_ROW ? fault : sqlite3_errmsg(database), err);
    sqlite3_finalize(row);
    return result == SQLITE_DONE;
}

static bool load(struct rt_tape *tape, struct rt_error *err) {
    struct loading loading = {.tape = tape};
    sqlite3_exec(tape->database, "BEGIN", NULL, NULL, NULL); /* one view of a growing session */
    int64_t sound =
        rt_store_number(tape->database, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)");
    bool ok = (sound == 1 ||
               rt_store_unread(tape->database, tape->path, "its pages do not fit together", err)) &&
              each_row(&loading, "SELECT id, size, checksum, data FROM blobs ORDER BY id",
                       check_blob, "a screen fails its checksum", err) &&
              each_row(&loading, "SELECT kind, data, checksum FROM events ORDER BY id", load_event,
                       "an event is missing or changed", err);
    sqlite3_exec(tape->database, "COMMIT", NULL, NULL, NULL);
    return ok;
}

struct rt_tape *rt_tape_open(const char *path, struct rt_error *err) {
    struct rt_tape *tape = rt_alloc(sizeof *tape);
    tape->path = rt_arena_strdup(&tape->arena, path);
    /* A writer that was killed in a commit left a journal, and undoing that takes a write. */
    bool has_journal = rt_is_file(rt_arena_printf(&tape->arena, "%s-journal", path));
    if (rt_is_file(path))
        tape->database =
            rt_store_open(path, has_journal ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, err);
    else if (!rt_fail(err, RT_BAD_FILE, "%s: there is no such tape", path) && rt_is_folder(path))
        rt_hint(err, "`retap import` makes a tape from a folder of screen dumps");
    if (tape->database && load(tape, err))
        return tape;
    rt_tape_close(tape);
    return NULL;
}

void rt_tape_close(struct rt_tape *tape) {
    if (!tape)
        return;
    sqlite3_close(tape->database);
    rt_arena_destroy(&tape->arena);
    free(tape);
}

static bool read_blob(struct rt_tape *tape, int64_t number, struct rt_buf *out,
                      struct rt_error *err) {
    sqlite3_stmt *row = NULL;
    bool ok = !tape->unread.code &&
              sqlite3_prepare_v2(tape->database, "SELECT size, data FROM blobs WHERE id = ?", -1,
                                 &row, NULL) == SQLITE_OK &&
              sqlite3_bind_int64(row, 1, number) == SQLITE_OK && sqlite3_step(row) == SQLITE_ROW;
    if (ok) {
        uLongf size = (uLongf)RT_CLAMP(sqlite3_column_int64(row, 0), 1, RT_TAPE_MAX_BLOB);
        const Bytef *data = sqlite3_column_blob(row, 1);
        int result = uncompress((Bytef *)rt_buf_reserve(out, size), &size, data,
                                (uLong)sqlite3_column_bytes(row, 1));
        if (result == Z_MEM_ERROR)
            rt_out_of_memory();
        ok = result == Z_OK;
        rt_buf_resize(out, out->size + (ok ? size : 0));
    }
    sqlite3_finalize(row);
    if (!ok && !tape->unread.code)
        rt_store_unread(tape->database, tape->path, "a screen cannot be unpacked", &tape->unread);
    if (!ok && err)
        *err = tape->unread;
    return ok;
}

struct rt_screen *rt_tape_screen(struct rt_tape *tape, int64_t number, struct rt_error *err) {
    struct rt_buf bytes = {0};
    struct rt_screen *screen = NULL;
    if (read_blob(tape, number, &bytes, err)) {
        struct rt_reader in = rt_reader_of(bytes.data, bytes.size);
        screen = rt_screen_unpack(&in, "tape", NULL);
        if (!screen)
            rt_store_damaged(tape->path, "a screen cannot be unpacked", err);
    }
    rt_buf_free(&bytes);
    return screen;
}

bool rt_tape_picture(struct rt_tape *tape, int64_t number, struct rt_buf *png,
                     struct rt_error *err) {
    return read_blob(tape, number, png, err);
}
