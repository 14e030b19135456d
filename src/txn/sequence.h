/* The counters of sequences. They are outside transactions: a number that has been given out stays so. */
#ifndef TXN_SEQUENCE_H
#define TXN_SEQUENCE_H

#include <stdbool.h>
#include <stdint.h>

struct txn;

struct sequence_counter {
    uint64_t id;
    uint64_t schema_version; /* of the catalog that says all this */
    int64_t first;           /* where it stands until it is used */
    bool first_is_taken;
    int64_t increment;
    int64_t minimum;
    int64_t maximum;
    bool cycles;
};

/* The next number, which with `takes` is used up. STATUS_END if there is none left. The first two give
 * STATUS_AGAIN if they would change the counter and the catalog is no longer at its version. */
int sequence_next(struct txn *txn, const struct sequence_counter *counter, bool takes, int64_t *value);
int sequence_set(struct txn *txn, const struct sequence_counter *counter, int64_t value, bool is_taken);

/* What this connection last took or set. False if it has not. */
bool sequence_current(const struct txn *txn, uint64_t counter, int64_t *value);

/* Before such a number is shown outside any commit: waits until a power cut could not bring it back. */
int sequence_await_durable(struct txn *txn);

#endif
