/* Row locks: an open hash table in the shared file's annex, of 64-bit hashes of (tree, key). A new unique key
 * is locked in the same way.
 *
 * A cell is live while its step is not below its owner's live_from, so one store releases all of a
 * transaction's locks. Dead cells are used again, and when half the cells have been used the live ones are
 * copied to a new table, sized for them. board.lock_table names the table in one word: its size as a power of
 * two, and which of the two places for that size it is in. The places of all sizes are disjoint, so a writer
 * that dies while copying leaves the old table whole. */
#include "txn/state.h"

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

static bool is_live(const struct board *board, const struct cell *cell)
{
    const struct peer *peer = &board->peers[cell_slot(cell)];
    return cell->owner != 0 &&
           cell_step(cell) >= (cell_cursor(cell) != 0 ? peer->cursor_live_from : peer->live_from);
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

/* Both places of a size are mapped together, at twice that size into the annex. */
static int map_cells(struct txn *txn, uint32_t name, bool is_new_size, struct cells *cells)
{
    void *annex;
    size_t bytes = table_bytes(name);
    TRY(link_map_annex(&txn->link, 2 * bytes, 2 * bytes, is_new_size, &annex));
    cells->items = (struct cell *)((char *)annex + name % 2 * bytes);
    cells->mask = bytes / sizeof(struct cell) - 1;
    return STATUS_OK;
}

static int current_cells(struct txn *txn, struct cells *cells)
{
    if (txn->board->lock_table != 0)
        return map_cells(txn, txn->board->lock_table, false, cells);
    TRY(map_cells(txn, SMALLEST_POWER * 2, true, cells));
    txn->board->lock_table = SMALLEST_POWER * 2;
    return STATUS_OK;
}

static int refill(struct txn *txn, const struct cell *live, size_t count, struct cells *cells)
{
    uint32_t old_name = txn->board->lock_table;
    uint32_t power = SMALLEST_POWER;
    while (((size_t)1 << power) < 3 * count)
        power++;
    if (power > LARGEST_POWER)
        return diag_error(txn->diag, ERR_LIMIT,
                          "Transactions hold %zu rows between them, which is the limit.", count);
    bool is_new_size = power != old_name / 2;
    uint32_t name = is_new_size ? power * 2 : old_name ^ 1;
    TRY(map_cells(txn, name, is_new_size, cells));
    memset(cells->items, 0, table_bytes(name));
    for (size_t i = 0; i < count; i++) {
        uint64_t at = live[i].hash & cells->mask;
        while (cells->items[at].hash != 0)
            at = (at + 1) & cells->mask;
        cells->items[at] = live[i];
    }
    board_order_stores();
    txn->board->lock_table = name;
    board_order_stores();
    txn->board->lock_cells_used = count;
    if (is_new_size)
        link_discard_annex(&txn->link, 2 * table_bytes(old_name), 2 * table_bytes(old_name));
    return STATUS_OK;
}

static int rebuild(struct txn *txn, struct cells *cells)
{
    struct buffer live = { 0 };
    int status = STATUS_OK;
    for (uint64_t at = 0; at <= cells->mask && status == STATUS_OK; at++) {
        if (is_live(txn->board, &cells->items[at]))
            status = buffer_append(&live, &cells->items[at], sizeof(struct cell));
    }
    if (status == STATUS_OK)
        status = refill(txn, (const struct cell *)live.data, live.length / sizeof(struct cell), cells);
    buffer_free(&live);
    return status;
}

/* What the table says about one hash. */
struct probe {
    struct cells cells;
    struct cell *vacancy;
    bool is_blocked;   /* txn->blockers says by whom */
    bool is_covered;   /* this transaction holds it as strongly, and for as long */
    uint64_t own_step; /* the earliest in which it locked it at all, or 0 */
    bool is_shared;    /* another transaction holds it in a mode that does not conflict */
};

static void add_blocker(struct txn *txn, struct probe *probe, int slot)
{
    wait_add_blocker(txn, slot, !probe->is_blocked);
    probe->is_blocked = true;
}

static bool lasts_for(const struct txn *txn, const struct cell *cell, enum lock_scope scope)
{
    if (scope == SCOPE_CURSOR)
        return cell_cursor(cell) == txn->cursor;
    return scope != SCOPE_TRANSACTION || cell_step(cell) <= txn->first_step;
}

static int look_up(struct txn *txn, uint64_t hash, enum row_mode mode, enum lock_scope scope,
                   struct probe *probe)
{
    *probe = (struct probe){ 0 };
    TRY(current_cells(txn, &probe->cells));
    if (txn->board->lock_cells_used > probe->cells.mask / 2)
        TRY(rebuild(txn, &probe->cells));
    for (uint64_t at = hash;; at++) {
        struct cell *cell = &probe->cells.items[at & probe->cells.mask];
        if (!is_live(txn->board, cell)) {
            if (probe->vacancy == NULL)
                probe->vacancy = cell;
            if (cell->hash == 0)
                return STATUS_OK;
        } else if (cell->hash == hash && cell_slot(cell) == txn->link.slot) {
            probe->is_covered |= cell_mode(cell) >= mode && lasts_for(txn, cell, scope);
            if (probe->own_step == 0 || cell_step(cell) < probe->own_step)
                probe->own_step = cell_step(cell);
        } else if (cell->hash == hash && modes_conflict(mode, cell_mode(cell))) {
            add_blocker(txn, probe, cell_slot(cell));
        } else if (cell->hash == hash) {
            probe->is_shared = true;
        }
    }
}

static void occupy(struct txn *txn, struct cell *cell, uint64_t hash, enum row_mode mode,
                   enum lock_scope scope)
{
    uint64_t step = scope == SCOPE_TRANSACTION ? txn->first_step : txn->step;
    txn->board->lock_cells_used += cell->hash == 0;
    txn->peer->top_step = txn->step;
    board_order_stores();
    cell->hash = hash;
    board_order_stores();
    cell->owner = (scope == SCOPE_CURSOR ? (uint64_t)txn->cursor << CURSOR_SHIFT : 0) |
                  (step << SLOT_BITS | (uint64_t)txn->link.slot) << MODE_BITS | mode;
}

static uint64_t row_lock_hash(const struct txn *txn, uint64_t tree, struct slice key)
{
    uint64_t hash = hash_bytes(txn->board->hash_seed + tree, key);
    return hash == 0 ? 1 : hash;
}

static bool covers_row(const struct claim *claim, const struct record *record)
{
    return claim->lock.locks_rows && record->commit <= claim->lock.rows_through;
}

/* A lock on all rows was taken without looking at the cells, so it does not count against a row's holder. */
static int probe_row(struct txn *txn, const struct table_state *table, const struct record *record,
                     enum row_mode mode, enum lock_scope scope, struct probe *probe)
{
    TRY(look_up(txn, row_lock_hash(txn, table->id, record->key), mode, scope, probe));
    if (probe->own_step != 0)
        return STATUS_OK;
    for (const struct claim *claim = claim_first(txn->board, table, CLAIM_LOCK); claim != NULL;
         claim = claim_next(txn->board, claim)) {
        if (claim->slot != txn->link.slot && covers_row(claim, record))
            add_blocker(txn, probe, claim->slot);
    }
    return STATUS_OK;
}

/* A row that the transaction wrote is either locked already or unknown to others. */
static bool is_private(const struct record *record, const struct probe *probe)
{
    return record->commit == 0 && probe->own_step == 0;
}

/* STATUS_WAIT if the row could not be locked in this mode now. */
int row_lock_test(struct txn *txn, const struct table_state *table, const struct record *record,
                  enum row_mode mode)
{
    if (table->claims[CLAIM_LOCK] == 0)
        return STATUS_OK;
    struct probe probe;
    TRY(probe_row(txn, table, record, mode, SCOPE_STEP, &probe));
    return probe.is_blocked && !is_private(record, &probe) ? STATUS_WAIT : STATUS_OK;
}

/* Whether anyone at all, this transaction included, has the row locked. */
int row_lock_is_held(struct txn *txn, const struct table_state *table, const struct record *record,
                     bool *is_held)
{
    struct probe probe;
    TRY(probe_row(txn, table, record, ROW_UPDATE, SCOPE_STEP, &probe));
    *is_held = probe.is_blocked || probe.own_step != 0;
    return STATUS_OK;
}

static void count_bulk_lock(struct txn *txn, struct held_table *held)
{
    if (held->bulk_step != txn->step) {
        held->bulk_step = txn->step;
        held->bulk_locks = 0;
    }
    if (++held->bulk_locks < BULK_ROW_LOCKS || held->all_rows_step != 0)
        return;
    held->claim->lock.rows_through = claim_table(txn->board, held->claim)->last_commit;
    board_order_stores();
    held->claim->lock.locks_rows = true;
    held->all_rows_step = txn->step;
    held->locked_too_many = true;
}

static void note_grouping(struct claim *claim, uint64_t grouping)
{
    bool is_alike = grouping != 0 && (claim->lock.grouping == 0 || claim->lock.grouping == grouping);
    claim->lock.grouping = is_alike ? grouping : UINT64_MAX;
}

int row_lock_try(struct txn *txn, struct held_table *held, const struct record *record, enum row_mode mode,
                 enum lock_scope scope)
{
    txn->last_lock = 0;
    struct probe probe;
    TRY(probe_row(txn, claim_table(txn->board, held->claim), record, mode, scope, &probe));
    if (is_private(record, &probe))
        return STATUS_OK;
    if (probe.is_blocked)
        return STATUS_WAIT;
    txn->last_lock_is_first = probe.own_step == 0;
    if (txn->last_lock_is_first)
        TRY(tally_add(txn, held, 1, 0));
    if (probe.is_covered || (scope <= SCOPE_BULK && covers_row(held->claim, record) && !probe.is_shared))
        return STATUS_OK;

    txn->last_lock = row_lock_hash(txn, held->id, record->key);
    occupy(txn, probe.vacancy, txn->last_lock, mode, scope);
    held->row_locks++;
    if (scope == SCOPE_CURSOR) {
        held->cursor_locks++;
        held->locking_cursors |= UINT64_C(1) << txn->cursor;
    }
    if (scope == SCOPE_TRANSACTION)
        table_lock_hold_until_end(txn, held);
    if (probe.own_step == 0 && mode >= ROW_UPDATE)
        note_grouping(held->claim, txn->grouping);
    if (held->locked_keys.length > NAMED_KEY_BYTES ||
        buffer_append_counted(&held->locked_keys, record->key) < 0)
        held->locked_too_many = true;
    if (scope == SCOPE_BULK)
        count_bulk_lock(txn, held);
    return STATUS_OK;
}

enum lock_scope row_lock_scope_of_keys(const struct txn *txn)
{
    return txn->is_serializable ? SCOPE_TRANSACTION : SCOPE_STEP;
}

/* Locks a unique key that is not in the table. */
int row_lock_try_key(struct txn *txn, struct held_table *held, uint64_t tree, struct slice key)
{
    uint64_t hash = row_lock_hash(txn, tree, key);
    enum lock_scope scope = row_lock_scope_of_keys(txn);
    struct probe probe;
    TRY(look_up(txn, hash, ROW_EXCLUSIVE, scope, &probe));
    if (probe.is_covered)
        return STATUS_OK;
    for (const struct claim *claim =
             claim_first(txn->board, claim_table(txn->board, held->claim), CLAIM_LOCK);
         claim != NULL; claim = claim_next(txn->board, claim)) {
        if (claim != held->claim && claim->lock.locks_keys)
            add_blocker(txn, &probe, claim->slot);
    }
    if (probe.is_blocked)
        return STATUS_WAIT;
    if (held->all_keys_step != 0)
        return STATUS_OK;
    occupy(txn, probe.vacancy, hash, ROW_EXCLUSIVE, scope);
    if (scope == SCOPE_TRANSACTION)
        table_lock_hold_until_end(txn, held);
    if (++held->key_locks >= BULK_KEY_LOCKS) {
        held->claim->lock.locks_keys = true;
        held->all_keys_step = scope == SCOPE_TRANSACTION ? txn->first_step : txn->step;
    }
    return STATUS_OK;
}

static int look_up_group(struct txn *txn, uint64_t grouping, struct slice group, uint64_t *hash,
                         struct probe *probe)
{
    *hash = row_lock_hash(txn, ~grouping, group);
    TRY(look_up(txn, *hash, ROW_EXCLUSIVE, SCOPE_STEP, probe));
    return probe->is_blocked ? STATUS_WAIT : STATUS_OK;
}

int row_lock_test_group(struct txn *txn, uint64_t grouping, struct slice group)
{
    uint64_t hash;
    struct probe probe;
    return look_up_group(txn, grouping, group, &hash, &probe);
}

int row_lock_take_group(struct txn *txn, uint64_t grouping, struct slice group)
{
    uint64_t hash;
    struct probe probe;
    TRY(look_up_group(txn, grouping, group, &hash, &probe));
    if (!probe.is_covered)
        occupy(txn, probe.vacancy, hash, ROW_EXCLUSIVE, SCOPE_STEP);
    return STATUS_OK;
}

/* The step whose undoing would free a row that the transaction holds. */
int row_lock_step(struct txn *txn, const struct held_table *held, struct slice key, uint64_t *step)
{
    struct probe probe;
    TRY(look_up(txn, row_lock_hash(txn, held->id, key), ROW_KEY_SHARE, SCOPE_STEP, &probe));
    *step = probe.own_step != 0 ? probe.own_step : held->all_rows_step;
    return STATUS_OK;
}

int row_lock_release_steps(struct txn *txn, uint64_t step)
{
    if (txn->peer->top_step < step)
        return STATUS_OK;
    struct cells cells;
    TRY(current_cells(txn, &cells));
    for (struct cell *cell = cells.items; cell <= cells.items + cells.mask; cell++) {
        if (cell_slot(cell) == txn->link.slot && cell_step(cell) >= step)
            cell->owner = 0;
    }
    return STATUS_OK;
}

int row_lock_release_last(struct txn *txn)
{
    struct cells cells;
    TRY(current_cells(txn, &cells));
    for (uint64_t at = txn->last_lock; cells.items[at & cells.mask].hash != 0; at++) {
        struct cell *cell = &cells.items[at & cells.mask];
        if (cell->hash == txn->last_lock && cell_slot(cell) == txn->link.slot && cell_step(cell) == txn->step)
            cell->owner = 0;
    }
    txn->last_lock = 0;
    return STATUS_OK;
}

/* The locks of all other cursors become ordinary ones. */
int row_lock_keep_only_cursors(struct txn *txn, uint64_t cursors)
{
    uint64_t others = 0;
    for (int i = 0; i < txn->table_count; i++)
        others |= txn->tables[i].locking_cursors & ~cursors;
    if (others == 0)
        return STATUS_OK;
    struct cells cells;
    TRY(current_cells(txn, &cells));
    for (struct cell *cell = cells.items; cell <= cells.items + cells.mask; cell++) {
        if (cell_slot(cell) == txn->link.slot && (others >> cell_cursor(cell) & 1) != 0)
            cell->owner = without_cursor(cell);
    }
    return STATUS_OK;
}

void row_lock_release_all_but_cursors(struct peer *peer)
{
    peer->live_from = peer->top_step + 1;
}

void row_lock_release_all(struct peer *peer)
{
    row_lock_release_all_but_cursors(peer);
    peer->cursor_live_from = peer->live_from;
}
