/* Actions that wait, and those that take several steps. */
#include "agent/goal/turn.h"
#include "base/text.h"

enum {
    WAIT_MS = 2000,
    ANSWER_MS = 6000,
    CONTENT_MS = 15000,
    LEAST_CONTENT = 21, /* characters */
    MOST_SCROLLS = 5,
};

/* Adds the screen's labels that are new, whole and in reading order. Returns their characters. */
static size_t collect(struct rt_turn *turn, const struct rt_screen *screen, const char *query,
                      struct rt_strings *texts) {
    struct rt_view view = rt_guard_view(turn->agent, turn->arena, screen);
    size_t characters = 0;
    for (size_t i = 0; i < view.count; i++) {
        const char *label = rt_row_label(turn->arena, &view.items[i], true);
        if (*label && (!query || rt_holds_in_any_case(label, query)) &&
            !rt_strings_have(*texts, label)) {
            RT_PUSH(turn->arena, *texts, label);
            characters += rt_utf8_length(label);
        }
    }
    return characters;
}

static const char *lines_of(struct rt_turn *turn, struct rt_strings texts, size_t first) {
    return rt_joined(turn->arena, (struct rt_strings){texts.items + first, texts.count - first},
                     "\n");
}

/* Until labels of `least` characters have come that the model has not seen; "" if none do. */
static const char *await_text(struct rt_turn *turn, size_t least, rt_ms patience) {
    struct rt_live *live = turn->agent->live;
    rt_ms until = rt_live_now(live) + patience;
    for (;;) {
        struct rt_strings texts = {0};
        collect(turn, turn->scene->view.screen, NULL, &texts);
        size_t known = texts.count;
        if (collect(turn, live->screen, NULL, &texts) >= least)
            return rt_turn_look(turn) ? lines_of(turn, texts, known) : NULL;
        if (rt_live_now(live) >= until)
            return rt_turn_look(turn) ? "" : NULL;
        if (!rt_live_await_change(live, until, &turn->err))
            return NULL;
    }
}

bool rt_do_wait(struct rt_turn *turn) {
    struct rt_live *live = turn->agent->live;
    uint64_t before = rt_rows_signature(turn->scene->view.screen);
    rt_ms until = rt_live_now(live) + WAIT_MS;
    while (rt_rows_signature(live->screen) == before && rt_live_now(live) < until)
        if (!rt_live_await_change(live, until, &turn->err))
            return false;
    return true;
}

bool rt_do_wait_for_content(struct rt_turn *turn) {
    const char *text = await_text(turn, LEAST_CONTENT, CONTENT_MS);
    if (text && !*text)
        return rt_fail(&turn->err, RT_TIMEOUT, "no new text came in %d s", CONTENT_MS / 1000);
    if (text)
        rt_buf_puts(&turn->out, text);
    return text != NULL;
}

/* A list that does not say which ways it scrolls may have more. */
static bool has_more_below(const struct rt_screen *screen) {
    for (int i = 0; i < screen->node_count; i++) {
        const struct rt_node *node = &screen->nodes[i];
        if (rt_node_is(node, RT_NODE_SCROLLABLE) && (rt_node_is(node, RT_NODE_SCROLLS_FORWARD) ||
                                                     !rt_node_is(node, RT_NODE_SCROLLS_BACKWARD)))
            return true;
    }
    return false;
}

bool rt_do_find_and_tap(struct rt_turn *turn) {
    const char *query = rt_turn_text(turn, RT_ARG_QUERY);
    const char *patience = has_more_below(turn->scene->view.screen) ? "20" : NULL;
    const char *said =
        rt_turn_verb(turn, "tap", RT_VERB_ARGS({"text", query}, {"scroll", patience}), false);
    if (said)
        rt_buf_puts(&turn->out, said);
    return said != NULL;
}

static bool tell_and_copy(struct rt_turn *turn, struct rt_strings texts) {
    if (!texts.count)
        return rt_fail(&turn->err, RT_NOT_FOUND, "the screen has no such text");
    const char *text = lines_of(turn, texts, 0);
    rt_buf_puts(&turn->out, text);
    return rt_turn_copy(turn, text);
}

bool rt_do_read_screen(struct rt_turn *turn) {
    struct rt_live *live = turn->agent->live;
    struct rt_strings texts = {0};
    /* Slowly, since a fling would pass rows that no read sees. */
    for (int scrolls = 0; collect(turn, live->screen, NULL, &texts) && scrolls < MOST_SCROLLS &&
                          has_more_below(live->screen);
         scrolls++)
        if (!rt_turn_verb(turn, "swipe", RT_VERB_ARGS({"from", "up"}, {"dur", "1000"}), false))
            return false;
    return tell_and_copy(turn, texts);
}

bool rt_do_copy_visible_text(struct rt_turn *turn) {
    struct rt_strings texts = {0};
    collect(turn, turn->scene->view.screen, rt_turn_text(turn, RT_ARG_QUERY), &texts);
    return tell_and_copy(turn, texts);
}

/* The one button whose label or id says that it sends. Its place on the screen is no evidence. */
static size_t send_button(struct rt_turn *turn) {
    const struct rt_view *view = &turn->scene->view;
    size_t number = 0, count = 0;
    for (size_t i = 0; i < view->count; i++) {
        const struct rt_node *node = view->items[i].node;
        const char *label = rt_row_label(turn->arena, &view->items[i], false);
        if (rt_node_is(node, RT_NODE_CLICKABLE) && rt_node_is(node, RT_NODE_ENABLED) &&
            !rt_node_is(node, RT_NODE_EDITABLE) &&
            (rt_regex_test(label, "(?i)\\A(?:send|submit|post)(?: \\w+)?\\z") ||
             rt_regex_test(rt_node_short_id(node), "(?:(?:\\A|_)(?:send|submit)|Send)(?![a-z])"))) {
            number = i + 1;
            count++;
        }
    }
    if (count != 1)
        rt_fail(&turn->err, RT_NOT_FOUND, "%zu buttons say Send, Submit or Post; tap one by number",
                count);
    return count == 1 ? number : 0;
}

bool rt_do_submit_message(struct rt_turn *turn) {
    size_t number = send_button(turn);
    const char *target = rt_arena_printf(turn->arena, "%zu", number);
    const char *said =
        number ? rt_turn_verb(turn, "tap", RT_VERB_ARGS({"target", target}), false) : NULL;
    const char *text = said ? await_text(turn, 1, ANSWER_MS) : NULL;
    if (text)
        rt_buf_printf(&turn->out, "%s%s", said, *text ? text : "no new text has come yet");
    return text != NULL;
}
