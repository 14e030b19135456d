/* A table that has been altered under a dequeue's cursor. The cursor keeps its plan, and so the columns
 * that it opened with. But its rows must be written, and checked, as the table is now.
 *
 * So each row is held twice: in the plan's slots, and in those of an UPDATE of the present table. That is
 * compiled for its slots and its constraints, and never run. */
#ifndef EXEC_CHANGE_ALTERED_H
#define EXEC_CHANGE_ALTERED_H

#include <stdbool.h>

struct table;
struct assignment;
struct op;
struct program;

/* Zeroed, the table is as it was planned. */
struct altered_table {
    struct program *program;
    struct op *op;  /* the UPDATE's */
    int *positions; /* in the present table, of each planned column and SYSKEY; or -1 */
};

/* Brings it up to date with the table, which is the run's latest. Not under the latch. */
int altered_follow(struct altered_table *altered, const struct op *dequeue, const struct table *table);
void altered_free(struct altered_table *altered);

/* Copies the old row, or the new, from the UPDATE's slots to the plan's. */
void altered_show_row(const struct altered_table *altered, const struct op *dequeue, bool is_new);

#endif
