/* Constructors of INSERT, UPDATE and DELETE. */
#ifndef GRAMMAR_MAKE_CHANGE_H
#define GRAMMAR_MAKE_CHANGE_H

#include "grammar/parser.h"

/* The actions fill in the clauses, and make_change_end follows the last. */
int make_change(struct parser *parser, enum ast_change_kind kind, struct span from, struct ast_table *target,
                struct ast_change **change);
void make_search(const struct parser *parser, struct ast_change *change, struct ast_assignments on_rollback,
                 struct ast_expr *where);
int make_change_end(struct parser *parser, struct ast_change *change, struct ast_items returning);

/* What stands before the = of an assignment: a list of columns, or one that may be qualified. */
int make_assignee(struct parser *parser, struct ast_names columns, struct ast_assignment **assignee);
int make_column_assignee(struct parser *parser, struct ast_names path, struct ast_assignment **assignee);
int make_assignment(struct parser *parser, struct ast_assignments *list,
                    const struct ast_assignment *assignee, struct ast_expr *value);
int make_conflict(struct parser *parser, struct ast_key key, struct ast_expr *condition,
                  struct ast_conflict **conflict);
int make_when_matched(struct parser *parser, bool is_matched, struct ast_expr *condition,
                      struct ast_merge_clause **clause);
int make_merge_clause(struct parser *parser, struct ast_change *merge, const struct ast_merge_clause *clause);

/* Always an error: `keyword` is ORDER or LIMIT. */
int make_misplaced_order(struct parser *parser, struct token keyword);

int make_conflict_access(struct parser *parser, struct ast_conflict *conflict, enum ast_access access);

/* `most` is NULL for ORDERED PER. */
int make_groups(struct parser *parser, struct ast_names columns, const struct token *most,
                struct ast_groups **groups);

#endif
