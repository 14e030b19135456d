/* Which slots a part of a statement reads from outside itself, and which it writes. */
#ifndef PLAN_USAGE_H
#define PLAN_USAGE_H

#include "plan/plan.h"

/* One traversal at a time, in room that is taken once. Add whatever writes a slot before what reads it. */
struct usage {
    struct slot_list reads;
    struct slot_list writes;
    bool reads_clock;
    bool has_subquery;

    bool is_volatile;
    unsigned generation;
    unsigned *seen_in; /* by slot: the last traversal that met it */
};

int usage_init(struct usage *usage, struct arena *arena, int slot_count);

/* Forgets the last traversal. */
void usage_begin(struct usage *usage);

void usage_add_expr(struct usage *usage, const struct expr *expr); /* which may be NULL */
void usage_add_rel(struct usage *usage, const struct rel *rel);
void usage_add_subquery(struct usage *usage, const struct subquery *subquery);

/* Keeps the slots that were read beyond the next traversal. */
int usage_copy_reads(const struct usage *usage, struct arena *arena, struct slot_list *reads);

static inline struct dependence usage_dependence(const struct usage *usage)
{
    return (struct dependence){ .on_outer_row = usage->reads.count > 0, .on_clock = usage->reads_clock };
}

static inline bool expr_has_own_subquery(const struct expr *expr)
{
    return expr->kind == EXPR_SUBQUERY || expr->kind == EXPR_EXISTS || expr->kind == EXPR_QUANTIFIED;
}

/* The table's columns, and SYSKEY if it has one. */
static inline int source_slot_count(const struct source *source)
{
    return source->table->layout.column_count + (source->table->layout.has_syskey ? 1 : 0);
}

/* Those, and what a change log adds. */
static inline int source_all_slot_count(const struct source *source)
{
    if (source->is_feed)
        return source_first_old_column(source) + source_slot_count(source);
    return source->subscription != NULL ? source_first_old_column(source) : source_slot_count(source);
}

/* The column of the source that a slot holds, or -1. */
static inline int source_column(const struct source *source, int slot)
{
    int column = slot - source->first_slot;
    return column >= 0 && column < source_slot_count(source) ? column : -1;
}

/* The REL_TABLE of a stream, or the REL_CHANGE of an embedded statement, in `rel`. NULL if there is none. */
const struct rel *rel_driver(const struct rel *rel);

#endif
