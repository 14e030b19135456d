/* The directory that a copy is made in: checking and claiming it, and finishing or discarding the copy. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/c_locale.h"
#include "base/diag.h"
#include "storage/admin/copy.h"
#include "storage/os/directory.h"
#include "storage/os/format.h"
#include "storage/region/handle.h"
#include "storage/region/region.h"
#include "storage/store.h"

static int refuse(struct diag *diag, const char *purpose, const char *path, const char *reason)
{
    return diag_error(diag, ERR_CANNOT_OPEN, "Cannot %s into %s: %s.", purpose, path, reason);
}

static int refuse_for_error(struct diag *diag, const char *purpose, const char *path, int error)
{
    return error == ENOMEM ? STATUS_NO_MEMORY : refuse(diag, purpose, path, c_strerror(error));
}

static int claim(struct copy *copy, const char *purpose, const char *path)
{
    char name[NAME_MAX + 1];
    TRY(directory_find_any(&copy->directory, copy->diag, name));
    if (name[0] != '\0')
        return refuse(copy->diag, purpose, path, "it is not empty. Name a new or empty directory");
    copy->is_claimed = true;
    return format_begin(&copy->directory, copy->diag, UNFINISHED_FILE);
}

int destination_open(struct copy *copy, struct store *original, const char *path, const char *purpose)
{
    struct stat found;
    copy->directory.fd = -1;
    if (path[0] == '\0')
        return diag_error(copy->diag, ERR_CANNOT_OPEN, "The name of the directory to %s into is empty.",
                          purpose);
    bool exists = lstat(path, &found) == 0;
    if (!original->is_replica || original->is_guest) /* its host keeps copies for other replicas there */
        TRY(directory_require_outside(original->region->directory, copy->diag, purpose, path));
    if (exists && stat(path, &found) == 0 && !S_ISDIR(found.st_mode))
        return refuse_for_error(copy->diag, purpose, path, ENOTDIR);
    copy->was_made = !exists;
    TRY(directory_open(&copy->directory, copy->diag, path));
    TRY(directory_lock(&copy->directory, copy->diag, original->patience));
    int status = claim(copy, purpose, path);
    directory_unlock(&copy->directory);
    return status;
}

static int finish(struct copy *copy)
{
    TRY(directory_sync(&copy->directory, copy->diag));
    return format_finish(&copy->directory, copy->diag, UNFINISHED_FILE);
}

/* What cannot be removed stays behind its claim. */
static int discard(struct copy *copy, struct buffer *names)
{
    struct directory *directory = &copy->directory;
    (void)renameat(directory->fd, FORMAT_FILE, directory->fd, UNFINISHED_FILE);
    TRY(directory_list(directory, copy->diag, names));
    for (const char *name = NULL; next_name(names, &name);) {
        if (strcmp(name, UNFINISHED_FILE) != 0 && strcmp(name, "lost+found") != 0)
            TRY(directory_remove(directory, copy->diag, name));
    }
    TRY(directory_remove(directory, copy->diag, UNFINISHED_FILE));
    if (copy->was_made)
        (void)rmdir(directory->path);
    return STATUS_OK;
}

int destination_close(struct copy *copy, int status)
{
    struct buffer names = { 0 };
    status = first_error(status, store_close(&copy->store));
    if (status == STATUS_OK)
        status = finish(copy);
    if (status != STATUS_OK && copy->is_claimed)
        (void)discard(copy, &names);
    buffer_free(&names);
    buffer_free(&copy->record);
    directory_close(&copy->directory);
    return status;
}
