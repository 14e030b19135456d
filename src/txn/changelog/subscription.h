/* A subscription is a stored position in a table's change log, so the log is kept while nobody reads it. */
#ifndef TXN_CHANGELOG_SUBSCRIPTION_H
#define TXN_CHANGELOG_SUBSCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

struct layout;
struct backend;

struct subscription {
    const struct layout *layout; /* of its table */
    uint64_t id;
    const char *name; /* for messages */
};

#define DEFAULT_CHANNEL_LIMIT (UINT64_C(1) << 30)
#define NO_BACKLOG_LIMIT ((uint64_t)INT64_MAX)

/* How far behind a subscription or a subscriber is. */
struct backlog {
    uint64_t rows;
    uint64_t bytes;
    uint64_t limit; /* in bytes, or NO_BACKLOG_LIMIT */
    bool has_overflowed;
    uint64_t session; /* of the connection that reads it, or 0 */
};

/* ERR_STREAM_OVERFLOW, for one that has passed its limit. */
int subscription_overflowed(struct backend *backend, const struct subscription *subscription, uint64_t limit);

#endif
