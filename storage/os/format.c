/* Reading and writing the format file. Nothing is written in a directory until it is known to
 * be empty or ours.
 *
 * The file is written first, under the name of a marker, and is renamed when all else is on disk. So a
 * directory is whole, or is known to be half made. */
#include "storage/os/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/diag.h"
#include "storage/os/directory.h"
#include "storage/os/file.h"

#define FORMAT_PREFIX "mxengine database format "

enum {
    FORMAT_SIZE = 64
};

/* Writes the line, and closes the file. */
static int write_format(struct directory *directory, struct diag *diag, int fd, const char *name)
{
    char text[FORMAT_SIZE];
    int length = snprintf(text, sizeof text, FORMAT_PREFIX "%d\n", FORMAT_VERSION);
    int error = file_write(fd, text, (size_t)length, 0);
    if (error == 0 && TEMP_FAILURE_RETRY(fsync(fd)) != 0)
        error = errno;
    close(fd);
    return error == 0 ? STATUS_OK : directory_error(directory, diag, error, "write", name);
}

int format_begin(struct directory *directory, struct diag *diag, const char *marker)
{
    directory_make_private(directory);
    int fd = directory_create(directory, marker, O_WRONLY | O_TRUNC);
    if (fd < 0)
        return directory_error(directory, diag, errno, "create", marker);
    TRY(write_format(directory, diag, fd, marker));
    return directory_sync(directory, diag);
}

int format_raise(struct directory *directory, struct diag *diag)
{
    int fd = descriptor_open(directory->fd, FORMAT_FILE, O_WRONLY);
    if (fd < 0)
        return directory_error(directory, diag, errno, "write", FORMAT_FILE);
    return write_format(directory, diag, fd, FORMAT_FILE);
}

int format_finish(struct directory *directory, struct diag *diag, const char *marker)
{
    if (renameat(directory->fd, marker, directory->fd, FORMAT_FILE) != 0)
        return directory_error(directory, diag, errno, "create", FORMAT_FILE);
    return directory_sync(directory, diag);
}

static int not_a_database(struct directory *directory, struct diag *diag, const char *name)
{
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "%s is not an mxengine database: it holds something else (%s). Name a new or empty "
                      "directory to create one.",
                      directory->path, name);
}

static bool has_trees(int directory_fd)
{
    return faccessat(directory_fd, TREE_PREFIX "2", F_OK, 0) == 0;
}

static int check_format(struct directory *directory, struct diag *diag, int fd, int *found)
{
    char text[FORMAT_SIZE] = "";
    struct stat file;
    if (fstat(fd, &file) != 0 || (read(fd, text, sizeof text - 1) < 0 && errno != EISDIR))
        return directory_error(directory, diag, errno, "read", FORMAT_FILE);
    directory_take_permissions(directory, &file);
    char *end = text;
    unsigned long version = 0;
    if (strncmp(text, FORMAT_PREFIX, strlen(FORMAT_PREFIX)) == 0)
        version = strtoul(text + strlen(FORMAT_PREFIX), &end, 10);
    if (version == 0 || *end != '\n')
        return has_trees(directory->fd)
                   ? diag_error(diag, ERR_DAMAGED,
                                "The database is damaged: %s/" FORMAT_FILE " names no format of ours.",
                                directory->path)
                   : not_a_database(directory, diag,
                                    "a file named " FORMAT_FILE " that names no format of ours");
    if (version > FORMAT_VERSION)
        return diag_error(diag, ERR_NEWER_FORMAT,
                          "%s was written in format %lu by a newer mxengine; this one reads up to format %d.",
                          directory->path, version, FORMAT_VERSION);
    *found = (int)version;
    return STATUS_OK;
}

/* For a directory with no format file. STATUS_OK unless it holds a database that has lost it, or half a
 * backup. */
static int explain_absence(struct diag *diag, int directory_fd, const char *path)
{
    if (faccessat(directory_fd, UNFINISHED_FILE, F_OK, 0) == 0)
        return diag_error(diag, ERR_CANNOT_OPEN,
                          "%s holds a backup that is not finished. If none is running, remove the directory.",
                          path);
    if (faccessat(directory_fd, NEW_FORMAT_FILE, F_OK, 0) != 0 && has_trees(directory_fd))
        return diag_error(diag, ERR_DAMAGED,
                          "The database is damaged: the file %s/" FORMAT_FILE " is missing.", path);
    return STATUS_OK;
}

int format_require(struct diag *diag, const char *path)
{
    int fd = descriptor_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    if (fd < 0)
        return directory_unusable(diag, path, errno);
    bool is_absent = faccessat(fd, FORMAT_FILE, F_OK, 0) != 0 && errno == ENOENT;
    int status = is_absent ? explain_absence(diag, fd, path) : STATUS_OK;
    close(fd);
    return status == STATUS_OK && is_absent ? diag_error(diag, ERR_CANNOT_OPEN, "%s holds no database.", path)
                                            : status;
}

static int begin_creation(struct directory *directory, struct diag *diag)
{
    TRY(explain_absence(diag, directory->fd, directory->path));
    char name[NAME_MAX + 1];
    TRY(directory_find_any(directory, diag, name));
    if (name[0] != '\0' && !directory_has(directory, NEW_FORMAT_FILE))
        return not_a_database(directory, diag, name);
    return format_begin(directory, diag, NEW_FORMAT_FILE);
}

int format_inspect(struct directory *directory, struct diag *diag, int *version)
{
    *version = 0;
    int fd = descriptor_open(directory->fd, FORMAT_FILE, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? begin_creation(directory, diag)
                               : directory_error(directory, diag, errno, "open", FORMAT_FILE);
    int status = check_format(directory, diag, fd, version);
    close(fd);
    return status;
}
