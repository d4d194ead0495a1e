#include "agent/model/settings.h"

#include <strings.h>

#include "base/file.h"
#include "base/regex.h"
#include "base/text.h"

extern char **environ;

enum {
    LARGEST_FILE = 1 << 20,
    LARGEST_VALUE = 64 << 10
};

#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define BLANK " \t"
/* As pasted from a shell. A key would become part of the first value, and be shown with that. */
#define SECOND_ASSIGNMENT "\\s[A-Z][A-Z0-9]*_[A-Z0-9_]+="

static const char *last_of(struct rt_pairs pairs, const char *name) {
    const char *value = rt_pairs_get(pairs, name);
    return rt_is_empty(value) ? NULL : value;
}

const char *rt_setting_of_process(const struct rt_settings *settings, const char *name) {
    return last_of(settings->process, name);
}

const char *rt_setting(const struct rt_settings *settings, const char *name) {
    const char *value = last_of(settings->process, name);
    return value ? value : last_of(settings->file, name);
}

/* Appends what `$NAME`, `${NAME}` or `${NAME:-default}` at `at` stands for; gives what follows. */
static const char *expand(struct rt_settings *settings, const char *at, const char *end,
                          struct rt_buf *out) {
    bool braced = at[1] == '{';
    const char *name = at + 1 + braced, *after = name + strspn(name, WORD);
    const char *close = braced ? memchr(after, '}', (size_t)(end - after)) : after;
    if (after == name || !close) {
        rt_buf_putc(out, '$');
        return at + 1;
    }
    const char *value =
        rt_setting(settings, rt_arena_copy(&settings->arena, name, (size_t)(after - name)));
    if (value)
        rt_buf_puts(out, value);
    else if (braced && rt_starts_with(after, ":-"))
        rt_buf_add(out, after + 2, (size_t)(close - after - 2));
    return close + braced;
}

/* NULL if it grows too large. */
static const char *value_of(struct rt_settings *settings, const char *at, const char *end,
                            char quote) {
    struct rt_buf out = {0};
    while (at < end && out.size <= LARGEST_VALUE) {
        if (quote != '\'' && *at == '$') {
            at = expand(settings, at, end, &out);
        } else if (*at == '\\' && at + 1 < end && quote != '\'' &&
                   strchr(quote == '"' ? "$\"\\n" : "$", at[1])) {
            rt_buf_putc(&out, (char)(at[1] == 'n' ? '\n' : at[1]));
            at += 2;
        } else {
            rt_buf_putc(&out, *at++);
        }
    }
    bool fits = out.size <= LARGEST_VALUE;
    const char *value = rt_buf_finish(&out, &settings->arena);
    return fits ? value : NULL;
}

/* At the closing quote, or NULL; without a quote, before the comment and the blanks. */
static const char *end_of_value(const char *at, char quote) {
    const char *end = at;
    if (quote) {
        while (*end && *end != quote)
            end += 1 + (quote == '"' && *end == '\\' && end[1]);
        return *end ? end : NULL;
    }
    end += strcspn(at, "#\n");
    while (end > at && strchr(BLANK, end[-1]))
        end--;
    return end;
}

/* Reads the assignment at `*at` and moves past its value. Gives what is wrong, or NULL. */
static const char *assign(struct rt_settings *settings, const char **at) {
    const char *name = rt_after(*at, "export ") ? *at + strlen("export ") : *at;
    name += strspn(name, BLANK);
    size_t size = strspn(name, WORD ".-");
    const char *start = name + size + strspn(name + size, BLANK);
    if (!size || (*start != '=' && !rt_starts_with(start, ": ")))
        return "this line is not NAME=value";
    start += 1 + strspn(start + 1, BLANK);
    char quote = (char)(*start && strchr("\"'`", *start) ? *start++ : '\0');
    const char *end = end_of_value(start, quote);
    if (!end)
        return "this line's quote is never closed";
    *at = end + (quote != '\0');
    *at += strspn(*at, BLANK);
    if (**at && !strchr("#\n", **at))
        return "there is more after this value's closing quote";
    if (!quote && rt_regex_test(rt_arena_copy(&settings->arena, start, (size_t)(end - start)),
                                SECOND_ASSIGNMENT))
        return "this line sets two variables";
    struct rt_pair pair = {rt_arena_copy(&settings->arena, name, size),
                           value_of(settings, start, end, quote)};
    if (!pair.value)
        return "this value is larger than the limit of 64 KB";
    RT_PUSH(&settings->arena, settings->file, pair);
    return NULL;
}

bool rt_settings_parse(struct rt_settings *settings, const char *path, const char *text,
                       struct rt_error *err) {
    settings->path = rt_arena_strdup(&settings->arena, path);
    for (const char *at = text; *(at += strspn(at, BLANK "\n")); at += strcspn(at, "\n")) {
        const char *start = at, *problem = *at == '#' ? NULL : assign(settings, &at);
        if (!problem)
            continue;
        int line = 1;
        for (const char *c = text; c < start; c++)
            line += *c == '\n';
        rt_fail(err, RT_BAD_FILE, "%s:%d: %s", path, line, problem);
        return rt_hint(err,
                       "write one NAME=value or NAME=\"value\" a line, and # before a comment");
    }
    return true;
}

bool rt_settings_load(struct rt_settings *settings, const char *path, struct rt_error *err) {
    *settings = (struct rt_settings){0};
    struct rt_arena *arena = &settings->arena;
    for (char **entry = environ; *entry; entry++) {
        const char *sign = strchr(*entry, '=');
        if (sign)
            RT_PUSH(arena, settings->process,
                    (struct rt_pair){rt_arena_copy(arena, *entry, (size_t)(sign - *entry)),
                                     rt_trimmed(arena, sign + 1)});
    }
    if (!path && !rt_is_file(".env"))
        return true;
    path = path ? path : ".env";
    const char *text = rt_file_read_text(arena, path, LARGEST_FILE, err);
    return text && rt_settings_parse(settings, path, text, err);
}

void rt_settings_free(struct rt_settings *settings) {
    rt_arena_destroy(&settings->arena);
    *settings = (struct rt_settings){0};
}

static bool refuse(const struct rt_settings *settings, const char *name, struct rt_error *err) {
    return rt_fail(err, RT_USAGE, "%s has a bad value in %s", name,
                   rt_setting_of_process(settings, name) ? "the environment" : settings->path);
}

bool rt_setting_int(const struct rt_settings *settings, const char *name, int low, int high,
                    int *value, struct rt_error *err) {
    const char *text = rt_setting(settings, name);
    int64_t number = *value;
    if (text && (!rt_parse_int(text, &number) || number < low || number > high)) {
        refuse(settings, name, err);
        return rt_hint(err, "give a whole number from %d to %d", low, high);
    }
    *value = (int)number;
    return true;
}

bool rt_setting_choice(const struct rt_settings *settings, const char *name,
                       const char *const *words, int *value, struct rt_error *err) {
    const char *text = rt_setting(settings, name);
    if (!text)
        return true;
    for (int i = 0; words[i]; i++)
        if (strcasecmp(text, words[i]) == 0) {
            *value = i;
            return true;
        }
    struct rt_buf list = {0};
    for (int i = 0; words[i]; i++)
        rt_buf_printf(&list, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
    refuse(settings, name, err);
    rt_hint(err, "give %s", rt_buf_text(&list));
    rt_buf_free(&list);
    return false;
}

bool rt_setting_bool(const struct rt_settings *settings, const char *name, bool *value,
                     struct rt_error *err) {
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on", NULL};
    int position = *value;
    if (!rt_setting_choice(settings, name, words, &position, err))
        return rt_hint(err, "give true or false");
    *value = position % 2;
    return true;
}
