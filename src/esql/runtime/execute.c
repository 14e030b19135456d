/* Running a query from host variables and into them.
 *
 * Rows are stored from inside the engine's fetch, so one that cannot be stored fails the fetch and goes back.
 * Where one statement takes several of the engine's steps, a savepoint makes them fail as one. */
#include "esql/runtime/query.h"
#include "session/cursor.h"

/* No statement can spell it. */
static const char guard_name[] = "";

static int bind_row(void *context, mx_stmt *stmt, int row)
{
    const struct hosts *inputs = context;
    for (int i = 0; i < inputs->count; i++) {
        struct value value;
        TRY(host_read(&stmt->conn->diag, &inputs->items[i], row, &value));
        TRY(parameter_bind(stmt, i, &inputs->items[i].type, value));
    }
    return STATUS_OK;
}

static bool has_trait(const struct query *query, unsigned trait)
{
    return (mx_statement_traits(query->stmt) & trait) != 0;
}

static bool is_automatic(const mx_conn *conn)
{
    return conn->transaction.autocommit && !conn->transaction.is_open;
}

/* ---- Opening ---- */

static int check_rowset_input(const struct query *query, int rows)
{
    mx_conn *conn = query->stmt->conn;
    if (mx_statement_kind(query->stmt) != MX_STATEMENT_SELECT || has_trait(query, MX_STREAMS))
        return diag_error(&conn->diag, ERR_UNSUPPORTED,
                          "A rowset as input is not supported in a statement with a stream or RETURNING.");
    if (rows == 0)
        return diag_error(&conn->diag, ERR_MISUSE, "The INPUT SIZE of a query must be at least 1.");
    return STATUS_OK;
}

static int copy_elements(struct query *query, const struct hosts *inputs, int rows)
{
    arena_reset(&query->element_arena);
    struct value *value =
        ARENA_ARRAY(&query->element_arena, struct value, (size_t)rows * (size_t)inputs->count);
    TRY_ALLOC(query->elements = value);
    for (int row = 0; row < rows; row++) {
        for (int i = 0; i < inputs->count; i++, value++) {
            int status = host_read(&query->stmt->conn->diag, &inputs->items[i], row, value);
            TRY(rowset_note_row(query->stmt, row, status));
            TRY(value_keep(&query->element_arena, &inputs->items[i].type, value));
        }
    }
    return STATUS_OK;
}

static int bind_element(void *context, mx_stmt *stmt, int row)
{
    const struct query *query = context;
    int count = mx_param_count(stmt);
    const struct value *values = query->elements + (size_t)row * (size_t)count;
    for (int i = 0; i < count; i++)
        TRY(parameter_bind(stmt, i, &query->given_types[i], values[i]));
    return STATUS_OK;
}

int query_open(struct query *query, const struct host_io *io)
{
    struct hosts inputs = io->inputs;
    if (io->input_rows < 0) {
        TRY(bind_row(&inputs, query->stmt, 0));
        return mx_execute(query->stmt);
    }
    TRY(check_rowset_input(query, io->input_rows));
    TRY(copy_elements(query, &inputs, io->input_rows));
    query->element_rows = (struct rowset){ io->input_rows, bind_element, query };
    return rowset_open(query->stmt, &query->element_rows);
}

/* ---- Fetching ---- */

struct store {
    const struct hosts *outputs;
    int capacity;
    int filled;
};

static int check_targets(const struct query *query, const struct hosts *outputs)
{
    const mx_stmt *stmt = query->stmt;
    struct diag *diag = &stmt->conn->diag;
    if (outputs->count != mx_column_count(stmt))
        return diag_error(diag, ERR_USING_COUNT,
                          "The statement gives %d columns, but INTO lists %d variables.",
                          mx_column_count(stmt), outputs->count);
    for (int i = 0; i < outputs->count; i++) {
        const mx_type *type = mx_column_type(stmt, i);
        const struct bound_statement *bound = stmt->program->bound;
        bool is_bare_null = bound->source_count == 0 && type->nullable && type->kind == MX_TYPE_VARCHAR;
        if (!is_bare_null &&
            !host_accepts(&outputs->items[i], bound->slots[bound->columns[i].slot].type.kind))
            return diag_error(diag, ERR_ASSIGN_TYPES,
                              "Column %d, %s, is %s, which a host variable of %s cannot take. Use CAST.",
                              i + 1, mx_column_name(stmt, i), type->sql,
                              type_name(&outputs->items[i].type).text);
    }
    return STATUS_OK;
}

static int store_row(void *context, mx_stmt *stmt, int row_of_fetch)
{
    (void)row_of_fetch;
    struct store *store = context;
    struct diag *diag = &stmt->conn->diag;
    if (store->filled == store->capacity)
        return diag_error(diag, ERR_SEVERAL_ROWS,
                          "The statement gives more rows than the %d that INTO can take.", store->capacity);
    for (int i = 0; i < store->outputs->count; i++) {
        const struct type *type;
        struct value value = column_value(stmt, i, &type);
        int status = host_write(diag, &store->outputs->items[i], store->filled, type, value);
        if (status != STATUS_OK) {
            diag_append(diag, "That is column %d, %s.", i + 1, mx_column_name(stmt, i));
            return status;
        }
    }
    store->filled++;
    return STATUS_OK;
}

static int fill(struct query *query, struct store *store, int wanted)
{
    int fetched;
    return rowset_fetch(query->stmt, &(struct rowset){ wanted, store_row, store }, true, &fetched);
}

int query_fetch(struct query *query, const struct host_io *io, int64_t *row_count)
{
    TRY(check_targets(query, &io->outputs));
    struct store store = { &io->outputs, io->output_rows, 0 };
    TRY(fill(query, &store, store.capacity));
    *row_count = store.filled;
    return STATUS_OK;
}

/* ---- Executing ---- */

/* A row too many is an error where one was asked for, and where the rows of a change would be lost. */
static int open_and_store(struct query *query, const struct host_io *io, int64_t *row_count)
{
    bool is_change = query->stmt->program->bound->change != NULL;
    bool wants_all = is_change || (io->outputs.rows == 0 && !has_trait(query, MX_STREAMS | MX_TAKES_ROWS));
    struct store store = { &io->outputs, io->output_rows, 0 };
    TRY(query_open(query, io));
    int status = fill(query, &store, store.capacity + wants_all);
    TRY(first_error(status, cursor_close(query->stmt)));
    *row_count = store.filled;
    return STATUS_OK;
}

static int execute_into(struct query *query, const struct host_io *io, int64_t *row_count)
{
    mx_stmt *stmt = query->stmt;
    mx_conn *conn = stmt->conn;
    const struct bound_statement *bound = stmt->program->bound;
    if (has_trait(query, MX_TAKES_ROWS) && !has_trait(query, MX_ONE_ROW_EACH) && bound->change == NULL)
        return diag_error(
            &conn->diag, ERR_JOIN_CUT_SHORT,
            "A row taken from %s can match several rows in this join, and INTO could lose some of "
            "them. Join on a primary or unique key, or use a cursor.",
            bound->taken_from->table->layout.name);
    if (bound->change == NULL || is_automatic(conn))
        return open_and_store(query, io, row_count);
    TRY(savepoint_make(conn, guard_name));
    return savepoint_end_guard(conn, guard_name, open_and_store(query, io, row_count));
}

static int execute_for_effect(struct query *query, const struct host_io *io, int64_t *row_count)
{
    mx_stmt *stmt = query->stmt;
    struct hosts inputs = io->inputs;
    if (io->input_rows < 0)
        TRY(query_open(query, io));
    else
        TRY(rowset_execute(stmt, &(struct rowset){ io->input_rows, bind_row, &inputs }));
    *row_count = mx_row_count(stmt->conn);
    return *row_count == 0 && mx_statement_kind(stmt) != MX_STATEMENT_OTHER ? STATUS_END : STATUS_OK;
}

int query_execute(struct query *query, const struct host_io *io, int64_t *row_count)
{
    TRY(check_targets(query, &io->outputs));
    return io->outputs.count > 0 ? execute_into(query, io, row_count)
                                 : execute_for_effect(query, io, row_count);
}
