/* A piece is what a leader sends to the other replicas: some records of its log, or a part of the sorted run
 * that its next record names. Numbers are in the machine's byte order, as in the log.
 *
 *     | struct piece_header | records, each padded as in the log; or bytes of the run | */
#ifndef STORAGE_PIECE_H
#define STORAGE_PIECE_H

#include <pthread.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "mxengine.h"

struct directory;
struct record_header;

struct piece_header {
    uint64_t previous; /* the commit that it follows */
    uint64_t run;      /* 0 if it has records */
    uint64_t offset;   /* in that */
};

/* The records that a leader has yet to send. Any thread adds them, and one reads them. */
struct outbox {
    pthread_mutex_t mutex; /* over the next two */
    struct buffer filling;
    bool has_lost_one; /* for lack of memory */

    atomic_int signal; /* an eventfd, or -1 until it is opened */
    atomic_bool is_signalled;

    struct buffer draining;
    size_t drained;
    struct piece_header next;
    struct buffer piece;
};

#define NO_OUTBOX ((struct outbox){ .mutex = PTHREAD_MUTEX_INITIALIZER, .signal = -1 })

void outbox_open(struct outbox *outbox, int signal, uint64_t last_commit);
void outbox_close(struct outbox *outbox);
void outbox_add(struct outbox *outbox, const struct record_header *record);

/* Someone waits for what has been added. */
void outbox_signal(struct outbox *outbox);

/* STATUS_END if there is none. It describes no failure. */
int outbox_read(struct outbox *outbox, const struct directory *directory, mx_piece *piece);

/* A follower's place in a piece. */
struct inbox {
    struct slice records;
    uint64_t previous;
    struct buffer record; /* an aligned copy */
    uint64_t run;
    int run_fd; /* locked, so that the run is not taken for one that was left behind */
};

void inbox_close(struct inbox *inbox);

#endif
