#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process.h"
#include "base/regex.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/passthrough.h"
#include "cli/verb.h"

static bool asks_for_help(int argc, char **argv) {
    for (int i = 1; i < argc && !rt_equal(argv[i], "--"); i++)
        if (rt_equal(argv[i], "--help") || rt_equal(argv[i], "-h"))
            return true;
    return argc < 2;
}

/* Flags may stand before the command, as in `retap -s SERIAL tap` and `maestro --device D test`.
 * Moves the command's name in front of them. */
static void hoist_command(int argc, char **argv) {
    for (int i = 1; i < argc && argv[1][0] == '-'; i++) {
        const struct rt_cli_command *command = rt_cli_lookup(argv[i], NULL);
        if (!command)
            continue;
        char *name = argv[i];
        for (int j = i; j > 1; j--) {
            /* Only after `run` is -s the number of shards. */
            bool is_serial = rt_equal(argv[j - 1], "-s") && rt_equal(command->name, "run");
            argv[j] = is_serial ? "--device" : argv[j - 1];
        }
        argv[1] = name;
    }
}

/* The flags that llm-adb takes before its command. */
static const struct rt_cli_command leading = {
    .name = "retap",
    .flags = RT_FLAGS({"device", 's', "SERIAL"}, {"timeout", 0, "SECONDS", RT_NUMBER(.001, 86400)},
                      {"max-lines", 0, "N", RT_INT(0, 1e9)}),
};

/* How many words from argv[1] on are such flags and their values. */
static int count_leading(int argc, char **argv) {
    int end = 1;
    while (end < argc && argv[end][0] == '-' &&
           rt_regex_test(argv[end], "\\A(?:-s|--(?:device|timeout|max-lines)(?:=|\\z))"))
        end += strchr(argv[end], '=') || (argv[end][1] == 's' && argv[end][2]) ? 1 : 2;
    return RT_MIN(end, argc) - 1;
}

/* The words for adb, if the command is adb's or follows `--`; else NULL. */
static char **words_for_adb(char **rest) {
    if (rt_equal(*rest, "--"))
        return rest + 1;
    char **command = rest + (rt_equal(*rest, "-d") || rt_equal(*rest, "-e"));
    return *command && !rt_cli_lookup(*command, NULL) && rt_cli_is_adb_command(*command) ? rest
                                                                                         : NULL;
}

static int dispatch(int argc, char **argv, struct rt_cli_limits limits, struct rt_arena *arena) {
    hoist_command(argc, argv);
    struct rt_error err;
    const struct rt_cli_command *command = argc > 1 ? rt_cli_lookup(argv[1], &err) : NULL;
    if (asks_for_help(argc, argv)) {
        struct rt_buf out = {0};
        rt_cli_put_help(&out, command);
        rt_cli_print(&out);
        return argc > 1 ? 0 : rt_code_exit(RT_USAGE);
    }
    struct rt_args args = {.arena = arena};
    if (!command || !rt_args_parse(command, argc - 2, argv + 2, &args, &err))
        return rt_cli_fail(&err);
    return command->run ? command->run(&args) : rt_cli_perform(command, &args, limits);
}

static int start(int argc, char **argv, struct rt_arena *arena) {
    struct rt_args args = {.arena = arena};
    struct rt_error err;
    int count = count_leading(argc, argv);
    if (!rt_args_parse(&leading, count, argv + 1, &args, &err))
        return rt_cli_fail(&err);
    char **rest = argv + 1 + count, *serial = (char *)rt_args_value(&args, "device");
    if (rt_equal(*rest, "--version") || rt_equal(*rest, "-v"))
        return puts("retap " RT_VERSION) < 0;
    if (rt_equal(*rest, "--help-llm")) {
        struct rt_buf out = {0};
        rt_cli_put_llm_help(&out);
        rt_cli_print(&out);
        return 0;
    }
    const char *preferred = getenv("LLMADB_SERIAL");
    if (!rt_is_empty(preferred))
        rt_set_variable("ANDROID_SERIAL", preferred);
    if (words_for_adb(rest))
        return rt_cli_pass_to_adb(arena, serial, words_for_adb(rest));
    if (serial)
        *--rest = rt_arena_printf(arena, "--device=%s", serial);
    *--rest = argv[0];
    struct rt_cli_limits limits = {rt_args_number(&args, "timeout", 0),
                                   (int64_t)rt_args_number(&args, "max-lines", -1)};
    return dispatch(argc - (int)(rest - argv), rest, limits, arena);
}

/* The next file or socket would take the number of a closed stream, and get what is printed. The
 * stand-in is read-only, so that printing still fails. */
static void fill_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            return;
}

/* A reader that has left, as `head` does, is no failure. errno cannot tell of one, since the write
 * may have failed long ago. */
static bool is_output_lost(void) {
    struct stat out;
    return (fflush(stdout) != 0 || ferror(stdout)) &&
           !(fstat(STDOUT_FILENO, &out) == 0 && (S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode)));
}

int main(int argc, char **argv) {
    /* A parent may leave it ignored, and then every program that retap runs would
     * seem to succeed. */
    signal(SIGCHLD, SIG_DFL);
    fill_closed_streams();
    struct rt_arena arena = {0};
    int status = start(argc, argv, &arena);
    rt_arena_destroy(&arena);
    if (is_output_lost() && status == 0) {
        struct rt_error err;
        rt_fail(&err, RT_INTERNAL, "cannot write the output");
        rt_hint(&err, "stdout is closed, or its disk is full");
        return rt_cli_fail(&err);
    }
    return status;
}
