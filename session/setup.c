#include "session/setup.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "session/config.h"

#define GUARD_COMMAND "retap guard"

enum {
    LARGEST_FILE = 8 << 20,
    REAL_DIGITS = 15 /* with more, 0.1 would come back as 0.10000000000000001 */
};

extern const unsigned char rt_skill_md[];

enum edit {
    ADDED,
    PRESENT,
    DIFFERENT,
    MISSHAPEN
};

/* The member of that type, made if it is missing; NULL if something else stands there. */
static json_t *member(json_t *object, const char *key, json_type type) {
    if (object && !json_object_get(object, key))
        json_object_set_new(object, key, type == JSON_ARRAY ? json_array() : json_object());
    json_t *found = json_object_get(object, key);
    return found && json_typeof(found) == type ? found : NULL;
}

static enum edit add_server(json_t *root, bool replace) {
    json_t *servers = member(root, "mcpServers", JSON_OBJECT);
    if (!servers)
        return MISSHAPEN;
    json_t *ours =
        json_pack("{s:s, s:s, s:[s]}", "type", "stdio", "command", "retap", "args", "mcp");
    json_t *theirs = json_object_get(servers, "retap");
    enum edit edit = json_equal(theirs, ours) ? PRESENT : theirs && !replace ? DIFFERENT : ADDED;
    json_object_set_new(servers, "retap", ours);
    return edit;
}

static enum edit add_hook(json_t *root, bool replace) {
    (void)replace;
    json_t *groups = member(member(root, "hooks", JSON_OBJECT), "PreToolUse", JSON_ARRAY);
    if (!groups)
        return MISSHAPEN;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *hooks = json_object_get(json_array_get(groups, i), "hooks");
        for (size_t j = 0; j < json_array_size(hooks); j++) {
            const char *line = rt_json_member(json_array_get(hooks, j), "command");
            if (line && strstr(line, GUARD_COMMAND))
                return PRESENT;
        }
    }
    json_array_append_new(groups, json_pack("{s:s, s:[{s:s, s:s}]}", "matcher", "Read", "hooks",
                                            "type", "command", "command", GUARD_COMMAND));
    return ADDED;
}

static bool edit_json(struct rt_arena *arena, const char *before, bool replace,
                      enum edit (*add)(json_t *root, bool replace), struct rt_setup_change *change,
                      struct rt_error *err) {
    json_t *root = rt_json_parse(change->path, *rt_trimmed(arena, before) ? before : "{}",
                                 JSON_REJECT_DUPLICATES, err);
    if (!root)
        return rt_hint(err, "mend that JSON first; nothing was changed");
    enum edit edit = add(root, replace);
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(REAL_DIGITS));
    change->text = edit == ADDED && text ? rt_arena_printf(arena, "%s\n", text) : NULL;
    change->differs = edit == DIFFERENT;
    free(text);
    json_decref(root);
    return edit != MISSHAPEN ||
           rt_fail(err, RT_BAD_FILE, "%s has no place for %s: a value there is of the wrong type",
                   change->path, change->what);
}

bool rt_setup_plan(struct rt_arena *arena, enum rt_setup_part part, bool replace,
                   struct rt_setup_change *change, struct rt_error *err) {
    static const struct {
        const char *what, *file;
        enum edit (*add)(json_t *root, bool replace);
    } parts[] = {
        [RT_SETUP_SKILL] = {"the skill", ".claude/skills/retap/SKILL.md", NULL},
        [RT_SETUP_MCP] = {"the MCP server `retap mcp`", ".mcp.json", add_server},
        [RT_SETUP_HOOK] = {"the hook `" GUARD_COMMAND "`", ".claude/settings.json", add_hook},
    };
    const char *path = rt_path_join(arena, rt_project_folder(arena), parts[part].file);
    /* A link stays a link, and the plan shows where it leads. */
    const char *real = rt_path_resolve(arena, path);
    *change = (struct rt_setup_change){.what = parts[part].what, .path = real ? real : path};
    const char *before = real ? rt_file_read_text(arena, path, LARGEST_FILE, err) : "";
    if (!before)
        return false;
    if (parts[part].add)
        return edit_json(arena, before, replace, parts[part].add, change, err);
    const char *skill = (const char *)rt_skill_md;
    change->differs = *before && !replace && !rt_equal(before, skill);
    change->text = change->differs || rt_equal(before, skill) ? NULL : skill;
    return true;
}
