/* A routine: the action of a trigger, or a compound statement. Each of its statements is a program, compiled
 * when it is first reached and again after DDL. */
#ifndef EXEC_PROGRAM_ROUTINE_H
#define EXEC_PROGRAM_ROUTINE_H

#include "exec/program/program.h"

struct ast_statement;
struct routine;

/* The rows of a trigger, each with `width` values. One that the event lacks is NULL. */
struct routine_rows {
    const struct table *table;
    int width;
    const struct value *old_row;
    struct value *new_row;
    struct arena *arena; /* for the bytes of the values that SET gives it */
};

/* The context and the tree must outlive it. It is made in `arena`, and needs routine_free all the same. */
int routine_create(struct arena *arena, const struct program_context *context,
                   const struct ast_statement *ast, struct routine **routine);
void routine_free(struct routine *routine); /* which may be NULL */

/* Inside a step, which the caller undoes on failure. `depth` is each program's trigger_depth. Adds to
 * *changed. */
int routine_run(struct routine *routine, const struct routine_rows *rows, int depth, int64_t *changed);

#endif
