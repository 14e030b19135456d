/* What a user may do. A user is named by its id, and 0 is the database's owner.
 *
 * Grants are stored with the user who has them. Those to everybody are with a user named PUBLIC, which the
 * first one makes. */
#ifndef CATALOG_PRIVILEGES_H
#define CATALOG_PRIVILEGES_H

#include "ast/privilege.h"
#include "catalog/definition.h"

#define EVERYBODY "PUBLIC"

/* Those that make sense for a kind of object. */
unsigned privileges_possible(const struct definition *object);

/* By name, to a user that may be NULL. */
unsigned privileges_granted(const struct definition *user, uint64_t object);

bool privileges_are_unlimited(const struct catalog *catalog, uint64_t user);
unsigned privileges_held(const struct catalog *catalog, uint64_t user, const struct definition *object);

/* ERR_NO_PRIVILEGE unless the user has them all. */
int privileges_require(const struct catalog *catalog, struct diag *diag, uint64_t user,
                       const struct definition *object, unsigned wanted);

/* The same for what no GRANT allows. `action` goes after "to". */
int privileges_require_superuser(const struct catalog *catalog, struct diag *diag, uint64_t user,
                                 const char *action);

/* Whether the system views show the object. */
bool privileges_show(const struct catalog *catalog, uint64_t user, const struct definition *object);

#endif
