/* Directives: the CONTROL QUERY DEFAULT and DECLARE SCHEMA that stand before a statement in the source.
 *
 * They override the connection's settings for that one statement, so none reaches a statement that stands
 * elsewhere, whatever the order in which the two run. */
#ifndef ESQL_RUNTIME_DIRECTIVES_H
#define ESQL_RUNTIME_DIRECTIVES_H

#include "session/statement.h"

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

/* For a dynamic statement, what is set on the connection comes first. Revert even after a failure. */
int directives_apply(mx_conn *conn, const struct directives *directives, bool is_dynamic);
int directives_revert(mx_conn *conn, const struct directives *directives);

/* Exchanges these with the connection's. */
void default_names_swap(mx_conn *conn, struct default_names *names);

#endif
