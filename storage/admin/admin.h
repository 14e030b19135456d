/* The long tasks that look after a store while others use it. Each is called outside the latch, holds that
 * only for moments, gives way to store_cancel, and needs a connection that has a slot. */
#ifndef STORAGE_ADMIN_ADMIN_H
#define STORAGE_ADMIN_ADMIN_H

#include "storage/store.h"

/* Makes `directory`, which must be missing or empty, a database that has every commit up to some moment of
 * the call, and none after it. */
int store_back_up(struct store *store, const char *directory, struct observer *observer);

struct restore_request {
    const char *backup;
    const char *archive; /* or NULL */
    const char *directory;
    uint64_t until_commit;        /* the last that is wanted, or UINT64_MAX */
    int64_t until_time;           /* likewise, in UTC, or FOREVER */
    struct store_options options; /* to open the backup with */

    /* Set by the restore: the last commit that the new database has, and its time. */
    uint64_t commit;
    int64_t time;
};

/* Makes a new database of a backup and what the archive has after it. Needs no connection. */
int store_restore(struct diag *diag, struct restore_request *request, struct observer *observer);

/* Gives the observer a fault for what is wrong with a tree's file, which the messages say belongs to `owner`.
 */
int tree_verify(struct store *store, uint64_t tree, const char *owner, struct observer *observer);

/* Under the latch: appends, as an array of uint64_t, the number of each tree file that belongs to no tree. */
int tree_list_stray_files(struct store *store, struct buffer *files);

#endif
