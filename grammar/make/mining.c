/* A TRANSPOSE becomes the VALUES that it stands for. The other clauses are left to the binder. */
#include "grammar/make/mining.h"

#include "grammar/make/expr.h"
#include "grammar/make/literal.h"
#include "grammar/make/name.h"
#include "grammar/make/query.h"
#include "grammar/make/table.h"

int make_mining(struct parser *parser, struct ast_mining **mining)
{
    if (*mining == NULL)
        TRY_ALLOC(*mining = ARENA_NEW(parser->arena, struct ast_mining));
    return STATUS_OK;
}

int make_sample_size(struct parser *parser, struct token number, bool is_percent, struct ast_stratum **size)
{
    TRY_ALLOC(*size = ARENA_NEW(parser->arena, struct ast_stratum));
    (*size)->is_percent = is_percent;
    return make_number(parser, number, &(*size)->size);
}

int make_stratum(struct parser *parser, struct ast_sample **sample, struct ast_expr *condition,
                 struct ast_stratum size)
{
    if (*sample == NULL)
        TRY_ALLOC(*sample = ARENA_NEW(parser->arena, struct ast_sample));
    size.condition = condition;
    PARSER_APPEND(parser, (*sample)->strata, (*sample)->count, size);
    return STATUS_OK;
}

int make_sample(struct parser *parser, struct ast_mining *mining, struct token method,
                struct ast_sample *sample, struct ast_expr *period, const struct ast_query *order)
{
    if (mining->sample != NULL || mining->transpose_count > 0 || mining->sequence_by != NULL)
        return diag_error_at(parser->diag, ERR_SYNTAX, method.span,
                             "There can be one SAMPLE, before any TRANSPOSE or SEQUENCE BY.");
    sample->span = parser_span(parser, method.span);
    sample->method = method.kind == TOKEN_RANDOM  ? AST_SAMPLE_RANDOM
                     : method.kind == TOKEN_FIRST ? AST_SAMPLE_FIRST
                                                  : AST_SAMPLE_PERIODIC;
    sample->period = period;
    sample->sort_by = order == NULL ? NULL : &order->order_by;
    mining->sample = sample;
    for (int i = 0; i < sample->count; i++) {
        const struct ast_stratum *stratum = &sample->strata[i];
        if (stratum->is_percent != (sample->method == AST_SAMPLE_RANDOM))
            return diag_error_at(parser->diag, ERR_SYNTAX, stratum->size->span,
                                 "A RANDOM sample is a PERCENT, and any other a number of ROWS.");
        const struct ast_literal *size = &stratum->size->literal;
        if (stratum->is_percent && value_long_real(&size->type, &size->value) > 100)
            return parser_refuse(parser, stratum->size->span, "A sample of over 100 PERCENT");
    }
    return STATUS_OK;
}

static int pad_with_nulls(struct parser *parser, struct ast_exprs *row, int count)
{
    while (row->count < count) {
        struct ast_expr *null;
        TRY(make_null(parser, parser->last, &null));
        TRY(make_exprs(parser, row, null));
    }
    return STATUS_OK;
}

int make_transpose_set(struct parser *parser, struct transposition **sets, struct ast_exprs items,
                       struct ast_names columns)
{
    if (*sets == NULL)
        TRY_ALLOC(*sets = ARENA_NEW(parser->arena, struct transposition));
    for (struct ast_expr **item = items.items; item < items.items + items.count; item++) {
        struct ast_exprs values = (*item)->kind == AST_ROW
                                      ? (struct ast_exprs){ (*item)->arg_count, (*item)->args }
                                      : (struct ast_exprs){ 1, item };
        if (values.count != columns.count)
            return diag_error_at(parser->diag, ERR_VALUES_DEGREE, (*item)->span,
                                 "TRANSPOSE has %d value(s) here for %d column(s).", values.count,
                                 columns.count);
        struct ast_exprs row = { 0 };
        TRY(pad_with_nulls(parser, &row, (*sets)->columns.count));
        for (int i = 0; i < values.count; i++)
            TRY(make_exprs(parser, &row, values.items[i]));
        PARSER_APPEND(parser, (*sets)->rows, (*sets)->count, row);
    }
    return make_more_names(parser, &(*sets)->columns, columns);
}

int make_transpose(struct parser *parser, struct ast_mining *mining, struct span from,
                   struct transposition *sets, struct ast_name key)
{
    if (mining->sequence_by != NULL)
        return diag_error_at(parser->diag, ERR_SYNTAX, from, "TRANSPOSE must come before SEQUENCE BY.");
    TRY(parser_check_room(parser, mining->transpose_count, LIMIT_JOINED_TABLES,
                          "TRANSPOSE clauses in one query"));
    struct ast_query *values = NULL;
    for (int i = 0; i < sets->count; i++) {
        struct ast_expr *number;
        TRY(pad_with_nulls(parser, &sets->rows[i], sets->columns.count));
        TRY(make_largeint(parser, from, i + 1, &number));
        number->literal.type = type_of(TYPE_INTEGER);
        if (key.text != NULL)
            TRY(make_exprs(parser, &sets->rows[i], number));
        TRY(i == 0 ? make_values(parser, from, sets->rows[i], &values)
                   : make_values_row(parser, values, sets->rows[i]));
    }
    if (key.text != NULL)
        TRY(make_names(parser, &sets->columns, key));
    struct ast_table *table;
    TRY(make_derived_table(parser, values, &table));
    table->is_lateral = true;
    table->columns = sets->columns;
    PARSER_APPEND(parser, mining->transposes, mining->transpose_count, table);
    return STATUS_OK;
}

int make_sequence_by(struct parser *parser, struct ast_mining *mining, const struct ast_query *order)
{
    if (mining->sequence_by != NULL)
        return parser_repeated(parser, parser->last, "SEQUENCE BY");
    mining->sequence_by = &order->order_by;
    return STATUS_OK;
}
