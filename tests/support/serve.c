/* An actor's two threads: one runs commands and may block in them; the other cancels and watches it. */
#include "tests/support/serve.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "api/inspect.h"
#include "tests/support/command.h"
#include "tests/support/text.h"

struct server {
    const char *directory;
    pthread_mutex_t lock; /* keeps client.conn from changing while the watcher uses it */
    struct client client;
};

static void *watch(void *argument)
{
    struct server *server = argument;
    enum control control;
    while (receive_bytes(SERVE_CONTROL, &control, sizeof control)) {
        pthread_mutex_lock(&server->lock);
        mx_conn *conn = server->client.conn;
        if (conn && control == CONTROL_CANCEL)
            mx_cancel(conn);
        bool waiting = conn && inspect_is_waiting(conn);
        pthread_mutex_unlock(&server->lock);
        send_bytes(SERVE_CONTROL, &waiting, sizeof waiting);
    }
    return NULL;
}

/* Returns the connection that it replaces. */
static mx_conn *set_connection(struct server *server, mx_conn *conn)
{
    pthread_mutex_lock(&server->lock);
    mx_conn *old = server->client.conn;
    server->client.conn = conn;
    pthread_mutex_unlock(&server->lock);
    return old;
}

static void open_connection(struct server *server, const char *options, struct reply *reply)
{
    mx_conn *conn = NULL;
    int code = mx_open(server->directory, *options != '\0' ? options : NULL, &conn);
    if (command_note(conn, code, reply))
        set_connection(server, conn);
    else
        mx_close(conn);
}

/* False after the last command. */
static bool obey(struct server *server, const char *command, struct reply *reply)
{
    if (strcmp(command, "QUIT") == 0) {
        if (mx_close(set_connection(server, NULL)) != MX_OK)
            reply_fault(reply, "mx_close failed");
        return false;
    }
    bool connects = take_words(&command, "CONNECT");
    if (connects && server->client.conn)
        reply_fault(reply, "CONNECT must be a connection's first step");
    else if (connects)
        open_connection(server, command, reply);
    else if (server->client.conn)
        command_run(&server->client, command, reply);
    else
        reply_fault(reply, "the connection did not open; CONNECT again, or QUIT");
    return true;
}

int serve(const char *directory)
{
    struct server server = { .directory = directory, .lock = PTHREAD_MUTEX_INITIALIZER };
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch, &server) != 0)
        return EXIT_FAILURE;
    struct buffer command = { 0 };
    for (bool more = true; more && receive_text(SERVE_COMMANDS, &command);) {
        struct reply reply = { 0 };
        more = obey(&server, text_of(&command), &reply);
        send_reply(SERVE_COMMANDS, &reply);
        reply_free(&reply);
    }
    shutdown(SERVE_CONTROL, SHUT_RDWR);
    pthread_join(watcher, NULL);
    buffer_free(&command);
    buffer_free(&server.client.bindings);
    return EXIT_SUCCESS;
}
