#include "base/random.h"
#include "base/script/script.h"
#include "base/text.h"
#include "tests/support.h"

static struct rt_script *script;
static struct rt_random seed;
static struct rt_error err;
static const char *logged;

static void keep_line(void *context, const char *line) {
    (void)context;
    logged = rt_arena_strdup(test_arena(), line);
}

static void start(void) {
    script = rt_script_new(
        &(struct rt_script_host){.random = &seed, .log = keep_line, .time_limit = 1000});
}

static void stop(void) {
    rt_script_free(script);
}

TestSuite(script, .init = start, .fini = stop);

static const char *expand(const char *text) {
    const char *value = rt_script_expand(script, text, test_arena(), &err);
    return value ? value : err.message;
}

Test(script, scopes_nest) {
    rt_script_set(script, "A", "outer");
    rt_script_enter(script);
    rt_script_set(script, "A", "inner");
    rt_script_set(script, "B", "${A}");
    cr_assert_str_eq(expand("${A}, ${ B }, \\${A}${}"), "inner, ${A}, ${A}");
    rt_script_leave(script);
    cr_assert_str_eq(expand("${A} ${B} ${b}"), "outer undefined undefined");
}

Test(script, only_output_outlives_an_evaluation) {
    rt_script_set(script, "A", "1");
    rt_script_set(script, "output", "hidden");
    cr_assert(rt_script_run(script, "var x = 1; y = 2; globalThis.z = 3; A = 7; output.a = A + 1",
                            "s.js", &err),
              "%s", err.message);
    cr_assert_str_eq(expand("${[x, y, z, A + A].join()} ${output.a}"), ",,,11 8");
}

Test(script, globals) {
    rt_script_set_copied(script, "😀");
    cr_assert_str_eq(expand("${maestro.platform + maestro.copiedText}"), "android😀");
    cr_assert_str_eq(expand("${relativePoint(0.131, 0.5)}"), "14%,50%");
    cr_assert_str_eq(expand("${json('{\"a\": [1, \"x\"]}')}"), "{a: (2)[1, \"x\"]}");
    cr_assert_str_eq(expand("${console.log('n', 1, null)}"), "undefined");
    cr_assert_str_eq(logged, "n 1 null");
}

Test(script, made_up_data_follows_the_seed) {
    const char *code = "${faker.name().firstName()} ${Math.random()} "
                       "${faker.expression('#{internet.email_address}')}";
    const char *first = expand(code);
    cr_assert(strstr(first, "@example."), "%s", first);
    cr_assert_str_neq(expand(code), first);
    seed.state = 0;
    cr_assert_str_eq(expand(code), first);
    cr_assert_str_eq(expand("${faker.expression(\"#{number.numberBetween '4','5'}\")}"), "4");
    cr_assert(strstr(expand("${faker.beer().hop()}"), "faker has no beer.hop"));
}

Test(script, errors_have_their_place) {
    cr_assert_not(rt_script_run(script, "1;\nnull.x", "a/s.js", &err));
    cr_assert(rt_starts_with(err.message, "a/s.js:2: TypeError"), "%s", err.message);
    int line = 0;
    cr_assert(rt_script_parses("for (;;);", &line, &err));
    cr_assert_not(rt_script_parses("1;\n\nif (", &line, &err));
    cr_assert_eq(line, 3);
}

Test(script, an_endless_script_is_stopped) {
    cr_assert_str_eq(expand("${for (;;) try { for (;;); } catch {} }"),
                     "the expression ran past the limit of 1 s");
    cr_assert_str_eq(expand("${1 + 1}"), "2");
}

Test(script, endless_promises_fail_and_switch_the_engine_off) {
    expand("${(async () => { for (let i = 0; i < 50; i++) output.n = await i; })()}");
    cr_assert_str_eq(expand("${output.n}"), "49");
    cr_assert_str_eq(expand("${(async () => { for (;;) await 0; })()}"),
                     "the expression ran past the limit of 1 s");
    cr_assert_str_eq(expand("${1 + 1}"),
                     "JavaScript is off, since an earlier script would not stop");
    rt_script_set(script, "A", "plain");
    cr_assert_str_eq(expand("${A}"), "plain");
}

Test(script, variables_cannot_swell_without_end) {
    rt_script_set(script, "A", "a");
    const char *twice;
    for (int i = 0; (twice = rt_script_expand(script, "${A}${A}", test_arena(), &err)); i++) {
        cr_assert_lt(i, 26);
        rt_script_set(script, "A", twice);
    }
    cr_assert_str_eq(err.message, "the variables and this text pass the limit of 64 MiB");
}

Test(script, truth_is_textual) {
    const char *no[] = {"", " \n", "FALSE", "undefined", "null", "0", "-0.0", "0e5", "0f"};
    const char *yes[] = {"NaN", "no", "1 == 2", "false\n", "0x0", "0 0", "Null"};
    for (size_t i = 0; i < RT_COUNT(no); i++)
        cr_assert_not(rt_is_true(no[i]), "%s", no[i]);
    for (size_t i = 0; i < RT_COUNT(yes); i++)
        cr_assert(rt_is_true(yes[i]), "%s", yes[i]);
}
