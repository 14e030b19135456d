/* The links of one node. It dials each peer, and sends its statuses and Raft's messages over that link; only
 * statuses come back. So what it knows of a peer is from whoever really answers at that address. */
#ifndef CLUSTER_TRANSPORT_H
#define CLUSTER_TRANSPORT_H

#include <poll.h>

#include "cluster/status.h"

enum {
    MOST_PEERS = 32,
    MOST_CALLERS = 64
};

struct peer {
    char address[MX_ADDRESS_SIZE]; /* "" if the place is free */
    int64_t wanted_at;
    struct status status; /* its last answer, or zeroed */

    struct link *link; /* or NULL */
    int resolver;      /* a pipe on which its address is awaited, or -1 */
    unsigned attempts;
    int64_t due_at; /* of the next attempt, or the next status */

    /* io.c's: the stamps of its last request, and of the last of ours that it has answered. */
    int64_t stamp_to_echo;
    int64_t echoed_stamp;
};

struct transport_calls {
    void (*receive)(void *context, struct peer *from, struct reader *message);
    void (*send_copy)(void *context, struct link **link); /* takes the link, if it can */
    bool (*is_removed)(void *context, const struct status *caller);
};

/* Set the members down to `context`, and zero the rest. */
struct transport {
    const struct credentials *credentials;
    const int *listeners;
    int listener_count;
    const struct status *own;
    const struct transport_calls *calls;
    void *context;

    struct peer peers[MOST_PEERS];
    struct link *callers[MOST_CALLERS];
    struct {
        uint64_t digest;
        int64_t until;
    } complaints[MOST_PEERS]; /* that are not to be logged again yet */
};

void transport_close(struct transport *transport);

/* Finds or adds a peer, which is dialled until ten seconds after the last such call. NULL for this node, or
 * if there is no room. */
struct peer *transport_peer(struct transport *transport, const char *address);

/* Whether it has answered within the last second. */
bool peer_is_in_touch(const struct peer *peer);

/* Waits that many milliseconds for the network, or for the eventfd `other`, and hands on what has come. */
void transport_receive(struct transport *transport, int other, int timeout);

/* Dials, sends statuses, and gives up on those that are silent. */
void transport_tick(struct transport *transport);

void transport_send(struct transport *transport);

/* Logs that a node is refused, once a minute at most. */
void transport_complain(struct transport *transport, const char *address, const char *reason);

#endif
