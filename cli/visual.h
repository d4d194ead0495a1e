/* What `diff` and `board` share: which frames to compare, and how. */
#ifndef RT_CLI_VISUAL_H
#define RT_CLI_VISUAL_H

#include "cli/args.h"
#include "report/visual/compare.h"

/* clang-format off */
#define RT_COMPARE_FLAGS \
    {"run", 0, "NAME|DIR/", "Another visual run than the current one"}, \
    {"out", 'o', "DIR", "Write here, in place of the run's folder"}, \
    {"mask-top", 0, "SHARE", "The status bar's part of the height (0.04)", RT_NUMBER(0, 0.5)}, \
    {"noise", 0, "PERCENT", "Pass over a smaller change of pixels alone (0)", RT_NUMBER(0, 100)}
/* clang-format on */

struct rt_cli_visual {
    const char *run; /* NULL if the words named two files or two folders */
    const char *out; /* --out, else the run; or NULL */
    struct rt_comparison comparison;
    struct rt_frames sheets; /* of the run's videos, for a board */
};

/* Free the comparison either way. */
bool rt_cli_compare(const struct rt_args *args, bool for_board, struct rt_cli_visual *visual,
                    struct rt_error *err);

#endif
