/* Binding NEXT VALUE FOR, NEXTVAL, CURRVAL and SETVAL. */
#ifndef BIND_EXPR_SEQUENCE_H
#define BIND_EXPR_SEQUENCE_H

#include <stdbool.h>

struct ast_expr;
struct binder;
struct expr;

int bind_sequence(struct binder *binder, const struct ast_expr *ast, struct expr **expr);

/* s.NEXTVAL or s.CURRVAL, once it has turned out that no table goes by the name. */
bool names_sequence_value(const struct binder *binder, const struct ast_expr *column);
int bind_sequence_column(struct binder *binder, const struct ast_expr *column, struct expr **expr);

#endif
