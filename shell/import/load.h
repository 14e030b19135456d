/* The state of one import, and putting its file's records into the table. */
#ifndef SHELL_IMPORT_LOAD_H
#define SHELL_IMPORT_LOAD_H

#include "shell/import/value.h"
#include "shell/output/progress.h"

/* Where a record's fields go. A file has one of these, or in JSON one for each list of keys. */
struct mapping {
    char *names;             /* that it was made for, as an argz vector */
    struct column **columns; /* for each field; NULL if there is none */
    size_t width;
    mx_stmt *insert;
};

struct load {
    struct shell *shell;
    const struct import_request *request;
    enum outcome outcome;
    bool is_trial; /* text is being read only to learn from it, so a failure ends nothing */
    bool begun;    /* it has a transaction of its own */
    bool nested;   /* it has a savepoint */
    int64_t committed;
    struct progress progress;

    struct table table;
    struct records records;
    struct notation notation;
    struct mapping mappings[32];
    size_t mappings_made; /* in all; the oldest makes way */
    struct mapping *mapping;
    off_t origin;      /* where the input starts in its file */
    double (*sums)[2]; /* of each field, if the decimal mark is a point and if it is a comma */
    bool has_sums;     /* a number other than zero has been added */

    int64_t rows;
    unsigned long title_lines;
    unsigned long blank_rows; /* left out, though they had a field for each column */
    unsigned long repeated_headers;
    unsigned long totals_line;
    const struct column *column; /* that a failure would be about, or NULL */
};

bool load_start(struct load *load);  /* reads the header */
bool load_next(struct load *load);   /* reads the next row */
bool load_insert(struct load *load); /* inserts it */
void load_free(struct load *load);

bool load_find_header(struct load *load); /* sets the dialect, and passes over the lines above the header */
bool load_add_to_sums(struct load *load); /* sets totals_line if the record is the totals */

#endif
