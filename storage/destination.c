/* The directory that a backup goes to. It is claimed with UNFINISHED_FILE, which becomes the format file when
 * all else is on disk. Until then nobody can open it as a database, nor make one in it. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "storage/database.h"

static int refuse(struct diag *diag, const char *path, const char *reason)
{
    return diag_error(diag, ERR_CANNOT_OPEN, "Cannot back up into %s: %s.", path, reason);
}

static int refuse_for_error(struct diag *diag, const char *path, int error)
{
    return error == ENOMEM ? STATUS_NO_MEMORY : refuse(diag, path, c_strerror(error));
}

/* Takes apart an absolute path that has no links in it. */
static bool is_within(char *path, const struct database *database)
{
    for (char *slash = path + strlen(path); slash != NULL; slash = strrchr(path, '/')) {
        struct stat directory;
        *slash = '\0';
        if (stat(path, &directory) == 0 && directory.st_dev == database->device &&
            directory.st_ino == database->inode)
            return true;
    }
    return false;
}

/* Looks at the directory itself if it exists, and otherwise at its parent. */
static int check_place(struct store *store, const char *path, bool exists)
{
    char *name = strdup(path);
    TRY_ALLOC(name);
    char *real = realpath(exists ? name : dirname(name), NULL);
    int status = STATUS_OK;
    if (real == NULL)
        status = refuse_for_error(store->diag, path, errno);
    else if (is_within(real, store->database))
        status = refuse(store->diag, path, "it is the database's own directory, or lies inside it");
    free(real);
    free(name);
    return status;
}

static int claim(struct destination *destination, struct diag *diag, const char *path)
{
    char name[NAME_MAX + 1];
    TRY(directory_find_any(&destination->database, diag, name));
    if (name[0] != '\0')
        return refuse(diag, path, "it is not empty. Name a new or empty directory");
    destination->is_claimed = true;
    return format_begin(&destination->database, diag, UNFINISHED_FILE);
}

int destination_open(struct destination *destination, struct store *store, const char *path)
{
    struct database *database = &destination->database;
    struct stat found;
    *destination = (struct destination){ .database.directory_fd = -1 };
    if (path[0] == '\0')
        return diag_error(store->diag, ERR_CANNOT_OPEN, "The name of the backup's directory is empty.");
    bool exists = lstat(path, &found) == 0;
    TRY(check_place(store, path, exists));
    if (exists && stat(path, &found) == 0 && !S_ISDIR(found.st_mode))
        return refuse_for_error(store->diag, path, ENOTDIR);
    destination->was_made = !exists;
    TRY(directory_open(database, store->diag, path));
    TRY(directory_lock(database, store->diag, store->patience));
    int status = claim(destination, store->diag, path);
    directory_unlock(database);
    return status;
}

static int finish(struct database *database, struct diag *diag)
{
    TRY(directory_sync(database, diag));
    return format_finish(database, diag, UNFINISHED_FILE);
}

/* What cannot be removed stays behind its claim. */
static int discard(struct destination *destination, struct diag *diag)
{
    static const char *const prefixes[] = { TREE_PREFIX, LOG_PREFIX, REGION_PREFIX, UNFINISHED_FILE };
    struct database *database = &destination->database;
    (void)renameat(database->directory_fd, FORMAT_FILE, database->directory_fd, UNFINISHED_FILE);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        TRY(directory_remove_files(database, diag, prefixes[i]));
    if (destination->was_made)
        (void)rmdir(database->path);
    return STATUS_OK;
}

int destination_close(struct destination *destination, struct diag *diag, int status)
{
    struct database *database = &destination->database;
    if (status == STATUS_OK)
        status = finish(database, diag);
    if (status != STATUS_OK && destination->is_claimed)
        (void)discard(destination, diag);
    if (database->directory_fd >= 0)
        close(database->directory_fd);
    free(database->path);
    return status;
}
