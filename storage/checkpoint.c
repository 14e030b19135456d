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
#include "storage/flush.h"
#include "storage/reserve.h"
#include "storage/store.h"

enum {
    PAGES_PER_VISIT = 256,
    MOST_VISITS = 100, /* others make pages dirty meanwhile */
    HELD_LOG_FILES = 4
};

/* For when every tree's name is on disk. The log file that records it must be named too,
 * before the older go. */
static int take_and_remove_logs(struct link *link)
{
    struct store *store = link->store;
    DB_ENV *env = store->env;
    DB_LSN end;
    int error = env->txn_checkpoint(env, 0, 0, DB_FORCE);
    if (error == 0)
        error = log_file_end(link, &end);
    if (error != 0 || store->watch.failure.is_final)
        return environment_error(link, error, "write", "tree.*");
    crash_point("checkpoint.taken");
    if (end.file != store->shared->named_log_number)
        TRY(directory_sync(store, link->diag));
    log_file_note_checkpoint(store, end);
    rebuild_forget_if_dead(link);
    error = backup_needs_log(link) ? 0 : env->log_archive(env, NULL, DB_ARCH_REMOVE);
    return error == 0 && !store->watch.failure.is_final ? STATUS_OK
                                                        : environment_error(link, error, "remove", "log.*");
}

/* Berkeley DB never syncs the directory, and a log file may only go once the trees that it made are named.
 * Whoever makes a tree syncs the directory in that visit, or else dies and is followed by a recovery. */
int checkpoint_take(struct link *link)
{
    TRY(directory_sync(link->store, link->diag));
    return take_and_remove_logs(link);
}

/* Berkeley DB is told what share of the cache to leave clean. STATUS_END once few pages are dirty. */
static int write_some_pages(struct link *link)
{
    DB_ENV *env = link->store->env;
    DB_MPOOL_STAT *cache;
    int error = env->memp_stat(env, &cache, NULL, 0);
    if (error != 0)
        return environment_error(link, error, "write", "tree.*");
    uint64_t pages = cache->st_pages;
    uint64_t dirty = cache->st_page_dirty;
    reserve_free(cache);
    bool is_last = dirty <= PAGES_PER_VISIT;
    int clean_percent = is_last ? 100 : (int)(((pages - dirty + PAGES_PER_VISIT) * 100 + pages - 1) / pages);
    int written;
    error = dirty == 0 ? 0 : env->memp_trickle(env, clean_percent, &written);
    if (error != 0)
        return environment_error(link, error, "write", "tree.*");
    return is_last ? STATUS_END : STATUS_OK;
}

static int write_pages(struct link *link)
{
    int status = STATUS_OK;
    for (int visit = 0; visit < MOST_VISITS && status == STATUS_OK; visit++) {
        TRY(link_enter(link));
        status = write_some_pages(link);
        link_leave_and_yield(link);
    }
    return end_is_ok(status);
}

/* The kernel reports a lost page only once, so after a failure here the checkpoint might not hear of it. */
static int write_back_tree(struct link *link, uint64_t file)
{
    char name[FILE_NAME_SIZE];
    tree_file_name(name, file);
    int fd = descriptor_open(link->store->directory_fd, name, O_RDONLY);
    if (fd < 0)
        return STATUS_OK;
    unsigned how = SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    int error = sync_file_range(fd, 0, 0, how) == 0 || errno == ENOSYS ? 0 : errno;
    if (error != 0)
        watch_note_lost_writes(link->store, fd, name, error);
    close(fd);
    return error == 0 ? STATUS_OK : directory_error(link->store, link->diag, error, "write", name);
}

static int write_back_trees(struct link *link)
{
    struct buffer files = { 0 };
    int status = directory_list_numbers(link->store, link->diag, TREE_PREFIX, &files);
    for (size_t i = 0; status == STATUS_OK && i < files.length / sizeof(uint64_t); i++)
        status = write_back_tree(link, ((const uint64_t *)files.data)[i]);
    buffer_free(&files);
    return status;
}

/* A file's blocks are freed when its last descriptor is closed, so the old log files are kept open. */
static int take_holding_logs(struct link *link)
{
    uint32_t newest = link->store->shared->log_number;
    int held[HELD_LOG_FILES];
    for (uint32_t i = 0; i < HELD_LOG_FILES; i++)
        held[i] = newest > i + 1 ? log_file_open(link->store, newest - i - 1, O_RDONLY) : -1;
    int status = link_enter(link);
    if (status == STATUS_OK) {
        status = take_and_remove_logs(link);
        link_leave(link);
    }
    for (int i = 0; i < HELD_LOG_FILES; i++) {
        if (held[i] >= 0)
            close(held[i]);
    }
    return status;
}

/* No page is written before the log that changed it is on disk. */
static int checkpoint(struct link *link)
{
    TRY(flush_wait(link, link->store->shared->written));
    TRY(write_pages(link));
    TRY(write_back_trees(link));
    TRY(flush_wait(link, link->store->shared->written));
    return take_holding_logs(link);
}

void flush_checkpoint_if_due(struct link *link)
{
    if (link->writeback_through != 0)
        log_file_start_writeback(link);
    if (!link->checkpoint_due)
        return;
    link->checkpoint_due = false;
    bool had_failed = diag_failed(link->diag);
    bool was_cancellable = link->cancellable;
    link->cancellable = false;
    (void)checkpoint(link);
    link->cancellable = was_cancellable;
    if (!had_failed)
        diag_forget_error(link->diag);
}
