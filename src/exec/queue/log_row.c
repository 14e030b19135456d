/* The path's columns ascend: the row's own come first, then the feed's, then the old row's. */
#include "exec/queue/log_row.h"

#include <string.h>

#include "base/arena.h"
#include "base/status.h"
#include "bind/tree.h"
#include "catalog/former_row.h"
#include "exec/run/operator.h"
#include "exec/run/run.h"
#include "plan/plan.h"
#include "txn/changelog/change_log.h"
#include "txn/table/layout.h"
#include "value/value.h"

static struct value feed_value(const struct log_entry *entry, enum feed_column column)
{
    if (column == FEED_COMMIT_NUMBER)
        return value_exact((int64_t)entry->position.commit);
    if (column == FEED_COMMIT_TIME)
        return entry->time == 0 ? value_null() : value_exact(entry->time);
    const char *name = log_action_name(entry->action);
    return name == NULL ? value_null() : value_bytes(name, strlen(name));
}

int log_row_load(struct op *op, struct arena *arena, const struct log_entry *entry)
{
    struct run *run = op->run;
    struct access_path own = op->plan->path;
    const struct source *source = own.source;
    struct record row = entry->record;
    struct record old = { .key = row.key, .row = entry->old_row };
    arena_reset(arena);
    if (entry->action != LOG_SNAPSHOT)
        TRY(former_row_upgrade(source->table, run->diag, arena, &row.row));
    TRY(former_row_upgrade(source->table, run->diag, arena, &old.row));
    while (own.column_count > 0 && own.columns[own.column_count - 1] >= source_first_feed_column(source)) {
        int column = own.columns[--own.column_count];
        const int *slot = &own.slots[own.column_count];
        int position = source_table_column(source, column);
        if (position < 0)
            run->slots[*slot] =
                feed_value(entry, (enum feed_column)(column - source_first_feed_column(source)));
        else if (old.row.length == 0)
            run->slots[*slot] = value_null();
        else
            TRY(layout_read(&source->table->layout, run->diag, &old, 1, &position, slot, run->slots));
    }
    return run_load_row(run, &own, &row);
}
