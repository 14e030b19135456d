/* ALTER TABLE ... ADD. No row is rewritten: rows that are older than a column read its `absent` value. */
#include "catalog/name.h"
#include "catalog/table.h"
#include "exec/ddl/alter.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/internal_sql.h"
#include "exec/ddl/names.h"
#include "exec/ddl/view.h"
#include "txn/schema.h"
#include "txn/table/layout.h"

static int refuse_unsupported(const struct ddl *ddl, const struct ast_elements *elements)
{
    if (elements->column_count > 0 && elements->columns[0].identity != NULL)
        return diag_error_at(
            ddl->diag, ERR_UNSUPPORTED, elements->columns[0].identity->span,
            "Adding an identity column to a table is not supported. Create another table, and copy "
            "the rows.");
    for (int i = 0; i < elements->constraints.count; i++) {
        const struct ast_constraint *constraint = &elements->constraints.items[i];
        if (constraint->kind == AST_PRIMARY_KEY && constraint->droppable == AST_NOT_DROPPABLE)
            return diag_error_at(
                ddl->diag, ERR_UNSUPPORTED, constraint->span,
                "Adding a PRIMARY KEY that is NOT DROPPABLE is not supported, since the table stays "
                "clustered as it is. Leave out NOT DROPPABLE.");
    }
    return STATUS_OK;
}

static int draft_additions(const struct ddl *ddl, const struct ast_elements *elements,
                           const struct definition *old, struct definition *draft)
{
    TRY(refuse_unsupported(ddl, elements));
    TRY(definition_copy(ddl->arena, old, draft));
    TRY(draft_add_elements(ddl, draft, elements));
    TRY(alter_check_fields(ddl, draft));
    TRY(draft_check_index_count(ddl, draft));
    for (int i = old->key_count; i < draft->key_count; i++) {
        draft->keys[i].droppable = draft->keys[i].role == KEY_PRIMARY;
        TRY(schema_new_id(ddl->txn, &draft->keys[i].tree));
    }
    TRY(draft_add_foreign_keys(ddl, draft, &elements->constraints));
    return ddl_generate_names(ddl, draft);
}

/* Duplicates violate a constraint here, and so have another number than under CREATE UNIQUE INDEX. */
static int fill_key(const struct ddl *ddl, const struct layout *layout, int key)
{
    int status = schema_fill_index(ddl->txn, layout, key);
    if (status != -ERR_INDEX_NOT_UNIQUE)
        return status;
    struct condition duplicate = ddl->diag->conditions[0];
    diag_forget_error(ddl->diag);
    status = diag_error(ddl->diag, ERR_ROWS_VIOLATE, "%s", duplicate.message);
    return diag_about(ddl->diag, status, &layout->stored_name, NULL, layout->keys[key].stored_name);
}

/* One value cannot stand for a default that gives each row its own. */
static int find_absent(const struct ddl *ddl, const struct definition *old, struct column *column)
{
    struct bind_context context = ddl_binding(ddl, ddl->catalog);
    struct bound_view bound;
    bool is_volatile = false;
    TRY(bind_check_default(&context, column, &bound, &is_volatile));
    if (!is_volatile)
        return ddl_evaluate_default(ddl, column, &column->absent);
    int status = ddl_require_no_rows(ddl, old, column);
    if (status != -ERR_ROWS_VIOLATE)
        return status;
    diag_forget_error(ddl->diag);
    return diag_error(ddl->diag, ERR_UNSUPPORTED,
                      "Adding a column with a volatile default is not supported while the table has rows. "
                      "Add %s without it, ALTER COLUMN ... SET "
                      "DEFAULT, and UPDATE the rows to DEFAULT.",
                      name_quote_part(column->name).text);
}

/* This comes before the draft is stored, while queries do not yet take NOT NULL on trust. */
static int prepare_rows(const struct ddl *ddl, const struct definition *old, struct definition *draft)
{
    for (int i = 0; i < draft->column_count; i++) {
        struct column *column = &draft->columns[i];
        bool is_new = i >= old->column_count;
        if (is_new && column->default_sql != NULL)
            TRY(find_absent(ddl, old, column));
        if (column->not_null && is_new && column->absent == NULL)
            TRY(ddl_require_no_rows(ddl, old, column));
        if (column->not_null && !is_new && !old->columns[i].not_null)
            TRY(ddl_require_no_nulls(ddl, old, column, draft->keys[draft_primary_key(draft)].name));
    }
    struct table table;
    TRY(table_build(ddl->arena, draft, &table));
    for (int i = old->key_count; i < draft->key_count; i++)
        TRY(fill_key(ddl, &table.layout, i));
    return STATUS_OK;
}

int alter_add(const struct ddl *ddl, const struct ast_alter_table *ast, const struct definition *found)
{
    const struct ast_elements *elements = &ast->elements;
    if (ast->conditional && definition_find_column(found, elements->columns[0].name.text) >= 0)
        return STATUS_OK;
    struct definition draft;
    TRY(draft_additions(ddl, elements, found, &draft));
    TRY(alter_lock_table(ddl, &draft));
    TRY(ddl_lock_parents(ddl, &draft, found->foreign_key_count));
    TRY(prepare_rows(ddl, found, &draft));
    TRY(ddl_store(ddl, &draft));
    TRY(view_check_dependents(ddl, found));
    for (int i = found->check_count; i < draft.check_count; i++)
        TRY(ddl_validate_check(ddl, &draft, &draft.checks[i]));
    for (int i = found->foreign_key_count; i < draft.foreign_key_count; i++)
        TRY(ddl_validate_foreign_key(ddl, &draft, &draft.foreign_keys[i]));
    return STATUS_OK;
}
