/* NULL sorts high. To put it at the other end, the rows are first sorted by whether the key is NULL. */
#include "bind/expr/ordering.h"

#include "bind/core/scope.h"

static int add_key(struct binder *binder, struct ordering *ordering, int slot, bool descending)
{
    TRY(LIST_GROW(binder, ordering->keys, ordering->count));
    ordering->keys[ordering->count++] = (struct sort_key){ slot, descending };
    return STATUS_OK;
}

int ordering_add(struct binder *binder, struct ordering *ordering, const struct ast_order *key, int slot)
{
    if (order_has_nulls_first(key) != key->descending && binder->statement->slots[slot].nullable) {
        int test_slot = 0;
        struct expr *test = expr_test(binder, EXPR_IS_NULL, expr_slot(binder, key->expr->span, slot));
        TRY(computed_add(binder, &ordering->null_tests, test, NULL, &test_slot));
        TRY(add_key(binder, ordering, test_slot, !key->descending));
    }
    return add_key(binder, ordering, slot, key->descending);
}

int ordering_sort(struct binder *binder, const struct ordering *ordering, struct rel **rel)
{
    if (ordering->count == 0)
        return STATUS_OK;
    TRY(rel_compute(binder, rel, ordering->computed));
    TRY(rel_compute(binder, rel, ordering->null_tests));
    TRY_ALLOC(*rel = rel_new(binder, REL_SORT, ordering->span, *rel));
    (*rel)->sort.count = ordering->count;
    (*rel)->sort.keys = ordering->keys;
    return STATUS_OK;
}

bool ordering_tests_null(const struct ordering *ordering, int slot)
{
    int i = 0;
    while (i < ordering->null_tests.count && ordering->null_tests.items[i].slot != slot)
        i++;
    return i < ordering->null_tests.count;
}
