/* libraft's state machine, which is the database. A leader proposes its pieces, and confirms them as they are
 * committed; a follower applies them. */
#ifndef CLUSTER_MACHINE_H
#define CLUSTER_MACHINE_H

#include "cluster/applier.h"
#include "cluster/io.h"

/* Set the first three, and zero the rest. */
struct machine {
    struct raft *raft;
    struct io *io;
    struct applier *applier;

    int64_t copied_at; /* when a copy was last being sent; the owner sets it */

    struct raft_fsm calls;
    struct raft_apply proposal;
    raft_term proposed_term; /* the last in which it has proposed its first entry */
    raft_term led_term;      /* in which the database leads, or 0 */
    int64_t lease;
    int64_t progress_at;
    bool is_drained; /* the database had no piece to give when it was last asked */

    int64_t commit; /* as of the last entry applied */
    bool is_within_commit;
    size_t bytes_since_snapshot;
};

/* For raft_init. */
struct raft_fsm *machine_start(struct machine *machine);

/* The cluster's id is known to have been committed. */
void machine_establish(struct machine *machine, uint64_t cluster_id);

/* Whether the node is the leader, and has committed an entry of its own, and with that all earlier ones. */
bool machine_is_in_charge(const struct machine *machine);

/* Once it is: lets the database write. */
void machine_lead(struct machine *machine);

/* Proposes what is waiting, and renews the lease. False if the database has led and must stop; it says why.
 */
bool machine_run(struct machine *machine);

/* As mx_replica_apply, for an entry that libraft has not been given. */
int machine_apply_directly(mx_conn *conn, const struct raft_entry *entry);

#endif
