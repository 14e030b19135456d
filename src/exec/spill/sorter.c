/* Sorting rows, in memory or externally. A merge sort of small items that carry the first bytes of their
 * keys, so that most comparisons touch no row. It is not qsort, which is not stable and cannot be
 * cancelled.
 *
 * Under a limit, rows gather until there are twice as many as are wanted. The better half is kept, and its
 * last key turns most later rows away before they are even encoded.
 *
 * When its share of the budget is spent, what it has is sorted and handed to an external_merge as one batch.
 */
#include "exec/spill/sorter.h"

#include <stdlib.h>

#include "exec/spill/external_merge.h"
#include "exec/spill/memory_share.h"

enum {
    FIRST_CAPACITY = 64,
    FEWEST_PRUNED = 256,
    LONGEST_INSERTION_SORT = 8,
    PREFETCH_DISTANCE = 16,
    USUAL_RECORD_SIZE = 48,
    PREFIX_SIZE = 15
};

struct sort_record {
    uint32_t key_length;
    uint32_t row_length;
    char bytes[]; /* the key, then the row */
};

struct sort_item {
    uint64_t prefix[2]; /* PREFIX_SIZE bytes of the key, filled up with zeros; then 1 if it has more */
    const struct sort_record *record;
};

static struct slice key_of(const struct sort_item *item)
{
    return slice_of(item->record->bytes, item->record->key_length);
}

static struct slice row_of(const struct sort_item *item)
{
    return slice_of(item->record->bytes + item->record->key_length, item->record->row_length);
}

static inline bool comes_before(const struct sort_item *a, const struct sort_item *b)
{
    uint128 a_prefix = (uint128)a->prefix[0] << 64 | a->prefix[1];
    uint128 b_prefix = (uint128)b->prefix[0] << 64 | b->prefix[1];
    if ((a->prefix[1] & 1) != 0 && a_prefix == b_prefix)
        return slice_compare(key_of(a), key_of(b)) < 0;
    return a_prefix < b_prefix;
}

/* Which side goes next cannot be predicted, so it is picked by arithmetic. */
static void merge(struct sort_item *items, size_t half, size_t count, struct sort_item *spare)
{
    memcpy(spare, items, half * sizeof *items);
    size_t left = 0;
    size_t right = half;
    while (left < half && right < count) {
        const struct sort_item *sides[] = { &spare[left], &items[right] };
        size_t side = comes_before(sides[1], sides[0]);
        items[left + right - half] = *sides[side];
        left += 1 - side;
        right += side;
    }
    memcpy(&items[left + right - half], &spare[left], (half - left) * sizeof *items);
}

static void insertion_sort(struct sort_item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct sort_item item = items[i];
        size_t place = i;
        for (; place > 0 && comes_before(&item, &items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* `spare` has room for half the items. */
static int merge_sort(struct run *run, struct sort_item *items, size_t count, struct sort_item *spare)
{
    if (count <= LONGEST_INSERTION_SORT) {
        insertion_sort(items, count);
        return run_tick(run);
    }
    size_t half = count / 2;
    TRY(merge_sort(run, items, half, spare));
    TRY(merge_sort(run, items + half, count - half, spare));
    if (comes_before(&items[half], &items[half - 1]))
        merge(items, half, count, spare);
    return STATUS_OK;
}

/* The array of items is followed by the spare room that sorting them takes. */
static size_t array_size(size_t capacity)
{
    return (capacity + capacity / 2) * sizeof(struct sort_item);
}

/* The record to prefetch. A function that did nothing but prefetch would be optimized away. */
static const void *record_ahead(const struct sorter *sorter, size_t position)
{
    return sorter
        ->items[sorter->count - position > PREFETCH_DISTANCE ? position + PREFETCH_DISTANCE : position]
        .record;
}

static void account(struct sorter *sorter)
{
    (void)budget_hold(sorter->run->budget, &sorter->held, sorter->arena.size + array_size(sorter->capacity));
}

void sorter_begin(struct sorter *sorter, size_t limit)
{
    arena_reset(&sorter->arena);
    sorter->count = 0;
    sorter->position = 0;
    sorter->limit = limit;
    sorter->has_cutoff = false;
    external_merge_free(sorter->merge);
    sorter->merge = NULL;
    sorter->current_key.length = 0;
    sorter->has_row_ahead = false;
}

static int sort_items(struct sorter *sorter)
{
    if (sorter->count > 1)
        TRY(merge_sort(sorter->run, sorter->items, sorter->count, sorter->items + sorter->capacity));
    if (sorter->count > sorter->limit)
        sorter->count = sorter->limit;
    return STATUS_OK;
}

static void free_items(struct sorter *sorter)
{
    free(sorter->items);
    arena_free(&sorter->arena);
    sorter->items = NULL;
    sorter->count = 0;
    sorter->capacity = 0;
    sorter->has_cutoff = false;
    if (sorter->held > 0)
        account(sorter);
}

static int spill(struct sorter *sorter)
{
    if (sorter->merge == NULL)
        TRY(external_merge_create(sorter->run, &sorter->merge));
    TRY(sort_items(sorter));
    for (size_t i = 0; i < sorter->count; i++) {
        __builtin_prefetch(record_ahead(sorter, i));
        TRY(external_merge_add(sorter->merge, key_of(&sorter->items[i]), row_of(&sorter->items[i])));
    }
    free_items(sorter);
    return external_merge_end_batch(sorter->merge);
}

int sorter_finish(struct sorter *sorter)
{
    if (sorter->merge == NULL)
        return sort_items(sorter);
    TRY(spill(sorter));
    return external_merge_finish(sorter->merge);
}

static int move_records(struct sorter *sorter, struct arena *to)
{
    for (size_t i = 0; i < sorter->count; i++) {
        const struct sort_record *record = sorter->items[i].record;
        TRY_ALLOC(sorter->items[i].record =
                      arena_copy(to, record, sizeof *record + record->key_length + record->row_length));
    }
    return STATUS_OK;
}

static int prune(struct sorter *sorter)
{
    TRY(sort_items(sorter));
    struct arena old = sorter->arena;
    sorter->arena = (struct arena){ 0 };
    int status = move_records(sorter, &sorter->arena);
    arena_free(&old);
    if (status != STATUS_OK) {
        sorter_begin(sorter, sorter->limit);
        return status;
    }
    sorter->has_cutoff = true;
    sorter->cutoff = key_of(&sorter->items[sorter->count - 1]);
    return STATUS_OK;
}

static int make_room(struct sorter *sorter)
{
    if (sorter->count >= FEWEST_PRUNED && sorter->count / 2 >= sorter->limit)
        return prune(sorter);
    size_t capacity = sorter->capacity == 0 ? FIRST_CAPACITY : sorter->capacity * 2;
    struct sort_item *items = realloc(sorter->items, array_size(capacity));
    TRY_ALLOC(items);
    sorter->items = items;
    sorter->capacity = capacity;
    return STATUS_OK;
}

int sorter_add(struct sorter *sorter, struct slice key, struct slice row)
{
    if (key.length > UINT32_MAX || row.length > UINT32_MAX)
        return diag_error(sorter->run->diag, ERR_LIMIT, "A row of more than 4 GiB cannot be sorted.");
    if (sorter->count == sorter->capacity)
        TRY(make_room(sorter));
    struct sort_record *record = arena_alloc(&sorter->arena, sizeof *record + key.length + row.length);
    TRY_ALLOC(record);
    record->key_length = (uint32_t)key.length;
    record->row_length = (uint32_t)row.length;
    memcpy(record->bytes, key.data, key.length);
    slice_copy(record->bytes + key.length, row);

    unsigned char prefix[PREFIX_SIZE + 1] = { [PREFIX_SIZE] = key.length > PREFIX_SIZE };
    memcpy(prefix, key.data, key.length < PREFIX_SIZE ? key.length : PREFIX_SIZE);
    sorter->items[sorter->count++] =
        (struct sort_item){ { get_u64(prefix), get_u64(prefix + sizeof(uint64_t)) }, record };
    account(sorter);
    return memory_share_is_spent(sorter->run->budget, sorter->held) ? spill(sorter) : STATUS_OK;
}

int sorter_next(struct sorter *sorter, struct slice *key, struct slice *row)
{
    if (sorter->merge != NULL)
        return external_merge_next(sorter->merge, key, row);
    if (sorter->position == sorter->count)
        return STATUS_END;
    const char *ahead = record_ahead(sorter, sorter->position);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + USUAL_RECORD_SIZE);
    const struct sort_item *item = &sorter->items[sorter->position++];
    *key = key_of(item);
    *row = row_of(item);
    return run_tick(sorter->run);
}

int sorter_next_of_key(struct sorter *sorter, struct slice *row)
{
    if (!sorter->has_row_ahead)
        TRY(sorter_next(sorter, &sorter->key_ahead, &sorter->row_ahead));
    sorter->has_row_ahead = !slice_equal(sorter->key_ahead, buffer_slice(&sorter->current_key));
    *row = sorter->row_ahead;
    return sorter->has_row_ahead ? STATUS_END : STATUS_OK;
}

int sorter_next_key(struct sorter *sorter)
{
    struct slice row;
    int status = STATUS_OK;
    while (status == STATUS_OK)
        status = sorter_next_of_key(sorter, &row);
    return sorter->has_row_ahead ? buffer_set(&sorter->current_key, sorter->key_ahead) : status;
}

void sorter_free(struct sorter *sorter)
{
    free_items(sorter);
    external_merge_free(sorter->merge);
    buffer_free(&sorter->current_key);
    sorter_init(sorter, sorter->run);
}
