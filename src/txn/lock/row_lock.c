/* Row locks: an open hash table in the shared file, of 64-bit hashes of (tree, key). A new unique key
 * is locked in the same way.
 *
 * A cell is live while its step is not below its owner's live_from, so one store releases all of a
 * transaction's locks. Dead cells are used again, and when half the cells have been used the live ones are
 * copied to a new table, sized for them. shared->lock_table names the table in one word: its size as a power
 * of two, and which of the two places for that size it is in. The places of all sizes are disjoint, so a
 * writer that dies while copying leaves the old table whole. */
#include "base/buffer.h"
#include "base/diag.h"
#include "base/hash.h"
#include "storage/store.h"
#include "txn/lock/lock.h"
#include "txn/lock/locker.h"
#include "txn/shm/backend.h"
#include "txn/shm/shared_state.h"
#include "txn/table/layout.h"

enum {
    SMALLEST_POWER = 11,
    LARGEST_POWER = 28,
    MODE_BITS = 2,
    SLOT_BITS = 10,
    CURSOR_SHIFT = 58,
    BULK_ROW_LOCKS = 100000, /* a statement that takes more locks the table's existing rows instead */
    BULK_KEY_LOCKS = 250000, /* a transaction that adds more keys keeps others from adding any */
    NAMED_KEY_BYTES = 16 * 1024,
};

_Static_assert(LIMIT_CONNECTIONS <= 1 << SLOT_BITS, "a cell must be able to name any slot");

struct cell {
    uint64_t hash;  /* 0 if the cell was never used */
    uint64_t owner; /* cursor or 0, step, slot, mode; 0 if it was released alone */
};

struct cells {
    struct cell *items;
    uint64_t mask;
};

static int cell_cursor(const struct cell *cell)
{
    return (int)(cell->owner >> CURSOR_SHIFT);
}

static uint64_t without_cursor(const struct cell *cell)
{
    return cell->owner & ((UINT64_C(1) << CURSOR_SHIFT) - 1);
}

static uint64_t cell_step(const struct cell *cell)
{
    return without_cursor(cell) >> (SLOT_BITS + MODE_BITS);
}

static int cell_slot(const struct cell *cell)
{
    return (int)(cell->owner >> MODE_BITS) & ((1 << SLOT_BITS) - 1);
}

static enum row_mode cell_mode(const struct cell *cell)
{
    return (enum row_mode)(cell->owner & ((1 << MODE_BITS) - 1));
}

static bool is_live(const struct shared_state *shared, const struct cell *cell)
{
    const struct backend_state *state = &shared->backends[cell_slot(cell)];
    return cell->owner != 0 &&
           cell_step(cell) >= (cell_cursor(cell) != 0 ? state->cursor_live_from : state->live_from);
}

/* Each mode conflicts with those that are as far from the other end of the order, or further. */
static bool modes_conflict(enum row_mode a, enum row_mode b)
{
    return (int)a + (int)b >= ROW_EXCLUSIVE;
}

static size_t table_bytes(uint32_t name)
{
    return sizeof(struct cell) << (name / 2);
}

/* Both places of a size are mapped together, at twice that size into the lock segment. */
static int map_cells(struct locker *locker, uint32_t name, bool is_new_size, struct cells *cells)
{
    void *segment;
    size_t bytes = table_bytes(name);
    TRY(store_map_segment(&locker->backend->store, 2 * bytes, 2 * bytes, is_new_size, &segment));
    cells->items = (struct cell *)((char *)segment + name % 2 * bytes);
    cells->mask = bytes / sizeof(struct cell) - 1;
    return STATUS_OK;
}

static int current_cells(struct locker *locker, struct cells *cells)
{
    if (locker->backend->shared->lock_table != 0)
        return map_cells(locker, locker->backend->shared->lock_table, false, cells);
    TRY(map_cells(locker, SMALLEST_POWER * 2, true, cells));
    locker->backend->shared->lock_table = SMALLEST_POWER * 2;
    return STATUS_OK;
}

static int refill(struct locker *locker, const struct cell *live, size_t count, struct cells *cells)
{
    uint32_t old_name = locker->backend->shared->lock_table;
    uint32_t power = SMALLEST_POWER;
    while (((size_t)1 << power) < 3 * count)
        power++;
    if (power > LARGEST_POWER)
        return diag_error(locker->backend->diag, ERR_LIMIT,
                          "Transactions hold %zu rows between them, which is the limit.", count);
    bool is_new_size = power != old_name / 2;
    uint32_t name = is_new_size ? power * 2 : old_name ^ 1;
    TRY(map_cells(locker, name, is_new_size, cells));
    memset(cells->items, 0, table_bytes(name));
    for (size_t i = 0; i < count; i++) {
        uint64_t at = live[i].hash & cells->mask;
        while (cells->items[at].hash != 0)
            at = (at + 1) & cells->mask;
        cells->items[at] = live[i];
    }
    order_stores();
    locker->backend->shared->lock_table = name;
    order_stores();
    locker->backend->shared->lock_cells_used = count;
    if (is_new_size)
        store_discard_segment(&locker->backend->store, 2 * table_bytes(old_name), 2 * table_bytes(old_name));
    return STATUS_OK;
}

static int rebuild(struct locker *locker, struct cells *cells)
{
    struct buffer live = { 0 };
    int status = STATUS_OK;
    for (uint64_t at = 0; at <= cells->mask && status == STATUS_OK; at++) {
        if (is_live(locker->backend->shared, &cells->items[at]))
            status = buffer_append(&live, &cells->items[at], sizeof(struct cell));
    }
    if (status == STATUS_OK)
        status = refill(locker, (const struct cell *)live.data, live.length / sizeof(struct cell), cells);
    buffer_free(&live);
    return status;
}

/* What the table says about one hash. */
struct probe {
    struct cells cells;
    struct cell *vacancy;
    bool is_blocked;   /* locker->blockers says by whom */
    bool is_covered;   /* this transaction holds it as strongly, and for as long */
    uint64_t own_step; /* the earliest in which it locked it at all, or 0 */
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
    *probe = (struct probe){ 0 };
    TRY(current_cells(locker, &probe->cells));
    if (locker->backend->shared->lock_cells_used > probe->cells.mask / 2)
        TRY(rebuild(locker, &probe->cells));
    for (uint64_t at = hash;; at++) {
        struct cell *cell = &probe->cells.items[at & probe->cells.mask];
        if (!is_live(locker->backend->shared, cell)) {
            if (probe->vacancy == NULL)
                probe->vacancy = cell;
            if (cell->hash == 0)
                return STATUS_OK;
        } else if (cell->hash == hash && cell_slot(cell) == locker->backend->store.slot) {
            probe->is_covered |= cell_mode(cell) >= mode && lasts_for(locker, cell, scope);
            if (probe->own_step == 0 || cell_step(cell) < probe->own_step)
                probe->own_step = cell_step(cell);
        } else if (cell->hash == hash && modes_conflict(mode, cell_mode(cell))) {
            add_blocker(locker, probe, cell_slot(cell));
        } else if (cell->hash == hash) {
            probe->is_shared = true;
        }
    }
}

static void occupy(struct locker *locker, struct cell *cell, uint64_t hash, enum row_mode mode,
                   enum lock_scope scope)
{
    uint64_t step = scope == SCOPE_TRANSACTION ? locker->backend->first_step : locker->backend->step;
    locker->backend->shared->lock_cells_used += cell->hash == 0;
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
    if (table->uses[USE_LOCK] == 0)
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
    struct probe probe;
    TRY(probe_row(locker, use_table(locker->backend->shared, held->use), record, mode, scope, &probe));
    if (is_private(record, &probe))
        return STATUS_OK;
    if (probe.is_blocked)
        return STATUS_WAIT;
    locker->last_lock_is_first = probe.own_step == 0;
    if (locker->last_lock_is_first)
        TRY(row_counts_add(locker, held, 1, 0));
    if (probe.is_covered || (scope <= SCOPE_BULK && covers_row(held->use, record) && !probe.is_shared))
        return STATUS_OK;

    locker->last_lock = row_lock_hash(locker, held->id, record->key);
    occupy(locker, probe.vacancy, locker->last_lock, mode, scope);
    locker->last_owner = probe.vacancy->owner;
    held->row_locks++;
    if (scope == SCOPE_CURSOR) {
        held->cursor_locks++;
        held->locking_cursors |= UINT64_C(1) << locker->cursor;
    }
    if (scope == SCOPE_TRANSACTION)
        table_lock_hold_until_end(locker, held);
    if (probe.own_step == 0 && mode >= ROW_UPDATE)
        note_grouping(held->use, locker->grouping);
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

int row_lock_step(struct locker *locker, const struct held_table *held, struct slice key, uint64_t *step)
{
    struct probe probe;
    TRY(look_up(locker, row_lock_hash(locker, held->id, key), ROW_KEY_SHARE, SCOPE_STEP, &probe));
    *step = probe.own_step != 0 ? probe.own_step : held->all_rows_step;
    return STATUS_OK;
}

int row_lock_release_steps(struct locker *locker, uint64_t step)
{
    if (locker->backend->state->top_step < step)
        return STATUS_OK;
    struct cells cells;
    TRY(current_cells(locker, &cells));
    for (struct cell *cell = cells.items; cell <= cells.items + cells.mask; cell++) {
        if (cell_slot(cell) == locker->backend->store.slot && cell_step(cell) >= step)
            cell->owner = 0;
    }
    return STATUS_OK;
}

int row_lock_release_last(struct locker *locker)
{
    struct cells cells;
    TRY(current_cells(locker, &cells));
    for (uint64_t at = locker->last_lock; cells.items[at & cells.mask].hash != 0; at++) {
        struct cell *cell = &cells.items[at & cells.mask];
        if (cell->hash == locker->last_lock && cell->owner == locker->last_owner &&
            cell_step(cell) == locker->backend->step)
            cell->owner = 0;
    }
    locker->last_lock = 0;
    return STATUS_OK;
}

int row_lock_keep_only_cursors(struct locker *locker, uint64_t cursors)
{
    uint64_t others = 0;
    for (int i = 0; i < locker->table_count; i++)
        others |= locker->tables[i].locking_cursors & ~cursors;
    if (others == 0)
        return STATUS_OK;
    struct cells cells;
    TRY(current_cells(locker, &cells));
    for (struct cell *cell = cells.items; cell <= cells.items + cells.mask; cell++) {
        if (cell_slot(cell) == locker->backend->store.slot && (others >> cell_cursor(cell) & 1) != 0)
            cell->owner = without_cursor(cell);
    }
    return STATUS_OK;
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
