/* Sleeping on a word of shared memory. Unlike a condition variable, a futex keeps no state that a dead waiter
 * could leave wrong. */
#ifndef STORAGE_OS_FUTEX_H
#define STORAGE_OS_FUTEX_H

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* Sleeps while the word is `expected`, for at most `duration`. A signal ends it early. */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t duration)
{
    struct timespec timeout = { .tv_sec = duration / SECOND, .tv_nsec = duration % SECOND * 1000 };
    syscall(SYS_futex, word, FUTEX_WAIT, expected, &timeout, NULL, 0);
}

static inline void futex_wake(_Atomic uint32_t *word, int count)
{
    syscall(SYS_futex, word, FUTEX_WAKE, count, NULL, NULL, 0);
}

#endif
