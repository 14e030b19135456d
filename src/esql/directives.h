/* The settings in force at a place in the source.
 *
 * They are lent to the connection for one statement and then taken back, so none reaches a statement that
 * stands elsewhere, whatever the order in which the two run. */
#ifndef ESQL_DIRECTIVES_H
#define ESQL_DIRECTIVES_H

#include "api/statement.h"

struct default_names {
    char catalog[NAME_SIZE];
    char schema[NAME_SIZE];
};

struct directives {
    const char *values[SETTING_COUNT]; /* NULL for a setting that none gives, and for CATALOG and SCHEMA */
    struct default_names names;
    int64_t stream_timeout;
};

/* `texts` is as in struct mx_esql_statement, or NULL. */
int directives_read(struct arena *arena, struct diag *diag, const char *const *texts,
                    const struct directives **directives);

/* For a dynamic statement, what is set on the connection comes first. Take back even after a failure. */
int directives_lend(mx_conn *conn, const struct directives *directives, bool is_dynamic);
int directives_take_back(mx_conn *conn, const struct directives *directives);

/* Exchanges these with the connection's. */
void default_names_swap(mx_conn *conn, struct default_names *names);

#endif
