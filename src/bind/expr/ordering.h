/* Keys to sort by, for ORDER BY and for windows. */
#ifndef BIND_EXPR_ORDERING_H
#define BIND_EXPR_ORDERING_H

#include "ast/query.h"

struct binder;
struct ordering;
struct rel;

static inline bool order_has_nulls_first(const struct ast_order *key)
{
    return key->nulls == AST_NULLS_DEFAULT ? key->descending : key->nulls == AST_NULLS_FIRST;
}

/* Adds the slot as the next key, in the direction that `key` gives. */
int ordering_add(struct binder *binder, struct ordering *ordering, const struct ast_order *key, int slot);

/* Puts the sort, if there are keys, on top of *rel. */
int ordering_sort(struct binder *binder, const struct ordering *ordering, struct rel **rel);

/* Whether the slot is one that ordering_add made, for whether the next key is NULL. */
bool ordering_tests_null(const struct ordering *ordering, int slot);

#endif
