/* The database directory: making it, locking it, and listing and removing the names in it. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/database.h"

int directory_error(const struct database *database, struct diag *diag, int error, const char *action,
                    const char *file)
{
    char path[512];
    (void)snprintf(path, sizeof path, "%s/%s", database->path, file);
    return diag_system_error(diag, error, action, path);
}

int directory_missing_file(const struct database *database, struct diag *diag, const char *file)
{
    return diag_error(diag, ERR_DAMAGED, "The database is damaged: the file %s/%s is missing.",
                      database->path, file);
}

int directory_unusable(struct diag *diag, const char *path, int error)
{
    if (error == ENOMEM)
        return STATUS_NO_MEMORY;
    if (error == ENOSPC || error == EDQUOT)
        return diag_system_error(diag, error, "make", path);
    return diag_error(diag, ERR_CANNOT_OPEN, "Cannot use %s as a database directory: %s.", path,
                      c_strerror(error));
}

/* A new directory is only sure to outlive a power cut once its parent has been synced. */
static int make_directory(const char *path)
{
    if (mkdir(path, DIRECTORY_MODE) != 0)
        return errno == EEXIST ? 0 : errno;
    (void)chmod(path, DIRECTORY_MODE); /* whatever the umask */
    int made = descriptor_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    if (made < 0)
        return errno;
    int parent = descriptor_open(made, "..", O_RDONLY | O_DIRECTORY);
    int error = parent >= 0 && TEMP_FAILURE_RETRY(fsync(parent)) != 0 ? errno : 0;
    if (parent >= 0)
        close(parent);
    close(made);
    return error;
}

/* Gives 0 or an errno value. */
static int make_directories(const char *path)
{
    char *copy = strdup(path);
    if (copy == NULL)
        return ENOMEM;
    int error = 0;
    for (char *slash = strchr(copy + 1, '/'); slash != NULL && error == 0; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        error = access(copy, F_OK) == 0 ? 0 : make_directory(copy);
        *slash = '/';
    }
    free(copy);
    return error != 0 ? error : make_directory(path);
}

/* Berkeley DB takes no descriptor for a directory, only a path. */
static void find_home(struct database *database)
{
    struct stat found;
    (void)snprintf(database->descriptor_path, sizeof database->descriptor_path, "/proc/thread-self/fd/%d",
                   database->directory_fd);
    bool leads_there = stat(database->descriptor_path, &found) == 0 && found.st_dev == database->device &&
                       found.st_ino == database->inode;
    database->home = leads_there ? database->descriptor_path : database->path;
}

int directory_open(struct database *database, struct diag *diag, const char *path)
{
    if (path[0] == '\0')
        return diag_error(diag, ERR_CANNOT_OPEN, "The name of the database directory is empty.");
    int error = access(path, F_OK) != 0 && errno == ENOENT ? make_directories(path) : 0;
    if (error != 0)
        return directory_unusable(diag, path, error);

    struct stat status;
    database->directory_fd = descriptor_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    if (database->directory_fd < 0 || fstat(database->directory_fd, &status) != 0)
        return directory_unusable(diag, path, errno);
    database->device = status.st_dev;
    database->inode = status.st_ino;
    database->path = realpath(path, NULL);
    if (database->path == NULL)
        return directory_unusable(diag, path, errno);
    find_home(database);
    return STATUS_OK;
}

/* Polls, because the holder may have been stopped and flock has no time limit. */
int directory_lock(struct database *database, struct diag *diag, int64_t patience)
{
    int64_t deadline = clock_deadline(patience);
    while (flock(database->directory_fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return diag_system_error(diag, errno, "lock", database->path);
        if (clock_steady() > deadline)
            return diag_error(diag, ERR_LOCK_TIMEOUT,
                              "Timed out waiting for another process to finish opening or closing %s.",
                              database->path);
        usleep(500);
    }
    return STATUS_OK;
}

void directory_unlock(struct database *database)
{
    flock(database->directory_fd, LOCK_UN);
}

int directory_sync(struct database *database, struct diag *diag)
{
    return TEMP_FAILURE_RETRY(fsync(database->directory_fd)) == 0
               ? STATUS_OK
               : diag_system_error(diag, errno, "sync", database->path);
}

typedef int visit_file_fn(struct database *database, struct diag *diag, const char *name, void *context);

static int each_file(struct database *database, struct diag *diag, visit_file_fn *visit, void *context)
{
    bool were_reserved = descriptor_reserve_standard();
    DIR *listing = opendir(database->home);
    descriptor_release_standard(were_reserved);
    if (listing == NULL)
        return diag_system_error(diag, errno, "list", database->path);
    int status = STATUS_OK;
    for (struct dirent *entry; status == STATUS_OK && (entry = readdir(listing)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = visit(database, diag, entry->d_name, context);
    }
    closedir(listing);
    return status;
}

static int remove_file(struct database *database, struct diag *diag, const char *name, void *prefix)
{
    if (strncmp(name, prefix, strlen(prefix)) != 0 || unlinkat(database->directory_fd, name, 0) == 0)
        return STATUS_OK;
    return directory_error(database, diag, errno, "remove", name);
}

int directory_remove_files(struct database *database, struct diag *diag, const char *prefix)
{
    return each_file(database, diag, remove_file, (char *)prefix);
}

struct listing {
    const char *prefix;
    struct buffer *numbers;
};

static int list_number(struct database *database, struct diag *diag, const char *name, void *context)
{
    (void)database;
    (void)diag;
    const struct listing *listing = context;
    size_t length = strlen(listing->prefix);
    char least = strcmp(listing->prefix, LOG_PREFIX) == 0 ? '0' : '1'; /* only those are padded */
    if (strncmp(name, listing->prefix, length) != 0 || name[length] < least || name[length] > '9')
        return STATUS_OK;
    char *end;
    uint64_t number = strtoull(name + length, &end, 10);
    return *end == '\0' ? buffer_append(listing->numbers, &number, sizeof number) : STATUS_OK;
}

/* Appends, as an array of uint64_t, the N of each file that is named prefixN. */
int directory_list_numbers(struct database *database, struct diag *diag, const char *prefix,
                           struct buffer *numbers)
{
    return each_file(database, diag, list_number, &(struct listing){ prefix, numbers });
}

static int stop_at_file(struct database *database, struct diag *diag, const char *name, void *found)
{
    (void)database;
    (void)diag;
    if (strcmp(name, "lost+found") == 0)
        return STATUS_OK;
    (void)snprintf(found, NAME_MAX + 1, "%s", name);
    return STATUS_END;
}

int directory_find_any(struct database *database, struct diag *diag, char name[NAME_MAX + 1])
{
    name[0] = '\0';
    return end_is_ok(each_file(database, diag, stop_at_file, name));
}

bool directory_has(const struct database *database, const char *name)
{
    return faccessat(database->directory_fd, name, F_OK, 0) == 0;
}
