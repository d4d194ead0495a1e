#include "agent/workflow/convert.h"

#include <strings.h>

#include "agent/terms.h"
#include "base/regex.h"
#include "base/template.h"
#include "base/text.h"
#include "compiler/document.h"
#include "compiler/format/format.h"
#include "screen/keycodes.h"

enum {
    SETTLING_SECONDS = 2, /* DroidClaw's own pause between steps */
    LONGEST_SLEEP = 100,  /* seconds; a `shell` step may take 120 */
    LONGEST_WAIT = 86400,
    LARGEST_COORDINATE = 10000,
    LARGEST_KEY = 999,
    LONGEST_FIELD = 500, /* characters that `clear` erases */
};

struct converter {
    struct rt_input input;
    struct rt_strings lines;
    struct rt_buf body;
    int steps;
    const char *app;      /* the header's */
    const char *launched; /* the first app that a step launches */
    bool has_clipboard;   /* the flow has set it, and the device cannot have changed it since */
};

/* A step's name and value; a bare step has no value. */
struct step {
    const struct rt_yaml *name, *value;
};

static void put(struct converter *c, const char *format, ...) RT_PRINTF(2, 3);
static void put(struct converter *c, const char *format, ...) {
    va_list args;
    va_start(args, format);
    rt_buf_puts(&c->body, "- ");
    rt_buf_vprintf(&c->body, format, args);
    rt_buf_putc(&c->body, '\n');
    va_end(args);
    c->steps++;
}

/* DroidClaw has no variables, so a `${` is text. */
static const char *literal(struct converter *c, const char *text) {
    return rt_quoted(c->input.arena, rt_template_escape(c->input.arena, text));
}

static bool refuse(struct converter *c, struct step step, const char *wanted) {
    bool has_value = step.value && step.value->kind != RT_YAML_NULL;
    return rt_report(&c->input, RT_PROBLEM_BAD_VALUE, (has_value ? step.value : step.name)->span,
                     "`%s` takes %s", step.name->text, wanted);
}

/* The value as it is written; NULL, reported, if there is none. */
static const char *text_of(struct converter *c, struct step step, const char *wanted) {
    if (step.value && step.value->kind != RT_YAML_NULL && !rt_is_empty(step.value->text))
        return step.value->text;
    refuse(c, step, wanted);
    if (step.value && step.value->kind == RT_YAML_NULL)
        rt_advise(&c->input, "put the text in quotes");
    return NULL;
}

static bool is_number(const struct rt_yaml *node, double most, double *number) {
    return node && node->text && rt_parse_double(node->text, number) && *number >= 0 &&
           *number <= most;
}

/* The keys of a selector for a text or for `[x, y]`; NULL, reported, if it is neither. */
static const char *target_of(struct converter *c, struct step step) {
    static const char wanted[] = "a text, or [x, y] from 0 to 10000";
    if (!step.value || step.value->kind != RT_YAML_LIST) {
        const char *text = text_of(c, step, wanted);
        return text ? rt_arena_printf(c->input.arena, "like: %s", literal(c, text)) : NULL;
    }
    struct rt_yaml *const *numbers = step.value->children.items;
    double x, y;
    if (step.value->children.count == 2 && is_number(numbers[0], LARGEST_COORDINATE, &x) &&
        is_number(numbers[1], LARGEST_COORDINATE, &y))
        return rt_arena_printf(c->input.arena, "point: \"%d,%d\"", (int)(x + .5), (int)(y + .5));
    refuse(c, step, wanted);
    return NULL;
}

static void tap(struct converter *c, struct step step) {
    const char *target = target_of(c, step);
    if (!target)
        return;
    put(c, "tapOn:\n    %s", target);
    c->has_clipboard &= !rt_regex_test(target, "(?i)\\b(?:copy|cut)\\b");
}

static void long_press(struct converter *c, struct step step) {
    const char *target = target_of(c, step);
    if (target)
        put(c, "longPressOn:\n    %s\n    duration: 1000", target);
}

static void type(struct converter *c, struct step step) {
    const char *text = text_of(c, step, "a text");
    if (text)
        put(c, "inputText: %s", literal(c, text));
}

/* The index of the value in `table`; -1, reported, if it is none of them. */
static int choose(struct converter *c, struct step step, const struct rt_pair *table,
                  size_t count) {
    struct rt_strings names = {0};
    for (size_t i = 0; i < count; i++) {
        if (step.value && step.value->text && strcasecmp(step.value->text, table[i].name) == 0)
            return (int)i;
        RT_PUSH(c->input.arena, names, table[i].name);
    }
    refuse(c, step,
           rt_arena_printf(c->input.arena, "one of %s", rt_joined(c->input.arena, names, ", ")));
    if (step.value && step.value->text)
        rt_advise_nearest(&c->input, step.value->text, names);
    return -1;
}

/* A swipe names the way of the finger, and a scroll the opposite one. */
static void swipe(struct converter *c, struct step step) {
    static const struct rt_pair starts[] = {
        {"up", "50%,63%"}, {"down", "50%,21%"}, {"left", "74%,50%"}, {"right", "19%,50%"}};
    int way = choose(c, step, starts, RT_COUNT(starts));
    if (way < 0)
        return;
    way ^= rt_equal(step.name->text, "scroll");
    put(c, "swipe:\n    start: \"%s\"\n    end: \"%s\"\n    duration: 300", starts[way].value,
        starts[way ^ 1].value);
}

/* A short pause only lets the screen settle, which each of our steps waits for by itself. */
static void pause_for(struct converter *c, struct step step) {
    double seconds;
    if (!is_number(step.value, LONGEST_WAIT, &seconds)) {
        refuse(c, step, "a number of seconds, up to 86400");
        return;
    }
    int left = seconds > SETTLING_SECONDS ? (int)(seconds + .999) : 0;
    for (; left > 0; left -= LONGEST_SLEEP)
        put(c, "shell: sleep %d", RT_MIN(left, LONGEST_SLEEP));
}

/* DroidClaw neither stops an app nor grants it anything. */
static void launch_app(struct converter *c, struct step step) {
    if (c->app) {
        put(c, "launchApp:\n    stopApp: false\n    permissions: {}");
        return;
    }
    rt_report(&c->input, RT_PROBLEM_MISSING_KEY, step.name->span, "`launchApp` needs an `appId`");
    rt_advise(&c->input, "put `appId: com.example.app` and a line with `---` above the steps");
}

static void launch(struct converter *c, struct step step) {
    const char *app = text_of(c, step, "a package");
    if (!app)
        return;
    put(c, "launchApp:\n    appId: %s\n    stopApp: false\n    permissions: {}", literal(c, app));
    c->launched = c->launched ? c->launched : app;
}

static void open_url(struct converter *c, struct step step) {
    const char *url = text_of(c, step, "an address");
    if (url)
        put(c, "openLink: %s", literal(c, url));
}

static void clipboard(struct converter *c, struct step step) {
    const char *text = text_of(c, step, "a text");
    if (text)
        put(c, "setClipboard: %s", literal(c, text));
    c->has_clipboard = true;
}

/* `pasteText` knows only the flow's own clipboard, and the key only the device's. */
static void paste(struct converter *c, struct step step) {
    if (step.value && step.value->kind == RT_YAML_LIST)
        tap(c, step);
    if (c->has_clipboard)
        put(c, "pasteText");
    else
        put(c, "pressKey: %d # Paste", RT_KEYCODE_PASTE);
}

/* DroidClaw goes on whatever the command's exit status. */
static void shell(struct converter *c, struct step step) {
    const char *command = text_of(c, step, "a command");
    if (command)
        put(c, "shell:\n    run: %s\n    optional: true", literal(c, command));
}

static void key_event(struct converter *c, struct step step) {
    double code;
    if (!is_number(step.value, LARGEST_KEY, &code) || code < 1 || code != (int)code)
        refuse(c, step, "the number of an Android key");
    else if (code == RT_KEYCODE_PASTE)
        paste(c, step);
    else {
        put(c, "pressKey: %d", (int)code);
        c->has_clipboard &= code != RT_KEYCODE_CUT && code != RT_KEYCODE_COPY;
    }
}

static void settings(struct converter *c, struct step step) {
#define X(page, action) {page, action},
    static const struct rt_pair pages[] = {RT_SETTINGS_PAGES(X)};
#undef X
    int page = choose(c, step, pages, RT_COUNT(pages));
    if (page >= 0)
        put(c, "shell: am start -a %s", pages[page].value);
}

static void clear(struct converter *c, struct step step) {
    (void)step;
    put(c, "pressKey: %d # End", RT_KEYCODE_MOVE_END);
    put(c, "eraseText: %d", LONGEST_FIELD);
}

/* It only prints its reason: later steps still run. */
static void done(struct converter *c, struct step step) {
    if (!step.value || rt_is_empty(step.value->text))
        return;
    rt_buf_puts(&c->body, "# Done: ");
    rt_put_printable(&c->body, rt_trimmed(c->input.arena, step.value->text));
    rt_buf_putc(&c->body, '\n');
}

static const struct kind {
    const char *name;
    void (*convert)(struct converter *, struct step);
    bool is_bare;     /* it takes no value */
    const char *step; /* in place of `convert` */
} kinds[] = {
    {"launchApp", launch_app, true},
    {"back", NULL, true, "back"},
    {"home", NULL, true, "pressKey: Home"},
    {"enter", NULL, true, "pressKey: Enter"},
    {"clear", clear, true},
    {"tap", tap},
    {"longpress", long_press},
    {"type", type},
    {"swipe", swipe},
    {"scroll", swipe},
    {"wait", pause_for},
    {"launch", launch},
    {"openUrl", open_url},
    {"clipboard", clipboard},
    {"paste", paste},
    {"shell", shell},
    {"keyevent", key_event},
    {"settings", settings},
    {"done", done},
};

static const struct kind *kind_of(struct converter *c, const struct rt_yaml *name) {
    struct rt_strings names = {0};
    for (size_t i = 0; i < RT_COUNT(kinds); i++) {
        if (rt_equal(kinds[i].name, name->text))
            return &kinds[i];
        RT_PUSH(c->input.arena, names, kinds[i].name);
    }
    rt_report(&c->input, RT_PROBLEM_UNKNOWN_COMMAND, name->span, "DroidClaw has no step `%s`",
              rt_brief(c->input.arena, name->text));
    if (rt_regex_test(name->text, "\\A(?:tapOn|inputText|assert\\w+|pressKey|runFlow)\\z"))
        rt_advise(&c->input, "this is retap's own spelling, which `retap run` takes as it is");
    else
        rt_advise_nearest(&c->input, name->text, names);
    return NULL;
}

static void convert_step(struct converter *c, const struct rt_yaml *node) {
    struct step step = {node};
    if (node->kind == RT_YAML_MAP && node->children.count > 2) {
        rt_report(&c->input, RT_PROBLEM_CONFLICT, node->children.items[2]->span,
                  "a step has one key, and DroidClaw would leave this one out");
        rt_advise(&c->input, "start its line with `- `, to make it a step of its own");
        return;
    }
    if (node->kind == RT_YAML_MAP && node->children.count == 2)
        step = (struct step){node->children.items[0], node->children.items[1]};
    if (!step.name->text || step.name->kind == RT_YAML_NULL) {
        rt_report(&c->input, RT_PROBLEM_BAD_VALUE, node->span,
                  "a step is a name, or a name and a value, not %s", rt_yaml_kind_name(node));
        return;
    }
    const struct kind *kind = kind_of(c, step.name);
    if (kind && kind->is_bare && step.value && step.value->kind != RT_YAML_NULL)
        refuse(c, step, "no value");
    else if (kind && kind->convert)
        kind->convert(c, step);
    else if (kind)
        put(c, "%s", kind->step);
}

/* Carries over the comments on the lines just above `line`, but none above `first`. */
static void copy_comments(struct converter *c, size_t first, size_t line) {
    size_t start = line = RT_MIN(line - 1, c->lines.count);
    while (start > first && rt_regex_test(c->lines.items[start - 1], "\\A(?: {0,2}#|\\s*\\z)"))
        start--;
    for (; start < line; start++) {
        rt_put_printable(&c->body, rt_trimmed(c->input.arena, c->lines.items[start]));
        rt_buf_putc(&c->body, '\n');
    }
}

static const char *header_text(struct converter *c, const struct rt_yaml *header, const char *key) {
    const struct rt_yaml *value = header ? rt_yaml_get(header, key) : NULL;
    if (value && !rt_yaml_is_scalar(value))
        rt_report(&c->input, RT_PROBLEM_BAD_VALUE, value->span, "`%s` takes a text", key);
    return value && value->kind != RT_YAML_NULL && !rt_is_empty(value->text) ? value->text : NULL;
}

static const char *convert(struct converter *c, struct rt_documents documents) {
    const struct rt_yaml *header = documents.second ? documents.first : NULL;
    const struct rt_yaml *steps = documents.second ? documents.second : documents.first;
    if (!steps || steps->kind != RT_YAML_LIST || steps->children.count == 0) {
        rt_report(&c->input, RT_PROBLEM_NO_COMMANDS,
                  steps ? steps->span : (struct rt_span){.line = 1, .column = 1},
                  "there is no list of steps");
        rt_advise(&c->input, steps && rt_yaml_get(steps, "steps")
                                 ? "this is a workflow: run it with `retap agent --workflow`"
                                 : "write steps such as `- tap: Save`, after a line with `---`");
        return NULL;
    }
    const char *name = header_text(c, header, "name");
    c->app = header_text(c, header, "appId");
    for (size_t i = 0, above = 0; i < steps->children.count; i++) {
        const struct rt_yaml *step = steps->children.items[i];
        copy_comments(c, above, step->span.line);
        convert_step(c, step);
        above = RT_MAX(above, step->span.line);
    }
    if (c->steps == 0)
        put(c, "waitForAnimationToEnd");
    const char *app = c->app ? c->app : c->launched ? c->launched : "android";
    return rt_arena_printf(c->input.arena, "appId: %s%s%s\n---\n%s", literal(c, app),
                           name ? "\nname: " : "", name ? rt_quoted(c->input.arena, name) : "",
                           rt_buf_text(&c->body));
}

const char *rt_convert_flow(const char *path, struct rt_arena *arena,
                            struct rt_diagnostics *diagnostics) {
    struct converter c = {.input = {.arena = arena, .path = path}};
    struct rt_documents documents;
    const char *flow = NULL;
    if (rt_input_read(&c.input) && rt_yaml_read(&c.input, &documents)) {
        c.lines = rt_split(arena, c.input.text, '\n');
        flow = convert(&c, documents);
    }
    rt_buf_free(&c.body);
    rt_input_add_errors(&c.input, diagnostics);
    return flow && c.input.errors == 0 ? rt_format_flow(path, flow, arena, diagnostics) : NULL;
}
