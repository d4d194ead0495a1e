/* The page has no script: `details` elements do the folding. */
#include <stdlib.h>

#include "base/file.h"
#include "base/markup.h"
#include "base/text.h"
#include "report/film.h"
#include "report/formats.h"

extern const unsigned char rt_report_css[];

enum {
    STEPS_SHOWN = 500,
    FRAMES_SHOWN = 12,
    LOG_BYTES = 48 << 10,
    LARGEST_LOG = 16 << 20
};

struct page {
    struct rt_buf *out;
    int runs;
    /* Of the attempt that is being written. */
    const json_t *run;
    const json_t **steps;
    size_t step_count;
    struct rt_film film;
    struct rt_arena arena;
};

/* `open` is markup, which the tag `name` closes. Nothing is written for an empty text. */
static void put_in(struct page *p, const char *open, const char *name, const char *text) {
    if (rt_is_empty(text))
        return;
    rt_buf_puts(p->out, open);
    rt_put_xml(p->out, text);
    rt_buf_printf(p->out, "</%s>", name);
}

static void put_note(struct page *p, const char *text) {
    put_in(p, "<p class=\"note\">", "p", text);
}

static const char *duration(struct page *p, long long ms) {
    return ms < 1000 ? rt_arena_printf(&p->arena, "%lld ms", ms)
                     : rt_arena_printf(&p->arena, "%.1f s", (double)ms / 1000);
}

/* One of ours, so that it is safe as a class. */
static const char *status_of(const json_t *object) {
    static const char *const known[] = {"passed", "completed", "flaky", "warned", "skipped"};
    for (size_t i = 0; i < RT_COUNT(known); i++)
        if (rt_has_status(object, known[i]))
            return known[i];
    return "failed";
}

static const char *file_in_folder(struct page *p, const char *name) {
    return rt_path_join(&p->arena, rt_member_text(p->run, "folder"), name);
}

static void put_app_errors(struct page *p, const json_t *step) {
    const json_t *error;
    RT_EACH (error, step, "app_errors")
        put_in(p, "<pre class=\"app-error\">", "pre",
               rt_arena_printf(&p->arena, "%s: %s", rt_member_text(error, "framework"),
                               rt_member_text(error, "text")));
}

static int by_number(const void *a, const void *b) {
    long long x = rt_member_int(*(const json_t *const *)a, "number");
    long long y = rt_member_int(*(const json_t *const *)b, "number");
    return (x > y) - (x < y);
}

/* The results list steps as they end; the page, as they begin. */
static void choose_steps(struct page *p) {
    const json_t *list = json_object_get(p->run, "steps");
    size_t all = json_array_size(list);
    p->step_count = RT_MIN(all, STEPS_SHOWN);
    p->steps = RT_NEW_ARRAY(&p->arena, const json_t *, p->step_count);
    for (size_t i = 0; i < p->step_count; i++)
        p->steps[i] = json_array_get(list, all - p->step_count + i);
    qsort(p->steps, p->step_count, sizeof(const json_t *), by_number);
}

/* The last steps that touched the screen or took a screenshot. */
static void put_strip(struct page *p) {
    RT_LIST(const json_t *) shown = {0};
    for (size_t i = p->step_count; i-- > 0 && shown.count < FRAMES_SHOWN;) {
        struct rt_step_picture frame =
            rt_film_frame(&p->film, rt_member_int(p->steps[i], "number"));
        if ((frame.gesture && frame.screen) || frame.screenshot)
            RT_PUSH(&p->arena, shown, p->steps[i]);
    }
    rt_buf_puts(p->out, "<div class=\"strip\">");
    for (size_t i = shown.count; i-- > 0;) {
        long long number = rt_member_int(shown.items[i], "number");
        rt_buf_puts(p->out, "<figure>");
        rt_put_frame(p->out, &p->film, rt_film_frame(&p->film, number));
        put_in(p, "<figcaption>", "figcaption",
               rt_arena_printf(&p->arena, "%lld. %s", number,
                               rt_member_text(shown.items[i], "words")));
        rt_buf_puts(p->out, "</figure>");
    }
    rt_buf_puts(p->out, "</div>\n");
}

static void put_failure(struct page *p, const json_t *error) {
    struct rt_step_picture frame = rt_film_frame(&p->film, rt_member_int(error, "step"));
    const char *screenshot = file_in_folder(p, "screenshot.png");
    struct rt_error err;
    rt_buf_puts(p->out, "<div class=\"beside failure\"><div>");
    put_in(p, "<pre>", "pre", rt_member_text(error, "text"));
    put_strip(p);
    rt_buf_puts(p->out, "</div><figure>");
    /* A tape answers a screenshot with bare outlines, which say less than a wireframe. */
    bool on_tape = rt_equal(rt_member_text(p->run, "driver"), "tape");
    if (!on_tape && rt_put_screenshot(p->out, &p->film, screenshot, frame.gesture, &err)) {
        rt_buf_puts(p->out, "<figcaption>At the failure</figcaption>");
    } else {
        rt_put_frame(p->out, &p->film, frame);
        put_in(p, "<figcaption>", "figcaption",
               on_tape ? "" : rt_arena_printf(&p->arena, "No screenshot: %s", err.message));
    }
    rt_buf_puts(p->out, "</figure></div>\n");
}

static void put_crashes(struct page *p) {
    const json_t *crash;
    RT_EACH (crash, p->run, "crashes") {
        bool expected = json_is_true(json_object_get(crash, "expected"));
        rt_buf_printf(p->out, "<details class=\"more\"%s>", expected ? "" : " open");
        put_in(p, "<summary>", "summary",
               rt_arena_printf(&p->arena, "%s of %s", expected ? "Expected crash" : "Crash",
                               rt_member_text(crash, "process")));
        put_in(p, "<pre>", "pre",
               rt_arena_printf(&p->arena, "%s\n%s", rt_member_text(crash, "cause"),
                               rt_member_text(crash, "trace")));
        rt_buf_puts(p->out, "</details>\n");
    }
}

static void put_log(struct page *p) {
    const char *path = file_in_folder(p, "logs/device-logcat.txt");
    struct rt_buf log = {0};
    struct rt_error err;
    if (rt_is_file(path) && !rt_file_read(path, LARGEST_LOG, &log, &err)) {
        put_note(p, err.message);
    } else if (log.size) {
        const char *cut =
            log.size > LOG_BYTES ? strchr(log.data + log.size - LOG_BYTES, '\n') : NULL;
        rt_buf_printf(p->out, "<details class=\"more\"><summary>%s</summary>",
                      cut ? "The end of the device's log" : "The device's log");
        put_in(p, "<pre class=\"log\">", "pre", cut ? cut + 1 : log.data);
        rt_buf_puts(p->out, "</details>\n");
    }
    rt_buf_free(&log);
}

static void put_profile(struct page *p, const json_t *step) {
    struct rt_buf parts = {0};
    const char *name;
    json_t *time;
    json_object_foreach (json_object_get(step, "profile"), name, time)
        rt_buf_printf(&parts, "%s%s %lld ms", parts.size ? ", " : "Time: ", name,
                      (long long)json_integer_value(time));
    put_note(p, rt_buf_finish(&parts, &p->arena));
}

static void put_step_line(struct page *p, const json_t *step) {
    double whole = (double)RT_MAX(rt_member_int(p->run, "duration_ms"), 1) / 100;
    long long took = rt_member_int(step, "duration_ms");
    rt_buf_printf(p->out,
                  "<summary><span class=\"number\">%lld</span>"
                  "<span class=\"words\" style=\"padding-left:%lldem\">",
                  rt_member_int(step, "number"), RT_MIN(rt_member_int(step, "depth"), 8));
    rt_put_xml(p->out, rt_member_text(step, "words"));
    if (!rt_has_status(step, "completed"))
        rt_buf_printf(p->out, " <b class=\"badge\">%s</b>", status_of(step));
    if (json_object_get(step, "app_errors"))
        rt_buf_puts(p->out, " <b class=\"badge warned\">app error</b>");
    rt_buf_puts(p->out, "</span>");
    rt_buf_puts(p->out, "<code>");
    rt_put_xml(p->out, rt_member_text(step, "source"));
    rt_buf_printf(p->out,
                  "</code><span class=\"track\"><i style=\"left:%.1f%%;width:%.1f%%\"></i></span>"
                  "<span class=\"time\">%s</span></summary>",
                  RT_MIN((double)rt_member_int(step, "start_ms") / whole, 99), (double)took / whole,
                  duration(p, took));
}

static void put_step(struct page *p, const json_t *step) {
    bool block = json_is_true(json_object_get(step, "block"));
    rt_buf_printf(p->out, "<details class=\"step %s\"%s>", status_of(step),
                  json_object_get(step, "app_errors") ? " open" : "");
    put_step_line(p, step);
    rt_buf_puts(p->out, "<div class=\"beside\"><div>");
    if (rt_member_int(step, "line"))
        put_in(p, "<pre>", "pre",
               rt_arena_printf(&p->arena, "%s:%lld  %s", rt_member_text(step, "file"),
                               rt_member_int(step, "line"), rt_member_text(step, "source")));
    put_in(p, "<p>", "p", rt_member_text(step, "message"));
    put_in(p, "<pre>", "pre", rt_member_text(step, "story"));
    put_app_errors(p, step);
    const json_t *line;
    RT_EACH (line, step, "log")
        put_in(p, "<pre>console.log: ", "pre", json_string_value(line));
    put_profile(p, step);
    rt_buf_puts(p->out, "</div><figure>");
    if (!block)
        rt_put_frame(p->out, &p->film, rt_film_frame(&p->film, rt_member_int(step, "number")));
    rt_buf_puts(p->out, "</figure></div></details>\n");
}

static void put_steps(struct page *p) {
    size_t all = json_array_size(json_object_get(p->run, "steps"));
    long long left_out = rt_member_int(p->run, "steps_left_out") + (long long)(all - p->step_count);
    if (left_out)
        put_note(p, rt_arena_printf(&p->arena, "%lld earlier steps are left out.", left_out));
    for (size_t i = 0; i < p->step_count; i++)
        put_step(p, p->steps[i]);
}

static void put_run(struct page *p, const json_t *run) {
    const json_t *error = json_object_get(run, "error"), *warning;
    struct rt_error err;
    p->run = run;
    choose_steps(p);
    if (!rt_film_open(&p->film, rt_member_text(run, "folder"), p->runs++, &err))
        put_note(p, rt_arena_printf(&p->arena, "No pictures of the steps: %s", err.message));
    if (rt_equal(rt_member_text(run, "driver"), "tape"))
        put_note(p, "It ran on a tape, which says nothing of today's app.");
    if (error)
        put_failure(p, error);
    else
        put_strip(p);
    put_crashes(p);
    RT_EACH (warning, run, "warnings")
        put_in(p, "<p class=\"warning\">", "p", json_string_value(warning));
    put_steps(p);
    if (error)
        put_log(p);
    rt_buf_printf(p->out, "<svg class=\"shapes\" aria-hidden=\"true\"><defs>%s</defs></svg>\n",
                  rt_buf_text(&p->film.shapes));
    rt_film_close(&p->film);
    rt_arena_destroy(&p->arena);
}

static void put_moves(struct page *p, const json_t *flow) {
    const json_t *move;
    RT_EACH (move, flow, "moves")
        put_in(p, "<p class=\"warning\">", "p",
               rt_arena_printf(&p->arena, "It was cut short on %s, and began again: %s",
                               rt_member_text(move, "device"), rt_member_text(move, "message")));
    if (json_object_get(flow, "moves") && json_object_get(flow, "device"))
        put_note(p, rt_arena_printf(&p->arena, "It ended on %s.", rt_member_text(flow, "device")));
}

static void put_flow(struct page *p, const json_t *flow) {
    const json_t *attempt, *step;
    bool ran = !rt_has_status(flow, "skipped"), has_app_error = false;
    RT_EACH (step, flow, "steps")
        has_app_error |= json_object_get(step, "app_errors") != NULL;
    rt_buf_printf(p->out, "<details class=\"flow %s\"%s><summary><b class=\"badge\">%s</b>",
                  status_of(flow), rt_flow_error(flow) ? " open" : "", status_of(flow));
    put_in(p, "<h2>", "h2", rt_member_text(flow, "name"));
    if (has_app_error)
        rt_buf_puts(p->out, "<b class=\"badge warned\">app error</b>");
    if (json_object_get(flow, "moves"))
        rt_buf_puts(p->out, "<b class=\"badge warned\">moved</b>");
    put_in(p, "<code>", "code", rt_member_text(flow, "path"));
    rt_buf_printf(p->out, "<span class=\"time\">%s</span></summary><div class=\"body\">\n",
                  ran ? duration(p, rt_member_int(flow, "duration_ms")) : "");
    put_moves(p, flow);
    size_t earlier = json_array_size(json_object_get(flow, "attempts"));
    RT_EACH (attempt, flow, "attempts") {
        rt_buf_printf(p->out, "<h3>Attempt %zu</h3>\n", attempt_at + 1);
        put_run(p, attempt);
    }
    if (earlier)
        rt_buf_printf(p->out, "<h3>Attempt %zu</h3>\n", earlier + 1);
    if (ran)
        put_run(p, flow);
    else
        put_note(p, "It did not run.");
    rt_buf_puts(p->out, "</div></details>\n");
}

void rt_put_html(struct rt_buf *out, const json_t *results) {
    struct page page = {.out = out}, *p = &page;
    struct rt_totals totals = rt_totals_of(results, &p->arena);
    rt_put_page_head(out, rt_suite_name(results), (const char *)rt_report_css);
    rt_buf_puts(out, "<header>");
    put_in(p, "<h1>", "h1", rt_suite_name(results));
    rt_buf_puts(out, "<p class=\"totals\">");
    rt_put_totals(out, &totals);
    rt_buf_puts(out, "</p>");
    if (totals.started)
        put_note(p, rt_arena_printf(&p->arena, "%s · %s · %s", totals.devices,
                                    rt_local_time(&p->arena, totals.started),
                                    duration(p, totals.duration)));
    rt_buf_puts(out, "</header><main>\n");
    put_in(p, "<pre class=\"trouble\">", "pre", rt_suite_trouble(results));
    const json_t *flow;
    for (int turn = 0; turn < 2; turn++) /* those with a failure first */
        RT_EACH (flow, results, "flows")
            if ((rt_flow_error(flow) == NULL) == turn)
                put_flow(p, flow);
    rt_buf_puts(out, "</main></body></html>\n");
    rt_arena_destroy(&p->arena);
}
