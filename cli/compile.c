#include <stdio.h>

#include "base/file.h"
#include "base/spare.h"
#include "base/text.h"
#include "bytecode/rtb.h"
#include "cli/load.h"

static const struct rt_flag flags[] = {
    {"output", 'o', "FILE", "Where to write; by default beside the flow, as NAME.rtb"},
    {0},
};

static const char *output_path(const struct rt_args *args) {
    const char *flow = args->words.items[0], *given = rt_args_value(args, "output");
    if (given)
        return given;
    return rt_path_join(args->arena, rt_path_folder(args->arena, flow),
                        rt_arena_printf(args->arena, "%s.rtb", rt_path_stem(args->arena, flow)));
}

static bool write_program(const struct rt_program *program, const char *path,
                          struct rt_error *err) {
    struct rt_buf bytes = {0};
    rt_rtb_write(program, &bytes);
    bool ok = bytes.size <= RT_RTB_MAX_SIZE
                  ? rt_file_write(path, bytes.data, bytes.size, err)
                  : rt_fail(err, RT_BAD_FLOW, "%s would pass the limit of %zu MiB for bytecode",
                            path, RT_RTB_MAX_SIZE >> 20);
    if (ok)
        fprintf(stderr, "wrote %s: %zu steps, %zu ops, %zu bytes\n", path, program->steps.count,
                program->code.count, bytes.size);
    rt_buf_free(&bytes);
    return ok;
}

static int run(const struct rt_args *args) {
    struct rt_program *program = rt_cli_load(args->words.items[0], args->arena);
    if (!program)
        return rt_code_exit(RT_BAD_FLOW);
    struct rt_error err;
    const char *path = output_path(args);
    /* Bytecode may replace itself, which is how an older format is renewed. */
    const char *flow = rt_ends_with(path, ".rtb") ? NULL : args->words.items[0];
    bool ok = rt_spares_sources(path, ".rtb", &err) && rt_spares_input(path, flow, &err) &&
              write_program(program, path, &err);
    rt_program_free(program);
    return ok ? 0 : rt_cli_fail(&err);
}

const struct rt_cli_command rt_cli_compile = {
    .name = "compile",
    .usage = "FLOW",
    .summary = "Compile a flow, with its subflows and scripts, to bytecode",
    .flags = flags,
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
