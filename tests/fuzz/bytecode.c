/* Bytecode: a file less its checksum, which is added here. What verifies is run. */
#include <zlib.h>

#include "base/random.h"
#include "bytecode/rtb.h"
#include "tests/fuzz/sandbox.h"
#include "vm/vm.h"

enum {
    CHECKSUM_SIZE = 4
};

static struct rt_program *load(const void *data, size_t size) {
    struct rt_buf file = {0};
    struct rt_error err;
    bool is_outdated;
    rt_buf_add(&file, data, size);
    rt_buf_u32(&file, (uint32_t)crc32_z(0, data, size));
    struct rt_program *program = rt_rtb_read(file.data, file.size, &is_outdated, &err);
    rt_buf_free(&file);
    if (!is_outdated)
        return program;
    rt_program_free(program);
    return NULL;
}

static void use(const struct rt_program *program, uint64_t seed) {
    struct rt_buf listing = {0};
    rt_program_outline(program, &listing);
    rt_program_list(program, &listing);
    rt_buf_free(&listing);
    struct rt_outcome outcome;
    sandbox_confine_writes("out");
    rt_run(program, fuzz_device(seed),
           &(struct rt_run_options){.output_folder = "out", .lookup_timeout = 3000}, &outcome);
    rt_outcome_free(&outcome);
}

bool fuzz_bytecode(struct rt_arena *arena, struct fuzz_bytes input) {
    (void)arena;
    struct rt_program *program = load(input.data, input.size);
    if (!program)
        return false;
    program->path = "flow.rtb";
    program->folder = ".";
    use(program, input.size);
    rt_program_free(program);
    return true;
}

static int32_t any_operand(struct rt_random *random, const struct rt_program *program) {
    static const int32_t edges[] = {RT_NONE, 0, 1, 100, 1 << 16, INT32_MAX, INT32_MIN};
    const size_t bounds[] = {2, 8, program->strings.count + 1, program->code.count};
    size_t kind = rt_random_below(random, RT_COUNT(bounds) + 1);
    return kind == RT_COUNT(bounds) ? edges[rt_random_below(random, RT_COUNT(edges))]
                                    : (int32_t)rt_random_below(random, bounds[kind]);
}

static const char *any_string(struct rt_random *random) {
    static const char *const awkward[] = {
        "",      "${A}",  "${A}${A}", "-1",       "1e308",      "NaN",      "9223372036854775807",
        "../up", "/root", "50%,50%",  "-9999,1",  "2147483647", "(a+)+\\1", "2147483647,2147483647",
        "a/../", ".*",    "Infinity", "\xc3\xa9", "0.0000001",  "allow",    "-2147483648"};
    return awkward[rt_random_below(random, RT_COUNT(awkward))];
}

static void mutate(struct rt_random *random, struct rt_program *program) {
    struct rt_instruction *one = &program->code.items[rt_random_below(random, program->code.count)];
    struct rt_instruction *other =
        &program->code.items[rt_random_below(random, program->code.count)];
    struct rt_instruction was = *one;
    size_t kind = rt_random_below(random, 5);
    if (kind == 0) {
        one->op = (enum rt_op)rt_random_below(random, RT_OP_COUNT);
    } else if (kind == 1) {
        one->arg[rt_random_below(random, RT_MAX_OPERANDS)] = any_operand(random, program);
    } else if (kind == 2 && program->strings.count) {
        program->strings.items[rt_random_below(random, program->strings.count)] =
            any_string(random);
    } else {
        *one = *other;
        *other = kind == 3 ? was : *other;
    }
}

size_t fuzz_mutate_program(uint8_t *data, size_t size, size_t room, uint64_t seed) {
    struct rt_program *program = load(data, size);
    if (!program)
        return 0;
    struct rt_buf file = {0};
    mutate(&(struct rt_random){seed}, program);
    rt_rtb_write(program, &file);
    size = file.size - CHECKSUM_SIZE <= room ? file.size - CHECKSUM_SIZE : 0;
    memcpy(data, file.data, size);
    rt_buf_free(&file);
    rt_program_free(program);
    return size;
}
