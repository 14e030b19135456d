/* The server's clients: a thread for each, and what the main thread does to them from outside. */
#ifndef SERVER_CLIENTS_H
#define SERVER_CLIENTS_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "mxengine.h"
#include "server/scram.h"
#include "server/wire/wire.h"

enum {
    MOST_CLIENTS = 1010, /* of the database's 1,024 connections */
    MOST_LOGINS = 256,
    LOGIN_SECONDS = 10,
    SILENT_SECONDS = 30 /* after which a host has vanished */
};

struct server {
    const char *directory;
    SSL_CTX *tls;            /* or NULL */
    struct cluster *cluster; /* or NULL */
    uid_t owner;
    unsigned char secret[SECRET_BYTES]; /* for the salts of users that do not exist */
    int most_clients;
    int events; /* an epoll descriptor, on which a client that hangs up gives its id */

    pthread_mutex_t users_mutex;
    mx_conn *users; /* for looking them up */

    pthread_mutex_t mutex;  /* over the rest, and each client's members up to `wire` */
    struct client *clients; /* newest first */
    int client_count;
    int login_count; /* those of them that have no place yet */
    int32_t last_id;
    atomic_bool is_stopping; /* for good */
};

struct client {
    struct server *server;
    struct client *next;
    int32_t id;
    int32_t secret;
    int64_t arrived; /* in milliseconds */
    bool is_tcp;
    bool has_place;
    mx_conn *conn; /* or NULL */
    atomic_bool must_end;
    atomic_bool is_dismissed; /* by the server, as opposed to having hung up */
    char address[64];
    struct wire wire;
};

/* For the main thread. Each client's thread runs `serve`. The first is false if those who are logging in
 * leave no room for another. */
bool clients_make_room(struct server *server);
void clients_add(struct server *server, int socket, void (*serve)(struct client *client));
void clients_note_hang_up(struct server *server, int32_t id);

/* Ends those who take too long to log in, and those whose hosts have vanished. */
void clients_check(struct server *server);

/* Ends every session, and waits for that. */
void clients_stop(struct server *server);

/* For a client's thread. The first is false if the server is full. */
bool client_has_room(const struct client *client);
bool client_take_place(struct client *client, mx_conn *conn);
void clients_cancel(struct server *server, int32_t id, int32_t secret);

#endif
