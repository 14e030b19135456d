/* Putting a file's records into a table, in whatever transaction the caller keeps. */
#ifndef SHELL_IMPORT_LOAD_H
#define SHELL_IMPORT_LOAD_H

#include "shell/import/table.h"
#include "shell/import/total.h"
#include "shell/import/value.h"

/* Where a record's fields go. A file has one of these, or in JSON one for each list of keys. */
struct mapping {
    struct bytes names; /* that it was made for, each after its length */
    int *columns;       /* of the table, for each field; negative if there is none */
    size_t width;
    mx_stmt *insert;
};

/* Zero it, open the table, and set up the input of its records. */
struct load {
    const struct import_request *request;
    struct fault fault;
    struct table table;
    struct records records;
    struct notation notation;
    struct totals totals;
    struct mapping mappings[32];
    size_t mappings_made; /* in all; the oldest makes way */
    struct mapping *mapping;
    off_t origin; /* where the input starts in its file */

    int64_t rows;
    unsigned long title_lines;
    int64_t blank_rows; /* left out, though they had a field for each column */
    int64_t repeated_headers;
    int failed_column; /* negative if there is none */
};

bool load_start(struct load *load);  /* reads the header */
bool load_next(struct load *load);   /* reads the next row */
bool load_insert(struct load *load); /* inserts it */
void load_free(struct load *load);

#endif
