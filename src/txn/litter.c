/* Deleting what nobody needs any more: the versions of retired pins, the change log behind the hindmost
 * subscriber, and dropped trees. It goes a little to a visit. Whoever made the litter clears it;
 * anyone clears that of the dead. */
#include "storage/flush.h"
#include "txn/change_log.h"
#include "txn/pinned.h"

enum {
    DELETES_PER_VISIT = 512
};

void litter_note(struct board *board, struct table_state *table)
{
    table->has_litter = true;
    board->has_litter = true;
}

/* STATUS_END once the range is empty. */
static int delete_some(struct txn *txn, uint64_t tree, struct slice low, struct slice high)
{
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&txn->link, tree, &cursor));
    int status = tree_cursor_seek(&cursor, low);
    if (status == STATUS_OK && high.length > 0 && slice_compare(cursor.entry.key, high) >= 0)
        status = STATUS_END;
    TRY(first_error(status, tree_cursor_close(&cursor)));

    TRY(tree_update_begin(&txn->link));
    status = tree_delete_range(&txn->link, tree, low, high, DELETES_PER_VISIT);
    TRY(tree_update_end(&txn->link, end_is_ok(status)));
    return status;
}

static int delete_versions(struct txn *txn, struct table_state *table)
{
    struct claim *claim = claim_first(txn->board, table, CLAIM_PIN);
    while (claim != NULL && claim->slot != NO_SLOT)
        claim = claim_next(txn->board, claim);
    if (claim == NULL)
        return STATUS_END;
    TRY(version_key(&txn->key, table->id, claim->pin.commit, 0, slice_of(NULL, 0)));
    TRY(version_key(&txn->value, table->id, claim->pin.commit + 1, 0, slice_of(NULL, 0)));
    int status = delete_some(txn, TREE_VERSIONS, buffer_slice(&txn->key), buffer_slice(&txn->value));
    if (status == STATUS_END)
        board_unclaim(txn->board, claim);
    return end_is_ok(status);
}

static int trim_log(struct txn *txn, const struct table_state *table)
{
    struct log_key low;
    struct log_key high;
    return delete_some(txn, TREE_CHANGES, log_key(&low, table->id, LOG_START),
                       log_key(&high, table->id, log_hindmost(txn->board, table)));
}

static int remove_dropped_trees(struct txn *txn, struct table_state *table)
{
    const struct claim *claim = claim_first(txn->board, table, CLAIM_PIN);
    while (claim != NULL && !claim->pin.keeps_trees)
        claim = claim_next(txn->board, claim);
    if (claim != NULL || !table->has_dropped_trees)
        return STATUS_OK;
    TRY(tree_sweep(&txn->link, table->id | OWNED_BY_TABLE));
    table->has_dropped_trees = false;
    return STATUS_OK;
}

/* STATUS_END if there was nothing more. */
static int collect_some(struct txn *txn)
{
    struct board *board = txn->board;
    for (struct table_state *table = &board->tables[1]; table <= &board->tables[board->table_limit];
         table++) {
        if (!table->has_litter)
            continue;
        int status = delete_versions(txn, table);
        if (status == STATUS_END)
            status = trim_log(txn, table);
        if (status != STATUS_END)
            return status;
        TRY(remove_dropped_trees(txn, table));
        table->has_litter = false;
    }
    board->has_litter = false;
    return STATUS_END;
}

/* Litter that cannot be deleted now stays for the next to try, so a failure is not the caller's. */
void litter_collect(struct txn *txn, bool all)
{
    all |= txn->made_litter;
    txn->made_litter = false;
    if (!txn->board->has_litter || txn_is_inherited(txn))
        return;
    bool had_failed = diag_failed(txn->diag);
    for (bool goes_on = true; goes_on && txn_enter_to_release(txn);) {
        goes_on = collect_some(txn) == STATUS_OK && all;
        txn_leave(txn);
        flush_checkpoint_if_due(&txn->link);
    }
    if (!had_failed)
        diag_forget_error(txn->diag);
}

static int empty_tree(struct txn *txn, uint64_t tree)
{
    for (;;)
        TRY(delete_some(txn, tree, slice_of(NULL, 0), slice_of(NULL, 0)));
}

/* Moves *table on to the next that has a log. */
static int find_logged_table(struct txn *txn, uint64_t *table)
{
    struct tree_cursor cursor;
    struct log_key key;
    TRY(tree_cursor_open(&txn->link, TREE_CHANGES, &cursor));
    int status = tree_cursor_seek(&cursor, log_key(&key, *table + 1, LOG_START));
    if (status == STATUS_OK && cursor.entry.key.length != sizeof key)
        status = txn_damaged(txn);
    if (status == STATUS_OK)
        *table = get_u64(cursor.entry.key.data);
    return first_error(status, tree_cursor_close(&cursor));
}

static int trim_all_logs(struct txn *txn)
{
    for (uint64_t id = 0;;) {
        struct table_state *table;
        TRY(find_logged_table(txn, &id));
        TRY(board_table(&txn->link, id, &table));
        int status = STATUS_OK;
        while (status == STATUS_OK)
            status = trim_log(txn, table);
        TRY(end_is_ok(status));
    }
}

/* Inside the first visit to a new board, when there are subscriptions but no pins and no subscribers. */
int litter_clear_all(struct txn *txn)
{
    TRY(end_is_ok(empty_tree(txn, TREE_VERSIONS)));
    return end_is_ok(trim_all_logs(txn));
}
