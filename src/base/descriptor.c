/* Keeping our file descriptors above 2. Moving one up after it is made would leave a moment in which
 * another thread could write to it. So the closed ones are filled first, with placeholders that fail a
 * read or a write as a closed one does. */
#include "base/descriptor.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STANDARD_COUNT = 3
};

static struct {
    pthread_mutex_t mutex;
    int users;
    bool is_placeholder[STANDARD_COUNT];
} standard = { .mutex = PTHREAD_MUTEX_INITIALIZER };

static void lock(void)
{
    pthread_mutex_lock(&standard.mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&standard.mutex);
}

/* To poll, a placeholder is not open either. */
static bool all_are_open(void)
{
    struct pollfd all[STANDARD_COUNT] = { { .fd = 0 }, { .fd = 1 }, { .fd = 2 } };
    return poll(all, STANDARD_COUNT, 0) >= 0 &&
           ((all[0].revents | all[1].revents | all[2].revents) & POLLNVAL) == 0;
}

bool descriptor_reserve_standard(void)
{
    if (all_are_open())
        return false;
    lock();
    standard.users++;
    int fd;
    while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd < STANDARD_COUNT)
        standard.is_placeholder[fd] = true;
    if (fd >= 0)
        close(fd);
    unlock();
    return true;
}

/* The host may have put something of its own there meanwhile, with dup2. */
static void close_placeholders(void)
{
    for (int fd = 0; fd < STANDARD_COUNT; fd++) {
        if (standard.is_placeholder[fd] && (fcntl(fd, F_GETFL) & O_PATH) != 0)
            close(fd);
        standard.is_placeholder[fd] = false;
    }
}

void descriptor_release_standard(bool were_reserved)
{
    if (!were_reserved)
        return;
    int error = errno;
    lock();
    if (--standard.users == 0)
        close_placeholders();
    unlock();
    errno = error;
}

/* The users were other threads, which a child of fork does not have. */
static void release_in_child(void)
{
    standard.users = 0;
    close_placeholders();
    unlock();
}

/* Before any other handler of ours, so that a fork takes this mutex last. */
__attribute__((constructor(101))) static void watch_for_fork(void)
{
    (void)pthread_atfork(lock, unlock, release_in_child);
}

int descriptor_open(int directory, const char *path, int flags)
{
    bool were_reserved = descriptor_reserve_standard();
    int fd = (int)TEMP_FAILURE_RETRY(openat(directory, path, flags | O_CLOEXEC, 0600));
    descriptor_release_standard(were_reserved);
    return fd;
}

FILE *descriptor_open_stream(const char *path)
{
    bool were_reserved = descriptor_reserve_standard();
    FILE *stream = fopen(path, "re");
    descriptor_release_standard(were_reserved);
    return stream;
}

/* Not every file system has O_TMPFILE. */
int descriptor_open_temporary(const char *directory)
{
    int file = descriptor_open(AT_FDCWD, directory, O_TMPFILE | O_RDWR | O_EXCL);
    if (file >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return file;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/spool.XXXXXX", directory) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    bool were_reserved = descriptor_reserve_standard();
    file = mkostemp(path, O_CLOEXEC);
    descriptor_release_standard(were_reserved);
    if (file >= 0)
        (void)unlink(path);
    return file;
}
