#include "report/merge.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "report/results.h"

enum {
    LARGEST_FILE = 256 << 20,
    DEEPEST = 6
};

struct merger {
    struct rt_arena *arena;
    struct rt_error *err;
    json_t *whole;
    RT_LIST(json_t *) flows; /* each with a reference */
    int status;
    /* Taken from the first file. */
    const char *first, *suite;
    long long shard_count;
    const char **shard_files; /* by index, from 1 */
};

static bool find_files(struct merger *m, const char *folder, int depth, struct rt_strings *files) {
    const char *own = rt_path_join(m->arena, folder, RT_RESULTS_FILE);
    if (rt_is_file(own))
        RT_PUSH(m->arena, *files, own);
    struct rt_strings names;
    if (!rt_list_folder(m->arena, folder, &names, m->err))
        return false;
    for (size_t i = 0; depth < DEEPEST && i < names.count; i++) {
        const char *path = rt_path_join(m->arena, folder, names.items[i]);
        if (rt_is_folder(path) && !find_files(m, path, depth + 1, files))
            return false;
    }
    return true;
}

static bool is_results(const json_t *results) {
    const json_t *flow;
    RT_EACH (flow, results, "flows")
        if (!*rt_member_text(flow, "status"))
            return false;
    return json_is_array(json_object_get(results, "flows")) &&
           json_is_integer(json_object_get(results, "exit")) &&
           rt_member_int(results, "exit") <= UINT8_MAX &&
           rt_member_int(results, "version") == RT_RESULTS_VERSION &&
           rt_member_int(json_object_get(results, "shard"), "count") <= RT_MOST_SHARDS;
}

static json_t *load(struct merger *m, const char *path) {
    const char *text = rt_file_read_text(m->arena, path, LARGEST_FILE, m->err);
    if (!text)
        return NULL;
    json_t *results = rt_json_parse(path, text, 0, m->err);
    if (results && is_results(results))
        return results;
    if (results)
        rt_fail(m->err, RT_BAD_FILE, "%s does not hold results that this retap reads", path);
    rt_hint(m->err, "give the " RT_RESULTS_FILE " of a run, or what `--format json` wrote");
    json_decref(results);
    return NULL;
}

static bool admit(struct merger *m, const char *path, const json_t *shard) {
    long long index = rt_member_int(shard, "index"), count = rt_member_int(shard, "count");
    const char *suite = rt_member_text(shard, "suite");
    if (!m->first) {
        m->first = path;
        m->shard_count = count;
        m->shard_files = RT_NEW_ARRAY(m->arena, const char *, count + 1);
    }
    /* A shard whose flows did not compile knows of no suite. */
    if (!m->suite && *suite)
        m->suite = rt_arena_strdup(m->arena, suite);
    if (count != m->shard_count || (*suite && !rt_equal(suite, m->suite)) || index > count ||
        (count && !index)) {
        rt_fail(m->err, RT_BAD_FILE, "%s and %s are not shards of one suite", m->first, path);
        return rt_hint(m->err, "give every shard the same flows, tags and N");
    }
    if (count && m->shard_files[index])
        return rt_fail(m->err, RT_BAD_FILE, "%s and %s are both shard %lld/%lld",
                       m->shard_files[index], path, index, count);
    m->shard_files[index] = path;
    return true;
}

static void relocate(struct merger *m, const char *path, json_t *run) {
    const char *name = rt_path_name(rt_member_text(run, "folder"));
    const char *beside = rt_path_join(m->arena, rt_path_folder(m->arena, path), name);
    if (*name && rt_is_file(rt_path_join(m->arena, beside, "run.tape")))
        json_object_set_new(run, "folder", rt_json_text(beside));
}

static bool add_file(struct merger *m, const char *path) {
    json_t *results = load(m, path), *flow, *attempt;
    bool ok = results && admit(m, path, json_object_get(results, "shard"));
    if (ok) {
        m->status = rt_worse_status(m->status, (int)rt_member_int(results, "exit"));
        static const char *const kept[] = {"name", "error"};
        for (size_t i = 0; i < RT_COUNT(kept); i++)
            if (json_object_get(results, kept[i]) && !json_object_get(m->whole, kept[i]))
                json_object_set(m->whole, kept[i], json_object_get(results, kept[i]));
        RT_EACH (flow, results, "flows") {
            relocate(m, path, flow);
            RT_EACH (attempt, flow, "attempts")
                relocate(m, path, attempt);
            RT_PUSH(m->arena, m->flows, json_incref(flow));
        }
    }
    json_decref(results);
    return ok;
}

static void note_missing_shards(struct merger *m) {
    struct rt_buf missing = {0};
    for (long long i = 1; i <= m->shard_count; i++)
        if (!m->shard_files[i])
            rt_buf_printf(&missing, "%s%lld/%lld", missing.size ? ", " : "", i, m->shard_count);
    if (!missing.size)
        return;
    struct rt_error error;
    rt_fail(&error, RT_BAD_FILE, "there are no results of shard %s", missing.data);
    rt_hint(&error, "the flows that it had are in no report");
    json_object_set_new(m->whole, "error", rt_json_error(&error));
    m->status = rt_worse_status(m->status, rt_code_exit(error.code));
    rt_buf_free(&missing);
}

static int by_index(const void *a, const void *b) {
    long long x = rt_member_int(*(json_t *const *)a, "index");
    long long y = rt_member_int(*(json_t *const *)b, "index");
    return (x > y) - (x < y);
}

static bool add_path(struct merger *m, const char *path) {
    if (!rt_is_folder(path))
        return add_file(m, path);
    struct rt_strings files = {0};
    if (!find_files(m, path, 0, &files))
        return false;
    if (!files.count)
        return rt_fail(m->err, RT_BAD_FILE, "there is no " RT_RESULTS_FILE " under %s", path);
    for (size_t i = 0; i < files.count; i++)
        if (!add_file(m, files.items[i]))
            return false;
    return true;
}

json_t *rt_merge(struct rt_strings paths, bool partial, struct rt_arena *arena,
                 struct rt_error *err) {
    struct merger m = {.arena = arena, .err = err};
    m.whole = json_pack("{si si s[]}", "version", RT_RESULTS_VERSION, "exit", 0, "flows");
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_path(&m, paths.items[i]);
    if (m.shard_count && m.flows.count)
        qsort(m.flows.items, m.flows.count, sizeof(json_t *), by_index);
    for (size_t i = 0; i < m.flows.count; i++)
        rt_member_append(m.whole, "flows", m.flows.items[i]);
    if (!ok) {
        json_decref(m.whole);
        return NULL;
    }
    if (!partial)
        note_missing_shards(&m);
    json_object_set_new(m.whole, "exit", json_integer(m.status));
    return m.whole;
}
