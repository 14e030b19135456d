/* Constructors of triggers and compound statements. */
#ifndef GRAMMAR_MAKE_ROUTINE_H
#define GRAMMAR_MAKE_ROUTINE_H

#include "ast/statement.h"
#include "grammar/parser.h"

/* Starts one if *block is NULL. */
int make_block(struct parser *parser, struct ast_statement **block, struct ast_statement *item);
int make_choice(struct parser *parser, struct ast_expr *condition, struct ast_statement *then,
                struct ast_statement *otherwise, struct ast_statement **choice);
int make_signal(struct parser *parser, struct token sqlstate, struct ast_expr *message,
                struct ast_statement **signal);
int make_misplaced_step(struct parser *parser, struct token word);

int make_trigger(struct parser *parser, struct ast_trigger *trigger, bool or_replace, struct token timing);
int make_trigger_event(struct parser *parser, struct ast_trigger *trigger, struct token event,
                       struct ast_names columns);
int make_trigger_row(struct parser *parser, struct ast_trigger *trigger, struct token version,
                     struct ast_name name);
int make_trigger_action(struct parser *parser, struct ast_definition *definition,
                        const struct ast_statement *action);

/* The ON of DROP TRIGGER. */
int make_trigger_table(struct parser *parser, struct ast_definition *drop, struct token on,
                       const struct ast_object_name *table);

#endif
