/* A transaction's open consumers, which must hear of what it does itself, and the parts of it that streams
 * use. */
#ifndef TXN_QUEUE_STREAMS_H
#define TXN_QUEUE_STREAMS_H

#include <stdint.h>

struct backend;
struct locker;
struct mvcc;
struct stage;
struct consumer;

struct streams {
    struct backend *backend;
    struct stage *stage;
    struct locker *locker;
    struct mvcc *mvcc;
    uint64_t restarts; /* of subscriptions, by this connection */
    struct consumer *consumers;
};

enum own_write {
    OWN_INSERT,
    OWN_UPDATE,
    OWN_DELETE
};

void consumers_note_write(struct streams *streams, uint64_t table, struct slice key, enum own_write write);
void consumers_note_commit(struct streams *streams, uint64_t syskey_shift);

/* Step 0 is the whole transaction. */
void consumers_note_undo(struct streams *streams, uint64_t step);

/* None of them is to be woken any more. */
void consumers_stop_waiting(struct streams *streams);

#endif
