/* Putting a file's records into a table, in whatever transaction the caller keeps. */
#ifndef SHELL_IMPORT_LOAD_H
#define SHELL_IMPORT_LOAD_H

#include "shell/import/table.h"
#include "shell/import/value.h"

enum {
    COLUMN_UNNAMED = -1, /* under a header's empty cell */
    COLUMN_SKIPPED = -2
};

/* Zero it, open the table, and set up the input of its records. */
struct load {
    const struct import_request *request;
    struct fault fault;
    struct table table;
    struct records records;
    struct notation notation;

    int *columns; /* of the table, for each field; or one of the two above */
    size_t width;
    int *given; /* the same, without those two */
    size_t given_count;
    mx_stmt *insert;
    struct bytes keys; /* of the JSON object that these were made for, each after its length */
    unsigned long header_line;
    bool surveyed;
    off_t origin; /* where the input starts in its file */

    int64_t rows;
    int title_lines;
    int64_t blank_rows; /* left out, though they had a field for each column */
    int failed_column;  /* negative if there is none */
};

/* Reads up to the first row. */
bool load_start(struct load *load);

/* Reads up to the next row, and then inserts it. */
bool load_next(struct load *load);
bool load_insert(struct load *load);

void load_free(struct load *load);

#endif
