/* Binding ON CONFLICT. */
#include "bind/change/change.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"

/* What ON CONFLICT lists, over the source's slots. */
struct listed_key {
    int count;
    struct expr *parts[LIMIT_KEY_PARTS];
    struct expr *condition;
};

static bool lists_part(const struct source *source, const struct listed_key *listed, int column)
{
    for (int i = 0; i < listed->count; i++) {
        if (source_column_is(source, column, listed->parts[i]))
            return true;
    }
    return false;
}

static bool key_is_of(const struct source *source, int key, const struct listed_key *listed)
{
    const struct layout_key *candidate = &source->table->layout.keys[key];
    bool fits = candidate->unique && candidate->part_count == listed->count &&
                (candidate->condition == NULL || expr_equal(source->key_conditions[key], listed->condition));
    for (int i = 0; fits && i < candidate->part_count; i++)
        fits = lists_part(source, listed, candidate->parts[i].column);
    return fits;
}

static int bind_listed(struct binder *binder, const struct target *target, const struct ast_conflict *ast,
                       struct listed_key *listed)
{
    const struct source *source = target->change->source;
    struct derivation row = { ast->key_condition, &target->old_row.relation, source->first_slot };
    bool *taken = ARENA_ARRAY(binder->arena, bool, source->table->layout.column_count);
    TRY_ALLOC(taken);
    if (row.ast != NULL)
        TRY(bind_as_indexed(binder, &row, true, &listed->condition));
    for (; listed->count < ast->key.count; listed->count++) {
        const struct ast_key_part *part = &ast->key.parts[listed->count];
        int column = 0;
        row.ast = part->value.expr;
        if (row.ast != NULL) {
            TRY(bind_as_indexed(binder, &row, false, &listed->parts[listed->count]));
            continue;
        }
        TRY(find_target_column(binder, target, &part->column, false, taken, &column));
        TRY_ALLOC(listed->parts[listed->count] =
                      expr_slot(binder, part->column.span, source->first_slot + column));
    }
    return STATUS_OK;
}

static int find_key(struct binder *binder, const struct target *target, const struct ast_conflict *ast,
                    int *key)
{
    const struct layout *layout = &target->chain.table->layout;
    struct listed_key listed = { 0 };
    struct span span = ast->key.parts[0].column.span;
    TRY(diag_locate(binder->diag, bind_listed(binder, target, ast, &listed), span));
    for (*key = 0; *key < layout->key_count; ++*key) {
        if (key_is_of(target->change->source, *key, &listed))
            return STATUS_OK;
    }
    return diag_error_at(binder->diag, ERR_NO_CONFLICT_KEY, span,
                         "%s has no primary key, UNIQUE constraint or unique index on exactly these columns. "
                         "List those of one that it has, "
                         "with its WHERE if it is partial, or leave the list out to mean any of them.",
                         layout->name);
}

static int bind_update(struct binder *binder, const struct target *target, const struct ast_conflict *ast,
                       struct conflict *conflict)
{
    TRY(bind_clause(binder, "WHERE", ast->where, &conflict->where));
    return bind_set(binder, target, &ast->assignments, &conflict->assignment_count, &conflict->assignments);
}

int bind_conflict(struct binder *binder, const struct target *target, const struct ast_conflict *ast)
{
    struct conflict *conflict = ARENA_NEW(binder->arena, struct conflict);
    TRY_ALLOC(conflict);
    target->change->conflict = conflict;
    conflict->key = -1;
    conflict->skips_held = ast->skips_held;
    conflict->does_update = ast->assignments.count > 0;
    if (ast->key.count > 0)
        TRY(find_key(binder, target, ast, &conflict->key));
    TRY(table_add_slots(binder, target->chain.table, "EXCLUDED", &conflict->first_proposed_slot));
    if (!conflict->does_update)
        return STATUS_OK;

    int first_slot = target->change->source->first_slot;
    struct target_row existing;
    struct block block;
    TRY(target_row_at(binder, target, first_slot, &existing));
    TRY(target_expose_version(binder, target, "EXCLUDED", conflict->first_proposed_slot, &existing.relation));
    block_enter(binder, &block, &existing.relation, first_slot);
    int status = bind_update(binder, target, ast, conflict);
    block_leave(binder, &block);
    return status;
}

int bind_upsert(struct binder *binder, const struct ast_change *ast, const struct target *target)
{
    struct change *change = target->change;
    const struct table *table = change->source->table;
    int key = table->definition->key_count - 1;
    while (key >= 0 && table->definition->keys[key].role != KEY_PRIMARY)
        key--;
    if (key < 0 || ast->conflict != NULL)
        return diag_error_at(binder->diag, ERR_NO_CONFLICT_KEY, ast->target->span,
                             "UPSERT goes by the table's primary key, %s. For another "
                             "key, write INSERT ... ON CONFLICT (columns) DO UPDATE.",
                             key < 0 ? "and it has none" : "and takes no ON CONFLICT");
    struct conflict *conflict = ARENA_NEW(binder->arena, struct conflict);
    TRY_ALLOC(change->conflict = conflict);
    *conflict = (struct conflict){ .key = key, .does_update = true };
    TRY(table_add_slots(binder, table, "EXCLUDED", &conflict->first_proposed_slot));
    TRY_ALLOC(conflict->assignments =
                  ARENA_ARRAY(binder->arena, struct assignment, change->assignment_count));
    for (int i = 0; i < (ast->columns.count > 0 ? ast->columns.count : change->assignment_count); i++) {
        int column = change->assignments[i].column;
        if (column == table->layout.column_count || layout_key_depends_on(&table->layout.keys[key], column))
            continue;
        struct expr *value = expr_slot(binder, ast->span, conflict->first_proposed_slot + column);
        TRY_ALLOC(value);
        conflict->assignments[conflict->assignment_count++] =
            (struct assignment){ .column = column, .value = value };
    }
    return STATUS_OK;
}
