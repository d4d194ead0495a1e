/* Preloaded into retap, on Linux with glibc. It counts calls of each kind and fails those that the
 * plan names. It also leads sockets to the stand-in phone, which then keeps the time, so that a run
 * takes no longer than its work and goes the same way however busy the machine is. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fork_copy.h"

/* These are as in plan.py. */
#define MOST_NOTED 65536
#define EACH_PROCESS 1000000
enum kind {
    ALLOCATION,
    WRITE,
    READ,
    DESCRIPTOR,
    KILL,
    KINDS,
    NO_FAULT = -1,
    IN_COPIES = -2 /* each allocation fails, in a copy of the process */
};

struct allocation {
    int64_t number;
    void *caller;
    int64_t calls;   /* how many others its process had made */
    uint64_t ending; /* of the copy */
};

/* The file `plan`, which all processes of a run share. Call `due` of `kind` fails, and if the fault
 * `lasts`, all after it. Each process numbers its own allocations, from a million times its place
 * in the order of forks. */
struct plan {
    int64_t kind, due, lasts;
    int64_t start; /* of the stand-in's time, in ms; 0 if there is no stand-in */
    int64_t model_port;
    _Atomic int64_t forks, struck; /* the count of that kind, when it first failed */
    _Atomic int64_t counts[KINDS];
    struct allocation allocations[MOST_NOTED]; /* unless there is a fault */
};

static struct plan *plan;
static const char *folder;
static int64_t now, child;
static _Atomic int64_t allocations, calls; /* of this process */

#define REAL(name) \
    static __typeof__(name) *real; \
    real = real ? real : (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

static void before_fork(void) {
    child = ++plan->forks;
    calls++;
}

static void in_child(void) {
    allocations = child * EACH_PROCESS;
}

__attribute__((constructor)) static void start(void) {
    folder = getenv("FAULTS_FOLDER");
    if (!folder || strcmp(program_invocation_short_name, "retap") != 0)
        return;
    char path[256];
    snprintf(path, sizeof path, "%s/plan", folder);
    int fd = open(path, O_RDWR);
    struct plan *mapped = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED)
        abort();
    close(fd);
    now = mapped->start;
    pthread_atfork(before_fork, NULL, in_child);
    plan = mapped;
}

static bool is_due(enum kind kind) {
    if (!plan)
        return false;
    int64_t count = ++plan->counts[kind];
    int64_t number = kind == ALLOCATION ? ++allocations : count;
    calls += kind != ALLOCATION;
    if (plan->kind == kind && number == plan->due)
        plan->struck = count;
    return plan->kind == kind && (number == plan->due || (plan->lasts && plan->struck));
}

static bool fails(enum kind kind) {
    static const int errors[KINDS] = {ENOMEM, ENOSPC, EIO, EMFILE};
    if (!is_due(kind))
        return false;
    errno = errors[kind];
    return true;
}

/* Before each call that changes anything outside the process. */
static void may_die(void) {
    if (is_due(KILL))
        kill(getpid(), SIGKILL);
}

static bool write_fails(void) {
    may_die();
    return fails(WRITE);
}

/* Memory. */

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static bool allocation_fails(void *caller) {
    static bool is_copy;
    if (is_copy) /* it goes on, so the kernel is to kill it */
        syscall(SYS_getpid);
    if (!plan || plan->kind >= 0)
        return fails(ALLOCATION);
    struct allocation made = {++allocations, caller, calls, 0};
    int error = errno;
    if (plan->kind == IN_COPIES && fork_copy(&made.ending)) {
        plan = NULL;
        is_copy = true;
        errno = ENOMEM;
        return true;
    }
    errno = error;
    int64_t place = plan->counts[ALLOCATION]++;
    if (place >= MOST_NOTED)
        abort();
    plan->allocations[place] = made;
    return false;
}

void *malloc(size_t size) {
    return allocation_fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return allocation_fails(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size) {
    return size && allocation_fails(__builtin_return_address(0)) ? NULL : __libc_realloc(old, size);
}

/* Files. */

static bool is_file(int fd) {
    struct stat info;
    return plan && fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
}

int open(const char *path, int flags, ...) {
    va_list args;
    va_start(args, flags);
    mode_t mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;
    va_end(args);
    if (fails(DESCRIPTOR) || (flags & O_CREAT ? write_fails() : fails(READ)))
        return -1;
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* The write that fills a disk is a short one. */
static size_t room_for(int fd, size_t size) {
    calls++;
    if (!size || !is_file(fd) || !write_fails())
        return size;
    return plan->lasts && plan->counts[WRITE] == plan->struck ? size / 2 : 0;
}

ssize_t write(int fd, const void *bytes, size_t size) {
    size_t room = room_for(fd, size);
    return size && !room ? -1 : syscall(SYS_write, fd, bytes, room);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t at) {
    size_t room = room_for(fd, size);
    return size && !room ? -1 : syscall(SYS_pwrite64, fd, bytes, room, at);
}

#define GUARD(type, name, parameters, arguments, fault, failure) \
    type name parameters { \
        REAL(name); \
        return fault ? failure : real arguments; \
    }

GUARD(int, rename, (const char *from, const char *to), (from, to), write_fails(), -1)
GUARD(int, mkdir, (const char *path, mode_t mode), (path, mode), write_fails(), -1)
GUARD(int, fsync, (int fd), (fd), write_fails(), -1)
GUARD(int, fdatasync, (int fd), (fd), write_fails(), -1)
GUARD(int, ftruncate64, (int fd, off64_t size), (fd, size), (may_die(), false), -1)
GUARD(int, unlink, (const char *path), (path), (may_die(), false), -1)
GUARD(ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size),
      is_file(fd) && fails(READ), -1)
GUARD(ssize_t, pread64, (int fd, void *bytes, size_t size, off64_t at), (fd, bytes, size, at),
      fails(READ), -1)
GUARD(FILE *, fopen64, (const char *path, const char *mode), (path, mode), fails(DESCRIPTOR), NULL)
GUARD(DIR *, opendir, (const char *path), (path), fails(DESCRIPTOR) || fails(READ), NULL)
GUARD(struct dirent64 *, readdir64, (DIR * listing), (listing), fails(READ), NULL)
GUARD(int, pipe, (int ends[2]), (ends), fails(DESCRIPTOR), -1)
GUARD(int, socketpair, (int domain, int type, int protocol, int ends[2]),
      (domain, type, protocol, ends), fails(DESCRIPTOR), -1)

/* The stand-in. Its sockets are local ones, since those deliver before `send` returns. */

static bool has_stand_in(void) {
    return plan && plan->start;
}

static int connect_to(int fd, const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", folder, name);
    return (int)syscall(SYS_connect, fd, &address, sizeof address);
}

int socket(int domain, int type, int protocol) {
    if (fails(DESCRIPTOR))
        return -1;
    return (int)(has_stand_in() ? syscall(SYS_socket, AF_UNIX, type, 0)
                                : syscall(SYS_socket, domain, type, protocol));
}

int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
    REAL(connect);
    if (!has_stand_in())
        return real(fd, address, size);
    bool is_model = ntohs(address.__sockaddr_in__->sin_port) == plan->model_port;
    return connect_to(fd, is_model ? "model" : "adb");
}

/* Lets the stand-in do all that is due, up to its next event or `until`. Each process has its own
 * time, so that one worker's waiting does not use up another's deadlines. */
static void pass_time(int64_t until) {
    static int line;
    static pid_t owner;
    if (owner != getpid()) {
        owner = getpid();
        line = (int)syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        connect_to(line, "clock");
    }
    calls++;
    int64_t span[] = {now, until};
    if (syscall(SYS_write, line, span, sizeof span) < 0 ||
        syscall(SYS_read, line, &now, sizeof now) != sizeof now)
        abort();
}

static bool is_local(int fd) {
    struct sockaddr_un peer = {0};
    socklen_t size = sizeof peer;
    return syscall(SYS_getpeername, fd, &peer, &size) == 0 && *peer.sun_path;
}

ssize_t send(int fd, const void *bytes, size_t size, int flags) {
    may_die();
    ssize_t sent = syscall(SYS_sendto, fd, bytes, size, flags, NULL, 0);
    if (sent > 0 && has_stand_in() && is_local(fd))
        pass_time(now + 1);
    return sent;
}

static int64_t real_time(void) {
    struct timespec time;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static bool has_children(void) {
    siginfo_t any;
    return waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) == 0;
}

int poll(struct pollfd *fds, nfds_t count, int timeout) {
    REAL(poll);
    if (!has_stand_in() || timeout < 0 || has_children()) { /* these wait for another process */
        int64_t began = real_time();
        int ready = real(fds, count, timeout);
        now += real_time() - began;
        return ready;
    }
    int64_t until = now + timeout;
    int ready;
    while ((ready = real(fds, count, 0)) == 0 && now < until)
        pass_time(until);
    return ready;
}

int __poll_chk(struct pollfd *fds, nfds_t count, int timeout, size_t room) {
    (void)room;
    return poll(fds, count, timeout);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    REAL(clock_gettime);
    if (!has_stand_in() || clock != CLOCK_MONOTONIC)
        return real(clock, time);
    *time = (struct timespec){now / 1000, now % 1000 * 1000000};
    return 0;
}
