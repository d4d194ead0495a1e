#include "session/verbs/table.h"

#include "base/image.h"
#include "session/stats.h"

#define VERB(name) extern const struct rt_cli_command rt_verb_##name;
#include "session/verbs/list.h"
#undef VERB

const struct rt_cli_command *const rt_verbs[] = {
#define VERB(name) &rt_verb_##name,
#include "session/verbs/list.h"
#undef VERB
    NULL,
};

const struct rt_cli_command *rt_verb_named(const char *name) {
    return rt_args_command(rt_verbs, name);
}

bool rt_verb_takes_device(const struct rt_cli_command *verb) {
    for (const struct rt_flag *flag = verb->flags; flag && flag->name; flag++)
        if (rt_equal(flag->name, "device"))
            return *flag->value != '['; /* doctor's may be bare, and is its own to read */
    return false;
}

static void count(const struct rt_cli_command *verb, const struct rt_call *call, bool ok,
                  bool showed_screen) {
    size_t characters = rt_utf8_length(rt_buf_text(call->out));
    if (!ok)
        characters += rt_utf8_length(call->err->message) + rt_utf8_length(call->err->hint);
    struct rt_usage usage = {.calls = 1, .tokens = (int64_t)(characters + 3) / 4};
    int width, height;
    if (call->picture && rt_png_size(call->picture, &width, &height)) {
        usage.images = 1;
        usage.tokens += rt_image_tokens(width, height);
    }
    const struct rt_screen *screen = call->live->screen;
    if (showed_screen && screen)
        usage.saved = RT_MAX(rt_image_tokens(screen->width, screen->height) - usage.tokens, 0);
    rt_stats_count(call->args->arena, verb->name, usage);
}

bool rt_verb_perform(const struct rt_cli_command *verb, struct rt_call *call) {
    call->live->ocr |= rt_args_has(call->args, "ocr");
    struct rt_live *live = call->live;
    if (!rt_args_check(verb, call->args, call->err) ||
        (rt_verb_takes_device(verb) && !rt_target_options(call->args, &live->options, call->err)))
        return false;
    int snap = live->snap;
    bool ok = verb->perform(call);
    if (rt_verb_takes_device(verb))
        count(verb, call, ok, live->snap != snap && live->snapshot == live->screen);
    return ok;
}
