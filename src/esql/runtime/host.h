/* Host variables: their SQL types, and values in and out of them. */
#ifndef ESQL_RUNTIME_HOST_H
#define ESQL_RUNTIME_HOST_H

#include "esql/runtime/thread.h"
#include "value/value.h"

/* A value that the run time keeps in place of a variable. */
struct cell {
    struct value value;
    struct arena arena;
};

struct host {
    const struct mx_esql_variable *variable;
    int form;             /* the variable's, without its role */
    struct type type;     /* TEXT for every string */
    bool is_unterminated; /* a string with no room for a NUL */
    struct cell *cell;    /* if not NULL, it is read and written instead, and may be of any type */
};

struct hosts {
    struct host *items;
    int count;
    int rows; /* of the smallest rowset among them and their indicators; 0 if there is none */
};

/* host.c. The result lasts until the end of the statement. */
int hosts_describe(struct esql_thread *thread, struct diag *diag, const struct mx_esql_variable *variables,
                   int count, struct hosts *hosts);

/* Counts a rowset of this size among them, unless that is 0. */
void hosts_limit_rows(struct hosts *hosts, int rows);

/* A variable that is no rowset is the same in every row. */
char *host_element(const struct host *host, int row);
short *host_indicator(const struct host *host, int row); /* NULL if it has none */

/* The bytes of text that a string or a datetime has room for. */
size_t host_capacity(const struct host *host);

/* input.c. The bytes of the value are the variable's own. */
int host_read(struct diag *diag, const struct host *host, int row, struct value *value);

/* For a value that is not going to be bound, which would check this. */
int host_check_text(struct diag *diag, const struct type *type, const struct value *value);

/* For a variable that is no parameter. `what` starts a sentence. */
int host_read_string(struct esql_thread *thread, struct diag *diag, const struct mx_esql_variable *variable,
                     const char *what, struct slice *text);
int host_read_count(struct esql_thread *thread, struct diag *diag, const struct mx_esql_variable *variable,
                    const char *what, int least, int greatest, int *count);

/* output.c. host_write takes only what host_accepts. */
bool host_accepts(const struct host *host, enum type_kind kind);
int host_write(struct diag *diag, const struct host *host, int row, const struct type *type,
               struct value value);

#endif
