/* Appending to a table's log, and keeping count of it. */
#include "txn/change_log.h"

bool log_read_entry(const struct tree_entry *stored, struct log_entry *entry)
{
    if (stored->key.length != sizeof(struct log_key))
        return false;
    const char *key = stored->key.data;
    entry->position =
        (struct log_position){ get_u64(key + sizeof(uint64_t)), get_u64(key + 2 * sizeof(uint64_t)) };
    entry->bytes = stored->key.length + stored->value.length;
    entry->record = (struct record){ .row = stored->value, .commit = entry->position.commit };
    struct slice *rest = &entry->record.row;
    return take_varint(rest, &entry->before.rows) && take_varint(rest, &entry->before.bytes) &&
           take_counted(rest, &entry->record.key);
}

/* A subscription's reader relies on the subscription's claim. */
static bool needs_log(const struct claim *claim)
{
    return !claim->subscriber.has_overflowed &&
           (claim->kind != CLAIM_SUBSCRIBER || claim->subscriber.subscription == 0);
}

static struct log_position hindmost_among(struct board *board, const struct table_state *table,
                                          enum claim_kind last_kind)
{
    struct log_position hindmost = LOG_END;
    for (enum claim_kind kind = CLAIM_SUBSCRIBER; kind <= last_kind; kind++) {
        for (const struct claim *claim = claim_first(board, table, kind); claim != NULL;
             claim = claim_next(board, claim)) {
            if (needs_log(claim) && log_is_before(claim->subscriber.mark.position, hindmost))
                hindmost = claim->subscriber.mark.position;
        }
    }
    return hindmost;
}

struct log_position log_hindmost(struct board *board, const struct table_state *table)
{
    return hindmost_among(board, table, CLAIM_BACKLOG);
}

bool log_is_followed(struct board *board, const struct table_state *table)
{
    return log_is_before(hindmost_among(board, table, CLAIM_SUBSCRIPTION), LOG_END);
}

static void add_entry(struct log_size *size, uint64_t bytes)
{
    size->rows++;
    size->bytes += bytes;
}

/* A restore makes subscriptions that begin in the middle of its commit. */
int log_append(struct txn *txn, struct table_state *table, struct log_position position,
               const struct record *record)
{
    struct board *board = txn->board;
    if (table->claims[CLAIM_SUBSCRIPTION] != 0 &&
        log_is_before(position, hindmost_among(board, table, CLAIM_SUBSCRIPTION)))
        return STATUS_OK;
    if (table->last_logged_commit != position.commit) {
        table->logged_before = table->logged;
        table->last_logged_commit = position.commit;
    }
    struct buffer *value = &txn->value;
    value->length = 0;
    TRY(buffer_append_varint(value, table->logged_before.rows));
    TRY(buffer_append_varint(value, table->logged_before.bytes));
    TRY(buffer_append_counted(value, record->key));
    TRY(buffer_append_slice(value, record->row));

    struct log_key key;
    add_entry(&table->logged, sizeof key + value->length);
    for (struct claim *claim = claim_first(board, table, CLAIM_SUBSCRIPTION); claim != NULL;
         claim = claim_next(board, claim)) {
        if (log_is_before(position, claim->subscriber.mark.position))
            add_entry(&claim->subscriber.mark.passed, sizeof key + value->length);
    }
    txn->works_for_others = true;
    return tree_put(&txn->link, TREE_CHANGES, log_key(&key, table->id, position), buffer_slice(value));
}

void log_retract(struct table_state *table, uint64_t commit)
{
    if (table->last_logged_commit == commit)
        table->logged = table->logged_before;
}

void log_announce(struct txn *txn, struct table_state *table)
{
    for (struct claim *claim = claim_first(txn->board, table, CLAIM_SUBSCRIBER); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        if (needs_log(claim) && log_is_past_limit(table, claim)) {
            claim->subscriber.has_overflowed = true;
            litter_note(txn->board, table);
        }
        link_wake(&txn->link, claim->slot);
    }
}

/* STATUS_END past the table's entries. */
static int entry_at(struct txn *txn, const struct tree_cursor *cursor, uint64_t table,
                    struct log_entry *entry)
{
    if (!log_read_entry(&cursor->entry, entry))
        return txn_damaged(txn);
    return get_u64(cursor->entry.key.data) == table ? STATUS_OK : STATUS_END;
}

/* Reads no more than the last commit's entries. */
static int pass_all(struct txn *txn, struct tree_cursor *cursor, uint64_t table, struct log_mark *mark)
{
    struct log_key key;
    struct log_entry entry = { 0 };
    TRY(tree_cursor_seek_before(cursor, log_key(&key, table, LOG_END)));
    TRY(entry_at(txn, cursor, table, &entry));
    if (mark->position.commit < entry.position.commit)
        *mark = (struct log_mark){ { entry.position.commit, 0 }, entry.before };
    TRY(tree_cursor_seek(cursor, log_key(&key, table, mark->position)));
    for (;;) {
        TRY(entry_at(txn, cursor, table, &entry));
        log_pass(mark, &entry);
        link_note_progress(&txn->link);
        TRY(tree_cursor_step(cursor, false));
    }
}

int log_measure(struct txn *txn, struct table_state *table, struct log_mark mark)
{
    struct tree_cursor cursor;
    TRY(tree_cursor_open(&txn->link, TREE_CHANGES, &cursor));
    int status = end_is_ok(pass_all(txn, &cursor, table->id, &mark));
    TRY(first_error(status, tree_cursor_close(&cursor)));
    table->logged = mark.passed;
    return STATUS_OK;
}

/* A writer that died may have left the totals a commit behind a channel cursor. */
static uint64_t behind(uint64_t logged, uint64_t passed)
{
    return logged > passed ? logged - passed : 0;
}

struct backlog log_backlog(const struct table_state *table, const struct claim *claim)
{
    struct log_size passed = claim->subscriber.mark.passed;
    return (struct backlog){ .rows = behind(table->logged.rows, passed.rows) + claim->subscriber.rows_in_hand,
                             .bytes =
                                 behind(table->logged.bytes, passed.bytes) + claim->subscriber.bytes_in_hand,
                             .limit = claim->subscriber.limit,
                             .has_overflowed = claim->subscriber.has_overflowed };
}
