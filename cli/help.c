#include "cli/help.h"

#include "base/text.h"
#include "cli/manual.h"
#include "session/verbs/table.h"

static void put_flag(struct rt_buf *out, const struct rt_flag *flag) {
    enum {
        COLUMN = 32
    };
    size_t start = out->size;
    if (flag->letter)
        rt_buf_printf(out, "  -%c, ", flag->letter);
    else
        rt_buf_puts(out, flag->is_word ? "  " : "      ");
    if (!flag->is_word)
        rt_buf_printf(out, "--%s ", flag->name);
    rt_buf_puts(out, flag->value ? flag->value : "");
    rt_buf_printf(out, "%*s%s\n", RT_MAX(COLUMN - (int)(out->size - start), 2), "", flag->help);
}

void rt_cli_put_help(struct rt_buf *out, const struct rt_cli_command *command) {
    if (!command) {
        rt_buf_puts(out, "Record an Android session once; replay it as a flow.\n\n"
                         "usage: retap COMMAND [FLAGS]\n\n");
        const struct rt_cli_command *const *all = rt_cli_commands();
        for (size_t i = 0; all[i]; i++)
            rt_buf_printf(out, "%s  %-13s%s\n", all[i] == rt_verbs[0] ? "\nLive verbs:\n" : "",
                          all[i]->name, all[i]->summary);
        rt_buf_puts(
            out,
            "\n`retap help COMMAND` lists its flags; `retap --help-llm` is for a coding agent.\n");
        return;
    }
    rt_buf_printf(out, "%s\n\nusage: retap %s%s%s\n", command->summary, command->name,
                  rt_is_empty(command->usage) ? "" : " ", command->usage ? command->usage : "");
    if (command->alias)
        rt_buf_printf(out, "alias: %s\n", command->alias);
    if (command->flags)
        rt_buf_putc(out, '\n');
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++)
        if (flag->help)
            put_flag(out, flag);
}

/* The flags that the introduction has covered for every verb. */
static bool is_common(const struct rt_flag *flag) {
    return rt_regex_test(
               flag->name,
               "^(?:device|driver|from|size|brief|diff|bounds|wait-settle|settle-timeout)$") ||
           (rt_equal(flag->name, "no-ui") && strstr(flag->help, "one line"));
}

void rt_cli_put_llm_help(struct rt_buf *out) {
    extern const unsigned char rt_help_llm_txt[];
    rt_buf_puts(out, (const char *)rt_help_llm_txt);
    for (size_t i = 0; rt_verbs[i]; i++) {
        const char *usage = rt_verbs[i]->usage ? rt_verbs[i]->usage : "";
        rt_buf_printf(out, "%s%s%s", rt_verbs[i]->name, *usage ? " " : "", usage);
        for (const struct rt_flag *flag = rt_verbs[i]->flags; flag && flag->name; flag++)
            if (flag->help && !flag->is_word && !flag->required && !is_common(flag))
                rt_buf_printf(out, " [--%s%s%s]", flag->name, flag->value ? " " : "",
                              flag->value ? flag->value : "");
        rt_buf_printf(out, ": %s\n", rt_verbs[i]->summary);
    }
}

static int help(const struct rt_args *args) {
    struct rt_error err;
    const struct rt_cli_command *command = NULL;
    if (rt_args_has(args, "command")) {
        command = rt_cli_lookup(rt_args_value(args, "command"), &err);
        if (!command)
            return rt_cli_fail(&err);
    }
    struct rt_buf out = {0};
    if (rt_args_has(args, "man"))
        rt_cli_put_man_page(&out);
    else if (rt_args_has(args, "json"))
        rt_cli_put_commands_json(&out);
    else
        rt_cli_put_help(&out, command);
    rt_cli_print(&out);
    return 0;
}

const struct rt_cli_command rt_cli_help = {
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "List the commands, or one command's flags",
    .flags = RT_FLAGS({"command", 0, "COMMAND", NULL, RT_OPTIONAL_WORD, .group = 1},
                      {"man", 0, NULL, "Print the man page", .group = 1},
                      {"json", 0, NULL, "Print every command and flag as JSON", .group = 1}),
    .run = help,
};
