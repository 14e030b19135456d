/* The long tasks that look after a store while others use it. Each is called outside a visit, makes short
 * ones, gives way to store_cancel, and needs a link that has a slot. */
#ifndef STORAGE_CARE_H
#define STORAGE_CARE_H

#include "base/buffer.h"
#include "base/observer.h"
#include "storage/store.h"

/* Makes `directory`, which must be missing or empty, a store that has every update up to some moment of the
 * call, and none after it. */
int store_back_up(struct store *store, const char *directory, struct observer *observer);

/* Moves a tree into a new, packed file. The link's session must have no loose trees, and has some after a
 * failure. ERR_TABLE_LOST if the tree is dropped first. Not for TREE_SYSTEM. */
int tree_rebuild(struct store *store, uint64_t tree, struct observer *observer);

/* Gives the observer a fault for what is wrong with a tree's file, which the messages say belongs to `owner`.
 * A tree with such a fault is best not read: a bad checksum makes everyone pause for a recovery. */
int tree_verify(struct store *store, uint64_t tree, const char *owner, struct observer *observer);

/* Inside a visit: these append ids, as an array of uint64_t. The live trees, in order; and the numbers of the
 * files that no tree, live or loose, has. */
int tree_list_live(struct store *store, struct buffer *trees);
int tree_list_stray_files(struct store *store, struct buffer *files);

#endif
