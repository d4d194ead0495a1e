#include "base/ocr.h"

#include <stdlib.h>

#include "base/dynamic.h"
#include "base/process.h"
#include "base/text.h"

enum {
    SPARSE_TEXT = 11, /* Tesseract's page mode for labels strewn about */
    DOTS_PER_INCH = 300,
    CELL = 4, /* pixels between the points at which the background is worked out */
};

/* Of the table of words. */
enum column {
    WORD_NUMBER = 5,
    LEFT,
    TOP,
    WIDTH,
    HEIGHT,
    CONFIDENCE,
    TEXT,
    COLUMNS
};

static struct {
    void *(*create)(void);
    void (*destroy)(void *engine);
    int (*init)(void *engine, const char *folder, const char *languages);
    int (*set)(void *engine, const char *name, const char *value);
    void (*set_mode)(void *engine, int mode);
    void (*set_image)(void *engine, const uint8_t *pixels, int width, int height, int pixel_size,
                      int row_size);
    void (*set_resolution)(void *engine, int dots_per_inch);
    char *(*table)(void *engine, int page);
    void (*free_text)(const char *text);
} api;

static const struct rt_symbol symbols[] = {
    {"TessBaseAPICreate", (void *)&api.create},
    {"TessBaseAPIDelete", (void *)&api.destroy},
    {"TessBaseAPIInit3", (void *)&api.init},
    {"TessBaseAPISetVariable", (void *)&api.set},
    {"TessBaseAPISetPageSegMode", (void *)&api.set_mode},
    {"TessBaseAPISetImage", (void *)&api.set_image},
    {"TessBaseAPISetSourceResolution", (void *)&api.set_resolution},
    {"TessBaseAPIGetTsvText", (void *)&api.table},
    {"TessDeleteText", (void *)&api.free_text},
};

static const char *const files[] = {"libtesseract.so.5",
                                    "libtesseract.so.4",
                                    "libtesseract.5.dylib",
                                    "/opt/homebrew/lib/libtesseract.5.dylib",
                                    "/usr/local/lib/libtesseract.5.dylib",
                                    NULL};
static struct rt_dynamic library = {"Tesseract", "libtesseract5", files, symbols,
                                    RT_COUNT(symbols)};
static void *engine;

bool rt_ocr_load(struct rt_error *err) {
    if (engine)
        return true;
    /* Its threads spin while they wait, which on a busy computer costs far more than they save. */
    rt_default_variable("OMP_THREAD_LIMIT", "1");
    if (!rt_dynamic_load(&library, err))
        return false;
    const char *languages = getenv("RETAP_OCR_LANGUAGES");
    languages = rt_is_empty(languages) ? "eng" : languages;
    engine = api.create();
    api.set(engine, "debug_file", "/dev/null");
    if (api.init(engine, NULL, languages) == 0) {
        api.set(engine, "tessedit_do_invert", "0");
        api.set_mode(engine, SPARSE_TEXT);
        return true;
    }
    api.destroy(engine);
    engine = NULL;
    rt_fail(err, RT_UNAVAILABLE, "Tesseract has no data for the language `%s`", languages);
    return rt_hint(err, "install it (on Debian and Ubuntu: apt install tesseract-ocr-%.*s)",
                   (int)strcspn(languages, "+"), languages);
}

struct plane {
    int width, height;
    uint8_t *values;
};

static struct plane plane_new(int width, int height) {
    return (struct plane){width, height, rt_alloc((size_t)width * (size_t)height)};
}

/* Past an edge, the edge's. */
static uint8_t *at(struct plane plane, int x, int y) {
    return &plane.values[(size_t)RT_CLAMP(y, 0, plane.height - 1) * (size_t)plane.width +
                         (size_t)RT_CLAMP(x, 0, plane.width - 1)];
}

/* At each cell's corner, the median of a square that is higher than a line of text. */
static struct plane background_of(struct plane grey) {
    struct plane back = plane_new(grey.width / CELL + 1, grey.height / CELL + 1);
    int reach = RT_MAX(RT_MIN(back.width, back.height) / 28, 4), side = 2 * reach + 1;
    for (int y = 0; y < back.height; y++) {
        int counts[UINT8_MAX + 1] = {0};
        for (int x = -2 * reach; x < back.width; x++) {
            for (int row = (y - reach) * CELL; row <= (y + reach) * CELL; row += CELL) {
                counts[*at(grey, (x + reach) * CELL, row)]++;
                counts[*at(grey, (x - reach - 1) * CELL, row)] -= x > 0;
            }
            int median = 0;
            for (int seen = counts[0]; x >= 0 && 2 * seen < side * side && median < UINT8_MAX;)
                seen += counts[++median];
            *at(back, x, y) = (uint8_t)median;
        }
    }
    return back;
}

/* Tesseract wants dark on light with one threshold, and a screen has light text on dark buttons
 * beside the reverse. So a pixel is as dark as it is unlike the background around it. */
static struct plane ink_of(const struct rt_image *image) {
    struct plane grey = plane_new(image->width, image->height);
    for (size_t i = 0; i < (size_t)grey.width * (size_t)grey.height; i++) {
        const uint8_t *rgb = image->pixels + 4 * i;
        grey.values[i] = (uint8_t)((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8);
    }
    struct plane back = background_of(grey);
    for (int y = 0; y < grey.height; y++) {
        for (int x = 0; x < grey.width; x++) {
            uint8_t *pixel = at(grey, x, y);
            int least = UINT8_MAX, most = 0;
            for (int corner = 0; corner < 4; corner++) {
                int value = *at(back, x / CELL + corner % 2, y / CELL + corner / 2);
                least = RT_MIN(least, value);
                most = RT_MAX(most, value);
            }
            int unlike = RT_MAX(least - *pixel, *pixel - most);
            *pixel = (uint8_t)(UINT8_MAX - RT_CLAMP(unlike * 3 / 2, 0, UINT8_MAX));
        }
    }
    free(back.values);
    return grey;
}

static bool parse_word(struct rt_arena *arena, const char *row, struct rt_phrase *word,
                       bool *starts_line) {
    struct rt_strings cells = rt_split(arena, row, '\t');
    double n[COLUMNS];
    for (size_t i = WORD_NUMBER; i < TEXT; i++)
        if (cells.count != COLUMNS || !rt_parse_double(cells.items[i], &n[i]))
            return false;
    *starts_line |= n[WORD_NUMBER] <= 1;
    *word = (struct rt_phrase){rt_trimmed(arena, cells.items[TEXT]),
                               (int)n[LEFT],
                               (int)n[TOP],
                               (int)(n[LEFT] + n[WIDTH]),
                               (int)(n[TOP] + n[HEIGHT]),
                               n[CONFIDENCE] / 100};
    return *word->text != 0;
}

/* Two buttons side by side are one line to Tesseract, but further apart than a space. */
static bool continues(const struct rt_phrase *phrase, const struct rt_phrase *word) {
    int gap = RT_MAX(word->left - phrase->right, phrase->left - word->right);
    return gap <= RT_MAX(phrase->bottom - phrase->top, word->bottom - word->top);
}

struct rt_phrases rt_ocr_phrases(struct rt_arena *arena, const char *table) {
    struct rt_phrases phrases = {0};
    struct rt_strings rows = rt_split(arena, table, '\n');
    bool starts_line = true;
    int words = 0;
    for (size_t i = 0; i < rows.count; i++) {
        struct rt_phrase word, *last = phrases.count ? &phrases.items[phrases.count - 1] : NULL;
        if (!parse_word(arena, rows.items[i], &word, &starts_line))
            continue;
        if (starts_line || !last || !continues(last, &word)) {
            RT_PUSH(arena, phrases, word);
            words = 0;
        } else {
            *last = (struct rt_phrase){rt_arena_printf(arena, "%s %s", last->text, word.text),
                                       RT_MIN(last->left, word.left),
                                       RT_MIN(last->top, word.top),
                                       RT_MAX(last->right, word.right),
                                       RT_MAX(last->bottom, word.bottom),
                                       (last->confidence * words + word.confidence) / (words + 1)};
        }
        words++;
        starts_line = false;
    }
    return phrases;
}

static const char *recognise(const struct rt_buf *png, struct rt_arena *arena,
                             struct rt_error *err) {
    struct rt_image image;
    if (!rt_ocr_load(err) || !rt_image_decode(png->data, png->size, &image, err))
        return NULL;
    struct plane ink = ink_of(&image);
    rt_image_free(&image);
    api.set_image(engine, ink.values, ink.width, ink.height, 1, ink.width);
    api.set_resolution(engine, DOTS_PER_INCH);
    char *table = api.table(engine, 0);
    free(ink.values);
    if (!table) {
        rt_fail(err, RT_FAILED, "Tesseract could not read the screenshot");
        return NULL;
    }
    const char *copy = rt_utf8_repair(arena, table, strlen(table));
    api.free_text(table);
    return copy;
}

bool rt_ocr_read(const struct rt_buf *png, struct rt_phrases *phrases, struct rt_error *err) {
    static struct {
        uint64_t hash;
        struct rt_phrases phrases;
        struct rt_arena arena;
    } last;
    uint64_t hash = rt_hash(RT_HASH_SEED, png->data, png->size);
    if (hash != last.hash) {
        rt_arena_destroy(&last.arena);
        last.hash = 0;
        const char *table = recognise(png, &last.arena, err);
        if (!table)
            return false;
        last.phrases = rt_ocr_phrases(&last.arena, table);
        last.hash = hash;
    }
    *phrases = last.phrases;
    return true;
}
