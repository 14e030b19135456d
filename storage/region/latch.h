/* Latches: locks between processes that survive the death of their holder. */
#ifndef STORAGE_REGION_LATCH_H
#define STORAGE_REGION_LATCH_H

#include "storage/region/region.h"

struct store;

/* STATUS_WAIT if it is still held at `give_up_at`, which may be AT_ONCE or FOREVER. */
int latch_acquire(struct store *store, struct latch *latch, int64_t give_up_at);

void latch_release(struct store *store, struct latch *latch);

/* Tells those who wait that the holder is getting on. */
static inline void latch_note_progress(struct latch *latch)
{
    uint32_t progress = atomic_load_explicit(&latch->progress, memory_order_relaxed);
    atomic_store_explicit(&latch->progress, progress + 1, memory_order_relaxed);
}

/* Keeps the compiler from moving a store across the one that makes it count, should the process die between.
 */
static inline void order_stores(void)
{
    atomic_signal_fence(memory_order_seq_cst);
}

#endif
