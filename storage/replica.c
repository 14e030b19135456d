/* A replica's role, and waiting for its commits to be confirmed. */
#include "storage/replica.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "storage/database.h"
#include "storage/os/futex.h"
#include "storage/piece.h"
#include "storage/region/handle.h"
#include "storage/region/region.h"
#include "storage/tree.h"
#include "storage/wal/control.h"
#include "storage/wal/record.h"
#include "storage/wal/wal.h"
#include "storage/write_batch.h"

#define NAP (100 * MILLISECOND)

enum {
    LEADER_GAP = 1 << 24 /* above any number that the last leader's clients can have seen */
};

static struct replica_state *state_of(const struct store *store)
{
    return &store->database->state->replica;
}

static bool has_host(const struct store *store)
{
    uint32_t ticket = state_of(store)->host_ticket;
    return ticket != 0 && region_ticket_is_alive(store->region, ticket);
}

int replica_nodes(const struct store *store, const mx_node **nodes)
{
    *nodes = state_of(store)->nodes;
    return has_host(store) ? state_of(store)->node_count : 0;
}

int replica_show(struct store *store, const mx_node *nodes, int count)
{
    TRY(store_latch(store));
    for (int i = 0; i < count; i++) {
        mx_node *shown = &state_of(store)->nodes[i];
        *shown = nodes[i];
        shown->address[MX_ADDRESS_SIZE - 1] = shown->serves[MX_ADDRESS_SIZE - 1] = '\0';
    }
    state_of(store)->node_count = count;
    store_unlatch(store);
    return STATUS_OK;
}

/* ---- Who may write ---- */

bool store_may_write(const struct store *store)
{
    if (!store->is_replica)
        return true;
    enum replica_role role = state_of(store)->role;
    return !store->is_guest && (role == ROLE_LEADS || (role == ROLE_STARTS_TO_LEAD && store->is_promoter));
}

static int deposed(struct store *store)
{
    return diag_error(store->diag, ERR_DEPOSED, "This node no longer leads its cluster. Connect again.");
}

static int refuse(struct store *store)
{
    const char *reason = store->is_guest
                             ? "This is the directory of a cluster's node, which only its server writes"
                             : "This node is a follower, and is read-only";
    const mx_node *nodes;
    const mx_node *leader = NULL;
    TRY(store_latch(store));
    for (int i = replica_nodes(store, &nodes) - 1; i >= 0; i--)
        leader = nodes[i].role == MX_NODE_LEADER ? &nodes[i] : leader;
    int status =
        leader == NULL
            ? diag_error(store->diag, ERR_NOT_LEADER, "%s. No leader is known at the moment.", reason)
            : diag_error(store->diag, ERR_NOT_LEADER, "%s. The leader is %s, whose clients connect to %s.",
                         reason, leader->address, leader->serves);
    store_unlatch(store);
    return status;
}

int store_require_host(struct store *store)
{
    return store->is_guest ? refuse(store) : STATUS_OK;
}

int store_require_leader(struct store *store)
{
    if (store_may_write(store))
        return STATUS_OK;
    return !store->is_guest && state_of(store)->role == ROLE_DEPOSED ? deposed(store) : refuse(store);
}

/* ---- Confirming ---- */

static void wake_waiters(struct replica_state *state)
{
    state->round++;
    if (atomic_exchange(&state->has_waiters, false))
        futex_wake(&state->round, INT_MAX);
}

void replica_confirm(struct store *store, uint64_t commit, int64_t lease_until)
{
    struct replica_state *state = state_of(store);
    bool is_news = commit > replica_confirmed(store) || state->lease_until <= clock_steady();
    raise_mark(&store->region->header->crash.confirmed_commit, commit);
    state->lease_until = lease_until;
    if (is_news)
        wake_waiters(state);
}

void replica_depose(struct store *store)
{
    state_of(store)->role = ROLE_DEPOSED;
    wake_waiters(state_of(store));
}

uint64_t replica_confirmed(const struct store *store)
{
    return store->region->header->crash.confirmed_commit;
}

static bool has_lease(const struct replica_state *state)
{
    enum replica_role role = state->role;
    return role == ROLE_LEADS ? clock_steady() < state->lease_until : role != ROLE_DEPOSED;
}

/* A commit that is not in the log has failed, and has nothing to wait for. */
static int await(struct store *store, uint64_t commit, bool is_for_reading)
{
    struct replica_state *state = state_of(store);
    uint64_t written = store->database->state->wal.written;
    for (uint32_t round = state->round;; round = state->round) {
        if (replica_confirmed(store) >= MIN(commit, written) &&
            (!is_for_reading || store->is_guest || has_lease(state)))
            return STATUS_OK;
        if (state->role == ROLE_DEPOSED || !has_host(store))
            return deposed(store);
        if (is_for_reading)
            TRY(store_check_cancel(store));
        if (!store->is_guest)
            outbox_signal(&store->database->outbox);
        state->has_waiters = true;
        futex_wait(&state->round, round, NAP);
    }
}

int replica_await_confirmed(struct store *store, uint64_t commit)
{
    return await(store, commit, false);
}

int replica_await_visible(struct store *store, uint64_t commit)
{
    return await(store, commit, true);
}

int replica_save(struct store *store)
{
    uint64_t confirmed = replica_confirmed(store);
    TRY(store_sync(store, confirmed));
    return control_write_mark(&store->database->directory, store->diag, confirmed);
}

/* ---- Leading ---- */

int replica_write_marker(struct store *store)
{
    struct system_key key;
    struct write_batch batch = { .store = store };
    uint64_t commit;
    int status = batch_put(&batch, TREE_SYSTEM, system_key(&key, RECORD_SUMMARY, 0), slice_of(NULL, 0));
    if (status == STATUS_OK && (status = store_latch(store)) == STATUS_OK) {
        status = store_write(&batch, &commit);
        store_unlatch(store);
    }
    batch_free(&batch);
    return status;
}

static int change_role(struct store *store, enum replica_role from, enum replica_role to)
{
    store->is_promoter = to == ROLE_STARTS_TO_LEAD;
    return atomic_compare_exchange_strong(&state_of(store)->role, &from, to) ? STATUS_OK : deposed(store);
}

int replica_begin_leading(struct store *store, int signal)
{
    struct database *database = store->database;
    TRY(change_role(store, ROLE_FOLLOWS, ROLE_STARTS_TO_LEAD));
    inbox_close(&database->inbox);
    outbox_open(&database->outbox, signal, database->state->wal.written);
    TRY(store_latch(store));
    uint64_t gap = database->state->wal.written == 0 ? 0 : LEADER_GAP;
    int status = counter_pass(store, COUNTER_COMMIT, counter_last(store, COUNTER_COMMIT) + gap);
    if (status == STATUS_OK)
        status = counter_pass(store, COUNTER_SYSKEY, counter_last(store, COUNTER_SYSKEY) + gap);
    store_unlatch(store);
    return status == STATUS_OK ? replica_write_marker(store) : status;
}

int replica_finish_leading(struct store *store)
{
    TRY(replica_await_confirmed(store, LATEST));
    return change_role(store, ROLE_STARTS_TO_LEAD, ROLE_LEADS);
}

int replica_read(struct store *store, mx_piece *piece)
{
    return outbox_read(&store->database->outbox, &store->database->directory, piece);
}
