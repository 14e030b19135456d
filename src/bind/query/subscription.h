/* Binding the uses of subscriptions. */
#ifndef BIND_QUERY_SUBSCRIPTION_H
#define BIND_QUERY_SUBSCRIPTION_H

#include "bind/core/scope.h"

/* Makes a stream's source, which has its slots, read the subscription. A name with no schema is looked for in
 * the table's. */
int bind_subscription(struct binder *binder, const struct ast_object_name *ast, struct source *source);

int bind_backlog(struct binder *binder, const struct ast_table *ast, struct relation *relation);

#endif
