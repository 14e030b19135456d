/* Binding the lists of SET and SET ON ROLLBACK. */
#include "bind/change/change.h"
#include "bind/expr/expr.h"

static bool key_has_column(const struct layout_key *key, int column)
{
    for (int i = 0; i < key->part_count; i++) {
        if (key->parts[i].column == column)
            return true;
    }
    return false;
}

/* Refuses a column that a list of assignments must leave alone. */
typedef int column_rule_fn(struct binder *binder, const struct change *change, const struct ast_name *name,
                           int column);

static int check_updated(struct binder *binder, const struct change *change, const struct ast_name *name,
                         int column)
{
    if (!change->is_embedded || !key_has_column(&change->source->table->layout.keys[0], column))
        return STATUS_OK;
    return diag_error_at(
        binder->diag, ERR_EMBEDDED_KEY_UPDATE, name->span,
        "An embedded UPDATE cannot set %s, which is in the table's clustering key. Set it in an "
        "UPDATE of its own.",
        name->text);
}

/* The kind of key that keeps a rollback from setting the column, or NULL. */
static const char *guarding_key(const struct table *table, int column)
{
    const struct layout *layout = &table->layout;
    for (int i = 0; i < layout->key_count; i++) {
        if ((i == 0 || layout->keys[i].unique) && key_has_column(&layout->keys[i], column))
            return i == 0 ? "primary or clustering" : "unique";
    }
    for (int i = 0; i < table->definition->foreign_key_count; i++) {
        const struct foreign_key *key = &table->definition->foreign_keys[i];
        for (int part = 0; part < key->column_count; part++) {
            if (key->columns[part] == column)
                return "foreign";
        }
    }
    return NULL;
}

static int check_set_on_rollback(struct binder *binder, const struct change *change,
                                 const struct ast_name *name, int column)
{
    const char *kind = guarding_key(change->source->table, column);
    if (kind == NULL)
        return STATUS_OK;
    return diag_error_at(
        binder->diag, ERR_ROLLBACK_COLUMN, name->span,
        "SET ON ROLLBACK cannot set %s, which is in a %s key. Use a column that is in no key, or "
        "only in an index that is not unique.",
        name->text, kind);
}

/* The assignments of SET or of SET ON ROLLBACK, as they are being bound. */
struct set_list {
    const struct target *target;
    column_rule_fn *rule;
    bool *taken;
    int count;
    struct assignment *items;
};

static int bind_set_values(struct binder *binder, const struct ast_assignment *ast, const struct table *table,
                           struct assignment *assignments)
{
    if (ast->columns.count == 1)
        return bind_assigned(binder, table, assignments->column, ast->value, &assignments->value);
    struct expr_list row;
    TRY(bind_row(binder, ast->value, &row));
    if (row.count != ast->columns.count) {
        return diag_error_at(binder->diag, ERR_VALUE_COUNT, ast->value->span,
                             "SET gives %d value(s) for %d column(s).", row.count, ast->columns.count);
    }
    for (int i = 0; i < row.count; i++) {
        TRY(check_assigned(binder, table, &table->columns[assignments[i].column], row.items[i]));
        assignments[i].value = row.items[i];
    }
    return STATUS_OK;
}

static int bind_set_list(struct binder *binder, const struct ast_assignments *ast, struct set_list *list)
{
    if (ast->count == 0)
        return STATUS_OK;
    const struct table *table = list->target->chain.table;
    TRY_ALLOC(list->taken = ARENA_ARRAY(binder->arena, bool, table->layout.column_count));
    TRY_ALLOC(list->items = ARENA_ARRAY(binder->arena, struct assignment, table->layout.column_count));
    binder->environment.block->clause = "SET";
    for (int i = 0; i < ast->count; i++) {
        const struct ast_names *names = &ast->items[i].columns;
        struct assignment *first = &list->items[list->count];
        if (ast->items[i].table.object != NULL)
            TRY(relation_require_range(binder, &list->target->old_row.relation, &ast->items[i].table));
        for (int name = 0; name < names->count; name++) {
            int column = 0;
            TRY(find_target_column(binder, list->target, &names->items[name], list->taken, &column));
            TRY(list->rule(binder, list->target->change, &names->items[name], column));
            list->items[list->count++].column = column;
        }
        TRY(bind_set_values(binder, &ast->items[i], table, first));
    }
    return STATUS_OK;
}

int bind_set(struct binder *binder, const struct target *target, const struct ast_assignments *ast,
             int *count, struct assignment **assignments)
{
    struct set_list list = { .target = target, .rule = check_updated };
    TRY(bind_set_list(binder, ast, &list));
    *count = list.count;
    *assignments = list.items;
    return STATUS_OK;
}

int bind_set_on_rollback(struct binder *binder, const struct target *target,
                         const struct ast_assignments *ast)
{
    struct set_list list = { .target = target, .rule = check_set_on_rollback };
    TRY(bind_set_list(binder, ast, &list));
    target->change->rollback_count = list.count;
    target->change->rollback = list.items;
    return STATUS_OK;
}
