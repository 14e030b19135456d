/* Binding the target of an INSERT, UPDATE or DELETE, which may be a view. A view's column is the table's
 * own slot, or an expression (struct derivation) that is bound wherever the column is named, so no node
 * comes between the change and the table. */
#include "bind/change/target.h"

#include <string.h>

#include "base/suggest.h"
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "catalog/name.h"

static enum error_number refusal_of(const struct change *change)
{
    if (change->is_embedded)
        return ERR_EMBEDDED_ON_VIEW;
    return change->kind == CHANGE_INSERT ? ERR_NOT_INSERTABLE : ERR_NOT_UPDATABLE;
}

static int find_target(struct binder *binder, struct target *target)
{
    const struct ast_table *ast = target->ast;
    enum error_number refusal = ast->is_stream ? ERR_STREAM_ON_VIEW : refusal_of(target->change);
    if (with_find(binder, &ast->name) != NULL) {
        return diag_error_at(
            binder->diag, refusal, ast->span,
            "%s is a query named by WITH, and only a table or a view can be changed. Name the "
            "table.",
            ast->name.object);
    }
    struct object object;
    TRY(find_object(binder, &ast->name, &object));
    if (object.system != NULL) {
        return diag_error_at(binder->diag, refusal, ast->span, INFORMATION_SCHEMA ".%s can only be read.",
                             object.system->name);
    }
    if (object.table != NULL) {
        target->object = object.table->definition;
        target->chain.table = object.table;
        return STATUS_OK;
    }
    target->object = object.view;
    TRY(view_unfold(binder, object.view, ast->span, &target->chain));
    return view_require_updatable(binder, &target->chain, refusal, ast->span, "be changed");
}

int bind_target(struct binder *binder, const struct ast_table *ast, struct change *change,
                struct target *target)
{
    *target = (struct target){ .ast = ast, .change = change };
    TRY(find_target(binder, target));
    for (int i = 0; i < target->chain.count; i++)
        binder_set_access(binder, target->chain.levels[i].query->access, AST_LOCK_NONE);
    TRY(bind_source(binder, ast, target->chain.table, &change->source));
    return target_row_at(binder, target, change->source->first_slot, &target->old_row);
}

/* The innermost block is the view's own, over filter->from. */
static int add_view_item(struct binder *binder, const struct ast_item *item, const struct derivation *filter,
                         struct column_list *columns)
{
    if (item->expr == NULL) {
        const struct column_list *all = NULL;
        TRY(scope_star(binder, item, &all));
        for (int i = 0; i < all->count; i++) {
            if (!all->items[i].hidden)
                TRY(column_list_add(binder, columns, all->items[i]));
        }
        return STATUS_OK;
    }
    const struct named_column *found = NULL;
    if (item->expr->kind == AST_COLUMN)
        TRY(scope_find_own(binder, item->expr, &found));
    struct named_column column = { .slot = -1 };
    if (found != NULL) {
        column = *found;
        column.hidden = false;
    } else {
        struct derivation derivation = { item->expr, filter->from, filter->first_slot };
        TRY_ALLOC(column.derivation = arena_copy(binder->arena, &derivation, sizeof derivation));
    }
    return column_list_add(binder, columns, column);
}

/* Turns the columns of what the view reads into the view's. */
static int look_through(struct binder *binder, const struct view_level *level,
                        const struct object_name *below, struct derivation *filter,
                        struct column_list *columns)
{
    const struct ast_select *select = &level->query->select;
    struct relation *from = ARENA_NEW(binder->arena, struct relation);
    TRY_ALLOC(from);
    from->columns = *columns;
    TRY(relation_expose(binder, select->from, below, from));
    filter->ast = select->where;
    filter->from = from;

    struct block block;
    int status = STATUS_OK;
    *columns = (struct column_list){ 0 };
    block_enter(binder, &block, from, filter->first_slot);
    for (int i = 0; status == STATUS_OK && i < select->items.count; i++)
        status = add_view_item(binder, &select->items.items[i], filter, columns);
    block_leave(binder, &block);
    TRY(status);
    return view_name_columns(binder, level->view, columns);
}

int target_row_at(struct binder *binder, const struct target *target, int first_slot, struct target_row *row)
{
    const struct view_chain *chain = &target->chain;
    const struct object_name *name = &chain->table->name;
    *row = (struct target_row){ 0 };
    TRY(table_columns(binder, chain->table, first_slot, &row->relation.columns));
    if (chain->count > 0)
        TRY_ALLOC(row->filters = ARENA_ARRAY(binder->arena, struct derivation, chain->count));
    for (int i = chain->count - 1; i >= 0; i--) {
        struct environment before;
        row->filters[i].first_slot = first_slot;
        TRY(binder_enter_stored(binder, target->ast->span, &before));
        int status = look_through(binder, &chain->levels[i], name, &row->filters[i], &row->relation.columns);
        TRY(binder_leave_stored(binder, &before, status));
        name = &chain->levels[i].view->name;
    }
    TRY(view_text_note_object(binder, target->object, &row->relation.columns));
    return relation_expose(binder, target->ast, name, &row->relation);
}

int target_expose_version(struct binder *binder, const struct target *target, const char *name,
                          int first_slot, struct relation *relation)
{
    struct target_row row;
    TRY(target_row_at(binder, target, first_slot, &row));
    struct range range = { .name = name, .span = target->ast->span, .columns = row.relation.columns };
    if (strcmp(relation->ranges[0].name, name) != 0)
        return relation_add_range(binder, relation, range);
    relation->ranges[0] = range;
    return STATUS_OK;
}

int target_column_of(const struct target *target, const struct named_column *column)
{
    int position = column->slot - target->change->source->first_slot;
    return column->derivation == NULL && position < target->chain.table->layout.column_count ? position : -1;
}

static int no_target_column(struct binder *binder, const struct target *target, const struct ast_name *name)
{
    struct suggestion suggestion = { .wanted = name->text };
    for (int i = 0; i < target->object->column_count; i++)
        suggest_consider(&suggestion, target->object->columns[i].name);
    int status = diag_error_at(binder->diag, ERR_NO_COLUMN, name->span, "%s has no column %s.",
                               name_quote(&target->object->name).text, name->text);
    suggest_append(&suggestion, binder->diag);
    return diag_about(binder->diag, status, &target->object->name, name->text, NULL);
}

int find_target_column(struct binder *binder, const struct target *target, const struct ast_name *name,
                       bool allows_syskey, bool *taken, int *column)
{
    const struct column_list *columns = &target->old_row.relation.columns;
    int index = 0;
    if (column_list_find(columns, name->text, &index) == 0)
        return no_target_column(binder, target, name);
    const struct named_column *found = &columns->items[index];
    column_note_named(found);
    if (found->derivation != NULL) {
        return diag_error_at(binder->diag, refusal_of(target->change), name->span,
                             "Column %s of view %s is computed, and cannot be written. Leave it out.",
                             name->text, name_quote(&target->object->name).text);
    }
    *column = found->slot - target->change->source->first_slot;
    if (*column == target->chain.table->layout.column_count && !allows_syskey) {
        return diag_error_at(
            binder->diag, ERR_SYSTEM_COLUMN, name->span,
            "SYSKEY is assigned when a row is committed, and cannot be written. Leave it out.");
    }
    if (taken[*column]) {
        return diag_error_at(binder->diag, ERR_TARGET_REPEATED, name->span,
                             "Column %s is named twice. Keep one of them.",
                             table_column(target->chain.table, *column)->name);
    }
    taken[*column] = true;
    return STATUS_OK;
}

/* The innermost view's condition comes first, since the others may count on it: WHERE n <> 0 under 1 / n. */
int target_restrict(struct binder *binder, const struct target *target)
{
    struct change *change = target->change;
    struct expr_list conditions = { 0 };
    for (int i = target->chain.count - 1; i >= 0; i--) {
        struct expr *condition = NULL;
        if (target->old_row.filters[i].ast == NULL)
            continue;
        TRY(bind_derivation(binder, &target->old_row.filters[i], bind_condition, target->ast->span,
                            &condition));
        TRY(expr_list_add(binder, &conditions, condition));
    }
    if (conditions.count == 0)
        return STATUS_OK;
    if (change->where != NULL)
        TRY(expr_list_add(binder, &conditions, change->where));
    TRY_ALLOC(change->where = expr_junction(binder, EXPR_AND, target->ast->span, conditions));
    return STATUS_OK;
}
