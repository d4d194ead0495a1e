/* Calls run one at a time, in the order of their arrival, since each acts on the screen that the
 * last one left. All else is answered at once. */
#include "agent/mcp/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/mcp/call.h"
#include "agent/mcp/worker.h"
#include "base/pipe.h"

enum {
    LARGEST_MESSAGE = 1 << 20,
    MOST_CALLS = 256,
    GRACE_MS = 10000, /* for a cancelled call to tidy up */
};

/* The replies to one line, which are sent together. */
struct answers {
    json_t *replies;
    bool is_batch;
    int awaited;
};

struct pending {
    json_t *request;
    enum rt_mcp_revision revision;
    struct answers *answers;
};

struct server {
    int input, output; /* -1 once closed */
    const char *device;
    struct rt_mcp_peer peer;
    struct rt_buf line;
    bool skipping; /* the rest of a line that is too long */

    struct pending calls[MOST_CALLS]; /* if there is a worker, it has the first */
    int call_count;
    struct rt_mcp_worker worker;
    struct rt_inbox from_worker;
    json_t *result;
    rt_ms kill_at; /* 0 unless the worker's call is cancelled */
};

static volatile sig_atomic_t worker_pid;

static void on_signal(int number) {
    (void)number;
    if (worker_pid)
        kill(worker_pid, SIGTERM);
    _exit(130);
}

static void send_new(struct server *s, json_t *message) {
    if (s->output >= 0 && !rt_pipe_send(s->output, message))
        s->output = -1;
    json_decref(message);
}

/* Counts one awaited reply as given. It is NULL if there is none to send. */
static void settle(struct server *s, struct answers *answers, json_t *reply) {
    if (reply)
        json_array_append_new(answers->replies, reply);
    if (--answers->awaited > 0)
        return;
    json_t *first = json_array_get(answers->replies, 0);
    if (first)
        send_new(s, json_incref(answers->is_batch ? answers->replies : first));
    json_decref(answers->replies);
    free(answers);
}

static json_t *id_of(const struct pending *call) {
    return json_object_get(call->request, "id");
}

/* `result` is NULL for a cancelled call, which gets no reply. */
static void end_call(struct server *s, int index, json_t *result) {
    struct pending call = s->calls[index];
    s->call_count--;
    memmove(s->calls + index, s->calls + index + 1, (size_t)(s->call_count - index) * sizeof call);
    settle(s, call.answers, result ? rt_mcp_reply(call.revision, id_of(&call), result) : NULL);
    json_decref(call.request);
}

static void cancel_call(struct server *s, int index) {
    if (index > 0 || !s->worker.pid) {
        end_call(s, index, NULL);
    } else if (!s->kill_at) {
        kill(s->worker.pid, SIGTERM);
        s->kill_at = rt_now() + GRACE_MS;
    }
}

static void take_message(struct server *s, json_t *message, struct answers *answers) {
    struct rt_mcp_meaning meaning = rt_mcp_interpret(&s->peer, message);
    for (int i = s->call_count - 1; meaning.cancelled && i >= 0; i--)
        if (json_equal(id_of(&s->calls[i]), meaning.cancelled))
            cancel_call(s, i);
    answers->awaited++;
    if (!meaning.call)
        settle(s, answers, meaning.reply);
    else if (s->call_count < MOST_CALLS)
        s->calls[s->call_count++] =
            (struct pending){json_incref(message), meaning.revision, answers};
    else
        settle(s, answers,
               rt_mcp_refusal(&s->peer, json_object_get(message, "id"), RT_RPC_INTERNAL,
                              "%d calls are waiting; wait for their results", MOST_CALLS));
}

static void take_line(struct server *s, const char *line, size_t size) {
    size_t mark = rt_starts_with(line, "\xef\xbb\xbf") ? 3 : 0;
    if (mark + strspn(line + mark, " \t\r") == size)
        return;
    json_error_t fault;
    json_t *value = json_loadb(line + mark, size - mark, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!value) {
        /* Jansson's own words quote the text, which may be a password. */
        send_new(s, rt_mcp_refusal(&s->peer, NULL, RT_RPC_PARSE,
                                   "not JSON at byte %d; send one UTF-8 message a line",
                                   fault.position));
        return;
    }
    struct answers *answers = rt_alloc(sizeof *answers);
    bool is_batch = json_array_size(value) > 0 && s->peer.agreed == RT_MCP_2025_03;
    *answers = (struct answers){json_array(), is_batch, 1};
    for (size_t i = 0; i < (is_batch ? json_array_size(value) : 1); i++)
        take_message(s, is_batch ? json_array_get(value, i) : value, answers);
    settle(s, answers, NULL);
    json_decref(value);
}

static void hear_client(struct server *s) {
    if (rt_pipe_read(s->input, &s->line) < 0) {
        s->input = -1;
        rt_buf_putc(&s->line, '\n');
    }
    while (s->line.size) {
        char *end = memchr(s->line.data, '\n', s->line.size);
        size_t size = end ? (size_t)(end - s->line.data) : s->line.size;
        if (size > LARGEST_MESSAGE && !s->skipping) {
            send_new(s, rt_mcp_refusal(&s->peer, NULL, RT_RPC_REQUEST,
                                       "the message is over %d bytes", LARGEST_MESSAGE));
            s->skipping = true;
        }
        if (!end && !s->skipping)
            return;
        if (!s->skipping)
            take_line(s, s->line.data, size);
        s->skipping &= !end;
        rt_buf_drop(&s->line, size + (end != NULL));
    }
}

static void end_worker(struct server *s) {
    close(s->worker.pipe);
    worker_pid = 0;
    int status = 0;
    while (waitpid(s->worker.pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!s->result && !s->kill_at) {
        struct rt_error err;
        if (WIFSIGNALED(status))
            rt_fail(&err, RT_INTERNAL, "the call was killed by signal %d", WTERMSIG(status));
        else /* by rt_out_of_memory or the handler of crashes, which tell only stderr */
            rt_fail(&err, RT_INTERNAL, "the call ran out of memory, or crashed");
        rt_hint(&err, "it may have acted: look with `ui` before you repeat it");
        s->result = rt_mcp_failure(s->calls[0].revision, &err);
    }
    end_call(s, 0, s->kill_at ? NULL : json_incref(s->result));
    json_decref(s->result);
    rt_buf_free(&s->from_worker.bytes);
    s->from_worker = (struct rt_inbox){0};
    s->worker = (struct rt_mcp_worker){0};
    s->result = NULL;
    s->kill_at = 0;
}

static void hear_worker(struct server *s) {
    for (json_t *message;
         !s->result && (message = rt_pipe_receive(s->worker.pipe, &s->from_worker));) {
        if (!json_object_get(message, "method"))
            s->result = message;
        else if (!s->kill_at)
            send_new(s, message);
        else
            json_decref(message);
    }
    if (s->result || s->from_worker.ended)
        end_worker(s);
}

static void start_next(struct server *s) {
    while (s->call_count && !s->worker.pid) {
        const struct pending *call = &s->calls[0];
        struct rt_error err;
        if (!rt_mcp_worker_start(json_object_get(call->request, "params"), call->revision,
                                 s->device, &s->worker, &err))
            end_call(s, 0, rt_mcp_failure(call->revision, &err));
    }
    worker_pid = s->worker.pid;
}

static bool await_news(struct server *s, struct rt_error *err) {
    struct pollfd fds[] = {{.fd = s->input, .events = POLLIN},
                           {.fd = s->worker.pid ? s->worker.pipe : -1, .events = POLLIN},
                           {.fd = s->output}};
    int patience = s->kill_at ? (int)RT_MAX(s->kill_at - rt_now(), 1) : -1;
    if (poll(fds, RT_COUNT(fds), patience) < 0 && errno != EINTR)
        return rt_fail(err, RT_INTERNAL, "cannot wait for the client: %s", strerror(errno));
    if (s->kill_at && rt_now() >= s->kill_at)
        kill(s->worker.pid, SIGKILL);
    if (fds[0].revents)
        hear_client(s);
    if (fds[1].revents)
        hear_worker(s);
    if (fds[2].revents & (POLLERR | POLLHUP))
        s->output = -1;
    if (s->output < 0) {
        s->input = -1;
        for (int i = s->call_count - 1; i >= 0; i--)
            cancel_call(s, i);
    }
    return true;
}

bool rt_mcp_serve(int input, int output, const char *device, struct rt_error *err) {
    struct server s = {.input = input, .output = output, .device = device};
    signal(SIGPIPE, SIG_IGN);
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    bool ok = true;
    while (ok && (s.input >= 0 || s.call_count)) {
        start_next(&s);
        ok = (s.input < 0 && !s.worker.pid) || await_news(&s, err);
    }
    rt_buf_free(&s.line);
    return ok;
}
