/* Who is in the cluster: forming it, letting nodes in and out, and showing them. Every change is libraft's,
 * one at a time; this only decides which to ask for. */
#ifndef CLUSTER_MEMBERS_H
#define CLUSTER_MEMBERS_H

#include "cluster/cluster.h"
#include "cluster/machine.h"

/* Set the first four, and zero the rest. */
struct members {
    const struct cluster_options *options;
    struct raft *raft; /* which has no id until the node has a log */
    struct machine *machine;
    struct transport *transport;

    int64_t started_at;
    bool has_explained_wait;
    bool was_alone; /* it has been the only voter */
    struct raft_change change;
};

/* Gives an empty node a log, if it can found a cluster, form one with the others, or join one. */
void members_begin(struct members *members, struct log_file *log, int64_t commit);

/* Keeps in touch with the others. The leader also takes the next step of a node that is joining. False if
 * this node has been removed. */
bool members_tick(struct members *members);

/* For the leader: whether it has the members that it needs to begin writing. */
bool members_are_enough(struct members *members);

/* For the leader: whether the caller takes itself for a member, and has been removed. */
bool members_have_removed(const struct members *members, const struct status *caller);

/* Brings this node's status up to date. */
void members_describe(const struct members *members, struct status *own);
void members_show(struct members *members, const struct status *own);

/* These are for the leader, and give NULL or why they cannot. `address` may be "" for any. */
const char *members_remove(struct members *members, const char *address);
const char *members_find_successor(struct members *members, const char *address, raft_id *id);

#endif
