#include "review/review.h"

#include "base/file.h"
#include "base/text.h"
#include "recorder/save.h"
#include "review/changes.h"
#include "review/snapshot.h"
#include "review/weaken.h"
#include "screen/view.h"

enum {
    MOST_ROWS = 60,          /* of a screen */
    MOST_RENAME_TRIES = 2000 /* pairs of a removed and an added flow, with unlike names */
};

/* One flow on both sides. Either may be NULL. */
struct versions {
    struct rt_unit *before, *after;
};

struct reviewer {
    struct rt_arena *arena;
    const struct rt_git *git;
    struct rt_strings paths;
    struct rt_pairs env;
    struct rt_snapshot sides[2];
    struct rt_review *result;
    RT_LIST(struct versions) flows;
    struct rt_index changes; /* the result's, by path */
    struct rt_index told;    /* concerns and errors, so that each is told once */
    size_t rename_tries;
};

static bool is_in_scope(const struct reviewer *r, const char *path) {
    for (size_t i = 0; i < r->paths.count; i++)
        if (rt_git_within(path, r->paths.items[i]))
            return true;
    return r->paths.count == 0;
}

static struct rt_unit *flow_at(const struct reviewer *r, enum rt_git_side side, const char *path) {
    return rt_index_get(&r->sides[side].flows, path);
}

static bool is_news(struct reviewer *r, const char *key) {
    bool is_new = !rt_index_get(&r->told, key);
    rt_index_put(r->arena, &r->told, key, r);
    return is_new;
}

static void add_error(struct reviewer *r, const char *path, uint32_t line, const char *message) {
    if (is_news(r, rt_arena_printf(r->arena, "%s:%u %s", path, line, message)))
        RT_PUSH(r->arena, r->result->errors,
                (struct rt_concern){path, line, .reason = "has an error", .evidence = message});
}

/* Links a flow of the work tree, and tells the first error of each file that it reaches. */
static bool is_sound(struct reviewer *r, struct rt_unit *unit, struct rt_units *units) {
    bool ok = rt_library_link(&r->sides[RT_WORK_TREE].library, unit, units);
    for (size_t i = 0; i < units->count; i++) {
        struct rt_diagnostics errors = {0};
        rt_input_add_errors(&units->items[i]->input, &errors);
        if (errors.count)
            add_error(r, errors.items->path, errors.items->span.line, errors.items->message);
    }
    return ok;
}

static const char *first_error(struct reviewer *r, struct rt_unit *unit) {
    struct rt_diagnostics errors = {0};
    if (unit)
        rt_input_add_errors(&unit->input, &errors);
    return errors.count ? rt_arena_printf(r->arena, "%zu %s", errors.count, errors.items->message)
                        : NULL;
}

/* A flow that is as broken as it was is compared by the steps that are sound. */
static bool is_newly_broken(struct reviewer *r, struct versions flow) {
    const char *error = first_error(r, flow.after);
    return error && !rt_equal(error, first_error(r, flow.before));
}

/* Finding what to compare. */

/* A file that was a flow and no longer looks like one is a flow with an error, not
 * a removed one. */
static struct rt_unit *broken_flow(struct reviewer *r, const char *path) {
    struct rt_error err;
    struct rt_unit *unit = rt_library_flow(&r->sides[RT_WORK_TREE].library, path);
    if (!unit->input.text && !rt_git_text(r->git, RT_WORK_TREE, path, RT_YAML_MAX_SIZE, &err)) {
        rt_report(&unit->input, RT_PROBLEM_UNREADABLE, (struct rt_span){0}, "%s", err.message);
        unit->is_loaded = true;
    }
    return unit;
}

static bool is_renamed(struct reviewer *r, const struct rt_unit *from, const struct rt_unit *to) {
    if (!rt_equal(rt_path_name(from->input.path), rt_path_name(to->input.path)) &&
        !rt_equal(from->input.text, to->input.text) && ++r->rename_tries > MOST_RENAME_TRIES)
        return false;
    struct rt_arena arena = {0};
    struct rt_outline before = rt_outline_of(&arena, from), after = rt_outline_of(&arena, to);
    bool is_alike = 2 * rt_outline_align(before, after) > RT_MAX(before.count, after.count);
    rt_arena_destroy(&arena);
    return is_alike;
}

/* With `same_text` only exact copies are paired, so that a sibling cannot take their place. */
static void find_renames(struct reviewer *r, bool same_text) {
    struct versions *flows = r->flows.items;
    for (size_t i = 0; i < r->flows.count; i++) {
        for (size_t j = 0; j < r->flows.count && flows[i].before && !flows[i].after; j++) {
            struct rt_unit *added = flows[j].before ? NULL : flows[j].after;
            if (added && (!same_text || rt_equal(added->input.text, flows[i].before->input.text)) &&
                is_renamed(r, flows[i].before, added)) {
                flows[j].before = flows[i].before;
                flows[i].before = NULL;
            }
        }
    }
}

static void find_flows(struct reviewer *r) {
    for (size_t i = 0; i < r->git->paths.count; i++) {
        const char *path = r->git->paths.items[i];
        if (!rt_git_changed(r->git, path) || !is_in_scope(r, path))
            continue;
        struct versions flow = {flow_at(r, RT_BASE, path), flow_at(r, RT_WORK_TREE, path)};
        if (flow.before && !flow.after && rt_git_has(r->git, RT_WORK_TREE, path))
            flow.after = broken_flow(r, path);
        if (flow.before || flow.after)
            RT_PUSH(r->arena, r->flows, flow);
    }
    find_renames(r, true);
    find_renames(r, false);
}

/* Assertions. */

static void mask_secrets(struct reviewer *r, struct rt_outline before, struct rt_outline after) {
    struct rt_index names = {0};
    const struct rt_outline sides[] = {before, after};
    for (size_t side = 0; side < RT_COUNT(sides); side++)
        for (size_t i = 0; i < sides[side].secrets.count; i++)
            rt_index_put(r->arena, &names, sides[side].secrets.items[i], r);
    for (size_t side = 0; side < RT_COUNT(sides); side++) {
        for (size_t i = 0; i < sides[side].variables.count; i++) {
            struct rt_pair variable = sides[side].variables.items[i];
            if (rt_index_get(&names, variable.name) && !strstr(variable.value, "${"))
                rt_mask_add(&r->result->mask, variable.name, variable.value);
        }
    }
}

/* What a subflow has lost by itself is told once, and not again for each caller. */
static void add_concern(struct reviewer *r, struct versions flow, const struct rt_line *old,
                        struct rt_pair why) {
    const struct rt_line *line = old->partner ? old->partner : old;
    const char *path = line->unit->input.path;
    const struct rt_unit *root = flow.after ? flow.after : flow.before;
    const char *key =
        rt_arena_printf(r->arena, "%s:%u:%u %s %s", old->unit->input.path, old->number,
                        old->command->span.column, why.name, why.value ? why.value : "");
    bool is_own = old->unit == flow.before;
    if (!is_own && rt_index_get(&r->told, key))
        return;
    if (!is_news(r, is_own ? key : rt_arena_printf(r->arena, "%s %s", root->input.path, key)))
        return;
    bool is_elsewhere = line->unit != flow.before && line->unit != flow.after;
    RT_PUSH(r->arena, r->result->weakened,
            (struct rt_concern){path, line->number, old->words, why.name, why.value,
                                is_elsewhere ? root->input.path : NULL});
}

static void compare_assertions(struct reviewer *r, struct versions flow, bool own) {
    if (!flow.before || is_newly_broken(r, flow))
        return;
    if (!flow.after && flow.before->is_called) /* its callers tell what they have lost */
        return;
    struct rt_outline before = rt_assertions_of(r->arena, flow.before);
    struct rt_outline after = rt_assertions_of(r->arena, flow.after);
    mask_secrets(r, before, after);
    if (before.is_cut || after.is_cut) {
        add_error(r, (flow.after ? flow.after : flow.before)->input.path, 0,
                  "with its subflows it has too many steps to compare");
        return;
    }
    rt_outline_align(before, after);
    for (size_t i = 0; i < before.count; i++) {
        const struct rt_line *old = before.items[i];
        if ((old->unit == flow.before) != own)
            continue;
        if (!old->partner) {
            add_concern(r, flow, old,
                        (struct rt_pair){flow.after ? "was dropped" : "was dropped with its flow"});
            continue;
        }
        struct rt_pairs reasons = rt_weakenings(r->arena, old, old->partner);
        for (size_t j = 0; j < reasons.count; j++)
            add_concern(r, flow, old, reasons.items[j]);
    }
}

static void compare_crashes(struct reviewer *r, struct versions flow) {
    const struct rt_value *allowed = rt_get(&flow.after->flow.header, "allowCrash");
    if (allowed && allowed->number && !rt_get_number(&flow.before->flow.header, "allowCrash"))
        RT_PUSH(r->arena, r->result->weakened,
                (struct rt_concern){flow.after->input.path, rt_key_span(allowed).line, "allowCrash",
                                    "now lets the app crash"});
}

/* Files. */

static struct rt_pairs header_facts(struct reviewer *r, const struct rt_unit *unit) {
    return unit ? rt_facts_of(r->arena, &unit->flow.header, &unit->flow) : (struct rt_pairs){0};
}

static void compare_flow(struct reviewer *r, struct versions flow) {
    const char *path = (flow.after ? flow.after : flow.before)->input.path;
    struct rt_changed_file change = {path, .what = !flow.before  ? "added"
                                                   : !flow.after ? "removed"
                                                                 : "changed"};
    if (flow.before && !rt_equal(flow.before->input.path, path))
        change = (struct rt_changed_file){path, flow.before->input.path, "renamed"};
    struct rt_units units;
    if (flow.before)
        rt_library_link(&r->sides[RT_BASE].library, flow.before, &units);
    if (flow.after)
        rt_library_link(&r->sides[RT_WORK_TREE].library, flow.after, &units);
    struct rt_outline before = rt_outline_of(r->arena, flow.before);
    struct rt_outline after = rt_outline_of(r->arena, flow.after);
    mask_secrets(r, before, after);
    bool is_broken = is_newly_broken(r, flow);
    if (is_broken) {
        is_sound(r, flow.after, &units);
    } else if (before.is_cut || after.is_cut) {
        is_broken = true;
        add_error(r, path, 0, "it has too many steps to compare");
    } else {
        rt_outline_align(before, after);
        rt_list_settings(r->arena, header_facts(r, flow.before), header_facts(r, flow.after),
                         &change.lines);
        rt_list_steps(r->arena, before, after, &change.lines);
    }
    if (flow.before && flow.after)
        compare_crashes(r, flow);
    if (change.lines.count || change.old_path || is_broken)
        RT_PUSH(r->arena, r->result->changes, change);
}

static struct rt_pairs config_facts(struct reviewer *r, enum rt_git_side side, const char *path) {
    struct rt_input input = {.arena = r->arena, .path = path};
    struct rt_record config = {0};
    if (rt_git_has(r->git, side, path))
        input.text = rt_git_text(r->git, side, path, RT_YAML_MAX_SIZE, NULL);
    if (input.text)
        rt_parse_workspace(&input, &config);
    return rt_facts_of(r->arena, &config, NULL);
}

static const char *script_text(struct reviewer *r, enum rt_git_side side, const char *path) {
    const struct rt_unit *script =
        rt_index_get(&r->sides[side].library.scripts, rt_path_join(r->arena, r->git->root, path));
    return script ? script->input.text : NULL;
}

static void compare_other(struct reviewer *r, const char *path) {
    struct rt_changed_file change = {path, .what = !rt_git_has(r->git, RT_BASE, path) ? "added"
                                                   : !rt_git_has(r->git, RT_WORK_TREE, path)
                                                       ? "removed"
                                                       : "changed"};
    if (rt_is_yaml_name(path) && rt_equal(rt_path_stem(r->arena, path), "config"))
        rt_list_settings(r->arena, config_facts(r, RT_BASE, path),
                         config_facts(r, RT_WORK_TREE, path), &change.lines);
    if (change.lines.count ||
        !rt_equal(script_text(r, RT_BASE, path), script_text(r, RT_WORK_TREE, path)))
        RT_PUSH(r->arena, r->result->changes, change);
}

/* Callers and tapes. */

/* Adds the flow to the callers of each change that it reaches, and says whether there is one. A
 * call to a file that is gone counts. */
static bool note_calls(struct reviewer *r, struct rt_unit *unit) {
    struct rt_units units;
    rt_library_link(&r->sides[RT_WORK_TREE].library, unit, &units);
    bool is_touched = false;
    for (size_t i = 0; i < units.count; i++) {
        const struct rt_flow *flow = &units.items[i]->flow;
        const char *folder = rt_path_folder(r->arena, units.items[i]->input.path);
        for (size_t j = 0; j < flow->references.count; j++) {
            struct rt_changed_file *change = rt_index_get(
                &r->changes, rt_path_join(r->arena, folder, flow->references.items[j].path));
            if (!change)
                continue;
            is_touched = true;
            struct rt_strings *callers = &change->callers;
            if (!callers->count || callers->items[callers->count - 1] != unit->input.path)
                RT_PUSH(r->arena, *callers, unit->input.path);
        }
    }
    return is_touched;
}

static void play(struct reviewer *r, struct rt_units units, const char *tape,
                 struct rt_tape_check *check) {
    struct rt_program *program = rt_lower_program(units, true);
    if (!program) {
        check->why = "it is too large to compile";
        return;
    }
    struct rt_verdict verdict = rt_replay(r->arena, program, (struct rt_tape_trial){tape, r->env});
    check->fit = verdict.fit;
    check->why = verdict.fit == RT_FIT_YES ? NULL : verdict.why;
    if (check->why && verdict.span.line)
        check->place =
            rt_arena_printf(r->arena, "%s:%u",
                            rt_path_join(r->arena, rt_path_folder(r->arena, check->path),
                                         program->sources.items[verdict.span.source].path),
                            verdict.span.line);
    if (verdict.fit == RT_FIT_NO && verdict.screen) {
        struct rt_buf text = {0};
        struct rt_view view = rt_view_of(r->arena, verdict.screen);
        rt_view_put(&text, &view, (struct rt_view_style){.brief = true, .limit = MOST_ROWS});
        check->screen = rt_buf_finish(&text, r->arena);
    }
    rt_screen_release(verdict.screen);
    rt_program_free(program);
}

static void check_flow(struct reviewer *r, struct rt_unit *unit) {
    const char *path = unit->input.path, *tape = rt_reference_tape(r->arena, path);
    struct rt_tape_check check = {path, RT_FIT_UNKNOWN, rt_git_changed(r->git, tape)};
    bool is_touched = note_calls(r, unit) || rt_index_get(&r->changes, path);
    if (!is_touched && !(check.tape_changed && is_in_scope(r, tape)))
        return;
    struct rt_units units;
    struct rt_error err;
    bool compiles = is_sound(r, unit, &units);
    const char *file = rt_git_locate(r->git, tape, &err);
    if (!rt_git_has(r->git, RT_WORK_TREE, tape))
        check.why = check.tape_changed ? "its tape was removed" : NULL;
    else if (!file || !compiles)
        check.why = file ? "it does not compile" : rt_arena_strdup(r->arena, err.message);
    else if (rt_is_file(rt_arena_printf(r->arena, "%s-journal", file)))
        check.why = "its tape has a journal beside it, and undoing that would change the tape";
    else
        play(r, units, file, &check);
    if (check.why || check.fit == RT_FIT_YES)
        RT_PUSH(r->arena, r->result->tapes, check);
}

void rt_review(const struct rt_git *git, struct rt_strings paths, struct rt_pairs env,
               struct rt_review *review) {
    *review = (struct rt_review){.commit = git->commit};
    struct reviewer r = {git->arena, git, paths, env, .result = review};
    rt_snapshot_load(&r.sides[RT_BASE], git, RT_BASE);
    rt_snapshot_load(&r.sides[RT_WORK_TREE], git, RT_WORK_TREE);
    find_flows(&r);
    for (size_t i = 0; i < r.flows.count; i++)
        if (r.flows.items[i].before || r.flows.items[i].after)
            compare_flow(&r, r.flows.items[i]);
    for (size_t i = 0; i < r.flows.count; i++)
        compare_assertions(&r, r.flows.items[i], true);
    for (size_t i = 0; i < r.flows.count; i++)
        compare_assertions(&r, r.flows.items[i], false);
    for (size_t i = 0; i < git->paths.count; i++)
        if (rt_git_changed(git, git->paths.items[i]) && is_in_scope(&r, git->paths.items[i]))
            compare_other(&r, git->paths.items[i]);

    for (size_t i = 0; i < review->changes.count; i++) {
        struct rt_changed_file *change = &review->changes.items[i];
        rt_index_put(r.arena, &r.changes, change->path, change);
        if (change->old_path)
            rt_index_put(r.arena, &r.changes, change->old_path, change);
    }
    for (size_t i = 0; i < git->paths.count; i++)
        if (flow_at(&r, RT_WORK_TREE, git->paths.items[i]))
            check_flow(&r, flow_at(&r, RT_WORK_TREE, git->paths.items[i]));
}

size_t rt_review_misfits(const struct rt_review *review) {
    size_t count = 0;
    for (size_t i = 0; i < review->tapes.count; i++)
        count += review->tapes.items[i].fit == RT_FIT_NO;
    return count;
}
