/* Values as people write them, made into what the engine reads. None is rounded or guessed at. */
#ifndef SHELL_IMPORT_VALUE_H
#define SHELL_IMPORT_VALUE_H

#include "shell/import/table.h"

/* How the file writes its values. Each value that can be read in only one way adds to this, or to its
 * column's order of dates, and later ones must agree. */
struct notation {
    const struct import_request *request;
    struct load *load;
    char decimal_mark;         /* 0 while it is not known */
    bool is_ambiguous;         /* the value that was refused might be settled by another */
    const struct field *field; /* that is being read */
    struct buffer scratch;     /* has room for it, and for a datetime */
};

/* Valid until the next is read. */
struct value {
    struct span span; /* its text is NULL for SQL NULL */
    bool is_integer;
    int64_t integer;
};

bool value_read(struct notation *notation, struct column *column, const struct field *field,
                struct value *value);

/* These two rewrite a value that is trimmed and not empty. */
bool value_read_number(struct notation *notation, const mx_type *type, struct value *value);
bool value_read_datetime(struct notation *notation, struct column *column, struct span *value);

/* The number that a field would be with a decimal point and with a comma: NAN if it is none, or if the
 * file has shown the other mark. False if both are NAN. */
bool value_approximate(const struct notation *notation, struct span value, double readings[2]);

/* Always false. */
bool value_refuse(struct notation *notation, int number, const char *what_it_is_not);
bool value_refuse_precision(struct notation *notation, int number, const mx_type *type);

#endif
