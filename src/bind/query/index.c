/* Binding the expressions and conditions of computed indexes. */
#include "bind/bind.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "grammar/parse.h"

int bind_as_indexed(struct binder *binder, const struct derivation *derivation, bool is_condition,
                    struct expr **expr)
{
    uint16_t zone = binder->environment.zone;
    binder->environment.zone = 0;
    int status =
        bind_derivation(binder, derivation, is_condition ? bind_condition : bind_expr, NO_SPAN, expr);
    binder->environment.zone = zone;
    return status;
}

static int bind_text(struct binder *binder, const char *sql, struct derivation row, bool is_condition,
                     struct expr **expr)
{
    struct ast_expr *ast = NULL;
    if (sql == NULL)
        return STATUS_OK;
    TRY(parse_expression(binder->arena, binder->diag, slice_of_string(sql), &ast));
    row.ast = ast;
    return bind_as_indexed(binder, &row, is_condition, expr);
}

int bind_source_keys(struct binder *binder, struct source *source)
{
    const struct layout *layout = &source->table->layout;
    if (!layout_has_computed_key(layout))
        return STATUS_OK;
    struct relation relation = { 0 };
    struct derivation row = { .from = &relation, .first_slot = source->first_slot };
    TRY(table_columns(binder, source->table, source->first_slot, &relation.columns));
    TRY_ALLOC(source->key_expressions = ARENA_ARRAY(binder->arena, struct expr *, layout->expression_count));
    TRY_ALLOC(source->key_conditions = ARENA_ARRAY(binder->arena, struct expr *, layout->key_count));
    for (int i = 0; i < layout->expression_count; i++)
        TRY(bind_text(binder, layout->expressions[i].sql, row, false, &source->key_expressions[i]));
    for (int i = 0; i < layout->key_count; i++)
        TRY(bind_text(binder, layout->keys[i].condition, row, true, &source->key_conditions[i]));
    return STATUS_OK;
}

int bind_lone_key(struct binder *binder, const struct layout *layout, int key, struct bound_key *bound)
{
    const struct layout_key *index = &layout->keys[key];
    struct relation relation = { 0 };
    struct derivation row = { .from = &relation };
    *bound = (struct bound_key){ 0 };
    for (int i = 0; i < index->read_count; i++) {
        struct named_column column = { .name = layout->column_names[index->reads[i]] };
        TRY(slot_add(binder, (struct slot){ .type = layout->types[index->reads[i]], .nullable = true },
                     &column.slot));
        TRY(column_list_add(binder, &relation.columns, column));
    }
    for (int i = 0; i < index->part_count; i++) {
        int expression = layout_expression_of(layout, index->parts[i].column);
        if (expression >= 0)
            TRY(bind_text(binder, layout->expressions[expression].sql, row, false, &bound->parts[i]));
    }
    TRY(bind_text(binder, index->condition, row, true, &bound->condition));
    bound->slot_count = binder->statement->slot_count;
    return STATUS_OK;
}
