/* Binding the target of INSERT INTO STREAM, by which a restore refills the backlogs of a table's
 * subscriptions. A backlog may be older than a constraint, so none is enforced. */
#include <string.h>

#include "bind/change/change.h"
#include "bind/query/query.h"

/* The table as its log sees it: only the table key, which never changes, is sure to be there. */
static int strip_rules(struct binder *binder, const struct table *table, const struct table **stripped)
{
    struct table *copy = arena_copy(binder->arena, table, sizeof *table);
    TRY_ALLOC(copy);
    struct column *columns = ARENA_ARRAY(binder->arena, struct column, table->layout.column_count);
    TRY_ALLOC(copy->columns = columns);
    for (int i = 0; i < table->layout.column_count; i++) {
        bool is_in_key = key_find_part(&table->definition->keys[0], i) >= 0;
        columns[i] = (struct column){ .name = table->columns[i].name,
                                      .type = table->columns[i].type,
                                      .not_null = is_in_key && table->columns[i].not_null };
    }
    *stripped = copy;
    return STATUS_OK;
}

static bool names_syskey(const struct ast_names *columns)
{
    for (int i = 0; i < columns->count; i++) {
        if (strcmp(columns->items[i].text, SYSKEY_NAME) == 0)
            return true;
    }
    return false;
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
    named->is_stream = false;
    TRY(bind_target(binder, named, change, target));
    const struct table *table = change->source->table;
    if (target->chain.count > 0 || ast->conflict != NULL || ast->returning.count > 0) {
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, span,
                             "INSERT INTO STREAM needs a base table, and takes no ON CONFLICT or RETURNING.");
    }
    if (table->layout.has_syskey && !names_syskey(&ast->columns)) {
        return diag_error_at(binder->diag, ERR_NO_DEFAULT, span,
                             "INSERT INTO STREAM must give each row of %s its SYSKEY.", table->layout.name);
    }
    change->is_into_log = true;
    TRY(strip_rules(binder, table, &change->source->table));
    return table_add_slots(binder, change->source->table, "NEW", &change->first_new_slot);
}
