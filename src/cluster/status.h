/* A status is what a node says of itself: first on every link, and then ten times a second. It decides
 * whether two nodes belong together, and it is what INFORMATION_SCHEMA.NODES shows. */
#ifndef CLUSTER_STATUS_H
#define CLUSTER_STATUS_H

#include <raft.h>

#include "cluster/link.h"

/* The high half of a cluster's id comes from the list of its first members, so that they agree on it without
 * a leader. The low half is 0 until the first leader's choice has been committed, and the cluster is
 * established. */
static inline bool cluster_id_is_established(uint64_t id)
{
    return (uint32_t)id != 0;
}

struct status {
    uint64_t cluster_id;
    raft_id id; /* 0 while the node is empty, and waits for others */
    raft_term term;
    raft_index applied;
    bool is_member;               /* of the configuration that it has */
    bool says_removed;            /* in a leader's answer: the node that asked is no longer a member */
    char leader[MX_ADDRESS_SIZE]; /* that it follows, or "" */
    mx_node node;                 /* with its address, role and commit, and what it serves */
};

void status_send(struct link *link, const struct status *own, const char *to);

/* NULL, or why the two cannot be in one cluster. `own` is this node's. */
const char *status_take(struct reader *body, const struct status *own, struct status *other);

#endif
