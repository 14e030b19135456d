/* Deleting what nobody needs any more: saved versions, the tail of a change log, and dropped trees. */
#ifndef TXN_MVCC_CLEANUP_H
#define TXN_MVCC_CLEANUP_H

#include <stdbool.h>

struct backend;

/* With a table's id, names the owner of the loose trees that were dropped from it. No session has this bit.
 */
#define OWNED_BY_TABLE (UINT64_C(1) << 63)

/* Outside the latch: deletes some of it, or all. What cannot go now stays for the next to try. */
void cleanup_run(struct backend *backend, bool all);

/* Under the latch, when the shared state is new, so there are subscriptions but no pins and no subscribers.
 */
int cleanup_everything(struct backend *backend);

#endif
