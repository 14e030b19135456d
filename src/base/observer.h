/* Callbacks of a long task, such as a backup or an integrity check: one for its progress, and one for each
 * fault that it finds. Both call the user's code, so neither is used under the latch. */
#ifndef BASE_OBSERVER_H
#define BASE_OBSERVER_H

#include <stdint.h>

#include "base/diag.h"

struct observer {
    void (*progress)(void *context, const char *activity, double fraction); /* or NULL */
    void *progress_context;
    char activity[DIAG_MESSAGE_SIZE];

    struct diag *diag;
    void (*fault)(void *context); /* the fault is the error of `diag` */
    void *fault_context;
    int64_t fault_count;
};

/* Names what is being done from now on, and reports that none of it is done. */
void observer_begin(struct observer *observer, const char *format, ...) PRINTF_LIKE(2);
void observer_advance(struct observer *observer, double fraction);

/* Hands on an error that tells of damage as a fault, forgets it, and gives STATUS_OK. Any other status is
 * returned as it is. */
int observer_absorb(struct observer *observer, int status);

#endif
