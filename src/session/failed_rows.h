/* The rows that a NOT ATOMIC insert left out. Each is a condition, after those of the diagnostics area. */
#ifndef SESSION_FAILED_ROWS_H
#define SESSION_FAILED_ROWS_H

#include "base/arena.h"
#include "mxengine.h"

struct diag;

/* Zeroed, it is empty. */
struct failed_rows {
    struct arena arena;
    int count;
    mx_condition *conditions;
};

void failed_rows_clear(struct failed_rows *failed);

/* Whether the error is the fault of one row's values, so that other rows may yet succeed. */
bool failed_rows_admit(const struct diag *diag);

/* Moves the error out of `diag`. */
int failed_rows_add(struct failed_rows *failed, struct diag *diag, int row);

/* Records what has become of an insert of so many rows, and gives its status. */
int failed_rows_conclude(const struct failed_rows *failed, struct diag *diag, int row_count);

/* 0 unless `diag` still tells of that insert. */
int failed_rows_count(const struct failed_rows *failed, const struct diag *diag);

#endif
