/* Constructors of what a FROM clause names. */
#include "grammar/make/table.h"

#include "grammar/make/call.h"
#include "grammar/make/query.h"

static int make_table(struct parser *parser, enum ast_table_kind kind, struct span from, int inner_depth,
                      struct ast_table **table)
{
    struct ast_table *made = ARENA_NEW(parser->arena, struct ast_table);
    TRY_ALLOC(made);
    made->kind = kind;
    made->span = parser_span(parser, from);
    made->table_count = 1;
    *table = made;
    return parser_deepen(parser, &made->depth, inner_depth);
}

int make_named_table(struct parser *parser, const struct ast_object_name *name, struct ast_table **table)
{
    TRY(make_table(parser, AST_TABLE_NAMED, name->span, 0, table));
    (*table)->name = *name;
    return STATUS_OK;
}

int make_stream(struct parser *parser, struct span from, const struct ast_object_name *name, bool is_feed,
                struct ast_table **table)
{
    TRY(make_table(parser, AST_TABLE_NAMED, from, 0, table));
    (*table)->name = *name;
    (*table)->is_stream = true;
    (*table)->is_feed = is_feed;
    return STATUS_OK;
}

int make_backlog(struct parser *parser, struct span from, const struct ast_object_name *subscription,
                 struct ast_table **table)
{
    TRY(make_table(parser, AST_TABLE_BACKLOG, from, 0, table));
    (*table)->subscription = *subscription;
    return STATUS_OK;
}

int make_derived_table(struct parser *parser, struct ast_query *query, struct ast_table **table)
{
    TRY(make_table(parser, AST_TABLE_DERIVED, query->span, query->depth, table));
    (*table)->query = query;
    return STATUS_OK;
}

int make_embedded_table(struct parser *parser, struct span from, struct ast_change *change,
                        struct ast_table **table)
{
    TRY(make_table(parser, AST_TABLE_EMBEDDED, from, change->depth, table));
    (*table)->change = change;
    parser->embedded = change;
    return parser_nest(parser, (*table)->span);
}

/* A join in parentheses, or a table that has an alias inside them, becomes (SELECT * FROM it). */
int make_table_alias(struct parser *parser, struct ast_table **table, struct ast_name alias,
                     struct ast_names columns)
{
    if ((*table)->kind == AST_TABLE_JOIN || (*table)->alias.text != NULL) {
        struct ast_query *query;
        TRY(make_whole_table(parser, (*table)->span, *table, &query));
        TRY(parser_nest(parser, query->span));
        TRY(make_derived_table(parser, query, table));
    }
    (*table)->alias = alias;
    (*table)->columns = columns;
    (*table)->span = parser_span(parser, (*table)->span);
    return STATUS_OK;
}

int make_join(struct parser *parser, struct ast_table **left, struct ast_join join)
{
    join.left = *left;
    int table_count = join.left->table_count + join.right->table_count;
    TRY(parser_check_room(parser, table_count - 1, LIMIT_JOINED_TABLES, "tables in one FROM clause"));
    TRY(make_table(parser, AST_TABLE_JOIN, join.left->span, join.left->depth, left));
    struct ast_table *table = *left;
    table->join = join;
    table->table_count = table_count;
    TRY(parser_deepen(parser, &table->depth, join.right->depth));
    return parser_deepen_by(parser, &table->depth, join.on);
}

int make_function_table(struct parser *parser, struct ast_name name, struct ast_exprs args,
                        struct ast_table **table)
{
    struct ast_expr *call;
    TRY(make_call(parser, name, false, args, &call));
    TRY(make_table(parser, AST_TABLE_FUNCTION, name.span, call->depth, table));
    (*table)->call = call;
    (*table)->is_lateral = true;
    return STATUS_OK;
}
