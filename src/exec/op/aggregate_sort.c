/* Sorting the arguments of ordered aggregates. Under DISTINCT they come in their own order, unless another is
 * given. */
#include "exec/op/aggregate_sort.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/status.h"
#include "bind/tree.h"
#include "exec/expr/eval.h"
#include "exec/spill/slot_codec.h"
#include "func/func.h"
#include "value/key.h"
#include "value/row.h"
#include "value/type.h"
#include "value/value.h"

void aggregate_sort_free(struct aggregate_sort *sort)
{
    sorter_free(&sort->sorter);
    buffer_free(&sort->key);
    buffer_free(&sort->row);
    sort->has_row_ahead = false;
}

int aggregate_sort_add(struct aggregate_sort *sort, struct arena *arena, uint64_t result,
                       const struct aggregation *aggregation, const struct value *args)
{
    const struct aggregate_call *call = &aggregation->call;
    struct type count = type_of(TYPE_LARGEINT);
    struct value value = value_exact(result);
    sort->key.length = sort->row.length = 0;
    TRY(key_append(&sort->key, &count, &value, false));
    for (const struct aggregate_order *key = aggregation->order;
         key < aggregation->order + aggregation->order_count; key++) {
        TRY(eval(sort->sorter.run, arena, key->value, &value));
        if (key->nulls_first != key->descending)
            TRY(buffer_append_byte(&sort->key, (char)(value.is_null != key->nulls_first)));
        TRY(key_append(&sort->key, &key->value->type, &value, key->descending));
    }
    for (int i = 0; aggregation->distinct && i < call->arg_count; i++)
        TRY(key_append(&sort->key, &call->arg_types[i], &args[i], false));
    TRY(buffer_append_varint(&sort->row, result));
    TRY(row_encode(&sort->row, call->arg_types, args, call->arg_count));
    return sorter_add(&sort->sorter, buffer_slice(&sort->key), buffer_slice(&sort->row));
}

int aggregate_sort_step(struct aggregate_sort *sort, struct arena *arena, uint64_t result,
                        const struct aggregate_call *call, void *state)
{
    struct diag *diag = sort->sorter.run->diag;
    for (;; sort->has_row_ahead = false) {
        struct slice key;
        int status = sort->has_row_ahead ? STATUS_OK : sorter_next(&sort->sorter, &key, &sort->row_ahead);
        if (status != STATUS_OK)
            return end_is_ok(status);
        sort->has_row_ahead = true;

        struct slice row = sort->row_ahead;
        struct row_reader reader;
        struct value args[COUNT_OF(call->arg_types)];
        uint64_t number;
        bool is_sound = take_varint(&row, &number) && row_open(&reader, row);
        if (is_sound && number != result)
            return STATUS_OK;
        for (int i = 0; is_sound && i < call->arg_count; i++)
            is_sound = row_field(&reader, i, &call->arg_types[i], &args[i]);
        TRY(is_sound ? call->step(call, diag, arena, state, args) : slot_codec_damaged(diag));
    }
}
