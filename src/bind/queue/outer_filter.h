/* Checking the conditions outside an embedded UPDATE or DELETE, as in
 *
 *     SELECT * FROM (DELETE FROM t) AS q WHERE q.a = 1
 *
 * A row that such a condition rejects has been deleted all the same. For an inner join that is what was
 * asked for, and gets a warning. Any other such condition is a mistake, and is refused. */
#ifndef BIND_QUEUE_OUTER_FILTER_H
#define BIND_QUEUE_OUTER_FILTER_H

#include "bind/core/scope.h"

/* For an embedded statement, before its RETURN list is bound. `columns` are those of its target's old row. */
int outer_filter_begin(struct binder *binder, const struct ast_change *ast, const struct change *change,
                       const struct column_list *columns);

/* These two bracket the binding of a select list's item, which may be NULL for a star. The second is only for
 * one that is computed. */
void outer_filter_begin_value(struct binder *binder, const struct ast_expr *ast);
int outer_filter_end_value(struct binder *binder, const struct ast_expr *ast, int slot);

/* The slots first_slot <= slot < end_slot are of tables that the taken rows are joined to. */
void outer_filter_note_join(struct binder *binder, enum ast_join_kind kind, int first_slot, int end_slot);

/* As bind_clause, for the WHERE of a SELECT and for the ON of a join. */
int bind_where(struct binder *binder, const struct ast_select *ast, struct expr **condition);
int bind_on(struct binder *binder, const struct ast_join *ast, struct expr **condition);

/* Gives the refusal or the warning, once the statement is bound. */
int outer_filter_check(struct binder *binder);

#endif
