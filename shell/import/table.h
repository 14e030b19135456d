/* The table that is imported into: its columns by name, and an INSERT for each set of them that rows have. */
#ifndef SHELL_IMPORT_TABLE_H
#define SHELL_IMPORT_TABLE_H

#include "shell/import/base.h"

enum {
    TABLE_INSERTS = 32
};

struct table_insert {
    mx_stmt *stmt;
    int *columns; /* of its parameters, in order */
    size_t count;
};

struct table {
    mx_conn *conn;
    struct span name;
    mx_stmt *query; /* never run: it gives the names and types of the columns */
    int count;
    struct table_insert inserts[TABLE_INSERTS];
    size_t prepared; /* in all; the oldest makes way */
};

/* The length of the "name" or "name (column, ...)" that a text starts with; 0 if there is none. */
size_t table_target_length(const char *text);

bool table_open(struct table *table, mx_conn *conn, const char *target, struct fault *fault);
void table_close(struct table *table);

/* The column of that name; else the only one that differs from it just in case, or in having _ for a blank
 * or a hyphen; else -1. */
int table_find(const struct table *table, struct span name);

/* Always false. */
bool table_refuse_name(const struct table *table, struct span name, const char *advice, struct fault *fault);

/* NULL on failure. */
mx_stmt *table_insert(struct table *table, const int *columns, size_t count, struct fault *fault);

#endif
