/* What the planner's files share: its state, and the request that each part of a query is planned for. */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "plan/plan.h"
#include "plan/usage.h"

/* Costs are in units of one row read by a scan of the table key. */
#define COST_SEEK 20.0
#define COST_INDEX_ROW 8.0
#define COST_HASH_BUILD 4.0
#define COST_HASH_PROBE 1.5
#define COST_SORT_ROW 5.0

struct column_statistics;

struct table_estimate {
    double rows;
    double *fractions; /* for each key, what scan_estimate_fraction found for its constant bounds, or 0 */
};

struct subquery_notes {
    double rows;       /* estimated, once something has asked and if it is not correlated; else 0 */
    bool is_predicate; /* its expression is a whole predicate, so UNKNOWN is as good as FALSE */
    bool is_listed;    /* it is the `listed` of a path */
};

struct planner {
    const struct plan_context *context;
    struct arena *arena;
    struct diag *diag;
    const struct bound_statement *bound;
    struct statement_plan *result;
    struct usage usage;              /* of whatever was last asked about */
    const struct source **source_of; /* by slot: the source that it is a column of, or NULL */
    struct expr **value_of;          /* by slot: what computes it, once that node has been met; or NULL */
    const struct column_statistics **statistics; /* by slot, once they have been loaded; or NULL */
    int *member_of;                              /* by slot: see planner_label_slots; 0 between its uses */
    struct table_estimate *tables;               /* by source->index */
    struct subquery_notes *subqueries;           /* by subquery->index */
    bool is_repeated; /* what is being planned is opened for each of many rows of an outer query */
};

/* One operand of the ANDs at the top of a condition. */
struct predicate {
    struct expr *expr;
    struct slot_list reads;
    bool is_unstable; /* it is volatile, or reads the clock or a subquery: it may change its mind about a row
                       */
    bool is_volatile;
    double selectivity;
    const struct predicate_list *alternatives; /* of an OR: the predicates of each operand */

    /* Of a column IN (subquery) whose values a key could be searched for: how many, and a read of each. */
    double listed_rows;
    const struct expr *listed_value;
};

struct predicate_list {
    int count;
    const struct predicate **items;
};

struct order {
    int count; /* 0 if any order will do */
    const struct sort_key *keys;
};

/* The plan must apply all the predicates. The rest is a preference: plan->is_ordered says if the order is
 * met. */
struct request {
    struct predicate_list predicates;
    struct order order;
    struct row_limit limit; /* no row beyond it will be asked for */
    double wanted_rows;     /* about how many will be asked for, or 0 for all */
};

static inline bool planner_may(const struct planner *planner, enum optimization optimization)
{
    return (planner->context->disabled & (unsigned)optimization) == 0;
}

/* Sets planner->member_of for each slot that `rel` writes. */
void planner_label_slots(struct planner *planner, const struct rel *rel, int label);

/* A node above `input`, which may be NULL, with the input's rows and order. NULL if memory has run out. */
struct plan *plan_new(struct planner *planner, enum plan_kind kind, struct plan *input);

/* Replaces *plan with a new node above it. */
int plan_add_node(struct planner *planner, enum plan_kind kind, struct plan **plan);

int planner_list_slots(struct planner *planner, int first_slot, int count, struct slot_list *list);

/* These two are in query/. The second gives about how many rows a subquery has, or 0 if it is correlated. */
int subquery_rows(struct planner *planner, const struct subquery *subquery, double *rows);
int plan_rel(struct planner *planner, const struct rel *rel, const struct request *request,
             struct plan **plan);

/* Puts a filter above *plan, unless there are no predicates. */
int plan_add_filter(struct planner *planner, struct predicate_list predicates, struct plan **plan);

#endif
