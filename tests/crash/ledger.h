/* The kill test's workload: producers publish numbered messages, and consumers move them into a ledger. What
 * each worker was told is noted outside the database, to be held against it afterwards. */
#ifndef TESTS_CRASH_LEDGER_H
#define TESTS_CRASH_LEDGER_H

#include "tests/crash/crew.h"

enum role {
    ROLE_SYNC_PRODUCER,
    ROLE_PRODUCER,
    ROLE_SYNC_CONSUMER,
    ROLE_CONSUMER,
    ROLE_AUDITOR,
    ROLE_DEFINER,
    ROLE_VISITOR, /* of a database of its own, which it makes, closes and opens again */
    FIRST_SURVIVOR,
    ROLE_SURVIVING_CONSUMER = FIRST_SURVIVOR,
    ROLE_SURVIVING_SUBSCRIBER,
    ROLE_COUNT
};

struct message {
    atomic_bool is_acknowledged; /* its producer's commit returned */
    atomic_bool is_consumed;     /* a consumer's commit returned */
    atomic_uchar deliveries;     /* fetches that returned it */
};

enum {
    COUNT_BITS = 24,
    MOST_MESSAGES = (1 << COUNT_BITS) - 1
};

struct ledger_notes {
    uint64_t seed;
    _Atomic uint64_t turns[ROLE_COUNT]; /* each worker counts the times round its loop */
    atomic_int messages;
    atomic_int consumed;
    _Atomic uint64_t
        subscriber_place; /* its last SYSKEY above its count of rows, so that one store sets both */
    struct message each[MOST_MESSAGES];
};

extern struct ledger_notes *notes;

void ledger_create(void);

/* Never returns. */
void ledger_work(int role);

/* With no worker left: consumes what remains, and reports as TAP cases. */
void ledger_verify(void);

#endif
