/* Actions that go behind the screen: notifications, the shell and files. */

#include "agent/goal/picture.h"
#include "agent/goal/turn.h"
#include "base/file.h"

enum {
    CALL_MS = 30000,
    COPY_MS = 600000,
    LARGEST_FILE = 256 << 20,
    FILE_MODE = 0644,
};

#define PULLED_FOLDER "pulled_files"

/* `android.title=String (Ada)`, which may run over several lines. */
static const char *extra_of(struct rt_arena *arena, const char *record, const char *name) {
    return rt_regex_first(arena, record,
                          rt_arena_printf(arena, "(?s)^ +android\\.%s=\\w+ \\((.*?)\\)\\r?$", name),
                          "");
}

void rt_put_notifications(struct rt_buf *out, const struct rt_agent *agent, const char *dump) {
    struct rt_arena arena = {0};
    for (const char *at = strstr(dump, "NotificationRecord("), *next; at; at = next) {
        next = strstr(at + 1, "NotificationRecord(");
        const char *record = rt_arena_copy(&arena, at, next ? (size_t)(next - at) : strlen(at));
        const char *package = rt_regex_first(&arena, record, "\\bpkg=(\\S+)", "");
        const char *title = extra_of(&arena, record, "title");
        const char *text = extra_of(&arena, record, "text");
        if ((*title || *text) && rt_guard_package(agent, package, NULL))
            rt_buf_printf(out, "%s: %s (%s)\n", title, text, package);
    }
    rt_arena_destroy(&arena);
}

bool rt_do_notifications(struct rt_turn *turn) {
    const struct rt_adb *adb = rt_live_adb(turn->agent->live, &turn->err);
    const char *dump = adb ? rt_adb_text(adb, turn->arena, "dumpsys notification --noredact",
                                         "read the notifications", rt_now() + CALL_MS, &turn->err)
                           : NULL;
    if (!dump)
        return false;
    rt_put_notifications(&turn->out, turn->agent, dump);
    rt_buf_puts(&turn->out, turn->out.size ? "" : "there are no notifications");
    return true;
}

/* The model chooses only a part of the name, and nothing of the place. */
bool rt_do_screenshot(struct rt_turn *turn) {
    const char *given = rt_turn_text(turn, RT_ARG_FILENAME);
    const char *path = rt_arena_printf(
        turn->arena, "%s-%d-%s.png", turn->stem, turn->agent->usage.steps,
        rt_safe_name(turn->arena, given ? rt_path_stem(turn->arena, given) : "screenshot"));
    if (!rt_goal_picture(turn->agent, path, true, &turn->err))
        return false;
    turn->wants_picture = true;
    rt_buf_printf(&turn->out, "saved as %s", path);
    return true;
}

bool rt_do_shell(struct rt_turn *turn) {
    const char *command = turn->decision->texts[RT_ARG_COMMAND];
    if (rt_regex_test(command, "\\buninstall\\b") &&
        !rt_guard_permit(turn->agent, RT_PERMIT_UNINSTALL, "uninstalling", &turn->err))
        return false;
    /* The device's shell would make it nothing, as in `rm -r /sdcard/${FOLDER}`. */
    if (rt_turn_names_value(turn, command))
        return rt_fail(&turn->err, RT_FAILED,
                       "refused: a command takes a value itself, not its ${NAME}");
    return rt_turn_shell(turn, command);
}

static bool has_copied(struct rt_turn *turn, const char *from, const char *to) {
    const char *deed = rt_arena_printf(turn->arena, "copying %s to %s", from, to);
    rt_buf_printf(&turn->out, "copied to %s", to);
    return rt_turn_comment(turn, rt_arena_printf(turn->arena, "Left out: %s.", deed));
}

bool rt_do_pull_file(struct rt_turn *turn) {
    const char *from = rt_turn_text(turn, RT_ARG_PATH);
    const char *to =
        rt_path_join(turn->arena, PULLED_FOLDER, rt_safe_name(turn->arena, rt_path_name(from)));
    const struct rt_adb *adb = rt_live_adb(turn->agent->live, &turn->err);
    struct rt_buf bytes = {0};
    bool ok = adb && rt_adb_pull(adb, from, rt_now() + COPY_MS, &bytes, &turn->err) &&
              rt_file_write(to, rt_buf_text(&bytes), bytes.size, &turn->err);
    rt_buf_free(&bytes);
    return ok && has_copied(turn, from, to);
}

/* Under the working folder, links resolved, and not hidden as `.env` and `.git` are. */
static bool may_push(const char *path, struct rt_error *err) {
    struct rt_arena arena = {0};
    const char *here = rt_path_resolve(&arena, "."), *real = rt_path_resolve(&arena, path);
    const char *rest = here && real ? rt_after(real, here) : NULL;
    bool ok = rest && *rest == '/' && !strstr(rest, "/.") && rt_is_file(real);
    rt_arena_destroy(&arena);
    return ok || rt_fail(err, RT_FAILED,
                         "refused: %s is not a file under the working folder, or is hidden", path);
}

bool rt_do_push_file(struct rt_turn *turn) {
    const char *from = rt_turn_text(turn, RT_ARG_SOURCE), *to = rt_turn_text(turn, RT_ARG_DEST);
    if (rt_ends_with(to, "/"))
        to = rt_arena_printf(turn->arena, "%s%s", to, rt_path_name(from));
    const struct rt_adb *adb =
        may_push(from, &turn->err) ? rt_live_adb(turn->agent->live, &turn->err) : NULL;
    struct rt_buf bytes = {0};
    bool ok = adb && rt_file_read(from, LARGEST_FILE, &bytes, &turn->err) &&
              rt_adb_push(adb, rt_buf_text(&bytes), bytes.size, to, FILE_MODE, rt_now() + COPY_MS,
                          &turn->err);
    rt_buf_free(&bytes);
    return ok && has_copied(turn, from, to);
}
