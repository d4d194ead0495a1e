#include "device/adb/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/cancel.h"

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0 /* older macOS, where the process ignores SIGPIPE instead */
#endif

#define CHUNK ((size_t)64 << 10)

enum outcome {
    READY,
    EXPIRED,
    STOPPED
};

/* The one place where device/ blocks. `fd` may be -1, to wait for the deadline alone. */
static enum outcome await(int fd, short events, struct rt_watch *watch, rt_ms deadline,
                          struct rt_error *err) {
    for (;;) {
        if (rt_cancelled()) {
            rt_fail(err, RT_INTERRUPTED, "interrupted");
            return STOPPED;
        }
        struct pollfd fds[] = {
            {.fd = fd, .events = events},
            {.fd = watch ? watch->fd : -1, .events = POLLIN},
            {.fd = rt_cancel_fd(), .events = POLLIN},
        };
        rt_ms left = deadline - rt_now();
        if (poll(fds, RT_COUNT(fds), (int)RT_CLAMP(left, 0, 60000)) < 0 && errno != EINTR) {
            rt_fail(err, RT_INTERNAL, "cannot wait for the device: %s", strerror(errno));
            return STOPPED;
        }
        if (watch && fds[1].revents && !watch->serve(watch, err))
            return STOPPED;
        if (fds[0].revents)
            return READY;
        if (left <= 0)
            return EXPIRED;
    }
}

static bool await_stream(struct rt_stream *stream, short events, rt_ms deadline,
                         struct rt_error *err) {
    enum outcome outcome = await(stream->fd, events, stream->watch, deadline, err);
    if (outcome != EXPIRED)
        return outcome == READY;
    rt_fail(err, RT_TIMEOUT, "the device did not answer in time");
    return rt_hint(err, "see whether it has frozen; `adb reconnect` starts its connection afresh");
}

static bool would_block(void) {
    return errno == EAGAIN || errno == EINTR;
}

static bool lost(struct rt_error *err) {
    rt_fail(err, RT_DEVICE_LOST, "the connection to the device was lost");
    return rt_hint(err, "check the cable, and that nothing has restarted the adb server");
}

static bool connect_to(struct rt_stream *stream, const struct addrinfo *address, rt_ms deadline,
                       struct rt_error *err) {
    stream->fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (stream->fd < 0)
        return rt_fail_system(err, errno, RT_ADB_FAILED, "cannot open a socket");
    stream->open = true;
    int yes = 1;
    setsockopt(stream->fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    fcntl(stream->fd, F_SETFD, FD_CLOEXEC);
    fcntl(stream->fd, F_SETFL, O_NONBLOCK);

    int fault = connect(stream->fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (fault == EINPROGRESS || fault == EINTR) {
        if (!await_stream(stream, POLLOUT, deadline, err))
            return false;
        socklen_t size = sizeof fault;
        getsockopt(stream->fd, SOL_SOCKET, SO_ERROR, &fault, &size);
    }
    return fault == 0 || rt_fail(err, RT_ADB_FAILED, "%s", strerror(fault));
}

bool rt_stream_connect(struct rt_stream *stream, const char *host, const char *port,
                       struct rt_watch *watch, rt_ms deadline, struct rt_error *err) {
    *stream = (struct rt_stream){0};
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    int fault = getaddrinfo(host, port, &wanted, &addresses);
    if (fault == EAI_MEMORY)
        rt_out_of_memory();
    if (fault)
        return rt_fail(err, RT_ADB_FAILED, "%s", gai_strerror(fault));
    for (const struct addrinfo *at = addresses; at && !stream->open; at = at->ai_next) {
        stream->watch = watch;
        if (!connect_to(stream, at, deadline, err))
            rt_stream_close(stream);
    }
    freeaddrinfo(addresses);
    return stream->open;
}

bool rt_stream_write(struct rt_stream *stream, const void *bytes, size_t size, rt_ms deadline,
                     struct rt_error *err) {
    if (!stream->open)
        return lost(err);
    const char *at = bytes;
    while (size > 0) {
        ssize_t sent = send(stream->fd, at, size, MSG_NOSIGNAL);
        if (sent >= 0) {
            at += sent;
            size -= (size_t)sent;
        } else if (!would_block()) {
            return lost(err);
        } else if (!await_stream(stream, POLLOUT, deadline, err)) {
            return false;
        }
    }
    return true;
}

bool rt_stream_poll(struct rt_stream *stream) {
    if (!stream->open || stream->ended)
        return false;
    ssize_t got = recv(stream->fd, rt_buf_reserve(&stream->in, CHUNK), CHUNK, 0);
    stream->ended = got == 0 || (got < 0 && !would_block());
    rt_buf_resize(&stream->in, stream->in.size + (size_t)RT_MAX(got, 0));
    return got > 0;
}

bool rt_stream_need(struct rt_stream *stream, size_t size, rt_ms deadline, struct rt_error *err) {
    while (stream->in.size < size) {
        if (!stream->open || stream->ended)
            return lost(err);
        if (!await_stream(stream, POLLIN, deadline, err))
            return false;
        rt_stream_poll(stream);
    }
    return true;
}

void rt_stream_close(struct rt_stream *stream) {
    if (stream->open)
        close(stream->fd);
    rt_buf_free(&stream->in);
    *stream = (struct rt_stream){0};
}

bool rt_watch_sleep(struct rt_watch *watch, rt_ms until, struct rt_error *err) {
    return await(-1, 0, watch, until, err) == EXPIRED;
}
