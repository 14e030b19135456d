/* mxserve. The main thread accepts clients, sees them hang up, and looks after the database while they sleep.
 */
#include <errno.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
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
#define END_OF_RUN_EVENT (UINT64_MAX - 1)
#define LISTENER_EVENT (UINT64_C(1) << 32) /* plus the socket */

/* In milliseconds. */
enum {
    TICK = 260,
    LAST_WORDS = 100, /* in which a node's clients hear how their commits ended, before they are dismissed */
    RETRY_PAUSE = 1000
};

/* How a run ends. A server that is in no cluster has only one. */
enum outcome {
    OUTCOME_STOP,
    OUTCOME_FAIL,
    OUTCOME_AGAIN,
    OUTCOME_RETRY /* after a pause, unless it has never been ready */
};

struct program {
    struct options options;
    struct server server;
    struct listeners for_nodes;
    int signals;
    int end_of_run; /* an eventfd */
    bool was_ready;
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

static enum outcome serve(struct server *server, mx_conn *conn)
{
    for (;;) {
        struct epoll_event events[64];
        int count = epoll_wait(server->events, events, COUNT_OF(events), TICK);
        for (int i = 0; i < count; i++) {
            uint64_t event = events[i].data.u64;
            if (event >= END_OF_RUN_EVENT)
                return event == STOP_EVENT ? OUTCOME_STOP : OUTCOME_AGAIN;
            if (event >= LISTENER_EVENT)
                accept_client(server, (int)(event - LISTENER_EVENT));
            else
                clients_note_hang_up(server, (int32_t)event);
        }
        clients_check(server);
        if (mx_look_after(conn) == MX_DATABASE_GONE) {
            (void)log_line("%s", mx_error_message(conn));
            return OUTCOME_FAIL;
        }
    }
}

static bool listen_for_clients(struct program *program, struct listeners *listeners)
{
    struct server *server = &program->server;
    bool is_listening = listen_locally(listeners, server->directory);
    if (server->cluster != NULL)
        cluster_make_secret(server->cluster, server->secret);
    else if (is_listening)
        listeners_load_secret(listeners, server->secret, sizeof server->secret);
    for (int i = 0; is_listening && i < program->options.address_count; i++)
        is_listening = listen_on_tcp(listeners, program->options.addresses[i], server->tls != NULL);
    for (int i = 0; is_listening && i < listeners->count; i++)
        is_listening = watch(server, listeners->sockets[i], LISTENER_EVENT + (uint64_t)listeners->sockets[i]);
    return is_listening;
}

static enum outcome listen_and_serve(struct program *program, mx_conn *conn, mx_conn *replica)
{
    struct server *server = &program->server;
    struct listeners listeners = NO_LISTENERS;
    (void)eventfd_read(program->end_of_run, &(eventfd_t){ 0 });
    if (!listen_for_clients(program, &listeners) ||
        (replica != NULL && !cluster_start(server->cluster, replica, program->end_of_run))) {
        listeners_close(&listeners);
        return OUTCOME_RETRY;
    }
    if (!program->was_ready) {
        (void)printf("mxserve is ready: psql -h %s\n", server->directory);
        (void)fflush(stdout);
    }
    program->was_ready = true;
    enum outcome outcome = serve(server, conn);
    listeners_close(&listeners);
    server->is_stopping = outcome != OUTCOME_AGAIN;
    if (replica != NULL)
        (void)usleep(LAST_WORDS * 1000);
    clients_stop(server);
    enum run_end end = replica == NULL ? RUN_ENDED : cluster_stop(server->cluster);
    return outcome != OUTCOME_AGAIN || end == RUN_ENDED ? outcome
           : end == RUN_FAILED                          ? OUTCOME_RETRY
                                                        : OUTCOME_STOP;
}

static bool check_open(int code, mx_conn *const *conn)
{
    return code == MX_OK || log_line("%s", mx_error_message(*conn));
}

static enum outcome run(struct program *program)
{
    struct server *server = &program->server;
    const char *directory = program->options.directory;
    mx_conn *replica = NULL;
    mx_conn *conn = NULL;
    struct stat about;
    enum outcome outcome = OUTCOME_RETRY;
    server->users = NULL;
    if ((server->cluster == NULL || check_open(mx_replica_open(directory, NULL, &replica), &replica)) &&
        check_open(mx_open(directory, NULL, &conn), &conn) &&
        check_open(mx_open(mx_directory(conn), NULL, &server->users), &server->users)) {
        server->directory = mx_directory(conn);
        server->owner = stat(server->directory, &about) == 0 ? about.st_uid : geteuid();
        outcome = listen_and_serve(program, conn, replica);
    }
    (void)mx_close(server->users);
    (void)mx_close(conn);
    (void)mx_close(replica);
    return outcome;
}

static bool run_until_stopped(struct program *program)
{
    for (;;) {
        enum outcome outcome = run(program);
        if (outcome == OUTCOME_FAIL || !program->was_ready)
            return false;
        if (outcome == OUTCOME_STOP || poll(&(struct pollfd){ .fd = program->signals, .events = POLLIN }, 1,
                                            outcome == OUTCOME_RETRY ? RETRY_PAUSE : 0) > 0)
            return true;
    }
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

/* Nodes encrypt whatever they send, so they may listen anywhere. */
static bool prepare_node(struct program *program)
{
    struct listeners *listeners = &program->for_nodes;
    struct options *options = &program->options;
    if ((program->server.cluster = cluster_create(&options->cluster)) == NULL ||
        !listen_on_tcp(listeners, options->node_listen, true))
        return false;
    options->cluster.listeners = listeners->sockets;
    options->cluster.listener_count = listeners->count;
    return true;
}

int main(int count, char **arguments)
{
    static struct program program = { .server = { .mutex = PTHREAD_MUTEX_INITIALIZER,
                                                  .users_mutex = PTHREAD_MUTEX_INITIALIZER } };
    struct server *server = &program.server;
    const struct options *options = &program.options;
    program.for_nodes = NO_LISTENERS;
    program.options = options_read(count, arguments);
    if (options->forces_new_cluster)
        return cluster_force_new(options->directory) ? EXIT_SUCCESS : EXIT_FAILURE;
    program.signals = catch_signals();
    program.end_of_run = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    allow_all_descriptors();
    server->most_clients = options->most_clients;
    server->events = epoll_create1(EPOLL_CLOEXEC);
    bool succeeded =
        watch(server, program.signals, STOP_EVENT) && watch(server, program.end_of_run, END_OF_RUN_EVENT) &&
        (options->tls_key == NULL ||
         (server->tls = listen_load_tls(options->tls_certificate, options->tls_key)) != NULL) &&
        (options->cluster.address == NULL || prepare_node(&program)) && run_until_stopped(&program);
    listeners_close(&program.for_nodes);
    cluster_free(server->cluster);
    SSL_CTX_free(server->tls);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
