#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>

#include "base/file.h"
#include "base/text.h"

#define BOM "\xef\xbb\xbf"

/* By the BOM, or by the NULs beside an ASCII first character, as the YAML specification does. */
static const char *wide_encoding(const uint8_t *b, size_t size) {
    if (size >= 4 && !b[0] && !b[1])
        return "UTF-32BE";
    if (size >= 4 && !b[2] && !b[3])
        return "UTF-32LE";
    if (size >= 2 && (!b[0] || (b[0] == 0xfe && b[1] == 0xff)))
        return "UTF-16BE";
    if (size >= 2 && (!b[1] || (b[0] == 0xff && b[1] == 0xfe)))
        return "UTF-16LE";
    return NULL;
}

/* On failure `out` holds the text before the bad bytes. Without a converter, which the C library
 * loads from a file, `missing` is set too. */
static bool convert(const char *from_code, const char *to_code, const void *bytes, size_t size,
                    struct rt_buf *out, struct rt_error *missing) {
    iconv_t converter = iconv_open(to_code, from_code);
    if ((intptr_t)converter == -1) {
        rt_fail_system(missing, errno, RT_UNAVAILABLE, "cannot convert %s to %s", from_code,
                       to_code);
        return rt_hint(missing, "memory or open files may have run out, a disk may be failing, or "
                                "the system lacks iconv's modules; a file in UTF-8 needs none");
    }
    size_t room = size * 4;
    char *from = (char *)bytes, *to = rt_buf_reserve(out, room);
    bool whole = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    rt_buf_resize(out, to - out->data);
    iconv_close(converter);
    return whole;
}

char *rt_decode_text(struct rt_arena *arena, const void *bytes, size_t size, struct rt_error *err) {
    struct rt_buf utf8 = {0};
    const char *encoding = wide_encoding(bytes, size);
    struct rt_error missing = {0};
    bool whole = true;
    if (encoding)
        whole = convert(encoding, "UTF-8", bytes, size, &utf8, &missing);
    else
        rt_buf_add(&utf8, bytes, size);
    if (missing.code != RT_OK) {
        if (err)
            *err = missing;
        return NULL;
    }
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
    rt_fail(err, RT_BAD_FILE, "line %d is not valid %s text", line, encoding ? encoding : "UTF-8");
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

/* `text` with the BOM and line ends of `model`, both in UTF-8. */
static void put_styled(struct rt_buf *out, const char *model, const char *text) {
    const char *newline = strchr(model, '\n');
    bool is_crlf = newline && newline > model && newline[-1] == '\r';
    rt_buf_puts(out, rt_starts_with(model, BOM) ? BOM : "");
    for (; *text; text++) {
        rt_buf_puts(out, *text == '\n' && is_crlf ? "\r" : "");
        rt_buf_putc(out, *text);
    }
}

bool rt_encode_like(struct rt_buf *out, const struct rt_buf *model, const char *text,
                    struct rt_error *err) {
    const char *wide = wide_encoding((const uint8_t *)rt_buf_text(model), model->size);
    if (!wide) {
        put_styled(out, rt_buf_text(model), text);
        return true;
    }
    struct rt_buf old = {0}, new = {0};
    struct rt_error why; /* unless a converter is missing */
    rt_fail(&why, RT_BAD_FILE, "the text cannot be written as %s", wide);
    bool ok = convert(wide, "UTF-8", model->data, model->size, &old, &why);
    put_styled(&new, rt_buf_text(&old), text);
    ok = ok && convert("UTF-8", wide, rt_buf_text(&new), new.size, out, &why);
    if (!ok && err)
        *err = why;
    rt_buf_free(&old);
    rt_buf_free(&new);
    return ok;
}
