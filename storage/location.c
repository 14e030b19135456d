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
#include "storage/store.h"

/* In microseconds. A look costs a system call, which is much for a visit. */
#define TRUSTED_FOR 20

static struct stamp stamp_of(const struct stat *file)
{
    return (struct stamp){ file->st_ino, file->st_mtim.tv_sec, file->st_mtim.tv_nsec };
}

static bool bears_stamp(const struct store *store, const struct stat *file)
{
    struct stamp stamp = stamp_of(file);
    return memcmp(&stamp, &store->shared->format, sizeof stamp) == 0;
}

int location_note(struct store *store, struct diag *diag)
{
    const char *name = store->is_being_created ? NEW_FORMAT_FILE : FORMAT_FILE;
    bool is_first_in = !shared_has_others(store);
    struct stat file;
    if (is_first_in)
        (void)utimensat(store->directory_fd, name, NULL, 0);
    store->format_fd = descriptor_open(store->directory_fd, name, O_RDONLY);
    if (store->format_fd < 0 || fstat(store->format_fd, &file) != 0)
        return directory_error(store, diag, errno, "open", name);
    (void)snprintf(store->format_path, sizeof store->format_path, "%s/" FORMAT_FILE, store->path);
    store->format_device = file.st_dev;
    if (is_first_in)
        store->shared->format = stamp_of(&file);
    if (bears_stamp(store, &file))
        return STATUS_OK;
    return diag_error(diag, ERR_CANNOT_OPEN,
                      "The files in %s were replaced while the database was in use. Close the programs that "
                      "have it open.",
                      store->path);
}

/* A program that has given up its privileges may be unable to look, which says nothing of the database. */
static bool is_in_place(const struct store *store)
{
    struct stat file;
    if (stat(store->format_path, &file) != 0)
        return errno != ENOENT && errno != ENOTDIR;
    return file.st_dev == store->format_device && bears_stamp(store, &file);
}

/* The shared file may now lie beside another log, of which a recovery must not believe what it says. */
bool location_is_lost(const struct store *store)
{
    if (store->is_being_created || is_in_place(store))
        return false;
    store->shared->remains.synced_position = 0;
    store->shared->remains.checkpoint_log = 0;
    return true;
}

int link_check_location(struct link *link)
{
    if (!location_is_lost(link->store))
        return STATUS_OK;
    return diag_error(link->diag, ERR_DATABASE_GONE,
                      "The database in %s was moved, removed or replaced after this connection opened it. "
                      "Close the connection, and open another.",
                      link->store->path);
}

int location_check_if_due(struct link *link)
{
    int64_t now = clock_steady();
    if (now - link->located_at < TRUSTED_FOR)
        return STATUS_OK;
    TRY(link_check_location(link));
    link->located_at = now;
    return STATUS_OK;
}
