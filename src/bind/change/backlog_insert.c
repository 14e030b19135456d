/* Binding the target of INSERT INTO STREAM, by which a restore refills the backlogs of a table's
 * subscriptions. A backlog may be older than a constraint, so none is enforced. */
#include "bind/change/change.h"
#include "bind/query/feed.h"
#include "bind/query/query.h"

/* A table that has a column for each slot of a feed. Only the table key, which never changes, is sure to be
 * there. */
static int make_log_table(struct binder *binder, const struct source *source, const struct table **made)
{
    const struct table *table = source->table;
    int count = source_first_old_column(source) + (source->is_feed ? table->layout.column_count : 0);
    struct table *log = arena_copy(binder->arena, table, sizeof *table);
    TRY_ALLOC(*made = log);
    struct column *columns = ARENA_ARRAY(binder->arena, struct column, count);
    TRY_ALLOC(log->columns = columns);
    log->layout.column_count = count;
    log->layout.has_syskey = false;
    for (int i = 0; i < count; i++) {
        int position = source_table_column(source, i);
        const struct column *column =
            position < 0 ? feed_column((enum feed_column)(i - source_first_feed_column(source)))
                         : table_column(table, position);
        bool is_in_key = i == table->layout.column_count ? table->layout.has_syskey
                                                         : key_find_part(&table->definition->keys[0], i) >= 0;
        columns[i] = (struct column){ .name = column->name,
                                      .type = column->type,
                                      .not_null = is_in_key && column->not_null };
    }
    return STATUS_OK;
}

int bind_log_target(struct binder *binder, const struct ast_change *ast, struct change *change,
                    struct target *target)
{
    struct span span = ast->target->span;
    if (binder->context->restore_syskeys == 0) {
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, span,
            "INSERT INTO STREAM is only for restoring a dump. To publish, leave out STREAM.");
    }
    struct ast_table *named = arena_copy(binder->arena, ast->target, sizeof *named);
    TRY_ALLOC(named);
    named->is_stream = named->is_feed = false;
    TRY(bind_target(binder, named, change, target));
    const struct table *table = change->source->table;
    if (target->chain.count > 0 || ast->conflict != NULL || ast->returning.count > 0) {
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, span,
                             "INSERT INTO STREAM needs a base table, and takes no ON CONFLICT or RETURNING.");
    }
    if (table->layout.has_syskey && ast->columns.count > 0 && !names_include(ast->columns, SYSKEY_NAME)) {
        return diag_error_at(binder->diag, ERR_NO_DEFAULT, span,
                             "INSERT INTO STREAM must give each row of %s its SYSKEY.", table->layout.name);
    }

    change->source->is_feed = ast->target->is_feed;
    TRY(make_log_table(binder, change->source, &change->log_table));
    return table_add_slots(binder, change->log_table, "NEW", &change->first_new_slot);
}
