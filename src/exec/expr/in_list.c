/* Hashing long IN lists. All the lists of an execution share run->lists. The address of a list is the key
 * of what is known about it, and that address with an item after it is the key of the item. The table
 * never spills: the lists themselves are in memory already. */
#include "exec/expr/in_list.h"

#include "exec/expr/equal_key.h"
#include "exec/expr/eval.h"
#include "exec/spill/hash_table.h"
#include "plan/rewrite.h"

/* Hashing a list costs about as much as walking it this often. */
enum {
    WALKS_BEFORE_HASHING = 8
};

static int build_key(struct run *run, const struct expr *list, const struct type *type,
                     const struct value *value)
{
    TRY(buffer_set(&run->key, slice_of(&list, sizeof(const struct expr *))));
    return equal_key_append(&run->key, type, value, &list->args[1]->type);
}

static int hash_items(struct run *run, struct arena *arena, const struct expr *list, struct list_state *state)
{
    for (int i = 1; i < list->arg_count; i++) {
        if (!expr_is_fixed(list->args[i]) || expr_contains(list->args[i], EXPR_CLOCK))
            return STATUS_OK;
    }
    for (int i = 1; i < list->arg_count; i++) {
        struct value item;
        void *payload;
        bool is_new;
        TRY(eval(run, arena, list->args[i], &item));
        state->has_null = state->has_null || item.is_null;
        int status = build_key(run, list, &list->args[i]->type, &item);
        TRY(end_is_ok(status));
        if (status == STATUS_OK)
            TRY(hash_table_add(run->lists, buffer_slice(&run->key), &payload, &is_new));
    }
    state->is_hashed = true;
    return STATUS_OK;
}

int in_list_search(struct run *run, struct arena *arena, const struct expr *list, const struct value *wanted,
                   enum truth *truth)
{
    void *payload;
    bool is_new;
    TRY(hash_table_add(run->lists, slice_of(&list, sizeof(const struct expr *)), &payload, &is_new));
    struct list_state *state = payload;
    if (!state->is_hashed && state->walks++ == WALKS_BEFORE_HASHING)
        TRY(hash_items(run, arena, list, state));
    if (!state->is_hashed)
        return STATUS_END;
    int status = build_key(run, list, &list->args[0]->type, wanted);
    if (status == STATUS_OK && hash_table_find(run->lists, buffer_slice(&run->key)) != NULL)
        *truth = TRUTH_TRUE;
    else
        *truth = state->has_null ? TRUTH_UNKNOWN : TRUTH_FALSE;
    return end_is_ok(status);
}
