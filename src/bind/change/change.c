/* Binding INSERT, UPDATE and DELETE as wholes, at the top level or embedded in a query. */
#include "bind/change/change.h"

#include "bind/core/needs.h"
#include "bind/core/recursion.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "bind/queue/outer_filter.h"

static int check_form(struct binder *binder, const struct ast_change *ast, bool is_embedded)
{
    if (ast->groups != NULL && (!is_embedded || ast->access != AST_ACCESS_SKIP_CONFLICT)) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->groups->columns.items[0].span,
            "%s is supported only in an embedded DELETE or UPDATE, after FOR SKIP CONFLICT ACCESS.",
            ast->groups->most == 0 ? "ORDERED PER" : "AT MOST n PER");
    }
    if (is_embedded && ast->current_of.text != NULL) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->current_of.span,
            "WHERE CURRENT OF is not supported in an embedded statement. Run it as a statement "
            "of its own, with RETURNING.");
    }
    if (ast->from != NULL && (is_embedded || ast->current_of.text != NULL))
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->from->span,
                             "Other tables are not supported here in an embedded statement, or with CURRENT "
                             "OF. Read them in a subquery, or join them outside the parentheses.");

    const struct ast_table *target = ast->target;
    if (is_embedded && target->subscription.object != NULL) {
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, target->subscription.span,
                             "A subscription gives rows as they were, so an embedded UPDATE or DELETE cannot "
                             "take them. Leave out SUBSCRIPTION, or select from the stream itself.");
    }
    if (target->is_feed && ast->kind != AST_INSERT)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, target->span,
                             "CHANGES OF gives rows as they were, so UPDATE and DELETE cannot take them. "
                             "Select from the stream itself.");
    if (!target->is_stream || is_embedded || ast->kind == AST_INSERT)
        return STATUS_OK;
    bool is_update = ast->kind != AST_DELETE;
    return diag_error_at(binder->diag, is_update ? ERR_STREAM_UPDATE : ERR_STREAM_DELETE, target->span,
                         "A stream can be changed only as its rows are fetched. Write SELECT * FROM (%s "
                         "STREAM(...) ...) AS name, or leave out STREAM.",
                         is_update ? "UPDATE" : "DELETE FROM");
}

/* A REL_CHANGE with its source, the slots of the new row, and the checks on that. */
static int begin_change(struct binder *binder, const struct ast_change *ast, bool is_embedded,
                        struct target *target, struct rel **rel)
{
    static const enum change_kind KINDS[] = {
        [AST_INSERT] = CHANGE_INSERT,
        [AST_UPDATE] = CHANGE_UPDATE,
        [AST_DELETE] = CHANGE_DELETE,
        [AST_MERGE] = CHANGE_UPDATE,
    };
    TRY(check_form(binder, ast, is_embedded));
    struct change *change = ARENA_NEW(binder->arena, struct change);
    TRY_ALLOC(change);
    TRY_ALLOC(*rel = rel_new(binder, REL_CHANGE, ast->span, NULL));
    (*rel)->change = change;
    change->kind = KINDS[ast->kind];
    change->is_embedded = is_embedded;
    change->cursor_name = ast->current_of.text;

    change->fires_triggers = binder->context->restore_syskeys == 0;

    binder_set_access(binder, ast->access, AST_LOCK_NONE);
    binder->environment.locking = LOCKING_NONE;
    if (ast->kind == AST_INSERT && ast->target->is_stream) {
        TRY(need_add(binder, NULL, 0, binder->statement->source_count));
        return bind_log_target(binder, ast, change, target);
    }
    TRY(bind_target(binder, ast->target, change, target));
    TRY(need_for_change(binder, ast, is_embedded, target->object, target->chain.table));
    if (change->kind == CHANGE_DELETE && ast->on_rollback.count == 0)
        return STATUS_OK;
    TRY(table_add_slots(binder, change->source->table, "NEW", &change->first_new_slot));
    return bind_checks(binder, target);
}

/* WHERE comes first, so that a parameter which it shares with SET is not held to a column's type. */
static int bind_clauses(struct binder *binder, const struct ast_change *ast, const struct target *target)
{
    struct change *change = target->change;
    TRY(bind_clause(binder, "WHERE", ast->where, &change->where));
    if (change->cursor_name == NULL)
        TRY(target_restrict(binder, target));
    TRY(bind_set(binder, target, &ast->assignments, &change->assignment_count, &change->assignments));
    return bind_set_on_rollback(binder, target, &ast->on_rollback);
}

static int bind_searched(struct binder *binder, const struct ast_change *ast, const struct target *target)
{
    struct block block;
    block_enter(binder, &block, &target->old_row.relation, target->change->source->first_slot);
    int status = bind_clauses(binder, ast, target);
    block_leave(binder, &block);
    return status;
}

/* A column that is not qualified is the old one for DELETE, and otherwise the new one. */
static int returned_row(struct binder *binder, const struct target *target, struct target_row *row)
{
    const struct change *change = target->change;
    int first_slot = change->kind == CHANGE_DELETE ? change->source->first_slot : change->first_new_slot;
    return target_row_at(binder, target, first_slot, row);
}

static int bind_returned(struct binder *binder, const struct ast_items *items, const struct target *target,
                         const struct relation *from, struct relation *relation)
{
    const struct change *change = target->change;
    struct target_row row;
    TRY(returned_row(binder, target, &row));
    TRY(relation_add_names(binder, &row.relation, from));
    row.relation.flow.embedded = change->is_embedded;
    if (change->kind != CHANGE_INSERT)
        TRY(target_expose_version(binder, target, "OLD", change->source->first_slot, &row.relation));
    if (change->kind != CHANGE_DELETE)
        TRY(target_expose_version(binder, target, "NEW", change->first_new_slot, &row.relation));

    struct block block;
    block_enter(binder, &block, &row.relation, change->source->first_slot);
    int status = bind_return_list(binder, items, relation);
    block_leave(binder, &block);
    return status;
}

/* An embedded statement without RETURN gives every column, SYSKEY too. */
static int return_whole_row(struct binder *binder, const struct target *target, struct relation *relation)
{
    struct target_row row;
    struct computed_list computed = { 0 };
    TRY(returned_row(binder, target, &row));
    relation->columns = row.relation.columns;
    for (int i = 0; i < relation->columns.count; i++) {
        struct named_column *column = &relation->columns.items[i];
        struct expr *value = NULL;
        if (column->derivation == NULL)
            continue;
        TRY(bind_column_value(binder, column, target->ast->span, &value));
        TRY(computed_add(binder, &computed, value, column->name, &column->slot));
        binder->statement->slots[column->slot].taken_column = column->name;
        column->derivation = NULL;
    }
    return rel_compute(binder, &relation->rel, computed);
}

int bind_change(struct binder *binder, const struct ast_change *ast, struct relation *relation)
{
    struct target target;
    struct relation from = { 0 };
    *relation = (struct relation){ 0 };
    TRY(with_open(binder, &ast->with));
    TRY(begin_change(binder, ast, false, &target, &relation->rel));
    binder->statement->change = target.change;
    if (ast->kind == AST_INSERT)
        TRY(bind_insert_rows(binder, ast, &target, relation->rel));
    else if (ast->from != NULL || ast->kind == AST_MERGE)
        TRY(bind_merge(binder, ast, &target, relation->rel, &from));
    else
        TRY(bind_searched(binder, ast, &target));
    if (ast->is_upsert)
        TRY(bind_upsert(binder, ast, &target));
    if (ast->conflict != NULL)
        TRY(bind_conflict(binder, &target, ast->conflict));
    if (ast->returning.count > 0)
        TRY(bind_returned(binder, &ast->returning, &target, &from, relation));
    return with_close(binder, &ast->with);
}

static int bind_groups(struct binder *binder, const struct ast_groups *groups, const struct target *target)
{
    const struct ast_names *names = &groups->columns;
    struct change *change = target->change;
    change->group_limit = groups->most;
    bool *taken = ARENA_ARRAY(binder->arena, bool, change->source->table->layout.column_count + 1);
    TRY_ALLOC(taken);
    TRY_ALLOC(change->group_columns = ARENA_ARRAY(binder->arena, int, names->count));
    change->group_span = names->items[0].span;
    for (int i = 0; i < names->count; i++)
        TRY(find_target_column(binder, target, &names->items[i], false, taken,
                               &change->group_columns[change->group_column_count++]));
    return STATUS_OK;
}

int bind_embedded(struct binder *binder, const struct ast_change *ast, struct relation *relation)
{
    struct environment before = binder->environment;
    struct target target;
    TRY(with_open(binder, &ast->with));
    TRY(begin_change(binder, ast, true, &target, &relation->rel));
    binder->statement->embedded = target.change;
    binder->statement->taken_from = target.change->source;
    relation->flow = (struct flow){ .stream = target.change->source->is_stream, .embedded = true };
    TRY(bind_searched(binder, ast, &target));
    TRY(outer_filter_begin(binder, ast, target.change, &target.old_row.relation.columns));
    if (ast->groups != NULL)
        TRY(bind_groups(binder, ast->groups, &target));
    if (ast->returning.count > 0)
        TRY(bind_returned(binder, &ast->returning, &target, &(struct relation){ 0 }, relation));
    else
        TRY(return_whole_row(binder, &target, relation));
    TRY(with_close(binder, &ast->with));
    binder->environment = before;
    return STATUS_OK;
}
