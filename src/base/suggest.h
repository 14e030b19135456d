/* Finding the name that someone probably meant, for error messages. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/diag.h"

/* Start as { .wanted = name }. It keeps pointers to the names that it is given. */
struct suggestion {
    const char *wanted;
    const char *best; /* NULL until a candidate is near enough */
    int distance;
};

/* The nearest candidate wins, and the first of equals. The wanted name itself is no candidate. */
void suggest_consider(struct suggestion *suggestion, const char *candidate);

/* Adds "Did you mean X?" to the error, if a name was near. X is quoted unless it is all capitals, digits and
 * underscores, since a difference of case is often the whole mistake. */
void suggest_append(const struct suggestion *suggestion, struct diag *diag);

#endif
