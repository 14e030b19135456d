/* A plan: a constant tree that says how to run a bound statement. Operators (exec/) hold all state. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "bind/tree.h"
#include "plan/optimization.h"
#include "txn/queue/consumer.h"
#include "txn/table/layout.h"

struct system_view;
struct txn;

struct key_bound {
    const struct expr *value; /* NULL if there is no bound; a value that is NULL lets no row qualify */
    bool inclusive;
};

enum interval_kind {
    INTERVAL_POINT, /* low and high are the same */
    INTERVAL_NULL,
    INTERVAL_SPAN,   /* never holds NULL */
    INTERVAL_PREFIX, /* text that begins as the LIKE pattern `low` does; `high` is its ESCAPE, if any */
};

/* Some values of one column. Low and high are meant in SQL order, whichever way the key runs. */
struct key_interval {
    enum interval_kind kind;
    struct key_bound low;
    struct key_bound high;
};

/* A key part lies in one of these intervals, which may overlap. Only a path's last condition has spans or
 * prefixes. */
struct key_condition {
    int count;
    const struct key_interval *intervals;
};

/* How a source is read: which key, which ranges of it, in which direction, and which columns are decoded. */
struct access_path {
    const struct source *source;
    int key; /* into the layout's keys */
    bool backward;
    int ordered_parts; /* how many leading parts ORDER BY or an equality accounts for; the rest are ties */
    int condition_count;
    const struct key_condition
        *conditions;    /* one for each leading part; exec/expr/key_ranges.h evaluates them */
    bool is_row_lookup; /* the low end of each range is a whole table key */

    /* An IN (subquery), or NULL. One condition is then a point that reads the subquery's slot, and the ranges
     * are worked out again for each of its distinct values, in turn. */
    const struct expr *listed;
    bool is_list_descending;

    int column_count;
    const int *columns;
    const int *slots;
    int syskey_slot; /* -1 unless SYSKEY is among the columns */
};

/* The parts that the entries of keys[key] are ordered by: an index goes on with those of the table key. */
static inline int entry_part_count(const struct layout *layout, int key)
{
    return layout->keys[key].part_count + (key == 0 ? 0 : layout->keys[0].part_count);
}

static inline const struct key_part *entry_part(const struct layout *layout, int key, int part)
{
    int own = layout->keys[key].part_count;
    return part < own ? &layout->keys[key].parts[part] : &layout->keys[0].parts[part - own];
}

struct slot_list {
    int count;
    int *items;
};

/* What a part of a statement depends on besides the snapshot, and so how long its rows can be kept. */
struct dependence {
    bool on_outer_row;
    bool on_clock;
};

/* An equality of a hash join. Both values are hashed as the inner one's type. */
struct hash_key {
    const struct expr *outer;
    const struct expr *inner;
};

enum plan_kind {
    PLAN_SCAN,    /* path, condition: what the ranges leave to be tested */
    PLAN_ANY_OF,  /* path (only its columns), alternatives, arms: a scan for each; condition */
    PLAN_CHANNEL, /* path, condition: the whole condition, because later rows do not come through the path */
    PLAN_DEQUEUE, /* path, change, dequeue: finds, holds and changes the rows of an embedded statement */
    PLAN_LOCK,    /* path, condition, change or NULL: locks or skips each row of its input, a PLAN_SCAN of the
                     same path, and tests the whole condition again if the row has changed */
    PLAN_LOCK_FIRST, /* locks all that a row of a stream or an embedded statement needs, before any result */
    PLAN_CHANGE,     /* change: its input is the rows of an INSERT, else a PLAN_LOCK */
    PLAN_MERGE,      /* change; arms: a PLAN_CHANGE with no input for each clause that has a change */
    PLAN_BACKLOG,    /* path (only its columns) */
    PLAN_SYSTEM,     /* system */
    PLAN_VALUES,     /* values */
    PLAN_FILTER,     /* condition */
    PLAN_COMPUTE,    /* computed */
    PLAN_LOOP_JOIN,  /* join, condition: runs the inner side again for each row of the input */
    PLAN_HASH_JOIN,  /* join, condition: keeps the inner side, and probes it with each row of the input */
    PLAN_GROUP,      /* group */
    PLAN_SORT,       /* sort */
    PLAN_LIMIT,      /* limit */
    PLAN_UNION_ALL,  /* set, arms */
    PLAN_COMPARE_SETS, /* set, arms: INTERSECT and EXCEPT */
    PLAN_RANK,         /* window: one whose functions need no row but the one before */
    PLAN_WINDOW,       /* window */
    PLAN_FUNCTION,     /* function */
    PLAN_RECURSION,    /* recursion, arms */
    PLAN_WORK_TABLE,   /* recursion */
    PLAN_ANALYZE, /* runs its input, and gives the lines of EXPLAIN ANALYZE in the statement's one column */
};

/* How time bears on a dequeue's WHERE. */
struct due_plan {
    /* Each of these conditions changes at most once as time goes on, and WHERE changes only when one does. */
    int test_count;
    const struct expr **tests;

    /* A part of WHERE, or NULL, that comes true with time, for the rows of `path` in their order. */
    const struct expr *condition;
    struct access_path path;
};

struct row_limit {
    const struct expr *count;  /* or NULL */
    const struct expr *offset; /* or NULL */
};

struct plan {
    enum plan_kind kind;
    struct plan *input;
    const struct expr *condition; /* or NULL */
    double rows;                  /* estimated, for each time that it is opened */
    double rows_in_ranges;        /* of a scan: those that its condition is tested on */
    const struct rel *rel;        /* whose rows it gives; NULL for a step in the middle of one */
    bool is_driven;               /* a stream or an embedded statement is at or below it */
    bool is_ordered;              /* it gives the order that was asked of it */
    struct access_path path;
    const struct change *change;
    int arm_count;
    struct plan **arms;
    union {
        const struct expr *alternatives; /* an EXPR_OR */
        const struct expr *precondition; /* of a PLAN_SCAN: tested once, before any row is read; or NULL */
        const struct rel *values;        /* a REL_VALUES */

        const struct rel *function; /* a REL_FUNCTION */
        struct {
            const struct window *definition;
            struct slot_list carried; /* what is read of an input row, by it or above it */
        } window;
        struct {
            const struct recursion *definition;
            struct slot_list slots; /* that it writes */
        } recursion;
        struct {
            const struct system_view *view;
            struct slot_list slots;
        } system;
        struct computed_list computed;
        struct {
            enum join_kind kind;
            struct plan *inner;
            bool is_probe; /* the outer side is one empty row: the keys read an outer query's slots */
            int key_count;
            struct hash_key *keys;
            struct dependence dependence; /* of the inner side and its keys */
            struct slot_list inner_slots; /* those that are read at or above the join */
            struct slot_list outer_slots; /* likewise, for JOIN_FULL */
        } join;
        struct {
            struct slot_list keys;
            bool is_sorted; /* the rows of each group come together */
            int aggregate_count;
            const struct aggregation *aggregates;
            struct slot_list carried; /* what is read of an input row that has to be set aside */
        } group;
        struct {
            int count;
            const struct sort_key *keys;
            struct row_limit limit;   /* no row beyond it is asked for */
            struct slot_list carried; /* the slots that are read above */
        } sort;
        struct {
            struct grouping grouping;
            struct due_plan due;
            const bool *uses; /* a flag for each column that the statement reads or sets, and not just carries
                                 along */
        } dequeue;
        struct {
            int count; /* if above 0, the rows are sorted first, so that only those that are asked for are
                          locked */
            const struct sort_key *keys;
            const struct expr **values; /* of each key that is no column, else NULL */
        } lock;
        struct row_limit limit;
        struct {
            const struct rel *rel; /* a REL_SET */
            struct slot_list result;
        } set;
    };
};

struct subquery_plan {
    const struct plan *root; /* NULL if nothing evaluates the subquery */
    const struct expr *expr; /* the expression that it belongs to */
    struct dependence dependence;
    bool is_listed; /* it is the `listed` of a path */
    struct slot_list
        memo_key; /* if results may be remembered: the slots that decide the expression's value */
};

struct plan_context {
    struct arena *arena; /* the statement's */
    struct diag *diag;
    struct txn *txn;   /* for estimates */
    unsigned disabled; /* a set of enum optimization */
    bool
        keeps_order_keys; /* each row of the result is to come with the keys of bound->order in their slots */
};

struct statement_plan {
    const struct bound_statement *bound;
    struct plan *root;
    struct subquery_plan *subqueries; /* by subquery->index */
    bool matches_once;                /* no join gives several rows for one of bound->taken_from */
    bool locks_rows;                  /* it reads some table in a lock mode */
    unsigned disabled;                /* as in the context */
};

int plan_statement(const struct plan_context *context, struct bound_statement *bound,
                   struct statement_plan **plan);

#endif
