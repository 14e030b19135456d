/* A private ordered tree in a temporary file, for a write set that has outgrown memory. It needs no latch. */
#ifndef STORAGE_BDB_SCRATCH_H
#define STORAGE_BDB_SCRATCH_H

#include "base/budget.h"
#include "base/bytes.h"

struct budget;
struct diag;
struct tree_entry;
struct scratch;

int scratch_open(struct diag *diag, const struct budget *budget, size_t cache_bytes,
                 struct scratch **scratch);
void scratch_close(struct scratch *scratch);

int scratch_put(struct scratch *scratch, struct slice key, struct slice value);

/* As the tree cursor's calls of the same names. The entry is valid until the next call. */
int scratch_seek(struct scratch *scratch, struct slice key, struct tree_entry *entry);
int scratch_seek_before(struct scratch *scratch, struct slice key, struct tree_entry *entry);
int scratch_next(struct scratch *scratch, struct tree_entry *entry);

#endif
