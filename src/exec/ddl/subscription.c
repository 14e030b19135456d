/* CREATE and ALTER SUBSCRIPTION. DROP SUBSCRIPTION is in drop.c. */
#include "txn/changelog/subscription.h"
#include "catalog/name.h"
#include "exec/ddl/ddl.h"
#include "exec/ddl/internal_sql.h"
#include "exec/ddl/names.h"
#include "txn/subscribe.h"

static int read_retention(const struct ddl *ddl, const struct ast_expr *literal, int64_t *retention)
{
    const struct type *type = &literal->literal.type;
    if (type->kind != TYPE_INTERVAL || type->first_field < FIELD_DAY || literal->literal.value.exact < 0 ||
        literal->literal.value.exact > LONGEST_RETENTION)
        return diag_error_at(ddl->diag, ERR_BAD_DEFINITION, literal->span,
                             "RETAIN takes an interval of days, hours, minutes or seconds, from 0 to 10,000 "
                             "days, such as INTERVAL '30' DAY.");
    *retention = (int64_t)literal->literal.value.exact;
    return STATUS_OK;
}

int ddl_create_subscription(const struct ddl *ddl, const struct ast_definition *ast,
                            const struct object_name *name)
{
    const struct table *table = NULL;
    TRY(ddl_require_table(ddl, &ast->subscription.table, &table));
    struct definition draft = { .kind = OBJECT_SUBSCRIPTION,
                                .name = *name,
                                .table_id = table->layout.id,
                                .reads_changes = ast->subscription.reads_changes };
    if (ast->subscription.retention != NULL)
        TRY(read_retention(ddl, ast->subscription.retention, &draft.retention));
    TRY(ddl_store(ddl, &draft));

    struct subscription subscription = { &table->layout, draft.id, name_print(ddl->arena, name),
                                         draft.reads_changes ? LOG_CHANGES : LOG_ROWS };
    TRY_ALLOC(subscription.name);
    return subscription_create(ddl->txn, &subscription, draft.retention, ddl->context->is_restore);
}

static int read_place(const struct ddl *ddl, const struct ast_subscription *ast, struct restart_place *place)
{
    struct column typed = { .type = type_of(ast->is_at_time ? TYPE_TIMESTAMP : TYPE_LARGEINT),
                            .default_sql = ast->place.sql };
    const struct value *value = NULL;
    if (ast->place.expr->kind == AST_PARAMETER)
        value = &ddl->context->params[ast->place.expr->parameter];
    else
        TRY(ddl_evaluate_default(ddl, &typed, &value));
    if (value == NULL || value->is_null)
        return diag_error(ddl->diag, ERR_PLACE_NOT_KEPT, "The place of a RESTART cannot be NULL.");
    *place = (struct restart_place){ ast->is_at_time ? RESTART_AT_TIME : RESTART_WITH_COMMIT,
                                     (int64_t)value->exact };
    return STATUS_OK;
}

int ddl_restart_subscription(const struct ddl *ddl, const struct ast_definition *ast,
                             const struct definition *found)
{
    struct subscription subscription = catalog_subscription(ddl->catalog, found);
    struct restart_place place = { .kind = RESTART_AT_END };
    if (ast->subscription.place.expr != NULL)
        TRY(diag_locate(ddl->diag, read_place(ddl, &ast->subscription, &place),
                        ast->subscription.place.expr->span));
    return subscription_restart(ddl->txn, &subscription, place);
}
