/* Warnings: what compiles, but is surely not what its author meant, or runs a real risk. A rule
 * that would often be wrong is left out, since noise teaches people to ignore the rest. */
#ifndef RT_COMPILER_LINT_LINT_H
#define RT_COMPILER_LINT_LINT_H

#include "compiler/library.h"

/* What a flow does, as far as rules about whole programs need to know. */
struct rt_facts {
    struct rt_strings sets;         /* variables */
    struct rt_strings declares;     /* names after `var`, `let` or `const` in an expression */
    RT_LIST(struct rt_use) reads;   /* the first bare `${NAME}` of each that is used as text */
    const struct rt_command *paste; /* the first `pasteText` */
    const struct rt_command *last_action;
    bool launches, checks, copies;
};

struct rt_use {
    const char *name;
    struct rt_span span;
};

/* The state of a walk over one flow. */
struct rt_linter {
    struct rt_input *input;
    struct rt_arena *arena;
    const struct rt_flow *flow;
    struct rt_facts *facts;
    struct rt_strings lines;
    const struct rt_command *command, *previous; /* NULL in the header, and first in a list */
    bool is_elsewhere;                           /* what is being walked never runs on Android */
    struct rt_index said;
};

/* Warns about one file, whose callees must be loaded, and gives what it learned. */
struct rt_facts *rt_lint_unit(struct rt_unit *unit);

/* Warns about a flow that nothing calls. `facts` are those of `units`, in order. `given` holds the
 * variables that come from outside; one that is reported joins them, so it is named only once. */
void rt_lint_program(struct rt_units units, struct rt_facts *const *facts, struct rt_index *given);

/* Drops the warnings that comments in the text, or `ignored` codes, silence. */
void rt_lint_silence(struct rt_input *input, struct rt_strings ignored);

/* The codes of all warnings and notes. */
struct rt_strings rt_silenceable_codes(struct rt_arena *arena);

/* The rules, called by the walk. */
void rt_lint_text(struct rt_linter *l, const struct rt_value *value);
/* For a value that stands in place of a map of `shape`. */
void rt_lint_shorthand(struct rt_linter *l, const struct rt_yaml *node,
                       const struct rt_shape *shape);
void rt_lint_template(struct rt_linter *l, const char *text, const struct rt_yaml *node,
                      bool is_shown);
void rt_lint_script(struct rt_input *input);
/* `holder` is the key that the selector is under; NULL if it is the command's own. */
void rt_lint_selector(struct rt_linter *l, const struct rt_record *selector,
                      const struct rt_value *holder, bool is_nested);
void rt_lint_command(struct rt_linter *l, const struct rt_command *command);
void rt_lint_env(struct rt_linter *l, const struct rt_value *env);
void rt_note_command(struct rt_linter *l, const struct rt_command *command);
void rt_note_value(struct rt_linter *l, const struct rt_value *value);

/* True the first time that it is asked about `topic` in this file. */
bool rt_lint_first(struct rt_linter *l, const char *topic);
/* Whether `text` contains any of the lower-case words, which end with NULL, in any case. */
bool rt_mentions(const char *text, const char *const *words);

#endif
