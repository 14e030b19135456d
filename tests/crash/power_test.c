/* Cuts the power under a running database, again and again, each time keeping none, some or all of what was
 * not synced. MX_CUTS sets how often, and MX_SEED the choices made. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/crash/disk.h"

#define DATABASE "power"

enum role {
    ROLE_SYNC_WRITER,
    ROLE_OTHER_SYNC_WRITER,
    ROLE_UNSYNCED_WRITER,
    ROLE_READER,
    ROLE_DEFINER,
    ROLE_COUNT
};

enum {
    MOST_ORDERS = 1000 * 1000,
    LINES = 3
};

enum fate {
    FATE_UNKNOWN,
    FATE_WRITTEN, /* acknowledged under DURABILITY 'WRITE' */
    FATE_DURABLE  /* acknowledged under 'SYNC', or shown to another connection after being committed so */
};

static struct {
    atomic_int orders;
    atomic_int durable_orders;
    atomic_int written_orders;
    atomic_int tables; /* whose creation was acknowledged */
    _Atomic int64_t greatest_syskey;
    int lost_durable;
    int lost_written;
    int partial;
    int reused_syskeys;
    _Atomic enum fate fates[MOST_ORDERS];
} * notes;

static void write_order(mx_conn *conn, bool syncs)
{
    int order = notes->orders++;
    sql_run(conn, "BEGIN WORK; INSERT INTO orders VALUES (%d, %d)", order, syncs);
    for (int line = 0; line < LINES; line++)
        sql_run(conn, "INSERT INTO lines VALUES (%d, %d, REPEAT('x', %d))", order, line, order % 7 * 2000);
    sql_run(conn, "COMMIT WORK");
    notes->fates[order] = syncs ? FATE_DURABLE : FATE_WRITTEN;
    atomic_fetch_add(syncs ? &notes->durable_orders : &notes->written_orders, 1);
    if (!syncs)
        usleep(300);
}

static void read_orders(mx_conn *conn)
{
    mx_stmt *channel = sql_cursor(conn, "SELECT id, synced, SYSKEY FROM STREAM(orders) AFTER LAST ROW");
    while (sql_fetch(conn, channel)) {
        if (mx_column_int64(channel, 1) != 0)
            notes->fates[mx_column_int64(channel, 0)] = FATE_DURABLE;
        notes->greatest_syskey = mx_column_int64(channel, 2);
    }
}

static void define_table(mx_conn *conn)
{
    int table = notes->tables;
    sql_run(conn,
            "BEGIN WORK; CREATE TABLE IF NOT EXISTS t%d (n INT); INSERT INTO t%d VALUES (1);"
            "DROP TABLE IF EXISTS t%d; COMMIT WORK",
            table + 3, table + 3, table + 1);
    notes->tables = table + 1;
    usleep(20000);
}

static void work(int role)
{
    mx_conn *conn =
        sql_open(DATABASE, role == ROLE_UNSYNCED_WRITER ? "durability=write cache_size=1M memtable_size=64K"
                                                        : "cache_size=1M memtable_size=64K");
    for (;;) {
        if (role == ROLE_READER)
            read_orders(conn);
        else if (role == ROLE_DEFINER)
            define_table(conn);
        else
            write_order(conn, role != ROLE_UNSYNCED_WRITER);
    }
}

static void count_losses(mx_conn *conn)
{
    mx_stmt *found = sql_cursor(conn, "SELECT id FROM orders WHERE id >= 0 ORDER BY id");
    bool has_row = sql_fetch(conn, found);
    for (int order = 0; order < notes->orders; order++) {
        bool is_there = has_row && mx_column_int64(found, 0) == order;
        notes->lost_durable += !is_there && notes->fates[order] == FATE_DURABLE;
        notes->lost_written += !is_there && notes->fates[order] == FATE_WRITTEN;
        notes->fates[order] = is_there ? FATE_DURABLE : FATE_UNKNOWN;
        has_row = is_there ? sql_fetch(conn, found) : has_row;
    }
    mx_free(found);
    if (notes->tables > 0)
        notes->lost_durable += sql_number(conn, "SELECT COUNT(*) FROM t%d", notes->tables + 2) == 0;
}

static void inspect(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(DATABASE, NULL);
    count_losses(conn);
    notes->partial +=
        (int)sql_number(conn,
                        "SELECT COUNT(*) FROM orders FULL JOIN (SELECT id, COUNT(*) AS n FROM lines"
                        " WHERE CHAR_LENGTH(body) = MOD(id, 7) * 2000 GROUP BY id) AS l ON orders.id = l.id"
                        " WHERE orders.id IS NULL OR COALESCE(n, 0) <> %d",
                        LINES);
    sql_run(conn, "INSERT INTO orders VALUES (-1, 1)");
    notes->reused_syskeys +=
        sql_number(conn, "SELECT SYSKEY FROM orders WHERE id = -1") <= notes->greatest_syskey;
    sql_run(conn, "DELETE FROM orders WHERE id = -1");
    sql_check(NULL, mx_close(conn), "mx_close");
}

static void create(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(DATABASE, NULL);
    sql_run(conn, "CREATE TABLE orders (id INT NOT NULL UNIQUE, synced INT);"
                  "CREATE TABLE lines (id INT, line INT, body TEXT, PRIMARY KEY (id, line))");
}

static void run_to_end(void (*task)(int))
{
    int status = 1;
    waitpid(crew_spawn(task, 0), &status, 0);
    if (status != 0)
        crew_fail("the database did not survive");
}

static void run_until_cut(uint64_t *random)
{
    pid_t workers[ROLE_COUNT];
    int durable = notes->durable_orders + 1 + (int)crew_random(random, 60);
    int written = notes->written_orders + 1;
    for (int role = 0; role < ROLE_COUNT; role++)
        workers[role] = crew_spawn(work, role);
    for (int64_t since = clock_steady(); notes->durable_orders < durable || notes->written_orders < written;)
        crew_be_patient(since, "commits");
    usleep(crew_random(random, 2000));
    for (int role = 0; role < ROLE_COUNT; role++)
        kill(workers[role], SIGSTOP);
    for (int role = 0; role < ROLE_COUNT; role++)
        crew_kill(workers[role]);
}

/* One commit that nothing syncs, to show that the model loses what it should. */
static void write_unsynced_order(int unused)
{
    (void)unused;
    mx_conn *conn = sql_open(DATABASE, "durability=write");
    write_order(conn, false);
    write_order(conn, false);
}

int main(void)
{
    static const unsigned percents_kept[] = { 0, 50, 90, 0, 10, 100 };
    uint64_t random = (uint64_t)crew_setting("MX_SEED", 1);
    long cuts = crew_setting("MX_CUTS", 12);
    notes = crew_share(sizeof *notes);
    mkdir(DATABASE, 0700);

    disk_watch(DATABASE);
    run_to_end(create);
    run_to_end(write_unsynced_order);
    disk_cut_power(0, &random);
    run_to_end(inspect);
    tap_case(notes->lost_written > 0, "a power cut loses commits that were not synced");

    for (long cut = 0; cut < cuts; cut++) {
        disk_watch(DATABASE);
        run_until_cut(&random);
        disk_cut_power(percents_kept[cut % (long)COUNT_OF(percents_kept)], &random);
        run_to_end(inspect);
    }
    printf("# %ld cuts; %d of %d commits under WRITE were lost\n", cuts, notes->lost_written,
           notes->written_orders);
    tap_case(notes->lost_durable == 0, "of %d commits under SYNC, and those shown to a reader, %d were lost",
             notes->durable_orders, notes->lost_durable);
    tap_case(notes->partial == 0, "no commit is there in part");
    tap_case(notes->reused_syskeys == 0 && notes->greatest_syskey > 0, "no SYSKEY is used again");
    return tap_end();
}
