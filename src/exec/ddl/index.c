/* CREATE INDEX and DROP INDEX. Neither changes the table's shape. */
#include "catalog/table.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"
#include "exec/ddl/removal.h"
#include "txn/schema.h"

int draft_compute_key(const struct ddl *ddl, const struct definition *draft, struct key_definition *key)
{
    struct key_expression *expressions =
        arena_copy(ddl->arena, key->expressions, (size_t)key->part_count * sizeof *expressions);
    bool *is_read = ARENA_ARRAY(ddl->arena, bool, draft->column_count + 1);
    int *reads = ARENA_ARRAY(ddl->arena, int, draft->column_count);
    TRY_ALLOC(key->expressions = expressions);
    TRY_ALLOC(is_read);
    TRY_ALLOC(key->reads = reads);
    for (int i = 0; i < key->part_count; i++) {
        struct row_expression part = { expressions[i].sql, "An index", .reads = is_read };
        if (part.sql == NULL)
            is_read[key->parts[i].column] = true;
        else
            TRY(draft_bind_expression(ddl, draft, &part));
        expressions[i] = (struct key_expression){ part.stored_sql, part.type };
    }
    struct row_expression condition = { key->condition, "An index", .is_condition = true, .reads = is_read };
    if (condition.sql != NULL)
        TRY(draft_bind_expression(ddl, draft, &condition));
    key->condition = condition.stored_sql;
    key->read_count = 0;
    for (int i = 0; i < draft->column_count; i++) {
        if (is_read[i])
            reads[key->read_count++] = i;
    }
    return STATUS_OK;
}

static int draft_index(const struct ddl *ddl, const struct ast_create_index *ast, const char *name,
                       struct definition *draft)
{
    if (ast->storage.by_primary_key || ast->storage.store_by.count > 0)
        return diag_error(ddl->diag, ERR_BAD_DEFINITION,
                          "An index is stored by its own columns. Leave out STORE BY.");
    struct key_definition key = { .role = ast->unique ? KEY_UNIQUE_INDEX : KEY_INDEX, .name = name };
    TRY(draft_resolve_key(ddl, draft, &ast->key, &key));

    struct key_expression expressions[LIMIT_KEY_PARTS];
    for (int i = 0; i < key.part_count; i++)
        expressions[i] = (struct key_expression){ .sql = ast->key.parts[i].value.sql };
    if (ast->condition.sql != NULL || key_find_part(&key, -1) >= 0) {
        key.expressions = expressions;
        key.condition = ast->condition.sql;
        TRY(draft_compute_key(ddl, draft, &key));
    }
    TRY(draft_check_partitioning(ddl, draft, &ast->storage));
    TRY(definition_add_key(ddl->arena, draft, &key));
    return draft_check_index_count(ddl, draft);
}

int ddl_create_index(const struct ddl *ddl, const struct ast_definition *ast, const struct object_name *name)
{
    const struct table *table = NULL;
    TRY(ddl_require_table(ddl, &ast->index.table, &table));
    struct definition draft;
    TRY(definition_copy(ddl->arena, table->definition, &draft));
    TRY(draft_index(ddl, &ast->index, name->object, &draft));

    int key = draft.key_count - 1;
    struct table indexed;
    TRY(schema_share_table(ddl->txn, &table->layout));
    TRY(schema_new_id(ddl->txn, &draft.keys[key].tree));
    TRY(table_build(ddl->arena, &draft, &indexed));
    TRY(schema_fill_index(ddl->txn, &indexed.layout, key));
    return ddl_store(ddl, &draft);
}

int ddl_drop_index(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    struct removal removal;
    struct definition *draft = NULL;
    TRY(removal_start(ddl, ast->cascade, &removal));
    TRY(removal_edit(&removal, found, &draft));
    TRY(removal_drop_key(&removal, draft, definition_find_key(found, SPACE_INDEX, ast->name.object)));
    return removal_finish(&removal);
}
