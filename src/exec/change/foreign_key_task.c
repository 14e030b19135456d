/* Running one foreign key's check or referential action, as an SQL statement on the child table. All of a
 * task's values are dealt with in one step, under one snapshot. So when keys 1 and 2 become 2 and 3, the
 * children of 1 are not moved a second time. */
#include "exec/change/foreign_key_task.h"

#include "catalog/name.h"
#include "exec/change/triggers.h"
#include "txn/lock/lock.h"
#include "txn/lock_row.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "txn/write.h"
#include "value/key.h"

int reference_lock_parent(struct run *run, const struct reference *reference, const struct type *types,
                          const struct value *values)
{
    const struct layout *layout = &reference->parent->layout;
    run->key.length = 0;
    for (int i = 0; i < reference->key->column_count; i++) {
        const struct key_part *part = &layout->keys[reference->parent_key].parts[i];
        struct value fitted;
        if (key_fit(&types[i], &values[i], &layout->types[part->column], &fitted) != FIT_EXACT)
            return STATUS_END;
        TRY(layout_append_part(&run->key, layout, part, &fitted));
    }
    TRY(lock_table(run->locker, layout, TABLE_HOLD));
    struct row_request request = { .layout = layout, .key = buffer_slice(&run->key), .mode = ROW_KEY_SHARE };
    struct buffer copy = { 0 };
    struct record parent;
    bool is_new;
    int status = lock_row_by_key(run->txn, &request, reference->parent_key, &copy, &parent, &is_new);
    buffer_free(&copy);
    return status;
}

static bool only_looks(const struct foreign_key_task *task)
{
    return task_action(task) == ACTION_NO_ACTION || task_action(task) == ACTION_RESTRICT;
}

/* ---- The task's statement. Its parameters are the new key, if it sets one, and then the old. ---- */

static bool sets_new_key(const struct foreign_key_task *task)
{
    return task->cause == CAUSE_UPDATE && task_action(task) == ACTION_CASCADE;
}

static int print_assignments(struct buffer *sql, const struct foreign_key_task *task,
                             const struct table *child, const struct foreign_key *key)
{
    for (int i = 0; i < key->column_count; i++) {
        const struct column *column = &child->columns[key->columns[i]];
        TRY(buffer_printf(sql, "%s %s = ", i == 0 ? " SET" : ",", name_quote_part(column->name).text));
        bool has_default = task_action(task) == ACTION_SET_DEFAULT && column->default_sql != NULL;
        TRY(sets_new_key(task) ? buffer_printf(sql, "CAST(? AS %s)", type_name(&task->types[i]).text)
                               : buffer_append_text(sql, has_default ? "DEFAULT" : "NULL"));
    }
    return STATUS_OK;
}

/* The lock mode makes a look wait for a transaction that may be removing the child. */
static int print_statement(struct buffer *sql, const struct foreign_key_task *task, const struct table *child,
                           const struct foreign_key *key)
{
    bool deletes = task->cause == CAUSE_DELETE && task_action(task) == ACTION_CASCADE;
    const char *verb = deletes ? "DELETE FROM" : "UPDATE";
    TRY(buffer_printf(sql, "%s %s", only_looks(task) ? "SELECT 1 FROM" : verb, child->layout.name));
    if (!only_looks(task) && !deletes)
        TRY(print_assignments(sql, task, child, key));
    for (int i = 0; i < key->column_count; i++)
        TRY(buffer_printf(sql, " %s %s = CAST(? AS %s)", i == 0 ? "WHERE" : "AND",
                          name_quote_part(child->columns[key->columns[i]].name).text,
                          type_name(&task->types[i]).text));
    return only_looks(task) ? buffer_append_text(sql, " IN SHARE MODE") : STATUS_OK;
}

/* The child is not locked yet, so DDL may have changed it. STATUS_END if the foreign key has gone. */
static int compile(struct run *run, struct foreign_key_task *task)
{
    struct catalog **catalog = run->latest_catalog;
    TRY(catalog_refresh(run->txn, run->diag, catalog));
    const struct table *child = catalog_table_by_id(*catalog, task->reference.child->layout.id);
    const struct foreign_key *key = NULL;
    for (int i = 0; child != NULL && i < child->definition->foreign_key_count; i++) {
        if (strcmp(child->definition->foreign_keys[i].name, task->reference.key->name) == 0)
            key = &child->definition->foreign_keys[i];
    }
    if (key == NULL)
        return STATUS_END;

    struct program_context context = { .run = { run->txn, run->diag, run->budget, catalog, run->client },
                                       .default_catalog = DEFAULT_CATALOG,
                                       .default_schema = DEFAULT_SCHEMA };
    struct buffer sql = { 0 };
    int status = print_statement(&sql, task, child, key);
    if (status == STATUS_OK)
        status = program_compile_text(&context, sql.data, &task->program);
    buffer_free(&sql);
    TRY(status);
    task->program->run->is_nested = true;
    task->program->run->foreign_keys = run->foreign_keys;
    return STATUS_OK;
}

static int start_program(struct run *run, struct foreign_key_task *task)
{
    txn_begin_step(run->txn);
    int status =
        task->program == NULL ? STATUS_AGAIN : program_lock(task->program, lock_is_serializable(run->locker));
    while (status == STATUS_AGAIN) {
        program_free(task->program);
        task->program = NULL;
        TRY(compile(run, task));
        status = program_lock(task->program, lock_is_serializable(run->locker));
    }
    return status;
}

static int open_program(struct foreign_key_task *task, const struct value *values, struct value *params)
{
    struct program *program = task->program;
    int count = task->reference.key->column_count;
    for (int param = 0; param < program->bound->param_count; param++) {
        int field = sets_new_key(task) ? (param + count) % (2 * count) : param;
        params[param] = values[field];
        TRY(value_convert(program->run->diag, &task->arena, CONVERT_ASSIGN, &task->types[field],
                          &program->params[param].type, &params[param]));
    }
    return program_open(program, params);
}

/* ---- Carrying it out ---- */

static int describe_violation(struct run *run, struct foreign_key_task *task, const struct value *values)
{
    const struct reference *reference = &task->reference;
    const struct layout *child = &reference->child->layout;
    const struct layout *parent = &reference->parent->layout;
    bool is_childs = task->cause == CAUSE_NO_PARENT;
    struct value *row = ARENA_ARRAY(&task->arena, struct value, (is_childs ? child : parent)->column_count);
    TRY_ALLOC(row);
    for (int i = 0; i < reference->key->column_count; i++)
        row[is_childs ? reference->key->columns[i] : parent->keys[reference->parent_key].parts[i].column] =
            values[i];
    if (is_childs)
        return diag_error(run->diag, ERR_FOREIGN_KEY,
                          "A row of %s has %s, and %s has no such row. That violates the foreign key %s.",
                          child->name,
                          layout_describe_columns(child, run->diag, reference->key->column_count,
                                                  reference->key->columns, row)
                              .text,
                          parent->name, name_quote_part(reference->key->name).text);
    return diag_error(run->diag, ERR_FOREIGN_KEY,
                      "%s still refers to the row of %s with %s, by the foreign key %s.", child->name,
                      parent->name, layout_describe_key(parent, run->diag, reference->parent_key, row).text,
                      name_quote_part(reference->key->name).text);
}

/* Whichever side was changed, the constraint is the child's. */
static int violated(struct run *run, struct foreign_key_task *task, const struct value *values)
{
    const struct reference *reference = &task->reference;
    return diag_about(run->diag, describe_violation(run, task, values), &reference->child->name, NULL,
                      reference->key->name);
}

static int run_for_key(struct run *run, struct foreign_key_task *task, struct slice row)
{
    struct value values[2 * LIMIT_KEY_PARTS];
    struct value params[2 * LIMIT_KEY_PARTS];
    struct row_reader reader;
    bool is_whole = row_open(&reader, row);
    for (int i = 0; is_whole && i < 2 * task->reference.key->column_count; i++)
        is_whole = row_field(&reader, i, &task->types[i], &values[i]);
    if (!is_whole)
        return diag_error(run->diag, ERR_IO, "A temporary file was damaged.");

    arena_reset(&task->arena);
    int status = task_action(task) == ACTION_NO_ACTION
                     ? reference_lock_parent(run, &task->reference, task->types, values)
                     : STATUS_END;
    if (status != STATUS_END)
        return status;
    TRY(open_program(task, values, params));
    do
        status = program_next(task->program);
    while (status == STATUS_OK && !only_looks(task));
    return status == STATUS_OK ? violated(run, task, values) : end_is_ok(status);
}

static int run_for_all(struct run *run, struct foreign_key_task *task, struct spool *values)
{
    if (task->cause == CAUSE_NO_PARENT && lock_is_serializable(run->locker))
        TRY(lock_table_until_end(run->locker, &task->reference.parent->layout, TABLE_SHARE));
    TRY(start_program(run, task));
    task->program->run->trigger_depth = run->trigger_depth;
    TRY(triggers_share(run, task->program->run));
    struct slice row;
    int status;
    while ((status = spool_next(values, &row)) == STATUS_OK)
        TRY(run_for_key(run, task, row));
    TRY(end_is_ok(status));
    return only_looks(task) ? STATUS_OK
                            : write_finish(run->txn, &task->program->bound->change->source->table->layout);
}

int task_run(struct run *run, struct foreign_key_task *task)
{
    struct spool values = task->values;
    task->values = (struct spool){ .diag = run->diag, .budget = run->budget };
    int status = end_is_ok(run_for_all(run, task, &values));
    if (task->program != NULL)
        program_stop(task->program);
    spool_free(&values);
    /* A place in the task's statement is no place in the user's. */
    if (status < 0 && diag_failed(run->diag))
        run->diag->conditions[0].span = NO_SPAN;
    return status;
}
