#include "tape/record.h"

#include <jansson.h>
#include <limits.h>
#include <zlib.h>

#include "base/text.h"

static const char *const kind_names[] = {
#define X(name, word) word,
    RT_RECORD_KINDS(X)
#undef X
};

enum field_type {
    INT,
    LONG,
    TEXT,
    PAIRS
};

#define AT(member) offsetof(struct rt_tape_record, member)
#define FIELD(type, record, field) (*(type *)(void *)((char *)(record) + (field)->offset))

static const struct field {
    const char *name;
    enum field_type type;
    size_t offset;
} fields[] = {
    {"began", LONG, AT(began)},
    {"time", LONG, AT(time)},
    {"step", INT, AT(step)},
    {"screen", LONG, AT(screen)},
    {"status", INT, AT(status)},
    {"number", INT, AT(number)},
    {"code", INT, AT(code)},
    {"flags", INT, AT(flags)},
    {"seed", LONG, AT(seed)},
    {"name", TEXT, AT(name)},
    {"text", TEXT, AT(text)},
    {"output", TEXT, AT(output)},
    {"detail", TEXT, AT(detail)},
    {"pairs", PAIRS, AT(pairs)},
    {"extras", PAIRS, AT(extras)},
    {"secrets", PAIRS, AT(secrets)},
    {"gesture", INT, AT(gesture.kind)},
    {"x", INT, AT(gesture.at.x)},
    {"y", INT, AT(gesture.at.y)},
    {"x2", INT, AT(gesture.to.x)},
    {"y2", INT, AT(gesture.to.y)},
    {"count", INT, AT(gesture.count)},
    {"hold", LONG, AT(gesture.hold)},
    {"interval", LONG, AT(gesture.interval)},
    {"duration", LONG, AT(gesture.duration)},
    {"span", INT, AT(gesture.span_from)},
    {"span2", INT, AT(gesture.span_to)},
    {"key", INT, AT(gesture.key)},
    {"typed", TEXT, AT(gesture.text)},
};

const char *rt_record_kind_name(enum rt_record_kind kind) {
    return kind_names[kind];
}

static void put_pairs(struct rt_buf *json, const struct rt_pairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        rt_buf_putc(json, i == 0 ? '[' : ',');
        rt_put_quoted(json, pairs->items[i].name);
        rt_buf_putc(json, ',');
        rt_put_quoted(json, pairs->items[i].value);
    }
    rt_buf_putc(json, ']');
}

void rt_record_encode(const struct rt_tape_record *record, struct rt_buf *json) {
    const char *before = "";
    rt_buf_putc(json, '{');
    for (const struct field *field = fields; field < fields + RT_COUNT(fields); field++) {
        int64_t number = field->type == INT    ? FIELD(int, record, field)
                         : field->type == LONG ? FIELD(int64_t, record, field)
                                               : 0;
        const char *text = field->type == TEXT ? FIELD(const char *, record, field) : NULL;
        bool has_pairs = field->type == PAIRS && FIELD(struct rt_pairs, record, field).count > 0;
        if (number == 0 && rt_is_empty(text) && !has_pairs)
            continue;
        rt_buf_printf(json, "%s\"%s\":", before, field->name);
        before = ",";
        if (has_pairs)
            put_pairs(json, &FIELD(struct rt_pairs, record, field));
        else if (text)
            rt_put_quoted(json, text);
        else
            rt_buf_printf(json, "%lld", (long long)number);
    }
    rt_buf_putc(json, '}');
}

static const char *text_of(struct rt_arena *arena, const json_t *value) {
    return json_is_string(value) ? rt_arena_strdup(arena, json_string_value(value)) : "";
}

/* Numbers are kept in a range where no sum of a few of them overflows. */
static void get_field(const json_t *value, struct rt_arena *arena, const struct field *field,
                      struct rt_tape_record *record) {
    int64_t number = json_integer_value(value), most = INT64_C(1) << 40;
    if (field->type == INT)
        FIELD(int, record, field) = (int)RT_CLAMP(number, INT_MIN / 4, INT_MAX / 4);
    else if (field->type == LONG)
        FIELD(int64_t, record, field) =
            field->offset == AT(seed) ? number : RT_CLAMP(number, -most, most);
    else if (field->type == TEXT)
        FIELD(const char *, record, field) = text_of(arena, value);
    for (size_t i = 0; field->type == PAIRS && i + 1 < json_array_size(value); i += 2)
        RT_PUSH(arena, FIELD(struct rt_pairs, record, field),
                (struct rt_pair){text_of(arena, json_array_get(value, i)),
                                 text_of(arena, json_array_get(value, i + 1))});
}

static bool is_in_range(const struct rt_tape_record *record) {
    static const enum rt_control_kind controls[] = {
#define X(name, word) RT_CONTROL_##name,
        RT_CONTROLS(X)
#undef X
    };
    unsigned status = (unsigned)record->status;
    return (unsigned)record->gesture.kind <= RT_GESTURE_ERASE &&
           (unsigned)record->code <= RT_INTERRUPTED &&
           (record->kind != RT_RECORD_CONTROL || status < RT_COUNT(controls)) &&
           (record->kind != RT_RECORD_CRASH || status <= RT_CRASH_ANR);
}

bool rt_record_decode(const char *kind, const char *json, struct rt_arena *arena,
                      struct rt_tape_record *record) {
    size_t index = 0;
    while (index < RT_COUNT(kind_names) && !rt_equal(kind_names[index], kind))
        index++;
    json_t *object = json_loads(json, 0, NULL);
    bool ok = index < RT_COUNT(kind_names) && json_is_object(object);
    *record = (struct rt_tape_record){.kind = (enum rt_record_kind)index};
    for (const struct field *field = fields; ok && field < fields + RT_COUNT(fields); field++)
        get_field(json_object_get(object, field->name), arena, field, record);
    json_decref(object);
    return ok && is_in_range(record);
}

int64_t rt_record_checksum(int64_t number, const char *kind, const char *json) {
    uLong sum = crc32((uInt)number, (const Bytef *)kind, (uInt)strlen(kind));
    return (int64_t)crc32(sum, (const Bytef *)json, (uInt)strlen(json));
}
