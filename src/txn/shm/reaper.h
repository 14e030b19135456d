/* Cleaning up after other backends: those that have died, and those that had to let go of something
 * without the latch. */
#ifndef TXN_SHM_REAPER_H
#define TXN_SHM_REAPER_H

#include <stdbool.h>

struct backend;
struct table_state;
struct table_use;

/* Under the latch, with no tree cursor open: looks at every backend, at those that hold locks in a table, or
 * at one. */
int reap_all(struct backend *backend);
int reap_table_holders(struct backend *backend, const struct table_state *table);
int reap_backend(struct backend *backend, int slot, bool *was_cleared);

/* Rolls back the transaction of a slot that cannot do so itself. The images go first, under its locks. */
int reap_transaction(struct backend *backend, int slot);

/* Gives up any use but a lock whose owner is there to say which rows it held. */
void use_release(struct backend *backend, struct table_use *use);

/* The rest need no latch. This one is use_release for a use of the backend's own, which may be NULL. */
void use_drop(struct backend *backend, struct table_use *use);

/* Looks at every backend, unless someone has lately. */
int reap_if_due(struct backend *backend);

#endif
