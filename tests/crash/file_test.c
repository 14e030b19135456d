/* Fails each scene's system calls on files in turn; see trial.h. The functions here take the place of the C
 * library's, for Berkeley DB too. An odd call fails with EIO and an even one with ENOSPC, which is first let
 * write nearly all that it has. */
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/crash/disk.h"
#include "tests/crash/trial.h"

enum {
    USUAL_SAMPLE = 1,
    DESCRIPTORS = 64,
    LONGEST_RUN = 3, /* of reads or writes of one file that count, between calls of other kinds */
    PAGE = 4096,
    UNWRITTEN = 4
};

static struct {
    long count;
    long failing; /* or 0 */
    bool lasts;
    int error;
    int runs[DESCRIPTORS];
    off_t short_end; /* where the write that fell short ended, or 0 */
    int short_fd;
} calls;

static bool is_failing(void)
{
    return calls.failing != 0 && calls.lasts && calls.count >= calls.failing;
}

static bool counted_call_fails(void)
{
    if (calls.failing == 0 || (++calls.count != calls.failing && !is_failing()))
        return false;
    if (calls.count == calls.failing && getenv("MX_TEST_TRACE") != NULL) {
        void *callers[24];
        backtrace_symbols_fd(callers, backtrace(callers, COUNT_OF(callers)), 1);
    }
    errno = calls.error;
    return true;
}

static bool fails(void)
{
    memset(calls.runs, 0, sizeof calls.runs);
    return counted_call_fails();
}

static bool transfer_fails(int fd)
{
    return fd > STDERR_FILENO && (is_failing() || calls.runs[fd % DESCRIPTORS]++ < LONGEST_RUN) &&
           counted_call_fails();
}

static int sync_error(void)
{
    return fails() ? calls.error : 0;
}

#define REPLACE(type, name, ...)                                                                             \
    __attribute__((visibility("default"))) type replace_##name(__VA_ARGS__) __asm__(#name);                  \
    type replace_##name(__VA_ARGS__)

#define UNLESS(failure, ...) ((failure) ? -1 : syscall(__VA_ARGS__))

static int open_at(int directory, const char *path, int flags, va_list arguments)
{
    int mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, int) : 0;
    return (int)UNLESS(fails(), SYS_openat, directory, path, flags, mode);
}

REPLACE(int, open, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int fd = open_at(AT_FDCWD, path, flags, arguments);
    va_end(arguments);
    return fd;
}

REPLACE(int, openat, int directory, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int fd = open_at(directory, path, flags, arguments);
    va_end(arguments);
    return fd;
}

REPLACE(ssize_t, pread, int fd, void *bytes, size_t size, off_t offset)
{
    return UNLESS(transfer_fails(fd) && calls.error == EIO, SYS_pread64, fd, bytes, size, offset);
}

REPLACE(ssize_t, write, int fd, const void *bytes, size_t size)
{
    return UNLESS(transfer_fails(fd), SYS_write, fd, bytes, size);
}

/* What a short write has written has its place on the disk, and can be written again. */
REPLACE(ssize_t, pwrite, int fd, const void *bytes, size_t size, off_t offset)
{
    if (calls.short_end != 0 && fd == calls.short_fd && offset == calls.short_end) {
        errno = ENOSPC;
        return -1;
    }
    bool has_place = calls.short_end != 0 && fd == calls.short_fd && offset + (off_t)size == calls.short_end;
    calls.short_end = 0;
    if (has_place || !transfer_fails(fd))
        return syscall(SYS_pwrite64, fd, bytes, size, offset);
    if (calls.count != calls.failing || calls.error != ENOSPC || size == PAGE || size <= UNWRITTEN)
        return -1;
    calls.short_fd = fd;
    calls.short_end = offset + (off_t)(size - UNWRITTEN);
    return syscall(SYS_pwrite64, fd, bytes, size - UNWRITTEN, offset);
}

REPLACE(int, posix_fallocate, int fd, off_t offset, off_t size)
{
    return UNLESS(fails(), SYS_fallocate, fd, 0, offset, size) == 0 || errno == EOPNOTSUPP ? 0 : errno;
}

REPLACE(int, ftruncate, int fd, off_t size)
{
    return (int)UNLESS(fails(), SYS_ftruncate, fd, size);
}

REPLACE(int, sync_file_range, int fd, off_t offset, off_t size, unsigned how)
{
    return (int)UNLESS(fails(), SYS_sync_file_range, fd, offset, size, how);
}

REPLACE(int, renameat, int from_directory, const char *from, int to_directory, const char *to)
{
    return (int)UNLESS(fails(), SYS_renameat2, from_directory, from, to_directory, to, 0);
}

REPLACE(int, rename, const char *from, const char *to)
{
    return replace_renameat(AT_FDCWD, from, AT_FDCWD, to);
}

REPLACE(int, unlinkat, int directory, const char *path, int flags)
{
    return (int)UNLESS(fails(), SYS_unlinkat, directory, path, flags);
}

REPLACE(int, unlink, const char *path)
{
    return replace_unlinkat(AT_FDCWD, path, 0);
}

/* A sanitizer has to see each mapping. */
#ifndef __SANITIZE_THREAD__
REPLACE(long, mmap, void *place, size_t size, int protection, int flags, int fd, off_t offset)
{
    return UNLESS(fd >= 0 && fails(), SYS_mmap, place, size, protection, flags, fd, offset);
}
#endif

static void fail_at(long number, bool lasts)
{
    memset(&calls, 0, sizeof calls);
    calls.failing = number;
    calls.lasts = lasts;
    calls.error = number % 2 == 1 ? EIO : ENOSPC;
}

static long recover(void)
{
    calls.failing = 0;
    calls.short_end = 0;
    return calls.count;
}

static bool explains(int code, const char *message)
{
    if (message != NULL && message[0] != '\0' && strstr(message, strerror(calls.error)) == NULL &&
        (calls.error != ENOSPC || strstr(message, "the disk is full") == NULL))
        return false;
    return code == (calls.error == ENOSPC ? -ERR_DISK_FULL : -ERR_IO) || code == -ERR_CANNOT_OPEN ||
           code == MX_OUTCOME_UNKNOWN || code == -ERR_ARCHIVE_BEHIND;
}

int main(int argc, char **argv)
{
    struct hazard hazard = {
        .request = "call",
        .sample = crew_setting("MX_CALLS", USUAL_SAMPLE),
        .only = crew_setting("MX_CALL", 0),
        .concerns_files = true,
        .fail_at = fail_at,
        .recover = recover,
        .explains = explains,
    };
    disk_intercept(sync_error);
    disk_intercept_fsync(sync_error);
    return trial_walk(&hazard, argc, argv);
}
