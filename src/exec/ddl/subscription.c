/* CREATE SUBSCRIPTION. DROP SUBSCRIPTION is in drop.c. */
#include "txn/changelog/subscription.h"
#include "catalog/name.h"
#include "catalog/rows.h"
#include "exec/ddl/ddl.h"
#include "exec/ddl/names.h"
#include "txn/schema.h"
#include "txn/subscribe.h"

int ddl_create_subscription(const struct ddl *ddl, const struct ast_definition *ast,
                            const struct object_name *name)
{
    const struct table *table = NULL;
    TRY(ddl_require_table(ddl, &ast->subscribed_table, &table));
    struct definition draft = { .kind = OBJECT_SUBSCRIPTION,
                                .name = *name,
                                .subscribed_table = table->layout.id };
    TRY(schema_new_id(ddl->txn, &draft.id));
    TRY(catalog_insert(ddl->txn, ddl->diag, ddl->arena, &draft));

    struct subscription subscription = { &table->layout, draft.id, name_print(ddl->arena, name) };
    TRY_ALLOC(subscription.name);
    return subscription_create(ddl->txn, &subscription, ddl->context->is_restore);
}
