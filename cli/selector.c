#include "compiler/format/selector.h"
#include "base/text.h"
#include "cli/args.h"
#include "cli/element.h"
#include "recorder/chooser.h"
#include "screen/describe.h"
#include "session/target.h"

static bool read_point(const char *text, const struct rt_screen *screen, struct rt_point *point,
                       struct rt_error *err) {
    if (!rt_point_resolve(text, screen, NULL, point, err)) {
        err->code = RT_USAGE;
        return false;
    }
    if (rt_rect_contains(rt_screen_bounds(screen), *point))
        return true;
    rt_fail(err, RT_USAGE, "%d,%d is outside the display, which is %dx%d", point->x, point->y,
            screen->width, screen->height);
    return rt_hint(err, "give pixels from the top left; --size sets the display of a dump");
}

static void print_json(struct rt_arena *arena, struct rt_chosen chosen, struct rt_point point) {
    json_t *json = json_pack(
        "{so ss so}", "selector", json_loads(rt_selector_json(arena, chosen.selector), 0, NULL),
        "basis", rt_basis_name(chosen.basis), "weakness", rt_json_text(chosen.weakness));
    json_object_update_new(json, rt_cli_element_json(chosen.element, point));
    rt_cli_print_json(json);
}

static void print_step(struct rt_arena *arena, const struct rt_screen *screen,
                       struct rt_chosen chosen) {
    struct rt_buf out = {0};
    if (chosen.element) {
        rt_buf_puts(&out, "# ");
        rt_cli_put_element(&out, arena, screen, chosen.element);
        rt_buf_putc(&out, '\n');
    }
    if (chosen.weakness)
        rt_buf_printf(&out, "# Weak selector: %s.\n", chosen.weakness);
    rt_buf_printf(&out, "- tapOn:%s\n", rt_selector_block(arena, chosen.selector, 4));
    rt_cli_print(&out);
}

static int run(const struct rt_args *args) {
    struct rt_error err;
    struct rt_point point;
    struct rt_screen *screen =
        rt_target_screen(args, (struct rt_phone_options){.warn = rt_cli_warn}, &err);
    bool ok = screen && read_point(args->words.items[0], screen, &point, &err);
    if (ok && rt_args_has(args, "json"))
        print_json(args->arena, rt_choose(args->arena, screen, point), point);
    else if (ok)
        print_step(args->arena, screen, rt_choose(args->arena, screen, point));
    rt_screen_release(screen);
    return ok ? 0 : rt_cli_fail(&err);
}

const struct rt_cli_command rt_cli_selector = {
    .name = "selector",
    .usage = "X,Y",
    .summary = "Show the selector that would be recorded for a touch",
    .flags =
        (const struct rt_flag[]){
            {"json", 0, NULL, "Print JSON"}, RT_FROM_FLAGS, RT_DEVICE_FLAGS, {0}},
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
