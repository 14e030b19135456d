/* Taking a leader's pieces apart. A follower that has been opened again is given pieces that it has had, so
 * whatever lies before its last commit is passed over. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "storage/database.h"
#include "storage/os/directory.h"
#include "storage/os/file.h"
#include "storage/piece.h"
#include "storage/region/handle.h"
#include "storage/replica.h"
#include "storage/store.h"
#include "storage/wal/record.h"
#include "storage/wal/run.h"

void inbox_close(struct inbox *inbox)
{
    buffer_free(&inbox->record);
    file_close(&inbox->run_fd);
    inbox->run = 0;
}

static int damaged(struct store *store)
{
    return diag_error(store->diag, ERR_DAMAGED, "A piece of the leader's log cannot be read.");
}

static int require_no_gap(struct store *store, uint64_t previous)
{
    uint64_t written = store->database->state->wal.written;
    if (previous == written)
        return STATUS_OK;
    return diag_error(store->diag, ERR_DAMAGED,
                      "The replica in %s ends in commit %" PRIu64
                      ", but the leader's log goes on from %" PRIu64 ".",
                      store_directory(store), written, previous);
}

/* Until it is locked, a merge may remove it. */
static int write_to_run(struct store *store, struct piece_header header, struct slice bytes)
{
    struct inbox *inbox = &store->database->inbox;
    const struct directory *directory = &store->database->directory;
    struct file_name name = file_name(RUN_PREFIX, header.run);
    TRY(require_no_gap(store, header.previous));
    if (header.offset != 0 && inbox->run != header.run)
        return damaged(store);
    while (inbox->run != header.run) {
        file_close(&inbox->run_fd);
        inbox->run_fd = directory_create(directory, name.text, O_WRONLY);
        if (inbox->run_fd < 0 || TEMP_FAILURE_RETRY(flock(inbox->run_fd, LOCK_EX)) != 0)
            return directory_error(directory, store->diag, errno, "create", name.text);
        inbox->run = directory_has(directory, name.text) ? header.run : 0;
    }
    int error = file_write(inbox->run_fd, bytes.data, bytes.length, (off_t)header.offset);
    (void)sync_file_range(inbox->run_fd, (off_t)header.offset, (off_t)bytes.length, SYNC_FILE_RANGE_WRITE);
    return directory_check(directory, store->diag, error, "write", name.text);
}

int inbox_put(struct store *store, struct slice piece)
{
    struct inbox *inbox = &store->database->inbox;
    struct piece_header header;
    if (store->database->state->replica.role != ROLE_FOLLOWS)
        return diag_error(store->diag, ERR_MISUSE, "Only a replica that follows is given pieces.");
    if (piece.length < sizeof header)
        return damaged(store);
    memcpy(&header, piece.data, sizeof header);
    piece = slice_from(piece, sizeof header);
    inbox->previous = header.previous;
    inbox->records = header.run == 0 ? piece : slice_of(NULL, 0);
    return header.run == 0 || header.previous < store->database->state->wal.written
               ? STATUS_OK
               : write_to_run(store, header, piece);
}

static int sync_run(struct store *store, uint64_t run)
{
    const struct inbox *inbox = &store->database->inbox;
    const struct directory *directory = &store->database->directory;
    if (run != inbox->run)
        return damaged(store);
    TRY(directory_check(directory, store->diag, file_sync(inbox->run_fd), "sync",
                        file_name(RUN_PREFIX, run).text));
    return directory_sync(directory, store->diag);
}

int inbox_next(struct store *store, struct record_header **record)
{
    struct inbox *inbox = &store->database->inbox;
    struct record_header header;
    while (inbox->records.length > 0) {
        if (inbox->records.length < sizeof header)
            return damaged(store);
        memcpy(&header, inbox->records.data, sizeof header);
        if (header.length < sizeof header || header.length > inbox->records.length ||
            record_size(header.length) > inbox->records.length)
            return damaged(store);
        struct slice bytes = slice_of(inbox->records.data, header.length);
        uint64_t previous = inbox->previous;
        inbox->records = slice_from(inbox->records, record_size(header.length));
        inbox->previous = header.last[COUNTER_COMMIT];
        if (inbox->previous <= store->database->state->wal.written)
            continue;
        TRY(require_no_gap(store, previous));
        TRY(buffer_set(&inbox->record, bytes));
        *record = (struct record_header *)inbox->record.data;
        uint64_t run = run_named_by(record_entries(*record));
        return run == 0 ? STATUS_OK : sync_run(store, run);
    }
    if (inbox->record.length > 0) {
        inbox->record.length = 0;
        inbox->run = 0;
        file_close(&inbox->run_fd);
    }
    return STATUS_END;
}
