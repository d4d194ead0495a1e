#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/draw.h"
#include "base/image_rows.h"
#include "base/random.h"
#include "tests/support.h"

/* Flat stretches, repeated rows and noise, as on a screen. */
static uint8_t *screen_like(struct rt_random *random, int width, int height, int channels) {
    size_t row = (size_t)width * channels;
    uint8_t *bytes = RT_NEW_ARRAY(test_arena(), uint8_t, row * height);
    for (size_t y = 0; y < (size_t)height; y++) {
        bool repeats = y && rt_random_below(random, 3) == 0;
        for (size_t x = 0, at = y * row; x < (size_t)width; x++) {
            uint64_t kind = repeats ? 0 : rt_random_below(random, 4);
            for (int c = 0; c < channels; c++, at++)
                bytes[at] = kind == 0 && y   ? bytes[at - row]
                            : kind <= 2 && x ? bytes[at - channels]
                                             : (uint8_t)rt_random_next(random);
        }
    }
    return bytes;
}

static void add_bytes(png_structp png, png_bytep bytes, size_t size) {
    rt_buf_add(png_get_io_ptr(png), bytes, size);
}

/* A pixel of 3 bytes is RGB, of 4 RGBA, and of 6 RGB in 16 bits. */
static struct rt_buf written(const uint8_t *bytes, int width, int height, int pixel_size,
                             int filters, int interlace) {
    struct rt_buf file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, add_bytes, NULL);
    png_set_compression_buffer_size(png, 100);
    png_set_IHDR(png, info, width, height, pixel_size == 6 ? 16 : 8,
                 pixel_size == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, interlace, 0, 0);
    png_set_filter(png, 0, filters);
    png_write_info(png, info);
    for (int y = 0, rows = png_set_interlace_handling(png) * height; y < rows; y++)
        png_write_row(png, bytes + (size_t)(y % height) * width * pixel_size);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return file;
}

static void expect_pixels(struct rt_image *image, const uint8_t *bytes, int channels) {
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if (memcmp(image->pixels + 4 * i, bytes + channels * i, channels) != 0 ||
            (channels == 3 && image->pixels[4 * i + 3] != 255))
            cr_assert_fail("pixel %zu is wrong", i);
    rt_image_free(image);
}

Test(image, the_short_cut_reads_every_filter_as_libpng_wrote_it) {
    static const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB,   PNG_FILTER_UP,
                                  PNG_FILTER_AVG,  PNG_FILTER_PAETH, PNG_ALL_FILTERS};
    struct rt_random random = {1};
    for (int round = 0; round < 240; round++) {
        int width = 1 + (int)rt_random_below(&random, round % 5 ? 40 : 2), channels = 3 + round % 2;
        int height = 1 + (int)rt_random_below(&random, 30);
        const uint8_t *bytes = screen_like(&random, width, height, channels);
        struct rt_buf file = written(bytes, width, height, channels, filters[round / 2 % 6], 0);
        struct rt_image image;
        cr_assert(rt_image_read_rows(file.data, file.size, true, &image), "round %d", round);
        cr_assert(image.width == width && image.height == height);
        expect_pixels(&image, bytes, channels);
        rt_buf_free(&file);
    }
}

Test(image, an_interlaced_file_is_left_to_libpng) {
    const uint8_t *bytes = screen_like(&(struct rt_random){2}, 20, 20, 4);
    struct rt_buf file = written(bytes, 20, 20, 4, PNG_ALL_FILTERS, PNG_INTERLACE_ADAM7);
    struct rt_image image;
    cr_assert_not(rt_image_read_rows(file.data, file.size, true, &image));
    cr_assert(rt_image_decode(file.data, file.size, &image, NULL));
    expect_pixels(&image, bytes, 4);
    rt_buf_free(&file);
}

Test(image, sixteen_bits_give_the_pixels_of_eight) {
    const uint8_t *bytes = screen_like(&(struct rt_random){6}, 20, 20, 3);
    uint8_t doubled[20 * 20 * 6];
    for (size_t i = 0; i < sizeof doubled; i++)
        doubled[i] = bytes[i / 2];
    for (int interlace = PNG_INTERLACE_NONE; interlace <= PNG_INTERLACE_ADAM7; interlace++) {
        struct rt_buf file = written(doubled, 20, 20, 6, PNG_ALL_FILTERS, interlace);
        struct rt_image image;
        cr_assert(rt_image_decode(file.data, file.size, &image, NULL));
        expect_pixels(&image, bytes, 3);
        rt_buf_free(&file);
    }
}

/* Only the closing chunk can be lost at no cost. */
Test(image, a_cut_or_a_flipped_bit_never_gives_other_pixels) {
    const uint8_t *bytes = screen_like(&(struct rt_random){3}, 12, 12, 4);
    struct rt_buf file = written(bytes, 12, 12, 4, PNG_ALL_FILTERS, 0);
    struct rt_image image;
    int width, height;
    for (size_t at = 0; at < file.size - 12; at++) {
        cr_assert_not(rt_png_check(file.data, at, &width, &height, NULL), "cut at %zu", at);
        file.data[at] ^= 4;
        cr_assert_not(rt_image_decode(file.data, file.size, &image, NULL), "byte %zu", at);
        file.data[at] ^= 4;
    }
    rt_buf_free(&file);
}

Test(image, a_header_that_promises_more_rows_is_damage) {
    const uint8_t *bytes = screen_like(&(struct rt_random){4}, 12, 12, 3);
    struct rt_buf file = written(bytes, 12, 12, 3, PNG_ALL_FILTERS, 0);
    int width, height;
    file.data[23] = 13;
    png_save_uint_32((png_bytep)file.data + 29, crc32(0, (Bytef *)file.data + 12, 17));
    struct rt_error err;
    cr_assert_not(rt_png_check(file.data, file.size, &width, &height, &err));
    cr_assert_str_eq(err.message, "the PNG image is damaged: Not enough image data");
    rt_buf_free(&file);
}

Test(image, a_reduced_pixel_is_the_mean_of_its_block) {
    struct rt_random random = {5};
    for (int round = 0; round < 60; round++) {
        int factor = 1 + round % 4, width = 1 + (int)rt_random_below(&random, 14);
        int height = 1 + (int)rt_random_below(&random, 14);
        struct rt_image image = {width, height, screen_like(&random, width, height, 4)};
        struct rt_image small = rt_draw_reduced(&image, factor);
        for (int i = 0; i < small.width * small.height * 4; i++) {
            int left = i / 4 % small.width * factor, top = i / 4 / small.width * factor;
            int sum = 0, count = 0;
            for (int y = top; y < RT_MIN(top + factor, height); y++)
                for (int x = left; x < RT_MIN(left + factor, width); x++, count++)
                    sum += image.pixels[(y * width + x) * 4 + i % 4];
            if (!count || small.pixels[i] != (sum + count / 2) / count)
                cr_assert_fail("round %d, byte %d", round, i);
        }
        rt_image_free(&small);
    }
}
