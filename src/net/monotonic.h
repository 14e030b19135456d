/* A clock that never steps. */
#ifndef NET_MONOTONIC_H
#define NET_MONOTONIC_H

#include <stdint.h>
#include <time.h>

static inline int64_t microseconds(void)
{
    struct timespec now = { 0 };
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline int64_t milliseconds(void)
{
    return microseconds() / 1000;
}

#endif
