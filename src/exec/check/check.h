/* Checking a whole database, as of one moment, while others change it. */
#ifndef EXEC_CHECK_CHECK_H
#define EXEC_CHECK_CHECK_H

#include "base/observer.h"
#include "exec/program/program.h"

/* Gives the observer each fault, and fails only if it cannot go on. It starts between transactions, and
 * leaves one to be rolled back. */
int check_database(const struct program_context *context, struct observer *observer);

/* What this folder's files share. */
struct checker {
    const struct program_context *context;
    struct txn *txn;
    struct diag *diag;
    struct observer *observer;
    struct arena arena;
    struct catalog *catalog;
    struct snapshot *snapshot;
    struct buffer live_trees;       /* of uint64_t, as is the next */
    struct buffer unreadable_trees; /* damaged, or dropped since the snapshot */
};

bool checker_can_read(const struct checker *checker, uint64_t tree);

/* For the end of one part of the check: damage is a fault, and a table that was dropped needs no more. */
int checker_go_on(struct checker *checker, int status);

/* constraints.c: the rows of a table whose own tree is readable, its indexes and its constraints. */
int check_contents(struct checker *checker, const struct table *table);

#endif
