#include <criterion/criterion.h>

#include "base/random.h"
#include "base/text.h"
#include "session/fleet/queue.h"

enum {
    FLOWS = 9,
    LANES = 3
};

static struct rt_program programs[FLOWS];
static struct rt_program *flows[FLOWS];

static struct rt_workspace workspace_of(size_t sequence) {
    static const char *const paths[FLOWS] = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
    for (size_t i = 0; i < FLOWS; i++) {
        programs[i].path = paths[i];
        flows[i] = &programs[i];
    }
    return (struct rt_workspace){{flows, FLOWS}, sequence, true};
}

static json_t *failure(const char *kind) {
    return json_pack("{ss s{ss}}", "status", "failed", "error", "kind", kind);
}

Test(queue, the_longest_job_goes_first_and_a_sequence_counts_as_one) {
    struct rt_workspace workspace = workspace_of(2);
    json_t *durations = json_pack("{si si si si}", "a", 30, "b", 30, "e", 50, "h", 70);
    struct rt_queue queue = {&workspace, .cells = 1, .durations = durations};
    rt_queue_fill(&queue);
    char order[FLOWS + 1] = "";
    struct rt_fleet_job *job;
    for (int i = 0; (job = rt_queue_take(&queue, 0)); i++)
        order[i] = *programs[job->tasks->flow].path;
    cr_assert_str_eq(order, "haecdfgi");
    rt_queue_free(&queue);
    json_decref(durations);
}

struct trial {
    struct rt_random random;
    struct rt_queue queue;
    size_t failures, losses;
};

static void end_attempt(struct trial *t, struct rt_fleet_job *job) {
    uint64_t fate = rt_random_below(&t->random, 6);
    t->losses += fate == 0;
    t->failures += fate == 1;
    if (fate == 0)
        rt_queue_put_back(job, failure("device"));
    else
        rt_queue_settle(&t->queue, job,
                        fate == 1 ? failure("soft") : json_pack("{ss}", "status", "passed"));
}

static void work_through(struct trial *t) {
    struct rt_fleet_job *jobs[LANES] = {0};
    while (jobs[0] || jobs[1] || jobs[2] || rt_queue_has_work(&t->queue, RT_ANY_LANE)) {
        int lane = (int)rt_random_below(&t->random, LANES);
        struct rt_fleet_job *job = jobs[lane] ? jobs[lane] : rt_queue_take(&t->queue, lane);
        if (!job)
            continue;
        cr_assert_eq(job->tasks->lane, t->queue.lanes ? lane : RT_ANY_LANE);
        end_attempt(t, job);
        jobs[lane] = job->state == RT_JOB_TAKEN ? job : NULL;
    }
}

Test(queue, whatever_befalls_no_flow_and_no_failure_goes_missing) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct rt_workspace workspace = workspace_of(seed % 4);
        struct trial t = {{seed}, {&workspace, {0}, (int)(seed % 3), seed % 5 ? 0 : LANES, 2}};
        rt_queue_fill(&t.queue);
        cr_assert_eq(t.queue.task_count, (size_t)FLOWS * 2 * RT_MAX(t.queue.lanes, 1));
        work_through(&t);
        struct rt_task **tasks = rt_queue_tasks(&t.queue);
        for (size_t i = 0; i < t.queue.task_count; i++) {
            cr_assert_eq(tasks[i]->flow, i * FLOWS / t.queue.task_count);
            cr_assert(tasks[i]->settled || tasks[i]->flow < workspace.sequence);
            if (!tasks[i]->entry)
                continue;
            const json_t *entry = rt_task_entry(tasks[i]);
            const char *kind = rt_member_text(json_object_get(entry, "error"), "kind");
            size_t attempts = json_array_size(json_object_get(entry, "attempts"));
            size_t moves = json_array_size(json_object_get(entry, "moves"));
            cr_assert_leq(moves, RT_MOST_MOVES);
            cr_assert_eq(rt_has_status(entry, "flaky"), attempts && !*kind);
            t.failures -= attempts + rt_equal(kind, "soft");
            t.losses -= moves + rt_equal(kind, "device");
        }
        cr_assert(t.failures == 0 && t.losses == 0, "seed %d", (int)seed);
        rt_queue_free(&t.queue);
    }
}
