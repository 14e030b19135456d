/* One interface to every system that is measured. A process has at most one connection, which its driver
 * keeps. Files lie in the working directory, under the driver's name. Any failure ends the process. */
#ifndef TESTS_BENCH_QUEUES_DRIVER_H
#define TESTS_BENCH_QUEUES_DRIVER_H

#include <stdbool.h>

#include "tests/bench/queues/message.h"

enum {
    ROWSET = 100,
    POLL_MICROSECONDS = 1000 /* the nap of a consumer that finds nothing, and has no way to be woken */
};

enum role {
    ROLE_PRODUCER = 1,
    ROLE_CONSUMER = 2,
    ROLE_BOTH = 3
};

struct mode {
    bool syncs;      /* a commit waits for the disk */
    bool is_rowset;  /* a transaction has ROWSET messages, not one */
    bool is_channel; /* every consumer gets every message, up to ROWSET at a time */
    bool is_paced;   /* each message is sent to a consumer that is already waiting */
};

struct driver {
    const char *name;
    const char *missing; /* if not NULL, what the build lacked; there are then no functions */
    bool has_channels;

    /* Of a server, or else NULL. Starting gives NULL, or what is not installed. */
    const char *(*start)(void);
    void (*stop)(void);

    /* An empty queue. Neither leaves a connection open. */
    void (*create)(struct mode mode);
    void (*destroy)(void);

    void (*connect)(struct mode mode, enum role role);
    void (*disconnect)(void);

    /* One transaction, of mode_batch() messages. */
    void (*send)(const struct message *messages);

    /* Waits for a message, and gives how many it got: at most mode_capacity(). */
    int (*receive)(struct message *messages);

    /* Commits what was received. NULL if receiving does. */
    void (*acknowledge)(void);
};

extern const struct driver mxengine_driver;
extern const struct driver postgres_driver;
extern const struct driver redis_driver;
extern const struct driver sqlite_driver;

/* As its driver's `start`, but with logical decoding. */
const char *postgres_start_logical(void);

/* Creates the table, makes so many changes of it as feed.c does, and gives the microseconds to read them. */
int64_t postgres_time_decoding(const char *table, int changes);

/* For the SQL peers: one INSERT of mode_batch() parameters. Valid until the next call. */
const char *driver_insert_sql(struct mode mode);

static inline int mode_batch(struct mode mode)
{
    return mode.is_rowset ? ROWSET : 1;
}

static inline int mode_capacity(struct mode mode)
{
    return mode.is_channel ? ROWSET : mode_batch(mode);
}

#endif
