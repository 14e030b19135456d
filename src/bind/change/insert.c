/* Binding the rows of an INSERT. */
#include "bind/change/change.h"
#include "bind/core/typing.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"

static const struct column *column_of(const struct change *change, int assignment)
{
    return table_column(change_new_table(change), change->assignments[assignment].column);
}

static int add_target(struct binder *binder, const struct target *target, const struct ast_name *name,
                      bool *taken)
{
    struct change *change = target->change;
    int column = 0;
    TRY(find_target_column(binder, target, name, binder->context->restore_syskeys > 0, taken, &column));
    if (column == change->source->table->layout.column_count)
        change->greatest_syskey = binder->context->restore_syskeys;
    change->assignments[change->assignment_count++].column = column;
    return STATUS_OK;
}

/* As SELECT *, SYSKEY, FEED.*, OLD.* has them. */
static void list_log_targets(const struct binder *binder, struct change *change, bool *taken)
{
    const struct layout *layout = &change->source->table->layout;
    for (int column = 0; column < change->log_table->layout.column_count; column++) {
        taken[column] = column != layout->column_count || layout->has_syskey;
        if (taken[column])
            change->assignments[change->assignment_count++].column = column;
    }
    change->greatest_syskey = layout->has_syskey ? binder->context->restore_syskeys : 0;
}

/* Starts an assignment for each column that the statement gives a value. Without a list, those are the ones
 * that can be written. */
static int list_targets(struct binder *binder, const struct ast_change *ast, const struct target *target,
                        bool *taken)
{
    for (int i = 0; i < ast->columns.count; i++)
        TRY(add_target(binder, target, &ast->columns.items[i], taken));
    if (ast->columns.count > 0 || ast->source == NULL)
        return STATUS_OK;
    if (target->change->log_table != NULL) {
        list_log_targets(binder, target->change, taken);
        return STATUS_OK;
    }
    const struct column_list *columns = &target->old_row.relation.columns;
    for (int i = 0; i < columns->count; i++) {
        if (target_column_of(target, &columns->items[i]) >= 0)
            TRY(add_target(binder, target, &(struct ast_name){ columns->items[i].name, ast->target->span },
                           taken));
    }
    return STATUS_OK;
}

static int check_value_count(struct binder *binder, const struct change *change, struct span span, int count)
{
    if (count == change->assignment_count)
        return STATUS_OK;
    return diag_error_at(
        binder->diag, ERR_VALUE_COUNT, span,
        "The INSERT gives %d value(s) for %d column(s). List the columns that they are for after "
        "the table's name.",
        count, change->assignment_count);
}

/* One row needs no slots: its values are the assignments. */
static int bind_one_row(struct binder *binder, const struct ast_query *ast, struct rel *rel)
{
    struct change *change = rel->change;
    const struct ast_exprs *row = &ast->values.rows[0];
    TRY(check_value_count(binder, change, ast->span, row->count));
    for (int i = 0; i < row->count; i++)
        TRY(bind_assigned(binder, change_new_table(change), change->assignments[i].column, row->items[i],
                          &change->assignments[i].value));
    TRY_ALLOC(rel->input = rel_one_row(binder, ast->span));
    return STATUS_OK;
}

static int bind_many_rows(struct binder *binder, const struct ast_query *ast, struct rel *rel)
{
    struct change *change = rel->change;
    TRY(values_begin(binder, ast, &rel->input));
    TRY(check_value_count(binder, change, ast->span, rel->input->values.column_count));
    for (int row = 0; row < ast->values.count; row++) {
        for (int i = 0; i < change->assignment_count; i++) {
            const struct column *column = column_of(change, i);
            struct expr **cell = values_cell(rel->input, row, i);
            TRY(bind_assigned(binder, change_new_table(change), change->assignments[i].column,
                              ast->values.rows[row].items[i], cell));
            TRY(diag_about(binder->diag, expr_convert(binder, *cell, &column->type, CONVERT_ASSIGN),
                           &change_new_table(change)->name, column->name, NULL));
            if ((*cell)->kind == EXPR_CONVERT) {
                (*cell)->for_table = &change_new_table(change)->name;
                (*cell)->for_column = column->name;
            }
        }
    }
    TRY(values_finish(binder, rel->input));
    for (int i = 0; i < change->assignment_count; i++)
        TRY_ALLOC(change->assignments[i].value =
                      expr_slot(binder, ast->span, rel->input->values.first_slot + i));
    return STATUS_OK;
}

static int bind_listed_rows(struct binder *binder, const struct ast_query *ast, struct rel *rel)
{
    struct block block;
    binder_set_access(binder, ast->access, ast->lock_mode);
    block_enter_empty(binder, &block, "VALUES");
    int status = ast->values.count == 1 ? bind_one_row(binder, ast, rel) : bind_many_rows(binder, ast, rel);
    block_leave(binder, &block);
    return status;
}

static int bind_selected_rows(struct binder *binder, const struct ast_query *ast, struct rel *rel)
{
    struct change *change = rel->change;
    struct relation relation;
    struct expr_list values;
    binder->outermost = ast;
    TRY(bind_adapting_query(binder, ast, &relation));
    TRY(placement_check(binder, USE_INSERTED, relation.flow, ast->span));
    TRY(check_value_count(binder, change, ast->span, relation.columns.count));
    TRY(relation_values(binder, &relation, &values));
    for (int i = 0; i < values.count; i++)
        TRY(check_assigned(binder, change_new_table(change), column_of(change, i), values.items[i]));
    TRY(relation_settle(binder, &relation));
    for (int i = 0; i < values.count; i++)
        TRY_ALLOC(change->assignments[i].value =
                      expr_slot(binder, ast->span, relation.columns.items[i].slot));
    rel->input = relation.rel;
    return STATUS_OK;
}

static bool is_plain_values(const struct ast_query *ast)
{
    return ast->kind == AST_QUERY_VALUES && ast->with.count == 0 && ast->order_by.count == 0 &&
           ast->limit == NULL && ast->offset == NULL;
}

static int add_defaults(struct binder *binder, struct change *change, const bool *taken)
{
    const struct table *table = change_new_table(change);
    struct span span = change->source->span;
    for (int i = 0; i < table->layout.column_count; i++) {
        const struct column *column = &table->columns[i];
        if (taken[i])
            continue;
        if (column_has_default(column)) {
            struct assignment *assignment = &change->assignments[change->assignment_count++];
            assignment->column = i;
            TRY(bind_default(binder, table, i, span, &assignment->value));
        } else if (column->no_default || column->not_null) {
            int status = diag_error_at(binder->diag, ERR_NO_DEFAULT, span,
                                       "Column %s of %s has no default, so the INSERT must give it a value.",
                                       column->name, table->layout.name);
            return diag_about(binder->diag, status, &table->name, column->name, NULL);
        }
    }
    return STATUS_OK;
}

int bind_insert_rows(struct binder *binder, const struct ast_change *ast, const struct target *target,
                     struct rel *rel)
{
    struct change *change = rel->change;
    int column_count =
        change_new_table(change)->layout.column_count + change_new_table(change)->layout.has_syskey;
    bool *taken = ARENA_ARRAY(binder->arena, bool, column_count);
    TRY_ALLOC(taken);
    TRY_ALLOC(change->assignments = ARENA_ARRAY(binder->arena, struct assignment, column_count));
    TRY(list_targets(binder, ast, target, taken));
    if (ast->source == NULL)
        TRY_ALLOC(rel->input = rel_one_row(binder, ast->span));
    else if (is_plain_values(ast->source))
        TRY(bind_listed_rows(binder, ast->source, rel));
    else
        TRY(bind_selected_rows(binder, ast->source, rel));
    return add_defaults(binder, change, taken);
}
