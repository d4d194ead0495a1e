/* A record as a row of `events`. Inside tape/ only. */
#ifndef RT_TAPE_RECORD_H
#define RT_TAPE_RECORD_H

#include "tape/tape.h"

const char *rt_record_kind_name(enum rt_record_kind kind);
/* A record less its kind, as a JSON object without the members that are 0 or empty. */
void rt_record_encode(const struct rt_tape_record *record, struct rt_buf *json);
bool rt_record_decode(const char *kind, const char *json, struct rt_arena *arena,
                      struct rt_tape_record *record);
/* Of a row of `events`. It takes in the number, so a row cannot move or go missing unseen. */
int64_t rt_record_checksum(int64_t number, const char *kind, const char *json);

#endif
