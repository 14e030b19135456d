/* Parsing, preparing, executing and freeing statements. */
#include "session/statement.h"

#include <stdlib.h>

#include "ast/definition.h"
#include "base/compile_limit.h"
#include "exec/ddl/ddl.h"
#include "exec/program/routine.h"
#include "grammar/parse.h"
#include "session/cursor.h"
#include "session/quoted_names.h"
#include "session/wait.h"
#include "txn/shm/status.h"
#include "txn/txn.h"

void statement_destroy(mx_stmt *stmt)
{
    cursor_release(stmt);
    program_free(stmt->program);
    for (int i = 0; stmt->bindings != NULL && i < stmt->ast->parameter_count; i++)
        arena_free(&stmt->bindings[i].arena);
    *stmt->previous_link = stmt->next;
    if (stmt->next != NULL)
        stmt->next->previous_link = stmt->previous_link;
    spool_free(&stmt->returned);
    arena_free(&stmt->param_arena);
    arena_free(&stmt->row_arena);
    arena_free(&stmt->arena);
    free(stmt);
}

static int statement_create(mx_conn *conn, mx_stmt **created)
{
    mx_stmt *stmt = malloc(sizeof *stmt);
    TRY_ALLOC(stmt);
    *stmt = (mx_stmt){ .conn = conn,
                       .next = conn->statements,
                       .previous_link = &conn->statements,
                       .returned = { .diag = &conn->diag, .budget = &conn->settings.budget },
                       .stream_timeout = conn->settings.stream_timeout };
    if (stmt->next != NULL)
        stmt->next->previous_link = &stmt->next;
    conn->statements = stmt;
    *created = stmt;
    return STATUS_OK;
}

static int adopt_tree(mx_stmt *stmt, const struct ast_statement *ast)
{
    stmt->ast = ast;
    stmt->restore_syskeys = stmt->conn->settings.restore_syskeys;
    TRY_ALLOC(stmt->default_catalog = arena_strdup(&stmt->arena, stmt->conn->settings.catalog));
    TRY_ALLOC(stmt->default_schema = arena_strdup(&stmt->arena, stmt->conn->settings.schema));
    TRY_ALLOC(stmt->params = ARENA_ARRAY(&stmt->arena, struct value, ast->parameter_count));
    TRY_ALLOC(stmt->bindings = ARENA_ARRAY(&stmt->arena, struct binding, ast->parameter_count));
    if (ast_is_routine(ast) && ast->parameter_count > 0)
        return diag_error_at(&stmt->conn->diag, ERR_UNSUPPORTED, ast->span,
                             "Parameters are not supported in a compound statement, outside embedded SQL. "
                             "Run its statements in a transaction.");
    return control_handles(ast) || ast->kind == AST_STATEMENT_DEFINITION || ast_is_routine(ast)
               ? STATUS_OK
               : statement_compile(stmt);
}

/* Parses the statement at `*offset`, and moves that on. The spans of its tree count from *start. */
static int parse_next(mx_conn *conn, struct arena *arena, struct slice text, size_t *offset, size_t *start,
                      struct ast_statement **ast)
{
    for (*ast = NULL; *ast == NULL && *offset < text.length;) {
        size_t used = 0;
        *start = *offset;
        compile_limit_begin(arena);
        int status = parse_statement(arena, &conn->diag, slice_from(text, *offset), ast, &used);
        TRY(compile_limit_end(arena, &conn->diag, status));
        *offset += used;
    }
    return STATUS_OK;
}

/* Makes the error's place count from the beginning of all the text. */
static int place_error(mx_conn *conn, size_t start, int status)
{
    struct span *span = &conn->diag.conditions[0].span;
    if (status < 0 && diag_failed(&conn->diag) && span->offset >= 0)
        span->offset = start < INT32_MAX - LIMIT_STATEMENT_BYTES ? span->offset + (int)start : -1;
    return status;
}

static struct slice shown_text(struct slice text, size_t start, const struct ast_statement *ast)
{
    if (ast->kind == AST_STATEMENT_DEFINITION && ast->definition->object == AST_OBJECT_USER &&
        ast->definition->user.says_password)
        return slice_of_string(ast->definition->verb == AST_CREATE ? "CREATE USER ..." : "ALTER USER ...");
    return slice_of(text.data + start + ast->span.offset,
                    ast->span.length < STATUS_TEXT_BYTES ? (size_t)ast->span.length : STATUS_TEXT_BYTES);
}

void statement_show(const mx_stmt *stmt)
{
    if (stmt->number != 0)
        status_show_statement(stmt->conn->backend, stmt->number, stmt->text);
}

static int prepare_text(mx_stmt *stmt, struct slice text, int type_count)
{
    mx_conn *conn = stmt->conn;
    struct ast_statement *ast;
    struct ast_statement *second;
    size_t offset = 0;
    size_t start = 0;
    size_t second_start = 0;
    if (conn->client.is_served)
        TRY(quoted_names_fold(conn, &stmt->arena, &text));
    int status = parse_next(conn, &stmt->arena, text, &offset, &start, &ast);
    TRY(place_error(conn, start, status));
    if (ast == NULL)
        return diag_error(&conn->diag, ERR_SYNTAX, "There is no statement to prepare.");
    status = parse_next(conn, &stmt->arena, text, &offset, &second_start, &second);
    if (status == STATUS_OK && second != NULL)
        status = diag_error_at(&conn->diag, ERR_SYNTAX, second->span,
                               "Only one statement can be prepared at a time, and a second follows.");
    TRY(place_error(conn, second_start, status));
    if (stmt->declared_types != NULL && type_count != ast->parameter_count)
        return diag_error(&conn->diag, ERR_USING_COUNT, "The statement has %d parameters, but is given %d.",
                          ast->parameter_count, type_count);
    stmt->number = ++conn->statements_prepared;
    stmt->text = shown_text(text, start, ast);
    TRY_ALLOC(stmt->text.data = arena_strndup(&stmt->arena, stmt->text.data, stmt->text.length));
    return place_error(conn, start, adopt_tree(stmt, ast));
}

int statement_prepare(mx_conn *conn, const char *sql, const struct type *types, int type_count,
                      mx_stmt **prepared)
{
    mx_stmt *stmt;
    TRY(statement_create(conn, &stmt));
    stmt->declared_types = types;
    int status = prepare_text(stmt, slice_of_string(sql), type_count);
    if (status == STATUS_OK)
        *prepared = stmt;
    else
        statement_destroy(stmt);
    return status;
}

/* Runs the INSERT of CREATE TABLE ... AS. */
static int load_table(const struct ddl_context *ddl, const struct ast_statement *insert)
{
    struct program_context context = { .run = ddl->run,
                                       .default_catalog = ddl->default_catalog,
                                       .default_schema = ddl->default_schema,
                                       .zone = ddl->zone };
    struct program *program;
    TRY(program_compile(&context, insert, &program));
    int status = program_start(program);
    if (status == STATUS_OK)
        status = wait_for_end(program);
    program_stop(program);
    program_free(program);
    if (status == STATUS_OK)
        txn_begin_step(ddl->run.txn);
    return status;
}

static int run_definition(mx_stmt *stmt)
{
    struct ddl_context context = {
        .run = session_run_context(stmt->conn),
        .arena = &stmt->row_arena,
        .default_catalog = stmt->default_catalog,
        .default_schema = stmt->default_schema,
        .zone = stmt->conn->settings.zone,
        .params = stmt->params,
        .is_restore = stmt->restore_syskeys > 0,
    };
    const struct ast_statement *load;
    if (stmt->ast->definition->object == AST_OBJECT_SUBSCRIPTION)
        TRY(parameters_gather(stmt));
    int status = ddl_execute(&context, stmt->ast, &load);
    if (status == STATUS_OK && load != NULL)
        status = diag_locate(context.run.diag, load_table(&context, load), stmt->ast->definition->name.span);
    arena_reset(&stmt->row_arena);
    return status;
}

static int run_change(mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    int status = statement_start(stmt);
    if (status == STATUS_OK)
        status = statement_column_count(stmt) > 0 ? returning_collect(stmt) : wait_for_end(stmt->program);
    struct run *run = stmt->program->run;
    if (status == STATUS_OK) {
        conn->row_count += run->tally.changed;
        conn->transaction.rows_taken += run->tally.unacknowledged;
    } else if (status < 0) {
        conn->rows_returned += run->tally.unacknowledged;
    }
    run->tally.unacknowledged = 0;
    program_stop(stmt->program);
    return status;
}

static int run_compound(mx_stmt *stmt)
{
    struct program_context context = statement_context(stmt);
    struct routine *routine = NULL;
    bool locks_tables = false;
    context.is_in_routine = true;
    TRY(transaction_isolate(stmt->conn, &locks_tables));
    if (locks_tables)
        lock_begin_serializable(txn_locker(stmt->conn->txn));
    int status = routine_create(&stmt->row_arena, &context, stmt->ast, &routine);
    if (status == STATUS_OK)
        status = routine_run(routine, &(struct routine_rows){ 0 }, 0, &stmt->conn->row_count);
    routine_free(routine);
    arena_reset(&stmt->row_arena);
    return status;
}

int statement_run(mx_stmt *stmt)
{
    if (stmt->program != NULL)
        return run_change(stmt);
    return ast_is_routine(stmt->ast) ? run_compound(stmt) : run_definition(stmt);
}

int statement_conclude(mx_stmt *stmt, uint64_t step, int status)
{
    mx_conn *conn = stmt->conn;
    status = status == STATUS_OK ? transaction_end_work(conn) : transaction_fail_work(conn, step, status);
    if (status != STATUS_OK)
        conn->row_count = 0;
    return status;
}

int statement_execute(mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    conn->row_count = 0;
    statement_show(stmt);
    if (control_handles(stmt->ast)) {
        TRY(parameters_gather(stmt));
        return control_execute(stmt);
    }
    TRY(cursor_abandon(stmt));
    if (stmt->program != NULL && stmt->program->bound->change == NULL)
        return cursor_open(stmt);
    if (stmt->ast->kind == AST_STATEMENT_CHANGE && stmt->ast->change->is_not_atomic)
        return diag_error(&conn->diag, ERR_NOT_A_ROWSET,
                          "NOT ATOMIC is for an INSERT that is given a rowset. Leave it out.");

    TRY(transaction_begin_step(conn, true));
    uint64_t step = txn_step(conn->txn);
    int status = statement_run(stmt);
    bool returns_rows = statement_column_count(stmt) > 0;
    if (status == STATUS_OK && returns_rows && stmt->confirm != NULL && !conn->transaction.is_open)
        stmt->program->run->tally.unacknowledged = 1; /* the whole change, which the last fetch commits */
    else
        TRY(statement_conclude(stmt, step, status));
    if (returns_rows)
        cursor_register(stmt);
    return STATUS_OK;
}

static int execute_and_discard(mx_stmt *stmt, const struct ast_statement *ast)
{
    TRY(adopt_tree(stmt, ast));
    if (statement_column_count(stmt) > 0 &&
        (stmt->program->bound->has_stream || stmt->program->bound->taken_from != NULL))
        return diag_error_at(&stmt->conn->diag, ERR_MISUSE, ast->span,
                             "mx_exec discards rows, so it cannot run a query over a stream or an embedded "
                             "statement. Use mx_prepare and mx_fetch.");
    TRY(statement_execute(stmt));
    while (stmt->state == CURSOR_OPEN || stmt->state == CURSOR_ON_ROW)
        TRY(end_is_ok(cursor_fetch(stmt, true)));
    return STATUS_OK;
}

/* BEGIN WORK and COMMIT WORK go round every message, so they are run with no statement. */
static int execute_tree(mx_conn *conn, const struct ast_statement *ast)
{
    if (control_handles(ast) && ast->parameter_count == 0) {
        conn->row_count = 0;
        return control_execute_tree(conn, ast);
    }
    mx_stmt *stmt;
    TRY(statement_create(conn, &stmt));
    int status = execute_and_discard(stmt, ast);
    statement_destroy(stmt);
    return status;
}

int statement_execute_text(mx_conn *conn, const char *sql)
{
    struct slice text = slice_of_string(sql);
    const struct ast_statement *known = command_cache_find(&conn->commands, sql);
    if (known != NULL) {
        status_show_statement(conn->backend, 0, shown_text(text, 0, known));
        return execute_tree(conn, known);
    }
    for (size_t offset = 0, start = 0; offset < text.length;) {
        struct ast_statement *ast;
        int status = parse_next(conn, &conn->exec_arena, text, &offset, &start, &ast);
        if (status == STATUS_OK && ast != NULL) {
            if (start == 0 && offset == text.length)
                command_cache_offer(&conn->commands, sql, ast);
            status_show_statement(conn->backend, 0, shown_text(text, start, ast));
            status = execute_tree(conn, ast);
        }
        arena_reset(&conn->exec_arena);
        TRY(place_error(conn, start, status));
    }
    return STATUS_OK;
}
