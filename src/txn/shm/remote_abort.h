/* Rolling back the transaction of another connection that is alive: ROLLBACK WORK FOR CONNECTION. */
#ifndef TXN_SHM_REMOTE_ABORT_H
#define TXN_SHM_REMOTE_ABORT_H

#include <stdbool.h>
#include <stdint.h>

struct backend;
struct diag;

/* Rolls back the transaction of the connection with this session. From then on that connection's reads,
 * sleeps and commits fail with ERR_ABORTED, until its txn_rollback. */
int remote_abort(struct backend *backend, int64_t session);

/* Whether another has done that to this connection. Needs no latch. */
bool remote_abort_is_pending(const struct backend *backend);

struct aborter {
    uint64_t session; /* 0 for nobody */
    uint64_t process;
};

/* Who had ended the transaction, if a txn_rollback has met an ended one since this was last asked. */
struct aborter remote_abort_take_aborter(struct backend *backend);

/* Gives ERR_ABORTED. */
int remote_abort_report(struct diag *diag, struct aborter aborter);

/* ERR_ABORTED if another has done it to this connection. */
int remote_abort_check(struct backend *backend);

/* The commit of a transaction that holds nothing. */
int remote_abort_forestall(struct backend *backend);

/* The last part of a rollback. */
void remote_abort_accept(struct backend *backend);

/* A transaction is open, though it may hold nothing yet. Only one that has said so can be aborted. */
void backend_note_begin(struct backend *backend);

#endif
