#include "base/args.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

struct parser {
    const struct rt_cli_command *command;
    char **next, **end;
    struct rt_args *args;
    struct rt_error *err;
    size_t guessed; /* 1 + the index of a flag whose optional number may be a word; or 0 */
};

static bool point_to_help(const struct parser *p) {
    return rt_hint(p->err, "see `retap help %s`", p->command->name);
}

static bool unknown_flag(const struct parser *p, const char *word, const char *name) {
    struct rt_strings names = {0};
    for (const struct rt_flag *flag = p->command->flags; flag && flag->name; flag++)
        if (!flag->is_word)
            RT_PUSH(p->args->arena, names, flag->name);
    /* A value may be a secret, so only the flag is repeated. */
    rt_fail(p->err, RT_USAGE, "`%s` has no flag %.*s", p->command->name, (int)strcspn(word, "="),
            word);
    const char *near = rt_suggest(name, names.items, names.count);
    return near ? rt_hint(p->err, "did you mean --%s?", near) : point_to_help(p);
}

/* Takes `--name`, `--name=value`, `--name value`, `-l`, `-lvalue`, `-l=value` or `-l value`. */
static bool take_flag(struct parser *p, const char *word) {
    bool is_long = word[1] == '-';
    const char *start = word + (is_long ? 2 : 1);
    size_t size = is_long ? strcspn(start, "=") : 1;
    const char *name = rt_arena_copy(p->args->arena, start, size);
    const char *value = start[size] ? start + size + (start[size] == '=') : NULL;

    const struct rt_flag *flag = p->command->flags;
    while (flag && flag->name &&
           (flag->is_word || !(is_long ? rt_equal(flag->name, name) : flag->letter == *name)))
        flag++;
    if (!flag || !flag->name)
        return unknown_flag(p, is_long ? word : rt_arena_copy(p->args->arena, word, 2), name);
    int64_t number;
    bool is_optional = flag->value && *flag->value == '[';
    if (flag->value && !value && p->next < p->end &&
        (!is_optional || rt_parse_int(*p->next, &number))) {
        value = *p->next++;
        p->guessed = is_optional ? p->args->flags.count + 1 : p->guessed;
    }
    if (flag->value && !value && !is_optional)
        return rt_fail(p->err, RT_USAGE, "--%s needs a value: %s", flag->name, flag->value) ||
               point_to_help(p);
    if (!flag->value && value)
        return rt_fail(p->err, RT_USAGE, "--%s takes no value", flag->name) || point_to_help(p);
    RT_PUSH(p->args->arena, p->args->flags, (struct rt_pair){flag->name, value ? value : ""});
    return true;
}

/* Gives each word the name that the table has for its place. Returns how many took one. */
static size_t name_words(const struct rt_cli_command *command, struct rt_args *args) {
    size_t named = 0;
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++) {
        while (flag->is_word && named < args->words.count) {
            RT_PUSH(args->arena, args->flags,
                    (struct rt_pair){flag->name, args->words.items[named]});
            named++;
            if (!flag->repeats)
                break;
        }
    }
    return named;
}

static bool show_usage(const struct rt_cli_command *command, struct rt_error *err) {
    return rt_hint(err, "usage: retap %s %s", command->name, command->usage ? command->usage : "");
}

/* Whether the command needs its first word, no flag standing in for that. */
static bool lacks_word(const struct rt_cli_command *command, const struct rt_args *args) {
    const struct rt_flag *word = command->flags;
    if (!word->is_word || !word->required)
        return false;
    for (const struct rt_flag *flag = word + 1; word->group && flag->name; flag++)
        if (flag->group == word->group && rt_args_has(args, flag->name))
            return false;
    return true;
}

bool rt_args_parse(const struct rt_cli_command *command, int argc, char **argv,
                   struct rt_args *args, struct rt_error *err) {
    struct parser p = {command, argv, argv + argc, args, err};
    bool only_words = false;
    while (p.next < p.end) {
        const char *word = *p.next++;
        if (only_words || word[0] != '-' || !word[1] || isdigit((unsigned char)word[1]))
            RT_PUSH(args->arena, args->words, word);
        else if (rt_equal(word, "--"))
            only_words = true;
        else if (!take_flag(&p, word))
            return false;
    }
    /* In `tap --hold 3`, the number is what to tap. */
    if (p.guessed && !args->words.count && lacks_word(command, args)) {
        RT_PUSH(args->arena, args->words, args->flags.items[p.guessed - 1].value);
        args->flags.items[p.guessed - 1].value = "";
    }
    int count = (int)(args->words.count - name_words(command, args));
    if (count >= command->least_words && (command->most_words < 0 || count <= command->most_words))
        return rt_args_check(command, args, err);
    rt_fail(err, RT_USAGE, "too %s arguments for `%s`",
            count < command->least_words ? "few" : "many", command->name);
    return show_usage(command, err);
}

static const char *spelling(struct rt_arena *arena, const struct rt_flag *flag) {
    return flag->is_word ? flag->value : rt_arena_printf(arena, "--%s", flag->name);
}

static bool check_value(struct rt_arena *arena, const struct rt_flag *flag, const char *text,
                        struct rt_error *err) {
    const char *wanted = "";
    for (size_t i = 0; flag->choices && flag->choices[i]; i++) {
        if (strcasecmp(text, flag->choices[i]) == 0)
            return true;
        wanted = rt_arena_printf(arena, "%s%s%s", wanted, i ? ", " : "one of: ", flag->choices[i]);
    }
    if (flag->type != RT_FLAG_TEXT && (*text || *flag->value != '[')) {
        bool is_int = flag->type == RT_FLAG_INT;
        int64_t whole;
        double number;
        if ((!is_int || rt_parse_int(text, &whole)) && rt_parse_double(text, &number) &&
            number >= flag->least && number <= flag->most)
            return true;
        wanted = rt_arena_printf(arena, "a %snumber from %.10g to %.10g", is_int ? "whole " : "",
                                 flag->least, flag->most);
    }
    if (!*wanted)
        return true;
    rt_fail(err, RT_USAGE, "%s cannot be `%s`", spelling(arena, flag), text);
    return rt_hint(err, "give %s", wanted);
}

/* Whether the flag, or its group, is given as often as it must and may be. */
static bool check_presence(const struct rt_cli_command *command, const struct rt_flag *flag,
                           const struct rt_args *args, struct rt_error *err) {
    const char *names = "";
    int members = 0, given = 0;
    for (const struct rt_flag *other = command->flags; other->name; other++) {
        if (other != flag && (!flag->group || other->group != flag->group))
            continue;
        given += rt_args_has(args, other->name);
        names = rt_arena_printf(args->arena, "%s%s%s", names, members++ ? ", " : "",
                                spelling(args->arena, other));
    }
    if (given == 1 || (!given && !flag->required))
        return true;
    rt_fail(err, RT_USAGE, "`%s` %s %s%s", command->name, given ? "takes only" : "needs",
            members > 1 ? "one of " : "", names);
    return show_usage(command, err);
}

static bool check_values(const struct rt_args *args, const struct rt_flag *flag,
                         struct rt_error *err) {
    bool is_list = flag->choices && rt_ends_with(flag->value, ",...");
    struct rt_strings values = (is_list ? rt_args_list : rt_args_values)(args, flag->name);
    for (size_t i = 0; i < values.count; i++)
        if (!check_value(args->arena, flag, values.items[i], err))
            return false;
    return true;
}

bool rt_args_check(const struct rt_cli_command *command, const struct rt_args *args,
                   struct rt_error *err) {
    for (const struct rt_flag *flag = command->flags; flag && flag->name; flag++) {
        if ((flag->group || flag->required) && !check_presence(command, flag, args, err))
            return false;
        if (!check_values(args, flag, err))
            return false;
    }
    return true;
}

double rt_args_number(const struct rt_args *args, const char *flag, double otherwise) {
    const char *text = rt_args_value(args, flag);
    double number;
    return text && rt_parse_double(text, &number) ? number : otherwise;
}

const char *rt_args_value(const struct rt_args *args, const char *flag) {
    return rt_pairs_get(args->flags, flag);
}

bool rt_args_has(const struct rt_args *args, const char *flag) {
    return rt_args_value(args, flag) != NULL;
}

struct rt_strings rt_args_values(const struct rt_args *args, const char *flag) {
    struct rt_strings values = {0};
    for (size_t i = 0; i < args->flags.count; i++)
        if (rt_equal(args->flags.items[i].name, flag))
            RT_PUSH(args->arena, values, args->flags.items[i].value);
    return values;
}

bool rt_args_pairs(const struct rt_args *args, const char *flag, struct rt_pairs *pairs,
                   struct rt_error *err) {
    struct rt_strings given = rt_args_values(args, flag);
    for (size_t i = 0; i < given.count; i++) {
        const char *text = given.items[i], *equals = strchr(text, '=');
        if (!equals || equals == text) {
            rt_fail(err, RT_USAGE, "--%s number %zu has no name before an `=`", flag, i + 1);
            return rt_hint(err, "write --%s NAME=VALUE", flag);
        }
        RT_PUSH(args->arena, *pairs,
                (struct rt_pair){rt_arena_copy(args->arena, text, equals - text), equals + 1});
    }
    return true;
}

bool rt_args_int(const struct rt_args *args, const char *flag, int least, int most, int *value,
                 struct rt_error *err) {
    const char *text = rt_args_value(args, flag);
    int64_t number = 0;
    if (!text)
        return true;
    if (!rt_parse_int(text, &number) || number < least || number > most) {
        rt_fail(err, RT_USAGE, "--%s cannot be `%s`", flag, text);
        return rt_hint(err, "give a whole number from %d to %d", least, most);
    }
    *value = (int)number;
    return true;
}

bool rt_args_choice(const struct rt_args *args, const char *flag, const char *const *choices,
                    int *value, struct rt_error *err) {
    const char *text = rt_args_value(args, flag);
    if (!text)
        return true;
    const char *list = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *value = i;
            return true;
        }
        list = rt_arena_printf(args->arena, "%s%s%s", list, i ? ", " : "", choices[i]);
    }
    rt_fail(err, RT_USAGE, "--%s cannot be `%s`", flag, text);
    return rt_hint(err, "give one of: %s", list);
}

struct rt_strings rt_args_list(const struct rt_args *args, const char *flag) {
    struct rt_strings values = rt_args_values(args, flag), all = {0};
    for (size_t i = 0; i < values.count; i++) {
        struct rt_strings parts = rt_split(args->arena, values.items[i], ',');
        for (size_t j = 0; j < parts.count; j++)
            if (*parts.items[j])
                RT_PUSH(args->arena, all, rt_trimmed(args->arena, parts.items[j]));
    }
    return all;
}

const struct rt_cli_command *rt_args_command(const struct rt_cli_command *const *commands,
                                             const char *name) {
    while (*commands && !rt_equal((*commands)->name, name) && !rt_equal((*commands)->alias, name))
        commands++;
    return *commands;
}
