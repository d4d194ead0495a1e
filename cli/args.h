/* What every command needs: its arguments, and ways to print. */
#ifndef RT_CLI_ARGS_H
#define RT_CLI_ARGS_H

#include "base/args.h"
#include "base/json.h"

/* Prints `error: CODE message | hint: text` on stderr, and returns the exit status. */
int rt_cli_fail(const struct rt_error *err);
/* Prints `label`, then `text` with its controls escaped, as a line on stderr. */
void rt_cli_note(const char *label, const char *text);
/* Prints `warning: message` on stderr; fits rt_phone_options.warn. */
void rt_cli_warn(void *context, const char *message);
/* The words that a value may be: `choices`, or else those that help spells as `auto|stock`. */
struct rt_strings rt_cli_choices(struct rt_arena *arena, const char *value,
                                 const char *const *choices);
/* Writes `out` to stdout and frees it. */
void rt_cli_print(struct rt_buf *out);
/* Writes `value` to stdout as one line, and takes the reference. */
void rt_cli_print_json(json_t *value);

#endif
