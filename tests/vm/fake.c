#include "tests/vm/fake.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/image.h"
#include "compiler/compiler.h"

enum {
    WIDTH = 1000,
    HEIGHT = 2000,
    ROW = 100,
    MOST_NODES = 32,
    STOCK_READ = 2400,
};

#define FAKE_OF(pointer, member) \
    ((struct fake *)(void *)((char *)(pointer)-offsetof(struct fake, member)))

struct view {
    int identity;
    char text[80], flags[8];
    struct rt_rect bounds;
};

struct page {
    struct view views[MOST_NODES];
    int count;
    bool exists;
};

static bool is(const struct view *view, char flag) {
    return strchr(view->flags, flag) != NULL;
}

/* Negative while the cue is not due. */
static rt_ms age_of(const struct fake *fake, const struct cue *cue) {
    if (!cue->nodes || cue->after > fake->actions)
        return -1;
    return fake->clock.time - fake->action_times[cue->after] - cue->delay;
}

static struct view parse_view(const struct fake *fake, struct rt_strings parts, rt_ms age) {
    struct view view = {.identity = (int)strtol(parts.items[0], NULL, 10)};
    snprintf(view.flags, sizeof view.flags, "%s", parts.count > 3 ? parts.items[3] : "");
    const char *held = is(&view, 'e') ? fake->fields[view.identity] : "";
    if (is(&view, 't'))
        snprintf(view.text, sizeof view.text, "%s %d", parts.items[1],
                 (int)(fake->clock.time / 50));
    else
        snprintf(view.text, sizeof view.text, "%s", *held ? held : parts.items[1]);
    if (*held && is(&view, 's'))
        memset(view.text, '*', strlen(held));
    int top = (int)strtol(parts.items[2], NULL, 10) + (is(&view, 'm') ? (int)(age / 4 % 1500) : 0);
    view.bounds = is(&view, 'w') || is(&view, 'l') ? (struct rt_rect){0, 0, WIDTH, HEIGHT}
                  : is(&view, 'k')                 ? (struct rt_rect){0, top, WIDTH, HEIGHT}
                                                   : (struct rt_rect){0, top, WIDTH, top + ROW};
    return view;
}

/* Like a real list, it reuses its views and clips them. */
static void list_page(const struct fake *fake, struct page *page) {
    page->views[page->count++] = (struct view){1, "", "l", {0, 0, WIDTH, HEIGHT}};
    for (int row = fake->scrolled / ROW; row < fake->rows && row * ROW < fake->scrolled + HEIGHT;
         row++) {
        struct view *view = &page->views[page->count++];
        int top = row * ROW - fake->scrolled;
        *view = (struct view){
            2 + row % 24, "", "br", {0, RT_MAX(top, 0), WIDTH, RT_MIN(top + ROW, HEIGHT)}};
        snprintf(view->text, sizeof view->text, "Row %d", row + 1);
    }
}

static struct page page_now(const struct fake *fake) {
    struct page page = {0};
    const struct cue *shown = NULL;
    for (const struct cue *cue = fake->cues; cue < fake->cues + FAKE_CUES; cue++) {
        if (age_of(fake, cue) >= 0 && cue->nodes[0] != '!')
            shown = cue;
    }
    page.exists = shown || fake->rows;
    if (fake->rows)
        list_page(fake, &page);
    if (!shown || !*shown->nodes)
        return page;
    struct rt_arena arena = {0};
    struct rt_strings views = rt_split(&arena, shown->nodes, '|');
    for (size_t i = 0; i < views.count; i++)
        page.views[page.count++] =
            parse_view(fake, rt_split(&arena, views.items[i], ','), age_of(fake, shown));
    rt_arena_destroy(&arena);
    return page;
}

static const struct cue *due_crash(const struct fake *fake) {
    int skipped = 0;
    for (const struct cue *cue = fake->cues; cue < fake->cues + FAKE_CUES; cue++) {
        if (age_of(fake, cue) >= 0 && cue->nodes[0] == '!' && skipped++ == fake->crashes_taken)
            return cue;
    }
    return NULL;
}

static bool answers(struct fake *fake, struct rt_error *err) {
    return ++fake->calls != fake->fail_call || rt_fail(err, RT_DEVICE_LOST, "the cable is out");
}

static uint32_t flags_of(const struct fake *fake, const struct view *view) {
    static const struct {
        char letter;
        uint32_t flags;
    } meanings[] = {{'b', RT_NODE_CLICKABLE},
                    {'e', RT_NODE_CLICKABLE | RT_NODE_EDITABLE},
                    {'f', RT_NODE_FOCUSED},
                    {'s', RT_NODE_PASSWORD},
                    {'l', RT_NODE_SCROLLABLE}};
    uint32_t flags = RT_NODE_VISIBLE | (is(view, 'd') ? 0 : RT_NODE_ENABLED);
    for (size_t i = 0; i < RT_COUNT(meanings); i++)
        flags |= is(view, meanings[i].letter) ? meanings[i].flags : 0;
    if (is(view, 'e') && !fake->fields[view->identity][0])
        flags |= RT_NODE_SHOWING_HINT;
    if (is(view, 'l') && !fake->is_stock) {
        flags |= fake->scrolled > 0 ? RT_NODE_SCROLLS_BACKWARD : 0;
        flags |=
            !fake->rows || fake->scrolled + HEIGHT < fake->rows * ROW ? RT_NODE_SCROLLS_FORWARD : 0;
    }
    return flags;
}

static struct rt_screen *screen_now(const struct fake *fake) {
    struct page page = page_now(fake);
    struct rt_screen_builder builder;
    struct rt_node root = {.class_name = "Frame",
                           .package = "com.shop",
                           .bounds = {0, 0, WIDTH, HEIGHT},
                           .flags = RT_NODE_VISIBLE | RT_NODE_ENABLED,
                           .identity = fake->is_stock ? 0 : 1000};
    rt_screen_begin(&builder, fake->device.driver, WIDTH, HEIGHT, 0);
    if (!page.exists)
        return rt_screen_finish(&builder, NULL);
    rt_screen_add_window(
        &builder,
        &(struct rt_window){.focused = true, .opening = page.count && is(page.views, 'o')});
    rt_screen_add_node(&builder, &root);
    for (const struct view *view = page.views; view < page.views + page.count; view++) {
        if (is(view, 'k'))
            rt_screen_add_window(&builder,
                                 &(struct rt_window){.type = RT_WINDOW_KEYBOARD, .layer = 1});
        struct rt_node node = {.text = view->text,
                               .class_name = is(view, 'p') ? "android.widget.ProgressBar" : "View",
                               .id = is(view, 'r') ? "row" : "",
                               .bounds = view->bounds,
                               .flags = flags_of(fake, view),
                               .depth = is(view, 'k') ? 0 : 1 + is(view, 'r'),
                               .selection_start = -1,
                               .selection_end = -1,
                               .max_length = is(view, '1'),
                               .identity = fake->is_stock ? 0 : (uint64_t)view->identity};
        rt_screen_add_node(&builder, &node);
    }
    struct rt_screen *screen = rt_screen_finish(&builder, NULL);
    cr_assert_not_null(screen);
    return screen;
}

static bool fake_read(struct rt_device *device, struct rt_read request, rt_ms deadline,
                      struct rt_reading *reading, struct rt_error *err) {
    (void)request, (void)deadline;
    struct fake *fake = FAKE_OF(device, device);
    rt_ms cost = fake->is_stock ? STOCK_READ : fake->read_cost;
    rt_ms sampled = fake->is_stock ? cost - 100 : cost / 2;
    if (!answers(fake, err))
        return false;
    if (due_crash(fake))
        return rt_fail(err, RT_APP_CRASHED, "the app crashed");
    reading->began = fake->clock.time;
    fake->clock.time += sampled;
    reading->screen = screen_now(fake);
    reading->ended = fake->clock.time += cost - sampled;
    return true;
}

static void count_action(struct fake *fake) {
    if (fake->actions + 1 < (int)RT_COUNT(fake->action_times))
        fake->action_times[++fake->actions] = fake->clock.time;
}

static void take_tap(struct fake *fake, const struct page *page, struct rt_point at) {
    const struct view *hit = NULL;
    for (const struct view *view = page->views; view < page->views + page->count; view++) {
        if (rt_rect_contains(view->bounds, at) && strpbrk(view->flags, "bek"))
            hit = view;
    }
    bool works = hit && !strpbrk(hit->flags, "dmx") && !is(page->views, 'o');
    rt_buf_printf(&fake->log, works ? "tap %s#%d; " : "tap -; ", hit ? hit->text : "",
                  hit ? hit->identity : 0);
}

static void take_text(struct fake *fake, const struct page *page,
                      const struct rt_gesture *gesture) {
    for (const struct view *view = page->views; view < page->views + page->count; view++) {
        if (!is(view, 'f') || is(view, 'd'))
            continue;
        char *held = fake->fields[view->identity];
        size_t length = strlen(held), room = is(view, '1') ? 2 : sizeof fake->fields[0];
        if (gesture->text)
            snprintf(held + length, room - length, "%s", gesture->text);
        else
            held[length - RT_MIN(length, (size_t)gesture->count)] = '\0';
        rt_buf_printf(&fake->log, "field %d=%s; ", view->identity, held);
    }
}

static enum rt_delivery fake_act(struct rt_device *device, const struct rt_gesture *gesture,
                                 rt_ms deadline, struct rt_error *err) {
    (void)deadline;
    struct fake *fake = FAKE_OF(device, device);
    struct page page = page_now(fake);
    if (!answers(fake, err))
        return RT_UNKNOWN;
    if (gesture->kind == RT_GESTURE_TAP) {
        take_tap(fake, &page, gesture->at);
    } else if (gesture->kind == RT_GESTURE_TEXT || gesture->kind == RT_GESTURE_ERASE) {
        take_text(fake, &page, gesture);
    } else if (gesture->kind == RT_GESTURE_KEY) {
        rt_buf_printf(&fake->log, "key %d; ", gesture->key);
    } else if (gesture->kind == RT_GESTURE_PINCH) {
        rt_buf_printf(&fake->log, "pinch %d to %d; ", gesture->span_from, gesture->span_to);
    } else {
        rt_buf_puts(&fake->log, gesture->kind == RT_GESTURE_DRAG ? "drag; " : "swipe; ");
        fake->scrolled += gesture->kind == RT_GESTURE_DRAG ? fake->slip : 0;
        fake->scrolled =
            RT_CLAMP(fake->scrolled + gesture->at.y - gesture->to.y, 0, fake->rows * ROW - HEIGHT);
    }
    fake->clock.time += gesture->hold + gesture->duration;
    count_action(fake);
    return RT_SENT;
}

static bool fake_control(struct rt_device *device, const struct rt_control *request, rt_ms deadline,
                         struct rt_answer *answer, struct rt_error *err) {
    (void)deadline;
    struct fake *fake = FAKE_OF(device, device);
    if (!answers(fake, err))
        return false;
    if (rt_equal(request->app, "com.absent"))
        return rt_fail(err, RT_NOT_FOUND, "com.absent is not installed");
    if (request->kind == RT_CONTROL_LAUNCH)
        fake->launch = *request;
    if (request->kind == RT_CONTROL_DARK_MODE)
        fake->dark = request->on;
    if (request->kind == RT_CONTROL_STOP_RECORDING)
        rt_buf_puts(&answer->data, "video");
    answer->on = request->kind == RT_CONTROL_GET_DARK_MODE && fake->dark;
    struct page page = page_now(fake);
    if (request->kind == RT_CONTROL_STOP && page.count)
        rt_buf_printf(&fake->log, "at %s: ", page.views[0].text);
    rt_buf_printf(&fake->log, "%s; ", rt_control_name(request->kind));
    count_action(fake);
    return true;
}

static bool fake_shell(struct rt_device *device, const char *command, rt_ms deadline,
                       struct rt_output *output, struct rt_error *err) {
    (void)deadline;
    struct fake *fake = FAKE_OF(device, device);
    if (!answers(fake, err))
        return false;
    snprintf(fake->command, sizeof fake->command, "%s", command);
    rt_buf_puts(&output->out, fake->shell_output ? fake->shell_output : "");
    output->status = fake->shell_status;
    count_action(fake);
    return true;
}

/* Ten by twenty pixels, of which a row turns white with each action. */
static bool fake_screenshot(struct rt_device *device, rt_ms deadline, struct rt_buf *png,
                            struct rt_error *err) {
    (void)deadline;
    struct fake *fake = FAKE_OF(device, device);
    uint8_t pixels[20][10 * 4] = {0};
    memset(pixels, 255, sizeof pixels[0] * (size_t)RT_MIN(fake->actions, 20));
    return answers(fake, err) && rt_image_encode(&(struct rt_image){10, 20, pixels[0]}, png, err);
}

static bool fake_fingerprint(struct rt_device *device, rt_ms deadline, uint64_t *hash,
                             struct rt_error *err) {
    (void)deadline;
    struct fake *fake = FAKE_OF(device, device);
    struct rt_screen *screen = screen_now(fake);
    *hash = screen->hash;
    rt_screen_release(screen);
    return answers(fake, err);
}

static void fake_watch(struct rt_device *device, const char *app) {
    (void)device, (void)app;
}

static bool fake_take_crash(struct rt_device *device, struct rt_crash *crash) {
    struct fake *fake = FAKE_OF(device, device);
    const struct cue *cue = due_crash(fake);
    if (!cue)
        return false;
    fake->crashes_taken++;
    *crash = (struct rt_crash){.process = "com.shop", .trace = "at Cart.pay(Cart.java:7)\n"};
    snprintf(crash->cause, sizeof crash->cause, "%s", cue->nodes + 1);
    return true;
}

static bool fake_log_barrier(struct rt_device *device, rt_ms deadline, struct rt_error *err) {
    (void)deadline;
    return answers(FAKE_OF(device, device), err);
}

static void hear(struct rt_sink *sink, const struct rt_event *event) {
    struct rt_buf *out = &FAKE_OF(sink, sink)->events;
    if (event->kind == RT_EVENT_STEP_BEGIN)
        rt_buf_printf(out, "%*sbegin %s\n", event->step->depth, "", event->step->words);
    if (event->kind == RT_EVENT_STEP_END)
        rt_buf_printf(out, "%s %s\n", rt_step_status_name(event->step_end.status),
                      event->step->command);
    if (event->kind == RT_EVENT_WARNING || event->kind == RT_EVENT_LOG)
        rt_buf_printf(out, "%s: %s\n", event->kind == RT_EVENT_LOG ? "log" : "warning",
                      event->text);
    if (event->kind == RT_EVENT_GESTURE && event->gesture.gesture->text)
        rt_buf_printf(out, "typed %s\n", event->gesture.gesture->text);
    if (event->kind == RT_EVENT_SHELL)
        rt_buf_printf(out, "shell %s: %s\n", event->shell.command, event->shell.out);
    if (event->kind == RT_EVENT_HTTP)
        rt_buf_printf(out, "http %s\n", event->http.request->url);
    for (int i = 0; event->kind == RT_EVENT_SCREEN && i < event->screen->node_count; i++)
        rt_buf_printf(out, "shows %s\n", event->screen->nodes[i].text);
}

static void plug_in(struct fake *fake) {
    static const struct rt_device_ops ops = {.read = fake_read,
                                             .act = fake_act,
                                             .control = fake_control,
                                             .shell = fake_shell,
                                             .screenshot = fake_screenshot,
                                             .fingerprint = fake_fingerprint,
                                             .watch = fake_watch,
                                             .take_crash = fake_take_crash,
                                             .log_barrier = fake_log_barrier};
    fake->clock = test_clock_at(fake->action_times[0] = 100000);
    fake->device = (struct rt_device){.ops = &ops,
                                      .clock = &fake->clock.clock,
                                      .name = "fake",
                                      .driver = fake->is_stock ? "stock" : "helper",
                                      .cheap_reads = !fake->is_stock};
    fake->sink.hear = hear;
    fake->options.output_folder = test_path("out");
    RT_PUSH(test_arena(), fake->options.sinks, &fake->sink);
}

static void move_to_test(struct rt_buf *buf) {
    size_t size = buf->size;
    *buf = (struct rt_buf){.data = rt_buf_finish(buf, test_arena()), .size = size};
}

bool fake_run(struct fake *fake, const char *yaml) {
    struct rt_diagnostics diagnostics = {0};
    if (!strstr(yaml, "---"))
        yaml = rt_arena_printf(test_arena(), "appId: com.shop\n---\n%s", yaml);
    struct rt_program *program =
        rt_compile_text(test_path("flow.yaml"), yaml, test_arena(), &diagnostics);
    cr_assert_not_null(program, "%s", program ? "" : diagnostics.items[0].message);
    if (!fake->device.ops)
        plug_in(fake);
    fake->log = fake->events = (struct rt_buf){0};
    struct rt_outcome outcome;
    bool passed = rt_run(program, &fake->device, &fake->options, &outcome);
    fake->outcome = (struct rt_outcome){.fault = outcome.fault,
                                        .screenshot.size = outcome.screenshot.size,
                                        .duration = outcome.duration,
                                        .steps = outcome.steps,
                                        .warnings = outcome.warnings,
                                        .profile = outcome.profile};
    fake->outcome.fault.story = rt_arena_strdup(test_arena(), outcome.fault.story);
    fake->outcome.fault.step.command = NULL;
    fake->outcome.fault.step.words = rt_arena_strdup(test_arena(), outcome.fault.step.words);
    move_to_test(&fake->log);
    move_to_test(&fake->events);
    rt_outcome_free(&outcome);
    rt_program_free(program);
    return passed;
}

const char *fake_log(const struct fake *fake) {
    return rt_buf_text(&fake->log);
}
