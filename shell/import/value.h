/* Values as people write them, made into the text that the engine reads. None is rounded or guessed at. */
#ifndef SHELL_IMPORT_VALUE_H
#define SHELL_IMPORT_VALUE_H

#include "shell/import/record.h"

enum {
    VALUE_DATETIME_SIZE = 64
};

/* How the file writes its values. Each value that can be read in only one way adds to this, and later ones
 * must agree. */
struct notation {
    const struct import_request *request;
    struct fault *fault;
    char decimal_mark;       /* 0 while it is not known */
    enum date_order *orders; /* for each column of the table */
    struct bytes scratch;    /* has room for the value that is being read, and for a datetime */
};

/* *value is valid until the next call; its text is NULL for SQL NULL. */
bool value_read(struct notation *notation, int column, const mx_type *type, const struct field *field,
                struct span *value);

/* These two rewrite a value that is trimmed and not empty. */
bool value_read_number(struct notation *notation, const mx_type *type, bool is_json, struct span *value);
bool value_read_datetime(struct notation *notation, enum date_order *order, const mx_type *type,
                         struct span *value);

/* As most numbers are: up to 18 digits, perhaps with a point that cannot be a thousands separator. */
struct plain_number {
    int64_t digits;
    int places;
};
bool value_is_plain(struct span value, struct plain_number *number);

/* The number that a field would be with a decimal point and with a decimal comma, or NAN. False if neither.
 */
bool value_approximate(struct span value, double readings[2]);

/* Always false. */
bool value_refuse(struct notation *notation, int number, struct span value, const char *what_it_is_not);
bool value_refuse_precision(struct notation *notation, int number, struct span value, const mx_type *type);

#endif
