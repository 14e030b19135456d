/* Binding INSERT, UPDATE and DELETE. The parts share this header. */
#ifndef BIND_CHANGE_H
#define BIND_CHANGE_H

#include "bind/scope.h"

/* change.c */
int bind_change(struct binder *binder, const struct ast_change *ast, struct rel **rel);
int bind_embedded(struct binder *binder, const struct ast_change *ast, struct relation *relation);

/* insert.c. Gives a REL_CHANGE its input and its assignments. */
int bind_insert_rows(struct binder *binder, const struct ast_change *ast, struct rel *rel);

/* assign.c. `taken` has a flag for each column of the table, so that none is named twice. */
int find_target_column(struct binder *binder, const struct table *table, const struct ast_name *name,
                       bool *taken, int *column);

/* Binds a value for a column, which may be the word DEFAULT, and checks it. */
int bind_assigned(struct binder *binder, const struct column *column, const struct ast_expr *ast,
                  struct expr **value);

/* Checks that the value suits the column. A constant, and a value that adapts, take exactly its type. */
int check_assigned(struct binder *binder, const struct column *column, struct expr *value);

/* The declared default of a column that has one, placed at `span`. */
int bind_default(struct binder *binder, const struct column *column, struct span span, struct expr **value);

/* As bind_check_default. */
int check_default(struct binder *binder, const struct column *column);

#endif
