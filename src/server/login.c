/* Until a client has proved who it is, it has no connection to the database, and a few kilobytes of buffers.
 */
#include "server/login.h"

#include <ctype.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/log.h"
#include "server/scram.h"
#include "server/session/protocol.h"
#include "server/session/words.h"

enum {
    PROTOCOL_3 = 3 << 16,
    CANCEL_REQUEST = 80877102,
    TLS_REQUEST = 80877103,
    GSS_REQUEST = 80877104,
    FAILURE_SECONDS = 1
};

struct login {
    struct client *client;
    struct wire *wire;
    struct bytes parameters; /* of the start-up packet: names and values, each with its NUL */
    const char *user;
    char verifier[VERIFIER_SIZE];
    bool is_owner;
};

static bool next_parameter(struct reader *rest, const char **name, const char **value)
{
    *name = take_string(rest);
    *value = take_string(rest);
    return !rest->is_malformed;
}

static struct reader parameters_of(const struct login *login)
{
    return (struct reader){ .next = login->parameters.data, .left = login->parameters.length };
}

static bool is_extension(const char *name)
{
    return strncmp(name, "_pq_.", strlen("_pq_.")) == 0;
}

/* Tells a client that asks for a later 3.x, or for extensions, that it has neither. */
static bool read_parameters(struct login *login, int64_t version)
{
    struct bytes extensions = { 0 };
    struct reader rest = parameters_of(login);
    int count = 0;
    for (const char *name, *value; next_parameter(&rest, &name, &value);) {
        login->user = strcmp(name, "user") == 0 ? value : login->user;
        count += is_extension(name);
        put_bytes(&extensions, name, is_extension(name) ? strlen(name) + 1 : 0);
    }
    if (count > 0 || version != PROTOCOL_3) {
        put_integer(wire_begin(login->wire, 'v'), 4, PROTOCOL_3);
        put_integer(&login->wire->out, 4, count);
        put_bytes(&login->wire->out, extensions.data, extensions.length);
        wire_end(login->wire);
    }
    bytes_free(&extensions);
    return login->user[0] != '\0' ||
           report(login->wire, "FATAL", "28000", "The start-up packet names no user.");
}

static bool read_startup(struct login *login)
{
    struct client *client = login->client;
    struct wire *wire = login->wire;
    struct reader body;
    for (int packet = 0; packet < 3 && wire_read(wire, LONGEST_LOGIN_MESSAGE, NULL, &body) == WIRE_OK;
         packet++) {
        int64_t code = take_integer(&body, 4);
        if (code == CANCEL_REQUEST) {
            int32_t id = (int32_t)take_integer(&body, 4);
            clients_cancel(client->server, id, (int32_t)take_integer(&body, 4));
            return false;
        }
        if (code == TLS_REQUEST || code == GSS_REQUEST) {
            bool agrees =
                code == TLS_REQUEST && client->is_tcp && client->server->tls != NULL && wire->tls == NULL;
            put_bytes(&wire->out, agrees ? "S" : "N", 1);
            if (!(agrees ? wire_start_tls(wire, client->server->tls) : wire_flush(wire)))
                return false;
            continue;
        }
        if (code >> 16 != PROTOCOL_3 >> 16)
            return report(wire, "FATAL", "0A000", "Only version 3 of the protocol is supported.");
        if (client->is_tcp && client->server->tls != NULL && wire->tls == NULL)
            return report(wire, "FATAL", "28000",
                          "This server requires TLS. Connect with sslmode=require or stricter.");
        put_bytes(&login->parameters, body.next, body.left);
        return !login->parameters.is_failed && read_parameters(login, code);
    }
    return false;
}

/* Every user is read, so that the time tells nothing. A name is looked for as it is, then in upper case, and
 * then in any, so that all its spellings get one salt whether or not it exists. */
static bool find_user(struct login *login)
{
    struct server *server = login->client->server;

    char upper[LONGEST_NAME * 2 + 3];
    int best = 0;
    mx_stmt *users = NULL;
    (void)snprintf(upper, sizeof upper, "%s", login->user);
    for (char *at = upper; *at != '\0'; at++)
        *at = (char)toupper((unsigned char)*at);
    pthread_mutex_lock(&server->users_mutex);
    int code = mx_prepare(
        server->users, "SELECT user_name, COALESCE(verifier, '') FROM information_schema.users", 0, &users);
    for (code = code == MX_OK ? mx_execute(users) : code;
         code == MX_OK && (code = mx_fetch(users)) == MX_OK;) {
        const char *name = mx_column_text(users, 0, NULL);
        const char *verifier = mx_column_text(users, 1, NULL);
        int fit = name == NULL || verifier == NULL || strcasecmp(name, upper) != 0 ? 0
                  : strcmp(name, login->user) == 0                                 ? 3
                                                   : 1 + (strcmp(name, upper) == 0);
        if (fit > best)
            (void)snprintf(login->verifier, sizeof login->verifier, "%s", verifier);
        best = fit > best ? fit : best;
    }
    (void)mx_free(users);
    pthread_mutex_unlock(&server->users_mutex);
    char decoy[VERIFIER_SIZE];
    scram_make_decoy(server->secret, upper, decoy);
    if (login->verifier[0] == '\0')
        memcpy(login->verifier, decoy, sizeof decoy);
    return best > 0 || code != MX_NO_DATA;
}

/* The owner's account is the owner unless it asks to be some other user. */
static bool comes_from_owner(const struct login *login, bool names_user)
{
    struct ucred peer = { 0 };
    struct passwd entry;
    struct passwd *account = NULL;
    char room[4096];
    if (login->client->is_tcp ||
        getsockopt(login->wire->socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) != 0 ||
        (peer.uid != login->client->server->owner && peer.uid != 0))
        return false;
    return !names_user || (getpwuid_r(peer.uid, &entry, room, sizeof room, &account) == 0 &&
                           account != NULL && strcmp(account->pw_name, login->user) == 0);
}

static bool refuse_password(struct login *login)
{
    (void)log_line("A log-in as \"%.130s\" from %s has failed.", login->user, login->client->address);
    (void)sleep(FAILURE_SECONDS);
    return report(login->wire, "FATAL", "28P01", "password authentication failed for user \"%.130s\"",
                  login->user);
}

static bool refuse_as_full(struct login *login)
{
    (void)log_line("A client from %s is turned away: the server is full.", login->client->address);
    return report(login->wire, "FATAL", "53300", "The server has its most clients, %d, already.",
                  login->client->server->most_clients);
}

/* libpq hangs up to ask for a password that it lacks, which is no failure. */
static bool authenticate(struct login *login)
{
    if (!client_has_room(login->client))
        return refuse_as_full(login);
    login->is_owner = comes_from_owner(login, find_user(login));
    if (login->is_owner)
        return true;
    enum scram_outcome outcome = scram_authenticate(login->wire, login->verifier);
    return outcome == SCRAM_PROVED || (outcome == SCRAM_FAILED && refuse_password(login));
}

static bool check(const struct login *login, mx_conn *conn, int code)
{
    if (code < 0)
        report_conditions(login->wire, conn, "FATAL", NULL);
    return code >= 0;
}

/* Some drivers put a value in quotes. */
static void put_setting(struct bytes *sql, const char *name, size_t name_length, const char *value)
{
    size_t length = strlen(value);
    size_t quoted = length >= 2 && value[0] == '\'' && value[length - 1] == '\'';
    put_format(sql, "SET ");
    words_put_quoted(sql, '"', name, name_length, true);
    put_format(sql, " = ");
    words_put_quoted(sql, '\'', value + quoted, length - 2 * quoted, false);
    put_format(sql, ";");
}

/* As in PGOPTIONS: -c name=value, or --name=value. */
static void put_options(struct bytes *sql, const char *options)
{
    char *copy = strdup(options);
    char *rest = copy;
    sql->is_failed |= copy == NULL;
    for (char *word; (word = strsep(&rest, " ")) != NULL;) {
        word += strncmp(word, "-c", 2) == 0 || strncmp(word, "--", 2) == 0 ? 2 : 0;
        size_t length = strcspn(word, "=");
        if (length > 0)
            put_setting(sql, word, length, word + length + (word[length] != '\0'));
    }
    free(copy);
}

static bool apply_parameters(const struct login *login, mx_conn *conn)
{
    struct bytes sql = { 0 };
    struct reader rest = parameters_of(login);
    put_format(&sql, " ");
    for (const char *name, *value; next_parameter(&rest, &name, &value);) {
        if (strcmp(name, "options") == 0)
            put_options(&sql, value);
        else if (strcmp(name, "user") != 0 && strcmp(name, "database") != 0 && !is_extension(name))
            put_setting(&sql, name, strlen(name), value);
    }
    bool succeeded = !sql.is_failed && check(login, conn, mx_exec(conn, sql.data));
    bytes_free(&sql);
    return succeeded;
}

static bool connect_client(struct login *login)
{
    mx_conn *conn = NULL;
    int code = mx_open_existing(login->client->server->directory, NULL, &conn);
    if (!client_take_place(login->client, conn))
        return refuse_as_full(login);
    if (code == MX_OK)
        code = mx_serve(conn, login->is_owner ? NULL : login->user, login->is_owner ? NULL : login->verifier);
    return check(login, conn, code) && apply_parameters(login, conn);
}

void login_and_serve(struct client *client)
{
    struct wire *wire = &client->wire;
    struct login login = { .client = client, .wire = wire, .user = "" };
    bool is_in = read_startup(&login) && authenticate(&login) && connect_client(&login);
    bytes_free(&login.parameters);
    if (!is_in)
        return;
    struct session session = { .wire = wire,
                               .conn = client->conn,
                               .cluster = client->server->cluster,
                               .must_end = &client->must_end,
                               .block = BLOCK_NONE };
    put_integer(wire_begin(wire, 'R'), 4, 0);
    wire_end(wire);
    session_send_parameters(&session);
    put_integer(wire_begin(wire, 'K'), 4, client->id);
    put_integer(&wire->out, 4, client->secret);
    wire_end(wire);
    session_send_ready(&session);
    protocol_serve(&session);
    if (client->is_dismissed)
        (void)report(wire, "FATAL", "57P01",
                     client->server->is_stopping ? "The server is stopping."
                                                 : "The server has ended the session. Connect again.");
}
