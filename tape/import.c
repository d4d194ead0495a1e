/* A folder of screen dumps and a table of actions, turned into the events of a run. */
#include <stdlib.h>
#include <strings.h>

#include "base/file.h"
#include "base/regex.h"
#include "base/text.h"
#include "screen/dump.h"
#include "screen/keycodes.h"
#include "tape/tape.h"

#define MAX_TABLE_BYTES (1 << 20)
#define SWIPE_MS 400
#define LONG_PRESS_MS 1000

enum column {
    STEP,
    ACTION,
    X,
    Y,
    X2,
    Y2,
    TEXT,
    COLUMNS
};
static const char *const column_names[COLUMNS] = {"step", "action", "x", "y", "x2", "y2", "text"};

enum action {
    TAP,
    LONG_PRESS,
    SWIPE,
    TYPE,
    TYPE_AND_ENTER,
    KEY,
    END,
    ACTIONS
};
static const char *const action_names[ACTIONS] = {"tap",        "long-press", "swipe", "text",
                                                  "text+enter", "key",        "end"};

static const struct {
    const char *name;
    int code;
} keys[] = {{"HOME", 3},       {"BACK", 4},  {"VOLUME_UP", 24}, {"VOLUME_DOWN", 25},
            {"POWER", 26},     {"TAB", 61},  {"ENTER", 66},     {"DEL", 67},
            {"BACKSPACE", 67}, {"MENU", 82}, {"ESCAPE", 111},   {"APP_SWITCH", 187}};

struct step {
    enum action action;
    struct rt_gesture gesture;
    const char *path;
};

struct import {
    struct rt_arena arena;
    const char *folder, *table;
    int line;
    int columns[COLUMNS]; /* where each is in a row, or -1 */
    struct rt_strings row;
    RT_LIST(struct step) steps;
    struct rt_point sizes[2]; /* of the display, upright and on its side */
};

static const char *cell(const struct import *import, enum column column) {
    int at = import->columns[column];
    return at >= 0 && (size_t)at < import->row.count ? import->row.items[at] : "";
}

static bool fail_at_line(const struct import *import, const char *problem, const char *value,
                         struct rt_error *err) {
    return rt_fail(err, RT_BAD_FILE, "%s:%d: %s \"%s\"", import->table, import->line, problem,
                   value);
}

static bool read_header(struct import *import, struct rt_error *err) {
    for (int column = 0; column < COLUMNS; column++) {
        import->columns[column] = -1;
        for (size_t i = 0; i < import->row.count; i++)
            if (!strcasecmp(rt_trimmed(&import->arena, import->row.items[i]), column_names[column]))
                import->columns[column] = (int)i;
        if (import->columns[column] < 0 && column <= ACTION) {
            fail_at_line(import, "the header has no column", column_names[column], err);
            return rt_hint(err, "start with step, action, x, y, x2, y2 and text, between tabs");
        }
    }
    return true;
}

static bool read_point(struct import *import, enum column x, struct rt_point *point,
                       struct rt_error *err) {
    double values[2]; /* a column with empty cells is often saved as 540.0 */
    for (enum column column = x; column <= x + 1; column++) {
        const char *text = rt_trimmed(&import->arena, cell(import, column));
        double *value = &values[column - x];
        if (!rt_regex_test(text, "\\A\\d+(?:\\.0)?\\z") || !rt_parse_double(text, value) ||
            *value > RT_COORDINATE_LIMIT)
            return fail_at_line(import,
                                rt_arena_printf(&import->arena, "%s must be a pixel position, not",
                                                column_names[column]),
                                cell(import, column), err);
    }
    *point = (struct rt_point){(int)values[0], (int)values[1]};
    return true;
}

static bool read_key(struct import *import, int *code, struct rt_error *err) {
    const char *name = rt_trimmed(&import->arena, cell(import, TEXT));
    const char *bare = rt_after(name, "KEYCODE_");
    int64_t number = 0;
    for (size_t i = 0; i < RT_COUNT(keys); i++)
        if (strcasecmp(bare ? bare : name, keys[i].name) == 0)
            number = keys[i].code;
    if (number == 0 && (!rt_parse_int(name, &number) || number <= 0 || number > 999)) {
        fail_at_line(import, "there is no key", name, err);
        return rt_hint(err, "give a name such as HOME, BACK or ENTER, or an Android key code");
    }
    *code = (int)number;
    return true;
}

static bool read_gesture(struct import *import, struct step *step, struct rt_error *err) {
    struct rt_gesture *gesture = &step->gesture;
    switch (step->action) {
    case TAP:
    case LONG_PRESS:
        gesture->hold = step->action == LONG_PRESS ? LONG_PRESS_MS : 0;
        return read_point(import, X, &gesture->at, err);
    case SWIPE:
        *gesture = (struct rt_gesture){.kind = RT_GESTURE_SWIPE, .duration = SWIPE_MS};
        return read_point(import, X, &gesture->at, err) &&
               read_point(import, X2, &gesture->to, err);
    case TYPE:
    case TYPE_AND_ENTER:
        *gesture = (struct rt_gesture){.kind = RT_GESTURE_TEXT, .text = cell(import, TEXT)};
        return *gesture->text || fail_at_line(import, "there is no text to type:", "", err);
    case KEY:
        gesture->kind = RT_GESTURE_KEY;
        return read_key(import, &gesture->key, err);
    default:
        return true;
    }
}

static bool read_step(struct import *import, struct rt_error *err) {
    const char *name = rt_trimmed(&import->arena, cell(import, STEP));
    const char *action = rt_trimmed(&import->arena, cell(import, ACTION));
    struct step step = {0};
    while (step.action < ACTIONS && strcasecmp(action, action_names[step.action]) != 0)
        step.action++;
    if (step.action == ACTIONS) {
        fail_at_line(import, "there is no action", action, err);
        return rt_hint(err, "use tap, long-press, swipe, text, text+enter, key or end");
    }
    if (import->steps.count > 0 && import->steps.items[import->steps.count - 1].action == END)
        return fail_at_line(import, "after `end` comes", action, err);
    int64_t number;
    if (!rt_parse_int(name, &number) || number < 0)
        return fail_at_line(import, "a step must be a number, not", name, err);
    step.path = rt_arena_printf(&import->arena, "%s/%s.xml", import->folder, name);
    if (!rt_is_file(step.path)) /* a spreadsheet drops the leading zero */
        step.path =
            rt_arena_printf(&import->arena, "%s/%02lld.xml", import->folder, (long long)number);
    if (!rt_is_file(step.path))
        return fail_at_line(import, "this step has no screen", step.path, err);
    if (!read_gesture(import, &step, err))
        return false;
    RT_PUSH(&import->arena, import->steps, step);
    return true;
}

/* A spreadsheet puts quotes around a cell that holds a quote or a tab, and doubles those inside. */
static struct rt_strings cells_of(struct rt_arena *arena, const char *line) {
    struct rt_strings cells = {0};
    for (const char *at = line;; at++) {
        const char *quoted =
            rt_regex_first(arena, at, "\\A\"(?:[^\"]++|\"\")*+\"(?=\\t|\\z)", NULL);
        size_t size = quoted ? strlen(quoted) : strcspn(at, "\t");
        struct rt_buf cell = {0};
        rt_buf_add(&cell, at, quoted ? 0 : size);
        for (size_t i = 1; quoted && i + 1 < size; i += 1 + (at[i] == '"'))
            rt_buf_putc(&cell, at[i]);
        RT_PUSH(arena, cells, rt_buf_finish(&cell, arena));
        at += size;
        if (!*at)
            return cells;
    }
}

static bool read_table(struct import *import, struct rt_error *err) {
    const char *text = rt_file_read_text(&import->arena, import->table, MAX_TABLE_BYTES, err);
    if (!text)
        return err->code == RT_BAD_FILE &&
               rt_hint(err, "the folder must hold actions.tsv, and 01.xml, 02.xml and so on");
    struct rt_strings lines = rt_split(&import->arena, text, '\n');
    bool has_header = false;
    for (size_t i = 0; i < lines.count; i++) {
        if (!*rt_trimmed(&import->arena, lines.items[i]))
            continue;
        import->line = (int)i + 1;
        import->row = cells_of(&import->arena, lines.items[i]);
        if (!(has_header ? read_step(import, err) : read_header(import, err)))
            return false;
        has_header = true;
    }
    return import->steps.count > 0 || rt_fail(err, RT_BAD_FILE, "%s: has no steps", import->table);
}

/* A dump of a dialog covers only part of the display, so all of them are asked. */
static bool measure(struct import *import, struct rt_error *err) {
    for (size_t i = 0; i < import->steps.count; i++) {
        struct rt_screen *screen = rt_dump_read(import->steps.items[i].path, 0, 0, err);
        if (!screen)
            return false;
        struct rt_point *size = &import->sizes[screen->rotation % 2];
        *size = (struct rt_point){RT_MAX(size->x, screen->width), RT_MAX(size->y, screen->height)};
        rt_screen_release(screen);
    }
    return true;
}

static struct rt_screen *read_screen(const struct import *import, const char *path,
                                     struct rt_error *err) {
    struct rt_screen *screen = rt_dump_read(path, 0, 0, err);
    struct rt_point size = import->sizes[screen ? screen->rotation % 2 : 0];
    if (screen && (screen->width != size.x || screen->height != size.y)) {
        rt_screen_release(screen);
        screen = rt_dump_read(path, size.x, size.y, err);
    }
    return screen;
}

/* Text goes to the focused field; where the dump shows none, to the one that was just tapped. */
static bool types_password(const struct step *step, const struct rt_screen *screen,
                           struct rt_point last_tap) {
    if (step->gesture.kind != RT_GESTURE_TEXT)
        return false;
    const struct rt_node *field = rt_screen_focused_field(screen);
    for (int i = 0; !field && i < screen->node_count; i++)
        if (rt_node_is(&screen->nodes[i], RT_NODE_PASSWORD) &&
            rt_rect_contains(screen->nodes[i].bounds, last_tap))
            field = &screen->nodes[i];
    return field && rt_node_is(field, RT_NODE_PASSWORD);
}

static void emit_step(struct rt_sink *sink, const struct step *step, int number,
                      struct rt_screen *screen, bool secret) {
    struct rt_step_run run = {.number = number};
    sink->hear(sink, &(struct rt_event){.kind = RT_EVENT_SCREEN, .step = &run, .screen = screen});
    struct rt_event event = {
        .kind = RT_EVENT_GESTURE,
        .step = &run,
        .gesture = {.gesture = &step->gesture, .screen = screen, .secret = secret}};
    if (step->action != END)
        sink->hear(sink, &event);
    if (step->action == TYPE_AND_ENTER) {
        struct rt_gesture enter = {.kind = RT_GESTURE_KEY, .key = RT_KEYCODE_ENTER};
        event.gesture.gesture = &enter;
        event.gesture.secret = false;
        sink->hear(sink, &event);
    }
}

static bool emit(struct import *import, struct rt_sink *sink, struct rt_error *err) {
    struct rt_device device = {.name = rt_path_name(import->folder),
                               .driver = "import",
                               .cheap_reads = true,
                               .is_imported = true};
    sink->hear(sink, &(struct rt_event){.kind = RT_EVENT_FLOW_BEGIN, .flow_begin.device = &device});
    struct rt_mask mask = {0};
    struct rt_point last_tap = {-1, -1};
    size_t done = 0;
    for (; done < import->steps.count; done++) {
        struct step *step = &import->steps.items[done];
        struct rt_screen *screen = read_screen(import, step->path, err);
        if (!screen)
            break;
        bool secret = types_password(step, screen, last_tap);
        if (secret)
            rt_mask_add(&mask, "PASSWORD", step->gesture.text);
        if (step->action == TAP)
            last_tap = step->gesture.at;
        struct rt_screen *masked = rt_screen_masked(screen, &mask);
        emit_step(sink, step, (int)done + 1, masked, secret);
        rt_screen_release(masked);
        rt_screen_release(screen);
    }
    rt_mask_destroy(&mask);
    sink->hear(sink, &(struct rt_event){.kind = RT_EVENT_FLOW_END});
    return done == import->steps.count;
}

bool rt_tape_import(const char *folder, const char *path, int *screens, struct rt_error *err) {
    struct import import = {0};
    import.folder = rt_path_join(&import.arena, folder, ".");
    import.table = rt_path_join(&import.arena, folder, "actions.tsv");
    const char *draft = rt_draft_path(&import.arena, path);
    struct rt_tape_writer *writer =
        read_table(&import, err) && measure(&import, err) ? rt_tape_create(draft, NULL, err) : NULL;
    bool ok = writer && emit(&import, rt_tape_sink(writer), err);
    ok = rt_draft_finish(draft, rt_tape_finish(writer, ok ? err : NULL) && ok, path, err);
    *screens = (int)import.steps.count;
    rt_arena_destroy(&import.arena);
    return ok;
}
