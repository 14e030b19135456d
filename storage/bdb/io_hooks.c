/* Berkeley DB's hooks for opening, reading, writing, measuring, cutting and syncing a file. */
#include "storage/bdb/io_hooks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/bdb/emergency_heap.h"
#include "storage/bdb/hooks.h"
#include "storage/bdb/rand_state.h"
#include "storage/btree/page.h"
#include "storage/os/file.h"

enum {
    MEGABYTE = 1024 * 1024
};

/* Under any other model, the first use in a thread could allocate. */
static _Thread_local struct io_context *current __attribute__((tls_model("initial-exec")));

void io_begin(struct io_context *context)
{
    context->outer = current;
    context->could_draw = emergency_heap_allow(true);
    current = context;
}

int io_end(struct io_context *context, int error)
{
    current = context->outer;
    emergency_heap_allow(context->could_draw);
    return context->error != 0 ? context->error : error;
}

static int fail(int error)
{
    if (current->error == 0)
        current->error = error;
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
    if ((flags & O_CREAT) != 0 && current->directory != NULL)
        fd = directory_adopt(current->directory, fd);
    return fd >= 0 || errno == ENOENT || errno == EEXIST ? fd : fail(errno);
}

static bool is_kept(off_t offset)
{
    return offset / PAGE_BYTES < current->kept_pages;
}

/* Berkeley DB would take a page of zeros for an empty one. */
static ssize_t read_at(int fd, void *bytes, size_t size, off_t offset)
{
    if (current == NULL)
        return earlier_hooks.pread(fd, bytes, size, offset);
    size_t done = 0;
    int error = is_kept(offset) ? file_read(current->delta_fd, bytes, size, offset, &done) : 0;
    if (error == 0 && (done < PAGE_BYTES || page_is_blank(bytes)))
        error = file_read(fd, bytes, size, offset, &done);
    uint32_t number = (uint32_t)(offset / PAGE_BYTES);
    if (error == 0 && current->is_tree && (done != PAGE_BYTES || !page_is_whole(bytes, number))) {
        current->bad_page = number;
        error = EBADMSG;
    }
    return error == 0 ? (ssize_t)done : fail(error);
}

static ssize_t write_at(int fd, const void *bytes, size_t size, off_t offset)
{
    if (current == NULL)
        return earlier_hooks.pwrite(fd, bytes, size, offset);
    int target = is_kept(offset) ? current->delta_fd : fd;
    int error = current->error != 0 ? current->error : file_write(target, bytes, size, offset);
    if (error == 0 && current->is_tree)
        error = file_pace(target, size, &current->unsynced);
    return error == 0 ? (ssize_t)size : fail(error);
}

/* The rest give 0 or an errno value. Berkeley DB follows a failed pread or pwrite with a seek and another
 * try, out of sight. That seek fails. */
static int seek(int fd, off_t offset, int whence)
{
    if (current == NULL)
        return earlier_hooks.seek(fd, offset, whence);
    if (current->error != 0)
        return errno = current->error;
    return lseek(fd, offset, whence) < 0 ? errno : 0;
}

static int measure(const char *path, int fd, u_int32_t *megabytes, u_int32_t *bytes, u_int32_t *block_size)
{
    if (current == NULL || current->kept_pages == 0)
        return earlier_hooks.ioinfo(path, fd, megabytes, bytes, block_size);
    uint64_t size = (uint64_t)current->page_count * PAGE_BYTES;
    if (megabytes != NULL)
        *megabytes = (u_int32_t)(size / MEGABYTE);
    if (bytes != NULL)
        *bytes = (u_int32_t)(size % MEGABYTE);
    if (block_size != NULL)
        *block_size = PAGE_BYTES;
    return 0;
}

static int cut(int fd, off_t size)
{
    return current == NULL || current->kept_pages == 0 ? earlier_hooks.ftruncate(fd, size) : 0;
}

/* Berkeley DB would try a failed sync again, and take that for a success. */
static int sync_file(int fd)
{
    if (current == NULL)
        return earlier_hooks.fsync(fd);
    if (current->error == 0 && !current->skips_syncs)
        current->error = file_sync(fd);
    return current->error;
}

/* Berkeley DB sleeps for seconds when it cannot write pages out of a full cache, in the hope that another
 * process will. */
static int yield(u_long seconds, u_long microseconds)
{
    return current == NULL ? earlier_hooks.yield(seconds, microseconds) : 0;
}

void io_hooks_install(void)
{
    db_env_set_func_open(open_file);
    db_env_set_func_pread(read_at);
    db_env_set_func_pwrite(write_at);
    db_env_set_func_seek(seek);
    db_env_set_func_ioinfo(measure);
    db_env_set_func_ftruncate(cut);
    db_env_set_func_fsync(sync_file);
    db_env_set_func_yield(yield);
}

static void ignore_complaint(const DB_ENV *env, const char *prefix, const char *message)
{
    (void)env;
    (void)prefix;
    (void)message;
}

static void ignore_message(const DB_ENV *env, const char *message)
{
    (void)env;
    (void)message;
}

/* Settings would be read from a file DB_CONFIG in the home, and there can be none in /dev/null. */
int environment_open(const char *home, size_t cache_bytes, u_int32_t flags, const char *temporary_directory,
                     DB_ENV **env)
{
    int error = db_env_create(env, 0);
    if (error != 0)
        return error;
    (*env)->set_errcall(*env, ignore_complaint);
    (*env)->set_msgcall(*env, ignore_message);
    error = (*env)->set_cachesize(*env, 0, (u_int32_t)cache_bytes, 1);
    if (error == 0 && temporary_directory != NULL)
        error = (*env)->set_tmp_dir(*env, temporary_directory);
    if (error != 0)
        return error;
    bool were_reserved = descriptor_reserve_standard();
    rand_state_set_aside();
    error = (*env)->open(*env, home != NULL ? home : "/dev/null",
                         DB_CREATE | DB_PRIVATE | DB_INIT_MPOOL | flags, FILE_MODE);
    rand_state_restore();
    descriptor_release_standard(were_reserved);
    return error;
}
