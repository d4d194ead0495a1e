#include "agent/goal/progress.h"

#include "base/regex.h"
#include "base/text.h"

enum {
    LONGEST_SHOWN = 8192 /* bytes of a reply in which its thinking is sought */
};

static void print(const struct rt_agent *agent, const char *text, const char *end) {
    struct rt_buf line = {0};
    rt_put_printable(&line, text);
    fprintf(agent->progress, "%s%s", rt_buf_text(&line), end);
    fflush(agent->progress);
    rt_buf_free(&line);
}

void rt_agent_say(const struct rt_agent *agent, const char *format, ...) {
    if (!agent->progress)
        return;
    struct rt_arena arena = {0};
    struct rt_buf line = {0};
    va_list args;
    va_start(args, format);
    rt_buf_vprintf(&line, format, args);
    va_end(args);
    print(agent, rt_mask_apply(&agent->live->mask, &arena, rt_buf_finish(&line, &arena)), "\n");
    rt_arena_destroy(&arena);
}

/* As much of the member `think` as has come, up to its last whole escape. */
static const char *think_so_far(struct rt_arena *arena, const char *reply) {
    const char *escaped = rt_regex_first(
        arena, reply, "\"think\"\\s*:\\s*\"((?:[^\"\\\\]++|\\\\[^u]|\\\\u[0-9a-fA-F]{4})*+)", "");
    json_t *text = json_loads(rt_arena_printf(arena, "\"%s\"", escaped), JSON_DECODE_ANY, NULL);
    const char *think = text ? rt_arena_strdup(arena, json_string_value(text)) : "";
    json_decref(text);
    return think;
}

/* Until the end, a tail as long as the longest secret is held back: it may be the start of one. */
static void show(struct rt_thinking *thinking, bool is_end) {
    const struct rt_agent *agent = thinking->agent;
    const struct rt_mask *mask = &agent->live->mask;
    struct rt_arena arena = {0};
    const struct rt_buf *reasoning = &thinking->channels[RT_CHAT_THINKING];
    const char *text = reasoning->size
                           ? reasoning->data
                           : think_so_far(&arena, rt_buf_text(&thinking->channels[RT_CHAT_TEXT]));
    text = rt_mask_apply(mask, &arena, text);
    size_t size = strlen(text), held = 0;
    for (size_t i = 0; !is_end && i < mask->secrets.count; i++)
        held = RT_MAX(held, strlen(mask->secrets.items[i].value));
    size = rt_utf8_valid(text, size - RT_MIN(size, held));
    if (size > thinking->shown) {
        fputs(thinking->shown ? "" : "Think: ", agent->progress);
        print(agent, rt_arena_copy(&arena, text + thinking->shown, size - thinking->shown), "");
        thinking->shown = size;
    }
    if (is_end && thinking->shown)
        fputc('\n', agent->progress);
    rt_arena_destroy(&arena);
}

void rt_thinking_hear(void *context, enum rt_chat_channel channel, const char *piece) {
    struct rt_thinking *thinking = context;
    if (!thinking->agent->progress || thinking->channels[channel].size > LONGEST_SHOWN)
        return;
    rt_buf_puts(&thinking->channels[channel], piece);
    show(thinking, false);
}

void rt_thinking_end(struct rt_thinking *thinking, const struct rt_chat_reply *reply) {
    struct rt_buf *text = &thinking->channels[RT_CHAT_TEXT];
    struct rt_buf *reasoning = &thinking->channels[RT_CHAT_THINKING];
    if (reply && !text->size && !reasoning->size) {
        rt_buf_puts(reasoning, reply->thinking);
        rt_buf_puts(text, reply->text);
    }
    if (thinking->agent->progress)
        show(thinking, true);
    rt_buf_free(text);
    rt_buf_free(reasoning);
}
