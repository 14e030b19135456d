/* Rolling back the transaction of another connection that is alive: ROLLBACK WORK FOR CONNECTION, and
 * HOLD_TIMEOUT. */
#ifndef TXN_SHM_REMOTE_ABORT_H
#define TXN_SHM_REMOTE_ABORT_H

#include <stdbool.h>
#include <stdint.h>

struct backend;
struct backend_state;
struct diag;

/* Rolls back the transaction of the connection with this session. From then on that connection's reads,
 * sleeps and commits fail with ERR_ABORTED, until its txn_rollback. */
int remote_abort(struct backend *backend, int64_t session);

/* Whether another has done that to this connection. Needs no latch. */
bool remote_abort_is_pending(const struct backend *backend);

struct aborter {
    uint64_t session; /* 0 for nobody */
    uint64_t process;
    int64_t timeout; /* if not 0, nobody did it but this HOLD_TIMEOUT, and the others are the victim's */
};

struct aborter remote_abort_aborter(const struct backend_state *state);

/* A sentence that says why. */
struct abort_text {
    char text[200];
};
struct abort_text remote_abort_text(struct aborter aborter);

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

/* ---- HOLD_TIMEOUT, which counts from the first row that a transaction takes and still holds ---- */

/* The present step has taken a row; and the rows of this step and later ones have been let go. */
void remote_abort_note_take(struct backend *backend);
void remote_abort_note_release(struct backend *backend, uint64_t step);

bool remote_abort_is_due(const struct backend_state *state);

/* Marks a slot's transaction as aborted if its time is up. For another's that needs the latch; one's own must
 * not be in the middle of work under it. */
void remote_abort_if_due(struct backend *backend, int slot);

#endif
