/* Binding the uses of subscriptions. */
#ifndef BIND_SUBSCRIPTION_H
#define BIND_SUBSCRIPTION_H

#include "bind/target.h"

/* Makes a stream's source, which has its slots, read the subscription. A name with no schema is looked for in
 * the table's. */
int bind_subscription(struct binder *binder, const struct ast_object_name *ast, struct source *source);

int bind_backlog(struct binder *binder, const struct ast_table *ast, struct relation *relation);

/* The target of INSERT INTO STREAM, and the slots of its new row. */
int bind_log_target(struct binder *binder, const struct ast_change *ast, struct change *change,
                    struct target *target);

#endif
