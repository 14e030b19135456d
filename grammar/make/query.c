/* Constructors of queries and their clauses. */
#include "grammar/make/query.h"

#include "grammar/make/name.h"

static int make_query(struct parser *parser, enum ast_query_kind kind, struct span from,
                      struct ast_query **query)
{
    struct ast_query *made = ARENA_NEW(parser->arena, struct ast_query);
    TRY_ALLOC(made);
    made->kind = kind;
    made->span = parser_span(parser, from);
    made->depth = 1;
    *query = made;
    return STATUS_OK;
}

static void extend(const struct parser *parser, struct ast_query *query)
{
    query->span = parser_span(parser, query->span);
}

int make_item(struct parser *parser, struct ast_expr *expr, struct ast_name alias, struct ast_item **item)
{
    TRY_ALLOC(*item = ARENA_NEW(parser->arena, struct ast_item));
    **item = (struct ast_item){ .span = parser_span(parser, expr->span), .expr = expr, .alias = alias };
    return STATUS_OK;
}

int make_star(struct parser *parser, struct span from, struct ast_names table, struct ast_item **item)
{
    TRY_ALLOC(*item = ARENA_NEW(parser->arena, struct ast_item));
    (*item)->span = parser_span(parser, from);
    return make_qualified_name(parser, table, NAME_OF_OBJECT, &(*item)->star);
}

int make_items(struct parser *parser, struct ast_items *items, const struct ast_item *item)
{
    TRY(parser_check_room(parser, items->count, LIMIT_COLUMNS, "columns in one select list"));
    PARSER_APPEND(parser, items->items, items->count, *item);
    return STATUS_OK;
}

int make_deeper_than_items(struct parser *parser, int *depth, struct ast_items items)
{
    for (int i = 0; i < items.count; i++)
        TRY(parser_deepen_by(parser, depth, items.items[i].expr));
    return STATUS_OK;
}

int make_select(struct parser *parser, struct span from, struct ast_expr *first, bool distinct,
                struct ast_query **query)
{
    TRY(make_query(parser, AST_QUERY_SELECT, from, query));
    (*query)->select = (struct ast_select){ .first = first, .distinct = distinct };
    return parser_deepen_by(parser, &(*query)->depth, first);
}

int make_select_clauses(struct parser *parser, struct ast_query *query, struct ast_items items,
                        struct ast_table *from, struct ast_expr *where, struct ast_exprs group_by,
                        struct ast_expr *having)
{
    query->select.items = items;
    query->select.from = from;
    query->select.where = where;
    query->select.group_by = group_by;
    query->select.having = having;
    extend(parser, query);
    TRY(parser_check_room(parser, group_by.count - 1, LIMIT_COLUMNS, "expressions in one GROUP BY"));
    TRY(make_deeper_than_items(parser, &query->depth, items));
    TRY(parser_deepen(parser, &query->depth, from == NULL ? 0 : from->depth));
    TRY(parser_deepen_by(parser, &query->depth, where));
    TRY(parser_deepen_by_all(parser, &query->depth, group_by));
    return parser_deepen_by(parser, &query->depth, having);
}

int make_whole_table(struct parser *parser, struct span from, struct ast_table *table,
                     struct ast_query **query)
{
    struct ast_items items = { 0 };
    TRY(make_items(parser, &items, &(struct ast_item){ .span = from, .is_whole_table = true }));
    TRY(make_select(parser, from, NULL, false, query));
    return make_select_clauses(parser, *query, items, table, NULL, (struct ast_exprs){ 0 }, NULL);
}

int make_values(struct parser *parser, struct span from, struct ast_exprs row, struct ast_query **query)
{
    TRY(make_query(parser, AST_QUERY_VALUES, from, query));
    return make_values_row(parser, *query, row);
}

/* There is room for all the columns of a table, and for its SYSKEY. */
int make_values_row(struct parser *parser, struct ast_query *query, struct ast_exprs row)
{
    TRY(parser_check_room(parser, row.count - 1, LIMIT_LOG_COLUMNS, "values in one row"));
    PARSER_APPEND(parser, query->values.rows, query->values.count, row);
    extend(parser, query);
    return parser_deepen_by_all(parser, &query->depth, row);
}

static bool has_row_limit(const struct ast_query *query)
{
    return query->limit != NULL || query->offset != NULL ||
           (query->kind == AST_QUERY_SELECT && query->select.first != NULL);
}

static bool is_bare(const struct ast_query *query)
{
    return query->with.count == 0 && query->order_by.count == 0 && !has_row_limit(query) &&
           query->access == AST_ACCESS_DEFAULT && query->lock_mode == AST_LOCK_NONE && query->cursor == NULL;
}

static int add_arm(struct parser *parser, struct ast_query *set, struct ast_query *arm)
{
    if (arm->cursor != NULL && arm->cursor->use != AST_CURSOR_READ_ONLY)
        return diag_error_at(parser->diag, ERR_CURSOR_NOT_UPDATABLE, arm->cursor->span,
                             "FOR UPDATE and FOR SHARE cannot be used with UNION, INTERSECT or EXCEPT. Write "
                             "IN EXCLUSIVE MODE or IN SHARE MODE.");
    PARSER_APPEND(parser, set->set.arms, set->set.count, arm);
    extend(parser, set);
    return parser_deepen(parser, &set->depth, arm->depth);
}

int make_set(struct parser *parser, enum ast_set_kind kind, bool all, struct ast_query **left,
             struct ast_query *right)
{
    struct ast_query *first = *left;
    if (first->kind != AST_QUERY_SET || first->set.kind != kind || first->set.all != all || !is_bare(first)) {
        TRY(make_query(parser, AST_QUERY_SET, first->span, left));
        (*left)->set = (struct ast_set){ .kind = kind, .all = all };
        TRY(add_arm(parser, *left, first));
    }
    return add_arm(parser, *left, right);
}

int make_enclosed(struct parser *parser, struct span from, struct ast_query *query)
{
    query->span = parser_span(parser, from);
    return parser_nest(parser, query->span);
}

static int make_nested(struct parser *parser, struct ast_query **query)
{
    struct ast_query *inner = *query;
    TRY(make_query(parser, AST_QUERY_NESTED, inner->span, query));
    (*query)->nested = inner;
    return parser_deepen(parser, &(*query)->depth, inner->depth);
}

int make_option_of(struct parser *parser, enum ast_access *access, enum ast_lock_mode *lock_mode,
                   struct query_option option)
{
    if (option.cursor != NULL)
        return diag_error_at(parser->diag, ERR_SYNTAX, option.cursor->span,
                             "Only a query takes FOR UPDATE, FOR SHARE or FOR READ ONLY.");
    if (option.access != AST_ACCESS_DEFAULT) {
        if (*access != AST_ACCESS_DEFAULT)
            return parser_repeated(parser, parser->last, "An access option");
        *access = option.access;
    }
    if (option.lock_mode != AST_LOCK_NONE) {
        if (*lock_mode != AST_LOCK_NONE)
            return parser_repeated(parser, parser->last, "A lock mode");
        *lock_mode = option.lock_mode;
    }
    return STATUS_OK;
}

int make_query_option(struct parser *parser, struct ast_query *query, struct query_option option)
{
    extend(parser, query);
    if (option.cursor != NULL && query->cursor != NULL)
        return parser_repeated(parser, option.cursor->span, "FOR UPDATE");
    if (option.cursor != NULL)
        query->cursor = option.cursor;
    option.cursor = NULL;
    return make_option_of(parser, &query->access, &query->lock_mode, option);
}

int make_order(struct parser *parser, struct ast_query **tail, struct ast_expr *expr, bool descending,
               enum ast_nulls nulls)
{
    if (*tail == NULL)
        TRY(make_query(parser, AST_QUERY_NESTED, expr->span, tail));
    struct ast_orders *orders = &(*tail)->order_by;
    TRY(parser_check_room(parser, orders->count, LIMIT_COLUMNS, "expressions in one ORDER BY"));
    struct ast_order order = { expr, descending, nulls };
    PARSER_APPEND(parser, orders->items, orders->count, order);
    return parser_deepen_by(parser, &(*tail)->depth, expr);
}

int make_row_limit(struct parser *parser, struct ast_query **tail, struct row_limit limit)
{
    if (*tail == NULL)
        TRY(make_query(parser, AST_QUERY_NESTED, parser->last, tail));
    bool is_offset = limit.offset != NULL;
    struct ast_expr **clause = is_offset ? &(*tail)->offset : &(*tail)->limit;
    if (is_offset ? *clause != NULL : (*tail)->says_limit)
        return parser_repeated(parser, parser->last, is_offset ? "OFFSET" : "LIMIT");
    (*tail)->says_limit |= !is_offset;
    *clause = is_offset ? limit.offset : limit.count;
    return parser_deepen_by(parser, &(*tail)->depth, *clause);
}

/* Whether the tail must work on the query's result, and cannot become a part of the query. */
static bool needs_nesting(const struct parser *parser, const struct ast_query *query,
                          const struct ast_query *tail)
{
    bool is_enclosed = parser_text(parser, query->span).data[0] == '(';
    return (is_enclosed && has_row_limit(query)) || (query->order_by.count > 0 && tail->order_by.count > 0);
}

int make_ordered(struct parser *parser, struct ast_query **query, const struct ast_query *tail)
{
    if (needs_nesting(parser, *query, tail))
        TRY(make_nested(parser, query));
    struct ast_query *ordered = *query;
    if (tail->order_by.count > 0)
        ordered->order_by = tail->order_by;
    ordered->limit = tail->limit;
    ordered->offset = tail->offset;
    TRY(parser_deepen(parser, &ordered->depth, tail->depth - 1));
    return make_query_option(parser, ordered,
                             (struct query_option){ tail->access, tail->lock_mode, tail->cursor });
}

int make_with(struct parser *parser, struct with_clause **with, struct span from, struct ast_name name,
              struct ast_names columns, struct ast_query *query)
{
    if (*with == NULL)
        TRY_ALLOC(*with = ARENA_NEW(parser->arena, struct with_clause));
    struct ast_named_queries *queries = &(*with)->queries;
    TRY(parser_check_room(parser, queries->count, LIMIT_NESTING, "queries in one WITH"));
    struct ast_named_query named = { name, queries->count > 0 && queries->items[0].is_recursive, columns,
                                     query };
    PARSER_APPEND(parser, queries->items, queries->count, named);
    (*with)->span = parser_span(parser, from);
    return parser_deepen(parser, &(*with)->depth, query->depth);
}

int make_query_with(struct parser *parser, const struct with_clause *with, struct ast_query **query)
{
    if ((*query)->with.count > 0)
        TRY(make_nested(parser, query));
    (*query)->with = with->queries;
    (*query)->span = parser_span(parser, with->span);
    return parser_deepen(parser, &(*query)->depth, with->depth - 1);
}

int make_cursor_option(struct parser *parser, struct ast_cursor cursor, struct query_option *option)
{
    cursor.span = parser_span(parser, cursor.span);
    *option = (struct query_option){ .cursor = arena_copy(parser->arena, &cursor, sizeof cursor) };
    return option->cursor == NULL ? STATUS_NO_MEMORY : STATUS_OK;
}

int make_distinct_on(struct parser *parser, struct ast_query *query, struct ast_exprs keys)
{
    query->select.distinct_on = keys;
    TRY(parser_check_room(parser, keys.count - 1, LIMIT_COLUMNS, "expressions in one DISTINCT ON"));
    return parser_deepen_by_all(parser, &query->depth, keys);
}
