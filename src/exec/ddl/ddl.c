/* What all DDL has in common: the right to change the catalog, the object's name, and IF [NOT] EXISTS. */
#include "exec/ddl/ddl.h"

#include "ast/privilege.h"
#include "ast/statement.h"
#include "catalog/name.h"
#include "catalog/privileges.h"
#include "catalog/rows.h"
#include "exec/ddl/names.h"
#include "txn/schema.h"
#include "txn/txn.h"

static const struct object_rules {
    const char *keyword;
    enum name_space space;
    enum error_number taken;
    enum error_number missing;
    enum object_kind kind; /* of the definition that holds the name */
    ddl_create_fn *create;
    ddl_change_fn *drop;
} object_rules[] = {
    [AST_OBJECT_CATALOG] = { "CATALOG", SPACE_CATALOG, ERR_CATALOG_EXISTS, ERR_NO_CATALOG, OBJECT_CATALOG,
                             ddl_create_container, ddl_drop_object },
    [AST_OBJECT_SCHEMA] = { "SCHEMA", SPACE_SCHEMA, ERR_SCHEMA_EXISTS, ERR_NO_SCHEMA, OBJECT_SCHEMA,
                            ddl_create_container, ddl_drop_object },
    [AST_OBJECT_TABLE] = { "TABLE", SPACE_TABLE, ERR_OBJECT_EXISTS, ERR_NO_OBJECT, OBJECT_TABLE,
                           ddl_create_table, ddl_drop_object },
    [AST_OBJECT_INDEX] = { "INDEX", SPACE_INDEX, ERR_OBJECT_EXISTS, ERR_NO_INDEX, OBJECT_TABLE,
                           ddl_create_index, ddl_drop_index },
    [AST_OBJECT_VIEW] = { "VIEW", SPACE_TABLE, ERR_OBJECT_EXISTS, ERR_NO_OBJECT, OBJECT_VIEW, ddl_create_view,
                          ddl_drop_object },
    [AST_OBJECT_SUBSCRIPTION] = { "SUBSCRIPTION", SPACE_SUBSCRIPTION, ERR_OBJECT_EXISTS, ERR_NO_OBJECT,
                                  OBJECT_SUBSCRIPTION, ddl_create_subscription, ddl_drop_object },
    [AST_OBJECT_SEQUENCE] = { "SEQUENCE", SPACE_SEQUENCE, ERR_OBJECT_EXISTS, ERR_NO_OBJECT, OBJECT_SEQUENCE,
                              ddl_create_sequence, ddl_drop_object },
    [AST_OBJECT_TRIGGER] = { "TRIGGER", SPACE_TRIGGER, ERR_OBJECT_EXISTS, ERR_NO_OBJECT, OBJECT_TRIGGER,
                             ddl_create_trigger, ddl_drop_trigger },
    [AST_OBJECT_USER] = { "USER", SPACE_USER, ERR_OBJECT_EXISTS, ERR_NO_USER, OBJECT_USER, ddl_create_user,
                          ddl_drop_user },
};

static const char *const verbs[] = {
    [AST_CREATE] = "CREATE",     [AST_ALTER] = "ALTER", [AST_DROP] = "DROP",    [AST_COMMENT] = "COMMENT ON",
    [AST_TRUNCATE] = "TRUNCATE", [AST_GRANT] = "GRANT", [AST_REVOKE] = "REVOKE"
};

struct bind_context ddl_binding(const struct ddl *ddl, const struct catalog *catalog)
{
    return (struct bind_context){ .arena = ddl->arena,
                                  .diag = ddl->diag,
                                  .catalog = catalog,
                                  .client = ddl->context->run.client,
                                  .default_catalog = ddl->context->default_catalog,
                                  .default_schema = ddl->context->default_schema };
}

int ddl_reload(const struct ddl *ddl, const struct catalog **latest)
{
    txn_begin_step(ddl->txn);
    TRY(catalog_refresh(ddl->txn, ddl->diag, ddl->context->run.catalog));
    *latest = *ddl->context->run.catalog;
    return STATUS_OK;
}

int ddl_store(const struct ddl *ddl, struct definition *draft)
{
    if (draft->id != 0)
        return catalog_replace(ddl->txn, ddl->diag, ddl->arena, draft);
    TRY(schema_new_id(ddl->txn, &draft->id));
    return catalog_insert(ddl->txn, ddl->diag, ddl->arena, draft);
}

static int refuse_system_name(const struct ddl *ddl, const struct object_name *name)
{
    if (!name_is_system(name))
        return STATUS_OK;
    return diag_error(
        ddl->diag, ERR_UNSUPPORTED,
        "%s cannot be created, altered or dropped: INFORMATION_SCHEMA is part of every catalog, and "
        "holds only its own views.",
        name_quote(name).text);
}

/* An index, a subscription or a trigger goes in its table's schema, whichever the default is. */
static int name_object(const struct ddl *ddl, const struct ast_definition *ast, struct object_name *name)
{
    const struct ast_object_name *owner = NULL;
    if (ast->object == AST_OBJECT_TRIGGER && ast->verb != AST_COMMENT)
        owner = &ast->trigger.table;
    else if (ast->verb == AST_CREATE &&
             (ast->object == AST_OBJECT_INDEX || ast->object == AST_OBJECT_SUBSCRIPTION))
        owner = ast->object == AST_OBJECT_INDEX ? &ast->index.table : &ast->subscription.table;
    *name = ddl_complete_name(ddl, &ast->name);
    if (owner == NULL || owner->object == NULL)
        return STATUS_OK;
    struct object_name table = ddl_complete_name(ddl, owner);
    *name = name_beside(&table, ast->name.object);
    return ddl_check_beside(ddl, object_rules[ast->object].space, &ast->name, &table);
}

static int create(const struct ddl *ddl, const struct ast_definition *ast, const struct object_rules *rules)
{
    struct object_name name;
    TRY(name_object(ddl, ast, &name));
    if (ast->object == AST_OBJECT_SCHEMA && ast->conditional && name_is_system(&name))
        return catalog_require_schema(ddl->catalog, ddl->diag, &name);
    TRY(refuse_system_name(ddl, &name));
    const struct definition *holder = catalog_find(ddl->catalog, rules->space, &name);
    bool replaces = (ast->object == AST_OBJECT_VIEW && ast->view.or_replace) ||
                    (ast->object == AST_OBJECT_TRIGGER && ast->trigger.or_replace);
    if (holder == NULL || (replaces && holder->kind == rules->kind))
        return rules->create(ddl, ast, &name);
    return ast->conditional ? STATUS_OK : ddl_name_taken(ddl, rules->taken, rules->space, &name, holder);
}

static int alter_or_drop(const struct ddl *ddl, const struct ast_definition *ast,
                         const struct object_rules *rules)
{
    struct object_name name;
    TRY(name_object(ddl, ast, &name));
    TRY(refuse_system_name(ddl, &name));
    const struct definition *found = catalog_find(ddl->catalog, rules->space, &name);
    if (found == NULL && ast->conditional)
        return STATUS_OK;
    if (found == NULL && rules->kind == OBJECT_USER)
        return ddl_no_user(ddl, name.catalog);
    if (found == NULL && rules->kind == OBJECT_VIEW) {
        TRY(catalog_require_schema(ddl->catalog, ddl->diag, &name));
        return catalog_missing(ddl->catalog, ddl->diag, rules->missing, rules->space, "view", &name);
    }
    TRY(catalog_require(ddl->catalog, ddl->diag, rules->missing, rules->space, &name, &found));
    if (found->kind != rules->kind && (ast->verb != AST_COMMENT || ast->comment.column.text == NULL))
        return diag_error(ddl->diag, rules->missing, "%s is a %s, so %s %s does not apply to it.",
                          name_quote(&name).text, definition_noun(found), verbs[ast->verb], rules->keyword);
    if (ast->verb == AST_DROP)
        return rules->drop(ddl, ast, found);
    if (ast->verb != AST_ALTER)
        return ast->verb == AST_COMMENT ? ddl_comment(ddl, ast, found) : ddl_truncate(ddl, ast, found);
    if (found->kind == OBJECT_USER)
        return ddl_alter_user(ddl, ast, found);
    if (found->kind == OBJECT_SEQUENCE)
        return ddl_alter_sequence(ddl, ast, found);
    return found->kind == OBJECT_TABLE ? ddl_alter_table(ddl, ast, found)
                                       : ddl_restart_subscription(ddl, ast, found);
}

static int execute_one(struct ddl *ddl, const struct ast_definition *definition)
{
    const struct object_rules *rules = &object_rules[definition->object];
    TRY(catalog_refresh(ddl->txn, ddl->diag, ddl->context->run.catalog));
    struct catalog *before = catalog_retain(*ddl->context->run.catalog);
    ddl->catalog = before;
    int status = definition->verb == AST_CREATE  ? create(ddl, definition, rules)
                 : definition->verb >= AST_GRANT ? ddl_grant(ddl, definition, rules->space)
                                                 : alter_or_drop(ddl, definition, rules);
    catalog_release(before);
    TRY(diag_locate(ddl->diag, status, definition->name.span));

    /* A step does not see its own writes, and the next catalog_refresh must. */
    txn_begin_step(ddl->txn);
    return STATUS_OK;
}

/* It comes before the right to change the catalog is taken, which would hold others up. */
static int check_user(const struct ddl *ddl, const struct ast_definition *ast)
{
    const struct run_context *run = &ddl->context->run;
    if (run->client->user_id == 0)
        return STATUS_OK;
    TRY(catalog_refresh(ddl->txn, ddl->diag, run->catalog));
    struct object_name name = ddl_complete_name(ddl, &ast->name);
    const struct definition *found = catalog_find(*run->catalog, object_rules[ast->object].space, &name);
    if (ast->verb == AST_TRUNCATE && found != NULL)
        return privileges_require(*run->catalog, ddl->diag, run->client->user_id, found, PRIVILEGE_TRUNCATE);
    bool is_own_password = ast->verb == AST_ALTER && found != NULL && found->id == run->client->user_id &&
                           !ast->user.says_superuser;
    return is_own_password ? STATUS_OK
                           : privileges_require_superuser(*run->catalog, ddl->diag, run->client->user_id,
                                                          "change definitions");
}

int ddl_execute(const struct ddl_context *context, const struct ast_statement *ast,
                const struct ast_statement **load)
{
    *load = NULL;
    const struct ast_definition *definition = ast->definition;
    const struct object_rules *rules = &object_rules[definition->object];
    struct ddl ddl = { .txn = context->run.txn,
                       .diag = context->run.diag,
                       .arena = context->arena,
                       .context = context,
                       .load = load };
    if (ast->parameter_count > 0 &&
        definition->object != AST_OBJECT_SUBSCRIPTION) /* whose RESTART takes one */
        return diag_error_at(ddl.diag, ERR_UNSUPPORTED, ast->span,
                             "Parameters are not supported in %s %s. Write their values as literals.",
                             verbs[definition->verb], rules->keyword);

    TRY(check_user(&ddl, definition));
    TRY(schema_begin_change(ddl.txn));
    TRY(execute_one(&ddl, definition));

    /* From the last back, since what refers to an object is usually named after it. */
    for (const struct ast_definition *earlier = definition->earlier; earlier != NULL;
         earlier = earlier->earlier) {
        struct ast_definition drop = *earlier;
        drop.cascade = definition->cascade;
        TRY(execute_one(&ddl, &drop));
    }
    return STATUS_OK;
}
