#include "session/matrix/stage.h"

#include <stdlib.h>

#include "base/cancel.h"
#include "base/image.h"
#include "base/text.h"
#include "device/phone.h"

enum {
    REST_MS = 500,
    MOST_REST_MS = 3000,
    LOOK_MS = 30000,
    BLACK = 8,       /* of 255, at most */
    BAR_PERCENT = 6, /* of the display, at each edge */
};

struct rt_stage {
    struct rt_stagehand stagehand;
    const struct rt_matrix *matrix;
    const char *label;
    struct rt_device *device;
    struct rt_phone_settings settings;
    bool has_begun;

    /* Of the flow that is running. */
    struct rt_arena arena;
    struct rt_look look;
    struct rt_cell place;
};

/* On a bar or the keyboard, which are drawn even over a secure window. */
static bool is_the_systems(const struct rt_screen *tree, struct rt_point point) {
    for (int i = 0; tree && i < tree->window_count; i++) {
        const struct rt_window *window = &tree->windows[i];
        bool is_bar = window->type == RT_WINDOW_SYSTEM &&
                      (rt_rect_height(window->bounds) < tree->height / 4 ||
                       rt_rect_width(window->bounds) < tree->width / 4);
        if ((is_bar || window->type == RT_WINDOW_KEYBOARD) &&
            rt_rect_contains(window->bounds, point))
            return true;
    }
    return false;
}

static bool is_black(const struct rt_image *image, const struct rt_screen *tree) {
    int left = image->width * BAR_PERCENT / 100, top = image->height * BAR_PERCENT / 100;
    for (int y = top; y < image->height - top; y++)
        for (int x = left; x < image->width - left; x++) {
            const uint8_t *pixel = image->pixels + 4 * ((size_t)y * image->width + x);
            if ((pixel[0] > BLACK || pixel[1] > BLACK || pixel[2] > BLACK) &&
                !is_the_systems(tree, (struct rt_point){x, y}))
                return false;
        }
    return true;
}

bool rt_check_frame(const struct rt_buf *png, const struct rt_screen *tree, struct rt_error *err) {
    struct rt_image image = {0};
    if (!rt_image_decode(png->data, png->size, &image, err))
        return false;
    bool black = is_black(&image, tree);
    rt_image_free(&image);
    if (!black)
        return true;
    rt_fail(err, RT_SECURE_SCREEN, "the frame is black");
    return rt_hint(err, "the display may be off, or the window may have FLAG_SECURE");
}

bool rt_await_redraw(struct rt_device *device, struct rt_error *err) {
    struct rt_clock *clock = device->clock;
    rt_ms until = clock->now(clock) + MOST_REST_MS;
    uint64_t before = 0;
    for (bool first = true;; first = false) {
        uint64_t now;
        if (!device->ops->fingerprint(device, clock->now(clock) + LOOK_MS, &now, err))
            return false;
        if (!first && (now == before || clock->now(clock) >= until))
            return true;
        before = now;
        clock->sleep(clock, REST_MS);
    }
}

static bool prepare(struct rt_stagehand *stagehand, const char *app, struct rt_error *err) {
    struct rt_stage *stage = (struct rt_stage *)stagehand;
    bool changed;
    stage->look.app = app;
    stage->has_begun = true;
    bool ok = rt_cell_clear(&stage->place, err) &&
              rt_settings_apply(&stage->settings, &stage->look, &changed, err) &&
              (!changed || rt_await_redraw(stage->device, err));
    if (!ok && err->code == RT_TIMEOUT) /* which would count against the app */
        err->code = RT_ADB_FAILED;
    return ok;
}

static bool check(struct rt_stagehand *stagehand, struct rt_error *err) {
    return rt_settings_check(&((struct rt_stage *)stagehand)->settings, err);
}

static bool keep(struct rt_stagehand *stagehand, const struct rt_shot *shot, struct rt_error *err) {
    struct rt_stage *stage = (struct rt_stage *)stagehand;
    return rt_check_frame(shot->display, shot->tree, err) &&
           rt_cell_save(&stage->arena, &stage->place, shot->name,
                        shot->crop ? shot->crop : shot->display, shot->crop ? NULL : shot->tree,
                        err);
}

struct rt_stage *rt_stage_open(const struct rt_matrix *matrix, const struct rt_matrix_device *which,
                               struct rt_device *device) {
    struct rt_stage *stage = rt_alloc(sizeof *stage);
    *stage = (struct rt_stage){
        .stagehand = {prepare, keep, check},
        .matrix = matrix,
        .label = which->label,
        .device = device,
        .settings = {.adb = rt_phone_adb(device), .api = which->api, .of_run = true}};
    return stage;
}

/* Each flow has a folder of its own, so that one flow's frames never replace
 * or outlive another's. */
static struct rt_cell place_of(struct rt_stage *stage, const struct rt_matrix_cell *cell,
                               const struct rt_program *program) {
    const struct rt_matrix *matrix = stage->matrix;
    struct rt_cell place = {matrix->run, stage->label, matrix->side};
    for (size_t i = 0; i < matrix->group.count; i++)
        RT_PUSH(&stage->arena, place.values, matrix->group.items[i]);
    for (size_t i = 0; i < cell->values.count; i++)
        RT_PUSH(&stage->arena, place.values, cell->values.items[i]);
    RT_PUSH(&stage->arena, place.values, program->config.name);
    return place;
}

bool rt_stage_run(struct rt_stage *stage, const struct rt_matrix_cell *cell,
                  const struct rt_program *program, struct rt_device *device,
                  const struct rt_run_options *options, struct rt_outcome *outcome) {
    if (!stage)
        return rt_run(program, device, options, outcome);
    struct rt_run_options staged = *options;
    staged.stagehand = &stage->stagehand;
    stage->look = cell->look;
    stage->place = place_of(stage, cell, program);
    bool passed = rt_run(program, device, &staged, outcome);
    struct rt_error err;
    if (!passed && !rt_cell_failed(&stage->place, outcome->fault.error.message, &err) &&
        device->warn)
        device->warn(device->warn_context, err.message);
    rt_arena_destroy(&stage->arena);
    return passed;
}

bool rt_stage_close(struct rt_stage *stage, struct rt_error *err) {
    if (!stage)
        return true;
    bool cancelled = rt_cancelled();
    rt_cancel_reset();
    bool ok = !stage->has_begun ||
              rt_settings_restore(&stage->settings, &stage->arena, &(struct rt_strings){0}, err);
    if (cancelled)
        rt_cancel();
    rt_arena_destroy(&stage->arena);
    free(stage);
    return ok;
}
