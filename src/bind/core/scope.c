/* Looking up columns, from the innermost query outwards. */
#include "bind/core/scope.h"

#include <string.h>

#include "base/suggest.h"
#include "bind/core/recursion.h"
#include "bind/core/view_text.h"
#include "catalog/name.h"

void block_enter(struct binder *binder, struct block *block, const struct relation *from, int first_slot)
{
    *block = (struct block){
        .outer = binder->environment.block,
        .from = from,
        .first_slot = first_slot,
        .end_slot = binder->statement->slot_count,
    };
    binder->environment.block = block;
}

void block_enter_empty(struct binder *binder, struct block *block, const char *clause)
{
    static const struct relation NOTHING;
    block_enter(binder, block, &NOTHING, binder->statement->slot_count);
    block->clause = clause;
}

void block_leave(struct binder *binder, const struct block *block)
{
    binder->environment.block = block->outer;
}

bool block_is_within(const struct block *block, const struct block *outer)
{
    while (block != NULL && block != outer)
        block = block->outer;
    return block != NULL;
}

bool names_include(struct ast_names names, const char *text)
{
    for (int i = 0; i < names.count; i++) {
        if (strcmp(names.items[i].text, text) == 0)
            return true;
    }
    return false;
}

int column_list_add(struct binder *binder, struct column_list *list, struct named_column column)
{
    TRY(LIST_GROW(binder, list->items, list->count));
    list->items[list->count++] = column;
    return STATUS_OK;
}

int column_list_find(const struct column_list *list, const char *name, int *index)
{
    int found = 0;
    for (int i = list->count - 1; i >= 0; i--) {
        if (list->items[i].name != NULL && strcmp(list->items[i].name, name) == 0) {
            if (index != NULL)
                *index = i;
            found++;
        }
    }
    return found;
}

int column_list_rename(struct binder *binder, struct column_list *list, const struct ast_names *names)
{
    if (names->count == 0)
        return STATUS_OK;
    int visible = 0;
    for (int i = 0; i < list->count; i++) {
        if (list->items[i].hidden)
            continue;
        if (visible < names->count) {
            column_note_named(&list->items[i]);
            list->items[i].name = names->items[visible].text;
            list->items[i].heading = NULL;
        }
        visible++;
    }
    if (visible != names->count) {
        return diag_error_at(binder->diag, ERR_DERIVED_COLUMNS, names->items[0].span,
                             "The list gives %d name(s) to %d column(s). Name each column once.",
                             names->count, visible);
    }
    return STATUS_OK;
}

static bool ranges_clash(const struct range *a, const struct range *b)
{
    return !a->is_implicit && !b->is_implicit && strcmp(a->name, b->name) == 0 &&
           (a->table == NULL || b->table == NULL || name_equal(a->table, b->table));
}

int relation_add_range(struct binder *binder, struct relation *relation, struct range range)
{
    for (int i = 0; i < relation->range_count; i++) {
        if (ranges_clash(&relation->ranges[i], &range)) {
            return diag_error_at(binder->diag, ERR_TABLE_EXPOSED_TWICE, range.span,
                                 "Two tables go by the name %s. Give one of them another name with AS.",
                                 range.name);
        }
    }
    TRY(LIST_GROW(binder, relation->ranges, relation->range_count));
    relation->ranges[relation->range_count++] = range;
    return STATUS_OK;
}

int relation_add_names(struct binder *binder, struct relation *relation, const struct relation *other)
{
    for (int i = 0; i < other->range_count; i++)
        TRY(relation_add_range(binder, relation, other->ranges[i]));
    for (int i = 0; i < other->columns.count; i++)
        TRY(column_list_add(binder, &relation->columns, other->columns.items[i]));
    return STATUS_OK;
}

static bool range_matches(const struct range *range, const struct ast_object_name *name)
{
    if (strcmp(range->name, name->object) != 0)
        return false;
    if (name->schema == NULL)
        return true;
    return range->table != NULL && strcmp(range->table->schema, name->schema) == 0 &&
           (name->catalog == NULL || strcmp(range->table->catalog, name->catalog) == 0);
}

static bool has_own_range(const struct block *block, const struct ast_object_name *name)
{
    bool has = false;
    for (int i = 0; i < block->from->range_count; i++)
        has |= !block->from->ranges[i].is_implicit && range_matches(&block->from->ranges[i], name);
    return has;
}

/* *range is NULL if the block has none of that name. */
static int find_range(struct binder *binder, const struct block *block, const struct ast_object_name *name,
                      const struct range **range)
{
    *range = NULL;
    for (int i = 0; i < block->from->range_count; i++) {
        const struct range *next = &block->from->ranges[i];
        if (!range_matches(next, name) || (next->is_implicit && has_own_range(block, name)))
            continue;
        if (*range != NULL) {
            return diag_error_at(
                binder->diag, ERR_TABLE_EXPOSED_TWICE, name->span,
                "%s could be either of two tables. Add its schema, or give them names with AS.",
                name->object);
        }
        *range = next;
    }
    return STATUS_OK;
}

static int no_such_range(struct binder *binder, const struct ast_object_name *name, struct span span)
{
    struct suggestion suggestion = { .wanted = name->object };
    for (const struct block *block = binder->environment.block; block != NULL; block = block->outer) {
        for (int i = 0; i < block->from->range_count; i++)
            suggest_consider(&suggestion, block->from->ranges[i].name);
    }
    int status = diag_error_at(
        binder->diag, ERR_NO_QUALIFIER, span,
        "No table goes by the name %s%s%s here. One that has an alias goes by that alone.",
        name->schema == NULL ? "" : name->schema, name->schema == NULL ? "" : ".", name->object);
    suggest_append(&suggestion, binder->diag);
    return status;
}

int relation_require_range(struct binder *binder, const struct relation *relation,
                           const struct ast_object_name *name)
{
    for (int i = 0; i < relation->range_count; i++) {
        if (range_matches(&relation->ranges[i], name))
            return STATUS_OK;
    }
    return diag_error_at(binder->diag, ERR_NO_QUALIFIER, name->span,
                         "The table being changed does not go by the name %s. Write the column's name alone.",
                         name->object);
}

bool column_is_taken_from(const struct named_column *column, const struct ast_column *name)
{
    for (int i = 0; column->from != NULL && i < column->from->range_count; i++) {
        const struct range *range = &column->from->ranges[i];
        int index = 0;
        if (range_matches(range, &name->table) &&
            column_list_find(&range->columns, name->name, &index) == 1 &&
            range->columns.items[index].slot == column->from_slot)
            return true;
    }
    return false;
}

static void suggest_columns(struct suggestion *suggestion, const struct column_list *columns)
{
    for (int i = 0; i < columns->count; i++) {
        if (columns->items[i].name != NULL)
            suggest_consider(suggestion, columns->items[i].name);
    }
}

static int no_such_column(struct binder *binder, const struct ast_expr *ast)
{
    const char *name = ast->column.name;
    int status = diag_error_at(binder->diag, ERR_NO_COLUMN, ast->span, "There is no column %s here.", name);
    diag_set_subject(binder->diag, status, NULL, name, NULL);
    if (strcmp(name, "SYSKEY") == 0) {
        diag_append(binder->diag,
                    "A table that is clustered on its primary key has none, and a view, a derived table "
                    "or RETURN gives only the columns that it lists.");
        return status;
    }
    struct suggestion suggestion = { .wanted = name };
    for (const struct block *block = binder->environment.block; block != NULL; block = block->outer)
        suggest_columns(&suggestion, &block->from->columns);
    suggest_append(&suggestion, binder->diag);
    return status;
}

static int ambiguous_column(struct binder *binder, const struct ast_expr *ast, const struct relation *from)
{
    const char *name = ast->column.name;
    const char *owners[2];
    int owner_count = 0;
    for (int i = 0; i < from->range_count && owner_count < 2; i++) {
        if (column_list_find(&from->ranges[i].columns, name, NULL) == 1)
            owners[owner_count++] = from->ranges[i].name;
    }
    if (owner_count == 2 && ast->column.table.object == NULL) {
        return diag_error_at(binder->diag, ERR_AMBIGUOUS_COLUMN, ast->span,
                             "Column %s is ambiguous. Write %s.%s or %s.%s.", name, owners[0], name,
                             owners[1], name);
    }
    return diag_error_at(binder->diag, ERR_AMBIGUOUS_COLUMN, ast->span,
                         "Several columns are named %s. Give them different names with AS.", name);
}

/* *column is NULL if the name belongs to no table of this block. */
static int find_in_block(struct binder *binder, const struct block *block, const struct ast_expr *ast,
                         const struct named_column **column)
{
    const struct column_list *columns = &block->from->columns;
    const struct range *range = NULL;
    *column = NULL;
    if (ast->column.table.object != NULL) {
        TRY(find_range(binder, block, &ast->column.table, &range));
        if (range == NULL)
            return STATUS_OK;
        columns = &range->columns;
    }

    int index = 0;
    int found = column_list_find(columns, ast->column.name, &index);
    if (found > 1)
        return ambiguous_column(binder, ast, block->from);
    if (found == 1)
        *column = &columns->items[index];
    if (found == 1 || range == NULL)
        return STATUS_OK;

    struct suggestion suggestion = { .wanted = ast->column.name };
    suggest_columns(&suggestion, columns);
    int status = diag_error_at(binder->diag, ERR_NO_QUALIFIED_COLUMN, ast->span, "%s has no column %s.",
                               range->name, ast->column.name);
    suggest_append(&suggestion, binder->diag);
    return diag_about(binder->diag, status, range->table, ast->column.name, NULL);
}

int scope_note_read(struct binder *binder, struct column_read read)
{
    struct aggregate_scope *aggregate = binder->environment.aggregate;
    read.block->is_read = true;
    if (aggregate != NULL && block_is_within(aggregate->block, read.block)) {
        TRY(LIST_GROW(binder, aggregate->reads, aggregate->read_count));
        aggregate->reads[aggregate->read_count++] = read;
        return STATUS_OK;
    }
    if (read.block == binder->environment.block || !read.block->sees_groups)
        return STATUS_OK;
    return expr_list_add(binder, &read.block->grouping.correlations, expr_slot(binder, read.span, read.slot));
}

static int find_in_feeds(struct binder *binder, const struct block *block, const struct ast_expr *ast,
                         const struct named_column **column)
{
    *column = NULL;
    for (const struct range *range = block->from->ranges;
         range != NULL && range < block->from->ranges + block->from->range_count; range++) {
        int index = 0;
        if (!range->is_implicit || strcmp(range->name, FEED_RANGE) != 0 ||
            column_list_find(&range->columns, ast->column.name, &index) == 0)
            continue;
        if (*column != NULL)
            return ambiguous_column(binder, ast, block->from);
        *column = &range->columns.items[index];
    }
    return STATUS_OK;
}

typedef int column_finder(struct binder *binder, const struct block *block, const struct ast_expr *ast,
                          const struct named_column **column);

/* STATUS_END if no block has it. */
static int resolve_by(struct binder *binder, column_finder *find, const struct ast_expr *column,
                      struct expr **expr)
{
    for (struct block *block = binder->environment.block; block != NULL; block = block->outer) {
        const struct named_column *found = NULL;
        TRY(find(binder, block, column, &found));
        if (found == NULL)
            continue;
        if (column->column.table.object == NULL)
            TRY(view_text_note_column(binder, column->span, block, found));
        TRY(outer_filter_note_column(binder, block, found, column));
        TRY(bind_column_value(binder, found, column->span, expr));
        return scope_note_read(binder, (struct column_read){ block, found->slot, column->span });
    }
    return STATUS_END;
}

int scope_resolve(struct binder *binder, const struct ast_expr *column, struct expr **expr)
{
    const struct ast_column *name = &column->column;
    int status = resolve_by(binder, find_in_block, column, expr);
    if (status == STATUS_END && name->table.object == NULL)
        status = resolve_by(binder, find_in_feeds, column, expr);
    if (status != STATUS_END)
        return status;
    if (name->table.object == NULL)
        return no_such_column(binder, column);
    return no_such_range(binder, &name->table, column->span);
}

int scope_find_own(struct binder *binder, const struct ast_expr *column, const struct named_column **found)
{
    return find_in_block(binder, binder->environment.block, column, found);
}

bool scope_has_column(const struct binder *binder, const char *name)
{
    for (const struct block *block = binder->environment.block; block != NULL; block = block->outer) {
        if (column_list_find(&block->from->columns, name, NULL) > 0)
            return true;
    }
    return false;
}

int scope_find_alias(struct binder *binder, const struct ast_expr *column, const struct ast_item **item)
{
    const struct block *block = binder->environment.block;
    *item = NULL;
    if (block == NULL || block->aliases == NULL || column->kind != AST_COLUMN ||
        column->column.table.object != NULL || scope_has_column(binder, column->column.name))
        return STATUS_OK;
    for (int i = 0; i < block->aliases->count; i++) {
        const struct ast_item *candidate = &block->aliases->items[i];
        if (candidate->alias.text == NULL || strcmp(candidate->alias.text, column->column.name) != 0)
            continue;
        if (*item != NULL)
            return ambiguous_column(binder, column, block->from);
        *item = candidate;
    }
    return STATUS_OK;
}

int scope_star(struct binder *binder, const struct ast_item *star, const struct column_list **columns)
{
    const struct block *block = binder->environment.block;
    if (star->star.object == NULL) {
        *columns = &block->from->columns;
        if ((*columns)->count == 0)
            return diag_error_at(binder->diag, ERR_NO_COLUMN, star->span, "* needs a FROM clause.");
        return STATUS_OK;
    }
    const struct range *range = NULL;
    TRY(find_range(binder, block, &star->star, &range));
    if (range == NULL)
        return no_such_range(binder, &star->star, star->span);
    *columns = &range->columns;
    return STATUS_OK;
}
