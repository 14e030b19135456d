/* Subscriptions in the store, and their copies on the board. Numbers in the value are varints:
 *
 *     'S' id (8) -> table, limit, 1 if it has overflowed, commit, order, rows passed, bytes passed, 1
 *
 * The last number says that the limit is its owner's choice. Format 1 lacks it, and there a limit of 1 GiB is
 * the default that nobody chose, and counts as none. */
#include "storage/crash_point.h"
#include "txn/subscription_state.h"

enum stored_field {
    STORED_TABLE,
    STORED_LIMIT,
    STORED_OVERFLOWED,
    STORED_COMMIT,
    STORED_ORDER,
    STORED_ROWS,
    STORED_BYTES,
    STORED_LIMIT_IS_CHOSEN,
    STORED_FIELD_COUNT
};

#define UNCHOSEN_LIMIT (UINT64_C(1) << 30)

struct claim *subscription_claim(struct board *board, const struct table_state *table, uint64_t id)
{
    struct claim *claim = claim_first(board, table, CLAIM_SUBSCRIPTION);
    while (claim != NULL && claim->subscriber.subscription != id)
        claim = claim_next(board, claim);
    return claim;
}

static int store(struct txn *txn, const struct claim *claim)
{
    const struct log_mark *mark = &claim->subscriber.mark;
    const uint64_t fields[STORED_FIELD_COUNT] = {
        [STORED_TABLE] = claim_table(txn->board, claim)->id,
        [STORED_LIMIT] = claim->subscriber.limit,
        [STORED_OVERFLOWED] = claim->subscriber.has_overflowed,
        [STORED_COMMIT] = mark->position.commit,
        [STORED_ORDER] = mark->position.order,
        [STORED_ROWS] = mark->passed.rows,
        [STORED_BYTES] = mark->passed.bytes,
        [STORED_LIMIT_IS_CHOSEN] = true,
    };
    char value[STORED_FIELD_COUNT * VARINT_MAX_SIZE];
    size_t length = 0;
    for (int i = 0; i < STORED_FIELD_COUNT; i++)
        length += put_varint(value + length, fields[i]);
    struct system_key key;
    return tree_put(&txn->link, TREE_SYSTEM,
                    system_key(&key, RECORD_SUBSCRIPTION, claim->subscriber.subscription),
                    slice_of(value, length));
}

static int add_claim(struct txn *txn, uint64_t id, const struct subscription_change *subscription,
                     struct claim **claim)
{
    struct table_state *table;
    TRY(board_table(&txn->link, subscription->table, &table));
    TRY(board_claim(&txn->link, table, CLAIM_SUBSCRIPTION, claim));
    (*claim)->slot = NO_SLOT;
    (*claim)->subscriber.subscription = id;
    (*claim)->subscriber.limit = subscription->is_restored ? NO_BACKLOG_LIMIT : subscription->limit;
    (*claim)->subscriber.mark = subscription->mark;
    return STATUS_OK;
}

static int load(struct txn *txn, struct tree_entry entry)
{
    uint64_t fields[STORED_FIELD_COUNT] = { 0 };
    for (int i = 0; i < STORED_FIELD_COUNT && (i < STORED_LIMIT_IS_CHOSEN || entry.value.length > 0); i++) {
        if (entry.key.length != sizeof(struct system_key) || !take_varint(&entry.value, &fields[i]))
            return txn_damaged(txn);
    }
    if (!fields[STORED_LIMIT_IS_CHOSEN] && !fields[STORED_OVERFLOWED] &&
        fields[STORED_LIMIT] == UNCHOSEN_LIMIT)
        fields[STORED_LIMIT] = NO_BACKLOG_LIMIT;
    struct subscription_change stored = { fields[STORED_TABLE],
                                          fields[STORED_LIMIT],
                                          { { fields[STORED_COMMIT], fields[STORED_ORDER] },
                                            { fields[STORED_ROWS], fields[STORED_BYTES] } },
                                          false };
    struct claim *claim;
    TRY(add_claim(txn, get_u64(entry.key.data + 1), &stored, &claim));
    claim->subscriber.has_overflowed = fields[STORED_OVERFLOWED] != 0;
    return claim->subscriber.has_overflowed ? STATUS_OK
                                            : log_measure(txn, claim_table(txn->board, claim), stored.mark);
}

static int load_each(struct txn *txn, struct tree_cursor *cursor)
{
    struct system_key key;
    TRY(tree_cursor_seek(cursor, system_key(&key, RECORD_SUBSCRIPTION, 0)));
    while (cursor->entry.key.length > 0 && cursor->entry.key.data[0] == RECORD_SUBSCRIPTION) {
        TRY(load(txn, cursor->entry));
        TRY(tree_cursor_step(cursor, false));
    }
    return STATUS_OK;
}

int subscription_load_all(struct txn *txn)
{
    struct board *board = txn->board;
    for (struct claim *claim = &board->claims[1]; claim <= &board->claims[board->claim_limit]; claim++) {
        if (claim->in_use && claim->kind == CLAIM_SUBSCRIPTION) {
            litter_note(board, claim_table(board, claim));
            board_unclaim(board, claim);
        }
    }
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&txn->link, TREE_SYSTEM, &cursor));
    int status = end_is_ok(load_each(txn, &cursor));
    return first_error(status, tree_cursor_close(&cursor));
}

/* One entry of a write set, with what it refers to. */
struct pending {
    struct write_entry entry;
    uint64_t id;
    struct subscription_change change;
    struct table_state *table;
    struct claim *claim; /* or NULL */
};

/* Start from a zeroed one. */
static int next_pending(struct txn *txn, struct write_set *writes, struct pending *pending)
{
    TRY(write_set_find(writes, write_set_tree(writes, TREE_SYSTEM),
                       pending->id == 0 ? FIND_AT_OR_AFTER : FIND_AFTER, pending->entry.key, ALL_STEPS,
                       &pending->entry));
    pending->id = get_u64(pending->entry.key.data + 1);
    memcpy(&pending->change, pending->entry.value.data, sizeof pending->change);
    TRY(board_table(&txn->link, pending->change.table, &pending->table));
    pending->claim = subscription_claim(txn->board, pending->table, pending->id);
    return STATUS_OK;
}

static void leave_litter(struct txn *txn, struct table_state *table)
{
    litter_note(txn->board, table);
    txn->made_litter = true;
}

static int change_board(struct txn *txn, struct pending *pending, uint64_t commit)
{
    struct log_mark *mark = &pending->change.mark;
    if (pending->entry.flags == 0) {
        mark->position.commit = commit;
        mark->passed = pending->table->logged;
        return add_claim(txn, pending->id, &pending->change, &pending->claim);
    }
    if (pending->claim == NULL)
        return STATUS_OK;
    if (pending->entry.flags & WRITE_DELETES) {
        leave_litter(txn, pending->table);
        subscription_wake_readers(txn, pending->table, pending->id);
        board_unclaim(txn->board, pending->claim);
        return STATUS_OK;
    }
    if (pending->claim->subscriber.mark.passed.bytes / LOG_TRIM_BYTES != mark->passed.bytes / LOG_TRIM_BYTES)
        leave_litter(txn, pending->table);
    pending->claim->subscriber.mark = *mark;
    return STATUS_OK;
}

int subscription_begin_commit(struct txn *txn, struct write_set *writes, uint64_t commit)
{
    struct pending pending = { 0 };
    int status;
    while ((status = next_pending(txn, writes, &pending)) == STATUS_OK)
        TRY(change_board(txn, &pending, commit));
    return end_is_ok(status);
}

/* Restored rows spell out the columns that were added after them, and so can pass a limit that they were
 * within. It then counts from the end of them. */
static void limit_restored(const struct pending *pending)
{
    uint64_t behind = pending->table->logged.bytes - pending->claim->subscriber.mark.passed.bytes;
    uint64_t limit = pending->change.limit;
    pending->claim->subscriber.limit = behind > limit ? behind + limit : limit;
}

int subscription_finish_commit(struct txn *txn, struct write_set *writes)
{
    struct pending pending = { 0 };
    int status;
    while ((status = next_pending(txn, writes, &pending)) == STATUS_OK) {
        if (pending.change.is_restored && pending.claim != NULL)
            limit_restored(&pending);
        TRY(pending.claim != NULL ? store(txn, pending.claim)
                                  : tree_delete(&txn->link, TREE_SYSTEM, pending.entry.key));
        crash_point("subscription.stored");
    }
    return end_is_ok(status);
}

int subscription_check_limits(struct txn *txn, struct table_state *table)
{
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_SUBSCRIPTION); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        if (claim->subscriber.has_overflowed || !log_is_past_limit(table, claim))
            continue;
        claim->subscriber.has_overflowed = true;
        litter_note(txn->board, table);
        TRY(store(txn, claim));
    }
    return STATUS_OK;
}
