/* Binding joins. */
#include "bind/core/view_text.h"
#include "bind/expr/expr.h"
#include "bind/query/query.h"
#include "bind/queue/outer_filter.h"
#include "bind/queue/placement.h"

struct join {
    const struct ast_table *ast;
    struct relation left;
    struct relation right;
    int first_slot; /* of the left side */
    int right_slot; /* the first of the right side */
    int end_slot;
    bool is_lateral;

    /* USING and NATURAL: the columns that the sides have in common, in the same order in both lists */
    struct column_list left_common;
    struct column_list right_common;
};

static int take_common(struct binder *binder, const struct ast_name *name, const char *side,
                       const struct column_list *columns, struct column_list *common)
{
    int index = 0;
    if (column_list_find(common, name->text, &index) > 0) {
        return diag_error_at(binder->diag, ERR_AMBIGUOUS_COLUMN, name->span, "USING lists %s twice.",
                             name->text);
    }
    int found = column_list_find(columns, name->text, &index);
    if (found == 1) {
        column_note_named(&columns->items[index]);
        return column_list_add(binder, common, columns->items[index]);
    }
    int status = diag_error_at(binder->diag, found == 0 ? ERR_NO_COLUMN : ERR_AMBIGUOUS_COLUMN, name->span,
                               "The %s side of the join has %s column %s. Write the condition with ON.", side,
                               found == 0 ? "no" : "more than one", name->text);
    return diag_about(binder->diag, status, NULL, name->text, NULL);
}

static int add_common(struct binder *binder, struct join *join, const struct ast_name *name)
{
    TRY(take_common(binder, name, "left", &join->left.columns, &join->left_common));
    return take_common(binder, name, "right", &join->right.columns, &join->right_common);
}

static int find_common(struct binder *binder, struct join *join)
{
    const struct ast_join *ast = &join->ast->join;
    for (int i = 0; i < ast->using.count; i++)
        TRY(add_common(binder, join, &ast->using.items[i]));
    for (int i = 0; ast->natural && i < join->left.columns.count; i++) {
        const struct named_column *column = &join->left.columns.items[i];
        int index = 0;
        if (column->name != NULL && !column->hidden &&
            column_list_find(&join->right.columns, column->name, &index) > 0 &&
            !join->right.columns.items[index].hidden)
            TRY(add_common(binder, join, &(struct ast_name){ column->name, join->ast->span }));
    }
    return view_text_note_natural_join(binder, ast, &join->left_common);
}

static int equate_common(struct binder *binder, const struct join *join, struct expr **condition)
{
    struct span span = join->ast->span;
    struct expr_list tests = { 0 };
    for (int i = 0; i < join->left_common.count; i++) {
        struct expr *test = NULL;
        TRY(compare_values(binder, COMPARE_EQUAL, expr_slot(binder, span, join->left_common.items[i].slot),
                           expr_slot(binder, span, join->right_common.items[i].slot), &test));
        TRY(expr_list_add(binder, &tests, test));
    }
    if (tests.count > 0)
        TRY_ALLOC(*condition = expr_junction(binder, EXPR_AND, span, tests));
    return STATUS_OK;
}

static int append_others(struct binder *binder, struct column_list *list, const struct column_list *columns,
                         const struct column_list *common)
{
    for (int i = 0; i < columns->count; i++) {
        const struct named_column *column = &columns->items[i];
        if (column->name == NULL || column_list_find(common, column->name, NULL) == 0)
            TRY(column_list_add(binder, list, *column));
    }
    return STATUS_OK;
}

/* The common columns come first and once, with the value of the side that has one. */
static int merge_columns(struct binder *binder, const struct join *join, struct relation *relation)
{
    enum ast_join_kind kind = join->ast->join.kind;
    struct computed_list merged = { 0 };
    relation->columns = (struct column_list){ 0 };
    for (int i = 0; i < join->left_common.count; i++) {
        struct named_column left = join->left_common.items[i];
        struct named_column right = join->right_common.items[i];
        if (kind == AST_JOIN_FULL) {
            struct expr *either = NULL;
            TRY(coalesce_slots(binder, join->ast->span, left.slot, right.slot, &either));
            TRY(computed_add(binder, &merged, either, left.name, &left.slot));
        }
        TRY(column_list_add(binder, &relation->columns, kind == AST_JOIN_RIGHT ? right : left));
    }
    TRY(append_others(binder, &relation->columns, &join->left.columns, &join->left_common));
    TRY(append_others(binder, &relation->columns, &join->right.columns, &join->right_common));
    return rel_compute(binder, &relation->rel, merged);
}

/* Adds to the left side's lists where they stand, so that a long FROM is not copied for each table. */
static int combine_names(struct binder *binder, const struct join *join, struct relation *relation)
{
    *relation = join->left;
    relation->flow = flow_of_both(join->left.flow, join->right.flow);
    return relation_add_names(binder, relation, &join->right);
}

static void extend_with_nulls(struct binder *binder, const struct join *join)
{
    enum ast_join_kind kind = join->ast->join.kind;
    int first = kind == AST_JOIN_RIGHT || kind == AST_JOIN_FULL ? join->first_slot : join->right_slot;
    int end = kind == AST_JOIN_LEFT || kind == AST_JOIN_FULL ? join->end_slot : join->right_slot;
    for (int slot = first; slot < end; slot++)
        binder->statement->slots[slot].nullable = true;
}

static struct rel *rel_join(struct binder *binder, const struct join *join, struct expr *condition)
{
    static const enum join_kind KINDS[] = {
        [AST_JOIN_CROSS] = JOIN_INNER, [AST_JOIN_INNER] = JOIN_INNER, [AST_JOIN_LEFT] = JOIN_LEFT,
        [AST_JOIN_RIGHT] = JOIN_LEFT,  [AST_JOIN_FULL] = JOIN_FULL,
    };
    bool exchanged = join->ast->join.kind == AST_JOIN_RIGHT;
    struct rel *rel =
        rel_new(binder, REL_JOIN, join->ast->span, exchanged ? join->right.rel : join->left.rel);
    if (rel != NULL) {
        rel->join.kind = KINDS[join->ast->join.kind];
        rel->join.right = exchanged ? join->left.rel : join->right.rel;
        rel->join.is_lateral = join->is_lateral;
        rel->condition = condition;
    }
    return rel;
}

static int join_sides(struct binder *binder, struct join *join, struct relation *relation)
{
    const struct ast_join *ast = &join->ast->join;
    TRY(placement_check_join(binder, ast->kind, join->left.flow, join->right.flow, ast->right->span));
    if (join->left.flow.embedded)
        outer_filter_note_join(binder, ast->kind, join->right_slot, join->end_slot);
    if (join->right.flow.embedded)
        outer_filter_note_join(binder, ast->kind, join->first_slot, join->right_slot);
    TRY(combine_names(binder, join, relation));
    TRY(find_common(binder, join));

    struct block block;
    struct expr *condition = NULL;
    block_enter(binder, &block, relation, join->first_slot);
    int status = bind_on(binder, ast, &condition);
    block_leave(binder, &block);
    TRY(status);
    TRY(equate_common(binder, join, &condition));

    extend_with_nulls(binder, join);
    TRY_ALLOC(relation->rel = rel_join(binder, join, condition));
    return join->left_common.count == 0 ? STATUS_OK : merge_columns(binder, join, relation);
}

/* The lateral tables of the right side can name the left side's columns. */
static int bind_right_side(struct binder *binder, struct join *join)
{
    struct environment before = binder->environment;
    struct block left = { .outer = before.lateral != NULL ? before.lateral : before.block,
                          .from = &join->left,
                          .first_slot = join->first_slot,
                          .end_slot = join->right_slot,
                          .clause = "FROM" };
    const struct ast_join *ast = &join->ast->join;
    binder->environment.lateral = &left;
    TRY(bind_table(binder, ast->right, &join->right));
    binder->environment = before;
    join->is_lateral = left.is_read;
    if (join->is_lateral && (ast->kind == AST_JOIN_RIGHT || ast->kind == AST_JOIN_FULL))
        return diag_error_at(binder->diag, ERR_UNSUPPORTED, ast->right->span,
                             "A RIGHT or FULL JOIN whose right side reads its left is not supported. Write "
                             "LEFT JOIN or an inner join.");
    return join->is_lateral ? placement_check(binder, USE_LATERAL, join->right.flow, ast->right->span)
                            : STATUS_OK;
}

int bind_join(struct binder *binder, const struct ast_table *ast, struct relation *relation)
{
    struct join join = { .ast = ast, .first_slot = binder->statement->slot_count };
    TRY(binder_descend(binder, ast->span, 1));
    TRY(bind_table(binder, ast->join.left, &join.left));
    join.right_slot = binder->statement->slot_count;
    TRY(bind_right_side(binder, &join));
    join.end_slot = binder->statement->slot_count;
    binder->nesting--;
    return join_sides(binder, &join, relation);
}
