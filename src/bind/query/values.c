/* Binding VALUES as a query. */
#include "bind/core/typing.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"

int values_begin(struct binder *binder, const struct ast_query *ast, struct rel **rel)
{
    const struct ast_values *values = &ast->values;
    int width = values->rows[0].count;
    for (int row = 1; row < values->count; row++) {
        if (values->rows[row].count != width) {
            return diag_error_at(binder->diag, ERR_VALUES_DEGREE, values->rows[row].items[0]->span,
                                 "Row %d of VALUES has %d value(s), and the first row has %d.", row + 1,
                                 values->rows[row].count, width);
        }
    }
    TRY_ALLOC(*rel = rel_new(binder, REL_VALUES, ast->span, NULL));
    (*rel)->values.row_count = values->count;
    (*rel)->values.column_count = width;
    (*rel)->values.cells = ARENA_ARRAY(binder->arena, struct expr *, (size_t)values->count * (size_t)width);
    TRY_ALLOC((*rel)->values.cells);
    return STATUS_OK;
}

int values_finish(struct binder *binder, struct rel *rel)
{
    rel->values.first_slot = binder->statement->slot_count;
    for (int column = 0; column < rel->values.column_count; column++) {
        struct slot description = { .type = rel->values.cells[column]->type };
        for (int row = 0; row < rel->values.row_count; row++) {
            const struct expr *cell = *values_cell(rel, row, column);
            description.nullable |= expr_nullable(binder->statement, cell);
            description.origin = origin_of_either(description.origin, expr_origin(binder->statement, cell));
        }
        TRY(slot_add(binder, description, NULL));
    }
    return STATUS_OK;
}

static int bind_cells(struct binder *binder, const struct ast_values *values, struct rel *rel)
{
    struct alternatives cells = { .error = ERR_UNION_TYPES, .description = "The values of a column" };
    TRY_ALLOC(cells.values.items = ARENA_ARRAY(binder->arena, struct expr *, values->count));
    cells.values.count = values->count;
    for (int column = 0; column < rel->values.column_count; column++) {
        for (int row = 0; row < values->count; row++) {
            TRY(bind_expr(binder, values->rows[row].items[column], &cells.values.items[row]));
            *values_cell(rel, row, column) = cells.values.items[row];
        }
        struct type common;
        if (values->count > 1)
            TRY(alternatives_settle(binder, &cells, &common));
    }
    return STATUS_OK;
}

int bind_values(struct binder *binder, const struct ast_query *ast, struct relation *relation)
{
    struct block block;
    TRY(values_begin(binder, ast, &relation->rel));
    struct rel *rel = relation->rel;
    block_enter_empty(binder, &block, "VALUES");
    int status = bind_cells(binder, &ast->values, rel);
    block_leave(binder, &block);
    TRY(status);
    TRY(values_finish(binder, rel));
    for (int i = 0; i < rel->values.column_count; i++) {
        struct expr *cell = rel->values.cells[i];
        struct named_column column = { .slot = rel->values.first_slot + i,
                                       .adapting = cell->adapts ? cell : NULL };
        TRY(column_list_add(binder, &relation->columns, column));
    }
    return STATUS_OK;
}
