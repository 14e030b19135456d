/* A queue scan goes through the entries of a table or an index in the latest state, in the order of a
 * dequeue, and keeps its place while the latch is free. It also keeps the entries behind that place which
 * are to be looked at again, and gives those first. */
#ifndef TXN_QUEUE_QUEUE_SCAN_H
#define TXN_QUEUE_QUEUE_SCAN_H

#include "base/buffer.h"
#include "base/heap.h"
#include "txn/writeset/latest.h"

struct record;
struct scan_order;
struct stage;
struct value;

/* How the scan stands with a skip scan, which finds by other means all the rows that could qualify. */
enum skip_state {
    SKIP_NOT_BEGUN, /* none has set out since the scan was rewound */
    SKIP_RUNNING,   /* rows that are noticed ahead of the place are kept too */
    SKIP_FINISHED,  /* the skip scan has won: there is nothing more but what is noticed */
    SKIP_ABANDONED, /* it found too many to keep */
};

struct queue_scan {
    struct stage *stage;
    const struct scan_order *order;

    bool has_place;
    bool place_is_passed; /* else the entry at `place` is still to come */
    struct buffer place;
    struct buffer furthest; /* the place that queue_scan_go_back left, or empty */
    struct latest_cursor cursor;
    bool cursor_is_at_place;

    enum skip_state skip_state;
    struct heap revisits;
    bool is_revisiting; /* the last queue_scan_peek gave the top of the heap */
    bool follows_groups;

    struct buffer key; /* scratch */
    struct value *values;
};

void queue_scan_init(struct queue_scan *scan, struct stage *stage, const struct scan_order *order);
void queue_scan_free(struct queue_scan *scan);

/* Starts again from the beginning. Needs no latch; all the calls below do. */
void queue_scan_rewind(struct queue_scan *scan);

/* The same, but it remembers how far it had come: queue_scan_is_repeating then says whether the entry that
 * queue_scan_peek has found lies before there. */
int queue_scan_go_back(struct queue_scan *scan);
bool queue_scan_is_repeating(const struct queue_scan *scan);

/* Says that the row with this table key has changed or been released. */
int queue_scan_notice(struct queue_scan *scan, struct slice table_key);

/* The rest follow this one, under the same hold of the latch. */
int queue_scan_resume(struct queue_scan *scan);

/* Puts every committed entry behind the scan, where that is cheap. */
int queue_scan_skip_all(struct queue_scan *scan);

/* Finds the first entry not yet passed, or STATUS_END. *has_row is false if that entry has gone. */
int queue_scan_peek(struct queue_scan *scan, struct record *record, bool *has_row);

/* Passes the entry that queue_scan_peek found, whose record is then no longer valid. */
int queue_scan_pass(struct queue_scan *scan);

/* The key of that entry, and the order of two such keys. */
struct slice queue_scan_key(const struct queue_scan *scan);
int queue_scan_compare(const struct queue_scan *scan, struct slice a, struct slice b);

/* ---- For group_limit.c ---- */

/* Goes back to this key, if it is behind. */
int queue_scan_return_to(struct queue_scan *scan, struct slice key);

/* As queue_scan_notice, and the revisit carries the row's entry in the grouping key. */
int queue_scan_follow(struct queue_scan *scan, struct slice table_key, struct slice entry);

/* What the next revisit carries, if that comes next; else empty. It can then be dropped, or become a plain
 * one if it lies in the ranges. */
struct slice queue_scan_followed(const struct queue_scan *scan);
void queue_scan_drop_followed(struct queue_scan *scan);
void queue_scan_end_followed(struct queue_scan *scan, struct slice entry);

#endif
