/* Rules about a flow together with all that it calls. */
#include "base/template.h"
#include "base/text.h"
#include "compiler/lint/lint.h"

/* Every unset name is compared with this many that are set. */
enum {
    MOST_COMPARED = 200
};

static bool is_built_in(const char *name) {
    static const char *const globals[] = {"output",  "maestro",   "json", "http",    "faker",
                                          "console", "undefined", "NaN",  "Infinity"};
    return rt_is_among(name, globals, RT_COUNT(globals)) || rt_starts_with(name, "MAESTRO_");
}

struct variables {
    struct rt_strings names;
    struct rt_index set, declared;
    struct rt_index *given;
    bool takes_arguments; /* the flow is plainly meant to be run with `-e` */
};

static bool is_unset(const struct variables *v, const char *name) {
    return !is_built_in(name) && !rt_index_get(&v->set, name);
}

/* One or two unset names may be slips. Several, or the app's own id, are a flow's arguments. */
static bool takes_arguments(struct rt_units units, struct rt_facts *const *facts,
                            const struct variables *v) {
    struct rt_arena *arena = units.items[0]->input.arena;
    struct rt_index unset = {0};
    for (size_t i = 0; i < units.count; i++) {
        const char *app = units.items[i]->flow.app_id;
        if (app && rt_template_has_expression(app))
            return true;
        for (size_t k = 0; k < facts[i]->reads.count; k++)
            if (is_unset(v, facts[i]->reads.items[k].name))
                rt_index_put(arena, &unset, facts[i]->reads.items[k].name, &unset);
    }
    return unset.count > 2;
}

/* A name with no sign of a slip may well come from `-e`, as a credential should. A file gets at
 * most one warning for those. */
static void lint_reads(struct rt_input *input, const struct rt_facts *facts, struct variables *v) {
    static const char *const credentials[] = {"token", "secret", "phrase", NULL};
    bool has_warned = false;
    for (size_t i = 0; i < facts->reads.count && input->warnings < RT_MOST_REPORTS; i++) {
        const char *name = facts->reads.items[i].name;
        struct rt_span span = facts->reads.items[i].span;
        if (!is_unset(v, name))
            continue;
        if (rt_index_get(&v->declared, name)) {
            rt_report(input, RT_PROBLEM_UNSET_VARIABLE, span,
                      "`%s` is `undefined` here: a declaration ends with its own `${}`", name);
            rt_advise(input, "keep the value in `output.%s`", name);
            continue;
        }
        if (rt_index_get(v->given, name))
            continue;
        const char *nearest =
            rt_suggest(name, v->names.items, RT_MIN(v->names.count, MOST_COMPARED));
        if (nearest && rt_edit_distance(name, nearest) > 1)
            nearest = NULL;
        if (!nearest && (has_warned || v->takes_arguments || rt_mentions(name, credentials)))
            continue;
        rt_index_put(input->arena, v->given, name, v->given);
        has_warned |= !nearest;
        rt_report(input, RT_PROBLEM_UNSET_VARIABLE, span,
                  "nothing sets `%s`, so without `-e` this becomes the word `undefined`", name);
        if (nearest)
            rt_advise(input, "did you mean `%s`?", nearest);
        else
            rt_advise(input,
                      "give it a default in `env`, list it under `secrets`, or pass `-e %s=` "
                      "to `check` as well",
                      name);
    }
}

static void lint_variables(struct rt_units units, struct rt_facts *const *facts,
                           struct rt_index *given) {
    struct rt_arena *arena = units.items[0]->input.arena;
    struct variables v = {.given = given};
    for (size_t i = 0; i < units.count; i++) {
        for (size_t k = 0; k < facts[i]->sets.count; k++) {
            rt_index_put(arena, &v.set, facts[i]->sets.items[k], &v);
            RT_PUSH(arena, v.names, facts[i]->sets.items[k]);
        }
        for (size_t k = 0; k < facts[i]->declares.count; k++)
            rt_index_put(arena, &v.declared, facts[i]->declares.items[k], &v);
    }
    v.takes_arguments = takes_arguments(units, facts, &v);
    for (size_t i = 0; i < units.count; i++)
        lint_reads(&units.items[i]->input, facts[i], &v);
}

void rt_lint_program(struct rt_units units, struct rt_facts *const *facts, struct rt_index *given) {
    struct rt_input *root = &units.items[0]->input;
    bool launches = false, checks = false, copies = false;
    for (size_t i = 0; i < units.count; i++) {
        launches |= facts[i]->launches;
        checks |= facts[i]->checks;
        copies |= facts[i]->copies;
    }
    lint_variables(units, facts, given);
    /* One that launches nothing is most likely a subflow, whose caller does the rest. */
    if (!launches)
        return;
    if (!checks && facts[0]->last_action) {
        rt_report(root, RT_PROBLEM_NO_ASSERTION, facts[0]->last_action->span,
                  "the flow asserts nothing, so it passes even if this step has no effect");
        rt_advise(root, "end it with an `assertVisible` of what should have happened");
    }
    if (!copies && facts[0]->paste) {
        rt_report(root, RT_PROBLEM_CLIPBOARD, facts[0]->paste->span,
                  "this types nothing: the flow copies no text, and the device's clipboard is not "
                  "read");
        rt_advise(root, "use `copyTextFrom` or `setClipboard` first");
    }
}
