/* Queries named by WITH. Each is bound afresh at every mention, with the names that were in sight where it
 * was defined. */
#include <string.h>

#include "bind/query/query.h"
#include "bind/queue/placement.h"

struct with_scope {
    const struct ast_named_query *definition;
    struct with_scope *outer; /* those defined before it */
    struct block *block;
    bool is_mentioned;
};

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
        *named =
            (struct with_scope){ &ast->items[i], binder->environment.with, binder->environment.block, false };
        binder->environment.with = named;
    }
    return STATUS_OK;
}

/* Reports the errors of a query that will not run, and leaves the statement as if it were not there. */
static int check_unmentioned(struct binder *binder, struct with_scope *named)
{
    struct bound_statement *statement = binder->statement;
    struct bound_statement before = *statement;
    struct span span = named->definition->name.span;
    struct relation relation;
    TRY(bind_named_query(binder, named, span, &relation));
    statement->source_count = before.source_count;
    statement->subquery_count = before.subquery_count;
    statement->has_stream = before.has_stream;
    statement->taken_from = before.taken_from;
    statement->reads_clock = before.reads_clock;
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
    struct environment before;
    TRY(binder_begin_repeat(binder, span, &before));
    named->is_mentioned = true;
    binder->environment.with = named->outer;
    binder->environment.block = named->block;
    TRY(bind_query(binder, named->definition->query, relation));
    binder_end_repeat(binder, &before);
    return column_list_rename(binder, &relation->columns, &named->definition->columns);
}
