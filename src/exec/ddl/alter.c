/* ALTER TABLE: running its clauses in turn, and the two that rename. */
#include "exec/ddl/alter.h"

#include <ctype.h>

#include "base/c_locale.h"
#include "catalog/name.h"
#include "exec/ddl/ddl.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"
#include "exec/ddl/view.h"
#include "grammar/identifier.h"
#include "grammar/parse.h"
#include "txn/schema.h"

int alter_find_column(const struct ddl *ddl, const struct definition *table, const struct ast_name *name,
                      int *column)
{
    if (strcmp(name->text, SYSKEY_NAME) == 0)
        return diag_error_at(ddl->diag, ERR_DDL_NO_COLUMN, name->span,
                             "SYSKEY is a system column, and cannot be dropped or altered.");
    return draft_find_column(ddl, table, name, column);
}

int alter_lock_table(const struct ddl *ddl, struct definition *draft)
{
    draft->shape++;
    return schema_lock_table(ddl->txn, &catalog_table_by_id(ddl->catalog, draft->id)->layout);
}

int alter_store(const struct ddl *ddl, struct definition *draft)
{
    TRY(ddl_store(ddl, draft));
    return view_follow_types(ddl, draft);
}

int alter_check_fields(const struct ddl *ddl, const struct definition *draft)
{
    if (draft->field_count <= LIMIT_FIELDS)
        return STATUS_OK;
    return diag_error(
        ddl->diag, ERR_LIMIT,
        "Table %s has had %d columns and changes of type, which is the limit. Copy its rows to a new table.",
        name_quote(&draft->name).text, LIMIT_FIELDS);
}

/* A view keeps names as text. `column` is -1 for the name of the table. */
static int refuse_naming_views(const struct ddl *ddl, const struct definition *table, int column)
{
    for (size_t i = 0; i < catalog_count(ddl->catalog); i++) {
        const struct definition *view = catalog_at(ddl->catalog, i);
        bool names_it = definition_depends_on(view, table->id);
        if (column >= 0)
            TRY(view_reads_column(ddl, view, table, column, &names_it));
        if (names_it)
            return diag_error(
                ddl->diag, ERR_DEPENDENT_VIEW,
                "%s cannot be renamed while %s %s names it. Drop that first, and create it again afterwards.",
                name_quote_part(column < 0 ? table->name.object : table->columns[column].name).text,
                definition_noun(view), name_quote(&view->name).text);
    }
    return STATUS_OK;
}

static int regenerate_names(const struct ddl *ddl, struct definition *draft)
{
    for (int i = 0; i < draft->key_count; i++) {
        if (draft->keys[i].name_generated)
            draft->keys[i].name = NULL;
    }
    for (int i = 0; i < draft->check_count; i++) {
        if (draft->checks[i].name_generated)
            draft->checks[i].name = NULL;
    }
    for (int i = 0; i < draft->foreign_key_count; i++) {
        if (draft->foreign_keys[i].name_generated)
            draft->foreign_keys[i].name = NULL;
    }
    return ddl_generate_names(ddl, draft);
}

/* With CASCADE, the constraint names that were made from the old name follow the new one. */
static int store_renamed(const struct ddl *ddl, bool cascade, struct definition *draft)
{
    if (cascade)
        TRY(regenerate_names(ddl, draft));
    TRY(alter_lock_table(ddl, draft));
    TRY(ddl_store(ddl, draft));
    return view_check_dependents(ddl, draft);
}

static int rename_table(const struct ddl *ddl, const struct ast_alter_table *ast,
                        const struct definition *table)
{
    const struct ast_object_name *written = &ast->name;
    struct object_name name = name_beside(&table->name, written->object);
    if (!ddl_is_beside(written, &table->name))
        return diag_error_at(ddl->diag, ERR_UNSUPPORTED, written->span,
                             "Moving table %s to another schema is not supported. Write the new name alone.",
                             name_quote(&table->name).text);
    const struct definition *holder = catalog_find(ddl->catalog, SPACE_TABLE, &name);
    if (holder != NULL)
        return diag_locate(ddl->diag, ddl_name_taken(ddl, ERR_OBJECT_EXISTS, SPACE_TABLE, &name, holder),
                           written->span);
    TRY(refuse_naming_views(ddl, table, -1));
    struct definition draft;
    TRY(definition_copy(ddl->arena, table, &draft));
    draft.name = name;
    return store_renamed(ddl, ast->cascade, &draft);
}

/* Notes the length of each mention of a column under the offset at which it starts. */
static void mark_mentions(const struct ast_expr *expr, const char *column, int *lengths)
{
    if (expr->kind == AST_COLUMN && strcmp(expr->column.name, column) == 0)
        lengths[expr->span.offset] = expr->span.length;
    for (int i = 0; i < expr->arg_count; i++)
        mark_mentions(expr->args[i], column, lengths);
}

/* A quoted name can touch the words around it, which an unquoted one in its place must not. */
static int replace_mentions(struct buffer *out, struct slice sql, const int *lengths, const char *name)
{
    for (size_t at = 0; at < sql.length;) {
        if (lengths[at] == 0) {
            TRY(buffer_append_byte(out, sql.data[at++]));
            continue;
        }
        if (at > 0 && isalnum_l((unsigned char)sql.data[at - 1], c_locale()))
            TRY(buffer_append_byte(out, ' '));
        TRY(identifier_append(out, name));
        at += (size_t)lengths[at];
        if (at < sql.length && isalnum_l((unsigned char)sql.data[at], c_locale()))
            TRY(buffer_append_byte(out, ' '));
    }
    return STATUS_OK;
}

static int rename_in_text(const struct ddl *ddl, const char **text, const char *old, const char *new)
{
    if (*text == NULL)
        return STATUS_OK;
    struct slice sql = slice_of_string(*text);
    struct ast_expr *expr = NULL;
    TRY(parse_expression(ddl->arena, ddl->diag, sql, &expr));
    int *lengths = ARENA_ARRAY(ddl->arena, int, sql.length);
    TRY_ALLOC(lengths);
    mark_mentions(expr, old, lengths);

    struct buffer renamed = { 0 };
    int status = replace_mentions(&renamed, sql, lengths, new);
    return buffer_move_to_arena(&renamed, status, ddl->arena, text);
}

static int rename_in_index(const struct ddl *ddl, struct key_definition *key, const char *old,
                           const char *new)
{
    struct key_expression *expressions =
        arena_copy(ddl->arena, key->expressions, (size_t)key->part_count * sizeof *expressions);
    TRY_ALLOC(key->expressions = expressions);
    for (int i = 0; i < key->part_count; i++)
        TRY(rename_in_text(ddl, &expressions[i].sql, old, new));
    return rename_in_text(ddl, &key->condition, old, new);
}

static int rename_column(const struct ddl *ddl, const struct ast_alter_table *ast,
                         const struct definition *table)
{
    int column = 0;
    struct definition draft;
    TRY(alter_find_column(ddl, table, &ast->column, &column));
    TRY(draft_check_column_name(ddl, table, &ast->new_column));
    TRY(refuse_naming_views(ddl, table, column));
    TRY(definition_copy(ddl->arena, table, &draft));
    draft.columns[column].name = ast->new_column.text;
    for (int i = 0; i < draft.check_count; i++) {
        struct check_reads reads;
        TRY(rename_in_text(ddl, &draft.checks[i].sql, table->columns[column].name,
                           draft.columns[column].name));
        TRY(draft_check_reads(ddl, &draft, draft.checks[i].sql, &reads));
    }
    for (int i = 0; i < draft.key_count; i++) {
        if (draft.keys[i].expressions == NULL)
            continue;
        TRY(rename_in_index(ddl, &draft.keys[i], table->columns[column].name, draft.columns[column].name));
        TRY(draft_compute_key(ddl, &draft, &draft.keys[i]));
    }
    return store_renamed(ddl, ast->cascade, &draft);
}

static int run_clause(const struct ddl *ddl, const struct ast_alter_table *clause,
                      const struct definition *table)
{
    static alter_fn *const forms[] = {
        [AST_ADD_COLUMN] = alter_add,
        [AST_ADD_CONSTRAINT] = alter_add,
        [AST_DROP_COLUMN] = alter_drop_column,
        [AST_DROP_CONSTRAINT] = alter_drop_constraint,
        [AST_RENAME_TABLE] = rename_table,
        [AST_RENAME_COLUMN] = rename_column,
        [AST_RESTART_COLUMN] = alter_restart,
        [AST_RETYPE_COLUMN] = alter_retype,
        [AST_SET_NOT_NULL] = alter_set_not_null,
        [AST_DROP_NOT_NULL] = alter_drop_not_null,
        [AST_SET_COLUMN_DEFAULT] = alter_set_default,
    };
    return forms[clause->kind](ddl, clause, table);
}

/* Each clause sees the table as the one before has left it. */
int ddl_alter_table(const struct ddl *ddl, const struct ast_definition *ast, const struct definition *found)
{
    for (int i = 0; i < ast->alter.count; i++) {
        struct arena arena = { 0 };
        struct ddl clause = *ddl;
        clause.arena = &arena;
        TRY(ddl_reload(ddl, &clause.catalog));
        struct catalog *before = catalog_retain(*ddl->context->run.catalog);
        int status = run_clause(&clause, &ast->alter.items[i], catalog_by_id(before, found->id));
        catalog_release(before);
        arena_free(&arena);
        TRY(status);
    }
    return STATUS_OK;
}
