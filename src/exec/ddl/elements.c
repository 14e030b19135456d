/* Adding columns and constraints to the draft of a table. */
#include "base/limits.h"
#include "catalog/name.h"
#include "exec/ddl/draft.h"
#include "exec/ddl/names.h"

int draft_check_column_name(const struct ddl *ddl, const struct definition *draft,
                            const struct ast_name *name)
{
    if (draft->kind == OBJECT_TABLE && strcmp(name->text, SYSKEY_NAME) == 0)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, name->span,
                             "SYSKEY is the name of a system column. Give this column another.");
    if (definition_find_column(draft, name->text) >= 0)
        return diag_error_at(ddl->diag, ERR_COLUMN_REPEATED, name->span, "%s %s has a column %s already.",
                             draft->kind == OBJECT_TABLE ? "Table" : "View", name_quote(&draft->name).text,
                             name_quote_part(name->text).text);
    return STATUS_OK;
}

static int add_column(const struct ddl *ddl, struct definition *draft,
                      const struct ast_column_definition *ast)
{
    if (draft->column_count == LIMIT_COLUMNS)
        return diag_error_at(ddl->diag, ERR_LIMIT, ast->name.span, "A table can have at most %d columns.",
                             LIMIT_COLUMNS);
    TRY(draft_check_column_name(ddl, draft, &ast->name));
    struct column column = { .name = ast->name.text,
                             .type = ast->type,
                             .no_default = ast->no_default,
                             .default_sql = ast->default_value.sql,
                             .heading = ast->heading };
    if (ast->identity != NULL)
        TRY(draft_make_identity(ddl, draft, ast->identity, &column));
    return definition_add_column(ddl->arena, draft, &column);
}

static int add_not_null(const struct ddl *ddl, struct definition *draft, const struct ast_constraint *ast)
{
    int position = 0;
    TRY(draft_find_column(ddl, draft, &ast->key.parts[0].column, &position));
    struct column *column = &draft->columns[position];
    if (column->not_null)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, ast->span, "Column %s is NOT NULL already.",
                             name_quote_part(column->name).text);
    column->not_null = true;
    column->not_null_droppable = ast->droppable == AST_DROPPABLE;
    column->not_null_name = ast->name.object;
    return STATUS_OK;
}

static int add_unique_key(const struct ddl *ddl, struct definition *draft, const struct ast_constraint *ast)
{
    bool primary = ast->kind == AST_PRIMARY_KEY;
    if (primary && draft_primary_key(draft) >= 0)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, ast->span,
                             "Table %s has a PRIMARY KEY already. For a key of several columns write "
                             "PRIMARY KEY (a, b); for a second key write UNIQUE.",
                             name_quote(&draft->name).text);
    /* One key too many may be the primary key, which can yet become the table key. */
    if (draft->key_count > LIMIT_INDEXES + 1)
        return diag_locate(ddl->diag, draft_check_index_count(ddl, draft), ast->span);
    struct key_definition key = { .role = primary ? KEY_PRIMARY : KEY_UNIQUE,
                                  .name = ast->name.object,
                                  .droppable = primary && ast->droppable == AST_DROPPABLE };
    TRY(draft_resolve_key(ddl, draft, &ast->key, &key));
    return definition_add_key(ddl->arena, draft, &key);
}

int draft_bind_expression(const struct ddl *ddl, const struct definition *draft,
                          struct row_expression *expression)
{
    struct bind_context context = ddl_binding(ddl, ddl->catalog);
    return bind_row_expression(&context, draft, expression);
}

int draft_check_reads(const struct ddl *ddl, const struct definition *draft, const char *sql,
                      struct check_reads *reads)
{
    *reads = (struct check_reads){ .columns = ARENA_ARRAY(ddl->arena, bool, draft->column_count + 1) };
    TRY_ALLOC(reads->columns);
    struct row_expression check = { sql, "A CHECK", .is_condition = true, .reads = reads->columns };
    TRY(draft_bind_expression(ddl, draft, &check));
    reads->stored_sql = check.stored_sql;
    for (int i = 0; i < draft->column_count; i++)
        reads->count += reads->columns[i];
    return STATUS_OK;
}

int draft_check_constraint_room(const struct ddl *ddl, const struct definition *draft, struct span span)
{
    if (draft->check_count + draft->foreign_key_count < LIMIT_CONSTRAINTS)
        return STATUS_OK;
    return diag_error_at(ddl->diag, ERR_LIMIT, span, "Table %s can have at most %d CHECKs and foreign keys.",
                         name_quote(&draft->name).text, LIMIT_CONSTRAINTS);
}

static int add_check(const struct ddl *ddl, struct definition *draft, const struct ast_constraint *ast)
{
    TRY(draft_check_constraint_room(ddl, draft, ast->span));
    struct check_reads reads;
    TRY(diag_locate(ddl->diag, draft_check_reads(ddl, draft, ast->check.sql, &reads), ast->check.expr->span));
    struct check_definition check = { .name = ast->name.object, .sql = reads.stored_sql };
    return definition_add_check(ddl->arena, draft, &check);
}

static int add_constraint(const struct ddl *ddl, struct definition *draft, const struct ast_constraint *ast)
{
    if (ast->kind == AST_FOREIGN_KEY)
        return STATUS_OK;
    TRY(ddl_check_constraint_name(ddl, draft, &ast->name));
    if (ast->kind == AST_NOT_NULL)
        return add_not_null(ddl, draft, ast);
    return ast->kind == AST_CHECK ? add_check(ddl, draft, ast) : add_unique_key(ddl, draft, ast);
}

static void imply_not_null(struct definition *draft)
{
    int primary = draft_primary_key(draft);
    for (int i = 0; primary >= 0 && i < draft->keys[primary].part_count; i++)
        draft->columns[draft->keys[primary].parts[i].column].not_null = true;
    for (int i = 0; i < draft->column_count; i++) {
        if (draft->columns[i].identity != NULL)
            draft->columns[i].not_null = true;
    }
}

int draft_check_default(const struct ddl *ddl, struct column *column, struct span span)
{
    struct bind_context context = ddl_binding(ddl, ddl->catalog);
    struct bound_view bound;
    int status = bind_check_default(&context, column, &bound, &(bool){ false });
    if (status == STATUS_OK)
        column->default_sql = bound.sql;
    /* The binder saw only the default's own text, so its place is not one in this statement. */
    if (status != STATUS_OK && diag_failed(ddl->diag))
        ddl->diag->conditions[0].span = span;
    return status;
}

/* What can be judged only when the column's constraints are known. */
static int check_column(const struct ddl *ddl, struct column *column, const struct ast_column_definition *ast)
{
    if (ast->says_null && column->not_null)
        return diag_error_at(
            ddl->diag, ERR_BAD_DEFINITION, ast->span,
            "Column %s is declared NULL, but is NOT NULL, an identity column or in the PRIMARY KEY.",
            name_quote_part(column->name).text);
    return column->default_sql == NULL ? STATUS_OK
                                       : draft_check_default(ddl, column, ast->default_value.expr->span);
}

int draft_add_elements(const struct ddl *ddl, struct definition *draft, const struct ast_elements *elements)
{
    int first_new = draft->column_count;
    for (int i = 0; i < elements->column_count; i++)
        TRY(add_column(ddl, draft, &elements->columns[i]));
    for (int i = 0; i < elements->constraints.count; i++)
        TRY(add_constraint(ddl, draft, &elements->constraints.items[i]));
    imply_not_null(draft);
    for (int i = 0; i < elements->column_count; i++)
        TRY(check_column(ddl, &draft->columns[first_new + i], &elements->columns[i]));
    return STATUS_OK;
}
