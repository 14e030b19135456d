/* Binding the statements of a trigger or a compound statement, one at a time. */
#ifndef BIND_STATEMENT_ROUTINE_H
#define BIND_STATEMENT_ROUTINE_H

struct ast_statement;
struct binder;
struct block;
struct relation;

/* Gives the rows of binder->context->trigger their slots, and enters a block in which they can be named. */
int routine_enter_trigger(struct binder *binder, struct relation *rows, struct block *block);

/* A change; or an IF, a SET or a SIGNAL, as a query of one row with its values. */
int bind_routine_step(struct binder *binder, const struct ast_statement *ast, struct relation *result);

#endif
