/* The table that is imported into: its columns by name, and the INSERT for some of them. */
#ifndef SHELL_IMPORT_TABLE_H
#define SHELL_IMPORT_TABLE_H

#include "shell/import/record.h"

struct column {
    const char *name;
    const mx_type *type;
    char *key;                  /* what names that are alike share */
    bool named;                 /* in the last table_match */
    enum date_order date_order; /* as the file has shown it so far */
};

struct table {
    mx_conn *conn;
    char *name;
    char *column_names; /* for messages */
    mx_stmt *query;     /* never run: it gives the names and types of the columns */
    struct column *columns;
    size_t count;
};

/* What the fields of a record are called. */
struct match {
    size_t named;        /* columns, each counted once */
    bool quoted;         /* one of them is named in quotes */
    const char *unknown; /* the first name that is neither blank nor a column's, or NULL */
    const char *twice;   /* a column that is named again, or NULL */
};

/* The length of the "name" or "name (column, ...)" that a text starts with; 0 if there is none. */
size_t table_target_length(const char *text);

bool table_open(struct table *table, mx_conn *conn, const char *target, struct load *load);
void table_close(struct table *table);

/* The column of that name; else the only one whose name is alike; else NULL. */
struct column *table_find(const struct table *table, const char *name);
struct match table_match(const struct table *table, const struct records *records);

/* An INSERT with a parameter for each of the `columns` that is not NULL. */
bool table_prepare(const struct table *table, struct column **columns, size_t count, mx_stmt **insert,
                   struct load *load);

#endif
