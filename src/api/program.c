/* Compiling a statement, and starting its program. Tables are locked before the snapshot is taken, and the
 * catalog is checked after both, so a program never runs against tables other than it was compiled for. */
#include <stdlib.h>

#include "api/statement.h"
#include "base/clock.h"
#include "bind/bind.h"
#include "txn/lock.h"
#include "txn/schema.h"
#include "txn/snapshot.h"

void program_free(struct program *program)
{
    if (program == NULL)
        return;
    run_free(program->run);
    snapshot_free(program->snapshot);
    catalog_release(program->queue.catalog);
    catalog_release(program->catalog);
    arena_free(&program->arena);
    free(program);
}

static int plan_tree(mx_stmt *stmt, struct program *program, struct statement_plan **plan)
{
    mx_conn *conn = stmt->conn;
    bool explains = stmt->ast->kind == AST_STATEMENT_EXPLAIN;
    struct bind_context binding = { &program->arena, &conn->diag, program->catalog, stmt->default_catalog,
                                    stmt->default_schema };
    struct plan_context planning = { &program->arena, &conn->diag, conn->txn,
                                     conn->settings.disabled_optimizations };
    const char *options = explains ? stmt->ast->explain.options : NULL;
    if (options != NULL && strcmp(options, "f") != 0 && strcmp(options, "F") != 0)
        return diag_error(&conn->diag, ERR_UNSUPPORTED, "EXPLAIN OPTIONS other than 'f' are not supported.");

    struct bound_statement *bound;
    TRY(bind_statement(&binding, stmt->ast, &bound));
    program->params = bound->params;
    TRY(plan_statement(&planning, bound, plan));
    return explains ? plan_explain(&planning, *plan, plan) : STATUS_OK;
}

/* Streams and embedded statements read their own tables in their own ways, and an INSERT does not read its.
 */
static bool is_scanned(const struct bound_statement *bound, const struct source *source)
{
    if (bound->change != NULL && bound->change->source == source)
        return bound->change->kind != CHANGE_INSERT;
    return !source->is_stream && (bound->embedded == NULL || bound->embedded->source != source);
}

static int create_snapshot(mx_conn *conn, struct program *program)
{
    const struct bound_statement *bound = program->bound;
    uint64_t *tables = ARENA_ARRAY(&program->arena, uint64_t, bound->source_count);
    TRY_ALLOC(program->queue.read_tables = tables);
    for (int i = 0; i < bound->source_count; i++) {
        if (is_scanned(bound, bound->sources[i]))
            tables[program->queue.read_count++] = bound->sources[i]->table->layout.id;
    }
    return snapshot_create(conn->txn, tables, program->queue.read_count, &program->snapshot);
}

static int describe(struct program *program, int param_count)
{
    const struct bound_statement *bound = program->bound;
    TRY_ALLOC(program->column_types = ARENA_ARRAY(&program->arena, mx_type, bound->column_count));
    TRY_ALLOC(program->param_types = ARENA_ARRAY(&program->arena, mx_type, param_count));
    for (int i = 0; i < bound->column_count; i++) {
        const struct slot *slot = &bound->slots[bound->columns[i].slot];
        program->returns_syskey |= slot->origin != ORIGIN_NONE;
        TRY(describe_type(&program->arena, &slot->type, slot->nullable, &program->column_types[i]));
    }
    for (int i = 0; i < param_count; i++)
        TRY(describe_type(&program->arena, &program->params[i].type, true, &program->param_types[i]));
    return STATUS_OK;
}

static int build(mx_stmt *stmt, struct program *program)
{
    mx_conn *conn = stmt->conn;
    TRY(catalog_refresh(conn->txn, &conn->diag, &conn->catalog));
    program->catalog = catalog_retain(conn->catalog);
    program->queue.catalog = catalog_retain(conn->catalog);
    program->queue.latest_catalog = &conn->catalog;

    struct statement_plan *plan;
    TRY(plan_tree(stmt, program, &plan));
    program->bound = plan->bound;
    program->matches_once = plan->matches_once;
    TRY(describe(program, stmt->ast->parameter_count));
    TRY(create_snapshot(conn, program));
    TRY(run_create(&(struct run_context){ conn->txn, &conn->diag, &conn->settings.budget }, plan,
                   &program->run));
    program->run->params = stmt->params;
    program->run->snapshot = program->snapshot;
    program->run->queue = &program->queue;
    return STATUS_OK;
}

/* The planner's estimates can meet a table that was dropped just after the catalog was read. */
int program_compile(mx_stmt *stmt)
{
    mx_conn *conn = stmt->conn;
    for (;;) {
        struct program *program = calloc(1, sizeof *program);
        TRY_ALLOC(program);
        int status = build(stmt, program);
        if (status == STATUS_OK) {
            program_free(stmt->program);
            stmt->program = program;
            return parameters_convert_again(stmt);
        }
        program_free(program);
        if (status != -ERR_TABLE_LOST || catalog_version(conn->catalog) == txn_schema_version(conn->txn))
            return status;
        diag_forget_error(&conn->diag);
    }
}

/* SERIALIZABLE is had by locking whole tables. A table that is also written is locked exclusively at once,
 * since two statements that each began by sharing it would deadlock. */
static int lock_source(mx_conn *conn, const struct bound_statement *bound, const struct source *source)
{
    const struct layout *layout = &source->table->layout;
    bool is_target = bound->change != NULL && bound->change->source == source;
    bool is_written = is_target || (bound->embedded != NULL && bound->embedded->source == source);
    bool is_serializable = source->access == ACCESS_DEFAULT
                               ? transaction_isolation(conn) == ISOLATION_SERIALIZABLE
                               : source->access == ACCESS_SERIALIZABLE;
    bool is_read = !is_target || bound->change->kind != CHANGE_INSERT;
    if (is_serializable && is_read && !bound->has_stream)
        TRY(lock_table(conn->txn, layout, is_written ? TABLE_EXCLUSIVE : TABLE_SHARE));
    return is_target ? lock_table(conn->txn, layout, TABLE_WRITE) : STATUS_OK;
}

static int lock_and_snapshot(mx_stmt *stmt)
{
    struct program *program = stmt->program;
    if (catalog_version(program->catalog) != txn_schema_version(stmt->conn->txn))
        return STATUS_AGAIN;
    for (int i = 0; i < program->bound->source_count; i++)
        TRY(lock_source(stmt->conn, program->bound, program->bound->sources[i]));
    TRY(snapshot_take(program->snapshot));
    return snapshot_schema_version(program->snapshot) == catalog_version(program->catalog) ? STATUS_OK
                                                                                           : STATUS_AGAIN;
}

int program_start(mx_stmt *stmt)
{
    int status;
    while ((status = lock_and_snapshot(stmt)) == STATUS_AGAIN)
        TRY(program_compile(stmt));
    TRY(status);
    if (stmt->ast->kind != AST_STATEMENT_EXPLAIN)
        TRY(parameters_gather(stmt));

    struct program *program = stmt->program;
    program->queue = (struct queue_run){
        .latest_catalog = program->queue.latest_catalog,
        .read_count = program->queue.read_count,
        .read_tables = program->queue.read_tables,
        .deadline = FOREVER,
        .catalog = program->queue.catalog,
    };
    if (program->bound->reads_clock)
        program->run->now = clock_utc();
    return run_open(program->run);
}

void program_stop(struct program *program)
{
    run_close(program->run);
    snapshot_release(program->snapshot);
}
