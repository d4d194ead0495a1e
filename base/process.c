#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/text.h"

extern char **environ;

enum {
    POLL_MS = 5,
    GRACE_MS = 3000,
    KEPT_OUTPUT = 16 << 20 /* the end of it */
};

const char *rt_program_path(struct rt_arena *arena, const char *name) {
    const char *search = getenv("PATH");
    struct rt_strings folders = rt_split(arena, search ? search : "", ':');
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = rt_arena_printf(arena, "%s/%s", folders.items[i], name);
        if (*folders.items[i] && rt_is_file(path) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static pid_t spawn(const char *const *argv, int output, int errors, struct rt_error *err) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    pid_t pid;
    int fault = posix_spawn(&pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (fault == 0)
        return pid;
    rt_fail(err, RT_UNAVAILABLE, "cannot run %s: %s", argv[0], strerror(fault));
    if (fault == EACCES)
        rt_hint(err, "make it executable with chmod +x");
    return -1;
}

pid_t rt_process_start(const char *const *argv, int output, struct rt_error *err) {
    return spawn(argv, output, output, err);
}

bool rt_process_ended(pid_t pid, int *status) {
    int how = 0;
    if (waitpid(pid, &how, WNOHANG) == 0)
        return false;
    *status = WIFSIGNALED(how) ? 128 + WTERMSIG(how) : WEXITSTATUS(how);
    return true;
}

static void end_group(pid_t pid) {
    int status;
    kill(-pid, SIGTERM);
    for (rt_ms until = rt_now() + GRACE_MS; rt_now() < until;) {
        if (rt_process_ended(pid, &status))
            return;
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
    }
    kill(-pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

static bool await(pid_t pid, const char *name, rt_ms deadline, int *status, struct rt_error *err) {
    while (!rt_process_ended(pid, status)) {
        if (rt_cancelled() || rt_now() >= deadline) {
            end_group(pid);
            return rt_cancelled() ? rt_fail(err, RT_INTERRUPTED, "interrupted")
                                  : rt_fail(err, RT_TIMEOUT, "%s did not finish in time", name);
        }
        rt_system_clock()->sleep(rt_system_clock(), POLL_MS);
    }
    return true;
}

static const char *read_back(struct rt_arena *arena, int file) {
    off_t end = lseek(file, 0, SEEK_END);
    size_t size = (size_t)RT_CLAMP(end, 0, KEPT_OUTPUT);
    char *bytes = rt_arena_alloc(arena, size + 1, 1);
    ssize_t got = pread(file, bytes, size, end - (off_t)size);
    return rt_utf8_repair(arena, bytes, (size_t)RT_MAX(got, 0));
}

static FILE *temporary_file(struct rt_error *err) {
    FILE *file = tmpfile();
    if (!file)
        rt_fail_system(err, errno, RT_BAD_FILE, "cannot make a temporary file");
    return file;
}

/* A file takes the output, since a daemon that the program leaves behind would hold a pipe open. */
const char *rt_process_run(struct rt_arena *arena, const char *const *argv, rt_ms deadline,
                           int *status, struct rt_error *err) {
    FILE *file = temporary_file(err);
    if (!file)
        return NULL;
    pid_t pid = rt_process_start(argv, fileno(file), err);
    bool ended = pid >= 0 && await(pid, rt_path_name(argv[0]), deadline, status, err);
    const char *output = ended ? read_back(arena, fileno(file)) : NULL;
    fclose(file);
    return output;
}

bool rt_process_output(const char *const *argv, rt_ms deadline, struct rt_buf *out,
                       struct rt_error *err) {
    FILE *output = temporary_file(err), *errors = temporary_file(err);
    pid_t pid = output && errors ? spawn(argv, fileno(output), fileno(errors), err) : -1;
    int status = 0;
    bool ok = pid >= 0 && await(pid, rt_path_name(argv[0]), deadline, &status, err);
    if (ok && status != 0) {
        struct rt_arena arena = {0};
        const char *said = read_back(&arena, fileno(errors));
        ok = rt_fail(err, RT_FAILED, "%s: %.*s", rt_path_name(argv[0]), (int)strcspn(said, "\n"),
                     said);
        rt_arena_destroy(&arena);
    }
    char bytes[1 << 14];
    ssize_t got;
    for (off_t at = 0; ok && (got = pread(fileno(output), bytes, sizeof bytes, at)) > 0; at += got)
        rt_buf_add(out, bytes, (size_t)got);
    if (output)
        fclose(output);
    if (errors)
        fclose(errors);
    return ok;
}

void rt_set_variable(const char *name, const char *value) {
    if (setenv(name, value, true) != 0)
        rt_out_of_memory();
}

void rt_default_variable(const char *name, const char *value) {
    if (!getenv(name))
        rt_set_variable(name, value);
}
