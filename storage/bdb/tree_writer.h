/* Changing a tree through Berkeley DB, into a pending file (btree/tree_file.h). Its cache is private and it
 * keeps no log: a writer that fails or dies leaves only a pending file to be thrown away. One that has closed
 * leaves a whole tree, which another writer, in any process, can go on with. */
#ifndef STORAGE_BDB_TREE_WRITER_H
#define STORAGE_BDB_TREE_WRITER_H

#include "storage/btree/tree_file.h"

struct tree_writer;

/* Makes the pending file if it is not there. Close the writer whatever the outcome. */
int tree_writer_open(const struct directory *directory, struct diag *diag, struct pending_file pending,
                     struct tree_writer **writer);

/* Writes what is cached, without syncing it, if `status` is no error. Gives the outcome, and makes *writer
 * NULL. */
int tree_writer_close(struct tree_writer **writer, int status);

/* These are quickest with keys that ascend. A missing key is no error. */
int tree_writer_put(struct tree_writer *writer, struct slice key, struct slice value);
int tree_writer_delete(struct tree_writer *writer, struct slice key);

/* A hint that many entries in a row are likely to be deleted next, from this one on. */
int tree_writer_expect_deletes(struct tree_writer *writer, struct slice key);

#endif
