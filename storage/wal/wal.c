/* Writing log files. A commit that will not be synced is copied into a mapping of the file, which takes no
 * system call and survives any process. One that will be is written with pwrite, so that the sync has only
 * its own blocks to write. */
#include "storage/wal/wal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/descriptor.h"
#include "storage/region/latch.h"

enum {
    FIRST_BYTES = 64 * 1024,
    LARGEST_GROWTH = 2 * 1024 * 1024,
    ZEROED_BYTES = 1024 * 1024,
    LARGEST_MAPPED_RECORD = 8 * 1024 /* a system call costs less than the faults of more pages */
};

static int check(const struct wal *wal, struct diag *diag, int error, const char *action, uint64_t generation)
{
    return error == 0
               ? STATUS_OK
               : directory_error(wal->directory, diag, error, action, file_name(WAL_PREFIX, generation).text);
}

int wal_prepare_file(struct wal *wal, struct diag *diag, uint64_t generation, uint64_t retired)
{
    int directory = wal->directory->fd;
    struct file_name name = file_name(WAL_PREFIX, generation);
    if (retired != 0 && !directory_has(wal->directory, name.text))
        (void)renameat(directory, file_name(WAL_PREFIX, retired).text, directory, name.text);
    int fd = directory_create(wal->directory, name.text, O_RDWR);
    int error = fd < 0 ? errno : file_allocate(fd, 0, FIRST_BYTES);
    file_close(&fd);
    TRY(check(wal, diag, error, "create", generation));
    return directory_sync(wal->directory, diag);
}

static int open_file(struct wal *wal, struct diag *diag, uint64_t generation)
{
    if (wal->mapped_generation == generation)
        return STATUS_OK;
    mapping_close(&wal->mapping);
    wal->mapping.fd = descriptor_open(wal->directory->fd, file_name(WAL_PREFIX, generation).text, O_RDWR);
    wal->mapped_generation = wal->mapping.fd < 0 ? 0 : generation;
    return check(wal, diag, wal->mapping.fd < 0 ? errno : 0, "open", generation);
}

int wal_begin_file(struct wal *wal, struct diag *diag, uint64_t database_id, uint64_t generation,
                   struct log_end previous)
{
    struct wal_header header = { 0, database_id, generation, random_id(), previous };
    header.checksum = checksum_after(0, &header, sizeof header);
    TRY(open_file(wal, diag, generation));
    struct stat about = { 0 };
    int error =
        fstat(wal->mapping.fd, &about) != 0 ? errno : file_write(wal->mapping.fd, &header, sizeof header, 0);
    TRY(check(wal, diag, error, "write", generation));
    struct wal_file *file = wal_file_of(wal, generation);
    *file = (struct wal_file){ .header = header,
                               .end = { previous.commit, header.checksum },
                               .allocated = (uint64_t)about.st_size,
                               .written = about.st_size > FIRST_BYTES ? (uint64_t)about.st_size : 0 };
    order_stores();
    file->offset = sizeof header;
    return STATUS_OK;
}

/* Gives 0 or an errno value. */
static int make_room(struct wal *wal, struct wal_file *file, uint64_t end)
{
    if (end <= file->allocated)
        return 0;
    uint64_t wanted = end + (end < LARGEST_GROWTH ? end : LARGEST_GROWTH);
    int error = file_allocate(wal->mapping.fd, file->allocated, wanted - file->allocated);
    if (error != 0)
        error = file_allocate(wal->mapping.fd, file->allocated, (wanted = end) - file->allocated);
    if (error == 0)
        file->allocated = wanted;
    return error;
}

/* A sync is much slower if it is the first to write a block, because the file system must then record that.
 * So blocks are written with zeros beforehand, more of them at a time as the file grows. */
static void zero_ahead(struct wal *wal, struct wal_file *file, uint64_t end)
{
    static char zeros[ZEROED_BYTES];
    size_t size = 4 * end < sizeof zeros ? 4 * end : sizeof zeros;
    if (end > file->written && end > FIRST_BYTES / 8 && make_room(wal, file, end + size) == 0) {
        (void)file_write(wal->mapping.fd, zeros, size, (off_t)end);
        file->written = end + size;
    }
}

int wal_write(struct wal *wal, struct diag *diag, struct record_header *record, bool will_sync)
{
    uint64_t generation = wal->state->generation;
    struct wal_file *file = wal_file_of(wal, generation);
    uint64_t end = file->offset + record_size(record->length);
    TRY(open_file(wal, diag, generation));
    TRY(check(wal, diag, make_room(wal, file, end), "extend", generation));
    record->checksum = checksum_after(file->end.checksum, record, record->length);
    if (will_sync)
        zero_ahead(wal, file, end);
    if (will_sync || record->length > LARGEST_MAPPED_RECORD)
        return check(wal, diag, file_write(wal->mapping.fd, record, record->length, (off_t)file->offset),
                     "write", generation);
    TRY(check(wal, diag, mapping_cover(&wal->mapping, end), "map", generation));
    memcpy(wal->mapping.bytes + file->offset, record, record->length);
    return STATUS_OK;
}

static void pass(struct wal *wal, struct wal_file *file, const struct record_header *record)
{
    file->offset = file->last_offset + record_size(record->length);
    file->end = (struct log_end){ record->last[COUNTER_COMMIT], record->checksum };
    atomic_store_explicit(&wal->state->written, file->end.commit, memory_order_release);
}

void wal_advance(struct wal *wal, const struct record_header *record)
{
    struct wal_file *file = wal_present_file(wal);
    file->last_offset = file->offset;
    order_stores();
    pass(wal, file, record);
}

int wal_find_unfinished(struct wal *wal, struct diag *diag, const struct record_header **record)
{
    uint64_t generation = wal->state->generation;
    struct wal_file *file = wal_file_of(wal, generation);
    if (file->offset == 0)
        return STATUS_END;
    TRY(open_file(wal, diag, generation));
    TRY(check(wal, diag, mapping_cover(&wal->mapping, file->allocated), "map", generation));
    if (file->last_offset != 0)
        pass(wal, file, (const void *)(wal->mapping.bytes + file->last_offset));
    const struct record_header *next = *record = (const void *)(wal->mapping.bytes + file->offset);
    uint64_t room = file->allocated - file->offset;
    return room >= sizeof *next && next->length >= sizeof *next && next->length <= room &&
                   next->checksum == checksum_after(file->end.checksum, next, next->length)
               ? STATUS_OK
               : STATUS_END;
}
