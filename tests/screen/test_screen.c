#include "screen/touch.h"
#include "screen/view.h"
#include "tests/screen/screens.h"

static void check_round_trips(const struct rt_screen *screen) {
    struct rt_buf xml = {0}, bytes = {0};
    struct rt_error err;
    rt_dump_write(screen, &xml);
    rt_screen_pack(screen, &bytes);
    struct rt_reader in = rt_reader_of(bytes.data, bytes.size);
    struct rt_screen *copies[] = {rt_dump_parse(xml.data, xml.size, "test", 0, 0, &err),
                                  rt_screen_unpack(&in, "test", &err)};
    for (size_t i = 0; i < RT_COUNT(copies); i++) {
        cr_assert_not_null(copies[i], "%s", err.message);
        cr_assert(rt_screen_equal(copies[i], screen));
        rt_screen_release(copies[i]);
    }
    rt_buf_free(&xml);
    rt_buf_free(&bytes);
}

Test(dump, reads_and_rewrites_every_real_screen) {
    struct rt_strings paths = test_real_screens();
    cr_assert_geq(paths.count, 179);
    for (size_t i = 0; i < paths.count; i++) {
        struct rt_error err;
        struct rt_screen *screen = rt_dump_read(paths.items[i], 0, 0, &err);
        cr_assert_not_null(screen, "%s", err.message);
        int tags = 0;
        const char *at = rt_file_read_text(test_arena(), paths.items[i], RT_DUMP_MAX_BYTES, &err);
        for (; *at; at++)
            tags += at[0] == '<' && at[1] == 'n';
        cr_assert_eq(screen->node_count, tags, "%s", paths.items[i]);
        check_round_trips(screen);
        rt_screen_release(screen);
    }
}

static struct rt_screen *parse(const char *xml, struct rt_error *err) {
    return rt_dump_parse(xml, strlen(xml), "test", 0, 0, err);
}

Test(dump, reads_appium_amid_other_output) {
    struct rt_error err;
    struct rt_screen *screen = parse(
        "WARNING: linker\n<?xml version='1.0'?><hierarchy rotation='1' width='80' height='40'>"
        "<android.widget.FrameLayout bounds='[0,0][70,30]' displayed='true'>"
        "<android.widget.EditText text='a&amp;b &#55357;&#56832;&#0;' bounds='[0,0][9,9]'/>"
        "<android.view.View displayed='false' bounds='[0,0][9,9]'/>"
        "</android.widget.FrameLayout></hierarchy>UI hierchary dumped to: /dev/tty",
        &err);
    cr_assert_not_null(screen, "%s", err.message);
    cr_assert(screen->width == 80 && screen->height == 40 && screen->rotation == 1);
    cr_assert_str_eq(screen->nodes[1].text, "a&b 😀.");
    cr_assert(rt_node_is(&screen->nodes[1], RT_NODE_EDITABLE));
    cr_assert_not(screen->nodes[2].listed);
    rt_screen_release(screen);
}

Test(dump, reads_described_windows) {
    struct rt_error err;
    struct rt_screen *screen =
        parse("<displays><display id='0'><window type='TYPE_INPUT_METHOD' layer='1' "
              "bounds='[0,5][9,9]'><hierarchy><node bounds='[0,0][9,9]'/></hierarchy></window>"
              "<window type='TYPE_APPLICATION' layer='0' title='Shop'><hierarchy>"
              "<node bounds='[0,0][9,9]'/></hierarchy></window></display></displays>",
              &err);
    cr_assert_not_null(screen, "%s", err.message);
    cr_assert_eq(rt_screen_keyboard(screen)->bounds.top, 5);
    cr_assert_str_eq(rt_screen_front(screen)->title, "Shop");
    rt_screen_release(screen);
}

Test(dump, refuses_what_is_no_whole_dump) {
    struct rt_buf deep = {0};
    rt_buf_puts(&deep, "<hierarchy>");
    for (int i = 0; i <= RT_SCREEN_MAX_DEPTH; i++)
        rt_buf_puts(&deep, "<node>");
    const struct rt_pair cases[] = {
        {"", "no <hierarchy>"},
        {"ERROR: null root node", "no <hierarchy>"},
        {"\n<hierarchy><node text='a'>", "line 2"},
        {"<hierarchy><node bounds='[0,0][1'/></hierarchy>", "bounds"},
        {"<!DOCTYPE h [<!ENTITY e 'x'>]><hierarchy><node text='&e;'/></hierarchy>", "DOCTYPE"},
        {rt_buf_finish(&deep, test_arena()), "1,000 nodes deep"},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        struct rt_error err;
        cr_assert_null(parse(cases[i].name, &err));
        cr_expect(err.code == RT_BAD_FILE && strstr(err.message, cases[i].value), "%s",
                  err.message);
    }
}

static const char *target_at(const struct rt_screen *screen, int x, int y) {
    return rt_node_label(rt_touch_target(screen, (struct rt_point){x, y}));
}

Test(dump, stacks_windows_whatever_their_order) {
    static const char *const roots[] = {
        "<node text='app' package='com.shop' clickable='true' bounds='[0,0][1000,2000]'/>",
        "<node text='dialog' package='com.shop' bounds='[100,800][900,1600]'/>",
        "<node text='bar' package='com.android.systemui' bounds='[0,0][1000,60]'/>",
        ("<node package='com.android.inputmethod.latin' bounds='[0,60][1000,2000]'>"
         "<node text='key' clickable='true' bounds='[0,1500][1000,1900]'/></node>"),
    };
    for (size_t order = 0; order < 2 * RT_COUNT(roots); order++) {
        struct rt_buf xml = {0};
        for (size_t i = 0; i < RT_COUNT(roots); i++)
            rt_buf_puts(&xml, roots[(order + (order < 4 ? i : 3 * i)) % RT_COUNT(roots)]);
        struct rt_screen *screen = test_windows(rt_buf_finish(&xml, test_arena()));
        cr_assert_str_eq(target_at(screen, 500, 30), "bar");
        cr_assert_str_eq(target_at(screen, 500, 300), "app");
        cr_assert_str_eq(target_at(screen, 500, 900), "dialog");
        cr_assert_str_eq(target_at(screen, 500, 1550), "key");
        check_round_trips(screen);
        rt_screen_release(screen);
    }
}

Test(touch, goes_to_the_foremost_clickable_node) {
    struct rt_screen *screen = test_screen(
        "<node text='fab' clickable='true' drawing-order='2' bounds='[800,0][1000,100]'/>"
        "<node text='row' clickable='true' drawing-order='1' bounds='[0,0][1000,200]'>"
        " <node text='label' bounds='[0,0][300,100]'/></node>"
        "<node text='note' bounds='[0,500][300,600]'/><node bounds='[0,0][1000,2000]'/>");
    cr_assert_str_eq(target_at(screen, 900, 50), "fab");
    cr_assert_str_eq(target_at(screen, 100, 50), "row");
    cr_assert_str_eq(target_at(screen, 100, 550), "note");
    cr_assert_null(rt_touch_cover(screen, &screen->nodes[3], (struct rt_point){100, 50}));
    cr_assert_null(rt_touch_target(screen, (struct rt_point){1000, 50}));
    rt_screen_release(screen);
}

Test(touch, finds_the_part_that_a_snackbar_leaves_open) {
    struct rt_screen *screen =
        test_screen("<node text='Pay' clickable='true' bounds='[0,1700][1000,1900]'/>"
                    "<node text='Help' clickable='true' bounds='[0,1900][1000,2000]'/>"
                    "<node bounds='[0,1740][1000,2000]'>"
                    " <node resource-id='s:id/snackbar_text' text='Saved' "
                    "bounds='[0,1740][300,2000]'/></node>");
    struct rt_point point;
    cr_assert_eq(rt_touch_cover(screen, &screen->nodes[1], (struct rt_point){500, 1800}),
                 &screen->nodes[3]);
    cr_assert(rt_touch_open_point(screen, &screen->nodes[1], &point));
    cr_assert(point.x == 500 && point.y == 1720);
    cr_assert_not(rt_touch_open_point(screen, &screen->nodes[2], &point));
    rt_screen_release(screen);
}

Test(screen, differs_by_any_content) {
    static const char *const variants[] = {
        "<node text='a' bounds='[0,0][9,9]'/><node/>",
        "<node text='b' bounds='[0,0][9,9]'/><node/>",
        "<node hint='a' bounds='[0,0][9,9]'/><node/>",
        "<node text='a' bounds='[0,1][9,9]'/><node/>",
        "<node text='a' bounds='[0,0][9,9]' checked='true'/><node/>",
        "<node text='a' bounds='[0,0][9,9]'><node/></node>",
    };
    struct rt_screen *first = test_screen(variants[0]);
    for (size_t i = 0; i < RT_COUNT(variants); i++) {
        struct rt_screen *other = test_screen(variants[i]);
        cr_assert_eq(rt_screen_equal(first, other), i == 0);
        rt_screen_release(other);
    }
    rt_screen_release(first);
}

Test(screen, refuses_cut_bytes_and_survives_changed_ones) {
    struct rt_screen *screen = test_screen("<node text='é' bounds='[0,0][9,9]'><node/></node>");
    struct rt_buf bytes = {0};
    rt_screen_pack(screen, &bytes);
    for (size_t i = 0; i < bytes.size; i++) {
        struct rt_reader in = rt_reader_of(bytes.data, i);
        cr_assert_null(rt_screen_unpack(&in, "test", NULL));
        bytes.data[i] = (char)~bytes.data[i];
        in = rt_reader_of(bytes.data, bytes.size);
        rt_screen_release(rt_screen_unpack(&in, "test", NULL));
        bytes.data[i] = (char)~bytes.data[i];
    }
    rt_buf_free(&bytes);
    rt_screen_release(screen);
}

Test(screen, masks_secrets_passwords_and_keys) {
    struct rt_screen *screen = test_windows(
        "<node bounds='[0,0][1000,2000]'><node text='Token tiger7' bounds='[0,0][9,9]'/>"
        " <node class='EditText' password='true' focused='true' text='••x' bounds='[0,9][9,19]'/>"
        " <node class='EditText' password='true' text='PIN' hint='PIN' "
        "bounds='[0,19][9,29]'/></node>"
        "<node package='a.keyboard' bounds='[0,1500][1000,2000]'><node text='x'/></node>");
    struct rt_mask mask = {0};
    rt_mask_add(&mask, "TOKEN", "tiger7");
    struct rt_screen *masked = rt_screen_masked(screen, &mask);
    cr_assert_str_eq(masked->nodes[1].text, "Token ${TOKEN}");
    cr_assert_str_eq(masked->nodes[2].text, "•••");
    cr_assert_str_eq(masked->nodes[3].text, "PIN");
    cr_assert_eq(masked->node_count, screen->node_count - 1);
    struct rt_screen *again = rt_screen_masked(masked, &mask);
    cr_assert_eq(again, masked);
    rt_screen_release(again);
    rt_screen_release(masked);
    rt_screen_release(screen);
    rt_mask_destroy(&mask);
}

Test(tree, is_filtered_by_a_hint_as_by_any_label) {
    struct rt_screen *screen = test_screen("<node hint='Email' bounds='[0,0][9,9]'/>"
                                           "<node text='Name' bounds='[0,9][9,19]'/>");
    struct rt_buf out = {0};
    rt_tree_put(&out, screen, "email", RT_SCREEN_MAX_DEPTH, SIZE_MAX);
    rt_screen_release(screen);
    const char *tree = rt_buf_finish(&out, test_arena());
    cr_assert(strstr(tree, "hint=\"Email\"") && !strstr(tree, "Name"), "%s", tree);
}
