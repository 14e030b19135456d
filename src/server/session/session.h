/* What the server keeps for a client that has logged in: its connection, its transaction block, its prepared
 * statements and its portals. Whatever gives false or NULL here has sent the error. */
#ifndef SERVER_SESSION_SESSION_H
#define SERVER_SESSION_SESSION_H

#include <stdatomic.h>

#include "mxengine.h"
#include "server/wire/report.h"
#include "server/wire/types.h"

struct cluster;
struct portal;

enum {
    LONGEST_MESSAGE = 130 * 1024 * 1024, /* the engine's longest value, in hexadecimal */
    MOST_STATEMENTS = 2000,
    MOST_PORTALS = 200,
    MOST_STATEMENT_BYTES = 128 * 1024 * 1024, /* of the text of all */
    LONGEST_NAME = 255
};

/* Outside a block, a transaction ends with the query or at the next Sync. The letters are the protocol's. */
enum block {
    BLOCK_NONE = 'I',
    BLOCK_OPEN = 'T',
    BLOCK_FAILED = 'E'
};

struct session {
    struct wire *wire;
    mx_conn *conn;
    struct cluster *cluster;     /* or NULL */
    const atomic_bool *must_end; /* another thread sets it, and then cancels the connection */
    enum block block;
    bool has_savepoint;
    bool has_unsent_rows;
    bool settings_may_have_changed;
    struct statement *statements; /* those with a name, which may be "" */
    struct portal *portals;
    size_t statement_bytes;
    struct bytes scratch;
    struct bytes reported; /* the values of the last ParameterStatus messages */
    char tag[64];          /* of the last statement, until it is sent */
};

#define session_error(session, ...) report((session)->wire, "ERROR", __VA_ARGS__)

/* Sends what the engine's last call had to say. False if its `code` is an error. */
bool session_check(struct session *session, int code);

/* Runs SQL of the server's own. */
bool session_exec(struct session *session, const char *sql);

bool session_out_of_memory(struct session *session);
bool session_is_on_follower(const struct session *session);

/* ParameterStatus for each that has changed, and ReadyForQuery. */
void session_send_ready(struct session *session);
void session_send_parameters(struct session *session);

/* CommandComplete, if there is a tag to send. */
void session_send_tag(struct session *session);

#endif
