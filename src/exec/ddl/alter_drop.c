/* ALTER TABLE ... DROP COLUMN and DROP CONSTRAINT. An index or a constraint that is on a dropped column alone
 * goes with it. Anything else that needs the column goes only under CASCADE. No row is
 * rewritten: the column's field is no longer read. */
#include "catalog/name.h"
#include "exec/ddl/alter.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"
#include "exec/ddl/removal.h"
#include "exec/ddl/view.h"
#include "txn/table/layout.h"

static int begin_editing(const struct ddl *ddl, const struct ast_alter_table *ast,
                         const struct definition *table, struct removal *removal, struct definition **draft)
{
    TRY(removal_start(ddl, ast->cascade, removal));
    TRY(removal_edit(removal, table, draft));
    (*draft)->shape++;
    return STATUS_OK;
}

/* For an index or a constraint that is on `width` columns, the dropped one among them. */
static int permit(const struct removal *removal, const struct definition *draft, int column,
                  enum name_space space, const char *name, int width)
{
    if (width == 1)
        return STATUS_OK;
    struct object_name dependent = name_beside(&draft->name, name);
    return removal_permit(removal, space == SPACE_INDEX ? ERR_DEPENDENT_OBJECT : ERR_DEPENDENT_CONSTRAINT,
                          name_space_noun(space), &dependent, "column",
                          name_quote_part(draft->columns[column].name).text);
}

static int drop_constraints_on(struct removal *removal, struct definition *draft, int column)
{
    for (int i = draft->check_count; i-- > 0;) {
        struct check_reads reads;
        TRY(draft_check_reads(removal->ddl, draft, draft->checks[i].sql, &reads));
        if (!reads.columns[column])
            continue;
        TRY(permit(removal, draft, column, SPACE_CONSTRAINT, draft->checks[i].name, reads.count));
        definition_remove_check(draft, i);
    }
    for (int i = draft->foreign_key_count; i-- > 0;) {
        const struct foreign_key *key = &draft->foreign_keys[i];
        if (!foreign_key_has_column(key, column))
            continue;
        TRY(permit(removal, draft, column, SPACE_CONSTRAINT, key->name, key->column_count));
        definition_remove_foreign_key(draft, i);
    }
    for (int i = draft->key_count; i-- > 1;) {
        const struct key_definition *key = &draft->keys[i];
        if (!key_depends_on(key, column))
            continue;
        TRY(permit(removal, draft, column, key_name_space(key), key->name,
                   key->expressions != NULL ? key->read_count : key->part_count));
        TRY(removal_drop_key(removal, draft, i));
    }
    return STATUS_OK;
}

static int drop_views_on(struct removal *removal, const struct definition *table, int column)
{
    const struct ddl *ddl = removal->ddl;
    for (size_t i = 0; i < catalog_count(ddl->catalog); i++) {
        const struct definition *view = catalog_at(ddl->catalog, i);
        bool reads = false;
        TRY(view_reads_column(ddl, view, table, column, &reads));
        for (int n = 0; view->table_id == table->id && n < view->trigger.field_count; n++)
            reads |= view->trigger.fields[n] == table->columns[column].field;
        if (!reads)
            continue;
        TRY(removal_permit(removal, ERR_DEPENDENT_VIEW, definition_noun(view), &view->name, "column",
                           name_quote_part(table->columns[column].name).text));
        removal_drop(removal, view);
    }
    return STATUS_OK;
}

int alter_drop_column(const struct ddl *ddl, const struct ast_alter_table *ast,
                      const struct definition *found)
{
    const struct ast_name *name = &ast->column;
    int column = 0;
    if (ast->conditional && definition_find_column(found, name->text) < 0)
        return STATUS_OK;
    TRY(alter_find_column(ddl, found, name, &column));
    if (found->column_count == 1 || key_find_part(&found->keys[0], column) >= 0)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, name->span,
                             "Column %s cannot be dropped: table %s %s.", name_quote_part(name->text).text,
                             name_quote(&found->name).text,
                             found->column_count == 1 ? "has no other" : "is clustered on it");
    struct removal removal;
    struct definition *draft = NULL;
    TRY(begin_editing(ddl, ast, found, &removal, &draft));
    TRY(drop_views_on(&removal, found, column));

    TRY(drop_constraints_on(&removal, draft, column));
    TRY(definition_remove_column(ddl->arena, draft, column));
    TRY(removal_finish(&removal));

    return view_check_dependents(ddl, found);
}

static int not_droppable(const struct ddl *ddl, const char *name, const char *reason)
{
    return diag_error(ddl->diag, ERR_BAD_DEFINITION, "Constraint %s cannot be dropped: %s.",
                      name_quote_part(name).text, reason);
}

static int drop_not_null(const struct ddl *ddl, struct definition *draft, int position)
{
    const struct column *column = &draft->columns[position];
    if (!column->not_null_droppable)
        return not_droppable(ddl, column->not_null_name, "it was not declared DROPPABLE");
    return alter_make_nullable(ddl, draft, position);
}

static int drop_named(struct removal *removal, struct definition *draft, const char *name)
{
    int key = definition_find_key(draft, SPACE_CONSTRAINT, name);
    int check = definition_find_check(draft, name);
    int foreign_key = definition_find_foreign_key(draft, name);
    if (key >= 0 && draft->keys[key].role == KEY_PRIMARY && !draft->keys[key].droppable)
        return not_droppable(removal->ddl, name, "it is a PRIMARY KEY that was not declared DROPPABLE");
    if (key >= 0)
        return removal_drop_key(removal, draft, key);
    if (check >= 0)
        definition_remove_check(draft, check);
    else if (foreign_key >= 0)
        definition_remove_foreign_key(draft, foreign_key);
    else
        return drop_not_null(removal->ddl, draft, definition_find_not_null(draft, name));
    return STATUS_OK;
}

static int drop_constraint(const struct ddl *ddl, const struct ast_alter_table *ast,
                           const struct definition *table)
{
    struct object_name name = name_beside(&table->name, ast->name.object);
    TRY(ddl_check_beside(ddl, SPACE_CONSTRAINT, &ast->name, &table->name));
    if (ast->conditional && catalog_find(ddl->catalog, SPACE_CONSTRAINT, &name) != table)
        return STATUS_OK;
    const struct definition *holder = NULL;
    TRY(catalog_require(ddl->catalog, ddl->diag, ERR_NO_CONSTRAINT, SPACE_CONSTRAINT, &name, &holder));
    if (holder != table)
        return diag_error(ddl->diag, ERR_NO_CONSTRAINT, "Constraint %s belongs to table %s, not to %s.",
                          name_quote_part(name.object).text, name_quote_part(holder->name.object).text,
                          name_quote_part(table->name.object).text);
    struct removal removal;
    struct definition *draft = NULL;
    TRY(begin_editing(ddl, ast, table, &removal, &draft));
    TRY(drop_named(&removal, draft, name.object));
    return removal_finish(&removal);
}

int alter_drop_constraint(const struct ddl *ddl, const struct ast_alter_table *ast,
                          const struct definition *found)
{
    return diag_locate(ddl->diag, drop_constraint(ddl, ast, found), ast->name.span);
}
