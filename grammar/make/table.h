/* Constructors of what a FROM clause names. */
#ifndef GRAMMAR_MAKE_TABLE_H
#define GRAMMAR_MAKE_TABLE_H

#include "grammar/parser.h"

int make_named_table(struct parser *parser, const struct ast_object_name *name, struct ast_table **table);

int make_stream(struct parser *parser, struct span from, const struct ast_object_name *name, bool is_feed,
                struct ast_table **table);

int make_backlog(struct parser *parser, struct span from, const struct ast_object_name *subscription,
                 struct ast_table **table);
int make_derived_table(struct parser *parser, struct ast_query *query, struct ast_table **table);
int make_embedded_table(struct parser *parser, struct span from, struct ast_change *change,
                        struct ast_table **table);
int make_table_alias(struct parser *parser, struct ast_table **table, struct ast_name alias,
                     struct ast_names columns);

/* Makes *left the join of itself and join.right. */
int make_join(struct parser *parser, struct ast_table **left, struct ast_join join);

int make_function_table(struct parser *parser, struct ast_name name, struct ast_exprs args,
                        struct ast_table **table);

#endif
