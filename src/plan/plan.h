/* A plan: a constant tree that says how to run a bound statement. Operators (exec/) hold all state. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "bind/tree.h"

struct txn;

struct key_condition;

/* How a source is read: which key, which ranges of it, in which direction, and which columns are decoded. */
struct access_path {
    const struct source *source;
    int key; /* into the layout's keys */
    bool backward;
    int ordered_parts; /* how many leading parts ORDER BY or an equality accounts for; the rest are ties */
    int condition_count;
    const struct key_condition *conditions; /* one for each leading part; exec/ranges.h evaluates them */
    int column_count;
    const int *columns;
    const int *slots;
};

enum plan_kind {
    PLAN_SCAN,    /* path, condition */
    PLAN_CHANNEL, /* path, condition: the whole condition, because later rows do not come through the path */
    PLAN_DEQUEUE, /* path, change: finds, holds and changes the rows of an embedded statement */
    PLAN_LOCK,    /* path, condition, change or NULL: locks or skips each row of its input, a PLAN_SCAN of the
                     same path, and tests the whole condition again if the row has changed */
    PLAN_CHANGE,  /* change: its input is the rows of an INSERT, else a PLAN_LOCK */
};

struct plan {
    enum plan_kind kind;
    const struct plan *input;
    const struct expr *condition; /* or NULL */
    double rows;                  /* estimated */
    struct access_path path;
    const struct change *change;
};

struct plan_context {
    struct arena *arena; /* the statement's */
    struct diag *diag;
    struct txn *txn; /* for estimates */
};

struct statement_plan {
    const struct bound_statement *bound;
    const struct plan *root;
};

int plan_statement(const struct plan_context *context, struct bound_statement *bound,
                   struct statement_plan **plan);

/* A plan for the query that EXPLAIN is: one text column, PLAN, and a row for each line of the tree. */
int plan_explain(const struct plan_context *context, const struct statement_plan *explained,
                 struct statement_plan **plan);

#endif
