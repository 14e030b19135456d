/* A walk goes through a key's entries in the latest state, in a walk_order, and remembers its place from one
 * visit to the next. It also keeps the entries behind that place which are to be looked at again, and gives
 * those first. */
#ifndef TXN_WALK_H
#define TXN_WALK_H

#include "txn/consumer.h"
#include "txn/latest.h"

struct revisit;

/* Set `txn` and `order`, and zero the rest. */
struct walk {
    struct txn *txn;
    const struct walk_order *order;

    bool has_place;
    bool place_is_passed; /* else the entry at `place` is still to come */
    struct buffer place;
    struct latest_cursor cursor;
    bool cursor_is_at_place;
    bool has_met_only_deletes;

    struct revisit **revisits; /* a heap, first in the order on top */
    int revisit_count;
    int revisit_capacity;
    bool is_revisiting; /* the last walk_peek gave the top of the heap */

    struct buffer key; /* scratch */
    struct value *values;
};

void walk_free(struct walk *walk);

/* Starts again from the beginning. Needs no visit; all the calls below do. */
void walk_rewind(struct walk *walk);

/* Says that the row with this table key has changed or been released. */
int walk_notice(struct walk *walk, struct slice table_key);

/* The rest go between these two. */
int walk_resume(struct walk *walk);
int walk_pause(struct walk *walk);

/* Puts every committed entry behind the walk, where that is cheap. */
int walk_skip_all(struct walk *walk);

/* Finds the first entry not yet passed, or STATUS_END. *has_row is false if that entry has gone. */
int walk_peek(struct walk *walk, struct record *record, bool *has_row);

/* Passes the entry that walk_peek found, whose record is then no longer valid. */
int walk_pass(struct walk *walk);

#endif
