/* Constructors of the columns and constraints of a table. */
#ifndef GRAMMAR_MAKE_COLUMN_H
#define GRAMMAR_MAKE_COLUMN_H

#include "grammar/parser.h"

struct declared_type;

#define NO_KEY ((struct ast_key){ 0 })

int make_elements(struct parser *parser, struct ast_elements *elements, const struct ast_elements *more);

/* A column, and what may follow its type. */
int make_column(struct parser *parser, struct ast_name name, const struct declared_type *declared,
                struct ast_elements **elements);
int make_default(struct parser *parser, struct ast_column_definition *column, struct ast_expr *value);
int make_no_default(struct parser *parser, struct ast_column_definition *column, struct span from);
int make_identity_column(struct parser *parser, struct ast_column_definition *column,
                         struct ast_identity *identity);
int make_identity(struct parser *parser, struct span from, bool always, struct ast_identity **identity);
int make_option(struct parser *parser, struct token keyword, struct ast_option_number *option, int64_t value);
int make_no_option(struct parser *parser, struct token keyword, struct ast_option_number *option);
int make_heading(struct parser *parser, struct ast_column_definition *column, struct span from,
                 const char *heading);
int make_nullable(struct parser *parser, struct ast_elements *elements, struct span span);

/* Keys and constraints. */
int make_key_part(struct parser *parser, struct ast_key *key, struct ast_name column, bool descending);
int make_constraint(struct parser *parser, enum ast_constraint_kind kind, struct span from,
                    struct ast_key key, enum ast_droppable droppable, struct ast_constraint **constraint);

/* PRIMARY KEY after a column, which make_column_constraint fills in. */
int make_key_column(struct parser *parser, struct span from, bool descending, enum ast_droppable droppable,
                    struct ast_constraint **constraint);

int make_check(struct parser *parser, struct span from, struct ast_expr *condition,
               enum ast_droppable droppable, struct ast_constraint **constraint);
int make_reference(struct parser *parser, struct span from, const struct ast_object_name *table,
                   struct ast_names columns, struct ast_constraint **constraint);
int make_action(struct parser *parser, struct token event, struct ast_reference *reference,
                enum ast_action action);

/* In these two, `name` may be NULL. */
int make_column_constraint(struct parser *parser, struct ast_elements *elements,
                           const struct ast_object_name *name, struct ast_constraint *constraint);
int make_table_constraint(struct parser *parser, const struct ast_object_name *name,
                          const struct ast_constraint *constraint, struct ast_elements **elements);

int make_index_part(struct parser *parser, struct ast_key *key, struct ast_expr *value, bool descending,
                    enum ast_nulls nulls);

#endif
