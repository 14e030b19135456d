/* A binary heap of blocks from malloc, which it owns. Set `comes_first` and `context`, and zero the rest. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stdbool.h>

struct heap {
    bool (*comes_first)(const void *context, const void *a, const void *b);
    const void *context;
    void **items; /* items[0] comes first of all; a sorted array is a valid heap */
    int count;
    int capacity;
};

/* Frees the item if it fails. */
int heap_push(struct heap *heap, void *item);

/* Frees the first item. */
void heap_pop(struct heap *heap);

/* Frees every item past the first `count` of the array. */
void heap_cut(struct heap *heap, int count);
void heap_free(struct heap *heap);

#endif
