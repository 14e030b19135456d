/* The target of a change: a table, or an updatable view of one. The change itself is always the table's. */
#ifndef BIND_CHANGE_TARGET_H
#define BIND_CHANGE_TARGET_H

#include "bind/query/view.h"

/* One row of the table, old, new or proposed, as the target shows it. */
struct target_row {
    struct relation relation;   /* under the target's name */
    struct derivation *filters; /* the WHERE of each view of the chain; its `ast` is NULL if there is none */
};

struct target {
    const struct ast_table *ast;
    const struct definition *object; /* the one that is named */
    struct view_chain chain;         /* of no levels if that is a table */
    struct change *change;
    struct target_row old_row;
};

/* Finds the target, and gives the change, whose kind is set, its source. */
int bind_target(struct binder *binder, const struct ast_table *ast, struct change *change,
                struct target *target);

int target_row_at(struct binder *binder, const struct target *target, int first_slot, struct target_row *row);

/* Lets `name` qualify the row that starts at first_slot. It wins over a target that goes by that name. */
int target_expose_version(struct binder *binder, const struct target *target, const char *name,
                          int first_slot, struct relation *relation);

/* The table's column that one of the old row's stands for, or -1 if it is SYSKEY or computed. */
int target_column_of(const struct target *target, const struct named_column *column);

/* The same by name, and an error unless it can be written. `taken` has a flag for each column of the table,
 * so that none is named twice; and one for SYSKEY if that is allowed, as in the INSERT of a restore. */
int find_target_column(struct binder *binder, const struct target *target, const struct ast_name *name,
                       bool allows_syskey, bool *taken, int *column);

/* Makes change->where, which may be NULL, leave out the rows that the views do. */
int target_restrict(struct binder *binder, const struct target *target);

#endif
