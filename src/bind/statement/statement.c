/* The entry points of the binder, which bind/bind.h declares. Each sets up a struct binder and hands the
 * work to the part for its kind of statement. */
#include "bind/bind.h"
#include "bind/change/change.h"
#include "bind/core/typing.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"
#include "bind/statement/cursor.h"
#include "grammar/parse.h"

static int binder_start(struct binder *binder, const struct bind_context *context, struct diag *trial)
{
    *binder =
        (struct binder){ .context = context, .arena = context->arena, .diag = context->diag, .trial = trial };
    TRY_ALLOC(binder->statement = ARENA_NEW(context->arena, struct bound_statement));
    binder->statement->catalog = context->catalog;
    return STATUS_OK;
}

static int list_parameters(struct binder *binder, const struct ast_statement *ast)
{
    struct bound_statement *statement = binder->statement;
    statement->param_count = ast->parameter_count;
    if (statement->param_count > 0)
        TRY_ALLOC(statement->params = ARENA_ARRAY(binder->arena, struct parameter, statement->param_count));
    for (int i = 0; i < statement->param_count; i++)
        statement->params[i].name = ast->parameter_names[i];
    return STATUS_OK;
}

static int list_columns(struct binder *binder, const struct column_list *columns)
{
    struct bound_statement *statement = binder->statement;
    statement->column_count = columns->count;
    TRY_ALLOC(statement->columns = ARENA_ARRAY(binder->arena, struct output_column, columns->count));
    for (int i = 0; i < columns->count; i++) {
        const struct named_column *column = &columns->items[i];
        const char *name = column->name != NULL ? column->name : "(EXPR)";
        statement->columns[i] =
            (struct output_column){ column->slot, name, column->heading != NULL ? column->heading : name };
    }
    return STATUS_OK;
}

static int return_rows(struct binder *binder, struct relation *result)
{
    TRY(relation_settle(binder, result));
    return list_columns(binder, &result->columns);
}

static const struct rel *find_order(const struct rel *rel)
{
    while (rel->kind == REL_COMPUTE || rel->kind == REL_FILTER || rel->kind == REL_LIMIT)
        rel = rel->input;
    return rel->kind == REL_SORT ? rel : NULL;
}

static int bind_root(struct binder *binder, const struct ast_statement *ast)
{
    struct relation result;
    if (ast->kind == AST_STATEMENT_QUERY) {
        binder->outermost = ast->query;
        TRY(bind_query(binder, ast->query, &result));
        TRY(bind_cursor_rule(binder, ast, &result));
    } else {
        TRY(bind_change(binder, ast->change, &result));
    }
    if (result.columns.count > 0)
        TRY(return_rows(binder, &result));
    binder->statement->root = result.rel;
    binder->statement->order = find_order(result.rel);
    return STATUS_OK;
}

/* If a parameter outgrows the type of its first use, the statement is bound again, from the types reached. */
int bind_statement(const struct bind_context *context, const struct ast_statement *ast,
                   struct bound_statement **statement)
{
    struct diag trial;
    struct binder binder;
    const struct parameter *earlier = NULL;
    do {
        TRY(binder_start(&binder, context, &trial));
        TRY(list_parameters(&binder, ast));
        for (int i = 0; earlier != NULL && i < ast->parameter_count; i++)
            binder.statement->params[i].type = earlier[i].type;
        TRY(bind_root(&binder, ast->kind == AST_STATEMENT_EXPLAIN ? ast->explain.statement : ast));
        earlier = binder.statement->params;
    } while (binder.widened_parameter);
    TRY(placement_check_statement(&binder));
    parameters_settle(&binder);
    *statement = binder.statement;
    return STATUS_OK;
}

int bind_check_default(const struct bind_context *context, const struct column *column)
{
    if (column->default_sql == NULL)
        return STATUS_OK;
    struct diag trial;
    struct binder binder;
    TRY(binder_start(&binder, context, &trial));
    return check_default(&binder, column);
}

int bind_view_definition(const struct bind_context *context, const struct ast_create_view *ast,
                         struct bound_view *view)
{
    struct diag trial;
    struct binder binder;
    TRY(binder_start(&binder, context, &trial));
    return define_view(&binder, ast, view);
}

int bind_stored_view(const struct bind_context *context, const struct definition *view,
                     struct bound_view *bound)
{
    struct ast_create_view ast = { .sql = view->query_sql };
    TRY(parse_query(context->arena, context->diag, slice_of(ast.sql, strlen(ast.sql)), &ast.query));
    struct bind_context again = *context;
    again.keeps_view = true;
    return bind_view_definition(&again, &ast, bound);
}

int bind_check_condition(const struct bind_context *context, const struct definition *draft, const char *sql,
                         bool *reads, const char **stored)
{
    struct diag trial;
    struct binder binder;
    TRY(binder_start(&binder, context, &trial));
    return define_check(&binder, draft, sql, reads, stored);
}
