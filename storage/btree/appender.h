/* Adding entries at the end of a tree by filling its pages directly, which is ten times as quick as
 * putting them through Berkeley DB. It takes over a file that Berkeley DB has closed, and leaves one that
 * it can go on with. */
#ifndef STORAGE_BTREE_APPENDER_H
#define STORAGE_BTREE_APPENDER_H

#include "storage/btree/tree_file.h"

struct appender;

/* `fd` is the pending file, and `kept_pages` the size of the tree without a delta. It uses no free page.
 * Close *appender whatever the outcome. */
int appender_open(const struct directory *directory, struct diag *diag, struct pending_file pending, int fd,
                  uint32_t kept_pages, struct appender **appender);

/* Writes what it holds, if `status` is no error. Gives the outcome, and makes *appender NULL. */
int appender_close(struct appender **appender, int status);

/* STATUS_END if the entry is long, or does not come last. Nothing has then been done. */
int appender_add(struct appender *appender, struct slice key, struct slice value);

#endif
