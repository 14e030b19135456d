/* Constructors of whole statements, and of the clauses of those that control a connection. */
#ifndef GRAMMAR_MAKE_STATEMENT_H
#define GRAMMAR_MAKE_STATEMENT_H

#include "grammar/make/name.h"
#include "grammar/make/query.h"

/* One mode of SET TRANSACTION. */
struct transaction_mode {
    enum ast_access isolation;
    enum ast_switch read_only;
    bool has_size;
    int size;
};

int make_statement(struct parser *parser, enum ast_statement_kind kind, struct ast_statement **statement);
int make_query_statement(struct parser *parser, struct ast_query *query, struct ast_statement **statement);

int make_change_statement(struct parser *parser, const struct with_clause *with, struct ast_change *change,
                          struct ast_statement **statement);
int make_explain(struct parser *parser, const char *options, struct ast_statement *explained,
                 struct ast_statement **statement);
int make_transaction_mode(struct parser *parser, struct ast_transaction *transaction,
                          struct transaction_mode mode);
int make_set_transaction(struct parser *parser, struct transaction_mode mode,
                         struct ast_statement **statement);
int make_set_default(struct parser *parser, enum name_level level, struct ast_names path,
                     struct ast_statement **statement);

/* `table` is NULL for *, here and in make_control. */
int make_timeout(struct parser *parser, const struct ast_object_name *table, bool is_stream,
                 struct ast_expr *value, struct ast_statement **statement);

int make_setting(struct parser *parser, struct ast_name attribute, const char *value,
                 struct ast_control **control);

/* `setting` is NULL to reset everything. */
int make_control(struct parser *parser, enum ast_statement_kind kind, const struct ast_object_name *table,
                 const struct ast_control *setting, struct ast_statement **statement);

/* SET name TO value, which is CONTROL QUERY DEFAULT. `value` is NULL for DEFAULT. */
int make_set_setting(struct parser *parser, struct ast_name name, const char *value,
                     struct ast_statement **statement);

int make_default_isolation(struct parser *parser, struct span span, enum ast_access level,
                           struct ast_statement **statement);
int make_setting_word(struct parser *parser, struct token word, const char **value);
int make_longer_setting(struct parser *parser, const char **values, const char *value);

#endif
