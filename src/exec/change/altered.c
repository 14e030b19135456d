/* Matching the columns of a plan with those that its table has now. */
#include "exec/change/altered.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "base/status.h"
#include "bind/tree.h"
#include "catalog/catalog.h"
#include "catalog/name.h"
#include "exec/program/program.h"
#include "exec/run/operator.h"
#include "exec/run/run.h"
#include "value/value.h"

void altered_free(struct altered_table *altered)
{
    program_free(altered->program);
    *altered = (struct altered_table){ 0 };
}

static int compile(struct altered_table *altered, const struct run *run, const struct table *table)
{
    struct program_context context = { .run = { run->txn, run->diag, run->budget, run->latest_catalog,
                                                run->client },
                                       .default_catalog = DEFAULT_CATALOG,
                                       .default_schema = DEFAULT_SCHEMA };
    struct name_quote column = name_quote_part(table->columns[0].name);
    struct buffer sql = { 0 };
    int status = buffer_printf(&sql, "UPDATE %s SET %s = %s", table->layout.name, column.text,
                               table->columns[0].identity != NULL ? "DEFAULT" : column.text);
    if (status == STATUS_OK)
        status = program_compile_text(&context, sql.data, &altered->program);
    buffer_free(&sql);
    return status;
}

static int match_columns(struct altered_table *altered, const struct table *planned)
{
    struct program *program = altered->program;
    TRY_ALLOC(altered->positions = ARENA_ARRAY(&program->arena, int, planned->layout.column_count + 1));
    for (int i = 0; i <= planned->layout.column_count; i++)
        altered->positions[i] = table_follow_column(planned, i, program->bound->change->source->table);
    altered->op = program->run->root;
    return STATUS_OK;
}

/* Compiling reads the catalog again, and more DDL may have committed since the run did. */
int altered_follow(struct altered_table *altered, const struct op *dequeue, const struct table *table)
{
    const struct run *run = dequeue->run;
    const struct table *planned = dequeue->plan->change->source->table;
    if (altered->op != NULL && catalog_version(altered->program->catalog) == run->catalog_version)
        return STATUS_OK;
    altered_free(altered);
    if (table->shape == planned->shape)
        return STATUS_OK;
    int status = compile(altered, run, table);
    if (status == STATUS_NO_MEMORY || catalog_version(*run->latest_catalog) == run->catalog_version)
        return status == STATUS_OK ? match_columns(altered, planned) : status;
    diag_forget_error(run->diag);
    return STATUS_AGAIN;
}

static struct value *row_of(const struct op *op, bool is_new)
{
    const struct change *change = op->plan->change;
    return &op->run->slots[is_new ? change->first_new_slot : change->source->first_slot];
}

void altered_show_row(const struct altered_table *altered, const struct op *dequeue, bool is_new)
{
    const struct value *present = row_of(altered->op, is_new);
    struct value *planned = row_of(dequeue, is_new);
    for (int i = 0; i <= dequeue->plan->change->source->table->layout.column_count; i++)
        planned[i] = altered->positions[i] < 0 ? value_null() : present[altered->positions[i]];
}
