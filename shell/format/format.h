/* Output formats. Each prints a result a row at a time, for a stream has no end. */
#ifndef SHELL_FORMAT_FORMAT_H
#define SHELL_FORMAT_FORMAT_H

#include "mxengine.h"
#include "shell/output/output.h"

struct column {
    const char *name;
    const char *heading;
    const mx_type *type;

    const char *text; /* its value in the current row, NUL-terminated; NULL for SQL NULL */
    size_t length;

    size_t width;     /* from here on they are the format's to set */
    bool narrowed;    /* to fit a terminal: its values wrap at `width` */
    char *key;        /* freed with the result */
    const char *rest; /* what is still to be shown of a value that takes several lines */
    size_t rest_length;
};

struct result {
    struct column *columns;
    int count;
    int64_t rows; /* printed so far */
    bool no_header;
    bool too_wide; /* for a frame on this terminal */
};

struct format {
    const char *name;
    bool transcript; /* standard output is a transcript: it also has the banner, the echo of scripts and
                        status lines */

    /* Before any row; may be NULL. False if memory ran out. */
    bool (*begin)(struct output *out, struct result *result);

    /* The room that the current value needs; may be NULL. A format that has this may find its columns fitted
     * to several rows before it prints the first. */
    size_t (*width)(const struct column *column);

    /* It ends its last line, so that a reader of lines has the whole row at once. */
    void (*row)(struct output *out, struct result *result);

    /* After the last row, whatever ended the result; may be NULL. */
    void (*end)(struct output *out, const struct result *result);
};

extern const struct format format_mxci;
extern const struct format format_box;
extern const struct format format_markdown;
extern const struct format format_line;
extern const struct format format_csv;
extern const struct format format_spreadsheet;
extern const struct format format_tsv;
extern const struct format format_json;
extern const struct format format_jsonl;
extern const struct format format_plan; /* EXPLAIN's lines in a transcript; it cannot be chosen */

const struct format *format_find(const char *name); /* NULL if there is none */
void format_list(struct output *out);               /* their names */
const char *format_name(int index);                 /* NULL past the last */

/* Widens each column that is too narrow for its current value. */
void format_fit_columns(const struct format *format, struct result *result);

bool column_is_number(const struct column *column);
size_t column_heading_width(const struct column *column);

/* The length of the current value, less the padding of a CHAR. */
size_t column_unpadded_length(const struct column *column);

/* The current value as people are shown it: without padding, and NULL as that word. */
const char *column_shown(const struct column *column, size_t *length);

#endif
