/* From a provider's bytes to a JSON object. */
#include <zlib.h>

#include "agent/model/extract.h"
#include "agent/model/retry.h"
#include "agent/model/schema.h"
#include "agent/model/stream.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/support.h"

#define OBJECT "{\"say\": \"a } \\\" {\", \"at\": {\"x\": [1, 2]}}"

static enum rt_extraction extracted(const char *text) {
    json_t *object, *expected = json_loads(OBJECT, 0, NULL);
    enum rt_extraction result = rt_extract_object(text, &object, NULL);
    cr_assert(result == RT_EXTRACTED ? json_equal(object, expected) : !object, "%s", text);
    json_decref(object);
    json_decref(expected);
    return result;
}

Test(extract, it_finds_the_one_object) {
    static const struct {
        const char *text;
        enum rt_extraction result;
    } cases[] = {
        {"Sure, {name} it is:\n```json\n" OBJECT "\n```\nDone {}.", RT_EXTRACTED},
        {"<think>{\"no\": 1} or {\"no\"</think>" OBJECT, RT_EXTRACTED},
        {OBJECT " again: " OBJECT, RT_EXTRACTED},
        {"{\"say\": \"a } \\\" {\", \"at\": {\"x\": [1, 2,],\n},}", RT_EXTRACTED},
        {"I would tap it.", RT_EXTRACT_NONE},
        {"<think>" OBJECT, RT_EXTRACT_CUT_OFF},
        {OBJECT " no, rather {\"say\": ", RT_EXTRACT_CUT_OFF},
        {"{say: 1, inner: " OBJECT "}", RT_EXTRACT_MALFORMED},
        {"{1: " OBJECT "}", RT_EXTRACT_MALFORMED},
        {"{“say”: " OBJECT "}", RT_EXTRACT_MALFORMED},
        {"{\"x\": 1, \"x\": 2}", RT_EXTRACT_MALFORMED},
        {"{\"x\": [540 1200]}", RT_EXTRACT_MALFORMED},
        {"[" OBJECT ", {\"say\": 2}]", RT_EXTRACT_SEVERAL},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++)
        cr_expect_eq(extracted(cases[i].text), cases[i].result, "%s", cases[i].text);
}

Test(extract, no_beginning_of_an_object_is_an_object) {
    for (size_t size = 1; size < strlen(OBJECT); size++)
        cr_assert_eq(extracted(rt_arena_copy(test_arena(), OBJECT, size)), RT_EXTRACT_CUT_OFF);
}

static void put_big(struct rt_buf *out, size_t value) {
    for (int shift = 24; shift >= 0; shift -= 8)
        rt_buf_putc(out, (char)(value >> shift));
}

static void put_frame(struct rt_buf *out, const char *name, const char *payload) {
    size_t start = out->size, headers = 15 + strlen(name);
    put_big(out, 16 + headers + strlen(payload));
    put_big(out, headers);
    put_big(out, crc32(0, (const Bytef *)out->data + start, 8));
    rt_buf_printf(out, "\x0b:event-type\x07%c%c%s%s", 0, (int)strlen(name), name, payload);
    put_big(out, crc32(0, (const Bytef *)out->data + start, (uInt)(out->size - start)));
}

static const struct rt_wire *const wires[] = {&rt_openai_wire, &rt_anthropic_wire, &rt_ollama_wire,
                                              &rt_bedrock_wire};

/* A stream that says "é!", and ends with why it stopped. */
static struct rt_buf sample(const struct rt_wire *wire) {
    struct rt_buf out = {0};
    if (wire == &rt_openai_wire)
        rt_buf_puts(&out, "\xEF\xBB\xBF"
                          "data:{\"choices\":\r\ndata: [{\"delta\":{\"content\":\"é\"}}]}\r\n\r\n"
                          ": note\r\rdata: {\"error\":null,\"choices\":[{\"delta\":{\"content\":"
                          "\"!\"},\"finish_reason\":\"stop\"}]}");
    if (wire == &rt_anthropic_wire)
        rt_buf_puts(&out,
                    "event: a\ndata: {\"delta\":{\"text\":\"é!\"}}\n\nevent: ping\ndata: x\n\n"
                    "event: b\ndata: {\"delta\":{\"stop_reason\":\"end_turn\"}}");
    if (wire == &rt_ollama_wire)
        rt_buf_puts(&out, "{\"message\":{\"content\":\"é!\"}}\n\n{\"done\":true}");
    if (wire == &rt_bedrock_wire) {
        put_frame(&out, "contentBlockDelta", "{\"delta\":{\"text\":\"é!\"}}");
        put_frame(&out, "messageStop", "{\"stopReason\":\"end_turn\"}");
    }
    size_t size = out.size;
    return (struct rt_buf){rt_buf_finish(&out, test_arena()), size};
}

/* The text, if the reply is whole; else NULL. */
static const char *read_in_parts(const struct rt_wire *wire, const char *bytes, size_t size,
                                 size_t part) {
    struct rt_chat_reading reading = {.request = &(struct rt_chat_request){0}};
    struct rt_chat_stream stream = {.wire = wire, .framing = wire->framing, .reading = &reading};
    for (size_t at = 0; at < size; at += part)
        rt_chat_stream_feed(&stream, bytes + at, RT_MIN(part, size - at));
    rt_chat_stream_finish(&stream);
    const char *text = rt_arena_strdup(test_arena(), rt_buf_text(&reading.text));
    rt_chat_reading_free(&reading);
    return reading.stopped && !reading.status ? text : NULL;
}

Test(stream, it_reads_alike_however_it_is_cut_and_no_beginning_is_whole) {
    for (size_t i = 0; i < RT_COUNT(wires); i++) {
        struct rt_buf bytes = sample(wires[i]);
        for (size_t size = 1; size <= bytes.size; size++) {
            cr_assert(rt_equal(read_in_parts(wires[i], bytes.data, bytes.size, size), "é!"));
            cr_assert_null(read_in_parts(wires[i], bytes.data, size - 1, 7));
        }
    }
}

Test(stream, a_changed_byte_is_survived_and_in_a_frame_it_is_noticed) {
    struct rt_random random = {9};
    for (size_t round = 0; round < 4000; round++) {
        const struct rt_wire *wire = wires[round % RT_COUNT(wires)];
        struct rt_buf bytes = sample(wire);
        uint8_t *byte = (uint8_t *)bytes.data + rt_random_below(&random, bytes.size);
        *byte ^= (uint8_t)(1 + rt_random_below(&random, 255));
        const char *text = read_in_parts(wire, bytes.data, bytes.size, 16);
        cr_assert(!text ||
                  (wire != &rt_bedrock_wire && rt_utf8_valid(text, strlen(text)) == strlen(text)));
    }
}

static rt_ms wait_for(const char *name, const char *value, int retries) {
    struct rt_pair headers[] = {{"retry-after", "3"}, {name, value}};
    struct rt_http_response response = {429, {headers + 1, 1}};
    if (rt_equal(name, "retry-after-ms"))
        response.headers = (struct rt_pairs){headers, 2};
    return rt_retry_wait(&response, retries, 1445412470000, &(struct rt_random){(uint64_t)retries});
}

Test(retry, the_wait_is_what_the_provider_asks_for_or_a_bounded_backoff) {
    cr_assert_eq(wait_for("retry-after", "1.5", 0), 1500);
    cr_assert_eq(wait_for("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT", 0), 10000);
    cr_assert_eq(wait_for("retry-after-ms", "20", 0), 20);
    cr_assert_eq(wait_for("retry-after-ms", "soon", 0), 3000);
    cr_assert_eq(wait_for("x-amz-retry-after", "1200", 0), 1200);
    cr_assert_gt(wait_for("retry-after", "1e300", 0), RT_LONGEST_RETRY_WAIT);
    for (int retries = 0; retries < 70; retries++) {
        rt_ms most = retries < 4 ? 500 << retries : 8000;
        rt_ms wait = wait_for("retry-after", retries % 2 ? "-1" : "nan", retries);
        cr_assert(wait <= most && wait >= most * 3 / 4);
    }
}

Test(schema, one_open_object_anywhere_makes_it_not_strict) {
    for (int closed = 0; closed < 2; closed++) {
        json_t *schema = json_pack("{s{s{s{s[{ss sb}]}}} s[s] sb}", "properties", "list", "items",
                                   "anyOf", "type", "object", "additionalProperties", !closed,
                                   "required", "list", "additionalProperties", false);
        cr_assert_eq(rt_schema_is_strict(schema), closed);
        json_decref(schema);
    }
}
