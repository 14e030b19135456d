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
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/database.h"

/* In microseconds. A look costs a system call, which is much for a visit. */
#define TRUSTED_FOR 20

static struct stamp stamp_of(const struct stat *file)
{
    return (struct stamp){ file->st_ino, file->st_mtim.tv_sec, file->st_mtim.tv_nsec };
}

static bool bears_stamp(const struct database *database, const struct stat *file)
{
    struct stamp stamp = stamp_of(file);
    return memcmp(&stamp, &database->shared->format, sizeof stamp) == 0;
}

int location_note(struct database *database, struct diag *diag)
{
    const char *name = database->is_being_created ? NEW_FORMAT_FILE : FORMAT_FILE;
    bool is_first_in = !shared_has_others(database);
    struct stat file;
    if (is_first_in)
        (void)utimensat(database->directory_fd, name, NULL, 0);
    database->format_fd = descriptor_open(database->directory_fd, name, O_RDONLY);
    if (database->format_fd < 0 || fstat(database->format_fd, &file) != 0)
        return directory_error(database, diag, errno, "open", name);
    (void)snprintf(database->format_path, sizeof database->format_path, "%s/" FORMAT_FILE, database->path);
    database->format_device = file.st_dev;
    if (is_first_in)
        database->shared->format = stamp_of(&file);
    if (bears_stamp(database, &file))
        return STATUS_OK;
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "The files in %s were replaced while the database was in use. Close the programs that "
                      "have it open.",
                      database->path);
}

/* A program that has given up its privileges may be unable to look, which says nothing of the database. */
static bool is_in_place(const struct database *database)
{
    struct stat file;
    if (stat(database->format_path, &file) != 0)
        return errno != ENOENT && errno != ENOTDIR;
    return file.st_dev == database->format_device && bears_stamp(database, &file);
}

/* The shared file may now lie beside another log, of which a recovery must not believe what it says. */
bool location_is_lost(const struct database *database)
{
    if (database->is_being_created || is_in_place(database))
        return false;
    database->shared->remains.synced_position = 0;
    database->shared->remains.checkpoint_log = 0;
    return true;
}

int store_check_location(struct store *store)
{
    if (!location_is_lost(store->database))
        return STATUS_OK;
    return diag_error(store->diag, ERR_DATABASE_GONE,
                      "The database in %s was moved, removed or replaced after this connection opened it. "
                      "Close the connection, and open another.",
                      store->database->path);
}

int location_check_if_due(struct store *store)
{
    int64_t now = clock_steady();
    if (now - store->located_at < TRUSTED_FOR)
        return STATUS_OK;
    TRY(store_check_location(store));
    store->located_at = now;
    return STATUS_OK;
}
