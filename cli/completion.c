/* Completion scripts for bash, zsh and fish, made from the table of commands. */
#include <strings.h>

#include "base/regex.h"
#include "base/text.h"
#include "cli/table.h"

/* What a shell can offer for a flag's value or a command's words. */
struct offer {
    enum {
        NOTHING,
        WORDS,
        FILES,
        FOLDERS
    } kind;
    const char *words; /* between spaces; none needs quoting */
};

static struct offer offer_of(struct rt_arena *arena, const char *value,
                             const char *const *choices) {
    struct rt_strings words = rt_cli_choices(arena, value, choices);
    if (words.count)
        return (struct offer){WORDS, rt_joined(arena, words, " ")};
    if (rt_regex_test(value, "\\b(?:FILE|PATH|FLOW|APK|TAPE|PNG)\\b|\\w\\.[a-z]"))
        return (struct offer){FILES};
    return (struct offer){rt_regex_test(value, "\\bDIR\\b") ? FOLDERS : NOTHING};
}

static struct offer offer_for_words(struct rt_arena *arena, const struct rt_cli_command *command) {
    const struct rt_flag *first = command->flags;
    struct offer offer = offer_of(arena, command->usage ? command->usage : "",
                                  first && first->is_word ? first->choices : NULL);
    if (!rt_equal(command->name, "help"))
        return offer;
    struct rt_buf names = {0};
    for (const struct rt_cli_command *const *other = rt_cli_commands(); *other; other++)
        rt_buf_printf(&names, "%s%s", names.size ? " " : "", (*other)->name);
    return (struct offer){WORDS, rt_buf_finish(&names, arena)};
}

static bool is_offered(const struct rt_flag *flag) {
    return flag->help && !flag->is_word;
}

static bool needs_value(const struct rt_flag *flag) {
    return flag->value && *flag->value != '[';
}

static void put_names(struct rt_buf *out, const struct rt_cli_command *command, char between) {
    rt_buf_puts(out, command->name);
    if (command->alias)
        rt_buf_printf(out, "%c%s", between, command->alias);
}

static void put_bash_offer(struct rt_buf *out, struct offer offer) {
    static const char *const actions[] = {
        [NOTHING] = ":",
        [FILES] = "compopt -o default 2>/dev/null",
        [FOLDERS] = "compopt -o dirnames 2>/dev/null",
    };
    if (offer.kind == WORDS)
        rt_buf_printf(out, "words='%s' ;;\n", offer.words);
    else
        rt_buf_printf(out, "%s ;;\n", actions[offer.kind]);
}

static void put_bash(struct rt_buf *out, struct rt_arena *arena,
                     const struct rt_cli_command *command) {
    struct rt_buf flags = {0};
    rt_buf_puts(out, "    ");
    put_names(out, command, '|');
    rt_buf_puts(out, ")\n        case $previous:$current in\n");
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++) {
        if (!is_offered(flag))
            continue;
        rt_buf_printf(&flags, "--%s ", flag->name);
        if (!needs_value(flag))
            continue;
        rt_buf_printf(out, "        --%s:*", flag->name);
        if (flag->letter)
            rt_buf_printf(out, "|-%c:*", flag->letter);
        rt_buf_puts(out, ") ");
        put_bash_offer(out, offer_of(arena, flag->value, flag->choices));
    }
    rt_buf_printf(out, "        *:-*) words='%s--help' ;;\n        *) ",
                  rt_buf_finish(&flags, arena));
    put_bash_offer(out, offer_for_words(arena, command));
    rt_buf_puts(out, "        esac ;;\n");
}

static void put_bash_name(struct rt_buf *out, const struct rt_cli_command *command) {
    rt_buf_printf(out, " %s", command->name);
}

/* Appends `text`, with a backslash before each byte of `special`. */
static void put_escaped(struct rt_buf *out, const char *text, const char *special) {
    for (; *text; text++)
        rt_buf_printf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

/* Finishes `spec` with the offer, and appends it as one argument of _arguments. */
static void put_zsh_spec(struct rt_buf *out, struct rt_buf *spec, const struct offer *offer) {
    static const char *const actions[] = {
        [NOTHING] = " ", [FILES] = "_files", [FOLDERS] = "_files -/"};
    if (offer && offer->kind == WORDS)
        rt_buf_printf(spec, ":value:(%s)", offer->words);
    else if (offer)
        rt_buf_printf(spec, ":value:%s", actions[offer->kind]);
    rt_buf_puts(out, " \\\n        ");
    rt_put_shell_word(out, rt_buf_text(spec));
    rt_buf_free(spec);
}

static void put_zsh(struct rt_buf *out, struct rt_arena *arena,
                    const struct rt_cli_command *command) {
    struct rt_buf spec = {0};
    rt_buf_puts(out, "    ");
    put_names(out, command, '|');
    rt_buf_puts(out, ") _arguments");
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++) {
        for (int is_letter = 0; is_offered(flag) && is_letter <= !!flag->letter; is_letter++) {
            struct offer offer = offer_of(arena, flag->value ? flag->value : "", flag->choices);
            if (is_letter)
                rt_buf_printf(&spec, "*-%c[", flag->letter);
            else
                rt_buf_printf(&spec, "*--%s%s[", flag->name, needs_value(flag) ? "=" : "");
            put_escaped(&spec, flag->help, "\\[]:");
            rt_buf_putc(&spec, ']');
            put_zsh_spec(out, &spec, needs_value(flag) ? &offer : NULL);
        }
    }
    struct offer offer = offer_for_words(arena, command);
    rt_buf_putc(&spec, '*');
    put_zsh_spec(out, &spec, &offer);
    rt_buf_puts(out, " ;;\n");
}

static void put_zsh_name(struct rt_buf *out, const struct rt_cli_command *command) {
    struct rt_buf spec = {0};
    rt_buf_printf(&spec, "%s:%s", command->name, command->summary);
    put_zsh_spec(out, &spec, NULL);
}

static void put_fish_offer(struct rt_buf *out, struct offer offer) {
    static const char *const actions[] = {
        [NOTHING] = "", [FILES] = " -F", [FOLDERS] = " -a '(__fish_complete_directories)'"};
    if (offer.kind == WORDS)
        rt_buf_printf(out, " -a '%s'\n", offer.words);
    else
        rt_buf_printf(out, "%s\n", actions[offer.kind]);
}

static void put_fish(struct rt_buf *out, struct rt_arena *arena,
                     const struct rt_cli_command *command) {
    struct rt_buf names = {0};
    put_names(&names, command, ' ');
    const char *start = rt_arena_printf(arena, "complete -c retap -n '__retap_is %s'",
                                        rt_buf_finish(&names, arena));
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++) {
        if (!is_offered(flag))
            continue;
        struct offer offer = offer_of(arena, needs_value(flag) ? flag->value : "", flag->choices);
        rt_buf_printf(out, "%s -l %s -d '", start, flag->name);
        put_escaped(out, flag->help, "\\'");
        rt_buf_printf(out, "'%s", !needs_value(flag) ? "" : offer.kind == FILES ? " -r" : " -x");
        if (flag->letter)
            rt_buf_printf(out, " -s %c", flag->letter);
        put_fish_offer(out, offer);
    }
    rt_buf_puts(out, start);
    put_fish_offer(out, offer_for_words(arena, command));
}

static void put_fish_name(struct rt_buf *out, const struct rt_cli_command *command) {
    rt_buf_printf(out, "complete -c retap -n __fish_use_subcommand -a %s -d '", command->name);
    put_escaped(out, command->summary, "\\'");
    rt_buf_puts(out, "'\n");
}

/* A script is `head`, each command's name, `middle`, each command's flags, and `tail`. */
static const struct shell {
    const char *name, *head;
    void (*put_name)(struct rt_buf *out, const struct rt_cli_command *command);
    const char *middle;
    void (*put)(struct rt_buf *out, struct rt_arena *arena, const struct rt_cli_command *command);
    const char *tail;
} shells[] = {
    {"bash",
     "_retap() {\n"
     "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n"
     "    local command=${COMP_WORDS[1]}\n"
     "    ((COMP_CWORD > 1)) || command=\n"
     "    [[ $current != = ]] || current=\n"
     "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD-2]}\n"
     "    case $command in\n"
     "    '') words='",
     put_bash_name, "' ;;\n", put_bash,
     "    esac\n"
     "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
     "}\n"
     "complete -F _retap retap\n"},
    {"zsh",
     "#compdef retap\n"
     "if ((CURRENT == 2)); then\n"
     "    local -a names\n"
     "    set -A names",
     put_zsh_name,
     "\n    _describe command names\n"
     "    return\n"
     "fi\n"
     "shift words\n"
     "((CURRENT--))\n"
     "case $words[1] in\n",
     put_zsh, "esac\n"},
    {"fish",
     "function __retap_is\n"
     "    set -l words (commandline -opc)\n"
     "    contains -- \"$words[2]\" $argv\n"
     "end\n"
     "complete -c retap -f\n",
     put_fish_name, "", put_fish, ""},
};

static int run(const struct rt_args *args) {
    const struct shell *shell = shells;
    while (strcasecmp(shell->name, rt_args_value(args, "shell")) != 0)
        shell++;
    struct rt_buf out = {0};
    const struct rt_cli_command *const *all = rt_cli_commands();
    rt_buf_puts(&out, shell->head);
    for (size_t i = 0; all[i]; i++)
        shell->put_name(&out, all[i]);
    rt_buf_puts(&out, shell->middle);
    for (size_t i = 0; all[i]; i++)
        shell->put(&out, args->arena, all[i]);
    rt_buf_puts(&out, shell->tail);
    rt_cli_print(&out);
    return 0;
}

const struct rt_cli_command rt_cli_completion = {
    .name = "completion",
    .usage = "bash|zsh|fish",
    .summary = "Print a shell's completion script",
    .flags = RT_FLAGS({"shell", 0, "SHELL", NULL, RT_WORD, RT_CHOICES("bash", "zsh", "fish")}),
    .run = run,
};
