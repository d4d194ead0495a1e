#include <stdio.h>

#include "base/spare.h"
#include "cli/args.h"
#include "tape/tape.h"

static int run(const struct rt_args *args) {
    struct rt_error err;
    const char *path = rt_args_value(args, "output");
    int screens;
    if (!path) {
        rt_fail(&err, RT_USAGE, "`import` needs the name of the tape to write");
        rt_hint(&err, "add -o session.tape");
        return rt_cli_fail(&err);
    }
    if (!rt_spares_sources(path, ".tape", &err) ||
        !rt_tape_import(args->words.items[0], path, &screens, &err))
        return rt_cli_fail(&err);
    printf("imported %d screen%s into %s\n", screens, screens == 1 ? "" : "s", path);
    return 0;
}

const struct rt_cli_command rt_cli_import = {
    .name = "import",
    .usage = "DIR -o TAPE",
    .summary = "Make a tape from screen dumps (NN.xml) and their actions.tsv",
    .flags = (const struct rt_flag[]){{"output", 'o', "TAPE", "The tape to write"}, {0}},
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
