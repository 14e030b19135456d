/* Binding INSERT, UPDATE and DELETE. The parts share this header. */
#ifndef BIND_CHANGE_CHANGE_H
#define BIND_CHANGE_CHANGE_H

#include "bind/bind.h"
#include "bind/change/target.h"

/* change.c. At the top level, the relation has columns only with RETURNING. */
int bind_change(struct binder *binder, const struct ast_change *ast, struct relation *relation);

/* insert.c. Gives a REL_CHANGE its input and its assignments. */
int bind_insert_rows(struct binder *binder, const struct ast_change *ast, const struct target *target,
                     struct rel *rel);

/* backlog_insert.c. The target of INSERT INTO STREAM, and the slots of its new row. */
int bind_log_target(struct binder *binder, const struct ast_change *ast, struct change *change,
                    struct target *target);

/* conflict.c */
int bind_conflict(struct binder *binder, const struct target *target, const struct ast_conflict *ast);

/* UPSERT, once its rows are bound: the columns that it names are set in a row that has the primary key. */
int bind_upsert(struct binder *binder, const struct ast_change *ast, const struct target *target);

/* set_list.c. The values are bound in the innermost block. *count comes in as 0. */
int bind_set(struct binder *binder, const struct target *target, const struct ast_assignments *ast,
             int *count, struct assignment **assignments);
int bind_set_on_rollback(struct binder *binder, const struct target *target,
                         const struct ast_assignments *ast);

/* check.c */
int bind_checks(struct binder *binder, const struct target *target);

/* As bind_row_expression. */
int define_row_expression(struct binder *binder, const struct definition *draft,
                          struct row_expression *expression);

/* merge.c. Gives a REL_CHANGE its input and its merge, and leaves `from` as the tables other than the target.
 */
int bind_merge(struct binder *binder, const struct ast_change *ast, const struct target *target,
               struct rel *rel, struct relation *from);

/* assign.c. Binds a value for a column, which may be the word DEFAULT, and checks it. */
int bind_assigned(struct binder *binder, const struct table *table, int position, const struct ast_expr *ast,
                  struct expr **value);

/* Checks that a value that was written suits the column. A constant, and a value that adapts, take exactly
 * its type. */
int check_assigned(struct binder *binder, const struct table *table, const struct column *column,
                   struct expr *value);

static inline bool column_has_default(const struct column *column)
{
    return column->default_sql != NULL || column->identity != NULL;
}

/* The default of a column that has one, placed at `span`. */
int bind_default(struct binder *binder, const struct table *table, int column, struct span span,
                 struct expr **value);

/* As bind_check_default. */
int check_default(struct binder *binder, const struct column *column, struct bound_view *bound,
                  bool *is_volatile);

#endif
