/* A change needs SELECT too if it reads the rows that it changes, since its outcome tells what they hold. */
#include "bind/core/needs.h"

#include "ast/privilege.h"
#include "catalog/definition.h"
#include "catalog/privileges.h"

static bool counts(const struct binder *binder)
{
    return binder->context->user != 0 && !binder->environment.in_stored_text;
}

int need_add(struct binder *binder, const struct definition *object, unsigned privileges, int first_source)
{
    struct bound_statement *statement = binder->statement;
    if (!counts(binder))
        return STATUS_OK;
    TRY(LIST_GROW(binder, statement->needs, statement->need_count));
    statement->needs[statement->need_count++] =
        (struct need){ object, privileges, first_source, statement->source_count - first_source };
    return STATUS_OK;
}

static bool may_read_row(const struct ast_expr *ast)
{
    bool reads = ast != NULL && (ast->kind == AST_COLUMN || ast_has_query(ast));
    for (int i = 0; ast != NULL && !reads && i < ast->arg_count; i++)
        reads = may_read_row(ast->args[i]);
    return reads;
}

static unsigned to_assign(const struct ast_assignments *assignments)
{
    unsigned privileges = 0;
    for (int i = 0; i < assignments->count; i++)
        privileges |= PRIVILEGE_UPDATE | (may_read_row(assignments->items[i].value) ? PRIVILEGE_SELECT : 0);
    return privileges;
}

static bool updates_on_conflict(const struct ast_change *ast)
{
    return ast->is_upsert || (ast->conflict != NULL && ast->conflict->assignments.count > 0);
}

static unsigned to_change(const struct ast_change *ast)
{
    unsigned privileges = to_assign(&ast->assignments) | to_assign(&ast->on_rollback);
    if (ast->kind == AST_INSERT || ast->kind == AST_DELETE)
        privileges |= ast->kind == AST_INSERT ? PRIVILEGE_INSERT : PRIVILEGE_DELETE;
    if (ast->kind == AST_MERGE || ast->from != NULL || ast->returning.count > 0 || may_read_row(ast->where))
        privileges |= PRIVILEGE_SELECT;
    if (updates_on_conflict(ast))
        privileges |= PRIVILEGE_SELECT | PRIVILEGE_UPDATE;
    for (int i = 0; i < ast->clause_count; i++)
        privileges |= ast->clauses[i].action == NULL ? 0 : to_change(ast->clauses[i].action);
    return privileges;
}

/* ON CONFLICT and CURRENT OF reach rows that a view does not show, and a join may test them before the view
 * has. */
int need_for_change(struct binder *binder, const struct ast_change *ast, bool is_embedded,
                    const struct definition *named, const struct table *table)
{
    int none = binder->statement->source_count;
    if (ast->current_of.text != NULL)
        TRY(need_add(binder, table->definition, to_change(ast), none));
    if (updates_on_conflict(ast) || ast->kind == AST_MERGE || ast->from != NULL)
        TRY(need_add(binder, table->definition,
                     updates_on_conflict(ast) ? PRIVILEGE_SELECT | PRIVILEGE_UPDATE : PRIVILEGE_SELECT,
                     none));
    return need_add(binder, named, to_change(ast) | (is_embedded ? PRIVILEGE_SELECT : 0), none);
}

int need_barrier(struct binder *binder, struct rel **view)
{
    if (!counts(binder) || privileges_are_unlimited(binder->context->catalog, binder->context->user))
        return STATUS_OK;
    struct expr *always = expr_boolean(binder, (*view)->span, true);
    TRY_ALLOC(always);
    TRY(rel_filter(binder, view, always));
    (*view)->is_barrier = true;
    return STATUS_OK;
}
