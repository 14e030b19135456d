/* SET ON ROLLBACK. A rollback image is what a held row is to become if its lock is given up by anything
 * but a commit. It is in the store before the row is handed over, so it outlives its process. */
#ifndef TXN_COMMIT_ROLLBACK_IMAGE_H
#define TXN_COMMIT_ROLLBACK_IMAGE_H

#include "base/buffer.h"
#include "txn/commit/rollback_reason.h"

struct backend;
struct committer;
struct layout;
struct locker;
struct record;
struct stage;
struct value;
struct write_batch;
struct write_set;

/* Set the pointers, and zero the rest. */
struct rollback_images {
    struct backend *backend;
    struct stage *stage;
    struct locker *locker;
    struct committer *committer;

    bool has_images;
    struct write_set *saved;  /* the key of each image that it has ever saved; or NULL */
    struct buffer last_image; /* the key of the one that was saved last, and in which step */
    uint64_t last_image_step;
    struct buffer base_key; /* scratch, within one image_read_base */
};

void images_free(struct rollback_images *images);

/* Reads a row that the transaction holds as it was committed. STATUS_END if it needs no image: the
 * transaction inserted it, or has saved one already. The record's bytes are put in `copy`. Its key is the
 * image's, and differs from `key` if the transaction has moved the row. */
int image_read_base(struct rollback_images *images, const struct layout *layout, struct slice key,
                    struct buffer *copy, struct record *record);

struct image {
    struct slice key;
    const struct value *values; /* every column; no unique key differs from the committed row's */
    int64_t now;                /* the clock that they were computed by */
    int clock_column_count; /* columns of microseconds, to be moved on by the time that the row was held */
    const int *clock_columns;
    int pattern_count;
    const struct reason_pattern *patterns; /* those columns have their values for an empty reason */
};

/* ERR_LIMIT if these values could not be written when the time comes. */
int image_check_size(struct rollback_images *images, const struct layout *layout, const struct value *values);

int image_save(struct rollback_images *images, const struct layout *layout, const struct image *image);

/* Deletes the image that was saved last, if that was in this step or later. */
int image_withdraw(struct rollback_images *images, uint64_t step);

/* The transaction has ended. */
void images_forget(struct rollback_images *images);

/* Adds the deletion of all the transaction's images to the batch of its commit. */
int image_discard(struct rollback_images *images, struct write_batch *batch);

/* Applies the images that are due when this step is undone. Session 0 is everyone's. It takes the latch for a
 * few at a time. */
int image_apply(struct rollback_images *images, uint64_t session, uint64_t step, const char *reason);

/* Before a rollback or an undo takes the latch, so that it does not hold that for long. A failure is left for
 * it to meet. */
void image_apply_if_many(struct rollback_images *images, uint64_t step, const char *reason);

#endif
