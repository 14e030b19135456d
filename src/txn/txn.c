/* Opening a transaction, and the three ways in which its work ends: commit, rollback and undo. */
#include "txn/txn.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/diag.h"
#include "storage/os/crash_point.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/tree.h"
#include "storage/write_batch.h"
#include "txn/commit/commit.h"
#include "txn/commit/repair.h"
#include "txn/commit/rollback_image.h"
#include "txn/lock/held_rows.h"
#include "txn/lock/locker.h"
#include "txn/mvcc/mvcc.h"
#include "txn/mvcc/snapshot.h"
#include "txn/parts.h"
#include "txn/queue/streams.h"
#include "txn/shm/backend.h"
#include "txn/shm/reaper.h"
#include "txn/shm/remote_abort.h"
#include "txn/shm/settings.h"
#include "txn/shm/shared_state.h"
#include "txn/shm/wakeup.h"
#include "txn/writeset/stage.h"
#include "txn/writeset/write_set.h"

static void assemble(struct txn *txn, const struct txn_settings *settings, struct diag *diag,
                     struct budget *budget)
{
    struct backend *backend = &txn->backend;
    *backend = (struct backend){ .diag = diag,
                                 .budget = budget,
                                 .settings = settings,
                                 .recovery_context = &txn->images,
                                 .recovery = &repair_calls };
    txn->batch.store = &backend->store;
    txn->stage.backend = backend;
    txn->locker = (struct locker){ .backend = backend, .give_up_at = FOREVER };
    txn->mvcc = (struct mvcc){ .backend = backend, .stage = &txn->stage };
    txn->committer = (struct committer){ .backend = backend, .stage = &txn->stage, .locker = &txn->locker };
    txn->images = (struct rollback_images){
        .backend = backend, .stage = &txn->stage, .locker = &txn->locker, .committer = &txn->committer
    };
    txn->streams = (struct streams){
        .backend = backend, .stage = &txn->stage, .locker = &txn->locker, .mvcc = &txn->mvcc
    };
}

int txn_open(const char *directory, const struct txn_settings *settings, struct diag *diag,
             struct budget *budget, struct txn **txn)
{
    struct txn *opened = calloc(1, sizeof *opened);
    *txn = NULL;
    TRY_ALLOC(opened);
    assemble(opened, settings, diag, budget);
    int status = backend_open(&opened->backend, directory);
    if (status != STATUS_OK) {
        (void)txn_close(opened);
        return status;
    }
    *txn = opened;
    return STATUS_OK;
}

int txn_close(struct txn *txn)
{
    if (txn->backend.state != NULL && !txn_is_inherited(txn))
        txn_rollback(txn);
    snapshot_free(txn->mvcc.frozen);
    int status = backend_close(&txn->backend);
    write_forget_deferred(txn);
    stage_free(&txn->stage);
    locker_free(&txn->locker);
    batch_free(&txn->batch);
    images_free(&txn->images);
    buffer_free(&txn->tree_drops);
    buffer_free(&txn->sought_key);
    buffer_free(&txn->reason);
    buffer_free(&txn->current_values);
    free(txn);
    return status;
}

/* Forgets the transaction privately, once the shared state has. */
static void start_afresh(struct txn *txn)
{
    snapshot_free(txn->mvcc.frozen);
    txn->mvcc.frozen = NULL;
    stage_start_afresh(&txn->stage);
    write_forget_deferred(txn);
    txn->locker.table_count = 0;
    txn->locker.taken.length = 0;
    txn->stage.earlier_syskeys = txn->stage.syskeys_used;
    images_forget(&txn->images);
    txn->locker.is_serializable = false;
    txn->tree_drops.length = 0;
    txn->reason.length = 0;
    txn->mvcc.schema_step = 0;
    txn->mvcc.earlier_schema_step = 0;
    txn->stage.first_new_id = 0;
    txn->backend.first_step = ++txn->backend.step;
}

static void finish_releasing(struct txn *txn)
{
    txn->backend.state->has_images = false;
    remote_abort_note_release(&txn->backend, 0);
    wait_note_unblocked(&txn->locker);
    wake_lock_waiters(&txn->backend, txn->backend.store.slot, RELEASE_HELD);
}

static void release_everything(struct txn *txn, bool committed)
{
    backend_release_row_locks(txn->backend.state);
    atomic_store_explicit(&txn->backend.state->began, 0, memory_order_relaxed);
    table_lock_release(&txn->locker, 0, committed);
    finish_releasing(txn);
}

/* Gives the number of tables that stay held. */
static int release_all_but_cursor_locks(struct txn *txn, uint64_t cursors)
{
    txn->backend.state->live_from = txn->backend.state->top_step + 1;
    row_lock_forget_released(&txn->locker);
    int kept = table_lock_pass_on(&txn->locker, cursors);
    if (kept == 0)
        atomic_store_explicit(&txn->backend.state->began, 0, memory_order_relaxed);
    finish_releasing(txn);
    return kept;
}

/* What a commit writes besides rows. */
static int add_bookkeeping(struct txn *txn)
{
    for (const struct held_table *held = txn->locker.tables;
         held < txn->locker.tables + txn->locker.table_count; held++) {
        if (!held->uses_identity)
            continue;
        struct system_key key;
        char used[sizeof(uint64_t)];
        put_u64(used, use_table(txn->backend.shared, held->use)->identities_used);
        TRY(batch_put(&txn->batch, TREE_SYSTEM, system_key(&key, RECORD_IDENTITY, held->id),
                      slice_of(used, sizeof used)));
    }
    return schema_commit_drops(txn);
}

static bool has_work(const struct txn *txn)
{
    return !stage_is_empty(&txn->stage) || txn->images.has_images;
}

static int build_commit(struct txn *txn, struct commit *commit)
{
    batch_clear(&txn->batch);
    batch_begin_sorted(&txn->batch);
    TRY(commit_build(&txn->committer, commit));
    TRY(image_discard(&txn->images, &txn->batch));
    return batch_end_sorted(&txn->batch);
}

/* STATUS_AGAIN if the batch must be built again. */
static int finish_commit(struct txn *txn, struct commit *commit, uint64_t cursors, int *kept)
{
    if (has_work(txn) && !commit_has_all_logs(&txn->committer, commit))
        return STATUS_AGAIN;
    if (cursors != 0)
        TRY(row_lock_keep_only_cursors(&txn->locker, cursors));
    if (has_work(txn)) {
        TRY(commit_number(&txn->committer, commit));
        TRY(add_bookkeeping(txn));
        TRY(commit_write(&txn->committer, commit));
        consumers_note_commit(&txn->streams, commit->syskey_shift);
    }
    if (cursors != 0)
        *kept = release_all_but_cursor_locks(txn, cursors);
    else
        release_everything(txn, true);
    crash_point("commit.released");
    return STATUS_OK;
}

static int try_to_commit(struct txn *txn, struct commit *commit, uint64_t cursors, int *kept)
{
    if (has_work(txn))
        TRY(build_commit(txn, commit));
    if (has_work(txn) && txn->backend.settings->sync)
        TRY(store_check_location(&txn->backend.store));
    TRY(backend_latch_uncancelled(&txn->backend));
    int status = finish_commit(txn, commit, cursors, kept);
    backend_unlatch(&txn->backend);
    return status;
}

int txn_commit_under_cursors(struct txn *txn, uint64_t cursors)
{
    if (txn->locker.table_count == 0) {
        int status = remote_abort_forestall(&txn->backend);
        txn_rollback(txn);
        return status;
    }
    struct commit commit = { .writes = txn->stage.writes, .batch = &txn->batch, .is_own = true };
    int kept = 0;
    int status;
    while ((status = try_to_commit(txn, &commit, cursors, &kept)) == STATUS_AGAIN)
        continue;
    if (status != STATUS_OK) {
        batch_clear(&txn->batch);
        txn_rollback(txn);
        return status;
    }
    start_afresh(txn);
    txn->locker.table_count = kept;
    if (txn->backend.settings->sync && commit.number != 0)
        TRY(store_await_durable(&txn->backend.store, commit.number));
    crash_point("commit.durable");
    if (txn->backend.works_for_others && reap_if_due(&txn->backend) != STATUS_OK)
        diag_forget_error(txn->backend.diag);
    txn->backend.works_for_others = false;
    store_maintain(&txn->backend.store);
    return STATUS_OK;
}

int txn_commit(struct txn *txn)
{
    return txn_commit_under_cursors(txn, 0);
}

static const char *reason_for_undoing(const struct txn *txn)
{
    if (txn->reason.length > 0)
        return txn->reason.data;
    return diag_failed(txn->backend.diag) ? txn->backend.diag->conditions[0].message
                                          : "The transaction was rolled back.";
}

bool txn_has_reason(const struct txn *txn)
{
    return txn->reason.length > 0;
}

void txn_set_reason(struct txn *txn, struct slice reason)
{
    txn->reason.length = 0;
    if (txn->images.has_images && reason.length > 0)
        (void)buffer_printf(&txn->reason, "%.*s", (int)reason.length, reason.data);
}

/* Whoever ended the transaction has released it, unless that failed or died half way. */
static int release_uncommitted(struct txn *txn)
{
    if (remote_abort_is_pending(&txn->backend)) {
        wait_note_unblocked(&txn->locker);
        return reap_transaction(&txn->backend, txn->backend.store.slot);
    }
    crash_point("rollback.begin");
    if (txn->images.has_images)
        TRY(image_apply(&txn->images, txn->backend.store.session, 0, reason_for_undoing(txn)));
    crash_point("rollback.applied");
    release_everything(txn, false);
    return STATUS_OK;
}

static bool roll_back_under_latch(struct txn *txn)
{
    if (!backend_latch_to_release(&txn->backend))
        return false;
    bool had_failed = diag_failed(txn->backend.diag);
    bool is_done = release_uncommitted(txn) == STATUS_OK;
    if (!is_done && !had_failed)
        diag_forget_error(txn->backend.diag);
    backend_unlatch(&txn->backend);
    return is_done;
}

void txn_rollback(struct txn *txn)
{
    if (txn->locker.table_count > 0 && !txn_is_inherited(txn)) {
        image_apply_if_many(&txn->images, 0, reason_for_undoing(txn));
        if (roll_back_under_latch(txn))
            store_maintain(&txn->backend.store);
        else
            txn->backend.state->left_transaction = true;
        txn->backend.undo_count++;
        consumers_note_undo(&txn->streams, 0);
    }
    if (!txn_is_inherited(txn))
        remote_abort_accept(&txn->backend);
    stage_void(&txn->stage);
    start_afresh(txn);
}

static int release_steps(struct txn *txn, uint64_t step, enum release release)
{
    TRY(remote_abort_check(&txn->backend));
    if (txn->images.has_images)
        TRY(image_apply(&txn->images, txn->backend.store.session, step, reason_for_undoing(txn)));
    TRY(row_lock_release_steps(&txn->locker, step));
    held_rows_release_steps(&txn->backend, step);
    remote_abort_note_release(&txn->backend, step);
    table_lock_release(&txn->locker, step, false);
    wait_note_unblocked(&txn->locker);
    wake_lock_waiters(&txn->backend, txn->backend.store.slot, release);
    return STATUS_OK;
}

static int undo_steps(struct txn *txn, uint64_t step, enum release release)
{
    write_forget_deferred(txn);
    if (txn->stage.writes != NULL)
        TRY(write_set_undo(txn->stage.writes, step));
    image_apply_if_many(&txn->images, step, reason_for_undoing(txn));
    if (txn->backend.latch_is_stuck ? !backend_latch_to_release(&txn->backend)
                                    : backend_latch_uncancelled(&txn->backend) != STATUS_OK) {
        TRY(remote_abort_check(&txn->backend));
        return diag_error(txn->backend.diag, ERR_ABORTED,
                          "The database is locked, so the transaction was rolled back.");
    }
    int status = release_steps(txn, step, release);
    backend_unlatch(&txn->backend);
    return status;
}

static int undo_from(struct txn *txn, uint64_t step, enum release release)
{
    if (step < txn->backend.first_step)
        return diag_error(txn->backend.diag, ERR_ABORTED, "The transaction has been rolled back.");
    if (txn->locker.table_count == 0)
        return STATUS_OK;
    int status = undo_steps(txn, step, release);
    if (status != STATUS_OK) {
        txn_rollback(txn);
        return status;
    }
    schema_undo(txn, step);
    consumers_note_undo(&txn->streams, step);
    txn->backend.undo_count++;
    txn->backend.step++;
    return STATUS_OK;
}

int txn_undo(struct txn *txn, uint64_t step)
{
    return undo_from(txn, step, RELEASE_HELD);
}

int txn_put_back(struct txn *txn, uint64_t step)
{
    TRY(image_withdraw(&txn->images, step));
    return undo_from(txn, step, RELEASE_TRIED);
}

int txn_lead(struct txn *txn, int signal)
{
    TRY(replica_begin_leading(&txn->backend.store, signal));
    TRY(image_apply(&txn->images, 0, 0, "The node that held the row stopped leading its cluster."));
    return replica_finish_leading(&txn->backend.store);
}

const char *txn_directory(const struct txn *txn)
{
    return store_directory(&txn->backend.store);
}

bool txn_is_inherited(const struct txn *txn)
{
    return store_is_inherited(&txn->backend.store);
}

void txn_begin_step(struct txn *txn)
{
    txn->backend.step++;
    if (!txn->stage.keeps_writer)
        txn->stage.writer = 0;
    txn->reason.length = 0;
}

uint64_t txn_step(const struct txn *txn)
{
    return txn->backend.step;
}

uint64_t txn_lock_epoch(const struct txn *txn)
{
    return txn->backend.first_step + txn->backend.undo_count;
}

int64_t txn_last_syskey(const struct txn *txn)
{
    return txn->stage.last_syskey;
}

struct backend *txn_backend(struct txn *txn)
{
    return &txn->backend;
}

struct locker *txn_locker(struct txn *txn)
{
    return &txn->locker;
}

struct mvcc *txn_mvcc(struct txn *txn)
{
    return &txn->mvcc;
}

struct rollback_images *txn_images(struct txn *txn)
{
    return &txn->images;
}

struct streams *txn_streams(struct txn *txn)
{
    return &txn->streams;
}
