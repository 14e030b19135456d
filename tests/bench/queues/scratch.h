/* The directory in which the benchmark works, and the processes that must be gone before it is removed. */
#ifndef TESTS_BENCH_QUEUES_SCRATCH_H
#define TESTS_BENCH_QUEUES_SCRATCH_H

/* Runs `work` in a child, in a new directory under $TMPDIR. When that ends or is interrupted, waits for all
 * of its descendants and removes the directory. Gives an exit status. */
int scratch_supervise(void (*work)(int));

void scratch_remove(const char *path);

/* Writes out what earlier runs left in the kernel's cache, so that the next one does not pay for it. */
void scratch_settle(void);

/* Waits for so many children of crew_spawn, and ends the process as soon as one fails. */
void scratch_await(int workers);

#endif
