/* How every internal function reports its outcome.
 *
 * A status is 0, a negated error number (base/errors.def), or one of the positive signals below. Whoever
 * finds a failure describes it once, with diag_error; callers only pass the status up. Running out of memory
 * is the exception: STATUS_NO_MEMORY needs no description, because the API supplies one. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include <stddef.h>

#include "base/errors.h"

enum {
    STATUS_OK = 0,
    STATUS_END = 100,   /* no (more) rows */
    STATUS_WAIT = 101,  /* no row yet: sleep, then ask again */
    STATUS_AGAIN = 102, /* something changed under the caller: catch up, then ask again */
    STATUS_LATE = 103,  /* a lock was not had in the time allowed: drop the work in hand */
    STATUS_NO_MEMORY = -ERR_NO_MEMORY,
};

/* Returns from the calling function with any status but STATUS_OK. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        int try_status = (call);                                                                             \
        if (try_status != STATUS_OK)                                                                         \
            return try_status;                                                                               \
    } while (0)

/* Returns STATUS_NO_MEMORY from the calling function if an allocation gave NULL. */
#define TRY_ALLOC(pointer)                                                                                   \
    do {                                                                                                     \
        if ((pointer) == NULL)                                                                               \
            return STATUS_NO_MEMORY;                                                                         \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For clean-up: an earlier error wins over a later one, and any error over a signal. */
static inline int first_error(int first, int second)
{
    return first < 0 || second >= 0 ? first : second;
}

/* For the end of a loop over rows, where running out of them is success. */
static inline int end_is_ok(int status)
{
    return status == STATUS_END ? STATUS_OK : status;
}

#endif
