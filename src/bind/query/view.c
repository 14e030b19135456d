/* Binding views. A view's text is parsed and bound afresh at each mention, like a query named by WITH. It
 * is updatable if each of its rows is one row of one table. */
#include "bind/query/view.h"

#include <string.h>

#include "base/limits.h"
#include "bind/core/needs.h"
#include "bind/core/view_text.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"
#include "catalog/name.h"
#include "grammar/parse.h"

static int leave_view(struct binder *binder, const struct definition *view, const struct environment *before,
                      int status)
{
    if (diag_failed(binder->diag) && !before->in_stored_text)
        diag_append(binder->diag, "That is inside view %s.", name_quote(&view->name).text);
    return binder_leave_stored(binder, before, status);
}

/* A subquery is an obstacle because an aggregate in it can belong to the view's own query. */
static const char *obstacle_in_value(const struct ast_expr *ast)
{
    if (ast->kind == AST_CALL && aggregate_find(ast->call.name) != NULL)
        return "it has an aggregate";
    const struct function *function = ast->kind == AST_CALL ? function_find(ast->call.name) : NULL;
    if (ast->kind == AST_CALL && ast->call.clauses != NULL)
        return "it has a window function";
    if (ast->kind == AST_SEQUENCE || (function != NULL && (function->next != NULL || function->is_volatile)))
        return "it selects a table function or a volatile one";

    if (ast_has_query(ast))
        return "it selects a subquery";
    const char *obstacle = NULL;
    for (int i = 0; obstacle == NULL && i < ast->arg_count; i++)
        obstacle = obstacle_in_value(ast->args[i]);
    return obstacle;
}

static const char *obstacle_in_select(const struct ast_select *select)
{
    if (select->from == NULL)
        return "it reads no table";
    if (select->from->kind == AST_TABLE_JOIN)
        return "it has a join";
    if (select->from->kind == AST_TABLE_DERIVED)
        return "it reads a derived table";
    if (select->from->kind == AST_TABLE_EMBEDDED || select->from->is_stream)
        return "it reads a stream or an embedded statement";
    if (select->from->kind != AST_TABLE_NAMED)
        return "it reads a function or a backlog";
    if (select->mining != NULL)
        return "it has SAMPLE, TRANSPOSE or SEQUENCE BY";
    if (select->distinct || select->distinct_on.count > 0)
        return "it has DISTINCT";
    if (select->group_by.count > 0 || select->having != NULL)
        return "it has GROUP BY or HAVING";
    const char *obstacle = NULL;
    for (int i = 0; obstacle == NULL && i < select->items.count; i++) {
        if (select->items.items[i].expr != NULL)
            obstacle = obstacle_in_value(select->items.items[i].expr);
    }
    return obstacle;
}

static const char *obstacle_in_query(const struct ast_query *query)
{
    if (query->with.count > 0)
        return "it has WITH";
    if (query->order_by.count > 0 || query->limit != NULL || query->offset != NULL)
        return "it has ORDER BY, LIMIT or OFFSET";
    if (query->kind == AST_QUERY_SET)
        return "it has UNION, INTERSECT or EXCEPT";
    return query->kind == AST_QUERY_SELECT ? obstacle_in_select(&query->select) : "it is not a plain SELECT";
}

/* level.query is parsed here unless it is given. */
static int unfold(struct binder *binder, struct view_level level, struct view_chain *chain)
{
    *chain = (struct view_chain){ .outermost = level.view };
    while (chain->count <= LIMIT_QUERY_NESTING) {
        if (level.query == NULL) {
            struct ast_query *query = NULL;
            TRY(parse_query(binder->arena, binder->diag, slice_of_string(level.view->query_sql), &query));
            level.query = query;
        }
        TRY(LIST_GROW(binder, chain->levels, chain->count));
        chain->levels[chain->count++] = level;

        struct object below = { 0 };
        chain->obstacle = obstacle_in_query(level.query);
        if (chain->obstacle == NULL)
            TRY(find_object(binder, &level.query->select.from->name, &below));
        if (below.system != NULL)
            chain->obstacle = "it reads " INFORMATION_SCHEMA;
        if (chain->obstacle != NULL && chain->count > 1) {
            TRY_ALLOC(chain->obstacle = arena_printf(binder->arena, "it reads view %s, and %s",
                                                     name_quote(&level.view->name).text, chain->obstacle));
        }
        chain->table = below.table;
        if (below.view == NULL)
            return STATUS_OK;
        level = (struct view_level){ .view = below.view };
    }
    return diag_error(binder->diag, ERR_LIMIT, "Views nest more than %d deep.", LIMIT_QUERY_NESTING);
}

int view_unfold(struct binder *binder, const struct definition *view, struct span span,
                struct view_chain *chain)
{
    struct environment before;
    TRY(binder_enter_stored(binder, span, &before));
    return leave_view(binder, view, &before, unfold(binder, (struct view_level){ .view = view }, chain));
}

int view_require_updatable(struct binder *binder, const struct view_chain *chain, enum error_number number,
                           struct span span, const char *use)
{
    if (chain->table != NULL)
        return STATUS_OK;
    return diag_error_at(binder->diag, number, span,
                         "View %s is not updatable, so it cannot %s: %s. Name a table, or a view that only "
                         "picks rows and columns of one.",
                         name_quote(&chain->outermost->name).text, use, chain->obstacle);
}

int view_name_columns(struct binder *binder, const struct definition *view, struct column_list *columns)
{
    if (columns->count != view->column_count) {
        return diag_error(binder->diag, ERR_DERIVED_COLUMNS,
                          "View %s has %d column(s), and its query gives %d.", name_quote(&view->name).text,
                          view->column_count, columns->count);
    }
    for (int i = 0; i < columns->count; i++) {
        struct named_column *column = &columns->items[i];
        if (column->name == NULL || strcmp(column->name, view->columns[i].name) != 0)
            column->heading = NULL;
        column->name = view->columns[i].name;
    }
    return STATUS_OK;
}

/* A stream on a view is the view's query over a stream. */
static int bind_view_query(struct binder *binder, const struct ast_table *ast, const struct definition *view,
                           struct relation *relation)
{
    struct ast_query *query = NULL;
    TRY(parse_query(binder->arena, binder->diag, slice_of_string(view->query_sql), &query));
    if (ast->is_stream) {
        struct ast_table *from = query->select.from;
        from->is_stream = true;
        from->after_last_row = ast->after_last_row;
        from->subscription = ast->subscription;
    }
    TRY(bind_query(binder, query, relation));
    return view->id == 0 ? STATUS_OK : view_name_columns(binder, view, &relation->columns);
}

int bind_view(struct binder *binder, const struct ast_table *ast, const struct definition *view,
              struct relation *relation)
{
    if (ast->is_stream) {
        struct view_chain chain;
        TRY(view_unfold(binder, view, ast->span, &chain));
        TRY(view_require_updatable(binder, &chain, ERR_STREAM_ON_VIEW, ast->span, "be read as a stream"));
    }
    struct environment before;
    TRY(binder_enter_stored(binder, ast->span, &before));
    TRY(leave_view(binder, view, &before, bind_view_query(binder, ast, view, relation)));
    if (view->id == 0) /* it is part of pg_catalog */
        return STATUS_OK;
    TRY(need_barrier(binder, &relation->rel));
    return view_text_note_object(binder, view, &relation->columns);
}

static int describe_columns(struct binder *binder, const struct column_list *columns, struct bound_view *view)
{
    view->column_count = columns->count;
    TRY_ALLOC(view->columns = ARENA_ARRAY(binder->arena, struct column, columns->count));
    for (int i = 0; i < columns->count; i++) {
        const struct slot *slot = &binder->statement->slots[columns->items[i].slot];
        view->columns[i] = (struct column){
            .name = columns->items[i].name,
            .type = slot->type,
            .not_null = !slot->nullable,
            .heading = columns->items[i].heading,
        };
    }
    return STATUS_OK;
}

int define_view(struct binder *binder, const struct ast_create_view *ast, struct bound_view *view)
{
    struct text_edits text_edits = { .arena = binder->arena,
                                     .text = ast->sql,
                                     .offset = ast->query->span.offset };
    struct relation relation;
    *view = (struct bound_view){ 0 };
    TRY_ALLOC(binder->view_text = arena_copy(binder->arena, &(struct view_text){ text_edits, view },
                                             sizeof(struct view_text)));
    TRY(bind_query(binder, ast->query, &relation));
    TRY(placement_check_statement(binder));
    TRY(column_list_rename(binder, &relation.columns, &ast->columns));
    TRY(describe_columns(binder, &relation.columns, view));
    TRY(text_edits_apply(&binder->view_text->text_edits, &view->sql));

    struct view_chain chain;
    binder->view_text = NULL;
    TRY(unfold(binder, (struct view_level){ .query = ast->query }, &chain));
    view->read_only_reason = chain.obstacle;
    return STATUS_OK;
}
