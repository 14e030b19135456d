/* Error numbers as constants, and what the error table says about each. */
#ifndef BASE_ERRORS_H
#define BASE_ERRORS_H

#include <stdbool.h>

enum error_number {
#define ERROR_ROW(name, number, sqlstate, summary) ERR_##name = (number),
#include "base/errors.def"
#undef ERROR_ROW
};

struct error_info {
    int number;
    const char *sqlstate;
    const char *summary;
};

/* NULL if no error has this number. */
const struct error_info *error_find(int number);

/* Whether a status is a failure that the values of a row cause, such as an overflow or a failed CHECK. */
bool error_is_of_data(int status);

/* The SQLSTATE that a number has when it is raised as a warning. */
void error_warning_state(const struct error_info *error, char sqlstate[6]);

#endif
