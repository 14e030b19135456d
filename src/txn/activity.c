/* Reading the board for the system views: a visit for each table, each connection and each run of claims. */
#include "txn/activity.h"

#include "base/process.h"
#include "txn/change_log.h"
#include "txn/pinned.h"

enum {
    CLAIMS_PER_VISIT = 1024
};

int activity_refresh(struct txn *txn)
{
    TRY(txn_enter(txn));
    int status = peers_sweep(txn);
    txn_leave(txn);
    return status;
}

/* ---- Tables ---- */

/* A count of a table's rows at one commit. */
struct census {
    struct pin pin;
    int64_t rows_added; /* by the commits before it */
    uint64_t repairs;
    int64_t rows;
};

static int begin_census(struct txn *txn, struct table_state *table, struct census *census)
{
    *census = (struct census){ .pin = { .table = table->id, .commit = table->last_commit },
                               .rows_added = table->rows,
                               .repairs = txn->board->repairs };
    TRY(board_claim(&txn->link, table, CLAIM_PIN, &census->pin.claim));
    census->pin.claim->pin.commit = census->pin.commit;
    return STATUS_OK;
}

static int count_rows(struct pinned_reader *reader, int64_t *rows)
{
    TRY(pinned_seek(reader, (struct key_range){ 0 }, false));
    for (struct pinned_entry entry;; ++*rows) {
        TRY(txn_check_cancel(reader->txn));
        TRY(pinned_next(reader, &entry));
    }
}

/* A writer that died meanwhile may have committed without adding its rows,
 * and then the count is of no use. */
static int record_census(struct txn *txn, const struct census *census)
{
    TRY(txn_enter(txn));
    struct table_state *table = claim_table(txn->board, census->pin.claim);
    if (txn->board->repairs == census->repairs) {
        table->base_rows = census->rows - census->rows_added;
        table->rows_are_known = true;
        table->rows_are_exact = true;
    }
    txn_leave(txn);
    return STATUS_OK;
}

static int take_census(struct txn *txn, struct census *census)
{
    struct pinned_reader reader = { .txn = txn, .pin = &census->pin, .tree = census->pin.table };
    int status = end_is_ok(count_rows(&reader, &census->rows));
    pinned_free(&reader);
    if (status == STATUS_OK)
        status = record_census(txn, census);
    txn_drop_claim(txn, census->pin.claim);
    litter_collect(txn, true);
    return status;
}

static void read_claims(struct board *board, const struct table_state *table, struct table_activity *activity)
{
    const struct claim *claim;
    for (claim = claim_first(board, table, CLAIM_LOCK); claim != NULL; claim = claim_next(board, claim))
        activity->rows_held += claim->lock.locks_rows ? activity->rows : claim->lock.rows_held;
    if (activity->rows_held > activity->rows)
        activity->rows_held = activity->rows;
    for (claim = claim_first(board, table, CLAIM_CONSUMER); claim != NULL; claim = claim_next(board, claim)) {
        activity->consumers += !claim->consumer.is_parked;
        activity->consumers_waiting += claim->consumer.is_waiting;
    }
    for (claim = claim_first(board, table, CLAIM_SUBSCRIBER); claim != NULL; claim = claim_next(board, claim))
        activity->subscribers++;
}

/* STATUS_AGAIN, with a census begun, if the rows have to be counted first. */
static int read_table(struct txn *txn, uint64_t id, struct census *census, struct table_activity *activity)
{
    struct table_state *table;
    TRY(board_table(&txn->link, id, &table));
    if (!table->rows_are_exact) {
        TRY(begin_census(txn, table, census));
        return STATUS_AGAIN;
    }
    *activity = (struct table_activity){ .rows = table->base_rows + table->rows, .counts = table->counts };
    read_claims(txn->board, table, activity);
    return STATUS_OK;
}

static int read_counted_table(struct txn *txn, uint64_t id, struct table_activity *activity)
{
    for (;;) {
        struct census census = { 0 };
        TRY(txn_enter(txn));
        int status = read_table(txn, id, &census, activity);
        txn_leave(txn);
        if (status != STATUS_AGAIN)
            return status;
        TRY(take_census(txn, &census));
    }
}

int activity_of_table(struct txn *txn, const struct layout *layout, struct table_activity *activity)
{
    int status = read_counted_table(txn, layout->id, activity);
    if (status == -ERR_TABLE_LOST) {
        diag_forget_error(txn->diag);
        return STATUS_END;
    }
    TRY(status);
    TRY(txn_enter(txn));
    for (int key = 0; status == STATUS_OK && key < layout->key_count; key++)
        status = tree_add_file_bytes(&txn->link, layout->keys[key].tree, &activity->bytes);
    txn_leave(txn);
    return status;
}

/* ---- Connections ---- */

static int64_t age_of(int64_t since)
{
    int64_t age = clock_coarse() - since;
    return age > 0 ? age : 0;
}

static enum connection_state state_of(const struct peer *peer, const struct notice *notice, int64_t began)
{
    enum call_phase phase = notice->phase;
    if (began == TRANSACTION_ENDED)
        return CONNECTION_ENDED;
    if (peer->is_blocked)
        return CONNECTION_BLOCKED;
    if (phase != CALL_NONE)
        return phase == CALL_WAITING ? CONNECTION_WAITING : CONNECTION_RUNNING;
    return began == 0 ? CONNECTION_IDLE : CONNECTION_IN_TRANSACTION;
}

static void read_connection(struct txn *txn, int slot, struct connection_activity *activity)
{
    const struct peer *peer = &txn->board->peers[slot];
    const struct notice *notice = &txn->board->notices[slot];
    int64_t began = peer->began;
    int blocker = peer->is_blocked ? slot_set_next(&peer->blockers, 0) : NO_SLOT;
    activity->session = link_slot_session(&txn->link, slot);
    activity->is_own = slot == txn->link.slot;
    activity->pid = process_pid(link_slot_process(&txn->link, slot));
    activity->state = state_of(peer, notice, began);
    activity->transaction_age = began > 0 ? age_of(began) : -1;
    activity->waits_for = blocker < 0 ? 0 : link_slot_session(&txn->link, blocker);
    notice_read(notice, activity);
}

int activity_next_connection(struct txn *txn, int *position, struct connection_activity *activity)
{
    while (*position < link_slot_limit(&txn->link)) {
        int slot = (*position)++;
        TRY(txn_enter(txn));
        bool is_alive = link_probe_slot(&txn->link, slot) == SLOT_ALIVE;
        if (is_alive)
            read_connection(txn, slot, activity);
        txn_leave(txn);
        if (is_alive)
            return STATUS_OK;
    }
    return STATUS_END;
}

/* ---- Claims ---- */

typedef int list_fn(struct txn *txn, const struct claim *claim, struct buffer *list);

/* STATUS_END if these were the last. */
static int list_some(struct txn *txn, int first, enum claim_kind kind, list_fn *add, struct buffer *list)
{
    for (int i = first; i < first + CLAIMS_PER_VISIT; i++) {
        if (i > txn->board->claim_limit)
            return STATUS_END;
        const struct claim *claim = &txn->board->claims[i];
        if (claim->in_use && claim->kind == kind && claim->slot != NO_SLOT)
            TRY(add(txn, claim, list));
    }
    return STATUS_OK;
}

static int list_claims(struct txn *txn, enum claim_kind kind, list_fn *add, struct buffer *list)
{
    int status = STATUS_OK;
    for (int first = 1; status == STATUS_OK; first += CLAIMS_PER_VISIT) {
        TRY(txn_enter(txn));
        status = list_some(txn, first, kind, add, list);
        txn_leave(txn);
    }
    return end_is_ok(status);
}

static int add_lock(struct txn *txn, const struct claim *claim, struct buffer *list)
{
    struct lock_activity lock = {
        .session = link_slot_session(&txn->link, claim->slot),
        .table = claim_table(txn->board, claim)->id,
        .held = claim->lock.held,
        .wanted = claim->lock.wanted,
        .age = age_of(claim->lock.since),
        .rows_held = claim->lock.rows_held,
        .rows_taken = claim->lock.rows_taken,
        .holds_all_rows = claim->lock.locks_rows,
    };
    return (lock.held | lock.wanted) == 0 ? STATUS_OK : buffer_append(list, &lock, sizeof lock);
}

int activity_list_locks(struct txn *txn, struct buffer *locks)
{
    return list_claims(txn, CLAIM_LOCK, add_lock, locks);
}

static int add_subscriber(struct txn *txn, const struct claim *claim, struct buffer *list)
{
    if (claim->subscriber.subscription != 0)
        return STATUS_OK;
    const struct table_state *table = claim_table(txn->board, claim);
    struct subscriber_activity subscriber = { table->id, log_backlog(table, claim) };
    subscriber.backlog.session = link_slot_session(&txn->link, claim->slot);
    return buffer_append(list, &subscriber, sizeof subscriber);
}

int activity_list_subscribers(struct txn *txn, struct buffer *subscribers)
{
    return list_claims(txn, CLAIM_SUBSCRIBER, add_subscriber, subscribers);
}
