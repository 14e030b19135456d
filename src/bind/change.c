/* Binding the target of a change, and UPDATE and DELETE, at the top level or embedded in a query. */
#include "bind/change.h"

#include <string.h>

#include "bind/expr.h"
#include "bind/query.h"

static int refuse_unsupported(struct binder *binder, const struct ast_change *ast, bool is_embedded)
{
    if (!is_embedded && ast->returning.count > 0) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->returning.items[0].span,
            "RETURNING is not supported. For the rows of an UPDATE or a DELETE, write SELECT ... "
            "FROM (the statement) AS name.");
    }
    if (ast->conflict != NULL) {
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->conflict->span,
                             "ON CONFLICT is not supported. UPDATE first, and INSERT if no row was changed.");
    }
    if (ast->current_of.text != NULL) {
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->current_of.span,
                             "WHERE CURRENT OF is not supported. Name the row by its primary key or SYSKEY.");
    }
    if (ast->ordered_per.count > 0) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, ast->ordered_per.items[0].span,
            "ORDERED PER is not supported. For a strict order, dequeue without SKIP CONFLICT "
            "ACCESS.");
    }
    return STATUS_OK;
}

static int check_target(struct binder *binder, const struct ast_change *ast, bool is_embedded)
{
    const struct ast_table *target = ast->target;
    if (with_find(binder, &target->name) != NULL) {
        enum error_number number = ast->kind == AST_INSERT ? ERR_NOT_INSERTABLE : ERR_NOT_UPDATABLE;
        return diag_error_at(binder->diag, is_embedded ? ERR_EMBEDDED_ON_VIEW : number, target->span,
                             "%s is a query named by WITH, and only a table can be changed. Name the table.",
                             target->name.object);
    }
    if (!target->is_stream || is_embedded)
        return STATUS_OK;
    if (ast->kind == AST_INSERT) {
        return diag_error_at(binder->diag, ERR_STREAM_IN_INSERT, target->span,
                             "To publish a row, insert it into the table itself, without STREAM.");
    }
    bool is_update = ast->kind == AST_UPDATE;
    return diag_error_at(binder->diag, is_update ? ERR_STREAM_UPDATE : ERR_STREAM_DELETE, target->span,
                         "A stream can be changed only as its rows are fetched. Write SELECT * FROM (%s "
                         "STREAM(...) ...) AS name, or leave out STREAM.",
                         is_update ? "UPDATE" : "DELETE FROM");
}

/* A REL_CHANGE with its source and the slots of the new row. */
static int begin_change(struct binder *binder, const struct ast_change *ast, bool is_embedded,
                        struct rel **rel)
{
    static const enum change_kind KINDS[] = {
        [AST_INSERT] = CHANGE_INSERT,
        [AST_UPDATE] = CHANGE_UPDATE,
        [AST_DELETE] = CHANGE_DELETE,
    };
    TRY(refuse_unsupported(binder, ast, is_embedded));
    TRY(check_target(binder, ast, is_embedded));
    struct change *change = ARENA_NEW(binder->arena, struct change);
    TRY_ALLOC(change);
    TRY_ALLOC(*rel = rel_new(binder, REL_CHANGE, ast->span, NULL));
    (*rel)->change = change;
    change->kind = KINDS[ast->kind];
    change->is_embedded = is_embedded;

    binder_set_access(binder, ast->access, AST_LOCK_NONE);
    binder->around.locking = LOCKING_NONE;
    TRY(bind_source(binder, ast->target, &change->source));
    if (change->kind == CHANGE_DELETE)
        return STATUS_OK;
    return table_add_slots(binder, change->source->table, "NEW", &change->first_new_slot);
}

static bool key_has_column(const struct layout_key *key, int column)
{
    for (int i = 0; i < key->part_count; i++) {
        if (key->parts[i].column == column)
            return true;
    }
    return false;
}

/* Refuses a column that a list of assignments must leave alone. */
typedef int column_rule_fn(struct binder *binder, const struct change *change, const struct ast_name *name,
                           int column);

static int check_updated(struct binder *binder, const struct change *change, const struct ast_name *name,
                         int column)
{
    if (!change->is_embedded || !key_has_column(&change->source->table->layout.keys[0], column))
        return STATUS_OK;
    return diag_error_at(
        binder->diag, ERR_EMBEDDED_KEY_UPDATE, name->span,
        "An embedded UPDATE cannot set %s, which is in the table's clustering key. Set it in an "
        "UPDATE of its own.",
        name->text);
}

static int check_set_on_rollback(struct binder *binder, const struct change *change,
                                 const struct ast_name *name, int column)
{
    const struct layout *layout = &change->source->table->layout;
    for (int i = 0; i < layout->key_count; i++) {
        if ((i == 0 || layout->keys[i].unique) && key_has_column(&layout->keys[i], column)) {
            return diag_error_at(
                binder->diag, ERR_ROLLBACK_COLUMN, name->span,
                "SET ON ROLLBACK cannot set %s, which is in a %s key. Use a column that is in no "
                "key, or only in an index that is not unique.",
                name->text, i == 0 ? "primary or clustering" : "unique");
        }
    }
    return STATUS_OK;
}

/* The assignments of SET or of SET ON ROLLBACK, as they are being bound. */
struct set_list {
    const struct change *change;
    column_rule_fn *rule;
    bool *taken;
    int count;
    struct assignment *items;
};

static int bind_set_values(struct binder *binder, const struct ast_assignment *ast, const struct table *table,
                           struct assignment *assignments)
{
    if (ast->columns.count == 1)
        return bind_assigned(binder, &table->columns[assignments->column], ast->value, &assignments->value);
    struct expr_list row;
    TRY(bind_row(binder, ast->value, &row));
    if (row.count != ast->columns.count) {
        return diag_error_at(binder->diag, ERR_VALUE_COUNT, ast->value->span,
                             "SET gives %d value(s) for %d column(s).", row.count, ast->columns.count);
    }
    for (int i = 0; i < row.count; i++) {
        TRY(check_assigned(binder, &table->columns[assignments[i].column], row.items[i]));
        assignments[i].value = row.items[i];
    }
    return STATUS_OK;
}

static int bind_set_list(struct binder *binder, const struct ast_assignments *ast, struct set_list *list)
{
    if (ast->count == 0)
        return STATUS_OK;
    const struct table *table = list->change->source->table;
    TRY_ALLOC(list->taken = ARENA_ARRAY(binder->arena, bool, table->layout.column_count));
    TRY_ALLOC(list->items = ARENA_ARRAY(binder->arena, struct assignment, table->layout.column_count));
    binder->around.block->clause = "SET";
    for (int i = 0; i < ast->count; i++) {
        const struct ast_names *names = &ast->items[i].columns;
        struct assignment *first = &list->items[list->count];
        for (int name = 0; name < names->count; name++) {
            int column = 0;
            TRY(find_target_column(binder, table, &names->items[name], list->taken, &column));
            TRY(list->rule(binder, list->change, &names->items[name], column));
            list->items[list->count++].column = column;
        }
        TRY(bind_set_values(binder, &ast->items[i], table, first));
    }
    return STATUS_OK;
}

/* WHERE comes first, so that a parameter which it shares with SET is not held to a column's type. */
static int bind_clauses(struct binder *binder, const struct ast_change *ast, struct change *change)
{
    struct set_list set = { .change = change, .rule = check_updated };
    struct set_list on_rollback = { .change = change, .rule = check_set_on_rollback };
    TRY(bind_clause(binder, "WHERE", ast->where, &change->where));
    TRY(bind_set_list(binder, &ast->assignments, &set));
    TRY(bind_set_list(binder, &ast->on_rollback, &on_rollback));
    change->assignment_count = set.count;
    change->assignments = set.items;
    change->rollback_count = on_rollback.count;
    change->rollback = on_rollback.items;
    return STATUS_OK;
}

/* The old or the new row, under the target's name. */
static int expose_row(struct binder *binder, const struct source *source, int first_slot,
                      struct relation *row)
{
    *row = (struct relation){ 0 };
    TRY(table_columns(binder, source->table, first_slot, &row->columns));
    return relation_expose_source(binder, source, row);
}

static int bind_searched(struct binder *binder, const struct ast_change *ast, struct change *change)
{
    struct relation old_row;
    struct block block;
    TRY(expose_row(binder, change->source, change->source->first_slot, &old_row));
    block_enter(binder, &block, &old_row, change->source->first_slot);
    int status = bind_clauses(binder, ast, change);
    block_leave(binder, &block);
    return status;
}

int bind_change(struct binder *binder, const struct ast_change *ast, struct rel **rel)
{
    TRY(with_open(binder, &ast->with));
    TRY(begin_change(binder, ast, false, rel));
    binder->statement->change = (*rel)->change;
    if (ast->kind == AST_INSERT)
        TRY(bind_insert_rows(binder, ast, *rel));
    else
        TRY(bind_searched(binder, ast, (*rel)->change));
    return with_close(binder, &ast->with);
}

/* OLD and NEW win over a table that goes by one of those names. */
static int expose_version(struct binder *binder, const struct source *source, const char *name,
                          int first_slot, struct relation *row)
{
    struct range range = { .name = name, .span = source->span };
    TRY(table_columns(binder, source->table, first_slot, &range.columns));
    if (strcmp(row->ranges[0].name, name) != 0)
        return relation_add_range(binder, row, range);
    row->ranges[0] = range;
    return STATUS_OK;
}

/* A column that is not qualified is the new one for UPDATE and the old one for DELETE. */
static int bind_returned(struct binder *binder, const struct ast_change *ast, struct relation *relation)
{
    const struct change *change = relation->rel->change;
    const struct source *source = change->source;
    bool is_update = change->kind == CHANGE_UPDATE;
    struct relation row;
    TRY(expose_row(binder, source, is_update ? change->first_new_slot : source->first_slot, &row));
    if (ast->returning.count == 0) {
        relation->columns = row.columns;
        return STATUS_OK;
    }
    TRY(expose_version(binder, source, "OLD", source->first_slot, &row));
    if (is_update)
        TRY(expose_version(binder, source, "NEW", change->first_new_slot, &row));

    struct block block;
    block_enter(binder, &block, &row, source->first_slot);
    int status = bind_return_list(binder, &ast->returning, relation);
    block_leave(binder, &block);
    return status;
}

int bind_embedded(struct binder *binder, const struct ast_change *ast, struct relation *relation)
{
    struct surroundings before = binder->around;
    TRY(with_open(binder, &ast->with));
    TRY(begin_change(binder, ast, true, &relation->rel));
    struct change *change = relation->rel->change;
    binder->statement->embedded = change;
    relation->flow = (struct flow){ .stream = change->source->is_stream, .embedded = true };
    TRY(bind_searched(binder, ast, change));
    TRY(bind_returned(binder, ast, relation));
    TRY(with_close(binder, &ast->with));
    binder->around = before;
    return STATUS_OK;
}
