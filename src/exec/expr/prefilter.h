/* A scan's prefilter: the terms of its condition that confine a column of exact numbers or datetimes to an
 * interval. It tests many stored rows at once, with no branch on their values, and decodes no other
 * column. DISABLED_OPTIMIZATIONS knows it as SIEVE. */
#ifndef EXEC_EXPR_PREFILTER_H
#define EXEC_EXPR_PREFILTER_H

#include "exec/run/run.h"

enum {
    PREFILTER_TERMS = 8
};

/* One comparison of a column with a constant or a parameter. */
struct prefilter_term {
    int column;
    enum comparison comparison; /* with the column on the left */
    const struct expr *operand;
    int128 least;
    int128 greatest;
};

struct prefilter {
    const struct layout *layout;
    struct prefilter_term terms[PREFILTER_TERMS];
    int count;
    bool is_whole; /* a row that passes meets the whole condition */
    bool has_cutoff;
    struct prefilter_term cutoff; /* has no operand */
};

/* For a PLAN_SCAN. The prefilter may be left with no terms, and then passes every row. */
void prefilter_init(struct prefilter *prefilter, const struct run *run, const struct plan *scan);

/* For each execution: takes the values of the parameters. */
void prefilter_open(struct prefilter *prefilter, const struct run *run);

/* Until it is opened again, it may stop rows that are not before the one in the slots by this key, which is
 * the same each time. */
void prefilter_cut_off(struct prefilter *prefilter, const struct run *run, const struct plan *scan,
                       const struct sort_key *key);

/* Of the *count records that `chosen` lists, leaves listed those that pass, in order. */
int prefilter_apply(const struct prefilter *prefilter, struct diag *diag, const struct record *records,
                    int *chosen, int *count);

#endif
