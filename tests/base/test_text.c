#include "base/calendar.h"
#include "base/mask.h"
#include "base/random.h"
#include "base/template.h"
#include "base/text.h"
#include "tests/support.h"

static const char *written(void (*put)(struct rt_buf *, const char *), const char *text) {
    struct rt_buf out = {0};
    put(&out, text);
    return rt_buf_finish(&out, test_arena());
}

Test(text, quoting_keeps_text_as_text) {
    cr_assert_str_eq(written(rt_put_shell_word, "it's $HOME"), "'it'\\''s $HOME'");
    cr_assert_str_eq(written(rt_put_quoted, "a\"\\\n\x1b\xe2\x80\xa8é"),
                     "\"a\\\"\\\\\\n\\u001b\\u2028é\"");
    cr_assert_str_eq(written(rt_put_printable, "a\r\"\x1b[2J"), "a\\r\"\\u001b[2J");
}

Test(text, a_uri_part_keeps_only_what_it_is_told_to) {
    struct rt_buf out = {0};
    rt_put_uri_part(&out, "a/b c~é%?", "/");
    cr_assert_str_eq(rt_buf_finish(&out, test_arena()), "a/b%20c~%C3%A9%25%3F");
}

Test(text, the_last_pair_of_a_name_counts) {
    struct rt_pair items[] = {{"a", "1"}, {"b", "2"}, {"a", "3"}};
    cr_assert_str_eq(rt_pairs_get((struct rt_pairs){items, 3}, "a"), "3");
    cr_assert_null(rt_pairs_get((struct rt_pairs){items, 3}, "c"));
}

Test(text, a_time_past_the_calendar_is_empty) {
    cr_assert_str_eq(rt_utc_text(test_arena(), RT_FOLDER_TIME, 86400 + 61), "1970-01-02_000101");
    cr_assert_str_empty(rt_utc_text(test_arena(), RT_FOLDER_TIME, INT64_MAX));
    cr_assert_str_empty(rt_local_text(test_arena(), RT_FOLDER_TIME, INT64_MAX));
}

Test(text, malformed_utf8_is_replaced) {
    cr_assert_str_eq(rt_utf8_repair(test_arena(), "a\xc0\x80\0😀\xed\xa0\x80", 11), "a���😀���");
    cr_assert_eq(rt_utf8_length("añ😀"), 3);
    cr_assert_eq(rt_utf8_prefix("añ😀", 2), 3);
}

Test(text, a_long_error_is_cut_between_characters) {
    struct rt_buf text = {0};
    for (int i = 0; i < 1000; i++)
        rt_buf_puts(&text, "é");
    struct rt_error err;
    rt_fail(&err, RT_FAILED, "%s", rt_buf_finish(&text, test_arena()));
    cr_assert_eq(strlen(err.message), 1022);
    rt_fail(&err, RT_USAGE, "%.2s and %.2s", err.message, err.message);
    cr_assert_str_eq(err.message, "é and é");
}

Test(text, suggests_only_near_names) {
    const char *names[] = {"timeout", "tapOn", "text"};
    cr_assert_str_eq(rt_suggest("timout", names, 3), "timeout");
    cr_assert_str_eq(rt_suggest("tpaon", names, 3), "tapOn");
    cr_assert_null(rt_suggest("swipe", names, 3));
}

Test(text, numbers_are_read_whole) {
    int64_t whole = 0;
    double real = 0;
    cr_assert(rt_parse_int("-12", &whole) && whole == -12);
    cr_assert(rt_parse_double("1.5e1", &real) && real == 15);
    const char *bad[] = {"", " 1", "1x", "0x10", "nan", "1e999"};
    for (size_t i = 0; i < RT_COUNT(bad); i++)
        cr_assert(!rt_parse_int(bad[i], &whole) && !rt_parse_double(bad[i], &real), "%s", bad[i]);
}

Test(mask, hides_every_spelling_and_the_longest_secret) {
    struct rt_mask mask = {0};
    rt_mask_add(&mask, "PIN", "PI");
    rt_mask_add(&mask, "PASS", "PI \"&\"");
    const char *masked = rt_mask_apply(
        &mask, test_arena(), "PI \"&\"|PI \\\"&\\\"|PI%20%22%26%22|PI &quot;&amp;&quot;|PI");
    cr_assert_str_eq(masked, "${PASS}|${PASS}|${PASS}|${PASS}|${PIN}");
    cr_assert_str_eq(rt_mask_apply(&mask, test_arena(), masked), masked);
    rt_mask_destroy(&mask);
}

Test(template, an_expression_is_greedy_up_to_the_next_dollar) {
    struct rt_pieces pieces = rt_template_parse(test_arena(), "x${a} {b}!${f('$')}");
    cr_assert_eq(pieces.count, 3);
    cr_assert_str_eq(pieces.items[1].text, "a} {b");
    cr_assert_str_eq(pieces.items[2].text, "!${f('$')}");
    cr_assert_eq(pieces.items[2].offset, 9);
}

Test(template, any_escaped_text_comes_back) {
    struct rt_random random = {1};
    for (int round = 0; round < 2000; round++) {
        char text[9] = {0};
        for (int i = 0; i < 8; i++)
            text[i] = "${}\\a"[rt_random_below(&random, 5)];
        struct rt_pieces pieces =
            rt_template_parse(test_arena(), rt_template_escape(test_arena(), text));
        cr_assert(pieces.count == 1 && !pieces.items[0].is_expression, "%s", text);
        cr_assert_str_eq(pieces.items[0].text, text);
    }
}
