/* How long a waiting consumer is held up by others' work. A prober sends it one message at a time, and each
 * is timed from before the send until the consumer has it. Meanwhile a third process works on another table.
 * A message's delay is put down to the weightiest event that overlaps it. An event is the whole of a call in
 * which a checkpoint was taken or a new log file appeared, or the whole transaction of a million rows. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/database.h"
#include "storage/os/crash_point.h"
#include "tests/bench/queues/parts.h"
#include "tests/bench/queues/scratch.h"
#include "tests/crash/crew.h"

enum {
    CHECKPOINTS_PER_RUN = 3,
    LARGE_COMMIT_ROWS = 1000000,
    MOST_PROBES = 1 << 22,
    MOST_EVENTS = 4096,
    PAGE = 4096
};

/* The weightiest comes last. */
enum cause {
    CAUSE_NONE,
    CAUSE_LOG_SWITCH,
    CAUSE_CHECKPOINT,
    CAUSE_LARGE_COMMIT,
    CAUSE_COUNT
};

struct period {
    int64_t from;
    int64_t to;
};

struct board {
    atomic_bool is_over;
    _Atomic int64_t arrived;
    int64_t large_commit_log_files;
    atomic_int event_counts[CAUSE_COUNT];
    struct period events[CAUSE_COUNT][MOST_EVENTS];
    struct period probes[MOST_PROBES];
};

static const struct driver *const driver = &mxengine_driver;
static const struct mode mode = { .is_paced = true };
static struct board *board;
static bool took_checkpoint;

void crash_point(const char *name)
{
    if (board != NULL && strcmp(name, "checkpoint.taken") == 0)
        took_checkpoint = true;
}

static void note_event(enum cause cause, int64_t since)
{
    int index = board->event_counts[cause]++;
    if (index >= MOST_EVENTS)
        crew_fail("too many events to keep");
    board->events[cause][index] = (struct period){ since, clock_steady() };
}

/* Any of the three processes may be the one whose commit brings it on. */
static void note_any_checkpoint(int64_t since)
{
    if (took_checkpoint)
        note_event(CAUSE_CHECKPOINT, since);
    took_checkpoint = false;
}

static void consume(int unused)
{
    (void)unused;
    alarm(HANG_SECONDS * 10);
    driver->connect(mode, ROLE_CONSUMER);
    for (struct message message = { 0 }; message.number != MESSAGE_FAREWELL;) {
        driver->receive(&message);
        int64_t now = clock_steady();
        if (message.number == board->arrived)
            board->probes[board->arrived++] = (struct period){ message.sent_at, now };
        else if (message.number != MESSAGE_FAREWELL)
            crew_fail("message %lld arrived out of turn", (long long)message.number);
        driver->acknowledge();
        note_any_checkpoint(now);
    }
    driver->disconnect();
}

static void probe(int unused)
{
    (void)unused;
    struct message message;
    driver->connect(mode, ROLE_PRODUCER);
    for (int64_t sent = 0; !board->is_over; sent++) {
        if (sent == MOST_PROBES)
            crew_fail("too many messages to keep");
        message_make(&message, sent, clock_steady());
        driver->send(&message);
        note_any_checkpoint(message.sent_at);
        do {
            crew_be_patient(message.sent_at, "a message");
        } while (board->arrived <= sent);
    }
    message_make(&message, MESSAGE_FAREWELL, 0);
    driver->send(&message);
    driver->disconnect();
}

static long newest_log_file(void)
{
    long newest = 0;
    DIR *listing = opendir(driver->name);
    if (listing == NULL)
        crew_fail("cannot list the database");
    for (struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        long number = strncmp(entry->d_name, "log.", 4) == 0 ? strtol(entry->d_name + 4, NULL, 10) : 0;
        newest = number > newest ? number : newest;
    }
    closedir(listing);
    return newest;
}

static void churn(mx_conn *conn, mx_stmt *insert, int checkpoints)
{
    mx_stmt *delete;
    sql_check(conn, mx_prepare(conn, "DELETE FROM other", 0, &delete), "DELETE");
    long log_file = newest_log_file();
    for (int64_t step = 0; board->event_counts[CAUSE_CHECKPOINT] < checkpoints; step++) {
        int64_t since = clock_steady();
        sql_check(conn, mx_execute(step % 2 == 0 ? insert : delete), "a change");
        note_any_checkpoint(since);
        long newest = newest_log_file();
        if (newest != log_file)
            note_event(CAUSE_LOG_SWITCH, since);
        log_file = newest;
    }
}

static void commit_many_rows(mx_conn *conn, mx_stmt *insert)
{
    long log_file = newest_log_file();
    int64_t since = clock_steady();
    sql_run(conn, "BEGIN WORK");
    for (int i = 0; i < LARGE_COMMIT_ROWS; i++)
        sql_check(conn, mx_execute(insert), "INSERT");
    sql_run(conn, "COMMIT WORK");
    note_event(CAUSE_LARGE_COMMIT, since);
    board->large_commit_log_files = newest_log_file() - log_file;
}

static void disturb(int checkpoints)
{
    struct message message;
    mx_stmt *insert;
    alarm(HANG_SECONDS * 10);
    mx_conn *conn = sql_open(driver->name, "durability=write");
    sql_check(conn, mx_prepare(conn, "INSERT INTO other VALUES (?)", 0, &insert), "INSERT");
    message_make(&message, 0, 0);
    sql_check(conn, mx_bind_blob(insert, 0, &message, MESSAGE_BYTES), "mx_bind_blob");
    for (int64_t since = clock_steady(); board->arrived == 0;)
        crew_be_patient(since, "the first message");
    churn(conn, insert, checkpoints);
    commit_many_rows(conn, insert);
    board->is_over = true;
    mx_close(conn);
}

static enum cause cause_of(struct period delay)
{
    for (int cause = CAUSE_COUNT - 1; cause > CAUSE_NONE; cause--) {
        for (int i = 0; i < board->event_counts[cause]; i++) {
            if (board->events[cause][i].from < delay.to && delay.from < board->events[cause][i].to)
                return (enum cause)cause;
        }
    }
    return CAUSE_NONE;
}

/* In microseconds. The bytes are written to a new file, and only the sync is timed. */
static int64_t longest_bare_sync(int64_t bytes, int tries)
{
    char page[PAGE];
    memset(page, 'x', sizeof page);
    int64_t longest = 0;
    scratch_settle();
    for (int i = 0; i < tries; i++) {
        int fd = open("bare", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        bool is_written = fd >= 0;
        for (int64_t done = 0; is_written && done < bytes; done += PAGE)
            is_written = write(fd, page, PAGE) == PAGE;
        int64_t since = clock_steady();
        if (!is_written || fdatasync(fd) != 0)
            crew_fail("cannot write and sync %lld bytes", (long long)bytes);
        int64_t taken = clock_steady() - since;
        longest = taken > longest ? taken : longest;
        close(fd);
        scratch_remove("bare");
    }
    return longest;
}

static void print_stalls(void)
{
    static const char *const titles[] = { "none of these", "a log switch", "a checkpoint",
                                          "a million-row commit" };
    int64_t log_files[] = { 0, 1, 2, board->large_commit_log_files };
    int64_t longest[CAUSE_COUNT] = { 0 };
    /* The first message may have waited for the consumer to connect. */
    for (int64_t i = 1; i < board->arrived; i++) {
        int64_t delay = board->probes[i].to - board->probes[i].from;
        enum cause cause = cause_of(board->probes[i]);
        longest[cause] = delay > longest[cause] ? delay : longest[cause];
    }
    printf("\n%-42s%10s%10s%8s%16s\n", "A waiting consumer's stall, no sync", "events", "worst ms", "MiB",
           "bare sync, ms");
    for (int cause = CAUSE_LOG_SWITCH; cause < CAUSE_COUNT; cause++) {
        int events = board->event_counts[cause];
        int64_t bytes = log_files[cause] * LOG_FILE_BYTES;
        printf("  %-40s%10d%10.2f%8lld%16.2f\n", titles[cause], events, (double)longest[cause] / MILLISECOND,
               (long long)bytes >> 20, (double)longest_bare_sync(bytes, events) / MILLISECOND);
    }
    printf("  %-40s%10s%10.2f\n", titles[CAUSE_NONE], "", (double)longest[CAUSE_NONE] / MILLISECOND);
}

void stalls_measure(struct effort effort)
{
    driver->create(mode);
    mx_conn *conn = sql_open(driver->name, NULL);
    sql_run(conn, "CREATE TABLE other (body BLOB NOT NULL)");
    mx_close(conn);
    scratch_settle();
    board = crew_share(sizeof *board);
    crew_spawn(consume, 0);
    crew_spawn(probe, 0);
    crew_spawn(disturb, CHECKPOINTS_PER_RUN * effort.runs);
    scratch_await(3);
    driver->destroy();
    print_stalls();
    munmap(board, sizeof *board);
    board = NULL;
}
