/* Running CREATE, ALTER and DROP. The caller has begun a step, and undoes it on failure. */
#ifndef EXEC_DDL_DDL_H
#define EXEC_DDL_DDL_H

#include "exec/run.h"

struct ast_statement;

struct ddl_context {
    struct run_context run;
    struct arena *arena;      /* freed when the statement is over */
    struct catalog **catalog; /* the connection's, for catalog_refresh */
    const char *default_catalog;
    const char *default_schema;
    bool is_restore; /* RESTORE_SYSKEYS is set */
};

int ddl_execute(const struct ddl_context *context, const struct ast_statement *ast);

#endif
