#include "agent/goal/picture.h"

#include <unistd.h>

#include "agent/goal/guard.h"
#include "recorder/scrub.h"
#include "screen/ocr.h"
#include "session/verbs/table.h"

static bool shows_secret(const struct rt_live *live) {
    const struct rt_screen *screen = live->screen;
    for (int i = 0; i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        /* A password field shows its last character for a moment, and may have an eye button. */
        if (rt_node_is(node, RT_NODE_PASSWORD) && *rt_field_text(node))
            return true;
        for (size_t j = 0; j < live->mask.secrets.count; j++) {
            const char *name = live->mask.secrets.items[j].name;
            if (strstr(node->text, name) || strstr(node->description, name) ||
                strstr(node->hint, name) || strstr(node->error, name))
                return true;
        }
    }
    return false;
}

static bool may_picture(const struct rt_agent *agent, struct rt_error *err) {
    const struct rt_live *live = agent->live;
    if (shows_secret(live))
        return rt_fail(err, RT_FAILED, "no screenshot is taken while a secret is on the screen");
    if (live->secrets.count && rt_screen_is_bare(live->screen) && !live->ocr && !live->played)
        return rt_fail(err, RT_FAILED,
                       "no screenshot is taken: without a tree or OCR, it may show a secret");
    return rt_guard_display(agent, live->screen, err);
}

bool rt_goal_picture(struct rt_agent *agent, const char *path, bool is_plain,
                     struct rt_error *err) {
    struct rt_arena arena = {0};
    struct rt_buf said = {0};
    struct rt_pair flags[] = {{"output", path}, {"raw", ""}, {"max-edge", "0"}};
    struct rt_args args = {.arena = &arena, .flags = {flags, is_plain ? RT_COUNT(flags) : 1}};
    struct rt_call call = {.live = agent->live, .args = &args, .out = &said, .err = err};
    bool taken = may_picture(agent, err) && rt_verb_named("screen")->perform(&call);
    bool ok = taken && may_picture(agent, err); /* the verb has looked again */
    if (taken && !ok)
        unlink(path);
    rt_buf_free(&said);
    rt_arena_destroy(&arena);
    return ok;
}
