/* A backend is one connection as the transaction layer sees it: its handle on the store, its slot in the
 * shared state, and the number of the step that it is at. Every other part of a transaction is built on
 * one.
 *
 * Trees and the shared state may be touched only between backend_latch and backend_unlatch. The latch
 * nests. */
#ifndef TXN_SHM_BACKEND_H
#define TXN_SHM_BACKEND_H

#include "base/buffer.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/write_batch.h"
#include "txn/shm/remote_abort.h"
#include "txn/shm/status.h"

struct backend_state;
struct budget;
struct diag;
struct shared_state;
struct txn_settings;

/* What only the commit layer can do for a backend. All are called under the latch. */
struct recovery_calls {
    int (*repair)(void *context); /* makes shared state that is new, or half written, fit for use */
    int (*apply_images)(void *context, uint64_t session, const char *reason); /* of a backend that has died */
    int (*list_kept)(struct store *store, struct buffer *ranges);             /* as in struct store_options */
};

struct backend {
    struct diag *diag;
    struct budget *budget;
    const struct txn_settings *settings;
    void *recovery_context;
    const struct recovery_calls *recovery;

    struct store store;
    struct shared_state *shared;
    struct backend_state *state;
    bool latch_is_stuck; /* the last try for the latch failed, so clean-up does not wait for it */

    uint64_t step;
    uint64_t first_step;          /* of this transaction */
    uint64_t undo_count;          /* rollbacks and undone steps so far */
    uint64_t first_take_step;     /* while HOLD_TIMEOUT is counting */
    uint64_t first_unlisted_step; /* see lock/held_rows.h */

    int64_t wake_at;           /* the next sleep ends by then */
    int64_t next_handler_time; /* when work next stops for the wait handler */
    bool works_for_others;     /* its commit is kept for snapshots or subscribers, whose owners may be dead */
    uint64_t owed_commit;      /* must be durable before the call returns; or 0 */

    struct backend_status *backend_status;
    uint64_t shown_statements[STATUS_TEXTS]; /* the number of the statement in each text of its status */
    struct aborter aborter;

    struct write_batch batch; /* empty outside the latch */
    struct buffer key;        /* scratch, within one call */
    struct buffer value;
};

/* Set the members down to `recovery` first, and zero the rest. backend_close is safe after a failure. */
int backend_open(struct backend *backend, const char *directory);
/* Its transaction has been rolled back. */
int backend_close(struct backend *backend);

/* ---- The latch ---- */

/* These fail if another connection has rolled this one's transaction back. The first can be cancelled. */
int backend_latch(struct backend *backend);
int backend_latch_uncancelled(struct backend *backend);

/* For letting go of things, which cannot fail: without the latch, the caller leaves them for others to clear.
 * It also lets in a transaction that another has ended, whose lock uses are no longer its own. */
bool backend_latch_to_release(struct backend *backend);

void backend_unlatch(struct backend *backend);

/* How long to wait for a latch whose holder makes no progress. */
int64_t backend_patience(const struct backend *backend);

/* ---- Writing, under the latch ---- */

/* Writes the backend's batch if `status`, the outcome of filling it, is STATUS_OK. Clears it either way. */
int backend_write(struct backend *backend, int status);

/* ---- Outside the latch ---- */

/* Before anything that a SYNC commit wrote is shown. */
int backend_await_durable(struct backend *backend, uint64_t commit);
int backend_await_owed(struct backend *backend);

/* The options with which a connection with these settings opens its store. */
struct store_options backend_store_options(const struct txn_settings *settings);

/* ERR_DAMAGED, for a stored entry that cannot be decoded. */
int backend_damaged(struct backend *backend);

#endif
