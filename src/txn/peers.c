/* Clearing up after other connections: the dead, and those that had to let go without a visit. Each step can
 * be done again, because whoever does it may die too. */
#include <unistd.h>

#include "storage/crash_point.h"
#include "txn/ring.h"
#include "txn/subscription_state.h"

/* Asking the kernel costs a system call, so an answer is trusted for this long. */
#define PROBE_INTERVAL MILLISECOND

static bool is_only_pin(struct board *board, const struct claim *pin)
{
    const struct claim *other = claim_first(board, claim_table(board, pin), CLAIM_PIN);
    while (other != NULL && (other == pin || other->pin.commit != pin->pin.commit))
        other = claim_next(board, other);
    return other == NULL;
}

/* Gives up any claim but a lock whose owner is there to say which rows it held. */
void claim_release(struct txn *txn, struct claim *claim)
{
    struct board *board = txn->board;
    struct table_state *table = claim_table(board, claim);
    enum claim_kind kind = claim->kind;
    if (kind == CLAIM_PIN && claim->pin.has_versions && is_only_pin(board, claim)) {
        litter_note(board, table);
        claim->slot = NO_SLOT;
        return;
    }
    if (kind == CLAIM_SUBSCRIBER || kind == CLAIM_BACKLOG || (kind == CLAIM_PIN && claim->pin.keeps_trees))
        litter_note(board, table);
    if (kind == CLAIM_SUBSCRIBER && claim->subscriber.has_turn)
        subscription_wake_readers(txn, table, claim->subscriber.subscription);
    if (kind == CLAIM_LOCK)
        ring_overtake(table);
    bool had_baton = kind == CLAIM_CONSUMER && claim->consumer.has_baton;
    board_unclaim(board, claim);
    if (kind == CLAIM_LOCK || had_baton)
        ring_wake_consumers(&txn->link, table, UINT64_MAX);
    if (kind == CLAIM_CONSUMER && table->claims[CLAIM_CONSUMER] == 0)
        ring_detach(board, table);
}

enum claim_filter {
    ALL_CLAIMS,
    LOCK_CLAIMS,
    ABANDONED_CLAIMS
};

static void release_claims(struct txn *txn, int slot, enum claim_filter filter)
{
    for (int i = 1; i <= txn->board->claim_limit; i++) {
        struct claim *claim = &txn->board->claims[i];
        if (!claim->in_use || claim->slot != slot)
            continue;
        if (filter == ALL_CLAIMS || (filter == LOCK_CLAIMS ? claim->kind == CLAIM_LOCK : claim->is_abandoned))
            claim_release(txn, claim);
    }
}

/* Rolls back the transaction of a slot that cannot do so itself. The images go first, under its locks. */
int peers_clear_transaction(struct txn *txn, int slot)
{
    struct peer *peer = &txn->board->peers[slot];
    uint64_t session = link_slot_session(&txn->link, slot);
    if (peer->has_images)
        TRY(image_apply(txn, session, 0));
    crash_point("reap.applied");
    peer->has_images = false;
    peer->is_blocked = false;
    row_lock_release_all(peer);
    release_claims(txn, slot, LOCK_CLAIMS);
    wait_wake_blocked(txn, slot, RELEASE_HELD);
    crash_point("reap.released");
    if (peer->has_loose_trees)
        TRY(tree_sweep(&txn->link, session));
    peer->has_loose_trees = false;
    peer->left_transaction = false;
    return STATUS_OK;
}

static int clear_slot(struct txn *txn, int slot, bool *was_cleared)
{
    struct peer *peer = &txn->board->peers[slot];
    enum slot_state state = link_probe_slot(&txn->link, slot);
    if (state == SLOT_FREE)
        return STATUS_OK;
    if (state == SLOT_DEAD || peer->left_transaction) {
        TRY(peers_clear_transaction(txn, slot));
        *was_cleared = true;
    }
    if (atomic_exchange(&peer->left_claims, false) || state == SLOT_DEAD)
        release_claims(txn, slot, state == SLOT_DEAD ? ALL_CLAIMS : ABANDONED_CLAIMS);
    if (state == SLOT_DEAD)
        link_free_slot(&txn->link, slot);
    return STATUS_OK;
}

int peers_check(struct txn *txn, int slot, bool *was_cleared)
{
    struct peer *peer = &txn->board->peers[slot];
    int64_t now = clock_steady();
    if (now >= peer->last_seen && now - peer->last_seen < PROBE_INTERVAL)
        return STATUS_OK;
    peer->last_seen = now;
    return clear_slot(txn, slot, was_cleared);
}

/* Before reading a table: a dead writer's rows should be back, with their images applied. */
int peers_check_table(struct txn *txn, const struct table_state *table)
{
    const struct claim *claim = claim_first(txn->board, table, CLAIM_LOCK);
    while (claim != NULL) {
        bool was_cleared = false;
        if (claim->slot != txn->link.slot)
            TRY(peers_check(txn, claim->slot, &was_cleared));
        claim = was_cleared ? claim_first(txn->board, table, CLAIM_LOCK) : claim_next(txn->board, claim);
    }
    return STATUS_OK;
}

int peers_sweep(struct txn *txn)
{
    bool was_cleared = false;
    for (int slot = 0; slot < link_slot_limit(&txn->link); slot++)
        TRY(clear_slot(txn, slot, &was_cleared));
    return STATUS_OK;
}

/* Everyone who used the directory before is gone, so all that was theirs is cleared. */
static int start_board(struct txn *txn)
{
    txn->board->hash_seed = hash_mix((uint64_t)clock_utc(), (uint64_t)getpid() * 0x9E3779B97F4A7C15U | 1);
    TRY(board_reserve_first(&txn->link));
    board_repair(txn->board);
    TRY(subscription_load_all(txn));
    TRY(image_apply(txn, 0, 0));
    TRY(tree_sweep(&txn->link, 0));
    TRY(litter_clear_all(txn));
    link_area_is_sound(&txn->link);
    return STATUS_OK;
}

/* The dead writer may have committed without telling anyone, so everyone looks at everything again. */
static int repair_board(struct txn *txn)
{
    struct board *board = txn->board;
    board_repair(board);
    TRY(subscription_load_all(txn));
    for (int i = 1; i <= board->table_limit; i++)
        ring_overtake(&board->tables[i]);
    for (int slot = 0; slot < link_slot_limit(&txn->link); slot++)
        link_wake(&txn->link, slot);
    crash_point("repair.rebuilt");
    link_area_is_sound(&txn->link);
    return peers_sweep(txn);
}

int peers_make_sound(struct txn *txn)
{
    return link_area_state(&txn->link) == AREA_NEW ? start_board(txn) : repair_board(txn);
}
