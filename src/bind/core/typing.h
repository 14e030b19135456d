/* Type coercion: giving expressions the types that their places need.
 *
 * A string literal, a parameter and a bare NULL "adapt": they take their type from where they stand, like
 * PostgreSQL's unknown type. So does a CASE or COALESCE of nothing but the last two. Anything else
 * converts only to a compatible type, unless by CAST. Every change is made in place. */
#ifndef BIND_CORE_TYPING_H
#define BIND_CORE_TYPING_H

#include "bind/core/binder.h"

/* A constant is converted at once if it can be; one that cannot is left to fail if it is ever evaluated. A
 * string literal that does not suit its place is an error now. */
int expr_convert(struct binder *binder, struct expr *expr, const struct type *wanted, enum conversion how);

/* As expr_convert with CONVERT_ASSIGN, but any constant that does not fit is an error now. */
int expr_fit(struct binder *binder, struct expr *expr, const struct type *to);

/* Replaces a call of constants by its value, if it has one. */
int expr_fold_call(struct binder *binder, struct expr *expr);

/* Makes an expression that adapts compatible with `other`, without holding it to that length or scale. */
int expr_adapt(struct binder *binder, struct expr *expr, const struct type *other);

/* For a place with no type to go by: what has no type yet is TEXT. */
int expr_settle(struct binder *binder, struct expr *expr);

/* Values that must share one type, and how to report that they cannot. */
struct alternatives {
    struct expr_list values;
    enum error_number error;
    const char *description; /* "The results of CASE" */
};

/* Converts them all to *common. If none has a type they stay as they are, and it is TYPE_UNKNOWN. */
int alternatives_unify(struct binder *binder, const struct alternatives *alternatives, struct type *common);

/* The same, but then they are TEXT. */
int alternatives_settle(struct binder *binder, const struct alternatives *alternatives, struct type *common);

/* For a use that any type suits, so that another use of the same parameter may decide. */
int expr_accept_any_type(struct binder *binder, struct expr *expr);

/* At the end of binding: a parameter that nothing has typed is TEXT. */
void parameters_settle(struct binder *binder);

#endif
