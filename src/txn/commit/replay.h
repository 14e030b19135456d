/* Replaying a leader's commits in a follower, whose snapshots and channels then see them as the leader's did.
 */
#ifndef TXN_COMMIT_REPLAY_H
#define TXN_COMMIT_REPLAY_H

#include "base/bytes.h"

struct backend;
struct commit;

/* In the leader, under the latch: adds to a commit what a follower needs to know of it. */
int replay_add_summary(struct backend *backend, const struct commit *commit);

/* As mx_replica_apply. */
int replay_piece(struct backend *backend, struct slice piece);

#endif
