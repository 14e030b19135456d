/* Running a statement for each row of a rowset. In a change each row has its own step, so it sees the ones
 * before. */
#include "session/rowset.h"

#include "session/cursor.h"
#include "txn/txn.h"

int rowset_note_row(mx_stmt *stmt, int row, int status)
{
    if (status < 0 && diag_failed(&stmt->conn->diag))
        stmt->conn->diag.row = row;
    return status;
}

static int run_row(mx_stmt *stmt, const struct rowset *rows, int row)
{
    TRY(rows->each(rows->context, stmt, row));
    txn_begin_step(stmt->conn->txn);
    return statement_run(stmt);
}

/* Leaves out a row whose own values make it fail. */
static int try_row(mx_stmt *stmt, const struct rowset *rows, int row)
{
    mx_conn *conn = stmt->conn;
    int64_t row_count = conn->row_count;
    txn_begin_step(conn->txn);
    uint64_t step = txn_step(conn->txn);
    int status = run_row(stmt, rows, row);
    if (status == STATUS_OK || !failed_rows_admit(&conn->diag))
        return status;
    conn->row_count = row_count;
    TRY(failed_rows_add(&conn->failed_rows, &conn->diag, row));
    return txn_undo(conn->txn, step);
}

static int check_size(const mx_stmt *stmt, const struct rowset *rows)
{
    if (stmt->ast->rowset_size == 0 || rows->size <= stmt->ast->rowset_size)
        return STATUS_OK;
    return diag_error(
        &stmt->conn->diag, ERR_ROWSET_SIZE,
        "The rowset has %d elements, and the statement has ?[%d]. Write a plain ?, which takes any number.",
        rows->size, stmt->ast->rowset_size);
}

int rowset_execute(mx_stmt *stmt, const struct rowset *rows)
{
    mx_conn *conn = stmt->conn;
    conn->row_count = 0;
    statement_show(stmt);
    if (stmt->program == NULL || stmt->program->bound->change == NULL || statement_column_count(stmt) > 0)
        return diag_error(&conn->diag, ERR_MISUSE,
                          "Only an INSERT, UPDATE or DELETE without RETURNING can be run for a rowset.");
    TRY(check_size(stmt, rows));
    bool is_not_atomic = stmt->ast->change->is_not_atomic;
    if (is_not_atomic)
        failed_rows_clear(&conn->failed_rows);
    TRY(transaction_begin_step(conn, true));
    uint64_t step = txn_step(conn->txn);
    int64_t rows_taken = conn->transaction.rows_taken;
    int status = STATUS_OK;
    int row = 0;
    while (row < rows->size && (status = (is_not_atomic ? try_row : run_row)(stmt, rows, row)) == STATUS_OK)
        row++;
    if (status != STATUS_OK) {
        diag_append(&conn->diag, "That is in row %d of the rowset, counted from 0.", row);
        conn->rows_returned += conn->transaction.rows_taken - rows_taken;
        conn->transaction.rows_taken = rows_taken;
    }
    if (status == STATUS_OK && is_not_atomic)
        return statement_conclude(stmt, step, failed_rows_conclude(&conn->failed_rows, &conn->diag, row));
    return statement_conclude(stmt, step, rowset_note_row(stmt, row, status));
}

static int bind_set(mx_stmt *stmt, int row)
{
    return rowset_note_row(stmt, row, stmt->param_rows->each(stmt->param_rows->context, stmt, row));
}

static int load_set(void *context, int row)
{
    TRY(bind_set(context, row));
    return parameters_gather(context);
}

static int compile_for_sets(mx_stmt *stmt)
{
    bool lacks_order_keys = !stmt->takes_param_sets && stmt->program->bound->order != NULL;
    stmt->takes_param_sets = true;
    int status = lacks_order_keys ? statement_compile(stmt) : STATUS_OK;
    stmt->takes_param_sets = status == STATUS_OK;
    return status;
}

/* To order what an embedded statement takes for several rows, all of it would have to be taken before the
 * first. Opening takes nothing, and may compile the statement again, so it comes before that test. */
int rowset_open(mx_stmt *stmt, const struct rowset *rows)
{
    stmt->conn->row_count = 0;
    statement_show(stmt);
    TRY(cursor_abandon(stmt));
    TRY(check_size(stmt, rows));
    TRY(compile_for_sets(stmt));
    stmt->param_rows = rows;
    TRY(bind_set(stmt, 0));
    TRY(cursor_open(stmt));
    if (stmt->program->bound->embedded != NULL && stmt->program->bound->order != NULL) {
        TRY(cursor_abandon(stmt));
        return diag_error(
            &stmt->conn->diag, ERR_EMBEDDED_ORDER,
            "No key orders the rows that an embedded statement takes for the elements of a rowset. "
            "Leave out ORDER BY, or run the statement for one element at a time.");
    }
    param_sets_begin(&stmt->program->sets, rows->size, load_set, stmt);
    return STATUS_OK;
}
