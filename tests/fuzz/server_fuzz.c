/* What a client sends to mxserve. The first byte says where it begins: s at the start-up packet, p at the
 * exchange of a password, and any other among the messages of a user who has logged in. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/login.h"
#include "server/scram.h"
#include "server/session/protocol.h"
#include "tests/fuzz/fuzz.h"

#define VERIFIER "SCRAM-SHA-256$1:AAAA$" KEY ":" KEY
#define KEY "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="

static struct server server = { .directory = "db",
                                .most_clients = MOST_CLIENTS,
                                .mutex = PTHREAD_MUTEX_INITIALIZER,
                                .users_mutex = PTHREAD_MUTEX_INITIALIZER };

static bool never_wait(void *context, enum mx_activity activity, int64_t blocker)
{
    (void)blocker;
    return activity == MX_WORKING && ++*(int *)context < 3;
}

static void serve(struct wire *wire)
{
    atomic_bool must_end = false;
    int turns = 0;
    struct session session = { .wire = wire, .must_end = &must_end, .block = BLOCK_NONE };
    FUZZ_REQUIRE(mx_open("db", "durability=write", &session.conn) == MX_OK &&
                 mx_serve(session.conn, "u", VERIFIER) == MX_OK);
    FUZZ_REQUIRE(mx_set_wait_handler(session.conn, never_wait, &turns) == MX_OK);
    protocol_serve(&session);
    FUZZ_REQUIRE(session.statement_bytes == 0 && mx_close(session.conn) == MX_OK);
    FUZZ_REQUIRE(mx_exec(server.users, "DELETE FROM t; ALTER USER u PASSWORD '" VERIFIER "'") == MX_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (server.users == NULL) {
        server.owner = geteuid();
        FUZZ_REQUIRE(mx_open("db", "durability=write", &server.users) == MX_OK);
        FUZZ_REQUIRE(
            mx_exec(server.users,
                    "CREATE TABLE IF NOT EXISTS t (n INT, s TEXT, x NUMERIC, r REAL, d DATE, c TIME, m "
                    "TIMESTAMPTZ, "
                    "i INTERVAL, b BYTEA, j JSON, u UUID); CREATE USER IF NOT EXISTS u PASSWORD '" VERIFIER
                    "'; GRANT ALL ON t TO u") == MX_OK);
    }
    int ends[2];
    if (size == 0 || size > 60000)
        return 0;
    FUZZ_REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0 &&
                 write(ends[1], data + 1, size - 1) == (ssize_t)size - 1);
    struct client client = { .server = &server, .must_end = true, .wire.socket = ends[0] };
    if (data[0] == 's')
        login_and_serve(&client);
    else if (data[0] == 'p')
        FUZZ_REQUIRE(scram_authenticate(&client.wire, VERIFIER) != SCRAM_PROVED);
    else
        serve(&client.wire);
    (void)mx_close(client.conn);
    server.login_count = 0;
    wire_free(&client.wire);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
