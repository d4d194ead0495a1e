#include "recorder/chooser.h"
#include "screen/describe.h"
#include "screen/touch.h"
#include "tests/screen/screens.h"

static const char *chosen_at(const char *nodes, int x, int y) {
    struct rt_screen *screen = test_screen(nodes);
    struct rt_chosen chosen = rt_choose(test_arena(), screen, (struct rt_point){x, y});
    rt_screen_release(screen);
    return rt_arena_printf(test_arena(), "%s%s", rt_selector_yaml(test_arena(), chosen.selector),
                           chosen.weakness ? " weak" : "");
}

Test(chooser, prefers_names_that_last) {
    static const struct rt_pair cases[] = {
        {"resource-id='s:id/pay' text='Pay now'", "{id: \"pay\"}"},
        {"resource-id='android:id/button1' text='OK'", "\"OK\""},
        {"resource-id='a83f92c1d' text='Why?'", "\"Why?\""},
        {"resource-id='s:id/textView2' text='Item 17'", "\"Item 17\""},
        {"text='Inbox (12)'", "\"Inbox.*\""},
        {"text='3 items'", "\"\\\\d+ items\""},
        {"text='9:41'", "\"9:41\" weak"},
        {"text='Mon, Jan 5' content-desc='Date'", "\"Date\""},
        {"class='EditText' text='ann@shop.test' hint='Email'", "\"Email\""},
        {"text='a|b'", "\"a\\\\|b\""},
        {"class='SeekBar' resource-id='s:id/volume'", "{id: \"volume\", point: \"25%,50%\"}"},
        {"text='${TOKEN}'", "{point: \"10%,3%\"} weak"},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        const char *node = rt_arena_printf(
            test_arena(), "<node clickable='true' bounds='[0,0][400,100]' %s/>", cases[i].name);
        const char *chosen = chosen_at(node, 100, 50);
        cr_expect_str_eq(chosen, cases[i].value, "%s gave %s", cases[i].name, chosen);
    }
}

Test(chooser, tells_twins_apart_by_scope_then_neighbour_then_index) {
    cr_expect_str_eq(
        chosen_at("<node bounds='[0,0][1000,100]'><node text='Fig' bounds='[0,0][500,100]'/>"
                  " <node text='Add' clickable='true' bounds='[800,0][1000,100]'/></node>"
                  "<node bounds='[0,100][1000,200]'><node text='Pear' bounds='[0,100][500,200]'/>"
                  " <node text='Add' clickable='true' bounds='[800,100][1000,200]'/></node>",
                  900, 150),
        "{text: \"Add\", childOf: {containsChild: \"Pear\"}}");
    static const char twins[] = "<node text='Add' clickable='true' bounds='[0,100][200,200]'/>"
                                "<node text='Add' clickable='true' bounds='[0,400][200,500]'/>";
    cr_expect_str_eq(chosen_at(twins, 50, 450), "{text: \"Add\", index: 1} weak");
    const char *headed =
        rt_arena_printf(test_arena(), "%s<node text='Pears' bounds='[0,300][200,400]'/>", twins);
    cr_expect_str_eq(chosen_at(headed, 50, 450), "{text: \"Add\", below: \"Pears\"}");
}

/* `count` nodes, each with its number between the two parts. */
static const char *many(const char *before, const char *after, int count) {
    struct rt_buf nodes = {0};
    for (int i = 0; i < count; i++)
        rt_buf_printf(&nodes, "%s%d%s", before, i, after);
    return rt_buf_finish(&nodes, test_arena());
}

Test(chooser, names_an_element_over_more_nodes_than_it_probes) {
    const char *nodes =
        rt_arena_printf(test_arena(),
                        "%s<node bounds='[0,0][400,100]'><node text='Fig' bounds='[0,0][100,100]'/>"
                        " <node clickable='true' bounds='[200,0][400,100]'>"
                        "  <node text='Add' bounds='[200,0][300,100]'/></node></node>"
                        "<node text='Add' clickable='true' bounds='[200,500][400,600]'/>",
                        many("<node text='Row ", "' bounds='[200,0][400,100]'/>", 5000));
    cr_assert_str_eq(chosen_at(nodes, 350, 50),
                     "{text: \"Add\", childOf: {containsChild: \"Fig\"}}");
}

struct tally {
    int elements, firm;
};

/* Whether every match leads to the element. The winner must. */
static bool finds_again(const struct rt_screen *screen, struct rt_chosen chosen, const char *path) {
    const struct rt_selector *selector = chosen.selector;
    struct rt_nodes found = {0};
    if (rt_selector_names_element(selector))
        found = rt_select(screen, selector, test_arena());
    cr_assert(found.count > 0 || !rt_selector_names_element(selector));
    const struct rt_node *winner = found.count > 0 ? found.items[0] : NULL;
    struct rt_point point = winner ? rt_rect_center(winner->bounds) : (struct rt_point){0};
    cr_assert(!selector->point || rt_point_resolve(selector->point, screen, winner, &point, NULL));
    cr_assert_eq(rt_touch_target(screen, point), chosen.element, "%s: %s", path,
                 rt_selector_yaml(test_arena(), selector));
    for (size_t i = 1; i < found.count; i++)
        if (rt_touch_target(screen, rt_rect_center(found.items[i]->bounds)) != chosen.element)
            return false;
    return true;
}

static void tally_screen(const struct rt_screen *screen, const char *path, struct tally *tally) {
    for (const struct rt_node *node = screen->nodes; node < screen->nodes + screen->node_count;
         node++) {
        struct rt_point center = rt_rect_center(node->bounds);
        if (!rt_node_is(node, RT_NODE_CLICKABLE | RT_NODE_LONG_CLICKABLE) ||
            rt_touch_target(screen, center) != node)
            continue;
        struct rt_chosen chosen = rt_choose(test_arena(), screen, center);
        const struct rt_selector *s = chosen.selector;
        bool named =
            s->text || s->id || s->contains_child || s->contains_descendants.count || s->child_of;
        tally->elements++;
        tally->firm += finds_again(screen, chosen, path) && named && !s->index && !s->point;
    }
}

Test(chooser, finds_every_real_element_again_and_most_by_name) {
    struct rt_strings paths = test_real_screens();
    struct tally tally = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct rt_screen *screen = rt_dump_read(paths.items[i], 0, 0, NULL);
        tally_screen(screen, paths.items[i], &tally);
        rt_screen_release(screen);
    }
    cr_assert_gt(tally.elements, 2000);
    cr_assert_geq(tally.firm * 100, tally.elements * 94, "%d of %d", tally.firm, tally.elements);
}

Test(landmark, is_the_title_of_a_new_page) {
    struct rt_screen *menu = test_screen("<node text='Help' bounds='[0,0][500,100]'/>"
                                         "<node text='Orders' bounds='[0,100][500,200]'/>"
                                         "<node text='About' bounds='[0,200][500,300]'/>");
    struct rt_screen *ticked = test_screen("<node text='Help' bounds='[0,0][500,100]'/>"
                                           "<node text='Orders' bounds='[0,100][500,200]'/>"
                                           "<node text='About' bounds='[0,200][500,300]'/>"
                                           "<node text='Copied' bounds='[0,300][500,400]'/>");
    struct rt_screen *orders =
        test_screen("<node content-desc='Navigate up' bounds='[0,0][100,100]'/>"
                    "<node text='Orders' resource-id='s:id/title' bounds='[100,0][500,100]'/>"
                    "<node text='9:41' bounds='[0,100][500,200]'/>");
    cr_assert_null(rt_choose_landmark(test_arena(), ticked, menu));
    cr_assert_str_eq(rt_selector_yaml(test_arena(), rt_choose_landmark(test_arena(), orders, menu)),
                     "{text: \"Orders\", id: \"title\"}");
    rt_screen_release(menu);
    rt_screen_release(ticked);
    rt_screen_release(orders);
}
