/* CREATE TABLE. */
#include "ast/statement.h"
#include "catalog/rows.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"
#include "txn/schema.h"

static int draft_table(const struct ddl *ddl, const struct ast_create_table *ast, struct definition *draft)
{
    struct ast_storage storage = ast->storage;
    TRY(definition_add_key(ddl->arena, draft, &(struct key_definition){ .role = KEY_STORAGE }));
    if (ast->like.object != NULL)
        TRY(draft_copy_model(ddl, draft, ast, &storage));
    else if (ast->query != NULL)
        TRY(draft_add_query_columns(ddl, draft, ast));
    else
        TRY(draft_add_elements(ddl, draft, &ast->elements));
    TRY(draft_choose_table_key(ddl, draft, &storage));
    TRY(draft_check_partitioning(ddl, draft, &storage));
    return draft_check_index_count(ddl, draft);
}

/* The INSERT that gives CREATE TABLE ... AS its rows. */
static int write_load(const struct ddl *ddl, const struct object_name *table, struct ast_query *query)
{
    struct load {
        struct ast_statement statement;
        struct ast_change insert;
        struct ast_table target;
    } *load = ARENA_NEW(ddl->arena, struct load);
    TRY_ALLOC(load);
    *load = (struct load){
        .statement = { .kind = AST_STATEMENT_CHANGE, .span = query->span, .change = &load->insert },
        .insert = { .kind = AST_INSERT, .span = query->span, .target = &load->target, .source = query },
        .target = { .kind = AST_TABLE_NAMED,
                    .span = NO_SPAN,
                    .table_count = 1,
                    .name = { table->catalog, table->schema, table->object, NO_SPAN } },
    };
    *ddl->load = &load->statement;
    return STATUS_OK;
}

int ddl_create_table(const struct ddl *ddl, const struct ast_definition *ast, const struct object_name *name)
{
    struct definition draft = { .kind = OBJECT_TABLE, .name = *name };
    TRY(catalog_require_schema(ddl->catalog, ddl->diag, name));
    TRY(draft_table(ddl, &ast->table, &draft));
    for (int i = 0; i < draft.key_count; i++)
        TRY(schema_new_id(ddl->txn, &draft.keys[i].tree));
    draft.id = draft.keys[0].tree;
    TRY(draft_add_foreign_keys(ddl, &draft, &ast->table.elements.constraints));
    TRY(ddl_generate_names(ddl, &draft));
    TRY(ddl_lock_parents(ddl, &draft, 0));
    TRY(catalog_insert(ddl->txn, ddl->diag, ddl->arena, &draft));
    if (ast->table.query == NULL || ast->table.no_data)
        return STATUS_OK;
    return write_load(ddl, name, ast->table.query);
}

int ddl_lock_parents(const struct ddl *ddl, const struct definition *child, int first)
{
    for (int i = first; i < child->foreign_key_count; i++) {
        uint64_t parent = child->foreign_keys[i].parent;
        if (parent != child->id)
            TRY(schema_share_table(ddl->txn, &catalog_table_by_id(ddl->catalog, parent)->layout));
    }
    return STATUS_OK;
}
