#include "device/helper/wire.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/support.h"

struct bytes {
    char *data;
    size_t size;
};

/* Hex and quoted text, up to the next `[`. */
static struct bytes parse(const char *at) {
    struct rt_buf out = {0};
    while (*at && *at != '[') {
        if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (*at == '"') {
            size_t size = strcspn(at + 1, "\"");
            rt_buf_add(&out, at + 1, size);
            at += size + 2;
        } else if (*at == ' ' || *at == '\n') {
            at++;
        } else {
            rt_buf_putc(&out, (char)strtol((char[]){at[0], at[1], 0}, NULL, 16));
            at += 2;
        }
    }
    size_t size = out.size;
    return (struct bytes){rt_buf_finish(&out, test_arena()), size};
}

static struct bytes fixture(const char *name) {
    const char *all = rt_file_read_text(test_arena(), "fixtures/helper/wire.txt", 1 << 16, NULL);
    cr_assert(all);
    const char *heading = rt_arena_printf(test_arena(), "[%s]", name);
    const char *at = strstr(all, heading);
    cr_assert(at, "no %s", heading);
    return parse(at + strlen(heading));
}

static struct rt_screen *decode(struct bytes bytes, struct rt_screen *last) {
    /* A copy of the exact size, so that ASan sees a read past its end. */
    char *exact = memcpy(rt_alloc(RT_MAX(bytes.size, 1)), bytes.data, bytes.size);
    struct rt_reader in = rt_reader_of(exact, bytes.size);
    struct rt_error err = {0};
    struct rt_screen *screen = rt_wire_read_tree(&in, last, &err);
    free(exact);
    cr_assert_eq(err.code, screen ? RT_OK : RT_HELPER_FAILED);
    return screen;
}

Test(helper_wire, gestures_match_the_fixtures) {
    const struct rt_point at = {100, 200};
    const struct {
        const char *name;
        struct rt_gesture gesture;
    } cases[] = {
        {"tap", {RT_GESTURE_TAP, at}},
        {"double-tap", {RT_GESTURE_TAP, at, .count = 2, .hold = 20, .interval = 150}},
        {"swipe", {RT_GESTURE_SWIPE, at, {-10, 200}, .duration = 400}},
        {"drag", {RT_GESTURE_DRAG, at, {300, 200}, .hold = 500, .duration = 100}},
        {"pinch", {RT_GESTURE_PINCH, at, .duration = 100, .span_from = 20, .span_to = 100}},
        {"key", {RT_GESTURE_KEY, .key = 279}},
        {"text", {RT_GESTURE_TEXT, .text = "añ😀!", .interval = 75}},
        {"erase", {RT_GESTURE_ERASE, .count = 50}},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        struct rt_buf out = {0};
        struct bytes wanted = fixture(cases[i].name);
        cr_assert(rt_wire_put_gesture(&out, &cases[i].gesture, NULL));
        cr_expect(out.size == wanted.size && !memcmp(out.data, wanted.data, out.size), "%s",
                  cases[i].name);
        rt_buf_free(&out);
    }
}

Test(helper_wire, gestures_past_the_limits_are_refused) {
    char *long_text = RT_NEW_ARRAY(test_arena(), char, RT_WIRE_MAX_REQUEST + 1);
    memset(long_text, 'a', RT_WIRE_MAX_REQUEST);
    const struct rt_gesture cases[] = {
        {RT_GESTURE_TAP, .hold = -1},
        {RT_GESTURE_TAP, .hold = INT64_MAX},
        {RT_GESTURE_DRAG, .hold = 3000000, .duration = 3000000},
        {RT_GESTURE_ERASE, .count = 100001},
        {RT_GESTURE_KEY, .key = -4},
        {RT_GESTURE_TEXT, .text = long_text},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        struct rt_buf out = {0};
        struct rt_error err;
        cr_assert_not(rt_wire_put_gesture(&out, &cases[i], &err), "case %zu", i);
        cr_assert(err.code == RT_FAILED && out.size == 0);
    }
}

Test(helper_wire, a_first_tree_has_every_field) {
    struct rt_screen *screen = decode(fixture("first-tree"), NULL);
    cr_assert(screen && screen->window_count == 1 && screen->node_count == 3);
    cr_expect(screen->width == 1080 && screen->height == 2304 && screen->rotation == 0);
    const struct rt_window *window = &screen->windows[0];
    cr_expect(window->type == RT_WINDOW_APP && window->id == 7 && window->layer == 2);
    cr_expect(window->focused && window->active && window->opening);
    cr_expect(rt_equal(window->title, "Shop") && rt_equal(window->package, "shop"));
    cr_expect_eq(screen->nodes[0].identity, UINT64_C(0x8000000000000001));

    const struct rt_node *field = &screen->nodes[1];
    cr_expect_eq(rt_screen_focused_field(screen), field);
    cr_expect(rt_equal(field->text, "é😀") && rt_equal(field->description, "d"));
    cr_expect(rt_equal(field->hint, "h") && rt_equal(field->error, "e"));
    cr_expect(rt_equal(field->id, "email") && rt_equal(field->class_name, "Edit"));
    cr_expect(field->selection_start == 1 && field->selection_end == 3 && field->max_length == 12);
    cr_expect(rt_rect_equal(field->bounds, (struct rt_rect){10, 20, 30, 40}));
    cr_expect(field->drawing_order == 1 && field->parent == 0);

    const struct rt_node *button = &screen->nodes[2];
    cr_expect_eq(button->flags, RT_NODE_VISIBLE | RT_NODE_ENABLED | RT_NODE_CLICKABLE);
    cr_expect(rt_equal(button->class_name, "Frame") && rt_equal(button->package, "shop"));
    rt_screen_release(screen);
}

Test(helper_wire, changes_apply_to_the_last_tree) {
    struct rt_screen *first = decode(fixture("first-tree"), NULL);
    struct rt_screen *same = decode(fixture("same-tree"), first);
    cr_assert_eq(same, first);
    rt_screen_release(same);
    struct rt_screen *second = decode(fixture("second-tree"), first);
    rt_screen_release(first);
    cr_assert(second && second->window_count == 2 && second->node_count == 4);
    cr_expect_not(second->windows[0].opening);
    cr_expect_str_eq(second->nodes[1].text, "é😀");
    cr_expect(rt_equal(second->nodes[2].text, "Go") && second->nodes[2].identity == 3);
    cr_expect(rt_rect_equal(second->nodes[2].bounds, (struct rt_rect){0, 55, 20, 63}));
    cr_expect_eq(second->windows[1].type, RT_WINDOW_OVERLAY);
    cr_expect(rt_node_is(&second->nodes[3], RT_NODE_TOAST) && second->nodes[3].listed);
    rt_screen_release(second);
}

Test(helper_wire, changes_need_a_last_tree) {
    cr_expect_null(decode(fixture("same-tree"), NULL));
    cr_expect_null(decode(fixture("second-tree"), NULL));
}

#define WINDOW "01 01 01 00 01  00 00 00 00  00 00 00 00 01 "
#define ROOT "02 0100000000000000 00 01 01 01 00 "

Test(helper_wire, bad_changes_are_refused) {
    struct rt_screen *last = decode(fixture("first-tree"), NULL);
    struct rt_screen *sound = decode(parse(WINDOW "02  00 00 01  00 02 01"), last);
    cr_assert(sound && sound->node_count == 2);
    rt_screen_release(sound);
    const char *const cases[] = {
        WINDOW "02  00 00 01  00 00 01",             /* an old node twice */
        WINDOW "02  00 00 01  01 00 00 00 00 00 00", /* kept, and moved too */
        WINDOW "04  00 00 04",                       /* a run past the old tree */
        WINDOW "01  00 00 02",                       /* a run past its window */
        WINDOW "01  00 00 00  00 00 01",             /* an empty run */
        WINDOW "01  00 01 01",                       /* a child with no parent */
        WINDOW "01  00 00 01  00",                   /* a byte too many */
        WINDOW "ffffffff07",
        WINDOW "01 " ROOT "01 01 01 01  01 01 01  00 00 00 00 00", /* a name never given */
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++)
        cr_expect_null(decode(parse(cases[i]), last), "case %zu", i);
    rt_screen_release(last);
}

Test(helper_wire, a_long_name_cannot_be_shared) {
    for (int size = 384; size <= 385; size++) {
        const char *format =
            WINDOW "01 " ROOT "01 01 01 01  00 %02x03 \"%*s\" 01 01  00 00 00 00 00";
        struct rt_screen *screen =
            decode(parse(rt_arena_printf(test_arena(), format, size - 255, size, "")), NULL);
        cr_expect_eq(screen != NULL, size == 384);
        rt_screen_release(screen);
    }
}

Test(helper_wire, bad_text_is_repaired) {
    struct rt_screen *screen = decode(
        parse(WINDOW "01 " ROOT "05 61 00 ff 62  01 01 01  00 01 01 01  00 00 00 00 00"), NULL);
    cr_assert(screen);
    cr_expect_str_eq(screen->nodes[0].text, "a\uFFFD\uFFFDb");
    rt_screen_release(screen);
}

Test(helper_wire, cut_or_changed_bytes_are_safe) {
    struct rt_screen *last = decode(fixture("first-tree"), NULL);
    const char *const names[] = {"first-tree", "second-tree"};
    struct rt_random random = {1};
    for (size_t i = 0; i < RT_COUNT(names); i++) {
        struct bytes whole = fixture(names[i]);
        for (size_t size = 0; size < whole.size; size++)
            cr_assert_null(decode((struct bytes){whole.data, size}, last));
        for (int round = 0; round < 2000; round++) {
            char *byte = &whole.data[rt_random_below(&random, whole.size)];
            char was = *byte;
            *byte = (char)rt_random_next(&random);
            rt_screen_release(decode(whole, last));
            *byte = was;
        }
    }
    rt_screen_release(last);
}
