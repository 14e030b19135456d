/* Leaving a margin of the disk free, for what must go on when the database has filled the rest: commits that
 * take rows away, rollbacks, checkpoints and recovery. An update is refused if it makes a tree's file longer
 * within the margin, or is itself large enough to use that up.
 *
 * The disk is only asked when an allowance has run out, which is half of what was to spare the last time. */
#include <errno.h>
#include <sys/statvfs.h>

#include "storage/database.h"
#include "storage/reserve.h"
#include "storage/tree.h"

enum {
    MARGIN_BYTES = 2 * LOG_FILE_BYTES, /* a log file has to be filled before it can be removed */
    MARGIN_SHARE = 4,                  /* of a small disk */
    LARGE_UPDATE_BYTES = 512 * 1024,
    LARGEST_ALLOWANCE = 4 * LOG_FILE_BYTES, /* others use the disk too */
    SMALLEST_CACHE = 1024 * 1024,
    CACHE_SHARE = 8 /* of the free space */
};

/* The cache is a file too, and must not be what fills a small disk. */
uint64_t space_for_cache(const struct database *database, uint64_t wanted)
{
    struct statvfs disk;
    if (fstatvfs(database->directory_fd, &disk) != 0)
        return wanted;
    uint64_t share = (uint64_t)disk.f_bavail * disk.f_frsize / CACHE_SHARE;
    if (share < SMALLEST_CACHE)
        share = SMALLEST_CACHE;
    return wanted < share ? wanted : share;
}

/* Any of them may be a page that has no place on the disk yet. */
static int64_t dirty_bytes(DB_ENV *env)
{
    DB_MPOOL_STAT *cache;
    if (env->memp_stat(env, &cache, NULL, 0) != 0)
        return 0;
    int64_t bytes = (int64_t)cache->st_page_dirty * PAGE_BYTES;
    reserve_free(cache);
    return bytes;
}

/* Negative within the margin. A file system that does not tell is taken to have room. */
static int64_t spare_bytes(const struct database *database)
{
    struct statvfs disk;
    if (fstatvfs(database->directory_fd, &disk) != 0 || disk.f_blocks == 0)
        return INT64_MAX;
    uint64_t share = (uint64_t)disk.f_blocks * disk.f_frsize / MARGIN_SHARE;
    int64_t spare =
        (int64_t)(disk.f_bavail * disk.f_frsize) - (share < MARGIN_BYTES ? (int64_t)share : MARGIN_BYTES);
    bool is_plenty = spare / 2 > (int64_t)database->shared->cache_bytes + LARGEST_ALLOWANCE;
    return is_plenty ? spare : spare - dirty_bytes(database->env);
}

void space_begin_update(struct database *database)
{
    database->written_before_update = database->watch.bytes_written;
    database->may_use_margin = false;
}

void tree_update_use_margin(struct store *store)
{
    store->database->may_use_margin = true;
}

int space_charge(struct store *store, uint64_t tree, int64_t new_pages)
{
    struct database *database = store->database;
    struct shared *shared = database->shared;
    uint64_t written = database->watch.bytes_written;
    shared->allowance -= (int64_t)(written - database->written_and_charged) + new_pages * PAGE_BYTES;
    database->written_and_charged = written;
    if (shared->allowance >= 0 || tree == TREE_SYSTEM || database->may_use_margin ||
        (new_pages <= 0 && written - database->written_before_update < LARGE_UPDATE_BYTES))
        return STATUS_OK;
    int64_t spare = spare_bytes(database);
    shared->is_short_of_space = spare < LARGEST_ALLOWANCE;
    shared->allowance = spare < 0 ? -1 : spare / 2 < LARGEST_ALLOWANCE ? spare / 2 : LARGEST_ALLOWANCE;
    if (spare >= 0)
        return STATUS_OK;
    return diag_error(
        store->diag, ERR_DISK_FULL,
        "Cannot write to %s: the disk is full, but for a little space that is kept so that rows can "
        "be deleted, a few at a time.",
        database->path);
}
