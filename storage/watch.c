/* Berkeley DB's hooks for opening, reading, writing, seeking and syncing. The one for `write` is not used,
 * because it would cost each commit a seek. */
#include "storage/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/hooks.h"
#include "storage/page.h"
#include "storage/reserve.h"

/* Under any other model, the first use in a thread could allocate. */
static _Thread_local struct watch *current __attribute__((tls_model("initial-exec")));

struct watch *watch_exchange(struct watch *watch)
{
    struct watch *previous = current;
    current = watch;
    reserve_lend_to(watch == NULL || watch->database == NULL ? NULL : &watch->loans);
    return previous;
}

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash == NULL ? path : slash + 1;
}

/* Empty if the kernel does not say. */
static const char *name_of(int fd, char path[PATH_MAX])
{
    char entry[FILE_NAME_SIZE];
    (void)snprintf(entry, sizeof entry, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(entry, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    return last_name(path);
}

void watch_note_failure(struct watch *watch, int error, const char *action, const char *file)
{
    if (watch->failure.error != 0)
        return;
    watch->failure = (struct failure){ .error = error, .action = action, .is_final = watch->is_opening };
    (void)snprintf(watch->failure.file, FILE_NAME_SIZE, "%s", file);
}

void watch_note_suspect(struct watch *watch)
{
    char path[PATH_MAX];
    if (watch->last_read_fd != 0)
        (void)snprintf(watch->suspect, FILE_NAME_SIZE, "%s", name_of(watch->last_read_fd - 1, path));
    watch->has_suspect = true;
}

/* Berkeley DB follows a failed pread or pwrite with a seek and another try, out of sight. That seek fails. */
static ssize_t fail_transfer(int fd, int error, const char *action)
{
    char path[PATH_MAX];
    watch_note_failure(current, error, action, name_of(fd, path));
    current->unretried_error = error;
    errno = error;
    return -1;
}

static int open_file(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int mode = va_arg(arguments, int);
    va_end(arguments);
    if (current == NULL)
        return earlier_hooks.open(path, flags, mode);
    int fd = descriptor_open(AT_FDCWD, path, flags);
    const char *name = last_name(path);
    if (fd >= 0 && (flags & O_CREAT) != 0 && current->database != NULL)
        fd = access_adopt(current->database, fd);
    int error = errno;
    if (current->is_opening && !current->has_suspect) {
        (void)snprintf(current->suspect, FILE_NAME_SIZE, "%s", name);
        current->last_read_fd = 0;
    }
    if (fd < 0 && error != ENOENT && error != EEXIST)
        watch_note_failure(current, error, "open", name);
    if (fd >= 0 && has_prefix(name, REGION_PREFIX "00") && strlen(name) == strlen(REGION_PREFIX "001")) {
        unsigned index = (unsigned)(name[strlen(name) - 1] - '1');
        if (index < REGION_FILES)
            current->region_fds[index] = fd + 1;
    }
    errno = error;
    return fd;
}

/* The checksum is right for a page that is in the wrong place, and is not looked at for one of zeros. */
static ssize_t check_page(int fd, const char *page, uint32_t number)
{
    char path[PATH_MAX];
    if (page_u32(page, PAGE_NUMBER) == number) {
        uint64_t position = log_position_of((DB_LSN){ page_u32(page, 0), page_u32(page, sizeof(uint32_t)) });
        if (position > current->newest_page)
            current->newest_page = position;
        return PAGE_BYTES;
    }
    if (current->is_opening || has_prefix(name_of(fd, path), LOG_PREFIX))
        return PAGE_BYTES;
    fail_transfer(fd, EBADMSG, "read");
    current->failure.page = number;
    return -1;
}

static ssize_t read_at(int fd, void *bytes, size_t size, off_t offset)
{
    if (current == NULL)
        return earlier_hooks.pread(fd, bytes, size, offset);
    ssize_t count = TEMP_FAILURE_RETRY(pread(fd, bytes, size, offset));
    if (count < 0)
        return fail_transfer(fd, errno, "read");
    current->last_read_fd = fd + 1;
    bool is_page =
        current->database != NULL && size == PAGE_BYTES && count == PAGE_BYTES && offset % PAGE_BYTES == 0;
    return is_page ? check_page(fd, bytes, (uint32_t)(offset / PAGE_BYTES)) : count;
}

/* Half a page would fail its checksum. And a commit's record ends in zeros, so most of one could count. */
static void take_back(int fd, off_t offset, size_t size)
{
    static const char zeros[PAGE_BYTES];
    struct stat file;
    off_t end = offset + (off_t)size;
    if (fstat(fd, &file) == 0 && file.st_size == end && ftruncate(fd, offset) == 0)
        return;
    size_t erased = size < sizeof zeros ? size : sizeof zeros;
    (void)!pwrite(fd, zeros, erased, end - (off_t)erased);
}

static ssize_t write_at(int fd, const void *bytes, size_t size, off_t offset)
{
    if (current == NULL)
        return earlier_hooks.pwrite(fd, bytes, size, offset);
    if (current->failure.is_final)
        return fail_transfer(fd, current->failure.error, "write");
    size_t done;
    int error = file_write(fd, bytes, size, offset, &done);
    if (error != 0 && done > 0)
        take_back(fd, offset, done);
    current->bytes_written += size;
    return error == 0 ? (ssize_t)size : fail_transfer(fd, error, "write");
}

/* A region is lengthened by a seek to just short of its new end, and a write there. That would leave a hole,
 * and a touch of that on a full disk raises SIGBUS. */
static int prepare_to_seek(int fd, off_t offset)
{
    int error = current->failure.is_final ? current->failure.error : current->unretried_error;
    current->unretried_error = 0;
    for (int i = 0; i < REGION_FILES && error == 0; i++) {
        char path[PATH_MAX];
        if (current->region_fds[i] == fd + 1 && (error = file_allocate(fd, 0, (size_t)offset + 2)) != 0)
            watch_note_failure(current, error, "extend", name_of(fd, path));
    }
    return error;
}

/* This and sync_file give 0 or an errno value. */
static int seek(int fd, off_t offset, int whence)
{
    if (current == NULL)
        return earlier_hooks.seek(fd, offset, whence);
    int error = prepare_to_seek(fd, offset);
    if (error == 0 && lseek(fd, offset, whence) < 0)
        return errno;
    errno = error;
    return error;
}

/* The kernel now takes for clean what it failed to write. Of a tree it is made to forget that, so that
 * recovery sees what the disk has and does the rest again. The log is written once more; see
 * log_file_secure_all. */
void watch_note_lost_writes(struct database *database, int fd, const char *file, int error)
{
    if (has_prefix(file, TREE_PREFIX))
        (void)posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    else
        database->shared->remains.sync_error = error;
    database->shared->needs_recovery = true;
}

static int sync_file(int fd)
{
    if (current == NULL)
        return earlier_hooks.fsync(fd);
    if (current->failure.is_final)
        return current->failure.error;
    int error = TEMP_FAILURE_RETRY(fdatasync(fd)) == 0 ? 0 : errno;
    if (error == 0)
        return 0;
    char path[PATH_MAX];
    const char *name = name_of(fd, path);
    watch_note_failure(current, error, "sync", name);
    current->failure.is_final = true;
    if (current->database != NULL && current->database->shared != NULL)
        watch_note_lost_writes(current->database, fd, name, error);
    return error;
}

/* Berkeley DB sleeps for seconds when it cannot write pages out of a full cache, in the hope that another
 * process will. None can, behind the gate. */
static int yield(u_long seconds, u_long microseconds)
{
    return current == NULL ? earlier_hooks.yield(seconds, microseconds) : 0;
}

void watch_end_environment(struct watch *watch)
{
    memset(watch->region_fds, 0, sizeof watch->region_fds);
    reserve_recall(&watch->loans);
}

void watch_install(void)
{
    db_env_set_func_open(open_file);
    db_env_set_func_pread(read_at);
    db_env_set_func_pwrite(write_at);
    db_env_set_func_seek(seek);
    db_env_set_func_fsync(sync_file);
    db_env_set_func_yield(yield);
}
