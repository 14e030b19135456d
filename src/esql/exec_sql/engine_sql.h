/* The SQL that goes to the engine: built from a statement's tokens, and checked by the engine's grammar. */
#ifndef ESQL_EXEC_SQL_ENGINE_SQL_H
#define ESQL_EXEC_SQL_ENGINE_SQL_H

#include "ast/statement.h"
#include "esql/exec_sql/request.h"

/* Takes the rest of the statement, and sets the request's sql, inputs, outputs and directives. Each host
 * variable becomes a parameter, and INTO and ATOMIC are left out. The SQL starts with `prefix`. */
int engine_sql_read(struct sql_reader *reader, const char *prefix, struct request *request,
                    struct ast_statement **tree);

bool engine_sql_gives_rows(const struct ast_statement *tree);

/* Reads ROWSET FOR and its options, if they come next. */
int engine_sql_read_rowset_for(struct sql_reader *reader, struct request *request);

#endif
