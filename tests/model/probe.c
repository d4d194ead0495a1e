/* Sends the chat requests that are on stdin, one JSON object a line, with the settings of the
 * environment, and prints a line for each. tests/e2e/test_providers.py holds them to the SDKs'. */
#include <stdio.h>

#include "agent/model/wire.h"
#include "base/cancel.h"
#include "base/file.h"
#include "base/text.h"
#include "tests/clock.h"

static void note_piece(void *result, enum rt_chat_channel channel, const char *piece) {
    json_array_append_new(json_object_get(result, "pieces"),
                          json_pack("[ss]", channel == RT_CHAT_TEXT ? "text" : "thinking", piece));
}

static void note_notice(void *result, const char *notice) {
    json_array_append_new(json_object_get(result, "notices"), json_string(notice));
}

static struct rt_chat_turn turn_of(struct rt_arena *arena, const json_t *turn) {
    struct rt_buf file = {0}, *png = RT_NEW(arena, struct rt_buf);
    const char *path = rt_wire_string(turn, "png");
    bool has_png = path && rt_file_read(path, SIZE_MAX / 2, &file, NULL);
    png->size = file.size;
    png->data = rt_buf_finish(&file, arena);
    bool is_user = rt_equal(rt_wire_string(turn, "role"), "user");
    return (struct rt_chat_turn){is_user ? RT_CHAT_USER : RT_CHAT_ASSISTANT,
                                 rt_wire_string(turn, "text"), png, has_png};
}

static void print(json_t *result) {
    json_dumpf(result, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(result);
}

static void ask(struct rt_chat *chat, const json_t *asked) {
    static const char *const stops[] = {"stop", "length", "refusal"};
    struct rt_arena arena = {0};
    RT_LIST(struct rt_chat_turn) turns = {0};
    for (size_t i = 0; i < json_array_size(rt_wire_at(asked, "turns")); i++)
        RT_PUSH(&arena, turns, turn_of(&arena, json_array_get(rt_wire_at(asked, "turns"), i)));
    json_t *result = json_pack("{s[] s[]}", "pieces", "notices");
    struct rt_chat_request request = {
        .system = rt_wire_string(asked, "system"),
        .turns = turns.items,
        .turn_count = turns.count,
        .schema = rt_wire_at(asked, "schema"),
        .max_tokens = (int)rt_wire_count(asked, "max_tokens"),
        .pictures_optional = json_is_true(rt_wire_at(asked, "pictures_optional")),
        .on_piece = json_is_true(rt_wire_at(asked, "stream")) ? note_piece : NULL,
        .on_notice = note_notice,
        .context = result};
    struct rt_chat_reply reply;
    struct rt_error err;
    json_object_update_new(
        result,
        chat->send(chat, &request, &arena, &reply, &err)
            ? json_pack("{ss ss ss s[II] sb sb sb}", "text", reply.text, "thinking", reply.thinking,
                        "stop", stops[reply.stop], "tokens", (json_int_t)reply.input_tokens,
                        (json_int_t)reply.output_tokens, "estimated", reply.tokens_estimated,
                        "structured", reply.structured, "pictures_dropped", reply.pictures_dropped)
            : rt_json_error(&err));
    print(result);
    rt_arena_destroy(&arena);
}

int main(int count, char **words) {
    rt_cancel_on_signals();
    struct test_clock instant = test_clock_at(0);
    bool waits = count > 1 && rt_equal(words[1], "--wait");
    struct rt_chat_options options = {.clock = waits ? NULL : &instant.clock};
    struct rt_settings settings;
    struct rt_error err;
    struct rt_chat *chat =
        rt_settings_load(&settings, NULL, &err) ? rt_chat_open(&settings, &options, &err) : NULL;
    if (!chat)
        print(rt_json_error(&err));
    for (json_t *asked; chat && (asked = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
        ask(chat, asked);
        json_decref(asked);
    }
    rt_chat_close(chat);
    rt_settings_free(&settings);
    return 0;
}
