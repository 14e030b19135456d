/* A removal: the objects that one statement drops and the tables that it cuts down, with all that follows
 * from that under CASCADE. Nothing is locked or written before removal_finish, so a refusal disturbs nobody,
 * and each definition is written once. */
#ifndef EXEC_DDL_REMOVAL_H
#define EXEC_DDL_REMOVAL_H

#include "exec/ddl/statements.h"

struct removal {
    const struct ddl *ddl;
    bool cascade;

    /* Both by position in ddl->catalog. */
    bool *dropped;
    struct definition **drafts; /* NULL if it stays as it is */
};

int removal_start(const struct ddl *ddl, bool cascade, struct removal *removal);

void removal_drop(struct removal *removal, const struct definition *object);

/* The draft that will replace a table. If the caller raises its shape, the table is locked against those who
 * only hold rows too. */
int removal_edit(struct removal *removal, const struct definition *table, struct definition **draft);

/* Takes a key out of such a draft, with the foreign keys that refer to it. */
int removal_drop_key(struct removal *removal, struct definition *draft, int key);

/* STATUS_OK under CASCADE. Otherwise the error `number`: "<dependent> depends on <object>". */
int removal_permit(const struct removal *removal, enum error_number number, const char *dependent_noun,
                   const struct object_name *dependent, const char *object_noun, const char *object);

/* Adds the views, triggers, subscriptions, defaults and foreign keys that depend on what is dropped, then
 * locks the tables and writes. */
int removal_finish(struct removal *removal);

#endif
