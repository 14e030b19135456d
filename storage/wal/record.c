/* Reading the records of a log file, and trusting none whose checksum does not follow from the one before. */
#include "storage/wal/record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/os/file.h"

enum {
    LEAST_READ = 1024,
    MOST_READ_AHEAD = 1024 * 1024
};

uint64_t checksum_after(uint64_t previous, const void *bytes, size_t length)
{
    uint64_t own = XXH3_64bits((const char *)bytes + sizeof previous, length - sizeof previous);
    return XXH3_64bits_withSeed(&own, sizeof own, previous);
}

uint64_t random_id(void)
{
    uint64_t id = 0;
    (void)!getrandom(&id, sizeof id, GRND_NONBLOCK);
    return (id ^ (uint64_t)clock_utc()) | 1;
}

/* STATUS_END if the file is too short. */
static int read_at(struct wal_reader *reader, uint64_t offset, uint64_t length, const void **bytes)
{
    struct buffer *held = &reader->bytes;
    if (offset < reader->bytes_offset || offset - reader->bytes_offset > held->length ||
        length > held->length - (offset - reader->bytes_offset)) {
        struct stat file;
        if (length > MOST_READ_AHEAD && (fstat(reader->fd, &file) != 0 || length > (uint64_t)file.st_size))
            return STATUS_END;
        size_t wanted = length + LEAST_READ + reader->read_ahead;
        if (reader->read_ahead < MOST_READ_AHEAD)
            reader->read_ahead = 2 * reader->read_ahead + LEAST_READ;
        held->length = 0;
        reader->bytes_offset = offset;
        TRY(buffer_reserve(held, wanted));
        int error = file_read(reader->fd, held->data, wanted, (off_t)offset, &held->length);
        TRY(directory_check(reader->directory, reader->diag, error, "read", reader->name.text));
        if (held->length < length)
            return STATUS_END;
    }
    *bytes = held->data + (offset - reader->bytes_offset);
    return STATUS_OK;
}

int wal_reader_open(struct wal_reader *reader, struct file_name name, uint64_t generation)
{
    reader->name = name;
    reader->fd = descriptor_open(reader->directory->fd, name.text, O_RDONLY);
    if (reader->fd < 0)
        return errno == ENOENT ? STATUS_END
                               : directory_error(reader->directory, reader->diag, errno, "open", name.text);
    const void *bytes;
    struct wal_header *header = &reader->header;
    TRY(read_at(reader, 0, sizeof *header, &bytes));
    memcpy(header, bytes, sizeof *header);
    reader->end = (struct log_end){ header->previous.commit, header->checksum };
    reader->offset = sizeof *header;
    return header->checksum == checksum_after(0, header, sizeof *header) && header->generation == generation
               ? STATUS_OK
               : STATUS_END;
}

void wal_reader_close(struct wal_reader *reader)
{
    if (reader->name.text[0] != '\0')
        file_close(&reader->fd);
    buffer_free(&reader->bytes);
    *reader = (struct wal_reader){ .directory = reader->directory, .diag = reader->diag };
}

static void pass(struct wal_reader *reader, uint64_t offset, const struct record_header *record)
{
    reader->end = (struct log_end){ record->last[COUNTER_COMMIT], record->checksum };
    reader->last_offset = offset;
    reader->offset = offset + record_size(record->length);
}

int wal_reader_resume(struct wal_reader *reader, uint64_t last_offset)
{
    const void *record;
    if (last_offset == 0)
        return STATUS_OK;
    TRY(read_at(reader, last_offset, sizeof(struct record_header), &record));
    pass(reader, last_offset, record);
    return STATUS_OK;
}

int wal_reader_next(struct wal_reader *reader, const struct record_header **record)
{
    const void *bytes;
    TRY(read_at(reader, reader->offset, sizeof **record, &bytes));
    const struct record_header *found = bytes;
    uint64_t length = found->length;
    if (length < sizeof *found || found->last[COUNTER_COMMIT] <= reader->end.commit ||
        (reader->end_before != 0 && found->last[COUNTER_COMMIT] >= reader->end_before))
        return STATUS_END;
    TRY(read_at(reader, reader->offset, length, &bytes));
    found = bytes;
    if (found->length != length || found->checksum != checksum_after(reader->end.checksum, found, length))
        return STATUS_END;
    pass(reader, reader->offset, found);
    *record = found;
    return STATUS_OK;
}
