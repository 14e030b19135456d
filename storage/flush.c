/* Syncing the log.
 *
 * An update writes the log without syncing it, and raises `written`. Whoever needs a commit on disk and finds
 * no leader becomes the leader: it reads `written`, syncs the newest log file (Berkeley DB syncs each older
 * one when it leaves it), and raises `durable`. Leading is only a way to share the work, so the others take
 * over from a leader that is dead, stopped or just slow.
 *
 * After a failed sync the kernel may have dropped the data, and a later sync would succeed without it. So a
 * failure is final: nothing becomes durable again until recovery has rewritten the log. */
#include "storage/flush.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "storage/crash_point.h"
#include "storage/futex.h"
#include "storage/reserve.h"
#include "storage/store.h"

#define LEADER_PATIENCE (100 * MILLISECOND)
#define MOST_GATHERING_TURNS 8

/* Bounds both the log on disk and the pause after a kill, which is the time to replay this much. */
#define CHECKPOINT_INTERVAL (UINT64_C(2) * LOG_FILE_BYTES)

/* Berkeley DB syncs a log file inside the gate when it leaves it. This much at most is then still to be
 * written. */
#define WRITEBACK_INTERVAL (LOG_FILE_BYTES / 16)

void log_file_name(char name[FILE_NAME_SIZE], uint32_t number)
{
    (void)snprintf(name, FILE_NAME_SIZE, LOG_PREFIX "%010u", number);
}

int flush_log_end(struct link *link, DB_LSN *end)
{
    DB_ENV *env = link->store->env;
    DB_LOG_STAT *log;
    int error = env->log_stat(env, &log, 0);
    if (error != 0)
        return error;
    *end = (DB_LSN){ .file = log->st_cur_file, .offset = log->st_cur_offset };
    reserve_free(log);
    return 0;
}

void flush_note_update(struct link *link)
{
    struct shared *shared = link->store->shared;
    DB_LSN end;
    if (flush_log_end(link, &end) != 0) {
        /* With the newest file unknown, only a recovery can make this update durable. */
        shared->sync_error = ENOMEM;
        shared->needs_recovery = true;
        return;
    }
    uint64_t position = (uint64_t)end.file * LOG_FILE_BYTES + end.offset;
    atomic_store_explicit(&shared->log_number, end.file, memory_order_release);
    if (position / WRITEBACK_INTERVAL != shared->log_position / WRITEBACK_INTERVAL)
        link->writeback_through = position;
    shared->log_position = position;
    if (shared->checkpoint_position == 0)
        shared->checkpoint_position = position;
    if (position > shared->checkpoint_position + CHECKPOINT_INTERVAL) {
        shared->checkpoint_position = position;
        link->checkpoint_due = true;
    }
}

void flush_note_commit(struct link *link, uint64_t commit)
{
    atomic_store_explicit(&link->store->shared->written, commit, memory_order_release);
}

uint64_t flush_durable_mark(const struct link *link)
{
    return link->store->shared->durable;
}

static void raise_durable_mark(struct shared *shared, uint64_t commit)
{
    uint64_t mark = shared->durable;
    while (mark < commit && !atomic_compare_exchange_weak(&shared->durable, &mark, commit))
        continue;
}

int log_file_open(const struct store *store, uint32_t number, int flags)
{
    char name[FILE_NAME_SIZE];
    log_file_name(name, number);
    return openat(store->directory_fd, name, flags | O_CLOEXEC);
}

/* Gives 0 or an errno value. */
static int open_newest_log(struct link *link)
{
    struct store *store = link->store;
    uint32_t number = store->shared->log_number;
    if (link->log_fd >= 0 && link->log_number == number)
        return 0;
    if (link->log_fd >= 0)
        close(link->log_fd);
    link->log_number = number;
    link->log_fd = log_file_open(store, number, O_WRONLY);
    if (link->log_fd >= 0)
        return 0;
    return errno == ENOENT && store->shared->log_number != number ? open_newest_log(link) : errno;
}

/* Likewise. */
static int sync_newest_log(struct link *link)
{
    struct store *store = link->store;
    int error = open_newest_log(link);
    if (error != 0)
        return error;
    uint32_t number = link->log_number;
    if (fdatasync(link->log_fd) != 0)
        return errno;
    if (store->shared->named_log_number != number) {
        if (fsync(store->directory_fd) != 0)
            return errno;
        store->shared->named_log_number = number;
    }
    return 0;
}

static void sync_for_all(struct link *link)
{
    struct shared *shared = link->store->shared;
    uint64_t written = shared->written;
    crash_point("flush.before-sync");
    int error = sync_newest_log(link);
    crash_point("flush.after-sync");
    if (error != 0) {
        shared->sync_error = error;
        shared->needs_recovery = true;
    } else if (shared->sync_error == 0) {
        raise_durable_mark(shared, written);
    }
}

/* Those whom the last sync let go are about to commit again. They are given the processor for as long as
 * commits keep coming, or the first of them would sync alone while the rest wait out that sync and another.
 */
static void gather_commits(struct shared *shared)
{
    uint64_t written = 0;
    for (int turn = 0; turn < MOST_GATHERING_TURNS && shared->flush_was_shared && shared->written != written;
         turn++) {
        written = shared->written;
        sched_yield();
    }
}

static void lead_or_follow(struct link *link, uint64_t commit)
{
    struct shared *shared = link->store->shared;
    uint32_t round = shared->flush_round;
    int64_t since = shared->leader_since;
    int64_t now = clock_steady();
    if (shared->durable >= commit)
        return;
    if (since != 0 && llabs(now - since) < LEADER_PATIENCE) {
        shared->flush_has_waiters = true;
        futex_wait(&shared->flush_round, round, LEADER_PATIENCE);
    } else if (atomic_compare_exchange_strong(&shared->leader_since, &since, now)) {
        gather_commits(shared);
        sync_for_all(link);
        atomic_compare_exchange_strong(&shared->leader_since, &now, 0);
        shared->flush_round++;
        bool has_waiters = atomic_exchange(&shared->flush_has_waiters, false);
        shared->flush_was_shared = has_waiters;
        if (has_waiters)
            futex_wake(&shared->flush_round, INT_MAX);
    }
}

static int outcome_unknown(struct link *link, int error)
{
    char reason[128];
    return diag_error(link->diag, ERR_OUTCOME_UNKNOWN,
                      "The log in %s could not be synced (%s), so the latest commits may or may not stand.",
                      link->store->path, strerror_r(error, reason, sizeof reason));
}

int flush_wait(struct link *link, uint64_t commit)
{
    struct shared *shared = link->store->shared;
    while (shared->durable < commit) {
        int error = shared->sync_error;
        if (error != 0)
            return outcome_unknown(link, error);
        lead_or_follow(link, commit);
    }
    return commit > shared->doubt_after && commit <= shared->doubt_through ? outcome_unknown(link, EIO)
                                                                           : STATUS_OK;
}

int flush_inside_visit(struct link *link)
{
    struct shared *shared = link->store->shared;
    if (shared->log_number != 0)
        sync_for_all(link);
    int error = shared->sync_error;
    return error == 0 ? STATUS_OK : directory_error(link->store, link->diag, error, "sync", "log.*");
}

/* Gives 0 or an errno value. */
static int rewrite(int fd)
{
    char block[16384];
    for (off_t offset = 0;; offset += (off_t)sizeof block) {
        ssize_t size = pread(fd, block, sizeof block, offset);
        if (size <= 0)
            return size == 0 && fdatasync(fd) == 0 ? 0 : errno;
        ssize_t written = pwrite(fd, block, (size_t)size, offset);
        if (written != size)
            return written < 0 ? errno : ENOSPC;
    }
}

/* What the kernel failed to write it now takes for clean, and only writing it again makes it try again. */
int flush_rewrite_log(struct link *link)
{
    int fd = log_file_open(link->store, link->store->shared->log_number, O_RDWR);
    int error = fd < 0 ? errno : rewrite(fd);
    if (fd >= 0)
        close(fd);
    return error == 0 ? STATUS_OK : directory_error(link->store, link->diag, error, "write", "log.*");
}

/* Recovery has synced everything, including any commit whose process died before noting it. */
void flush_note_recovery(struct link *link)
{
    struct shared *shared = link->store->shared;
    if (!shared->counters_are_known)
        return;
    uint64_t last = counter_last(link, COUNTER_COMMIT);
    if (shared->sync_error != 0) {
        shared->doubt_after = shared->durable;
        shared->doubt_through = last;
        shared->sync_error = 0;
    }
    flush_note_update(link);
    shared->written = last;
    raise_durable_mark(shared, last);
}

/* Starts the writing and does not wait for it. The last page is left, since commits are still adding to it.
 */
void flush_start_writeback(struct link *link)
{
    uint64_t position = link->writeback_through;
    link->writeback_through = 0;
    off_t size = (off_t)(position % LOG_FILE_BYTES / PAGE_BYTES * PAGE_BYTES);
    if (size > 0 && open_newest_log(link) == 0 && link->log_number == position / LOG_FILE_BYTES)
        (void)sync_file_range(link->log_fd, 0, size, SYNC_FILE_RANGE_WRITE);
}
