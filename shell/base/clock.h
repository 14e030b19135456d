/* Reading a clock. */
#ifndef SHELL_BASE_CLOCK_H
#define SHELL_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t clock_microseconds(clockid_t clock)
{
    struct timespec now = { 0 };
    (void)clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

#endif
