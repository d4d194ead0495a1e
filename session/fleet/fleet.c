#include "session/fleet/fleet.h"

#include <poll.h>

#include "base/cancel.h"
#include "base/text.h"
#include "session/fleet/queue.h"
#include "session/fleet/worker.h"

#define MOST_RESTARTS 3 /* of one lane's worker, with no attempt finished between them */

struct lane {
    const struct rt_member *device; /* the latest */
    struct rt_fleet_job *job;       /* or NULL */
    bool ready;                     /* its worker takes orders */
    bool used;                      /* it has run something */
    int restarts;
    struct rt_error trouble; /* why its device is out; RT_OK while it is not */
};

struct run {
    const struct rt_fleet *fleet;
    struct rt_arena *arena;
    const char *folder;
    struct rt_roster roster;
    size_t spare; /* the first of the roster that no lane has had */
    struct rt_queue queue;
    int width;
    struct lane *lanes;
    struct rt_worker *workers; /* one for each lane */
    rt_ms deadline;            /* for the workers to end, once they are told to; else 0 */
    struct rt_error *err;
};

static void announce(const struct run *run, int lane, struct rt_news news) {
    news.lane = lane;
    news.lanes = run->width;
    news.verdicts = run->queue.task_count;
    news.device = lane >= 0 ? run->lanes[lane].device->name : NULL;
    run->fleet->hear(run->fleet->context, &news);
}

static bool is_stopping(const struct run *run) {
    return run->deadline || rt_cancelled() || run->err->code != RT_OK;
}

static const struct rt_program *program_of(const struct run *run, const struct rt_task *task) {
    return run->queue.workspace->flows.items[task->flow];
}

/* Where a flow runs more than once, `text` gains which run this is. */
static const char *qualified(const struct run *run, const struct rt_task *task, const char *text) {
    if (!run->fleet->matrix && run->queue.lanes < 2)
        return text;
    const struct rt_member *device = run->lanes[task->lane].device;
    return rt_arena_printf(
        run->arena, "%s [%s]", text,
        run->fleet->matrix ? rt_variant(run->fleet, device, task->cell, run->arena) : device->name);
}

/* Adds what only the parent knows. `lane` is where the task ran, or -1. */
static json_t *labelled(const struct run *run, int lane, const struct rt_task *task,
                        json_t *entry) {
    if (lane < 0)
        return entry;
    const struct rt_member *device = run->lanes[lane].device;
    rt_json_set_text(entry, "device", device->name);
    rt_json_set_text(entry, "name", qualified(run, task, rt_member_text(entry, "name")));
    if (run->fleet->matrix) {
        rt_json_set_text(entry, "cell", run->fleet->matrix->cells.items[task->cell].name);
        json_object_set_new(entry, "api", json_integer(device->in_matrix->api));
    }
    return entry;
}

static json_t *skipped_entry(const struct run *run, const struct rt_task *task) {
    struct rt_results results = rt_results_new();
    struct rt_flow_result result = {.program = program_of(run, task), .index = task->flow};
    json_t *entry = json_deep_copy(rt_results_add(&results, &result));
    json_decref(rt_results_finish(&results, 0, NULL));
    return entry;
}

/* For an attempt of which the worker could not tell. */
static json_t *lost_entry(const struct run *run, const struct rt_task *task,
                          const struct rt_error *why) {
    json_t *entry = skipped_entry(run, task), *error = rt_json_error(why);
    rt_json_set_text(error, "kind", rt_failure_name(RT_FAILURE_DEVICE));
    rt_json_set_text(error, "text", rt_arena_printf(run->arena, "error: %s\n", why->message));
    json_object_update_new(entry, json_pack("{ss si sI so}", "status", "failed", "exit",
                                            rt_code_exit(why->code), "started_ms",
                                            (json_int_t)rt_wall_time(), "error", error));
    return entry;
}

static void warn(const struct run *run, int index, const struct rt_error *why, const char *then) {
    const char *text = rt_arena_printf(run->arena, "%s%s", why->message, then);
    announce(run, index, (struct rt_news){RT_NEWS_WARNING, .text = text});
}

/* Takes the reference to `entry`. */
static void put_back(struct run *run, int index, json_t *entry, const struct rt_error *why) {
    struct lane *lane = &run->lanes[index];
    struct rt_task *task = &lane->job->tasks[lane->job->at];
    const char *then = rt_arena_printf(run->arena, "; %s goes back to the queue",
                                       program_of(run, task)->config.name);
    rt_queue_put_back(lane->job, labelled(run, index, task, entry));
    lane->job = NULL;
    warn(run, index, why, task->settled || run->queue.lanes ? "" : then);
    if (task->settled)
        announce(run, index,
                 (struct rt_news){RT_NEWS_END, .entry = rt_task_entry(task), .steps = -1});
}

static void start_worker(struct run *run, int index) {
    struct lane *lane = &run->lanes[index];
    struct rt_shard shard = run->fleet->suite->shard;
    /* No two devices share a number, not even those of two machines. */
    int shard_id = index * RT_MAX(shard.count, 1) + RT_MAX(shard.index, 1);
    struct rt_worker_setup setup = {run->fleet, run->queue.workspace, lane->device, run->folder,
                                    shard_id};
    if (!rt_worker_start(&run->workers[index], &setup, run->workers, (size_t)run->width,
                         &lane->trouble))
        warn(run, index, &lane->trouble, "");
}

/* A lane with jobs of its own stands for one device, so none takes over once that has begun. */
static void take_spare(struct run *run, int index) {
    struct lane *lane = &run->lanes[index];
    while (!run->workers[index].pid && run->spare < run->roster.count &&
           !(run->queue.lanes && lane->used)) {
        *lane = (struct lane){.device = &run->roster.items[run->spare++]};
        start_worker(run, index);
    }
}

static void order_task(struct run *run, int index) {
    struct lane *lane = &run->lanes[index];
    const struct rt_task *task = &lane->job->tasks[lane->job->at];
    lane->used = true;
    rt_worker_send(&run->workers[index], task->flow, task->cell);
    announce(
        run, index,
        (struct rt_news){RT_NEWS_BEGIN, .text = qualified(run, task, program_of(run, task)->path)});
}

static void pass_on_log(struct run *run, int index) {
    struct rt_buf text = {0};
    rt_worker_read_log(&run->workers[index], &text);
    if (text.size)
        announce(run, index, (struct rt_news){RT_NEWS_LOG, .text = text.data});
    rt_buf_free(&text);
}

static void dismiss(struct run *run, int index) {
    run->lanes[index].ready = false;
    rt_worker_hang_up(&run->workers[index]);
}

static void hear_entry(struct run *run, int index, const json_t *message) {
    struct lane *lane = &run->lanes[index];
    json_t *entry = json_incref(json_object_get(message, "entry"));
    const json_t *error = json_object_get(entry, "error");
    const char *kind = rt_member_text(error, "kind");
    lane->restarts = 0;
    if (rt_equal(kind, rt_failure_name(RT_FAILURE_DEVICE))) {
        rt_fail(&lane->trouble, RT_DEVICE_LOST, "%s", rt_member_text(error, "message"));
        rt_hint(&lane->trouble, "%s", rt_member_text(error, "hint"));
        put_back(run, index, entry, &lane->trouble);
        dismiss(run, index);
        return;
    }
    /* Only the worker was told to stop, and not by the user, so its flow counts as not run. */
    if (rt_equal(kind, rt_failure_name(RT_FAILURE_CANCELLED)) && !rt_cancelled()) {
        json_decref(entry);
        return;
    }
    struct rt_task *task = &lane->job->tasks[lane->job->at];
    rt_queue_settle(&run->queue, lane->job, labelled(run, index, task, entry));
    announce(run, index,
             (struct rt_news){RT_NEWS_END, .entry = task->settled ? rt_task_entry(task) : entry,
                              .steps = (int)rt_member_int(message, "steps"),
                              .warned = (int)rt_member_int(message, "warned"),
                              .will_retry = !task->settled});
    if (lane->job->state == RT_JOB_DONE || is_stopping(run))
        lane->job = NULL;
    else
        order_task(run, index);
}

/* Once the device is open, what fails is this computer, such as its disk, and that ends the run. */
static void hear_trouble(struct run *run, int index, const json_t *trouble) {
    struct lane *lane = &run->lanes[index];
    if (is_stopping(run) && rt_member_int(trouble, "code") == RT_INTERRUPTED)
        return; /* it was told to stop while it opened its device */
    rt_fail(&lane->trouble, (enum rt_code)rt_member_int(trouble, "code"), "%s",
            rt_member_text(trouble, "message"));
    rt_hint(&lane->trouble, "%s", rt_member_text(trouble, "hint"));
    if (lane->ready) {
        *run->err = lane->trouble;
        lane->job = NULL;
    } else if (!is_stopping(run)) {
        warn(run, index, &lane->trouble, "");
    }
    dismiss(run, index);
}

static void bury(struct run *run, int index) {
    struct lane *lane = &run->lanes[index];
    struct rt_error death;
    pass_on_log(run, index);
    bool was_orderly = rt_worker_reap(&run->workers[index], &death);
    rt_fail(&death, RT_INTERNAL, "the worker of %s %s", lane->device->name, death.message);
    rt_hint(&death, "the system may be short of memory: use fewer devices at once");
    lane->ready = false;
    bool expected = lane->trouble.code != RT_OK || is_stopping(run);
    if (lane->job && !is_stopping(run))
        put_back(run, index, lost_entry(run, &lane->job->tasks[lane->job->at], &death), &death);
    else if (!expected || !was_orderly) /* it may not have put the phone's settings back */
        warn(run, index, &death, "");
    lane->job = NULL;
    if (!expected && lane->restarts++ < MOST_RESTARTS)
        start_worker(run, index);
    else if (!expected)
        lane->trouble = death;
}

static void hear_worker(struct run *run, int index) {
    struct rt_worker *worker = &run->workers[index];
    for (json_t *message; (message = rt_pipe_receive(worker->link, &worker->inbox));
         json_decref(message)) {
        pass_on_log(run, index); /* it was printed first */
        if (json_object_get(message, "ready"))
            run->lanes[index].ready = true;
        else if (json_object_get(message, "trouble"))
            hear_trouble(run, index, json_object_get(message, "trouble"));
        else if (json_object_get(message, "step"))
            announce(run, index,
                     (struct rt_news){RT_NEWS_STEP, .text = rt_member_text(message, "step")});
        else if (run->lanes[index].job)
            hear_entry(run, index, message);
    }
    if (worker->inbox.ended)
        bury(run, index);
    else
        pass_on_log(run, index);
}

/* Says whether any lane is at work, or may yet be. */
static bool hand_out(struct run *run) {
    bool busy = false;
    for (int i = 0; i < run->width; i++) {
        struct lane *lane = &run->lanes[i];
        if (lane->ready && !lane->job && (lane->job = rt_queue_take(&run->queue, i)))
            order_task(run, i);
        if (!lane->ready && rt_queue_has_work(&run->queue, i)) {
            take_spare(run, i);
            busy |= run->workers[i].pid != 0;
        }
        busy |= lane->job != NULL;
    }
    return busy;
}

static void stop_workers(struct run *run) {
    run->deadline = rt_now() + RT_WORKER_GRACE_MS;
    for (int i = 0; i < run->width; i++)
        if (run->workers[i].pid)
            rt_worker_hang_up(&run->workers[i]);
}

/* Waits for the workers once, and deals with what they say. False if none is left. */
static bool tend_workers(struct run *run, struct pollfd *inputs) {
    int alive = 0;
    for (int i = 0; i < run->width; i++) {
        const struct rt_worker *worker = &run->workers[i];
        inputs[2 * i] = (struct pollfd){worker->pid ? worker->link : -1, POLLIN};
        inputs[2 * i + 1] = (struct pollfd){worker->pid ? worker->log : -1, POLLIN};
        alive += worker->pid != 0;
    }
    if (!alive)
        return false;
    inputs[2 * run->width] = (struct pollfd){run->deadline ? -1 : rt_cancel_fd(), POLLIN};
    poll(inputs, 2 * (nfds_t)run->width + 1,
         run->deadline ? (int)RT_MAX(run->deadline - rt_now(), 0) : -1);
    for (int i = 0; i < run->width; i++) {
        if (inputs[2 * i].revents || inputs[2 * i + 1].revents)
            hear_worker(run, i);
        if (run->workers[i].pid && run->deadline && rt_now() >= run->deadline)
            bury(run, i);
    }
    return true;
}

/* Settles the jobs whose device cannot take their cell. To have run none is no pass. */
static void skip_unfit(struct run *run) {
    const struct rt_matrix *matrix = run->fleet->matrix;
    const char *reason = NULL;
    for (size_t i = 0; matrix && i < run->queue.jobs.count; i++) {
        struct rt_fleet_job *job = &run->queue.jobs.items[i];
        int lane = job->tasks->lane;
        reason = rt_matrix_skip(run->arena, matrix, &matrix->cells.items[job->tasks->cell],
                                run->lanes[lane].device->in_matrix->api);
        for (size_t j = 0; reason && j < job->count; j++) {
            struct rt_task *task = &job->tasks[j];
            task->entry = labelled(run, lane, task, skipped_entry(run, task));
            rt_json_set_text(task->entry, "reason", reason);
            job->state = RT_JOB_DONE;
        }
    }
    if (reason && !rt_queue_has_work(&run->queue, RT_ANY_LANE))
        rt_fail(run->err, RT_NO_DEVICE, "no device can run any of it: %s", reason);
}

static void drive(struct run *run) {
    struct pollfd *inputs = RT_NEW_ARRAY(run->arena, struct pollfd, 2 * (size_t)run->width + 1);
    announce(run, -1, (struct rt_news){RT_NEWS_PLAN});
    for (int i = 0; i < run->width; i++)
        run->lanes[i].device = &run->roster.items[run->spare++];
    skip_unfit(run);
    for (int i = 0; i < run->width; i++)
        if (rt_queue_has_work(&run->queue, i))
            start_worker(run, i);
    do {
        if (!run->deadline && (is_stopping(run) || !hand_out(run)))
            stop_workers(run);
    } while (tend_workers(run, inputs));
}

/* Flows that are left over for want of a device make its trouble the run's. But a device that
 * nobody asked for, and that could not be opened, owes no flows if another has run them. */
static void account_for_leftovers(struct run *run) {
    bool any_used = false;
    for (int i = 0; i < run->width; i++)
        any_used |= run->lanes[i].used;
    for (int i = 0; i < run->width && !rt_cancelled(); i++) {
        const struct lane *lane = &run->lanes[i];
        if (run->queue.lanes && !lane->used && lane->trouble.code != RT_OK && any_used &&
            !run->fleet->needs_all)
            rt_queue_drop_lane(&run->queue, i);
        int so_far = rt_code_exit(run->err->code);
        if (rt_queue_has_work(&run->queue, i) &&
            rt_worse_status(so_far, rt_code_exit(lane->trouble.code)) != so_far)
            *run->err = lane->trouble;
    }
}

static int gather(struct run *run, json_t *flows) {
    int status = rt_cancelled() ? rt_code_exit(RT_INTERRUPTED) : rt_code_exit(run->err->code);
    struct rt_task **tasks = rt_queue_tasks(&run->queue);
    for (size_t i = 0; i < run->queue.task_count; i++) {
        struct rt_task *task = tasks[i];
        if (!task->entry)
            task->entry = labelled(run, task->lane, task, skipped_entry(run, task));
        json_array_append(flows, rt_task_entry(task));
        status = rt_worse_status(status, (int)rt_member_int(task->entry, "exit"));
        if (!task->settled)
            announce(run, -1, (struct rt_news){RT_NEWS_END, .entry = task->entry, .steps = -1});
    }
    return status;
}

static bool muster(struct run *run, struct rt_error *err) {
    const struct rt_fleet *fleet = run->fleet;
    if (!rt_roster_find(&fleet->devices, &fleet->suite->phone, run->arena, &run->roster, err))
        return false;
    if ((size_t)fleet->count > run->roster.count) {
        rt_fail(err, RT_NO_DEVICE, "%d shards need as many devices, and there %s only %zu",
                fleet->count, run->roster.count == 1 ? "is" : "are", run->roster.count);
        return rt_hint(err, "attach more, or leave the number out to use those that there are");
    }
    for (size_t i = 0; i < run->roster.count; i++)
        for (size_t j = fleet->in_matrix.count; j-- > 0;)
            if (rt_equal(fleet->in_matrix.items[j].serial, run->roster.items[i].serial))
                run->roster.items[i].in_matrix = &fleet->in_matrix.items[j];
    run->width = fleet->count ? fleet->count : (int)run->roster.count;
    return true;
}

int rt_fleet_run(const struct rt_fleet *fleet, const struct rt_workspace *workspace, json_t *flows,
                 struct rt_arena *arena, const char **folder, struct rt_error *err) {
    const struct rt_suite *suite = fleet->suite;
    struct run run = {.fleet = fleet, .arena = arena, .err = err};
    *err = (struct rt_error){0};
    if (!rt_shard_has_work(suite->shard, workspace))
        return 0;
    if (!rt_suite_can_run(suite, workspace, err) || !muster(&run, err) ||
        !(*folder = run.folder = rt_suite_folder(suite, workspace, arena, err)))
        return rt_code_exit(err->code);
    *err = (struct rt_error){0};

    run.queue = (struct rt_queue){workspace,
                                  suite->shard,
                                  suite->retries,
                                  fleet->each ? run.width : 0,
                                  fleet->matrix ? fleet->matrix->cells.count : 1,
                                  fleet->durations};
    rt_queue_fill(&run.queue);
    run.width = (int)RT_MIN((size_t)run.width, run.queue.jobs.count);
    run.lanes = RT_NEW_ARRAY(arena, struct lane, (size_t)run.width);
    run.workers = RT_NEW_ARRAY(arena, struct rt_worker, (size_t)run.width);
    drive(&run);
    account_for_leftovers(&run);
    int status = gather(&run, flows);
    rt_queue_free(&run.queue);
    return status;
}
