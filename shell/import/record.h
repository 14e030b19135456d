/* The lines of an imported file, as records of fields. */
#ifndef SHELL_IMPORT_RECORD_H
#define SHELL_IMPORT_RECORD_H

#include <csv.h>

#include "shell/import/input.h"

enum field_kind {
    FIELD_TEXT,
    FIELD_NULL,
    FIELD_EMPTY, /* a CSV field with nothing in it, not even quotes */
    FIELD_NUMBER /* in JSON, where its form is certain */
};

struct field {
    enum field_kind kind;
    struct span value;
    struct span key; /* in JSON */
};

/* Whether an apostrophe before a formula or a number is there only to keep it text in a spreadsheet. */
enum guards {
    GUARDS_NONE,
    GUARDS_PERHAPS,
    GUARDS_USED
};

struct dialect {
    enum import_format format;
    char delimiter;
    bool padded;  /* blanks round a delimiter are not data */
    bool guessed; /* it is taken for TSV with escapes, but a spreadsheet may have saved it */
    enum guards guards;
};

/* Zero it, and set the first two members. */
struct records {
    struct input input;
    struct dialect dialect;

    struct field *fields; /* valid until the next record */
    size_t count;
    size_t capacity;
    unsigned long line; /* where the record starts, or where reading failed */

    struct bytes store; /* the text of fields that had to be decoded */
    struct csv_parser csv;
    bool has_csv;
    bool complete;
    struct yajl_handle_t *json;
    struct span json_line;
    size_t json_depth;
    size_t json_nested; /* where the array or object that is a field's value starts */
    size_t json_end;    /* of the last array or object that was closed */
    struct span json_key;
};

bool records_next(struct records *records);
void records_free(struct records *records);

/* Between the readers of the formats. */
bool records_add(struct records *records, struct field field);
bool records_parse_json(struct records *records, struct span line);

#endif
