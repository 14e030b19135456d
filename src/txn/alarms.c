/* Every alarm that is kept is before the horizon. */
#include "txn/alarms.h"

#include <stdlib.h>

enum {
    MOST_ALARMS = 8192
};

struct alarm {
    int64_t time;
    size_t key_length;
    char key[];
};

static const struct alarm *alarm_at(const struct alarms *alarms, int index)
{
    return alarms->heap.items[index];
}

static bool comes_first(const void *context, const void *a, const void *b)
{
    (void)context;
    return ((const struct alarm *)a)->time < ((const struct alarm *)b)->time;
}

static int compare_alarms(const void *a, const void *b)
{
    const void *first = *(void *const *)a;
    const void *second = *(void *const *)b;
    return (int)comes_first(NULL, second, first) - (int)comes_first(NULL, first, second);
}

void alarms_init(struct alarms *alarms)
{
    *alarms = (struct alarms){ .heap.comes_first = comes_first, .horizon = FOREVER };
}

void alarms_free(struct alarms *alarms)
{
    heap_free(&alarms->heap);
}

void alarms_clear(struct alarms *alarms)
{
    heap_cut(&alarms->heap, 0);
    alarms->horizon = FOREVER;
}

static void forget_later_half(struct alarms *alarms)
{
    qsort(alarms->heap.items, (size_t)alarms->heap.count, sizeof(void *), compare_alarms);
    int kept = alarms->heap.count / 2;
    alarms->horizon = alarm_at(alarms, kept)->time;
    while (kept > 0 && alarm_at(alarms, kept - 1)->time == alarms->horizon)
        kept--;
    heap_cut(&alarms->heap, kept);
}

int alarms_add(struct alarms *alarms, int64_t time, struct slice table_key)
{
    if (time >= alarms->horizon)
        return STATUS_OK;
    struct alarm *alarm = malloc(sizeof *alarm + table_key.length);
    TRY_ALLOC(alarm);
    *alarm = (struct alarm){ time, table_key.length };
    memcpy(alarm->key, table_key.data, table_key.length);
    TRY(heap_push(&alarms->heap, alarm));
    if (alarms->heap.count > MOST_ALARMS)
        forget_later_half(alarms);
    return STATUS_OK;
}

int64_t alarms_next(const struct alarms *alarms)
{
    return alarms->heap.count > 0 ? alarm_at(alarms, 0)->time : alarms->horizon;
}

int alarms_ring(struct alarms *alarms, int64_t now, struct walk *walk)
{
    if (now >= alarms->horizon) {
        alarms_clear(alarms);
        walk_rewind(walk);
    }
    while (alarms_next(alarms) <= now) {
        TRY(walk_notice(walk, slice_of(alarm_at(alarms, 0)->key, alarm_at(alarms, 0)->key_length)));
        heap_pop(&alarms->heap);
    }
    return STATUS_OK;
}
