/* Look-ups in the error table. */
#include "base/errors.h"

#include <string.h>

#include "base/status.h"

static const struct error_info errors[] = {
#define ERROR_ROW(name, number, sqlstate, summary) { (number), (sqlstate), (summary) },
#include "base/errors.def"
#undef ERROR_ROW
};

const struct error_info *error_find(int number)
{
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (errors[i].number == number)
            return &errors[i];
    }
    return NULL;
}

/* The dialect derives the state from the number: "01", a character for the thousands, the rest in base 36. */
void error_warning_state(const struct error_info *error, char sqlstate[6])
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (error->number == ERR_STRING_TOO_LONG) {
        memcpy(sqlstate, "01004", 6);
        return;
    }
    if (error->number == ERR_ROWS_DISCARDED) {
        memcpy(sqlstate, "01000", 6);
        return;
    }
    if (strncmp(error->sqlstate, "01", 2) == 0) {
        memcpy(sqlstate, error->sqlstate, 6);
        return;
    }
    int thousands = error->number / 1000;
    int rest = error->number % 1000;
    sqlstate[0] = '0';
    sqlstate[1] = '1';
    sqlstate[2] = digits[thousands <= 5 ? thousands + 4 : thousands + 12];
    sqlstate[3] = digits[rest / 36];
    sqlstate[4] = digits[rest % 36];
    sqlstate[5] = '\0';
}

bool error_is_of_data(int status)
{
    const struct error_info *error = status < 0 ? error_find(-status) : NULL;
    return error != NULL &&
           (status == -ERR_BAD_ARGUMENT || strncmp(error->sqlstate, "21", 2) == 0 ||
            strncmp(error->sqlstate, "22", 2) == 0 || strncmp(error->sqlstate, "23", 2) == 0);
}
