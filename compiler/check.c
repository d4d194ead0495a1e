#include "compiler/check.h"

#include "base/file.h"
#include "base/text.h"
#include "compiler/discretion.h"
#include "compiler/lint/lint.h"
#include "compiler/workspace.h"

/* A file and what is known of it so far. Configs and bytecode use only the unit's input. */
struct subject {
    struct rt_unit *unit;
    const char *kind;
    const char *path; /* as it was asked for; NULL if it is only called */
    const char *tree; /* the git work tree of a file that was asked for and reaches this one */
    struct rt_facts *facts;
    struct rt_units reach;
    struct rt_record config;
    const struct rt_unit *culprit; /* a file with errors that it calls, however indirectly */
};

struct checker {
    const struct rt_check_request *request;
    struct rt_arena *arena;
    struct rt_library library;
    RT_LIST(struct subject *) subjects;
    struct rt_index flows, scripts; /* subjects, by their unit's path */
};

static struct subject *subject_of(struct checker *c, struct rt_unit *unit) {
    bool is_script = unit->type == RT_TYPE_SCRIPT;
    struct rt_index *index = is_script ? &c->scripts : &c->flows;
    struct subject *subject = rt_index_get(index, unit->input.path);
    if (subject)
        return subject;
    subject = RT_NEW(c->arena, struct subject);
    *subject = (struct subject){unit, is_script ? "script" : "flow"};
    rt_index_put(c->arena, index, unit->input.path, subject);
    RT_PUSH(c->arena, c->subjects, subject);
    return subject;
}

static void add_file(struct checker *c, const char *path) {
    struct subject *subject = subject_of(c, rt_library_flow(&c->library, path));
    struct rt_input *input = &subject->unit->input;
    if (subject->path)
        return;
    subject->path = path;
    subject->tree = rt_work_tree_of(c->arena, path);
    if (!rt_ends_with(path, ".yaml") && rt_is_bytecode_file(path)) {
        subject->kind = "bytecode";
        rt_program_free(rt_library_load(&c->library, path, &input->diagnostics));
        input->errors = input->diagnostics.count;
    } else if (!rt_input_read(input)) {
        subject->unit->is_loaded = true;
    } else if (rt_is_workspace_config(c->arena, path, input->text)) {
        /* A flow may still call it, and the library must then find it untouched. */
        struct rt_unit *copy = RT_NEW(c->arena, struct rt_unit);
        copy->input = *input;
        subject->unit = copy;
        subject->kind = "config";
        rt_index_put(c->arena, &c->flows, input->path, NULL);
        rt_parse_workspace(&copy->input, &subject->config);
    }
}

static bool is_flow(const struct subject *subject) {
    return rt_equal(subject->kind, "flow");
}

static void link_flow(struct checker *c, struct subject *subject) {
    if (rt_library_link(&c->library, subject->unit, &subject->reach))
        rt_program_free(rt_lower_program(subject->reach, true));
    for (size_t i = 0; i < subject->reach.count; i++) {
        struct subject *reached = subject_of(c, subject->reach.items[i]);
        if (!reached->path && subject->tree)
            reached->tree = subject->tree;
        if (!reached->facts)
            reached->facts = rt_lint_unit(reached->unit);
    }
}

static void lint_root(struct checker *c, const struct subject *root, struct rt_index *given) {
    struct rt_facts **facts = RT_NEW_ARRAY(c->arena, struct rt_facts *, root->reach.count);
    for (size_t i = 0; i < root->reach.count; i++) {
        if (root->reach.items[i]->input.errors)
            return; /* what was left out for its errors may be what the rules look for */
        facts[i] = subject_of(c, root->reach.items[i])->facts;
    }
    rt_lint_program(root->reach, facts, given);
}

static bool lies_in(const char *folder, const char *path) {
    const char *rest = rt_after(path, folder);
    return rt_equal(folder, ".") || (rest && (*rest == '/' || rt_ends_with(folder, "/")));
}

static void lint_order(struct checker *c, const struct subject *config) {
    const struct rt_record *order = rt_get_record(&config->config, "executionOrder");
    const struct rt_value *wanted = order ? rt_get(order, "flowsOrder") : NULL;
    const char *folder = rt_path_folder(c->arena, config->path);
    struct rt_strings names = {0};
    struct rt_index known = {0};
    for (size_t i = 0; wanted && i < c->subjects.count; i++) {
        const struct subject *flow = c->subjects.items[i];
        if (!flow->path || !is_flow(flow) || !lies_in(folder, flow->path))
            continue;
        const char *name = rt_get_text(&flow->unit->flow.header, "name");
        RT_PUSH(c->arena, names, name ? name : rt_path_stem(c->arena, flow->path));
        rt_index_put(c->arena, &known, names.items[names.count - 1], c);
    }
    for (size_t i = 0; names.count && i < wanted->texts.count; i++) {
        const char *name = wanted->texts.items[i];
        if (rt_index_get(&known, name))
            continue;
        struct rt_input *input = &config->unit->input;
        rt_report(input, RT_PROBLEM_UNKNOWN_FLOW, wanted->node->children.items[i]->span,
                  "no flow is named `%s`, so the order ends here", rt_brief(c->arena, name));
        if (!rt_advise_nearest(input, name, names))
            rt_advise(input, "a flow is known by its `name`, or else its file's stem");
        return;
    }
}

/* Tells the callers of broken files. Callees come last in `reach`, so one pass back suffices. */
static void blame_calls(struct checker *c, struct rt_units reach) {
    for (size_t i = reach.count; i-- > 0;) {
        struct subject *caller = subject_of(c, reach.items[i]);
        const struct rt_flow *flow = &caller->unit->flow;
        if (caller->culprit)
            continue;
        for (size_t k = 0; k < flow->references.count; k++) {
            const struct rt_reference *call = &flow->references.items[k];
            const struct subject *callee = call->unit ? subject_of(c, call->unit) : NULL;
            if (!callee || !call->unit->input.errors)
                continue;
            caller->culprit = callee->culprit ? callee->culprit : callee->unit;
            rt_report(&caller->unit->input, RT_PROBLEM_BAD_SUBFLOW, call->span,
                      "this call leads to errors in %s", caller->culprit->input.path);
        }
    }
}

static void add_result(struct checker *c, const struct subject *subject,
                       struct rt_checked_files *files) {
    struct rt_input *input = &subject->unit->input;
    struct rt_checked_file file = {subject->path ? subject->path : input->path, subject->kind,
                                   !input->errors, subject->unit->flow.body.count};
    rt_lint_silence(input, c->request->ignored);
    rt_withhold(input, subject->tree, subject->path != NULL);
    rt_input_sort(input);
    enum rt_severity unwanted = c->request->migrate ? RT_SEVERITY_WARNING : RT_SEVERITY_NOTE;
    for (size_t i = 0; i < input->diagnostics.count; i++)
        if (input->diagnostics.items[i].severity != unwanted)
            RT_PUSH(c->arena, file.diagnostics, input->diagnostics.items[i]);
    if (subject->path || file.diagnostics.count)
        RT_PUSH(c->arena, *files, file);
}

static bool find_files(const struct rt_check_request *request, struct rt_arena *arena,
                       struct rt_strings *paths, struct rt_error *err) {
    for (size_t i = 0; i < request->paths.count; i++) {
        size_t before = paths->count;
        if (!rt_find_yaml_files(request->paths.items[i], arena, paths, err))
            return false;
        if (paths->count == before)
            return rt_fail(err, RT_BAD_FILE, "%s holds no .yaml or .yml file",
                           request->paths.items[i]);
    }
    return true;
}

static bool codes_are_known(struct rt_strings codes, struct rt_arena *arena, struct rt_error *err) {
    struct rt_strings known = rt_silenceable_codes(arena);
    for (size_t i = 0; i < codes.count; i++) {
        if (rt_strings_have(known, codes.items[i]))
            continue;
        const char *nearest = rt_suggest(codes.items[i], known.items, known.count);
        rt_fail(err, RT_USAGE, "there is no warning `%s` to ignore", codes.items[i]);
        return nearest ? rt_hint(err, "did you mean `%s`?", nearest)
                       : rt_hint(err, "docs/check.md lists the warnings");
    }
    return true;
}

bool rt_check(const struct rt_check_request *request, struct rt_arena *arena,
              struct rt_checked_files *files, struct rt_error *err) {
    struct checker c = {request, arena, {.arena = arena}};
    struct rt_strings paths = {0};
    struct rt_index given = {0};
    *files = (struct rt_checked_files){0};
    if (!codes_are_known(request->ignored, arena, err) || !find_files(request, arena, &paths, err))
        return false;
    for (size_t i = 0; i < request->variables.count; i++)
        rt_index_put(arena, &given, request->variables.items[i], &given);
    for (size_t i = 0; i < paths.count; i++)
        add_file(&c, paths.items[i]);
    size_t asked = c.subjects.count;
    for (size_t i = 0; i < asked; i++)
        if (is_flow(c.subjects.items[i]))
            link_flow(&c, c.subjects.items[i]);
    for (size_t i = 0; i < asked; i++) {
        const struct subject *subject = c.subjects.items[i];
        if (!is_flow(subject))
            lint_order(&c, subject);
        else if (!subject->unit->is_called)
            lint_root(&c, subject, &given);
    }
    for (size_t i = 0; i < asked; i++)
        blame_calls(&c, c.subjects.items[i]->reach);
    for (size_t i = 0; i < c.subjects.count; i++)
        add_result(&c, c.subjects.items[i], files);
    return true;
}
