/* Making file descriptors. A host may have closed 0, 1 or 2, and its next printf would then write into
 * whatever had taken that number. So each of ours is made here, or between the two calls below. */
#ifndef BASE_DESCRIPTOR_H
#define BASE_DESCRIPTOR_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>

/* As openat with O_CLOEXEC, whatever signals arrive. A file that it creates has mode 600. */
int descriptor_open(int directory, const char *path, int flags);

/* A file with no name in that directory, for reading and writing. */
int descriptor_open_temporary(const char *directory);

/* As fopen, for reading. */
FILE *descriptor_open_stream(const char *path);

/* Between these, no thread is given 0, 1 or 2. They nest. The second is given the result of the first, and
 * keeps errno. */
bool descriptor_reserve_standard(void);
void descriptor_release_standard(bool were_reserved);

#endif
