/* What a trigger or a compound statement may hold, and the values of its own kinds of statement. */
#include "bind/statement/routine.h"

#include <string.h>

#include "bind/change/change.h"
#include "bind/core/typing.h"
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "catalog/definition.h"

static int add_row(struct binder *binder, const struct table *table, const char *name, bool can_be_named,
                   struct relation *rows)
{
    struct range range = { .name = name, .span = NO_SPAN };
    int first_slot = 0;
    TRY(table_add_slots(binder, table, name, &first_slot));
    for (int slot = first_slot; slot < binder->statement->slot_count; slot++)
        binder->statement->slots[slot].nullable = true;
    TRY(table_columns(binder, table, first_slot, &range.columns));
    TRY(view_text_note_object(binder, table->definition, &range.columns));
    return can_be_named ? relation_add_range(binder, rows, range) : STATUS_OK;
}

int routine_enter_trigger(struct binder *binder, struct relation *rows, struct block *block)
{
    const struct trigger_definition *trigger = &binder->context->trigger->trigger;
    const struct table *table =
        catalog_table_by_id(binder->context->catalog, binder->context->trigger->table_id);
    *rows = (struct relation){ 0 };
    TRY(add_row(binder, table, trigger->old_name, trigger->is_per_row && trigger->events != ON_INSERT, rows));
    TRY(add_row(binder, table, trigger->new_name, trigger->is_per_row && trigger->events != ON_DELETE, rows));
    block_enter(binder, block, rows, 0);
    return STATUS_OK;
}

static int bind_new_value(struct binder *binder, const struct ast_assignment *ast, struct expr **value)
{
    const struct definition *owner = binder->context->trigger;
    const struct ast_name *name = &ast->columns.items[0];
    if (owner == NULL || !owner->trigger.is_before || !owner->trigger.is_per_row ||
        (owner->trigger.events & ON_DELETE) != 0 || ast->columns.count > 1 ||
        (ast->table.object != NULL && strcmp(ast->table.object, owner->trigger.new_name) != 0))
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, name->span,
                             "SET is supported only for a column of the new row, in a trigger BEFORE INSERT "
                             "or UPDATE, FOR EACH ROW.");
    const struct table *table = catalog_table_by_id(binder->context->catalog, owner->table_id);
    const struct relation *rows = binder->environment.block->outer->from;
    int column = definition_find_column(table->definition, name->text);
    if (column < 0)
        return diag_error_at(binder->diag, ERR_NO_COLUMN, name->span, "%s has no column %s that can be set.",
                             table->layout.name, name->text);
    if ((owner->trigger.events & ON_UPDATE) != 0 && layout_key_depends_on(&table->layout.keys[0], column))
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, name->span,
            "A trigger BEFORE UPDATE that sets %s, which the table is clustered on, is not supported.",
            name->text);
    column_note_named(&rows->ranges[rows->range_count - 1].columns.items[column]);
    TRY(bind_assigned(binder, table, column, ast->value, value));
    return expr_convert(binder, *value, &table->columns[column].type, CONVERT_ASSIGN);
}

static int bind_value(struct binder *binder, const struct ast_statement *ast, int index, struct expr **value)
{
    struct type text = type_of(TYPE_VARCHAR);
    if (ast->kind == AST_STATEMENT_IF)
        return bind_condition(binder, ast->choice.condition, value);
    if (ast->kind == AST_STATEMENT_ASSIGN)
        return bind_new_value(binder, &ast->assignments.items[index], value);
    if (ast->signal.message == NULL)
        TRY_ALLOC(*value = expr_null(binder, ast->span));
    else
        TRY(bind_expr(binder, ast->signal.message, value));
    return expr_convert(binder, *value, &text, CONVERT_CAST);
}

static int bind_step_values(struct binder *binder, const struct ast_statement *ast, struct relation *result)
{
    struct computed_list computed = { 0 };
    *result = (struct relation){ .rel = rel_one_row(binder, ast->span) };
    TRY_ALLOC(result->rel);
    for (int i = 0; i < (ast->kind == AST_STATEMENT_ASSIGN ? ast->assignments.count : 1); i++) {
        struct expr *value = NULL;
        struct named_column column = { 0 };
        TRY(bind_value(binder, ast, i, &value));
        TRY(computed_add(binder, &computed, value, NULL, &column.slot));
        TRY(column_list_add(binder, &result->columns, column));
    }
    return rel_compute(binder, &result->rel, computed);
}

static int bind_routine_change(struct binder *binder, const struct ast_change *ast, struct relation *result)
{
    const struct definition *trigger = binder->context->trigger;
    if (trigger != NULL && trigger->trigger.is_before)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                             "Changing a table is not supported in a BEFORE trigger, which can only SET and "
                             "SIGNAL. Write AFTER.");
    TRY(bind_change(binder, ast, result));
    if (ast->returning.count > 0 || ast->current_of.text != NULL || binder->statement->embedded != NULL)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->span,
                             "RETURNING, CURRENT OF and an embedded UPDATE or DELETE are not supported in a "
                             "trigger or a compound statement.");
    return STATUS_OK;
}

int bind_routine_step(struct binder *binder, const struct ast_statement *ast, struct relation *result)
{
    if (ast->kind == AST_STATEMENT_CHANGE)
        return bind_routine_change(binder, ast->change, result);
    struct block block;
    block_enter_empty(binder, &block, "IF, SET or SIGNAL");
    int status = bind_step_values(binder, ast, result);
    block_leave(binder, &block);
    return status;
}
