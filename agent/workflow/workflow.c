#include "agent/workflow/workflow.h"

#include <ctype.h>

#include "agent/terms.h"
#include "base/file.h"
#include "base/json.h"
#include "base/regex.h"
#include "base/text.h"

enum {
    LARGEST_FILE = 1 << 20,
    MOST_ENTRIES = 1000,
    DEFAULT_STEPS = 15,
    LONGEST_VARIABLE = 40,
};

/* What tells of a secret anywhere in a name, and what does so only as a word of its own. */
#define SECRET_PARTS \
    "(?i)pass.?(?:w|code|phrase)|secret|token|api.?key|card.?n(?:o|um)|security.?code|" \
    "kennwort|contraseña|mot de passe|пароль|密码|密碼|パスワード|비밀번호"
#define SECRET_WORDS "(?i)\\A(?:pass|pwd|pin|otp|cvv|cvc|key|senha)\\d*\\z"

/* Cuts `cardPIN2` as well as `Card PIN 2`. */
#define LABEL_WORDS "[A-Z]+(?![a-z])\\d*|[A-Z]?[a-z]+\\d*|\\d+"

struct loader {
    const char *path;
    struct rt_arena *arena;
    struct rt_workflow *workflow;
    struct rt_form entries; /* of every stage so far */
    struct rt_error *err;
};

/* Within the stage that is being read. */
static bool refuse(struct loader *l, const char *key, const char *wanted) {
    return rt_fail(l->err, RT_BAD_FILE, "%s: step %zu: `%s` must be %s", l->path,
                   l->workflow->stages.count + 1, key, wanted);
}

static bool is_absent(const json_t *value) {
    return !value || json_is_null(value);
}

static const char *text_of(struct loader *l, const json_t *value) {
    if (json_is_string(value))
        return rt_arena_strdup(l->arena, json_string_value(value));
    if (json_is_integer(value))
        return rt_arena_printf(l->arena, "%lld", (long long)json_integer_value(value));
    if (json_is_real(value))
        return rt_arena_printf(l->arena, "%.15g", json_real_value(value));
    return json_is_boolean(value) ? (json_is_true(value) ? "true" : "false") : NULL;
}

/* "Full name" and "fullName" are FULL_NAME. */
static const char *spelt_as_variable(struct rt_arena *arena, const char *label) {
    struct rt_founds words = rt_regex_all(arena, label, LABEL_WORDS);
    struct rt_buf name = {0};
    if (words.count == 0 || isdigit((unsigned char)*words.items[0].group[0]))
        rt_buf_puts(&name, "FIELD");
    for (size_t i = 0; i < words.count && name.size < LONGEST_VARIABLE; i++) {
        rt_buf_puts(&name, name.size > 0 ? "_" : "");
        for (const char *at = words.items[i].group[0]; *at; at++)
            rt_buf_putc(&name, (char)toupper((unsigned char)*at));
    }
    return rt_buf_finish(&name, arena);
}

bool rt_names_secret(struct rt_arena *arena, const char *name) {
    struct rt_founds words = rt_regex_all(arena, name, LABEL_WORDS);
    for (size_t i = 0; i < words.count; i++)
        if (rt_regex_test(words.items[i].group[0], SECRET_WORDS))
            return true;
    return rt_regex_test(name, SECRET_PARTS);
}

static const char *variable_for(struct loader *l, const char *label, const char *value) {
    const char *stem = spelt_as_variable(l->arena, label), *name = stem;
    /* JSON is a script's own, and TEXT is how a live verb carries what it types. */
    if (rt_equal(stem, "JSON") || rt_equal(stem, "TEXT"))
        name = stem = rt_arena_printf(l->arena, "%s_FIELD", stem);
    for (size_t i = 0, number = 2; i < l->entries.count;) {
        const struct rt_form_entry *other = &l->entries.items[i++];
        if (rt_equal(other->label, label) && rt_equal(other->value, value))
            return other->variable;
        if (rt_equal(other->variable, name)) {
            name = rt_arena_printf(l->arena, "%s_%zu", stem, number++);
            i = 0;
        }
    }
    return name;
}

static bool load_form(struct loader *l, json_t *data, struct rt_form *form) {
    if (!is_absent(data) && !json_is_object(data))
        return refuse(l, "formData", "an object of labels and values");
    const char *label;
    json_t *value;
    json_object_foreach (data, label, value) {
        struct rt_form_entry entry = {rt_arena_strdup(l->arena, label), text_of(l, value)};
        if (!entry.value)
            return refuse(l, rt_arena_printf(l->arena, "formData.%s", label), "a text or a number");
        if (l->entries.count == MOST_ENTRIES)
            return refuse(l, "formData", "shorter: a workflow may have 1000 entries");
        entry.variable = variable_for(l, label, entry.value);
        entry.is_secret = rt_names_secret(l->arena, label);
        RT_PUSH(l->arena, *form, entry);
        RT_PUSH(l->arena, l->entries, entry);
    }
    return true;
}

/* DroidClaw passes over keys that it does not know, so only a likely slip is told of. */
static void warn_of_slips(struct loader *l, json_t *step) {
    static const char *const keys[] = {"goal", "app", "maxSteps", "formData"};
    const char *key;
    json_t *value;
    json_object_foreach (step, key, value) {
        const char *meant = rt_suggest(key, keys, RT_COUNT(keys));
        if (meant && !json_object_get(step, meant))
            RT_PUSH(l->arena, l->workflow->warnings,
                    rt_arena_printf(l->arena, "%s: step %zu: `%s` does nothing; did you mean `%s`?",
                                    l->path, l->workflow->stages.count + 1, key, meant));
    }
}

static bool load_stage(struct loader *l, json_t *step) {
    json_t *goal = json_object_get(step, "goal"), *app = json_object_get(step, "app");
    json_t *most = json_object_get(step, "maxSteps");
    struct rt_workflow_stage stage = {.most_steps = DEFAULT_STEPS};
    warn_of_slips(l, step);
    stage.goal = json_is_string(goal) ? rt_trimmed(l->arena, json_string_value(goal)) : "";
    if (!*stage.goal) {
        refuse(l, "goal", "a text");
        return rt_hint(l->err, "a step is like {\"goal\": \"Open the cart\"}");
    }
    if (!is_absent(app) && !rt_equal(json_string_value(app), "")) {
        stage.app = rt_arena_strdup(l->arena, json_string_value(app));
        if (!stage.app || !rt_regex_test(stage.app, RT_PACKAGE_PATTERN))
            return refuse(l, "app", "a package, such as com.example.shop");
    }
    if (!is_absent(most)) {
        double steps = json_number_value(most);
        if (steps < 1 || steps > RT_MOST_GOAL_STEPS)
            return refuse(l, "maxSteps", "a number from 1 to 10000");
        stage.most_steps = (int)steps;
    }
    if (!load_form(l, json_object_get(step, "formData"), &stage.form))
        return false;
    RT_PUSH(l->arena, l->workflow->stages, stage);
    return true;
}

static bool load(struct loader *l, json_t *root) {
    json_t *steps = json_object_get(root, "steps");
    if (json_array_size(steps) == 0) {
        rt_fail(l->err, RT_BAD_FILE, "%s: there is no list of `steps`", l->path);
        return rt_hint(l->err, "a workflow is like {\"steps\": [{\"goal\": \"Open the cart\"}]}");
    }
    l->workflow->name = text_of(l, json_object_get(root, "name"));
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!load_stage(l, json_array_get(steps, i)))
            return false;
    return true;
}

bool rt_workflow_load(const char *path, struct rt_arena *arena, struct rt_workflow *workflow,
                      struct rt_error *err) {
    *workflow = (struct rt_workflow){0};
    const char *text = rt_file_read_text(arena, path, LARGEST_FILE, err);
    if (!text)
        return false;
    json_t *root = rt_json_parse(path, text, JSON_DECODE_ANY, err);
    if (!root)
        return rt_hint(err, text[strspn(text, " \t\n")] == '{'
                                ? "look for a missing or a trailing comma, or a comment"
                                : "a YAML flow goes with --flow");
    bool ok = load(&(struct loader){path, arena, workflow, .err = err}, root);
    json_decref(root);
    return ok;
}

const char *rt_stage_brief(struct rt_arena *arena, const struct rt_workflow_stage *stage) {
    struct rt_buf brief = {0};
    rt_buf_puts(&brief, stage->goal);
    if (stage->form.count > 0)
        rt_buf_puts(&brief, "\n\nType each of these values, exactly, into its field:");
    for (size_t i = 0; i < stage->form.count; i++) {
        const struct rt_form_entry *entry = &stage->form.items[i];
        rt_buf_printf(&brief, "\n- %s: ", entry->label);
        rt_put_quoted(&brief, entry->is_secret ? rt_arena_printf(arena, "${%s}", entry->variable)
                                               : entry->value);
    }
    return rt_buf_finish(&brief, arena);
}
