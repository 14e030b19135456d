/* The public calls that prepare, execute, describe and free a statement. */
#include <sys/param.h>

#include "exec/run/operator.h"
#include "session/cursor.h"
#include "txn/txn.h"

static int prepare(mx_conn *conn, const char *sql, unsigned flags, mx_stmt **prepared)
{
    TRY(call_begin(conn));
    if (sql == NULL || prepared == NULL)
        return diag_error(&conn->diag, ERR_MISUSE, "mx_prepare was given a NULL pointer.");
    if ((flags & ~(MX_WITH_HOLD | MX_POLLED)) != 0)
        return diag_error(&conn->diag, ERR_MISUSE, "mx_prepare was given unknown flags (%#x).", flags);
    TRY(statement_prepare(conn, sql, NULL, 0, prepared));
    (*prepared)->flags = flags;
    return STATUS_OK;
}

int mx_prepare(mx_conn *conn, const char *sql, unsigned flags, mx_stmt **stmt)
{
    if (stmt != NULL)
        *stmt = NULL;
    return call_end(conn, prepare(conn, sql, flags, stmt));
}

int mx_execute(mx_stmt *stmt)
{
    if (stmt == NULL)
        return MX_MISUSE;
    int status = call_begin(stmt->conn);
    return call_end(stmt->conn, status == STATUS_OK ? statement_execute(stmt) : status);
}

int mx_free(mx_stmt *stmt)
{
    if (stmt == NULL)
        return MX_OK;
    mx_conn *conn = stmt->conn;
    int status = txn_is_inherited(conn->txn) ? STATUS_OK : cursor_abandon(stmt);
    statement_destroy(stmt);
    return status == STATUS_OK ? status : call_end(conn, status);
}

static int execute_text(mx_conn *conn, const char *sql)
{
    TRY(call_begin(conn));
    if (sql == NULL)
        return diag_error(&conn->diag, ERR_MISUSE, "mx_exec was given a NULL pointer.");
    return statement_execute_text(conn, sql);
}

int mx_exec(mx_conn *conn, const char *sql)
{
    return call_end(conn, execute_text(conn, sql));
}

enum mx_statement_kind mx_statement_kind(const mx_stmt *stmt)
{
    static const enum mx_statement_kind changes[] = {
        [CHANGE_INSERT] = MX_STATEMENT_INSERT,
        [CHANGE_UPDATE] = MX_STATEMENT_UPDATE,
        [CHANGE_DELETE] = MX_STATEMENT_DELETE,
    };
    if (stmt == NULL || stmt->program == NULL)
        return MX_STATEMENT_OTHER;
    if (stmt->ast->kind == AST_STATEMENT_EXPLAIN)
        return MX_STATEMENT_EXPLAIN;
    if (stmt->ast->kind == AST_STATEMENT_CHANGE && stmt->ast->change->kind == AST_MERGE)
        return MX_STATEMENT_MERGE;
    const struct change *change = stmt->program->bound->change;
    return change == NULL ? MX_STATEMENT_SELECT : changes[change->kind];
}

static bool keeps_reason(const struct change *embedded)
{
    bool keeps = false;
    for (int i = 0; embedded != NULL && i < embedded->rollback_count; i++)
        keeps |= embedded->rollback[i].has_reason;
    return keeps;
}

unsigned mx_statement_traits(const mx_stmt *stmt)
{
    if (stmt == NULL)
        return 0;
    if (stmt->program == NULL)
        return ast_sets_session(stmt->ast) ? MX_SETS_SESSION : 0;
    const struct bound_statement *bound = stmt->program->bound;
    bool takes_rows = bound->taken_from != NULL;
    bool locks_rows = false;
    for (int i = 0; i < bound->source_count; i++)
        locks_rows |= bound->sources[i]->locking != LOCKING_NONE && bound->change == NULL;
    return (locks_rows ? MX_LOCKS_ROWS : 0) | (bound->has_stream ? MX_STREAMS : 0) |
           (takes_rows ? MX_TAKES_ROWS : 0) |
           (takes_rows && stmt->program->run->plan->matches_once ? MX_ONE_ROW_EACH : 0) |
           (takes_rows && bound->embedded == NULL ? MX_SUBSCRIBES : 0) |
           (keeps_reason(bound->embedded) ? MX_KEEPS_REASON : 0);
}

int64_t mx_rows_allowed(const mx_stmt *stmt)
{
    int64_t allowed = INT64_MAX;
    if (stmt != NULL && stmt->program != NULL && stmt->state == CURSOR_OPEN) {
        for (const struct op *op = stmt->program->run->root; op != NULL; op = op->input)
            allowed = op->class == &limit_class ? MIN(allowed, limit_rows_left(op)) : allowed;
    }
    return allowed == INT64_MAX ? -1 : allowed;
}
