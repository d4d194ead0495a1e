/* Bytecode files, from real programs. tests/bytecode has the verifier's own cases. */
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "bytecode/rtb.h"
#include "compiler/compiler.h"
#include "tests/compiler/flows.h"

static struct rt_buf bytes_of(const char *path) {
    struct rt_diagnostics diagnostics = {0};
    struct rt_buf bytes = {0};
    struct rt_program *program = rt_load_program(path, test_arena(), &diagnostics);
    cr_assert_not_null(program);
    rt_rtb_write(program, &bytes);
    rt_program_free(program);
    size_t size = bytes.size;
    return (struct rt_buf){rt_buf_finish(&bytes, test_arena()), size};
}

static struct rt_buf sample(void) {
    test_file("w/lib/a.js", "output.a = 1");
    test_file("w/lib/sub.yaml", "appId: a\nonFlowComplete: [back]\n---\n- runScript: a.js");
    return bytes_of(test_file("w/main.yaml", "appId: a\ntags: [x]\nsecrets: [P]\nproperties: {k: "
                                             "v}\nenv: {A: b}\nabsenceTimeout: 5\n---\n"
                                             "- launchApp: {arguments: {n: 1}}\n- retry: {file: "
                                             "lib/sub.yaml}\n- runFlow: ../w/lib/sub.yaml\n"
                                             "- tapOn: {id: a, below: b, optional: true, label: "
                                             "Go}\n- scrollUntilVisible: {element: a}"));
}

static void seal(struct rt_buf bytes) {
    uint32_t sum = (uint32_t)crc32_z(0, (const uint8_t *)bytes.data, bytes.size - 4);
    for (size_t i = 0; i < 4; i++)
        bytes.data[bytes.size - 4 + i] = (char)(sum >> 8 * i);
}

static bool same(struct rt_buf a, struct rt_buf b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static const char *save(struct rt_buf bytes) {
    cr_assert(rt_file_write(test_path("elsewhere/a.rtb"), bytes.data, bytes.size, NULL));
    return test_path("elsewhere/a.rtb");
}

Test(bytecode, is_the_same_from_any_folder_and_after_a_round_trip) {
    struct rt_buf bytes = sample();
    cr_assert(same(bytes, bytes_of(save(bytes))));
    cr_assert_eq(chdir(test_path("w/lib")), 0);
    cr_assert(same(bytes, bytes_of("../main.yaml")));
}

Test(bytecode, of_an_older_format_is_compiled_from_its_sources) {
    struct rt_buf old = sample();
    old.data[8] = RT_RTB_VERSION - 1;
    old.data[old.size - 5] ^= 0x7f;
    seal(old);
    const char *path = test_path("other/w/a.rtb");
    cr_assert(rt_file_write(path, old.data, old.size, NULL));
    cr_assert(same(sample(), bytes_of(path)));
}

Test(bytecode, of_a_later_format_is_refused) {
    struct rt_buf bytes = sample();
    bytes.data[8] = RT_RTB_VERSION + 1;
    seal(bytes);
    assert_contains(findings_at(save(bytes), false), "this retap reads up to");
}

Test(bytecode, is_refused_if_cut_or_changed_anywhere) {
    struct rt_buf bytes = sample();
    bool is_outdated;
    for (size_t i = 0; i < bytes.size; i++) {
        cr_assert_null(rt_rtb_read(bytes.data, i, &is_outdated, NULL));
        bytes.data[i] ^= 1;
        cr_assert_null(rt_rtb_read(bytes.data, bytes.size, &is_outdated, NULL));
        bytes.data[i] ^= 1;
    }
}

Test(bytecode, that_passes_the_verifier_is_safe_to_list) {
    struct rt_buf bytes = sample(), out = {0};
    struct rt_random random = {2};
    size_t accepted = 0;
    for (int round = 0; round < 3000; round++) {
        size_t at = 12 + rt_random_below(&random, bytes.size - 16);
        char before = bytes.data[at];
        bool is_outdated;
        bytes.data[at] = (char)rt_random_below(&random, round % 2 ? 256 : 8);
        seal(bytes);
        struct rt_program *program = rt_rtb_read(bytes.data, bytes.size, &is_outdated, NULL);
        if (program) {
            accepted++;
            rt_program_list(program, &out);
            rt_program_outline(program, &out);
            rt_buf_free(&out);
        }
        rt_program_free(program);
        bytes.data[at] = before;
    }
    cr_assert(accepted > 0 && accepted < 3000);
}
