#include "review/snapshot.h"

#include "base/file.h"
#include "base/regex.h"
#include "base/text.h"

struct loader {
    struct rt_snapshot *snapshot;
    const struct rt_git *git;
    enum rt_git_side side;
    struct rt_index texts;
    struct rt_units queue;
};

bool rt_is_yaml_name(const char *path) {
    return rt_ends_with(path, ".yaml") || rt_ends_with(path, ".yml");
}

/* Hands the file to the library. NULL if this side has no such text file. */
static const char *provide(struct loader *l, const char *path) {
    const char *text = rt_index_get(&l->texts, path);
    if (!text && rt_git_has(l->git, l->side, path))
        text = rt_git_text(l->git, l->side, path, RT_YAML_MAX_SIZE, NULL);
    if (text) {
        rt_index_put(l->git->arena, &l->texts, path, (void *)text);
        rt_library_provide(&l->snapshot->library, path, text);
    }
    return text;
}

static void enqueue(struct loader *l, struct rt_unit *unit) {
    if (rt_index_get(&l->snapshot->flows, unit->input.path))
        return;
    rt_index_put(l->git->arena, &l->snapshot->flows, unit->input.path, unit);
    RT_PUSH(l->git->arena, l->queue, unit);
}

static void load(struct loader *l, struct rt_unit *unit) {
    struct rt_arena *arena = l->git->arena;
    rt_parse_flow(&unit->input, &unit->flow);
    const struct rt_reference *references = unit->flow.references.items;
    const char *folder = rt_path_folder(arena, unit->input.path);
    for (size_t i = 0; i < unit->flow.references.count; i++)
        if (references[i].type != RT_TYPE_MEDIA)
            provide(l, rt_path_join(arena, folder, references[i].path));
    rt_library_resolve(&l->snapshot->library, unit);
    for (size_t i = 0; i < unit->flow.references.count; i++)
        if (references[i].unit && references[i].type == RT_TYPE_FLOW)
            enqueue(l, references[i].unit);
}

/* Other tools' files have an `appId` or several documents too, but seldom one and then a list. */
bool rt_looks_like_flow(const char *text) {
    return rt_regex_test(text, "(?:^|[{,])\\s*[\"']?(?:appId|url)[\"']?\\s*:") &&
           rt_regex_test(text, "^---(?:\\s|#.*)*+(?:-\\s|\\[)");
}

void rt_snapshot_load(struct rt_snapshot *snapshot, const struct rt_git *git,
                      enum rt_git_side side) {
    *snapshot = (struct rt_snapshot){
        .library = {.arena = git->arena, .is_sealed = true, .working_folder = git->root}};
    struct loader l = {snapshot, git, side};
    for (size_t i = 0; i < git->paths.count; i++) {
        const char *path = git->paths.items[i];
        const char *text = rt_is_yaml_name(path) ? provide(&l, path) : NULL;
        if (text && rt_looks_like_flow(text))
            enqueue(&l, rt_library_flow(&snapshot->library, path));
    }
    for (size_t i = 0; i < l.queue.count; i++)
        load(&l, l.queue.items[i]);
}
