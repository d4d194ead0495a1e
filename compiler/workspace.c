#include "compiler/workspace.h"

#include <sys/stat.h>

#include "base/confine.h"
#include "base/file.h"
#include "base/text.h"
#include "compiler/glob.h"
#include "compiler/library.h"

/* As in Maestro, a link to a folder is not followed, so the walk cannot go round in circles. */
static bool walk(const char *folder, struct rt_arena *arena, struct rt_strings *files,
                 struct rt_error *err) {
    struct rt_strings names = {0};
    if (!rt_list_folder(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *path = rt_path_join(arena, folder, name);
        struct stat status;
        if (lstat(path, &status) != 0 || rt_equal(name, ".git") || rt_equal(name, "node_modules"))
            continue;
        if (S_ISDIR(status.st_mode) && !walk(path, arena, files, err))
            return false;
        if ((rt_ends_with(name, ".yaml") || rt_ends_with(name, ".yml")) &&
            (S_ISREG(status.st_mode) || rt_is_file(path)))
            RT_PUSH(arena, *files, path);
    }
    return true;
}

bool rt_find_yaml_files(const char *path, struct rt_arena *arena, struct rt_strings *files,
                        struct rt_error *err) {
    if (rt_is_folder(path))
        return walk(path, arena, files, err);
    RT_PUSH(arena, *files, path);
    return true;
}

bool rt_is_workspace_config(struct rt_arena *arena, const char *path, const char *text) {
    if (rt_equal(rt_path_stem(arena, path), "config"))
        return true;
    struct rt_input input = {.arena = arena, .path = path, .text = text};
    struct rt_documents documents;
    if (!text || strstr(text, "\n---") || !rt_yaml_read(&input, &documents) || !documents.first ||
        documents.first->kind != RT_YAML_MAP)
        return false;
    for (size_t i = 0; i < documents.first->children.count; i += 2)
        if (!rt_shape_field(&rt_workspace_shape, documents.first->children.items[i]->text))
            return false;
    return true;
}

struct planner {
    const struct rt_workspace_request *request;
    struct rt_arena *arena;
    struct rt_workspace *workspace;
    struct rt_library library;
    struct rt_input input; /* the config; without one, it carries errors about the paths */
    struct rt_record config;
};

static struct rt_span place_of(const struct rt_record *record, const char *key) {
    const struct rt_value *value = rt_get(record, key);
    return value ? rt_key_span(value) : (struct rt_span){0};
}

static void read_config(struct planner *p) {
    static const char *const names[] = {"config.yaml", "config.yml"};
    const char *path = p->request->config;
    for (size_t i = 0; !path && i < p->request->paths.count * RT_COUNT(names); i++) {
        path = rt_path_join(p->arena, p->request->paths.items[i / RT_COUNT(names)],
                            names[i % RT_COUNT(names)]);
        path = rt_is_file(path) ? path : NULL;
    }
    if (!path)
        return;
    p->input.path = path;
    if (rt_input_read(&p->input))
        rt_parse_workspace(&p->input, &p->config);
}

static bool is_chosen(struct rt_strings globs, const char *path) {
    bool chosen = !globs.count && !strchr(path, '/');
    for (size_t i = 0; i < globs.count; i++) {
        bool excludes = *globs.items[i] == '!';
        if (excludes && rt_glob_match(globs.items[i] + 1, path))
            return false;
        chosen = chosen || (!excludes && rt_glob_match(globs.items[i], path));
    }
    return chosen;
}

static bool is_config(struct planner *p, const char *path) {
    const char *text = rt_file_read_text(p->arena, path, RT_YAML_MAX_SIZE, NULL);
    if (text)
        rt_library_provide(&p->library, path, text);
    return rt_is_workspace_config(p->arena, path, text) ||
           (p->input.text && rt_equal(path, rt_path_join(p->arena, ".", p->input.path)));
}

static void add_folder(struct planner *p, const char *folder, struct rt_strings *chosen) {
    struct rt_strings files = {0};
    struct rt_error err;
    if (!walk(folder, p->arena, &files, &err))
        rt_report_unreadable(&p->input, &err);
    size_t prefix = strlen(rt_path_join(p->arena, folder, "x")) - 1;
    for (size_t i = 0; i < files.count; i++)
        if (is_chosen(rt_get_texts(&p->config, "flows"), files.items[i] + prefix) &&
            !is_config(p, files.items[i]))
            RT_PUSH(p->arena, *chosen, files.items[i]);
}

static struct rt_strings choose_files(struct planner *p) {
    struct rt_strings chosen = {0}, paths = p->request->paths;
    for (size_t i = 0; i < paths.count; i++)
        if (rt_is_folder(paths.items[i]))
            add_folder(p, paths.items[i], &chosen);
        else if (!is_config(p, paths.items[i]))
            RT_PUSH(p->arena, chosen, paths.items[i]);
    if (chosen.count || p->input.errors)
        return chosen;
    bool has_globs = rt_get(&p->config, "flows") != NULL;
    rt_report(&p->input, RT_PROBLEM_WORKSPACE, place_of(&p->config, "flows"),
              has_globs ? "`flows` matches no flow" : "there is no flow here");
    rt_advise(&p->input, has_globs
                             ? "`*` is the folder's own files and `**` all below it; `./*`, a "
                               "bare folder name and exclusions alone match nothing"
                             : "subfolders are searched only if config.yaml says so, as "
                               "with `flows: \"**\"`");
    return chosen;
}

static bool share_a_tag(struct rt_strings a, struct rt_strings b) {
    for (size_t i = 0; i < a.count; i++)
        if (rt_strings_have(b, a.items[i]))
            return true;
    return false;
}

static bool passes_tags(const struct planner *p, struct rt_strings tags) {
    struct rt_strings include = rt_get_texts(&p->config, "includeTags");
    if (share_a_tag(tags, p->request->exclude_tags) ||
        share_a_tag(tags, rt_get_texts(&p->config, "excludeTags")))
        return false;
    return (!include.count && !p->request->include_tags.count) || share_a_tag(tags, include) ||
           share_a_tag(tags, p->request->include_tags);
}

static bool compile_all(struct planner *p, struct rt_strings files,
                        struct rt_diagnostics *diagnostics) {
    struct rt_index seen = {0};
    bool ok = true;
    for (size_t i = 0; i < files.count; i++) {
        const char *key = rt_path_join(p->arena, ".", files.items[i]);
        if (rt_index_get(&seen, key))
            continue;
        rt_index_put(p->arena, &seen, key, p);
        struct rt_program *program = rt_library_load(&p->library, files.items[i], diagnostics);
        ok &= program != NULL;
        if (program && passes_tags(p, program->config.tags))
            RT_PUSH(p->arena, p->workspace->flows, program);
        else
            rt_program_free(program);
    }
    if (ok && files.count && !p->workspace->flows.count) {
        rt_report(&p->input, RT_PROBLEM_WORKSPACE, place_of(&p->config, "includeTags"),
                  "the tags leave none of the %zu flows to run", files.count);
        rt_advise(&p->input, "a flow runs if it has any included tag and no excluded one");
    }
    return ok;
}

/* The position of the flow with that name, from `first` on; the count if there is none. */
static size_t find_flow(const struct rt_workspace *workspace, size_t first, const char *name) {
    while (first < workspace->flows.count &&
           !rt_equal(workspace->flows.items[first]->config.name, name))
        first++;
    return first;
}

static bool has_flow(const struct rt_workspace *workspace, const char *name) {
    return find_flow(workspace, 0, name) < workspace->flows.count;
}

/* The sequence ends at the first name that no flow has. That is an error only if it leaves the
 * sequence empty although a later name has a flow. */
static void put_in_order(struct planner *p, const struct rt_record *order) {
    struct rt_workspace *workspace = p->workspace;
    struct rt_program **flows = workspace->flows.items;
    struct rt_strings names = rt_get_texts(order, "flowsOrder");
    workspace->continue_on_failure = rt_get_number(order, "continueOnFailure");
    size_t next = 0;
    for (; next < names.count && has_flow(workspace, names.items[next]); next++) {
        size_t at = find_flow(workspace, workspace->sequence, names.items[next]);
        if (at == workspace->flows.count)
            continue;
        struct rt_program *flow = flows[at];
        for (; at > workspace->sequence; at--)
            flows[at] = flows[at - 1];
        flows[workspace->sequence++] = flow;
    }
    for (; !workspace->sequence && next < names.count; next++)
        if (has_flow(workspace, names.items[next])) {
            rt_report(&p->input, RT_PROBLEM_WORKSPACE, place_of(order, "flowsOrder"),
                      "`%s` must run before `%s`, but no chosen flow has that name", names.items[0],
                      names.items[next]);
            rt_advise(&p->input, "a flow is known by its `name`, or else its file's stem");
            return;
        }
}

bool rt_workspace_plan(const struct rt_workspace_request *request, struct rt_arena *arena,
                       struct rt_workspace *workspace, struct rt_diagnostics *diagnostics) {
    *workspace = (struct rt_workspace){.continue_on_failure = true};
    const char *first = request->paths.count ? request->paths.items[0] : ".";
    struct planner p = {request, arena, workspace, {.arena = arena}, {arena, first}};
    bool is_sole_file = request->paths.count == 1 && !rt_is_folder(first);
    if (!is_sole_file || request->config)
        read_config(&p);
    workspace->output_folder = rt_get_text(&p.config, "testOutputDir");
    if (workspace->output_folder && !request->config &&
        !rt_leads_into(".", workspace->output_folder)) {
        rt_report(&p.input, RT_PROBLEM_WORKSPACE, place_of(&p.config, "testOutputDir"),
                  "`testOutputDir` leads out of the working folder");
        rt_advise(&p.input, "remove it, and give that folder with --test-output-dir");
    }
    bool ok;
    if (is_sole_file) {
        struct rt_program *program = rt_library_load(&p.library, first, diagnostics);
        ok = program != NULL;
        if (program)
            RT_PUSH(arena, workspace->flows, program);
    } else {
        const struct rt_record *order = rt_get_record(&p.config, "executionOrder");
        ok = compile_all(&p, choose_files(&p), diagnostics);
        if (ok && order)
            put_in_order(&p, order);
    }
    rt_input_add_errors(&p.input, diagnostics);
    return ok && !p.input.errors;
}

void rt_workspace_free(struct rt_workspace *workspace) {
    while (workspace->flows.count)
        rt_program_free(workspace->flows.items[--workspace->flows.count]);
}
