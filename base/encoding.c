#include "base/encoding.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"

#define BOM "\xef\xbb\xbf"

/* By the BOM, or by the NULs beside an ASCII first character, as the YAML specification does. */
static const char *encoding_of(const uint8_t *b, size_t size) {
    if (size >= 4 && !b[0] && !b[1])
        return "UTF-32BE";
    if (size >= 4 && !b[2] && !b[3])
        return "UTF-32LE";
    if (size >= 2 && (!b[0] || (b[0] == 0xfe && b[1] == 0xff)))
        return "UTF-16BE";
    if (size >= 2 && (!b[1] || (b[0] == 0xff && b[1] == 0xfe)))
        return "UTF-16LE";
    return "UTF-8";
}

/* The C library loads its converters from files, and does not say why that failed. To go on would
 * call a sound file damaged, or write an empty one. */
static iconv_t open_converter(const char *from_code, const char *to_code) {
    iconv_t converter = iconv_open(to_code, from_code);
    if ((intptr_t)converter != -1)
        return converter;
    fprintf(stderr,
            "error: E_UNAVAILABLE cannot convert %s to %s | hint: memory or open files have run "
            "out, or this system lacks iconv's modules; files in UTF-8 need none\n",
            from_code, to_code);
    _Exit(rt_code_exit(RT_UNAVAILABLE));
}

/* On failure `out` holds the text before the bad bytes. */
static bool convert(const char *from_code, const char *to_code, const void *bytes, size_t size,
                    struct rt_buf *out) {
    if (rt_equal(from_code, to_code)) {
        rt_buf_add(out, bytes, size);
        return true;
    }
    iconv_t converter = open_converter(from_code, to_code);
    size_t room = size * 4;
    char *from = (char *)bytes, *to = rt_buf_reserve(out, room);
    bool whole = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    rt_buf_resize(out, to - out->data);
    iconv_close(converter);
    return whole;
}

char *rt_decode_text(struct rt_arena *arena, const void *bytes, size_t size, struct rt_error *err) {
    struct rt_buf utf8 = {0};
    const char *encoding = encoding_of(bytes, size);
    bool whole = convert(encoding, "UTF-8", bytes, size, &utf8);
    size_t good = rt_utf8_valid(utf8.data, strlen(rt_buf_text(&utf8)));
    whole = whole && good == utf8.size;
    rt_buf_resize(&utf8, good);

    char *text = rt_buf_finish(&utf8, arena), *to = text;
    int line = 1;
    for (const char *at = text + (rt_starts_with(text, BOM) ? 3 : 0); *at; at++) {
        if (at[0] == '\r' && at[1] == '\n')
            continue;
        *to = (char)(*at == '\r' ? '\n' : *at);
        line += *to++ == '\n';
    }
    *to = '\0';
    if (whole)
        return text;
    rt_fail(err, RT_BAD_FILE, "line %d is not valid %s text", line, encoding);
    rt_hint(err, "save the file as UTF-8");
    return NULL;
}

char *rt_file_read_text(struct rt_arena *arena, const char *path, size_t limit,
                        struct rt_error *err) {
    struct rt_buf bytes = {0};
    char *text = NULL;
    if (rt_file_read(path, limit, &bytes, err)) {
        struct rt_error why;
        text = rt_decode_text(arena, rt_buf_text(&bytes), bytes.size, &why);
        if (!text) {
            rt_fail(err, why.code, "%s: %s", path, why.message);
            rt_hint(err, "%s", why.hint);
        }
    }
    rt_buf_free(&bytes);
    return text;
}

void rt_encode_like(struct rt_buf *out, const struct rt_buf *model, const char *text) {
    const char *encoding = encoding_of((const uint8_t *)rt_buf_text(model), model->size);
    struct rt_buf old = {0}, new = {0};
    convert(encoding, "UTF-8", rt_buf_text(model), model->size, &old);
    const char *start = rt_buf_text(&old), *newline = strchr(start, '\n');
    bool is_crlf = newline && newline > start && newline[-1] == '\r';
    rt_buf_puts(&new, rt_starts_with(start, BOM) ? BOM : "");
    for (; *text; text++) {
        rt_buf_puts(&new, *text == '\n' && is_crlf ? "\r" : "");
        rt_buf_putc(&new, *text);
    }
    convert("UTF-8", encoding, rt_buf_text(&new), new.size, out);
    rt_buf_free(&old);
    rt_buf_free(&new);
}
