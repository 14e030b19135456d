/* A subscriber reads a table's change log: every insert and update committed after it opened, in order. */
#ifndef TXN_QUEUE_SUBSCRIBER_H
#define TXN_QUEUE_SUBSCRIBER_H

struct layout;
struct record;
struct streams;
struct snapshot;
struct subscriber;
struct subscription;

/* If `snapshot` is not NULL it is taken at the same moment, of committed work only, so that between them the
 * two give each row version once. */
int subscriber_open(struct streams *streams, const struct layout *layout, struct snapshot *snapshot,
                    struct subscriber **subscriber);

/* Reads a subscription, in turn with other readers. Each row moves it on, in the transaction's present step,
 * and undoing that moves the subscriber back. The argument is copied, but not what it points to. */
int subscriber_open_subscription(struct streams *streams, const struct subscription *subscription,
                                 struct subscriber **subscriber);

/* Looks at a subscription's committed backlog as of a snapshot that keeps backlogs, and leaves it as it is.
 * subscriber_next then gives STATUS_END in place of STATUS_WAIT. */
int subscriber_open_backlog(struct streams *streams, const struct subscription *subscription,
                            struct snapshot *snapshot, struct subscriber **subscriber);

void subscriber_close(struct subscriber *subscriber);

/* ERR_TABLE_LOST once DDL has ended the table's streams. Needs no latch. */
int subscriber_check(const struct subscriber *subscriber);

/* STATUS_OK with a record that is valid until the next call, or STATUS_WAIT. */
int subscriber_next(struct subscriber *subscriber, struct record *record);

#endif
