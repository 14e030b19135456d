/* The groups of ORDERED PER and AT MOST n PER. Under the first, only a group's head, its first row in the
 * order of the table key, can be taken, and only while nobody else holds a row of the group. Under the
 * second, a row can be taken unless n of its group are held.
 *
 * A consumer that takes a row also locks its group, or a place in it, so those who group alike find each
 * other at once. The rows of any other transaction are looked up one by one.
 *
 * Everything here but free needs the latch, and may give STATUS_AGAIN so that it is let go for a moment. */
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
    struct buffer other;   /* scratch: the prefix of a held row */
    struct buffer head;    /* its head's table key */
    struct buffer noticed; /* the prefix that was last noticed under this hold of the latch, or empty */
    bool has_met_own_row;  /* which may have hidden a committed head */
    int attempts;          /* that have given STATUS_AGAIN, in a row */
    struct buffer copy;
    struct latest_cursor cursor;
    struct value *values;
};

void groups_free(struct groups *groups);

/* These take a group in hand: that of an entry of the grouping key, and that of a row. The record is moved to
 * a copy, which further reads leave alone. */
int groups_enter_entry(struct groups *groups, struct slice key);
int groups_enter_row(struct groups *groups, struct record *record);

/* Takes in hand the first group at or after a place in the grouping key; and moves a place past the group in
 * hand. Both give STATUS_END after the last. */
int groups_enter_next(struct groups *groups, struct slice place);
int groups_pass(struct groups *groups, struct buffer *place);

/* Replaces `entry` with the row's key in the grouping key. */
int groups_make_entry(struct groups *groups, const struct record *record, struct buffer *entry);

/* Visits the rows of the group in hand, from an entry on, until STATUS_END says that no more are needed. */
typedef int member_fn(struct groups *groups, struct slice table_key, void *context);
int groups_visit(struct groups *groups, struct slice start, member_fn *visit, void *context);

/* Whether as many rows of the group in hand are held as keep another from being taken. */
int groups_is_full(struct groups *groups, const struct table_state *table, bool *is_full);

/* For ORDERED PER: takes the row's group in hand, and says whether the row can be taken as far as that goes.
 */
int groups_admit(struct groups *groups, const struct table_state *table, struct record *record,
                 bool *is_admitted);

/* Locks the row that was just admitted, and its group. */
int groups_lock(struct groups *groups, struct held_table *held, const struct record *record,
                enum row_mode mode);

/* For ORDERED PER. These have the scan look again at the head of a group: that of a row, if it is there, and
 * that which an entry of the grouping key was in. */
int groups_notice_row(struct groups *groups, struct slice table_key, struct queue_scan *scan);
int groups_notice_entry(struct groups *groups, struct slice key, struct queue_scan *scan);

/* Has the scan look at the head of the first group at or after `place`, and moves that past the group.
 * STATUS_END after the last. */
int groups_notice_next(struct groups *groups, struct buffer *place, struct queue_scan *scan);

#endif
