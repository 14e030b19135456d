/* A subscription is a stored position in a table's change log, so the log is kept while nobody reads it. */
#ifndef TXN_CHANGELOG_SUBSCRIPTION_H
#define TXN_CHANGELOG_SUBSCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

#include "txn/table/layout.h"

struct backend;

struct subscription {
    const struct layout *layout; /* of its table */
    uint64_t id;
    const char *name; /* for messages */
    enum log_kind log;
};

#define DEFAULT_CHANNEL_LIMIT (UINT64_C(1) << 30)
#define NO_BACKLOG_LIMIT ((uint64_t)INT64_MAX)
#define LONGEST_RETENTION (INT64_C(10000) * 86400 * 1000000) /* in microseconds */

/* How far behind a subscription or a subscriber is. */
struct backlog {
    uint64_t rows;
    uint64_t bytes;
    uint64_t limit; /* in bytes, or NO_BACKLOG_LIMIT */
    bool has_overflowed;
    uint64_t session; /* of the connection that reads it, or 0 */

    /* Only subscription_backlog gives these. */
    int64_t age; /* of the first row that it has not read; 0 if there is none, and -1 if it is not known */
    uint64_t retained_rows; /* that it has read */
    uint64_t first_commit;  /* that it can be restarted with */
};

/* ERR_STREAM_OVERFLOW, for one that has passed its limit. */
int subscription_overflowed(struct backend *backend, const struct subscription *subscription, uint64_t limit);

#endif
