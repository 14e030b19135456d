/* A walk goes through a key's entries in the latest state, in a walk_order, and remembers its place from one
 * visit to the next. It also keeps the entries behind that place which are to be looked at again, and gives
 * those first. */
#ifndef TXN_WALK_H
#define TXN_WALK_H

#include "base/heap.h"
#include "txn/consumer.h"
#include "txn/latest.h"

/* How the walk stands with a scout, which finds by other means all the rows that could qualify. */
enum walk_company {
    WALK_UNSCOUTED, /* none has set out since the walk was rewound */
    WALK_RACING,    /* rows that are noticed ahead of the place are kept too */
    WALK_OVERTAKEN, /* the scout has won: there is nothing more but what is noticed */
    WALK_ALONE,     /* it found too many to keep */
};

struct walk {
    struct txn *txn;
    const struct walk_order *order;

    bool has_place;
    bool place_is_passed; /* else the entry at `place` is still to come */
    struct buffer place;
    struct buffer furthest; /* the place that walk_go_back left, or empty */
    struct latest_cursor cursor;
    uint64_t last_commit; /* of the table, when the cursor was last opened */
    bool cursor_is_at_place;
    bool has_met_only_deletes;

    enum walk_company company;
    struct heap revisits;
    bool is_revisiting; /* the last walk_peek gave the top of the heap */

    struct buffer key; /* scratch */
    struct value *values;
};

void walk_init(struct walk *walk, struct txn *txn, const struct walk_order *order);
void walk_free(struct walk *walk);

/* Starts again from the beginning. Needs no visit; all the calls below do. */
void walk_rewind(struct walk *walk);

/* The same, but it remembers how far it had come: walk_is_repeating then says whether the entry that
 * walk_peek has found lies before there. */
int walk_go_back(struct walk *walk);
bool walk_is_repeating(const struct walk *walk);

/* Says that the row with this table key has changed or been released. */
int walk_notice(struct walk *walk, struct slice table_key);

/* The rest go between these two. `last_commit` is the table's, or 0 if the walk is not to read ahead. */
int walk_resume(struct walk *walk, uint64_t last_commit);
int walk_pause(struct walk *walk);

/* Puts every committed entry behind the walk, where that is cheap. */
int walk_skip_all(struct walk *walk);

/* Finds the first entry not yet passed, or STATUS_END. *has_row is false if that entry has gone. */
int walk_peek(struct walk *walk, struct record *record, bool *has_row);

/* Passes the entry that walk_peek found, whose record is then no longer valid. */
int walk_pass(struct walk *walk);

#endif
