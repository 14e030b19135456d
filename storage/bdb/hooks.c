/* Putting our hooks in front of those that Berkeley DB has. They are never taken out: a later copy of the
 * library may pass on to them, and a static destructor may yet close a connection. */
#include "storage/bdb/hooks.h"

#include <db.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/bdb/emergency_heap.h"
#include "storage/bdb/io_hooks.h"

struct hooks earlier_hooks;

typedef void assertion_fn(const char *, const char *, int);

/* Berkeley DB has calls to set its hooks, but none to get them. They are the end of this structure. */
extern assertion_fn *berkeley_db_globals[] __asm__("__db_global_values");

static void marker(const char *expression, const char *file, int line)
{
    (void)expression;
    (void)file;
    (void)line;
}

/* The first is called only in Berkeley DB's diagnostic builds, so it is free to show where they begin. */
static struct hooks present_hooks(void)
{
    assertion_fn **first = berkeley_db_globals;
    db_env_set_func_assert(marker);
    while (*first != marker)
        first++;
    db_env_set_func_assert(NULL);
    return *(const struct hooks *)first;
}

static int plain_fsync(int fd)
{
    return TEMP_FAILURE_RETRY(fdatasync(fd)) == 0 ? 0 : errno;
}

static int plain_seek(int fd, off_t offset, int whence)
{
    return lseek(fd, offset, whence) < 0 ? errno : 0;
}

static int plain_ftruncate(int fd, off_t size)
{
    return TEMP_FAILURE_RETRY(ftruncate(fd, size)) == 0 ? 0 : errno;
}

static int plain_ioinfo(const char *path, int fd, uint32_t *megabytes, uint32_t *bytes, uint32_t *block_size)
{
    (void)path;
    struct stat file;
    if (fstat(fd, &file) != 0)
        return errno;
    if (megabytes != NULL)
        *megabytes = (uint32_t)(file.st_size >> 20);
    if (bytes != NULL)
        *bytes = (uint32_t)(file.st_size % (1 << 20));
    if (block_size != NULL)
        *block_size = (uint32_t)file.st_blksize;
    return 0;
}

static int plain_yield(unsigned long seconds, unsigned long microseconds)
{
    if (seconds == 0 && microseconds == 0)
        return sched_yield();
    return select(0, NULL, NULL, NULL, &(struct timeval){ (time_t)seconds, (suseconds_t)microseconds });
}

/* Keeps dlclose from unmapping the shared object that has this code, be that the library or a plug-in. */
static void stay_loaded(void)
{
    Dl_info symbol;
    struct link_map *object;
    if (dladdr1(&earlier_hooks, &symbol, (void **)&object, RTLD_DL_LINKMAP) != 0 && object->l_name[0] != '\0')
        (void)dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* As a constructor it runs under the loader's lock, so that two copies never do it at once. */
__attribute__((constructor)) void hooks_install(void)
{
    if (earlier_hooks.free != NULL)
        return;
    stay_loaded();
    struct hooks present = present_hooks();
    earlier_hooks = (struct hooks){
        .malloc = present.malloc != NULL ? present.malloc : malloc,
        .realloc = present.realloc != NULL ? present.realloc : realloc,
        .free = present.free != NULL ? present.free : free,
        .open = present.open != NULL ? present.open : open,
        .pread = present.pread != NULL ? present.pread : pread,
        .pwrite = present.pwrite != NULL ? present.pwrite : pwrite,
        .seek = present.seek != NULL ? present.seek : plain_seek,
        .fsync = present.fsync != NULL ? present.fsync : plain_fsync,
        .ftruncate = present.ftruncate != NULL ? present.ftruncate : plain_ftruncate,
        .ioinfo = present.ioinfo != NULL ? present.ioinfo : plain_ioinfo,
        .yield = present.yield != NULL ? present.yield : plain_yield,
    };
    emergency_heap_install();
    io_hooks_install();
}
