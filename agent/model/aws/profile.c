/* The shared config and credentials files, the region and the endpoints. */
#include <strings.h>

#include "agent/model/aws/aws.h"
#include "base/file.h"
#include "base/text.h"

enum {
    LARGEST_FILE = 4 << 20
};

/* The profile that a heading starts. Other sections get a name that no profile has. */
static const char *profile_of(struct rt_arena *arena, const char *heading, bool is_config) {
    const char *title =
        rt_trimmed(arena, rt_arena_copy(arena, heading + 1, strcspn(heading + 1, "]")));
    if (!is_config || rt_equal(title, "default"))
        return title;
    if (!rt_starts_with(title, "profile "))
        return "]";
    const char *name = rt_trimmed(arena, title + strlen("profile "));
    return *name == '"' ? rt_arena_copy(arena, name + 1, strcspn(name + 1, "\"")) : name;
}

static bool parse(struct rt_aws *aws, const char *path, const char *text, bool is_config,
                  struct rt_error *err) {
    struct rt_arena *arena = aws->arena;
    struct rt_strings lines = rt_split(arena, text, '\n');
    const char *profile = NULL;
    size_t last_indent = SIZE_MAX;
    for (size_t i = 0; i < lines.count; i++) {
        char *line = rt_trimmed(arena, lines.items[i]);
        size_t indent = strspn(lines.items[i], " \t"), size = strcspn(line, "=:");
        if (strchr("#;", *line) || indent > last_indent) /* the latter is a nested setting */
            continue;
        bool is_heading = *line == '[' && strchr(line, ']');
        last_indent = is_heading ? SIZE_MAX : indent;
        if (is_heading) {
            profile = profile_of(arena, line, is_config);
            RT_PUSH(arena, aws->entries, (struct rt_aws_entry){profile, "", "]"});
        } else if (profile && line[size]) {
            line[size] = '\0';
            RT_PUSH(arena, aws->entries,
                    (struct rt_aws_entry){profile, rt_trimmed(arena, line),
                                          rt_trimmed(arena, line + size + 1)});
        } else {
            rt_fail(err, RT_BAD_FILE, "%s:%zu: this line is not `name = value` in a section", path,
                    i + 1);
            return rt_hint(err, "start each profile with a line such as [default]");
        }
    }
    return true;
}

/* These files can name programs to run, so a `.env` that came with a checkout does
 * not pick them. */
static bool read_file(struct rt_aws *aws, const char *variable, const char *name,
                      struct rt_error *err) {
    const char *path = rt_setting_of_process(aws->settings, variable);
    const char *home = rt_setting_of_process(aws->settings, "HOME");
    path = path ? path : rt_arena_printf(aws->arena, "~/.aws/%s", name);
    if (home && rt_starts_with(path, "~/"))
        path = rt_path_join(aws->arena, home, path + 2);
    if (*path == '~' || !rt_is_file(path))
        return true;
    const char *text = rt_file_read_text(aws->arena, path, LARGEST_FILE, err);
    return text && parse(aws, path, text, rt_equal(name, "config"), err);
}

const char *rt_aws_value(const struct rt_aws *aws, const char *profile, const char *name) {
    for (size_t i = aws->entries.count; i-- > 0;) {
        const struct rt_aws_entry *entry = &aws->entries.items[i];
        if (rt_equal(entry->profile, profile) && strcasecmp(entry->name, name) == 0)
            return *entry->value ? entry->value : NULL;
    }
    return NULL;
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

bool rt_aws_configure(struct rt_aws *aws, struct rt_error *err) {
    const struct rt_settings *settings = aws->settings;
    if (!read_file(aws, "AWS_CONFIG_FILE", "config", err) ||
        !read_file(aws, "AWS_SHARED_CREDENTIALS_FILE", "credentials", err))
        return false;
    const char *named =
        either(rt_setting(settings, "AWS_PROFILE"), rt_setting(settings, "AWS_DEFAULT_PROFILE"));
    aws->profile = either(named, "default");
    if (named && !rt_aws_value(aws, named, "")) {
        rt_fail(err, RT_USAGE, "there is no AWS profile `%s`", named);
        return rt_hint(err, "check AWS_PROFILE against ~/.aws/config and ~/.aws/credentials");
    }
    aws->region = either(
        either(rt_setting(settings, "AWS_REGION"), rt_setting(settings, "AWS_DEFAULT_REGION")),
        either(rt_aws_value(aws, aws->profile, "region"), "us-east-1"));
    if (aws->region[strspn(aws->region, "abcdefghijklmnopqrstuvwxyz0123456789-")]) {
        rt_fail(err, RT_USAGE, "what is set as the region is not an AWS region");
        return rt_hint(err, "set AWS_REGION to one such as us-east-1");
    }
    return true;
}

const char *rt_aws_endpoint(const struct rt_aws *aws, const char *service, const char *variable) {
    const char *given = either(
        either(rt_setting(aws->settings, variable), rt_setting(aws->settings, "AWS_ENDPOINT_URL")),
        rt_aws_value(aws, aws->profile, "endpoint_url"));
    return either(given,
                  rt_arena_printf(aws->arena, "https://%s.%s.amazonaws.com%s", service, aws->region,
                                  rt_starts_with(aws->region, "cn-") ? ".cn" : ""));
}
