/* A merge of many batches through a heap. Each takes a buffer, so while there are too many, neighbours are
 * first merged into longer batches. */
#include "exec/merger.h"

#include <stdlib.h>

enum {
    MOST_MERGED = 32
};

struct merge_input {
    struct spool_reader reader;
    uint64_t end;
    struct slice key;
    struct slice row;
};

int merger_create(struct run *run, struct merger **merger)
{
    struct merger *created = malloc(sizeof *created);
    TRY_ALLOC(created);
    *created = (struct merger){ .run = run,
                                .spool = { .diag = run->diag, .budget = run->budget },
                                .inputs = calloc(MOST_MERGED, sizeof(struct merge_input)),
                                .heap = calloc(MOST_MERGED, sizeof(struct merge_input *)) };
    if (created->inputs == NULL || created->heap == NULL) {
        merger_free(created);
        return STATUS_NO_MEMORY;
    }
    *merger = created;
    return STATUS_OK;
}

static void free_batches(struct merger *merger)
{
    for (int i = 0; merger->inputs != NULL && i < MOST_MERGED; i++)
        spool_reader_free(&merger->spool, &merger->inputs[i].reader);
    spool_free(&merger->spool);
    buffer_free(&merger->batch_ends);
}

void merger_free(struct merger *merger)
{
    if (merger == NULL)
        return;
    free_batches(merger);
    free(merger->inputs);
    free(merger->heap);
    free(merger);
}

static bool comes_before(const struct merge_input *a, const struct merge_input *b)
{
    int order = slice_compare(a->key, b->key);
    return order != 0 ? order < 0 : a < b;
}

static void sift_down(struct merger *merger, int place)
{
    struct merge_input **heap = merger->heap;
    struct merge_input *sinking = heap[place];
    for (int child; (child = 2 * place + 1) < merger->heap_size; place = child) {
        if (child + 1 < merger->heap_size && comes_before(heap[child + 1], heap[child]))
            child++;
        if (!comes_before(heap[child], sinking))
            break;
        heap[place] = heap[child];
    }
    heap[place] = sinking;
}

static int advance(struct merger *merger, struct merge_input *input)
{
    if (input->reader.position == input->end)
        return STATUS_END;
    return spool_read_pair(&merger->spool, &input->reader, &input->key, &input->row);
}

static size_t batch_count(const struct merger *merger)
{
    return merger->batch_ends.length / sizeof(uint64_t);
}

static uint64_t batch_start(const struct merger *merger, size_t batch)
{
    return batch == 0 ? 0 : get_u64(merger->batch_ends.data + (batch - 1) * sizeof(uint64_t));
}

/* Begins to merge as many batches as can be, from `first` on. */
static int begin_merge(struct merger *merger, size_t first)
{
    merger->heap_size = 0;
    merger->is_first_taken = false;
    for (size_t i = 0; i < MOST_MERGED && first + i < batch_count(merger); i++) {
        struct merge_input *input = &merger->inputs[i];
        input->reader.position = batch_start(merger, first + i);
        input->end = batch_start(merger, first + i + 1);
        int status = advance(merger, input);
        TRY(end_is_ok(status));
        if (status == STATUS_OK)
            merger->heap[merger->heap_size++] = input;
    }
    for (int place = merger->heap_size / 2; place-- > 0;)
        sift_down(merger, place);
    return STATUS_OK;
}

int merger_next(struct merger *merger, struct slice *key, struct slice *row)
{
    if (merger->is_first_taken) {
        int status = advance(merger, merger->heap[0]);
        TRY(end_is_ok(status));
        if (status == STATUS_END)
            merger->heap[0] = merger->heap[--merger->heap_size];
        sift_down(merger, 0);
    }
    merger->is_first_taken = merger->heap_size > 0;
    if (merger->heap_size == 0)
        return STATUS_END;
    *key = merger->heap[0]->key;
    *row = merger->heap[0]->row;
    return run_tick(merger->run);
}

static int merge_into(struct merger *merger, struct merger *longer)
{
    for (size_t first = 0; first < batch_count(merger); first += MOST_MERGED) {
        TRY(begin_merge(merger, first));
        struct slice key;
        struct slice row;
        int status;
        while ((status = merger_next(merger, &key, &row)) == STATUS_OK)
            TRY(merger_add(longer, key, row));
        TRY(end_is_ok(status));
        TRY(merger_end_batch(longer));
    }
    return STATUS_OK;
}

int merger_finish(struct merger *merger)
{
    while (batch_count(merger) > MOST_MERGED) {
        struct merger longer = { .spool = { .diag = merger->run->diag, .budget = merger->run->budget } };
        int status = merge_into(merger, &longer);
        free_batches(merger);
        merger->spool = longer.spool;
        merger->batch_ends = longer.batch_ends;
        TRY(status);
    }
    return begin_merge(merger, 0);
}
