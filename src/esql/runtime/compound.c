/* Running a compound statement, whose steps come as calls of their own. They share one savepoint and one
 * diagnostics area. Under autocommit they also get a transaction. */
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "esql/runtime/call.h"
#include "esql/runtime/host.h"
#include "esql/runtime/query.h"
#include "esql/runtime/thread.h"
#include "mxengine.h"
#include "mxesql.h"
#include "session/session.h"
#include "session/transaction.h"

/* No statement can spell it. */
static const char savepoint_name[] = " ";

int esql_begin_compound(struct esql_call *call)
{
    mx_conn *conn = call->thread->conn;
    struct compound_run *compound = &call->thread->compound;
    if (conn->transaction.autocommit && !conn->transaction.is_open) {
        TRY(transaction_begin(conn));
        compound->owns_transaction = true;
    }
    TRY(savepoint_make(conn, savepoint_name));
    compound->has_savepoint = true;
    return STATUS_OK;
}

static int stop_without_row(struct esql_call *call)
{
    if (call->thread->compound.rows_changed > 0)
        return diag_error(call->diag, ERR_COMPOUND_ABORTED,
                          "A SELECT in the compound statement found no row after rows had been changed, so "
                          "the transaction is aborted.");
    diag_warning(call->diag, ERR_COMPOUND_STOPPED,
                 "A SELECT in the compound statement found no row, so the steps after it were not run.");
    call->thread->compound.has_stopped = true;
    return STATUS_OK;
}

int esql_step(struct esql_call *call)
{
    struct query *query = NULL;
    call->thread->outcome.row_count = 0;
    int status = esql_run_static(call, &query);
    if (status == -ERR_SEVERAL_ROWS && call->io.outputs.count > 0) {
        diag_forget_error(call->diag);
        return diag_error(call->diag, ERR_COMPOUND_SEVERAL_ROWS,
                          "A SELECT in the compound statement gave more rows than were wanted.");
    }
    TRY(end_is_ok(status));
    if (mx_statement_kind(query->stmt) != MX_STATEMENT_SELECT ||
        (mx_statement_traits(query->stmt) & MX_TAKES_ROWS) != 0)
        call->thread->compound.rows_changed += call->thread->outcome.row_count;
    return status == STATUS_END && call->io.outputs.count > 0 ? stop_without_row(call) : STATUS_OK;
}

int esql_test(struct esql_call *call)
{
    int one = 0;
    struct mx_esql_variable variable = { .form = MX_ESQL_SIGNED, .address = &one, .size = sizeof one };
    struct query *query;
    if (call->io.input_rows >= 0)
        return diag_error(call->diag, ERR_UNSUPPORTED,
                          "A rowset in the condition of IF is not supported. Name one element.");
    TRY(hosts_describe(call->thread, call->diag, &variable, 1, &call->io.outputs));
    call->io.output_rows = 1;
    return esql_run_static(call, &query);
}

int esql_end_compound(struct esql_call *call)
{
    mx_conn *conn = call->thread->conn;
    const struct compound_run *compound = &call->thread->compound;
    int status = compound->failure;
    if (status == -ERR_COMPOUND_ABORTED)
        (void)transaction_abort(conn);
    if (compound->has_savepoint)
        status = savepoint_end_guard(conn, savepoint_name, status);
    if (compound->owns_transaction && status == STATUS_OK)
        status = transaction_commit(conn);
    else if (compound->owns_transaction)
        transaction_rollback(conn);
    call->thread->outcome.row_count = status == STATUS_OK ? compound->rows_changed : 0;
    return status;
}
