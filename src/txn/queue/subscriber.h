/* A subscriber reads a table's change log: every change that is committed after it opened, in order. */
#ifndef TXN_QUEUE_SUBSCRIBER_H
#define TXN_QUEUE_SUBSCRIBER_H

#include "txn/changelog/change_log.h"

struct layout;

struct streams;
struct snapshot;
struct subscriber;
struct subscription;

/* If `snapshot` is not NULL it is taken at the same moment, of committed work only, so that between them the
 * two give each row version once. */
int subscriber_open(struct streams *streams, const struct layout *layout, enum log_kind log,
                    struct snapshot *snapshot, struct subscriber **subscriber);

/* Reads a subscription, in turn with other readers. Each row moves it on, in the transaction's present step,
 * and undoing that moves the subscriber back. The argument is copied, but not what it points to. */
int subscriber_open_subscription(struct streams *streams, const struct subscription *subscription,
                                 struct subscriber **subscriber);

/* Looks at a subscription's committed backlog as of a snapshot that keeps backlogs, perhaps with what it
 * retains, and leaves it as it is. subscriber_next then gives STATUS_END in place of STATUS_WAIT. */
int subscriber_open_backlog(struct streams *streams, const struct subscription *subscription,
                            struct snapshot *snapshot, bool with_retained, struct subscriber **subscriber);

void subscriber_close(struct subscriber *subscriber);

/* STATUS_OK with an entry that is valid until the next call, or STATUS_WAIT. */
int subscriber_next(struct subscriber *subscriber, struct log_entry *entry);

/* Its place: after the last entry that it gave. A new channel's has the time at which it opened. */
struct log_mark subscriber_mark(const struct subscriber *subscriber);

#endif
