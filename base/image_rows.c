#include "base/image_rows.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/dynamic.h"

enum {
    HEADER_SIZE = 13,
    COLOUR_RGB = 2,
    COLOUR_RGBA = 6,
    LONGEST_SIDE = 1 << 15,
};

enum filter {
    NONE,
    SUB,
    UP,
    AVERAGE,
    PAETH
};

static struct {
    void *(*open)(void);
    int (*inflate)(void *inflater, const void *in, size_t in_size, void *out, size_t out_size,
                   size_t *written);
    void (*close)(void *inflater);
} deflate_library;

static bool has_library(void) {
    static const char *const files[] = {"libdeflate.so.0", "libdeflate.0.dylib", NULL};
    static const struct rt_symbol symbols[] = {
        {"libdeflate_alloc_decompressor", (void *)&deflate_library.open},
        {"libdeflate_zlib_decompress", (void *)&deflate_library.inflate},
        {"libdeflate_free_decompressor", (void *)&deflate_library.close},
    };
    static struct rt_dynamic library = {"libdeflate", "libdeflate0", files, symbols,
                                        RT_COUNT(symbols)};
    return rt_dynamic_load(&library, NULL);
}

static uint32_t big_endian(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

/* A chunk's type and then its data; NULL if it is cut off or fails its checksum. */
static const uint8_t *next_chunk(struct rt_reader *in, size_t *size) {
    const uint8_t *length = rt_read_bytes(in, 4);
    *size = length ? big_endian(length) : 0;
    const uint8_t *chunk = *size <= INT32_MAX ? rt_read_bytes(in, *size + 8) : NULL;
    return chunk && crc32(0, chunk, (uInt)*size + 4) == big_endian(chunk + 4 + *size) ? chunk
                                                                                      : NULL;
}

/* The number of channels, or 0. */
static int read_header(struct rt_reader *in, struct rt_image *image) {
    size_t size = 0;
    const void *signature = rt_read_bytes(in, 8);
    const uint8_t *chunk = signature ? next_chunk(in, &size) : NULL;
    if (!chunk || memcmp(signature, "\x89PNG\r\n\x1a\n", 8) != 0 || size != HEADER_SIZE ||
        memcmp(chunk, "IHDR", 4) != 0)
        return 0;
    uint32_t width = big_endian(chunk + 4), height = big_endian(chunk + 8);
    if (width - 1 >= LONGEST_SIDE || height - 1 >= LONGEST_SIDE ||
        width * height > RT_IMAGE_MOST_PIXELS || chunk[12] != 8 || chunk[14] || chunk[15] ||
        chunk[16])
        return 0;
    *image = (struct rt_image){(int)width, (int)height};
    return chunk[13] == COLOUR_RGBA ? 4 : chunk[13] == COLOUR_RGB ? 3 : 0;
}

static bool gather_data(struct rt_reader *in, struct rt_buf *data) {
    size_t size;
    for (const uint8_t *chunk; (chunk = next_chunk(in, &size));) {
        bool is_optional = chunk[0] >= 'a';
        if (memcmp(chunk, "IDAT", 4) == 0)
            rt_buf_add(data, chunk + 4, size);
        else if (!is_optional || memcmp(chunk, "tRNS", 4) == 0)
            return memcmp(chunk, "IEND", 4) == 0 && data->size;
    }
    return false;
}

/* A pixel is one word, and each of its bytes is summed apart. */
static uint32_t added(uint32_t a, uint32_t b) {
    return ((a & 0x7f7f7f7f) + (b & 0x7f7f7f7f)) ^ ((a ^ b) & 0x80808080);
}

static uint32_t paeth(uint32_t left, uint32_t up, uint32_t corner) {
    if (left == corner)
        return up;
    if (up == corner)
        return left;
    uint32_t nearest = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        int a = (uint8_t)(left >> shift), b = (uint8_t)(up >> shift);
        int c = (uint8_t)(corner >> shift);
        int to_a = abs(b - c), to_b = abs(a - c), to_c = abs(a + b - 2 * c);
        nearest |= (uint32_t)(to_a <= to_b && to_a <= to_c ? a : to_b <= to_c ? b : c) << shift;
    }
    return nearest;
}

static bool is_zero(const uint8_t *bytes, size_t size) {
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void unfilter(enum filter filter, uint32_t *row, const uint32_t *above, int width) {
    uint32_t left = 0, corner = 0;
    for (int x = 0; filter == SUB && x < width; x++)
        row[x] = left = row[x] ? added(row[x], left) : left;
    for (int x = 0; filter == UP && x < width; x++)
        row[x] = added(row[x], above[x]);
    for (int x = 0; filter == AVERAGE && x < width; x++)
        row[x] = left = added(row[x], (left & above[x]) + ((left ^ above[x]) >> 1 & 0x7f7f7f7f));
    for (int x = 0; filter == PAETH && x < width; corner = above[x++])
        row[x] = left = added(row[x], paeth(left, above[x], corner));
}

/* `line` is a filter's number and the filtered bytes. It may overlap the row, from further on. */
static void take_row(const uint8_t *line, int channels, uint32_t *row, const uint32_t *above,
                     int width) {
    enum filter filter = line[0];
    uint8_t *bytes = (uint8_t *)row;
    if ((filter == UP || filter == PAETH) && is_zero(line + 1, (size_t)width * channels)) {
        memcpy(row, above, width * sizeof *row);
    } else {
        if (channels == 4)
            memmove(row, line + 1, width * sizeof *row);
        for (size_t x = 0; channels == 3 && x < (size_t)width; x++) {
            uint32_t colour = 0;
            memcpy(&colour, line + 1 + 3 * x, 3);
            row[x] = colour;
        }
        unfilter(filter, row, above, width);
    }
    for (size_t x = 0; channels == 3 && x < (size_t)width; x++)
        bytes[4 * x + 3] = UINT8_MAX;
}

/* The lines are inflated into the end of the pixels' own memory, and the rows catch
 * up with them. */
static bool inflate_rows(const struct rt_buf *data, int channels, bool wants_pixels,
                         struct rt_image *image) {
    size_t width = (size_t)image->width, height = (size_t)image->height;
    size_t line = width * channels + 1;
    image->pixels = rt_realloc(NULL, height, width * 4 + 1);
    uint8_t *lines = image->pixels + height * (width * 4 + 1 - line);
    uint32_t *blank = rt_alloc(width * sizeof *blank), *row = (uint32_t *)image->pixels;
    void *inflater = deflate_library.open();
    bool ok = inflater && deflate_library.inflate(inflater, data->data, data->size, lines,
                                                  height * line, NULL) == 0;
    for (size_t y = 0; ok && y < height; y++, row += width) {
        ok = lines[y * line] <= PAETH;
        if (ok && wants_pixels)
            take_row(lines + y * line, channels, row, y ? row - width : blank, image->width);
    }
    if (inflater)
        deflate_library.close(inflater);
    free(blank);
    return ok;
}

bool rt_image_read_rows(const void *png, size_t size, bool wants_pixels, struct rt_image *image) {
    struct rt_reader in = rt_reader_of(png, size);
    struct rt_buf data = {0};
    *image = (struct rt_image){0};
    int channels = read_header(&in, image);
    bool ok = channels && has_library() && gather_data(&in, &data) &&
              inflate_rows(&data, channels, wants_pixels, image);
    rt_buf_free(&data);
    if (!ok)
        rt_image_free(image);
    return ok;
}
