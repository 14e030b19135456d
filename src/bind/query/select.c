/* Binding one SELECT. Every clause is bound before any node is made, since an aggregate in the last of them
 * makes the whole query grouped. From the bottom up, the nodes are those of
 *
 *   FROM, WHERE, SAMPLE, TRANSPOSE, SEQUENCE BY, GROUP BY, HAVING, windows, the select list, DISTINCT,
 *   ORDER BY, DISTINCT ON */
#include <sys/param.h>

#include "bind/core/recursion.h"
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"
#include "bind/expr/group.h"
#include "bind/expr/grouping_sets.h"
#include "bind/expr/sequence_function.h"
#include "bind/expr/window.h"
#include "bind/query/query.h"
#include "bind/queue/outer_filter.h"
#include "bind/queue/placement.h"
#include "catalog/definition.h"

/* One column of the select list, once the stars are expanded. */
struct item {
    const struct ast_item *ast;
    struct named_column column; /* from a star it has its slot already */
    struct expr *value;         /* NULL until it is bound */
};

struct select {
    int item_count;
    struct item *items;
    bool has_syskey;    /* which does not count towards the limit */
    int implicit_count; /* nor do OLD.* and FEED.* */
    struct selection selection;
    struct expr *having;
    struct ordering ordering;
    struct window *distinct_on; /* or NULL */
};

static int add_item(struct binder *binder, struct select *select, const struct ast_item *ast,
                    struct named_column column)
{
    select->implicit_count += column.is_implicit;
    select->has_syskey |= column.name != NULL && strcmp(column.name, SYSKEY_NAME) == 0;
    TRY(check_column_count(binder, ast->span, "A select list",
                           select->item_count + 1 - select->has_syskey -
                               MIN(select->implicit_count, LIMIT_LOG_COLUMNS - LIMIT_COLUMNS - 1)));
    TRY(LIST_GROW(binder, select->items, select->item_count));
    select->items[select->item_count++] = (struct item){ .ast = ast, .column = column };
    return STATUS_OK;
}

static int expand_item(struct binder *binder, struct select *select, const struct ast_item *ast)
{
    if (ast->expr != NULL) {
        struct named_column column = { .name = ast->alias.text };
        if (column.name == NULL && ast->expr->kind == AST_COLUMN) {
            const struct named_column *own = NULL;
            TRY(scope_find_own(binder, ast->expr, &own));
            column.name = ast->expr->column.name;
            column.heading = own == NULL ? NULL : own->heading;
        } else if (column.name == NULL && ast->expr->kind == AST_CALL && binder->context->client->is_served &&
                   !binder->environment.in_stored_text) {
            column.heading = ast->expr->call.name;
        }
        return add_item(binder, select, ast, column);
    }
    const struct column_list *columns = NULL;
    TRY(scope_star(binder, ast, &columns));
    TRY(view_text_note_star(binder, ast, columns));
    for (int i = 0; i < columns->count; i++) {
        if (!columns->items[i].hidden)
            TRY(add_item(binder, select, ast, columns->items[i]));
    }
    return STATUS_OK;
}

static int expand_items(struct binder *binder, struct select *select, const struct ast_items *items)
{
    for (int i = 0; i < items->count; i++)
        TRY(expand_item(binder, select, &items->items[i]));
    return STATUS_OK;
}

static int bind_item(struct binder *binder, struct item *item)
{
    if (item->value != NULL)
        return STATUS_OK;
    if (item->ast->expr == NULL) {
        struct named_column column = item->column;
        return bind_column_value(binder, &column, item->ast->span, &item->value);
    }
    struct block *block = binder->environment.block;
    const struct ast_items *aliases = block->aliases;
    block->aliases = NULL;
    TRY(bind_expr(binder, item->ast->expr, &item->value));
    block->aliases = aliases;
    return STATUS_OK;
}

/* *item is the one that a key of GROUP BY stands for by its position or its alias, or NULL. */
static int find_key_item(struct binder *binder, const struct select *select, const struct ast_expr *key,
                         struct item **item)
{
    int position = -1;
    const struct ast_item *aliased = NULL;
    TRY(find_position(binder, key, select->item_count, &position));
    TRY(scope_find_alias(binder, key, &aliased));
    *item = NULL;
    for (int i = 0; i < select->item_count; i++) {
        if (i == position || select->items[i].ast == aliased)
            *item = &select->items[i];
    }
    return STATUS_OK;
}

static int bind_group_key(struct binder *binder, const void *select, const struct ast_expr *key, int *slot)
{
    struct item *item = NULL;
    TRY(find_key_item(binder, select, key, &item));
    if (item == NULL) {
        struct expr *value = NULL;
        TRY(bind_expr(binder, key, &value));
        return group_add_key(binder, value, NULL, slot);
    }
    TRY(bind_item(binder, item));
    TRY(group_add_key(binder, item->value, item->column.name, slot));
    TRY_ALLOC(item->value = expr_slot(binder, item->ast->span, *slot));
    return STATUS_OK;
}

/* An outer query's column is copied, since its slot is not this query's to group, sort or fill with NULL. */
static int bind_selection(struct binder *binder, struct select *select)
{
    const struct block *block = binder->environment.block;
    for (int i = 0; i < select->item_count; i++) {
        struct item *item = &select->items[i];
        outer_filter_begin_value(binder, item->ast->expr);
        TRY(bind_item(binder, item));
        struct expr *value = item->value;
        group_reuse(block, value);
        struct named_column column = { .name = item->column.name, .heading = item->column.heading };
        if (value->kind == EXPR_SLOT && block_carries(block, value->slot)) {
            column.slot = value->slot;
        } else {
            TRY(computed_add(binder, &select->selection.computed, value, column.name, &column.slot));
            TRY(outer_filter_end_value(binder, item->ast->expr, column.slot));
        }
        column.adapting = value->adapts ? value : NULL;
        TRY(column_list_add(binder, &select->selection.columns, column));
    }
    return STATUS_OK;
}

static int check_grouping(struct binder *binder, const struct select *select)
{
    bool has_keys = binder->environment.block->grouping.key_count > 0;
    for (int i = 0; i < select->item_count; i++) {
        enum error_number number = has_keys ? ERR_NOT_GROUPED : ERR_SELECT_NOT_GROUPED;
        if (select->items[i].ast->expr == NULL)
            number = ERR_STAR_NOT_GROUPED;
        TRY(group_check(binder, select->items[i].value, number));
    }
    const struct block *block = binder->environment.block;
    for (int i = 0; i < block->windowing.values.count; i++)
        TRY(group_check(binder, block->windowing.values.items[i], ERR_NOT_GROUPED));
    if (block->expansion != NULL)
        TRY(group_check(binder, block->expansion->function.call, ERR_NOT_GROUPED));
    return select->having == NULL ? STATUS_OK : group_check(binder, select->having, ERR_NOT_GROUPED);
}

static int bind_clauses(struct binder *binder, const struct ast_query *ast, struct select *select)
{
    struct block *block = binder->environment.block;
    TRY(expand_items(binder, select, &ast->select.items));
    block->aliases = &ast->select.items;
    block->clause = "GROUP BY";
    TRY(bind_group_by(binder, ast->select.group_by, bind_group_key, select));

    block->sees_groups = true;
    select->selection.is_distinct = ast->select.distinct;
    block->sees_windows = true;
    TRY(bind_selection(binder, select));
    block->sees_windows = false;
    TRY(bind_clause(binder, "HAVING", ast->select.having, &select->having));
    if (select->having != NULL) {
        block->grouping.is_grouped = true;
        group_reuse(block, select->having);
    }
    block->sees_windows = true;
    TRY(bind_ordering(binder, &ast->order_by, &select->selection, &select->ordering));
    if (ast->select.distinct_on.count > 0) {
        TRY_ALLOC(select->distinct_on = ARENA_NEW(binder->arena, struct window));
        TRY(bind_distinct_on(binder, ast->select.distinct_on, &select->selection, &select->ordering,
                             select->distinct_on));
    }
    block->sees_windows = false;
    return check_grouping(binder, select);
}

/* Keeps the first row of each of the window's partitions. */
static int keep_first_rows(struct binder *binder, struct span span, struct window *window, struct rel **rel)
{
    struct type type = type_of(TYPE_LARGEINT);
    struct window_function number = { .kind = WINDOW_ROW_NUMBER, .name = "ROW_NUMBER", .filter_slot = -1 };
    struct expr *is_first = NULL;
    TRY(window_add(binder, window, &number, (struct slot){ .type = type }));
    TRY_ALLOC(*rel = rel_new(binder, REL_WINDOW, span, *rel));
    (*rel)->window = window;
    TRY(compare_values(binder, COMPARE_EQUAL, expr_slot(binder, span, number.slot),
                       expr_constant(binder, span, type, value_exact(1)), &is_first));
    return rel_filter(binder, rel, is_first);
}

/* relation->rel comes in as the rows of FROM. */
static int bind_block(struct binder *binder, const struct ast_query *ast, struct relation *from,
                      struct relation *relation)
{
    struct block *block = binder->environment.block;
    struct expr *where = NULL;
    block->named_windows = &ast->select.windows;
    TRY(bind_where(binder, &ast->select, &where));
    TRY(rel_filter(binder, &relation->rel, where));
    if (ast->select.mining != NULL)
        TRY(bind_mining(binder, ast->select.mining, from, &relation->rel));

    struct select select = { 0 };
    TRY(bind_clauses(binder, ast, &select));
    if (ast->select.distinct || block->grouping.is_grouped)
        TRY(placement_check(binder, USE_GROUPED, relation->flow, ast->span));
    if (block->windowing.count > 0 || block->sequencing.order != NULL || select.distinct_on != NULL)
        TRY(placement_check(binder, USE_WINDOWED, relation->flow, ast->span));
    TRY(sequencing_apply(binder, &relation->rel));
    TRY(group_finish(binder, ast->span, &relation->rel));
    TRY(rel_filter(binder, &relation->rel, select.having));
    TRY(windowing_apply(binder, &block->windowing, false, &relation->rel));
    if (block->expansion != NULL && relation->flow.embedded)
        return diag_error_at(
            binder->diag, ERR_UNSUPPORTED, block->expansion->span,
            "A function that gives rows is not supported in the select list of a dequeue. Join it in FROM.");
    if (block->expansion != NULL)
        TRY(rel_join_lateral(binder, &relation->rel, block->expansion));
    TRY(rel_compute(binder, &relation->rel, select.selection.computed));
    relation->columns = select.selection.columns;
    if (ast->select.distinct)
        TRY(group_distinct(binder, ast->span, relation));
    TRY(ordering_apply(binder, &select.ordering, relation));
    return select.distinct_on == NULL
               ? STATUS_OK
               : keep_first_rows(binder, ast->span, select.distinct_on, &relation->rel);
}

int bind_select(struct binder *binder, const struct ast_query *ast, struct relation *relation)
{
    int first_slot = binder->statement->slot_count;
    struct relation *from = ARENA_NEW(binder->arena, struct relation);
    TRY_ALLOC(from);
    if (ast->select.from != NULL)
        TRY(bind_table(binder, ast->select.from, from));
    else
        TRY_ALLOC(from->rel = rel_one_row(binder, ast->span));
    if (ast == binder->outermost)
        binder->outermost_columns = from->columns;

    struct block block;
    *relation = (struct relation){ .rel = from->rel, .flow = from->flow };
    block_enter(binder, &block, from, first_slot);
    int status = bind_block(binder, ast, from, relation);
    block_leave(binder, &block);
    for (int i = 0; i < relation->columns.count; i++) {
        relation->columns.items[i].from = from;
        relation->columns.items[i].from_slot = relation->columns.items[i].slot;
    }
    return status;
}

int bind_return_list(struct binder *binder, const struct ast_items *items, struct relation *relation)
{
    struct select select = { 0 };
    binder->environment.block->clause = "RETURN or RETURNING";
    TRY(expand_items(binder, &select, items));
    TRY(bind_selection(binder, &select));
    TRY(rel_compute(binder, &relation->rel, select.selection.computed));
    relation->columns = select.selection.columns;
    return relation_settle(binder, relation);
}
