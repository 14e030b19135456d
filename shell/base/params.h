/* The values that the user has given to named parameters. A zeroed set is empty. */
#ifndef SHELL_BASE_PARAMS_H
#define SHELL_BASE_PARAMS_H

#include <stdbool.h>
#include <stddef.h>

struct param {
    struct param *next;
    char *name;  /* without its ? */
    char *value; /* NULL for SQL NULL */
};

struct params {
    struct param *first; /* in the order in which they were first set */
};

/* Copies both texts, and replaces an earlier value. False if memory ran out. */
bool params_set(struct params *params, const char *name, size_t name_length, const char *value);

const struct param *params_find(const struct params *params, const char *name);
void params_remove(struct params *params, const char *name);
void params_free(struct params *params);

#endif
