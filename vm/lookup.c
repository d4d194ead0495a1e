/* Looking for an element: deadlines, compiled selectors, and the waits for a match or for none. */
#include <stdlib.h>

#include "base/template.h"
#include "vm/wait.h"

enum {
    ABSENCE_MS = 500,
    SCROLL_TIMEOUT_MS = 20000,
    COVER_PATIENCE_MS = 10000,
    MAESTRO_PRE_TAP_MS = 750,
    MATCHES_TOLD = 5,
};

static void set_element(struct rt_machine *vm, const struct rt_node *node) {
    struct rt_lookup *lookup = &vm->lookup;
    rt_screen_release(lookup->screen);
    lookup->screen = node ? rt_screen_retain(rt_vm_screen(vm)) : NULL;
    lookup->element = node;
    if (node)
        lookup->open_point = rt_rect_center(node->bounds);
}

static void forget(struct rt_compiled *compiled) {
    if (compiled->matcher)
        rt_matcher_free(compiled->matcher);
    rt_arena_destroy(&compiled->arena);
    rt_buf_free(&compiled->packed);
    *compiled = (struct rt_compiled){0};
}

void rt_vm_free_lookups(struct rt_machine *vm) {
    set_element(vm, NULL);
    rt_story_clear(&vm->lookup.story);
    for (size_t i = 0; i < vm->program->selectors.count; i++)
        forget(&vm->selectors[i]);
    free(vm->selectors);
}

bool rt_op_deadline(struct rt_machine *vm, const int32_t *arg) {
    struct rt_lookup *lookup = &vm->lookup;
    const struct rt_action *action = &vm->history.action;
    const rt_ms budgets[] = {[RT_BUDGET_LOOKUP] = vm->options.lookup_timeout,
                             [RT_BUDGET_ABSENCE] = vm->options.absence_timeout,
                             [RT_BUDGET_SCROLL] = SCROLL_TIMEOUT_MS};
    rt_ms budget = budgets[arg[0]];
    if (!rt_vm_milliseconds(vm, arg[1], &budget)) {
        vm->is_soft = vm->err.code == RT_FAILED;
        return false;
    }
    lookup->began = rt_vm_now(vm);
    lookup->has_own_timeout = arg[1] != RT_NONE;
    /* Maestro's action ends, and its budget starts, only once the screen has settled. */
    rt_ms from = vm->interacted_at;
    if (action->kind != RT_ACTION_NONE && !vm->options.memory && lookup->has_own_timeout)
        from = RT_MAX(from, action->at + vm->options.window);
    if (arg[0] == RT_BUDGET_SCROLL)
        lookup->deadline = lookup->began + (budget < 0 ? SCROLL_TIMEOUT_MS : budget);
    else
        lookup->deadline = from + budget;
    return true;
}

struct expansion {
    struct rt_machine *vm;
    bool has_variables;
};

static const char *expand_string(void *context, const char *text) {
    struct expansion *expansion = context;
    expansion->has_variables |= rt_template_has_expression(text);
    return rt_vm_expand_text(expansion->vm, text);
}

static bool compile(struct rt_machine *vm, const struct rt_selector *written,
                    struct rt_compiled *compiled) {
    struct expansion expansion = {vm, false};
    const struct rt_selector *selector =
        rt_selector_map(&vm->scratch, written, expand_string, &expansion);
    if (!selector)
        return false;
    struct rt_buf packed = {0};
    rt_selector_pack(selector, &packed);
    if (compiled->matcher && packed.size == compiled->packed.size &&
        memcmp(packed.data, compiled->packed.data, packed.size) == 0) {
        rt_buf_free(&packed);
        return true;
    }
    forget(compiled);
    compiled->packed = packed;
    compiled->selector = rt_selector_map(&compiled->arena, selector, NULL, NULL);
    compiled->matcher = rt_matcher_new(selector, &vm->err);
    compiled->is_constant = compiled->matcher && !expansion.has_variables;
    return compiled->matcher != NULL;
}

bool rt_op_resolve(struct rt_machine *vm, const int32_t *arg) {
    struct rt_lookup *lookup = &vm->lookup;
    lookup->compiled = &vm->selectors[arg[0]];
    memset(&lookup->scroll, 0, sizeof lookup->scroll);
    rt_story_clear(&lookup->story);
    set_element(vm, NULL);
    return lookup->compiled->is_constant ||
           compile(vm, vm->program->selectors.items[arg[0]], lookup->compiled);
}

bool rt_vm_judge_matches(struct rt_machine *vm, rt_match_judge *judge, void *context,
                         struct rt_hold *hold) {
    struct rt_matcher *matcher = vm->lookup.compiled->matcher;
    struct rt_arena arena = {0};
    struct rt_nodes found = rt_resolve(rt_vm_screen(vm), matcher, &arena);
    const struct rt_node *winner = found.count ? found.items[0] : NULL;
    bool ok = winner || rt_matcher_check(matcher, &vm->err);
    set_element(vm, winner);
    ok = ok && judge(vm, context, found, hold);
    bool says_more = winner || hold->rule == RT_RULE_BUSY || hold->rule == RT_RULE_BLANK;
    rt_story_note(&vm->lookup.story,
                  (struct rt_sighting){vm->history.at, rt_vm_screen(vm), winner,
                                       says_more ? hold->remark : NULL, hold->other});
    rt_arena_destroy(&arena);
    return ok;
}

struct search {
    struct rt_match_memory watch;
    bool is_absent, is_blocked;
    rt_ms absent_since;
    rt_ms blocked_since, reason_since; /* a target that is there but not ready */
    enum rt_rule reason;
};

/* The lookup has not got what it wants. A budget that the step did not set itself is stretched
 * until the last action has had its chance. */
static void hold_until_deadline(struct rt_machine *vm, struct rt_hold *hold) {
    struct rt_hold busy;
    if (rt_hold_for_app(vm, hold, vm->lookup.deadline)) {
        if (rt_hold_while_busy(vm, &busy)) {
            hold->rule = busy.rule;
            hold->remark = busy.remark;
        }
    } else if (!vm->lookup.has_own_timeout) {
        rt_hold_for_reaction(vm, hold);
    }
    vm->flag = false;
}

static bool judge_absence(struct rt_machine *vm, void *context, struct rt_nodes found,
                          struct rt_hold *hold) {
    struct search *search = context;
    if (found.count) {
        search->is_absent = false;
        hold_until_deadline(vm, hold);
        return true;
    }
    vm->flag = true;
    bool suspended = rt_hold_while_busy(vm, hold);
    if (suspended || !search->is_absent)
        search->absent_since = vm->history.at;
    search->is_absent = !suspended;
    if (suspended)
        return true;
    if (!rt_vm_screen(vm)->node_count && rt_vm_obeys(vm, RT_RULE_BLANK)) {
        search->is_absent = false; /* no tree at all proves nothing, however long it lasts */
        hold_until_deadline(vm, hold);
        return true;
    }
    if (!rt_hold_until(vm, hold, RT_RULE_ABSENCE, search->absent_since + ABSENCE_MS, NULL) &&
        !rt_hold_for_reaction(vm, hold))
        rt_hold_for_shape(vm, hold);
    return true;
}

/* A target that stays unready is used anyway, as Maestro would use it. */
static void lose_patience(struct rt_machine *vm, struct search *search, struct rt_hold *hold) {
    const struct rt_lookup *lookup = &vm->lookup;
    rt_ms at = vm->history.at;
    if (!search->is_blocked)
        search->blocked_since = at;
    if (!search->is_blocked || search->reason != hold->rule)
        search->reason_since = at;
    search->is_blocked = true;
    search->reason = hold->rule;
    rt_ms patience = RT_PATIENCE_MS;
    if (hold->rule == RT_RULE_FLING)
        patience = RT_BUSY_MS;
    else if (hold->rule == RT_RULE_UNCOVERED && lookup->need == RT_NEED_UNCOVERED)
        patience = COVER_PATIENCE_MS;
    /* What stops moving at the last moment still needs a few frames to be seen at rest. */
    patience += 4 * RT_FRAME_MS + 2 * RT_MIN(vm->history.cost, RT_PATIENCE_MS / 10);
    rt_ms limit = RT_MIN(search->reason_since + patience, search->blocked_since + 2 * patience);
    struct rt_hold busy;
    if (rt_hold_while_busy(vm, &busy))
        limit = RT_MAX(limit, busy.due);
    hold->due = RT_MIN(hold->due, limit);
    if (at < limit)
        return;
    const struct rt_mask *mask = vm->options.mask;
    rt_vm_warn(vm, "%s was %s%s%s after %.1fs, and is used anyway",
               rt_masked_node_words(&vm->scratch, lookup->screen, lookup->element, mask),
               hold->remark, hold->other ? " " : "",
               hold->other ? rt_masked_node_words(&vm->scratch, lookup->screen, hold->other, mask)
                           : "",
               (double)(at - search->blocked_since) / 1000);
    *hold = (struct rt_hold){0};
}

static bool refuse_several(struct rt_machine *vm, struct rt_nodes found) {
    const struct rt_mask *mask = vm->options.mask;
    for (size_t i = 0; i < found.count && i < MATCHES_TOLD; i++)
        rt_buf_printf(&vm->story, "match: %s\n",
                      rt_masked_node_words(&vm->scratch, rt_vm_screen(vm), found.items[i], mask));
    rt_fail(&vm->err, RT_AMBIGUOUS, "%zu elements match %s", found.count,
            rt_masked_selector_words(&vm->scratch, vm->lookup.compiled->selector, mask));
    return rt_hint(&vm->err, "name one of them by its id or its index");
}

static bool judge_presence(struct rt_machine *vm, void *context, struct rt_nodes found,
                           struct rt_hold *hold) {
    struct search *search = context;
    struct rt_lookup *lookup = &vm->lookup;
    bool is_target = lookup->need == RT_NEED_TOUCHABLE || lookup->need == RT_NEED_UNCOVERED;
    vm->flag = true;
    if (rt_hold_for_evidence(vm, &search->watch, found, lookup->need, hold) || !found.count) {
        search->is_blocked = false;
        if (!found.count)
            hold_until_deadline(vm, hold);
        return true;
    }
    if (is_target && found.count > 1 && vm->options.refuse_several)
        return refuse_several(vm, found);
    if (lookup->need == RT_NEED_VISIBLE)
        return true;
    if ((is_target && rt_hold_for_touch(vm, lookup->element, &lookup->open_point, hold)) ||
        rt_hold_for_stillness(vm, lookup->element, hold))
        lose_patience(vm, search, hold);
    return true;
}

static bool judge_lookup(struct rt_machine *vm, void *context, struct rt_hold *hold) {
    bool absent = vm->lookup.need == RT_NEED_ABSENT;
    return rt_vm_judge_matches(vm, absent ? judge_absence : judge_presence, context, hold);
}

bool rt_op_wait(struct rt_machine *vm, const int32_t *arg) {
    struct search search = {0};
    vm->lookup.need = (enum rt_need)arg[0];
    if (!rt_vm_wait(vm, judge_lookup, &search))
        return false;
    if (!vm->flag || !vm->options.maestro_pace || vm->lookup.need < RT_NEED_TOUCHABLE)
        return true;
    return rt_vm_sleep(vm, MAESTRO_PRE_TAP_MS, &vm->profile.rules[RT_RULE_WINDOW]) &&
           rt_vm_wait(vm, judge_lookup, &search);
}

static void hint_at_cause(struct rt_machine *vm) {
    const struct rt_lookup *lookup = &vm->lookup;
    const struct rt_screen *screen = rt_vm_screen(vm);
    bool can_scroll = false;
    for (int i = 0; i < screen->node_count; i++)
        can_scroll |=
            screen->nodes[i].listed && rt_list_has_more(&screen->nodes[i], true) == RT_WANT_TRUE;
    if (lookup->scroll.has_ended)
        rt_hint(&vm->err, "check the selector, and the `direction`");
    else if (lookup->scroll.active)
        rt_hint(&vm->err, "the list goes on: raise `timeout`");
    else if (vm->history.is_blank)
        rt_hint(
            &vm->err,
            "the screen has no accessibility tree: it may be secure, or drawn by a game engine");
    else if (vm->history.is_busy)
        rt_hint(&vm->err, "the app is still loading: give the step a longer `timeout`");
    else if (rt_screen_keyboard(screen))
        rt_hint(&vm->err,
                "the keyboard is up: if it pushes the element out of view, add `hideKeyboard`");
    else if (can_scroll)
        rt_hint(&vm->err, "if it is further down the list, add `scrollUntilVisible`");
}

bool rt_op_require(struct rt_machine *vm, const int32_t *arg) {
    (void)arg;
    if (vm->flag) /* on the lock screen, all of the app is absent */
        return vm->lookup.need != RT_NEED_ABSENT || rt_vm_check_unlocked(vm);
    const struct rt_lookup *lookup = &vm->lookup;
    const struct rt_mask *mask = vm->options.mask;
    const char *wanted = rt_masked_selector_words(&vm->scratch, lookup->compiled->selector, mask);
    double seconds = (double)(rt_vm_now(vm) - lookup->began) / 1000;
    rt_story_tell(&lookup->story, lookup->began, mask, &vm->story);
    if (lookup->need == RT_NEED_ABSENT && !lookup->element)
        return rt_vm_soft(vm,
                          "cannot tell whether %s is visible: the device gave no tree for %.1fs",
                          wanted, seconds);
    if (lookup->need == RT_NEED_ABSENT)
        return rt_vm_soft(vm, "%s is still visible after %.1fs", wanted, seconds);
    vm->lookup.has_missed = true;
    if (lookup->scroll.has_ended)
        rt_fail(&vm->err, RT_NOT_FOUND, "%s was not found before the list ended, after %d swipes",
                wanted, lookup->scroll.swipes);
    else if (lookup->scroll.active)
        rt_fail(&vm->err, RT_NOT_FOUND, "%s did not scroll into view within %.1fs (%d swipes)",
                wanted, seconds, lookup->scroll.swipes);
    else
        rt_fail(&vm->err, RT_NOT_FOUND, "%s was not found within %.1fs", wanted, seconds);
    if (rt_vm_screen(vm)) {
        rt_story_tell_nearest(rt_vm_screen(vm), lookup->compiled->selector, mask, &vm->story);
        hint_at_cause(vm);
    }
    return false;
}
