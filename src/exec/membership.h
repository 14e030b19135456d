/* (operands) comparison ANY (rows): against one row, or against a kept set of them. */
#ifndef EXEC_MEMBERSHIP_H
#define EXEC_MEMBERSHIP_H

#include "exec/hash_table.h"
#include "exec/run.h"
#include "exec/truth.h"

struct member_column;
struct kept_row;

struct membership {
    struct run *run;
    const struct expr *expr; /* an EXPR_QUANTIFIED */
    struct member_column *columns;
    struct value *row; /* the subquery's current one */
    struct hash_table table;
    struct kept_row *partial; /* rows with a NULL */
    struct kept_row *whole;   /* the others, where the table alone cannot answer */
    struct kept_row *least;   /* of a single column */
    struct kept_row *greatest;
};

/* A zeroed membership, or one whose creation failed, can be freed. */
int membership_create(struct membership *set, struct run *run, const struct expr *expr);
void membership_clear(struct membership *set);
void membership_free(struct membership *set);

/* Compares the operands with the row that is in the subquery's slots. */
enum truth membership_compare(struct membership *set, const struct value *operands);

/* Keeps the row that is in the subquery's slots. */
int membership_add(struct membership *set);

/* Compares the operands with all that have been kept. */
int membership_test(struct membership *set, const struct value *operands, enum truth *truth);

#endif
