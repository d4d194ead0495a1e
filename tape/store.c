#include "tape/store.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "tape/guard.h"

static const char schema[] =
    "PRAGMA page_size = 1024;"
    "CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, data TEXT NOT NULL,"
    " checksum INTEGER NOT NULL);"
    "CREATE TABLE blobs (id INTEGER PRIMARY KEY, digest INTEGER NOT NULL UNIQUE,"
    " size INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "PRAGMA application_id = %d; PRAGMA user_version = %d;";

/* A tape must outlast a killed process, which the journal sees to, but not a power cut. The small
 * cache keeps memory flat over a long run. */
static const char settings[] = "PRAGMA synchronous = OFF; PRAGMA cache_size = -256;"
                               "PRAGMA cell_size_check = ON; PRAGMA trusted_schema = OFF;";

int64_t rt_store_number(sqlite3 *database, const char *query) {
    sqlite3_stmt *statement = NULL;
    int64_t number = -1;
    if (sqlite3_prepare_v2(database, query, -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW)
        number = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return number;
}

/* The errno of a system call that has failed under SQLite, or 0. SQLite itself takes a read that
 * failed for a damaged file. */
static int system_cause(sqlite3 *database) {
    int code = sqlite3_errcode(database), cause = 0;
    if (code == SQLITE_FULL)
        return ENOSPC;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    if (!cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        cause = sqlite3_system_errno(database);
    return cause;
}

bool rt_store_unwritten(sqlite3 *database, const char *path, struct rt_error *err) {
    int cause = system_cause(database);
    /* Where it cannot make its journal, SQLite tries to read one, and keeps that second errno. */
    if (cause && cause != ENOENT)
        return rt_fail_system(err, cause, RT_BAD_FILE, "%s: cannot write the tape", path);
    rt_fail(err, RT_UNAVAILABLE, "%s: cannot write the tape: %s", path, sqlite3_errmsg(database));
    return rt_hint(err, "check the folder's permissions, the space on its disk and the limit on "
                        "open files");
}

bool rt_store_damaged(const char *path, const char *how, struct rt_error *err) {
    rt_fail(err, RT_BAD_FILE, "%s: the tape is damaged: %s", path, how);
    return rt_hint(err, "restore it, or record it again with `retap run --save-tape`");
}

bool rt_store_unread(sqlite3 *database, const char *path, const char *how, struct rt_error *err) {
    int cause = system_cause(database);
    return cause ? rt_fail_system(err, cause, RT_BAD_FILE, "%s: cannot open the tape", path)
                 : rt_store_damaged(path, how, err);
}

static bool refuse(sqlite3 *database, const char *path, struct rt_error *err) {
    int code = sqlite3_errcode(database);
    if (code == SQLITE_CORRUPT || system_cause(database))
        return rt_store_unread(database, path, sqlite3_errmsg(database), err);
    if (code != SQLITE_OK && code != SQLITE_NOTADB)
        return rt_fail(err, RT_BAD_FILE, "%s: cannot open the tape: %s", path,
                       sqlite3_errmsg(database));
    rt_fail(err, RT_BAD_FILE, "%s: this is not a tape", path);
    return rt_hint(err, "`retap run --save-tape` and `retap import` write tapes");
}

static bool set_up(sqlite3 *database, const char *path, struct rt_error *err) {
    sqlite3_busy_timeout(database, 5000);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, RT_TAPE_MAX_BLOB);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    if (sqlite3_exec(database, settings, NULL, NULL, NULL) != SQLITE_OK)
        return refuse(database, path, err);
    if (rt_store_number(database, "PRAGMA application_id") != RT_TAPE_APPLICATION_ID)
        return refuse(database, path, err);
    int64_t version = rt_store_number(database, "PRAGMA user_version");
    if (version == RT_TAPE_VERSION && rt_guard_schema(database, schema, path, err))
        return true;
    if (system_cause(database))
        return refuse(database, path, err);
    if (version == RT_TAPE_VERSION)
        return false;
    rt_fail(err, RT_BAD_FILE, "%s: the tape has format %lld, and this retap reads format %d", path,
            (long long)version, RT_TAPE_VERSION);
    return rt_hint(err, "update retap, or record the tape again");
}

/* The file appears with its tables, so that a writer killed at any moment leaves a tape or none. */
static bool write_blank(const char *path, struct rt_error *err) {
    struct rt_arena arena = {0};
    sqlite3 *blank = NULL;
    sqlite3_int64 size = 0;
    sqlite3_open(":memory:", &blank);
    sqlite3_exec(blank, rt_arena_printf(&arena, schema, RT_TAPE_APPLICATION_ID, RT_TAPE_VERSION),
                 NULL, NULL, NULL);
    void *bytes = rt_allocated(sqlite3_serialize(blank, "main", &size, 0));
    unlink(rt_arena_printf(&arena, "%s-journal", path)); /* it would be rolled into the new tape */
    bool ok = rt_file_write(path, bytes, (size_t)size, err);
    sqlite3_free(bytes);
    sqlite3_close(blank);
    rt_arena_destroy(&arena);
    return ok;
}

sqlite3 *rt_store_open(const char *path, int flags, struct rt_error *err) {
    if (!rt_guard_file(path, err))
        return NULL;
    struct stat file;
    bool is_new = stat(path, &file) != 0 || file.st_size == 0;
    if ((flags & SQLITE_OPEN_CREATE) && is_new && !write_blank(path, err))
        return NULL;
    flags &= ~SQLITE_OPEN_CREATE;
    struct rt_buf name = {0}; /* so that SQLite never takes it for ":memory:" or a URI */
    rt_buf_printf(&name, "%s%s", *path == '/' ? "" : "./", path);
    sqlite3 *database = NULL;
    bool ok = sqlite3_open_v2(name.data, &database, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK
                  ? set_up(database, path, err)
                  : refuse(database, path, err);
    rt_buf_free(&name);
    if (ok)
        return database;
    sqlite3_close(database);
    return NULL;
}

bool rt_tape_duplicate(const char *from, const char *to, struct rt_error *err) {
    struct rt_buf bytes = {0};
    bool ok = rt_file_read(from, RT_TAPE_MAX_SIZE, &bytes, err) &&
              rt_file_write(to, bytes.data, bytes.size, err);
    rt_buf_free(&bytes);
    return ok;
}
