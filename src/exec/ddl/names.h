/* The names that DDL gives to objects: completing, checking and generating them. */
#ifndef EXEC_DDL_NAMES_H
#define EXEC_DDL_NAMES_H

#include "exec/ddl/statements.h"

/* Fills in the default catalog and schema before the parts that were written. */
struct object_name ddl_complete_name(const struct ddl *ddl, const struct ast_object_name *name);

/* The base table that a statement names. A miss is an error at the place of the name. */
int ddl_require_table(const struct ddl *ddl, const struct ast_object_name *name, const struct table **table);

/* False if the name says that it is in another schema than the table. */
bool ddl_is_beside(const struct ast_object_name *name, const struct object_name *table);

/* An error if the name of an index, a constraint or a subscription puts it outside its table's schema. */
int ddl_check_beside(const struct ddl *ddl, enum name_space space, const struct ast_object_name *name,
                     const struct object_name *table);

/* The error for a name that `holder` has already. */
int ddl_name_taken(const struct ddl *ddl, enum error_number number, enum name_space space,
                   const struct object_name *name, const struct definition *holder);

/* An error unless a new constraint of the draft can have this name. It need not have one. */
int ddl_check_constraint_name(const struct ddl *ddl, const struct definition *draft,
                              const struct ast_object_name *name);

/* Names the draft's constraints that have no name. Call it when the names that were written are all in
 * the draft, so that a generated name cannot take one of them. */
int ddl_generate_names(const struct ddl *ddl, struct definition *draft);

#endif
