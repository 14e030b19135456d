/* The commands of a data file that are calls of the public API on an open connection. */
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

#include "mxengine.h"
#include "tests/support/reply.h"

enum {
    CURSOR_COUNT = 10
};

struct client {
    mx_conn *conn;
    mx_stmt *cursors[CURSOR_COUNT];
    struct buffer bindings; /* what followed BIND, until a statement is executed */
};

void command_run(struct client *client, const char *command, struct reply *reply);

/* Adds what the connection's last call, which gave `code`, has to say. False if it failed. */
bool command_note(const mx_conn *conn, int code, struct reply *reply);

#endif
