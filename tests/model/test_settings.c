/* The `.env` file, and the choice of a provider. Nothing here sends a request. */
#include "agent/model/provider.h"
#include "base/text.h"
#include "tests/support.h"

static struct rt_error err;
static struct rt_settings settings;

static bool parse(const char *text) {
    rt_settings_free(&settings);
    return rt_settings_parse(&settings, ".env", text, &err);
}

Test(settings, a_file_is_read_as_dotenv_tools_read_it) {
    static const char *const cases[][2] = {
        {"A=1", "1"},
        {"  export A = two words  # note", "two words"},
        {"A=1\nA=2", "2"},
        {"A=\"x # y\" # note", "x # y"},
        {"A=\"one\\ntwo\nthree \\\" \\\\\"\nB=1", "one\ntwo\nthree \" \\"},
        {"B=b\nA='$B \\n'", "$B \\n"},
        {"B=b\nA=$B-${B}c-${C:-d}-\\$B-$-${", "b-bc-d-$B-$-${"},
        {"A: 值", "值"},
        {"# A=1\n\nA=", NULL},
        {"A= # none", NULL},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        cr_assert(parse(cases[i][0]), "%s", err.message);
        cr_assert(rt_equal(rt_setting(&settings, "A"), cases[i][1]), "%s", cases[i][0]);
    }
}

Test(settings, a_bad_line_is_named_and_not_shown) {
    static const char *const cases[] = {"A=1\nsk-hidden", "\nA=\"sk-hidden\n", "#\nA='x'sk-hidden",
                                        "\nexport OPENAI_MODEL=m OPENAI_API_KEY=sk-hidden"};
    for (size_t i = 0; i < RT_COUNT(cases); i++) {
        cr_assert_not(parse(cases[i]));
        cr_assert(rt_starts_with(err.message, ".env:2: ") && !strstr(err.message, "hidden"));
    }
    struct rt_buf doubling = {0};
    for (int i = 0; i < 60; i++)
        rt_buf_puts(&doubling, "A=x$A$A\n");
    cr_assert_not(parse(rt_buf_finish(&doubling, test_arena())));
    cr_assert(strstr(err.message, "limit"));
}

Test(settings, a_bad_value_says_where_it_is) {
    int number = 7;
    bool flag = true;
    cr_assert(parse("N=12\nBAD=1.5\nF=Off"));
    cr_assert(rt_setting_int(&settings, "UNSET", 0, 9, &number, &err) && number == 7);
    cr_assert(rt_setting_int(&settings, "N", 0, 12, &number, &err) && number == 12);
    cr_assert(rt_setting_bool(&settings, "F", &flag, &err) && !flag);
    cr_assert_not(rt_setting_int(&settings, "N", 0, 11, &number, &err));
    cr_assert_not(rt_setting_bool(&settings, "BAD", &flag, &err));
    cr_assert_str_eq(err.message, "BAD has a bad value in .env");
}

/* "provider model URL", or the error. */
static const char *choice(const char *file, bool needs_vision) {
    struct rt_endpoint endpoint;
    cr_assert(parse(file));
    const char *words =
        rt_endpoint_choose(&endpoint, &settings,
                           &(struct rt_chat_options){.needs_vision = needs_vision}, &err)
            ? rt_arena_printf(test_arena(), "%s %s %s", endpoint.provider->name, endpoint.model,
                              endpoint.base_url)
            : err.message;
    rt_endpoint_free(&endpoint);
    return words;
}

Test(settings, they_choose_the_provider) {
    static const char *const cases[][2] = {
        {"", "no model is set up"},
        {"OPENAI_API_KEY=k\nGROQ_API_KEY=k", "groq openai/gpt-oss-120b https://api.groq.com"},
        {"OPENAI_BASE_URL=http://own\nOPENAI_API_KEY=k\nGROQ_API_KEY=k",
         "openai gpt-4o http://own"},
        {"OPENAI_BASE_URL=http://own\nANTHROPIC_API_KEY=k", "openai gpt-4o http://own"},
        {"OPENAI_BASE_URL=http://own\nGROQ_API_KEY=k\nGROQ_BASE_URL=http://g",
         "groq openai/gpt-oss-120b http://g"},
        {"LLM_PROVIDER=OpenAI\nGROQ_API_KEY=k", "openai needs OPENAI_API_KEY"},
        {"LLM_PROVIDER=gemini", "there is no provider of that name"},
        {"GROQ_API_KEY=k\nMAESTRO_CLI_AI_KEY=k", "openai gpt-4o https://api.openai.com/v1"},
        {"MAESTRO_CLI_AI_KEY=k\nMAESTRO_CLI_AI_MODEL=claude-x",
         "anthropic claude-x https://api.anthropic.com"},
        {"MAESTRO_CLI_AI_KEY=k\nLLM_PROVIDER=ollama", "ollama llama3.2 http://127.0.0.1:11434"},
        {"LLM_PROVIDER=ollama\nOLLAMA_HOST=[::1]/a/", "ollama llama3.2 http://[::1]:11434/a"},
        {"LLM_PROVIDER=ollama\nOLLAMA_HOST=:81", "ollama llama3.2 http://127.0.0.1:81"},
        {"LLM_PROVIDER=bedrock\nBEDROCK_MODEL=m\nAWS_REGION=eu-west-1",
         "bedrock m https://bedrock-runtime.eu-west-1.amazonaws.com"},
        {"AWS_BEARER_TOKEN_BEDROCK=k\nAWS_ENDPOINT_URL=http://proxy.invalid",
         "AWS_BEARER_TOKEN_BEDROCK needs an HTTPS endpoint"},
        {"OPENAI_BASE_URL=localhost:8080", "OPENAI_BASE_URL is not a base URL"},
        {"GROQ_API_KEY=\"ab\\nX: y\"",
         "GROQ_API_KEY has a line break or a stray character, at byte 3"},
    };
    for (size_t i = 0; i < RT_COUNT(cases); i++)
        cr_expect_str_eq(choice(cases[i][0], false), cases[i][1]);
    const char *both = "LLM_PROVIDER=ollama\nOLLAMA_MODEL=blind\nVISION_MODEL=sees";
    cr_assert(strstr(choice(both, false), " blind "));
    cr_assert(strstr(choice(both, true), " sees "));
}

Test(settings, only_a_real_loopback_address_counts_as_one) {
    static const char *const others[] = {"http://127.0.0.1.invalid/", "http://127.0.0.1@a.invalid",
                                         "http://a.invalid#@127.0.0.1"};
    struct rt_url url;
    for (size_t i = 0; i < RT_COUNT(others); i++)
        cr_assert(rt_url_parse(test_arena(), others[i], &url) && !url.is_loopback);
    cr_assert(rt_url_parse(test_arena(), "https://LocalHost:443/x", &url) && url.is_loopback);
    cr_assert_str_eq(url.authority, "localhost");
}
