/* What an executable statement asks of the run-time library, and the C that asks it. The members are those of
 * mx_esql_statement and mx_esql_arguments in mxesql.h. */
#ifndef ESQL_EXEC_SQL_REQUEST_H
#define ESQL_EXEC_SQL_REQUEST_H

#include "esql/exec_sql/hostvar.h"

/* The name of a cursor or a prepared statement: spelled out, or in a host variable. */
struct request_name {
    const char *text;
    struct hostvar_value variable;
    struct span span;
};

struct request {
    const char *kind; /* the name of an mx_esql_kind; NULL for a statement that only declares */
    bool with_hold;
    const char *sql;
    int directive_count; /* so many of the unit's, from the first */
    struct request_name cursor;
    struct request_name prepared;
    const char **items; /* names of mx_esql_item, without their prefix; one for each host variable */

    struct hostvar_values inputs;
    struct hostvar_values outputs;
    struct hostvar_value text;
    struct hostvar_value input_size;
    struct hostvar_value output_size;
    struct hostvar_value condition;

    const char *key_by; /* the name that ROWSET FOR gives to the row index */
    int open_line;      /* of the OPEN, if the inputs were named at the DECLARE */

    struct compound *compound; /* the steps that come before this, which ends them; or NULL */
};

int request_read_name(struct sql_reader *reader, const char *what, struct request_name *name);

/* Looks up the host variables, and reports each that is at fault. */
int request_look_up(struct unit *unit, struct span start, struct request *request);

/* Writes C statements on one line: the call, the setting of SQLCODE and SQLSTATE, and WHENEVER's tests. */
void request_write(struct unit *unit, const struct request *request);

/* Only the declarations of mx_esql_this and mx_esql_given, with which that begins. */
void request_write_description(struct unit *unit, const struct request *request);

#endif
