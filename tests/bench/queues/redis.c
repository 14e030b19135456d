/* Redis with its append-only file: a list with blocking pops, or a stream for a channel. A rowset is one
 * command with many values, which asks less of the server than a pipeline of as many commands. */
#include "tests/bench/queues/driver.h"

#if __has_include(<hiredis/hiredis.h>)

#include <hiredis/hiredis.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/bench/queues/server.h"
#include "tests/crash/crew.h"

#define PROGRAM "/usr/bin/redis-server"

static struct server server = { .name = "redis", .stop_signal = SIGKILL };
static struct mode mode;
static redisContext *conn;
static char last_entry[48]; /* of the stream, that this connection has read */

static redisReply *checked(redisReply *reply)
{
    if (reply == NULL || reply->type == REDIS_REPLY_ERROR)
        crew_fail("Redis: %s", reply == NULL ? conn->errstr : reply->str);
    return reply;
}

static void close_connection(void)
{
    redisFree(conn);
}

static bool try_to_connect(void)
{
    conn = redisConnectUnix("redis/socket");
    if (conn != NULL && conn->err == 0)
        return true;
    close_connection();
    return false;
}

static const char *start(void)
{
    if (access(PROGRAM, X_OK) != 0)
        return "redis-server";
    server_make_directory(&server);
    server_start(&server,
                 (const char *[]){ PROGRAM, "--port", "0", "--unixsocket", "socket", "--save", "",
                                   "--appendonly", "yes", "--auto-aof-rewrite-percentage", "0", NULL },
                 try_to_connect);
    close_connection();
    return NULL;
}

static void stop(void)
{
    server_stop(&server);
}

static void open_connection(struct mode wanted, enum role role)
{
    (void)role;
    mode = wanted;
    snprintf(last_entry, sizeof last_entry, "0");
    if (!try_to_connect())
        crew_fail("cannot connect to Redis");
}

static void create(struct mode wanted)
{
    open_connection(wanted, ROLE_BOTH);
    freeReplyObject(checked(redisCommand(conn, "CONFIG SET appendfsync %s", mode.syncs ? "always" : "no")));
    close_connection();
}

static void destroy(void)
{
    open_connection(mode, ROLE_BOTH);
    freeReplyObject(checked(redisCommand(conn, "DEL q")));
    close_connection();
}

static void send_messages(const struct message *messages)
{
    if (mode.is_channel) {
        freeReplyObject(checked(redisCommand(conn, "XADD q * body %b", messages, (size_t)MESSAGE_BYTES)));
        return;
    }
    const char *words[2 + ROWSET] = { "RPUSH", "q" };
    size_t lengths[2 + ROWSET] = { 5, 1 };
    for (int i = 0; i < mode_batch(mode); i++) {
        words[2 + i] = (const char *)&messages[i];
        lengths[2 + i] = MESSAGE_BYTES;
    }
    freeReplyObject(checked(redisCommandArgv(conn, 2 + mode_batch(mode), words, lengths)));
}

static const redisReply *part(const redisReply *reply, size_t index)
{
    if (reply->type != REDIS_REPLY_ARRAY || index >= reply->elements)
        crew_fail("Redis gave a reply of an unknown form");
    return reply->element[index];
}

static void read_body(struct message *message, const redisReply *body)
{
    message_read(message, body->str, body->len);
}

/* The reply is [[key, [[id, [field, body]], ...]]]. */
static int read_stream(struct message *messages)
{
    redisReply *reply =
        checked(redisCommand(conn, "XREAD COUNT %d BLOCK 0 STREAMS q %s", ROWSET, last_entry));
    const redisReply *entries = part(part(reply, 0), 1);
    size_t count = entries->elements;
    for (size_t i = 0; i < count; i++)
        read_body(&messages[i], part(part(part(entries, i), 1), 1));
    snprintf(last_entry, sizeof last_entry, "%s", part(part(entries, count - 1), 0)->str);
    freeReplyObject(reply);
    return (int)count;
}

/* The reply is [key, [body, ...]]. */
static int pop_rowset(struct message *messages)
{
    redisReply *reply = checked(redisCommand(conn, "BLMPOP 0 1 q LEFT COUNT %d", ROWSET));
    const redisReply *bodies = part(reply, 1);
    size_t count = bodies->elements;
    for (size_t i = 0; i < count; i++)
        read_body(&messages[i], part(bodies, i));
    freeReplyObject(reply);
    return (int)count;
}

static int receive(struct message *messages)
{
    if (mode.is_channel)
        return read_stream(messages);
    if (mode.is_rowset)
        return pop_rowset(messages);
    redisReply *reply = checked(redisCommand(conn, "BLPOP q 0"));
    read_body(messages, part(reply, 1));
    freeReplyObject(reply);
    return 1;
}

const struct driver redis_driver = {
    .name = "redis",
    .has_channels = true,
    .start = start,
    .stop = stop,
    .create = create,
    .destroy = destroy,
    .connect = open_connection,
    .disconnect = close_connection,
    .send = send_messages,
    .receive = receive,
};

#else
const struct driver redis_driver = { .name = "redis", .missing = "libhiredis-dev" };
#endif
