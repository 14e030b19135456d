/* Queries named by WITH. Each is bound afresh at every mention, with the names that were in sight where it
 * was defined. */
#include <string.h>

#include "bind/query/query.h"
#include "bind/queue/placement.h"

int with_open(struct binder *binder, const struct ast_named_queries *ast)
{
    for (int i = 0; i < ast->count; i++) {
        const struct ast_name *name = &ast->items[i].name;
        TRY(check_column_count(binder, name->span, "WITH", i + 1));
        for (int earlier = 0; earlier < i; earlier++) {
            if (strcmp(ast->items[earlier].name.text, name->text) == 0) {
                return diag_error_at(binder->diag, ERR_TABLE_EXPOSED_TWICE, name->span,
                                     "WITH defines %s twice. Give each query its own name.", name->text);
            }
        }
        struct with_scope *named = ARENA_NEW(binder->arena, struct with_scope);
        TRY_ALLOC(named);
        *named = (struct with_scope){ .definition = &ast->items[i],
                                      .outer = binder->environment.with,
                                      .block = binder->environment.block };
        binder->environment.with = named;
    }
    return STATUS_OK;
}

void statement_forget_since(struct bound_statement *statement, const struct bound_statement *before)
{
    for (int i = before->need_count; i < statement->need_count; i++)
        statement->needs[i].source_count = 0;
    statement->source_count = before->source_count;
    statement->subquery_count = before->subquery_count;
    statement->has_stream = before->has_stream;
    statement->embedded = before->embedded;
    statement->taken_from = before->taken_from;
    statement->reads_clock = before->reads_clock;
}

/* Reports the errors of a query that will not run, and leaves the statement as if it were not there. */
static int check_unmentioned(struct binder *binder, struct with_scope *named)
{
    struct bound_statement before = *binder->statement;
    struct span span = named->definition->name.span;
    struct relation relation;
    TRY(bind_named_query(binder, named, span, &relation));
    statement_forget_since(binder->statement, &before);
    return placement_check(binder, USE_UNUSED, relation.flow, span);
}

int with_close(struct binder *binder, const struct ast_named_queries *ast)
{
    for (int i = 0; i < ast->count; i++) {
        struct with_scope *named = binder->environment.with;
        if (!named->is_mentioned)
            TRY(check_unmentioned(binder, named));
        binder->environment.with = named->outer;
    }
    return STATUS_OK;
}

struct with_scope *with_find(const struct binder *binder, const struct ast_object_name *name)
{
    if (name->schema != NULL)
        return NULL;
    struct with_scope *named = binder->environment.with;
    while (named != NULL && strcmp(named->definition->name.text, name->object) != 0)
        named = named->outer;
    return named;
}

int bind_named_query(struct binder *binder, struct with_scope *named, struct span span,
                     struct relation *relation)
{
    if (named->is_self)
        return bind_work_table(binder, named, span, relation);
    struct environment before;
    int volatile_calls = binder->volatile_calls;
    TRY(binder_begin_repeat(binder, span, &before));
    binder->environment.with = named->outer;
    binder->environment.block = named->block;
    binder->environment.lateral = NULL;
    if (named->definition->is_recursive)
        TRY(bind_recursive_query(binder, named->definition, relation));
    else
        TRY(bind_query(binder, named->definition->query, relation));
    binder_end_repeat(binder, &before);
    if (named->is_mentioned && binder->volatile_calls > volatile_calls && !binder->is_rebinding)
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, span,
                             "Reading %s twice is not supported, since a function such as RANDOM in it would "
                             "give other values each time. Keep its rows in a table.",
                             named->definition->name.text);
    named->is_mentioned = true;
    return column_list_rename(binder, &relation->columns, &named->definition->columns);
}
