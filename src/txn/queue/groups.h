/* ORDERED PER. Of each group only the head, its first row in the order of the table key, can be taken, and
 * only while nobody else holds a row of the group. Everything here but free needs the latch, and may give
 * STATUS_AGAIN so that it is let go for a moment.
 *
 * A consumer that takes a row also locks its group, so those who group alike find each other at once. Only
 * while some transaction holds rows that it took in another way must a group's rows be tested one by one. */
#ifndef TXN_QUEUE_GROUPS_H
#define TXN_QUEUE_GROUPS_H

#include "base/buffer.h"
#include "txn/lock/lock.h"
#include "txn/queue/consumer.h"
#include "txn/writeset/latest.h"

struct held_table;
struct layout;
struct queue_scan;
struct record;
struct streams;
struct table_state;
struct value;

struct groups {
    struct streams *streams;
    const struct layout *layout;
    struct grouping grouping;
    struct buffer prefix;  /* of the entries of the group in hand */
    struct buffer end;     /* scratch: the least key after them */
    struct buffer head;    /* its head's table key */
    struct buffer noticed; /* the prefix that was last noticed under this hold of the latch, or empty */
    bool has_met_own_row;  /* which may have hidden a committed head */
    int attempts;          /* that have given STATUS_AGAIN, in a row */
    struct buffer copy;
    struct latest_cursor cursor;
    struct value *values;
};

void groups_free(struct groups *groups);

/* Takes the row's group in hand, and says whether the row can be taken as far as that goes. The record is
 * moved to a copy, which further reads leave alone. */
int groups_admit(struct groups *groups, const struct table_state *table, struct record *record,
                 bool *is_admitted);

/* Locks the row that was just admitted, and its group. */
int groups_lock(struct groups *groups, struct held_table *held, const struct record *record,
                enum row_mode mode);

/* These have the scan look again at the head of a group: that of a row, if it is there, and that which an
 * entry of the grouping key was in. */
int groups_notice_row(struct groups *groups, struct slice table_key, struct queue_scan *scan);
int groups_notice_entry(struct groups *groups, struct slice key, struct queue_scan *scan);

/* Has the scan look at the head of the first group at or after `place`, and moves that past the group.
 * STATUS_END after the last. */
int groups_notice_next(struct groups *groups, struct buffer *place, struct queue_scan *scan);

#endif
