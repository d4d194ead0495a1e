#include "agent/mcp/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/mcp/call.h"
#include "base/cancel.h"
#include "base/json.h"
#include "base/pipe.h"

struct work {
    struct rt_mcp_call call;
    int pipe;
    json_t *token; /* NULL if the client wants no progress */
    int done;
};

static void progress(struct rt_mcp_call *call, const char *message) {
    struct work *work = (struct work *)call;
    if (!work->token)
        return;
    json_t *note = json_pack("{ss ss s{sO si so}}", "jsonrpc", "2.0", "method",
                             "notifications/progress", "params", "progressToken", work->token,
                             "progress", work->done++, "message", rt_json_text(message));
    if (!rt_pipe_send(work->pipe, note))
        rt_cancel();
    json_decref(note);
}

/* Neither this process nor a program that it starts may touch the client's messages. */
static void leave_stdio(void) {
    int nothing = open("/dev/null", O_RDONLY);
    if (nothing > STDERR_FILENO) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

bool rt_mcp_worker_start(json_t *params, enum rt_mcp_revision revision, const char *device,
                         struct rt_mcp_worker *worker, struct rt_error *err) {
    int ends[2];
    if (pipe(ends) != 0)
        return rt_fail(err, RT_INTERNAL, "cannot make a pipe: %s", strerror(errno));
    pid_t pid = fork();
    if (pid == 0) {
        rt_cancel_on_signals();
        close(ends[0]);
        fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        leave_stdio();
        json_t *token = json_object_get(json_object_get(params, "_meta"), "progressToken");
        struct work work = {{.revision = revision, .device = device, .progress = progress},
                            ends[1],
                            json_is_string(token) || json_is_integer(token) ? token : NULL};
        _exit(!rt_pipe_send(work.pipe, rt_mcp_perform(&work.call, params)));
    }
    if (pid < 0) {
        rt_fail(err, RT_INTERNAL, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
    } else {
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        *worker = (struct rt_mcp_worker){pid, ends[0]};
    }
    close(ends[1]);
    return pid > 0;
}
