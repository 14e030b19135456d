/* In a file of its own, so that the linker can put a test's function in its place. */
#include "storage/os/crash_point.h"

void crash_point(const char *name)
{
    (void)name;
}
