/* A write batch: puts and deletes that are applied in order, and all or none. It is the only way to change a
 * tree. A large one overflows into a temporary file. */
#ifndef STORAGE_WRITE_BATCH_H
#define STORAGE_WRITE_BATCH_H

#include "base/buffer.h"
#include "storage/store.h"

/* Set `link`, and zero the rest. */
struct write_batch {
    struct store *store;
    bool may_use_margin; /* it is not to be refused for want of room while the disk has any; see space.c */
    struct buffer entries;
    int file; /* has the earlier entries, if `file_size` is not 0 */
    int64_t file_size;
};

void batch_clear(struct write_batch *batch);
void batch_free(struct write_batch *batch);

int batch_put(struct write_batch *batch, uint64_t tree, struct slice key, struct slice value);
int batch_delete(struct write_batch *batch, uint64_t tree, struct slice key); /* a missing key is no error */

/* Under the latch: applies the batch and clears it. It then survives the death of any process, and is on disk
 * once the durable mark has passed *position (flush.h). */
int store_write(struct write_batch *batch, uint64_t *position);

#endif
