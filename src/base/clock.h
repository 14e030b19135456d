/* The two clocks, in microseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MILLISECOND INT64_C(1000)
#define SECOND INT64_C(1000000)

#define CENTURY (SECOND * 3600 * 24 * 365 * 100)
#define FOREVER INT64_MAX  /* as a duration or a deadline */
#define AT_ONCE INT64_C(0) /* as a deadline */

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

/* For deadlines: never steps. */
static inline int64_t clock_steady(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* The steady clock, good to a few milliseconds, and never at the cost of a system call. */
static inline int64_t clock_coarse(void)
{
    return clock_read(CLOCK_MONOTONIC_COARSE);
}

/* Since 1970-01-01 00:00:00 UTC. */
static inline int64_t clock_utc(void)
{
    return clock_read(CLOCK_REALTIME);
}

static inline int64_t clock_deadline(int64_t duration)
{
    return duration == FOREVER ? FOREVER : clock_steady() + duration;
}

static inline int64_t clock_earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

#endif
