/* Host variables as statements name them. Reading one and looking it up are apart, because a cursor's are
 * read at its DECLARE and looked up at each OPEN. */
#ifndef ESQL_EXEC_SQL_HOSTVAR_H
#define ESQL_EXEC_SQL_HOSTVAR_H

#include "esql/exec_sql/sql_reader.h"

/* :name, and any .member, ->member and [index] after it. */
struct hostvar_path {
    const struct sql_token *tokens;
    int count;                       /* 0 if there is no variable */
    const char *text;                /* the C expression */
    const struct c_name *first_root; /* what the name meant where it was written; or NULL */
    struct c_type type;              /* once it is looked up */
};

/* Zeroed, it is absent. */
struct hostvar_value {
    struct hostvar_path variable;
    struct hostvar_path indicator;
    bool is_number; /* a literal in place of a variable */
    int number;
    const char *string; /* likewise, or NULL */
    bool is_row_index;  /* what KEY BY names */
    int role;           /* one of MX_ESQL_ROLES, or 0 */
};

struct hostvar_values {
    struct hostvar_value *items;
    int count;
};

enum hostvar_use {
    HOSTVAR_INPUT,
    HOSTVAR_OUTPUT,
    HOSTVAR_STRING, /* a name or a statement's text */
    HOSTVAR_INTEGER
};

static inline bool hostvar_is_present(const struct hostvar_value *value)
{
    return value->variable.count > 0 || value->is_number || value->string != NULL || value->is_row_index;
}

int hostvar_read(struct sql_reader *reader, struct hostvar_value *value); /* without an indicator */
int hostvar_read_integer(struct sql_reader *reader,
                         struct hostvar_value *value); /* a variable or a literal */

/* Reads one variable, with its indicator if it has one, onto the end of a list. */
int hostvar_read_onto(struct sql_reader *reader, struct hostvar_values *values);

/* The same, or a literal. */
int hostvar_read_any(struct sql_reader *reader, struct hostvar_values *values);

int hostvar_read_descriptor(struct sql_reader *reader, struct hostvar_value *name);

/* The list of USING or INTO. */
int hostvar_read_list(struct sql_reader *reader, struct hostvar_values *values);

int hostvar_append(struct unit *unit, struct hostvar_values *values, struct hostvar_value value);

/* The host variable that the path starts with at this place in the source, or NULL. */
const struct c_name *hostvar_root(const struct unit *unit, const struct hostvar_path *path);

/* Says why hostvar_root is NULL. */
int hostvar_undeclared(struct unit *unit, const struct hostvar_path *path);

/* Finds the types, and checks that they suit the use. */
int hostvar_look_up(struct unit *unit, struct hostvar_value *value, enum hostvar_use use);

#endif
