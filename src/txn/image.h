/* SET ON ROLLBACK. An image is what a held row is to become if its lock is given up by anything but a commit.
 * It is in the store before the row is handed over, so it outlives its process. */
#ifndef TXN_IMAGE_H
#define TXN_IMAGE_H

#include "txn/layout.h"

struct txn;

/* Reads a row that the transaction holds as it was committed. STATUS_END if it needs no image: the
 * transaction inserted it, or has saved one already. The record's bytes are put in `copy`. Its key is the
 * image's, and differs from `key` if the transaction has moved the row. */
int image_read_base(struct txn *txn, const struct layout *layout, struct slice key, struct buffer *copy,
                    struct record *record);

struct image {
    struct slice key;
    const struct value *values; /* every column; no unique key differs from the committed row's */
    int64_t now;                /* the clock that they were computed by */
    int clock_column_count; /* columns of microseconds, to be moved on by the time that the row was held */
    const int *clock_columns;
};

/* ERR_LIMIT if these values could not be written when the time comes. */
int image_check_size(struct txn *txn, const struct layout *layout, const struct value *values);

int image_save(struct txn *txn, const struct layout *layout, const struct image *image);

/* Deletes the image that was saved last, if that was in this step or later. */
int image_withdraw(struct txn *txn, uint64_t step);

#endif
