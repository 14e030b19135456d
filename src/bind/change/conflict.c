/* Binding ON CONFLICT. */
#include "bind/change/change.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"

static bool key_is_of(const struct layout *layout, const struct layout_key *key, const bool *listed,
                      int count)
{
    if (!key->unique || key->part_count != count)
        return false;
    for (int i = 0; i < count; i++) {
        if (key->parts[i].column == layout->column_count || !listed[key->parts[i].column])
            return false;
    }
    return true;
}

static int find_key(struct binder *binder, const struct target *target, const struct ast_names *names,
                    int *key)
{
    const struct layout *layout = &target->chain.table->layout;
    bool *listed = ARENA_ARRAY(binder->arena, bool, layout->column_count);
    TRY_ALLOC(listed);
    for (int i = 0; i < names->count; i++) {
        int column = 0;
        TRY(find_target_column(binder, target, &names->items[i], listed, &column));
    }
    for (*key = 0; *key < layout->key_count; ++*key) {
        if (key_is_of(layout, &layout->keys[*key], listed, names->count))
            return STATUS_OK;
    }
    return diag_error_at(
        binder->diag, ERR_NO_CONFLICT_KEY, names->items[0].span,
        "%s has no primary key, UNIQUE constraint or unique index on exactly these columns. List "
        "those of one that it has, or leave the list out to mean any of them.",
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
    if (ast->columns.count > 0)
        TRY(find_key(binder, target, &ast->columns, &conflict->key));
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
