/* Triggers. Those BEFORE a change run at once. Those AFTER it wait, with their rows, for the end of the
 * statement and of what its foreign keys do. To a trigger, each row that a cursor dequeues is a statement. */
#ifndef EXEC_CHANGE_TRIGGERS_H
#define EXEC_CHANGE_TRIGGERS_H

#include "catalog/definition.h"

struct arena;
struct assignment;
struct run;
struct table;
struct value;

/* A change of one row, or with neither row the start of a statement. */
struct trigger_call {
    const struct table *table;
    enum trigger_event event;
    const struct value *old_row;
    struct value *new_row;
    struct arena *arena;  /* for what a BEFORE trigger puts in that */
    int assignment_count; /* of an UPDATE: the SET list, with the columns of `planned` */
    const struct assignment *assignments;
    const struct table *planned;
};

/* Runs the triggers BEFORE it, or notes those AFTER it. */
int triggers_fire(struct run *run, const struct trigger_call *call, bool is_before);

/* Runs those that have been noted, the ones for rows first. */
int triggers_finish(struct run *run);

/* Has a foreign key's statement add to this run's work. */
int triggers_share(struct run *run, struct run *nested);

/* As for foreign keys. */
void triggers_forget(struct run *run);
void triggers_free(struct run *run);

#endif
