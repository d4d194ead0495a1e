#include "device/control/record.h"

#include "base/text.h"

enum {
    SCRIPT_MS = 120000
};

/* Holds the pid of the guard that is in charge. */
#define OWNER RT_DEVICE_FILES "undo-guard"

/* `play FILE` prints each key that it has undone, and gives up as soon as `mine` fails. */
#define PLAY \
    "play() { [ -f $1 ] || return 0; bad=0; while read -r line; do mine || exit; " \
    "if (eval \"$line\") </dev/null >&2; then echo \"${line##*# }\"; else bad=1; fi; " \
    "done <$1; [ $bad = 0 ] && mine && rm -f $1; }\n"

/* adbd closes the input and sends a hang-up; that of Android 7 only does the latter. The pause lets
 * a change that was under way end first. */
static const char guard_script[] =
    PLAY "mine() { read pid <" OWNER " && [ $pid = $$ ]; }\n"
         "trap : HUP; echo $$ >" OWNER " || exit; echo ready; read line\n"
         "trap '' HUP; exec >/dev/null 2>&1\n"
         "mine && sleep 1 && play " RT_RUN_RECORD " && mine && rm -f " OWNER;

const char *rt_settings_script(const struct rt_adb *adb, struct rt_arena *arena, const char *script,
                               const char *what, struct rt_error *err) {
    struct rt_output output = {0};
    bool ok = rt_adb_shell(adb, script, rt_now() + SCRIPT_MS, &output, err) &&
              (output.status == 0 || rt_output_fail(&output, RT_FAILED, what, err));
    const char *text = ok ? rt_utf8_repair(arena, rt_buf_text(&output.out), output.out.size) : NULL;
    rt_output_free(&output);
    return text;
}

bool rt_record_unwritten(struct rt_error *err) {
    if (err->code != RT_FAILED)
        return false;
    err->code = RT_ADB_FAILED;
    return rt_hint(err, "free some space on the device");
}

bool rt_record_guard(const struct rt_adb *adb, struct rt_stream *guard, struct rt_error *err) {
    struct rt_output output = {0};
    bool exited;
    rt_ms deadline = rt_now() + SCRIPT_MS;
    bool ok = rt_adb_shell_start(adb, guard_script, deadline, guard, err) &&
              rt_adb_shell_line(guard, deadline, &output, &exited, err) &&
              (!exited || rt_output_fail(&output, RT_FAILED, "guard the settings", err) ||
               rt_record_unwritten(err));
    if (!ok)
        rt_stream_close(guard);
    rt_output_free(&output);
    return ok;
}

static void add_keys(struct rt_arena *arena, const char *printed, struct rt_strings *keys) {
    struct rt_strings lines = rt_split(arena, printed, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i] && !rt_strings_have(*keys, lines.items[i]))
            RT_PUSH(arena, *keys, lines.items[i]);
}

bool rt_record_play(const struct rt_adb *adb, bool both, struct rt_arena *arena,
                    struct rt_strings *keys, struct rt_error *err) {
    const char *script = rt_arena_printf(
        arena, PLAY "mine() { :; }; trap '' HUP PIPE; rm -f " OWNER "; play " RT_RUN_RECORD "%s",
        both ? " && play " RT_PREP_RECORD : "");
    const char *printed = rt_settings_script(adb, arena, script, "restore the settings", err);
    if (!printed)
        return err->code == RT_FAILED ? rt_hint(err, "`retap restore` tries again") : false;
    add_keys(arena, printed, keys);
    return true;
}
