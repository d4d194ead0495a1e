/* Rules about one command, its neighbour, and the flow that it calls. */
#include <ctype.h>

#include "base/template.h"
#include "base/text.h"
#include "compiler/lint/lint.h"
#include "compiler/lower.h"
#include "screen/describe.h"

enum {
    MOST_RETRIES = 3,
    SHORTEST_PASSWORD = 4
};

static const char *const password_words[] = {"password", "passwd", "passcode", "passphrase", NULL};
static const char *const secret_words[] = {"secret", "api_key", "apikey", "_token", NULL};

/* One that says of itself that it is made up needs no guarding. */
static bool is_real_password(const char *text) {
    static const char *const made_up[] = {"test",  "wrong",   "invalid", "fake",
                                          "dummy", "example", "notmy",   NULL};
    const char *end = text;
    while (isalpha((unsigned char)*end))
        end++;
    bool is_description = !*end && rt_mentions(text, password_words); /* "newPassword" */
    return !is_description && strlen(text) >= SHORTEST_PASSWORD &&
           !rt_template_has_expression(text) && !rt_mentions(text, made_up) &&
           rt_scalar_kind(text) != RT_YAML_BOOL;
}

/* The text is withheld from the excerpt too, since findings end up in CI logs. */
static void report_password(struct rt_linter *l, const struct rt_yaml *node) {
    if (!rt_lint_first(l, "password"))
        return;
    rt_report(l->input, RT_PROBLEM_PASSWORD, node->span,
              "this password is in the flow for all its readers to see");
    rt_advise(l->input, "write `${PASSWORD}`, list it under `secrets`, and pass it with `-e`");
    if (!l->input->dropped_last)
        l->input->diagnostics.items[l->input->diagnostics.count - 1].text = NULL;
}

static void lint_input(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_value *text = rt_get(&command->keys, "text");
    const struct rt_command *tap = l->previous;
    if (text && !l->is_elsewhere && tap && tap->info->lower == rt_lower_tap &&
        is_real_password(text->text) &&
        (rt_mentions(rt_get_text(&tap->keys, "text"), password_words) ||
         rt_mentions(rt_get_text(&tap->keys, "id"), password_words)))
        report_password(l, text->node);
}

/* Whether an expression in `text` has `name` as a whole word. */
static bool reads(struct rt_arena *arena, const char *text, const char *name) {
    struct rt_pieces pieces = rt_template_parse(arena, text);
    size_t size = strlen(name);
    for (size_t i = 0; size && i < pieces.count; i++) {
        const char *code = pieces.items[i].is_expression ? pieces.items[i].text : "";
        for (const char *at = code; (at = strstr(at, name)); at++) {
            unsigned char before = at > code ? (unsigned char)at[-1] : ' ';
            if (!isalnum(before) && !strchr("_.'\"", before) && !isalnum((unsigned char)at[size]) &&
                at[size] != '_')
                return true;
        }
    }
    return false;
}

/* A sibling that passes a name along, or gives it a default, expects it from outside. */
static void lint_siblings(struct rt_linter *l, const struct rt_value *env) {
    struct rt_index siblings = rt_index_map(l->arena, env->map);
    for (size_t i = 0; i < env->map.count; i++) {
        const struct rt_entry *entry = &env->map.items[i];
        struct rt_pieces pieces = rt_template_parse(l->arena, entry->value);
        for (size_t k = 0; k < pieces.count; k++) {
            const struct rt_entry *sibling = pieces.items[k].is_expression
                                                 ? rt_index_get(&siblings, pieces.items[k].text)
                                                 : NULL;
            if (!sibling || reads(l->arena, sibling->value, sibling->name) ||
                (l->command && rt_index_get(&l->flow->env, sibling->name)))
                continue;
            rt_report(l->input, RT_PROBLEM_ENV_ORDER, rt_yaml_get(env->node, entry->name)->span,
                      "`%s` is set in this same map, whose entries cannot see each other",
                      sibling->name);
            rt_advise(l->input, "write its value out here, or set it in the calling flow");
            if (l->input->dropped_last)
                return;
        }
    }
}

void rt_lint_env(struct rt_linter *l, const struct rt_value *env) {
    for (size_t i = 0; i < env->map.count; i++) {
        const struct rt_entry *entry = &env->map.items[i];
        RT_PUSH(l->arena, l->facts->sets, entry->name);
        if ((rt_mentions(entry->name, password_words) || rt_mentions(entry->name, secret_words)) &&
            is_real_password(entry->value) && !l->is_elsewhere &&
            !rt_index_get(&l->said, "password"))
            report_password(l, rt_yaml_get(env->node, entry->name));
    }
    /* A block applies its env once for each command, so from two on the entries do meet. */
    if (!l->command || rt_get_commands(&l->command->keys, "commands").count < 2)
        lint_siblings(l, env);
}

static void lint_call(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_value *file = rt_get(&command->keys, "file"),
                          *env = rt_get(&command->keys, "env");
    const struct rt_unit *callee = file ? l->flow->references.items[file->reference].unit : NULL;
    if (!callee || !env)
        return;
    for (size_t i = 0; i < env->node->children.count; i += 2) {
        struct rt_yaml *const *pair = &env->node->children.items[i];
        const struct rt_entry *entry = rt_index_get(&callee->flow.env, pair[0]->text);
        if (!entry || rt_equal(entry->value, pair[1]->text) ||
            reads(l->arena, entry->value, entry->name))
            continue;
        rt_report(l->input, RT_PROBLEM_ENV_ORDER, pair[0]->span,
                  "this value is lost: the subflow's own `env` sets `%s`, and wins", entry->name);
        rt_advise(l->input, "make the subflow's a default: `%s: ${%s || '...'}`", entry->name,
                  entry->name);
    }
}

static void lint_retry(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_value *retries = rt_get(&command->keys, "maxRetries");
    int64_t count;
    lint_call(l, command);
    if (!retries || !rt_parse_int(retries->text, &count) || (count >= 0 && count <= MOST_RETRIES))
        return;
    rt_report(l->input, RT_PROBLEM_RETRY_CAP, retries->node->span,
              count < 0 ? "below 0, the commands never run and the step passes"
                        : "retries stop at 3, whatever this says");
    rt_advise(l->input, "write 0 to 3; to wait longer, use `extendedWaitUntil`");
}

static void lint_repeat(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_value *times = rt_get(&command->keys, "times");
    double count;
    if (times && (rt_template_has_expression(times->text) ||
                  rt_parse_double(rt_trimmed(l->arena, times->text), &count)))
        return;
    /* A condition on variables is the author's own bound; one on the screen is the app's. */
    const struct rt_record *condition = rt_get_record(&command->keys, "while");
    const char *truth = condition ? rt_get_text(condition, "true") : NULL;
    if (!times && truth && rt_template_has_expression(truth))
        return;
    rt_report(l->input, RT_PROBLEM_UNBOUNDED, times ? times->node->span : command->span,
              times       ? "this is no number, so it sets no limit"
              : condition ? "if the app never meets the condition, this runs for ever"
                          : "with neither `times` nor `while`, this runs for ever");
    rt_advise(l->input, "set `times` to the most passes that could be needed");
}

static void lint_eval(struct rt_linter *l, const struct rt_command *command) {
    if (strstr(rt_get_text(&command->keys, "script"), "${"))
        return;
    rt_report(l->input, RT_PROBLEM_DEAD_SCRIPT, command->span,
              "nothing runs here, since text outside `${}` is never evaluated");
    rt_advise(l->input, "put the script inside `${...}`");
}

static void lint_ai(struct rt_linter *l, const struct rt_command *command) {
    if (rt_get(&command->keys, "optional"))
        return;
    rt_report(l->input, RT_PROBLEM_CANNOT_FAIL, command->span,
              "this cannot fail the flow, since AI commands are optional by default");
    rt_advise(l->input, "add `optional: false`");
}

static void lint_optional_tap(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_command *check = l->previous;
    if (!check || !rt_equal(check->info->name, "assertVisible") || !rt_command_is_optional(check) ||
        rt_get(&check->keys, "timeout") || !rt_command_is_optional(command) ||
        !rt_equal(rt_selector_json(l->arena, rt_record_selector(l->arena, &check->keys)),
                  rt_selector_json(l->arena, rt_record_selector(l->arena, &command->keys))))
        return;
    rt_report(l->input, RT_PROBLEM_SLOW_OPTIONAL, check->span,
              "this cannot fail or guard the tap, and waits 17 s whenever the element is absent");
    rt_advise(l->input, "remove it: the optional tap looks for the element itself");
}

static void lint_permission(struct rt_linter *l, struct rt_yaml *const *pair) {
    static const char *const names[] = {"all",           "bluetooth", "calendar",     "camera",
                                        "contacts",      "location",  "medialibrary", "microphone",
                                        "notifications", "phone",     "sms",          "storage"};
    const char *name = pair[0]->text, *value = pair[1]->text;
    const char *nearest = strchr(name, '.') ? name : rt_suggest(name, names, RT_COUNT(names));
    if (nearest && !rt_equal(nearest, name) && rt_edit_distance(nearest, name) <= 1) {
        rt_report(l->input, RT_PROBLEM_PERMISSIONS, pair[0]->span, "there is no permission `%s`",
                  name);
        rt_advise(l->input, "did you mean `%s`?", nearest);
    }
    if (!rt_equal(value, "allow") && !rt_equal(value, "deny") && !rt_equal(value, "unset") &&
        !rt_equal(value, "never") && rt_equal(nearest, name) &&
        !rt_template_has_expression(value)) {
        rt_report(l->input, RT_PROBLEM_PERMISSIONS, pair[1]->span,
                  "on Android `%s` revokes the permission", rt_brief(l->arena, value));
        rt_advise(l->input, "write `allow`, `deny` or `unset`");
    }
}

static void lint_permissions(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_value *permissions = rt_get(&command->keys, "permissions");
    if (!permissions || l->is_elsewhere)
        return;
    bool only_denies = permissions->map.count && !rt_yaml_get(permissions->node, "all");
    for (size_t i = 0; i < permissions->node->children.count; i += 2) {
        lint_permission(l, &permissions->node->children.items[i]);
        /* Whoever spells out a permission's full name has read how the map works. */
        only_denies &= rt_equal(permissions->node->children.items[i + 1]->text, "deny") &&
                       !strchr(permissions->node->children.items[i]->text, '.');
    }
    if (only_denies && command->info->lower == rt_lower_launch) {
        rt_report(l->input, RT_PROBLEM_PERMISSIONS, rt_key_span(permissions),
                  "with this map, the other permissions are no longer granted either");
        rt_advise(l->input, "add `all: allow` to keep them, or `all: deny` to be plain");
    }
}

static void lint_media(struct rt_linter *l, const struct rt_command *command) {
    static const char *const kinds[] = {".png", ".jpg", ".jpeg", ".gif", ".mp4", NULL};
    const struct rt_value *files = rt_get(&command->keys, "files");
    for (size_t i = 0; i < files->texts.count; i++)
        if (!rt_mentions(strrchr(files->texts.items[i], '.'), kinds))
            rt_report(l->input, RT_PROBLEM_WILL_FAIL, files->node->children.items[i]->span,
                      "only PNG, JPEG, GIF and MP4 files can be added");
}

static void lint_output_path(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_value *path = rt_get(&command->keys, "path");
    if (!*path->text || rt_starts_with(path->text, "../") || rt_ends_with(path->text, "/")) {
        rt_report(l->input, RT_PROBLEM_WILL_FAIL, path->node->span,
                  "this fails, as it names no file inside the run's folder");
        rt_advise(l->input, "give a plain name, and choose the folder with `--test-output-dir`");
    }
}

static const struct {
    const char *command;
    void (*lint)(struct rt_linter *l, const struct rt_command *command);
} rules[] = {
    {"tapOn", lint_optional_tap},
    {"inputText", lint_input},
    {"runFlow", lint_call},
    {"retry", lint_retry},
    {"repeat", lint_repeat},
    {"evalScript", lint_eval},
    {"assertWithAI", lint_ai},
    {"assertNoDefectsWithAI", lint_ai},
    {"launchApp", lint_permissions},
    {"setPermissions", lint_permissions},
    {"addMedia", lint_media},
    {"takeScreenshot", lint_output_path},
    {"startRecording", lint_output_path},
};

static void learn(struct rt_linter *l, const struct rt_command *command) {
    const struct rt_command_info *info = command->info;
    struct rt_facts *facts = l->facts;
    const char *output = rt_get_text(&command->keys, "outputVariable");
    if (output)
        RT_PUSH(l->arena, facts->sets, output);
    facts->launches |= info->lower == rt_lower_launch;
    facts->copies |= info->lower == rt_lower_copy || rt_equal(info->name, "setClipboard");
    /* A script may throw, and a picture is taken for someone to look at. */
    facts->checks |= info->flags & RT_COMMAND_ASSERTION || info->lower == rt_lower_screenshot ||
                     rt_equal(info->name, "runScript") || rt_equal(info->name, "startRecording");
    if (!facts->paste && rt_equal(info->name, "pasteText"))
        facts->paste = command;
    if (info->lower == rt_lower_tap || rt_equal(info->name, "inputText"))
        facts->last_action = command;
}

void rt_lint_command(struct rt_linter *l, const struct rt_command *command) {
    learn(l, command);
    for (size_t i = 0; i < RT_COUNT(rules); i++)
        if (rt_equal(rules[i].command, command->info->name))
            rules[i].lint(l, command);
}
