#include "cli/table.h"

#include "base/text.h"
#include "session/verbs/table.h"

#define COMMAND(name) extern const struct rt_cli_command rt_cli_##name;
#include "cli/commands.h"
#undef COMMAND

/* One of these hides a verb of the same name. */
static const struct rt_cli_command *const own[] = {
#define COMMAND(name) &rt_cli_##name,
#include "cli/commands.h"
#undef COMMAND
    NULL,
};

const struct rt_cli_command *const *rt_cli_commands(void) {
    static struct rt_arena arena;
    static RT_LIST(const struct rt_cli_command *) all;
    if (all.count)
        return all.items;
    for (size_t i = 0; own[i]; i++)
        RT_PUSH(&arena, all, own[i]);
    for (size_t i = 0; rt_verbs[i]; i++)
        if (!rt_args_command(own, rt_verbs[i]->name))
            RT_PUSH(&arena, all, rt_verbs[i]);
    RT_PUSH(&arena, all, NULL);
    return all.items;
}

const struct rt_cli_command *rt_cli_lookup(const char *name, struct rt_error *err) {
    const struct rt_cli_command *const *all = rt_cli_commands();
    const struct rt_cli_command *command = rt_args_command(all, name);
    if (command)
        return command;
    struct rt_arena arena = {0};
    struct rt_strings names = {0};
    for (size_t i = 0; all[i]; i++)
        RT_PUSH(&arena, names, all[i]->name);
    const char *near = rt_suggest(name, names.items, names.count);
    rt_arena_destroy(&arena);
    rt_fail(err, RT_USAGE, "there is no command `%s`", name);
    if (near)
        rt_hint(err, "did you mean `%s`?", near);
    else
        rt_hint(err, "`retap help` lists the commands");
    return NULL;
}
