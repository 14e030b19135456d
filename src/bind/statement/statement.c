/* The entry points of the binder, which bind/bind.h declares. Each sets up a struct binder and hands the
 * work to the part for its kind of statement. */
#include "bind/bind.h"
#include "bind/change/change.h"
#include "bind/core/text_edit.h"
#include "bind/core/typing.h"
#include "bind/core/view_text.h"
#include "bind/query/query.h"
#include "bind/queue/placement.h"
#include "bind/statement/cursor.h"
#include "bind/statement/routine.h"
#include "grammar/parse.h"

static int binder_start(struct binder *binder, const struct bind_context *context, struct diag *trial)
{
    *binder = (struct binder){ .context = context,
                               .arena = context->arena,
                               .diag = context->diag,
                               .trial = trial,
                               .environment.zone = context->zone };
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

static int list_columns(struct binder *binder, struct relation *result)
{
    TRY(relation_settle(binder, result));
    const struct column_list *columns = &result->columns;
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

static const struct rel *find_order(const struct rel *rel)
{
    while (rel->kind == REL_COMPUTE || rel->kind == REL_FILTER || rel->kind == REL_LIMIT ||
           rel->kind == REL_WINDOW)
        rel = rel->input;
    return rel->kind == REL_SORT ? rel : NULL;
}

static int bind_root(struct binder *binder, const struct ast_statement *ast)
{
    struct relation result;
    struct relation trigger_rows;
    struct block trigger_block;
    if (binder->context->trigger != NULL)
        TRY(routine_enter_trigger(binder, &trigger_rows, &trigger_block));
    if (binder->context->is_in_routine) {
        TRY(bind_routine_step(binder, ast, &result));
    } else if (ast->kind == AST_STATEMENT_QUERY) {
        binder->outermost = ast->query;
        TRY(bind_query(binder, ast->query, &result));
        TRY(bind_cursor_rule(binder, ast, &result));
    } else {
        TRY(bind_change(binder, ast->change, &result));
    }
    if (result.columns.count > 0)
        TRY(list_columns(binder, &result));
    binder->environment.block = NULL;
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

int bind_check_default(const struct bind_context *context, const struct column *column,
                       struct bound_view *bound, bool *is_volatile)
{
    struct diag trial;
    struct binder binder;
    TRY(binder_start(&binder, context, &trial));
    return check_default(&binder, column, bound, is_volatile);
}

int bind_view_definition(const struct bind_context *context, const struct ast_create_view *ast,
                         struct bound_view *view)
{
    struct diag trial;
    struct binder binder;
    TRY(binder_start(&binder, context, &trial));
    return define_view(&binder, ast, view);
}

static int qualify_steps(const struct bind_context *context, struct diag *trial,
                         const struct ast_statement *ast, struct view_text *text)
{
    for (int i = 0; ast->kind == AST_STATEMENT_BLOCK && i < ast->block.count; i++)
        TRY(qualify_steps(context, trial, ast->block.items[i], text));
    if (ast->kind == AST_STATEMENT_BLOCK)
        return STATUS_OK;
    struct binder binder;
    TRY(binder_start(&binder, context, trial));
    binder.view_text = text;
    TRY(bind_root(&binder, ast));
    if (ast->kind != AST_STATEMENT_IF)
        return STATUS_OK;
    TRY(qualify_steps(context, trial, ast->choice.then, text));
    return ast->choice.otherwise == NULL ? STATUS_OK
                                         : qualify_steps(context, trial, ast->choice.otherwise, text);
}

static int bind_trigger(struct bind_context context, const struct definition *trigger,
                        struct bound_view *bound)
{
    struct diag trial;
    struct view_text text = { { .arena = context.arena, .text = trigger->query_sql }, bound };
    struct ast_statement *action = NULL;
    *bound = (struct bound_view){ 0 };
    context.trigger = trigger;
    context.is_in_routine = true;
    TRY(parse_action(context.arena, context.diag, slice_of_string(trigger->query_sql), &action));
    TRY(qualify_steps(&context, &trial, action, &text));
    return text_edits_apply(&text.text_edits, &bound->sql);
}

int bind_stored_view(const struct bind_context *context, const struct definition *view,
                     struct bound_view *bound)
{
    if (view->kind == OBJECT_TRIGGER)
        return bind_trigger(*context, view, bound);
    struct ast_create_view ast = { .sql = view->query_sql };
    TRY(parse_query(context->arena, context->diag, slice_of_string(ast.sql), &ast.query));
    struct bind_context again = *context;
    again.keeps_view = true;
    return bind_view_definition(&again, &ast, bound);
}

int bind_row_expression(const struct bind_context *context, const struct definition *draft,
                        struct row_expression *expression)
{
    struct diag trial;
    struct binder binder;
    TRY(binder_start(&binder, context, &trial));
    return define_row_expression(&binder, draft, expression);
}

int bind_index_key(const struct bind_context *context, const struct layout *layout, int key,
                   struct bound_key *bound)
{
    struct diag trial;
    struct binder binder;
    TRY(binder_start(&binder, context, &trial));
    return bind_lone_key(&binder, layout, key, bound);
}
