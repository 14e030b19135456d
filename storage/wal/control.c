/* Reading and writing the control file. */
#include "storage/wal/control.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/descriptor.h"
#include "storage/os/file.h"

#define NEW_CONTROL_FILE CONTROL_FILE ".new"

enum {
    CEILINGS_OFFSET = 4096,
    MARK_OFFSET = 8192
};

/* These two give 0 or an errno value. */
static int write_record(int fd, void *record, size_t size, off_t offset)
{
    uint64_t checksum = checksum_after(0, record, size);
    memcpy(record, &checksum, sizeof checksum);
    return file_write(fd, record, size, offset);
}

static int read_record(int fd, void *record, size_t size, off_t offset)
{
    size_t done;
    int error = file_read(fd, record, size, offset, &done);
    return error == 0 && (done != size || *(uint64_t *)record != checksum_after(0, record, size)) ? EBADMSG
                                                                                                  : error;
}

static int update(const struct directory *directory, struct diag *diag, void *record, size_t size,
                  off_t offset)
{
    int fd = descriptor_open(directory->fd, CONTROL_FILE, O_WRONLY);
    int error = fd < 0 ? errno : write_record(fd, record, size, offset);
    if (error == 0)
        error = file_sync(fd);
    file_close(&fd);
    return directory_check(directory, diag, error, "write", CONTROL_FILE);
}

int control_write_checkpoint(const struct directory *directory, struct diag *diag,
                             struct checkpoint checkpoint)
{
    return update(directory, diag, &checkpoint, sizeof checkpoint, 0);
}

int control_write_ceilings(const struct directory *directory, struct diag *diag, struct ceilings ceilings)
{
    return update(directory, diag, &ceilings, sizeof ceilings, CEILINGS_OFFSET);
}

int control_create(const struct directory *directory, struct diag *diag, struct checkpoint checkpoint)
{
    TRY(directory_sync(directory, diag));
    int fd = directory_create(directory, NEW_CONTROL_FILE, O_WRONLY | O_TRUNC);
    int error = fd < 0 ? errno : write_record(fd, &checkpoint, sizeof checkpoint, 0);
    if (error == 0)
        error = write_record(fd, &(struct ceilings){ 0 }, sizeof(struct ceilings), CEILINGS_OFFSET);
    if (error == 0)
        error = file_sync(fd);
    file_close(&fd);
    if (error == 0 && renameat(directory->fd, NEW_CONTROL_FILE, directory->fd, CONTROL_FILE) != 0)
        error = errno;
    TRY(directory_check(directory, diag, error, "write", CONTROL_FILE));
    return directory_sync(directory, diag);
}

int control_read(const struct directory *directory, struct diag *diag, struct checkpoint *checkpoint,
                 struct ceilings *ceilings)
{
    int fd = descriptor_open(directory->fd, CONTROL_FILE, O_RDONLY);
    int error = fd < 0 ? errno : read_record(fd, checkpoint, sizeof *checkpoint, 0);
    if (error == 0)
        error = read_record(fd, ceilings, sizeof *ceilings, CEILINGS_OFFSET);
    file_close(&fd);
    if (error == EBADMSG)
        return directory_damaged_file(directory, diag, CONTROL_FILE);
    return error == ENOENT ? directory_missing_file(directory, diag, CONTROL_FILE)
                           : directory_check(directory, diag, error, "read", CONTROL_FILE);
}

int control_write_mark(const struct directory *directory, struct diag *diag, uint64_t confirmed)
{
    struct replica_mark mark = { .confirmed = confirmed };
    return update(directory, diag, &mark, sizeof mark, MARK_OFFSET);
}

int control_read_mark(const struct directory *directory, struct diag *diag, uint64_t *confirmed)
{
    struct replica_mark mark = { 0 };
    int fd = descriptor_open(directory->fd, CONTROL_FILE, O_RDONLY);
    int error = fd < 0 ? errno : read_record(fd, &mark, sizeof mark, MARK_OFFSET);
    file_close(&fd);
    *confirmed = mark.confirmed;
    if (error == ENOENT || (error == EBADMSG && mark.checksum == 0 && mark.confirmed == 0))
        return STATUS_END;
    return error == EBADMSG ? directory_damaged_file(directory, diag, CONTROL_FILE)
                            : directory_check(directory, diag, error, "read", CONTROL_FILE);
}
