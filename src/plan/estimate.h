/* Guessing how many rows there are, from the sizes of tables, their keys, samples of their rows, and rules of
 * thumb. */
#ifndef PLAN_ESTIMATE_H
#define PLAN_ESTIMATE_H

#include "plan/planner.h"

/* Fills planner->tables and planner->source_of. */
int estimate_tables(struct planner *planner);

#define ROWS_PER_GROUP 10.0 /* where nothing is known */

/* Gets the statistics of those slots that are columns, for the estimates below. */
int estimate_load_statistics(struct planner *planner, struct slot_list slots, bool is_for_equality);

double estimate_groups(const struct planner *planner, struct slot_list keys, double rows);

/* The fraction of rows that a condition lets through. */
double estimate_selectivity(const struct planner *planner, const struct expr *condition);
double estimate_equality(const struct planner *planner, const struct expr *left, const struct expr *right);

/* The fraction of a source's entries in keys[key] whose first part meets the condition, as the store sees it.
 * Leaves *fraction alone unless the bounds are constants and the table is large enough for it to matter. */
int estimate_key_fraction(struct planner *planner, const struct source *source, int key,
                          const struct key_condition *condition, double *fraction);

/* Keeps a product of estimates finite, and above nothing. */
static inline double estimate_clamp(double rows)
{
    const double least = 0.01;
    const double most = 1e30;
    if (rows < least)
        return least;
    return rows > most ? most : rows;
}

#endif
