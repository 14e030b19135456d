/* SQL/MX's sequence functions, such as RUNNINGSUM and OFFSET. They are window functions over the rows in the
 * order of SEQUENCE BY, before any grouping, and unlike those they can hold one another. */
#ifndef BIND_EXPR_SEQUENCE_FUNCTION_H
#define BIND_EXPR_SEQUENCE_FUNCTION_H

struct ast_expr;
struct binder;
struct expr;
struct rel;

/* Then NULL. */
const char *sequence_function_name(int index);

/* STATUS_END if the call is of none. */
int bind_sequence_function(struct binder *binder, const struct ast_expr *ast, struct expr **expr);

/* Puts those of the innermost block on top of *rel. */
int sequencing_apply(struct binder *binder, struct rel **rel);

#endif
