#include "agent/model/provider.h"

#include <strings.h>

#include "base/text.h"

#define MAESTRO_KEY "MAESTRO_CLI_AI_KEY"
#define MAESTRO_MODEL "MAESTRO_CLI_AI_MODEL"
#define ANTHROPIC_VERSION "2026-10-21"

enum {
    GROQ,
    OPENAI,
    OPENROUTER,
    ANTHROPIC,
    OLLAMA,
    BEDROCK,
    PROVIDER_COUNT
};

/* In the order in which they are looked for. */
static const struct rt_provider providers[PROVIDER_COUNT] = {
    [GROQ] = {"groq", &rt_groq_wire, "GROQ_API_KEY", "GROQ_MODEL", "GROQ_BASE_URL",
              "openai/gpt-oss-120b", "qwen/qwen3.6-27b", "https://api.groq.com", true},
    [OPENAI] = {"openai", &rt_openai_wire, "OPENAI_API_KEY", "OPENAI_MODEL", "OPENAI_BASE_URL",
                "gpt-4o", "gpt-4o", "https://api.openai.com/v1", true},
    [OPENROUTER] = {"openrouter", &rt_openrouter_wire, "OPENROUTER_API_KEY", "OPENROUTER_MODEL",
                    "OPENROUTER_BASE_URL", "anthropic/claude-sonnet-5", "anthropic/claude-sonnet-5",
                    "https://openrouter.ai/api/v1", true},
    [ANTHROPIC] = {"anthropic", &rt_anthropic_wire, "ANTHROPIC_API_KEY", "ANTHROPIC_MODEL",
                   "ANTHROPIC_BASE_URL", "claude-sonnet-5-5", "claude-sonnet-5-5",
                   "https://api.anthropic.com", true},
    [OLLAMA] = {"ollama", &rt_ollama_wire, "OLLAMA_API_KEY", "OLLAMA_MODEL", "OLLAMA_BASE_URL",
                "llama3.2", "llama3.2-vision", "http://127.0.0.1:11434"},
    [BEDROCK] = {"bedrock", &rt_bedrock_wire, "AWS_BEARER_TOKEN_BEDROCK", "BEDROCK_MODEL",
                 "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "us.meta.llama3-3-70b-instruct-v1:0",
                 "us.amazon.nova-lite-v1:0"},
};

static int named_provider(const char *name, struct rt_error *err) {
    for (int i = 0; i < PROVIDER_COUNT; i++)
        if (strcasecmp(name, providers[i].name) == 0)
            return i;
    rt_fail(err, RT_USAGE, "there is no provider of that name");
    rt_hint(err, "LLM_PROVIDER is groq, openai, openrouter, anthropic, ollama or bedrock; for a "
                 "compatible server, openai with OPENAI_BASE_URL");
    return -1;
}

/* Screens that are meant for the user's own server must not go to a cloud whose key lies about. */
static int implied_provider(const struct rt_settings *settings, struct rt_error *err) {
    bool has_own_server = rt_setting(settings, providers[OPENAI].url_variable) != NULL;
    for (int i = 0; i < PROVIDER_COUNT; i++)
        if (rt_setting(settings, providers[i].key_variable) &&
            (!has_own_server || rt_setting(settings, providers[i].url_variable)))
            return i;
    if (has_own_server)
        return OPENAI;
    rt_fail(err, RT_UNAVAILABLE, "no model is set up");
    rt_hint(err, "set GROQ_API_KEY, OPENAI_API_KEY, OPENROUTER_API_KEY or ANTHROPIC_API_KEY, or "
                 "LLM_PROVIDER=ollama or bedrock, in the environment or in .env");
    return -1;
}

/* Its position, or -1. Also says which variables hold the key and the model. */
static int choose_provider(struct rt_endpoint *endpoint, const struct rt_settings *settings,
                           const struct rt_chat_options *options, struct rt_error *err) {
    const char *name = options->provider ? options->provider : rt_setting(settings, "LLM_PROVIDER");
    const char *maestro_model = rt_setting(settings, MAESTRO_MODEL);
    bool as_maestro = !name && rt_setting(settings, MAESTRO_KEY);
    int chosen = maestro_model && rt_starts_with(maestro_model, "claude") ? ANTHROPIC : OPENAI;
    if (!as_maestro)
        chosen = name ? named_provider(name, err) : implied_provider(settings, err);
    if (chosen < 0)
        return -1;
    endpoint->provider = &providers[chosen];
    endpoint->key_variable = as_maestro ? MAESTRO_KEY : providers[chosen].key_variable;
    endpoint->model_variable = as_maestro ? MAESTRO_MODEL : providers[chosen].model_variable;
    if (chosen == ANTHROPIC && !rt_setting(settings, endpoint->key_variable) &&
        rt_setting(settings, "ANTHROPIC_AUTH_TOKEN"))
        endpoint->key_variable = "ANTHROPIC_AUTH_TOKEN";
    return chosen;
}

static void choose_model(struct rt_endpoint *endpoint, const struct rt_settings *settings,
                         const struct rt_chat_options *options) {
    if (options->needs_vision && rt_setting(settings, "VISION_MODEL"))
        endpoint->model_variable = "VISION_MODEL";
    const char *model =
        options->model ? options->model : rt_setting(settings, endpoint->model_variable);
    if (!model)
        model =
            options->needs_vision ? endpoint->provider->vision_model : endpoint->provider->model;
    endpoint->model = rt_arena_strdup(&endpoint->arena, model);
}

/* OLLAMA_HOST may leave out the scheme, and then the host or the port too. */
static const char *ollama_url(struct rt_arena *arena, const char *host) {
    if (!host || strstr(host, "://"))
        return host;
    int size = (int)strcspn(host, "/");
    const char *after_address = host + (*host == '[' ? strcspn(host, "]") : 0);
    bool has_port = after_address + strcspn(after_address, ":") < host + size;
    return rt_arena_printf(arena, "http://%s%.*s%s%s", *host == ':' ? "127.0.0.1" : "", size, host,
                           has_port ? "" : ":11434", host + size);
}

static void drop_ending(char *text, const char *ending) {
    while (rt_ends_with(text, ending))
        text[strlen(text) - strlen(ending)] = '\0';
}

static bool choose_url(struct rt_endpoint *endpoint, const struct rt_settings *settings, int chosen,
                       struct rt_error *err) {
    struct rt_arena *arena = &endpoint->arena;
    const char *variable = endpoint->provider->url_variable, *url = rt_setting(settings, variable);
    if (chosen == BEDROCK) {
        url = rt_aws_endpoint(endpoint->aws, "bedrock-runtime", variable);
    } else if (!url && chosen == OLLAMA) {
        variable = "OLLAMA_HOST";
        url = ollama_url(arena, rt_setting(settings, variable));
    }
    char *base = rt_arena_strdup(arena, url ? url : endpoint->provider->url);
    drop_ending(base, "/");
    if (chosen == OLLAMA) /* DroidClaw's setting names Ollama's imitation of OpenAI */
        drop_ending(base, "/v1");
    if (chosen == GROQ)
        drop_ending(base, "/openai/v1");
    endpoint->base_url = base;
    if (rt_url_parse(arena, base, &endpoint->url) && !strpbrk(base, "?#"))
        return rt_keys_add(&endpoint->keys, "USER", endpoint->url.user, err);
    rt_fail(err, RT_USAGE, "%s is not a base URL", variable);
    return rt_hint(err, "give http:// or https://, a host and any path, with no query");
}

static void add_header(struct rt_endpoint *endpoint, const char *name, const char *value) {
    if (value)
        RT_PUSH(&endpoint->arena, endpoint->headers, (struct rt_pair){name, value});
}

static bool choose_headers(struct rt_endpoint *endpoint, const struct rt_settings *settings,
                           int chosen, struct rt_error *err) {
    const struct rt_provider *provider = endpoint->provider;
    const char *key = rt_setting(settings, endpoint->key_variable);
    if (!key && provider->needs_key && rt_equal(endpoint->base_url, provider->url)) {
        rt_fail(err, RT_UNAVAILABLE, "%s needs %s", provider->name, endpoint->key_variable);
        return rt_hint(err, "set it in the environment or in .env");
    }
    if (key && chosen == BEDROCK && !endpoint->url.is_secure && !endpoint->url.is_loopback)
        return rt_fail(err, RT_USAGE, "%s needs an HTTPS endpoint", endpoint->key_variable);
    if (key)
        endpoint->aws = NULL;
    if (key)
        add_header(endpoint, "Authorization", rt_arena_printf(&endpoint->arena, "Bearer %s", key));
    if (chosen == ANTHROPIC)
        add_header(endpoint, "anthropic-version", ANTHROPIC_VERSION);
    if (chosen == OPENAI) {
        add_header(endpoint, "OpenAI-Organization", rt_setting(settings, "OPENAI_ORG_ID"));
        add_header(endpoint, "OpenAI-Project", rt_setting(settings, "OPENAI_PROJECT_ID"));
    }
    return rt_keys_add(&endpoint->keys, endpoint->key_variable, key, err);
}

bool rt_endpoint_choose(struct rt_endpoint *endpoint, const struct rt_settings *settings,
                        const struct rt_chat_options *options, struct rt_error *err) {
    *endpoint = (struct rt_endpoint){.keys.callers = options->mask};
    int chosen = choose_provider(endpoint, settings, options, err);
    if (chosen < 0)
        return false;
    choose_model(endpoint, settings, options);
    if (chosen == BEDROCK) {
        endpoint->aws = RT_NEW(&endpoint->arena, struct rt_aws);
        *endpoint->aws =
            (struct rt_aws){settings, options->http, &endpoint->keys, &endpoint->arena};
        if (!rt_aws_configure(endpoint->aws, err))
            return false;
    }
    return choose_url(endpoint, settings, chosen, err) &&
           choose_headers(endpoint, settings, chosen, err);
}

void rt_endpoint_free(struct rt_endpoint *endpoint) {
    rt_keys_free(&endpoint->keys);
    rt_arena_destroy(&endpoint->arena);
}
