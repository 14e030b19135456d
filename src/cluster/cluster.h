/* A node of a cluster, as the server sees it. See README. Whatever gives false or NULL has logged why.
 *
 * A node lives in runs. Each begins with the database being opened and ends with it being closed, which is
 * how a deposed leader forgets what it alone had, and how a copy takes the database's place. */
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include "mxengine.h"

struct cluster_options {
    const char *address; /* of this node; NULL if the server is in no cluster */
    const char *members[MX_MOST_NODES];
    int member_count;
    const char *key_file;
    size_t log_bytes;
    const char *serves; /* where clients connect, or NULL for the directory */

    const int *listeners; /* for other nodes */
    int listener_count;
};

struct cluster;

/* The options must outlive it. */
struct cluster *cluster_create(const struct cluster_options *options);
void cluster_free(struct cluster *cluster);

/* 32 bytes that every node has alike, and that tell nothing of the key. */
void cluster_make_secret(const struct cluster *cluster, unsigned char *secret);

/* Begins a run on a connection from mx_replica_open, which is then the cluster's until cluster_stop. When
 * the run is to end, the eventfd `signal` is written to. */
bool cluster_start(struct cluster *cluster, mx_conn *conn, int signal);

enum run_end {
    RUN_ENDED,  /* another can begin */
    RUN_FAILED, /* likewise, after a pause */
    RUN_REMOVED /* from the cluster */
};

/* Once the clients have gone. A leader first hands over, if it can. */
enum run_end cluster_stop(struct cluster *cluster);

enum cluster_request {
    REQUEST_DROP_NODE,
    REQUEST_TRANSFER /* to the address, or to any node if it is "" */
};

/* From a client's thread, during a run. NULL, or why it cannot be done; that is not logged. */
const char *cluster_ask(struct cluster *cluster, enum cluster_request request, const char *address);

/* Makes a node's directory one that founds a cluster, with every commit in its log. */
bool cluster_force_new(const char *directory);

#endif
