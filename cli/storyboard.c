#include "review/storyboard.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/load.h"
#include "recorder/save.h"

static bool draw(const struct rt_args *args, const struct rt_program *program,
                 struct rt_error *err) {
    const char *flow = args->words.items[0], *tape = rt_args_value(args, "tape");
    const char *output = rt_args_value(args, "output");
    struct rt_tape_trial replay = {tape ? tape : rt_reference_tape(args->arena, flow),
                                   .runs_scripts = rt_args_has(args, "run-scripts")};
    if (output && !rt_ends_with(output, ".svg"))
        return rt_fail(err, RT_USAGE, "a storyboard is SVG, so %s must end in .svg", output);
    if (!rt_args_pairs(args, "env", &replay.env, err))
        return false;
    struct rt_buf svg = {0};
    struct rt_verdict verdict;
    if (!rt_storyboard(args->arena, program, replay, &svg, &verdict, err))
        return !rt_is_file(replay.tape) &&
               rt_hint(err, "record it with `retap run %s --save-tape %s`", flow, replay.tape);
    bool ok = !output || rt_file_write(output, svg.data, svg.size, err);
    if (output)
        rt_buf_free(&svg);
    else
        rt_cli_print(&svg);
    if (!ok || verdict.fit == RT_FIT_YES)
        return ok;
    rt_fail(err, RT_FAILED, "the storyboard stops early: %s", verdict.why);
    return strstr(verdict.why, "JavaScript") && !replay.runs_scripts &&
           rt_hint(err, "if you trust the flow, add --run-scripts");
}

static int run(const struct rt_args *args) {
    struct rt_program *program = rt_cli_load(args->words.items[0], args->arena);
    if (!program)
        return rt_code_exit(RT_BAD_FLOW);
    struct rt_error err;
    int status = draw(args, program, &err) ? 0 : rt_cli_fail(&err);
    rt_program_free(program);
    return status;
}

static const struct rt_flag flags[] = {
    {"output", 'o', "FILE.svg", "Write it here, in place of stdout"},
    {"tape", 0, "FILE", "Another tape than FLOW.tape"},
    {"env", 'e', "NAME=VALUE", "Set a variable; may be repeated"},
    {"run-scripts", 0, NULL, "Run the flow's JavaScript; the tape answers its requests"},
    {0},
};

const struct rt_cli_command rt_cli_storyboard = {
    .name = "storyboard",
    .usage = "FLOW",
    .summary = "Draw a flow as a strip of the screens on its tape",
    .flags = flags,
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
