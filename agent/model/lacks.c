#include "agent/model/lacks.h"

#include "base/regex.h"
#include "base/text.h"

/* A pattern for the start of a word, in any case. */
#define SIGNS(words) "(?i)(?<![a-z])(?:" words ")"
#define FORMAT_SIGNS \
    SIGNS("format|schema|output_?config|structured|grammar|json_object|json mode|requested " \
          "parameters")

static const struct rt_shortfall shortfalls[] = {
    {RT_LACKS_NEW_FIELDS, "takes only the older request fields",
     SIGNS("max_completion_tokens|stream_options")},
    {RT_LACKS_PICTURES, "takes no pictures, so it gets text alone",
     SIGNS("image|vision|multi-?modal|must be a string")},
    {RT_LACKS_STREAMING, "does not stream this request", SIGNS("stream")},
    {RT_LACKS_SCHEMA, "refuses structured output, so it is told the schema in words", FORMAT_SIGNS},
    {RT_LACKS_JSON_MODE, "has no JSON mode either", FORMAT_SIGNS},
};

static const char *system_with_schema(struct rt_arena *arena,
                                      const struct rt_chat_request *request) {
    struct rt_buf text = {0};
    if (!rt_is_empty(request->system))
        rt_buf_printf(&text, "%s\n\n", request->system);
    rt_buf_puts(&text, "Reply with one JSON object and nothing else. Its JSON Schema is:\n");
    rt_put_json_line(&text, request->schema);
    return rt_buf_finish(&text, arena);
}

struct rt_wire_call rt_call_without(struct rt_arena *arena, const struct rt_chat_request *request,
                                    const char *model, unsigned lacks) {
    struct rt_wire_call call = {.request = *request,
                                .model = model,
                                .stream = request->on_piece && !(lacks & RT_LACKS_STREAMING),
                                .old_fields = lacks & RT_LACKS_NEW_FIELDS};
    struct rt_chat_turn *turns = RT_NEW_ARRAY(arena, struct rt_chat_turn, request->turn_count);
    for (size_t i = 0; i < request->turn_count; i++) {
        turns[i] = request->turns[i];
        if ((lacks & RT_LACKS_PICTURES) && request->pictures_optional)
            turns[i].png_count = 0;
        /* Anthropic and Bedrock refuse a blank turn, which a model's own reply may be. */
        if (!turns[i].text || !turns[i].text[strspn(turns[i].text, " \t\r\n")])
            turns[i].text = "(nothing)";
    }
    call.request.turns = turns;
    if (rt_is_empty(request->system))
        call.request.system = NULL;
    if (request->schema && (lacks & RT_LACKS_SCHEMA)) {
        call.request.system = system_with_schema(arena, request);
        call.request.schema = NULL;
        call.json_mode = !(lacks & RT_LACKS_JSON_MODE);
    }
    return call;
}

static unsigned used_by(const struct rt_wire_call *call) {
    unsigned used =
        (call->old_fields ? 0 : RT_LACKS_NEW_FIELDS) | (call->stream ? RT_LACKS_STREAMING : 0) |
        (call->request.schema ? RT_LACKS_SCHEMA : 0) | (call->json_mode ? RT_LACKS_JSON_MODE : 0);
    for (size_t i = 0; i < call->request.turn_count; i++)
        used |= call->request.turns[i].png_count ? RT_LACKS_PICTURES : 0;
    return used;
}

const struct rt_shortfall *rt_shortfall_of(const struct rt_wire_call *call, int status,
                                           const char *problem) {
    /* OpenRouter says 404 when no route has a feature; llama.cpp and Ollama say 500. */
    bool is_refusal =
        status == 400 || status == 422 || status == 501 ||
        (status == 404 && rt_regex_test(problem, SIGNS("no endpoints"))) ||
        (status == 500 &&
         rt_regex_test(problem, SIGNS("not support|unsupported|missing data|schema")));
    unsigned used = is_refusal ? used_by(call) : 0;
    for (size_t i = 0; i < RT_COUNT(shortfalls); i++)
        if ((used & shortfalls[i].lack) && rt_regex_test(problem, shortfalls[i].signs))
            return &shortfalls[i];
    return NULL;
}
