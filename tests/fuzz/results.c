/* Each part is a results file for `merge`, and all reports are made of the whole. */
#include "base/file.h"
#include "report/formats.h"
#include "report/merge.h"
#include "tests/fuzz/fuzz.h"

enum {
    MOST_FILES = 3
};

static void write_reports(const json_t *results) {
    static const struct {
        void (*put)(struct rt_buf *out, const json_t *results);
        bool is_xml;
    } reports[] = {{rt_put_junit, true},
                   {rt_put_strict_junit, true},
                   {rt_put_html},
                   {rt_put_markdown},
                   {rt_put_annotations}};
    for (size_t i = 0; i < RT_COUNT(reports); i++) {
        struct rt_buf out = {0};
        reports[i].put(&out, results);
        FUZZ_REQUIRE(rt_utf8_valid(rt_buf_text(&out), out.size) == out.size);
        FUZZ_REQUIRE(!reports[i].is_xml || fuzz_is_xml(&out));
        rt_buf_free(&out);
    }
}

bool fuzz_results(struct rt_arena *arena, struct fuzz_bytes input) {
    struct rt_strings paths = {0};
    struct rt_error err;
    do {
        struct fuzz_bytes part = fuzz_take_part(arena, &input);
        const char *path = rt_arena_printf(arena, "%zu.json", paths.count);
        FUZZ_REQUIRE(rt_file_write(path, part.data, part.size, &err));
        RT_PUSH(arena, paths, path);
    } while (input.size && paths.count < MOST_FILES);
    json_t *results = rt_merge(paths, false, arena, &err);
    bool accepted = results;
    if (accepted)
        write_reports(results);
    json_decref(results);
    return accepted;
}
