#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "tests/support.h"

#define DECODE(bytes, err) rt_decode_text(test_arena(), bytes, sizeof(bytes) - 1, err)

#define BYTES(literal) \
    { literal, sizeof(literal) - 1 }

Test(file, text_is_written_back_as_it_was_saved) {
    const struct rt_buf files[] = {BYTES("z\n😀"),
                                   BYTES("\xef\xbb\xbfz\r\né"),
                                   BYTES("\xff\xfez\0\r\0\n\0\x3d\xd8\x00\xde"),
                                   BYTES("\0z\x01\x0a\0\r\0\n"),
                                   BYTES("\xff\xfe\0\0z\0\0\0\r\0\0\0\n\0\0\0"),
                                   BYTES("\0\0\0z\0\0\0\n")};
    for (size_t i = 0; i < RT_COUNT(files); i++) {
        struct rt_buf out = {0};
        rt_encode_like(&out, &files[i],
                       rt_decode_text(test_arena(), files[i].data, files[i].size, NULL));
        cr_assert(out.size == files[i].size && !memcmp(out.data, files[i].data, out.size), "%zu",
                  i);
        rt_buf_free(&out);
    }
}

Test(file, text_reads_alike_however_it_was_saved) {
    cr_assert_str_eq(DECODE("\xef\xbb\xbfz\r\né", NULL), "z\né");
    cr_assert_str_eq(DECODE("z\ré", NULL), "z\né");
    cr_assert_str_eq(DECODE("\xff\xfez\0\r\0\n\0\xe9\0", NULL), "z\né");
    cr_assert_str_eq(DECODE("\xfe\xff\0z\0\n\0\xe9", NULL), "z\né");
    cr_assert_str_eq(DECODE("z\0\n\0\xe9\0", NULL), "z\né");
    cr_assert_str_eq(DECODE("", NULL), "");
}

Test(file, bad_text_names_its_line) {
    struct rt_error err;
    cr_assert_null(DECODE("one\r\ncaf\xe9\n", &err));
    cr_assert_str_eq(err.message, "line 2 is not valid UTF-8 text");
}

Test(file, a_write_keeps_the_mode_and_the_link) {
    const char *path = test_file("deep/er/a", "old"), *link = test_path("link");
    cr_assert(chmod(path, 0600) == 0 && symlink(path, link) == 0);
    cr_assert(rt_file_write(link, "new", 3, NULL));
    struct stat info;
    cr_assert(stat(path, &info) == 0 && (info.st_mode & 0777) == 0600);
    cr_assert_str_eq(rt_file_read_text(test_arena(), path, 3, NULL), "new");
    struct rt_error err;
    cr_assert_null(rt_file_read_text(test_arena(), path, 2, &err));
    cr_assert(strstr(err.message, "limit of 2 bytes"));
}

Test(file, paths) {
    cr_assert_str_eq(rt_path_join(test_arena(), "a/b", "../c/./d"), "a/c/d");
    cr_assert_str_eq(rt_path_join(test_arena(), "a", "../../c"), "../c");
    cr_assert_str_eq(rt_path_join(test_arena(), "a", "/c"), "/c");
    cr_assert_str_eq(rt_path_join(test_arena(), "a", ".."), ".");
    cr_assert_str_eq(rt_path_stem(test_arena(), "a.b/c.d.yaml"), "c.d");
    cr_assert_str_eq(rt_safe_name(test_arena(), "../é:\n"), "_._é__");
}
