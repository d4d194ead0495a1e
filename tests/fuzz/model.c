/* What a model's provider may answer. The first part is a `.env` file, which chooses it. Each
 * further part is a reply: its status, its headers, an empty line and its body. */
#include <stdlib.h>
#include <zlib.h>

#include "agent/model/chat.h"
#include "agent/model/extract.h"
#include "agent/model/judge.h"
#include "tests/clock.h"
#include "tests/fuzz/fuzz.h"

enum {
    PIECE = 37
};

struct provider {
    struct rt_http http;
    struct fuzz_bytes replies;
};

static void put_big_endian(struct rt_buf *out, uLong value) {
    for (int shift = 24; shift >= 0; shift -= 8)
        rt_buf_putc(out, (char)(value >> shift));
}

/* AWS frames have checksums, so they are made here, each of two parts of the body. */
static struct fuzz_bytes in_frames(struct rt_arena *arena, struct fuzz_bytes body) {
    struct rt_buf out = {0};
    while (body.size) {
        struct fuzz_bytes headers = fuzz_take_part(arena, &body);
        struct fuzz_bytes payload = fuzz_take_part(arena, &body);
        size_t start = out.size;
        put_big_endian(&out, 16 + headers.size + payload.size);
        put_big_endian(&out, headers.size);
        put_big_endian(&out, crc32_z(0, (const Bytef *)out.data + start, 8));
        rt_buf_add(&out, headers.data, headers.size);
        rt_buf_add(&out, payload.data, payload.size);
        put_big_endian(&out, crc32_z(0, (const Bytef *)out.data + start, out.size - start));
    }
    size_t size = out.size;
    return (struct fuzz_bytes){rt_buf_finish(&out, arena), size};
}

static const char *take_line(struct rt_arena *arena, struct fuzz_bytes *rest) {
    const char *end = rest->size ? memchr(rest->data, '\n', rest->size) : NULL;
    size_t size = end ? (size_t)(end - rest->data) : rest->size, used = size + (end != NULL);
    const char *line = fuzz_text(arena, (struct fuzz_bytes){rest->data, size});
    *rest = (struct fuzz_bytes){rest->data + used, rest->size - used};
    return line;
}

static bool answer(struct rt_http *http, const struct rt_http_request *request,
                   struct rt_arena *arena, struct rt_http_response *response,
                   struct rt_error *err) {
    struct fuzz_bytes *replies = &((struct provider *)http)->replies;
    if (!replies->size)
        return rt_fail(err, RT_INTERRUPTED, "there is no further reply");
    struct fuzz_bytes body = fuzz_take_part(arena, replies);
    long status = strtol(take_line(arena, &body), NULL, 10);
    *response = (struct rt_http_response){.status = (int)RT_CLAMP(status, 100, 999), .body = ""};
    for (const char *name; *(name = take_line(arena, &body));)
        RT_PUSH(arena, response->headers, (struct rt_pair){name, take_line(arena, &body)});
    if (rt_http_header(response, "frames"))
        body = in_frames(arena, *replies);
    if (!request->on_body || response->status / 100 != 2) {
        response->body = fuzz_text(arena, body);
        return true;
    }
    for (size_t at = 0; at < body.size; at += PIECE)
        if (!request->on_body(request->context, response, body.data + at,
                              RT_MIN(body.size - at, PIECE)))
            break;
    return true;
}

static void hear(void *context, enum rt_chat_channel channel, const char *piece) {
    (void)context, (void)channel;
    FUZZ_REQUIRE(rt_utf8_valid(piece, strlen(piece)) == strlen(piece));
}

static bool converse(struct rt_arena *arena, struct rt_chat *chat, bool streams) {
    struct rt_chat_request request = {.turns = &(struct rt_chat_turn){RT_CHAT_USER, "Hello"},
                                      .turn_count = 1,
                                      .on_piece = streams ? hear : NULL};
    struct rt_chat_reply reply;
    struct rt_error err;
    if (!chat->send(chat, &request, arena, &reply, &err)) {
        FUZZ_REQUIRE(err.code == RT_UNAVAILABLE || err.code == RT_INTERRUPTED);
        return false;
    }
    json_t *object;
    bool found = rt_extract_object(reply.text, &object, &err) == RT_EXTRACTED;
    FUZZ_REQUIRE(found == json_is_object(object));
    json_decref(object);
    rt_judge(chat, RT_QUESTION_TEXT, "What?", &(struct rt_buf){"PNG", 3}, arena,
             &(struct rt_reply){0}, &err);
    return found;
}

bool fuzz_model(struct rt_arena *arena, struct fuzz_bytes input) {
    const char *variables = fuzz_text(arena, fuzz_take_part(arena, &input));
    struct provider provider = {{answer}, input};
    struct test_clock clock = test_clock_at(0);
    struct rt_chat_options options = {.http = &provider.http, .clock = &clock.clock};
    struct rt_settings settings = {0};
    struct rt_error err;
    struct rt_chat *chat = rt_settings_parse(&settings, ".env", variables, &err)
                               ? rt_chat_open(&settings, &options, &err)
                               : NULL;
    bool accepted = chat && converse(arena, chat, !rt_setting(&settings, "WHOLE"));
    rt_chat_close(chat);
    rt_settings_free(&settings);
    return accepted;
}
