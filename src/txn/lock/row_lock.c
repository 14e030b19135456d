/* Row locks: taking, testing and releasing cells of the lock table (lock_table.h), by 64-bit hashes of
 * (tree, key). A new unique key, and a group of ORDERED PER, is locked in the same way. */
#include "base/buffer.h"
#include "base/hash.h"
#include "storage/store.h"
#include "txn/lock/held_rows.h"
#include "txn/lock/lock.h"
#include "txn/lock/lock_table.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

enum {
    BULK_ROW_LOCKS = 100000, /* a statement that takes more locks the table's existing rows instead */
    BULK_KEY_LOCKS = 250000, /* a transaction that adds more keys keeps others from adding any */
    NAMED_KEY_BYTES = 16 * 1024,
    REMEMBERED_LOCKS = 64 * 1024,
};

/* What the locker remembers of a cell that it has taken, so that undoing a step need not search the table. */
struct taken_lock {
    uint64_t hash;
    uint64_t step;
};

/* Each mode conflicts with those that are as far from the other end of the order, or further. */
static bool modes_conflict(enum row_mode a, enum row_mode b)
{
    return (int)a + (int)b >= ROW_EXCLUSIVE;
}

/* What the table says about one hash. */
struct probe {
    uint64_t hash;
    struct cells cells;
    struct cell *vacancy;
    bool is_blocked;   /* locker->blockers says by whom */
    bool is_covered;   /* this transaction holds it as strongly, and for as long */
    uint64_t own_step; /* the earliest in which it locked it at all, or 0 */
    bool is_own;       /* in a mode above ROW_KEY_SHARE */
    bool is_shared;    /* another transaction holds it in a mode that does not conflict */
};

static void add_blocker(struct locker *locker, struct probe *probe, int slot)
{
    wait_add_blocker(locker, slot, !probe->is_blocked);
    probe->is_blocked = true;
}

static bool lasts_for(const struct locker *locker, const struct cell *cell, enum lock_scope scope)
{
    if (scope == SCOPE_CURSOR)
        return cell_cursor(cell) == locker->cursor;
    return scope != SCOPE_TRANSACTION || cell_step(cell) <= locker->backend->first_step;
}

static int look_up(struct locker *locker, uint64_t hash, enum row_mode mode, enum lock_scope scope,
                   struct probe *probe)
{
    *probe = (struct probe){ .hash = hash };
    TRY(lock_table_cells(locker->backend, lock_table_partition(hash), true, &probe->cells));
    for (uint64_t at = hash;; at++) {
        struct cell *cell = &probe->cells.items[at & probe->cells.mask];
        if (!cell_is_live(locker->backend->shared, cell)) {
            if (probe->vacancy == NULL)
                probe->vacancy = cell;
            if (cell->hash == 0)
                return STATUS_OK;
        } else if (cell->hash == hash && cell_slot(cell) == locker->backend->store.slot) {
            probe->is_covered |= cell_mode(cell) >= mode && lasts_for(locker, cell, scope);
            probe->is_own |= cell_mode(cell) > ROW_KEY_SHARE;
            if (probe->own_step == 0 || cell_step(cell) < probe->own_step)
                probe->own_step = cell_step(cell);
        } else if (cell->hash == hash && modes_conflict(mode, cell_mode(cell))) {
            add_blocker(locker, probe, cell_slot(cell));
        } else if (cell->hash == hash) {
            probe->is_shared = true;
        }
    }
}

static void remember(struct locker *locker, struct taken_lock lock)
{
    if (lock.step == locker->backend->first_step)
        return;
    if (locker->taken.length >= REMEMBERED_LOCKS * sizeof lock ||
        buffer_append(&locker->taken, &lock, sizeof lock) != STATUS_OK) {
        locker->taken.length = 0;
        locker->forgotten_step = lock.step;
    }
}

static void occupy(struct locker *locker, struct cell *cell, uint64_t hash, enum row_mode mode,
                   enum lock_scope scope)
{
    uint64_t step = scope == SCOPE_TRANSACTION ? locker->backend->first_step : locker->backend->step;
    remember(locker, (struct taken_lock){ hash, step });
    locker->backend->shared->lock_partitions[lock_table_partition(hash)].cells_used += cell->hash == 0;
    locker->backend->state->top_step = locker->backend->step;
    order_stores();
    cell->hash = hash;
    order_stores();
    cell->owner = (scope == SCOPE_CURSOR ? (uint64_t)locker->cursor << CURSOR_SHIFT : 0) |
                  (step << SLOT_BITS | (uint64_t)locker->backend->store.slot) << MODE_BITS | mode;
}

static uint64_t row_lock_hash(const struct locker *locker, uint64_t tree, struct slice key)
{
    uint64_t hash = hash_bytes(locker->backend->shared->hash_seed + tree, key);
    return hash == 0 ? 1 : hash;
}

static bool covers_row(const struct table_use *use, const struct record *record)
{
    return use->lock.locks_rows && record->commit <= use->lock.rows_through;
}

/* A lock on all rows was taken without looking at the cells, so it does not count against a row's holder. */
static int probe_row(struct locker *locker, const struct table_state *table, const struct record *record,
                     enum row_mode mode, enum lock_scope scope, struct probe *probe)
{
    TRY(look_up(locker, row_lock_hash(locker, table->id, record->key), mode, scope, probe));
    if (probe->own_step != 0)
        return STATUS_OK;
    for (const struct table_use *use = use_first(locker->backend->shared, table, USE_LOCK); use != NULL;
         use = use_next(locker->backend->shared, use)) {
        if (use->slot != locker->backend->store.slot && covers_row(use, record))
            add_blocker(locker, probe, use->slot);
    }
    return STATUS_OK;
}

/* A row that the transaction wrote is either locked already or unknown to others. */
static bool is_private(const struct record *record, const struct probe *probe)
{
    return record->commit == 0 && probe->own_step == 0;
}

int row_lock_test(struct locker *locker, const struct table_state *table, const struct record *record,
                  enum row_mode mode)
{
    const struct table_use *use = use_first(locker->backend->shared, table, USE_LOCK);
    if (use == NULL || (use->slot == locker->backend->store.slot && use->next == 0))
        return STATUS_OK;
    struct probe probe;
    TRY(probe_row(locker, table, record, mode, SCOPE_STEP, &probe));
    return probe.is_blocked && !is_private(record, &probe) ? STATUS_WAIT : STATUS_OK;
}

int row_lock_is_held(struct locker *locker, const struct table_state *table, const struct record *record,
                     bool *is_held)
{
    struct probe probe;
    TRY(probe_row(locker, table, record, ROW_UPDATE, SCOPE_STEP, &probe));
    *is_held = probe.is_blocked || probe.own_step != 0;
    return STATUS_OK;
}

static void count_bulk_lock(struct locker *locker, struct held_table *held)
{
    if (held->bulk_step != locker->backend->step) {
        held->bulk_step = locker->backend->step;
        held->bulk_locks = 0;
    }
    if (++held->bulk_locks < BULK_ROW_LOCKS || held->all_rows_step != 0)
        return;
    held->use->lock.rows_through = use_table(locker->backend->shared, held->use)->last_commit;
    order_stores();
    held->use->lock.locks_rows = true;
    held->all_rows_step = locker->backend->step;
    held->locked_too_many = true;
}

static void note_grouping(struct table_use *use, uint64_t grouping)
{
    bool is_alike = grouping != 0 && (use->lock.grouping == 0 || use->lock.grouping == grouping);
    use->lock.grouping = is_alike ? grouping : UINT64_MAX;
}

int row_lock_try(struct locker *locker, struct held_table *held, const struct record *record,
                 enum row_mode mode, enum lock_scope scope)
{
    locker->last_lock = 0;
    locker->last_lock_is_listed = false;
    struct probe probe;
    TRY(probe_row(locker, use_table(locker->backend->shared, held->use), record, mode, scope, &probe));
    if (is_private(record, &probe))
        return STATUS_OK;
    if (probe.is_blocked) {
        locker->wanted_row = mode >= ROW_UPDATE && probe.own_step == 0 ? probe.hash : 0;
        return STATUS_WAIT;
    }
    locker->last_lock_is_first = probe.own_step == 0;
    if (locker->last_lock_is_first)
        TRY(row_counts_add(locker, held, 1, 0));
    if (probe.is_covered || (scope <= SCOPE_BULK && covers_row(held->use, record) && !probe.is_shared))
        return STATUS_OK;

    locker->last_lock = probe.hash;
    occupy(locker, probe.vacancy, locker->last_lock, mode, scope);
    locker->last_owner = probe.vacancy->owner;
    held->row_locks++;
    if (scope == SCOPE_CURSOR) {
        held->cursor_locks++;
        held->locking_cursors |= UINT64_C(1) << locker->cursor;
    }
    if (scope == SCOPE_TRANSACTION)
        table_lock_hold_until_end(locker, held);
    locker->last_lock_is_listed = !probe.is_own && mode > ROW_KEY_SHARE;
    if (locker->last_lock_is_listed) {
        note_grouping(held->use, locker->grouping);
        held_rows_add(locker->backend, held->id, record->key, cell_step(probe.vacancy));
    }
    if (held->locked_keys.length > NAMED_KEY_BYTES ||
        buffer_append_counted(&held->locked_keys, record->key) < 0)
        held->locked_too_many = true;
    if (scope == SCOPE_BULK)
        count_bulk_lock(locker, held);
    return STATUS_OK;
}

enum lock_scope row_lock_scope_of_keys(const struct locker *locker)
{
    return locker->is_serializable ? SCOPE_TRANSACTION : SCOPE_STEP;
}

int row_lock_try_key(struct locker *locker, struct held_table *held, uint64_t tree, struct slice key)
{
    uint64_t hash = row_lock_hash(locker, tree, key);
    enum lock_scope scope = row_lock_scope_of_keys(locker);
    struct probe probe;
    TRY(look_up(locker, hash, ROW_EXCLUSIVE, scope, &probe));
    if (probe.is_covered)
        return STATUS_OK;
    for (const struct table_use *use =
             use_first(locker->backend->shared, use_table(locker->backend->shared, held->use), USE_LOCK);
         use != NULL; use = use_next(locker->backend->shared, use)) {
        if (use != held->use && use->lock.locks_keys)
            add_blocker(locker, &probe, use->slot);
    }
    if (probe.is_blocked)
        return STATUS_WAIT;
    if (held->all_keys_step != 0)
        return STATUS_OK;
    occupy(locker, probe.vacancy, hash, ROW_EXCLUSIVE, scope);
    if (scope == SCOPE_TRANSACTION)
        table_lock_hold_until_end(locker, held);
    if (++held->key_locks >= BULK_KEY_LOCKS) {
        held->use->lock.locks_keys = true;
        held->all_keys_step =
            scope == SCOPE_TRANSACTION ? locker->backend->first_step : locker->backend->step;
    }
    return STATUS_OK;
}

static int look_up_group(struct locker *locker, uint64_t grouping, struct slice group, uint64_t *hash,
                         struct probe *probe)
{
    *hash = row_lock_hash(locker, ~grouping, group);
    TRY(look_up(locker, *hash, ROW_EXCLUSIVE, SCOPE_STEP, probe));
    return probe->is_blocked ? STATUS_WAIT : STATUS_OK;
}

int row_lock_test_group(struct locker *locker, uint64_t grouping, struct slice group)
{
    uint64_t hash;
    struct probe probe;
    return look_up_group(locker, grouping, group, &hash, &probe);
}

int row_lock_take_group(struct locker *locker, uint64_t grouping, struct slice group)
{
    uint64_t hash;
    struct probe probe;
    TRY(look_up_group(locker, grouping, group, &hash, &probe));
    if (!probe.is_covered)
        occupy(locker, probe.vacancy, hash, ROW_EXCLUSIVE, SCOPE_STEP);
    return STATUS_OK;
}

int row_lock_count_places(struct locker *locker, uint64_t grouping, struct slice group,
                          const struct slot_set *left_out, int *count)
{
    uint64_t hash = row_lock_hash(locker, ~grouping, group);
    struct cells cells;
    TRY(lock_table_cells(locker->backend, lock_table_partition(hash), false, &cells));
    for (uint64_t at = hash; cells.items[at & cells.mask].hash != 0; at++) {
        const struct cell *cell = &cells.items[at & cells.mask];
        *count += cell->hash == hash && cell_is_live(locker->backend->shared, cell) &&
                  !slot_set_has(left_out, cell_slot(cell));
    }
    return STATUS_OK;
}

int row_lock_take_place(struct locker *locker, uint64_t grouping, struct slice group)
{
    struct probe probe;
    TRY(look_up(locker, row_lock_hash(locker, ~grouping, group), ROW_KEY_SHARE, SCOPE_STEP, &probe));
    occupy(locker, probe.vacancy, probe.hash, ROW_KEY_SHARE, SCOPE_STEP);
    return STATUS_OK;
}

int row_lock_step(struct locker *locker, const struct held_table *held, struct slice key, uint64_t *step)
{
    struct probe probe;
    TRY(look_up(locker, row_lock_hash(locker, held->id, key), ROW_KEY_SHARE, SCOPE_STEP, &probe));
    *step = probe.own_step != 0 ? probe.own_step : held->all_rows_step;
    return STATUS_OK;
}

static bool is_own_since(const struct locker *locker, const struct cell *cell, uint64_t step)
{
    return cell_slot(cell) == locker->backend->store.slot && cell_step(cell) >= step;
}

/* Releases the transaction's locks from this step on, and makes those of this set of cursors ordinary ones.
 */
static int sweep_table(struct locker *locker, uint64_t step, uint64_t cursors)
{
    for (int partition = 0; partition < LOCK_PARTITIONS; partition++) {
        struct cells cells;
        TRY(lock_table_cells(locker->backend, partition, false, &cells));
        for (struct cell *cell = cells.items; cell <= cells.items + cells.mask; cell++) {
            if (is_own_since(locker, cell, step))
                cell->owner = 0;
            else if (is_own_since(locker, cell, 0) && (cursors >> cell_cursor(cell) & 1) != 0)
                cell->owner = without_cursor(cell);
        }
    }
    return STATUS_OK;
}

int row_lock_release_steps(struct locker *locker, uint64_t step)
{
    if (locker->backend->state->top_step < step)
        return STATUS_OK;
    if (step <= locker->forgotten_step || step <= locker->backend->first_step) {
        TRY(sweep_table(locker, step, 0));
        locker->forgotten_step = step - 1;
        locker->taken.length = 0;
    }
    for (; locker->taken.length > 0; locker->taken.length -= sizeof(struct taken_lock)) {
        const struct taken_lock *lock =
            (const struct taken_lock *)(locker->taken.data + locker->taken.length) - 1;
        struct cells cells;
        if (lock->step < step)
            break;
        TRY(lock_table_cells(locker->backend, lock_table_partition(lock->hash), false, &cells));
        for (uint64_t at = lock->hash; cells.items[at & cells.mask].hash != 0; at++) {
            if (is_own_since(locker, &cells.items[at & cells.mask], step))
                cells.items[at & cells.mask].owner = 0;
        }
    }
    return STATUS_OK;
}

static bool has_gone(void *context, const struct held_row *row)
{
    struct locker *locker = context;
    struct probe probe;
    return look_up(locker, row_lock_hash(locker, row->table, held_row_key(row)), ROW_SHARE, SCOPE_STEP,
                   &probe) == STATUS_OK &&
           !probe.is_own;
}

void row_lock_forget_released(struct locker *locker)
{
    held_rows_release(locker->backend, has_gone, locker);
}

static bool is_last_locked(void *context, const struct held_row *row)
{
    const struct locker *locker = context;
    return row->step == locker->backend->step &&
           row_lock_hash(locker, row->table, held_row_key(row)) == locker->last_lock;
}

int row_lock_release_last(struct locker *locker)
{
    struct cells cells;
    TRY(lock_table_cells(locker->backend, lock_table_partition(locker->last_lock), false, &cells));
    for (uint64_t at = locker->last_lock; cells.items[at & cells.mask].hash != 0; at++) {
        struct cell *cell = &cells.items[at & cells.mask];
        if (cell->hash == locker->last_lock && cell->owner == locker->last_owner &&
            cell_step(cell) == locker->backend->step)
            cell->owner = 0;
    }
    if (locker->last_lock_is_listed)
        held_rows_release(locker->backend, is_last_locked, locker);
    locker->last_lock = 0;
    return STATUS_OK;
}

int row_lock_keep_only_cursors(struct locker *locker, uint64_t cursors)
{
    uint64_t others = 0;
    for (int i = 0; i < locker->table_count; i++)
        others |= locker->tables[i].locking_cursors & ~cursors;
    return others == 0 ? STATUS_OK : sweep_table(locker, UINT64_MAX, others);
}

void lock_begin_serializable(struct locker *locker)
{
    locker->is_serializable = true;
}

bool lock_is_serializable(const struct locker *locker)
{
    return locker->is_serializable;
}

void lock_set_cursor(struct locker *locker, int cursor)
{
    locker->cursor = cursor;
}
