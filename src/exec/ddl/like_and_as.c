/* The columns of CREATE TABLE ... LIKE and CREATE TABLE ... AS. */
#include "ast/statement.h"
#include "base/compile_limit.h"
#include "catalog/name.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"

/* The primary key, and if asked the UNIQUE constraints and the checks. */
static int copy_constraints(const struct ddl *ddl, struct definition *draft, const struct definition *model,
                            bool copies_all)
{
    for (int i = 0; i < model->key_count; i++) {
        struct key_definition key = model->keys[i];
        key.name = NULL;
        if (key.role == KEY_PRIMARY || (key.role == KEY_UNIQUE && copies_all))
            TRY(definition_add_key(ddl->arena, draft, &key));
    }
    for (int i = 0; copies_all && i < model->check_count; i++)
        TRY(definition_add_check(ddl->arena, draft,
                                 &(struct check_definition){ .sql = model->checks[i].sql }));
    return STATUS_OK;
}

static int copy_clustering(const struct ddl *ddl, const struct definition *model, struct ast_key *store_by)
{
    const struct key_definition *key = &model->keys[0];
    TRY_ALLOC(store_by->parts = ARENA_ARRAY(ddl->arena, struct ast_key_part, key->part_count));
    store_by->count = key->part_count;
    for (int i = 0; i < key->part_count; i++) {
        store_by->parts[i].column = (struct ast_name){ model->columns[key->parts[i].column].name, NO_SPAN };
        store_by->parts[i].descending = key->parts[i].descending;
    }
    return STATUS_OK;
}

static int forget_restart(const struct ddl *ddl, struct column *column)
{
    if (column->identity == NULL)
        return STATUS_OK;
    struct identity identity = *column->identity;
    identity.restart = (struct identity_restart){ 0 };
    TRY_ALLOC(column->identity = arena_copy(ddl->arena, &identity, sizeof identity));
    return STATUS_OK;
}

int draft_copy_model(const struct ddl *ddl, struct definition *draft, const struct ast_create_table *ast,
                     struct ast_storage *storage)
{
    const struct table *table = NULL;
    TRY(ddl_require_table(ddl, &ast->like, &table));
    const struct definition *model = table->definition;
    for (int i = 0; i < model->column_count; i++) {
        struct column column = model->columns[i];
        column.not_null_name = NULL;
        column.absent = NULL;
        column.comment = NULL;
        column.former_count = 0;
        if (!ast->like_headings)
            column.heading = NULL;
        TRY(forget_restart(ddl, &column));
        TRY(definition_add_column(ddl->arena, draft, &column));
    }
    TRY(copy_constraints(ddl, draft, model, ast->like_constraints));
    if (storage->by_primary_key || storage->store_by.count > 0)
        return STATUS_OK;
    return copy_clustering(ddl, model, &storage->store_by);
}

/* The type of an expression as a column can be declared. That of '' has no length, and becomes TEXT. */
static struct type declarable(struct type type)
{
    if (type_is_text(&type) && (type.length == 0 || type.length > TYPE_MAX_LENGTH))
        return type_of(TYPE_VARCHAR);
    return type;
}

int draft_add_result_column(const struct ddl *ddl, struct definition *draft, const struct column *result)
{
    if (result->name == NULL)
        return diag_error(
            ddl->diag, ERR_BAD_DEFINITION,
            "Column %d of the query has no name. Give it one with AS, or list the names after that "
            "of the %s.",
            draft->column_count + 1, definition_noun(draft));
    TRY(draft_check_column_name(ddl, draft, &(struct ast_name){ result->name, NO_SPAN }));
    if (result->type.kind == TYPE_UNKNOWN && draft->kind == OBJECT_TABLE)
        return diag_error(ddl->diag, ERR_BAD_DEFINITION, "Column %s has no type. Write CAST(NULL AS type).",
                          name_quote_part(result->name).text);
    struct column column = { .name = result->name,
                             .type = declarable(result->type),
                             .not_null = result->not_null,
                             .heading = result->heading };
    return definition_add_column(ddl->arena, draft, &column);
}

int draft_add_query_columns(const struct ddl *ddl, struct definition *draft,
                            const struct ast_create_table *ast)
{
    struct bind_context context = ddl_binding(ddl, ddl->catalog);
    struct ast_statement query = { .kind = AST_STATEMENT_QUERY,
                                   .span = ast->query->span,
                                   .query = ast->query };
    struct bound_statement *bound = NULL;
    compile_limit_begin(context.arena);
    TRY(compile_limit_end(context.arena, context.diag, bind_statement(&context, &query, &bound)));

    int listed = ast->elements.column_count + ast->query_columns.count;
    if (listed > 0 && listed != bound->column_count)
        return diag_error_at(ddl->diag, ERR_VALUE_COUNT, ast->query->span,
                             "The table lists %d column%s, and its query gives %d.", listed,
                             listed == 1 ? "" : "s", bound->column_count);
    for (int i = 0; ast->elements.column_count == 0 && i < bound->column_count; i++) {
        const struct slot *slot = &bound->slots[bound->columns[i].slot];
        struct column column = { .name = bound->columns[i].name,
                                 .type = slot->type,
                                 .not_null = !slot->nullable };
        if (listed > 0)
            column.name = ast->query_columns.items[i].text;
        else if (strcmp(column.name, "(EXPR)") == 0)
            column.name = NULL;
        TRY(draft_add_result_column(ddl, draft, &column));
    }
    return draft_add_elements(ddl, draft, &ast->elements);
}
