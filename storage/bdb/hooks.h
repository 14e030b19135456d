/* Berkeley DB's hooks for memory and files. They belong to the whole process, in which there may be another
 * copy of this library, and a program that uses Berkeley DB itself. So each hook of ours acts only for a
 * thread that is in a call of ours, and otherwise passes on to the one that it replaced. */
#ifndef STORAGE_BDB_HOOKS_H
#define STORAGE_BDB_HOOKS_H

#include <stdint.h>
#include <sys/types.h>

/* Laid out as Berkeley DB 5.3 keeps them. */
struct hooks {
    void (*assertion)(const char *, const char *, int);
    void *close, *dirfree, *dirlist, *exists;
    void (*free)(void *);
    int (*fsync)(int);
    int (*ftruncate)(int, off_t);
    int (*ioinfo)(const char *, int, uint32_t *, uint32_t *, uint32_t *);
    void *(*malloc)(size_t);
    void *file_map, *file_unmap;
    int (*open)(const char *, int, ...);
    ssize_t (*pread)(int, void *, size_t, off_t);
    ssize_t (*pwrite)(int, const void *, size_t, off_t);
    void *read;
    void *(*realloc)(void *, size_t);
    void *region_map, *region_unmap, *rename;
    int (*seek)(int, off_t, int);
    void *unlink, *write;
    int (*yield)(unsigned long, unsigned long);
};

/* Those that ours replaced or, where there was none, the plain call. */
extern struct hooks earlier_hooks;

/* Does nothing the second time. */
void hooks_install(void);

#endif
