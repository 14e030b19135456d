/* Constructors of CREATE, ALTER and DROP. */
#ifndef GRAMMAR_MAKE_DEFINITION_H
#define GRAMMAR_MAKE_DEFINITION_H

#include "grammar/parser.h"

int make_definition(struct parser *parser, enum ast_verb verb, enum ast_object_kind object, bool conditional,
                    const struct ast_object_name *name, struct ast_definition **definition);
int make_index(struct parser *parser, bool conditional, const struct ast_object_name *name,
               struct ast_create_index index, struct ast_definition **definition);
int make_view(struct parser *parser, bool conditional, const struct ast_object_name *name,
              struct ast_create_view view, struct ast_definition **definition);
int make_alteration(struct parser *parser, enum ast_alter_kind kind, bool conditional,
                    struct ast_alter_table **alter);
int make_storage(struct parser *parser, struct ast_storage **storage);

/* An empty key stands for PRIMARY KEY. */
int make_store_by(struct parser *parser, struct ast_storage *storage, struct span from, struct ast_key key);

int make_new_default(struct parser *parser, struct ast_alter_table *alter, struct ast_expr *value);
int make_alter_clause(struct parser *parser, struct ast_definition *definition,
                      struct ast_alter_table *clause, bool cascade);

/* `keyword` is WITH or AT. */
int make_restart_place(struct parser *parser, struct ast_subscription *subscription, struct token keyword,
                       struct ast_expr *place);

int make_index_method(struct parser *parser, struct ast_name method);
int make_commented_column(struct parser *parser, struct ast_names path, struct ast_definition **definition);

/* Starts one if *definition is NULL. */
int make_truncate(struct parser *parser, struct ast_definition **definition,
                  const struct ast_object_name *table);

int make_unnamed_index(struct parser *parser, struct ast_create_index index,
                       struct ast_definition **definition);

int make_granted(struct parser *parser, struct ast_definition **definition, enum ast_object_kind kind,
                 const struct ast_object_name *name);
int make_longer_drop(struct parser *parser, struct ast_definition *earlier, struct ast_names path,
                     struct ast_definition **definition);
int make_storage_parameter(struct parser *parser, struct ast_name name);

#endif
