/* Running a change for each row of a rowset. Each row has its own step, so it sees the ones before. */
#include "api/rowset.h"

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

int rowset_execute(mx_stmt *stmt, const struct rowset *rows)
{
    mx_conn *conn = stmt->conn;
    conn->row_count = 0;
    statement_show(stmt);
    if (stmt->program == NULL || stmt->program->bound->change == NULL || mx_column_count(stmt) > 0)
        return diag_error(&conn->diag, ERR_MISUSE,
                          "Only an INSERT, UPDATE or DELETE without RETURNING can be run for a rowset.");
    TRY(transaction_begin_step(conn, true));
    uint64_t step = txn_step(conn->txn);
    int64_t rows_taken = conn->transaction.rows_taken;
    int status = STATUS_OK;
    int row = 0;
    while (row < rows->size && (status = run_row(stmt, rows, row)) == STATUS_OK)
        row++;
    if (status != STATUS_OK) {
        diag_append(&conn->diag, "That is in row %d of the rowset, counted from 0.", row);
        conn->rows_returned += conn->transaction.rows_taken - rows_taken;
        conn->transaction.rows_taken = rows_taken;
    }
    return statement_conclude(stmt, step, rowset_note_row(stmt, row, status));
}
