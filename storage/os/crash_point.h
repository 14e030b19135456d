/* Names a moment at which the crash tests kill the process. It does nothing; the tests link in their own. */
#ifndef STORAGE_OS_CRASH_POINT_H
#define STORAGE_OS_CRASH_POINT_H

void crash_point(const char *name);

#endif
