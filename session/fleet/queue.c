#include "session/fleet/queue.h"

#include <stdlib.h>

#include "base/cancel.h"
#include "base/text.h"

/* For a flow with no history. Only the order of size matters. */
static rt_ms rough_cost(const struct rt_step *step) {
    static const struct {
        const char *command;
        rt_ms cost;
    } slow[] = {
        {"launchApp", 1500},
        {"openLink", 1500},
        {"scrollUntilVisible", 2000},
        {"repeat", 2000},
        {"clearState", 1000},
        {"assertNotVisible", 600},
        {"extendedWaitUntil", 2000},
        {"swipe", 800},
        {"waitForAnimationToEnd", 600},
    };
    for (size_t i = 0; i < RT_COUNT(slow); i++)
        if (rt_equal(step->command, slow[i].command))
            return slow[i].cost;
    return step->is_interaction ? 250 : 70;
}

static rt_ms cost_of(const struct rt_queue *queue, const struct rt_program *program) {
    rt_ms known = rt_member_int(queue->durations, program->path), guess = 0;
    for (size_t i = 0; !known && i < program->steps.count; i++)
        guess += rough_cost(&program->steps.items[i]);
    return known + guess;
}

static void add_jobs(struct rt_queue *queue, int lane, size_t cell) {
    const struct rt_workspace *workspace = queue->workspace;
    for (size_t first = 0, count; first < workspace->flows.count; first += count) {
        count = first ? 1 : RT_MAX(workspace->sequence, 1);
        if (!rt_is_in_shard(queue->shard, workspace, first))
            continue;
        struct rt_fleet_job job = {RT_NEW_ARRAY(&queue->arena, struct rt_task, count), count};
        for (size_t i = 0; i < count; i++) {
            job.tasks[i] =
                (struct rt_task){first + i, cell, lane, NULL, json_array(), json_array()};
            job.cost += cost_of(queue, workspace->flows.items[first + i]);
        }
        RT_PUSH(&queue->arena, queue->jobs, job);
        queue->task_count += count;
    }
}

static int compare(long long a, long long b) {
    return (a > b) - (a < b);
}

static int by_place(const void *left, const void *right) {
    const struct rt_task *a = *(struct rt_task *const *)left, *b = *(struct rt_task *const *)right;
    return a->flow != b->flow   ? compare((long long)a->flow, (long long)b->flow)
           : a->lane != b->lane ? compare(a->lane, b->lane)
                                : compare((long long)a->cell, (long long)b->cell);
}

static int longest_first(const void *left, const void *right) {
    const struct rt_fleet_job *a = left, *b = right;
    return a->cost != b->cost ? compare(b->cost, a->cost) : by_place(&a->tasks, &b->tasks);
}

void rt_queue_fill(struct rt_queue *queue) {
    for (int lane = queue->lanes ? 0 : RT_ANY_LANE; lane < queue->lanes; lane++)
        for (size_t cell = 0; cell < queue->cells; cell++)
            add_jobs(queue, lane, cell);
    if (!queue->lanes && queue->jobs.count)
        qsort(queue->jobs.items, queue->jobs.count, sizeof *queue->jobs.items, longest_first);
}

static void free_job(struct rt_fleet_job *job) {
    for (size_t i = 0; i < job->count; i++) {
        json_decref(job->tasks[i].entry);
        json_decref(job->tasks[i].attempts);
        json_decref(job->tasks[i].moves);
    }
    job->count = 0;
    job->state = RT_JOB_DONE;
}

void rt_queue_free(struct rt_queue *queue) {
    for (size_t i = 0; i < queue->jobs.count; i++)
        free_job(&queue->jobs.items[i]);
    rt_arena_destroy(&queue->arena);
}

static struct rt_fleet_job *next_for(const struct rt_queue *queue, int lane) {
    for (size_t i = 0; i < queue->jobs.count; i++) {
        struct rt_fleet_job *job = &queue->jobs.items[i];
        if (job->state == RT_JOB_WAITING &&
            (!queue->lanes || lane == RT_ANY_LANE || job->tasks->lane == lane))
            return job;
    }
    return NULL;
}

bool rt_queue_has_work(const struct rt_queue *queue, int lane) {
    return next_for(queue, lane) != NULL;
}

struct rt_fleet_job *rt_queue_take(struct rt_queue *queue, int lane) {
    struct rt_fleet_job *job = next_for(queue, lane);
    if (job)
        job->state = RT_JOB_TAKEN;
    return job;
}

/* A failure is never forgotten, not even when a sequence begins again elsewhere. */
static void record(struct rt_task *task, json_t *entry) {
    const json_t *error = json_object_get(task->entry, "error");
    if (rt_equal(rt_member_text(error, "kind"), rt_failure_name(RT_FAILURE_DEVICE)))
        json_array_append_new(
            task->moves, json_pack("{ss ss ss}", "device", rt_member_text(task->entry, "device"),
                                   "message", rt_member_text(error, "message"), "folder",
                                   rt_member_text(task->entry, "folder")));
    else if (error)
        json_array_append(task->attempts, task->entry);
    json_decref(task->entry);
    task->entry = entry;
    task->settled = false;
}

void rt_queue_settle(struct rt_queue *queue, struct rt_fleet_job *job, json_t *entry) {
    struct rt_task *task = &job->tasks[job->at];
    bool failed = rt_has_status(entry, "failed");
    record(task, entry);
    if (failed && !rt_cancelled() && json_array_size(task->attempts) < (size_t)queue->retries)
        return;
    task->settled = true;
    if (++job->at == job->count || (failed && !queue->workspace->continue_on_failure))
        job->state = RT_JOB_DONE;
}

void rt_queue_put_back(struct rt_fleet_job *job, json_t *entry) {
    struct rt_task *task = &job->tasks[job->at];
    record(task, entry);
    task->settled = job->moves++ == RT_MOST_MOVES;
    job->state = task->settled ? RT_JOB_DONE : RT_JOB_WAITING;
    job->at = 0;
}

void rt_queue_drop_lane(struct rt_queue *queue, int lane) {
    for (size_t i = 0; i < queue->jobs.count; i++) {
        struct rt_fleet_job *job = &queue->jobs.items[i];
        if (job->tasks->lane == lane) {
            queue->task_count -= job->count;
            free_job(job);
        }
    }
}

struct rt_task **rt_queue_tasks(struct rt_queue *queue) {
    struct rt_task **tasks = RT_NEW_ARRAY(&queue->arena, struct rt_task *, queue->task_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < queue->jobs.count; i++)
        for (size_t j = 0; j < queue->jobs.items[i].count; j++)
            tasks[count++] = &queue->jobs.items[i].tasks[j];
    qsort(tasks, count, sizeof(struct rt_task *), by_place);
    return tasks;
}

json_t *rt_task_entry(struct rt_task *task) {
    if (json_array_size(task->moves))
        json_object_set(task->entry, "moves", task->moves);
    if (json_array_size(task->attempts)) {
        json_object_set(task->entry, "attempts", task->attempts);
        if (rt_has_status(task->entry, "passed"))
            json_object_set_new(task->entry, "status", json_string("flaky"));
    }
    return task->entry;
}
