/* A temporary sequence of records, in a memory buffer (the tail) and, past that, a file. A record is a
 * varint length and its bytes. The tail goes to the file whole, so no record lies in both. */
#include "exec/spill/spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/descriptor.h"

enum {
    BUFFER_SHARE = 256, /* of the budget: an operator may be writing dozens of spools */
    LARGEST_BUFFER = 256 * 1024,
    KEPT_BY_CLEAR = 4096
};

static size_t buffer_size(const struct spool *spool)
{
    size_t share = spool->budget->limit / BUFFER_SHARE;
    return share < LARGEST_BUFFER ? share : LARGEST_BUFFER;
}

static int fail(const struct spool *spool, int error, const char *action)
{
    return diag_system_error(spool->diag, error, action, spool->budget->directory);
}

static int create_file(struct spool *spool)
{
    spool->file = descriptor_open_temporary(spool->budget->home);
    spool->has_file = spool->file >= 0;
    return spool->has_file ? STATUS_OK : fail(spool, errno, "create a temporary file in");
}

static int write_tail(struct spool *spool)
{
    if (!spool->has_file)
        TRY(create_file(spool));
    for (size_t done = 0; done < spool->tail.length;) {
        ssize_t size = pwrite(spool->file, spool->tail.data + done, spool->tail.length - done,
                              (off_t)(spool->file_size + done));
        if (size < 0 && errno == EINTR)
            continue;
        if (size <= 0)
            return fail(spool, size < 0 ? errno : ENOSPC, "write a temporary file in");
        done += (size_t)size;
    }
    spool->file_size += spool->tail.length;
    spool->tail.length = 0;
    if (spool->tail.capacity > 2 * buffer_size(spool))
        buffer_free(&spool->tail);
    return STATUS_OK;
}

/* Leaves room in the tail for the record's bytes, so that appending them cannot fail. */
static int begin_record(struct spool *spool, size_t length)
{
    size_t room = length + 2 * (size_t)VARINT_MAX_SIZE;
    if (spool->tail.length > 0 && spool->tail.length + room >= buffer_size(spool))
        TRY(write_tail(spool));
    TRY(buffer_reserve(&spool->tail, room));
    (void)budget_hold(spool->budget, &spool->held, spool->tail.capacity);
    spool->count++;
    return buffer_append_varint(&spool->tail, length);
}

int spool_append(struct spool *spool, struct slice record)
{
    TRY(begin_record(spool, record.length));
    return buffer_append_slice(&spool->tail, record);
}

int spool_append_pair(struct spool *spool, struct slice first, struct slice second)
{
    char length[VARINT_MAX_SIZE];
    size_t length_size = put_varint(length, first.length);
    TRY(begin_record(spool, length_size + first.length + second.length));
    TRY(buffer_append(&spool->tail, length, length_size));
    TRY(buffer_append_slice(&spool->tail, first));
    return buffer_append_slice(&spool->tail, second);
}

/* Reads `size` bytes from the reader's position on, or as many as the file has. */
static int fill_window(struct spool *spool, struct spool_reader *reader, uint64_t size)
{
    struct buffer *window = &reader->window;
    uint64_t left = spool->file_size - reader->position;
    size_t wanted = size < left ? size : left;
    window->length = 0;
    reader->window_start = reader->position;
    TRY(buffer_reserve(window, wanted));
    (void)budget_hold(spool->budget, &reader->held, window->capacity);
    while (window->length < wanted) {
        ssize_t got = pread(spool->file, window->data + window->length, wanted - window->length,
                            (off_t)(reader->position + window->length));
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return fail(spool, got < 0 ? errno : EIO, "read a temporary file in");
        window->length += (size_t)got;
    }
    return STATUS_OK;
}

/* False unless the whole record is among `bytes`, which begin at position `start`. */
static bool take_record(struct spool_reader *reader, struct slice bytes, uint64_t start, struct slice *record)
{
    if (reader->position < start || reader->position - start >= bytes.length)
        return false;
    struct slice rest = slice_from(bytes, reader->position - start);
    if (!take_counted(&rest, record))
        return false;
    reader->position = start + bytes.length - rest.length;
    return true;
}

static bool take_from_window(struct spool_reader *reader, struct slice *record)
{
    return take_record(reader, buffer_slice(&reader->window), reader->window_start, record);
}

int spool_read(struct spool *spool, struct spool_reader *reader, struct slice *record)
{
    if (reader->position >= spool->file_size)
        return take_record(reader, buffer_slice(&spool->tail), spool->file_size, record) ? STATUS_OK
                                                                                         : STATUS_END;
    if (take_from_window(reader, record))
        return STATUS_OK;
    TRY(fill_window(spool, reader, reader->read_size > 0 ? reader->read_size : buffer_size(spool)));
    if (take_from_window(reader, record))
        return STATUS_OK;
    struct slice start = buffer_slice(&reader->window);
    uint64_t length;
    if (take_varint(&start, &length))
        TRY(fill_window(spool, reader, length + VARINT_MAX_SIZE));
    return take_from_window(reader, record) ? STATUS_OK : fail(spool, EIO, "read a temporary file in");
}

int spool_read_pair(struct spool *spool, struct spool_reader *reader, struct slice *first,
                    struct slice *second)
{
    TRY(spool_read(spool, reader, second));
    return take_counted(second, first) ? STATUS_OK : fail(spool, EIO, "read a temporary file in");
}

void spool_reader_free(struct spool *spool, struct spool_reader *reader)
{
    buffer_free(&reader->window);
    if (reader->held > 0)
        (void)budget_hold(spool->budget, &reader->held, 0);
    *reader = (struct spool_reader){ .read_size = reader->read_size };
}

void spool_clear(struct spool *spool)
{
    if (spool->has_file || spool->tail.capacity > KEPT_BY_CLEAR) {
        spool_free(spool);
        return;
    }
    spool->count = 0;
    spool->tail.length = 0;
    spool_rewind(spool);
    if (spool->held > 0)
        (void)budget_hold(spool->budget, &spool->held, 0);
}

void spool_free(struct spool *spool)
{
    spool_reader_free(spool, &spool->reader);
    if (spool->has_file)
        (void)close(spool->file);
    buffer_free(&spool->tail);
    if (spool->held > 0)
        (void)budget_hold(spool->budget, &spool->held, 0);
    *spool = (struct spool){ .diag = spool->diag, .budget = spool->budget };
}
