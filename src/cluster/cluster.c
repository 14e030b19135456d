/* The parts of a run, and the thread that drives libraft. Each turn receives, proposes, sends, and then
 * syncs, so that the leader's disk and the followers' work at the same time. */
#include "cluster/cluster.h"

#include <inttypes.h>
#include <malloc.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "cluster/copy.h"
#include "cluster/members.h"
#include "net/log.h"
#include "net/monotonic.h"

/* In milliseconds. */
enum {
    TICK = 25,
    SHOW_INTERVAL = 100,
    ANNOUNCE_DELAY = 2,   /* for which a commit waits to travel with the next entries */
    SNAPSHOT_RETRY = 300, /* after which a leader offers its snapshot again */
    COPY_RETRY = 3000,
    HAND_OVER_TIME = 2000
};

enum {
    MOST_QUEUED_BYTES = 256 * 1024 * 1024
};

/* Only the thread touches it, but for the atomics. */
struct run {
    struct cluster *cluster;
    const char *directory;
    int wake; /* an eventfd */
    atomic_bool must_stop;
    enum run_end end;

    struct status own;
    struct log_file log;
    struct transport transport;
    struct io io;
    struct applier applier;
    struct machine machine;
    struct members members;
    struct raft raft;
    struct copy senders[MX_MOST_NODES];
    struct copy receiver;

    int64_t tick_at;
    int64_t show_at;
    int64_t copy_at;
    int64_t announce_at; /* or 0 */
    raft_index announced;
    int64_t stop_at; /* or 0 */
    raft_id successor;
    struct raft_transfer transfer;
};

struct request {
    enum cluster_request kind;
    const char *address;
    bool is_begun;
    bool is_answered;
    const char *fault;
};

struct cluster {
    const struct cluster_options *options;
    struct credentials credentials;
    struct run *run;
    pthread_t thread;
    int signal;

    pthread_mutex_t mutex; /* over the rest */
    pthread_cond_t has_changed;
    bool takes_requests;
    struct request *request; /* or NULL */
};

/* ---- Requests of clients ---- */

const char *cluster_ask(struct cluster *cluster, enum cluster_request request, const char *address)
{
    struct request asked = { .kind = request,
                             .address = address,
                             .fault = "this node stopped leading. Connect again, and look" };
    pthread_mutex_lock(&cluster->mutex);
    while (cluster->takes_requests && !asked.is_answered) {
        cluster->request = cluster->request == NULL ? &asked : cluster->request;
        pthread_cond_wait(&cluster->has_changed, &cluster->mutex);
    }
    cluster->request = cluster->request == &asked ? NULL : cluster->request;
    pthread_mutex_unlock(&cluster->mutex);
    return asked.fault;
}

/* False while it is not known how it ends. */
static bool carry_out(struct run *run, struct request *request)
{
    if (run->machine.led_term == 0 || !machine_is_in_charge(&run->machine))
        return true;
    const char *fault = NULL;
    if (request->kind == REQUEST_TRANSFER) {
        fault = members_find_successor(&run->members, request->address, &run->successor);
        if (fault == NULL)
            (void)eventfd_write(run->cluster->signal, 1);
    } else if (!request->is_begun) {
        fault = members_remove(&run->members, request->address);
        request->is_begun = true;
    }
    if (fault == NULL && request->is_begun && run->io.last_change > run->raft.last_applied)
        return false;
    request->fault = fault;
    return true;
}

static void answer_request(struct run *run)
{
    struct cluster *cluster = run->cluster;
    pthread_mutex_lock(&cluster->mutex);
    if (cluster->request != NULL && carry_out(run, cluster->request)) {
        cluster->request->is_answered = true;
        cluster->request = NULL;
        pthread_cond_broadcast(&cluster->has_changed);
    }
    pthread_mutex_unlock(&cluster->mutex);
}

static void take_requests(struct cluster *cluster, bool takes)
{
    pthread_mutex_lock(&cluster->mutex);
    cluster->takes_requests = takes;
    pthread_cond_broadcast(&cluster->has_changed);
    pthread_mutex_unlock(&cluster->mutex);
}

/* ---- What the transport calls ---- */

static void receive(void *context, struct peer *from, struct reader *message)
{
    io_receive(&((struct run *)context)->io, from, message);
}

static void send_copy(void *context, struct link **link)
{
    struct run *run = context;
    for (int i = 0; i < MX_MOST_NODES && *link != NULL; i++) {
        if (run->senders[i].state == COPY_IDLE)
            copy_send(&run->senders[i], run->directory, i, link);
    }
    link_close(link);
}

static bool is_removed(void *context, const struct status *caller)
{
    return members_have_removed(&((struct run *)context)->members, caller);
}

static const struct transport_calls transport_calls = { receive, send_copy, is_removed };

/* ---- The thread. Each step gives false if the run is over. ---- */

static bool fail(struct run *run)
{
    run->end = RUN_FAILED;
    return false;
}

static bool start_raft(struct run *run)
{
    struct raft *raft = &run->raft;
    if (!log_file_flush(&run->log))
        return false;
    if (run->log.snapshot_commit > run->applier.saved_commit)
        return log_line("The database in %s is older than its Raft log. " WAYS_OUT, run->directory);
    if (raft_init(raft, io_start(&run->io), machine_start(&run->machine), run->log.state.id,
                  run->own.node.address) != 0) {
        raft->id = 0;
        return log_line("libraft cannot start: %s.", raft_errmsg(raft));
    }
    raft_set_election_timeout(raft, ELECTION_TIMEOUT);
    raft_set_heartbeat_timeout(raft, HEARTBEAT_INTERVAL);
    raft_set_install_snapshot_timeout(raft, SNAPSHOT_RETRY);
    raft_set_pre_vote(raft, true);
    raft_set_snapshot_threshold(raft, 1);
    return raft_start(raft) == 0 || log_line("libraft cannot start: %s.", raft_errmsg(raft));
}

static bool look_after_copies(struct run *run, int64_t now)
{
    for (struct copy *sender = run->senders; sender < run->senders + MX_MOST_NODES; sender++) {
        if (sender->state != COPY_IDLE)
            run->machine.copied_at = now;
        if (sender->state == COPY_DONE || sender->state == COPY_FAILED)
            copy_finish(sender);
    }
    if (run->receiver.state == COPY_FAILED) {
        copy_finish(&run->receiver);
        run->copy_at = now + COPY_RETRY;
    }
    if (peer_is_in_touch(run->io.copy_source) && run->receiver.state == COPY_IDLE && now >= run->copy_at)
        copy_receive(&run->receiver, run->directory, &run->cluster->credentials, &run->own,
                     run->io.copy_source);
    run->io.copy_source = NULL;
    return run->receiver.state != COPY_DONE;
}

static void show(struct run *run, int64_t now)
{
    members_describe(&run->members, &run->own);
    members_show(&run->members, &run->own);
    run->show_at = now + SHOW_INTERVAL;
}

static bool tick(struct run *run, int64_t now)
{
    run->tick_at = now + TICK;
    if (run->raft.id == 0)
        members_begin(&run->members, &run->log, run->applier.saved_commit);
    if (run->raft.id == 0 && run->log.state.id != 0 && !start_raft(run))
        return fail(run);
    if (run->raft.id != 0)
        io_tick(&run->io);
    if (!members_tick(&run->members)) {
        run->end = RUN_REMOVED;
        return false;
    }
    members_describe(&run->members, &run->own);
    if (now >= run->show_at)
        show(run, now);
    transport_tick(&run->transport);
    answer_request(run);
    return look_after_copies(run, now);
}

static void lead_if_ready(struct run *run, int64_t now)
{
    if (run->machine.led_term != 0 || run->must_stop || !machine_is_in_charge(&run->machine) ||
        !members_are_enough(&run->members))
        return;
    (void)log_line("This node leads, in term %llu.", run->raft.current_term);
    machine_lead(&run->machine);
    show(run, now);
    for (size_t i = 0; i < MOST_PEERS; i++)
        run->transport.peers[i].due_at = 0;
}

/* Followers hear of a commit with the next entries, or else from this. */
static void announce_if_due(struct run *run, int64_t now)
{
    struct raft *raft = &run->raft;
    if (raft->state != RAFT_LEADER || raft->commit_index == run->announced ||
        raft->commit_index < raft_last_index(raft)) {
        run->announce_at = 0;
    } else if (run->announce_at == 0) {
        run->announce_at = now + ANNOUNCE_DELAY;
    } else if (now >= run->announce_at) {
        run->announced = raft->commit_index;
        run->announce_at = 0;
        io_announce_commit(&run->io);
    }
}

/* The successor will not wait for the lease, so the database stops first. */
static bool hand_over(struct run *run, int64_t now)
{
    struct raft *raft = &run->raft;
    bool has_begun = run->stop_at != 0;
    run->stop_at = has_begun ? run->stop_at : now + HAND_OVER_TIME;
    if (raft->state != RAFT_LEADER || now >= run->stop_at)
        return false;
    if (!has_begun || raft->transfer != NULL || raft->last_applied < raft_last_index(raft) ||
        (run->machine.led_term != 0 && !run->machine.is_drained))
        return true;
    mx_replica_depose(run->applier.conn);
    return (run->successor != 0 || members_find_successor(&run->members, "", &run->successor) == NULL) &&
           raft_transfer(raft, &run->transfer, run->successor, NULL) == 0;
}

/* A leader that has been deposed stops before it sends anything, such as a vote. */
static bool drive_raft(struct run *run)
{
    if (!machine_run(&run->machine))
        return false;
    transport_send(&run->transport);
    if (!io_settle(&run->io) || run->applier.has_failed)
        return fail(run);
    if (run->raft.state == RAFT_UNAVAILABLE)
        return log_line("libraft has stopped: %s.", raft_errmsg(&run->raft)) || fail(run);
    return !run->io.must_restart;
}

static bool take_turn(struct run *run)
{
    int64_t due_at = run->announce_at != 0 ? MIN(run->announce_at, run->tick_at) : run->tick_at;
    bool may_propose = run->machine.led_term != 0 && !run->machine.is_drained &&
                       run->raft.last_applied == raft_last_index(&run->raft);
    run->io.saved_commit = run->applier.saved_commit;
    run->io.is_congested = run->applier.queued_bytes > MOST_QUEUED_BYTES;
    transport_receive(&run->transport, run->wake, may_propose ? 0 : (int)MAX(due_at - milliseconds(), 0));
    int64_t now = milliseconds();
    if ((now >= run->tick_at && !tick(run, now)) || (run->must_stop && !hand_over(run, now)))
        return false;
    if (run->raft.id != 0) {
        lead_if_ready(run, now);
        if (!drive_raft(run))
            return false;
        announce_if_due(run, now);
    }
    if (run->machine.led_term == 0 || run->raft.state == RAFT_LEADER)
        transport_send(&run->transport);
    return true;
}

static void end_run(struct run *run)
{
    mx_replica_depose(run->applier.conn);
    if (run->raft.id != 0)
        raft_close(&run->raft, NULL);
    transport_close(&run->transport);
    copy_finish(&run->receiver);
    for (int i = 0; i < MX_MOST_NODES; i++)
        copy_finish(&run->senders[i]);
    log_file_close(&run->log);
}

static void *drive(void *argument)
{
    struct run *run = argument;
    while (take_turn(run))
        continue;
    applier_stop(&run->applier);
    transport_send(&run->transport);
    take_requests(run->cluster, false);
    (void)eventfd_write(run->cluster->signal, 1);
    end_run(run);
    return NULL;
}

/* ---- For the server ---- */

static void assemble(struct run *run, struct cluster *cluster, mx_conn *conn)
{
    const struct cluster_options *options = cluster->options;
    run->cluster = cluster;
    run->directory = mx_directory(conn);
    run->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    (void)snprintf(run->own.node.address, sizeof run->own.node.address, "%s", options->address);
    (void)snprintf(run->own.node.serves, sizeof run->own.node.serves, "%s",
                   options->serves != NULL ? options->serves : run->directory);
    run->log = (struct log_file){ .path = run->directory,
                                  .address = options->address,
                                  .kept_bytes = options->log_bytes / 2 };
    run->transport = (struct transport){ .credentials = &cluster->credentials,
                                         .listeners = options->listeners,
                                         .listener_count = options->listener_count,
                                         .own = &run->own,
                                         .calls = &transport_calls,
                                         .context = run };
    run->io = (struct io){ .raft = &run->raft, .log = &run->log, .transport = &run->transport };
    run->applier = (struct applier){ .conn = conn, .signal = run->wake };
    run->machine = (struct machine){ .raft = &run->raft, .io = &run->io, .applier = &run->applier };
    run->members = (struct members){
        .options = options, .raft = &run->raft, .machine = &run->machine, .transport = &run->transport
    };
}

static void free_run(struct run *run)
{
    if (run->wake >= 0)
        close(run->wake);
    free(run);
}

bool cluster_start(struct cluster *cluster, mx_conn *conn, int signal)
{
    struct run *run = cluster->run = calloc(1, sizeof *run);
    if (run == NULL)
        return log_line("There is no memory for the cluster.");
    assemble(run, cluster, conn);
    cluster->signal = signal;
    copy_clean_up(run->directory);
    take_requests(cluster, true);
    if (log_file_open(&run->log) && applier_start(&run->applier) &&
        (run->log.state.id == 0 || start_raft(run)) && tick(run, milliseconds()) &&
        (pthread_create(&cluster->thread, NULL, drive, run) == 0 ||
         log_line("The system gives no thread for the cluster.")))
        return true;
    applier_stop(&run->applier);
    end_run(run);
    free_run(run);
    return false;
}

enum run_end cluster_stop(struct cluster *cluster)
{
    struct run *run = cluster->run;
    run->must_stop = true;
    (void)eventfd_write(run->wake, 1);
    pthread_join(cluster->thread, NULL);
    enum run_end end = run->end;
    free_run(run);
    return end;
}

struct cluster *cluster_create(const struct cluster_options *options)
{
    (void)mallopt(M_MMAP_THRESHOLD, 1024 * 1024); /* so the entries of a large commit go back to the system */
    struct cluster *cluster = malloc(sizeof *cluster);
    if (cluster == NULL) {
        (void)log_line("There is no memory for the cluster.");
        return NULL;
    }
    *cluster = (struct cluster){ .options = options,
                                 .credentials.address = options->address,
                                 .mutex = PTHREAD_MUTEX_INITIALIZER,
                                 .has_changed = PTHREAD_COND_INITIALIZER };
    if (credentials_load(&cluster->credentials, options->key_file))
        return cluster;
    cluster_free(cluster);
    return NULL;
}

void cluster_free(struct cluster *cluster)
{
    if (cluster != NULL)
        SSL_CTX_free(cluster->credentials.tls);
    free(cluster);
}

void cluster_make_secret(const struct cluster *cluster, unsigned char *secret)
{
    (void)SHA256(cluster->credentials.key, sizeof cluster->credentials.key, secret);
}

/* Entries that were not known to be committed may have been, so they are applied too. */
static bool apply_whole_log(mx_conn *conn, struct log_file *log)
{
    if (!log_file_open(log) && !log->is_damaged)
        return false;
    int code = MX_OK;
    size_t count = 0;
    while (count < log->entry_count && (code = machine_apply_directly(conn, &log->entries[count])) == MX_OK)
        count++;
    if (code != MX_OK)
        (void)log_line("%s", mx_error_message(conn));
    if (code != MX_OK && code != MX_DAMAGED)
        return false;
    if (mx_replica_save(conn) != MX_OK)
        return log_line("%s", mx_error_message(conn));
    return log_file_remove(log) &&
           !log_line("%s has the log up to term %llu, entry %llu, and the commits up to %" PRId64
                     ". It will found a new cluster when it is next started.",
                     log->path, count > 0 ? log->entries[count - 1].term : log->snapshot_term,
                     log->snapshot_index + count, mx_replica_commit(conn));
}

bool cluster_force_new(const char *directory)
{
    if (!log_file_exists(directory))
        return log_line("%s is not the directory of a cluster's node.", directory);
    mx_conn *conn = NULL;
    struct log_file log = { .path = directory, .files = { -1, -1 } };
    bool is_done = mx_replica_open(directory, NULL, &conn) == MX_OK ? apply_whole_log(conn, &log)
                                                                    : log_line("%s", mx_error_message(conn));
    log_file_close(&log);
    (void)mx_close(conn);
    return is_done;
}
