#include "compiler/library.h"

#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "compiler/syntax.h"

static const char *absolute(struct rt_library *library, const char *path) {
    if (!library->working_folder) {
        char folder[PATH_MAX];
        library->working_folder =
            rt_arena_strdup(library->arena, getcwd(folder, sizeof folder) ? folder : ".");
    }
    return rt_path_join(library->arena, library->working_folder, path);
}

void rt_library_provide(struct rt_library *library, const char *path, const char *text) {
    rt_index_put(library->arena, &library->texts, absolute(library, path), (void *)text);
}

static struct rt_index *units_of(struct rt_library *library, enum rt_type type) {
    return type == RT_TYPE_FLOW ? &library->flows : &library->scripts;
}

static struct rt_unit *unit_at(struct rt_library *library, enum rt_type type, const char *path) {
    const char *key = absolute(library, path);
    struct rt_unit *unit = rt_index_get(units_of(library, type), key);
    if (unit)
        return unit;
    unit = RT_NEW(library->arena, struct rt_unit);
    unit->type = type;
    unit->input = (struct rt_input){.arena = library->arena,
                                    .path = rt_arena_strdup(library->arena, path),
                                    .text = rt_index_get(&library->texts, key)};
    rt_index_put(library->arena, units_of(library, type), key, unit);
    return unit;
}

struct rt_unit *rt_library_flow(struct rt_library *library, const char *path) {
    return unit_at(library, RT_TYPE_FLOW, path);
}

/* Follows `written` from `folder`, putting right each part that does not exist: by letter case
 * alone, or with `by_spelling` also to the nearest name. NULL if that leads to no file. */
static const char *correct_path(struct rt_arena *arena, const char *folder, const char *written,
                                bool by_spelling) {
    struct rt_strings parts = rt_split(arena, written, '/');
    const char *corrected = *written == '/' ? "/" : ".";
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i], *here = rt_path_join(arena, folder, corrected);
        if (*part && access(rt_path_join(arena, here, part), F_OK) != 0) {
            struct rt_strings names = {0};
            rt_list_folder(arena, here, &names, NULL);
            const char *nearest = rt_suggest(part, names.items, names.count);
            if (!nearest || (!by_spelling && strcasecmp(nearest, part) != 0))
                return NULL;
            part = nearest;
        }
        corrected = *part ? rt_path_join(arena, corrected, part) : corrected;
    }
    return rt_is_file(rt_path_join(arena, folder, corrected)) ? corrected : NULL;
}

static void report_missing(struct rt_input *input, const char *folder,
                           const struct rt_reference *reference, bool is_sealed) {
    struct rt_arena *arena = input->arena;
    const char *written = reference->path, *path = rt_path_join(arena, folder, written);
    const char *kind = reference->type == RT_TYPE_FLOW     ? "subflow"
                       : reference->type == RT_TYPE_SCRIPT ? "script"
                                                           : "media file";
    rt_report(input, RT_PROBLEM_MISSING_FILE, reference->span, "the %s `%s` does not exist", kind,
              strlen(written) < PATH_MAX ? written : rt_brief(arena, written));
    if (is_sealed || input->dropped_last || strlen(written) >= PATH_MAX)
        return;
    const char *by_case = correct_path(arena, folder, written, false);
    const char *by_spelling = by_case ? NULL : correct_path(arena, folder, written, true);
    if (strstr(written, "${"))
        rt_advise(input, "files are read before the flow runs, so `${}` does not work here");
    else if (rt_starts_with_smart_quote(written))
        rt_advise(input, "smart quotes are part of the name; use a straight \" or none");
    else if (strchr(written, '\\'))
        rt_advise(input, "separate folders with `/`");
    else if (rt_is_folder(path))
        rt_advise(input, "that is a folder; name a file in it");
    else if (by_case)
        rt_advise(input, "the letter case differs: the file is `%s`", by_case);
    else if (by_spelling)
        rt_advise(input, "did you mean `%s`?", by_spelling);
    else
        rt_advise(input, "paths start from this file's folder, so it was sought at %s", path);
}

static bool exists(struct rt_library *library, enum rt_type type, const char *path) {
    if (library->texts.count && rt_index_get(&library->texts, absolute(library, path)))
        return true;
    /* Bytecode does not carry media, which were found when it was first compiled. */
    return library->is_sealed ? type == RT_TYPE_MEDIA : rt_is_file(path);
}

void rt_library_resolve(struct rt_library *library, struct rt_unit *unit) {
    const char *folder = rt_path_folder(library->arena, unit->input.path);
    for (size_t i = 0; i < unit->flow.references.count; i++) {
        struct rt_reference *reference = &unit->flow.references.items[i];
        const char *path = rt_path_join(library->arena, folder, reference->path);
        if (!exists(library, reference->type, path)) {
            report_missing(&unit->input, folder, reference, library->is_sealed);
        } else if (reference->type != RT_TYPE_MEDIA) {
            reference->unit = unit_at(library, reference->type, path);
            reference->unit->is_called = true;
        }
    }
    unit->is_loaded = true;
}

static void load(struct rt_library *library, struct rt_unit *unit) {
    struct rt_input *input = &unit->input;
    if ((input->text || rt_input_read(input)) && unit->type == RT_TYPE_FLOW)
        rt_parse_flow(input, &unit->flow);
    rt_library_resolve(library, unit);
}

struct walk {
    struct rt_library *library;
    struct rt_units finished;
    struct rt_unit *open[RT_MAX_CALL_DEPTH + 1];
    size_t depth, files, weight;
};

static void report_cycle(struct walk *w, const struct rt_reference *call) {
    struct rt_input *input = &w->open[w->depth - 1]->input;
    struct rt_buf chain = {0};
    for (size_t i = 0; i < w->depth; i++)
        if (chain.size || w->open[i] == call->unit)
            rt_buf_printf(&chain, "%s -> ", rt_path_name(w->open[i]->input.path));
    rt_report(input, RT_PROBLEM_CYCLE, call->span, "this call closes a cycle: %s%s",
              rt_buf_text(&chain), rt_path_name(call->unit->input.path));
    rt_advise(input, "use `repeat` to loop");
    rt_buf_free(&chain);
}

static void visit(struct walk *w, struct rt_unit *unit, const char *name) {
    struct rt_arena *arena = w->library->arena;
    if (!unit->is_loaded)
        load(w->library, unit);
    unit->visit = w->library->visits;
    unit->name = name;
    unit->is_open = true;
    w->open[w->depth++] = unit;
    w->files++;
    w->weight += RT_MAX(unit->flow.weight, unit->input.text ? strlen(unit->input.text) : 0);
    for (size_t i = 0; i < unit->flow.references.count; i++) {
        struct rt_reference *call = &unit->flow.references.items[i];
        if (!call->unit || (call->unit->visit == unit->visit && !call->unit->is_open))
            continue;
        if (call->unit->is_open) {
            report_cycle(w, call);
            call->unit = NULL; /* so that the cycle is reported once, not from each of its files */
        } else if (w->depth > RT_MAX_CALL_DEPTH || w->files >= RT_MAX_PROGRAM_FILES) {
            rt_report(&unit->input, RT_PROBLEM_LIMIT, call->span,
                      "this call passes the limit of %d levels or %d files", RT_MAX_CALL_DEPTH,
                      RT_MAX_PROGRAM_FILES);
            break;
        } else if (w->weight > RT_MAX_PROGRAM_WEIGHT) {
            rt_report(&unit->input, RT_PROBLEM_LIMIT, call->span,
                      "the files before this call pass the limit of %d MiB",
                      RT_MAX_PROGRAM_WEIGHT >> 20);
            break;
        } else {
            visit(w, call->unit, rt_path_join(arena, rt_path_folder(arena, name), call->path));
        }
    }
    w->depth--;
    unit->is_open = false;
    RT_PUSH(arena, w->finished, unit);
}

bool rt_library_link(struct rt_library *library, struct rt_unit *root, struct rt_units *units) {
    struct walk walk = {.library = library};
    library->visits++;
    visit(&walk, root, rt_path_name(root->input.path));
    *units = (struct rt_units){0};
    bool ok = true;
    while (walk.finished.count) {
        struct rt_unit *unit = walk.finished.items[--walk.finished.count];
        ok &= !unit->input.errors;
        RT_PUSH(library->arena, *units, unit);
    }
    return ok;
}
