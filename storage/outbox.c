/* Cutting a leader's records into pieces. A run is read from its file, which stays until its commit is
 * confirmed, since no checkpoint passes that. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/errors.h"
#include "base/status.h"
#include "storage/os/directory.h"
#include "storage/os/file.h"
#include "storage/piece.h"
#include "storage/wal/record.h"
#include "storage/wal/run.h"

enum {
    PIECE_BYTES = 1024 * 1024 /* unless one record is larger */
};

void outbox_open(struct outbox *outbox, int signal, uint64_t last_commit)
{
    outbox->next.previous = last_commit;
    outbox->signal = signal;
}

void outbox_close(struct outbox *outbox)
{
    buffer_free(&outbox->filling);
    buffer_free(&outbox->draining);
    buffer_free(&outbox->piece);
}

void outbox_add(struct outbox *outbox, const struct record_header *record)
{
    static const char padding[sizeof(uint64_t)];
    pthread_mutex_lock(&outbox->mutex);
    outbox->has_lost_one |=
        buffer_append(&outbox->filling, record, record->length) != STATUS_OK ||
        buffer_append(&outbox->filling, padding, record_size(record->length) - record->length) != STATUS_OK;
    pthread_mutex_unlock(&outbox->mutex);
}

void outbox_signal(struct outbox *outbox)
{
    if (outbox->signal >= 0 && !atomic_exchange(&outbox->is_signalled, true))
        (void)eventfd_write(outbox->signal, 1);
}

static int refill(struct outbox *outbox)
{
    struct buffer spare = outbox->draining;
    if (spare.capacity > 4 * (size_t)PIECE_BYTES)
        buffer_free(&spare);
    spare.length = outbox->drained = 0;
    outbox->is_signalled = false;
    pthread_mutex_lock(&outbox->mutex);
    outbox->draining = outbox->filling;
    outbox->filling = spare;
    bool has_lost_one = outbox->has_lost_one;
    pthread_mutex_unlock(&outbox->mutex);
    return has_lost_one ? STATUS_NO_MEMORY : outbox->draining.length == 0 ? STATUS_END : STATUS_OK;
}

static const struct record_header *next_record(const struct outbox *outbox)
{
    return outbox->drained == outbox->draining.length
               ? NULL
               : (const void *)(outbox->draining.data + outbox->drained);
}

/* STATUS_END once all of it has been read. */
static int read_run(struct outbox *outbox, const struct directory *directory)
{
    size_t size = 0;
    TRY(buffer_set(&outbox->piece, slice_of(&outbox->next, sizeof outbox->next)));
    TRY(buffer_reserve(&outbox->piece, PIECE_BYTES));
    int fd = descriptor_open(directory->fd, file_name(RUN_PREFIX, outbox->next.run).text, O_RDONLY);
    int error = fd < 0 ? errno
                       : file_read(fd, outbox->piece.data + outbox->piece.length, PIECE_BYTES,
                                   (off_t)outbox->next.offset, &size);
    file_close(&fd);
    outbox->piece.length += size;
    outbox->next.offset += size;
    return error != 0 ? -ERR_IO : size == 0 ? STATUS_END : STATUS_OK;
}

/* It stops before the next record that names a run. */
static int read_records(struct outbox *outbox)
{
    const struct record_header *record = next_record(outbox);
    outbox->next.run = outbox->next.offset = 0;
    TRY(buffer_set(&outbox->piece, slice_of(&outbox->next, sizeof outbox->next)));
    do {
        TRY(buffer_append(&outbox->piece, record, record_size(record->length)));
        outbox->next.previous = record->last[COUNTER_COMMIT];
        outbox->drained += record_size(record->length);
        record = next_record(outbox);
    } while (record != NULL && outbox->piece.length < PIECE_BYTES &&
             run_named_by(record_entries(record)) == 0);
    return STATUS_OK;
}

int outbox_read(struct outbox *outbox, const struct directory *directory, mx_piece *piece)
{
    if (next_record(outbox) == NULL)
        TRY(refill(outbox));
    outbox->next.run = run_named_by(record_entries(next_record(outbox)));
    int status = outbox->next.run == 0 ? STATUS_END : read_run(outbox, directory);
    TRY(status == STATUS_END ? read_records(outbox) : status);
    *piece = (mx_piece){ outbox->piece.data, outbox->piece.length,
                         outbox->next.run != 0 ? 0 : (int64_t)outbox->next.previous };
    return STATUS_OK;
}
