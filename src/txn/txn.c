/* Opening a transaction, and the three ways in which its work ends: commit, rollback and undo. */
#include "txn/txn.h"

#include <stdlib.h>

#include "storage/crash_point.h"
#include "storage/flush.h"
#include "txn/image.h"
#include "txn/snapshot.h"
#include "txn/state.h"

static int join_board(struct txn *txn)
{
    TRY(peers_sweep(txn));
    TRY(link_take_slot(&txn->link));
    int status = notice_put_up(txn);
    if (status != STATUS_OK) {
        link_free_slot(&txn->link, txn->link.slot);
        return status;
    }
    txn->peer = &txn->board->peers[txn->link.slot];
    txn->peer->began = 0;
    txn->step = txn->peer->top_step + 1;
    txn->first_step = txn->step;
    return STATUS_OK;
}

static int connect(struct txn *txn, const char *directory)
{
    struct link_options options = {
        .must_exist = txn->settings->must_exist,
        .area_size = sizeof(struct board),
        .area_reserved = offsetof(struct board, tables),
        .area_version = BOARD_VERSION,
        .cache_bytes = txn->settings->cache_bytes,
        .patience = txn_patience(txn),
    };
    TRY(link_open(&txn->link, txn->diag, directory, &options));
    txn->budget->home = link_home(&txn->link);
    txn->budget->directory = link_directory(&txn->link);
    txn->board = board_of(&txn->link);
    TRY(txn_enter(txn));
    int status = join_board(txn);
    txn_leave(txn);
    return status;
}

int txn_open(const char *directory, const struct txn_settings *settings, struct diag *diag,
             struct budget *budget, struct txn **txn)
{
    struct txn *opened = calloc(1, sizeof *opened);
    *txn = NULL;
    TRY_ALLOC(opened);
    opened->settings = settings;
    opened->diag = diag;
    opened->budget = budget;
    opened->wake_at = FOREVER;
    opened->give_up_at = FOREVER;
    opened->stage = (struct stage){ .diag = diag, .budget = budget };
    int status = connect(opened, directory);
    if (status != STATUS_OK) {
        (void)txn_close(opened);
        return status;
    }
    *txn = opened;
    return STATUS_OK;
}

static void leave_board(struct txn *txn)
{
    txn_rollback(txn);
    if (txn->peer->left_claims || !txn_enter_to_release(txn))
        return;
    link_free_slot(&txn->link, txn->link.slot);
    txn_leave(txn);
}

int txn_close(struct txn *txn)
{
    if (txn->peer != NULL && !txn_is_inherited(txn))
        leave_board(txn);
    snapshot_free(txn->frozen);
    txn->link.cancellable = false;
    int status = link_close(&txn->link);
    write_forget_deferred(txn);
    stage_free(&txn->stage);
    for (int i = 0; i < txn->table_capacity; i++) {
        buffer_free(&txn->tables[i].locked_keys);
        buffer_free(&txn->tables[i].marks);
    }
    free(txn->tables);
    buffer_free(&txn->last_image);
    buffer_free(&txn->tree_changes);
    buffer_free(&txn->key);
    buffer_free(&txn->value);
    buffer_free(&txn->sought_key);
    buffer_free(&txn->applied_key);
    buffer_free(&txn->applied_value);
    free(txn);
    return status;
}

/* Forgets the transaction privately, once the board has. */
static void start_afresh(struct txn *txn)
{
    snapshot_free(txn->frozen);
    txn->frozen = NULL;
    stage_start_afresh(&txn->stage);
    write_forget_deferred(txn);
    txn->table_count = 0;
    txn->earlier_syskeys = txn->syskeys_used;
    txn->has_images = false;
    txn->is_serializable = false;
    txn->tree_changes.length = 0;
    txn->schema_step = 0;
    txn->earlier_schema_step = 0;
    txn->first_step = ++txn->step;
}

/* Removing a tree can wait for the next sweep, so a failure here is nobody's. */
static void sweep_own_trees(struct txn *txn)
{
    bool had_failed = diag_failed(txn->diag);
    if (tree_sweep(&txn->link, txn->link.session) == STATUS_OK)
        txn->peer->has_loose_trees = false;
    else if (!had_failed)
        diag_forget_error(txn->diag);
}

static void finish_releasing(struct txn *txn)
{
    txn->peer->has_images = false;
    wait_note_unblocked(txn);
    wait_wake_blocked(txn, txn->link.slot, RELEASE_HELD);
    if (txn->peer->has_loose_trees)
        sweep_own_trees(txn);
}

static void release_everything(struct txn *txn, bool committed)
{
    row_lock_release_all(txn->peer);
    atomic_store_explicit(&txn->peer->began, 0, memory_order_relaxed);
    table_lock_release(txn, 0, committed);
    finish_releasing(txn);
}

/* Gives the number of tables that stay held. */
static int release_all_but_cursor_locks(struct txn *txn, uint64_t cursors)
{
    row_lock_release_all_but_cursors(txn->peer);
    int kept = table_lock_pass_on(txn, cursors);
    if (kept == 0)
        atomic_store_explicit(&txn->peer->began, 0, memory_order_relaxed);
    finish_releasing(txn);
    return kept;
}

static int commit_bookkeeping(struct txn *txn, void *context)
{
    (void)context;
    for (const struct held_table *held = txn->tables; held < txn->tables + txn->table_count; held++) {
        if (!held->uses_identity)
            continue;
        struct system_key key;
        char used[sizeof(uint64_t)];
        put_u64(used, claim_table(txn->board, held->claim)->identities_used);
        TRY(tree_put(&txn->link, TREE_SYSTEM, system_key(&key, RECORD_IDENTITY, held->id),
                     slice_of(used, sizeof used)));
    }
    TRY(schema_commit_trees(txn));
    return txn->has_images ? image_discard(txn) : STATUS_OK;
}

static int commit_in_one_visit(struct txn *txn, struct commit *commit, uint64_t cursors, int *kept)
{
    TRY(txn_enter_uncancelled(txn));
    int status = cursors == 0 ? STATUS_OK : row_lock_keep_only_cursors(txn, cursors);
    if (status == STATUS_OK && (!stage_is_empty(&txn->stage) || txn->has_images))
        status = apply_commit(txn, commit);
    if (status == STATUS_OK) {
        if (cursors != 0)
            *kept = release_all_but_cursor_locks(txn, cursors);
        else
            release_everything(txn, true);
        crash_point("commit.released");
    }
    txn_leave(txn);
    return status;
}

int txn_commit_under_cursors(struct txn *txn, uint64_t cursors)
{
    if (txn->table_count == 0) {
        int status = ending_forestall(txn);
        txn_rollback(txn);
        return status;
    }
    struct commit commit = { .writes = txn->stage.writes, .is_own = true, .also = commit_bookkeeping };
    int kept = 0;
    int status = commit_in_one_visit(txn, &commit, cursors, &kept);
    if (status != STATUS_OK) {
        txn_rollback(txn);
        return status;
    }
    start_afresh(txn);
    txn->table_count = kept;
    if (txn->settings->sync && commit.number != 0)
        TRY(flush_wait(&txn->link, commit.number));
    crash_point("commit.durable");
    flush_checkpoint_if_due(&txn->link);
    if (txn->works_for_others && wait_sweep_if_due(txn) != STATUS_OK)
        diag_forget_error(txn->diag);
    txn->works_for_others = false;
    litter_collect(txn, false);
    return STATUS_OK;
}

int txn_commit(struct txn *txn)
{
    return txn_commit_under_cursors(txn, 0);
}

/* Whoever ended the transaction has released it, unless that failed or died half way. */
static int release_uncommitted(struct txn *txn)
{
    if (ending_is_pending(txn)) {
        wait_note_unblocked(txn);
        return peers_clear_transaction(txn, txn->link.slot);
    }
    crash_point("rollback.begin");
    if (txn->has_images)
        TRY(image_apply(txn, txn->link.session, 0));
    crash_point("rollback.applied");
    release_everything(txn, false);
    return STATUS_OK;
}

static bool roll_back_in_one_visit(struct txn *txn)
{
    if (!txn_enter_to_release(txn))
        return false;
    bool had_failed = diag_failed(txn->diag);
    bool is_done = release_uncommitted(txn) == STATUS_OK;
    if (!is_done && !had_failed)
        diag_forget_error(txn->diag);
    txn_leave(txn);
    return is_done;
}

void txn_rollback(struct txn *txn)
{
    if (txn->table_count > 0 && !txn_is_inherited(txn)) {
        if (roll_back_in_one_visit(txn))
            flush_checkpoint_if_due(&txn->link);
        else
            txn->peer->left_transaction = true;
        txn->undo_count++;
        consumers_note_undo(txn, 0);
    }
    if (!txn_is_inherited(txn))
        ending_accept(txn);
    stage_void(&txn->stage);
    start_afresh(txn);
}

static int release_steps(struct txn *txn, uint64_t step, enum release release)
{
    TRY(ending_check(txn));
    if (txn->has_images)
        TRY(image_apply(txn, txn->link.session, step));
    TRY(row_lock_release_steps(txn, step));
    table_lock_release(txn, step, false);
    wait_note_unblocked(txn);
    wait_wake_blocked(txn, txn->link.slot, release);
    return STATUS_OK;
}

static int undo_steps(struct txn *txn, uint64_t step, enum release release)
{
    write_forget_deferred(txn);
    if (txn->stage.writes != NULL)
        TRY(write_set_undo(txn->stage.writes, step));
    if (txn->gate_is_stuck ? !txn_enter_to_release(txn) : txn_enter_uncancelled(txn) != STATUS_OK) {
        TRY(ending_check(txn));
        return diag_error(txn->diag, ERR_ABORTED,
                          "The database is locked, so the transaction was rolled back.");
    }
    int status = release_steps(txn, step, release);
    txn_leave(txn);
    return status;
}

static int undo_from(struct txn *txn, uint64_t step, enum release release)
{
    if (step < txn->first_step)
        return diag_error(txn->diag, ERR_ABORTED, "The transaction has been rolled back.");
    if (txn->table_count == 0)
        return STATUS_OK;
    int status = undo_steps(txn, step, release);
    if (status != STATUS_OK) {
        txn_rollback(txn);
        return status;
    }
    schema_undo(txn, step);
    consumers_note_undo(txn, step);
    txn->undo_count++;
    txn->step++;
    return STATUS_OK;
}

int txn_undo(struct txn *txn, uint64_t step)
{
    return undo_from(txn, step, RELEASE_HELD);
}

int txn_put_back(struct txn *txn, uint64_t step)
{
    TRY(image_withdraw(txn, step));
    return undo_from(txn, step, RELEASE_TRIED);
}

const char *txn_directory(const struct txn *txn)
{
    return link_directory(&txn->link);
}

bool txn_is_inherited(const struct txn *txn)
{
    return link_is_inherited(&txn->link);
}

void txn_begin_step(struct txn *txn)
{
    txn->step++;
    txn->stage.writer = 0;
}

uint64_t txn_step(const struct txn *txn)
{
    return txn->step;
}

uint64_t txn_lock_epoch(const struct txn *txn)
{
    return txn->first_step + txn->undo_count;
}

int64_t txn_last_syskey(const struct txn *txn)
{
    return txn->last_syskey;
}
