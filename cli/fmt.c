
#include "base/file.h"
#include "base/text.h"
#include "cli/load.h"
#include "compiler/document.h"
#include "compiler/format/format.h"
#include "compiler/workspace.h"
#include "review/snapshot.h"

static const struct rt_flag flags[] = {
    {"check", 0, NULL, "Change nothing; list the files that would change, and exit with 1"},
    {0},
};

struct manner {
    bool only_check;
    bool is_named; /* on the command line, and not just found in a folder */
};

/* A folder may also hold lock files and other tools' settings, some of them named config.yml. */
static bool is_ours(struct rt_arena *arena, const char *text) {
    return rt_looks_like_flow(text) || rt_is_workspace_config(arena, "", text);
}

static int format_bytes(const char *path, const struct rt_buf *bytes, struct manner manner,
                        struct rt_arena *arena) {
    struct rt_diagnostics diagnostics = {0};
    struct rt_error err;
    const char *text = rt_decode_text(arena, rt_buf_text(bytes), bytes->size, &err);
    if (!text) {
        rt_fail(&err, err.code, "%s: %s", path, err.message);
        return rt_cli_fail(&err);
    }
    if (!manner.is_named && !is_ours(arena, text))
        return 0;
    const char *formatted = rt_format_flow(path, text, arena, &diagnostics);
    if (!formatted) {
        rt_cli_report(&diagnostics);
        return rt_code_exit(RT_BAD_FLOW);
    }
    if (strlen(formatted) == bytes->size && rt_equal(formatted, rt_buf_text(bytes)))
        return 0;
    if (!manner.only_check && !rt_file_write(path, formatted, strlen(formatted), &err))
        return rt_cli_fail(&err);
    struct rt_buf line = {0};
    rt_put_printable(&line, path);
    rt_buf_putc(&line, '\n');
    rt_cli_print(&line);
    return manner.only_check ? rt_code_exit(RT_FAILED) : 0;
}

static int format_file(const char *path, struct manner manner) {
    struct rt_arena arena = {0};
    struct rt_buf bytes = {0};
    struct rt_error err;
    int status = rt_file_read(path, RT_YAML_MAX_SIZE, &bytes, &err)
                     ? format_bytes(path, &bytes, manner, &arena)
                     : rt_cli_fail(&err);
    rt_buf_free(&bytes);
    rt_arena_destroy(&arena);
    return status;
}

static bool is_word(const struct rt_args *args, const char *path) {
    for (size_t i = 0; i < args->words.count; i++)
        if (rt_equal(args->words.items[i], path))
            return true;
    return false;
}

static int run(const struct rt_args *args) {
    struct rt_strings paths = {0};
    struct rt_error err;
    for (size_t i = 0; i < args->words.count; i++)
        if (!rt_find_yaml_files(args->words.items[i], args->arena, &paths, &err))
            return rt_cli_fail(&err);
    int worst = 0;
    for (size_t i = 0; i < paths.count; i++) {
        struct manner manner = {rt_args_has(args, "check"), is_word(args, paths.items[i])};
        int status = format_file(paths.items[i], manner);
        worst = RT_MAX(worst, status);
    }
    return worst;
}

const struct rt_cli_command rt_cli_fmt = {
    .name = "fmt",
    .usage = "PATH...",
    .summary = "Lay out flows in one way, keeping their comments and meaning",
    .flags = flags,
    .least_words = 1,
    .most_words = -1,
    .run = run,
};
