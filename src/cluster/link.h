/* A link is a TCP connection between two nodes, which prove the cluster key to each other as the pre-shared
 * key of TLS 1.3. It never blocks. What goes over it is frames:
 *
 *     | length of the rest (4) | enum frame_type (1) | body | */
#ifndef CLUSTER_LINK_H
#define CLUSTER_LINK_H

#include <netdb.h>
#include <openssl/sha.h>
#include <openssl/types.h>

#include "mxengine.h"
#include "net/bytes.h"

enum {
    LONGEST_ADDRESS = 255, /* of a node, which is its identity in TLS */
    LINK_SILENCE = 3000    /* milliseconds, after which the other end is taken to be gone */
};

enum frame_type {
    FRAME_STATUS = 'S',
    FRAME_RAFT = 'R',
    FRAME_WANT_COPY = 'W',
    FRAME_FILE = 'F', /* the name of the copy's next file */
    FRAME_DATA = 'D', /* more of that; or empty, to show that the copy is still being made */
    FRAME_END = 'E',
};

struct credentials {
    const char *address;
    unsigned char key[SHA256_DIGEST_LENGTH];
    SSL_CTX *tls;
};

/* Set `address` first. It logs why it fails. */
bool credentials_load(struct credentials *credentials, const char *key_file);

struct link {
    int socket;
    SSL *tls;
    char name[MX_ADDRESS_SIZE]; /* that the other end has claimed, for messages */
    bool is_broken;
    bool has_wrong_key;
    bool wants_to_write;
    bool has_more_to_read;
    bool is_trusted; /* its owner has checked the other end's status */
    int64_t heard_at;

    struct bytes in;
    size_t taken;
    struct bytes out;
    size_t sent;
};

/* These give NULL if they fail. */
struct link *link_accept(const struct credentials *credentials, int listener);
struct link *link_connect(const struct credentials *credentials, const struct sockaddr_storage *address,
                          socklen_t size);

/* It may be NULL, and is afterwards. */
void link_close(struct link **link);

/* The frame's body is put in link->out between these two. */
size_t link_begin_frame(struct link *link, enum frame_type type);
void link_end_frame(struct link *link, size_t place);

static inline size_t link_backlog(const struct link *link)
{
    return link->out.length - link->sent;
}

/* These do as much as the socket allows. */
void link_send(struct link *link);
void link_receive(struct link *link);

/* A frame that has been received whole. It lasts until the next link_receive. */
bool link_next_frame(struct link *link, enum frame_type *type, struct reader *body);

/* For poll. */
short link_events(const struct link *link);

/* Looks HOST:PORT up, which may block. Each attempt gives the next of its addresses. 0 if it has none. */
socklen_t link_resolve(const char *name, unsigned attempt, struct sockaddr_storage *address);

#endif
