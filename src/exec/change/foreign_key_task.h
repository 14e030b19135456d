/* A task is one thing to be done for one foreign key, and the key values that it is still to be done for. It
 * is carried out by an SQL statement on the child table, so it has the usual indexes and locks. */
#ifndef EXEC_CHANGE_FOREIGN_KEY_TASK_H
#define EXEC_CHANGE_FOREIGN_KEY_TASK_H

#include "base/limits.h"
#include "catalog/definition.h"
#include "exec/program/program.h"
#include "exec/spill/spool.h"

enum task_cause {
    CAUSE_NO_PARENT, /* the values are a child's, in its types */
    CAUSE_DELETE,    /* the values are a parent's, in its types */
    CAUSE_UPDATE     /* likewise, and then its new ones */
};

/* A foreign key with both its tables. */
struct reference {
    const struct foreign_key *key;
    const struct table *child;
    const struct table *parent;
    int parent_key; /* into the parent's layout */
};

struct foreign_key_task {
    struct foreign_key_task *next;
    struct catalog *catalog; /* a reference to the one that `reference` lies in */
    struct reference reference;
    enum task_cause cause;
    struct type types[2 * LIMIT_KEY_PARTS];
    struct spool values; /* as rows */
    struct program *program;
    struct arena arena;
};

static inline enum reference_action task_action(const struct foreign_key_task *task)
{
    if (task->cause == CAUSE_NO_PARENT)
        return ACTION_NO_ACTION;
    return task->cause == CAUSE_DELETE ? task->reference.key->on_delete : task->reference.key->on_update;
}

/* Looks for the parent with these values, none NULL, and locks its key. STATUS_END if there is none. */
int reference_lock_parent(struct run *run, const struct reference *reference, const struct type *types,
                          const struct value *values);

/* Carries the task out for the values that it has now. That may give it and other tasks more. */
int task_run(struct run *run, struct foreign_key_task *task);

#endif
