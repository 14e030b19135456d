/* Values as people write them, made into the text that the engine reads. None is rounded or guessed at. */
#ifndef SHELL_IMPORT_VALUE_H
#define SHELL_IMPORT_VALUE_H

#include "shell/import/record.h"

/* How the file writes its values. Each value that can be read in only one way adds to this, and later ones
 * must agree. */
struct notation {
    const struct import_request *request;
    struct fault *fault;
    char decimal_mark;       /* 0 while it is not known */
    bool prefers_point;      /* 1.234 is a fraction unless other values say otherwise */
    enum date_order *orders; /* for each column of the table */
    struct bytes scratch;
};

/* *value is valid until the next call; its text is NULL for SQL NULL. */
bool value_read(struct notation *notation, int column, const mx_type *type, const struct field *field,
                struct span *value);

/* These two rewrite a value that is trimmed and not empty. */
bool value_read_number(struct notation *notation, const mx_type *type, bool is_json, struct span *value);
bool value_read_datetime(struct notation *notation, enum date_order *order, const mx_type *type,
                         struct span *value);

/* Always false: the value is not `what`. */
bool value_refuse(struct notation *notation, int number, struct span value, const char *what);

#endif
