/* Sends a request until it has a reply, or there is no sense in trying again. */
#include "agent/model/chat.h"

#include <ctype.h>

#include "agent/model/lacks.h"
#include "agent/model/provider.h"
#include "agent/model/retry.h"
#include "agent/model/stream.h"
#include "base/cancel.h"
#include "base/random.h"
#include "base/text.h"

enum {
    DEFAULT_RETRIES = 2,
    DEFAULT_TIMEOUT_S = 300,
    BYTES_A_TOKEN = 4,
    TOKENS_A_PICTURE = 1500,
};

struct client {
    struct rt_chat chat; /* first, so that the chat is the client */
    struct rt_chat_options options;
    struct rt_endpoint endpoint;
    struct rt_random random;
    int most_retries, timeout_s;
    unsigned lacks;
};

/* One request and what came of it. */
struct attempt {
    struct rt_wire_call call;
    struct rt_chat_reading reading;
    struct rt_chat_stream stream;
    struct rt_http_response response; /* with the status of an error inside the reply, if any */
    struct rt_arena arena;
    bool has_begun; /* more than white space has come */
};

/* Compatible servers ignore `stream` either way and mislabel what they send, so where events are
 * possible the first byte decides: JSON opens with a brace, and an event with a field's name. */
static enum rt_framing framing_of(const struct attempt *attempt, const char *type, char first) {
    enum rt_framing usual = attempt->stream.wire->framing;
    bool is_framed = attempt->call.stream && !rt_starts_with(type, "application/json");
    if (usual == RT_FRAMING_EVENTS)
        is_framed = first != '{' && ((first && strchr("deir:", first)) ||
                                     rt_starts_with(type, "text/event-stream"));
    return is_framed ? usual : RT_FRAMING_NONE;
}

static bool take_body(void *context, const struct rt_http_response *response, const char *bytes,
                      size_t size) {
    struct attempt *attempt = context;
    const char *type = rt_http_header(response, "content-type");
    for (size_t i = 0; i < size && !attempt->has_begun; i++) {
        attempt->has_begun = !isspace((unsigned char)bytes[i]);
        if (attempt->has_begun)
            attempt->stream.framing = framing_of(attempt, type ? type : "", bytes[i]);
    }
    return !attempt->has_begun || rt_chat_stream_feed(&attempt->stream, bytes, size);
}

static bool prepare(struct client *client, struct attempt *attempt, struct rt_http_request *request,
                    struct rt_error *err) {
    struct rt_endpoint *endpoint = &client->endpoint;
    const struct rt_wire *wire = endpoint->provider->wire;
    struct rt_arena *arena = &attempt->arena;
    json_t *body = wire->body(&attempt->call);
    struct rt_buf text = {0};
    rt_put_json_line(&text, body);
    json_decref(body);
    const char *path = wire->path ? wire->path : wire->path_of(arena, &attempt->call);
    *request =
        (struct rt_http_request){.method = "POST",
                                 .url = rt_arena_printf(arena, "%s%s", endpoint->base_url, path),
                                 .body = rt_buf_finish(&text, arena),
                                 .timeout = (rt_ms)client->timeout_s * 1000,
                                 .no_redirects = true,
                                 .no_proxy = endpoint->url.is_loopback,
                                 .keep_connection = true,
                                 .on_body = take_body,
                                 .context = attempt};
    for (size_t i = 0; i < endpoint->headers.count; i++)
        RT_PUSH(arena, request->headers, endpoint->headers.items[i]);
    RT_PUSH(arena, request->headers, (struct rt_pair){"Content-Type", "application/json"});
    const char *accept = attempt->call.stream ? wire->stream_accept : NULL;
    if (wire->framing != RT_FRAMING_AWS)
        RT_PUSH(arena, request->headers,
                (struct rt_pair){"Accept", accept ? accept : "application/json"});
    if (!endpoint->aws || rt_aws_authorize(endpoint->aws, "bedrock", arena, request, err))
        return true;
    /* A source of credentials is first read here. One that is set up wrongly gives none. */
    if (err && err->code == RT_USAGE)
        err->code = RT_UNAVAILABLE;
    return false;
}

static void read_error(struct attempt *attempt) {
    const struct rt_http_response *response = &attempt->response;
    json_t *body = json_loads(response->body, 0, NULL);
    if (body)
        rt_chat_reading_take_error(&attempt->reading, response->status, NULL, body);
    else
        rt_chat_reading_fail(&attempt->reading, response->status, response->body);
    json_decref(body);
}

/* False only if no other attempt can follow. */
static bool exchange(struct client *client, struct attempt *attempt, struct rt_error *err) {
    struct rt_http_request request;
    struct rt_chat_reading *reading = &attempt->reading;
    if (!prepare(client, attempt, &request, err))
        return false;
    struct rt_http *http = client->options.http;
    struct rt_error fault = {0};
    bool answered = http->send(http, &request, &attempt->arena, &attempt->response, &fault);
    rt_chat_stream_finish(&attempt->stream);
    if (!answered && fault.code != RT_SCRIPT) {
        if (err)
            *err = fault;
        return false;
    }
    if (!answered) {
        attempt->response = (struct rt_http_response){0};
        if (!reading->status)
            rt_buf_puts(&reading->problem, fault.message);
    } else if (attempt->response.status / 100 != 2) {
        read_error(attempt);
    } else if (!reading->stopped && !reading->status) {
        if (attempt->stream.framing == RT_FRAMING_NONE)
            rt_chat_reading_fail(reading, attempt->response.status, "that is not a model's reply");
        else
            rt_chat_reading_fail(reading, 502, "the stream ended early");
    }
    if (reading->status)
        attempt->response.status = reading->status;
    return true;
}

static int64_t estimated_input(const struct rt_chat_request *request) {
    size_t bytes = request->system ? strlen(request->system) : 0, pictures = 0;
    for (size_t i = 0; i < request->turn_count; i++) {
        bytes += strlen(request->turns[i].text);
        pictures += request->turns[i].png_count;
    }
    return (int64_t)(bytes / BYTES_A_TOKEN + 1 + pictures * TOKENS_A_PICTURE);
}

static void fill_reply(struct client *client, const struct attempt *attempt, struct rt_arena *arena,
                       struct rt_chat_reply *reply) {
    const struct rt_chat_reading *reading = &attempt->reading;
    const struct rt_mask *mask = &client->endpoint.keys.for_replies;
    bool is_whole = reading->stopped && !reading->status;
    *reply = (struct rt_chat_reply){
        .text = rt_mask_apply(mask, arena, rt_arena_strdup(arena, rt_buf_text(&reading->text))),
        .thinking =
            rt_mask_apply(mask, arena, rt_arena_strdup(arena, rt_buf_text(&reading->thinking))),
        .stop = is_whole ? reading->stop : RT_CHAT_CUT_OFF,
        .input_tokens = reading->input_tokens,
        .output_tokens = reading->output_tokens,
        .tokens_estimated = !is_whole || !(reading->input_tokens || reading->output_tokens),
        .structured = attempt->call.request.schema != NULL};
    if (reply->tokens_estimated) {
        reply->input_tokens =
            reading->input_tokens ? reading->input_tokens : estimated_input(&attempt->call.request);
        reply->output_tokens =
            (int64_t)((reading->text.size + reading->thinking.size) / BYTES_A_TOKEN + 1);
    }
    for (size_t i = 0; i < reading->request->turn_count; i++)
        if (reading->request->turns[i].png_count != attempt->call.request.turns[i].png_count)
            reply->pictures_dropped = true;
}

static const char *describe(struct client *client, struct attempt *attempt) {
    struct rt_arena *arena = &attempt->arena;
    const char *name = client->chat.provider;
    const char *said =
        rt_keys_quote(&client->endpoint.keys, arena, rt_buf_text(&attempt->reading.problem));
    if (!attempt->response.status)
        return rt_arena_printf(arena, "no answer from %s: %s", name, said);
    return rt_arena_printf(arena, "%s answered %d%s%s", name, attempt->response.status,
                           *said ? ": " : "", said);
}

static bool give_up(struct client *client, struct attempt *attempt, struct rt_error *err) {
    const struct rt_endpoint *endpoint = &client->endpoint;
    const char *url_variable = endpoint->provider->url_variable;
    int status = attempt->response.status;
    rt_fail(err, RT_UNAVAILABLE, "%s", describe(client, attempt));
    if (!status)
        return rt_hint(err,
                       "check the network and %s; LLM_TIMEOUT gives a slow model more than %d s",
                       url_variable, client->timeout_s);
    if (status / 100 == 3)
        return rt_hint(err, "a key follows no redirect; set %s to the final address", url_variable);
    if (status == 401 || status == 403)
        return rt_hint(err, "check %s, and the access to %s",
                       endpoint->aws ? "the AWS credentials" : endpoint->key_variable,
                       endpoint->model);
    if (rt_retry_is_due(&attempt->response))
        return rt_hint(err, "try later, or raise LLM_MAX_RETRIES from %d", client->most_retries);
    return rt_hint(err, "check %s (the model is %s) and %s", endpoint->model_variable,
                   endpoint->model, url_variable);
}

static void notify(struct attempt *attempt, const char *first, const char *second) {
    const struct rt_chat_request *request = attempt->reading.request;
    if (request->on_notice)
        request->on_notice(request->context,
                           rt_arena_printf(&attempt->arena, "%s%s", first, second));
}

/* What one call of `send` has met so far. */
struct progress {
    unsigned lacks;
    int retries;
};

static bool wait_to_retry(struct client *client, struct attempt *attempt, struct progress *progress,
                          struct rt_error *err) {
    if (!rt_retry_is_due(&attempt->response) || progress->retries >= client->most_retries)
        return give_up(client, attempt, err);
    rt_ms wait =
        rt_retry_wait(&attempt->response, progress->retries++, rt_wall_time(), &client->random);
    if (wait > RT_LONGEST_RETRY_WAIT) {
        give_up(client, attempt, err);
        return rt_hint(err, "it asks for a wait of %lld s, and the limit is %lld s; try then",
                       (long long)(wait / 1000), (long long)(RT_LONGEST_RETRY_WAIT / 1000));
    }
    notify(attempt, describe(client, attempt),
           rt_arena_printf(&attempt->arena, "; trying again in %.1f s", (double)wait / 1000));
    client->options.clock->sleep(client->options.clock, wait);
    return !rt_cancelled() || rt_fail(err, RT_INTERRUPTED, "interrupted");
}

static bool has_pieces(const struct attempt *attempt) {
    return attempt->reading.text.size || attempt->reading.thinking.size;
}

/* After a failed attempt: whether another should follow. */
static bool recover(struct client *client, struct attempt *attempt, struct progress *progress,
                    struct rt_error *err) {
    if (has_pieces(attempt))
        return give_up(client, attempt, err);
    const struct rt_shortfall *shortfall = rt_shortfall_of(&attempt->call, attempt->response.status,
                                                           rt_buf_text(&attempt->reading.problem));
    if (!shortfall)
        return wait_to_retry(client, attempt, progress, err);
    if (shortfall->lack == RT_LACKS_PICTURES && !attempt->call.request.pictures_optional) {
        give_up(client, attempt, err);
        return rt_hint(err, "%s takes no such picture; set VISION_MODEL to a model that does",
                       client->chat.model);
    }
    progress->lacks |= shortfall->lack;
    notify(attempt, rt_arena_printf(&attempt->arena, "%s ", client->chat.model), shortfall->notice);
    return true;
}

/* Whether the attempt gives a reply. One that broke off does, since its pieces have been shown. */
static bool has_reply(struct client *client, struct attempt *attempt) {
    const struct rt_chat_reading *reading = &attempt->reading;
    if (reading->stopped && !reading->status)
        return true;
    if (!has_pieces(attempt) || !rt_retry_is_due(&attempt->response))
        return false;
    notify(attempt, "the reply broke off: ", describe(client, attempt));
    return true;
}

static bool send_chat(struct rt_chat *chat, const struct rt_chat_request *request,
                      struct rt_arena *arena, struct rt_chat_reply *reply, struct rt_error *err) {
    struct client *client = (struct client *)chat;
    struct progress progress = {.lacks = client->lacks};
    bool replied = false, again = true;
    while (again) {
        struct attempt attempt = {.reading.request = request};
        attempt.call = rt_call_without(&attempt.arena, request, chat->model, progress.lacks);
        attempt.stream = (struct rt_chat_stream){.wire = client->endpoint.provider->wire,
                                                 .reading = &attempt.reading};
        bool sent = exchange(client, &attempt, err);
        replied = sent && has_reply(client, &attempt);
        if (replied) {
            fill_reply(client, &attempt, arena, reply);
            client->lacks = progress.lacks; /* doing without did help */
        }
        again = sent && !replied && recover(client, &attempt, &progress, err);
        rt_chat_reading_free(&attempt.reading);
        rt_arena_destroy(&attempt.arena);
    }
    return replied;
}

struct rt_chat *rt_chat_open(const struct rt_settings *settings,
                             const struct rt_chat_options *options, struct rt_error *err) {
    struct client *client = rt_alloc(sizeof *client);
    *client = (struct client){.options = options ? *options : (struct rt_chat_options){0},
                              .random = {(uint64_t)rt_now_us()},
                              .most_retries = DEFAULT_RETRIES,
                              .timeout_s = DEFAULT_TIMEOUT_S};
    if (!client->options.http)
        client->options.http = rt_system_http();
    if (!client->options.clock)
        client->options.clock = rt_system_clock();
    if (!rt_endpoint_choose(&client->endpoint, settings, &client->options, err) ||
        !rt_setting_int(settings, "LLM_MAX_RETRIES", 0, 20, &client->most_retries, err) ||
        !rt_setting_int(settings, "LLM_TIMEOUT", 1, 86400, &client->timeout_s, err)) {
        rt_chat_close(&client->chat);
        return NULL;
    }
    const struct rt_provider *provider = client->endpoint.provider;
    client->chat = (struct rt_chat){send_chat, provider->name, client->endpoint.model};
    client->lacks = provider->wire->lacks;
    return &client->chat;
}

void rt_chat_close(struct rt_chat *chat) {
    if (chat)
        rt_endpoint_free(&((struct client *)chat)->endpoint);
    free(chat);
}
