#include "base/http.h"

#define CURL_DISABLE_TYPECHECK
#include <arpa/inet.h>
#include <curl/curl.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/dynamic.h"
#include "base/text.h"

enum {
    LARGEST_REPLY = 32 << 20,
    CONNECT_MS = 10000,
    MOST_REDIRECTS = 20
};

#define CURL_CALLS(X) \
    X(easy_init) \
    X(easy_setopt) \
    X(easy_perform) \
    X(easy_getinfo) \
    X(easy_strerror) \
    X(easy_reset) \
    X(easy_cleanup) \
    X(slist_append) \
    X(slist_free_all) \
    X(mime_init) \
    X(mime_addpart) \
    X(mime_name) \
    X(mime_data) \
    X(mime_filedata) \
    X(mime_type) \
    X(mime_free)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): this is a declaration */
#define X(name) static __typeof__(curl_##name) *name;
CURL_CALLS(X)
#undef X

static const struct rt_symbol symbols[] = {
#define X(name) {"curl_" #name, (void *)&(name)},
    CURL_CALLS(X)
#undef X
};

static struct rt_dynamic library = {
    .name = "libcurl",
    .debian_package = "libcurl4",
    .files = (const char *const[]){"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib", NULL},
    .symbols = symbols,
    .symbol_count = RT_COUNT(symbols),
};

struct transfer {
    CURL *curl;
    struct curl_slist *headers;
    curl_mime *form;
    struct rt_arena *arena;
    const struct rt_http_request *request;
    struct rt_http_response *response;
    struct rt_buf body;
    bool had_enough; /* `on_body` ended it */
};

static void note_status(struct transfer *t) {
    long status = 0;
    easy_getinfo(t->curl, CURLINFO_RESPONSE_CODE, &status);
    t->response->status = (int)status;
}

static char *in_lower_case(char *text) {
    for (char *at = text; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return text;
}

static size_t take_body(const char *bytes, size_t size, size_t count, void *context) {
    struct transfer *t = context;
    note_status(t);
    if (t->request->on_body && t->response->status / 100 == 2) {
        t->had_enough = !t->request->on_body(t->request->context, t->response, bytes, size * count);
        return t->had_enough ? 0 : size * count;
    }
    if (t->body.size + size * count > LARGEST_REPLY)
        return 0;
    rt_buf_add(&t->body, bytes, size * count);
    return size * count;
}

static size_t take_header(const char *bytes, size_t size, size_t count, void *context) {
    struct transfer *t = context;
    char *line = rt_utf8_repair(t->arena, bytes, size * count), *colon = strchr(line, ':');
    if (rt_starts_with(line, "HTTP/")) { /* after a redirect only the last reply counts */
        t->response->headers.count = 0;
    } else if (colon) {
        *colon = '\0';
        in_lower_case(line); /* as OkHttp gives them to Maestro's scripts */
        RT_PUSH(t->arena, t->response->headers,
                (struct rt_pair){line, rt_trimmed(t->arena, colon + 1)});
    }
    return size * count;
}

static int watch(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
    (void)context, (void)a, (void)b, (void)c, (void)d;
    return rt_cancelled();
}

static bool add_headers(struct transfer *t, const struct rt_http_request *request,
                        struct rt_error *err) {
    for (size_t i = 0; i < request->headers.count; i++) {
        const struct rt_pair *header = &request->headers.items[i];
        if (strpbrk(header->name, ":; \r\n") || strpbrk(header->value, "\r\n"))
            return rt_fail(err, RT_SCRIPT, "the HTTP header `%s` has a bad name or a line break",
                           header->name);
        /* "Name;" is how libcurl is given an empty header. */
        t->headers =
            slist_append(t->headers, rt_arena_printf(t->arena, "%s%s%s", header->name,
                                                     *header->value ? ": " : ";", header->value));
    }
    /* libcurl would call every body a form, and wait before a long one; Maestro does neither. */
    t->headers = slist_append(t->headers, "Expect:");
    if (!request->parts.count)
        t->headers = slist_append(t->headers, "Content-Type:");
    easy_setopt(t->curl, CURLOPT_HTTPHEADER, t->headers);
    return true;
}

static bool add_body(struct transfer *t, const struct rt_http_request *request,
                     struct rt_error *err) {
    bool is_post = rt_equal(request->method, "POST");
    if (request->parts.count) {
        t->form = mime_init(t->curl);
        for (size_t i = 0; i < request->parts.count; i++) {
            const struct rt_http_part *from = &request->parts.items[i];
            curl_mimepart *part = mime_addpart(t->form);
            mime_name(part, from->name);
            if (from->value)
                mime_data(part, from->value, CURL_ZERO_TERMINATED);
            else if (mime_filedata(part, from->path) != CURLE_OK)
                return rt_fail(err, RT_SCRIPT, "cannot read %s to upload it", from->path);
            mime_type(part, from->media_type);
        }
        easy_setopt(t->curl, CURLOPT_MIMEPOST, t->form);
    } else if (request->body || is_post || rt_equal(request->method, "PUT")) {
        easy_setopt(t->curl, CURLOPT_POSTFIELDS, request->body ? request->body : "");
    }
    if (rt_equal(request->method, "HEAD"))
        easy_setopt(t->curl, CURLOPT_NOBODY, 1L);
    else if (!is_post) /* named here, POST would stay POST after a 303 */
        easy_setopt(t->curl, CURLOPT_CUSTOMREQUEST, request->method);
    return true;
}

static bool perform(struct transfer *t, const struct rt_http_request *request,
                    struct rt_error *err) {
    easy_setopt(t->curl, CURLOPT_URL, request->url);
    easy_setopt(t->curl, CURLOPT_USERAGENT, "retap/" RT_VERSION);
    easy_setopt(t->curl, CURLOPT_FOLLOWLOCATION, (long)!request->no_redirects); /* never to file: */
    if (request->no_proxy)
        easy_setopt(t->curl, CURLOPT_NOPROXY, "*");
    easy_setopt(t->curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    easy_setopt(t->curl, CURLOPT_ACCEPT_ENCODING, "");
    easy_setopt(t->curl, CURLOPT_NOSIGNAL, 1L);
    easy_setopt(t->curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    easy_setopt(t->curl, CURLOPT_TIMEOUT_MS, (long)request->timeout);
    easy_setopt(t->curl, CURLOPT_WRITEFUNCTION, take_body);
    easy_setopt(t->curl, CURLOPT_WRITEDATA, t);
    easy_setopt(t->curl, CURLOPT_HEADERFUNCTION, take_header);
    easy_setopt(t->curl, CURLOPT_HEADERDATA, t);
    easy_setopt(t->curl, CURLOPT_XFERINFOFUNCTION, watch);
    easy_setopt(t->curl, CURLOPT_NOPROGRESS, 0L);
    CURLcode code = easy_perform(t->curl);
    if (t->had_enough)
        code = CURLE_OK;
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return rt_fail(err, RT_INTERRUPTED, "interrupted");
    if (code == CURLE_WRITE_ERROR)
        return rt_fail(err, RT_SCRIPT, "the HTTP reply is larger than the limit of %d MB",
                       LARGEST_REPLY >> 20);
    if (code != CURLE_OK)
        return rt_fail(err, RT_SCRIPT, "%s %.*s failed: %s", request->method,
                       (int)strcspn(request->url, "?"), request->url, easy_strerror(code));
    note_status(t);
    t->response->body = rt_utf8_repair(t->arena, t->body.data, t->body.size);
    return true;
}

/* Its connections outlive a request. A forked worker must not talk on its parent's. */
static CURL *kept_handle(void) {
    static CURL *handle;
    static pid_t owner;
    if (!handle || owner != getpid())
        handle = easy_init();
    owner = getpid();
    return handle;
}

static bool send_request(struct rt_http *http, const struct rt_http_request *request,
                         struct rt_arena *arena, struct rt_http_response *response,
                         struct rt_error *err) {
    (void)http;
    if (!rt_starts_with(request->url, "http://") && !rt_starts_with(request->url, "https://"))
        return rt_fail(err, RT_SCRIPT, "a URL must start with http:// or https://");
    if (!*request->method || request->method[strspn(request->method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                                                     "abcdefghijklmnopqrstuvwxyz")])
        return rt_fail(err, RT_SCRIPT, "`%s` is not an HTTP method", request->method);
    if (!rt_dynamic_load(&library, err))
        return false;
    *response = (struct rt_http_response){0};
    struct transfer t = {.curl = request->keep_connection ? kept_handle() : easy_init(),
                         .arena = arena,
                         .request = request,
                         .response = response};
    if (!t.curl) {
        rt_fail(err, RT_INTERNAL, "libcurl did not start");
        return rt_hint(err, "memory may have run out, or its TLS library is set up wrongly");
    }
    bool ok =
        add_headers(&t, request, err) && add_body(&t, request, err) && perform(&t, request, err);
    (request->keep_connection ? easy_reset : easy_cleanup)(t.curl);
    slist_free_all(t.headers);
    mime_free(t.form);
    rt_buf_free(&t.body);
    return ok;
}

struct rt_http *rt_system_http(void) {
    static struct rt_http http = {send_request};
    return &http;
}

const char *rt_http_header(const struct rt_http_response *response, const char *name) {
    for (size_t i = 0; i < response->headers.count; i++)
        if (rt_equal(response->headers.items[i].name, name))
            return response->headers.items[i].value;
    return NULL;
}

static bool is_loopback(const char *host) {
    uint8_t address[4];
    return rt_equal(host, "localhost") || rt_equal(host, "[::1]") ||
           (inet_pton(AF_INET, host, address) == 1 && address[0] == 127);
}

bool rt_url_parse(struct rt_arena *arena, const char *text, struct rt_url *url) {
    *url = (struct rt_url){.is_secure = rt_starts_with(text, "https://")};
    const char *start = rt_after(text, url->is_secure ? "https://" : "http://");
    if (!start)
        return false;
    url->path = start + strcspn(start, "/?#");
    char *authority = rt_arena_copy(arena, start, (size_t)(url->path - start));
    char *sign = strrchr(authority, '@');
    if (sign) {
        *sign = '\0';
        url->user = authority;
        authority = sign + 1;
    }
    char *port = authority + (*authority == '[' ? strcspn(authority, "]") : 0);
    port += strcspn(port, ":");
    if (rt_equal(port, url->is_secure ? ":443" : ":80"))
        *port = '\0';
    url->authority = in_lower_case(authority);
    url->host = rt_arena_copy(arena, authority, (size_t)(port - authority));
    url->is_loopback = is_loopback(url->host);
    return *url->host && !strpbrk(text, " \t\r\n\\") &&
           (!*port || !port[1 + strspn(port + 1, "0123456789")]);
}
