/* Files and paths. Failures are RT_BAD_FILE, or as rt_fail_system has it, and name the path. */
#ifndef RT_BASE_FILE_H
#define RT_BASE_FILE_H

#include "base/buf.h"

/* Appends the file to `out`; refuses one of more than `limit` bytes. */
bool rt_file_read(const char *path, size_t limit, struct rt_buf *out, struct rt_error *err);
/* The file as UTF-8 with LF line ends, whether it was saved with a BOM, as UTF-16 or with CRLF. */
char *rt_file_read_text(struct rt_arena *arena, const char *path, size_t limit,
                        struct rt_error *err);
/* The same for bytes in memory. The error gives the line of the first bad byte. */
char *rt_decode_text(struct rt_arena *arena, const void *bytes, size_t size, struct rt_error *err);

/* Replaces the file at once or not at all, making its folders. Keeps a present file's mode. */
bool rt_file_write(const char *path, const void *bytes, size_t size, struct rt_error *err);
/* A name beside `path` for a file that is written bit by bit. Then, if it `is_whole`, that file
 * takes the place of `path`; otherwise it is removed, and `err` is left alone. */
const char *rt_draft_path(struct rt_arena *arena, const char *path);
bool rt_draft_finish(const char *draft, bool is_whole, const char *path, struct rt_error *err);
bool rt_make_folders(const char *path, struct rt_error *err);
/* The names in a folder, sorted bytewise, without `.` and `..`. */
bool rt_list_folder(struct rt_arena *arena, const char *path, struct rt_strings *names,
                    struct rt_error *err);
bool rt_is_file(const char *path);
bool rt_is_folder(const char *path);

/* `path` if it is absolute, else `folder/path`; with `.` and `a/..` removed by the text alone. */
char *rt_path_join(struct rt_arena *arena, const char *folder, const char *path);
/* "." if there is no folder part. */
char *rt_path_folder(struct rt_arena *arena, const char *path);
const char *rt_path_name(const char *path);
/* The name without its last extension. */
char *rt_path_stem(struct rt_arena *arena, const char *path);
/* `text` made safe as one short file name. */
char *rt_safe_name(struct rt_arena *arena, const char *text);

/* `name` under $RETAP_HOME, else $XDG_STATE_HOME/retap; made with mode 0700 if missing. */
char *rt_state_folder(struct rt_arena *arena, const char *name, struct rt_error *err);

/* The absolute path of something that exists, with links resolved; else NULL. */
const char *rt_path_resolve(struct rt_arena *arena, const char *path);

#endif
