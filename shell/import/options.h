/* The options of an import, which the command line and IMPORT share. */
#ifndef SHELL_IMPORT_OPTIONS_H
#define SHELL_IMPORT_OPTIONS_H

#include "shell/import/import.h"

struct import_option {
    const char *name;
    const char *word;  /* in IMPORT */
    const char *takes; /* NULL if it has no value */

    /* False if the value is not what it takes. The request may point into the value. */
    bool (*apply)(struct import_request *request, const char *value);
};

/* By either spelling; NULL if there is none. */
const struct import_option *import_find_option(const char *name);

#endif
