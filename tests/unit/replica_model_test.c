/* Three replicas against a plain database. The test is their consensus: it keeps the log of pieces, deposes
 * leaders in the middle of commits, and opens replicas again, with or without a copy to replace them. */
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/unit/connect.h"
#include "tests/unit/model.h"

#define SMALL_MEMTABLE "memtable_size=64K"

enum {
    REPLICAS = 3,
    MOST_PIECES = 2000
};

struct replica {
    mx_conn *conn;
    char directory[32];
    int applied; /* pieces of the log */
    int saved;   /* those that it would not be given again */
};

static struct {
    mx_conn *reference;
    struct replica replicas[REPLICAS];
    struct replica *leader;
    int signal;
    mx_piece log[MOST_PIECES];
    int length;
} model;

/* ---- The leader, whose calls wait for the test ---- */

struct call {
    const char *sql; /* or NULL, to begin leading */
    int code;
    atomic_bool is_done;
};

static void *make_call(void *argument)
{
    struct call *call = argument;
    call->code = call->sql == NULL ? mx_replica_lead(model.leader->conn, model.signal)
                                   : mx_exec(model.leader->conn, call->sql);
    call->is_done = true;
    (void)eventfd_write(model.signal, 1);
    return NULL;
}

static void log_piece(mx_piece piece)
{
    void *copy = malloc(piece.size);
    CU_ASSERT_FATAL(copy != NULL && model.length < MOST_PIECES);
    piece.bytes = memcpy(copy, piece.bytes, piece.size);
    model.log[model.length++] = piece;
}

/* With `most_pieces` at 0 or more, only so many are logged, and none is confirmed. */
static int call_leader(const char *sql, int most_pieces)
{
    struct call call = { .sql = sql };
    mx_conn *conn = model.leader->conn;
    pthread_t thread;
    mx_replica_confirm(conn, 0, INT64_MAX);
    MODEL_OK(pthread_create(&thread, NULL, make_call, &call));
    for (int count = 0; !call.is_done; (void)eventfd_read(model.signal, &(eventfd_t){ 0 })) {
        for (mx_piece piece; mx_replica_read(conn, &piece) == MX_OK; count++) {
            if (most_pieces < 0 || count < most_pieces)
                log_piece(piece);
            if (most_pieces < 0)
                mx_replica_confirm(conn, piece.commit, INT64_MAX);
            else if (piece.commit != 0)
                mx_replica_depose(conn);
        }
    }
    MODEL_OK(pthread_join(thread, NULL));
    model.leader->applied = model.length;
    return call.code;
}

/* ---- Any replica ---- */

static void apply_through(struct replica *replica, int length)
{
    for (; replica->applied < length; replica->applied++)
        MODEL_OK(mx_replica_apply(replica->conn, model.log[replica->applied].bytes,
                                  model.log[replica->applied].size));
}

static void reopen(struct replica *replica)
{
    MODEL_OK(mx_close(replica->conn));
    MODEL_OK(mx_replica_open(replica->directory, SMALL_MEMTABLE, &replica->conn));
    replica->applied = replica->saved;
}

static void elect(void)
{
    model.leader = &model.replicas[model_below(REPLICAS)];
    apply_through(model.leader, model.length);
    MODEL_OK(call_leader(NULL, -1));
}

static struct replica *any_follower(void)
{
    return &model.replicas[(model.leader - model.replicas + 1 + model_below(REPLICAS - 1)) % REPLICAS];
}

/* ---- Operations ---- */

static const char *any_change(void)
{
    static char sql[300];
    int low = model_below(3000);
    int high = low + (model_chance(20) ? model_below(1500) : model_below(5));
    const char *const starts[] = { "UPSERT INTO t SELECT n, REPEAT('x', n / 10) FROM numbers",
                                   "DELETE FROM t", "UPDATE t SET word = word || 'y'",
                                   "INSERT INTO q SELECT n FROM numbers", "DELETE FROM q" };
    (void)snprintf(sql, sizeof sql, "%s WHERE n BETWEEN %d AND %d", starts[model_below(COUNT_OF(starts))],
                   low, high);
    return sql;
}

static void commit(void)
{
    const char *sql = any_change();
    MODEL_OK(call_leader(sql, -1));
    must_run(model.reference, sql);
}

static void change_schema(void)
{
    const char *const changes[] = {
        "BEGIN; DROP INDEX by_n; CREATE INDEX by_n ON q (n); COMMIT",
        "BEGIN; DROP SUBSCRIPTION s; CREATE SUBSCRIPTION s ON CHANGES OF t; COMMIT"
    };
    const char *sql = changes[model_below(COUNT_OF(changes))];
    MODEL_OK(call_leader(sql, -1));
    must_run(model.reference, sql);
}

static void depose_in_commit(void)
{
    const char *sql = any_change();
    int before = model.length;
    int code = call_leader(sql, model_below(3));
    MODEL_EQUAL(code == MX_OUTCOME_UNKNOWN || (code == MX_OK && mx_row_count(model.leader->conn) == 0), true);
    if (model.length > before && model.log[model.length - 1].commit != 0)
        must_run(model.reference, sql);
    reopen(model.leader);
    elect();
}

static void apply_some(void)
{
    struct replica *follower = any_follower();
    apply_through(follower, follower->applied + model_below(model.length - follower->applied + 1));
}

static void save(void)
{
    struct replica *replica = &model.replicas[model_below(REPLICAS)];
    MODEL_OK(mx_replica_save(replica->conn));
    if (replica->applied > 0 && model.log[replica->applied - 1].commit != 0)
        replica->saved = replica->applied;
}

static void reopen_follower(void)
{
    reopen(any_follower());
}

static void replace_follower(void)
{
    struct replica *follower = any_follower();
    char path[64];
    (void)snprintf(path, sizeof path, "%s/replacement", follower->directory);
    MODEL_OK(mx_backup(model.leader->conn, path));
    follower->saved = model.leader->saved;
    reopen(follower);
}

static void compare(void)
{
    const char *const queries[] = { "SELECT COUNT(*), SUM(n * LENGTH(word)) FROM t",
                                    "SELECT COUNT(*), SUM(n) FROM q WHERE n > 5",
                                    "SELECT COUNT(*), SUM(n * LENGTH(OLD.word)) FROM BACKLOG(s)",
                                    "SELECT rows_behind FROM information_schema.subscriptions",
                                    "SELECT SUM(row_count) FROM information_schema.table_activity" };
    struct replica *replica = &model.replicas[model_below(REPLICAS)];
    apply_through(replica, model.length);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        char wanted[100];
        (void)snprintf(wanted, sizeof wanted, "%s", rows_of(model.reference, queries[i]));
        MODEL_EQUAL(strcmp(rows_of(replica->conn, queries[i]), wanted), 0);
    }
    if (model_chance(20))
        MODEL_OK(mx_check(replica->conn, NULL, NULL));
}

static void begin_round(void)
{
    static const char schema[] =
        "CREATE TABLE t (n INT PRIMARY KEY, word TEXT); CREATE SUBSCRIPTION s ON CHANGES OF t;"
        "CREATE TABLE q (n INT); CREATE INDEX by_n ON q (n); CREATE TABLE numbers AS WITH RECURSIVE r (n) AS"
        " (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4000) SELECT n FROM r";
    static int directories;
    memset(&model, 0, sizeof model);
    model.signal = eventfd(0, 0);
    for (struct replica *replica = model.replicas; replica < model.replicas + REPLICAS; replica++) {
        (void)snprintf(replica->directory, sizeof replica->directory, "replica.%d", directories++);
        reopen(replica);
    }
    elect();
    model.reference = connect_afresh(schema);
    MODEL_OK(call_leader(schema, -1));
}

static void end_round(void)
{
    for (int i = 0; i < REPLICAS; i++)
        MODEL_OK(mx_close(model.replicas[i].conn));
    for (int i = 0; i < model.length; i++)
        free((void *)model.log[i].bytes);
    MODEL_OK(mx_close(model.reference));
    close(model.signal);
}

static void play_round(void)
{
    static const struct model_operation operations[] = {
        { commit, 30 }, { change_schema, 3 },   { depose_in_commit, 8 }, { apply_some, 10 },
        { save, 6 },    { reopen_follower, 5 }, { replace_follower, 1 }, { compare, 8 }
    };
    begin_round();
    model_run(operations, COUNT_OF(operations), 250);
    end_round();
}

static void every_replica_has_what_is_in_the_log_and_nothing_else(void)
{
    model_play(play_round, 2);
}

static void a_piece_that_is_cut_short_or_out_of_turn_is_refused(void)
{
    begin_round();
    mx_conn *follower = any_follower()->conn;
    const mx_piece *first = &model.log[0];
    const mx_piece *last = &model.log[model.length - 1];
    CU_ASSERT_EQUAL(mx_replica_apply(follower, last->bytes, last->size), MX_DAMAGED);
    CU_ASSERT_EQUAL(mx_replica_apply(follower, first->bytes, 1), MX_DAMAGED);
    CU_ASSERT_EQUAL(mx_replica_apply(follower, first->bytes, first->size - 1), MX_DAMAGED);
    CU_ASSERT_EQUAL(mx_replica_commit(follower), 0);
    CU_ASSERT_EQUAL(mx_replica_apply(model.leader->conn, first->bytes, first->size), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_replica_apply(model.reference, first->bytes, first->size), MX_MISUSE);
    CU_ASSERT_EQUAL(mx_replica_apply(follower, first->bytes, first->size), MX_OK);
    CU_ASSERT_EQUAL(mx_replica_commit(follower), first->commit);
    end_round();
}

UNIT_SUITE(UNIT_CASE(every_replica_has_what_is_in_the_log_and_nothing_else),
           UNIT_CASE(a_piece_that_is_cut_short_or_out_of_turn_is_refused))
