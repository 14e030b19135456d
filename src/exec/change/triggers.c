/* Finding the triggers that a change fires, and running them. A noted row is kept in a spool:
 *
 *     the trigger's place among the work's (varint), the old row (counted), the new row; one that is lacking
 * is empty */
#include "exec/change/triggers.h"

#include <stdlib.h>
#include <string.h>

#include "ast/statement.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/object_name.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/contents.h"
#include "catalog/name.h"
#include "exec/program/program.h"
#include "exec/program/routine.h"
#include "exec/run/run.h"
#include "exec/spill/slot_codec.h"
#include "exec/spill/spool.h"
#include "grammar/parse.h"
#include "txn/schema.h"
#include "txn/table/layout.h"
#include "value/row.h"
#include "value/type.h"
#include "value/value.h"

/* A trigger that has fired, which is kept from one execution to the next. */
struct armed_trigger {
    struct catalog *catalog; /* a reference to the one that it lies in */
    const struct table *table;
    struct program_context context;
    struct arena arena;
    struct routine *routine;
    struct type *types;
    struct value *rows;
    bool is_due; /* AFTER a statement */
};

struct trigger_work {
    struct arena arena;
    int count;
    struct armed_trigger **armed;
    struct spool noted;
    struct buffer head;
    struct buffer row;
};

static int width_of(const struct table *table)
{
    return table->layout.column_count + table->layout.has_syskey;
}

static int begin_work(struct run *run)
{
    if (run->triggers != NULL)
        return STATUS_OK;
    TRY_ALLOC(run->triggers = calloc(1, sizeof *run->triggers));
    run->triggers->noted = (struct spool){ .diag = run->diag, .budget = run->budget };
    return STATUS_OK;
}

int triggers_share(struct run *run, struct run *nested)
{
    TRY(begin_work(run));
    nested->triggers = run->triggers;
    return STATUS_OK;
}

static int prepare(struct run *run, struct armed_trigger *armed)
{
    const char *sql = armed->context.trigger->query_sql;
    int width = width_of(armed->table);
    struct ast_statement *action = NULL;
    TRY_ALLOC(armed->types = ARENA_ARRAY(&armed->arena, struct type, width));
    TRY_ALLOC(armed->rows = ARENA_ARRAY(&armed->arena, struct value, 2 * width));
    for (int i = 0; i < width; i++)
        armed->types[i] = *layout_type(&armed->table->layout, i);
    TRY(parse_action(&armed->arena, run->diag, slice_of_string(sql), &action));
    return routine_create(&armed->arena, &armed->context, action, &armed->routine);
}

static void disarm_last(struct trigger_work *work)
{
    struct armed_trigger *armed = work->armed[--work->count];
    routine_free(armed->routine);
    arena_free(&armed->arena);
    catalog_release(armed->catalog);
}

/* A trigger means the same for every connection, so it computes in UTC. */
static int arm(struct run *run, const struct definition *trigger, int *place)
{
    TRY(begin_work(run));
    struct trigger_work *work = run->triggers;
    const struct table *table = catalog_table_by_id(run->catalog, trigger->table_id);
    for (*place = 0; *place < work->count; ++*place) {
        if (work->armed[*place]->context.trigger == trigger && work->armed[*place]->table == table)
            return STATUS_OK;
    }
    struct armed_trigger *armed = ARENA_NEW(&work->arena, struct armed_trigger);
    struct armed_trigger **all =
        arena_grow(&work->arena, work->armed, (size_t)work->count, sizeof(struct armed_trigger *));
    TRY_ALLOC(armed);
    TRY_ALLOC(all);
    *armed = (struct armed_trigger){ .catalog = catalog_retain(run->catalog),
                                     .table = table,
                                     .context = { .run = { run->txn, run->diag, run->budget,
                                                           run->latest_catalog, run->client },
                                                  .default_catalog = trigger->name.catalog,
                                                  .default_schema = trigger->name.schema,
                                                  .trigger = trigger,
                                                  .is_in_routine = true } };
    work->armed = all;
    all[work->count++] = armed;
    int status = prepare(run, armed);
    if (status != STATUS_OK)
        disarm_last(work);
    return status;
}

static int run_trigger(struct run *run, const struct armed_trigger *armed, struct routine_rows rows)
{
    const struct object_name *name = &armed->context.trigger->name;
    if (run->trigger_depth == LIMIT_TRIGGER_DEPTH)
        return diag_error(
            run->diag, ERR_LIMIT,
            "Triggers have fired each other %d deep, and %s would go on. Give it a WHEN that ends that.",
            LIMIT_TRIGGER_DEPTH, name_quote(name).text);
    rows.table = armed->table;
    rows.width = width_of(armed->table);
    int status = routine_run(armed->routine, &rows, run->trigger_depth + 1, &(int64_t){ 0 });
    if (status >= 0 || !diag_failed(run->diag))
        return status;
    run->diag->conditions[0].span = NO_SPAN;
    if (run->trigger_depth == 0 && status != -ERR_SIGNAL)
        diag_append(run->diag, "That is in the trigger %s.", name_quote(name).text);
    return status;
}

static int note_row(struct trigger_work *work, int place, const struct trigger_call *call)
{
    const struct armed_trigger *armed = work->armed[place];
    work->head.length = work->row.length = 0;
    TRY(buffer_append_varint(&work->head, (uint64_t)place));
    if (call->old_row != NULL)
        TRY(row_encode(&work->head, armed->types, call->old_row, width_of(armed->table)));
    if (call->new_row != NULL)
        TRY(row_encode(&work->row, armed->types, call->new_row, width_of(armed->table)));
    return spool_append_pair(&work->noted, buffer_slice(&work->head), buffer_slice(&work->row));
}

static bool is_for(const struct trigger_definition *trigger, const struct trigger_call *call)
{
    bool is_named = call->event != ON_UPDATE || trigger->field_count == 0;
    for (int i = 0; i < trigger->field_count; i++) {
        for (int n = 0; n < call->assignment_count; n++)
            is_named =
                is_named || call->planned->columns[call->assignments[n].column].field == trigger->fields[i];
    }
    return is_named && (trigger->events & call->event) != 0 &&
           trigger->is_per_row == (call->old_row != NULL || call->new_row != NULL);
}

int triggers_fire(struct run *run, const struct trigger_call *call, bool is_before)
{
    const struct definition *const *triggers = NULL;
    size_t count = catalog_triggers(run->catalog, call->table->layout.id, &triggers);
    for (size_t i = 0; i < count; i++) {
        const struct trigger_definition *trigger = &triggers[i]->trigger;
        int place = 0;
        if (trigger->is_before != is_before || !is_for(trigger, call))
            continue;
        TRY(arm(run, triggers[i], &place));
        if (is_before)
            TRY(run_trigger(run, run->triggers->armed[place],
                            (struct routine_rows){
                                .old_row = call->old_row, .new_row = call->new_row, .arena = call->arena }));
        else if (trigger->is_per_row)
            TRY(note_row(run->triggers, place, call));
        else
            run->triggers->armed[place]->is_due = true;
    }
    return STATUS_OK;
}

/* Leaves *row NULL for no bytes. */
static bool read_row(const struct armed_trigger *armed, struct slice bytes, struct value *room,
                     struct value **row)
{
    struct row_reader reader = { 0 };
    *row = bytes.length == 0 ? NULL : room;
    bool is_sound = *row == NULL || row_open(&reader, bytes);
    for (int i = 0; is_sound && *row != NULL && i < width_of(armed->table); i++)
        is_sound = row_field(&reader, i, &armed->types[i], &room[i]);
    return is_sound;
}

/* Ends with STATUS_END. */
static int run_noted(struct run *run, struct trigger_work *work)
{
    for (;;) {
        struct slice old_bytes;
        struct slice new_bytes;
        uint64_t place;
        TRY(spool_read_pair(&work->noted, &work->noted.reader, &old_bytes, &new_bytes));
        if (!take_varint(&old_bytes, &place) || place >= (uint64_t)work->count)
            return slot_codec_damaged(run->diag);
        const struct armed_trigger *armed = work->armed[place];
        struct value *old_row;
        struct value *new_row;
        if (!read_row(armed, old_bytes, armed->rows, &old_row) ||
            !read_row(armed, new_bytes, armed->rows + width_of(armed->table), &new_row))
            return slot_codec_damaged(run->diag);
        TRY(run_tick(run));
        TRY(run_trigger(run, armed, (struct routine_rows){ .old_row = old_row, .new_row = new_row }));
    }
}

int triggers_finish(struct run *run)
{
    struct trigger_work *work = run->triggers;
    if (work == NULL)
        return STATUS_OK;
    TRY(end_is_ok(run_noted(run, work)));
    bool is_stale = false;
    for (int i = 0; i < work->count; i++) {
        if (work->armed[i]->is_due)
            TRY(run_trigger(run, work->armed[i], (struct routine_rows){ 0 }));
        is_stale = is_stale || catalog_version(work->armed[i]->catalog) != txn_schema_version(run->txn);
    }
    triggers_forget(run);
    while (is_stale && work->count > 0)
        disarm_last(work);
    if (work->count == 0) {
        arena_reset(&work->arena);
        work->armed = NULL;
    }
    return STATUS_OK;
}

void triggers_forget(struct run *run)
{
    if (run->triggers == NULL || run->is_nested)
        return;
    spool_clear(&run->triggers->noted);
    for (int i = 0; i < run->triggers->count; i++)
        run->triggers->armed[i]->is_due = false;
}

void triggers_free(struct run *run)
{
    struct trigger_work *work = run->triggers;
    if (work == NULL || run->is_nested)
        return;
    while (work->count > 0)
        disarm_last(work);
    arena_free(&work->arena);
    spool_free(&work->noted);
    buffer_free(&work->head);
    buffer_free(&work->row);
    free(work);
    run->triggers = NULL;
}
