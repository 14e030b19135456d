/* A copy of a store that is in use.
 *
 * From a checkpoint on, no log file is removed. The trees' files are copied, each piece inside a visit, so
 * that no page is half written; then the log, as far as it has come by then. That is what a crash could have
 * left, with each page as of some moment since the checkpoint, so replaying the whole log makes it
 * consistent. The log also makes the trees that were created meanwhile,
 * and removes those that were dropped. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/care.h"
#include "storage/database.h"
#include "storage/flush.h"

enum {
    PIECE_BYTES = 64 * PAGE_BYTES
};

struct backup {
    struct store *store;
    struct observer *observer;
    struct database *copy;
    struct buffer files; /* the numbers of the trees' files: at the checkpoint, and then at the log's end */
    char *piece;
    uint64_t done; /* bytes, of the present activity */
    uint64_t total;
};

/* One file on its way. */
struct transfer {
    char name[FILE_NAME_SIZE];
    bool is_changing;
    off_t limit;
    int from;
    int to;
};

bool backup_needs_log(struct store *store)
{
    for (int slot = 0; slot < store_slot_limit(store); slot++) {
        if (store->database->shared->slots[slot].needs_log && store_probe_slot(store, slot) == SLOT_ALIVE)
            return true;
    }
    return false;
}

/* A piece of a tree is read twice, so that the visit does not wait for the disk. */
static int read_piece(struct backup *backup, const struct transfer *transfer, off_t offset, size_t *size)
{
    struct store *store = backup->store;
    size_t wanted = transfer->limit - offset < PIECE_BYTES ? (size_t)(transfer->limit - offset) : PIECE_BYTES;
    TRY(store_check_cancel(store));
    int error = file_read(transfer->from, backup->piece, wanted, offset, size);
    if (error == 0 && transfer->is_changing) {
        TRY(store_latch_for_task(store));
        error = file_read(transfer->from, backup->piece, wanted, offset, size);
        store_unlatch(store);
    }
    return error == 0 ? STATUS_OK
                      : directory_error(store->database, store->diag, error, "read", transfer->name);
}

static int write_piece(struct backup *backup, const struct transfer *transfer, off_t offset, size_t size)
{
    size_t done;
    int error = file_write(transfer->to, backup->piece, size, offset, &done);
    if (error != 0)
        return directory_error(backup->copy, backup->store->diag, error, "write", transfer->name);
    backup->done += size;
    observer_advance(backup->observer, (double)backup->done / (double)(backup->total + 1));
    return STATUS_OK;
}

/* A file that was removed may also have been emptied, and the copy is better without what it got of it. Pages
 * that are added after the file's size is known are in the log. */
static int transfer_pieces(struct backup *backup, struct transfer *transfer)
{
    struct store *store = backup->store;
    struct stat file;
    if (fstat(transfer->from, &file) != 0)
        return directory_error(store->database, store->diag, errno, "examine", transfer->name);
    if (transfer->is_changing)
        transfer->limit = (file.st_size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    size_t size = 1;
    for (off_t offset = 0; offset < transfer->limit && size > 0; offset += (off_t)size) {
        TRY(read_piece(backup, transfer, offset, &size));
        TRY(write_piece(backup, transfer, offset, size));
    }
    if (fstat(transfer->from, &file) != 0)
        return directory_error(store->database, store->diag, errno, "examine", transfer->name);
    bool is_gone = transfer->is_changing && file.st_nlink == 0;
    if (is_gone ? unlinkat(backup->copy->directory_fd, transfer->name, 0)
                : TEMP_FAILURE_RETRY(fsync(transfer->to)))
        return directory_error(backup->copy, store->diag, errno, "write", transfer->name);
    return STATUS_OK;
}

static int copy_file(struct backup *backup, struct transfer *transfer)
{
    struct store *store = backup->store;
    transfer->from = descriptor_open(store->database->directory_fd, transfer->name, O_RDONLY);
    if (transfer->from < 0)
        return errno == ENOENT && transfer->is_changing
                   ? STATUS_OK
                   : directory_error(store->database, store->diag, errno, "open", transfer->name);
    transfer->to = access_create(backup->copy, transfer->name, O_WRONLY | O_EXCL);
    int status = transfer->to < 0
                     ? directory_error(backup->copy, store->diag, errno, "create", transfer->name)
                     : transfer_pieces(backup, transfer);
    if (transfer->to >= 0)
        close(transfer->to);
    close(transfer->from);
    return status;
}

static int hold_log(struct backup *backup)
{
    struct store *store = backup->store;
    TRY(checkpoint_take(store));
    store->database->shared->is_armed =
        true; /* the log now has trees open, which the last one out must close */
    store->database->shared->slots[store->slot].needs_log = true;
    return directory_list_numbers(store->database, store->diag, TREE_PREFIX, &backup->files);
}

static int copy_trees(struct backup *backup)
{
    struct store *store = backup->store;
    TRY(store_latch_for_task(store));
    int status = hold_log(backup);
    store_unlatch(store);
    TRY(status);

    const uint64_t *files = (const uint64_t *)backup->files.data;
    size_t count = backup->files.length / sizeof *files;
    struct transfer transfer = { .is_changing = true };
    for (size_t i = 0; i < count; i++) {
        struct stat file;
        tree_file_name(transfer.name, files[i]);
        if (fstatat(store->database->directory_fd, transfer.name, &file, 0) == 0)
            backup->total += (uint64_t)file.st_size;
    }
    observer_begin(backup->observer, "Copying the tables");
    for (size_t i = 0; i < count; i++) {
        tree_file_name(transfer.name, files[i]);
        TRY(copy_file(backup, &transfer));
    }
    return STATUS_OK;
}

/* The log is synced first, so that the copy has nothing that the store could still lose. */
static int find_log_range(struct store *store, DB_LSN *first, DB_LSN *end)
{
    DB_ENV *env = store->database->env;
    DB_LOGC *cursor;
    DBT record = { 0 };
    int error = env->log_flush(env, NULL);
    if (error == 0)
        error = env->log_cursor(env, &cursor, 0);
    if (error == 0) {
        error = cursor->get(cursor, first, &record, DB_FIRST);
        (void)cursor->close(cursor, 0);
    }
    if (error == 0)
        error = log_file_end(store, end);
    return error == 0 ? STATUS_OK : environment_error(store, error, "read", "log.*");
}

static int copy_log(struct backup *backup)
{
    struct store *store = backup->store;
    DB_LSN first = { 0 };
    DB_LSN end = { 0 };
    TRY(flush_wait(store, store->database->shared->written));
    TRY(store_latch_for_task(store));
    int status = find_log_range(store, &first, &end);
    backup->files.length = 0;
    if (status == STATUS_OK)
        status = directory_list_numbers(store->database, store->diag, TREE_PREFIX, &backup->files);
    store_unlatch(store);
    TRY(status);

    backup->done = 0;
    backup->total = (uint64_t)(end.file - first.file) * LOG_FILE_BYTES + end.offset;
    observer_begin(backup->observer, "Copying the log");
    for (uint32_t number = first.file; number <= end.file; number++) {
        struct transfer transfer = { .limit = number == end.file ? end.offset : LOG_FILE_BYTES };
        log_file_name(transfer.name, number);
        TRY(copy_file(backup, &transfer));
    }
    return STATUS_OK;
}

static bool has_file(const struct buffer *files, uint64_t file)
{
    for (size_t i = 0; i < files->length / sizeof file; i++) {
        if (((const uint64_t *)files->data)[i] == file)
            return true;
    }
    return false;
}

/* A removal that was cut off may have taken its file and left no record, and the replay then makes it anew.
 */
static int remove_revived_files(struct backup *backup)
{
    struct diag *diag = backup->store->diag;
    struct buffer found = { 0 };
    int status = directory_list_numbers(backup->copy, diag, TREE_PREFIX, &found);
    for (size_t i = 0; status == STATUS_OK && i < found.length / sizeof(uint64_t); i++) {
        uint64_t file = ((const uint64_t *)found.data)[i];
        char name[FILE_NAME_SIZE];
        tree_file_name(name, file);
        if (!has_file(&backup->files, file) && unlinkat(backup->copy->directory_fd, name, 0) != 0)
            status = directory_error(backup->copy, diag, errno, "remove", name);
    }
    buffer_free(&found);
    return status;
}

static int fill_copy(struct backup *backup)
{
    struct store *store = backup->store;
    TRY_ALLOC(backup->piece = malloc(PIECE_BYTES));
    int status = copy_trees(backup);
    if (status == STATUS_OK)
        status = copy_log(backup);
    store->database->shared->slots[store->slot].needs_log = false;
    TRY(status);
    observer_begin(backup->observer, "Replaying the log in the copy");
    TRY(store_check_cancel(store));
    TRY(environment_recover_copy(backup->copy, store->diag));
    TRY(remove_revived_files(backup));
    return store_check_cancel(store);
}

int store_back_up(struct store *store, const char *directory, struct observer *observer)
{
    struct destination destination;
    struct backup backup = { .store = store, .observer = observer, .copy = &destination.database };
    int status = destination_open(&destination, store, directory);
    if (status == STATUS_OK)
        status = fill_copy(&backup);
    free(backup.piece);
    buffer_free(&backup.files);
    return destination_close(&destination, store->diag, status);
}
