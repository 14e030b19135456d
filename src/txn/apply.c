/* Applying a write set to the store: one commit number, one update.
 *
 * What the board must say if the commit stands is said before the update, because the process can die between
 * the two, and saying it of a commit that fails does no harm. Waking comes after,
 * and repair makes up for it. */
#include "storage/counter.h"
#include "storage/crash_point.h"
#include "storage/flush.h"
#include "txn/latest.h"
#include "txn/moves.h"
#include "txn/pinned.h"
#include "txn/ring.h"
#include "txn/schema.h"
#include "txn/subscription_state.h"

enum {
    SMALL_COMMIT_ROWS = 4
};

/* One tree's part of a commit. */
struct application {
    struct txn *txn;
    const struct commit *commit;
    struct write_tree *tree;
    struct table_state *table;
    uint64_t syskey_shift;
    bool keeps_log;
    bool tells_vacancies;
    bool concerns_subscriptions;
    struct buffer *key; /* of the entry in hand, with its final SYSKEY */
    struct buffer *old_value;
    bool is_new_key;
    uint64_t last_syskey; /* that a row has been given */
};

static int take_key(struct application *work, struct slice key)
{
    TRY(buffer_set(work->key, key));
    work->is_new_key = work->tree->ends_in_syskey && syskey_settle(work->key, work->syskey_shift);
    return STATUS_OK;
}

/* Each pin that sees the entry about to be replaced gets a copy. Pins of one commit share theirs. */
static int save_versions(struct application *work)
{
    struct txn *txn = work->txn;
    struct slice value;
    uint64_t born;
    TRY(tree_get(&txn->link, work->tree->tree, buffer_slice(work->key), &value));
    TRY(buffer_set(work->old_value, value));
    if (!stored_split(&value, &born))
        return txn_damaged(txn);
    uint64_t saved_for = 0;
    for (struct claim *claim = claim_first(txn->board, work->table, CLAIM_PIN); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        if (claim->slot == NO_SLOT || claim->pin.commit < born)
            continue;
        claim->pin.has_versions = true;
        txn->works_for_others = true;
        if (claim->pin.commit == saved_for)
            continue;
        saved_for = claim->pin.commit;
        TRY(version_key(&txn->key, work->table->id, saved_for, work->tree->tree, buffer_slice(work->key)));
        TRY(tree_put(&txn->link, TREE_VERSIONS, buffer_slice(&txn->key), buffer_slice(work->old_value)));
    }
    return STATUS_OK;
}

static int append_to_log(struct application *work, struct slice key, const struct write_entry *entry)
{
    struct record record;
    if (!work->keeps_log)
        return STATUS_OK;
    if (!record_of(key, entry->value, 0, &record))
        return txn_damaged(work->txn);
    return log_append(work->txn, work->table, (struct log_position){ work->commit->number, entry->order },
                      &record);
}

static int publish(struct application *work, const struct write_entry *entry)
{
    struct txn *txn = work->txn;
    work->tree->published++;
    if (work->table->claims[CLAIM_CONSUMER] != 0)
        ring_push(txn->board, work->table, buffer_slice(work->key));
    return append_to_log(work, buffer_slice(work->key), entry);
}

static int apply_entry(struct application *work, const struct write_entry *entry)
{
    struct txn *txn = work->txn;
    bool is_row = work->tree->tree == work->tree->table;
    bool deletes = (entry->flags & WRITE_DELETES) != 0;
    if (work->tree->tree & WRITE_TREE_OF_LOG)
        return append_to_log(work, slice_from(entry->key, sizeof entry->order), entry);
    if (work->tree->tree & WRITE_TREE_OF_MOVES)
        return moves_save(txn, work->table, work->commit->number, entry);
    TRY(take_key(work, entry->key));
    bool may_be_stored = !work->is_new_key && (!is_row || (entry->flags & WRITE_REPLACES) != 0);
    if (may_be_stored && work->table->claims[CLAIM_PIN] != 0)
        TRY(end_is_ok(save_versions(work)));
    work->tree->replaced += may_be_stored;
    work->tree->added_rows += (int)!deletes - (int)may_be_stored;
    if (deletes && may_be_stored && work->tells_vacancies) {
        work->tree->vacated++;
        ring_push_vacancy(txn->board, work->table, work->tree->tree, buffer_slice(work->key));
    }
    if (deletes)
        return may_be_stored ? tree_delete(&txn->link, work->tree->tree, buffer_slice(work->key)) : STATUS_OK;

    uint64_t syskey = work->is_new_key ? get_u64(work->key->data + work->key->length - SYSKEY_SIZE) : 0;
    if (syskey > work->last_syskey)
        work->last_syskey = syskey;
    txn->value.length = 0;
    TRY(buffer_append_varint(&txn->value, work->commit->number));
    TRY(buffer_append_slice(&txn->value, entry->value));
    TRY(tree_put(&txn->link, work->tree->tree, buffer_slice(work->key), buffer_slice(&txn->value)));
    return is_row && (entry->flags & WRITE_IS_QUIET) == 0 ? publish(work, entry) : STATUS_OK;
}

static int apply_tree(struct application *work)
{
    struct txn *txn = work->txn;
    TRY(board_table(&txn->link, work->tree->table, &work->table));
    work->table->last_commit = work->commit->number;
    if (work->commit->is_own && txn->settings->sync) {
        work->table->last_sync_commit = work->commit->number;
        txn->board->last_sync_commit = work->commit->number;
    }
    if (work->tree->table == CATALOG_TABLE)
        txn->board->schema_commit = work->commit->number;
    work->keeps_log = log_is_followed(txn->board, work->table);
    work->concerns_subscriptions |= work->table->claims[CLAIM_SUBSCRIPTION] != 0;
    work->tells_vacancies = ring_wants_vacancies(txn->board, work->table, work->tree->tree);
    work->tree->added_rows = 0;

    struct write_set *writes = work->commit->writes;
    struct write_entry entry = { 0 };
    for (enum write_search search = FIND_AT_OR_AFTER;; search = FIND_AFTER) {
        TRY(write_set_find(writes, work->tree, search, entry.key, ALL_STEPS, &entry));
        TRY(apply_entry(work, &entry));
    }
}

static int apply_trees(struct application *work)
{
    for (work->tree = work->commit->writes->trees; work->tree != NULL; work->tree = work->tree->next) {
        if (work->tree->tree == TREE_SYSTEM)
            continue;
        TRY(end_is_ok(apply_tree(work)));
        TRY(subscription_check_limits(work->txn, work->table));
        crash_point("commit.applying");
    }
    return STATUS_OK;
}

static int apply_all(struct application *work)
{
    const struct commit *commit = work->commit;
    bool changes_subscriptions = write_set_tree(commit->writes, TREE_SYSTEM) != NULL;
    work->concerns_subscriptions = changes_subscriptions;
    if (!commit->is_own)
        tree_update_use_margin(&work->txn->link);
    if (changes_subscriptions)
        TRY(subscription_begin_commit(work->txn, commit->writes, commit->number));
    if (commit->writes != NULL)
        TRY(apply_trees(work));
    if (changes_subscriptions)
        TRY(subscription_finish_commit(work->txn, commit->writes));
    return commit->also(work->txn, commit->context);
}

/* Takes back what the board was told of the logs, by a commit that has failed. */
static void retract(const struct application *work)
{
    struct link *link = &work->txn->link;
    const struct write_set *writes = work->commit->writes;
    for (const struct write_tree *tree = writes == NULL ? NULL : writes->trees; tree != NULL;
         tree = tree->next) {
        struct table_state *table;
        if (tree->table != 0 && board_table(link, tree->table, &table) == STATUS_OK)
            log_retract(table, work->commit->number);
    }
    if (work->concerns_subscriptions)
        link_area_is_suspect(link);
}

static void announce(struct txn *txn, const struct commit *commit, const struct write_tree *tree)
{
    struct table_state *table;
    if (tree->table == 0 || board_table(&txn->link, tree->table, &table) != STATUS_OK)
        return;
    ring_wake_consumers(&txn->link, table, tree->vacated);
    if ((tree->tree & ~WRITE_TREE_OF_LOG) == tree->table && table->last_logged_commit == commit->number)
        log_announce(txn, table);
    if (tree->tree != tree->table)
        return;
    table->rows += tree->added_rows;
    if (commit->is_own)
        held_table_find(txn, tree->table)->changed_rows = tree->replaced;
    ring_wake_consumers(&txn->link, table, tree->published);
    for (const struct claim *claim = claim_first(txn->board, table, CLAIM_WATCHER); claim != NULL;
         claim = claim_next(txn->board, claim))
        link_wake(&txn->link, claim->slot);
}

/* Waking takes longer than a small commit does, so the consumer that is next in turn is started first. */
static void rouse_consumers(struct txn *txn, const struct write_set *writes)
{
    for (const struct write_tree *tree = writes->trees; tree != NULL; tree = tree->next) {
        struct table_state *table;
        if (tree->tree != tree->table || tree->added_rows == 0 ||
            board_table(&txn->link, tree->table, &table) != STATUS_OK)
            continue;
        const struct claim *next = ring_next_waiter(txn->board, table);
        if (next != NULL)
            link_rouse(&txn->link, next->slot);
    }
}

int apply_commit(struct txn *txn, struct commit *commit)
{
    struct link *link = &txn->link;
    struct application work = {
        .txn = txn, .commit = commit, .key = &txn->applied_key, .old_value = &txn->applied_value
    };
    uint64_t syskeys = commit->is_own ? txn->syskeys_used - txn->earlier_syskeys : 0;
    uint64_t first_syskey;
    if (txn->settings->sync)
        TRY(link_check_location(link));
    if (!txn->settings->sync && commit->writes != NULL && commit->writes->last_order <= SMALL_COMMIT_ROWS)
        rouse_consumers(txn, commit->writes);
    TRY(counter_take(link, COUNTER_SYSKEY, syskeys, &first_syskey));
    work.syskey_shift = (uint64_t)PROVISIONAL_SYSKEY + txn->earlier_syskeys - first_syskey;
    TRY(counter_take(link, COUNTER_COMMIT, 1, &commit->number));
    crash_point("commit.numbered");
    int status = tree_update_begin(link);
    if (status == STATUS_OK)
        status = tree_update_end(link, apply_all(&work));
    crash_point("commit.logged");
    flush_note_commit(link, commit->number);
    if (status != STATUS_OK)
        retract(&work);
    TRY(status);

    if (commit->is_own)
        txn->last_syskey = (int64_t)work.last_syskey;
    if (syskeys > 0 && commit->writes != NULL) {
        commit->writes->syskey_shift = work.syskey_shift;
        consumers_note_commit(txn, work.syskey_shift);
    }
    for (const struct write_tree *tree = commit->writes == NULL ? NULL : commit->writes->trees; tree != NULL;
         tree = tree->next)
        announce(txn, commit, tree);
    return STATUS_OK;
}
