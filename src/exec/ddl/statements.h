/* The DDL statements, one function to each. It is called with the catalog current and the right to change it,
 * and with the object's name completed. CREATE is called only if the name is free, DROP only if it exists. */
#ifndef EXEC_DDL_STATEMENTS_H
#define EXEC_DDL_STATEMENTS_H

#include "ast/definition.h"
#include "catalog/definition.h"

/* What every part of DDL works with. */
struct ddl {
    struct txn *txn;
    struct diag *diag;
    struct arena *arena;
    const struct catalog *catalog; /* as it was before the statement */
    const char *default_catalog;
    const char *default_schema;
};

typedef int ddl_create_fn(const struct ddl *ddl, const struct ast_definition *ast,
                          const struct object_name *name);

/* `found` is what catalog_find gives for the name. */
typedef int ddl_drop_fn(const struct ddl *ddl, const struct ast_definition *ast,
                        const struct definition *found);

ddl_create_fn ddl_create_container; /* a catalog or a schema */
ddl_drop_fn ddl_drop_container;
ddl_create_fn ddl_create_table;
ddl_drop_fn ddl_drop_table;
ddl_create_fn ddl_create_index;
ddl_drop_fn ddl_drop_index;

#endif
