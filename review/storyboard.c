#include "review/storyboard.h"

#include <inttypes.h>

#include "base/index.h"
#include "base/markup.h"
#include "base/text.h"
#include "report/picture.h"
#include "screen/selector.h"
#include "tape/tape.h"

enum {
    MOST_FRAMES = 300,
    MOST_CAPTIONS = 6, /* under one frame; further steps get another */
    /* In pixels of the drawing. */
    FRAME_SIDE = 240, /* the shorter one */
    GAP = 24,
    PAGE_WIDTH = 5 * (FRAME_SIDE + GAP) + GAP,
    TITLE_HEIGHT = 64,
    LEADING = 17,
    LETTER_WIDTH = 7,
    MOST_CAPTION_LINES = 8,
};

struct caption {
    const char *text, *colour;
};

struct frame {
    struct rt_screen *screen; /* NULL until a step has looked at one */
    const struct rt_node *marked;
    struct rt_gesture gesture;
    bool has_gesture;
    RT_LIST(struct caption) captions;
};

struct board {
    struct rt_sink sink; /* first, so that the sink is the board */
    struct rt_arena *arena;
    const struct rt_program *program;
    RT_LIST(struct frame) frames;
    struct rt_screen *latest;
    int steps;
    bool step_acted, is_cut;

    struct rt_tape *tape;
    struct rt_index pictures; /* the screenshot records, by the key of the screen that they show */
};

/* Gathering frames. */

/* The frame for something that happens on `screen`, which is NULL for a launch or the like. */
static struct frame *frame_for(struct board *b, struct rt_screen *screen) {
    struct frame *last = b->frames.count ? &b->frames.items[b->frames.count - 1] : NULL;
    bool has_room = last && !last->has_gesture && last->captions.count < MOST_CAPTIONS &&
                    (!last->screen || (screen && rt_screen_equal(last->screen, screen)));
    if (!has_room) {
        b->is_cut |= b->frames.count == MOST_FRAMES;
        if (b->is_cut)
            return NULL;
        RT_PUSH(b->arena, b->frames, (struct frame){0});
        last = &b->frames.items[b->frames.count - 1];
    }
    last->screen = last->screen ? last->screen : rt_screen_retain(screen);
    return last;
}

/* What the step looked for, unless that is known only with its variables. */
static const struct rt_node *sought(const struct board *b, int32_t step,
                                    const struct rt_screen *screen) {
    const struct rt_instruction *at = b->program->code.items, *end = at + b->program->code.count;
    while (at < end && !(at->op == RT_OP_BEGIN && at->arg[0] == step))
        at++;
    for (; at < end && at->op != RT_OP_END; at++) {
        if (at->op != RT_OP_RESOLVE)
            continue;
        struct rt_nodes found =
            rt_select(screen, b->program->selectors.items[at->arg[0]], b->arena);
        return found.count ? found.items[0] : NULL;
    }
    return NULL;
}

static void end_step(struct board *b, const struct rt_step_run *step, enum rt_step_status status) {
    static const char *const colours[] = {[RT_STEP_COMPLETED] = "#1f2933",
                                          [RT_STEP_SKIPPED] = "#6b7785",
                                          [RT_STEP_WARNED] = "#9a6700",
                                          [RT_STEP_FAILED] = "#c92a2a"};
    if (b->is_cut || (step->is_block && status != RT_STEP_SKIPPED))
        return;
    struct frame *frame =
        b->step_acted ? &b->frames.items[b->frames.count - 1] : frame_for(b, b->latest);
    if (!frame)
        return;
    if (!b->step_acted && frame->screen && status == RT_STEP_COMPLETED && !frame->marked)
        frame->marked = sought(b, step->index, frame->screen);
    const char *text = rt_arena_printf(b->arena, "%d. %s", ++b->steps, step->words);
    if (status != RT_STEP_COMPLETED)
        text = rt_arena_printf(b->arena, "%s (%s)", text, rt_step_status_name(status));
    RT_PUSH(b->arena, frame->captions, (struct caption){text, colours[status]});
}

static void see(struct board *b, struct rt_screen *screen) {
    rt_screen_release(b->latest);
    b->latest = rt_screen_retain(screen);
}

static void hear(struct rt_sink *sink, const struct rt_event *event) {
    struct board *b = (struct board *)sink;
    if (event->kind == RT_EVENT_SCREEN) {
        see(b, event->screen);
    } else if (event->kind == RT_EVENT_CONTROL &&
               event->control.request->kind == RT_CONTROL_LAUNCH) {
        /* Its caption belongs under the screen that it brings. */
        b->step_acted = frame_for(b, NULL) != NULL;
    } else if (event->kind == RT_EVENT_GESTURE) {
        struct frame *frame =
            frame_for(b, event->gesture.screen ? event->gesture.screen : b->latest);
        b->step_acted = frame != NULL;
        if (frame) {
            frame->has_gesture = true;
            frame->gesture = *event->gesture.gesture;
            frame->gesture.text = NULL;
        }
    } else if (event->kind == RT_EVENT_STEP_END && event->step) {
        end_step(b, event->step, event->step_end.status);
        b->step_acted = false;
    }
}

/* Pixels. */

static const char *key_of(struct rt_arena *arena, const struct rt_screen *screen) {
    return rt_arena_printf(arena, "%" PRIx64, screen->hash);
}

/* A screenshot shows the screen that was read before it, unless something was done between. */
static void find_pictures(struct board *b) {
    int64_t shown = 0;
    for (size_t i = 0; i < b->tape->records.count; i++) {
        struct rt_tape_record *record = &b->tape->records.items[i];
        if (record->kind == RT_RECORD_SCREEN)
            shown = record->screen;
        else if (rt_record_is_action(record))
            shown = 0;
        struct rt_screen *screen = record->kind == RT_RECORD_SCREENSHOT && shown
                                       ? rt_tape_screen(b->tape, shown, NULL)
                                       : NULL;
        if (screen)
            rt_index_put(b->arena, &b->pictures, key_of(b->arena, screen), record);
        rt_screen_release(screen);
    }
}

/* Drawing. SVG does not wrap text, so lines are broken here by their count of letters. */

static int put_caption(struct board *b, struct rt_buf *out, struct caption caption,
                       struct rt_point at, int width) {
    const char *text = caption.text;
    for (int line = 1; *text && line <= MOST_CAPTION_LINES; line++) {
        size_t size = rt_line_size(text, (size_t)(width / LETTER_WIDTH));
        at.y += LEADING;
        rt_buf_printf(out, "<text x=\"%d\" y=\"%d\" fill=\"%s\">", at.x, at.y, caption.colour);
        rt_put_xml(out, rt_arena_copy(b->arena, text, size));
        text += size + (text[size] == ' ');
        rt_buf_puts(out, *text && line == MOST_CAPTION_LINES ? "…</text>\n" : "</text>\n");
    }
    return at.y + 3;
}

static struct rt_point size_of(const struct frame *frame) {
    if (!frame->screen || frame->screen->width <= 0 || frame->screen->height <= 0)
        return (struct rt_point){FRAME_SIDE, 0};
    double ratio = RT_CLAMP((double)frame->screen->height / frame->screen->width, 0.25, 4.0);
    return ratio >= 1 ? (struct rt_point){FRAME_SIDE, (int)(FRAME_SIDE * ratio)}
                      : (struct rt_point){(int)(FRAME_SIDE / ratio), FRAME_SIDE};
}

static void put_screen(struct board *b, struct rt_buf *out, const struct frame *frame,
                       struct rt_point at, struct rt_point size) {
    const char *box = rt_arena_printf(b->arena, "x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"",
                                      at.x, at.y, size.x, size.y);
    const struct rt_tape_record *shot = rt_index_get(&b->pictures, key_of(b->arena, frame->screen));
    struct rt_buf png = {0};
    if (shot && !rt_tape_picture(b->tape, shot->screen, &png, NULL))
        rt_buf_free(&png);
    rt_buf_printf(out, "<svg class=\"screen\" %s>", box);
    rt_put_picture(out,
                   (struct rt_picture){frame->screen, &png,
                                       frame->has_gesture ? &frame->gesture : NULL, frame->marked});
    rt_buf_printf(out, "</svg>\n<rect %s fill=\"none\" stroke=\"#6b7785\"/>\n", box);
    rt_buf_free(&png);
}

/* Gives the furthest corner of what it drew. */
static struct rt_point put_frames(struct board *b, struct rt_buf *out) {
    struct rt_point at = {GAP, TITLE_HEIGHT}, corner = {2 * (FRAME_SIDE + GAP), TITLE_HEIGHT};
    for (size_t i = 0; i < b->frames.count; i++) {
        const struct frame *frame = &b->frames.items[i];
        struct rt_point size = size_of(frame);
        if (at.x + size.x > PAGE_WIDTH)
            at = (struct rt_point){GAP, corner.y + GAP};
        if (size.y)
            put_screen(b, out, frame, at, size);
        int y = at.y + size.y + 3;
        for (size_t j = 0; j < frame->captions.count; j++)
            y = put_caption(b, out, frame->captions.items[j], (struct rt_point){at.x, y}, size.x);
        corner = (struct rt_point){RT_MAX(corner.x, at.x + size.x), RT_MAX(corner.y, y)};
        at.x += size.x + GAP;
    }
    return corner;
}

static void put_board(struct board *b, struct rt_buf *out, const struct rt_verdict *verdict) {
    struct rt_buf body = {0};
    struct rt_point corner = put_frames(b, &body);
    struct caption notes[] = {
        {b->is_cut ? rt_arena_printf(b->arena, "Only the first %d screens are drawn.", MOST_FRAMES)
                   : "",
         "#9a6700"},
        {verdict->fit == RT_FIT_YES ? "" : rt_arena_printf(b->arena, "Stopped: %s", verdict->why),
         "#c92a2a"},
    };
    for (size_t i = 0; i < RT_COUNT(notes); i++)
        corner.y =
            put_caption(b, &body, notes[i], (struct rt_point){GAP, corner.y}, corner.x - GAP);
    rt_buf_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#f7f8fa\"/>\n"
                  "<text x=\"%d\" y=\"42\" font-size=\"20\" fill=\"#1f2933\">",
                  corner.x + GAP, corner.y + GAP, corner.x + GAP, corner.y + GAP, GAP);
    rt_put_xml(out, b->program->config.name);
    rt_buf_printf(out, "</text>\n%s</svg>\n", rt_buf_text(&body));
    rt_buf_free(&body);
}

bool rt_storyboard(struct rt_arena *arena, const struct rt_program *program,
                   struct rt_tape_trial replay, struct rt_buf *out, struct rt_verdict *verdict,
                   struct rt_error *err) {
    struct board b = {{hear}, arena, program, .tape = rt_tape_open(replay.tape, err)};
    if (!b.tape)
        return false;
    replay.sink = &b.sink;
    *verdict = rt_replay(arena, program, replay);
    if (verdict->fit == RT_FIT_YES && verdict->screen)
        frame_for(&b, verdict->screen);
    find_pictures(&b);
    put_board(&b, out, verdict);

    for (size_t i = 0; i < b.frames.count; i++)
        rt_screen_release(b.frames.items[i].screen);
    rt_screen_release(b.latest);
    rt_screen_release(verdict->screen);
    verdict->screen = NULL;
    rt_tape_close(b.tape);
    return true;
}
