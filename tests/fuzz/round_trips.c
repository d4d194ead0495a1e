/* Seeded properties: what is written and read back is what it was. */
#include "base/random.h"
#include "bytecode/rtb.h"
#include "compiler/compiler.h"
#include "compiler/format/format.h"
#include "device/helper/wire.h"
#include "tests/tape/recording.h"

enum {
    ROUNDS = 100
};

static struct rt_random dice = {7};

static int below(int bound) {
    return (int)rt_random_below(&dice, (uint64_t)bound);
}

#define ANY_OF(array) (array)[below(RT_COUNT(array))]

static const char *any_text(void) {
    static const char *const pieces[] = {"a",  "Z9", " ",  "é", "😀",  "\n", "\t", "\"",  "'",
                                         "\\", ": ", " #", "-", "中", "<&", "%s", "\x01"};
    struct rt_buf text = {0};
    for (int left = 1 + below(5); left > 0; left--)
        rt_buf_puts(&text, ANY_OF(pieces));
    return rt_buf_finish(&text, test_arena());
}

/* `@` is any text, `~` the indentation of the step, and `*` further steps. */
static void put_steps(struct rt_buf *out, int indent) {
    static const char *const steps[] = {
        "back # why",
        "inputText:   @",
        "tapOn:\n~     optional: true\n~     id: @\n~     below: {text: @}",
        "assertVisible: {label: @, text: @}",
        "launchApp: {arguments: {n: 1, s: @}}\n",
        "repeat:\n~   commands:\n*~   times: 2",
        "retry:\n~   commands:\n*",
        "runFlow:\n~   env: {A: @}\n~   commands:\n*~   when: {notVisible: @}"};
    for (int left = 1 + below(4); left > 0; left--) {
        rt_buf_printf(out, "%*s- ", indent, "");
        for (const char *at = steps[below(indent < 8 ? RT_COUNT(steps) : 5)]; *at; at++) {
            if (*at == '@')
                rt_put_quoted(out, any_text());
            else if (*at == '~')
                rt_buf_printf(out, "%*s", indent, "");
            else if (*at == '*')
                put_steps(out, indent + 3 + below(3));
            else
                rt_buf_putc(out, *at);
        }
        rt_buf_putc(out, '\n');
    }
}

static const char *any_flow(void) {
    struct rt_buf flow = {0};
    rt_buf_puts(&flow, "appId: a.b\n---\n");
    put_steps(&flow, 0);
    return rt_buf_finish(&flow, test_arena());
}

static struct rt_program *compiled(const char *flow) {
    struct rt_diagnostics errors = {0};
    struct rt_program *program = rt_compile_text("a.yaml", flow, test_arena(), &errors);
    cr_assert_not_null(program, "%s in\n%s", program ? "" : errors.items->message, flow);
    return program;
}

/* Its ops and their operands, which leaves out where they were written. Frees the program. */
static const char *meaning_of(struct rt_program *program) {
    struct rt_buf out = {0};
    for (size_t i = 0; i < program->code.count; i++)
        program->code.items[i].span = (struct rt_span){.line = 1, .column = 1};
    for (size_t i = 0; i < program->steps.count; i++)
        program->steps.items[i].span = (struct rt_span){.line = 1, .column = 1};
    rt_program_list(program, &out);
    rt_program_free(program);
    return rt_buf_finish(&out, test_arena());
}

Test(round_trip, fmt_keeps_a_flows_meaning_and_is_stable) {
    for (int round = 0; round < ROUNDS; round++) {
        struct rt_diagnostics errors = {0};
        const char *flow = any_flow(),
                   *once = rt_format_flow("a.yaml", flow, test_arena(), &errors);
        cr_assert_not_null(once, "%s", flow);
        cr_assert_str_eq(rt_format_flow("a.yaml", once, test_arena(), &errors), once);
        cr_assert_str_eq(meaning_of(compiled(once)), meaning_of(compiled(flow)));
    }
}

Test(round_trip, bytecode_reads_back_as_the_same_program_and_bytes) {
    for (int round = 0; round < ROUNDS; round++) {
        struct rt_program *program = compiled(any_flow());
        struct rt_buf first = {0}, second = {0};
        bool is_outdated;
        rt_rtb_write(program, &first);
        struct rt_program *copy = rt_rtb_read(first.data, first.size, &is_outdated, NULL);
        cr_assert_not_null(copy);
        rt_rtb_write(copy, &second);
        cr_assert(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
        cr_assert_str_eq(meaning_of(copy), meaning_of(program));
        rt_buf_free(&first);
        rt_buf_free(&second);
    }
}

static struct rt_rect any_rect(void) {
    return (struct rt_rect){below(300) - 100, below(300) - 100, 300 + below(9000),
                            300 + below(9000)};
}

/* A node of `last`, where it was or moved, or else a new one. The helper's own encoder is in Java,
 * so this follows docs/helper.md. */
static struct rt_node put_any_node(struct rt_buf *out, const struct rt_screen *last, int index) {
    int kind = last && index < last->node_count ? below(3) : 2;
    struct rt_node node = kind < 2 ? last->nodes[index]
                                   : (struct rt_node){any_text(),
                                                      any_text(),
                                                      any_text(),
                                                      any_text(),
                                                      any_text(),
                                                      any_text(),
                                                      any_text(),
                                                      .flags = (uint32_t)below(1 << 17),
                                                      .depth = index ? 1 + (index % 3 == 2) : 0,
                                                      .identity = rt_random_next(&dice)};
    rt_buf_varint(out, (uint64_t)kind);
    if (kind < 2) {
        rt_buf_varint(out, (uint64_t)index);
    } else {
        rt_buf_u32(out, (uint32_t)node.identity);
        rt_buf_u32(out, (uint32_t)(node.identity >> 32));
        const uint64_t numbers[] = {(uint64_t)node.depth, node.flags, 0, 0, 0};
        const char *texts[] = {node.text, node.description, node.hint,   node.error,
                               node.id,   node.class_name,  node.package};
        for (size_t i = 0; i < RT_COUNT(numbers); i++)
            rt_buf_varint(out, numbers[i]);
        for (size_t i = 0; i < RT_COUNT(texts); i++) {
            rt_buf_add(out, "", i >= 4); /* a new name */
            rt_buf_string(out, texts[i]);
        }
    }
    if (kind == 0) {
        rt_buf_varint(out, 1);
        return node;
    }
    struct rt_rect box = node.bounds = any_rect();
    const int numbers[] = {box.left, box.top, box.right, box.bottom, node.drawing_order = below(9)};
    for (size_t i = 0; i < RT_COUNT(numbers); i++)
        rt_buf_signed(out, numbers[i]);
    return node;
}

static struct rt_screen *any_screen(struct rt_buf *wire, const struct rt_screen *last) {
    static const char head[] = {1, 100, 120, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    struct rt_screen_builder builder;
    int count = 1 + below(12);
    rt_buf_add(wire, head, sizeof head);
    rt_buf_varint(wire, (uint64_t)count);
    rt_screen_begin(&builder, "helper", 100, 120, 0);
    rt_screen_add_window(&builder, &(struct rt_window){0});
    for (int i = 0; i < count; i++) {
        struct rt_node node = put_any_node(wire, last, i);
        rt_screen_add_node(&builder, &node);
    }
    struct rt_screen *screen = rt_screen_finish(&builder, NULL);
    cr_assert_not_null(screen);
    return screen;
}

Test(round_trip, trees_come_over_the_wire_as_they_were) {
    struct rt_screen *last = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        struct rt_buf wire = {0};
        struct rt_screen *sent = any_screen(&wire, last);
        struct rt_reader in = rt_reader_of(wire.data, wire.size);
        struct rt_screen *received = rt_wire_read_tree(&in, last, NULL);
        cr_assert(received && rt_screen_equal(received, sent), "round %d", round);
        rt_screen_release(sent);
        rt_screen_release(last);
        rt_buf_free(&wire);
        last = received;
    }
    rt_screen_release(last);
}

static struct rt_screen *any_plain_screen(void) {
    struct rt_buf wire = {0};
    struct rt_screen *screen = any_screen(&wire, NULL), *masked = rt_screen_masked(screen, NULL);
    rt_buf_free(&wire);
    rt_screen_release(screen);
    return masked;
}

static bool is_same_gesture(const struct rt_gesture *a, const struct rt_gesture *b) {
    return a->kind == b->kind && a->at.x == b->at.x && a->at.y == b->at.y && a->to.x == b->to.x &&
           a->to.y == b->to.y && a->count == b->count && a->hold == b->hold &&
           a->duration == b->duration && a->key == b->key && rt_equal(a->text, b->text);
}

Test(round_trip, a_tape_gives_back_its_screens_and_gestures) {
    struct rt_screen *screens[ROUNDS];
    struct rt_gesture gestures[ROUNDS];
    struct recording recording = record_from(0, (struct rt_tape_options){0});
    for (int i = 0; i < ROUNDS; i++) {
        screens[i] = any_plain_screen();
        gestures[i] = (struct rt_gesture){below(RT_GESTURE_ERASE + 1),
                                          {below(999), -below(9)},
                                          {below(999), below(999)},
                                          below(3),
                                          below(3000),
                                          .duration = below(3000),
                                          .key = below(300)};
        gestures[i].text = gestures[i].kind == RT_GESTURE_TEXT ? any_text() : "";
        recording.time += below(1000);
        record_event(&recording, (struct rt_event){.kind = RT_EVENT_SCREEN, .screen = screens[i]});
        record_gesture(&recording, gestures[i]);
    }
    struct rt_tape *tape = rt_tape_open(record_end(&recording), NULL);
    cr_assert_not_null(tape);
    int seen = 0, done = 0;
    for (size_t i = 0; i < tape->records.count; i++) {
        const struct rt_tape_record *record = &tape->records.items[i];
        if (record->kind == RT_RECORD_GESTURE)
            cr_assert(done < ROUNDS && is_same_gesture(&record->gesture, &gestures[done++]));
        if (record->kind != RT_RECORD_SCREEN)
            continue;
        struct rt_screen *screen = rt_tape_screen(tape, record->screen, NULL);
        cr_assert(screen && seen < ROUNDS && rt_screen_equal(screen, screens[seen]));
        rt_screen_release(screen);
        rt_screen_release(screens[seen++]);
    }
    cr_assert(seen == ROUNDS && done == ROUNDS);
    rt_tape_close(tape);
}
