/* An entry is one of these, with numbers of 8 bytes:
 *
 *     | the piece's commit | a piece |
 *     | -1 | the cluster's id |            the first of each leader
 *
 * libraft commits only once a majority has a leader's last entry, so one batch is proposed at a time. The
 * commits that are made meanwhile form the next. */
#include "cluster/machine.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cluster/message.h"
#include "net/log.h"
#include "net/monotonic.h"

enum {
    FIRST_OF_TERM = -1,
    BATCH_PIECES = 16,
    BATCH_BYTES = 3 * 1024 * 1024,
    LONGEST_STALL = 5000,           /* milliseconds for which a batch may stay uncommitted */
    COPY_GRACE = 10000,             /* in which a node is to start on the copy that it was sent */
    HELD_BYTES = 256 * 1024 * 1024, /* of log, that is kept for it */
};

static bool still_leads(const struct machine *machine)
{
    return machine->raft->state == RAFT_LEADER && machine->raft->current_term == machine->led_term;
}

bool machine_is_in_charge(const struct machine *machine)
{
    const struct raft *raft = machine->raft;
    return raft->state == RAFT_LEADER && io_term_at(machine->io, raft->last_applied) == raft->current_term;
}

void machine_establish(struct machine *machine, uint64_t cluster_id)
{
    struct log_file *log = machine->io->log;
    if (cluster_id_is_established(log->state.cluster_id))
        return;
    log->state.cluster_id = cluster_id;
    log_file_put_state(log);
}

/* A database that has been deposed may have commits that these entries replace, so it is given none. */
static int apply(struct raft_fsm *calls, const struct raft_buffer *entry, void **result)
{
    struct machine *machine = calls->data;
    struct reader in = { .next = entry->base, .left = entry->len };
    int64_t commit = take_integer(&in, 8);
    *result = NULL;
    machine->bytes_since_snapshot += entry->len + ENTRY_OVERHEAD;
    machine->is_within_commit = commit == 0;
    machine->commit = MAX(machine->commit, commit);
    machine->progress_at = milliseconds();
    if (commit == FIRST_OF_TERM)
        machine_establish(machine, (uint64_t)take_integer(&in, 8));
    else if (machine->led_term == 0)
        applier_add(machine->applier, JOB_APPLY, in.next, in.left);
    else if (still_leads(machine))
        mx_replica_confirm(machine->applier->conn, commit, machine->lease * 1000);
    return 0;
}

int machine_apply_directly(mx_conn *conn, const struct raft_entry *entry)
{
    struct reader in = { .next = entry->buf.base, .left = entry->buf.len };
    return entry->type != RAFT_COMMAND || take_integer(&in, 8) == FIRST_OF_TERM
               ? MX_OK
               : mx_replica_apply(conn, in.next, in.left);
}

/* libraft would put a configuration that is not committed into the snapshot. */
static bool is_snapshot_due(const struct machine *machine)
{
    bool is_held = machine->copied_at != 0 && milliseconds() - machine->copied_at < COPY_GRACE;
    return machine->bytes_since_snapshot >= MAX(machine->io->log->kept_bytes / 2, is_held ? HELD_BYTES : 0) &&
           !machine->is_within_commit && machine->io->last_change <= machine->raft->last_applied &&
           !machine->io->must_restart && (machine->led_term == 0 || still_leads(machine));
}

/* libraft asks after every entry. */
static int snapshot(struct raft_fsm *calls, struct raft_buffer *buffers[], unsigned *count)
{
    struct machine *machine = calls->data;
    if (!is_snapshot_due(machine) || !snapshot_make_data(machine->commit, buffers, count))
        return RAFT_BUSY;
    machine->bytes_since_snapshot = 0;
    applier_add(machine->applier, JOB_SAVE, NULL, 0);
    return 0;
}

static int restore(struct raft_fsm *calls, struct raft_buffer *data)
{
    struct machine *machine = calls->data;
    machine->commit = snapshot_commit(data);
    machine->is_within_commit = false;
    machine->bytes_since_snapshot = 0;
    raft_free(data->base);
    return 0;
}

struct raft_fsm *machine_start(struct machine *machine)
{
    machine->calls = (struct raft_fsm){
        .version = 1, .data = machine, .apply = apply, .snapshot = snapshot, .restore = restore
    };
    return &machine->calls;
}

void machine_lead(struct machine *machine)
{
    machine->led_term = machine->raft->current_term;
    applier_add(machine->applier, JOB_LEAD, NULL, 0);
}

/* ---- Proposing ---- */

struct batch {
    struct raft_buffer entries[BATCH_PIECES];
    unsigned count;
    size_t bytes;
};

static bool add_entry(struct batch *batch, int64_t head, const void *body, size_t size)
{
    char *entry = raft_malloc(sizeof head + size);
    if (entry == NULL)
        return false;
    memcpy(mempcpy(entry, &(uint64_t){ htobe64((uint64_t)head) }, sizeof head), body, size);
    batch->entries[batch->count++] = (struct raft_buffer){ entry, sizeof head + size };
    batch->bytes += size;
    return true;
}

static bool add_first_entry(struct machine *machine, struct batch *batch)
{
    uint64_t id = machine->io->log->state.cluster_id;
    id = htobe64(cluster_id_is_established(id) ? id : id | arc4random() | 1);
    machine->proposed_term = machine->raft->current_term;
    return add_entry(batch, FIRST_OF_TERM, &id, sizeof id);
}

static bool add_pieces(struct machine *machine, struct batch *batch)
{
    int code = MX_OK;
    for (mx_piece piece; code == MX_OK && batch->count < BATCH_PIECES && batch->bytes < BATCH_BYTES;) {
        code = mx_replica_read(machine->applier->conn, &piece);
        if (code == MX_OK && !add_entry(batch, piece.commit, piece.bytes, piece.size))
            return false;
    }
    machine->is_drained = batch->count == 0;
    return code >= 0;
}

static bool propose(struct machine *machine)
{
    struct raft *raft = machine->raft;
    struct batch batch = { 0 };
    bool is_made = true;
    if (machine->proposed_term != raft->current_term)
        is_made = add_first_entry(machine, &batch);
    else if (machine->led_term != 0 && raft->last_applied == raft_last_index(raft))
        is_made = add_pieces(machine, &batch);
    if (is_made &&
        (batch.count == 0 || raft_apply(raft, &machine->proposal, batch.entries, batch.count, NULL) == 0))
        return true;
    while (batch.count > 0)
        raft_free(batch.entries[--batch.count].base);
    return log_line("This node stops leading, since it cannot put its commits in the Raft log.");
}

bool machine_run(struct machine *machine)
{
    struct raft *raft = machine->raft;
    if (machine->led_term != 0 && !still_leads(machine))
        return log_line("This node no longer leads.");
    if (raft->state != RAFT_LEADER || raft->transfer != NULL)
        return true;
    if (raft->last_applied == raft_last_index(raft))
        machine->progress_at = milliseconds();
    if (machine->led_term == 0)
        return propose(machine);
    if (milliseconds() - machine->progress_at > LONGEST_STALL)
        return log_line("This node stops leading, since no majority has taken its commits for %d seconds.",
                        LONGEST_STALL / 1000);
    machine->lease = io_lease(machine->io);
    mx_replica_confirm(machine->applier->conn, 0, machine->lease * 1000);
    return propose(machine);
}
