/* A node that joins goes from spare to standby, which gets the log, and then to voter. It has a random id, so
 * one that comes back with an empty directory is another node, and takes the place of the one that had its
 * address. */
#include "cluster/members.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "net/log.h"
#include "net/monotonic.h"

enum {
    FORMING_WAIT = 2000,    /* milliseconds, after which most of the first members do not wait for all */
    LONE_WAIT = 700,        /* in which a cluster that has this address would have called */
    NEARLY_CAUGHT_UP = 1000 /* entries */
};

static struct peer *peer_of(const struct members *members, const char *address)
{
    return transport_peer(members->transport, address);
}

static bool is_this(const struct members *members, const char *address)
{
    return strcmp(address, members->options->address) == 0;
}

/* NULL if it is no member. */
static const struct raft_server *find_member(const struct members *members, const char *address)
{
    const struct raft_configuration *configuration = &members->raft->configuration;
    for (unsigned i = 0; i < configuration->n; i++) {
        if (strcmp(configuration->servers[i].address, address) == 0)
            return &configuration->servers[i];
    }
    return NULL;
}

static unsigned count_voters(const struct members *members)
{
    unsigned count = 0;
    for (unsigned i = 0; i < members->raft->configuration.n; i++)
        count += members->raft->configuration.servers[i].role == RAFT_VOTER;
    return count;
}

/* Whether the node that answers at its address is that member. */
static bool is_present(const struct members *members, const struct raft_server *server)
{
    const struct peer *peer = peer_of(members, server->address);
    return server->id == members->raft->id || (peer_is_in_touch(peer) && peer->status.id == server->id);
}

/* ---- An empty node ---- */

static uint64_t random_id(void)
{
    return (uint64_t)arc4random() << 32 | arc4random() | 1;
}

static raft_id first_id(const char *address)
{
    return raft_digest(address, 0) | 1;
}

/* The cluster's id, until it is established. */
static uint64_t id_of_list(const struct cluster_options *options)
{
    uint64_t sum = 0;
    for (int i = 0; i < options->member_count; i++)
        sum += raft_digest(options->members[i], 0);
    return sum << 32;
}

/* Every log begins with a snapshot, at index 1, so a database that was there before is copied like any other.
 */
static void begin_log(struct members *members, struct log_file *log, int64_t commit)
{
    const struct cluster_options *options = members->options;
    struct raft_buffer data = { &commit, sizeof commit };
    struct raft_snapshot first = {
        .index = 1, .term = 1, .configuration_index = 1, .bufs = &data, .n_bufs = 1
    };
    struct node_state state = { first_id(options->address), id_of_list(options), .term = 1 };
    int error = 0;
    if (commit > 0) {
        state = (struct node_state){ random_id(), random_id(), .term = 1 };
        error = raft_configuration_add(&first.configuration, state.id, options->address, RAFT_VOTER);
    }
    for (int i = 0; commit == 0 && error == 0 && i < options->member_count; i++)
        error = raft_configuration_add(&first.configuration, first_id(options->members[i]),
                                       options->members[i], RAFT_VOTER);
    if (error == 0) {
        log->state = state;
        log_file_restart(log, &first);
        (void)log_line(commit > 0 ? "This node founds a cluster with its database."
                                  : "This node forms a new cluster.");
    }
    raft_configuration_close(&first.configuration);
}

static const struct peer *find_established(const struct members *members)
{
    const struct peer *peers = members->transport->peers;
    for (const struct peer *peer = peers; peer < peers + MOST_PEERS; peer++) {
        if (peer_is_in_touch(peer) && cluster_id_is_established(peer->status.cluster_id))
            return peer;
    }
    return NULL;
}

static bool may_form(struct members *members)
{
    const struct cluster_options *options = members->options;
    bool is_listed = false;
    int count = 0;
    for (int i = 0; i < options->member_count; i++) {
        const struct peer *peer = peer_of(members, options->members[i]);
        is_listed |= is_this(members, options->members[i]);
        count += is_this(members, options->members[i]) ||
                 (peer_is_in_touch(peer) && peer->status.cluster_id == id_of_list(options));
    }
    bool has_waited = milliseconds() - members->started_at >
                      (options->member_count == 1 && is_listed ? LONE_WAIT : FORMING_WAIT);
    if (is_listed &&
        ((count > 1 && count == options->member_count) || (has_waited && 2 * count > options->member_count)))
        return true;
    if (has_waited && !members->has_explained_wait)
        members->has_explained_wait = !log_line("This node waits for a cluster to join, or for most of the "
                                                "nodes of --cluster to start with the same list.");
    return false;
}

void members_begin(struct members *members, struct log_file *log, int64_t commit)
{
    const struct peer *established = find_established(members);
    members->started_at = members->started_at == 0 ? milliseconds() : members->started_at;
    if (commit == 0 && established != NULL) {
        log->state = (struct node_state){ .id = random_id(), .cluster_id = established->status.cluster_id };
        log_file_restart(log, NULL);
        (void)log_line("This node joins the cluster of %s.", established->address);
    } else if (commit > 0 || may_form(members)) {
        begin_log(members, log, commit);
    }
}

/* ---- Joining and leaving ---- */

static bool may_change(const struct members *members)
{
    const struct raft *raft = members->raft;
    return machine_is_in_charge(members->machine) && raft->leader_state.change == NULL &&
           raft->transfer == NULL && members->machine->io->last_change <= raft->last_applied;
}

/* Whether the peer wants to be a voter, and is not. */
static bool is_joining(const struct members *members, const struct peer *peer)
{
    const struct raft_server *server = find_member(members, peer->address);
    if (!peer_is_in_touch(peer) || peer->status.id == 0)
        return false;
    return server != NULL && server->id == peer->status.id ? server->role != RAFT_VOTER
                                                           : !peer->status.is_member;
}

static void advance(struct members *members, const struct peer *peer)
{
    struct raft *raft = members->raft;
    const struct raft_server *server = find_member(members, peer->address);
    if (server == NULL) {
        if (raft->configuration.n == MX_MOST_NODES)
            transport_complain(members->transport, peer->address, "the cluster has its most nodes already");
        else if (raft_add(raft, &members->change, peer->status.id, peer->address, NULL) == 0)
            (void)log_line("The node %s is joining.", peer->address);
    } else if (server->id != peer->status.id) {
        if (server->id != raft->id && raft_remove(raft, &members->change, server->id, NULL) == 0)
            (void)log_line("The node %s has come back empty, and is replaced.", peer->address);
    } else if (server->role == RAFT_SPARE) {
        (void)raft_assign(raft, &members->change, server->id, RAFT_STANDBY, NULL);
    } else if (peer->status.is_member && peer->status.applied + NEARLY_CAUGHT_UP >= raft->commit_index) {
        if (raft_assign(raft, &members->change, server->id, RAFT_VOTER, NULL) == 0)
            (void)log_line("The node %s has caught up, and gets a vote.", peer->address);
    }
}

bool members_have_removed(const struct members *members, const struct status *caller)
{
    const struct raft_server *server = find_member(members, caller->node.address);
    return caller->is_member && may_change(members) && caller->term <= members->raft->current_term &&
           (server == NULL || server->id != caller->id);
}

bool members_tick(struct members *members)
{
    struct log_file *log = members->machine->io->log;
    for (int i = 0; i < members->options->member_count; i++)
        (void)peer_of(members, members->options->members[i]);
    for (unsigned i = 0; i < members->raft->configuration.n; i++)
        (void)peer_of(members, members->raft->configuration.servers[i].address);
    const struct peer *established = find_established(members);
    if (log->state.id != 0 && established != NULL &&
        log->state.cluster_id >> 32 == established->status.cluster_id >> 32)
        machine_establish(members->machine, established->status.cluster_id);
    const struct peer *peers = members->transport->peers;
    for (const struct peer *peer = peers; peer < peers + MOST_PEERS; peer++) {
        if (peer_is_in_touch(peer) && peer->status.says_removed)
            return log_line(
                "This node has been removed from the cluster. To join again, it needs an empty directory.");
        if (peer_is_in_touch(peer) &&
            peer->status.leader[0] != '\0') /* which hears of a new node only from that */
            (void)peer_of(members, peer->status.leader);
        if (may_change(members) && is_joining(members, peer))
            advance(members, peer);
    }
    return true;
}

/* A founder would acknowledge commits that only it has; and with two voters, either's death stops both. */
bool members_are_enough(struct members *members)
{
    const struct cluster_options *options = members->options;
    unsigned voters = count_voters(members);
    bool has_shrunk = members->raft->configuration.n == 1 && members->raft->configuration_index > 1;
    bool is_enough =
        voters > 1 || has_shrunk || (options->member_count == 1 && is_this(members, options->members[0]));
    if (!is_enough && !members->was_alone)
        members->was_alone = !log_line("This node is read-only until another of --cluster has joined it.");
    for (size_t i = 0; members->was_alone && voters < 3 && i < MOST_PEERS; i++)
        is_enough &= !is_joining(members, &members->transport->peers[i]);
    return is_enough && (!members->was_alone || may_change(members));
}

const char *members_remove(struct members *members, const char *address)
{
    const struct raft_configuration *configuration = &members->raft->configuration;
    const struct raft_server *server = find_member(members, address);
    if (server == NULL)
        return "it is no node of the cluster. INFORMATION_SCHEMA.NODES lists them";
    if (server->id == members->raft->id)
        return "it is the leader. First run ALTER CLUSTER TRANSFER LEADERSHIP";
    if (is_present(members, server) && !peer_of(members, address)->status.is_member)
        return "it is joining, and would only ask again. Stop it first";
    int margin = 0;
    for (const struct raft_server *other = configuration->servers;
         other < configuration->servers + configuration->n; other++) {
        if (other != server && other->role == RAFT_VOTER)
            margin += is_present(members, other) ? 1 : -1;
    }
    if (margin <= 0)
        return "too few of the other nodes can be reached to make a majority";
    if (!may_change(members) || raft_remove(members->raft, &members->change, server->id, NULL) != 0)
        return "another node is joining or leaving. Try again";
    (void)log_line("The node %s is removed.", address);
    return NULL;
}

/* Of those that will do, the one whose database is furthest on can write the soonest. */
const char *members_find_successor(struct members *members, const char *address, raft_id *id)
{
    const struct raft_configuration *configuration = &members->raft->configuration;
    const struct peer *best = NULL;
    if (address[0] != '\0' && find_member(members, address) == NULL)
        return "that is no node of the cluster. INFORMATION_SCHEMA.NODES lists them";
    if (is_this(members, address))
        return "that is the leader already";
    for (const struct raft_server *server = configuration->servers;
         server < configuration->servers + configuration->n; server++) {
        const struct peer *peer = peer_of(members, server->address);
        if (peer != NULL && server->role == RAFT_VOTER && is_present(members, server) &&
            (address[0] == '\0' || strcmp(address, server->address) == 0) &&
            (best == NULL || peer->status.applied > best->status.applied))
            best = peer;
    }
    if (best == NULL)
        return "no such follower can be reached";
    *id = best->status.id;
    return NULL;
}

/* ---- Showing ---- */

void members_describe(const struct members *members, struct status *own)
{
    const struct raft *raft = members->raft;
    const struct machine *machine = members->machine;
    const struct raft_server *server = find_member(members, members->options->address);
    own->id = machine->io->log->state.id;
    own->cluster_id = own->id == 0 ? id_of_list(members->options) : machine->io->log->state.cluster_id;
    const char *leader = raft->state == RAFT_FOLLOWER ? raft->follower_state.current_leader.address : NULL;
    (void)snprintf(own->leader, sizeof own->leader, "%s", leader == NULL ? "" : leader);
    own->term = raft->current_term;
    own->applied = raft->last_applied - MIN(raft->last_applied, machine->applier->queued_count);
    own->is_member = server != NULL && server->id == own->id;
    own->node.commit = mx_replica_commit(machine->applier->conn);
    if (!own->is_member || server->role != RAFT_VOTER)
        own->node.role = MX_NODE_JOINING;
    else if (raft->state == RAFT_FOLLOWER)
        own->node.role = MX_NODE_FOLLOWER;
    else
        own->node.role = machine->led_term != 0 ? MX_NODE_LEADER : MX_NODE_CANDIDATE;
}

static mx_node describe(const struct members *members, const char *address, const struct status *own,
                        raft_index furthest)
{
    const struct peer *peer = peer_of(members, address);
    const struct status *status = peer == NULL ? own : &peer->status;
    mx_node node = status->node;
    (void)snprintf(node.address, sizeof node.address, "%s", address);
    node.is_this = is_this(members, address);
    node.lag = (int64_t)(furthest - MIN(furthest, status->applied));
    if (!node.is_this && node.contact == 0)
        node.lag = node.commit = -1;
    if (!node.is_this && !peer_is_in_touch(peer))
        node.role = MX_NODE_UNREACHABLE;
    else if (node.role == MX_NODE_LEADER && status->term < own->term)
        node.role = MX_NODE_FOLLOWER;
    return node;
}

/* A node that is not a member yet shows those that it was told of. */
void members_show(struct members *members, const struct status *own)
{
    const struct raft_configuration *configuration = &members->raft->configuration;
    const struct cluster_options *options = members->options;
    raft_index furthest = members->raft->commit_index;
    for (const struct peer *peer = members->transport->peers; peer < members->transport->peers + MOST_PEERS;
         peer++)
        furthest = peer_is_in_touch(peer) ? MAX(furthest, peer->status.applied) : furthest;
    mx_node nodes[MX_MOST_NODES];
    int count = 0;
    for (unsigned i = 0; own->is_member && i < configuration->n && count < MX_MOST_NODES; i++)
        nodes[count++] = describe(members, configuration->servers[i].address, own, furthest);
    if (!own->is_member)
        nodes[count++] = describe(members, options->address, own, furthest);
    for (int i = 0; !own->is_member && i < options->member_count && count < MX_MOST_NODES; i++) {
        if (!is_this(members, options->members[i]))
            nodes[count++] = describe(members, options->members[i], own, furthest);
    }
    applier_show(members->machine->applier, nodes, count);
}
