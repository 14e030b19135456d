/* When each commit was made, roughly: to within a second, or a thirtieth of its age if that is more. A row
 * has the number of the commit that wrote it, so this tells how long it has been waiting. It all needs the
 * latch. */
#ifndef TXN_CHANGELOG_COMMIT_TIMES_H
#define TXN_CHANGELOG_COMMIT_TIMES_H

#include <stdint.h>

struct backend;
struct write_batch;

/* Adds samples to a batch that has its number and time, if it is the first of its second. Once it is written,
 * the shared state's `sampled_second` must be set. */
int commit_times_sample(struct backend *backend, struct write_batch *batch);

/* The time of the latest sample up to this commit, or else of the earliest. STATUS_END if there is none. */
int commit_times_find(struct backend *backend, uint64_t commit, int64_t *time);

#endif
