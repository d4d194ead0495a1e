/* Command lines, parsed by each command's table of flags. */
#ifndef RT_BASE_ARGS_H
#define RT_BASE_ARGS_H

#include "base/buf.h"

enum rt_flag_type {
    RT_FLAG_TEXT, /* or a switch, if it has no `value` */
    RT_FLAG_INT,
    RT_FLAG_NUMBER,
};

/* One parameter. What follows `help` is checked by rt_args_check, and is what MCP declares. */
struct rt_flag {
    const char *name; /* without the dashes; NULL ends a table */
    char letter;      /* or 0 */
    /* What help calls its value; NULL for a switch; "[N]" if a number may follow. */
    const char *value;
    const char *help; /* NULL hides it */

    enum rt_flag_type type;
    double least, most; /* of a number, both included */
    /* Of a text, in any case; ends with NULL. A `value` of "X,..." takes several. */
    const char *const *choices;
    int group;     /* if not 0, it excludes the others with this group */
    bool required; /* in a group: one of the group is */
    /* Given by its place on a command line, in the table's order, and still read by its name. */
    bool is_word;
    bool repeats;  /* a word that takes all the rest, or a flag that may be given again */
    bool cli_only; /* MCP does not offer it */
};

/* For a row of such a table: {"dur", 0, "MS", "How long", RT_INT(1, 60000)}. */
#define RT_INT(low, high) .type = RT_FLAG_INT, .least = (low), .most = (high)
#define RT_NUMBER(low, high) .type = RT_FLAG_NUMBER, .least = (low), .most = (high)
#define RT_CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define RT_WORD .is_word = true, .required = true
#define RT_OPTIONAL_WORD .is_word = true
#define RT_ONE_OF(number) .group = (number), .required = true
#define RT_FLAGS(...) ((const struct rt_flag[]){__VA_ARGS__, {0}})

struct rt_args {
    struct rt_arena *arena;  /* lasts as long as the command */
    struct rt_strings words; /* what is not a flag */
    struct rt_pairs flags;   /* by long name, in order; a switch has the value "" */
};

struct rt_call;

/* What a verb does to the world, in MCP's terms. */
enum rt_verb_trait {
    RT_READ_ONLY = 1 << 0,
    RT_DESTRUCTIVE = 1 << 1, /* it may delete or overwrite something */
    RT_IDEMPOTENT = 1 << 2,  /* a second call changes nothing more */
    RT_CLI_ONLY = 1 << 3,    /* MCP does not offer it */
};

struct rt_cli_command {
    const char *name, *alias;
    const char *usage; /* its words, as help shows them: "PATH..." */
    const char *summary;
    const struct rt_flag *flags; /* or NULL */
    /* -1 for any number. Both are left out where `flags` names the words. */
    int least_words, most_words;
    /* Returns the exit status. */
    int (*run)(const struct rt_args *args);
    /* In place of `run`, for a live verb: see session/verbs/verb.h. */
    bool (*perform)(struct rt_call *call);
    unsigned traits; /* of a verb */
};

/* The one with that name or alias, or NULL. `commands` ends with NULL. */
const struct rt_cli_command *rt_args_command(const struct rt_cli_command *const *commands,
                                             const char *name);

/* Parses, then checks. */
bool rt_args_parse(const struct rt_cli_command *command, int argc, char **argv,
                   struct rt_args *args, struct rt_error *err);
/* Checks types, ranges, choices, groups and what is required, for arguments from any source. */
bool rt_args_check(const struct rt_cli_command *command, const struct rt_args *args,
                   struct rt_error *err);
/* The value of a checked number, or `otherwise` if it is absent or was given bare. */
double rt_args_number(const struct rt_args *args, const char *flag, double otherwise);
bool rt_args_has(const struct rt_args *args, const char *flag);
/* The flag's last value, or NULL. */
const char *rt_args_value(const struct rt_args *args, const char *flag);
struct rt_strings rt_args_values(const struct rt_args *args, const char *flag);
/* Appends each NAME=VALUE of the flag. The error repeats none, since it may be a secret. */
bool rt_args_pairs(const struct rt_args *args, const char *flag, struct rt_pairs *pairs,
                   struct rt_error *err);
/* Its values, each cut at its commas. */
struct rt_strings rt_args_list(const struct rt_args *args, const char *flag);
/* These leave `*value` alone if the flag is absent. `choices` ends with NULL. */
bool rt_args_int(const struct rt_args *args, const char *flag, int least, int most, int *value,
                 struct rt_error *err);
bool rt_args_choice(const struct rt_args *args, const char *flag, const char *const *choices,
                    int *value, struct rt_error *err);

#endif
