/* A transaction's visits: the gate, and behind it a board that is sound. */
#include "storage/flush.h"
#include "txn/state.h"

/* A lock timeout of 0 must not fail a statement because someone else is in the middle of a commit. */
#define LEAST_PATIENCE (2 * SECOND)

static int enter(struct txn *txn, bool cancellable, int64_t patience)
{
    struct link *link = &txn->link;
    link->cancellable = cancellable;
    link->patience = patience;
    int status = link_enter(link);
    txn->gate_is_stuck = status != STATUS_OK;
    if (status != STATUS_OK || link->depth > 1)
        return status;
    if (link_area_state(link) != AREA_SOUND)
        status = peers_make_sound(txn);
    if (status == STATUS_OK && txn->peer != NULL && txn->peer->left_transaction)
        status = peers_clear_transaction(txn, link->slot);
    if (status != STATUS_OK)
        link_leave(link);
    return status;
}

int64_t txn_patience(const struct txn *txn)
{
    return txn->settings->lock_timeout > LEAST_PATIENCE ? txn->settings->lock_timeout : LEAST_PATIENCE;
}

static int enter_to_work(struct txn *txn, bool cancellable)
{
    TRY(enter(txn, cancellable, txn_patience(txn)));
    int status = ending_check(txn);
    if (status != STATUS_OK)
        txn_leave(txn);
    return status;
}

int txn_enter(struct txn *txn)
{
    return enter_to_work(txn, true);
}

int txn_enter_uncancelled(struct txn *txn)
{
    return enter_to_work(txn, false);
}

/* For letting go of things, which cannot fail: without a visit, the caller leaves them for others to clear.
 * It also lets in a transaction that another has ended, whose lock claims are no longer its own. */
bool txn_enter_to_release(struct txn *txn)
{
    bool had_failed = diag_failed(txn->diag);
    if (enter(txn, false, txn->gate_is_stuck ? 0 : LEAST_PATIENCE) == STATUS_OK)
        return true;
    if (!had_failed)
        diag_forget_error(txn->diag);
    return false;
}

void txn_leave(struct txn *txn)
{
    link_leave(&txn->link);
}

void txn_drop_claim(struct txn *txn, struct claim *claim)
{
    if (claim == NULL || link_is_inherited(&txn->link))
        return;
    if (txn_enter_to_release(txn)) {
        claim_release(txn, claim);
        txn_leave(txn);
    } else {
        claim->is_abandoned = true;
        txn->peer->left_claims = true;
    }
}

/* Outside a visit: before anything that a SYNC commit wrote is shown. */
int txn_await_durable(struct txn *txn, uint64_t commit)
{
    return commit <= flush_durable_mark(&txn->link) ? STATUS_OK : flush_wait(&txn->link, commit);
}

int txn_damaged(struct txn *txn)
{
    return diag_error(txn->diag, ERR_DAMAGED, "The database in %s is damaged: a stored entry cannot be read.",
                      link_directory(&txn->link));
}
