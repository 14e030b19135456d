/* Row and table locks against a list of the locks that each transaction was granted. A request must be
 * refused just when another's list has a lock in its way. Most requests are for a few rows. Some lock so many
 * that the lock table grows, and is later rebuilt smaller. */
#include "tests/unit/model.h"
#include "tests/unit/model_table.h"
#include "txn/lock_row.h"
#include "txn/txn.h"

enum {
    TABLES = 2,
    ROWS = 1500,
    BUSY_ROWS = 6,
    CURSORS = 3,
    WHOLE_TABLE = -1,
    UNTIL_END = 0, /* the step of a lock that no undo gives up */
};

static const bool row_conflicts[4][4] = {
    [ROW_KEY_SHARE] = { [ROW_EXCLUSIVE] = true },
    [ROW_SHARE] = { [ROW_UPDATE] = true, [ROW_EXCLUSIVE] = true },
    [ROW_UPDATE] = { [ROW_SHARE] = true, [ROW_UPDATE] = true, [ROW_EXCLUSIVE] = true },
    [ROW_EXCLUSIVE] = { true, true, true, true },
};

static const bool table_conflicts[TABLE_MODE_COUNT][TABLE_MODE_COUNT] = {
    [TABLE_HOLD] = { [TABLE_EXCLUSIVE] = true },
    [TABLE_WRITE] = { [TABLE_SHARE] = true, [TABLE_EXCLUSIVE] = true },
    [TABLE_SHARE] = { [TABLE_WRITE] = true, [TABLE_EXCLUSIVE] = true },
    [TABLE_EXCLUSIVE] = { true, true, true, true },
};

static const int cursor_numbers[CURSORS] = { 1, 2, LOCK_CURSORS };

struct grant {
    int table;
    int row;
    int mode;
    uint64_t step;
    uint64_t cursor; /* its bit, or 0 */
};

struct holder {
    struct model_txn connection;
    struct txn *txn;
    uint64_t first_step;
    struct buffer grants;
    /* The cursors that have locked rows under its present locks on each table, and that have its TABLE_SHARE.
     */
    uint64_t locking_cursors[TABLES];
    uint64_t sharing_cursors[TABLES];
};

static struct holder holders[MODEL_TXNS];
static struct model_table tables[TABLES];
static struct buffer key;
static struct buffer copy;

/* ---- The reference ---- */

static struct grant *grants_of(const struct holder *holder, size_t *count)
{
    *count = holder->grants.length / sizeof(struct grant);
    return (struct grant *)holder->grants.data;
}

static void add_grant(struct holder *holder, struct grant grant)
{
    MODEL_OK(buffer_append(&holder->grants, &grant, sizeof grant));
}

/* Whether it has a lock in one of the modes that are marked. */
static bool holds(const struct holder *holder, int table, int row, const bool *modes)
{
    size_t count;
    const struct grant *grants = grants_of(holder, &count);
    for (size_t i = 0; i < count; i++) {
        if (grants[i].row == row && grants[i].table == table && modes[grants[i].mode])
            return true;
    }
    return false;
}

static bool holds_table(const struct holder *holder, int table)
{
    return holds(holder, table, WHOLE_TABLE, table_conflicts[TABLE_EXCLUSIVE]);
}

static bool shares_table(const struct holder *holder, int table)
{
    return holds(holder, table, WHOLE_TABLE, (const bool[TABLE_MODE_COUNT]){ [TABLE_SHARE] = true });
}

static bool is_blocked(const struct holder *asker, int table, int row, int mode)
{
    for (const struct holder *other = holders; other < holders + MODEL_TXNS; other++) {
        if (other != asker &&
            holds(other, table, row, row == WHOLE_TABLE ? table_conflicts[mode] : row_conflicts[mode]))
            return true;
    }
    return false;
}

static void forget_steps(struct holder *holder, uint64_t step)
{
    size_t count;
    size_t kept = 0;
    struct grant *grants = grants_of(holder, &count);
    for (size_t i = 0; i < count; i++) {
        if (grants[i].step < step)
            grants[kept++] = grants[i];
    }
    holder->grants.length = kept * sizeof *grants;
    for (int table = 0; table < TABLES; table++) {
        if (!holds_table(holder, table))
            holder->locking_cursors[table] = 0;
        if (!shares_table(holder, table))
            holder->sharing_cursors[table] = 0;
    }
}

/* The next transaction has the locks of these cursors, and keeps their tables from being dropped. */
static void pass_on(struct holder *holder, uint64_t cursors)
{
    size_t count;
    size_t kept = 0;
    struct grant *grants = grants_of(holder, &count);
    for (size_t i = 0; i < count; i++) {
        grants[i].step = UNTIL_END;
        if ((grants[i].cursor & cursors) != 0)
            grants[kept++] = grants[i];
    }
    holder->grants.length = kept * sizeof *grants;
    for (int table = 0; table < TABLES; table++) {
        holder->locking_cursors[table] &= cursors;
        holder->sharing_cursors[table] &= cursors;
        if (holder->locking_cursors[table] != 0)
            add_grant(holder, (struct grant){ table, WHOLE_TABLE, TABLE_HOLD, UNTIL_END, 0 });
        if (holder->sharing_cursors[table] != 0)
            add_grant(holder, (struct grant){ table, WHOLE_TABLE, TABLE_SHARE, UNTIL_END, 0 });
    }
    txn_begin_step(holder->txn);
    holder->first_step = txn_step(holder->txn);
}

/* ---- Requests ---- */

static struct holder *draw_holder(void)
{
    struct holder *holder = &holders[model_below(MODEL_TXNS)];
    if (model_chance(60))
        txn_begin_step(holder->txn);
    return holder;
}

static int draw_row(void)
{
    return model_below(model_chance(75) ? BUSY_ROWS : ROWS);
}

static uint64_t switch_cursor(struct holder *holder)
{
    int cursor = cursor_numbers[model_below(CURSORS)];
    lock_set_cursor(txn_locker(holder->txn), cursor);
    return UINT64_C(1) << cursor;
}

static bool request_table(struct holder *holder, int table, enum table_mode mode, bool until_end)
{
    bool is_refused = is_blocked(holder, table, WHOLE_TABLE, (int)mode);
    int status =
        (until_end ? lock_table_until_end : lock_table)(txn_locker(holder->txn), &tables[table].layout, mode);
    MODEL_EQUAL(status, is_refused ? STATUS_LATE : STATUS_OK);
    if (!is_refused)
        add_grant(holder, (struct grant){ table, WHOLE_TABLE, (int)mode,
                                          until_end ? UNTIL_END : txn_step(holder->txn), 0 });
    return !is_refused;
}

static bool request_row(struct holder *holder, int table, int row, enum row_mode mode, enum lock_scope scope)
{
    struct row_request request = { .layout = &tables[table].layout,
                                   .key = model_encode(&key, &tables[table], BY_TABLE_KEY, row),
                                   .mode = mode,
                                   .skip_held = model_chance(50),
                                   .scope = scope };
    uint64_t cursor = switch_cursor(holder);
    struct record record;
    int status = lock_row(holder->txn, &request, &copy, &record);
    if (is_blocked(holder, table, row, (int)mode)) {
        MODEL_EQUAL(status, request.skip_held ? STATUS_END : STATUS_LATE);
        return false;
    }
    MODEL_OK(status);
    struct grant grant = { table, row, (int)mode, txn_step(holder->txn), scope == SCOPE_CURSOR ? cursor : 0 };
    if (scope == SCOPE_TRANSACTION) {
        grant.step = UNTIL_END;
        add_grant(holder, (struct grant){ table, WHOLE_TABLE, TABLE_HOLD, UNTIL_END, 0 });
    }
    add_grant(holder, grant);
    holder->locking_cursors[table] |= grant.cursor;
    return true;
}

/* ---- Operations ---- */

static void lock_one_row(void)
{
    struct holder *holder = draw_holder();
    int table = model_below(TABLES);
    if (!holds_table(holder, table) && !request_table(holder, table, TABLE_HOLD, false))
        return;
    int row = draw_row();
    enum row_mode mode = (enum row_mode)model_below(ROW_EXCLUSIVE + 1);
    enum lock_scope scope = (enum lock_scope)model_below(SCOPE_CURSOR + 1);
    if (request_row(holder, table, row, mode, scope) && scope != SCOPE_TRANSACTION && model_chance(15)) {
        MODEL_OK(unlock_last_row(holder->txn, &tables[table].layout, buffer_slice(&key)));
        holder->grants.length -= sizeof(struct grant);
    }
}

static void lock_many_rows(void)
{
    struct holder *holder = draw_holder();
    int table = model_below(TABLES);
    enum row_mode mode = (enum row_mode)model_below(ROW_EXCLUSIVE + 1);
    enum lock_scope scope = (enum lock_scope)model_below(SCOPE_CURSOR + 1);
    if (!request_table(holder, table, TABLE_HOLD, false))
        return;
    for (int row = model_below(ROWS / 2); row < ROWS; row++)
        request_row(holder, table, row, mode, scope);
}

static void lock_whole_table(void)
{
    struct holder *holder = draw_holder();
    int table = model_below(TABLES);
    enum table_mode mode = (enum table_mode)model_below(TABLE_MODE_COUNT);
    request_table(holder, table, mode, model_chance(20));
    if (model_chance(50))
        return;
    uint64_t cursor = switch_cursor(holder);
    bool is_shared = shares_table(holder, table);
    MODEL_EQUAL(lock_share_for_cursor(txn_locker(holder->txn), &tables[table].layout), is_shared);
    holder->sharing_cursors[table] |= is_shared ? cursor : 0;
}

static void ask_whether_held(void)
{
    struct holder *holder = draw_holder();
    int table = model_below(TABLES);
    int row = draw_row();
    struct record record = { .key = model_encode(&key, &tables[table], BY_TABLE_KEY, row), .commit = 1 };
    bool is_held;
    MODEL_OK(lock_row_is_held(holder->txn, &tables[table].layout, &record, &is_held));
    MODEL_EQUAL(is_held, is_blocked(holder, table, row, ROW_SHARE));
}

static void undo(void)
{
    struct holder *holder = draw_holder();
    uint64_t step =
        holder->first_step + (uint64_t)model_below((int)(txn_step(holder->txn) - holder->first_step) + 1);
    MODEL_OK(txn_undo(holder->txn, step));
    forget_steps(holder, step);
}

static void commit_under_cursors(void)
{
    struct holder *holder = draw_holder();
    uint64_t cursors = 0;
    for (int i = 0; i < CURSORS; i++)
        cursors |= (uint64_t)model_chance(60) << cursor_numbers[i];
    MODEL_OK(txn_commit_under_cursors(holder->txn, cursors));
    pass_on(holder, cursors);
}

static void commit_or_roll_back(void)
{
    struct holder *holder = draw_holder();
    if (model_chance(50))
        MODEL_OK(txn_commit(holder->txn));
    else
        txn_rollback(holder->txn);
    pass_on(holder, 0);
}

/* ---- Rounds ---- */

static void play(void)
{
    static const struct model_operation operations[] = {
        { lock_one_row, 600 },       { lock_many_rows, 1 }, { lock_whole_table, 120 },
        { ask_whether_held, 80 },    { undo, 80 },          { commit_under_cursors, 60 },
        { commit_or_roll_back, 40 },
    };
    for (struct holder *holder = holders; holder < holders + MODEL_TXNS; holder++) {
        model_open(&holder->connection);
        holder->txn = holder->connection.txn;
    }
    for (int i = 0; i < TABLES; i++)
        model_create_table(&holders[0].connection, &tables[i], ROWS, false, 100);
    for (int i = 0; i < MODEL_TXNS; i++)
        pass_on(&holders[i], 0);
    model_run(operations, COUNT_OF(operations), 40000);
    for (int i = 0; i < MODEL_TXNS; i++) {
        model_close(&holders[i].connection);
        buffer_free(&holders[i].grants);
    }
    for (int i = 0; i < TABLES; i++)
        model_free_table(&tables[i]);
    buffer_free(&key);
    buffer_free(&copy);
}

static void a_request_is_refused_only_by_a_conflicting_lock(void)
{
    model_play(play, 2);
}

UNIT_SUITE(UNIT_CASE(a_request_is_refused_only_by_a_conflicting_lock))
