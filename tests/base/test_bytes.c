#include "base/image.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/support.h"

Test(buf, numbers_and_strings_come_back_and_a_cut_is_noticed) {
    struct rt_random random = {2};
    for (int round = 0; round < 500; round++) {
        int64_t number = (int64_t)rt_random_next(&random) >> round % 64;
        struct rt_buf buf = {0};
        rt_buf_signed(&buf, number);
        rt_buf_string(&buf, round % 2 ? "é" : NULL);
        rt_buf_u32(&buf, (uint32_t)number);
        for (size_t size = 0; size <= buf.size; size++) {
            struct rt_reader in = rt_reader_of(buf.data, size);
            bool same = rt_read_signed(&in) == number;
            same = rt_equal(rt_read_string(&in, test_arena()), round % 2 ? "é" : NULL) && same;
            same = rt_read_u32(&in) == (uint32_t)number && same;
            cr_assert(size == buf.size ? same && !in.failed : in.failed);
        }
        rt_buf_free(&buf);
    }
}

Test(arena, a_list_keeps_its_items_as_it_grows) {
    RT_LIST(int) numbers = {0};
    for (int i = 0; i < 5000; i++)
        RT_PUSH(test_arena(), numbers, i);
    for (int i = 0; i < 5000; i++)
        cr_assert_eq(numbers.items[i], i);
}

Test(image, survives_png_and_differs_only_past_the_tolerance) {
    uint8_t pixels[] = {0, 0, 0, 255, 25, 25, 25, 255, 26, 26, 26, 255};
    struct rt_image image = {3, 1, pixels}, back;
    struct rt_buf png = {0};
    struct rt_error err;
    cr_assert(rt_image_encode(&image, &png, &err));
    cr_assert_not(rt_image_decode(png.data, png.size / 2, &back, &err));
    cr_assert(rt_image_decode(png.data, png.size, &back, &err));
    cr_assert_arr_eq(back.pixels, pixels, sizeof pixels);
    struct rt_image black = {3, 1, (uint8_t[12]){0}}, part = rt_image_crop(&back, 2, -5, 9, 9);
    cr_assert_eq(rt_image_differences(&black, &back, 0.1, NULL), 1);
    cr_assert(part.width == 1 && part.height == 1 && part.pixels[0] == 26);
    rt_image_free(&part);
    rt_image_free(&back);
    rt_buf_free(&png);
}
