#include "session/heal.h"

#include "base/text.h"
#include "compiler/revise.h"

#define MOST_REPLAYS 200

struct healer {
    struct rt_sink sink; /* first, so that the sink is the healer */
    struct rt_healing *result;
    const struct rt_program *program;
    const char **texts; /* with every repair so far, advice too */

    /* Of the replay that is running, or ran last. */
    struct rt_units units;
    int from_step, top_step;
    bool has_repair, can_resume;
    struct rt_repair repair;
    const char *told;
    size_t reached; /* how many of the repairs, in their order, it has got past */
    size_t proven;  /* how many of those a later lookup has borne out */
};

static bool is_at(struct rt_span a, struct rt_span b) {
    return a.source == b.source && a.line == b.line;
}

static bool is_lookup(const char *command) {
    return rt_ends_with(command, "On") || rt_equal(command, "assertVisible") ||
           rt_equal(command, "extendedWaitUntil") || rt_equal(command, "scrollUntilVisible");
}

static void hear(struct rt_sink *sink, const struct rt_event *event) {
    struct healer *h = (struct healer *)sink;
    if (event->kind != RT_EVENT_STEP_END || !event->step)
        return;
    const struct rt_step_run *step = event->step;
    if (event->step_end.status == RT_STEP_FAILED)
        h->can_resume = h->can_resume && step->depth == 0 && !step->is_block;
    else
        h->top_step += step->depth == 0;
    if (event->step_end.status != RT_STEP_COMPLETED)
        return;
    const struct rt_repair *repairs = h->result->repairs.items;
    bool is_sure = is_lookup(step->command);
    for (size_t i = 0; i < h->result->repairs.count; i++)
        is_sure &= !is_at(repairs[i].span, step->span) || repairs[i].kind == RT_REPAIR_SOUND;
    if (is_sure)
        h->proven = h->reached;
    while (h->reached < h->result->repairs.count && is_at(repairs[h->reached].span, step->span))
        h->reached++;
}

static void end_flow(void *context, const struct rt_flow_result *result) {
    struct healer *h = context;
    const struct rt_outcome *outcome = result->outcome;
    h->told = rt_arena_strdup(h->result->arena, result->told ? result->told : "");
    if (outcome && outcome->fault.kind == RT_FAILURE_SOFT)
        h->has_repair = rt_repair_lookup(h->result->arena, h->result->reference, h->units,
                                         &outcome->fault, outcome->screen, &h->repair);
}

static bool has_hooks(const struct rt_flow *flow) {
    return rt_get(&flow->header, "onFlowStart") || rt_get(&flow->header, "onFlowComplete") ||
           rt_get(&flow->header, "onFlowFailure");
}

static int replay(struct healer *h, struct rt_suite suite, struct rt_error *err) {
    struct rt_arena arena = {0};
    struct rt_program *program =
        rt_revise(h->program, (struct rt_revision){h->texts, h->from_step}, &arena, &h->units, err);
    h->has_repair = false;
    h->repair = (struct rt_repair){0};
    h->reached = h->proven = 0;
    h->top_step = h->from_step;
    int status = rt_code_exit(program ? RT_OK : err->code);
    if (program) {
        h->can_resume = !suite.tape && !has_hooks(&h->units.items[0]->flow);
        suite.begin = NULL;
        suite.end = end_flow;
        suite.context = h;
        suite.options.sinks.capacity = suite.options.sinks.count; /* so that the push copies */
        RT_PUSH(&arena, suite.options.sinks, &h->sink);
        struct rt_workspace workspace = {0};
        RT_PUSH(&arena, workspace.flows, program);
        status = rt_suite_run(&suite, &workspace, err);
    }
    rt_program_free(program);
    rt_arena_destroy(&arena);
    return status;
}

/* A step that fails again after its repair is not repaired twice. */
static bool is_new(const struct healer *h) {
    for (size_t i = 0; i < h->result->repairs.count; i++)
        if (is_at(h->result->repairs.items[i].span, h->repair.span))
            return false;
    return true;
}

static const char **original_texts(const struct healer *h) {
    const char **texts = RT_NEW_ARRAY(h->result->arena, const char *, h->program->sources.count);
    for (size_t i = 0; i < h->program->sources.count; i++)
        texts[i] = h->program->sources.items[i].text;
    return texts;
}

static void apply(const struct healer *h, const struct rt_repair *repair, const char **texts) {
    texts[repair->span.source] =
        rt_repair_apply(h->result->arena, repair, texts[repair->span.source]);
}

/* Keeps what the last replay, a whole one, has confirmed. Steps never share a line with another's
 * repair, so leaving one out moves no other. */
static void conclude(struct healer *h, bool passed) {
    struct rt_healing *result = h->result;
    result->told = passed ? "" : h->told;
    result->obstacle = h->repair;
    result->passes = passed;
    result->texts = original_texts(h);
    for (size_t i = 0; i < result->repairs.count; i++) {
        struct rt_repair *repair = &result->repairs.items[i];
        bool is_guess = repair->kind == RT_REPAIR_GUESS;
        if (i >= (is_guess ? h->proven : h->reached)) {
            result->obstacle =
                (struct rt_repair){.span = repair->span,
                                   .words = is_guess ? "another element is in its place, and the "
                                                       "replay does not show that it does the same"
                                                     : "the replay did not get past the repair"};
            result->repairs.count = i;
            result->passes = false;
        } else if (repair->kind == RT_REPAIR_ADVICE) {
            result->passes = false;
        } else {
            apply(h, repair, result->texts);
        }
    }
}

int rt_heal(struct rt_healing *healing, const struct rt_suite *suite,
            const struct rt_program *program, struct rt_error *err) {
    struct healer h = {.sink.hear = hear, .result = healing, .program = program, .from_step = 1};
    h.texts = original_texts(&h);
    int status;
    /* After a repair the flow goes on from that step, where it can. The verdict is always that of a
     * replay from the start. */
    for (int replays = 1;; replays++) {
        status = replay(&h, *suite, err);
        if (healing->reference->unread.code)
            *err = healing->reference->unread;
        if (err->code != RT_OK || (status != 0 && status != rt_code_exit(RT_FAILED)))
            break;
        if (h.has_repair && is_new(&h) && replays < MOST_REPLAYS) {
            if (healing->trying)
                healing->trying(program, &h.repair);
            RT_PUSH(healing->arena, healing->repairs, h.repair);
            apply(&h, &h.repair, h.texts);
            h.from_step = h.can_resume ? h.top_step : 1;
        } else if (h.from_step > 1) {
            h.from_step = 1;
        } else {
            break;
        }
    }
    conclude(&h, status == 0);
    return status == 0 && !healing->passes ? rt_code_exit(RT_FAILED) : status;
}
