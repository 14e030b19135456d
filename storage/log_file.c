/* The files of Berkeley DB's log, as the engine handles them itself: where the log ends, and keeping the disk
 * ready so that a sync has little to do. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "storage/reserve.h"
#include "storage/store.h"

/* Bounds both the log on disk and the pause after a kill, which is the time to replay this much. */
#define CHECKPOINT_INTERVAL (UINT64_C(2) * LOG_FILE_BYTES)

enum {
    /* Berkeley DB syncs a log file inside the gate when it leaves it. At most one stretch is then unwritten.
     */
    STRETCH_BYTES = LOG_FILE_BYTES / 16,
    FREQUENT_SYNCS = 16 /* in one stretch */
};

void log_file_name(char name[FILE_NAME_SIZE], uint32_t number)
{
    (void)snprintf(name, FILE_NAME_SIZE, LOG_PREFIX "%010u", number);
}

int log_file_open(const struct store *store, uint32_t number, int flags)
{
    char name[FILE_NAME_SIZE];
    log_file_name(name, number);
    return openat(store->directory_fd, name, flags | O_CLOEXEC);
}

int log_file_open_newest(struct link *link)
{
    struct store *store = link->store;
    uint32_t number = store->shared->log_number;
    if (link->log_fd >= 0 && link->log_number == number)
        return 0;
    if (link->log_fd >= 0)
        close(link->log_fd);
    link->log_number = number;
    link->log_fd = log_file_open(store, number, O_WRONLY);
    if (link->log_fd >= 0)
        return 0;
    return errno == ENOENT && store->shared->log_number != number ? log_file_open_newest(link) : errno;
}

int log_file_end(struct link *link, DB_LSN *end)
{
    DB_ENV *env = link->store->env;
    DB_LOG_STAT *log;
    int error = env->log_stat(env, &log, 0);
    if (error != 0)
        return error;
    *end = (DB_LSN){ .file = log->st_cur_file, .offset = log->st_cur_offset };
    reserve_free(log);
    return 0;
}

/* A log file begins as a hole, and a sync that has to allocate blocks takes twice as long. One large write
 * would make the kernel cache the zeros in large pages, each of which a sync then writes whole. */
static void zero_rest_of_stretch(struct link *link, uint32_t end)
{
    static const char zeros[PAGE_BYTES];
    if (log_file_open_newest(link) != 0)
        return;
    off_t offset = ((off_t)end / PAGE_BYTES + 1) * PAGE_BYTES;
    while (offset % STRETCH_BYTES != 0 && pwrite(link->log_fd, zeros, sizeof zeros, offset) == sizeof zeros)
        offset += PAGE_BYTES;
}

static void begin_stretch(struct link *link, DB_LSN end)
{
    struct shared *shared = link->store->shared;
    uint32_t round = shared->flush_round;
    if (round - shared->stretch_round >= FREQUENT_SYNCS)
        zero_rest_of_stretch(link, end.offset);
    else
        link->writeback_through = (uint64_t)end.file * LOG_FILE_BYTES + end.offset;
    shared->stretch_round = round;
}

void log_file_note_update(struct link *link)
{
    struct shared *shared = link->store->shared;
    DB_LSN end;
    if (log_file_end(link, &end) != 0) {
        /* With the newest file unknown, only a recovery can make this update durable. */
        shared->sync_error = ENOMEM;
        shared->needs_recovery = true;
        return;
    }
    uint64_t position = (uint64_t)end.file * LOG_FILE_BYTES + end.offset;
    atomic_store_explicit(&shared->log_number, end.file, memory_order_release);
    if (position / STRETCH_BYTES != shared->log_position / STRETCH_BYTES)
        begin_stretch(link, end);
    shared->log_position = position;
    if (shared->checkpoint_position == 0)
        shared->checkpoint_position = position;
    if (position > shared->checkpoint_position + CHECKPOINT_INTERVAL) {
        shared->checkpoint_position = position;
        link->checkpoint_due = true;
    }
}

/* Starts the writing and does not wait for it. The last page is left, since commits are still adding to it.
 */
void log_file_start_writeback(struct link *link)
{
    uint64_t position = link->writeback_through;
    link->writeback_through = 0;
    off_t size = (off_t)(position % LOG_FILE_BYTES / PAGE_BYTES * PAGE_BYTES);
    if (size > 0 && log_file_open_newest(link) == 0 && link->log_number == position / LOG_FILE_BYTES)
        (void)sync_file_range(link->log_fd, 0, size, SYNC_FILE_RANGE_WRITE);
}

/* Gives 0 or an errno value. */
static int rewrite(int fd)
{
    char block[16384];
    for (off_t offset = 0;; offset += (off_t)sizeof block) {
        ssize_t size = pread(fd, block, sizeof block, offset);
        if (size <= 0)
            return size == 0 && fdatasync(fd) == 0 ? 0 : errno;
        ssize_t written = pwrite(fd, block, (size_t)size, offset);
        if (written != size)
            return written < 0 ? errno : ENOSPC;
    }
}

/* What the kernel failed to write it now takes for clean, and only writing it again makes it try again. */
int log_file_rewrite(struct link *link)
{
    int fd = log_file_open(link->store, link->store->shared->log_number, O_RDWR);
    int error = fd < 0 ? errno : rewrite(fd);
    if (fd >= 0)
        close(fd);
    return error == 0 ? STATUS_OK : directory_error(link->store, link->diag, error, "write", "log.*");
}
