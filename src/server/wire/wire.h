/* The messages of one client's socket, in the clear or through TLS. Reads and writes block. */
#ifndef SERVER_WIRE_WIRE_H
#define SERVER_WIRE_WIRE_H

#include <openssl/types.h>

#include "net/bytes.h"

struct wire {
    int socket;
    SSL *tls; /* or NULL */
    bool is_broken;
    struct bytes in;
    size_t taken; /* of `in` */
    struct bytes out;
    size_t length_place; /* of the message that is being put in `out` */
    bool was_quick;      /* the last read that slept was soon woken */
};

enum wire_status {
    WIRE_OK,
    WIRE_CLOSED,
    WIRE_TOO_LONG /* or too short to be a message */
};

/* `type` is NULL for a start-up packet, which has none. The body is valid until the next read. */
enum wire_status wire_read(struct wire *wire, size_t longest, char *type, struct reader *body);

/* A message is put in wire->out between these two. The second sends what has gathered, if that is much. */
struct bytes *wire_begin(struct wire *wire, char type);
void wire_end(struct wire *wire);
void wire_send_empty(struct wire *wire, char type);

/* False once the client cannot be written to. */
bool wire_flush(struct wire *wire);

/* After the client has been told to begin its handshake. */
bool wire_start_tls(struct wire *wire, SSL_CTX *context);

/* It leaves the socket open. */
void wire_free(struct wire *wire);

#endif
