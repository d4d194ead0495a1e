/* A tape whose checksums are right. The first part is its events, a line each: the kind, a space
 * and the JSON. The second is a flow to play on it. Each other is a blob, or a dump to be packed.
 */
#include <unistd.h>
#include <zlib.h>

#include "compiler/compiler.h"
#include "recorder/save.h"
#include "report/film.h"
#include "review/storyboard.h"
#include "screen/dump.h"
#include "tape/record.h"
#include "tape/store.h"
#include "tests/fuzz/fuzz.h"

static const char path[] = "run.tape";

static void execute(sqlite3 *database, char *statement) {
    FUZZ_REQUIRE(sqlite3_exec(database, statement, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_free(statement);
}

static void add_event(sqlite3 *database, struct rt_arena *arena, int number, const char *line) {
    const char *kind = rt_arena_copy(arena, line, strcspn(line, " ")), *json = line + strlen(kind);
    execute(database, sqlite3_mprintf("INSERT INTO events VALUES (%d, %Q, %Q, %lld)", number, kind,
                                      json, (long long)rt_record_checksum(number, kind, json)));
}

static void add_blob(sqlite3 *database, struct rt_arena *arena, int number,
                     struct fuzz_bytes part) {
    struct rt_buf bytes = {0}, hex = {0};
    struct rt_screen *screen = part.size && *part.data == '<'
                                   ? rt_dump_parse(part.data, part.size, "file", 0, 0, NULL)
                                   : NULL;
    if (screen)
        rt_screen_pack(screen, &bytes);
    else
        rt_buf_add(&bytes, part.data, part.size);
    uLongf size = compressBound(bytes.size);
    Bytef *packed = rt_arena_alloc(arena, size, 1);
    FUZZ_REQUIRE(compress2(packed, &size, (const Bytef *)rt_buf_text(&bytes), bytes.size, 0) ==
                 Z_OK);
    for (size_t i = 0; i < size; i++) {
        rt_buf_putc(&hex, "0123456789abcdef"[packed[i] >> 4]);
        rt_buf_putc(&hex, "0123456789abcdef"[packed[i] & 15]);
    }
    execute(database,
            sqlite3_mprintf("INSERT INTO blobs VALUES (%d, %d, %d, %lld, x'%s')", number, number,
                            (int)bytes.size, (long long)crc32((uInt)bytes.size, packed, (uInt)size),
                            hex.data));
    rt_screen_release(screen);
    rt_buf_free(&hex);
    rt_buf_free(&bytes);
}

static void write_tape(struct rt_arena *arena, struct rt_strings events, struct fuzz_bytes blobs) {
    unlink(path);
    sqlite3 *database = rt_store_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    FUZZ_REQUIRE(database);
    execute(database, sqlite3_mprintf("BEGIN"));
    for (size_t i = 0; i < events.count; i++)
        add_event(database, arena, (int)i + 1, events.items[i]);
    for (int number = 1; blobs.size; number++)
        add_blob(database, arena, number, fuzz_take_part(arena, &blobs));
    execute(database, sqlite3_mprintf("COMMIT"));
    sqlite3_close(database);
}

static void play(struct rt_arena *arena, const char *flow) {
    struct rt_program *program =
        rt_compile_text("flow.yaml", flow, arena, &(struct rt_diagnostics){0});
    struct rt_buf svg = {0};
    struct rt_verdict verdict;
    struct rt_error err;
    if (program &&
        rt_storyboard(arena, program, (struct rt_tape_trial){path}, &svg, &verdict, &err))
        FUZZ_REQUIRE(fuzz_is_xml(&svg));
    rt_buf_free(&svg);
    rt_program_free(program);
}

static void draw(void) {
    struct rt_film film;
    struct rt_buf page = {0};
    struct rt_error err;
    rt_film_open(&film, ".", 1, &err);
    for (int step = 0; step < 16; step++)
        rt_put_frame(&page, &film, rt_film_frame(&film, step));
    rt_film_close(&film);
    rt_buf_free(&page);
}

bool fuzz_tape(struct rt_arena *arena, struct fuzz_bytes input) {
    const char *events = fuzz_text(arena, fuzz_take_part(arena, &input));
    const char *flow = fuzz_text(arena, fuzz_take_part(arena, &input));
    write_tape(arena, rt_split(arena, events, '\n'), input);
    struct rt_error err;
    struct rt_tape *tape = rt_tape_open(path, &err);
    if (!tape)
        return false;
    struct rt_saved saved;
    bool accepted = rt_save(arena, tape, &saved, &err);
    rt_tape_close(tape);
    if (accepted)
        play(arena, saved.yaml);
    play(arena, flow);
    draw();
    return accepted;
}
