/* The thread that uses the replica's connection, in the order in which it is asked to. A merge or a slow disk
 * then holds up no heartbeat. */
#ifndef CLUSTER_APPLIER_H
#define CLUSTER_APPLIER_H

#include <pthread.h>
#include <stdatomic.h>

#include "mxengine.h"

enum job_kind {
    JOB_APPLY,
    JOB_SAVE,
    JOB_LEAD
};

/* Set the first two, and zero the rest. */
struct applier {
    mx_conn *conn;
    int signal; /* an eventfd, for mx_replica_lead and for news of the atomics below */

    _Atomic int64_t saved_commit;
    _Atomic size_t queued_bytes;
    _Atomic uint64_t queued_count;
    atomic_bool has_failed; /* and has logged why */

    pthread_t thread;
    bool is_running;
    pthread_mutex_t mutex; /* over the rest */
    pthread_cond_t has_work;
    struct job *first;
    struct job **last;
    bool must_stop;
    int node_count; /* -1 once they have been shown */
    mx_node nodes[MX_MOST_NODES];
};

bool applier_start(struct applier *applier);

/* Deposes the replica. Jobs that have not begun are dropped. */
void applier_stop(struct applier *applier);

/* The piece is copied. */
void applier_add(struct applier *applier, enum job_kind kind, const void *piece, size_t size);

/* As mx_replica_show, ahead of any jobs. */
void applier_show(struct applier *applier, const mx_node *nodes, int count);

#endif
