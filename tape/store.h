/* A tape's database: its tables, opening it, and its errors. Inside tape/ only. */
#ifndef RT_TAPE_STORE_H
#define RT_TAPE_STORE_H

#include <sqlite3.h>

#include "tape/tape.h"

#define RT_TAPE_APPLICATION_ID 0x52544150 /* "RTAP" */
#define RT_TAPE_VERSION 1
#define RT_TAPE_MAX_BLOB (256 << 20)

/* Opens a database that is trusted in nothing, and checks that it is a tape that this release
 * reads. With SQLITE_OPEN_CREATE, a missing or empty file is made one. */
sqlite3 *rt_store_open(const char *path, int flags, struct rt_error *err);
/* The first column of the first row; -1 if there is none. */
int64_t rt_store_number(sqlite3 *database, const char *query);
/* Fails with RT_BAD_FILE: the tape is damaged in the way that `how` says. */
bool rt_store_damaged(const char *path, const char *how, struct rt_error *err);
/* The same, unless it was the system that failed to read `database`. */
bool rt_store_unread(sqlite3 *database, const char *path, const char *how, struct rt_error *err);
/* Fails with the reason why the last statement could not write. */
bool rt_store_unwritten(sqlite3 *database, const char *path, struct rt_error *err);

#endif
