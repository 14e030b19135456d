/* A model of the disk under one directory. It takes the place of fsync and fdatasync, for Berkeley DB too,
 * and keeps what each sync has made durable: a file's bytes, or the directory's names. */
#ifndef TESTS_CRASH_DISK_H
#define TESTS_CRASH_DISK_H

#include "tests/crash/crew.h"

/* Starts the model, for this process and its children. All that the directory holds now is durable. */
void disk_watch(const char *directory);

/* With no process left in the directory: stops the model, and leaves in the directory what a power cut would.
 * Of the 512-byte sectors that were not synced, this percentage is kept, each by a throw of the dice. */
void disk_cut_power(unsigned percent_kept, uint64_t *random);

/* Makes every sync return at once, in this process and its children: for a test that cuts no power. */
void disk_skip_syncs(void);

/* Has this process call `hook` before each fdatasync, which fails if that gives an errno value and not 0. */
void disk_intercept(int (*hook)(void));

/* The same for fsync, which the engine uses for directories and backups. */
void disk_intercept_fsync(int (*hook)(void));

#endif
