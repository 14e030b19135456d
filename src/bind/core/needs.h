/* Noting the privileges that a statement needs. Only what its own text names counts: a view, a default or a
 * trigger acts with the rights of its definer, who is a superuser. */
#ifndef BIND_CORE_NEEDS_H
#define BIND_CORE_NEEDS_H

#include "bind/core/binder.h"

/* The object is NULL for being a superuser. Its sources are those from `first_source` on. */
int need_add(struct binder *binder, const struct definition *object, unsigned privileges, int first_source);

/* For an INSERT, an UPDATE, a DELETE or a MERGE of this table or view. */
int need_for_change(struct binder *binder, const struct ast_change *ast, bool is_embedded,
                    const struct definition *named, const struct table *table);

/* Keeps the statement's tests from seeing the rows that a view leaves out. */
int need_barrier(struct binder *binder, struct rel **view);

#endif
