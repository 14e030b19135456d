/* Binding the lists of SET and SET ON ROLLBACK. */
#include <string.h>

#include "bind/change/change.h"
#include "bind/expr/expr.h"

/* Refuses a column that a list of assignments must leave alone. */
typedef int column_rule_fn(struct binder *binder, const struct change *change, const struct ast_name *name,
                           int column);

static int check_updated(struct binder *binder, const struct change *change, const struct ast_name *name,
                         int column)
{
    if (!change->is_embedded || !layout_key_depends_on(&change->source->table->layout.keys[0], column))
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
        if ((i == 0 || layout->keys[i].unique) && layout_key_depends_on(&layout->keys[i], column))
            return i == 0 ? "primary or clustering" : "unique";
    }
    for (int i = 0; i < table->definition->foreign_key_count; i++) {
        if (foreign_key_has_column(&table->definition->foreign_keys[i], column))
            return "foreign";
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

/* For SET or SET ON ROLLBACK. */
static int bind_set_list(struct binder *binder, const struct target *target,
                         const struct ast_assignments *ast, column_rule_fn *rule, int *count,
                         struct assignment **assignments)
{
    if (ast->count == 0)
        return STATUS_OK;
    const struct table *table = target->chain.table;
    bool *taken = ARENA_ARRAY(binder->arena, bool, table->layout.column_count);
    TRY_ALLOC(taken);
    TRY_ALLOC(*assignments = ARENA_ARRAY(binder->arena, struct assignment, table->layout.column_count));
    binder->environment.block->clause = "SET";
    for (int i = 0; i < ast->count; i++) {
        const struct ast_names *names = &ast->items[i].columns;
        struct assignment *first = &(*assignments)[*count];
        if (ast->items[i].table.object != NULL)
            TRY(relation_require_range(binder, &target->old_row.relation, &ast->items[i].table));
        for (int name = 0; name < names->count; name++) {
            int column = 0;
            TRY(find_target_column(binder, target, &names->items[name], false, taken, &column));
            TRY(rule(binder, target->change, &names->items[name], column));
            first[name].column = column;
        }
        *count += names->count;
        TRY(bind_set_values(binder, &ast->items[i], table, first));
    }
    return STATUS_OK;
}

int bind_set(struct binder *binder, const struct target *target, const struct ast_assignments *ast,
             int *count, struct assignment **assignments)
{
    return bind_set_list(binder, target, ast, check_updated, count, assignments);
}

static bool passes_on_whole(const struct expr *expr, int arg)
{
    if (expr->kind == EXPR_CALL)
        return strcmp(expr->call->function->name, "||") == 0 ||
               strcmp(expr->call->function->name, "CONCAT") == 0;
    if (expr->kind == EXPR_CONVERT)
        return expr->type.kind == TYPE_VARCHAR && expr->type.length == 0 && !expr->type.upshift;
    if (expr->kind == EXPR_CASE)
        return arg % 2 == 1 || arg == expr->arg_count - 1;
    return expr->kind == EXPR_COALESCE || (expr->kind == EXPR_LET && arg == 1);
}

/* The mentions of the slot whose text goes into the result as it is, and decides nothing. */
static int count_whole_mentions(const struct expr *expr, int slot)
{
    int count = expr->kind == EXPR_SLOT && expr->slot == slot;
    for (int i = 0; i < expr->arg_count; i++)
        count += passes_on_whole(expr, i) ? count_whole_mentions(expr->args[i], slot) : 0;
    return count;
}

/* Whoever undoes the work puts the reason in, and can compute nothing. */
int bind_set_on_rollback(struct binder *binder, const struct target *target,
                         const struct ast_assignments *ast)
{
    struct change *change = target->change;
    if (ast->count == 0)
        return STATUS_OK;
    TRY(slot_add(binder, (struct slot){ .type = type_of(TYPE_VARCHAR), .name = "ROLLBACK_REASON" },
                 &change->reason_slot));
    binder->rolled_back = change;
    TRY(bind_set_list(binder, target, ast, check_set_on_rollback, &change->rollback_count,
                      &change->rollback));
    binder->rolled_back = NULL;
    for (int i = 0; i < change->rollback_count; i++) {
        struct assignment *item = &change->rollback[i];
        int mentions = count_whole_mentions(item->value, change->reason_slot);
        item->has_reason = mentions > 0;
        binder->reason_mentions -= mentions;
        if (mentions > 0)
            TRY(diag_locate(binder->diag, change_refuse_checked_reason(binder->diag, change, item->column),
                            item->value->span));
    }
    if (binder->reason_mentions == 0)
        return STATUS_OK;
    return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->items[0].columns.items[0].span,
                         "Computing with ROLLBACK_REASON is not supported, since it is not known when the "
                         "row is taken. Assign it as it is, or "
                         "joined to other text with ||. It is cut to fit its column.");
}
