/* Numbers are in network order, of 8 bytes unless it says otherwise.
 *
 *     an entry      term, type (1), size (4), bytes
 *     a snapshot    index, term, commit, its configuration's index, count (1) of servers
 *     a server      id, role (1), address and NUL
 *     a message     type (1), term, and the other members of libraft's structure */
#include "cluster/message.h"

#include <string.h>

enum {
    ENTRY_HEAD_BYTES = 13
};

static void put_number(struct bytes *out, unsigned long long number)
{
    put_integer(out, 8, (int64_t)number);
}

static unsigned long long take_number(struct reader *in)
{
    return (unsigned long long)take_integer(in, 8);
}

void put_entry(struct bytes *out, const struct raft_entry *entry)
{
    put_number(out, entry->term);
    put_integer(out, 1, entry->type);
    put_integer(out, 4, (int64_t)entry->buf.len);
    put_bytes(out, entry->buf.base, entry->buf.len);
}

struct raft_entry take_entry(struct reader *in)
{
    struct raft_entry entry = { .term = take_number(in) };
    entry.type = (unsigned short)take_integer(in, 1);
    entry.buf.len = (uint32_t)take_integer(in, 4);
    entry.buf.base = (void *)take_bytes(in, entry.buf.len);
    in->is_malformed |=
        entry.term == 0 || entry.buf.len == 0 || (entry.type != RAFT_COMMAND && entry.type != RAFT_CHANGE);
    return entry;
}

/* ---- Snapshots ---- */

bool snapshot_make_data(int64_t commit, struct raft_buffer **buffers, unsigned *count)
{
    int64_t *data = raft_malloc(sizeof *data);
    if (data == NULL || (*buffers = raft_malloc(sizeof **buffers)) == NULL) {
        raft_free(data);
        return false;
    }
    *data = commit;
    **buffers = (struct raft_buffer){ data, sizeof *data };
    *count = 1;
    return true;
}

int64_t snapshot_commit(const struct raft_buffer *data)
{
    return *(const int64_t *)data->base;
}

void put_snapshot(struct bytes *out, const struct raft_snapshot *snapshot)
{
    put_number(out, snapshot->index);
    put_number(out, snapshot->term);
    put_integer(out, 8, snapshot_commit(snapshot->bufs));
    put_number(out, snapshot->configuration_index);
    put_integer(out, 1, snapshot->configuration.n);
    for (unsigned i = 0; i < snapshot->configuration.n; i++) {
        const struct raft_server *server = &snapshot->configuration.servers[i];
        put_number(out, server->id);
        put_integer(out, 1, server->role);
        put_string(out, server->address);
    }
}

struct raft_snapshot *take_snapshot(struct reader *in)
{
    struct raft_snapshot *snapshot = raft_calloc(1, sizeof *snapshot);
    in->is_malformed |= snapshot == NULL;
    if (snapshot == NULL)
        return NULL;
    snapshot->index = take_number(in);
    snapshot->term = take_number(in);
    in->is_malformed |= !snapshot_make_data(take_integer(in, 8), &snapshot->bufs, &snapshot->n_bufs);
    snapshot->configuration_index = take_number(in);
    for (int64_t count = take_integer(in, 1); count > 0 && !in->is_malformed; count--) {
        raft_id id = take_number(in);
        int role = (int)take_integer(in, 1);
        const char *address = take_string(in);
        in->is_malformed |=
            id == 0 || raft_configuration_add(&snapshot->configuration, id, address, role) != 0;
    }
    if (!in->is_malformed)
        return snapshot;
    snapshot_free(snapshot);
    return NULL;
}

void snapshot_free(struct raft_snapshot *snapshot)
{
    if (snapshot == NULL)
        return;
    raft_configuration_close(&snapshot->configuration);
    if (snapshot->n_bufs > 0)
        raft_free(snapshot->bufs->base);
    raft_free(snapshot->bufs);
    raft_free(snapshot);
}

/* ---- Messages ---- */

static void put_numbers(struct bytes *out, unsigned long long term, unsigned long long first,
                        unsigned long long second)
{
    put_number(out, term);
    put_number(out, first);
    put_number(out, second);
}

static void take_numbers(struct reader *in, unsigned long long *term, unsigned long long *first,
                         unsigned long long *second)
{
    *term = take_number(in);
    *first = take_number(in);
    *second = take_number(in);
}

void put_message(struct bytes *out, const struct raft_message *message)
{
    const struct raft_append_entries *append = &message->append_entries;
    const struct raft_append_entries_result *appended = &message->append_entries_result;
    const struct raft_request_vote *vote = &message->request_vote;
    const struct raft_request_vote_result *voted = &message->request_vote_result;
    const struct raft_install_snapshot *install = &message->install_snapshot;
    const struct raft_timeout_now *timeout = &message->timeout_now;
    put_integer(out, 1, message->type);
    switch (message->type) {
    case RAFT_IO_APPEND_ENTRIES:
        put_numbers(out, append->term, append->prev_log_index, append->prev_log_term);
        put_number(out, append->leader_commit);
        put_number(out, append->n_entries);
        for (unsigned i = 0; i < append->n_entries; i++)
            put_entry(out, &append->entries[i]);
        break;
    case RAFT_IO_APPEND_ENTRIES_RESULT:
        put_numbers(out, appended->term, appended->rejected, appended->last_log_index);
        break;
    case RAFT_IO_REQUEST_VOTE:
        put_numbers(out, vote->term, vote->last_log_index, vote->last_log_term);
        put_integer(out, 1, vote->disrupt_leader);
        put_integer(out, 1, vote->pre_vote);
        break;
    case RAFT_IO_REQUEST_VOTE_RESULT:
        put_number(out, voted->term);
        put_integer(out, 1, voted->vote_granted);
        put_integer(out, 1, voted->pre_vote);
        break;
    case RAFT_IO_INSTALL_SNAPSHOT:
        put_number(out, install->term);
        put_snapshot(out,
                     &(struct raft_snapshot){ install->last_index, install->last_term, install->conf,
                                              install->conf_index, (struct raft_buffer *)&install->data, 1 });
        break;
    default:
        put_numbers(out, timeout->term, timeout->last_log_index, timeout->last_log_term);
    }
}

/* The entries share one copy of the rest of the message. */
static void take_entries(struct reader *in, struct raft_append_entries *append)
{
    unsigned long long count = take_number(in);
    in->is_malformed |= count > in->left / ENTRY_HEAD_BYTES;
    if (count == 0 || in->is_malformed)
        return;
    char *batch = raft_malloc(in->left);
    append->entries = batch == NULL ? NULL : raft_calloc(count, sizeof *append->entries);
    if (append->entries == NULL) {
        raft_free(batch);
        in->is_malformed = true;
        return;
    }
    in->next = memcpy(batch, in->next, in->left);
    append->n_entries = (unsigned)count;
    for (unsigned i = 0; i < count; i++) {
        append->entries[i] = take_entry(in);
        append->entries[i].batch = batch;
    }
}

static void take_install(struct reader *in, struct raft_install_snapshot *install)
{
    raft_term term = take_number(in);
    struct raft_snapshot *snapshot = take_snapshot(in);
    if (snapshot == NULL)
        return;
    *install = (struct raft_install_snapshot){ term,
                                               snapshot->index,
                                               snapshot->term,
                                               snapshot->configuration,
                                               snapshot->configuration_index,
                                               snapshot->bufs[0] };
    raft_free(snapshot->bufs);
    raft_free(snapshot);
}

bool take_message(struct reader *in, struct raft_message *message)
{
    struct raft_append_entries *append = &message->append_entries;
    struct raft_append_entries_result *appended = &message->append_entries_result;
    struct raft_request_vote *vote = &message->request_vote;
    struct raft_request_vote_result *voted = &message->request_vote_result;
    struct raft_timeout_now *timeout = &message->timeout_now;
    memset(message, 0, sizeof *message);
    message->type = (unsigned short)take_integer(in, 1);
    switch (message->type) {
    case RAFT_IO_APPEND_ENTRIES:
        take_numbers(in, &append->term, &append->prev_log_index, &append->prev_log_term);
        append->leader_commit = take_number(in);
        take_entries(in, append);
        break;
    case RAFT_IO_APPEND_ENTRIES_RESULT:
        take_numbers(in, &appended->term, &appended->rejected, &appended->last_log_index);
        break;
    case RAFT_IO_REQUEST_VOTE:
        take_numbers(in, &vote->term, &vote->last_log_index, &vote->last_log_term);
        vote->disrupt_leader = take_integer(in, 1) != 0;
        vote->pre_vote = take_integer(in, 1) != 0;
        break;
    case RAFT_IO_REQUEST_VOTE_RESULT:
        voted->term = take_number(in);
        voted->vote_granted = take_integer(in, 1) != 0;
        voted->pre_vote = (raft_tribool)take_integer(in, 1);
        break;
    case RAFT_IO_INSTALL_SNAPSHOT:
        take_install(in, &message->install_snapshot);
        break;
    case RAFT_IO_TIMEOUT_NOW:
        take_numbers(in, &timeout->term, &timeout->last_log_index, &timeout->last_log_term);
        break;
    default:
        return false;
    }
    if (!reader_is_done(in))
        message_free(message);
    return reader_is_done(in);
}

void message_free(struct raft_message *message)
{
    struct raft_append_entries *append = &message->append_entries;
    if (message->type == RAFT_IO_APPEND_ENTRIES && append->entries != NULL) {
        raft_free(append->entries[0].batch);
        raft_free(append->entries);
        append->entries = NULL;
        append->n_entries = 0;
    } else if (message->type == RAFT_IO_INSTALL_SNAPSHOT) {
        raft_configuration_close(&message->install_snapshot.conf);
        raft_free(message->install_snapshot.data.base);
    }
}
