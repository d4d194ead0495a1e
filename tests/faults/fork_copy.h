/* Lets a forked copy of the process meet a fault, to learn in a fraction of a run's time whether it
 * simply ends there. The kernel kills the copy at any system call but a write to stderr or the
 * exit, so it can change nothing. Raw calls keep the shim's counts and retap's children apart. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define SKIP(value, if_equal, if_not) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, if_equal, if_not)
#define SPIN_SECONDS 10

static void confine(int words) {
    struct sock_filter rules[] = {
        LOAD(nr),
        SKIP(SYS_exit_group, 3, 0),
        SKIP(SYS_write, 0, 3),
        LOAD(args[0]),
        SKIP(STDERR_FILENO, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
    alarm(SPIN_SECONDS);
    if (dup2(words, STDERR_FILENO) < 0 || prctl(PR_SET_DUMPABLE, 0) != 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        syscall(SYS_kill, getpid(), SIGKILL);
}

/* True in the copy. The original waits for it, and gets a hash of its status and its last words, or
 * 0 if it tried to go on. */
static bool fork_copy(uint64_t *ending) {
    int ends[2], status = 0;
    *ending = 0;
    if (syscall(SYS_pipe2, ends, 0) != 0)
        return false;
    pid_t copy = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (copy == 0) {
        confine(ends[1]);
        return true;
    }
    close(ends[1]);
    uint64_t hash = 1;
    unsigned char words[256];
    for (long size; (size = syscall(SYS_read, ends[0], words, sizeof words)) > 0;)
        for (long i = 0; i < size; i++)
            hash = hash * 31 + words[i];
    close(ends[0]);
    if (copy > 0 && waitpid(copy, &status, __WALL) == copy && WIFEXITED(status))
        *ending = hash << 9 | 1 << 8 | WEXITSTATUS(status);
    return false;
}
