/* Printing definitions as the DDL that makes them again. Names are printed whole, and generated ones too, so
 * the text does not depend on the default schema or on what else exists. No statement ends in a semicolon. */
#ifndef CATALOG_PRINT_H
#define CATALOG_PRINT_H

#include "catalog/definition.h"

/* A zeroed printer is ready. It remembers its first failure and does nothing after it. The text has a NUL
 * after it, and is the caller's to free. */
struct printer {
    struct buffer text;
    int status;
};

void print_format(struct printer *out, const char *format, ...) PRINTF_LIKE(2);
void print_identifier(struct printer *out, const char *name);
void print_name(struct printer *out, const struct object_name *name);

/* The names of some columns, with commas between them. */
void print_columns(struct printer *out, const struct definition *table, int count, const int *columns);

/* CREATE CATALOG, SCHEMA, SEQUENCE, VIEW or TABLE. A table's indexes and foreign keys are statements of their
 * own. */
void print_definition(struct printer *out, const struct definition *definition);

/* CREATE INDEX. */
void print_index(struct printer *out, const struct definition *table, const struct key_definition *index);

/* CREATE SUBSCRIPTION. */
void print_subscription(struct printer *out, const struct definition *table,
                        const struct definition *subscription);

/* ALTER TABLE ... ADD CONSTRAINT. */
void print_foreign_key(struct printer *out, const struct catalog *catalog, const struct definition *table,
                       const struct foreign_key *key);

/* CREATE TRIGGER. */
void print_trigger(struct printer *out, const struct definition *table, const struct definition *definition);
const char *trigger_event_name(enum trigger_event event);

struct comment {
    const char *kind; /* "TABLE", "INDEX" and so on */
    struct object_name name;
    const char *column; /* or NULL */
    const char *text;
};

/* COMMENT ON. */
void print_comment(struct printer *out, const struct comment *comment);

/* CREATE USER, and GRANT. */
void print_user(struct printer *out, const struct definition *user);
void print_grant(struct printer *out, const struct definition *user, const struct definition *object,
                 unsigned privileges);

#endif
