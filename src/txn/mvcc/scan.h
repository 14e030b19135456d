/* Reading tables: one committed state, overlaid with the transaction's own earlier steps. Never waits for a
 * lock, and returns nothing that a SYNC commit wrote before it is on disk. */
#ifndef TXN_MVCC_SCAN_H
#define TXN_MVCC_SCAN_H

#include "txn/table/layout.h"

struct mvcc;
struct snapshot;
struct scan;

/* A scan can be used again and again, under any snapshot; seeking one key costs no allocation. */
int scan_create(struct mvcc *mvcc, const struct layout *layout, int key, struct scan **scan);
void scan_free(struct scan *scan);

/* Positions the scan on a range of keys[key]. The bounds are copied. */
int scan_seek(struct scan *scan, struct snapshot *snapshot, struct key_range range, bool backward);

/* Positions a scan of the table key on the one row that has this whole key. Faster than a range. */
int scan_seek_row(struct scan *scan, struct snapshot *snapshot, struct slice key);

/* STATUS_OK with a table row, also when scanning an index, or STATUS_END. The record is valid until the next
 * call on this scan. Notices cancellation. */
int scan_next(struct scan *scan, struct record *record);

/* The same for one row or more, up to `capacity`: as many as are at hand. */
int scan_next_rows(struct scan *scan, struct record *records, int capacity, int *count);

/* For planning: about how many rows the table has, the transaction's own included. Cheap. */
int scan_estimate_rows(struct mvcc *mvcc, const struct layout *layout, double *rows);

enum {
    SAMPLE_NEIGHBOURS = 16
};

/* Some of its rows, SAMPLE_NEIGHBOURS from each of several places that lie evenly among them. They are the
 * latest versions, of no one snapshot. `take` gives STATUS_END when it has enough. */
typedef int sample_fn(void *context, const struct record *record);
int scan_sample(struct mvcc *mvcc, const struct layout *layout, double rows, sample_fn *take, void *context);

/* Has the next estimate measure the table again. */
int scan_forget_estimate(struct mvcc *mvcc, const struct layout *layout);

/* About which fraction of the committed entries of keys[key] lie in the range. Costs two searches. */
int scan_estimate_fraction(struct mvcc *mvcc, const struct layout *layout, int key, struct key_range range,
                           double *fraction);

#endif
