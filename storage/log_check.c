/* Whether the log still has all that was synced. To Berkeley DB the first bad record is the end of the log,
 * as it would be after a power cut, and recovery erases what follows.
 *
 *     a record    | offset of the one before 4 | length, with this header 4 | checksum 4 | type 4 | bytes |
 *
 * The first record of a file has the offset of the last one in the file before. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/page.h"

enum {
    RECORD_PREVIOUS = 0,
    RECORD_LENGTH = 4,
    RECORD_CHECKSUM = 8,
    RECORD_HEADER_SIZE = 12,
    CHECKPOINT_RECORD = 11 /* a type */
};

struct log_reader {
    struct store *store;
    char *bytes; /* of one file */
    uint32_t last_record;
    uint32_t end; /* of the last record */
    bool has_checkpoint;
};

static bool record_is_whole(const char *record, size_t room)
{
    if (room < RECORD_HEADER_SIZE)
        return false;
    uint32_t length = page_u32(record, RECORD_LENGTH);
    return length >= RECORD_HEADER_SIZE + sizeof(uint32_t) && length <= room &&
           page_u32(record, RECORD_CHECKSUM) ==
               (checksum_of(record + RECORD_HEADER_SIZE, length - RECORD_HEADER_SIZE) ^ length ^
                page_u32(record, RECORD_PREVIOUS));
}

static int broken(const struct log_reader *reader, uint32_t number)
{
    char name[FILE_NAME_SIZE];
    log_file_name(name, number);
    return diag_error(reader->store->diag, ERR_DAMAGED,
                      "The database is damaged: %s/%s is cut short or overwritten at byte %" PRIu32
                      ", and commits after that would be lost.",
                      reader->store->database->path, name, reader->end);
}

static int read_file(struct log_reader *reader, uint32_t number, size_t *size)
{
    struct store *store = reader->store;
    char name[FILE_NAME_SIZE];
    log_file_name(name, number);
    int fd = log_file_open(store->database, number, O_RDONLY);
    if (fd < 0 && errno == ENOENT)
        return directory_missing_file(store->database, store->diag, name);
    int error = fd < 0 ? errno : file_read(fd, reader->bytes, LOG_FILE_BYTES, 0, size);
    if (fd >= 0)
        close(fd);
    return error == 0 ? STATUS_OK : directory_error(store->database, store->diag, error, "read", name);
}

static void pass_records(struct log_reader *reader, size_t size)
{
    reader->has_checkpoint = false;
    for (reader->end = 0; record_is_whole(reader->bytes + reader->end, size - reader->end);) {
        const char *record = reader->bytes + reader->end;
        reader->has_checkpoint |= page_u32(record, RECORD_HEADER_SIZE) == CHECKPOINT_RECORD;
        reader->last_record = reader->end;
        reader->end += page_u32(record, RECORD_LENGTH);
    }
    store_note_progress(reader->store);
}

/* After a power cut, the remains may not tell of the last checkpoint, which has removed older files. */
static int find_later_checkpoint(struct log_reader *reader, struct buffer *files, uint32_t *first)
{
    TRY(directory_list_numbers(reader->store->database, reader->store->diag, LOG_PREFIX, files));
    for (size_t i = 0; i < files->length / sizeof(uint64_t); i++) {
        uint32_t number = (uint32_t)((const uint64_t *)files->data)[i];
        size_t size = 0;
        if (number <= *first)
            continue;
        TRY(read_file(reader, number, &size));
        pass_records(reader, size);
        if (reader->has_checkpoint)
            *first = number;
    }
    return STATUS_OK;
}

static int check_files(struct log_reader *reader, uint32_t first, uint64_t through)
{
    for (uint32_t number = first;; number++) {
        size_t size = 0;
        TRY(read_file(reader, number, &size));
        if (number > first && record_is_whole(reader->bytes, size) &&
            page_u32(reader->bytes, RECORD_PREVIOUS) != reader->last_record)
            return broken(reader, number - 1);
        pass_records(reader, size);
        if (reader->end > 0 && log_position_of((DB_LSN){ number, reader->end }) >= through)
            return STATUS_OK;
        if (reader->end == 0 || log_position_of((DB_LSN){ number + 1, 0 }) >= through)
            return broken(reader, number);
    }
}

int log_check(struct store *store)
{
    const struct remains *remains = &store->database->shared->remains;
    uint32_t first = remains->checkpoint_log;
    if (first == 0)
        return STATUS_OK;
    struct log_reader reader = { .store = store };
    struct buffer files = { 0 };
    TRY_ALLOC(reader.bytes = malloc(LOG_FILE_BYTES));
    int status = find_later_checkpoint(&reader, &files, &first);
    if (status == STATUS_OK)
        status = check_files(&reader, first, remains->synced_position);
    buffer_free(&files);
    free(reader.bytes);
    return status;
}
