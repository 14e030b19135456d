/* Noticing that a database is no longer where it was opened: its directory was moved, removed or replaced, or
 * other files were copied over its own.
 *
 * Each of those shows in the format file, which is not written while in use: by its path it is missing, or is
 * another file, or has another time of modification. The file is kept open, so that no other gets its inode,
 * and the first process in sets its time, so that no older copy has the same. Its time of change would not
 * do, since chown and chmod set that.
 *
 * A new directory is safe even before it is noticed, because files are reached through the descriptor of the
 * old one. */
#include "storage/os/location.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/descriptor.h"
#include "base/diag.h"
#include "storage/os/directory.h"
#include "storage/os/format.h"

static struct stamp stamp_of(const struct stat *file)
{
    return (struct stamp){ file->st_dev, file->st_ino, file->st_mtim.tv_sec, file->st_mtim.tv_nsec };
}

static bool bears_stamp(const struct stat *file, const struct stamp *stamp)
{
    struct stamp own = stamp_of(file);
    return memcmp(&own, stamp, sizeof own) == 0;
}

int location_note(struct location *location, const struct directory *directory, struct diag *diag,
                  bool is_first_in, struct stamp *shared)
{
    struct stat file;
    if (is_first_in)
        (void)utimensat(directory->fd, FORMAT_FILE, NULL, 0);
    location->fd = descriptor_open(directory->fd, FORMAT_FILE, O_RDONLY);
    if (location->fd < 0 || fstat(location->fd, &file) != 0)
        return directory_error(directory, diag, errno, "open", FORMAT_FILE);
    (void)snprintf(location->path, sizeof location->path, "%s/" FORMAT_FILE, directory->path);
    location->stamp = stamp_of(&file);
    if (is_first_in)
        *shared = location->stamp;
    shared->device = file.st_dev; /* another container may number it otherwise */
    if (bears_stamp(&file, shared))
        return STATUS_OK;
    return diag_error(
        diag, ERR_CANNOT_OPEN,
        "The files in %s were replaced while the database was in use. Close the programs that have it open.",
        directory->path);
}

bool location_is_lost(const struct location *location)
{
    struct stat file;
    if (location->fd < 0)
        return false;
    if (stat(location->path, &file) != 0)
        return errno == ENOENT || errno == ENOTDIR;
    return !bears_stamp(&file, &location->stamp);
}
