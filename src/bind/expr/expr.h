/* Binding expressions. The parts recurse into each other, so they share this header. */
#ifndef BIND_EXPR_EXPR_H
#define BIND_EXPR_EXPR_H

#include "bind/core/scope.h"

enum {
    LEVELS_PER_MEMBER = 3 /* how much deeper the tree can get for each member of a row */
};

/* Each kind of expression is bound by a function of this form. */
typedef int bind_expr_fn(struct binder *binder, const struct ast_expr *ast, struct expr **expr);

/* expr.c. The result may still adapt: whoever takes it must give it a type (bind/core/typing.h). */
bind_expr_fn bind_expr;
bind_expr_fn bind_condition;

/* The condition of a clause of the innermost block. Gives NULL for a clause that was not written. */
int bind_clause(struct binder *binder, const char *clause, const struct ast_expr *ast,
                struct expr **condition);

/* Binds the expression with `bind`, and gives it a type of its own. */
int bind_derivation(struct binder *binder, const struct derivation *derivation, bind_expr_fn *bind,
                    struct span span, struct expr **expr);

/* A node with the arguments of `ast`, bound. */
int bind_with_args(struct binder *binder, const struct ast_expr *ast, enum expr_kind kind,
                   struct expr **expr);

/* An operand that is needed more than once must be evaluated once, and no node may have two parents. So
 * shared_add leaves a leaf in the operand's place, expr_again copies that for each use, and shared_close puts
 * the evaluation around the finished expression. */
int shared_add(struct binder *binder, struct computed_list *shared, struct expr **operand);
struct expr *expr_again(struct binder *binder, const struct expr *leaf);
int shared_close(struct binder *binder, struct computed_list shared, struct expr **expr);

/* call.c */
bind_expr_fn bind_call;
bind_expr_fn bind_overlaps;
bind_expr_fn bind_table_call; /* of a function that gives rows */

/* Finishes an EXPR_CALL whose arguments are bound. */
int call_resolve(struct binder *binder, const struct function *function, struct expr *expr);

/* An error unless the call has from `min` to `max` arguments. */
int call_check_count(struct binder *binder, const struct ast_expr *ast, int min, int max);

/* conditional.c */
bind_expr_fn bind_case;
bind_expr_fn bind_simple_case;
bind_expr_fn bind_coalesce;
bind_expr_fn bind_nullif;
bind_expr_fn bind_decode;
bind_expr_fn bind_zeroifnull;
bind_expr_fn bind_nullifzero;

/* The first of two columns that is not NULL. */
int coalesce_slots(struct binder *binder, struct span span, int first, int second, struct expr **expr);

/* compare.c. A row is a list of values; any other expression is a row of one. */
int bind_row(struct binder *binder, const struct ast_expr *ast, struct expr_list *row);
int row_check_degree(struct binder *binder, struct span span, int left, int right);
enum comparison comparison_of(enum ast_comparison comparison);

/* Makes each adapt to the other, and checks that they can be compared. */
int make_comparable(struct binder *binder, struct expr *left, struct expr *right);
int compare_values(struct binder *binder, enum comparison comparison, struct expr *left, struct expr *right,
                   struct expr **expr);
int compare_rows(struct binder *binder, struct span span, enum comparison comparison, struct expr_list left,
                 struct expr_list right, struct expr **expr);

/* IS DISTINCT FROM, of two leaves, which it copies. */
int compare_distinct(struct binder *binder, const struct expr *left, const struct expr *right,
                     struct expr **expr);

/* predicate.c */
bind_expr_fn bind_comparison;
bind_expr_fn bind_between;
bind_expr_fn bind_in_list;
bind_expr_fn bind_is_null;
bind_expr_fn bind_truth_test;
bind_expr_fn bind_is_distinct;

#endif
