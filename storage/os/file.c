/* System calls on one file, carried through to the end. Each gives 0 or an errno value. */
#include "storage/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COPY_BYTES = 32 * 1024,
    PACE_BYTES = 8 * 1024 * 1024,
    DISCARD_BYTES = 8 * 1024 * 1024,
    SMALLEST_MAPPING = 16 * 1024 * 1024
};

int file_read(int fd, void *bytes, size_t wanted, off_t offset, size_t *size)
{
    for (*size = 0; *size < wanted;) {
        ssize_t count = pread(fd, (char *)bytes + *size, wanted - *size, offset + (off_t)*size);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return errno;
        *size += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

int file_write(int fd, const void *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (count < 0 && errno != EINTR)
            return errno;
        done += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

int file_sync(int fd)
{
    return TEMP_FAILURE_RETRY(fdatasync(fd)) == 0 ? 0 : errno;
}

int file_pace(int fd, size_t size, size_t *unsynced)
{
    if ((*unsynced += size) < PACE_BYTES)
        return 0;
    *unsynced = 0;
    return file_sync(fd);
}

int file_copy(int from, int to, off_t start, off_t end)
{
    char piece[COPY_BYTES];
    for (size_t size; start < end; start += (off_t)size) {
        int error = file_read(from, piece, end - start < COPY_BYTES ? (size_t)(end - start) : COPY_BYTES,
                              start, &size);
        if (error == 0)
            error = size == 0 ? EIO : file_write(to, piece, size, start);
        if (error != 0)
            return error;
    }
    return 0;
}

void file_discard(int fd)
{
    struct stat file;
    for (off_t size = fstat(fd, &file) == 0 && file.st_nlink == 0 ? file.st_size : 0; size > 0;) {
        size = size > DISCARD_BYTES ? size - DISCARD_BYTES : 0;
        (void)!ftruncate(fd, size);
    }
    file_close(&fd);
}

void file_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

int mapping_cover(struct mapping *mapping, size_t size)
{
    if (size <= mapping->size)
        return 0;
    size_t wanted = SMALLEST_MAPPING;
    while (wanted < size)
        wanted *= 2;
    void *bytes = mapping->size == 0 ? mmap(NULL, wanted, PROT_READ | PROT_WRITE, MAP_SHARED, mapping->fd, 0)
                                     : mremap(mapping->bytes, mapping->size, wanted, MREMAP_MAYMOVE);
    if (bytes == MAP_FAILED)
        return errno;
    mapping->bytes = bytes;
    mapping->size = wanted;
    return 0;
}

void mapping_close(struct mapping *mapping)
{
    if (mapping->size != 0)
        munmap(mapping->bytes, mapping->size);
    file_close(&mapping->fd);
    *mapping = NO_MAPPING;
}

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
