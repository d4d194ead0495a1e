/* Screenshots, recordings, and the questions that a model answers from a screenshot. */
#include <stdlib.h>
#include <strings.h>

#include "base/confine.h"
#include "base/file.h"
#include "base/image.h"
#include "vm/questions.h"

enum {
    LARGEST_REFERENCE = 1 << 28
};

/* Of the greatest distance between two colours, as in Maestro. */
static const double pixel_tolerance = 0.1;

bool rt_op_crop(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    vm->has_crop = true;
    vm->crop = vm->lookup.element->bounds;
    return true;
}

/* `folder/name.extension` in the run's folder; NULL if the name would lead elsewhere. */
static const char *output_path(struct rt_machine *vm, const char *folder, const char *name,
                               const char *extension) {
    const char *inside = rt_path_join(&vm->scratch, folder, rt_vm_masked(vm, name));
    const char *path = rt_path_join(&vm->scratch, vm->options.output_folder,
                                    rt_arena_printf(&vm->scratch, "%s%s", inside, extension));
    if (*rt_trimmed(&vm->scratch, name) && !rt_ends_with(name, "/") &&
        rt_starts_with(inside, rt_arena_printf(&vm->scratch, "%s/", folder)) &&
        rt_leads_into(vm->options.output_folder, path))
        return path;
    rt_vm_soft(vm, "%s does not name a file inside the run's folder", rt_vm_quoted(vm, name));
    rt_hint(&vm->err, "give a relative path, and choose the folder with --test-output-dir");
    return NULL;
}

static bool write_image(struct rt_machine *vm, const char *path, const struct rt_image *image) {
    struct rt_buf png = {0};
    bool ok =
        rt_image_encode(image, &png, &vm->err) && rt_file_write(path, png.data, png.size, &vm->err);
    rt_buf_free(&png);
    return ok;
}

static bool capture(struct rt_machine *vm, struct rt_buf *png, const char *path) {
    if (!rt_vm_screenshot(vm, png))
        return false;
    rt_vm_emit(vm, (struct rt_event){.kind = RT_EVENT_SCREENSHOT,
                                     .screenshot = {png->data, png->size, path}});
    return true;
}

static bool decode_crop(struct rt_machine *vm, const struct rt_buf *png, struct rt_image *image) {
    if (!rt_image_decode(png->data, png->size, image, &vm->err))
        return false;
    if (!vm->has_crop)
        return true;
    struct rt_image whole = *image;
    *image = rt_image_crop(&whole, vm->crop.left, vm->crop.top, vm->crop.right, vm->crop.bottom);
    rt_image_free(&whole);
    return (image->width > 0 && image->height > 0) ||
           rt_vm_soft(vm, "the element of `cropOn` takes up no room on the screen");
}

/* A tape need not hold a picture of every screen. */
static bool lacks_pixels(struct rt_machine *vm) {
    if (!vm->device->is_tape || vm->err.code == RT_APP_CRASHED || vm->err.code == RT_INTERRUPTED)
        return false;
    rt_vm_warn(vm, "%s", vm->err.message);
    return true;
}

static bool hand_to_stagehand(struct rt_machine *vm, struct rt_shot shot) {
    struct rt_stagehand *stagehand = vm->options.stagehand;
    if (!stagehand)
        return true;
    if (!stagehand->check(stagehand, &vm->err) || !rt_vm_check_unlocked(vm))
        return false;
    struct rt_screen *tree =
        rt_vm_screen(vm) ? rt_screen_masked(rt_vm_screen(vm), vm->options.mask) : NULL;
    shot.name = rt_vm_masked(vm, shot.name);
    shot.tree = tree;
    bool ok = stagehand->keep(stagehand, &shot, &vm->err);
    rt_screen_release(tree);
    return ok;
}

static bool save_shot(struct rt_machine *vm, const char *name, const char *path,
                      const struct rt_buf *png) {
    struct rt_image image = {0};
    struct rt_buf crop = {0};
    const struct rt_buf *kept = vm->has_crop ? &crop : png;
    bool ok = (!vm->has_crop ||
               (decode_crop(vm, png, &image) && rt_image_encode(&image, &crop, &vm->err))) &&
              rt_file_write(path, kept->data, kept->size, &vm->err) &&
              hand_to_stagehand(vm, (struct rt_shot){name, png, vm->has_crop ? &crop : NULL});
    rt_image_free(&image);
    rt_buf_free(&crop);
    return ok;
}

bool rt_op_screenshot(struct rt_machine *vm, const int32_t *arg) {
    const char *name = rt_vm_expand(vm, arg[0], "");
    const char *path = name ? output_path(vm, "takeScreenshot", name, ".png") : NULL;
    if (!path)
        return false;
    struct rt_buf png = {0};
    bool ok = capture(vm, &png, path) ? save_shot(vm, name, path, &png) : lacks_pixels(vm);
    rt_buf_free(&png);
    return ok;
}

static const char *find_reference(struct rt_machine *vm, const char *name) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".gif", ".bmp"};
    struct rt_arena *arena = &vm->scratch;
    const char *dot = strrchr(rt_path_name(name), '.');
    bool has_extension = false;
    for (size_t i = 0; dot && i < RT_COUNT(extensions); i++)
        has_extension |= strcasecmp(dot, extensions[i]) == 0;
    name = has_extension ? name : rt_arena_printf(arena, "%s.png", name);
    uint32_t source = vm->program->code.items[vm->next - 1].span.source;
    const char *folders[] = {
        rt_path_folder(arena, rt_program_source_path(vm->program, source, arena)),
        rt_path_join(arena, vm->options.output_folder, "takeScreenshot"), "."};
    for (size_t i = 0; i < RT_COUNT(folders); i++) {
        const char *path = rt_path_join(arena, folders[i], name);
        if (rt_is_file(path))
            return path;
    }
    rt_vm_soft(vm, "there is no reference image %s", rt_vm_quoted(vm, name));
    rt_hint(&vm->err, "make it with `takeScreenshot`, and put it beside the flow");
    return NULL;
}

static bool load_reference(struct rt_machine *vm, const char *path, struct rt_image *image) {
    struct rt_buf file = {0};
    bool ok = rt_file_read(path, LARGEST_REFERENCE, &file, &vm->err) &&
              rt_image_decode(rt_buf_text(&file), file.size, image, &vm->err);
    rt_buf_free(&file);
    if (!ok && vm->err.code == RT_UNAVAILABLE) /* a failing disk is no fault of the app */
        return false;
    return ok || rt_vm_soft(vm, "cannot use the reference image %s: %s", path, vm->err.message);
}

static bool compare(struct rt_machine *vm, const char *path, const struct rt_image *reference,
                    const struct rt_image *actual, double threshold) {
    if (reference->width != actual->width || reference->height != actual->height)
        return rt_vm_soft(vm, "the screenshot is %dx%d, but %s is %dx%d", actual->width,
                          actual->height, path, reference->width, reference->height);
    struct rt_image marked = {0};
    double pixels = (double)actual->width * actual->height;
    double alike =
        100 * (pixels - (double)rt_image_differences(reference, actual, pixel_tolerance, &marked)) /
        pixels;
    bool ok = alike >= threshold;
    if (!ok) {
        const char *diff =
            output_path(vm, "assertScreenshot", rt_path_stem(&vm->scratch, path), "_diff.png");
        if (diff && write_image(vm, diff, &marked))
            rt_buf_printf(&vm->story, "the differences are marked in %s\n", diff);
        rt_vm_soft(vm, "only %.2f%% of the screenshot is like %s, and %g%% must be", alike, path,
                   threshold);
    }
    rt_image_free(&marked);
    return ok;
}

bool rt_op_assert_screenshot(struct rt_machine *vm, const int32_t *arg) {
    const char *name = rt_vm_expand(vm, arg[0], "");
    const char *percent = name ? rt_vm_expand(vm, arg[1], "95") : NULL;
    double threshold;
    if (!percent)
        return false;
    if (!rt_parse_double(percent, &threshold) || !(threshold >= 0 && threshold <= 100))
        return rt_vm_soft(vm, "`thresholdPercentage` must be a number from 0 to 100, not %s",
                          rt_vm_quoted(vm, percent));
    const char *path = find_reference(vm, name);
    struct rt_image reference = {0}, actual = {0};
    struct rt_buf png = {0};
    bool ok = path && load_reference(vm, path, &reference) && capture(vm, &png, NULL) &&
              decode_crop(vm, &png, &actual) && compare(vm, path, &reference, &actual, threshold);
    rt_buf_free(&png);
    rt_image_free(&reference);
    rt_image_free(&actual);
    return ok;
}

bool rt_op_start_recording(struct rt_machine *vm, const int32_t *arg) {
    const char *name = rt_vm_expand(vm, arg[0], "");
    const char *path = name ? output_path(vm, "startRecording", name, ".mp4") : NULL;
    if (!path || vm->recording)
        return path != NULL;
    if (!rt_vm_control(vm, &(struct rt_control){.kind = RT_CONTROL_START_RECORDING}, NULL))
        return false;
    vm->recording = rt_strdup(path);
    return true;
}

bool rt_op_stop_recording(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    char *path = vm->recording;
    struct rt_answer video = {0};
    if (!path)
        return true;
    vm->recording = NULL;
    bool ok = rt_vm_control(vm, &(struct rt_control){.kind = RT_CONTROL_STOP_RECORDING}, &video) &&
              (!video.data.size || rt_file_write(path, video.data.data, video.data.size, &vm->err));
    rt_buf_free(&video.data);
    free(path);
    return ok;
}

bool rt_op_ask_assert(struct rt_machine *vm, const int32_t *arg) {
    struct rt_reply reply = {0};
    return rt_vm_ask(vm, RT_QUESTION_ASSERTION, arg[0], NULL, &reply) &&
           (reply.yes || rt_vm_soft(vm, "the model finds the assertion false: %s", reply.text));
}

bool rt_op_ask_defects(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    struct rt_reply reply = {0};
    return rt_vm_ask(vm, RT_QUESTION_DEFECTS, RT_NONE, NULL, &reply) &&
           (reply.yes || rt_vm_soft(vm, "the model finds a defect: %s", reply.text));
}

bool rt_op_ask_text(struct rt_machine *vm, const int32_t *arg) {
    struct rt_reply reply = {.text = ""};
    if (!rt_vm_ask(vm, RT_QUESTION_TEXT, arg[0], rt_vm_string(vm, arg[1]), &reply))
        return false;
    rt_vm_set(vm, rt_vm_string(vm, arg[1]), reply.text);
    return true;
}
