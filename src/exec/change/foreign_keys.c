/* Enforcing foreign keys: noting what a changed row means for each, and at the statement's end running the
 * checks and actions that were put off, the tasks. A task that changes rows adds tasks in its turn, so a
 * cascade of any length needs no recursion. */
#include "exec/change/foreign_keys.h"

#include <stdlib.h>

#include "exec/change/foreign_key_task.h"
#include "txn/schema.h"
#include "txn/table/layout.h"

/* Tasks are kept, with their compiled statements, from one execution to the next. */
struct foreign_key_work {
    struct foreign_key_task *tasks;
    struct buffer row;
};

static struct reference reference_of(const struct catalog *catalog, const struct table *child,
                                     const struct foreign_key *key)
{
    const struct table *parent = catalog_table_by_id(catalog, key->parent);
    return (struct reference){ key, child, parent,
                               definition_key_by_tree(parent->definition, key->parent_tree) };
}

/* One side of a foreign key, before and after a change: `count` old values, then `count` new ones. */
struct key_change {
    int count;
    struct type types[2 * LIMIT_KEY_PARTS];
    struct value values[2 * LIMIT_KEY_PARTS];
};

static void add_part(struct key_change *change, int part, const struct type *type,
                     const struct value *old_value, const struct value *new_value)
{
    change->types[part] = *type;
    change->types[part + change->count] = *type;
    change->values[part] = old_value == NULL ? value_null() : *old_value;
    change->values[part + change->count] = new_value == NULL ? value_null() : *new_value;
}

static bool is_unchanged(const struct key_change *change)
{
    for (int i = 0; i < change->count; i++) {
        const struct type *type = &change->types[i];
        const struct value *before = &change->values[i];
        const struct value *after = &change->values[i + change->count];
        if (before->is_null || after->is_null || value_comparator(type, type)(type, before, type, after) != 0)
            return false;
    }
    return true;
}

static int find_task(struct run *run, const struct reference *reference, enum task_cause cause,
                     const struct key_change *change, struct foreign_key_task **found)
{
    if (run->foreign_keys == NULL)
        TRY_ALLOC(run->foreign_keys = calloc(1, sizeof *run->foreign_keys));
    struct foreign_key_task **link = &run->foreign_keys->tasks;
    while (*link != NULL && ((*link)->reference.key != reference->key || (*link)->cause != cause))
        link = &(*link)->next;
    if (*link == NULL) {
        TRY_ALLOC(*link = malloc(sizeof **link));
        **link = (struct foreign_key_task){ .catalog = catalog_retain(run->catalog),
                                            .reference = *reference,
                                            .cause = cause,
                                            .values = { .diag = run->diag, .budget = run->budget } };
        memcpy((*link)->types, change->types, 2 * (size_t)change->count * sizeof change->types[0]);
    }
    *found = *link;
    return STATUS_OK;
}

static int put_off(struct run *run, const struct reference *reference, enum task_cause cause,
                   const struct key_change *change)
{
    struct foreign_key_task *task;
    TRY(find_task(run, reference, cause, change, &task));
    struct buffer *row = &run->foreign_keys->row;
    int first = cause == CAUSE_NO_PARENT ? change->count : 0;
    row->length = 0;
    TRY(row_encode(row, change->types, change->values + first, 2 * change->count - first));
    return spool_append(&task->values, buffer_slice(row));
}

/* A foreign key's own statement checks even an unchanged key: SET DEFAULT may set the very key that went. */
static int note_child(struct run *run, const struct reference *reference, const struct value *old_row,
                      const struct value *new_row)
{
    struct key_change change;
    change.count = reference->key->column_count;
    for (int i = 0; i < change.count; i++) {
        int column = reference->key->columns[i];
        add_part(&change, i, &reference->child->layout.types[column],
                 old_row == NULL ? NULL : &old_row[column], &new_row[column]);
    }
    const struct value *new_key = change.values + change.count;
    if (values_have_null(new_key, change.count) || (!run->is_nested && is_unchanged(&change)))
        return STATUS_OK;
    int status = reference_lock_parent(run, reference, change.types, new_key);
    return status == STATUS_END ? put_off(run, reference, CAUSE_NO_PARENT, &change) : status;
}

static int note_parent(struct run *run, const struct reference *reference, const struct value *old_row,
                       const struct value *new_row)
{
    const struct layout *layout = &reference->parent->layout;
    struct key_change change;
    change.count = reference->key->column_count;
    for (int i = 0; i < change.count; i++) {
        int column = layout->keys[reference->parent_key].parts[i].column;
        add_part(&change, i, &layout->types[column], &old_row[column],
                 new_row == NULL ? NULL : &new_row[column]);
    }
    if (values_have_null(change.values, change.count) || is_unchanged(&change))
        return STATUS_OK;
    return put_off(run, reference, new_row == NULL ? CAUSE_DELETE : CAUSE_UPDATE, &change);
}

int foreign_keys_note_change(struct run *run, const struct table *table, const struct value *old_row,
                             const struct value *new_row)
{
    const struct catalog *catalog = run->catalog;
    for (int i = 0; new_row != NULL && i < table->definition->foreign_key_count; i++) {
        struct reference reference = reference_of(catalog, table, &table->definition->foreign_keys[i]);
        TRY(note_child(run, &reference, old_row, new_row));
    }
    const struct referrer *referrers = NULL;
    size_t count = old_row == NULL ? 0 : catalog_referrers(catalog, table->layout.id, &referrers);
    for (size_t i = 0; i < count; i++) {
        struct reference reference = reference_of(catalog, referrers[i].child, referrers[i].key);
        TRY(note_parent(run, &reference, old_row, new_row));
    }
    return STATUS_OK;
}

/* RESTRICT looks before any action has changed the children, and NO ACTION only after all have. */
static int urgency(const struct foreign_key_task *task)
{
    if (task->values.count == 0)
        return 0;
    if (task_action(task) == ACTION_RESTRICT)
        return 3;
    return task_action(task) == ACTION_NO_ACTION ? 1 : 2;
}

static struct foreign_key_task *next_task(const struct foreign_key_work *work)
{
    struct foreign_key_task *next = NULL;
    for (struct foreign_key_task *task = work->tasks; task != NULL; task = task->next) {
        if (urgency(task) > (next == NULL ? 0 : urgency(next)))
            next = task;
    }
    return next;
}

static void free_first_task(struct foreign_key_task **link)
{
    struct foreign_key_task *task = *link;
    *link = task->next;
    program_free(task->program);
    spool_free(&task->values);
    arena_free(&task->arena);
    catalog_release(task->catalog);
    free(task);
}

int foreign_keys_finish(struct run *run)
{
    struct foreign_key_work *work = run->foreign_keys;
    if (work == NULL)
        return STATUS_OK;
    for (struct foreign_key_task *task; (task = next_task(work)) != NULL;)
        TRY(task_run(run, task));
    for (struct foreign_key_task **link = &work->tasks; *link != NULL;) {
        if (catalog_version((*link)->catalog) == txn_schema_version(run->txn))
            link = &(*link)->next;
        else
            free_first_task(link);
    }
    return STATUS_OK;
}

void foreign_keys_forget(struct run *run)
{
    struct foreign_key_work *work = run->is_nested ? NULL : run->foreign_keys;
    for (struct foreign_key_task *task = work == NULL ? NULL : work->tasks; task != NULL; task = task->next)
        spool_clear(&task->values);
}

void foreign_keys_free(struct run *run)
{
    struct foreign_key_work *work = run->foreign_keys;
    if (work == NULL || run->is_nested)
        return;
    while (work->tasks != NULL)
        free_first_task(&work->tasks);
    buffer_free(&work->row);
    free(work);
    run->foreign_keys = NULL;
}
