/* The files of Berkeley DB's log, as the engine handles them itself: where the log ends, and keeping the disk
 * ready so that a sync has little to do. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/database.h"
#include "storage/reserve.h"

/* Bounds both the log on disk and the pause after a kill, which is the time to replay this much. */
#define CHECKPOINT_INTERVAL (UINT64_C(2) * LOG_FILE_BYTES)

enum {
    /* Berkeley DB syncs a log file inside the gate when it leaves it.
     * At most one stretch is then unwritten. */
    STRETCH_BYTES = LOG_FILE_BYTES / 16,
    FREQUENT_SYNCS = 16 /* in one stretch */
};

void log_file_name(char name[FILE_NAME_SIZE], uint32_t number)
{
    (void)snprintf(name, FILE_NAME_SIZE, LOG_PREFIX "%010u", number);
}

int log_file_open(const struct database *database, uint32_t number, int flags)
{
    char name[FILE_NAME_SIZE];
    log_file_name(name, number);
    return descriptor_open(database->directory_fd, name, flags);
}

int log_file_open_newest(struct store *store)
{
    struct database *database = store->database;
    uint32_t number = database->shared->log_number;
    if (store->log_fd >= 0 && store->log_number == number)
        return 0;
    if (store->log_fd >= 0)
        close(store->log_fd);
    store->log_number = number;
    store->log_fd = log_file_open(database, number, O_WRONLY);
    if (store->log_fd >= 0)
        return 0;
    return errno == ENOENT && database->shared->log_number != number ? log_file_open_newest(store) : errno;
}

int log_file_end(struct store *store, DB_LSN *end)
{
    DB_ENV *env = store->database->env;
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
static void zero_rest_of_stretch(struct store *store, uint32_t end)
{
    static const char zeros[PAGE_BYTES];
    if (log_file_open_newest(store) != 0)
        return;
    off_t offset = ((off_t)end / PAGE_BYTES + 1) * PAGE_BYTES;
    while (offset % STRETCH_BYTES != 0 && pwrite(store->log_fd, zeros, sizeof zeros, offset) == sizeof zeros)
        offset += PAGE_BYTES;
}

static void begin_stretch(struct store *store, DB_LSN end)
{
    struct shared *shared = store->database->shared;
    uint32_t round = shared->flush_round;
    if (round - shared->stretch_round >= FREQUENT_SYNCS)
        zero_rest_of_stretch(store, end.offset);
    else
        store->writeback_through = log_position_of(end);
    shared->stretch_round = round;
}

/* A checkpoint frees no log file but those before the newest. */
static bool checkpoint_is_due(const struct shared *shared, uint64_t position)
{
    if (shared->is_short_of_space)
        return position / LOG_FILE_BYTES > shared->checkpoint_position / LOG_FILE_BYTES;
    return position > shared->checkpoint_position + CHECKPOINT_INTERVAL;
}

/* `is_written` if none of the log is only in its buffer. */
void log_file_note_update(struct store *store, bool is_written)
{
    struct shared *shared = store->database->shared;
    DB_LSN end;
    if (log_file_end(store, &end) != 0) {
        /* With the newest file unknown, only a recovery can make this update durable. */
        shared->remains.sync_error = ENOMEM;
        shared->needs_recovery = true;
        return;
    }
    uint64_t position = log_position_of(end);
    if (is_written) {
        atomic_store_explicit(&shared->log_number, end.file, memory_order_release);
        atomic_store_explicit(&shared->written_position, position, memory_order_release);
    }
    if (is_written && position / STRETCH_BYTES != shared->log_position / STRETCH_BYTES)
        begin_stretch(store, end);
    shared->log_position = position;
    if (shared->checkpoint_position == 0)
        shared->checkpoint_position = position;
    if (checkpoint_is_due(shared, position)) {
        shared->checkpoint_position = position;
        store->checkpoint_due = true;
    }
}

/* The log is on disk up to `end`, and ends in a checkpoint. */
void log_file_note_checkpoint(struct database *database, DB_LSN end)
{
    struct shared *shared = database->shared;
    shared->log_number = end.file;
    raise_mark(&shared->remains.synced_position, log_position_of(end));
    shared->remains.checkpoint_log = end.file;
}

/* Starts the writing and does not wait for it. The last page is left,
 * since commits are still adding to it. */
void log_file_start_writeback(struct store *store)
{
    uint64_t position = store->writeback_through;
    store->writeback_through = 0;
    off_t size = (off_t)(position % LOG_FILE_BYTES / PAGE_BYTES * PAGE_BYTES);
    if (size > 0 && log_file_open_newest(store) == 0 && store->log_number == position / LOG_FILE_BYTES)
        (void)sync_file_range(store->log_fd, 0, size, SYNC_FILE_RANGE_WRITE);
}

/* What the kernel failed to write it now takes for clean, and only writing it again makes it try again. Gives
 * 0 or an errno value. */
static int rewrite(int fd)
{
    char block[16384];
    size_t size = sizeof block;
    int error = 0;
    for (off_t offset = 0; error == 0 && size > 0; offset += (off_t)size) {
        error = file_read(fd, block, sizeof block, offset, &size);
        if (error == 0)
            error = file_write(fd, block, size, offset, &size);
    }
    return error;
}

static int secure_file(struct store *store, uint32_t number)
{
    struct remains *remains = &store->database->shared->remains;
    char name[FILE_NAME_SIZE];
    log_file_name(name, number);
    int fd = log_file_open(store->database, number, O_RDWR);
    if (fd < 0)
        return directory_error(store->database, store->diag, errno, "open", name);
    int error = remains->sync_error != 0 ? rewrite(fd) : 0;
    if (error == 0 && TEMP_FAILURE_RETRY(fdatasync(fd)) != 0)
        remains->sync_error = error = errno;
    close(fd);
    return error == 0 ? STATUS_OK : directory_error(store->database, store->diag, error, "write", name);
}

/* Berkeley DB takes the log that it finds to be on disk, and writes the pages that it replays without a sync.
 */
int log_file_secure_all(struct store *store)
{
    struct buffer files = { 0 };
    uint64_t first = store->database->shared->remains.synced_position / LOG_FILE_BYTES;
    int status = directory_list_numbers(store->database, store->diag, LOG_PREFIX, &files);
    for (size_t i = 0; status == STATUS_OK && i < files.length / sizeof first; i++) {
        uint64_t number = ((const uint64_t *)files.data)[i];
        if (number >= first)
            status = secure_file(store, (uint32_t)number);
    }
    buffer_free(&files);
    return status == STATUS_OK ? directory_sync(store->database, store->diag) : status;
}
