/* Compiling a program, and starting and stopping its executions. Tables are locked before the snapshot is
 * taken, and the catalog is checked after both, so a program never runs against tables other than those it
 * was compiled for. */
#include "exec/program/program.h"

#include <stdlib.h>

#include "ast/privilege.h"
#include "ast/statement.h"
#include "base/clock.h"
#include "base/compile_limit.h"
#include "bind/bind.h"
#include "catalog/contents.h"
#include "catalog/definition.h"
#include "catalog/privileges.h"
#include "exec/program/executor.h"
#include "grammar/parse.h"
#include "plan/explain/statement.h"
#include "txn/lock/lock.h"
#include "txn/mvcc/snapshot.h"
#include "txn/schema.h"
#include "txn/subscribe.h"
#include "txn/txn.h"

void program_free(struct program *program)
{
    if (program == NULL)
        return;
    param_sets_end(&program->sets);
    executor_free(program->run);
    snapshot_free(program->snapshot);
    snapshot_free(program->start);
    catalog_release(program->catalog);
    arena_free(&program->arena);
    free(program);
}

static int check_need(const struct catalog *catalog, struct diag *diag, uint64_t user,
                      const struct bound_statement *bound, const struct need *need)
{
    unsigned privileges = need->privileges;
    for (int i = 0; i < need->source_count; i++)
        privileges |= bound->sources[need->first_source + i]->locking != LOCKING_NONE ? PRIVILEGE_UPDATE : 0;
    if (need->object == NULL)
        return privileges_require_superuser(catalog, diag, user, "do this");
    const struct definition *now = catalog_by_id(catalog, need->object->id);
    return privileges_require(catalog, diag, user, now != NULL ? now : need->object, privileges);
}

static int authorize(struct program *program, const struct catalog *catalog, struct diag *diag, uint64_t user)
{
    for (int i = 0; i < program->bound->need_count; i++)
        TRY(check_need(catalog, diag, user, program->bound, &program->bound->needs[i]));
    program->authorized_version = catalog_version(catalog);
    return STATUS_OK;
}

/* A cursor may be open for months, and must not outlast a REVOKE. */
static int authorize_again(struct program *program)
{
    struct run *run = program->run;
    if (program->bound->need_count == 0 || program->authorized_version == txn_schema_version(run->txn))
        return STATUS_OK;
    TRY(catalog_refresh(run->txn, run->diag, run->latest_catalog));
    return authorize(program, *run->latest_catalog, run->diag, run->client->user_id);
}

static int plan_tree(const struct program_context *context, const struct ast_statement *ast,
                     struct program *program, struct statement_plan **plan)
{
    struct diag *diag = context->run.diag;
    bool explains = ast->kind == AST_STATEMENT_EXPLAIN;
    struct bind_context binding = { .arena = &program->arena,
                                    .diag = diag,
                                    .catalog = program->catalog,
                                    .default_catalog = context->default_catalog,
                                    .default_schema = context->default_schema,
                                    .zone = context->zone,
                                    .restore_syskeys = context->restore_syskeys,
                                    .client = context->run.client,
                                    .param_types = context->param_types,
                                    .trigger = context->trigger,
                                    .is_in_routine = context->is_in_routine,
                                    .user = context->user };
    struct plan_context planning = { .arena = &program->arena,
                                     .diag = diag,
                                     .txn = context->run.txn,
                                     .disabled = context->disabled_optimizations,
                                     .keeps_order_keys = context->takes_param_sets };
    const char *options = explains ? ast->explain.options : NULL;
    if (options != NULL && strcmp(options, "f") != 0 && strcmp(options, "F") != 0)
        return diag_error(diag, ERR_UNSUPPORTED, "EXPLAIN OPTIONS other than 'f' are not supported.");

    struct bound_statement *bound;
    TRY(bind_statement(&binding, ast, &bound));
    program->params = bound->params;
    program->bound = bound;
    TRY(authorize(program, program->catalog, diag, context->user));
    TRY(plan_statement(&planning, bound, plan));
    if (!explains)
        return STATUS_OK;
    return ast->explain.analyzes ? plan_explain_analyze(&planning, bound, *plan)
                                 : plan_explain(&planning, *plan, plan);
}

/* Streams and embedded statements read their tables in their own ways, and an INSERT reads no target. */
static bool is_scanned(const struct bound_statement *bound, const struct source *source)
{
    if (bound->change != NULL && bound->change->source == source)
        return bound->change->kind != CHANGE_INSERT;
    return !source->is_stream && (bound->embedded == NULL || bound->embedded->source != source);
}

static bool is_backlog(const struct source *source)
{
    return source->subscription != NULL && !source->is_stream;
}

static bool reads_backlog(const struct bound_statement *bound)
{
    for (int i = 0; i < bound->source_count; i++) {
        if (is_backlog(bound->sources[i]))
            return true;
    }
    return false;
}

static int create_snapshot(struct program *program)
{
    const struct bound_statement *bound = program->bound;
    struct run *run = program->run;
    uint64_t *tables = ARENA_ARRAY(&program->arena, uint64_t, bound->source_count);
    TRY_ALLOC(run->snapshot_tables = tables);
    for (int i = 0; i < bound->source_count; i++) {
        if (is_scanned(bound, bound->sources[i]))
            tables[run->snapshot_table_count++] = bound->sources[i]->table->layout.id;
    }
    TRY(snapshot_create(txn_mvcc(run->txn), tables, run->snapshot_table_count, &program->snapshot));
    if (reads_backlog(bound))
        snapshot_keep_backlogs(program->snapshot);
    if (bound->has_stream)
        snapshot_follow_present(program->snapshot);
    run->snapshot = program->snapshot;
    return STATUS_OK;
}

/* It has the streams' tables too, so that one commit divides the plain arms' rows from theirs. */
static int create_start_snapshot(struct program *program)
{
    const struct bound_statement *bound = program->bound;
    for (const struct op *op = program->run->operators; op != NULL; op = op->next_in_run) {
        for (int i = 0; op->plan->kind == PLAN_UNION_ALL && op->plan->is_driven && i < op->plan->arm_count;
             i++)
            program->plain_arm_count += !op->plan->arms[i]->is_driven;
    }
    if (program->plain_arm_count == 0)
        return STATUS_OK;
    uint64_t *tables = ARENA_ARRAY(&program->arena, uint64_t, bound->source_count);
    TRY_ALLOC(tables);
    for (int i = 0; i < bound->source_count; i++)
        tables[i] = bound->sources[i]->table->layout.id;
    TRY(snapshot_create(txn_mvcc(program->run->txn), tables, bound->source_count, &program->start));
    if (reads_backlog(bound))
        snapshot_keep_backlogs(program->start);
    snapshot_follow_present(program->start);
    return STATUS_OK;
}

/* With no tree, `sql` is parsed. */
static int build(const struct program_context *context, const struct ast_statement *ast, struct slice sql,
                 struct program *program)
{
    TRY(catalog_refresh(context->run.txn, context->run.diag, context->run.catalog));
    program->catalog = catalog_retain(*context->run.catalog);
    if (ast == NULL) {
        struct ast_statement *parsed;
        size_t used;
        TRY(parse_statement(&program->arena, context->run.diag, sql, &parsed, &used));
        ast = parsed;
    }

    struct statement_plan *plan;
    compile_limit_begin(&program->arena);
    TRY(compile_limit_end(&program->arena, context->run.diag, plan_tree(context, ast, program, &plan)));
    program->bound = plan->bound;
    TRY(executor_create(&context->run, plan, &program->run));
    TRY(create_snapshot(program));
    return create_start_snapshot(program);
}

/* The planner's estimates can meet a table that was dropped just after the catalog was read. */
static int compile(const struct program_context *context, const struct ast_statement *ast, struct slice sql,
                   struct program **compiled)
{
    for (;;) {
        struct program *program = calloc(1, sizeof *program);
        TRY_ALLOC(program);
        int status = build(context, ast, sql, program);
        if (status == STATUS_OK) {
            *compiled = program;
            return STATUS_OK;
        }
        program_free(program);
        if (status != -ERR_TABLE_LOST ||
            catalog_version(*context->run.catalog) == txn_schema_version(context->run.txn))
            return status;
        diag_forget_error(context->run.diag);
    }
}

int program_compile(const struct program_context *context, const struct ast_statement *ast,
                    struct program **program)
{
    return compile(context, ast, slice_of(NULL, 0), program);
}

int program_compile_text(const struct program_context *context, const char *sql, struct program **program)
{
    return compile(context, NULL, slice_of_string(sql), program);
}

/* SERIALIZABLE is had by locking whole tables. A table that is also written is locked exclusively at once,
 * since two statements that each began by sharing it would deadlock. */
static int lock_source(struct program *program, const struct source *source, bool is_serializable)
{
    const struct bound_statement *bound = program->bound;
    const struct layout *layout = &source->table->layout;
    bool is_target = bound->change != NULL && bound->change->source == source;
    bool is_written = is_target || (bound->embedded != NULL && bound->embedded->source == source);
    bool is_read = !is_target || bound->change->kind != CHANGE_INSERT;
    if (source->access != ACCESS_DEFAULT)
        is_serializable = source->access == ACCESS_SERIALIZABLE;
    if (is_serializable && !bound->has_stream)
        lock_begin_serializable(program->run->locker);
    if (is_serializable && is_read && !bound->has_stream) {
        TRY(lock_table_until_end(program->run->locker, layout, is_written ? TABLE_EXCLUSIVE : TABLE_SHARE));
        if (is_backlog(source))
            TRY(subscription_lock(program->run->txn, source->subscription));
    }
    return is_target ? lock_table(program->run->locker, layout, TABLE_WRITE) : STATUS_OK;
}

int program_lock(struct program *program, bool is_serializable)
{
    uint64_t version = catalog_version(program->catalog);
    if (version != txn_schema_version(program->run->txn))
        return STATUS_AGAIN;
    for (int i = 0; i < program->bound->source_count; i++)
        TRY(lock_source(program, program->bound->sources[i], is_serializable));
    TRY(snapshot_take(program->snapshot));
    return snapshot_schema_version(program->snapshot) == version ? STATUS_OK : STATUS_AGAIN;
}

int program_open(struct program *program, const struct value *params)
{
    struct run *run = program->run;
    run->limits = (struct fetch_limits){ .may_sleep = true, .deadline = FOREVER, .search_deadline = FOREVER };
    run->tally = (struct row_tally){ 0 };
    run->cursor_locks.are_held = false;
    run->position.seen = snapshot_read_point(program->snapshot);
    run->plain_arms = (struct plain_arms){ program->start, program->plain_arm_count };
    stream_row_reset(&run->stream_row);
    run->params = params;
    if (program->bound->reads_clock)
        run->now = clock_utc();
    TRY(executor_open(run));
    return program->start == NULL ? STATUS_OK : snapshot_take(program->start);
}

int program_start(struct program *program)
{
    TRY(program_lock(program, false));
    return program_open(program, NULL);
}

static int next_row(struct program *program)
{
    struct run *run = program->run;
    bool never_waited = lock_refuse_waits(run->locker, program->bound->never_waits);
    int status = program->sets.count == 0 ? op_next(run->root) : param_sets_next(&program->sets, run);
    lock_refuse_waits(run->locker, never_waited);
    return status;
}

void program_become_cursor(struct program *program, int number)
{
    program->run->cursor_locks.number = number;
    lock_set_cursor(program->run->locker, number);
    for (int i = 0; i < program->bound->source_count; i++)
        program->run->cursor_locks.are_held |=
            !program->bound->has_stream &&
            lock_share_for_cursor(program->run->locker, &program->bound->sources[i]->table->layout);
}

/* While it waits, a stream keeps no snapshot of the tables that it joins. */
int program_next(struct program *program)
{
    TRY(authorize_again(program));
    int status = next_row(program);
    while (status == STATUS_OK && program->run->stream_row.was_undone)
        status = next_row(program);
    if (status == STATUS_OK)
        status = authorize_again(program);
    if (status == STATUS_OK && program->bound->advances_sequence && program->bound->change == NULL &&
        program->run->trigger_depth == 0)
        status = sequence_await_durable(program->run->txn);
    if (status == STATUS_OK)
        program->run->dequeued.is_unused = false;
    if (status == STATUS_WAIT)
        snapshot_release(program->snapshot);
    if (program->start != NULL && program->run->plain_arms.unfinished == 0)
        snapshot_release(program->start);
    return status;
}

void program_stop(struct program *program)
{
    param_sets_end(&program->sets);
    executor_close(program->run);
    program->run->cursor_locks.are_held = false;
    if (program->start != NULL)
        snapshot_release(program->start);
    snapshot_release(program->snapshot);
}
