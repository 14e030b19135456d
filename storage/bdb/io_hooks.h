/* Hooks on what Berkeley DB does with files. They send the pages of a tree that it overwrites to a delta file
 * (btree/tree_file.h), and they keep the cause of a failure, which it may report as something else or not at
 * all.
 *
 * In a thread that has no context, they only pass the call on (hooks.h). */
#ifndef STORAGE_BDB_IO_HOOKS_H
#define STORAGE_BDB_IO_HOOKS_H

#include <db.h>

#include "storage/os/directory.h"

/* A zeroed one sends nothing anywhere. */
struct io_context {
    const struct directory *directory; /* whose permissions a new file gets, or NULL */
    bool skips_syncs;
    bool is_tree; /* each page that is read must bear its own number */

    uint32_t kept_pages; /* the file's pages below this are read through the delta file, and written there */
    int delta_fd;
    uint32_t page_count; /* that the file is to seem to have, if `kept_pages` is not 0 */

    int error; /* the first: an errno value, or EBADMSG for a page that is not whole */
    uint32_t bad_page;
    size_t unsynced;
    struct io_context *outer;
    bool could_draw;
};

/* For hooks_install. */
void io_hooks_install(void);

/* Each use of Berkeley DB lies between these. The second takes its result code, and gives the cause. */
void io_begin(struct io_context *context);
int io_end(struct io_context *context, int error);

/* An environment that is private to the caller, and prints nothing. `home` is where it looks for its files,
 * or NULL if they are named in full. Close *env, unless it is NULL, whatever the outcome. */
int environment_open(const char *home, size_t cache_bytes, u_int32_t flags, const char *temporary_directory,
                     DB_ENV **env);

static inline DBT dbt_of(struct slice bytes)
{
    return (DBT){ .data = (void *)bytes.data, .size = (u_int32_t)bytes.length };
}

#endif
