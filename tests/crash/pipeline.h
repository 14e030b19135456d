/* The kill test's second workload, in the ledger's database. Numbered jobs pass through every kind of queue:
 *
 *     jobs --when due--> orders --in order per account--> booked, and an update of the account
 *      | ^                                                            |
 *      v | moves                                                      v a subscription
 *     dead                                                          copies */
#ifndef TESTS_CRASH_PIPELINE_H
#define TESTS_CRASH_PIPELINE_H

#include "tests/crash/crew.h"

enum stage {
    STAGE_SCHEDULER,
    STAGE_RUNNER,
    STAGE_OTHER_RUNNER,
    STAGE_MOVER,
    STAGE_BOOKER,
    STAGE_OTHER_BOOKER,
    STAGE_COPIER,
    STAGE_COUNT
};

void pipeline_create(uint64_t seed);

/* Never returns. */
void pipeline_work(int stage);

/* How often the stage's worker has been round its loop. */
uint64_t pipeline_turns(int stage);

/* Whether every path, the failures and moves too, has been taken at least once. */
bool pipeline_has_flowed(void);

/* With no worker left: passes on what remains, and reports as TAP cases. */
void pipeline_verify(void);

#endif
