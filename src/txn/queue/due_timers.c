/* A consumer's timers, in a heap. Every one that is kept is before the horizon. */
#include "txn/queue/due_timers.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/heap.h"
#include "txn/queue/queue_scan.h"

enum {
    MOST_TIMERS = 8192
};

struct timer {
    int64_t time;
    size_t key_length;
    char key[];
};

static const struct timer *timer_at(const struct due_timers *timers, int index)
{
    return timers->heap.items[index];
}

static bool comes_first(const void *context, const void *a, const void *b)
{
    (void)context;
    return ((const struct timer *)a)->time < ((const struct timer *)b)->time;
}

static int compare_timers(const void *a, const void *b)
{
    const void *first = *(void *const *)a;
    const void *second = *(void *const *)b;
    return (int)comes_first(NULL, second, first) - (int)comes_first(NULL, first, second);
}

void timers_init(struct due_timers *timers)
{
    *timers = (struct due_timers){ .heap.comes_first = comes_first, .horizon = FOREVER };
}

void timers_free(struct due_timers *timers)
{
    heap_free(&timers->heap);
}

void timers_clear(struct due_timers *timers)
{
    heap_cut(&timers->heap, 0);
    timers->horizon = FOREVER;
}

static void forget_later_half(struct due_timers *timers)
{
    qsort(timers->heap.items, (size_t)timers->heap.count, sizeof(void *), compare_timers);
    int kept = timers->heap.count / 2;
    timers->horizon = timer_at(timers, kept)->time;
    while (kept > 0 && timer_at(timers, kept - 1)->time == timers->horizon)
        kept--;
    heap_cut(&timers->heap, kept);
}

int timers_add(struct due_timers *timers, int64_t time, struct slice table_key)
{
    if (time >= timers->horizon)
        return STATUS_OK;
    struct timer *timer = malloc(sizeof *timer + table_key.length);
    TRY_ALLOC(timer);
    *timer = (struct timer){ time, table_key.length };
    memcpy(timer->key, table_key.data, table_key.length);
    TRY(heap_push(&timers->heap, timer));
    if (timers->heap.count > MOST_TIMERS)
        forget_later_half(timers);
    return STATUS_OK;
}

int64_t timers_next(const struct due_timers *timers)
{
    return timers->heap.count > 0 ? timer_at(timers, 0)->time : timers->horizon;
}

int timers_fire(struct due_timers *timers, int64_t now, struct queue_scan *scan)
{
    if (now >= timers->horizon) {
        timers_clear(timers);
        queue_scan_rewind(scan);
    }
    while (timers_next(timers) <= now) {
        TRY(queue_scan_notice(scan, slice_of(timer_at(timers, 0)->key, timer_at(timers, 0)->key_length)));
        heap_pop(&timers->heap);
    }
    return STATUS_OK;
}
