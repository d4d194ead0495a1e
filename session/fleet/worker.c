#include "session/fleet/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/process.h"
#include "base/text.h"
#include "session/matrix/stage.h"

struct order {
    size_t flow, cell;
};

struct work {
    struct rt_sink step_sink;
    const struct rt_worker_setup *setup;
    struct rt_arena arena;
    struct rt_suite suite;
    struct rt_results results;
    struct rt_device *device;
    struct rt_stage *stage;
};

static int parent = -1; /* the worker's end of the link */

/* Also the handler of SIGIO, which the link raises when it closes: that interrupts any wait, on
 * every system, with no thread. The alarm ends a worker that does not stop. */
static void check_parent(int number) {
    static volatile sig_atomic_t gone;
    int saved = errno;
    char byte;
    ssize_t size = recv(parent, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    if (!gone && (size == 0 || (size < 0 && errno == ECONNRESET))) {
        gone = 1;
        alarm(RT_WORKER_GRACE_MS / 1000);
        rt_cancel();
    }
    (void)number;
    errno = saved;
}

static void follow_parent(int link, int log) {
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    close(nothing);
    close(log);
    setpgid(0, 0);
    rt_cancel_apart();
    parent = link;
    signal(SIGALRM, SIG_DFL);
    sigaction(SIGIO, &(struct sigaction){.sa_handler = check_parent, .sa_flags = SA_RESTART}, NULL);
    fcntl(link, F_SETOWN, getpid());
    fcntl(link, F_SETFL, O_ASYNC);
    check_parent(0);
}

/* Takes the reference. A failure means that the parent has gone, which check_parent sees. */
static void tell(json_t *message) {
    rt_pipe_send(parent, message);
    json_decref(message);
}

static void tell_step(struct rt_sink *sink, const struct rt_event *event) {
    (void)sink;
    if (event->kind == RT_EVENT_STEP_BEGIN && event->step)
        tell(json_pack("{so}", "step", rt_json_text(event->step->words)));
}

static void end_flow(void *context, const struct rt_flow_result *result) {
    struct work *work = context;
    if (!result->outcome)
        return;
    tell(json_pack("{sO si si}", "entry", rt_results_add(&work->results, result), "steps",
                   result->outcome->steps, "warned", result->outcome->warnings));
    json_array_clear(work->results.flows);
}

/* The log is read meanwhile, or the next flow would begin with what is left of it. */
static bool await_order(const struct work *work, struct order *order) {
    struct rt_watch *log = rt_phone_adb(work->device)->watch;
    struct pollfd inputs[] = {{parent, POLLIN}, {rt_cancel_fd(), POLLIN}, {-1, POLLIN}};
    while (!rt_cancelled() && !inputs[0].revents) {
        inputs[2].fd = log ? log->fd : -1;
        if (poll(inputs, RT_COUNT(inputs), -1) > 0 && log && inputs[2].revents)
            log->serve(log, NULL);
    }
    bool ordered =
        !rt_cancelled() && recv(parent, order, sizeof *order, MSG_WAITALL) == sizeof *order;
    check_parent(0);
    return ordered;
}

const char *rt_variant(const struct rt_fleet *fleet, const struct rt_member *device, size_t cell,
                       struct rt_arena *arena) {
    const char *settings = fleet->matrix->cells.items[cell].name;
    return rt_arena_printf(arena, "%s%s%s", device->in_matrix->label, *settings ? " " : "",
                           settings);
}

static bool carry_out(struct work *work, struct order order, struct rt_error *err) {
    const struct rt_worker_setup *setup = work->setup;
    struct rt_arena arena = {0};
    const struct rt_program *program = setup->workspace->flows.items[order.flow];
    struct rt_attempt attempt = {program, order.flow, setup->folder, program->config.name,
                                 setup->shard_id};
    if (setup->fleet->matrix) {
        attempt.stage = work->stage;
        attempt.cell = &setup->fleet->matrix->cells.items[order.cell];
        attempt.name = rt_arena_printf(&arena, "%s %s", attempt.name,
                                       rt_variant(setup->fleet, setup->device, order.cell, &arena));
    } else if (setup->fleet->count > 1) {
        attempt.name = rt_arena_printf(&arena, "%s-shard-%d", attempt.name, setup->shard_id);
    }
    bool ok = rt_suite_attempt(&work->suite, work->device, &attempt, err);
    rt_arena_destroy(&arena);
    return ok;
}

static void prepare(struct work *work) {
    const struct rt_worker_setup *setup = work->setup;
    struct rt_suite *suite = &work->suite;
    rt_set_variable("ADB_SERVER_SOCKET", setup->device->socket);
    work->results.most_steps = setup->fleet->most_steps;
    suite->phone.serial = setup->device->serial;
    suite->begin = NULL;
    suite->end = end_flow;
    suite->context = work;
    RT_PUSH(&work->arena, suite->options.sinks, &work->results.sink);
    if (setup->fleet->wants_steps)
        RT_PUSH(&work->arena, suite->options.sinks, &work->step_sink);
}

static void tell_trouble(const struct rt_error *err) {
    tell(json_pack("{s{si so so}}", "trouble", "code", err->code, "message",
                   rt_json_text(err->message), "hint", rt_json_text(err->hint)));
}

static void serve(const struct rt_worker_setup *setup) {
    struct work work = {{tell_step}, setup, {0}, *setup->fleet->suite, rt_results_new()};
    const struct rt_matrix *matrix = setup->fleet->matrix;
    struct rt_error err;
    prepare(&work);
    work.device = rt_phone_open(&work.suite.phone, &err);
    if (!work.device) {
        tell_trouble(&err);
        return;
    }
    if (matrix && matrix->is_visual)
        work.stage = rt_stage_open(matrix, setup->device->in_matrix, work.device);
    tell(json_pack("{sb}", "ready", true));
    bool ok = true;
    for (struct order order; ok && await_order(&work, &order);)
        ok = carry_out(&work, order, &err);
    if (!ok)
        tell_trouble(&err);
    if (!rt_stage_close(work.stage, &err))
        tell_trouble(&err);
    work.device->ops->close(work.device);
}

static void close_ends(const struct rt_worker *worker) {
    close(worker->link);
    close(worker->log);
}

bool rt_worker_start(struct rt_worker *worker, const struct rt_worker_setup *setup,
                     const struct rt_worker *siblings, size_t sibling_count, struct rt_error *err) {
    int link[2] = {-1, -1}, log[2] = {-1, -1};
    fflush(NULL);
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, link) == 0 && pipe(log) == 0 ? fork() : -1;
    struct rt_worker made = {pid, link[0], log[0]};
    if (pid < 0)
        rt_fail_system(err, errno, RT_INTERNAL, "cannot start a worker for %s",
                       setup->device->name);
    if (pid <= 0)
        close_ends(&made);
    if (pid == 0) {
        for (size_t i = 0; i < sibling_count; i++)
            if (siblings[i].pid)
                close_ends(&siblings[i]);
        fcntl(link[1], F_SETFD, FD_CLOEXEC);
        follow_parent(link[1], log[1]);
        serve(setup);
        _exit(0);
    }
    close(link[1]);
    close(log[1]);
    if (pid < 0)
        return false;
    fcntl(made.link, F_SETFL, O_NONBLOCK);
    fcntl(made.log, F_SETFL, O_NONBLOCK);
    *worker = made;
    return true;
}

void rt_worker_send(const struct rt_worker *worker, size_t flow, size_t cell) {
    ssize_t written = write(worker->link, &(struct order){flow, cell}, sizeof(struct order));
    (void)written; /* it has died, and the link's end will say so */
}

void rt_worker_read_log(const struct rt_worker *worker, struct rt_buf *out) {
    while (rt_pipe_read(worker->log, out) > 0)
        continue;
}

void rt_worker_hang_up(const struct rt_worker *worker) {
    shutdown(worker->link, SHUT_WR);
}

bool rt_worker_reap(struct rt_worker *worker, struct rt_error *how) {
    int status = 0;
    kill(worker->pid, SIGKILL); /* changes nothing for one that is exiting */
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        rt_fail(how, RT_INTERNAL, "died of signal %d", WTERMSIG(status));
    else
        rt_fail(how, RT_INTERNAL, "ended with status %d", WEXITSTATUS(status));
    close_ends(worker);
    rt_buf_free(&worker->inbox.bytes);
    *worker = (struct rt_worker){0};
    return status == 0;
}
