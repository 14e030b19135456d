/* Dialling and accepting, and checking who is at the other end. */
#include "cluster/transport.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "net/log.h"
#include "net/monotonic.h"

enum {
    MOST_POLLED = MOST_PEERS + MOST_CALLERS + 32 /* the rest for the listeners and the eventfd */
};

/* In milliseconds. */
enum {
    STATUS_INTERVAL = 100,
    DIAL_INTERVAL = 100,
    IN_TOUCH = 1000,
    FORGET_AFTER = 10000,
    COMPLAINT_INTERVAL = 60000
};

void transport_complain(struct transport *transport, const char *address, const char *reason)
{
    uint64_t digest = raft_digest(reason, raft_digest(address, 0));
    int64_t now = milliseconds();
    size_t free_place = MOST_PEERS;
    for (size_t i = 0; i < MOST_PEERS; i++) {
        if (transport->complaints[i].until <= now)
            free_place = i;
        else if (transport->complaints[i].digest == digest)
            return;
    }
    if (free_place == MOST_PEERS)
        return;
    transport->complaints[free_place].digest = digest;
    transport->complaints[free_place].until = now + COMPLAINT_INTERVAL;
    (void)log_line("The node %s is refused: %s.", address, reason);
}

static void close_if_gone(struct transport *transport, struct link **link)
{
    if (*link == NULL || (!(*link)->is_broken && milliseconds() - (*link)->heard_at < LINK_SILENCE))
        return;
    if ((*link)->has_wrong_key)
        transport_complain(transport, (*link)->name, "it has another cluster key");
    link_close(link);
}

/* ---- Peers ---- */

static void forget(struct peer *peer)
{
    link_close(&peer->link);
    if (peer->address[0] != '\0' && peer->resolver >= 0)
        close(peer->resolver);
    *peer = (struct peer){ 0 };
}

void transport_close(struct transport *transport)
{
    for (size_t i = 0; i < MOST_PEERS; i++)
        forget(&transport->peers[i]);
    for (size_t i = 0; i < MOST_CALLERS; i++)
        link_close(&transport->callers[i]);
}

struct peer *transport_peer(struct transport *transport, const char *address)
{
    struct peer *found = NULL;
    if (strcmp(address, transport->credentials->address) == 0)
        return NULL;
    for (struct peer *peer = transport->peers; peer < transport->peers + MOST_PEERS; peer++) {
        if (strcmp(peer->address, address) == 0) {
            peer->wanted_at = milliseconds();
            return peer;
        }
        found = found == NULL && peer->address[0] == '\0' ? peer : found;
    }
    if (found != NULL) {
        *found = (struct peer){ .wanted_at = milliseconds(), .resolver = -1 };
        (void)snprintf(found->address, sizeof found->address, "%s", address);
    }
    return found;
}

bool peer_is_in_touch(const struct peer *peer)
{
    return peer != NULL && peer->link != NULL && peer->link->is_trusted &&
           milliseconds() - peer->status.node.contact / 1000 < IN_TOUCH;
}

/* ---- Dialling ---- */

struct lookup {
    char name[MX_ADDRESS_SIZE];
    unsigned attempt;
    int answer;
};

/* A thread, since a name server may take its time. */
static void *look_up(void *argument)
{
    struct lookup *lookup = argument;
    struct sockaddr_storage address;
    (void)!write(lookup->answer, &address, link_resolve(lookup->name, lookup->attempt, &address));
    close(lookup->answer);
    free(lookup);
    return NULL;
}

static void begin_dialling(struct peer *peer)
{
    int ends[2];
    pthread_t thread;
    struct lookup *lookup = malloc(sizeof *lookup);
    if (lookup == NULL || pipe2(ends, O_CLOEXEC) != 0) {
        free(lookup);
        return;
    }
    *lookup = (struct lookup){ .attempt = peer->attempts++, .answer = ends[1] };
    memcpy(lookup->name, peer->address, sizeof lookup->name);
    peer->resolver = ends[0];
    if (pthread_create(&thread, NULL, look_up, lookup) == 0) {
        pthread_detach(thread);
    } else {
        close(ends[1]);
        free(lookup);
    }
}

static void finish_dialling(struct transport *transport, struct peer *peer)
{
    struct sockaddr_storage address;
    ssize_t size = read(peer->resolver, &address, sizeof address);
    close(peer->resolver);
    peer->resolver = -1;
    if (size <= 0)
        transport_complain(transport, peer->address, "its name cannot be looked up");
    else if ((peer->link = link_connect(transport->credentials, &address, (socklen_t)size)) != NULL) {
        memcpy(peer->link->name, peer->address, sizeof peer->address);
        status_send(peer->link, transport->own, peer->address);
    }
}

void transport_tick(struct transport *transport)
{
    int64_t now = milliseconds();
    for (struct peer *peer = transport->peers; peer < transport->peers + MOST_PEERS; peer++) {
        close_if_gone(transport, &peer->link);
        if (peer->address[0] != '\0' && now - peer->wanted_at > FORGET_AFTER)
            forget(peer);
        if (peer->address[0] == '\0' || now < peer->due_at)
            continue;
        peer->due_at = now + (peer->link != NULL ? STATUS_INTERVAL : DIAL_INTERVAL);
        if (peer->link != NULL)
            status_send(peer->link, transport->own, peer->address);
        else if (peer->resolver < 0)
            begin_dialling(peer);
    }
    for (size_t i = 0; i < MOST_CALLERS; i++)
        close_if_gone(transport, &transport->callers[i]);
}

/* ---- Receiving ---- */

static bool check_status(struct transport *transport, struct link *link, struct reader *body,
                         struct status *status)
{
    const char *fault = status_take(body, transport->own, status);
    if (fault == NULL && strcmp(status->node.address, link->name) != 0)
        fault = "the node at that address has another --node";
    if (fault != NULL)
        transport_complain(transport, link->name, fault);
    link->is_trusted = fault == NULL;
    return link->is_trusted;
}

static void read_answers(struct transport *transport, struct peer *peer)
{
    enum frame_type type;
    struct reader body;
    link_receive(peer->link);
    while (link_next_frame(peer->link, &type, &body)) {
        struct status status;
        if (type == FRAME_STATUS && check_status(transport, peer->link, &body, &status))
            peer->status = status;
        else
            peer->link->is_broken = true;
    }
    close_if_gone(transport, &peer->link);
}

/* One that is refused is answered too, so that it can say why. */
static void answer(struct transport *transport, struct link *link, struct reader *body)
{
    struct status caller;
    struct status own = *transport->own;
    if (check_status(transport, link, body, &caller)) {
        (void)transport_peer(transport, link->name);
        own.says_removed = transport->calls->is_removed(transport->context, &caller);
    }
    status_send(link, &own, link->name);
    link_send(link);
    link->is_broken |= !link->is_trusted;
}

static void read_caller(struct transport *transport, struct link **link)
{
    enum frame_type type;
    struct reader body;
    link_receive(*link);
    while (*link != NULL && link_next_frame(*link, &type, &body)) {
        struct peer *peer = (*link)->is_trusted ? transport_peer(transport, (*link)->name) : NULL;
        if (type == FRAME_STATUS)
            answer(transport, *link, &body);
        else if (type == FRAME_RAFT && peer != NULL)
            transport->calls->receive(transport->context, peer, &body);
        else if (type == FRAME_WANT_COPY && peer != NULL)
            transport->calls->send_copy(transport->context, link);
        else
            (*link)->is_broken = true;
    }
    close_if_gone(transport, link);
}

/* Without room, it takes the place of the oldest that has proved nothing. */
static void accept_caller(struct transport *transport, int listener)
{
    struct link *link = link_accept(transport->credentials, listener);
    struct link **place = NULL;
    for (struct link **each = transport->callers;
         each < transport->callers + MOST_CALLERS && (place == NULL || *place != NULL); each++) {
        if (*each == NULL ||
            (!(*each)->is_trusted && (place == NULL || (*each)->heard_at < (*place)->heard_at)))
            place = each;
    }
    if (link != NULL && place != NULL) {
        link_close(place);
        *place = link;
    } else {
        link_close(&link);
    }
}

static struct pollfd interest_of(const struct link *link, int *timeout)
{
    if (link != NULL && link->has_more_to_read)
        *timeout = 0;
    return link == NULL ? (struct pollfd){ .fd = -1 }
                        : (struct pollfd){ .fd = link->socket, .events = link_events(link) };
}

static bool is_ready(const struct link *link, const struct pollfd *polled)
{
    return link != NULL && (polled->revents != 0 || link->has_more_to_read);
}

void transport_receive(struct transport *transport, int other, int timeout)
{
    struct pollfd polled[MOST_POLLED];
    struct pollfd *callers = polled + MOST_PEERS;
    struct pollfd *listeners = callers + MOST_CALLERS;
    for (size_t i = 0; i < MOST_PEERS; i++) {
        const struct peer *peer = &transport->peers[i];
        polled[i] = peer->address[0] != '\0' && peer->resolver >= 0
                        ? (struct pollfd){ .fd = peer->resolver, .events = POLLIN }
                        : interest_of(peer->link, &timeout);
    }
    for (size_t i = 0; i < MOST_CALLERS; i++)
        callers[i] = interest_of(transport->callers[i], &timeout);
    for (int i = 0; i <= transport->listener_count; i++)
        listeners[i] = (struct pollfd){ .fd = i < transport->listener_count ? transport->listeners[i] : other,
                                        .events = POLLIN };
    if (poll(polled, (nfds_t)(listeners + transport->listener_count + 1 - polled), timeout) < 0)
        return;
    if (listeners[transport->listener_count].revents != 0)
        (void)eventfd_read(other, &(eventfd_t){ 0 });
    for (size_t i = 0; i < MOST_PEERS; i++) {
        if (is_ready(transport->peers[i].link, &polled[i]))
            read_answers(transport, &transport->peers[i]);
        else if (polled[i].revents != 0)
            finish_dialling(transport, &transport->peers[i]);
    }
    for (size_t i = 0; i < MOST_CALLERS; i++) {
        if (is_ready(transport->callers[i], &callers[i]))
            read_caller(transport, &transport->callers[i]);
    }
    for (int i = 0; i < transport->listener_count; i++) {
        if (listeners[i].revents != 0)
            accept_caller(transport, transport->listeners[i]);
    }
}

void transport_send(struct transport *transport)
{
    for (size_t i = 0; i < MOST_PEERS + MOST_CALLERS; i++) {
        struct link *link = i < MOST_PEERS ? transport->peers[i].link : transport->callers[i - MOST_PEERS];
        if (link != NULL)
            link_send(link);
    }
}
