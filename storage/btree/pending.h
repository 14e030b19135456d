/* Syncing and installing the pending files that a merge leaves (tree_file.h). Each step can be done again. */
#ifndef STORAGE_BTREE_PENDING_H
#define STORAGE_BTREE_PENDING_H

#include "storage/btree/tree_file.h"

/* Appends a struct pending_file for each, in order of tree. */
int pending_list(const struct directory *directory, struct diag *diag, struct buffer *files);

/* Syncs the file, and what was added to its tree in place. */
int pending_sync(const struct directory *directory, struct diag *diag, struct pending_file pending);

/* Makes tree.N what the pending file says, and removes that. It goes on from *offset, and stops with
 * STATUS_AGAIN after `most_pages`. *replaced is -1 or a file that has lost its name, for file_discard once
 * nobody reads it. */
int pending_install(const struct directory *directory, struct diag *diag, struct pending_file pending,
                    int64_t *offset, int most_pages, int *replaced);

int pending_remove(const struct directory *directory, struct diag *diag, struct pending_file pending);

#endif
