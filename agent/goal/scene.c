#include "agent/goal/scene.h"

#include "base/regex.h"
#include "base/text.h"
#include "screen/touch.h"

enum {
    FOR_ENABLED = 10,
    FOR_EDITABLE = 8,
    FOR_FOCUSED = 6,
    FOR_CLICKABLE = 5,
    FOR_LABEL = 3,
    FOR_GOAL_WORD = 6, /* so a text that the goal speaks of outranks a button that it does not */
    BEST = FOR_ENABLED + FOR_EDITABLE + FOR_FOCUSED + FOR_CLICKABLE + FOR_LABEL + FOR_GOAL_WORD,
    MOST_GOAL_WORDS = 40,
};

const char *rt_front_package(const struct rt_screen *screen) {
    const struct rt_window *front = screen ? rt_screen_front(screen) : NULL;
    return front ? front->package : "";
}

static int score_of(struct rt_arena *arena, const struct rt_row *row, struct rt_founds words) {
    const struct rt_node *node = row->node;
    const char *label = rt_row_label(arena, row, false);
    bool is_named = false;
    for (size_t i = 0; i < RT_MIN(words.count, MOST_GOAL_WORDS) && !is_named; i++)
        is_named = rt_holds_in_any_case(label, words.items[i].group[0]);
    return FOR_ENABLED * rt_node_is(node, RT_NODE_ENABLED) +
           FOR_EDITABLE * rt_node_is(node, RT_NODE_EDITABLE) +
           FOR_FOCUSED * rt_node_is(node, RT_NODE_FOCUSED) +
           FOR_CLICKABLE * rt_node_is(node, RT_NODE_CLICKABLE | RT_NODE_LONG_CLICKABLE) +
           FOR_LABEL * (*label != '\0') + FOR_GOAL_WORD * is_named;
}

struct rt_goal_scene rt_goal_scene_of(struct rt_arena *arena, const struct rt_screen *screen,
                                      const char *goal, size_t most) {
    struct rt_goal_scene scene = {
        .view = rt_view_of(arena, screen), .app = rt_front_package(screen), .is_hidden = !most};
    size_t rows = scene.view.count;
    scene.listed = RT_NEW_ARRAY(arena, bool, rows);
    int *scores = RT_NEW_ARRAY(arena, int, rows);
    struct rt_founds words = rt_regex_all(arena, goal, "[\\p{L}\\p{N}]{4,}");
    for (size_t i = 0; rows > most && i < rows; i++)
        scores[i] = score_of(arena, &scene.view.items[i], words);
    for (int score = BEST; score >= 0; score--) {
        for (size_t i = 0; i < rows && scene.count < most; i++) {
            scene.listed[i] |= scores[i] == score;
            scene.count += scores[i] == score;
        }
    }
    return scene;
}

bool rt_goal_scene_lists(const struct rt_goal_scene *scene, int64_t number) {
    return number >= 1 && (uint64_t)number <= scene->view.count && scene->listed[number - 1];
}

size_t rt_goal_scene_number_at(const struct rt_goal_scene *scene, struct rt_point point) {
    size_t number = rt_view_number(&scene->view, rt_touch_target(scene->view.screen, point));
    if (!rt_goal_scene_lists(scene, (int64_t)number))
        return 0;
    struct rt_point centre = rt_rect_center(scene->view.items[number - 1].node->bounds);
    return centre.x == point.x && centre.y == point.y ? number : 0;
}

void rt_goal_scene_put(struct rt_buf *out, const struct rt_goal_scene *scene) {
    const struct rt_screen *screen = scene->view.screen;
    rt_buf_printf(out, "screen %dx%d app=", screen->width, screen->height);
    rt_put_quoted(out, scene->app);
    rt_buf_printf(out, " keyboard=%s\n", rt_screen_keyboard(screen) ? "visible" : "hidden");
    for (size_t i = 0; i < scene->view.count; i++) {
        if (scene->listed[i]) {
            rt_buf_printf(out, "%zu ", i + 1);
            rt_row_put(out, screen, &scene->view.items[i], (struct rt_view_style){0});
        }
    }
    size_t more = scene->view.count - scene->count - scene->withheld;
    if (scene->is_hidden)
        rt_buf_puts(out,
                    "(not shown: this app is off limits; go back, or launch an allowed one)\n");
    else if (!scene->view.count)
        rt_buf_puts(out, "(no elements)\n");
    else if (more)
        rt_buf_printf(out, "(%zu more are not listed; read_screen and find_and_tap reach them)\n",
                      more);
    if (scene->withheld && !scene->is_hidden)
        rt_buf_puts(out, "(not shown: a window of an app that is off limits)\n");
}

uint64_t rt_rows_signature(const struct rt_screen *screen) {
    struct rt_arena arena = {0};
    struct rt_buf text = {0};
    struct rt_view view = rt_view_of(&arena, screen);
    rt_view_put(&text, &view, (struct rt_view_style){.whole = true});
    rt_buf_putc(&text, rt_screen_keyboard(screen) ? 'k' : ' ');
    uint64_t hash = rt_hash(RT_HASH_SEED, text.data, text.size);
    rt_buf_free(&text);
    rt_arena_destroy(&arena);
    return hash;
}
