/* The sockets on which the server listens, and TLS. Whatever gives false or NULL has logged why. */
#ifndef SERVER_LISTEN_H
#define SERVER_LISTEN_H

#include <openssl/types.h>
#include <stdbool.h>

enum {
    MOST_LISTENERS = 16
};

struct listeners {
    int count;
    int sockets[MOST_LISTENERS];
    int directory;
    int lock;
    bool has_local;
};

#define NO_LISTENERS ((struct listeners){ .directory = -1, .lock = -1 })

/* DIRECTORY/.s.PGSQL.5432. A lock on a file beside it keeps a second server out. */
bool listen_locally(struct listeners *listeners, const char *directory);

/* Random bytes, which that file keeps from one start to the next. */
void listeners_load_secret(const struct listeners *listeners, unsigned char *secret, int size);

/* On each address of HOST:PORT. Without TLS they must be on the loopback. */
bool listen_on_tcp(struct listeners *listeners, const char *address, bool has_tls);
void listeners_close(struct listeners *listeners);

SSL_CTX *listen_load_tls(const char *certificate, const char *key);

#endif
