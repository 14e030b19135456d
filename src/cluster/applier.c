/* A queue of jobs, and the thread that does them. */
#include "cluster/applier.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "net/log.h"

struct job {
    struct job *next;
    enum job_kind kind;
    size_t size;
    char piece[];
};

/* A failure that only comes of being stopped is not worth a line. */
static bool check(struct applier *applier, int code)
{
    if (code == MX_OK && mx_condition_count(applier->conn) == 0)
        return true;
    pthread_mutex_lock(&applier->mutex);
    if (!applier->must_stop)
        (void)log_line("%s", mx_error_message(applier->conn));
    pthread_mutex_unlock(&applier->mutex);
    return code == MX_OK;
}

static bool save(struct applier *applier)
{
    int64_t commit = mx_replica_commit(applier->conn);
    if (!check(applier, mx_replica_save(applier->conn)))
        return false;
    applier->saved_commit = commit;
    return eventfd_write(applier->signal, 1) == 0;
}

static bool do_job(struct applier *applier, const struct job *job)
{
    switch (job->kind) {
    case JOB_APPLY:
        return check(applier, mx_replica_apply(applier->conn, job->piece, job->size));
    case JOB_SAVE:
        return save(applier);
    default:
        return check(applier, mx_replica_lead(applier->conn, applier->signal));
    }
}

/* Under the mutex, which it lets go meanwhile. */
static bool do_next(struct applier *applier)
{
    mx_node nodes[MX_MOST_NODES];
    int node_count = applier->node_count;
    struct job *job = node_count >= 0 ? NULL : applier->first;
    if (job == NULL)
        memcpy(nodes, applier->nodes, sizeof nodes);
    else if ((applier->first = job->next) == NULL)
        applier->last = &applier->first;
    applier->node_count = -1;
    pthread_mutex_unlock(&applier->mutex);
    bool is_done = job == NULL ? check(applier, mx_replica_show(applier->conn, nodes, node_count))
                               : do_job(applier, job);
    if (job != NULL) {
        applier->queued_bytes -= job->size;
        applier->queued_count -= job->kind == JOB_APPLY;
        free(job);
    }
    pthread_mutex_lock(&applier->mutex);
    return is_done;
}

static void *run(void *argument)
{
    struct applier *applier = argument;

    pthread_mutex_lock(&applier->mutex);
    while (!applier->must_stop && !applier->has_failed) {
        if (applier->first == NULL && applier->node_count < 0)
            pthread_cond_wait(&applier->has_work, &applier->mutex);
        else if (!do_next(applier))
            applier->has_failed = true;
    }
    pthread_mutex_unlock(&applier->mutex);
    return NULL;
}

bool applier_start(struct applier *applier)
{
    pthread_mutex_init(&applier->mutex, NULL);
    pthread_cond_init(&applier->has_work, NULL);
    applier->last = &applier->first;
    applier->node_count = -1;
    if (!save(applier))
        return false;
    applier->is_running = pthread_create(&applier->thread, NULL, run, applier) == 0;
    return applier->is_running || log_line("The system gives no thread for the cluster.");
}

void applier_stop(struct applier *applier)
{
    if (!applier->is_running)
        return;
    pthread_mutex_lock(&applier->mutex);
    applier->must_stop = true;
    pthread_cond_signal(&applier->has_work);
    mx_replica_depose(applier->conn);
    pthread_mutex_unlock(&applier->mutex);
    pthread_join(applier->thread, NULL);
    applier->is_running = false;
    for (struct job *job; (job = applier->first) != NULL; free(job))
        applier->first = job->next;
}

void applier_add(struct applier *applier, enum job_kind kind, const void *piece, size_t size)
{
    struct job *job = malloc(sizeof *job + size);
    if (job == NULL) {
        applier->has_failed = !log_line("There is no memory for an entry of the Raft log.");
        return;
    }
    *job = (struct job){ .kind = kind, .size = size };
    if (size > 0)
        memcpy(job->piece, piece, size);
    applier->queued_bytes += size;
    applier->queued_count += kind == JOB_APPLY;
    pthread_mutex_lock(&applier->mutex);
    *applier->last = job;
    applier->last = &job->next;
    pthread_mutex_unlock(&applier->mutex);
    pthread_cond_signal(&applier->has_work);
}

void applier_show(struct applier *applier, const mx_node *nodes, int count)
{
    pthread_mutex_lock(&applier->mutex);
    memcpy(applier->nodes, nodes, (size_t)count * sizeof *nodes);
    applier->node_count = count;
    pthread_mutex_unlock(&applier->mutex);
    pthread_cond_signal(&applier->has_work);
}
