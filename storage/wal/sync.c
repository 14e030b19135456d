/* Group commit: syncing the log once for all who wait.
 *
 * Whoever needs a commit on disk and finds no leader becomes the leader: it reads `written`, syncs, and
 * raises `durable`. Leading is only a way to share the work, so the others take over from a leader that is
 * dead, stopped or just slow.
 *
 * After a failed sync the kernel may have dropped the data, and a later sync would succeed without it. So
 * nothing becomes durable again until a checkpoint has written that generation to the trees. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/os/crash_point.h"
#include "storage/os/futex.h"
#include "storage/wal/wal.h"

#define LEADER_PATIENCE (100 * MILLISECOND)
#define GATHERING_BACKOFF 50

/* Gives 0 or an errno value. A file is only removed once a checkpoint has made it needless. */
static int sync_file(const struct wal *wal, struct wal_syncer *syncer, uint64_t generation)
{
    if (syncer->fd < 0 || syncer->generation != generation) {
        file_close(&syncer->fd);
        syncer->fd = descriptor_open(wal->directory->fd, file_name(WAL_PREFIX, generation).text, O_RDONLY);
        syncer->generation = generation;
    }
    int error = syncer->fd < 0 ? errno : file_sync(syncer->fd);
    return error == ENOENT && generation < wal->state->unsynced_generation ? 0 : error;
}

static void note_durable(struct wal *wal, uint64_t generation, uint64_t commit)
{
    raise_mark(&wal->state->unsynced_generation, generation);
    raise_mark(&wal->crash->synced_commit, commit);
    raise_mark(&wal->state->durable, commit);
}

static void sync_for_all(struct wal *wal, struct wal_syncer *syncer)
{
    struct wal_state *state = wal->state;
    uint64_t written = state->written;
    uint64_t generation = state->generation;
    crash_point("flush.before-sync");
    int error = 0;
    for (uint64_t each = state->unsynced_generation; each <= generation && error == 0; each++)
        error = sync_file(wal, syncer, each);
    crash_point("flush.after-sync");
    if (error != 0) {
        state->error = error;
        raise_mark(&wal->crash->failed_generation, state->generation);
    } else if (wal->crash->failed_generation == 0) {
        note_durable(wal, generation, written);
    }
}

/* Those whom the last sync let go are about to commit again. They are given the processor while commits keep
 * coming, or the first of them would sync alone while the rest wait out that sync and another. Past half of a
 * sync's time, the disk would stand idle for longer than that saves. On a busy machine a yield can last for
 * someone's whole time slice, and then there is none for many times as long. */
static void gather_commits(struct wal_state *state, int64_t since)
{
    if (!state->was_shared || since < state->next_gathering)
        return;
    int64_t waited = 0;
    for (uint64_t written = 0; state->written != written && waited < state->sync_time / 2;
         waited = clock_steady() - since) {
        written = state->written;
        sched_yield();
    }
    if (waited > MILLISECOND + state->sync_time)
        state->next_gathering = clock_earlier(since + GATHERING_BACKOFF * waited, clock_deadline(SECOND));
}

static void lead_or_follow(struct wal *wal, struct wal_syncer *syncer, uint64_t commit)
{
    struct wal_state *state = wal->state;
    uint32_t round = state->round;
    int64_t since = state->leader_since;
    int64_t now = clock_steady();
    if (state->durable >= commit)
        return;
    if (since != 0 && llabs(now - since) < LEADER_PATIENCE) {
        state->has_waiters = true;
        futex_wait(&state->round, round, LEADER_PATIENCE);
    } else if (atomic_compare_exchange_strong(&state->leader_since, &since, now)) {
        gather_commits(state, now);
        int64_t began = clock_steady();
        sync_for_all(wal, syncer);
        state->sync_time = clock_steady() - began;
        atomic_compare_exchange_strong(&state->leader_since, &now, 0);
        state->round++;
        bool has_waiters = atomic_exchange(&state->has_waiters, false);
        state->was_shared = has_waiters;
        if (has_waiters)
            futex_wake(&state->round, INT_MAX);
    }
}

/* A commit that is not in the log has failed, and has nothing to wait for. */
int wal_sync(struct wal *wal, struct wal_syncer *syncer, uint64_t commit)
{
    if (commit > wal->state->written)
        commit = wal->state->written;
    while (wal->state->durable < commit) {
        if (wal->crash->failed_generation != 0)
            return STATUS_AGAIN;
        lead_or_follow(wal, syncer, commit);
    }
    return STATUS_OK;
}

void wal_note_checkpoint(struct wal *wal, uint64_t generation, uint64_t commit)
{
    note_durable(wal, generation, commit);
    uint64_t failed = wal->crash->failed_generation;
    if (failed != 0 && failed < generation)
        atomic_compare_exchange_strong(&wal->crash->failed_generation, &failed, 0);
}
