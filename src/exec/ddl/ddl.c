/* What all DDL has in common: the right to change the catalog, the object's name, and IF [NOT] EXISTS. */
#include "exec/ddl/ddl.h"

#include "ast/statement.h"
#include "catalog/name.h"
#include "exec/ddl/names.h"
#include "txn/schema.h"
#include "txn/txn.h"

static const struct object_rules {
    const char *keyword;
    enum name_space space;
    enum error_number taken;
    enum error_number missing;
    ddl_create_fn *create; /* NULL if such objects are not supported */
    ddl_drop_fn *drop;
} object_rules[] = {
    [AST_OBJECT_CATALOG] = { "CATALOG", SPACE_CATALOG, ERR_CATALOG_EXISTS, ERR_NO_CATALOG,
                             ddl_create_container, ddl_drop_container },
    [AST_OBJECT_SCHEMA] = { "SCHEMA", SPACE_SCHEMA, ERR_SCHEMA_EXISTS, ERR_NO_SCHEMA, ddl_create_container,
                            ddl_drop_container },
    [AST_OBJECT_TABLE] = { "TABLE", SPACE_TABLE, ERR_OBJECT_EXISTS, ERR_NO_OBJECT, ddl_create_table,
                           ddl_drop_table },
    [AST_OBJECT_INDEX] = { "INDEX", SPACE_INDEX, ERR_OBJECT_EXISTS, ERR_NO_INDEX, ddl_create_index,
                           ddl_drop_index },
    [AST_OBJECT_VIEW] = { .keyword = "VIEW" },
    [AST_OBJECT_SUBSCRIPTION] = { .keyword = "SUBSCRIPTION" },
};

static const char *const verbs[] = { [AST_CREATE] = "CREATE", [AST_ALTER] = "ALTER", [AST_DROP] = "DROP" };

/* A new index goes in its table's schema, whichever the default is. */
static int name_new_object(const struct ddl *ddl, const struct ast_definition *ast, struct object_name *name)
{
    if (ast->object != AST_OBJECT_INDEX) {
        *name = ddl_complete_name(ddl, &ast->name);
        return STATUS_OK;
    }
    struct object_name table = ddl_complete_name(ddl, &ast->index.table);
    *name = name_beside(&table, ast->name.object);
    return ddl_check_beside(ddl, SPACE_INDEX, &ast->name, &table);
}

static int create(const struct ddl *ddl, const struct ast_definition *ast, const struct object_rules *rules)
{
    struct object_name name;
    TRY(name_new_object(ddl, ast, &name));
    const struct definition *holder = catalog_find(ddl->catalog, rules->space, &name);
    if (holder != NULL)
        return ast->conditional ? STATUS_OK : ddl_name_taken(ddl, rules->taken, rules->space, &name, holder);
    return rules->create(ddl, ast, &name);
}

static int drop(const struct ddl *ddl, const struct ast_definition *ast, const struct object_rules *rules)
{
    struct object_name name = ddl_complete_name(ddl, &ast->name);
    if (ast->conditional && catalog_find(ddl->catalog, rules->space, &name) == NULL)
        return STATUS_OK;
    const struct definition *found = NULL;
    TRY(catalog_require(ddl->catalog, ddl->diag, rules->missing, rules->space, &name, &found));
    return rules->drop(ddl, ast, found);
}

int ddl_execute(const struct ddl_context *context, const struct ast_statement *ast)
{
    const struct ast_definition *definition = ast->definition;
    const struct object_rules *rules = &object_rules[definition->object];
    struct ddl ddl = { .txn = context->run.txn,
                       .diag = context->run.diag,
                       .arena = context->arena,
                       .default_catalog = context->default_catalog,
                       .default_schema = context->default_schema };
    if (definition->verb == AST_ALTER || rules->create == NULL)
        return diag_error_at(ddl.diag, ERR_UNSUPPORTED, ast->span, "%s %s is not supported.",
                             verbs[definition->verb], rules->keyword);

    TRY(schema_begin_change(ddl.txn));
    TRY(catalog_refresh(ddl.txn, ddl.diag, context->catalog));
    ddl.catalog = *context->catalog;
    int status =
        definition->verb == AST_CREATE ? create(&ddl, definition, rules) : drop(&ddl, definition, rules);
    TRY(diag_locate(ddl.diag, status, definition->name.span));

    /* A step does not see its own writes, and the next catalog_refresh must. */
    txn_begin_step(ddl.txn);
    return STATUS_OK;
}
