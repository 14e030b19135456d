/* System calls on one file, carried through to the end. Each gives 0 or an errno value. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "storage/database.h"

int file_read(int fd, char *bytes, size_t wanted, off_t offset, size_t *size)
{
    for (*size = 0; *size < wanted;) {
        ssize_t count = pread(fd, bytes + *size, wanted - *size, offset + (off_t)*size);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return errno;
        *size += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

int file_write(int fd, const char *bytes, size_t size, off_t offset, size_t *done)
{
    for (*done = 0; *done < size;) {
        ssize_t count = pwrite(fd, bytes + *done, size - *done, offset + (off_t)*done);
        if (count < 0 && errno != EINTR)
            return errno;
        *done += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

/* A touch needs space for the whole page of memory, which may be several blocks of the disk. When a signal
 * interrupts tmpfs it gives back what it had allocated, so the next try asks for less. */
int file_allocate(int fd, size_t offset, size_t size)
{
    size_t page = (size_t)getpagesize();
    size_t start = offset / page * page;
    size_t end = (offset + size + page - 1) / page * page;
    for (size_t piece = end - start; start < end;) {
        int error = posix_fallocate(fd, (off_t)start, (off_t)(piece < end - start ? piece : end - start));
        if (error == 0)
            start += piece;
        else if (error != EINTR)
            return error;
        else if (piece > page)
            piece /= 2;
    }
    return 0;
}
