/* The DDL statements, one function to each. It is called with the catalog current and the right to change it,
 * and with the object's name completed. CREATE is called only if the name is free, or with OR REPLACE;
 * the others only if it exists. */
#ifndef EXEC_DDL_STATEMENTS_H
#define EXEC_DDL_STATEMENTS_H

#include "ast/definition.h"
#include "bind/bind.h"
#include "catalog/definition.h"

struct ast_statement;
struct ddl_context;

/* What every part of DDL works with. */
struct ddl {
    struct txn *txn;
    struct diag *diag;
    struct arena *arena;
    const struct catalog *catalog; /* as it was before the statement */
    const struct ddl_context *context;
    const struct ast_statement **load; /* see ddl_execute */
};

/* What is needed to bind against a catalog. */
struct bind_context ddl_binding(const struct ddl *ddl, const struct catalog *catalog);

/* Starts a step that sees what the statement has written so far, which must be a sound catalog, and loads
 * that. It lasts until the next call. ddl->catalog stays as it is. */
int ddl_reload(const struct ddl *ddl, const struct catalog **latest);

/* Writes a draft to the catalog: in place of the definition with its id, or under a new id if it has none. */
int ddl_store(const struct ddl *ddl, struct definition *draft);

/* Waits for the writers of the tables that foreign_keys[first] and those after it refer to. Whoever changes a
 * parent must know all its children. */
int ddl_lock_parents(const struct ddl *ddl, const struct definition *child, int first);

typedef int ddl_create_fn(const struct ddl *ddl, const struct ast_definition *ast,
                          const struct object_name *name);

/* `found` is what catalog_find gives for the name. */
typedef int ddl_change_fn(const struct ddl *ddl, const struct ast_definition *ast,
                          const struct definition *found);

ddl_create_fn ddl_create_container; /* a catalog or a schema */
ddl_create_fn ddl_create_table;
ddl_create_fn ddl_create_view;
ddl_create_fn ddl_create_subscription;
ddl_change_fn ddl_drop_object; /* of any kind that has a definition of its own */
ddl_change_fn ddl_alter_table;
ddl_change_fn ddl_restart_subscription;
ddl_create_fn ddl_create_index;
ddl_change_fn ddl_drop_index;

ddl_create_fn ddl_create_sequence;
ddl_change_fn ddl_alter_sequence;
ddl_create_fn ddl_create_trigger;
ddl_change_fn ddl_drop_trigger;
ddl_change_fn ddl_comment;
ddl_change_fn ddl_truncate;

ddl_create_fn ddl_create_user;
ddl_change_fn ddl_alter_user;
ddl_change_fn ddl_drop_user;
int ddl_no_user(const struct ddl *ddl, const char *name);
int ddl_grant(const struct ddl *ddl, const struct ast_definition *ast, enum name_space space); /* or REVOKE */

#endif
