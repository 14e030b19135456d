/* Backups, the archive, VACUUM and checks of files, while others use the database. These are called
 * between transactions, and can be cancelled. */
#ifndef TXN_ADMIN_MAINTENANCE_H
#define TXN_ADMIN_MAINTENANCE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/observer.h"

struct backend;
struct buffer;
struct observer;
struct txn_settings;

int maintenance_back_up(struct backend *backend, const char *directory, struct observer *observer);

/* `directory` is NULL for none. */
int maintenance_set_archive(struct backend *backend, const char *directory);

/* A moment in a database's log. */
struct log_moment {
    uint64_t commit; /* or UINT64_MAX */
    int64_t time;    /* in UTC, or FOREVER */
};

/* Needs no connection. It stops at *until, which becomes the last commit that was restored. */
int maintenance_restore(const struct txn_settings *settings, const char *backup, const char *archive,
                        const char *directory, struct log_moment *until, struct observer *observer);

/* These give back the space that trees no longer need. One that is dropped meanwhile is passed over. */
int maintenance_vacuum_tree(struct backend *backend, uint64_t tree, struct observer *observer);
int maintenance_vacuum_own_trees(struct backend *backend, struct observer *observer);

/* As tree_verify. */
int maintenance_verify_tree(struct backend *backend, uint64_t tree, const char *owner,
                            struct observer *observer);

/* Verifies the engine's own trees, and that every file belongs to a tree. STATUS_END if the damage is such
 * that no other tree can be found. */
int maintenance_verify_own_trees(struct backend *backend, struct observer *observer, bool *catalog_is_whole);

/* Replaces `trees` with the ids of the tables' and indexes' trees that have ever had an entry, in order, as
 * an array of uint64_t. They are those of the catalog at *schema_version. */
int maintenance_list_trees(struct backend *backend, struct buffer *trees, uint64_t *schema_version);

#endif
