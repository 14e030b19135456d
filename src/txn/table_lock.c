/* Table locks. A transaction has one claim on each table that it has locked or waits for. */
#include <stdlib.h>

#include "txn/ring.h"
#include "txn/state.h"

/* A waiting request holds back newcomers, or busy writers would starve DDL. It does so only for the first
 * part of each period, or one long transaction with DDL waiting behind it would stop every publisher. */
#define QUEUE_PERIOD (2 * SECOND)
#define QUEUE_WINDOW (250 * MILLISECOND)

#define BIT(mode) (1U << (mode))

static const unsigned conflicts[TABLE_MODE_COUNT] = {
    [TABLE_HOLD] = BIT(TABLE_EXCLUSIVE),
    [TABLE_WRITE] = BIT(TABLE_SHARE) | BIT(TABLE_EXCLUSIVE),
    [TABLE_SHARE] = BIT(TABLE_WRITE) | BIT(TABLE_EXCLUSIVE),
    [TABLE_EXCLUSIVE] = BIT(TABLE_HOLD) | BIT(TABLE_WRITE) | BIT(TABLE_SHARE) | BIT(TABLE_EXCLUSIVE),
};

struct held_table *held_table_find(const struct txn *txn, uint64_t id)
{
    for (int i = txn->table_count - 1; i >= 0; i--) {
        if (txn->tables[i].id == id)
            return &txn->tables[i];
    }
    return NULL;
}

static int add_held_table(struct txn *txn, uint64_t id, struct held_table **held)
{
    if (txn->table_count == txn->table_capacity) {
        int capacity = txn->table_capacity * 2 + 4;
        struct held_table *tables = realloc(txn->tables, (size_t)capacity * sizeof *tables);
        TRY_ALLOC(tables);
        memset(tables + txn->table_count, 0, (size_t)(capacity - txn->table_count) * sizeof *tables);
        txn->tables = tables;
        txn->table_capacity = capacity;
    }
    struct table_state *table;
    struct claim *claim;
    TRY(board_table(&txn->link, id, &table));
    TRY(board_claim(&txn->link, table, CLAIM_LOCK, &claim));
    *held = &txn->tables[txn->table_count++];
    **held = (struct held_table){
        .id = id, .claim = claim, .locked_keys = (*held)->locked_keys, .marks = (*held)->marks
    };
    (*held)->marks.length = 0;
    claim->lock.since = clock_coarse();
    activity_note_begin(txn);
    (*held)->locked_keys.length = 0;
    return STATUS_OK;
}

static bool is_ahead_in_queue(struct txn *txn, const struct claim *other, const struct claim *own)
{
    if (own->lock.held != 0 || txn->settings->lock_timeout == 0 ||
        (own->lock.wanted != 0 && own->lock.wanted_since <= other->lock.wanted_since))
        return false;
    int64_t now = clock_steady();
    int64_t phase = (now - other->lock.wanted_since) % QUEUE_PERIOD;
    if (phase >= QUEUE_WINDOW)
        return false;
    txn->wake_at = clock_earlier(txn->wake_at, now + QUEUE_WINDOW - phase);
    return true;
}

static bool find_blockers(struct txn *txn, const struct claim *own, enum table_mode mode)
{
    struct board *board = txn->board;
    int holders = 0;
    int ahead = NO_SLOT;
    for (const struct claim *other = claim_first(board, claim_table(board, own), CLAIM_LOCK); other != NULL;
         other = claim_next(board, other)) {
        if (other != own && (other->lock.held & conflicts[mode]) != 0)
            wait_add_blocker(txn, other->slot, holders++ == 0);
        else if (other != own && (other->lock.wanted & conflicts[mode]) != 0 &&
                 is_ahead_in_queue(txn, other, own))
            ahead = other->slot;
    }
    if (holders == 0 && ahead != NO_SLOT) {
        wait_add_blocker(txn, ahead, true);
        txn->is_only_queued = true;
    }
    return holders > 0 || ahead != NO_SLOT;
}

int table_lock_try(struct txn *txn, uint64_t id, enum table_mode mode, struct held_table **held)
{
    *held = held_table_find(txn, id);
    if (*held == NULL)
        TRY(add_held_table(txn, id, held));
    if ((*held)->mode_step[mode] != 0)
        return STATUS_OK;
    struct claim *claim = (*held)->claim;
    if (find_blockers(txn, claim, mode)) {
        if (claim->lock.wanted == 0)
            claim->lock.wanted_since = clock_steady();
        claim->lock.wanted = (uint8_t)BIT(mode);
        return STATUS_WAIT;
    }
    claim->lock.held |= BIT(mode);
    claim->lock.wanted = 0;
    (*held)->mode_step[mode] = txn->step;
    return STATUS_OK;
}

/* Whether anyone else who is alive holds a lock in the way. Takes none. */
int table_lock_test(struct txn *txn, uint64_t id, enum table_mode mode)
{
    struct table_state *table;
    TRY(board_table(&txn->link, id, &table));
    TRY(peers_check_table(txn, table));
    int holders = 0;
    for (const struct claim *other = claim_first(txn->board, table, CLAIM_LOCK); other != NULL;
         other = claim_next(txn->board, other)) {
        if (other->slot != txn->link.slot && (other->lock.held & conflicts[mode]) != 0)
            wait_add_blocker(txn, other->slot, holders++ == 0);
    }
    return holders > 0 ? STATUS_WAIT : STATUS_OK;
}

void table_lock_stop_wanting(struct txn *txn)
{
    if (ending_is_pending(txn))
        return;
    for (int i = 0; i < txn->table_count; i++) {
        if (txn->tables[i].claim->lock.wanted != 0) {
            txn->tables[i].claim->lock.wanted = 0;
            wait_wake_blocked(txn, txn->link.slot, RELEASE_HELD);
        }
    }
}

struct table_request {
    uint64_t id;
    enum table_mode mode;
};

static int attempt_table(struct txn *txn, void *context)
{
    const struct table_request *request = context;
    struct held_table *held;
    return table_lock_try(txn, request->id, request->mode, &held);
}

int lock_table(struct txn *txn, const struct layout *layout, enum table_mode mode)
{
    const struct held_table *held = held_table_find(txn, layout->id);
    if (held != NULL && held->mode_step[mode] != 0)
        return STATUS_OK;
    return wait_for_lock(txn, layout, attempt_table, &(struct table_request){ layout->id, mode });
}

int lock_table_until_end(struct txn *txn, const struct layout *layout, enum table_mode mode)
{
    TRY(lock_table(txn, layout, mode));
    held_table_find(txn, layout->id)->mode_step[mode] = txn->first_step;
    return STATUS_OK;
}

/* The transaction has TABLE_HOLD or TABLE_WRITE already, so nobody is in the way. */
void table_lock_hold_until_end(struct txn *txn, struct held_table *held)
{
    held->claim->lock.held |= BIT(TABLE_HOLD);
    held->mode_step[TABLE_HOLD] = txn->first_step;
}

/* Tells the table's consumers of rows that are free again and unchanged.
 * Naming more than that is harmless. */
static void announce_release(struct txn *txn, const struct held_table *held)
{
    struct table_state *table = claim_table(txn->board, held->claim);
    if (held->locked_too_many) {
        ring_overtake(table);
    } else {
        struct slice key;
        for (struct slice keys = buffer_slice(&held->locked_keys); take_counted(&keys, &key);)
            ring_push(txn->board, table, key);
    }
    ring_wake_consumers(&txn->link, table, held->row_locks);
}

static void forget_from(uint64_t *held_since, uint64_t step)
{
    if (*held_since >= step)
        *held_since = 0;
}

static void release_modes(struct held_table *held, uint64_t step)
{
    for (int mode = 0; mode < TABLE_MODE_COUNT; mode++) {
        forget_from(&held->mode_step[mode], step);
        if (held->mode_step[mode] == 0)
            held->claim->lock.held &= ~BIT(mode);
    }
    forget_from(&held->all_rows_step, step);
    forget_from(&held->all_keys_step, step);
    forget_from(&held->redefined_step, step);
    forget_from(&held->seized_step, step);
    held->claim->lock.locks_rows = held->all_rows_step != 0;
    held->claim->lock.locks_keys = held->all_keys_step != 0;
    held->claim->lock.wanted = 0;
}

static void settle(struct txn *txn, struct held_table *held, uint64_t step, bool committed)
{
    if (held->row_locks > (committed ? held->changed_rows : 0) || held->all_rows_step != 0 ||
        held->cursor_locks > 0)
        announce_release(txn, held);
    if (committed && held->seized_step != 0)
        schema_end_streams(txn, claim_table(txn->board, held->claim));
    if (committed)
        tally_commit(txn, held);
    else
        tally_undo(txn, held, step);
}

/* Gives up what this step and later ones took, or everything if `step` is 0. */
void table_lock_release(struct txn *txn, uint64_t step, bool committed)
{
    for (struct held_table *held = txn->tables; held < txn->tables + txn->table_count; held++) {
        settle(txn, held, step, committed);
        if (step == 0)
            board_unclaim(txn->board, held->claim);
        else
            release_modes(held, step);
    }
}

static void keep_only_cursor_locks(struct txn *txn, struct held_table *held)
{
    *held = (struct held_table){ .id = held->id,
                                 .claim = held->claim,
                                 .row_locks = held->cursor_locks,
                                 .cursor_locks = held->cursor_locks,
                                 .locking_cursors = held->locking_cursors,
                                 .sharing_cursors = held->sharing_cursors,
                                 .mode_step[TABLE_SHARE] = held->sharing_cursors != 0 ? txn->first_step : 0,
                                 .locked_keys = held->locked_keys,
                                 .locked_too_many = held->locked_too_many,
                                 .tally.held = (int64_t)held->cursor_locks,
                                 .marks = held->marks };
    held->marks.length = 0;
    held->claim->lock.rows_held = held->tally.held;
    table_lock_hold_until_end(txn, held);
    release_modes(held, txn->first_step + 1);
}

/* As table_lock_release for a commit, but the tables that cursors have locked rows in stay held. Moves those
 * to the front, and gives their number. */
int table_lock_pass_on(struct txn *txn, uint64_t cursors)
{
    int kept = 0;
    for (struct held_table *held = txn->tables; held < txn->tables + txn->table_count; held++) {
        settle(txn, held, 0, true);
        held->locking_cursors &= cursors;
        held->sharing_cursors &= cursors;
        if ((held->locking_cursors | held->sharing_cursors) == 0) {
            board_unclaim(txn->board, held->claim);
            continue;
        }
        keep_only_cursor_locks(txn, held);
        struct held_table other = txn->tables[kept];
        txn->tables[kept++] = *held;
        *held = other;
    }
    return kept;
}
