/* Running a query for each row of an input rowset. Each execution is whole in itself, with its own groups,
 * DISTINCT and row limit. Only their rows are put together. */
#include "exec/program/param_sets.h"

#include "exec/program/executor.h"
#include "txn/txn.h"
#include "value/key.h"

void param_sets_begin(struct param_sets *sets, int count, param_set_fn *load, void *context)
{
    sets->count = count;
    sets->next = 1;
    sets->load = load;
    sets->context = context;
    sets->is_sorted = false;
}

/* An embedded statement needs a step of its own, to see what it did for the earlier sets. */
static int open_next(struct param_sets *sets, struct run *run)
{
    bool saw_provisional = run->saw_provisional;
    executor_close(run);
    TRY(run_tick(run));
    TRY(sets->load(sets->context, sets->next++));
    if (run->plan->bound->embedded != NULL)
        txn_begin_step(run->txn);
    TRY(executor_open(run));
    run->saw_provisional = saw_provisional;
    return STATUS_OK;
}

static int next_in_turn(struct param_sets *sets, struct run *run)
{
    int status;
    while ((status = op_next(run->root)) == STATUS_END && sets->next < sets->count)
        TRY(open_next(sets, run));
    return status;
}

static int prepare_sort(struct param_sets *sets, struct run *run)
{
    const struct bound_statement *bound = run->plan->bound;
    int *slots = ARENA_ARRAY(&run->lifetime, int, bound->column_count);
    TRY_ALLOC(slots);
    for (int i = 0; i < bound->column_count; i++)
        slots[i] = bound->columns[i].slot;
    struct slot_codec codec;
    TRY(slot_codec_create(&codec, run, (struct slot_list){ .count = bound->column_count, .items = slots }));
    sets->codec = codec;
    sorter_init(&sets->sorter, run);
    return STATUS_OK;
}

static int add_row(struct param_sets *sets, struct run *run)
{
    const struct rel *order = run->plan->bound->order;
    run->key.length = 0;
    for (const struct sort_key *key = order->sort.keys; key < order->sort.keys + order->sort.count; key++)
        TRY(key_append(&run->key, run_slot_type(run, key->slot), &run->slots[key->slot], key->descending));
    struct slice row;
    TRY(slot_codec_encode(&sets->codec, &row));
    return sorter_add(&sets->sorter, buffer_slice(&run->key), row);
}

static int sort_all(struct param_sets *sets, struct run *run)
{
    if (sets->codec.run == NULL)
        TRY(prepare_sort(sets, run));
    int status;
    while ((status = next_in_turn(sets, run)) == STATUS_OK)
        TRY(add_row(sets, run));
    TRY(end_is_ok(status));
    sets->is_sorted = true;
    return sorter_finish(&sets->sorter);
}

bool param_sets_sort(const struct param_sets *sets, const struct run *run)
{
    return sets->count > 0 && run->plan->bound->order != NULL;
}

int param_sets_next(struct param_sets *sets, struct run *run)
{
    if (!param_sets_sort(sets, run))
        return next_in_turn(sets, run);
    if (!sets->is_sorted)
        TRY(sort_all(sets, run));
    struct slice key;
    struct slice row;
    TRY(sorter_next(&sets->sorter, &key, &row));
    return slot_codec_decode(&sets->codec, row);
}

void param_sets_end(struct param_sets *sets)
{
    if (sets->count == 0)
        return;
    sets->count = 0;
    sorter_free(&sets->sorter);
    slot_codec_free(&sets->codec);
}
