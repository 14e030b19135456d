/* A client's thread blocks on its socket or in the engine. To end it from outside, its connection is
 * cancelled and its socket shut down; only the thread itself closes either. */
#include "server/clients.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/log.h"
#include "net/monotonic.h"

enum {
    STACK_BYTES = 2 * 1024 * 1024,
    SHORTEST_LOGIN_MILLISECONDS = 1500, /* that is cut short for a newcomer's sake */
    STOP_MILLISECONDS = 2000
};

struct start {
    struct client client;
    void (*serve)(struct client *client);
};

/* Under the mutex. */
static void end_client(struct client *client, int how)
{
    client->is_dismissed = true;
    client->must_end = true;
    mx_cancel(client->conn);
    (void)shutdown(client->wire.socket, how);
}

static void leave(struct client *client)
{
    struct server *server = client->server;
    mx_conn *conn = client->conn;
    pthread_mutex_lock(&server->mutex);
    client->conn = NULL;
    pthread_mutex_unlock(&server->mutex);
    (void)mx_close(conn);
    (void)wire_flush(&client->wire);
    wire_free(&client->wire);

    pthread_mutex_lock(&server->mutex);
    struct client **link = &server->clients;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    server->client_count--;
    server->login_count -= !client->has_place;
    close(client->wire.socket);
    free(client);
    pthread_mutex_unlock(&server->mutex);
}

static void *run_client(void *argument)
{
    struct start *start = argument;
    start->serve(&start->client);
    leave(&start->client);
    return NULL;
}

static void tune_tcp(struct client *client)
{
    static const struct {
        int level;
        int name;
        int value;
    } options[] = {
        { IPPROTO_TCP, TCP_NODELAY, 1 },
        { SOL_SOCKET, SO_KEEPALIVE, 1 },
        { IPPROTO_TCP, TCP_KEEPIDLE, SILENT_SECONDS - 3 * 5 },
        { IPPROTO_TCP, TCP_KEEPINTVL, 5 },
        { IPPROTO_TCP, TCP_KEEPCNT, 3 },
    };
    struct sockaddr_storage peer = { 0 };
    socklen_t size = sizeof peer;
    (void)snprintf(client->address, sizeof client->address, "the socket");
    client->is_tcp =
        getpeername(client->wire.socket, (struct sockaddr *)&peer, &size) != 0 || peer.ss_family != AF_UNIX;
    if (client->is_tcp)
        (void)getnameinfo((struct sockaddr *)&peer, size, client->address, sizeof client->address, NULL, 0,
                          NI_NUMERICHOST);
    for (size_t i = 0; client->is_tcp && i < COUNT_OF(options); i++)
        (void)setsockopt(client->wire.socket, options[i].level, options[i].name, &options[i].value,
                         sizeof(int));
}

static bool start_thread(struct start *start)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    bool is_started = pthread_create(&thread, &attributes, run_client, start) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}

void clients_add(struct server *server, int socket, void (*serve)(struct client *client))
{
    struct start *start = malloc(sizeof *start);
    if (start == NULL) {
        close(socket);
        return;
    }
    *start = (struct start){ { .server = server, .arrived = milliseconds(), .wire.socket = socket }, serve };
    struct client *client = &start->client;
    tune_tcp(client);
    pthread_mutex_lock(&server->mutex);
    client->id = server->last_id = server->last_id % INT32_MAX + 1;
    client->next = server->clients;
    server->clients = client;
    server->client_count++;
    server->login_count++;
    pthread_mutex_unlock(&server->mutex);
    struct epoll_event hang_up = { .events = EPOLLRDHUP | EPOLLONESHOT, .data.u64 = (uint64_t)client->id };
    if (RAND_bytes((unsigned char *)&client->secret, sizeof client->secret) != 1 ||
        epoll_ctl(server->events, EPOLL_CTL_ADD, socket, &hang_up) != 0 || !start_thread(start)) {
        (void)log_line("A client from %s is turned away: the system gives no thread for it.",
                       client->address);
        leave(client);
    }
}

bool clients_make_room(struct server *server)
{
    struct client *oldest = NULL;
    pthread_mutex_lock(&server->mutex);
    bool has_room = server->login_count < MOST_LOGINS;
    for (struct client *client = server->clients; !has_room && client != NULL; client = client->next)
        oldest = client->has_place || client->must_end ? oldest : client;
    if (oldest != NULL && milliseconds() - oldest->arrived > SHORTEST_LOGIN_MILLISECONDS)
        end_client(oldest, SHUT_RDWR);
    pthread_mutex_unlock(&server->mutex);
    return has_room;
}

static struct client *find_client(const struct server *server, int32_t id)
{
    struct client *client = server->clients;
    while (client != NULL && client->id != id)
        client = client->next;
    return client;
}

void clients_note_hang_up(struct server *server, int32_t id)
{
    pthread_mutex_lock(&server->mutex);
    struct client *client = find_client(server, id);
    if (client != NULL) {
        client->must_end = true;
        mx_cancel(client->conn);
    }
    pthread_mutex_unlock(&server->mutex);
}

void clients_cancel(struct server *server, int32_t id, int32_t secret)
{
    pthread_mutex_lock(&server->mutex);
    const struct client *client = find_client(server, id);
    if (client != NULL && client->secret == secret)
        mx_cancel(client->conn);
    pthread_mutex_unlock(&server->mutex);
}

/* Keepalive stops while data is on its way. TCP_USER_TIMEOUT would also end a client that only reads slowly.
 */
static bool has_vanished(const struct client *client)
{
    struct tcp_info about = { 0 };
    return client->is_tcp &&
           getsockopt(client->wire.socket, IPPROTO_TCP, TCP_INFO, &about, &(socklen_t){ sizeof about }) ==
               0 &&
           (about.tcpi_retransmits > 1 || about.tcpi_probes > 1) &&
           about.tcpi_last_ack_recv >= (SILENT_SECONDS - 5) * 1000;
}

void clients_check(struct server *server)
{
    static int64_t last_probe;
    int64_t now = milliseconds();
    bool probes = now - last_probe >= 4000;
    last_probe = probes ? now : last_probe;
    pthread_mutex_lock(&server->mutex);
    for (struct client *client = server->clients; (probes || server->login_count > 0) && client != NULL;
         client = client->next) {
        if (client->has_place ? probes && has_vanished(client)
                              : now - client->arrived > LOGIN_SECONDS * INT64_C(1000))
            end_client(client, SHUT_RDWR);
    }
    pthread_mutex_unlock(&server->mutex);
}

static int end_all(struct server *server, int how)
{
    pthread_mutex_lock(&server->mutex);
    for (struct client *client = server->clients; client != NULL; client = client->next)
        end_client(client, how);
    int count = server->client_count;
    pthread_mutex_unlock(&server->mutex);
    return count;
}

/* At first they can still be told why. */
void clients_stop(struct server *server)
{
    int64_t since = milliseconds();

    while (end_all(server, milliseconds() - since < STOP_MILLISECONDS ? SHUT_RD : SHUT_RDWR) > 0)
        (void)usleep(10000);
}

static bool has_room(const struct server *server)
{
    return server->client_count - server->login_count < server->most_clients;
}

bool client_has_room(const struct client *client)
{
    pthread_mutex_lock(&client->server->mutex);
    bool answer = has_room(client->server);
    pthread_mutex_unlock(&client->server->mutex);
    return answer;
}

bool client_take_place(struct client *client, mx_conn *conn)
{
    struct server *server = client->server;
    pthread_mutex_lock(&server->mutex);
    client->conn = conn;
    client->has_place = has_room(server);
    server->login_count -= client->has_place;
    pthread_mutex_unlock(&server->mutex);
    return client->has_place;
}
