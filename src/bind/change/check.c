/* What a row must satisfy to be stored: its table's CHECKs, and the CHECK OPTIONs of the views that it is
 * written through. */
#include <string.h>

#include "bind/change/change.h"
#include "bind/core/text_edit.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "catalog/name.h"
#include "grammar/parse.h"

static int add_check(struct binder *binder, struct change *change, const struct object_name *name,
                     const struct derivation *condition, bool is_view_option)
{
    struct row_check check = { .name = *name, .is_view_option = is_view_option };
    TRY(bind_derivation(binder, condition, bind_condition, change->source->span, &check.condition));
    TRY(LIST_GROW(binder, change->checks, change->check_count));
    change->checks[change->check_count++] = check;
    return STATUS_OK;
}

static int add_table_checks(struct binder *binder, struct change *change)
{
    const struct table *table = change->source->table;
    if (table->definition->check_count == 0)
        return STATUS_OK;
    struct relation row = { 0 };
    TRY(table_columns(binder, table, change->first_new_slot, &row.columns));
    for (int i = 0; i < table->definition->check_count; i++) {
        const struct check_definition *check = &table->definition->checks[i];
        struct object_name name = name_beside(&table->name, check->name);
        struct ast_expr *ast = NULL;
        TRY(parse_expression(binder->arena, binder->diag, slice_of_string(check->sql), &ast));
        TRY(add_check(binder, change, &name, &(struct derivation){ ast, &row, change->first_new_slot },
                      false));
    }
    return STATUS_OK;
}

/* A view's WHERE is checked if it has an option itself, or lies under one that is CASCADED. */
static int add_view_checks(struct binder *binder, const struct target *target)
{
    const struct view_chain *chain = &target->chain;
    if (chain->count == 0)
        return STATUS_OK;
    int cascading = 0;
    while (cascading < chain->count && chain->levels[cascading].view->check_option != CHECK_OPTION_CASCADED)
        cascading++;
    struct target_row row;
    TRY(target_row_at(binder, target, target->change->first_new_slot, &row));
    for (int i = chain->count - 1; i >= 0; i--) {
        const struct definition *view = chain->levels[i].view;
        if (row.filters[i].ast != NULL && (i > cascading || view->check_option != CHECK_OPTION_NONE))
            TRY(add_check(binder, target->change, &view->name, &row.filters[i], true));
    }
    return STATUS_OK;
}

int bind_checks(struct binder *binder, const struct target *target)
{
    TRY(add_table_checks(binder, target->change));
    return add_view_checks(binder, target);
}

static int refuse(struct binder *binder, const struct row_expression *expression, const char *what)
{
    return diag_error(binder->diag, ERR_BAD_DEFINITION,
                      "%s can depend only on the columns of its row, so it cannot use %s.", expression->owner,
                      what);
}

/* Drops the qualifiers of columns. */
static int vet_text(struct binder *binder, const struct row_expression *expression,
                    const struct ast_expr *ast, struct text_edits *text_edits)
{
    if (ast_has_query(ast))
        return refuse(binder, expression, "a subquery");
    if (ast->kind == AST_SEQUENCE)
        return refuse(binder, expression, "a sequence");
    if (ast->kind == AST_PARAMETER)
        return refuse(binder, expression, "a parameter");
    if (ast->kind == AST_COLUMN && strcmp(ast->column.name, SYSKEY_NAME) == 0)
        return refuse(binder, expression, "SYSKEY, which is assigned at commit");
    if (ast->kind == AST_COLUMN && ast->column.table.object != NULL) {
        struct object_name column = { .object = ast->column.name };
        return text_edits_add(text_edits, ast->span, name_print(binder->arena, &column));
    }
    for (int i = 0; i < ast->arg_count; i++)
        TRY(vet_text(binder, expression, ast->args[i], text_edits));
    return STATUS_OK;
}

static int draft_row(struct binder *binder, const struct definition *draft, bool *reads, struct relation *row)
{
    *row = (struct relation){ 0 };
    for (int i = 0; i < draft->column_count; i++) {
        struct named_column column = { .name = draft->columns[i].name };
        column.is_named = &reads[i];
        TRY(slot_add(binder, (struct slot){ .type = draft->columns[i].type, .nullable = true },
                     &column.slot));
        TRY(column_list_add(binder, &row->columns, column));
    }
    return relation_add_range(
        binder, row, (struct range){ draft->name.object, &draft->name, NO_SPAN, row->columns, false });
}

int define_row_expression(struct binder *binder, const struct definition *draft,
                          struct row_expression *expression)
{
    struct text_edits text_edits = { .arena = binder->arena, .text = expression->sql };
    struct ast_expr *ast = NULL;
    struct relation row;
    struct expr *value = NULL;
    TRY(parse_expression(binder->arena, binder->diag, slice_of_string(expression->sql), &ast));
    TRY(vet_text(binder, expression, ast, &text_edits));
    TRY(draft_row(binder, draft, expression->reads, &row));
    TRY(bind_derivation(binder, &(struct derivation){ ast, &row, 0 },
                        expression->is_condition ? bind_condition : bind_expr, NO_SPAN, &value));
    if (binder->statement->reads_clock)
        return refuse(binder, expression, "the current date or time");
    if (binder->reads_user)
        return refuse(binder, expression, "the current user");
    if (binder->volatile_calls > 0)
        return diag_error(binder->diag, ERR_UNSUPPORTED,
                          "%s cannot use a volatile function, such as RANDOM: that is not supported, as it "
                          "would give another value each time. Store the value in a column.",
                          expression->owner);
    expression->type = value->type;
    return text_edits_apply(&text_edits, &expression->stored_sql);
}
