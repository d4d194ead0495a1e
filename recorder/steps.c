#include "recorder/steps.h"

#include <stdlib.h>

#include "base/template.h"
#include "base/text.h"
#include "compiler/fields.h"
#include "compiler/format/selector.h"
#include "compiler/validate.h"
#include "recorder/scrub.h"
#include "screen/keycodes.h"
#include "tape/gesture.h"

#define INDENT 4 /* of a command's keys */

/* A step's text begins with the comments above it. */
static void begin_part(struct rt_draft *draft) {
    if (!draft->is_noted)
        RT_PUSH(draft->arena, draft->starts, draft->body.size);
}

void rt_draft_step(struct rt_draft *draft, const char *format, ...) {
    va_list args;
    va_start(args, format);
    begin_part(draft);
    draft->is_noted = false;
    rt_buf_puts(&draft->body, "- ");
    rt_buf_vprintf(&draft->body, format, args);
    rt_buf_putc(&draft->body, '\n');
    va_end(args);
    draft->saved.steps++;
}

const char *rt_draft_comment(struct rt_draft *draft, const char *text) {
    const char *line = rt_printable(draft->arena, rt_trimmed(draft->arena, text));
    begin_part(draft);
    draft->is_noted = true;
    rt_buf_printf(&draft->body, "# %s\n", line);
    return line;
}

void rt_draft_note(struct rt_draft *draft, const char *format, ...) {
    struct rt_buf text = {0};
    va_list args;
    va_start(args, format);
    rt_buf_vprintf(&text, format, args);
    va_end(args);
    const char *line = rt_draft_comment(draft, rt_buf_finish(&text, draft->arena));
    RT_PUSH(draft->arena, draft->saved.warnings,
            rt_arena_printf(draft->arena, "step %d: %s", draft->saved.steps + 1, line));
}

static void declare(struct rt_draft *draft, const char *name) {
    if (!rt_strings_have(draft->saved.secrets, name))
        RT_PUSH(draft->arena, draft->saved.secrets, rt_arena_strdup(draft->arena, name));
}

void rt_draft_secrets(struct rt_draft *draft, const struct rt_tape_record *record) {
    for (size_t i = 0; i < record->secrets.count; i++)
        declare(draft, record->secrets.items[i].name);
}

/* A YAML string that expands to `text`, but for the record's secrets, which stay variables. */
static const char *as_template(struct rt_draft *draft, const struct rt_tape_record *record,
                               const char *text) {
    struct rt_buf out = {0};
    rt_draft_secrets(draft, record);
    while (*text) {
        size_t plain = strlen(text), size = 0;
        for (size_t i = 0; i < record->secrets.count; i++) {
            const char *variable =
                rt_arena_printf(draft->arena, "${%s}", record->secrets.items[i].name);
            const char *found = strstr(text, variable);
            if (found && (size_t)(found - text) < plain) {
                plain = (size_t)(found - text);
                size = strlen(variable);
            }
        }
        rt_buf_puts(&out,
                    rt_template_escape(draft->arena, rt_arena_copy(draft->arena, text, plain)));
        rt_buf_add(&out, text + plain, size);
        text += plain + size;
    }
    return rt_quoted(draft->arena, rt_buf_finish(&out, draft->arena));
}

/* Gestures. */

static const char *point_of(struct rt_draft *draft, const struct rt_screen *screen,
                            struct rt_point point) {
    return screen ? rt_point_text(draft->arena, screen, point)
                  : rt_arena_printf(draft->arena, "%d,%d", point.x, point.y);
}

/* Comments on the selector if it is weak. `as_map` is for a command that adds keys of its own. */
static const char *target_at(struct rt_draft *draft, const struct rt_screen *screen,
                             struct rt_point point, int indent, bool as_map) {
    struct rt_chosen chosen = {&(struct rt_selector){.point = point_of(draft, NULL, point)},
                               .weakness = "no screen was read before this touch"};
    if (screen)
        chosen = rt_choose(draft->arena, screen, point);
    if (chosen.weakness)
        rt_draft_note(draft, "Weak selector: %s.", chosen.weakness);
    const char *block = rt_selector_block(draft->arena, chosen.selector, indent);
    return as_map && *block == ' '
               ? rt_arena_printf(draft->arena, "\n%*stext:%s", indent, "", block)
               : block;
}

static void draft_tap(struct rt_draft *draft, const struct rt_gesture *tap,
                      const struct rt_screen *screen) {
    bool is_long = tap->hold >= RT_LONG_PRESS_MS;
    const char *target = target_at(draft, screen, tap->at, INDENT, !is_long && tap->count > 2);
    if (is_long)
        rt_draft_step(draft, "longPressOn:%s", target);
    else if (tap->count > 2)
        rt_draft_step(draft, "tapOn:%s\n    repeat: %d", target, tap->count);
    else
        rt_draft_step(draft, "%s:%s", tap->count == 2 ? "doubleTapOn" : "tapOn", target);
}

static int percent(int part, int whole) {
    return (int)RT_CLAMP(((int64_t)part * 100 + whole / 2) / whole, 0, 100);
}

/* In percent, so that it fits other displays, unless the swipe is too short for that. */
static void draft_swipe(struct rt_draft *draft, const struct rt_gesture *swipe,
                        const struct rt_screen *screen) {
    struct rt_gesture written = *swipe;
    const char *unit = "";
    if (screen && screen->width > 0 && screen->height > 0) {
        int w = screen->width, h = screen->height;
        struct rt_point at = {percent(swipe->at.x, w), percent(swipe->at.y, h)};
        struct rt_point to = {percent(swipe->to.x, w), percent(swipe->to.y, h)};
        struct rt_gesture rounded = {.to = {(int)((int64_t)(to.x - at.x) * w / 100),
                                            (int)((int64_t)(to.y - at.y) * h / 100)}};
        if ((at.x != to.x || at.y != to.y) &&
            rt_gesture_heading(&rounded) == rt_gesture_heading(swipe)) {
            written.at = at;
            written.to = to;
            unit = "%";
        }
    }
    rt_draft_step(draft, "swipe:\n    start: \"%d%s,%d%s\"\n    end: \"%d%s,%d%s\"", written.at.x,
                  unit, written.at.y, unit, written.to.x, unit, written.to.y, unit);
    if (swipe->duration > 0 && swipe->duration != 400)
        rt_buf_printf(&draft->body, "    duration: %lld\n", (long long)swipe->duration);
}

/* The selector of what lies at `point`, if that is well named and so low that its middle will do as
 * well as the point; else NULL. Unlike a point, it is still right on another display. */
static const char *strip_at(struct rt_draft *draft, const struct rt_screen *screen,
                            struct rt_point point) {
    if (!screen)
        return NULL;
    struct rt_chosen chosen = rt_choose(draft->arena, screen, point);
    if (chosen.basis > RT_BY_SCOPE || chosen.weakness || !chosen.element ||
        rt_node_is(chosen.element, RT_NODE_HAS_RANGE) ||
        rt_rect_height(chosen.element->bounds) > screen->height / 4)
        return NULL;
    return rt_selector_block(draft->arena, chosen.selector, INDENT + 2);
}

static const char *place_at(struct rt_draft *draft, const struct rt_screen *screen,
                            struct rt_point point) {
    const char *strip = strip_at(draft, screen, point);
    return strip ? strip
                 : rt_arena_printf(draft->arena, "\n      point: \"%s\"",
                                   point_of(draft, screen, point));
}

/* A long sideways fling across a row or a carousel belongs to that element. */
static bool draft_flick(struct rt_draft *draft, const struct rt_gesture *swipe,
                        const struct rt_screen *screen) {
    bool is_flick = screen && swipe->kind == RT_GESTURE_SWIPE &&
                    rt_gesture_heading(swipe) >= RT_HEADING_LEFT &&
                    abs(swipe->to.x - swipe->at.x) >= screen->width / 3;
    const char *strip = is_flick ? strip_at(draft, screen, swipe->at) : NULL;
    if (strip)
        rt_draft_step(draft, "swipe:\n    from:%s\n    direction: %s", strip,
                      swipe->to.x < swipe->at.x ? "LEFT" : "RIGHT");
    return strip != NULL;
}

static void draft_pinch(struct rt_draft *draft, const struct rt_gesture *pinch,
                        const struct rt_screen *screen) {
    double scale = (double)pinch->span_to / RT_MAX(pinch->span_from, 1);
    rt_draft_step(draft, "pinch:\n    element:%s\n    scale: %.2f",
                  place_at(draft, screen, pinch->at),
                  RT_CLAMP(scale, RT_LEAST_SCALE, RT_MOST_SCALE));
}

static void draft_key(struct rt_draft *draft, int code) {
    const struct rt_choice *key = rt_key_fields[0].choices;
    while (key->name && key->value != code)
        key++;
    if (code == RT_KEYCODE_BACK)
        rt_draft_step(draft, "back");
    else if (key->name)
        rt_draft_step(draft, "pressKey: %s", key->name);
    else
        rt_draft_step(draft, "pressKey: %d", code);
}

void rt_draft_gesture(struct rt_draft *draft, const struct rt_gesture *gesture,
                      const struct rt_screen *screen) {
    if (gesture->kind == RT_GESTURE_TAP) {
        draft_tap(draft, gesture, screen);
    } else if (gesture->kind == RT_GESTURE_KEY && gesture->key == RT_KEYCODE_BACK && screen &&
               rt_screen_keyboard(screen)) {
        rt_draft_step(draft, "hideKeyboard");
    } else if (gesture->kind == RT_GESTURE_KEY) {
        draft_key(draft, gesture->key);
    } else if (gesture->kind == RT_GESTURE_ERASE) {
        rt_draft_step(draft, "eraseText: %d", gesture->count);
    } else if (gesture->kind == RT_GESTURE_PINCH) {
        draft_pinch(draft, gesture, screen);
    } else if (gesture->kind == RT_GESTURE_DRAG && gesture->hold >= RT_LONG_PRESS_MS) {
        const char *from = target_at(draft, screen, gesture->at, INDENT + 2, false);
        rt_draft_step(draft, "drag:\n    from:%s\n    to:%s", from,
                      place_at(draft, screen, gesture->to));
    } else if (!draft_flick(draft, gesture, screen)) {
        draft_swipe(draft, gesture, screen);
    }
}

/* The first value under a name is its default. */
static const char *as_parameter(struct rt_draft *draft, const char *name, const char *value) {
    struct rt_pairs *known = &draft->saved.parameters;
    if (!rt_pairs_get(*known, name))
        RT_PUSH(draft->arena, *known, (struct rt_pair){rt_arena_strdup(draft->arena, name), value});
    return rt_arena_printf(draft->arena, "${%s}", name);
}

void rt_draft_typing(struct rt_draft *draft, const struct rt_tape_record *record, const char *text,
                     const struct rt_screen *screen) {
    if (!(record->flags & RT_RECORD_PASSWORD)) {
        rt_draft_step(draft, "inputText: %s",
                      rt_is_empty(record->name) ? as_template(draft, record, text)
                                                : as_parameter(draft, record->name, text));
        return;
    }
    /* TEXT is only how a live verb carries what it types. */
    bool is_named = record->secrets.count == 1 && !rt_equal(record->secrets.items[0].name, "TEXT");
    const struct rt_node *field = screen ? rt_screen_focused_field(screen) : NULL;
    const char *name = is_named ? record->secrets.items[0].name
                       : field  ? rt_secret_name(draft->arena, field)
                                : "PASSWORD";
    declare(draft, name);
    rt_draft_step(draft, "inputText: ${%s}", name);
}

/* Controls. */

static void put_map(struct rt_draft *draft, struct rt_buf *out, const char *key,
                    struct rt_pairs pairs, bool values_are_yaml) {
    rt_buf_printf(out, "\n    %s:%s", key, pairs.count > 0 ? "" : " {}");
    for (const struct rt_pair *pair = pairs.items; pairs.count-- > 0; pair++)
        rt_buf_printf(out, "\n      %s: %s", rt_quoted(draft->arena, pair->name),
                      values_are_yaml ? pair->value : rt_quoted(draft->arena, pair->value));
}

/* Says only what differs from launchApp's defaults. */
static void draft_launch(struct rt_draft *draft, const struct rt_tape_record *const *controls,
                         size_t count) {
    const struct rt_tape_record *launch = controls[count - 1];
    struct rt_pairs permissions = {0};
    bool clears = false, stops = false;
    for (size_t i = 0; i < count; i++) {
        clears |= controls[i]->status == RT_CONTROL_CLEAR || (controls[i]->flags & RT_RECORD_CLEAR);
        stops |= controls[i]->status == RT_CONTROL_STOP || (controls[i]->flags & RT_RECORD_STOP);
        if (controls[i]->pairs.count > 0)
            permissions = controls[i]->pairs;
    }
    struct rt_buf keys = {0};
    if (!rt_equal(launch->name, draft->app))
        rt_buf_printf(&keys, "\n    appId: %s", as_template(draft, launch, launch->name));
    rt_buf_puts(&keys, clears ? "\n    clearState: true" : "");
    rt_buf_puts(&keys, stops ? "" : "\n    stopApp: false");
    if (permissions.count != 1 || !rt_equal(permissions.items[0].name, "all") ||
        !rt_equal(permissions.items[0].value, "allow"))
        put_map(draft, &keys, "permissions", permissions, false);
    if (launch->extras.count > 0)
        put_map(draft, &keys, "arguments", launch->extras, true);
    rt_draft_step(draft, "launchApp%s%s", keys.size > 0 ? ":" : "", rt_buf_text(&keys));
    rt_buf_free(&keys);
}

static void draft_control(struct rt_draft *draft, const struct rt_tape_record *control) {
    static const char *const on_apps[] = {[RT_CONTROL_STOP] = "stopApp",
                                          [RT_CONTROL_KILL] = "killApp",
                                          [RT_CONTROL_CLEAR] = "clearState"};
    const char *setting = control->flags & RT_RECORD_ON ? "enabled" : "disabled";
    const char *app = as_template(draft, control, control->name);
    struct rt_strings place = rt_split(draft->arena, control->text, ',');
    struct rt_buf keys = {0};
    switch ((enum rt_control_kind)control->status) {
    case RT_CONTROL_STOP:
    case RT_CONTROL_KILL:
    case RT_CONTROL_CLEAR:
        if (rt_equal(control->name, draft->app))
            rt_draft_step(draft, "%s", on_apps[control->status]);
        else
            rt_draft_step(draft, "%s: %s", on_apps[control->status], app);
        break;
    case RT_CONTROL_PERMISSIONS:
        put_map(draft, &keys, "permissions", control->pairs, false);
        rt_draft_step(draft, "setPermissions:\n    appId: %s%s", app,
                      rt_buf_finish(&keys, draft->arena));
        break;
    case RT_CONTROL_OPEN_LINK:
        rt_draft_step(draft,
                      control->flags & RT_RECORD_ON ? "openLink:\n    link: %s\n    browser: true"
                                                    : "openLink: %s",
                      as_template(draft, control, control->text));
        break;
    case RT_CONTROL_LOCATION:
        rt_draft_step(draft, "setLocation:\n    latitude: %s\n    longitude: %s",
                      rt_quoted(draft->arena, place.items[0]),
                      rt_quoted(draft->arena, place.items[place.count - 1]));
        break;
    case RT_CONTROL_ORIENTATION:
        rt_draft_step(draft, "setOrientation: %s", rt_orientations[control->number & 3].name);
        break;
    case RT_CONTROL_AIRPLANE:
        rt_draft_step(draft, "setAirplaneMode: %s", setting);
        break;
    case RT_CONTROL_DARK_MODE:
        rt_draft_step(draft, "setDarkMode: %s", setting);
        break;
    default:
        rt_draft_note(draft, "Left out: `%s` %s", rt_control_name(control->status), control->text);
    }
}

void rt_draft_controls(struct rt_draft *draft, const struct rt_tape_record *const *controls,
                       size_t count) {
    if (controls[count - 1]->status == RT_CONTROL_LAUNCH) {
        draft_launch(draft, controls, count);
        return;
    }
    /* clearState takes the permissions away by itself. */
    for (size_t i = 0; i < (controls[0]->status == RT_CONTROL_CLEAR ? 1 : count); i++)
        draft_control(draft, controls[i]);
}

void rt_draft_shell(struct rt_draft *draft, const struct rt_tape_record *record) {
    /* A variable reaches the shell in quotes of its own, so those of the recording must go. */
    char *line = rt_arena_strdup(draft->arena, record->text);
    for (size_t i = 0; i < record->secrets.count; i++) {
        const char *word = rt_arena_printf(draft->arena, "'${%s}'", record->secrets.items[i].name);
        size_t size = strlen(word);
        for (char *at = line; (at = strstr(at, word)) != NULL; at += size - 2) {
            memmove(at, at + 1, size - 2);
            memmove(at + size - 2, at + size, strlen(at + size) + 1);
        }
    }
    const char *command = as_template(draft, record, line);
    if (record->status == 0)
        rt_draft_step(draft, "shell: %s", command);
    else
        rt_draft_step(draft, "shell:\n    run: %s\n    exitCode: %d", command, record->status);
}
