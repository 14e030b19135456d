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

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "storage/crash_point.h"
#include "storage/database.h"
#include "storage/futex.h"

#define LEADER_PATIENCE (100 * MILLISECOND)

void flush_note_commit(struct store *store, uint64_t commit)
{
    atomic_store_explicit(&store->database->shared->written, commit, memory_order_release);
}

uint64_t flush_durable_mark(const struct store *store)
{
    return store->database->shared->durable;
}

/* Gives 0 or an errno value. */
static int sync_newest_log(struct store *store)
{
    struct database *database = store->database;
    int error = log_file_open_newest(store);
    if (error != 0)
        return error;
    uint32_t number = store->log_number;
    if (TEMP_FAILURE_RETRY(fdatasync(store->log_fd)) != 0)
        return errno;
    if (database->shared->named_log_number != number) {
        if (TEMP_FAILURE_RETRY(fsync(database->directory_fd)) != 0)
            return errno;
        database->shared->named_log_number = number;
    }
    return 0;
}

static void sync_for_all(struct store *store)
{
    struct shared *shared = store->database->shared;
    uint64_t written = shared->written;
    uint64_t position = shared->written_position;
    crash_point("flush.before-sync");
    int error = sync_newest_log(store);
    crash_point("flush.after-sync");
    if (error != 0) {
        shared->remains.sync_error = error;
        shared->needs_recovery = true;
    } else if (shared->remains.sync_error == 0) {
        raise_mark(&shared->remains.synced_position, position);
        raise_mark(&shared->durable, written);
    }
}

/* Those whom the last sync let go are about to commit again. They are given the processor while commits keep
 * coming, or the first of them would sync alone while the rest wait out that sync and another. Past half of a
 * sync's time, the disk would stand idle for longer than that saves. */
static void gather_commits(struct shared *shared, int64_t since)
{
    uint64_t written = 0;
    while (shared->flush_was_shared && shared->written != written &&
           clock_steady() - since < shared->sync_time / 2) {
        written = shared->written;
        sched_yield();
    }
}

static void lead_or_follow(struct store *store, uint64_t commit)
{
    struct shared *shared = store->database->shared;
    uint32_t round = shared->flush_round;
    int64_t since = shared->leader_since;
    int64_t now = clock_steady();
    if (shared->durable >= commit)
        return;
    if (since != 0 && llabs(now - since) < LEADER_PATIENCE) {
        shared->flush_has_waiters = true;
        futex_wait(&shared->flush_round, round, LEADER_PATIENCE);
    } else if (atomic_compare_exchange_strong(&shared->leader_since, &since, now)) {
        gather_commits(shared, now);
        int64_t began = clock_steady();
        sync_for_all(store);
        shared->sync_time = clock_steady() - began;
        atomic_compare_exchange_strong(&shared->leader_since, &now, 0);
        shared->flush_round++;
        bool has_waiters = atomic_exchange(&shared->flush_has_waiters, false);
        shared->flush_was_shared = has_waiters;
        if (has_waiters)
            futex_wake(&shared->flush_round, INT_MAX);
    }
}

static int outcome_unknown(struct store *store, int error)
{
    return diag_error(store->diag, ERR_OUTCOME_UNKNOWN,
                      "The log in %s could not be synced (%s), so the latest commits may or may not stand.",
                      store->database->path, c_strerror(error));
}

int flush_wait(struct store *store, uint64_t commit)
{
    struct shared *shared = store->database->shared;
    while (shared->durable < commit) {
        int error = shared->remains.sync_error;
        if (error != 0)
            return outcome_unknown(store, error);
        lead_or_follow(store, commit);
    }
    return commit > shared->doubt_after && commit <= shared->doubt_through
               ? outcome_unknown(store, shared->doubt_error)
               : STATUS_OK;
}

int flush_inside_visit(struct store *store)
{
    struct shared *shared = store->database->shared;
    sync_for_all(store);
    int error = shared->remains.sync_error;
    return error == 0 ? STATUS_OK : directory_error(store->database, store->diag, error, "sync", "log.*");
}

/* Recovery has synced everything, including any commit whose process died before noting it. */
void flush_note_recovery(struct store *store)
{
    struct shared *shared = store->database->shared;
    if (!shared->counters_are_known) {
        shared->remains.sync_error = 0;
        return;
    }
    uint64_t last = counter_last(store, COUNTER_COMMIT);
    if (shared->remains.sync_error != 0) {
        shared->doubt_after = shared->durable;
        shared->doubt_through = last;
        shared->doubt_error = shared->remains.sync_error;
        shared->remains.sync_error = 0;
    }
    log_file_note_update(store, true);
    shared->written = last;
    raise_mark(&shared->durable, last);
}
