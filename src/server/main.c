/* mxserve. The main thread accepts clients, sees them hang up, and looks after the database while they sleep.
 */
#include <errno.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "net/log.h"
#include "server/listen.h"
#include "server/login.h"
#include "server/options.h"

/* An event is a client's id, or one of these. */
#define STOP_EVENT UINT64_MAX
#define LISTENER_EVENT (UINT64_C(1) << 32) /* plus the socket */

enum {
    TICK_MILLISECONDS = 260
};

static bool watch(const struct server *server, int descriptor, uint64_t event)
{
    return epoll_ctl(server->events, EPOLL_CTL_ADD, descriptor,
                     &(struct epoll_event){ EPOLLIN, { .u64 = event } }) == 0 ||
           log_line("Cannot wait for events: %s.", strerror(errno));
}

/* Those that find no room wait in the kernel's backlog. */
static void accept_client(struct server *server, int listener)
{
    int socket = clients_make_room(server) ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
    if (socket >= 0)
        clients_add(server, socket, login_and_serve);
    else
        (void)usleep(1000);
}

static bool serve(struct server *server, mx_conn *conn)
{
    for (;;) {
        struct epoll_event events[64];
        int count = epoll_wait(server->events, events, COUNT_OF(events), TICK_MILLISECONDS);
        for (int i = 0; i < count; i++) {
            uint64_t event = events[i].data.u64;
            if (event == STOP_EVENT)
                return true;
            if (event >= LISTENER_EVENT)
                accept_client(server, (int)(event - LISTENER_EVENT));
            else
                clients_note_hang_up(server, (int32_t)event);
        }
        clients_check(server);
        if (mx_look_after(conn) == MX_DATABASE_GONE)
            return log_line("%s", mx_error_message(conn));
    }
}

static bool listen_and_serve(struct server *server, const struct options *options, mx_conn *conn, int signals)
{
    struct listeners listeners = { 0 };
    bool is_listening = watch(server, signals, STOP_EVENT) && listen_locally(&listeners, server->directory);
    for (int i = 0; is_listening && i < options->address_count; i++)
        is_listening = listen_on_tcp(&listeners, options->addresses[i], server->tls != NULL);
    for (int i = 0; is_listening && i < listeners.count; i++)
        is_listening = watch(server, listeners.sockets[i], LISTENER_EVENT + (uint64_t)listeners.sockets[i]);
    if (is_listening) {
        (void)printf("mxserve is ready: psql -h %s\n", server->directory);
        (void)fflush(stdout);
    }
    bool succeeded = is_listening && serve(server, conn);
    listeners_close(&listeners);
    clients_stop(server);
    return succeeded;
}

static bool open_connection(const char *directory, mx_conn **conn)
{
    return mx_open(directory, NULL, conn) == MX_OK || log_line("%s", mx_error_message(*conn));
}

/* Every thread inherits the mask. */
static int catch_signals(void)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)sigprocmask(SIG_BLOCK, &stops, NULL);
    return signalfd(-1, &stops, SFD_CLOEXEC);
}

static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

int main(int count, char **arguments)
{
    static struct server server = { .mutex = PTHREAD_MUTEX_INITIALIZER,
                                    .users_mutex = PTHREAD_MUTEX_INITIALIZER };
    struct options options = options_read(count, arguments);
    int signals = catch_signals();
    allow_all_descriptors();
    if (options.tls_key != NULL &&
        (server.tls = listen_load_tls(options.tls_certificate, options.tls_key)) == NULL)
        return EXIT_FAILURE;
    mx_conn *conn = NULL;
    struct stat about;
    bool succeeded =
        open_connection(options.directory, &conn) && open_connection(mx_directory(conn), &server.users);
    if (succeeded) {
        server.directory = mx_directory(conn);
        server.owner = stat(server.directory, &about) == 0 ? about.st_uid : geteuid();
        server.most_clients = options.most_clients;
        server.events = epoll_create1(EPOLL_CLOEXEC);
        succeeded = listen_and_serve(&server, &options, conn, signals);
    }
    (void)mx_close(server.users);
    (void)mx_close(conn);
    SSL_CTX_free(server.tls);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
