#include "report/visual/video.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <time.h>

#include "base/cancel.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/args.h"
#include "device/control/control.h"
#include "session/matrix/matrix.h"

extern char **environ;

enum {
    SECONDS = 6,
    FRAMES = 12,
    ADB_MS = 120000,
    POLL_MS = 20,
    TAIL_MS = 500,     /* after a command, for what it has set moving */
    GRACE_MS = 5000,   /* for a command to end by itself after Ctrl-C */
    LIMIT_MS = 180000, /* of screenrecord, below API_ENDLESS */
    API_ENDLESS = 34,
};

struct camera {
    const struct rt_matrix_device *device;
    struct rt_adb adb;
    struct rt_controls controls;
    struct rt_answer video;
    rt_ms began, length;
};

static bool control(struct camera *camera, enum rt_control_kind kind, struct rt_error *err) {
    return rt_controls_run(&camera->controls, &(struct rt_control){kind}, rt_now() + ADB_MS,
                           &camera->video, err);
}

static bool start(struct camera *camera, const struct rt_matrix_device *device,
                  struct rt_error *err) {
    *camera = (struct camera){device, .controls = {&camera->adb, .api = device->api}};
    bool ok = rt_adb_init(&camera->adb, err) &&
              rt_adb_choose(&camera->adb, device->serial, rt_now() + ADB_MS, err) &&
              control(camera, RT_CONTROL_START_RECORDING, err);
    camera->began = rt_now();
    return ok;
}

static bool stop(struct camera *camera, struct rt_error *err) {
    camera->length = rt_now() - camera->began;
    if (camera->length > LIMIT_MS && camera->device->api < API_ENDLESS) {
        camera->length = LIMIT_MS;
        rt_cli_warn(NULL, "below API 34, Android ends a recording after 3 minutes");
    }
    return control(camera, RT_CONTROL_STOP_RECORDING, err);
}

static void pause_for(rt_ms duration) {
    rt_system_clock()->sleep(rt_system_clock(), duration);
}

/* It shares this process's terminal, so Ctrl-C reaches it by itself. */
static bool run_command(struct rt_arena *arena, struct rt_strings words, int *status,
                        struct rt_error *err) {
    const char **argv = RT_NEW_ARRAY(arena, const char *, words.count + 1);
    memcpy((void *)argv, (const void *)words.items, words.count * sizeof *argv);
    pid_t pid;
    signal(SIGPIPE, SIG_DFL);
    int fault = posix_spawnp(&pid, argv[0], NULL, NULL, (char *const *)argv, environ);
    signal(SIGPIPE, SIG_IGN);
    if (fault)
        return rt_fail(err, RT_USAGE, "cannot run %s: %s", argv[0], strerror(fault));
    for (rt_ms waited = 0; !rt_process_ended(pid, status); waited += rt_cancelled() * POLL_MS) {
        if (waited == GRACE_MS || waited == (rt_ms)2 * GRACE_MS)
            kill(pid, waited == GRACE_MS ? SIGTERM : SIGKILL);
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
    }
    return true;
}

static bool film(const struct rt_args *args, int *status, struct rt_error *err) {
    struct rt_strings command = {args->words.items + 1, args->words.count - 1};
    rt_ms until =
        rt_now() + (rt_ms)(1000 * rt_args_number(args, "seconds", command.count ? 0 : SECONDS));
    if (command.count && !run_command(args->arena, command, status, err))
        return false;
    until = RT_MAX(until, command.count ? rt_now() + TAIL_MS : 0);
    while (!rt_cancelled() && rt_now() < until)
        pause_for(until - rt_now());
    *status = rt_cancelled() ? rt_code_exit(RT_INTERRUPTED) : *status;
    rt_cancel_reset();
    return true;
}

static void say(const char *what, const char *path) {
    struct rt_buf line = {0};
    rt_buf_printf(&line, "%s: ", what);
    rt_put_printable(&line, path);
    rt_buf_putc(&line, '\n');
    rt_cli_print(&line);
    fflush(stdout);
}

static bool keep(const struct rt_args *args, const struct rt_matrix *matrix,
                 const struct camera *camera, struct rt_error *err) {
    const char *name = args->words.items[0];
    struct rt_cell cell = {rt_path_join(args->arena, matrix->run, RT_VIDEOS), camera->device->label,
                           matrix->side, matrix->group};
    const char *path = rt_cell_path(args->arena, &cell, name, ".mp4");
    const char *sheet = rt_cell_path(args->arena, &cell, name, ".png");
    if (!rt_file_write(path, camera->video.data.data, camera->video.data.size, err))
        return false;
    remove(sheet); /* an earlier video's */
    say("video", path);
    if (rt_args_has(args, "no-sheet"))
        return true;
    struct rt_buf png = {0};
    const char *heading =
        rt_arena_printf(args->arena, "%s/%s, %s", cell.device, name, rt_side_names[cell.side]);
    bool ok = rt_video_sheet(path, heading, camera->length,
                             (int)rt_args_number(args, "frames", FRAMES), &png, err) &&
              rt_file_write(sheet, png.data, png.size, err);
    if (ok)
        say("sheet", sheet);
    rt_buf_free(&png);
    return ok;
}

/* A device that fails at the end does not cost the others their videos. */
static int record(const struct rt_args *args, const struct rt_matrix *matrix,
                  struct rt_matrix_devices devices) {
    struct camera *cameras = RT_NEW_ARRAY(args->arena, struct camera, devices.count);
    struct rt_error err;
    int status = 0, own_status = 0;
    size_t started = 0;
    bool ok = true;
    for (; ok && started < devices.count; started++)
        ok = start(&cameras[started], &devices.items[started], &err);
    if (devices.count == 1)
        rt_set_variable("ANDROID_SERIAL", devices.items->serial);
    if (ok)
        fputs("recording\n", stderr);
    ok = ok && film(args, &status, &err);
    own_status = ok ? 0 : rt_cli_fail(&err);
    for (size_t i = 0; i < started; i++) {
        if (ok && !stop(&cameras[i], &err))
            own_status = rt_cli_fail(&err);
        rt_cancel_reset();
        rt_controls_close(&cameras[i].controls, rt_now() + ADB_MS);
    }
    for (size_t i = 0; i < started; i++) {
        if (cameras[i].video.data.size && !keep(args, matrix, &cameras[i], &err))
            own_status = rt_cli_fail(&err);
        rt_buf_free(&cameras[i].video.data);
    }
    return status ? status : own_status;
}

static int run(const struct rt_args *args) {
    struct rt_args flags = {args->arena,
                            .flags = args->flags}; /* the command is not ours to read */
    struct rt_matrix matrix;
    struct rt_matrix_devices devices;
    struct rt_error err;
    rt_cancel_on_signals();
    if (!rt_matrix_read(&flags, &matrix, &err) ||
        !rt_matrix_devices(args, rt_args_values(args, "device"), &devices, &err))
        return rt_cli_fail(&err);
    matrix.is_visual = true;
    return rt_matrix_begin(&flags, NULL, &matrix, &err) ? record(args, &matrix, devices)
                                                        : rt_cli_fail(&err);
}

const struct rt_cli_command rt_cli_video = {
    .name = "video",
    .usage = "NAME [-- COMMAND...]",
    .summary = "Record the screen for a time or around a command, and make a contact sheet",
    .flags = RT_FLAGS({"seconds", 0, "N", "How long (6); with a command, at least how long",
                       RT_NUMBER(0.1, 3600)},
                      {"frames", 0, "N", "How many the sheet shows (12)", RT_INT(2, 64)},
                      {"no-sheet", 0, NULL, "Keep only the video, which needs no FFmpeg"},
                      RT_SIDE_FLAG, RT_GROUP_FLAG, RT_RUN_FLAGS, RT_API_FLAG,
                      {"device", 's', "SERIAL", "The device, if adb sees several"}),
    .least_words = 1,
    .most_words = -1,
    .run = run,
};
