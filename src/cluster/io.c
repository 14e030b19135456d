/* A frame of Raft's is: the ids of its sender and its receiver (8 each), a stamp (8), and the message. A
 * leader's stamp is its clock, and a follower's is the last that it had from that leader.
 *
 * Some messages are amended on their way, where libraft 0.15 departs from the Raft paper. Each such place
 * says what would go wrong. */
#include "cluster/io.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cluster/message.h"
#include "net/monotonic.h"

enum {
    FRAME_BYTES = 1024 * 1024,
    MOST_BACKLOG = 4 * FRAME_BYTES,   /* of a link, beyond which libraft is told to try again */
    LEASE = ELECTION_TIMEOUT * 8 / 10 /* since clocks do not run alike */
};

/* One of the requests is set. */
struct completion {
    struct raft_io_send *send;
    struct raft_io_append *append;
    struct raft_io_snapshot_get *get;
    struct raft_io_snapshot_put *put;
    int status;
};

static int complete_later(struct io *io, struct completion completion)
{
    put_bytes(&io->completions, &completion, sizeof completion);
    io->must_restart |= io->completions.is_failed;
    return io->completions.is_failed ? RAFT_NOMEM : 0;
}

static const struct raft_entry *entry_at(const struct io *io, raft_index index)
{
    const struct raft_log *log = &io->raft->log;
    size_t count = log->front <= log->back ? log->back - log->front : log->size - log->front + log->back;
    return index <= log->offset || index > log->offset + count
               ? NULL
               : &log->entries[(log->front + (index - log->offset - 1)) % log->size];
}

raft_term io_term_at(const struct io *io, raft_index index)
{
    const struct raft_entry *entry = entry_at(io, index);
    const struct raft_log *log = &io->raft->log;
    return entry != NULL ? entry->term : index == log->snapshot.last_index ? log->snapshot.last_term : 0;
}

/* ---- The log ---- */

static int load(struct raft_io *calls, raft_term *term, raft_id *vote, struct raft_snapshot **snapshot,
                raft_index *start, struct raft_entry *entries[], size_t *count)
{
    struct io *io = calls->impl;
    struct log_file *log = io->log;
    if ((*snapshot = log_file_snapshot(log)) == NULL && log->snapshot_index != 0)
        return RAFT_NOMEM;
    *term = log->state.term;
    *vote = log->state.vote;
    *start = log->snapshot_index + 1;
    *entries = log->entries;
    *count = log->entry_count;
    for (size_t i = 0; i < log->entry_count; i++)
        io->last_change = log->entries[i].type == RAFT_CHANGE ? *start + i : io->last_change;
    log->entries = NULL;
    log->entry_count = 0;
    return 0;
}

static int save_state(struct io *io, raft_term term, raft_id vote)
{
    io->log->state.term = term;
    io->log->state.vote = vote;
    log_file_put_state(io->log);
    return log_file_flush(io->log) ? 0 : RAFT_IOERR;
}

static int set_term(struct raft_io *calls, raft_term term)
{
    return save_state(calls->impl, term, 0);
}

static int set_vote(struct raft_io *calls, raft_id vote)
{
    struct io *io = calls->impl;
    return save_state(io, io->log->state.term, vote);
}

static int append(struct raft_io *calls, struct raft_io_append *request, const struct raft_entry entries[],
                  unsigned count, raft_io_append_cb done)
{
    struct io *io = calls->impl;
    for (unsigned i = 0; i < count; i++) {
        log_file_put_entry(io->log, &entries[i]);
        if (entries[i].type == RAFT_CHANGE)
            io->last_change = raft_last_index(io->raft) - count + 1 + i;
    }
    request->cb = done;
    return complete_later(io, (struct completion){ .append = request });
}

/* libraft cannot always undo a change of the configuration, but loading the log again does. */
static int truncate_log(struct raft_io *calls, raft_index first_dropped)
{
    struct io *io = calls->impl;
    log_file_truncate(io->log, first_dropped);
    io->must_restart |= first_dropped <= io->last_change;
    return 0;
}

/* With no trailing entries it is a leader's, which replaces the log. One of our own waits for the database.
 */
static int put_snapshot_later(struct raft_io *calls, unsigned trailing, struct raft_io_snapshot_put *request,
                              const struct raft_snapshot *snapshot, raft_io_snapshot_put_cb done)
{
    struct io *io = calls->impl;
    request->cb = done;
    if (trailing > 0) {
        io->trim.request = request;
        io->trim.snapshot = snapshot;
        return 0;
    }
    log_file_restart(io->log, snapshot);
    io->last_change = 0;
    return complete_later(io, (struct completion){ .put = request });
}

static int get_snapshot(struct raft_io *calls, struct raft_io_snapshot_get *request,
                        raft_io_snapshot_get_cb done)
{
    request->cb = done;
    return complete_later(calls->impl, (struct completion){ .get = request });
}

/* Some entries before the snapshot stay in memory, for a follower that is a little behind. */
static void trim_log(struct io *io)
{
    const struct raft_snapshot *snapshot = io->trim.snapshot;
    const struct raft_entry *entry;
    log_file_restart(io->log, snapshot);
    for (raft_index index = snapshot->index + 1; (entry = entry_at(io, index)) != NULL; index++)
        log_file_put_entry(io->log, entry);
    unsigned trailing = 1;
    for (size_t bytes = 0;
         bytes < io->log->kept_bytes * 3 / 2 && (entry = entry_at(io, snapshot->index - trailing)) != NULL;
         trailing++)
        bytes += entry->buf.len + ENTRY_OVERHEAD;
    raft_set_snapshot_trailing(io->raft, trailing);
    (void)complete_later(io, (struct completion){ .put = io->trim.request });
    io->trim.request = NULL;
}

/* ---- Sending ---- */

static bool send_frame(struct io *io, struct peer *peer, const struct raft_message *message)
{
    struct link *link = peer == NULL ? NULL : peer->link;
    if (link == NULL || !link->is_trusted || link->is_broken)
        return false;
    size_t place = link_begin_frame(link, FRAME_RAFT);
    put_integer(&link->out, 8, (int64_t)io->raft->id);
    put_integer(&link->out, 8, (int64_t)message->server_id);
    put_integer(&link->out, 8,
                message->type == RAFT_IO_APPEND_ENTRIES_RESULT ? peer->stamp_to_echo : milliseconds());
    put_message(&link->out, message);
    link_end_frame(link, place);
    return true;
}

/* A follower acknowledges no entry of an earlier term until it is committed, so sending cannot stop at one.
 */
static bool may_stop_at(const struct io *io, raft_index index)
{
    return index <= io->raft->commit_index || io_term_at(io, index) == io->raft->current_term;
}

/* libraft asks for all that a follower lacks to be sent at once. */
static bool send_entries(struct io *io, struct peer *peer, struct raft_message message)
{
    struct raft_append_entries *part = &message.append_entries;
    unsigned left = part->n_entries;
    for (bool may_stop = true;; may_stop = may_stop_at(io, part->prev_log_index)) {
        if (may_stop && peer != NULL && peer->link != NULL && link_backlog(peer->link) > MOST_BACKLOG)
            return false;
        part->n_entries = 0;
        for (size_t bytes = 0; part->n_entries < left && bytes < FRAME_BYTES;)
            bytes += part->entries[part->n_entries++].buf.len;
        if (!send_frame(io, peer, &message))
            return false;
        if ((left -= part->n_entries) == 0)
            return true;
        part->prev_log_index += part->n_entries;
        part->prev_log_term = part->entries[part->n_entries - 1].term;
        part->entries += part->n_entries;
    }
}

/* libraft acknowledges its whole log, though the end of that may be an earlier leader's; and a leader would
 * commit an earlier term's entry by counting its copies. */
static void limit_acknowledgement(const struct io *io, struct raft_append_entries_result *result)
{
    if (result->rejected == 0 && !io->is_answering_snapshot &&
        io_term_at(io, result->last_log_index) != io->raft->current_term)
        result->last_log_index = MIN(result->last_log_index, io->raft->commit_index);
}

/* Told that entries were not sent, libraft goes back to the last that the follower has acknowledged. If that
 * is none so far, it would offer a snapshot to one that needs only a few entries. */
static bool should_hear_of_failure(const struct io *io, const struct raft_message *message)
{
    const struct raft *raft = io->raft;
    for (unsigned i = 0; message->type == RAFT_IO_APPEND_ENTRIES && i < raft->configuration.n; i++) {
        if (raft->configuration.servers[i].id == message->server_id)
            return raft->leader_state.progress[i].match_index > 0;
    }
    return true;
}

/* A failure is reported later, since only then does libraft stop sending to that follower at every entry. */
static int send_message(struct raft_io *calls, struct raft_io_send *request,
                        const struct raft_message *original, raft_io_send_cb done)
{
    struct io *io = calls->impl;
    struct raft_message message = *original;
    struct peer *peer =
        message.server_address == NULL ? NULL : transport_peer(io->transport, message.server_address);
    if (message.type == RAFT_IO_APPEND_ENTRIES_RESULT)
        limit_acknowledgement(io, &message.append_entries_result);
    bool is_sent = message.type == RAFT_IO_APPEND_ENTRIES ? send_entries(io, peer, message)
                                                          : send_frame(io, peer, &message);
    request->cb = done;
    return complete_later(io, (struct completion){ .send = request,
                                                   .status = is_sent || !should_hear_of_failure(io, &message)
                                                                 ? 0
                                                                 : RAFT_NOCONNECTION });
}

/* ---- Completing ---- */

static void complete(struct io *io, struct completion completion)
{
    if (completion.send != NULL && completion.send->cb != NULL)
        completion.send->cb(completion.send, completion.status);
    if (completion.append != NULL)
        completion.append->cb(completion.append, 0);
    if (completion.put != NULL)
        completion.put->cb(completion.put, completion.status);
    if (completion.get != NULL) {
        struct raft_snapshot *snapshot = log_file_snapshot(io->log);
        completion.get->cb(completion.get, snapshot, snapshot == NULL ? RAFT_NOMEM : 0);
    }
}

/* Those that they lead to are left for the next call. */
static void complete_all(struct io *io)
{
    size_t length = io->completions.length;
    for (size_t offset = 0; offset < length; offset += sizeof(struct completion))
        complete(io, *(const struct completion *)(const void *)(io->completions.data + offset));
    bytes_drop_front(&io->completions, length);
}

static bool may_trim(const struct io *io)
{
    return io->trim.request != NULL && snapshot_commit(io->trim.snapshot->bufs) <= io->saved_commit;
}

bool io_settle(struct io *io)
{
    while (log_file_flush(io->log)) {
        if (io->completions.length > 0)
            complete_all(io);
        else if (may_trim(io))
            trim_log(io);
        else
            return true;
    }
    return false;
}

/* libraft has stopped by now, and only frees what it is told of. */
static void close_io(struct raft_io *calls, raft_io_close_cb done)
{
    struct io *io = calls->impl;
    if (io->trim.request != NULL)
        io->trim.request->cb(io->trim.request, RAFT_CANCELED);
    while (io->completions.length > 0)
        complete_all(io);
    bytes_free(&io->completions);
    done(calls);
}

/* ---- Receiving ---- */

/* libraft rejects entries that its snapshot has replaced, and a leader with an older snapshot would offer
 * them for ever. They were committed, so they match. */
static void skip_replaced_entries(const struct io *io, struct raft_message *message)
{
    struct raft_append_entries *entries = &message->append_entries;
    raft_index last_replaced = io->raft->log.snapshot.last_index;
    if (entries->prev_log_index >= last_replaced)
        return;
    raft_index count = last_replaced - entries->prev_log_index;
    if (count < entries->n_entries) {
        entries->n_entries -= (unsigned)count;
        memmove(entries->entries, entries->entries + count, entries->n_entries * sizeof *entries->entries);
    } else {
        message_free(message);
    }
    entries->prev_log_index = last_replaced;
    entries->prev_log_term = io->raft->log.snapshot.last_term;
}

/* libraft would commit an earlier leader's entries that lie beyond those which the message vouches for. And
 * it may fail an assertion if it is left to undo a change of the configuration; see truncate_log. */
static void amend_entries(struct io *io, struct raft_message *message)
{
    struct raft_append_entries *entries = &message->append_entries;
    if (io->is_congested)
        message_free(message);
    skip_replaced_entries(io, message);
    entries->leader_commit = MIN(entries->leader_commit, entries->prev_log_index + entries->n_entries);
    if (io->raft->state != RAFT_LEADER || entries->term > io->raft->current_term)
        io->raft->configuration_uncommitted_index = 0;
}

/* A snapshot has no rows, so it is taken only once the database has them. The leader keeps offering it. */
static bool is_ready_for(struct io *io, struct peer *from, const struct raft_install_snapshot *snapshot)
{
    if (snapshot->term < io->raft->current_term || io->trim.request != NULL)
        return false;
    bool is_ready = snapshot_commit(&snapshot->data) <= io->saved_commit ||
                    snapshot->last_index <= io->log->snapshot_index ||
                    io_term_at(io, snapshot->last_index) == snapshot->last_term;
    io->copy_source = is_ready ? NULL : from;
    return is_ready;
}

/* Before it was restarted, the node may have promised a leader to elect no other for a while. */
static bool may_vote(const struct io *io, const struct raft_request_vote *request)
{
    return request->disrupt_leader || io->raft->current_term <= 1 ||
           milliseconds() - io->started_at >= ELECTION_TIMEOUT;
}

/* False if it is to be dropped. */
static bool admit(struct io *io, struct peer *from, int64_t stamp, struct raft_message *message)
{
    switch (message->type) {
    case RAFT_IO_APPEND_ENTRIES:
        from->stamp_to_echo = stamp;
        amend_entries(io, message);
        return true;
    case RAFT_IO_APPEND_ENTRIES_RESULT:
        if (message->append_entries_result.term == io->raft->current_term && stamp <= milliseconds())
            from->echoed_stamp = MAX(from->echoed_stamp, stamp);
        return true;
    case RAFT_IO_INSTALL_SNAPSHOT:
        from->stamp_to_echo = stamp;
        return is_ready_for(io, from, &message->install_snapshot);
    case RAFT_IO_REQUEST_VOTE:
        message->request_vote.candidate_id = message->server_id;
        return may_vote(io, &message->request_vote);
    default:
        return true;
    }
}

void io_receive(struct io *io, struct peer *from, struct reader *body)
{
    struct raft_message message;
    raft_id sender = (raft_id)take_integer(body, 8);
    raft_id receiver = (raft_id)take_integer(body, 8);
    int64_t stamp = take_integer(body, 8);
    if (io->receive == NULL || io->must_restart || sender == 0 || receiver != io->raft->id ||
        !take_message(body, &message))
        return;
    message.server_id = sender;
    message.server_address = from->address;
    bool is_routine =
        (message.type == RAFT_IO_APPEND_ENTRIES || message.type == RAFT_IO_APPEND_ENTRIES_RESULT) &&
        message.append_entries.term == io->raft->current_term;
    if ((!is_routine && !io_settle(io)) || io->raft->state == RAFT_UNAVAILABLE ||
        !admit(io, from, stamp, &message)) {
        message_free(&message);
        return;
    }
    io->is_answering_snapshot = message.type == RAFT_IO_INSTALL_SNAPSHOT;
    io->receive(&io->calls, &message);
    io->is_answering_snapshot = false;
    if (!is_routine)
        (void)io_settle(io);
}

/* ---- Time ---- */

void io_tick(struct io *io)
{
    if (io_settle(io))
        io->tick(&io->calls);
}

void io_announce_commit(struct io *io)
{
    for (unsigned i = 0; i < io->raft->configuration.n; i++)
        io->raft->leader_state.progress[i].last_send = 0;
    io_tick(io);
}

/* A follower that has heard from the leader votes for nobody until its election timeout has passed. */
int64_t io_lease(struct io *io)
{
    const struct raft_configuration *configuration = &io->raft->configuration;
    int64_t stamps[MX_MOST_NODES];
    int count = 0;
    for (const struct raft_server *server = configuration->servers;
         server < configuration->servers + configuration->n; server++) {
        if (server->role != RAFT_VOTER || count == MX_MOST_NODES)
            continue;
        const struct peer *peer = transport_peer(io->transport, server->address);
        int64_t stamp = server->id == io->raft->id ? milliseconds() : peer == NULL ? 0 : peer->echoed_stamp;
        int place = count++;
        for (; place > 0 && stamps[place - 1] < stamp; place--)
            stamps[place] = stamps[place - 1];
        stamps[place] = stamp;
    }
    return count == 0 ? 0 : stamps[count / 2] + LEASE;
}

static raft_time read_clock(struct raft_io *calls)
{
    (void)calls;
    return (raft_time)milliseconds();
}

static int choose(struct raft_io *calls, int least, int most)
{
    (void)calls;
    return least + (int)arc4random_uniform((uint32_t)(most - least));
}

static int initialize(struct raft_io *calls, raft_id id, const char *address)
{
    (void)calls;
    (void)id;
    (void)address;
    return 0;
}

static int start(struct raft_io *calls, unsigned interval, raft_io_tick_cb tick, raft_io_recv_cb receive)
{
    (void)interval;
    struct io *io = calls->impl;
    io->tick = tick;
    io->receive = receive;
    io->started_at = milliseconds();
    return 0;
}

struct raft_io *io_start(struct io *io)
{
    io->calls = (struct raft_io){ .version = 1,
                                  .impl = io,
                                  .init = initialize,
                                  .close = close_io,
                                  .load = load,
                                  .start = start,
                                  .set_term = set_term,
                                  .set_vote = set_vote,
                                  .send = send_message,
                                  .append = append,
                                  .truncate = truncate_log,
                                  .snapshot_put = put_snapshot_later,
                                  .snapshot_get = get_snapshot,
                                  .time = read_clock,
                                  .random = choose };
    return &io->calls;
}
