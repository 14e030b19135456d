/* System calls on one file, carried through to the end. Those that can fail give 0 or an errno value. */
#ifndef STORAGE_OS_FILE_H
#define STORAGE_OS_FILE_H

#include <sys/types.h>

/* Reads `wanted` bytes, or up to the end of the file. */
int file_read(int fd, void *bytes, size_t wanted, off_t offset, size_t *size);

int file_write(int fd, const void *bytes, size_t size, off_t offset);
int file_sync(int fd);

/* For one who writes much: counts `size` more bytes in *unsynced, and syncs every few megabytes. A sync
 * empties the disk's whole cache, so all that is left there would hold up the next commit of anyone's. */
int file_pace(int fd, size_t size, size_t *unsynced);

/* Gives part of a file its disk space, so that touching it in a mapping cannot raise SIGBUS. */
int file_allocate(int fd, size_t offset, size_t size);

/* Copies a stretch to the same place in another file. */
int file_copy(int from, int to, off_t start, off_t end);

/* Closes a file and, if it has no name left, empties it: an idle process may still have it open. */
void file_discard(int fd);

/* Closes it unless it is -1, and makes it -1. */
void file_close(int *fd);

/* A file that is mapped from its start, for all processes to share. The mapping may reach past the file's
 * end. */
struct mapping {
    int fd;
    char *bytes;
    size_t size;
};

#define NO_MAPPING ((struct mapping){ .fd = -1 })

/* Maps at least `size` bytes, which may move them. */
int mapping_cover(struct mapping *mapping, size_t size);
void mapping_close(struct mapping *mapping);

#endif
