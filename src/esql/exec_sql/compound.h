/* Compound statements: BEGIN ... END and IF ... END IF. Each step is a request of its own, so that it reads
 * the host variables as the steps before have left them. */
#ifndef ESQL_EXEC_SQL_COMPOUND_H
#define ESQL_EXEC_SQL_COMPOUND_H

#include "esql/exec_sql/request.h"

bool compound_is_next(const struct sql_reader *reader);

/* The request becomes the one that ends the statement and gives its outcome. */
int compound_read(struct sql_reader *reader, struct request *request);

void compound_write(struct unit *unit, const struct compound *compound);

#endif
