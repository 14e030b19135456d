/* Running CREATE, ALTER and DROP. The caller has begun a step, and undoes it on failure. */
#ifndef EXEC_DDL_DDL_H
#define EXEC_DDL_DDL_H

#include "exec/run/run.h"

struct ast_statement;

struct ddl_context {
    struct run_context run;
    struct arena *arena; /* freed when the statement is over */
    const char *default_catalog;
    const char *default_schema;

    uint16_t zone; /* for the rows of CREATE TABLE ... AS */
    const struct value *params;
    bool is_restore; /* RESTORE_SYSKEYS is set */
};

/* For CREATE TABLE ... AS, *load is the INSERT that fills the table, and otherwise NULL. The caller runs it,
 * because it may dequeue and so have to wait. */
int ddl_execute(const struct ddl_context *context, const struct ast_statement *ast,
                const struct ast_statement **load);

#endif
