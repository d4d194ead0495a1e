/* Text written back as its file was saved. base/file.h has the reading. */
#ifndef RT_BASE_ENCODING_H
#define RT_BASE_ENCODING_H

#include "base/buf.h"

/* Appends `text`, which is UTF-8 with LF, in the encoding, BOM and line ends of
 * the bytes `model`. */
void rt_encode_like(struct rt_buf *out, const struct rt_buf *model, const char *text);

#endif
