#include "session/live.h"

#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "compiler/compiler.h"
#include "device/state.h"
#include "screen/ocr.h"
#include "screen/pattern.h"
#include "tape/tape.h"

enum {
    STATE_FORMAT = 3,
    LARGEST_STATE = 64 << 20,
    CHOOSE_MS = 15000,
    READ_MS = 30000,
    GLANCE_LASTS_MS = 50,
};

rt_ms rt_live_now(const struct rt_live *live) {
    return live->device ? live->device->clock->now(live->device->clock) : rt_now();
}

const struct rt_adb *rt_live_adb(struct rt_live *live, struct rt_error *err) {
    if (live->played) {
        rt_fail(err, RT_FAILED, "that needs a phone, and this is a tape");
        return NULL;
    }
    if (live->device)
        return rt_phone_adb(live->device);
    struct rt_adb *adb = &live->adb;
    if (*adb->serial || (rt_adb_init(adb, err) &&
                         rt_adb_choose(adb, live->options.serial, rt_now() + CHOOSE_MS, err)))
        return adb;
    *adb->serial = '\0';
    return NULL;
}

/* Each session on a tape has a folder of its own, so that many can play one tape at once. */
static const char *make_scratch_folder(struct rt_live *live, struct rt_error *err) {
    const char *parent = rt_state_folder(&live->arena, "played", err);
    if (!parent)
        return NULL;
    live->folder = mkdtemp(rt_path_join(&live->arena, parent, "XXXXXX"));
    if (!live->folder)
        rt_fail_system(err, errno, RT_BAD_FILE, "cannot make a folder in %s", parent);
    return live->folder;
}

static void remove_scratch_folder(struct rt_live *live) {
    struct rt_strings names = {0};
    rt_list_folder(&live->arena, live->folder, &names, NULL);
    for (size_t i = 0; i < names.count; i++)
        unlink(rt_path_join(&live->arena, live->folder, names.items[i]));
    rmdir(live->folder);
}

const char *rt_live_path(struct rt_live *live, const char *name, struct rt_error *err) {
    const char *folder = live->folder;
    if (!folder && live->played) {
        folder = make_scratch_folder(live, err);
    } else if (!folder) {
        const struct rt_adb *adb = rt_live_adb(live, err);
        folder = adb ? rt_phone_state_folder(&live->arena, adb, err) : NULL;
    }
    return folder ? rt_path_join(&live->arena, folder, name) : NULL;
}

static struct rt_screen *unpack_screen(struct rt_reader *in) {
    return rt_read_u8(in) ? rt_screen_unpack(in, "file", &(struct rt_error){0}) : NULL;
}

/* If it is damaged, the next `ui` makes it anew. */
static void load_state(struct rt_live *live, const char *folder) {
    if (live->folder)
        return;
    live->folder = rt_arena_strdup(&live->arena, folder);
    struct rt_buf bytes = {0};
    rt_file_read(rt_live_path(live, "live", NULL), LARGEST_STATE, &bytes, NULL);
    struct rt_reader in = rt_reader_of(bytes.data, bytes.size);
    if (rt_read_varint(&in) == STATE_FORMAT) {
        live->snap = (int)(rt_read_varint(&in) % INT_MAX);
        live->snapped_at = rt_read_signed(&in);
        live->name = rt_read_string(&in, &live->arena);
        live->app = rt_read_string(&in, &live->arena);
        live->secrets = rt_fingerprints_unpack(&in, &live->arena);
        size_t size = rt_read_count(&in);
        rt_buf_add(&live->memory, rt_read_bytes(&in, size), size);
        live->snapshot = unpack_screen(&in);
        live->listed = unpack_screen(&in);
    }
    rt_buf_free(&bytes);
}

static void pack_screen(const struct rt_live *live, struct rt_screen *screen, struct rt_buf *out) {
    rt_buf_putc(out, screen ? 1 : 0);
    if (screen) {
        struct rt_screen *masked = rt_screen_masked(screen, &live->mask);
        rt_screen_pack(masked, out);
        rt_screen_release(masked);
    }
}

static bool store_state(struct rt_live *live, struct rt_error *err) {
    struct rt_buf bytes = {0};
    rt_buf_varint(&bytes, STATE_FORMAT);
    rt_buf_varint(&bytes, live->snap);
    rt_buf_signed(&bytes, live->snapped_at);
    rt_buf_string(&bytes, live->name);
    rt_buf_string(&bytes, live->app);
    rt_fingerprints_pack(&live->secrets, &bytes);
    rt_buf_varint(&bytes, live->memory.size);
    rt_buf_add(&bytes, live->memory.data, live->memory.size);
    pack_screen(live, live->snapshot, &bytes);
    pack_screen(live, live->listed, &bytes);
    bool ok = rt_file_write(rt_live_path(live, "live", NULL), bytes.data, bytes.size, err);
    rt_buf_free(&bytes);
    return ok;
}

bool rt_live_hold(struct rt_live *live, struct rt_error *err) {
    if (!live->device && !live->has_lease && !live->played) {
        const char *folder = rt_live_path(live, ".", err);
        live->lease = folder ? rt_lease_take(folder, live->adb.serial, err) : -1;
        if (live->lease < 0)
            return false;
        live->has_lease = true;
        load_state(live, folder);
    }
    struct rt_tape_writer *tape = live->tape;
    live->tape = NULL;
    return rt_tape_finish(tape, err);
}

bool rt_live_recall_secrets(struct rt_live *live, struct rt_error *err) {
    const char *folder = rt_live_path(live, ".", err);
    if (folder)
        load_state(live, folder);
    return folder != NULL;
}

static void drop_lease(struct rt_live *live) {
    if (live->has_lease)
        close(live->lease);
    live->has_lease = false;
}

static void forget_glance(struct rt_live *live) {
    rt_screen_release(live->glanced.screen);
    live->glanced.screen = NULL;
    live->replays_snapshot = false;
}

static void replace_screen(struct rt_screen **slot, struct rt_screen *screen) {
    rt_screen_release(*slot);
    *slot = screen;
}

/* Every read passes here, so that a secret is known before the VM shows the screen to a sink. */
static bool read_for_session(struct rt_device *device, struct rt_read request, rt_ms deadline,
                             struct rt_reading *reading, struct rt_error *err) {
    struct rt_live *live = (struct rt_live *)((char *)device->ops - offsetof(struct rt_live, ops));
    if (live->glanced.screen && rt_live_now(live) - live->glanced.ended <= GLANCE_LASTS_MS) {
        *reading = live->glanced;
        rt_screen_retain(reading->screen);
        if (live->replays_snapshot) {
            reading->began = live->snapped_at - (reading->ended - reading->began);
            reading->ended = live->snapped_at;
            live->replays_snapshot = false;
        } else {
            forget_glance(live);
        }
        return true;
    }
    forget_glance(live);
    if (!live->device_ops->read(device, request, deadline, reading, err))
        return false;
    rt_fingerprints_find_on(&live->secrets, reading->screen, &live->mask);
    replace_screen(&live->last_read, rt_screen_retain(reading->screen));
    return true;
}

/* What was read before a gesture says nothing of what follows it. */
static enum rt_delivery act_for_session(struct rt_device *device, const struct rt_gesture *gesture,
                                        rt_ms deadline, struct rt_error *err) {
    struct rt_live *live = (struct rt_live *)((char *)device->ops - offsetof(struct rt_live, ops));
    forget_glance(live);
    if (live->admits && !live->admits(live->admits_context, live->last_read, gesture, err))
        return RT_UNSENT;
    return live->device_ops->act(device, gesture, deadline, err);
}

static const char *app_in_front(const struct rt_screen *screen) {
    const struct rt_window *front = screen ? rt_screen_front(screen) : NULL;
    return front && *front->package ? front->package : NULL;
}

static bool open_device(struct rt_live *live, struct rt_error *err) {
    if (!live->device && live->played) {
        live->device =
            rt_live_path(live, ".", err) ? rt_tape_play(live->played, &live->mask, err) : NULL;
        if (!live->device)
            return false;
    } else if (!live->device) {
        drop_lease(live);
        live->options.resume_log = !live->is_fresh;
        live->options.hold_location = true;
        live->device = rt_phone_open(&live->options, err);
        if (!live->device)
            return false;
        load_state(live, rt_phone_state(live->device));
        const char *ours[] = {live->app, app_in_front(live->snapshot)};
        for (size_t i = 0; i < RT_COUNT(ours); i++)
            if (ours[i])
                live->device->ops->watch(live->device, ours[i]);
    }
    if (live->device->ops != &live->ops) {
        live->device_ops = live->device->ops;
        live->ops = *live->device_ops;
        live->ops.read = read_for_session;
        live->ops.act = act_for_session;
        live->device->ops = &live->ops;
    }
    return true;
}

/* Leaves the reading in `glanced`, and its masked screen in `screen`. */
static bool read_screen(struct rt_live *live, struct rt_read request, struct rt_error *err) {
    struct rt_reading reading;
    if (!live->ops.read(live->device, request, RT_MAX(request.until, rt_live_now(live)) + READ_MS,
                        &reading, err))
        return false;
    live->glanced = reading;
    replace_screen(&live->screen, rt_screen_masked(reading.screen, &live->mask));
    return true;
}

static bool execute(struct rt_live *live, const struct rt_program *program,
                    struct rt_live_steps steps, struct rt_error *err) {
    struct rt_run_options options = {.env = steps.env,
                                     .mask = &live->mask,
                                     .memory = &live->memory,
                                     .http = live->played ? rt_tape_http(live->device) : NULL,
                                     .ocr = live->ocr,
                                     .settle_at_end = steps.settle};
    RT_PUSH(&live->arena, options.sinks, live->sink ? live->sink : rt_tape_sink(live->tape));
    struct rt_outcome outcome;
    bool ok = rt_run(program, live->device, &options, &outcome);
    forget_glance(live);
    replace_screen(&live->screen, ok && steps.settle ? rt_screen_retain(outcome.screen) : NULL);
    if (!ok) {
        *err = outcome.fault.error;
        live->story = rt_arena_strdup(&live->arena, outcome.fault.story);
    }
    rt_outcome_free(&outcome);
    if (!ok || !steps.settle)
        return ok;
    rt_buf_resize(&live->memory,
                  0); /* the effect has come, so the next verb need not wait for it */
    ok = live->screen || read_screen(live, (struct rt_read){0}, err);
    forget_glance(live);
    return ok;
}

/* A screen with no tree is read from its pixels, if Tesseract is there and they can be had. */
static bool look_closer(struct rt_live *live, struct rt_error *err) {
    if (live->ocr || live->played || !rt_screen_is_bare(live->screen) || !rt_ocr_load(NULL))
        return true;
    struct rt_screen *tree = rt_screen_retain(live->screen);
    live->ocr = true;
    live->ocr = rt_live_look(live, err);
    if (!live->ocr)
        replace_screen(&live->screen, rt_screen_retain(tree));
    rt_screen_release(tree);
    return live->ocr || (err->code != RT_APP_CRASHED && err->code != RT_INTERRUPTED);
}

bool rt_live_run(struct rt_live *live, struct rt_live_steps steps, struct rt_error *err) {
    if (!open_device(live, err))
        return false;
    if (!live->tape)
        live->tape =
            rt_tape_create(rt_live_path(live, RT_SESSION_TAPE, err),
                           &(struct rt_tape_options){.append = true, .mask = &live->mask}, err);
    if (!live->tape)
        return false;
    const char *app = app_in_front(live->screen);
    if (app)
        live->ops.watch(live->device, app);
    struct rt_diagnostics diagnostics = {0};
    struct rt_program *program =
        rt_compile_steps(steps.yaml, live->app ? live->app : app, true, &live->arena, &diagnostics);
    if (!program)
        return rt_diagnostics_fail(&diagnostics, err);
    bool ok = execute(live, program, steps, err);
    rt_program_free(program);
    return ok && (!steps.settle || look_closer(live, err));
}

bool rt_live_look(struct rt_live *live, struct rt_error *err) {
    forget_glance(live);
    return rt_live_run(live, (struct rt_live_steps){.yaml = "[]", .settle = true}, err);
}

bool rt_live_glance(struct rt_live *live, struct rt_error *err) {
    if (!open_device(live, err))
        return false;
    forget_glance(live);
    const char *app = app_in_front(live->snapshot);
    if (app && !live->memory.size && !live->ocr && read_screen(live, (struct rt_read){0}, err) &&
        rt_equal(app_in_front(live->screen), app) && !rt_screen_is_bare(live->screen))
        return true;
    return rt_live_look(live, err);
}

void rt_live_count_snapshot(struct rt_live *live) {
    live->replays_snapshot = live->glanced.screen && live->snapshot && live->snapped_at > 0 &&
                             live->snapped_at < live->glanced.began &&
                             rt_screen_equal(live->screen, live->snapshot);
}

bool rt_live_await_change(struct rt_live *live, rt_ms until, struct rt_error *err) {
    if (live->ocr)
        return rt_live_look(live, err);
    forget_glance(live);
    struct rt_screen *before = rt_screen_retain(live->screen);
    bool ok;
    do {
        /* The device compares with its own screen, which is not masked. */
        struct rt_screen *last = rt_screen_retain(live->last_read);
        ok = read_screen(live, (struct rt_read){last, until}, err);
        rt_screen_release(last);
        forget_glance(live);
    } while (ok && rt_screen_equal(before, live->screen) && rt_live_now(live) < until);
    rt_screen_release(before);
    /* The VM tells of a crash, and puts it on the tape. */
    return ok || (err->code == RT_APP_CRASHED && rt_live_look(live, err));
}

void rt_live_snapshot(struct rt_live *live) {
    replace_screen(&live->snapshot, rt_screen_retain(live->screen));
    live->snap++;
    live->snapped_at = rt_live_now(live);
}

void rt_live_add_secret(struct rt_live *live, const char *name, const char *value) {
    if (!*value)
        return;
    struct rt_random random = {(uint64_t)rt_now_us()};
    rt_mask_with_pattern(&live->mask, name, value);
    RT_PUSH(&live->arena, live->secrets,
            rt_fingerprint_of(rt_arena_strdup(&live->arena, name), value, rt_random_next(&random)));
    rt_buf_resize(&live->memory, 0); /* it holds a screen */
}

void rt_live_restart(struct rt_live *live) {
    const char *tape = rt_live_path(live, RT_SESSION_TAPE, NULL);
    /* Opening undoes a commit that was cut short. On a full disk, the session still ends. */
    rt_tape_close(rt_tape_open(tape, NULL));
    if (rename(tape, rt_live_path(live, "last.tape", NULL)) != 0)
        unlink(tape);
    live->name = NULL;
    live->secrets.count = 0;
}

bool rt_live_close(struct rt_live *live, struct rt_error *err) {
    bool ok = rt_tape_finish(live->tape, err);
    if (live->folder && live->played)
        remove_scratch_folder(live);
    else if (live->folder && (live->device || live->has_lease))
        ok = store_state(live, err) && ok;
    if (live->device)
        live->device->ops->close(live->device);
    drop_lease(live);
    forget_glance(live);
    rt_screen_release(live->snapshot);
    rt_screen_release(live->listed);
    rt_screen_release(live->last_read);
    rt_screen_release(live->screen);
    rt_buf_free(&live->memory);
    rt_mask_destroy(&live->mask);
    rt_arena_destroy(&live->arena);
    *live = (struct rt_live){0};
    return ok;
}
