/* A buffer grows only as bytes arrive, whatever length a message claims, and does not stay large. */
#include "server/wire/wire.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "net/monotonic.h"

enum {
    SMALLEST_READ = 2048,
    FULL_OUTPUT = 32 * 1024,
    LARGEST_KEPT = 128 * 1024
};

/* In microseconds. */
enum {
    LONGEST_POLL = 50,
    LONGEST_QUICK_REQUEST = 100,
    SHORTEST_TIME_SLICE = 1000,
    SHORTEST_BACKOFF = 10 * 1000,
    LONGEST_BACKOFF = 10 * 1000 * 1000
};

/* Of all the process's threads. */
static struct {
    _Atomic int64_t reads;
    _Atomic int64_t resumes_at;
    _Atomic int64_t backoff;
} polling;

/* A client that is near and busy answers sooner than a thread can sleep and be woken. So the thread yields,
 * and polls for a moment if the client was that quick last time. But a yield to a long query, or to another
 * program, lasts for a time slice in which few requests are served. After one such nobody polls for a while,
 * which grows for as long as that keeps happening. */
static bool poll_briefly(const struct wire *wire, int64_t since)
{
    int64_t reads = ++polling.reads;
    int64_t resumed_at = polling.resumes_at;
    if (since < resumed_at)
        return false;
    int64_t waited;
    bool is_readable;
    do {
        sched_yield();
        is_readable = poll(&(struct pollfd){ .fd = wire->socket, .events = POLLIN }, 1, 0) != 0;
        waited = microseconds() - since;
    } while (!is_readable && wire->was_quick && waited < LONGEST_POLL);
    if (waited > SHORTEST_TIME_SLICE + LONGEST_QUICK_REQUEST * (polling.reads - reads) &&
        polling.resumes_at == resumed_at) {
        bool is_again = since - resumed_at < SHORTEST_BACKOFF;
        polling.backoff = is_again ? MIN(4 * polling.backoff, LONGEST_BACKOFF) : SHORTEST_BACKOFF;
        polling.resumes_at = since + waited + polling.backoff;
    }
    return is_readable;
}

static bool read_more(struct wire *wire)
{
    struct bytes *in = &wire->in;
    bytes_drop_front(in, wire->taken);
    wire->taken = 0;
    if (in->length == 0 && in->capacity > LARGEST_KEPT)
        bytes_free(in);
    if (!bytes_reserve(in, SMALLEST_READ))
        return false;
    size_t room = MIN(in->capacity - in->length - 1, (size_t)INT_MAX);
    int64_t since = microseconds();
    bool sleeps = (wire->tls == NULL || !SSL_has_pending(wire->tls)) && !poll_briefly(wire, since);
    ssize_t count;
    do
        count = wire->tls != NULL ? SSL_read(wire->tls, in->data + in->length, (int)room)
                                  : recv(wire->socket, in->data + in->length, room, 0);
    while (count < 0 && wire->tls == NULL && errno == EINTR);
    if (sleeps)
        wire->was_quick = microseconds() - since < 2 * (int64_t)LONGEST_POLL;
    in->length += (size_t)MAX(count, 0);
    return count > 0;
}

static bool await_bytes(struct wire *wire, size_t count, struct reader *reader)
{
    while (wire->in.length - wire->taken < count) {
        if (wire->is_broken || !read_more(wire))
            return false;
    }
    *reader = (struct reader){ .next = wire->in.data + wire->taken, .left = count };
    return true;
}

enum wire_status wire_read(struct wire *wire, size_t longest, char *type, struct reader *body)
{
    size_t head = type != NULL ? 5 : 4;
    if (!await_bytes(wire, head, body))
        return WIRE_CLOSED;
    if (type != NULL)
        *type = (char)take_integer(body, 1);
    int64_t length = take_integer(body, 4) - 4;
    if (length < 0 || (size_t)length > longest)
        return WIRE_TOO_LONG;
    if (!await_bytes(wire, head + (size_t)length, body))
        return WIRE_CLOSED;
    wire->taken += body->left;
    (void)take_bytes(body, head);
    return WIRE_OK;
}

struct bytes *wire_begin(struct wire *wire, char type)
{
    put_integer(&wire->out, 1, type);
    wire->length_place = put_length_later(&wire->out);
    return &wire->out;
}

void wire_end(struct wire *wire)
{
    put_length_now(&wire->out, wire->length_place, 4);
    if (wire->out.length >= FULL_OUTPUT || wire->out.is_failed)
        (void)wire_flush(wire);
}

void wire_send_empty(struct wire *wire, char type)
{
    (void)wire_begin(wire, type);
    wire_end(wire);
}

bool wire_flush(struct wire *wire)
{
    struct bytes *out = &wire->out;
    wire->is_broken |= out->is_failed;
    for (size_t sent = 0; sent < out->length && !wire->is_broken;) {
        size_t size = MIN(out->length - sent, (size_t)INT_MAX);
        ssize_t count = wire->tls != NULL ? SSL_write(wire->tls, out->data + sent, (int)size)
                                          : send(wire->socket, out->data + sent, size, MSG_NOSIGNAL);
        wire->is_broken = count <= 0 && (wire->tls != NULL || errno != EINTR);
        sent += (size_t)MAX(count, 0);
    }
    out->length = 0;
    if (out->capacity > LARGEST_KEPT)
        bytes_free(out);
    return !wire->is_broken;
}

/* What came before the handshake could be anyone's, and must not pass for the client's. */
bool wire_start_tls(struct wire *wire, SSL_CTX *context)
{
    if (wire->taken < wire->in.length || !wire_flush(wire))
        return false;
    wire->tls = SSL_new(context);
    wire->is_broken =
        wire->tls == NULL || SSL_set_fd(wire->tls, wire->socket) != 1 || SSL_accept(wire->tls) != 1;
    return !wire->is_broken;
}

void wire_free(struct wire *wire)
{
    if (wire->tls != NULL && !wire->is_broken)
        (void)SSL_shutdown(wire->tls);
    SSL_free(wire->tls);
    bytes_free(&wire->in);
    bytes_free(&wire->out);
}
