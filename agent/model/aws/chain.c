/* The order in which credentials are looked for, which is boto3's. The first source that is set up
 * decides: its failure is not hidden by the next one's success. */
#include "agent/model/aws/sources.h"
#include "base/cancel.h"
#include "base/text.h"

enum {
    RENEWAL_MS = 5 * 60 * 1000, /* before the expiry */
    LONGEST_CHAIN = 8,
};

static bool from_environment(struct rt_aws *aws, struct rt_aws_credentials *found,
                             struct rt_error *err) {
    /* All three come from one place, lest a key of the process meet a token of the file. */
    const char *(*get)(const struct rt_settings *, const char *) =
        rt_setting_of_process(aws->settings, "AWS_ACCESS_KEY_ID") ? rt_setting_of_process
                                                                  : rt_setting;
    struct rt_aws_credentials credentials = {get(aws->settings, "AWS_ACCESS_KEY_ID"),
                                             get(aws->settings, "AWS_SECRET_ACCESS_KEY"),
                                             get(aws->settings, "AWS_SESSION_TOKEN")};
    return rt_aws_accept(aws, "the environment", credentials, found, err);
}

static bool has_any(const struct rt_aws *aws, const char *profile, const char *const *names) {
    while (*names && !rt_aws_value(aws, profile, *names))
        names++;
    return *names != NULL;
}

/* Signing in, and renewing that, is left to AWS's own tool. */
static bool needs_aws_tool(const struct rt_aws *aws, const char *profile) {
    return has_any(
        aws, profile,
        (const char *const[]){"sso_session", "sso_start_url", "login_session", "mfa_serial", NULL});
}

static bool from_aws_tool(struct rt_aws *aws, const char *profile, struct rt_aws_credentials *found,
                          struct rt_error *err) {
    struct rt_buf command = {0};
    rt_buf_puts(&command, "aws configure export-credentials --format process --profile=");
    rt_put_shell_word(&command, profile);
    return rt_aws_from_process(aws, rt_buf_finish(&command, aws->arena), found, err);
}

static bool from_profile(struct rt_aws *aws, const char *profile, int depth,
                         struct rt_aws_credentials *found, struct rt_error *err);

/* Who assumes the profile's role. */
static bool source_of(struct rt_aws *aws, const char *profile, int depth,
                      struct rt_aws_credentials *found, struct rt_error *err) {
    const char *other = rt_aws_value(aws, profile, "source_profile");
    const char *place = rt_aws_value(aws, profile, "credential_source");
    if (other && depth >= LONGEST_CHAIN)
        return rt_fail(err, RT_USAGE,
                       "the source_profile of the AWS profile `%s` leads in a circle",
                       aws->profile);
    if (other)
        return from_profile(aws, other, depth + 1, found, err);
    if (rt_equal(place, "Environment"))
        return from_environment(aws, found, err);
    if (rt_equal(place, "EcsContainer"))
        return rt_aws_from_container(aws, found, err);
    if (rt_equal(place, "Ec2InstanceMetadata"))
        return rt_aws_from_instance(aws, found, err);
    rt_fail(err, RT_USAGE, "the AWS profile `%s` does not say who assumes its role", profile);
    return rt_hint(err, "add source_profile, or credential_source = Environment, EcsContainer or "
                        "Ec2InstanceMetadata");
}

static bool from_role(struct rt_aws *aws, const char *profile, int depth,
                      struct rt_aws_credentials *found, struct rt_error *err) {
    struct rt_aws_role role = {.arn = rt_aws_value(aws, profile, "role_arn"),
                               .session_name = rt_aws_value(aws, profile, "role_session_name"),
                               .token_file = rt_aws_value(aws, profile, "web_identity_token_file")};
    if (role.token_file)
        return rt_aws_from_role(aws, &role, found, err);
    struct rt_aws_credentials source;
    role.source = &source;
    role.external_id = rt_aws_value(aws, profile, "external_id");
    role.seconds = rt_aws_value(aws, profile, "duration_seconds");
    return source_of(aws, profile, depth, &source, err) && rt_aws_from_role(aws, &role, found, err);
}

static bool from_profile(struct rt_aws *aws, const char *profile, int depth,
                         struct rt_aws_credentials *found, struct rt_error *err) {
    struct rt_aws_credentials own = {rt_aws_value(aws, profile, "aws_access_key_id"),
                                     rt_aws_value(aws, profile, "aws_secret_access_key"),
                                     rt_aws_value(aws, profile, "aws_session_token")};
    const char *command = rt_aws_value(aws, profile, "credential_process");
    /* As another's source a profile gives its own keys, and so it may be its own source. */
    bool assumes = rt_aws_value(aws, profile, "role_arn") && !(depth && own.key_id);
    if ((assumes || !(own.key_id || command)) && needs_aws_tool(aws, profile))
        return from_aws_tool(aws, profile, found, err);
    if (assumes)
        return from_role(aws, profile, depth, found, err);
    if (command && !own.key_id)
        return rt_aws_from_process(aws, command, found, err);
    return rt_aws_accept(aws, rt_arena_printf(aws->arena, "the profile `%s`", profile), own, found,
                         err);
}

static bool find(struct rt_aws *aws, struct rt_aws_credentials *found, struct rt_error *err) {
    const struct rt_settings *settings = aws->settings;
    struct rt_aws_role role = {.arn = rt_setting(settings, "AWS_ROLE_ARN"),
                               .session_name = rt_setting(settings, "AWS_ROLE_SESSION_NAME"),
                               .token_file =
                                   rt_setting_of_process(settings, "AWS_WEB_IDENTITY_TOKEN_FILE")};
    if (rt_setting(settings, "AWS_ACCESS_KEY_ID"))
        return from_environment(aws, found, err);
    if (role.token_file && !rt_aws_value(aws, aws->profile, "role_arn"))
        return role.arn ? rt_aws_from_role(aws, &role, found, err)
                        : rt_fail(err, RT_USAGE, "AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN");
    if (needs_aws_tool(aws, aws->profile) ||
        has_any(aws, aws->profile,
                (const char *const[]){"role_arn", "aws_access_key_id", "credential_process", NULL}))
        return from_profile(aws, aws->profile, 0, found, err);
    if (rt_aws_in_container(aws))
        return rt_aws_from_container(aws, found, err);
    if (rt_aws_from_instance(aws, found, err))
        return true;
    if (err && err->code == RT_UNAVAILABLE)
        rt_hint(err, "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE or "
                     "AWS_BEARER_TOKEN_BEDROCK");
    return false;
}

bool rt_aws_authorize(struct rt_aws *aws, const char *service, struct rt_arena *arena,
                      struct rt_http_request *request, struct rt_error *err) {
    struct rt_aws_credentials *held = &aws->credentials, fresh;
    rt_ms now = rt_wall_time();
    if (!held->key_id || (held->expiry && held->expiry - now < RENEWAL_MS)) {
        if (find(aws, &fresh, err))
            *held = fresh;
        else if (held->expiry <= now || rt_cancelled()) /* else the old ones still serve */
            return false;
    }
    return rt_aws_sign(held, (struct rt_aws_scope){aws->region, service, rt_wall_time()}, arena,
                       request, err);
}
