#include "cli/manual.h"

#include <stdlib.h>
#include <time.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/table.h"

/* The leading \& keeps a dot or a quote at the start of a line from being a request. */
static void put_roff(struct rt_buf *out, const char *font, const char *text) {
    rt_buf_printf(out, "\\&\\f%s", font);
    for (const char *at = text; *at;) {
        uint32_t character = rt_utf8_next(&at);
        if (character == '\\')
            rt_buf_puts(out, "\\e");
        else if (character == '-')
            rt_buf_puts(out, "\\-");
        else if (character == '`' || character == '\'')
            rt_buf_puts(out, character == '`' ? "\\(ga" : "\\(aq");
        else if (character > 0x7e)
            rt_buf_printf(out, "\\[u%04X]", character);
        else
            rt_buf_putc(out, (char)character);
    }
    rt_buf_puts(out, "\\fR");
}

static void put_flag(struct rt_buf *out, struct rt_arena *arena, const struct rt_flag *flag) {
    rt_buf_puts(out, ".TP\n");
    if (flag->letter)
        put_roff(out, "B", rt_arena_printf(arena, "-%c, ", flag->letter));
    if (!flag->is_word)
        put_roff(out, "B", rt_arena_printf(arena, "--%s%s", flag->name, flag->value ? " " : ""));
    if (flag->value)
        put_roff(out, "I", flag->value);
    rt_buf_putc(out, '\n');
    put_roff(out, "R", flag->help);
    rt_buf_putc(out, '\n');
}

static void put_command(struct rt_buf *out, const struct rt_cli_command *command) {
    struct rt_arena arena = {0};
    rt_buf_puts(out, ".SS ");
    put_roff(out, "B", command->name);
    if (!rt_is_empty(command->usage))
        put_roff(out, "R", rt_arena_printf(&arena, " %s", command->usage));
    rt_buf_putc(out, '\n');
    put_roff(out, "R", command->summary);
    rt_buf_puts(out, ".\n");
    if (command->alias) {
        rt_buf_puts(out, "Also spelled ");
        put_roff(out, "B", command->alias);
        rt_buf_puts(out, ".\n");
    }
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++)
        if (flag->help)
            put_flag(out, &arena, flag);
    rt_arena_destroy(&arena);
}

/* SOURCE_DATE_EPOCH keeps a package's build reproducible. */
static void put_title(struct rt_buf *out) {
    int64_t given;
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    time_t when = epoch && rt_parse_int(epoch, &given) ? (time_t)given : time(NULL);
    struct tm day = {0};
    gmtime_r(&when, &day);
    rt_buf_printf(out, ".TH RETAP 1 %04d-%02d-%02d \"retap " RT_VERSION "\"\n", day.tm_year + 1900,
                  day.tm_mon + 1, day.tm_mday);
}

void rt_cli_put_man_page(struct rt_buf *out) {
    extern const unsigned char rt_manual_roff[];
    const char *prose = (const char *)rt_manual_roff, *rest = strstr(prose, ".SH EXIT STATUS");
    put_title(out);
    rt_buf_add(out, prose, (size_t)(rest - prose));
    for (const struct rt_cli_command *const *command = rt_cli_commands(); *command; command++)
        put_command(out, *command);
    rt_buf_puts(out, rest);
}

static json_t *flag_json(const struct rt_flag *flag) {
    struct rt_arena arena = {0};
    struct rt_strings words = rt_cli_choices(&arena, flag->value, flag->choices);
    json_t *choices = words.count ? json_array() : NULL;
    for (size_t i = 0; i < words.count; i++)
        json_array_append_new(choices, json_string(words.items[i]));
    rt_arena_destroy(&arena);
    return json_pack("{s:s, s:s*, s:s*, s:o*, s:s*}", "name", flag->name, "letter",
                     flag->letter ? (char[]){flag->letter, 0} : NULL, "value", flag->value,
                     "choices", choices, "help", flag->help);
}

static json_t *command_json(const struct rt_cli_command *command) {
    json_t *flags = json_array();
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++)
        if (!flag->is_word)
            json_array_append_new(flags, flag_json(flag));
    return json_pack("{s:s, s:s*, s:s, s:s, s:o}", "name", command->name, "alias", command->alias,
                     "usage", command->usage ? command->usage : "", "summary", command->summary,
                     "flags", flags);
}

void rt_cli_put_commands_json(struct rt_buf *out) {
    json_t *commands = json_array(), *errors = json_object();
    for (const struct rt_cli_command *const *command = rt_cli_commands(); *command; command++)
        json_array_append_new(commands, command_json(*command));
#define X(name, printed, status) json_object_set_new(errors, printed, json_integer(status));
    RT_CODES(X)
#undef X
    json_t *all =
        json_pack("{s:s, s:o, s:o}", "version", RT_VERSION, "commands", commands, "errors", errors);
    rt_put_json_line(out, all);
    json_decref(all);
}
