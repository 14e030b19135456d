/* Output formats. Each prints a result a row at a time, and never looks ahead: a stream has no end. */
#ifndef SHELL_FORMAT_H
#define SHELL_FORMAT_H

#include "mxengine.h"
#include "shell/output.h"

struct column {
    const char *name;
    const char *heading;
    const mx_type *type;

    const char *text; /* its value in the current row, NUL-terminated; NULL for SQL NULL */
    size_t length;

    size_t width; /* these two are the format's to set; the key is freed with the result */
    char *key;
};

struct result {
    struct column *columns;
    int count;
    int64_t rows; /* printed so far */
    bool no_header;
};

struct format {
    const char *name;
    bool transcript; /* standard output also has the banner, the echo of scripts and status lines */

    /* Before any row; may be NULL. False if memory ran out. */
    bool (*begin)(struct output *out, struct result *result);

    /* NULL for a format that is refused as unsupported. */
    void (*row)(struct output *out, const struct result *result);
};

extern const struct format format_mxci;
extern const struct format format_csv;
extern const struct format format_jsonl;
extern const struct format format_plan; /* EXPLAIN's lines in a transcript; it cannot be chosen */

const struct format *format_find(const char *name); /* NULL if there is none */
void format_list(struct output *out);               /* the names of those that are supported */

bool column_is_number(const struct column *column);

/* The length of the current value, less the padding of a CHAR. */
size_t column_unpadded_length(const struct column *column);

#endif
