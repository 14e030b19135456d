/* Checkpoints. Berkeley DB takes one in a single call, which has to be made inside the gate and writes, syncs
 * and removes files. So for those that commits bring on, all of that which can be is done beforehand or
 * afterwards, and the call is left with a few syncs of files that are nearly clean.
 *
 * A page that could not be written stays dirty in the cache. After a failed sync only recovery helps. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/crash_point.h"
#include "storage/database.h"
#include "storage/flush.h"
#include "storage/reserve.h"

enum {
    PAGES_PER_VISIT = 256,
    MOST_VISITS = 100, /* others make pages dirty meanwhile */
    HELD_LOG_FILES = 4
};

/* For when every tree's name is on disk. The log file that records it must be named too,
 * before the older go. */
static int take_and_remove_logs(struct store *store)
{
    struct database *database = store->database;
    DB_ENV *env = database->env;
    DB_LSN end;
    int error = env->txn_checkpoint(env, 0, 0, DB_FORCE);
    if (error == 0)
        error = log_file_end(store, &end);
    if (error != 0 || database->watch.failure.is_final)
        return environment_error(store, error, "write", "tree.*");
    crash_point("checkpoint.taken");
    if (end.file != database->shared->named_log_number)
        TRY(directory_sync(database, store->diag));
    log_file_note_checkpoint(database, end);
    rebuild_forget_if_dead(store);
    error = backup_needs_log(store) ? 0 : env->log_archive(env, NULL, DB_ARCH_REMOVE);
    return error == 0 && !database->watch.failure.is_final
               ? STATUS_OK
               : environment_error(store, error, "remove", "log.*");
}

/* Berkeley DB never syncs the directory, and a log file may only go once the trees that it made are named.
 * Whoever makes a tree syncs the directory in that visit, or else dies and is followed by a recovery. */
int checkpoint_take(struct store *store)
{
    TRY(directory_sync(store->database, store->diag));
    return take_and_remove_logs(store);
}

/* Berkeley DB is told what share of the cache to leave clean. STATUS_END once few pages are dirty. */
static int write_some_pages(struct store *store)
{
    DB_ENV *env = store->database->env;
    DB_MPOOL_STAT *cache;
    int error = env->memp_stat(env, &cache, NULL, 0);
    if (error != 0)
        return environment_error(store, error, "write", "tree.*");
    uint64_t pages = cache->st_pages;
    uint64_t dirty = cache->st_page_dirty;
    reserve_free(cache);
    bool is_last = dirty <= PAGES_PER_VISIT;
    int clean_percent = is_last ? 100 : (int)(((pages - dirty + PAGES_PER_VISIT) * 100 + pages - 1) / pages);
    int written;
    error = dirty == 0 ? 0 : env->memp_trickle(env, clean_percent, &written);
    if (error != 0)
        return environment_error(store, error, "write", "tree.*");
    return is_last ? STATUS_END : STATUS_OK;
}

static int write_pages(struct store *store)
{
    int status = STATUS_OK;
    for (int visit = 0; visit < MOST_VISITS && status == STATUS_OK; visit++) {
        TRY(store_latch(store));
        status = write_some_pages(store);
        store_unlatch_and_yield(store);
    }
    return end_is_ok(status);
}

/* The kernel reports a lost page only once, so after a failure here the checkpoint might not hear of it. */
static int write_back_tree(struct store *store, uint64_t file)
{
    char name[FILE_NAME_SIZE];
    tree_file_name(name, file);
    int fd = descriptor_open(store->database->directory_fd, name, O_RDONLY);
    if (fd < 0)
        return STATUS_OK;
    unsigned how = SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    int error = sync_file_range(fd, 0, 0, how) == 0 || errno == ENOSYS ? 0 : errno;
    if (error != 0)
        watch_note_lost_writes(store->database, fd, name, error);
    close(fd);
    return error == 0 ? STATUS_OK : directory_error(store->database, store->diag, error, "write", name);
}

static int write_back_trees(struct store *store)
{
    struct buffer files = { 0 };
    int status = directory_list_numbers(store->database, store->diag, TREE_PREFIX, &files);
    for (size_t i = 0; status == STATUS_OK && i < files.length / sizeof(uint64_t); i++)
        status = write_back_tree(store, ((const uint64_t *)files.data)[i]);
    buffer_free(&files);
    return status;
}

/* A file's blocks are freed when its last descriptor is closed, so the old log files are kept open. */
static int take_holding_logs(struct store *store)
{
    uint32_t newest = store->database->shared->log_number;
    int held[HELD_LOG_FILES];
    for (uint32_t i = 0; i < HELD_LOG_FILES; i++)
        held[i] = newest > i + 1 ? log_file_open(store->database, newest - i - 1, O_RDONLY) : -1;
    int status = store_latch(store);
    if (status == STATUS_OK) {
        status = take_and_remove_logs(store);
        store_unlatch(store);
    }
    for (int i = 0; i < HELD_LOG_FILES; i++) {
        if (held[i] >= 0)
            close(held[i]);
    }
    return status;
}

/* No page is written before the log that changed it is on disk. */
static int checkpoint(struct store *store)
{
    TRY(flush_wait(store, store->database->shared->written));
    TRY(write_pages(store));
    TRY(write_back_trees(store));
    TRY(flush_wait(store, store->database->shared->written));
    return take_holding_logs(store);
}

void flush_checkpoint_if_due(struct store *store)
{
    if (store->writeback_through != 0)
        log_file_start_writeback(store);
    if (!store->checkpoint_due)
        return;
    store->checkpoint_due = false;
    bool had_failed = diag_failed(store->diag);
    bool was_cancellable = store->cancellable;
    store->cancellable = false;
    (void)checkpoint(store);
    store->cancellable = was_cancellable;
    if (!had_failed)
        diag_forget_error(store->diag);
}
