/* The table that is imported into: its columns by name, and the INSERT for some of them. */
#ifndef SHELL_IMPORT_TABLE_H
#define SHELL_IMPORT_TABLE_H

#include "shell/import/base.h"

struct name_key {
    char text[768];
};

struct table {
    mx_conn *conn;
    struct span name;
    mx_stmt *query; /* never run: it gives the names and types of the columns */
    int count;
    struct name_key *keys; /* of the columns */
};

/* The length of the "name" or "name (column, ...)" that a text starts with; 0 if there is none. */
size_t table_target_length(const char *text);

bool table_open(struct table *table, mx_conn *conn, const char *target, struct fault *fault);
void table_close(struct table *table);

/* The column of that name; else the only one whose name is alike; else -1. */
int table_find(const struct table *table, struct span name);

/* Always false. */
bool table_refuse_name(const struct table *table, struct span name, const char *advice, struct fault *fault);

/* An INSERT with a parameter for each of the `columns` that is not negative. */
bool table_prepare(const struct table *table, const int *columns, size_t count, mx_stmt **insert,
                   struct fault *fault);

#endif
