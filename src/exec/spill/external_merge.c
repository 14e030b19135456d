/* Merging the sorted batches of an external sort, through a heap. Each batch takes a buffer, so while
 * there are too many, neighbours are first merged into longer ones. */
#include "exec/spill/external_merge.h"

#include <stdlib.h>

int external_merge_create(struct run *run, struct external_merge **merge)
{
    TRY_ALLOC(*merge = malloc(sizeof **merge));
    **merge = (struct external_merge){ .run = run, .spool = { .diag = run->diag, .budget = run->budget } };
    return STATUS_OK;
}

static void free_batches(struct external_merge *merge)
{
    for (int i = 0; i < MOST_MERGED; i++)
        spool_reader_free(&merge->spool, &merge->inputs[i].reader);
    spool_free(&merge->spool);
    buffer_free(&merge->batch_ends);
}

void external_merge_free(struct external_merge *merge)
{
    if (merge == NULL)
        return;
    free_batches(merge);
    free(merge);
}

static bool comes_before(const struct merge_input *a, const struct merge_input *b)
{
    int order = slice_compare(a->key, b->key);
    return order != 0 ? order < 0 : a < b;
}

static void sift_down(struct external_merge *merge, int place)
{
    struct merge_input **heap = merge->heap;
    struct merge_input *sinking = heap[place];
    for (int child; (child = 2 * place + 1) < merge->heap_size; place = child) {
        if (child + 1 < merge->heap_size && comes_before(heap[child + 1], heap[child]))
            child++;
        if (!comes_before(heap[child], sinking))
            break;
        heap[place] = heap[child];
    }
    heap[place] = sinking;
}

static int advance(struct external_merge *merge, struct merge_input *input)
{
    if (input->reader.position == input->end)
        return STATUS_END;
    return spool_read_pair(&merge->spool, &input->reader, &input->key, &input->row);
}

static size_t batch_count(const struct external_merge *merge)
{
    return merge->batch_ends.length / sizeof(uint64_t);
}

static uint64_t batch_start(const struct external_merge *merge, size_t batch)
{
    return batch == 0 ? 0 : get_u64(merge->batch_ends.data + (batch - 1) * sizeof(uint64_t));
}

/* Begins to merge as many batches as can be, from `first` on. */
static int begin_merge(struct external_merge *merge, size_t first)
{
    merge->heap_size = 0;
    merge->is_first_taken = false;
    for (size_t i = 0; i < MOST_MERGED && first + i < batch_count(merge); i++) {
        struct merge_input *input = &merge->inputs[i];
        input->reader.position = batch_start(merge, first + i);
        input->end = batch_start(merge, first + i + 1);
        int status = advance(merge, input);
        TRY(end_is_ok(status));
        if (status == STATUS_OK)
            merge->heap[merge->heap_size++] = input;
    }
    for (int place = merge->heap_size / 2; place-- > 0;)
        sift_down(merge, place);
    return STATUS_OK;
}

int external_merge_next(struct external_merge *merge, struct slice *key, struct slice *row)
{
    if (merge->is_first_taken) {
        int status = advance(merge, merge->heap[0]);
        TRY(end_is_ok(status));
        if (status == STATUS_END)
            merge->heap[0] = merge->heap[--merge->heap_size];
        sift_down(merge, 0);
    }
    merge->is_first_taken = merge->heap_size > 0;
    if (merge->heap_size == 0)
        return STATUS_END;
    *key = merge->heap[0]->key;
    *row = merge->heap[0]->row;
    return run_tick(merge->run);
}

static int merge_into(struct external_merge *merge, struct external_merge *longer)
{
    for (size_t first = 0; first < batch_count(merge); first += MOST_MERGED) {
        TRY(begin_merge(merge, first));
        struct slice key;
        struct slice row;
        int status;
        while ((status = external_merge_next(merge, &key, &row)) == STATUS_OK)
            TRY(external_merge_add(longer, key, row));
        TRY(end_is_ok(status));
        TRY(external_merge_end_batch(longer));
    }
    return STATUS_OK;
}

int external_merge_finish(struct external_merge *merge)
{
    while (batch_count(merge) > MOST_MERGED) {
        struct external_merge longer = { .spool = { .diag = merge->run->diag,
                                                    .budget = merge->run->budget } };
        int status = merge_into(merge, &longer);
        free_batches(merge);
        merge->spool = longer.spool;
        merge->batch_ends = longer.batch_ends;
        TRY(status);
    }
    return begin_merge(merge, 0);
}
