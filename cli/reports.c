#include "cli/reports.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/spare.h"
#include "base/text.h"
#include "report/formats.h"
#include "session/config.h"

/* Its name; its file, or NULL if it writes none of its own; what writes it. */
#define FORMATS(X) \
    X("junit", "report.xml", rt_put_junit) \
    X("junit-strict", "report.xml", rt_put_strict_junit) \
    X("html", "report.html", rt_put_html) \
    X("html-detailed", "report.html", rt_put_html) \
    X("json", "report.json", rt_put_json_line) \
    X("markdown", "report.md", rt_put_markdown) \
    X("github", NULL, rt_put_annotations) \
    X("noop", NULL, NULL)
#define NAME(name, file, put) name,
#define ROW(name, file, put) {name, file, put},

const char *const rt_report_formats[] = {FORMATS(NAME) NULL};

static const struct format {
    const char *name, *file;
    void (*put)(struct rt_buf *out, const json_t *results);
} formats[] = {FORMATS(ROW)};

struct rt_wanted_report {
    const struct format *format;
    const char *path; /* or NULL */
};

/* The flag's choices have vouched for the name. */
static const struct format *format_named(const char *name) {
    size_t i = 0;
    while (i + 1 < RT_COUNT(formats) && strcasecmp(name, formats[i].name) != 0)
        i++;
    return &formats[i];
}

static bool spares_inputs(const struct rt_args *args, const char *path, struct rt_error *err) {
    for (size_t i = 0; i < args->words.count; i++)
        if (!rt_spares_input(path, args->words.items[i], err))
            return false;
    return rt_spares_input(path, rt_args_value(args, "tape"), err);
}

static bool can_write(const struct rt_reports *reports, const char *path, struct rt_arena *arena,
                      struct rt_error *err) {
    for (size_t i = 0; i < reports->wanted.count; i++)
        if (rt_equal(reports->wanted.items[i].path, path)) {
            rt_fail(err, RT_USAGE, "two reports would go to %s", path);
            return rt_hint(err, "give an --output for each format");
        }
    if (!*path || rt_ends_with(path, "/") || rt_is_folder(path))
        return rt_fail(err, RT_USAGE, "--output takes a file, not the folder `%s`", path);
    return rt_make_folders(rt_path_folder(arena, path), err);
}

bool rt_read_report_flags(const struct rt_args *args, struct rt_reports *reports,
                          struct rt_error *err) {
    *reports = (struct rt_reports){.suite_name = rt_args_value(args, "test-suite-name"),
                                   .json = rt_args_has(args, "json")};
    struct rt_strings names = rt_args_list(args, "format"), paths = rt_args_values(args, "output");
    size_t used = 0;
    for (size_t i = 0; i < names.count; i++) {
        const struct format *format = format_named(names.items[i]);
        const char *path = format->file && used < paths.count ? paths.items[used++] : format->file;
        if (path &&
            (!rt_spares_sources(path, strrchr(format->file, '.'), err) ||
             !spares_inputs(args, path, err) || !can_write(reports, path, args->arena, err)))
            return false;
        if (format->put)
            RT_PUSH(args->arena, reports->wanted, (struct rt_wanted_report){format, path});
    }
    if (used < paths.count)
        rt_cli_warn(NULL, rt_arena_printf(args->arena, "no --format is left for --output %s",
                                          paths.items[used]));
    return true;
}

static bool append_to(const char *path, const struct rt_buf *text, struct rt_error *err) {
    FILE *file = fopen(path, "a");
    bool ok = file && fwrite(text->data, 1, text->size, file) == text->size;
    if (file && fclose(file) != 0)
        ok = false;
    return ok || rt_fail_system(err, errno, RT_BAD_FILE, "cannot write %s", path);
}

/* Replacing /dev/stdout or a pipe with a file would help nobody. */
static bool write_to(const char *path, const struct rt_buf *text, struct rt_error *err) {
    struct stat info;
    bool is_stream = rt_starts_with(path, "/dev/std") || rt_starts_with(path, "/dev/fd/") ||
                     (stat(path, &info) == 0 && !S_ISREG(info.st_mode));
    return is_stream ? append_to(path, text, err)
                     : rt_file_write(path, text->data, text->size, err);
}

static bool write_report(const struct rt_reports *reports, struct rt_wanted_report report,
                         const json_t *results, struct rt_error *err) {
    struct rt_buf text = {0};
    const char *summary = getenv("GITHUB_STEP_SUMMARY");
    bool ok = true;
    report.format->put(&text, results);
    if (report.path) {
        ok = write_to(report.path, &text, err);
    } else {
        fputs(rt_buf_text(&text), reports->json ? stderr : stdout);
        rt_buf_free(&text);
        rt_put_markdown(&text, results);
        ok = rt_is_empty(summary) || append_to(summary, &text, err);
    }
    rt_buf_free(&text);
    return ok;
}

int rt_write_reports(const struct rt_reports *reports, json_t *results) {
    int status = 0;
    struct rt_error err;
    if (reports->suite_name)
        json_object_set_new(results, "name", rt_json_text(reports->suite_name));
    for (size_t i = 0; i < reports->wanted.count; i++)
        if (!write_report(reports, reports->wanted.items[i], results, &err))
            status = rt_cli_fail(&err);
    return status;
}

struct rt_history_place rt_own_history(struct rt_arena *arena, struct rt_error *err) {
    const char *folder = rt_state_folder(arena, "history", err);
    return (struct rt_history_place){folder ? rt_path_join(arena, folder, "runs.db") : NULL,
                                     rt_project_folder(arena), rt_wall_time()};
}
