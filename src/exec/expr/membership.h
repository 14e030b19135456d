/* Evaluating IN (subquery) and `comparison ANY (subquery)`: against one row of the subquery, or against a
 * cached set of them. */
#ifndef EXEC_EXPR_MEMBERSHIP_H
#define EXEC_EXPR_MEMBERSHIP_H

#include "exec/expr/truth.h"
#include "exec/spill/row_map.h"
#include "exec/spill/slot_codec.h"

struct member_column;

struct extreme_value {
    struct value value;
    struct buffer bytes;
};

struct membership {
    struct run *run;
    const struct expr *expr; /* an EXPR_QUANTIFIED */
    struct member_column *columns;
    struct value *row;       /* the subquery's current one */
    struct slot_codec codec; /* of the subquery's slots */
    struct row_map whole;    /* for `=`, the rows without a NULL; of a single column, only their keys */
    struct row_map partial;  /* the rows with a NULL */
    bool has_extremes;       /* for any other comparison, which is of a single column */
    struct extreme_value least;
    struct extreme_value greatest;
};

/* A zeroed membership, or one whose creation failed, can be freed. */
int membership_create(struct membership *set, struct run *run, const struct expr *expr);
void membership_clear(struct membership *set);
void membership_free(struct membership *set);

/* Compares the operands with the row that is in the subquery's slots. */
enum truth membership_compare(struct membership *set, const struct value *operands);

/* Keeps the row that is in the subquery's slots. */
int membership_add(struct membership *set);
int membership_finish(struct membership *set);

/* Compares the operands with all that have been kept. */
int membership_test(struct membership *set, const struct value *operands, enum truth *truth);

#endif
