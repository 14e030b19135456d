/* A binary heap in an array: the children of item i are 2i + 1 and 2i + 2. */
#include "base/heap.h"

#include <stdlib.h>

#include "base/status.h"

static int make_room(struct heap *heap)
{
    if (heap->count < heap->capacity)
        return STATUS_OK;
    int capacity = heap->capacity * 2 + 16;
    void **items = realloc(heap->items, (size_t)capacity * sizeof(void *));
    TRY_ALLOC(items);
    heap->items = items;
    heap->capacity = capacity;
    return STATUS_OK;
}

int heap_push(struct heap *heap, void *item)
{
    if (make_room(heap) != STATUS_OK) {
        free(item);
        return STATUS_NO_MEMORY;
    }
    int at = heap->count++;
    for (; at > 0 && heap->comes_first(heap->context, item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
    return STATUS_OK;
}

void heap_pop(struct heap *heap)
{
    void **items = heap->items;
    void *first = items[0];
    void *moved = items[--heap->count];
    int at = 0;
    for (int child = 1; child < heap->count; at = child, child = child * 2 + 1) {
        child += child + 1 < heap->count && heap->comes_first(heap->context, items[child + 1], items[child]);
        if (!heap->comes_first(heap->context, items[child], moved))
            break;
        items[at] = items[child];
    }
    items[at] = moved;
    free(first);
}

void heap_cut(struct heap *heap, int count)
{
    while (heap->count > count)
        free(heap->items[--heap->count]);
}

void heap_free(struct heap *heap)
{
    heap_cut(heap, 0);
    free(heap->items);
}
