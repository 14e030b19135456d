/* Ending the transaction of a connection that is alive.
 *
 * One word, peer->began, settles whether a transaction commits or is ended. A transaction that holds
 * something clears it in the visit that releases it, and one that holds nothing by an exchange, so the ender
 * never reports the end of a transaction that commits.
 *
 * Once it is TRANSACTION_ENDED, the claims that the victim's held tables point at may be anyone's. The victim
 * then gets a visit only from txn_enter_to_release, and whoever calls that must not follow those pointers. */
#include <inttypes.h>

#include "base/process.h"
#include "txn/activity.h"
#include "txn/subscription_state.h"

void activity_note_begin(struct txn *txn)
{
    if (atomic_load_explicit(&txn->peer->began, memory_order_relaxed) == 0)
        atomic_store_explicit(&txn->peer->began, clock_coarse(), memory_order_relaxed);
}

bool ending_is_pending(const struct txn *txn)
{
    return txn->peer != NULL && txn->peer->began == TRANSACTION_ENDED;
}

static struct ender ender_of(const struct peer *peer)
{
    return (struct ender){ peer->ender_session, peer->ender_process };
}

int ending_report(struct diag *diag, struct ender ender)
{
    return diag_error(diag, ERR_ABORTED,
                      "The transaction was ended by connection %" PRIu64
                      " (process %s), and its work has been undone.",
                      ender.session, process_name(ender.process).text);
}

int ending_check(struct txn *txn)
{
    return ending_is_pending(txn) ? ending_report(txn->diag, ender_of(txn->peer)) : STATUS_OK;
}

/* The commit of a transaction that holds nothing. */
int ending_forestall(struct txn *txn)
{
    int64_t began = txn->peer->began;
    if (began > 0)
        atomic_compare_exchange_strong(&txn->peer->began, &began, 0);
    return ending_check(txn);
}

/* The last part of a rollback. */
void ending_accept(struct txn *txn)
{
    if (txn->peer->began != 0 && atomic_exchange(&txn->peer->began, 0) == TRANSACTION_ENDED)
        txn->ender = ender_of(txn->peer);
}

struct ender ending_take_ender(struct txn *txn)
{
    struct ender ender = txn->ender;
    txn->ender.session = 0;
    return ender;
}

static int find_slot(struct link *link, uint64_t session)
{
    for (int slot = 0; slot < link_slot_limit(link); slot++) {
        if (link_slot_session(link, slot) == session && link_probe_slot(link, slot) == SLOT_ALIVE)
            return slot;
    }
    return NO_SLOT;
}

/* A stuck reader of a subscription would keep the next one waiting for as long as its cursor is open. */
static void take_turns_away(struct txn *txn, int slot)
{
    for (int i = 1; i <= txn->board->claim_limit; i++) {
        struct claim *claim = &txn->board->claims[i];
        if (claim->in_use && claim->slot == slot && claim->kind == CLAIM_SUBSCRIBER &&
            claim->subscriber.has_turn) {
            claim->subscriber.has_turn = false;
            subscription_wake_readers(txn, claim_table(txn->board, claim), claim->subscriber.subscription);
        }
    }
}

/* An earlier ender may have died half way, so a transaction that is ended already is cleared again. */
static int end_slot(struct txn *txn, int slot, int64_t session)
{
    struct peer *peer = &txn->board->peers[slot];
    int64_t began = peer->began;
    if (began > 0) {
        peer->ender_session = txn->link.session;
        peer->ender_process = link_slot_process(&txn->link, txn->link.slot);
    }
    while (began > 0 && !atomic_compare_exchange_weak(&peer->began, &began, TRANSACTION_ENDED))
        continue;
    if (began != 0) {
        peer->left_transaction = true;
        link_wake(&txn->link, slot);
        take_turns_away(txn, slot);
        TRY(peers_clear_transaction(txn, slot));
    }
    if (began > 0)
        return STATUS_OK;
    return diag_error(txn->diag, ERR_NOTHING_TO_END, "Connection %" PRId64 " has no transaction to end%s.",
                      session, began == 0 ? "" : ": it has been ended already");
}

static int end_session(struct txn *txn, int64_t session)
{
    int slot = find_slot(&txn->link, (uint64_t)session);
    if (slot == txn->link.slot)
        return diag_error(txn->diag, ERR_NO_CONNECTION,
                          "Connection %" PRId64 " is this one. End its transaction with ROLLBACK WORK alone.",
                          session);
    if (slot == NO_SLOT)
        return diag_error(txn->diag, ERR_NO_CONNECTION,
                          "There is no connection %" PRId64
                          ". INFORMATION_SCHEMA.CONNECTIONS has the CONNECTION_ID of each.",
                          session);
    return end_slot(txn, slot, session);
}

int ending_impose(struct txn *txn, int64_t session)
{
    TRY(txn_enter(txn));
    int status = end_session(txn, session);
    txn_leave(txn);
    return status;
}
