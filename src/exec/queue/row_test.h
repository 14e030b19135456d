/* What can be told beforehand of the test that a dequeue puts each row to: its WHERE, and under SKIP
 * CONFLICT the values that it must be able to compute. */
#ifndef EXEC_QUEUE_ROW_TEST_H
#define EXEC_QUEUE_ROW_TEST_H

#include "bind/tree.h"

struct row_test {
    bool is_costly; /* its time may grow with the row, or with a long list */
    uint64_t hash;  /* of all that it computes, but for the values of parameters */
};

struct row_test row_test_of(const struct change *change, bool tests_values);

#endif
