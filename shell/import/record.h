/* The lines of an imported file, as records of fields. */
#ifndef SHELL_IMPORT_RECORD_H
#define SHELL_IMPORT_RECORD_H

#include "shell/import/input.h"

enum field_kind {
    FIELD_TEXT,
    FIELD_QUOTED,
    FIELD_NULL,
    FIELD_EMPTY,  /* a CSV field with nothing in it, not even quotes */
    FIELD_NUMBER, /* in JSON, where its form is certain */
    FIELD_STRING  /* in JSON */
};

struct field {
    enum field_kind kind;
    struct span value; /* with a NUL after it */
    const char *name;  /* its key in JSON; else its value, which in a header is a name */
};

/* IMPORT_ANY_FORMAT is read as CSV, but a field that another format would read otherwise is refused. */
struct dialect {
    enum import_format format;
    char delimiter;
    bool padded; /* blanks round a delimiter are not data */
    bool quoted; /* the header names its columns in quotes, so the file is not TSV */
};

/* Zero it, and set the first two members. */
struct records {
    struct input input;
    struct dialect dialect;

    struct field *fields; /* valid until the next record */
    size_t count;
    size_t filled;       /* the count, less the blank fields at the end of a line of CSV or TSV */
    unsigned long line;  /* where the record starts; 0 until that has been read */
    struct buffer store; /* the text of the fields, one after another */
    size_t stored;
    struct {
        struct yajl_handle_t *parser;
        const char *line;
        size_t depth;
        size_t nested; /* where the array or object that is a field's value starts */
        size_t end;    /* of the line's object; 0 until it is closed */
        const char *key;
    } json;
};

bool records_next(struct records *records);
void records_free(struct records *records);
bool field_is_blank(const struct field *field);

/* Between the readers of the formats. */
bool records_add(struct records *records, struct field field);
bool records_parse_json(struct records *records, struct span line);

#endif
