/* Deciding whether WHERE CURRENT OF may change the rows of a query. */
#ifndef BIND_STATEMENT_CURSOR_H
#define BIND_STATEMENT_CURSOR_H

#include "bind/core/scope.h"

/* `result` is that of the statement's query. */
int bind_cursor_rule(struct binder *binder, const struct ast_statement *ast, const struct relation *result);

#endif
