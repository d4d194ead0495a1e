/* A device whose screens, failures and crashes come at random. */
#include "device/device.h"
#include "base/cancel.h"
#include "base/image.h"
#include "base/random.h"
#include "tests/fuzz/fuzz.h"

enum {
    /* Looks at the clock, after which the run is cancelled: a flow may loop for ever. */
    PATIENCE = 3000,
    WIDTH = 1000,
    HEIGHT = 2000,
    ROWS = 4,
};

struct dice {
    struct rt_device device;
    struct rt_random random;
    int page, looks;
    rt_ms time;
};

static struct dice dice;

static bool one_in(uint64_t chances) {
    return rt_random_below(&dice.random, chances) == 0;
}

static rt_ms now(struct rt_clock *clock) {
    (void)clock;
    if (++dice.looks > PATIENCE)
        rt_cancel();
    return dice.time;
}

static void sleep_for(struct rt_clock *clock, rt_ms duration) {
    dice.time = now(clock) + RT_CLAMP(duration, 0, INT32_MAX);
}

static bool answers(struct rt_error *err) {
    static const enum rt_code faults[] = {RT_FAILED, RT_NOT_FOUND, RT_ADB_FAILED, RT_SECURE_SCREEN};
    dice.time += 250;
    if (rt_cancelled())
        return rt_fail(err, RT_INTERRUPTED, "interrupted");
    return !one_in(150) ||
           rt_fail(err, faults[rt_random_below(&dice.random, RT_COUNT(faults))], "a fault");
}

static struct rt_screen *page_now(void) {
    static const char *const labels[] = {"A", "B", "Row 1", "Row 2", "", "é\n😀", "A"};
    static const uint32_t kinds[] = {RT_NODE_CLICKABLE, RT_NODE_EDITABLE | RT_NODE_FOCUSED, 0,
                                     RT_NODE_EDITABLE | RT_NODE_FOCUSED | RT_NODE_PASSWORD,
                                     RT_NODE_CHECKED};
    const uint32_t shown = RT_NODE_VISIBLE | RT_NODE_ENABLED;
    struct rt_screen_builder builder;
    rt_screen_begin(&builder, "helper", WIDTH, HEIGHT, 0);
    rt_screen_add_node(&builder, &(struct rt_node){.bounds = {0, 0, WIDTH, HEIGHT},
                                                   .flags = shown | RT_NODE_SCROLLABLE});
    for (int row = 0; row < ROWS; row++) {
        size_t n = (size_t)dice.page + (size_t)row;
        struct rt_node node = {.text = labels[n % RT_COUNT(labels)],
                               .id = "row",
                               .bounds = {0, row * 400, WIDTH, row * 400 + 300},
                               .flags = shown | kinds[n % RT_COUNT(kinds)],
                               .depth = 1,
                               .identity = n + 1};
        rt_screen_add_node(&builder, &node);
    }
    if (dice.page % 3 == 1) {
        rt_screen_add_window(&builder, &(struct rt_window){.type = RT_WINDOW_KEYBOARD, .layer = 1});
        rt_screen_add_node(&builder,
                           &(struct rt_node){.bounds = {0, 1300, WIDTH, HEIGHT}, .flags = shown});
    }
    return rt_screen_finish(&builder, NULL);
}

static bool read_screen(struct rt_device *device, struct rt_read request, rt_ms deadline,
                        struct rt_reading *reading, struct rt_error *err) {
    (void)device, (void)request, (void)deadline;
    rt_ms began = dice.time;
    if (!answers(err))
        return false;
    dice.page += one_in(12);
    *reading = (struct rt_reading){page_now(), began, dice.time};
    return true;
}

static enum rt_delivery act(struct rt_device *device, const struct rt_gesture *gesture,
                            rt_ms deadline, struct rt_error *err) {
    (void)device, (void)gesture, (void)deadline;
    dice.page += one_in(2);
    return answers(err) ? RT_SENT : one_in(2) ? RT_UNSENT : RT_UNKNOWN;
}

static bool control(struct rt_device *device, const struct rt_control *request, rt_ms deadline,
                    struct rt_answer *answer, struct rt_error *err) {
    (void)device, (void)deadline;
    if (answer)
        answer->on = one_in(2);
    if (answer && request->kind == RT_CONTROL_STOP_RECORDING)
        rt_buf_puts(&answer->data, "video");
    return answers(err);
}

static bool shell(struct rt_device *device, const char *command, rt_ms deadline,
                  struct rt_output *output, struct rt_error *err) {
    (void)device, (void)deadline;
    rt_buf_puts(&output->out, one_in(4) ? "\xff\n" : command);
    output->status = one_in(4);
    return answers(err);
}

static bool screenshot(struct rt_device *device, rt_ms deadline, struct rt_buf *png,
                       struct rt_error *err) {
    (void)device, (void)deadline;
    uint8_t pixels[2 * 4 * 4];
    memset(pixels, dice.page * 90, sizeof pixels);
    return answers(err) && rt_image_encode(&(struct rt_image){2, 4, pixels}, png, err);
}

static bool fingerprint(struct rt_device *device, rt_ms deadline, uint64_t *hash,
                        struct rt_error *err) {
    (void)device, (void)deadline;
    *hash = one_in(3);
    return answers(err);
}

static void watch(struct rt_device *device, const char *app) {
    (void)device, (void)app;
}

static bool take_crash(struct rt_device *device, struct rt_crash *crash) {
    now(device->clock); /* a loop of jumps asks only this */
    if (!one_in(400))
        return false;
    *crash = (struct rt_crash){.process = "app", .cause = "A", .trace = "at a.B(B.java:1)\n"};
    return true;
}

static bool log_barrier(struct rt_device *device, rt_ms deadline, struct rt_error *err) {
    (void)device, (void)deadline;
    return answers(err);
}

static void close_device(struct rt_device *device) {
    (void)device;
}

struct rt_device *fuzz_device(uint64_t seed) {
    static const struct rt_device_ops ops = {.read = read_screen,
                                             .act = act,
                                             .control = control,
                                             .shell = shell,
                                             .screenshot = screenshot,
                                             .fingerprint = fingerprint,
                                             .watch = watch,
                                             .take_crash = take_crash,
                                             .log_barrier = log_barrier,
                                             .close = close_device};
    static struct rt_clock clock = {now, sleep_for};
    dice = (struct dice){{&ops, &clock, "dice", "helper", seed % 4 != 0}, {seed}, .time = 100000};
    return &dice.device;
}
